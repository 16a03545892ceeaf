#include "format/zarr/node.h"

#include "base/memory.h"
#include "store/tree.h"

#define XXH_INLINE_ALL
#include <errno.h>
#include <stdio.h>
#include <xxhash.h>

/* Consolidated metadata has attributes this deep within it. */
enum { MAX_DOCUMENT = 64 << 20, MAX_DEPTH = BALE_MAX_ATTRIBUTE_DEPTH + 8 };

const char *bale_zarr_node_key(int format, bool is_group) {
    return format == 3 ? "zarr.json" : is_group ? ".zgroup" : ".zarray";
}

bool bale_zarr_is_metadata_key(const char *name) {
    static const char *const keys[] = {"zarr.json", ".zarray", ".zgroup", ".zattrs", ".zmetadata"};
    bool found = false;
    for (int i = 0; i < BALE_COUNT(keys); i++)
        found |= strcmp(name, keys[i]) == 0;
    return found;
}

bale_path bale_zarr_key(const char *prefix, const char *name) {
    bale_path key;
    snprintf(key.text, sizeof key.text, "%s%s", prefix, name);
    return key;
}

static bale_status get_text(bale_object *text, bale_store *store, const char *prefix,
                            const char *name, bale_error *error) {
    const bale_path key = bale_zarr_key(prefix, name);
    return bale_store_get(text, store, &(bale_request){key.text, BALE_WHOLE, MAX_DOCUMENT}, error);
}

/* For a key that a node may lack. A refusal counts as absence if the server also refuses a key that
 * no store has. */
static bale_status get_optional(bale_object *text, bale_store *store, const char *prefix,
                                const char *name, bale_error *error) {
    bale_error cause, other;
    const bale_status status = get_text(text, store, prefix, name, &cause);
    if (status != BALE_OK && store->remote && cause.os_error == EACCES &&
        get_text(text, store, prefix, ".zabsent", &other) != BALE_OK && other.os_error == EACCES)
        return BALE_OK;
    if (status != BALE_OK && error)
        *error = cause;
    return status;
}

static bale_status parse(json_object **value, const bale_object *text, const char *name,
                         bale_error *error) {
    *value = NULL;
    if (!text->found)
        return BALE_OK;
    bale_status status = bale_json_parse(value, text->data, (size_t)text->size, MAX_DEPTH,
                                         BALE_ERROR_CORRUPT, error);
    if (status == BALE_OK && !json_object_is_type(*value, json_type_object))
        status = BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is not an object");
    return BALE_EXPLAIN(status, error, "%s", name);
}

bale_status bale_zarr_read_shared(json_object **value, bale_object *seen, bale_store *store,
                                  const char *key, bale_error *error) {
    *seen = (bale_object){0};
    *value = NULL;
    bale_status status = strstr(key, ".zmetadata") ? get_optional(seen, store, "", key, error)
                                                   : get_text(seen, store, "", key, error);
    if (status == BALE_OK)
        status = parse(value, seen, key, error);
    bale_free(seen->data);
    seen->data = NULL;
    return status;
}

bale_status bale_zarr_read_json(json_object **value, bale_store *store, const char *key,
                                bale_error *error) {
    return bale_zarr_read_shared(value, &(bale_object){0}, store, key, error);
}

bale_status bale_zarr_json_text(const char **text, size_t *size, json_object *value,
                                bale_error *error) {
    *text = json_object_to_json_string_length(
        value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE,
        size);
    BALE_TRY(bale_allocated(*text, error));
    if (*size > MAX_DOCUMENT)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "Zarr metadata is limited to 64 MiB");
    json_object *check; /* other programs' attributes can hold any bytes */
    const bale_status status =
        bale_json_parse(&check, *text, *size, MAX_DEPTH, BALE_ERROR_VALUE, error);
    json_object_put(check);
    return BALE_EXPLAIN(status, error, "Zarr cannot hold the attributes");
}

static bale_status put_json(bool *done, bale_store *store, bale_put put, json_object *value,
                            bale_error *error) {
    const char *text;
    size_t size;
    BALE_TRY(bale_zarr_json_text(&text, &size, value, error));
    put.data = text;
    put.size = (int64_t)size;
    return bale_store_put(done, store, &put, error);
}

