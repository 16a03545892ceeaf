#include "store/object_file.h"

#include "base/memory.h"

#include <errno.h>

/* The start of an object tells its format, and often holds all of its header. */
enum { HEAD = 4096 };

typedef struct object_file {
    bale_store *store;
    bale_spool *spool;
    bale_object first;
    uint8_t head[HEAD];
    pthread_mutex_t lock;
    bale_file *copy;
    int64_t copy_offset;
    atomic_llong fetches, checked; /* how many there were, and before the last recheck */
    char key[];
} object_file;

static bale_status fetch(bale_file *file, bale_request request, bale_error *error) {
    object_file *self = file->handle;
    bale_object object = {0};
    request.key = self->key;
    self->fetches++;
    const bale_status status = bale_store_get(&object, self->store, &request, error);
    bale_free(object.data);
    BALE_TRY(status);
    const bool same =
        object.found && object.tag == self->first.tag && object.total == self->first.total;
    return same ? BALE_OK : bale_file_was_changed(file->path, error);
}

static bale_status make_copy(bale_file *file, bale_error *error) {
    object_file *self = file->handle;
    bale_request request = {.offset = BALE_WHOLE, .size = self->first.total};
    BALE_TRY(
        bale_spool_reserve(&request.file, &request.file_offset, self->spool, request.size, error));
    BALE_TRY(fetch(file, request, error));
    self->copy = request.file;
    self->copy_offset = request.file_offset;
    return BALE_OK;
}

static bale_status read_bytes(bale_file *file, void *data, int64_t size, int64_t offset,
                              bale_error *error) {
    object_file *self = file->handle;
    if (offset + size <= self->first.size) {
        memcpy(data, self->head + offset, (size_t)size);
        return BALE_OK;
    }
    if (!self->first.sequential)
        return fetch(file, (bale_request){NULL, offset, size, data}, error);
    pthread_mutex_lock(&self->lock);
    const bale_status status = self->copy ? BALE_OK : make_copy(file, error);
    pthread_mutex_unlock(&self->lock);
    BALE_TRY(status);
    return bale_file_read(self->copy, data, size, self->copy_offset + offset, error);
}

/* A weak tag may have let ranges of another content pass, so its start is compared once more. */
static int describe(void *user, void *handle, bale_file_state *state) {
    (void)user;
    object_file *self = handle;
    const int64_t fetches = self->fetches;
    bale_verdict verdict;
    bale_error error;
    *state = (bale_file_state){.size = self->first.total};
    if (!self->first.weak || fetches == self->checked)
        return 0;
    if (self->store->type->recheck(&verdict, self->store, self->key, &error) != BALE_OK)
        return error.os_error ? error.os_error : EIO;
    if (verdict == BALE_CHANGED)
        return ESTALE;
    self->checked = fetches;
    return 0;
}

static void close_file(void *user, void *handle) {
    (void)user;
    object_file *self = handle;
    bale_spool_release(self->spool);
    bale_store_release(self->store);
    bale_free(self);
}

bale_status bale_object_file_open(bale_file **file, bale_store *store, const char *key,
                                  bale_spool *spool, bale_error *error) {
    static const bale_io io = {.state = describe, .close = close_file};
    const size_t length = strlen(key) + 1;
    object_file *self;
    *file = NULL;
    BALE_TRY(BALE_NEW_BYTES(self, store->context, (int64_t)(sizeof *self + length), error));
    *self = (object_file){bale_store_retain(store), bale_spool_retain(spool),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy(self->key, key, length);
    bale_status status =
        bale_store_get(&self->first, store, &(bale_request){key, 0, HEAD, self->head}, error);
    if (status == BALE_OK && self->first.found &&
        !(*file = bale_file_new(store->context, &io, bale_store_path(store, key).text, error)))
        status = BALE_ERROR_MEMORY;
    if (!*file) {
        close_file(NULL, self);
        return status;
    }
    (*file)->handle = self;
    (*file)->read = read_bytes;
    (*file)->state.size = self->first.total;
    (*file)->remote = store->remote;
    (*file)->tag = self->first.tag;
    return BALE_OK;
}
