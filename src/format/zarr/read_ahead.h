/* Read-ahead from a server: when a reader needs a block, it also fetches those that it expects
 * next, side by side, and the neighbours within a shard in one request. */
#ifndef BALE_FORMAT_ZARR_READ_AHEAD_H
#define BALE_FORMAT_ZARR_READ_AHEAD_H

#include "array/block_walk.h"
#include "format/zarr/version.h"

/* A zeroed one expects nothing. */
typedef struct bale_zarr_ahead {
    bale_block_walk walk;
    struct bale_zarr_wanted *blocks; /* of the last batch */
    int64_t count, used;             /* of those */
    int64_t most;                    /* in the next batch; 0 for as many as fit */
    bool begun;                      /* a block of the walk has been asked for */
    uint8_t *bytes;
} bale_zarr_ahead;

/* What one may allocate. It is 0 where reading ahead would gain nothing. */
int64_t bale_zarr_ahead_room(const bale_zarr *version);

void bale_zarr_ahead_expect(bale_zarr_ahead *ahead, const bale_zarr *version,
                            const bale_region *region);

/* Describes a block in `object`, whose data it leaves alone. The stored bytes are at `*stored`
 * until the next call, and not aligned. That is null if the block is to be read alone. */
bale_status bale_zarr_ahead_get(const uint8_t **stored, bale_object *object, bale_zarr_ahead *ahead,
                                bale_zarr *version, int64_t chunk, int64_t block,
                                bale_error *error);

void bale_zarr_ahead_free(bale_zarr_ahead *ahead);

#endif
