/* The JSON documents of one array or group. A prefix is empty or ends in a slash. */
#ifndef BALE_FORMAT_ZARR_NODE_H
#define BALE_FORMAT_ZARR_NODE_H

#include "array/attributes.h"
#include "base/json.h"
#include "store/store.h"

#include <string.h>

/* A zeroed one is absent. */
typedef struct bale_zarr_node {
    int format; /* 2 or 3 */
    bool is_group;
    json_object *document;
    json_object *attributes; /* version 2's own document; may be null */
    uint64_t print;          /* of their text */
    int text_width; /* the bytes that strings of any length are read into; 0 if it is not known */
    struct bale_zarr_collector *collector; /* takes such strings instead, if it is set */
} bale_zarr_node;

/* What follows the last slash of a key. */
static inline const char *bale_zarr_last_name(const char *key) {
    const char *slash = strrchr(key, '/');
    return slash ? slash + 1 : key;
}

/* "zarr.json", ".zarray" or ".zgroup". */
const char *bale_zarr_node_key(int format, bool is_group);
bool bale_zarr_is_metadata_key(const char *name);

bale_path bale_zarr_key(const char *prefix, const char *name);

/* For keys whose folders are synced later, all at once. */
static inline bale_durability bale_zarr_durability(bool no_sync) {
    return no_sync ? BALE_SYNC_NOTHING : BALE_SYNC_BYTES;
}

/* The text lives as long as the value stays as it is. */
bale_status bale_zarr_json_text(const char **text, size_t *size, json_object *value,
                                bale_error *error);

/* Null if there is no such key. */
bale_status bale_zarr_read_json(json_object **value, bale_store *store, const char *key,
                                bale_error *error);
bale_status bale_zarr_write_json(bale_store *store, const char *key, json_object *value,
                                 bale_durability durability, bale_error *error);

/* The same for a key that others may write too. `*seen` is what the read found, without its data.
 * The write clears `*done` if the key has changed since, as far as the store can tell. */
bale_status bale_zarr_read_shared(json_object **value, bale_object *seen, bale_store *store,
                                  const char *key, bale_error *error);
bale_status bale_zarr_write_shared(bool *done, bale_store *store, const char *key,
                                   json_object *value, const bale_object *seen, bale_error *error);

/* A `format` of 0 takes either. If the text has the print `known`, it is not parsed, and the
 * documents are null. Free the node even if this fails. */
bale_status bale_zarr_node_read(bale_zarr_node *node, bale_store *store, const char *prefix,
                                int format, uint64_t known, bale_error *error);

/* The same, of the root of a folder. */
bale_status bale_zarr_node_at(bale_zarr_node *node, bale_context *context, const char *folder,
                              bale_error *error);

/* Takes over both documents, and finds out what they are. */
bale_status bale_zarr_node_make(bale_zarr_node *node, int format, json_object *document,
                                json_object *attributes, bale_error *error);

/* The document that `bale_zarr_node_key` names goes last. */
bale_status bale_zarr_node_write(const bale_zarr_node *node, bale_store *store, const char *prefix,
                                 bale_durability durability, bale_error *error);

void bale_zarr_node_free(bale_zarr_node *node);

#endif
