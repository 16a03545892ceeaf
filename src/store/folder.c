/* A put writes a file without a name, and then links or renames it into place, so it has the
 * permissions of a file that it replaces. A conditional put compares and renames under the lock of
 * the old file. That holds off other conditional puts, but not plain ones or other programs. */
#include "store/folder.h"

#include "base/memory.h"
#include "io/folder.h"

#include <errno.h>
#include <unistd.h>

/* The nanoseconds for which the clock of a file system may stand still. */
enum { TICK = 10 * 1000 * 1000 };

static bale_status get(bale_object *object, bale_store *store, const bale_request *request,
                       bale_error *error) {
    bale_file *file;
    bale_error cause;
    const bale_path path = bale_store_path(store, request->key);
    bale_status status = bale_file_open(&file, store->context, path.text, false, &cause);
    if (status != BALE_OK) {
        if (error)
            *error = cause;
        return cause.os_error == ENOENT || cause.os_error == ENOTDIR ? BALE_OK : status;
    }
    const bale_file_state *state = &file->state;
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    object->tag = (state->identity * golden + state->stamp) * golden + (uint64_t)state->size;
    object->written = (int64_t)(state->stamp & INT64_MAX);
    status = bale_object_read(object, request, file, 0, state->size, error);
    bale_file_release(file);
    return status;
}

static bale_status list(bale_names *names, bale_store *store, const char *prefix,
                        bale_error *error) {
    return bale_tree_list(names, store->context, bale_store_path(store, prefix).text, error);
}

/* The folders on the way may be new too. */
static bale_status sync_names(const bale_store *store, bale_path path, bale_error *error) {
    for (char *slash; (slash = strrchr(path.text + strlen(store->name), '/')); *slash = '\0')
        BALE_TRY(bale_path_sync(store->context, path.text, error));
    return BALE_OK;
}

static bale_status write_file(bool *done, bale_store *store, const bale_put *put,
                              bale_error *error) {
    bale_file *file;
    BALE_TRY(bale_tree_create(&file, store->context, store->name, put->key, error));
    bale_status status = put->file
                             ? bale_file_copy(file, put->file, put->file_offset, put->size, error)
                             : bale_file_write(file, put->data, put->size, 0, error);
    if (status == BALE_OK && put->size && put->durability != BALE_SYNC_NOTHING)
        status = bale_file_sync(file, error);
    if (status == BALE_OK) {
        bale_error cause = {0};
        status = bale_file_publish(file, put->condition != BALE_PUT_IF_ABSENT, false, &cause);
        *done = put->condition != BALE_PUT_IF_ABSENT || cause.os_error != EEXIST;
        if (!*done)
            status = BALE_OK;
        else if (status != BALE_OK && error)
            *error = cause;
    }
    bale_file_release(file);
    return status == BALE_OK && *done && put->durability == BALE_SYNC_ALL
               ? sync_names(store, bale_store_path(store, put->key), error)
               : status;
}

/* The new file may get the inode and the size of an earlier one, so it must have a later time. */
static bale_status swap_file(bool *done, bale_store *store, const bale_put *put,
                             bale_error *error) {
    bale_object now = {0};
    const bale_status status = get(&now, store, &(bale_request){put->key}, error);
    bale_free(now.data);
    BALE_TRY(status);
    *done = now.found && put->expected->found && now.tag == put->expected->tag;
    if (!*done)
        return BALE_OK;
    usleep((useconds_t)(bale_clamp(TICK - (bale_now() - now.written), 0, TICK) / 1000));
    return write_file(done, store, put, error);
}

static bale_status put_file(bool *done, bale_store *store, const bale_put *put, bale_error *error) {
    if (put->condition != BALE_PUT_IF_MATCH)
        return write_file(done, store, put, error);
    void *lock = NULL;
    bale_error cause;
    bale_status status =
        bale_path_lock(&lock, store->context, bale_store_path(store, put->key).text, false, &cause);
    if (status != BALE_OK) {
        *done = false;
        if (error)
            *error = cause;
        return cause.os_error == ENOENT ? BALE_OK : status;
    }
    status = swap_file(done, store, put, error);
    bale_path_unlock(lock, store->context);
    return status;
}

static bale_status delete_file(bale_store *store, const char *key, bale_error *error) {
    const bale_path path = bale_store_path(store, key);
    const int failure = BALE_IO(store->context, remove, path.text);
    return bale_io_checked(failure == ENOENT || failure == ENOTDIR ? 0 : failure, "remove",
                           path.text, error);
}

bale_status bale_store_of_folder(bale_store **store, bale_context *context, const char *path,
                                 bale_error *error) {
    *store = bale_store_new(context, &bale_folder_store, sizeof **store, path, error);
    return *store ? BALE_OK : BALE_ERROR_MEMORY;
}

static bale_status open_folder(bale_store **store, bale_context *context, const char *path,
                               const bale_remote_options *options, bale_error *error) {
    (void)options;
    return bale_store_of_folder(store, context, path, error);
}

const bale_store_type bale_folder_store = {.name = "a folder",
                                           .can = BALE_STORE_LISTS | BALE_STORE_WRITES |
                                                  BALE_STORE_CONDITIONS | BALE_STORE_PATHS,
                                           .open = open_folder,
                                           .get = get,
                                           .list = list,
                                           .put = put_file,
                                           .delete = delete_file};
