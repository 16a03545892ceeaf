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

bale_status bale_tree_make_like(bale_context *context, const char *path, const char *model,
                                bool replaces, bale_error *error) {
    const int failure = BALE_IO(context, make_folder, path);
    if (failure && (failure != EEXIST || !replaces))
        return bale_io_checked(failure == EEXIST ? 0 : failure, "create", path, error);
    return bale_path_inherit(context, path, model, replaces, error);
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
        BALE_TRY(bale_tree_make_like(context, path.text, bale_path_folder(path.text).text, false,
                                     error));
    }
    return bale_file_create(file, context, path.text, error);
}

bale_status bale_tree_check_writable(bale_context *context, const char *root, const char *key,
                                     bale_error *error) {
    bale_file *file;
    BALE_TRY(bale_tree_create(&file, context, root, key, error));
    bale_file_release(file);
    return BALE_OK;
}

/* The copy is private until it has inherited. */
static bale_status copy_across(bale_context *context, const char *from, const char *to,
                               bool durable, bale_error *error) {
    char name[BALE_HIDDEN_NAME];
    bale_hidden_name_for(name, "/copy");
    const bale_path hidden = bale_path_join(bale_path_folder(to).text, name);
    bale_file *source, *copy = NULL;
    BALE_TRY(bale_file_open(&source, context, from, false, error));
    bale_status status =
        bale_file_create(&copy, context, context->io.inherit ? hidden.text : to, error);
    if (status == BALE_OK)
        status = bale_file_copy(copy, source, 0, source->state.size, error);
    if (status == BALE_OK)
        status = bale_file_publish(copy, true, durable, error);
    bale_file_release(copy);
    bale_file_release(source);
    if (status != BALE_OK || !context->io.inherit)
        return status;
    BALE_TRY(bale_path_inherit(context, hidden.text, from, true, error));
    BALE_TRY(bale_io_checked(BALE_IO(context, rename, hidden.text, to, BALE_RENAME_REPLACE),
                             "write", to, error));
    return durable ? bale_path_sync(context, to, error) : BALE_OK;
}

bale_status bale_tree_move(bale_context *context, const char *from, const char *to, bool durable,
                           bale_error *error) {
    const int failure = BALE_IO(context, rename, from, to, BALE_RENAME_REPLACE);
    if (failure != EXDEV)
        return bale_io_checked(failure, "write", to, error);
    BALE_TRY(copy_across(context, from, to, durable, error));
    return bale_tree_remove(context, from, error);
}

/* The nearest old file and folder. */
typedef struct models {
    bale_path file, folder;
} models;

static bale_status find_file(bale_path *found, bale_context *context, const char *folder,
                             bale_error *error) {
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, context, folder, error);
    bale_names_sort(&names, 0);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++) {
        const bale_path path = bale_path_join(folder, names.items[i]);
        bale_file_state state;
        if (bale_is_hidden_name(names.items[i]))
            continue;
        const int failure = BALE_IO(context, inspect, path.text, &state);
        status = bale_io_checked(failure == ENOENT ? 0 : failure, "inspect", path.text, error);
        if (!failure && !state.is_folder) {
            *found = path;
            break;
        }
    }
    bale_names_free(&names);
    return status;
}

static bale_status inherit(bale_context *context, const char *path, const char *old, models *near,
                           bale_error *error) {
    bale_file_state own, former;
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, path, &own), "inspect", path, error));
    const int failure = BALE_IO(context, inspect, old, &former);
    BALE_TRY(bale_io_checked(failure == ENOENT || failure == ENOTDIR ? 0 : failure, "inspect", old,
                             error));
    if (!failure && former.is_folder) {
        near->folder.text[0] = '\0';
        bale_text_append(near->folder.text, sizeof near->folder.text, "%s", old);
    }
    if (!own.is_folder)
        return bale_path_inherit(context, path, failure ? near->file.text : old, !failure, error);
    BALE_TRY(!failure && former.is_folder ? find_file(&near->file, context, old, error) : BALE_OK);
    bale_names names = {0};
    models *below = NULL;
    bale_status status = bale_tree_list(&names, context, path, error);
    if (status == BALE_OK)
        status = BALE_NEW(below, context, 1, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++) {
        *below = *near;
        status = inherit(context, bale_path_join(path, names.items[i]).text,
                         bale_path_join(old, names.items[i]).text, below, error);
    }
    bale_free(below);
    bale_names_free(&names);
    BALE_TRY(status);
    return bale_path_inherit(context, path, failure ? near->folder.text : old, !failure, error);
}

bale_status bale_tree_inherit(bale_context *context, const char *path, const char *old,
                              bale_error *error) {
    models near = {{""}, {""}};
    bale_text_append(near.file.text, sizeof near.file.text, "%s", old);
    near.folder = near.file;
    return context->io.inherit ? inherit(context, path, old, &near, error) : BALE_OK;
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