bale_status bale_zarr_write_json(bale_store *store, const char *key, json_object *value,
                                 bale_durability durability, bale_error *error) {
    return put_json(NULL, store, (bale_put){key, .durability = durability}, value, error);
}

bale_status bale_zarr_write_shared(bool *done, bale_store *store, const char *key,
                                   json_object *value, const bale_object *seen, bale_error *error) {
    bale_put put = {key};
    bale_put_expect(&put, store, seen);
    return put_json(done, store, put, value, error);
}

bale_status bale_zarr_node_make(bale_zarr_node *node, int format, json_object *document,
                                json_object *attributes, bale_error *error) {
    const char *type = bale_json_text(document, "node_type");
    *node = (bale_zarr_node){format, false, document, attributes, node->print};
    node->is_group =
        format == 2 ? !bale_json_get(document, "shape") : type && strcmp(type, "group") == 0;
    json_object *version = bale_json_get(document, "zarr_format");
    if (!json_object_is_type(version, json_type_int) ||
        (format == 3 && !node->is_group && (!type || strcmp(type, "array") != 0)))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its metadata has no zarr_format or node_type");
    if (json_object_get_int(version) != format)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its metadata is of Zarr's version %d, not %d",
                         json_object_get_int(version), format);
    return BALE_OK;
}

/* A server that hides which keys it has refuses those that it lacks. So a refusal counts only if no
 * other key shows what the node is. */
static bale_status find_document(bale_object *text, int *kind, bale_store *store,
                                 const char *prefix, int format, bale_error *error) {
    bale_error refusal = {0}, cause;
    for (*kind = format == 2; *kind < (format == 3 ? 1 : 3); ++*kind) {
        const bale_status status =
            get_text(text, store, prefix, bale_zarr_node_key(*kind ? 2 : 3, *kind == 2), &cause);
        if (status == BALE_OK && text->found)
            return BALE_OK;
        if (status != BALE_OK)
            refusal = cause;
        if (status != BALE_OK && (!store->remote || cause.os_error != EACCES))
            break;
    }
    text->found = false;
    if (refusal.code && error)
        *error = refusal;
    return refusal.code;
}

bale_status bale_zarr_node_read(bale_zarr_node *node, bale_store *store, const char *prefix,
                                int format, uint64_t known, bale_error *error) {
    bale_object text = {0}, more = {0};
    int kind;
    *node = (bale_zarr_node){0};
    bale_status status = find_document(&text, &kind, store, prefix, format, error);
    if (status == BALE_OK && text.found && kind)
        status = get_optional(&more, store, prefix, ".zattrs", error);
    if (status == BALE_OK && text.found) {
        node->format = kind ? 2 : 3;
        node->print = 1 | XXH3_64bits_withSeed(text.data, (size_t)text.size,
                                               XXH3_64bits(more.data, (size_t)more.size));
    }
    if (node->format && node->print != known) {
        status = parse(&node->document, &text, bale_zarr_node_key(node->format, kind == 2), error);
        if (status == BALE_OK)
            status = parse(&node->attributes, &more, ".zattrs", error);
        if (status == BALE_OK)
            status =
                bale_zarr_node_make(node, node->format, node->document, node->attributes, error);
        node->is_group = kind ? kind == 2 : node->is_group;
    }
    bale_free(text.data);
    bale_free(more.data);
    return status;
}

bale_status bale_zarr_node_at(bale_zarr_node *node, bale_context *context, const char *folder,
                              bale_error *error) {
    bale_store *store;
    *node = (bale_zarr_node){0};
    BALE_TRY(bale_store_of_folder(&store, context, folder, error));
    const bale_status status = bale_zarr_node_read(node, store, "", 0, 0, error);
    bale_store_release(store);
    return status;
}

bale_status bale_zarr_node_write(const bale_zarr_node *node, bale_store *store, const char *prefix,
                                 bale_durability durability, bale_error *error) {
    if (node->attributes)
        BALE_TRY(bale_zarr_write_json(store, bale_zarr_key(prefix, ".zattrs").text,
                                      node->attributes, durability, error));
    return bale_zarr_write_json(
        store, bale_zarr_key(prefix, bale_zarr_node_key(node->format, node->is_group)).text,
        node->document, durability, error);
}

void bale_zarr_node_free(bale_zarr_node *node) {
    json_object_put(node->document);
    json_object_put(node->attributes);
    *node = (bale_zarr_node){0};
}
