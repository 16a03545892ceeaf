/* Putting new arrays and groups in place, and removing them. */
#include "format/zarr/zarr.h"

#include "format/zarr/attributes.h"
#include "format/zarr/contents.h"
#include "format/zarr/draft.h"
#include "format/zarr/hierarchy.h"
#include "format/zarr/home.h"
#include "format/zarr/plan.h"
#include "io/folder.h"
#include "store/tree.h"

#include <errno.h>

/* Gives the version of the array or group in a folder; 0 if there is none. */
static bale_status peek(int *format, bool *is_group, bale_context *context, const char *folder,
                        bale_error *error) {
    bale_zarr_node node;
    const bale_status status = bale_zarr_node_at(&node, context, folder, error);
    *format = node.format;
    *is_group = node.is_group;
    bale_zarr_node_free(&node);
    return BALE_EXPLAIN(status, error, "%s", folder);
}

/* Only what is Zarr's, or an empty folder, is ever removed. An array's writers are waited for. */
static bale_status claim(void **lock, bale_context *context, const char *path, bool empty_too,
                         bale_error *error) {
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, context, path, error);
    const char *key = bale_names_have(&names, "zarr.json") ? "zarr.json"
                      : bale_names_have(&names, ".zarray") ? ".zarray"
                                                           : NULL;
    if (status == BALE_OK && !key && (names.count || !empty_too) &&
        !bale_names_have(&names, ".zgroup"))
        status =
            BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                      "%.800s is a folder, but not an array or a Zarr group, so it stays", path);
    bale_names_free(&names);
    BALE_TRY(status);
    if (key && lock)
        BALE_TRY(bale_path_lock(lock, context, bale_path_join(path, key).text, false, error));
    return bale_zarr_check_deletable(context, path, error);
}

static bale_status check_name(const char *name, bale_error *error) {
    const char *slash = strrchr(name, '/'), *last = slash ? slash + 1 : name;
    BALE_TRY(bale_key_check(name, error));
    if (bale_zarr_is_metadata_key(last) || strncmp(last, ".bale-", 6) == 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the name '%.200s' is reserved in Zarr", last);
    return BALE_OK;
}

static bool is_draft(const bale_zarr_staging *self) {
    return self->store && !bale_store_can(self->store, BALE_STORE_PATHS);
}

/* Gives the prefix of a member's keys. Making its folder shows if the name is taken. */
static bale_status make_place(bale_path *prefix, bale_zarr_staging *self, const char *name,
                              bale_error *error) {
    BALE_TRY(check_name(name, error));
    *prefix = self->prefix;
    if (!*name)
        return BALE_OK;
    bale_text_append(prefix->text, sizeof prefix->text, "%s/", name);
    if (is_draft(self))
        return BALE_OK;
    const bale_path folder = bale_store_path(self->store, prefix->text);
    return bale_io_checked(BALE_IO(self->context, make_folder, folder.text), "create", name, error);
}

bale_status bale_zarr_add_group(bale_zarr_staging *self, const char *name,
                                const bale_attributes *attributes, bale_error *error) {
    bale_path prefix;
    BALE_TRY(make_place(&prefix, self, name, error));
    bale_zarr_node node;
    bale_status status =
        bale_zarr_group_node(&node, self->context, self->storage.zarr_format, attributes, error);
    if (status == BALE_OK)
        status = bale_zarr_node_write(&node, self->store, prefix.text,
                                      bale_zarr_durability(self->storage.no_sync), error);
    bale_zarr_node_free(&node);
    return status;
}

bale_status bale_zarr_add_array(bale_array **array, bale_zarr_staging *self, const char *name,
                                bale_state model, const bale_storage *given,
                                const bale_value *constant, bale_error *error) {
    bale_storage storage = *given;
    storage.zarr_format = self->storage.zarr_format;
    bale_path prefix;
    bale_zarr_node node = {0};
    const bale_zarr_site site = {self->store, prefix.text,       storage.no_sync,
                                 true,        storage.keep_bits, storage.tolerance};
    BALE_TRY(make_place(&prefix, self, name, error));
    bale_status status = bale_zarr_plan(&node, model, &storage, constant, error);
    if (status == BALE_OK && is_draft(self))
        status = bale_zarr_draft_place(self->store, &node, prefix.text, error);
    if (status == BALE_OK)
        status = bale_zarr_node_write(&node, self->store, prefix.text,
                                      bale_zarr_durability(storage.no_sync), error);
    if (status == BALE_OK)
        status = bale_zarr_open_array(array, &site, &node, true, error);
    bale_zarr_node_free(&node);
    return status;
}

/* Goes down as far as there are groups. Leaves in `*rest` what of the name lies below the target.
 */
static bale_status find_target(bale_path *target, bale_zarr_staging *self, const char **rest,
                               bale_error *error) {
    int format = 0;
    while (**rest) {
        bool is_group;
        bale_staging_recover(self->context, target->text);
        if (BALE_IO(self->context, inspect, target->text, &(bale_file_state){0}))
            break;
        BALE_TRY(peek(&format, &is_group, self->context, target->text, error));
        if (!is_group)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is not a Zarr group", target->text);
        const size_t length = strcspn(*rest, "/");
        bale_text_append(target->text, sizeof target->text, "/%.*s", (int)length, *rest);
        *rest += length + ((*rest)[length] == '/');
    }
    BALE_TRY(bale_zarr_choose_format(&format, self->storage.zarr_format, error));
    self->storage.zarr_format = format;
    self->storage.overwrite &= !**rest;
    return BALE_OK;
}

/* Publishing decides; this only spares the work. */
static bale_status check_target(const bale_zarr_staging *self, bale_error *error) {
    const char *target = self->place.target.text;
    bale_file_state state;
    if (BALE_IO(self->context, inspect, target, &state))
        return BALE_OK;
    BALE_TRY(bale_io_checked(self->storage.overwrite ? 0 : EEXIST, "create", target, error));
    return state.is_folder ? claim(NULL, self->context, target, true, error)
                           : bale_tree_check_writable(self->context, bale_path_folder(target).text,
                                                      strrchr(target, '/') + 1, error);
}

static bale_status add_parents(bale_zarr_staging *self, const char *rest, bale_error *error) {
    while (*rest) {
        bale_path part = {""}, prefix;
        bale_error cause;
        const size_t length = strcspn(rest, "/");
        bale_text_append(part.text, sizeof part.text, "%.*s", (int)length, rest);
        rest += length + (rest[length] == '/');
        BALE_TRY(bale_zarr_add_group(self, "", NULL, error));
        if (make_place(&prefix, self, part.text, &cause) != BALE_OK &&
            !(self->is_guest && *rest && cause.os_error == EEXIST)) {
            if (error)
                *error = cause;
            return cause.code;
        }
        self->prefix = prefix;
    }
    return BALE_OK;
}

static bale_status join(bale_zarr_staging *self, bale_zarr_staging *host, const char *rest,
                        bale_error *error) {
    if (!*rest || !*host->prefix.text || self->storage.zarr_format != host->storage.zarr_format)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "two outputs make %.800s, so they must be its members, of one zarr_format",
                         host->place.target.text);
    host->storage.no_sync &= self->storage.no_sync;
    host->place.durable = !host->storage.no_sync;
    self->is_guest = true;
    self->store = bale_store_retain(host->store);
    const bale_status status = add_parents(self, rest, error);
    return status == BALE_OK ? BALE_OK : bale_zarr_end(self, status, error);
}

