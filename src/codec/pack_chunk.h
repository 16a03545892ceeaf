/* A chunk of pack that stands alone, as Zarr's codec has it: its elements in C order, cut into
 * blocks, and a checksum. docs/zarr-pack/README.md is the specification. */
#ifndef BALE_CODEC_PACK_CHUNK_H
#define BALE_CODEC_PACK_CHUNK_H

#include "base/shape.h"
#include "kernel/kernels.h"

#include <bale/pack.h>

typedef struct bale_pack_chunk {
    const bale_dtype *dtype;
    bale_extents shape;
    bale_pack_options options;
} bale_pack_chunk;

/* The others take only a chunk that passes this. */
bale_status bale_pack_chunk_check(const bale_pack_chunk *chunk, bale_error *error);

/* The room that encoding needs at its target, and what either direction allocates. */
int64_t bale_pack_chunk_bound(const bale_pack_chunk *chunk);
int64_t bale_pack_chunk_scratch(const bale_pack_chunk *chunk, bool encoding);

/* `*scratch` starts as null, can serve many calls, and is the caller's to free. The bytes depend on
 * the chunk and its values alone. */
bale_status bale_pack_chunk_encode(int64_t *size, uint8_t *target, const void *values,
                                   const bale_pack_chunk *chunk, uint8_t **scratch,
                                   bale_context *context, bale_error *error);

/* It touches nothing beyond the bytes and the values. */
bale_status bale_pack_chunk_decode(void *values, const uint8_t *bytes, int64_t size,
                                   const bale_pack_chunk *chunk, uint8_t **scratch,
                                   bale_context *context, bale_error *error);

#endif
