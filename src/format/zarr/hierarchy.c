#include "format/zarr/hierarchy.h"

#include "base/memory.h"

#include <bale/group.h>
#include <errno.h>

typedef struct walk {
    bale_store *store;
    size_t skip; /* the length of the group's own prefix */
    int format;
    bale_zarr_visit *visit;
    void *visitor;
    bale_path prefix;
} walk;

static bale_status walk_below(walk *self, int depth, bale_error *error);

static bale_status walk_child(walk *self, const char *name, int depth, bale_error *error) {
    if (bale_zarr_is_metadata_key(name) || strncmp(name, ".bale-", 6) == 0 || !*name ||
        bale_key_check(name, NULL) != BALE_OK)
        return BALE_OK;
    char *prefix = self->prefix.text;
    const size_t length = strlen(prefix);
    bale_zarr_node node;
    bale_text_append(prefix, sizeof self->prefix.text, "%s/", name);
    bale_status status = bale_zarr_node_read(&node, self->store, prefix, self->format, 0, error);
    const size_t end = strlen(prefix) - 1;
    prefix[end] = '\0';
    (void)BALE_EXPLAIN(status, error, "%s", prefix);
    if (status == BALE_OK && node.format)
        status = self->visit(self->visitor, prefix + self->skip, &node, error);
    prefix[end] = '/';
    if (status == BALE_OK && node.is_group)
        status = walk_below(self, depth + 1, error);
    prefix[length] = '\0';
    bale_zarr_node_free(&node);
    return status;
}

static bale_status walk_below(walk *self, int depth, bale_error *error) {
    if (depth > BALE_MAX_GROUP_DEPTH)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its groups nest more than the limit of %d deep", BALE_MAX_GROUP_DEPTH);
    bale_names names = {0};
    bale_status status = bale_store_list(&names, self->store, self->prefix.text, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++)
        status = walk_child(self, names.items[i], depth, error);
    bale_names_free(&names);
    return status;
}

bale_status bale_zarr_walk(bale_store *store, const char *prefix, int format,
                           bale_zarr_visit *visit, void *visitor, bale_error *error) {
    walk self = {store, strlen(prefix), format, visit, visitor, bale_zarr_key(prefix, "")};
    return walk_below(&self, 0, error);
}

bale_status bale_zarr_read_consolidated(json_object **documents, bale_store *store,
                                        const char *prefix, const bale_zarr_node *group,
                                        bale_error *error) {
    json_object *file = NULL;
    bale_status status = BALE_OK;
    if (group->format == 2)
        status = bale_zarr_read_json(&file, store, bale_zarr_key(prefix, ".zmetadata").text, error);
    json_object *all = bale_json_get(
        group->format == 2 ? file : bale_json_get(group->document, "consolidated_metadata"),
        "metadata");
    *documents = json_object_is_type(all, json_type_object) ? json_object_get(all) : NULL;
    json_object_put(file);
    return status;
}

static bool copy_member(json_object **copy, json_object *documents, const char *name,
                        const char *key) {
    json_object *found = bale_json_get(documents, key ? bale_path_join(name, key).text : name);
    return !json_object_is_type(found, json_type_object) ||
           json_object_deep_copy(found, copy, NULL) == 0;
}

bale_status bale_zarr_consolidated_node(bale_zarr_node *node, json_object *documents, int format,
                                        const char *name, bale_error *error) {
    *node = (bale_zarr_node){0};
    bool valid = copy_member(&node->document, documents, name, format == 2 ? ".zarray" : NULL);
    if (format == 2 && !node->document)
        valid &= copy_member(&node->document, documents, name, ".zgroup");
    if (format == 2)
        valid &= copy_member(&node->attributes, documents, name, ".zattrs");
    BALE_TRY(bale_allocated(valid, error));
    return node->document
               ? bale_zarr_node_make(node, format, node->document, node->attributes, error)
               : BALE_OK;
}

/* Takes over `documents`. */
static json_object *inline_copy(json_object *documents, bool *valid) {
    json_object *copy = json_object_new_object();
    bale_json_set(copy, "kind", json_object_new_string("inline"), valid);
    bale_json_set(copy, "must_understand", json_object_new_boolean(false), valid);
    bale_json_set(copy, "metadata", documents, valid);
    return copy;
}

