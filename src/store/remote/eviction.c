/* Going through the folder takes time, so a process does that at its first addition and then each
 * time it has added an eighth of the limit, and leaves room for the next eighth. */
#include "store/remote/eviction.h"

#include "base/memory.h"
#include "io/folder.h"

#define XXH_INLINE_ALL
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

typedef struct entry {
    uint64_t used;
    int64_t size;
    char key[36];
} entry;

typedef struct inventory {
    entry *entries;
    int64_t count, size;
} inventory;

static bool is_hex(const char *name, size_t length) {
    return strlen(name) == length && strspn(name, "0123456789abcdef") == length;
}

static void add_folder(inventory *self, bale_context *context, const char *root, const char *name) {
    const bale_path folder = bale_path_join(root, name);
    bale_names files = {0};
    bale_tree_list(&files, context, folder.text, NULL);
    for (int64_t i = 0; i < files.count; i++) {
        bale_file_state state;
        if (!is_hex(files.items[i], 32) || strncmp(files.items[i], name, 2) != 0 ||
            BALE_IO(context, inspect, bale_path_join(folder.text, files.items[i]).text, &state) ||
            BALE_RESERVE(self->entries, context, self->count + 1, NULL) != BALE_OK)
            continue;
        entry *added = &self->entries[self->count++];
        *added = (entry){state.stamp, state.size};
        snprintf(added->key, sizeof added->key, "%.2s/%.32s", name, files.items[i]);
        self->size += state.size;
    }
    bale_names_free(&files);
}

static int by_use(const void *a, const void *b) {
    const uint64_t x = ((const entry *)a)->used, y = ((const entry *)b)->used;
    return (x > y) - (x < y);
}

static void trim(const char *root, bale_context *context, int64_t most) {
    inventory all = {0};
    bale_names folders = {0};
    bale_tree_list(&folders, context, root, NULL);
    for (int64_t i = 0; i < folders.count; i++)
        if (is_hex(folders.items[i], 2))
            add_folder(&all, context, root, folders.items[i]);
    bale_names_free(&folders);
    if (all.count && all.size > most)
        qsort(all.entries, (size_t)all.count, sizeof *all.entries, by_use);
    for (int64_t i = 0; i < all.count && all.size > most; i++) {
        BALE_IO(context, remove, bale_path_join(root, all.entries[i].key).text);
        all.size -= all.entries[i].size;
    }
    bale_free(all.entries);
}

void bale_cache_note_growth(const bale_remote_cache *cache, bale_context *context, int64_t size) {
    static struct {
        _Atomic uint64_t cache;
        atomic_llong added;
    } tallies[16];
    const uint64_t hash =
        XXH3_64bits_withSeed(cache->folder, strlen(cache->folder), (uint64_t)cache->limit);
    const int64_t room = cache->limit / 8;
    const size_t slot = hash % BALE_COUNT(tallies);
    if (atomic_exchange(&tallies[slot].cache, hash) == hash &&
        atomic_fetch_add(&tallies[slot].added, size) + size <= room)
        return;
    atomic_store(&tallies[slot].added, 0);
    trim(cache->folder, context, cache->limit - room);
}