bale_status bale_zarr_begin(bale_zarr_staging *self, bale_context *context, const char *name,
                            const bale_storage *storage, bale_zarr_staging *earlier,
                            bale_error *error) {
    *self = (bale_zarr_staging){context, *storage, .earlier = earlier};
    bale_path target = bale_zarr_key(storage->path, "");
    BALE_TRY(check_name(name, error));
    BALE_TRY(find_target(&target, self, &name, error));
    for (; earlier; earlier = earlier->earlier)
        if (!earlier->is_guest && strcmp(earlier->place.target.text, target.text) == 0)
            return join(self, earlier, name, error);
    BALE_TRY(bale_staging_begin(&self->place, context, target.text, !storage->no_sync, error));
    bale_status status = check_target(self, error);
    if (status == BALE_OK)
        status = bale_io_checked(BALE_IO(context, make_folder, self->place.fresh.text), "create",
                                 target.text, error);
    if (status == BALE_OK)
        status = bale_store_of_folder(&self->store, context, self->place.fresh.text, error);
    if (status == BALE_OK)
        status = add_parents(self, name, error);
    return status == BALE_OK ? BALE_OK : bale_zarr_end(self, status, error);
}

bale_status bale_zarr_begin_in(bale_zarr_staging *self, bale_store *store, const char *key,
                               const char *name, const bale_storage *storage, bale_error *error) {
    *self = (bale_zarr_staging){store->context, *storage};
    BALE_TRY(check_name(name, error));
    return bale_zarr_draft_begin(&self->store, &self->storage.zarr_format, store,
                                 bale_key_join(key, name).text, storage->overwrite, error);
}

static bale_status publish(bale_zarr_staging *self, bale_error *error) {
    bale_context *context = self->context;
    const char *hidden = self->place.fresh.text, *target = self->place.target.text;
    const bool durable = !self->storage.no_sync;
    int format;
    bool is_group, in_group;
    BALE_TRY(peek(&format, &is_group, context, hidden, error));
    BALE_TRY(peek(&format, &in_group, context, bale_path_folder(target).text, error));
    if (is_group && !in_group)
        BALE_TRY(bale_zarr_consolidate(context, hidden, durable, error));
    if (durable)
        BALE_TRY(bale_tree_sync(context, hidden, error));
    bale_file_state old;
    void *lock = NULL;
    const bool replaces = self->storage.overwrite && BALE_IO(context, inspect, target, &old) == 0;
    bale_status status =
        replaces && old.is_folder ? claim(&lock, context, target, true, error) : BALE_OK;
    if (status == BALE_OK)
        status = bale_staging_publish(&self->place, replaces, error);
    bale_path_unlock(lock, context);
    BALE_TRY(status);
    return bale_zarr_update_parents(context, target, durable, error);
}

bale_status bale_zarr_end(bale_zarr_staging *self, bale_status status, bale_error *error) {
    if (is_draft(self))
        status = bale_zarr_draft_end(self->store, status, error);
    else if (status == BALE_OK && !self->is_guest)
        status = publish(self, error);
    if (!self->is_guest && !is_draft(self))
        bale_staging_end(&self->place);
    bale_store_release(self->store);
    return status;
}

bale_status bale_zarr_remove(bale_context *context, const char *path, bale_error *error) {
    bale_staging staging;
    void *lock = NULL;
    BALE_TRY(bale_staging_begin(&staging, context, path, true, error));
    bale_status status = claim(&lock, context, path, false, error);
    if (status == BALE_OK)
        status = bale_staging_remove(&staging, error);
    bale_path_unlock(lock, context);
    bale_staging_end(&staging);
    BALE_TRY(status);
    return bale_zarr_update_parents(context, path, true, error);
}
