#include "format/zarr/hierarchy.h"

#include "base/memory.h"
#include "format/zarr/attributes.h"

#include <bale/group.h>
#include <errno.h>
#include <strings.h>

bale_status bale_zarr_choose_format(int *format, int asked, bale_error *error) {
    if ((asked && asked != 2 && asked != 3) || (*format && asked && *format != asked))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "zarr_format must be 2 or 3, and that of the group");
    *format = *format ? *format : asked ? asked : 3;
    return BALE_OK;
}

bale_status bale_zarr_group_node(bale_zarr_node *node, bale_context *context, int format,
                                 const bale_attributes *attributes, bale_error *error) {
    *node = (bale_zarr_node){format, true, json_object_new_object()};
    bool valid = true;
    bale_json_set(node->document, "zarr_format", json_object_new_int(format), &valid);
    if (format == 3)
        bale_json_set(node->document, "node_type", json_object_new_string("group"), &valid);
    BALE_TRY(bale_allocated(valid, error));
    return bale_zarr_node_set_attributes(node, context, NULL, attributes, NULL, error);
}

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

static const char *summary_key(int format) { return format == 2 ? ".zmetadata" : "zarr.json"; }

/* What that key has for a group with these members. Null on failure. */
static json_object *summary_of(const bale_zarr_node *group, json_object *documents) {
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
    if (!valid)
        json_object_put(file);
    return valid ? file : NULL;
}

static bale_status write_consolidated(bale_store *store, bale_zarr_node *group,
                                      json_object *documents, bool durable, bale_error *error) {
    BALE_TRY(bale_zarr_node_read(group, store, "", 0, 0, error));
    if (!group->is_group)
        return bale_file_was_changed(store->name, error);
    if (group->format == 2)
        BALE_TRY(add_documents(documents, "", group, error));
    BALE_TRY(bale_zarr_walk(store, "", group->format, add_documents, documents, error));
    json_object *file = summary_of(group, documents);
    const bale_status status =
        file ? bale_zarr_write_json(store, summary_key(group->format), file,
                                    durable ? BALE_SYNC_ALL : BALE_SYNC_NOTHING, error)
             : bale_allocated(false, error);
    json_object_put(file);
    return status;
}

bale_status bale_zarr_consolidate_store(bale_store *store, bool durable, bale_error *error) {
    bale_zarr_node group = {0};
    json_object *documents = json_object_new_object();
    const bale_status status = write_consolidated(store, &group, documents, durable, error);
    json_object_put(documents);
    bale_zarr_node_free(&group);
    return status;
}