static bale_status add_documents(void *visitor, const char *name, bale_zarr_node *node,
                                 bale_error *error) {
    bool valid = true;
    const bale_path folder = bale_zarr_key(name, *name ? "/" : "");
    const bale_path key = bale_zarr_key(folder.text, bale_zarr_node_key(2, node->is_group));
    if (node->format == 3 && node->is_group) /* the list is flat */
        bale_json_set(node->document, "consolidated_metadata",
                      inline_copy(json_object_new_object(), &valid), &valid);
    bale_json_set(visitor, node->format == 2 ? key.text : name, json_object_get(node->document),
                  &valid);
    if (node->attributes)
        bale_json_set(visitor, bale_zarr_key(folder.text, ".zattrs").text,
                      json_object_get(node->attributes), &valid);
    return bale_allocated(valid, error);
}

static bale_status write_consolidated(bale_store *store, bale_zarr_node *group,
                                      json_object *documents, bool durable, bale_error *error) {
    BALE_TRY(bale_zarr_node_read(group, store, "", 0, 0, error));
    if (!group->is_group)
        return bale_file_was_changed(store->name, error);
    if (group->format == 2)
        BALE_TRY(add_documents(documents, "", group, error));
    BALE_TRY(bale_zarr_walk(store, "", group->format, add_documents, documents, error));
    bool valid = true;
    json_object *file =
        group->format == 2 ? json_object_new_object() : json_object_get(group->document);
    if (group->format == 2) {
        bale_json_set(file, "metadata", json_object_get(documents), &valid);
        bale_json_set(file, "zarr_consolidated_format", json_object_new_int(1), &valid);
    } else {
        bale_json_set(file, "consolidated_metadata",
                      inline_copy(json_object_get(documents), &valid), &valid);
    }
    const char *key = group->format == 2 ? ".zmetadata" : "zarr.json";
    const bale_status status =
        valid ? bale_zarr_write_json(store, key, file, durable ? BALE_SYNC_ALL : BALE_SYNC_NOTHING,
                                     error)
              : bale_allocated(false, error);
    json_object_put(file);
    return status;
}

bale_status bale_zarr_consolidate(bale_context *context, const char *folder, bool durable,
                                  bale_error *error) {
    bale_store *store;
    bale_zarr_node group = {0};
    BALE_TRY(bale_store_of_folder(&store, context, folder, error));
    json_object *documents = json_object_new_object();
    const bale_status status = write_consolidated(store, &group, documents, durable, error);
    json_object_put(documents);
    bale_zarr_node_free(&group);
    bale_store_release(store);
    return status;
}

/* Each writer reads the members under the lock, so the last one has seen all changes. */
static bale_status update(bool *is_group, bale_context *context, const char *folder, bool durable,
                          bale_error *error) {
    bale_zarr_node node;
    bale_status status = bale_zarr_node_at(&node, context, folder, error);
    const bale_path file = bale_path_join(folder, node.format == 2 ? ".zmetadata" : "zarr.json");
    const bool has_copy =
        node.format == 2 ? BALE_IO(context, inspect, file.text, &(bale_file_state){0}) != ENOENT
                         : bale_json_get(node.document, "consolidated_metadata") != NULL;
    *is_group = node.is_group;
    bale_zarr_node_free(&node);
    if (status != BALE_OK || !*is_group || !has_copy)
        return status;
    void *lock = NULL;
    BALE_TRY(bale_path_lock(&lock, context, file.text, false, error));
    status = bale_zarr_consolidate(context, folder, durable, error);
    bale_path_unlock(lock, context);
    return status;
}

bale_status bale_zarr_update_parents(bale_context *context, const char *path, bool durable,
                                     bale_error *error) {
    bale_status status = BALE_OK;
    bale_path folder = bale_path_folder(path);
    for (bool is_group = true; status == BALE_OK && is_group && strlen(folder.text) > 1;
         folder = bale_path_folder(folder.text))
        status = update(&is_group, context, folder.text, durable, error);
    return BALE_EXPLAIN(status, error,
                        "%s is changed, but its group's consolidated metadata is not", path);
}
