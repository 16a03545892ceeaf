/* Room on disk for bytes that are needed for a while: one file without a name, which many users
 * and threads share. It is made on first use, and goes when the last user lets go. */
#ifndef BALE_IO_SPOOL_H
#define BALE_IO_SPOOL_H

#include "io/file.h"
#include "io/space.h"

typedef struct bale_spool bale_spool;

/* It lies in the context's spill folder, or else beside `near`, which may be null. */
bale_status bale_spool_new(bale_spool **spool, bale_context *context, const char *near,
                           bale_error *error);
bale_spool *bale_spool_retain(bale_spool *spool);
void bale_spool_release(bale_spool *spool);

/* Sets `size` bytes aside. The file lives as long as the spool. */
bale_status bale_spool_reserve(bale_file **file, int64_t *offset, bale_spool *spool, int64_t size,
                               bale_error *error);

/* The same until the extent is released, which must be before the spool is. */
bale_status bale_spool_lease(bale_file **file, bale_extent **extent, bale_spool *spool,
                             int64_t size, bale_error *error);

#endif