bale_status bale_zarr_consolidate(bale_context *context, const char *folder, bool durable,
                                  bale_error *error) {
    bale_store *store;
    BALE_TRY(bale_store_of_folder(&store, context, folder, error));
    const bale_status status = bale_zarr_consolidate_store(store, durable, error);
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

bool bale_zarr_go_up(bale_path *prefix) {
    char *text = prefix->text;
    const char *root = strcasestr(text, ".zarr/");
    if (!*text || (root && !root[strlen(".zarr/")]))
        return false;
    text[strlen(text) - 1] = '\0';
    text[bale_zarr_last_name(text) - text] = '\0';
    return true;
}

static bale_status create_json(bale_store *store, const char *prefix, const char *name,
                               json_object *value, bale_error *error) {
    return bale_zarr_write_shared(&(bool){false}, store, bale_zarr_key(prefix, name).text, value,
                                  &(bale_object){0}, error);
}

/* The copy comes first, so that whoever finds the group amends it. */
static bale_status start_summary(bale_zarr_node *group, bale_store *store, const char *prefix,
                                 bale_error *error) {
    json_object *documents = json_object_new_object();
    bale_status status = group->format == 2 ? add_documents(documents, "", group, error) : BALE_OK;
    json_object *file = summary_of(group, documents);
    if (status == BALE_OK)
        status = bale_allocated(file, error);
    if (status == BALE_OK && group->format == 2)
        status = create_json(store, prefix, summary_key(2), file, error);
    json_object_put(file);
    json_object_put(documents);
    return status;
}

bale_status bale_zarr_make_parents(bale_store *store, const char *prefix, int count, int format,
                                   bale_error *error) {
    bale_path own = bale_zarr_key(prefix, "");
    if (!count || !bale_zarr_go_up(&own))
        return BALE_OK;
    BALE_TRY(bale_zarr_make_parents(store, own.text, count - 1, format, error));
    bale_path above = own;
    bale_zarr_node group;
    bale_status status = bale_zarr_group_node(&group, store->context, format, NULL, error);
    if (status == BALE_OK && !bale_zarr_go_up(&above) && !bale_store_can(store, BALE_STORE_SESSION))
        status = start_summary(&group, store, own.text, error);
    if (status == BALE_OK)
        status =
            create_json(store, own.text, bale_zarr_node_key(format, true), group.document, error);
    bale_zarr_node_free(&group);
    return status;
}

/* `group` and `member` are prefixes, and the first starts the second. */
typedef struct amendment {
    bale_store *store;
    const char *group, *member;
    int format;
} amendment;

/* Replaces the member's documents, and adds those of new groups on the way to it. */
static bale_status amend_documents(json_object *documents, const amendment *self,
                                   bale_error *error) {
    const size_t skip = strlen(self->group), length = strlen(self->member) - skip - 1;
    json_object_object_foreach(documents, key, unused) {
        (void)unused;
        if (strncmp(key, self->member + skip, length) == 0 && (!key[length] || key[length] == '/'))
            json_object_object_del(documents, key);
    }
    walk below = {self->store, skip, self->format, add_documents, documents};
    for (const char *end = self->member + skip; (end = strchr(end, '/')); end++) {
        const int size = (int)(end - self->member);
        bale_path name = {""};
        bale_text_append(name.text, sizeof name.text, "%.*s", size - (int)skip,
                         self->member + skip);
        if (bale_json_get(documents, self->format == 2 ? bale_path_join(name.text, ".zgroup").text
                                                       : name.text))
            continue;
        below.prefix = bale_zarr_key(self->group, "");
        return walk_child(&below, name.text, 0, error);
    }
    return BALE_OK;
}

/* Optimistic: if another writer amends the copy meanwhile, this one starts again from that. */
static bale_status amend(bool *found, const amendment *self, bale_error *error) {
    const bale_path key = bale_zarr_key(self->group, summary_key(self->format));
    bale_status status = BALE_OK;
    for (bool done = false; status == BALE_OK && !done;) {
        json_object *file;
        bale_object seen;
        bale_error cause = {0};
        status = bale_zarr_read_shared(&file, &seen, self->store, key.text, &cause);
        if (status != BALE_OK && cause.os_error == EACCES) /* it lies above what is the writer's */
            return BALE_OK;
        if (status != BALE_OK && error)
            *error = cause;
        json_object *documents = bale_json_get(
            self->format == 2 ? file : bale_json_get(file, "consolidated_metadata"), "metadata");
        *found = seen.found;
        done = !json_object_is_type(documents, json_type_object);
        if (status == BALE_OK && !done)
            status = amend_documents(documents, self, error);
        if (status == BALE_OK && !done)
            status = bale_zarr_write_shared(&done, self->store, key.text, file, &seen, error);
        json_object_put(file);
    }
    return status;
}

bale_status bale_zarr_amend_parents(bale_store *store, const char *prefix, bale_error *error) {
    bale_path group = bale_zarr_key(prefix, "");
    bale_status status = BALE_OK;
    while (status == BALE_OK && bale_zarr_go_up(&group)) {
        bool found = false;
        for (int format = 3; status == BALE_OK && !found && format >= 2; format--)
            status = amend(&found, &(amendment){store, group.text, prefix, format}, error);
    }
    return BALE_EXPLAIN(status, error,
                        "%s is changed, but its group's consolidated metadata is not",
                        bale_store_path(store, prefix).text);
}
