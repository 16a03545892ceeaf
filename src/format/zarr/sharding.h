/* A shard: inner chunks in any order, and an index with the offset and the size of each. */
#ifndef BALE_FORMAT_ZARR_SHARDING_H
#define BALE_FORMAT_ZARR_SHARDING_H

#include "format/zarr/codec.h"

#define BALE_ZARR_MAX_INNER_CHUNKS (1 << 22)

typedef struct bale_zarr_sharding {
    bale_zarr_chain inner, index;
    bool index_first;
    int64_t grid[BALE_MAX_DIMS], count;
    const void *fill; /* the metadata has it */
} bale_zarr_sharding;

/* Null is allowed. */
void bale_zarr_sharding_free(bale_zarr_sharding *sharding);

/* Looks an inner chunk up in a decoded index. Its size is -1 if it is left out. */
bale_status bale_zarr_shard_find(int64_t *offset, int64_t *size, const uint8_t *index,
                                 int64_t number, int64_t shard_size, bale_error *error);

/* A shard that is being put together. A zeroed one is ready, and serves one after another. */
typedef struct bale_zarr_shard {
    uint8_t *data, *index;
    int64_t size;
    bool empty;
} bale_zarr_shard;

bale_status bale_zarr_shard_start(bale_zarr_shard *shard, const bale_zarr_sharding *sharding,
                                  bale_context *context, bale_error *error);
bale_status bale_zarr_shard_add(bale_zarr_shard *shard, int64_t number, bale_zarr_bytes chunk,
                                bale_error *error);
bale_status bale_zarr_shard_finish(bale_zarr_shard *shard, const bale_zarr_sharding *sharding,
                                   bale_zarr_tools *tools, bale_error *error);
void bale_zarr_shard_free(bale_zarr_shard *shard);

/* Whether all of these elements have the bits of `value`. */
bool bale_zarr_is_all(bale_zarr_bytes elements, const void *value, int item_size);

#endif
