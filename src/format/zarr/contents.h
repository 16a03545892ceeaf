/* Which of the files or keys in a store are the store's. */
#ifndef BALE_FORMAT_ZARR_CONTENTS_H
#define BALE_FORMAT_ZARR_CONTENTS_H

#include "format/zarr/metadata.h"

/* Fails unless all in the folder belongs to the array or group that is there, and may be written. A
 * symbolic link counts as the store's, and is not followed. */
bale_status bale_zarr_check_deletable(bale_context *context, const char *folder, bale_error *error);

/* Visits the chunks that are stored, also those beyond the shape. */
typedef bale_status bale_zarr_chunk_visit(void *visitor, const char *key, const int64_t *chunk,
                                          bale_error *error);
bale_status bale_zarr_list_chunks(bale_store *store, const char *prefix,
                                  const bale_zarr_metadata *metadata, bale_zarr_chunk_visit *visit,
                                  void *visitor, bale_error *error);

/* The keys of an array's chunks, as far as its document tells. It need not be one that bale reads.
 */
typedef struct bale_zarr_key_form {
    int ndim; /* -1 if the document is damaged */
    bool has_c;
    char separator;
} bale_zarr_key_form;

bale_zarr_key_form bale_zarr_key_form_of(const bale_zarr_node *node);
bool bale_zarr_has_form(const char *key, const bale_zarr_key_form *form);

/* Whether a key of a store without paths may be a chunk or a document, at any depth. */
bool bale_zarr_is_own_key(const char *key);

/* Whether it is a chunk of an array with that metadata, and which. */
bool bale_zarr_parse_chunk_key(int64_t chunk[BALE_MAX_DIMS], const bale_zarr_metadata *metadata,
                               const char *key);

#endif
