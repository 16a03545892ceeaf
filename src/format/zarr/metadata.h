/* What an array's documents say, checked and immutable.
 *
 * What has a key in the store is a chunk of the layout, and what decodes at once is a block. So a
 * shard is a chunk of several blocks, and without shards the two are the same. */
#ifndef BALE_FORMAT_ZARR_METADATA_H
#define BALE_FORMAT_ZARR_METADATA_H

#include "array/layout.h"
#include "format/zarr/sharding.h"
#include "format/zarr/types.h"

typedef struct bale_zarr_metadata {
    atomic_long references;
    int format;
    uint64_t print;
    const bale_dtype *dtype;
    bale_extents shape, chunk;
    uint8_t *fill;
    bool variable; /* its strings have any length, up to the width of the dtype */
    bool has_fill; /* without one, a missing chunk reads as zeros or NaT, and none is left out */
    bool key_has_c;
    char separator;
    bale_zarr_chain chain;        /* of a block */
    bale_zarr_sharding *sharding; /* null if a chunk is one block; its inner chain is `chain` */
    int order[BALE_MAX_DIMS];     /* axis `i` of a shard is axis `order[i]` of the array */
    struct bale_zarr_rectilinear *rectilinear; /* null for a regular grid */
    bale_zarr_collector *collector;            /* the node's */
    bale_attributes *attributes;
    atomic_bool cached; /* the context's cache may have blocks of it */
} bale_zarr_metadata;

bale_status bale_zarr_metadata_new(bale_zarr_metadata **metadata, bale_context *context,
                                   const bale_zarr_node *node, bale_error *error);
bale_zarr_metadata *bale_zarr_metadata_retain(bale_zarr_metadata *metadata);
void bale_zarr_metadata_release(bale_zarr_metadata *metadata);

/* What its codecs are read with. */
bale_zarr_reading bale_zarr_reading_of(const bale_zarr_metadata *metadata);
bool bale_zarr_is_rectilinear(json_object *document);

/* Refuses a field of version 3 that bale does not know, unless that may be ignored. */
bale_status bale_zarr_check_fields(const bale_zarr_node *node, bale_error *error);

/* Zarr has none of the limits of a frame on the number or the size of chunks. */
void bale_zarr_layout(bale_layout *layout, const bale_zarr_metadata *metadata,
                      const bale_extents *shape);

typedef struct bale_zarr_chunk_key {
    char text[BALE_MAX_DIMS * 20 + 4];
} bale_zarr_chunk_key;

bale_zarr_chunk_key bale_zarr_key_of(const bale_zarr_metadata *metadata, const int64_t *chunk);

/* The place of a block in its shard's index. */
int64_t bale_zarr_index_place(const bale_zarr_metadata *metadata, const bale_layout *layout,
                              int64_t block);

/* The codec, level and filters that come nearest to the chain. */
void bale_zarr_export(bale_storage *storage, const bale_zarr_metadata *metadata);

#endif
