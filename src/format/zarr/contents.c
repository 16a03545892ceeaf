#include "format/zarr/contents.h"

#include "io/folder.h"
#include "store/tree.h"

#include <bale/group.h>
#include <errno.h>
#include <stdlib.h>

/* How many indices a key such as "c/3/0" or "3.0" has; -1 if it is nothing of the kind. */
static int parse_key(int64_t chunk[BALE_MAX_DIMS], const char *key) {
    if (*key == 'c' && !key[1])
        return 0;
    key += *key == 'c' && strchr("./", key[1]) ? 2 : 0;
    for (int count = 1;; count++) {
        const size_t digits = strspn(key, "0123456789");
        if (!digits || digits > 18 || (digits > 1 && *key == '0') || !strchr("./", key[digits]))
            return -1;
        chunk[bale_min(count, BALE_MAX_DIMS) - 1] = strtoll(key, NULL, 10);
        if (!key[digits])
            return count;
        key += digits + 1;
    }
}

static bale_status list_below(bale_store *store, const bale_zarr_metadata *metadata,
                              const char *prefix, bale_zarr_chunk_visit *visit, void *visitor,
                              bale_error *error) {
    bale_names names = {0};
    bale_status status = bale_store_list(&names, store, prefix, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++) {
        bale_path key = bale_zarr_key(prefix, names.items[i]);
        int64_t chunk[BALE_MAX_DIMS] = {0};
        const int count = parse_key(chunk, key.text);
        const bale_zarr_chunk_key own = bale_zarr_key_of(metadata, chunk);
        if (count >= 0 && strcmp(own.text, key.text) == 0)
            status = visit(visitor, key.text, chunk, error);
        bale_text_append(key.text, sizeof key.text, "/");
        if (count >= 0 && strncmp(own.text, key.text, strlen(key.text)) == 0)
            status = list_below(store, metadata, key.text, visit, visitor, error);
    }
    bale_names_free(&names);
    return status;
}

bool bale_zarr_parse_chunk_key(int64_t chunk[BALE_MAX_DIMS], const bale_zarr_metadata *metadata,
                               const char *key) {
    memset(chunk, 0, BALE_MAX_DIMS * sizeof *chunk);
    return parse_key(chunk, key) >= 0 && strcmp(bale_zarr_key_of(metadata, chunk).text, key) == 0;
}

bale_status bale_zarr_list_chunks(bale_store *store, const char *prefix,
                                  const bale_zarr_metadata *metadata, bale_zarr_chunk_visit *visit,
                                  void *visitor, bale_error *error) {
    if (bale_store_can(store, BALE_STORE_PATHS))
        return list_below(store, metadata, "", visit, visitor, error);
    bale_names keys = {0};
    bale_status status = bale_store_list_tree(&keys, store, prefix, error);
    for (int64_t i = 0, chunk[BALE_MAX_DIMS]; status == BALE_OK && i < keys.count; i++)
        if (bale_zarr_parse_chunk_key(chunk, metadata, keys.items[i]))
            status = visit(visitor, keys.items[i], chunk, error);
    bale_names_free(&keys);
    return status;
}

bale_zarr_key_form bale_zarr_key_form_of(const bale_zarr_node *node) {
    json_object *shape = bale_json_get(node->document, "shape"), *settings;
    const bool has_c =
        strcmp(bale_zarr_extension(&settings, bale_json_get(node->document, "chunk_key_encoding")),
               "default") == 0;
    const char *separator = node->format == 2
                                ? bale_json_text(node->document, "dimension_separator")
                                : bale_json_text(settings, "separator");
    return (bale_zarr_key_form){
        json_object_is_type(shape, json_type_array) ? (int)json_object_array_length(shape) : -1,
        has_c,
        *(separator ? separator
          : has_c   ? "/"
                    : ".")};
}

/* With either separator. */
static bool fits_form(const char *key, const bale_zarr_key_form *form) {
    int64_t chunk[BALE_MAX_DIMS];
    const int count = parse_key(chunk, key);
    return count >= 0 && (form->ndim < 0 || (form->has_c == (*key == 'c') &&
                                             count == bale_max(form->ndim, !form->has_c)));
}

