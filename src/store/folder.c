/* A folder as a store: a key is the path of a file below it. */
#include "store/store.h"

#include "io/folder.h"

#include <errno.h>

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

bale_status bale_store_of_folder(bale_store **store, bale_context *context, const char *path,
                                 bale_error *error) {
    static const bale_store_type type = {get, list, NULL};
    if (!(*store = bale_store_new(context, &type, sizeof **store, path, error)))
        return BALE_ERROR_MEMORY;
    (*store)->is_folder = true;
    return BALE_OK;
}
