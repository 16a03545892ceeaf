#include "io/folder.h"

#include "base/memory.h"

#include <errno.h>

typedef struct listing {
    bale_names *names;
    bale_context *context;
    bale_error *error;
    bale_status status;
} listing;

static bool note_name(void *visitor, const char *name) {
    listing *self = visitor;
    self->status = bale_names_add(self->names, self->context, self->error, "%s", name);
    return self->status == BALE_OK;
}

bale_status bale_tree_list(bale_names *names, bale_context *context, const char *path,
                           bale_error *error) {
    listing self = {names, context, error, BALE_OK};
    BALE_TRY(bale_io_checked(BALE_IO(context, list, path, note_name, &self), "list", path, error));
    return self.status;
}

static bale_status get(bale_object *object, bale_keystore *store, const bale_request *request,
                       bale_error *error) {
    bale_file *file;
    bale_error cause;
    const bale_path path = bale_keystore_path(store, request->key);
    bale_status status = bale_file_open(&file, store->context, path.text, false, &cause);
    if (status != BALE_OK) {
        if (error)
            *error = cause;
        return cause.os_error == ENOENT || cause.os_error == ENOTDIR ? BALE_OK : status;
    }
    const bale_file_state *state = &file->state;
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    object->tag = (state->identity * golden + state->stamp) * golden + (uint64_t)state->size;
    object->written = state->stamp <= (uint64_t)bale_now() ? (int64_t)state->stamp : 0;
    status = bale_object_read(object, request, file, 0, state->size, error);
    bale_file_release(file);
    return status;
}

static bale_status list(bale_names *names, bale_keystore *store, const char *prefix,
                        bale_error *error) {
    return bale_tree_list(names, store->context, bale_keystore_path(store, prefix).text, error);
}

bale_status bale_keystore_of_folder(bale_keystore **store, bale_context *context, const char *path,
                                    bale_error *error) {
    static const bale_keystore_type type = {get, list, NULL};
    if (!(*store = bale_keystore_new(context, &type, sizeof **store, path, error)))
        return BALE_ERROR_MEMORY;
    (*store)->is_folder = true;
    return BALE_OK;
}

bale_status bale_tree_create(bale_file **file, bale_context *context, const char *root,
                             const char *key, bale_error *error) {
    bale_path path = bale_path_join(root, key);
    bale_error cause;
    const bale_status status = bale_file_create(file, context, path.text, &cause);
    if (status != BALE_OK && error)
        *error = cause;
    if (status == BALE_OK || cause.os_error != ENOENT)
        return status;
    for (char *slash = path.text + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        const int failure = BALE_IO(context, make_folder, path.text);
        BALE_TRY(bale_io_checked(failure == EEXIST ? 0 : failure, "create", path.text, error));
    }
    return bale_file_create(file, context, path.text, error);
}

bale_status bale_tree_put(bale_context *context, const char *root, const char *key,
                          const void *data, int64_t size, bool durable, bale_error *error) {
    bale_file *file;
    BALE_TRY(bale_tree_create(&file, context, root, key, error));
    bale_status status = bale_file_write(file, data, size, 0, error);
    if (status == BALE_OK && durable)
        status = bale_file_sync(file, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, true, false, error);
    bale_file_release(file);
    return status;
}

typedef bale_status visitor(bale_context *context, const char *path, bale_error *error);

static bale_status visit_children(bale_context *context, const char *path, visitor *visit,
                                  bale_error *error) {
    bale_names names = {0}, paths = {0};
    bale_status status = bale_tree_list(&names, context, path, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++) {
        status = bale_names_add(&paths, context, error, "%s/%s", path, names.items[i]);
        if (status == BALE_OK)
            status = visit(context, paths.items[0], error);
        bale_names_free(&paths);
    }
    bale_names_free(&names);
    return status;
}

bale_status bale_tree_sync(bale_context *context, const char *path, bale_error *error) {
    bale_file_state state;
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, path, &state), "sync", path, error));
    if (!state.is_folder)
        return BALE_OK;
    BALE_TRY(visit_children(context, path, bale_tree_sync, error));
    return bale_io_checked(BALE_IO(context, sync_folder, path), "sync", path, error);
}

bale_status bale_tree_remove(bale_context *context, const char *path, bale_error *error) {
    int failure = BALE_IO(context, remove, path);
    if (failure == ENOTEMPTY || failure == EEXIST) {
        BALE_TRY(visit_children(context, path, bale_tree_remove, error));
        failure = BALE_IO(context, remove, path);
    }
    return bale_io_checked(failure == ENOENT ? 0 : failure, "remove", path, error);
}
