#include "format/zarr/journal.h"

#include "base/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

bale_zarr_hash bale_zarr_hash_of(const char *key) {
    const XXH128_hash_t hash = XXH3_128bits(key, strlen(key));
    return (bale_zarr_hash){hash.low64, hash.high64};
}

bale_status bale_zarr_journal_new(bale_zarr_journal **journal, bale_context *context,
                                  bale_spool *spool, const char *near, bale_error *error) {
    bale_zarr_journal *self;
    BALE_TRY(BALE_NEW(self, context, 1, error));
    *self =
        (bale_zarr_journal){1, spool ? bale_spool_retain(spool) : NULL, PTHREAD_MUTEX_INITIALIZER};
    const bale_status status = spool ? BALE_OK : bale_spool_new(&self->spool, context, near, error);
    if (status == BALE_OK)
        *journal = self;
    else
        bale_free(self);
    return status;
}

bale_status bale_zarr_journal_continue(bale_zarr_journal **next, bale_zarr_journal *journal,
                                       int64_t count, bale_error *error) {
    if (journal->count == count && 2 * journal->replaced_bytes <= journal->bytes) {
        *next = bale_zarr_journal_retain(journal);
        return BALE_OK;
    }
    BALE_TRY(bale_zarr_journal_new(next, bale_owner_of(journal), journal->spool, NULL, error));
    for (int64_t number = 0; number < count; number++) {
        bale_zarr_entry entry = bale_zarr_journal_at(journal, number);
        if (bale_zarr_journal_find(&entry, journal, count, entry.key) == number)
            BALE_TRY(bale_zarr_journal_add(*next, entry, error));
    }
    return BALE_OK;
}

bale_zarr_journal *bale_zarr_journal_retain(bale_zarr_journal *journal) {
    atomic_fetch_add_explicit(&journal->references, 1, memory_order_relaxed);
    return journal;
}

void bale_zarr_journal_release(bale_zarr_journal *journal) {
    if (!journal || atomic_fetch_sub(&journal->references, 1) != 1)
        return;
    for (int64_t number = 0; number < journal->count; number++) {
        bale_free((char *)journal->entries[number].key);
        bale_extent_release(journal->entries[number].extent);
    }
    bale_free(journal->entries);
    bale_table_free(&journal->latest);
    bale_spool_release(journal->spool);
    bale_free(journal);
}

static int64_t bytes_of(const bale_zarr_entry *entry) {
    return (int64_t)sizeof *entry + entry->size;
}

bale_status bale_zarr_journal_add(bale_zarr_journal *journal, bale_zarr_entry entry,
                                  bale_error *error) {
    bale_context *context = bale_owner_of(journal);
    const bale_zarr_hash hash = bale_zarr_hash_of(entry.key);
    char *key;
    BALE_TRY(bale_copy_text(&key, context, entry.key, error));
    entry.key = key;
    pthread_mutex_lock(&journal->lock);
    entry.former = bale_table_get(&journal->latest, hash.low, hash.high);
    bale_status status = BALE_RESERVE(journal->entries, context, journal->count + 1, error);
    if (status == BALE_OK)
        status =
            bale_table_put(&journal->latest, context, hash.low, hash.high, journal->count, error);
    if (status == BALE_OK) {
        journal->bytes += bytes_of(&entry);
        journal->replaced_bytes += entry.former < 0 ? 0 : bytes_of(&journal->entries[entry.former]);
        bale_extent_retain(entry.extent);
        journal->entries[journal->count++] = entry;
    }
    pthread_mutex_unlock(&journal->lock);
    if (status != BALE_OK)
        bale_free(key);
    return status;
}

bale_status bale_zarr_journal_put(bale_zarr_journal *journal, const char *key, const void *data,
                                  int64_t size, bale_error *error) {
    bale_zarr_entry entry = {key, .size = size};
    bale_status status = BALE_OK;
    if (data) {
        BALE_TRY(bale_spool_lease(&entry.file, &entry.extent, journal->spool, size, error));
        status = bale_file_write(entry.file, data, size, entry.extent->offset, error);
    }
    if (status == BALE_OK)
        status = bale_zarr_journal_add(journal, entry, error);
    bale_extent_release(entry.extent);
    return status;
}

int64_t bale_zarr_journal_find(bale_zarr_entry *entry, bale_zarr_journal *journal, int64_t count,
                               const char *key) {
    if (!journal)
        return -1;
    const bale_zarr_hash hash = bale_zarr_hash_of(key);
    pthread_mutex_lock(&journal->lock);
    int64_t number = bale_table_get(&journal->latest, hash.low, hash.high);
    while (number >= count)
        number = journal->entries[number].former;
    if (number >= 0)
        *entry = journal->entries[number];
    pthread_mutex_unlock(&journal->lock);
    return number;
}

bale_zarr_entry bale_zarr_journal_at(bale_zarr_journal *journal, int64_t number) {
    pthread_mutex_lock(&journal->lock);
    const bale_zarr_entry entry = journal->entries[number];
    pthread_mutex_unlock(&journal->lock);
    return entry;
}

bale_status bale_zarr_entry_read(bale_object *object, const bale_zarr_entry *entry,
                                 const bale_request *request, bale_error *error) {
    *object =
        (bale_object){.data = object->data, .tag = (uintptr_t)entry->key, .written = bale_now()};
    return entry->file ? bale_object_read(object, request, entry->file, entry->extent->offset,
                                          entry->size, error)
                       : BALE_OK;
}
