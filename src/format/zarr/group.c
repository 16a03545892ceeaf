/* Opening a store. A group on a server is known by its consolidated metadata where it has that,
 * which spares a request for each member. Any other, and one that is to be changed, is known by its
 * members themselves. */
#include "format/zarr/zarr.h"

#include "format/zarr/array.h"
#include "format/zarr/attributes.h"
#include "format/zarr/hierarchy.h"

typedef struct group {
    bale_dataset dataset;
    bale_zarr_site site;
    bool writable;
    int format;
    bale_attributes *attributes;
    json_object *consolidated; /* only read, and so shared by threads */
    bale_path prefix, key, root;
} group;

typedef struct listing {
    bale_names *names;
    const group *root;
} listing;

/* A member is absent while it is replaced in several steps, which a killed writer leaves undone. */
static void recover_members(const group *self, const char *name) {
    const bale_store *store = self->site.store;
    const bale_path folder = bale_store_path(store, bale_zarr_key(self->prefix.text, name).text);
    if (bale_store_can(store, BALE_STORE_PATHS) &&
        bale_staging_recover_in(store->context, folder.text))
        bale_zarr_update_parents(store->context, bale_path_join(folder.text, "").text, true, NULL);
}

static bale_status add_name(void *visitor, const char *name, bale_zarr_node *node,
                            bale_error *error) {
    const listing *self = visitor;
    if (node->is_group)
        recover_members(self->root, name);
    return bale_names_add(self->names, self->root->dataset.context, error, "%s%s", name,
                          node->is_group ? "/" : "");
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    const group *self = (group *)dataset;
    recover_members(self, "");
    if (!self->consolidated)
        return bale_zarr_walk(self->site.store, self->prefix.text, self->format, add_name,
                              &(listing){names, self}, error);
    json_object_iter entry;
    json_object_object_foreachC(self->consolidated, entry) {
        const char *slash = strrchr(entry.key, '/'), *type = bale_json_text(entry.val, "node_type");
        if (self->format == 2 && (!slash || strcmp(slash, "/.zattrs") == 0))
            continue;
        const bool is_group =
            self->format == 2 ? strcmp(slash, "/.zgroup") == 0 : type && strcmp(type, "group") == 0;
        BALE_TRY(bale_key_check(entry.key, error));
        BALE_TRY(bale_names_add(
            names, dataset->context, error, "%.*s%s",
            (int)(self->format == 2 ? (size_t)(slash - entry.key) : strlen(entry.key)), entry.key,
            is_group ? "/" : ""));
    }
    return BALE_OK;
}

/* Free the node even if this fails. */
static bale_status find(bale_zarr_node *node, bale_path *prefix, const group *self,
                        const char *name, bool is_group, bale_error *error) {
    *node = (bale_zarr_node){0};
    *prefix = self->prefix;
    bale_text_append(prefix->text, sizeof prefix->text, "%s/", name);
    BALE_TRY(bale_key_check(prefix->text, error));
    if (bale_store_can(self->site.store, BALE_STORE_PATHS))
        bale_staging_recover(self->dataset.context,
                             bale_store_path(self->site.store, prefix->text).text);
    BALE_TRY(
        self->consolidated
            ? bale_zarr_consolidated_node(node, self->consolidated, self->format, name, error)
            : bale_zarr_node_read(node, self->site.store, prefix->text, self->format, 0, error));
    return node->format && node->is_group == is_group ? BALE_OK : bale_no_such_member(error);
}

static bale_status open_member(bale_array **array, bale_dataset *dataset, const char *name,
                               bale_error *error) {
    const group *self = (group *)dataset;
    bale_zarr_node node;
    bale_path prefix;
    bale_status status = find(&node, &prefix, self, name, false, error);
    bale_zarr_site site = self->site;
    site.prefix = prefix.text;
    if (status == BALE_OK)
        status = bale_zarr_open_any_array(array, &site, &node, self->writable, error);
    bale_zarr_node_free(&node);
    return status;
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    const group *self = (group *)dataset;
    if (!*name) {
        *attributes = bale_attributes_retain(self->attributes);
        return BALE_OK;
    }
    bale_zarr_node node;
    bale_path prefix;
    bale_status status = find(&node, &prefix, self, name, true, error);
    if (status == BALE_OK)
        status = bale_zarr_check_fields(&node, error);
    if (status == BALE_OK)
        status = bale_zarr_node_attributes(attributes, dataset->context, &node, NULL, error);
    bale_zarr_node_free(&node);
    return status;
}

static void destroy(bale_dataset *dataset) {
    group *self = (group *)dataset;
    json_object_put(self->consolidated);
    bale_attributes_release(self->attributes);
    bale_store_release(self->site.store);
}

static bale_status open_group(bale_dataset **dataset, const bale_zarr_site *site,
                              const bale_zarr_node *node, bool writable, bale_error *error) {
    static const bale_dataset_type type = {"zarr", list, open_member, attributes_of, destroy};
    bale_context *context = site->store->context;
    BALE_TRY(bale_zarr_check_fields(node, error));
    BALE_TRY(bale_dataset_new(dataset, context, &type, sizeof(group), error));
    group *self = (group *)*dataset;
    self->site = *site;
    bale_store_retain(site->store);
    self->writable = writable;
    self->root = bale_store_path(site->store, site->prefix);
    self->dataset.root = writable ? self->root.text : NULL;
    if (writable && !bale_store_can(site->store, BALE_STORE_PATHS)) {
        bale_text_append(self->key.text, sizeof self->key.text, "%.*s",
                         (int)bale_max((int64_t)strlen(site->prefix) - 1, 0), site->prefix);
        self->dataset.store = site->store;
        self->dataset.key = self->key.text;
    }
    self->dataset.no_sync = site->no_sync;
    self->format = node->format;
    self->prefix = bale_zarr_key(site->prefix, "");
    BALE_TRY(bale_zarr_node_attributes(&self->attributes, context, node, NULL, error));
    return site->store->remote && !writable
               ? bale_zarr_read_consolidated(&self->consolidated, site->store, site->prefix, node,
                                             error)
               : BALE_OK;
}

bale_status bale_zarr_open(bale_opened *opened, bale_store *store, const char *prefix,
                           const bale_open_options *options, bale_error *error) {
    const bale_zarr_site site = {store, prefix, options->no_sync};
    bale_zarr_node node;
    bale_status status = bale_zarr_node_read(&node, store, prefix, 0, 0, error);
    if (status == BALE_OK && node.format)
        status =
            node.is_group
                ? open_group(&opened->dataset, &site, &node, options->writable, error)
                : bale_zarr_open_any_array(&opened->array, &site, &node, options->writable, error);
    bale_zarr_node_free(&node);
    return status;
}

bool bale_zarr_find_root(bale_path *prefix, const bale_names *keys) {
    size_t shortest = SIZE_MAX;
    for (int64_t i = 0; i < keys->count; i++) {
        const char *key = keys->items[i], *slash = strrchr(key, '/'),
                   *name = slash ? slash + 1 : key;
        if (!bale_zarr_is_metadata_key(name) || (size_t)(name - key) >= shortest)
            continue;
        shortest = (size_t)(name - key);
        prefix->text[0] = '\0';
        bale_text_append(prefix->text, sizeof prefix->text, "%.*s", (int)shortest, key);
    }
    return shortest != SIZE_MAX;
}
