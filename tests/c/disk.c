#include "disk.h"

#include <errno.h>
#include <xxhash.h>

enum { SECTOR = 512, NODES = 512, NAMES = 64, CHANGES = 256, NONE = -1 };

typedef struct content {
    uint8_t *bytes;
    int64_t size;
} content;

typedef struct node {
    content now, durable;
    uint64_t stamp;
    int pins;
    bool folder, alone;
} node;

typedef struct name {
    int folder, node;
    char text[40];
} name;

typedef struct names {
    name all[NAMES];
    int count;
} names;

/* A write within one sector, a new length if `size` is NONE, or up to two names changed at once. */
typedef struct change {
    int node; /* the file or folder whose sync makes it durable */
    int64_t offset, size;
    uint8_t bytes[SECTOR];
    name named[2];
    int name_count;
} change;

struct disk {
    node nodes[NODES];
    names now, durable;
    change pending[CHANGES];
    int node_count, pending_count;
    void (*watch)(disk *self);
};

typedef struct open_file {
    int node;
    bool pinned, alone;
    char path[256];
} open_file;

static void set_size(content *file, int64_t size) {
    file->bytes = realloc(file->bytes, (size_t)size + 1);
    if (size > file->size)
        memset(file->bytes + file->size, 0, (size_t)(size - file->size));
    file->size = size;
}

static content copy_of(content file) {
    content copy = {0};
    set_size(&copy, file.size);
    if (file.size)
        memcpy(copy.bytes, file.bytes, (size_t)file.size);
    return copy;
}

static int position_of(const names *table, const name *wanted) {
    int i = 0;
    while (i < table->count && (table->all[i].folder != wanted->folder ||
                                strcmp(table->all[i].text, wanted->text) != 0))
        i++;
    return i;
}

static void apply(const change *what, content *file, names *table) {
    for (int i = 0; i < what->name_count; i++) {
        const int position = position_of(table, &what->named[i]);
        assert_true(position < NAMES);
        table->count += position == table->count;
        table->all[position] = what->named[i];
        if (what->named[i].node == NONE)
            table->all[position] = table->all[--table->count];
    }
    if (what->name_count)
        return;
    if (!file->bytes || what->size == NONE || what->offset + what->size > file->size)
        set_size(file, what->offset + (what->size == NONE ? 0 : what->size));
    if (what->size != NONE)
        memcpy(file->bytes + what->offset, what->bytes, (size_t)what->size);
}

static int changed(disk *self) {
    if (self->watch)
        self->watch(self);
    return 0;
}

static void record(disk *self, const change *what) {
    assert_true(self->pending_count < CHANGES);
    self->pending[self->pending_count++] = *what;
    apply(what, &self->nodes[what->node].now, &self->now);
    self->nodes[what->node].stamp++;
}

static int set_names(disk *self, name first, const name *second) {
    record(self, &(change){first.folder, .named = {first, second ? *second : first}, 2});
    return changed(self);
}

static int make_durable(disk *self, int number) {
    int left = 0;
    for (int i = 0; i < self->pending_count; i++)
        if (self->pending[i].node == number)
            apply(&self->pending[i], &self->nodes[number].durable, &self->durable);
        else
            self->pending[left++] = self->pending[i];
    self->pending_count = left;
    return changed(self);
}

/* Its `folder` is NONE if a folder on the way is missing. */
static name find(const disk *self, const char *path) {
    name found = {NONE, 0};
    for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
        const int length = (int)strcspn(path, "/");
        found.folder = found.node != NONE && self->nodes[found.node].folder ? found.node : NONE;
        snprintf(found.text, sizeof found.text, "%.*s", length, path);
        const int position = position_of(&self->now, &found);
        found.node = position < self->now.count ? self->now.all[position].node : NONE;
        path += length;
    }
    return found;
}

static name naming(name place, int number) {
    place.node = number;
    return place;
}

