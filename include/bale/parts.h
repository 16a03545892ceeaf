/* Saving a Zarr array to a store from many processes, which need share nothing but that store.
 *
 *     bale_parts_begin(&parts, model, "s3://bucket/a.zarr", &storage, &error);
 *     bale_parts_write(values, bale_parts_ticket(parts), start, NULL, &error);  // in each worker
 *     bale_parts_end(parts, true, &error);
 */
#ifndef BALE_PARTS_H
#define BALE_PARTS_H

#include "file.h"

BALE_BEGIN_DECLS

typedef struct bale_parts bale_parts;

/* Begins a save as `bale_save` does, of an array with the shape and the dtype of `model`, whose
 * values are not read. Nothing shows until it ends. It fails with BALE_ERROR_UNSUPPORTED unless the
 * URL is that of Zarr in a store with conditional puts, and the elements have a fixed width; and
 * where an array of version 2 with one dimension replaces another. */
BALE_API BALE_MUST_CHECK bale_status bale_parts_begin(bale_parts **parts, bale_array *model,
                                                      const char *url, const bale_storage *storage,
                                                      bale_error *error);

/* The text that a worker needs. It has no credentials, and lives as long as `parts`. */
BALE_API const char *bale_parts_ticket(const bale_parts *parts);

/* Encodes and puts the box that begins at `start`, which must consist of whole chunks, or shards.
 * A box may be written again with the same values. Fails once the save has ended. `remote` may be
 * null. */
BALE_API BALE_MUST_CHECK bale_status bale_parts_write(bale_array *values, const char *ticket,
                                                      const int64_t *start,
                                                      const bale_remote_options *remote,
                                                      bale_error *error);

/* With `keep`, the array appears, with its fill value where no box was written. Without, all is
 * discarded. Either way, `parts` is freed. Null is allowed. */
BALE_API bale_status bale_parts_end(bale_parts *parts, bool keep, bale_error *error);

BALE_END_DECLS

#endif