bool bale_zarr_has_form(const char *key, const bale_zarr_key_form *form) {
    return fits_form(key, form) && !strchr(key, form->separator == '/' ? '.' : '/');
}

typedef struct key_form {
    size_t root; /* the length of the array's path; 0 outside any array */
    bale_zarr_key_form keys;
} key_form;

static bool is_chunk(const key_form *form, const char *path) {
    return form->root && fits_form(path + form->root + 1, &form->keys);
}

static bool ends_with(const char *name, const char *end) {
    return strlen(name) >= strlen(end) && strcmp(name + strlen(name) - strlen(end), end) == 0;
}

/* Also netCDF's documents, and what killed writers of TensorStore and zarr-python leave. */
static bool is_bookkeeping(const char *name) {
    const size_t length = strlen(name);
    return bale_zarr_is_metadata_key(name) || bale_is_hidden_name(name) ||
           strncmp(name, ".ncz", 4) == 0 || ends_with(name, ".__lock") ||
           (length > 40 && ends_with(name, ".partial") &&
            strspn(name + length - 40, "0123456789abcdef") == 32);
}

bool bale_zarr_is_own_key(const char *key) {
    const char *name = bale_zarr_last_name(key);
    int64_t chunk[BALE_MAX_DIMS];
    return is_bookkeeping(name) || parse_key(chunk, name) >= 0;
}

/* Gives the key of the document among `names`, or null. */
static const char *document_of(const bale_names *names) {
    for (int kind = 0; kind < 3; kind++)
        if (bale_names_have(names, bale_zarr_node_key(kind ? 2 : 3, kind == 2)))
            return bale_zarr_node_key(kind ? 2 : 3, kind == 2);
    return NULL;
}

static bale_status read_form(key_form *form, bale_context *context, const char *folder,
                             bale_error *error) {
    bale_zarr_node node;
    const bale_status status = bale_zarr_node_at(&node, context, folder, error);
    *form = (key_form){node.is_group ? 0 : strlen(folder), bale_zarr_key_form_of(&node)};
    bale_zarr_node_free(&node);
    return status == BALE_ERROR_IO || status == BALE_ERROR_MEMORY ? status : BALE_OK;
}

static bale_status check_folder(bale_context *context, const char *folder, key_form form, int depth,
                                bale_error *error);

static bale_status check_entry(bale_context *context, const char *path, const key_form *form,
                               int depth, bale_error *error) {
    bale_file_state state;
    bale_path resolved;
    const int failure = BALE_IO(context, inspect, path, &state);
    if (failure || (!state.is_folder && is_chunk(form, path)))
        return bale_io_checked(failure == ENOENT ? 0 : failure, "inspect", path, error);
    BALE_TRY(bale_path_resolve(&resolved, context, path, "inspect", error));
    if (strcmp(resolved.text, path) != 0)
        return BALE_OK;
    if (state.is_folder && depth <= BALE_MAX_GROUP_DEPTH + BALE_MAX_DIMS)
        return check_folder(context, path, *form, depth + 1, error);
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "%.800s is no part of the Zarr store that holds it; bale leaves both alone",
                     path);
}

static bale_status check_folder(bale_context *context, const char *folder, key_form form, int depth,
                                bale_error *error) {
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, context, folder, error);
    const char *document = document_of(&names);
    if (document && form.root)
        status = BALE_FAIL(
            error, BALE_ERROR_VALUE,
            "%.800s is no part of the Zarr array that holds it; bale leaves both alone", folder);
    if (status == BALE_OK)
        status =
            bale_tree_check_writable(context, folder, document ? document : ".bale-probe", error);
    if (status == BALE_OK && document)
        status = read_form(&form, context, folder, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++)
        if (!is_bookkeeping(names.items[i]))
            status = check_entry(context, bale_path_join(folder, names.items[i]).text, &form, depth,
                                 error);
    bale_names_free(&names);
    return status;
}

bale_status bale_zarr_check_deletable(bale_context *context, const char *folder,
                                      bale_error *error) {
    bale_path resolved;
    BALE_TRY(bale_path_resolve(&resolved, context, folder, "inspect", error));
    return check_folder(context, resolved.text, (key_form){0}, 0, error);
}