static int new_node(disk *self, bool folder) {
    assert_true(self->node_count < NODES);
    self->nodes[self->node_count] = (node){.folder = folder};
    return self->node_count++;
}

static int give(void **file, int number, const char *path) {
    if (number == NONE)
        return ENOENT;
    open_file *opened = calloc(1, sizeof *opened);
    opened->node = number;
    snprintf(opened->path, sizeof opened->path, "%s", path);
    *file = opened;
    return 0;
}

static node *node_of(void *user, void *file) {
    return &((disk *)user)->nodes[((open_file *)file)->node];
}

static int open_path(void *user, const char *path, bool writable, void **file) {
    (void)writable;
    return give(file, find(user, path).node, path);
}

static int create(void *user, const char *path, void **file) {
    return find(user, path).folder == NONE ? ENOENT : give(file, new_node(user, false), path);
}

static int add_name(disk *self, const char *path, int number, bool replace) {
    const name place = find(self, path);
    if (place.folder == NONE || number == NONE)
        return ENOENT;
    return place.node != NONE && !replace ? EEXIST : set_names(self, naming(place, number), NULL);
}

static int publish(void *user, void *file, bool replace) {
    const open_file *opened = file;
    return add_name(user, opened->path, opened->node, replace);
}

static int read_bytes(void *user, void *file, void *data, size_t size, int64_t offset) {
    const content *now = &node_of(user, file)->now;
    if (offset < 0 || offset + (int64_t)size > now->size)
        return ENODATA;
    if (size)
        memcpy(data, now->bytes + offset, size);
    return 0;
}

static int write_bytes(void *user, void *file, const void *data, size_t size, int64_t offset) {
    for (int64_t done = 0; done < (int64_t)size;) {
        change part = {((open_file *)file)->node, offset + done, SECTOR - (offset + done) % SECTOR};
        part.size = part.size < (int64_t)size - done ? part.size : (int64_t)size - done;
        memcpy(part.bytes, (const char *)data + done, (size_t)part.size);
        record(user, &part);
        done += part.size;
    }
    return changed(user);
}

static int truncate_file(void *user, void *file, int64_t size) {
    record(user, &(change){((open_file *)file)->node, size, NONE});
    return changed(user);
}

static int sync_file(void *user, void *file, bool wait) {
    return wait ? make_durable(user, ((open_file *)file)->node) : 0;
}

static int state_of(const disk *self, int number, bale_file_state *state) {
    if (number == NONE)
        return ENOENT;
    const node *found = &self->nodes[number];
    *state = (bale_file_state){found->now.size, found->stamp, (uint64_t)number, 0, found->folder};
    for (int i = 0; i < self->now.count; i++)
        state->names += self->now.all[i].node == number;
    return 0;
}

static int file_state(void *user, void *file, bale_file_state *state) {
    return state_of(user, ((open_file *)file)->node, state);
}

static int inspect(void *user, const char *path, bale_file_state *state) {
    return state_of(user, find(user, path).node, state);
}

static void close_file(void *user, void *file) {
    node_of(user, file)->pins -= ((open_file *)file)->pinned;
    node_of(user, file)->alone &= !((open_file *)file)->alone;
    free(file);
}

static int lock(void *user, const char *path, bool make, void **file) {
    if (make && find(user, path).node == NONE)
        add_name(user, path, new_node(user, false), false);
    return open_path(user, path, true, file);
}

static int pin(void *user, void *file, bool alone) {
    open_file *opened = file;
    node *pinned = node_of(user, file);
    if (pinned->pins > opened->pinned && (alone || pinned->alone))
        return EWOULDBLOCK;
    pinned->pins += !opened->pinned;
    pinned->alone = opened->alone = alone;
    opened->pinned = true;
    return 0;
}

static int resolve(void *user, const char *path, char *resolved) {
    (void)user;
    snprintf(resolved, BALE_MAX_PATH, "%s", path);
    return 0;
}

