/* Which of the files in a local store are the store's. */
#ifndef BALE_FORMAT_ZARR_CONTENTS_H
#define BALE_FORMAT_ZARR_CONTENTS_H

#include "format/zarr/metadata.h"

/* Fails unless all in the folder belongs to the array or group that is there, and may be written. A
 * symbolic link counts as the store's, and is not followed. */
bale_status bale_zarr_check_deletable(bale_context *context, const char *folder, bale_error *error);

/* Visits the chunks that are stored, also those beyond the shape. */
typedef bale_status bale_zarr_chunk_visit(void *visitor, const char *key, const int64_t *chunk,
                                          bale_error *error);
bale_status bale_zarr_list_chunks(bale_store *store, const bale_zarr_metadata *metadata,
                                  bale_zarr_chunk_visit *visit, void *visitor, bale_error *error);

#endif