static int link_path(void *user, const char *from, const char *to) {
    return add_name(user, to, find(user, from).node, false);
}

static int rename_path(void *user, const char *from, const char *to, bale_rename_mode mode) {
    const name old = find(user, from), new = find(user, to);
    if (old.node == NONE || (mode == BALE_RENAME_EXCHANGE && new.node == NONE))
        return ENOENT;
    if (mode == BALE_RENAME_NEW && new.node != NONE)
        return EEXIST;
    const name left = naming(old, mode == BALE_RENAME_EXCHANGE ? new.node : NONE);
    return set_names(user, naming(new, old.node), &left);
}

static int remove_path(void *user, const char *path) {
    disk *self = user;
    const name place = find(self, path);
    for (int i = 0; i < self->now.count; i++)
        if (self->now.all[i].folder == place.node)
            return ENOTEMPTY;
    return place.node == NONE ? ENOENT : set_names(self, naming(place, NONE), NULL);
}

static int make_folder(void *user, const char *path) {
    return add_name(user, path, new_node(user, true), false);
}

static int sync_folder(void *user, const char *path) {
    const int number = find(user, path).node;
    return number == NONE ? ENOENT : make_durable(user, number);
}

static int list(void *user, const char *path, bool (*visit)(void *, const char *), void *visitor) {
    const int number = find(user, path).node;
    const names listed = ((disk *)user)->now;
    for (int i = 0; i < listed.count; i++)
        if (listed.all[i].folder == number && !visit(visitor, listed.all[i].text))
            break;
    return number == NONE ? ENOENT : 0;
}

bale_io disk_io(disk *self) {
    return (bale_io){self,        open_path,     create,      publish,     read_bytes,
                     write_bytes, truncate_file, sync_file,   file_state,  close_file,
                     lock,        pin,           resolve,     inspect,     link_path,
                     rename_path, remove_path,   make_folder, sync_folder, list};
}

disk *disk_new(void) {
    disk *self = calloc(1, sizeof *self);
    new_node(self, true);
    return self;
}

static void free_contents(disk *self) {
    for (int i = 0; i < self->node_count; i++) {
        free(self->nodes[i].now.bytes);
        free(self->nodes[i].durable.bytes);
    }
}

void disk_release(disk *self) {
    free_contents(self);
    free(self);
}

void disk_watch(disk *self, void (*watch)(disk *self)) { self->watch = watch; }

void disk_become(disk *self, const disk *other, loss how) {
    free_contents(self);
    self->pending_count = 0;
    self->node_count = other->node_count;
    self->now = other->durable;
    for (int i = 0; i < other->node_count; i++)
        self->nodes[i] = (node){copy_of(other->nodes[i].durable), .folder = other->nodes[i].folder};
    const int64_t odds = 1 + random_below(7);
    for (int i = 0; i < other->pending_count; i++)
        if (how == LOSE_NOTHING || (how == LOSE_SOME && random_below(8) < odds))
            apply(&other->pending[i], &self->nodes[other->pending[i].node].now, &self->now);
    for (int i = 0; i < self->node_count; i++)
        self->nodes[i].durable = copy_of(self->nodes[i].now);
    self->durable = self->now;
}

uint64_t disk_print(const disk *self) {
    uint64_t print = 0;
    for (const name *each = self->now.all; each < self->now.all + self->now.count; each++) {
        const content *file = &self->nodes[each->node].now;
        const uint64_t seed = XXH3_64bits_withSeed(
            each->text, strlen(each->text), (uint64_t)each->folder * NODES + (uint64_t)each->node);
        print += XXH3_64bits_withSeed(file->bytes, (size_t)file->size, seed);
    }
    return print;
}

int disk_names_in_root(const disk *self) {
    int count = 0;
    for (int i = 0; i < self->now.count; i++)
        count += self->now.all[i].folder == 0;
    return count;
}
