/* The codec pack for one chunk, as Zarr's "bale.pack" stores it (docs/zarr-pack/README.md). With
 * these, another implementation of Zarr can read and write it. They run on the calling thread. */
#ifndef BALE_PACK_H
#define BALE_PACK_H

#include "attributes.h"
#include "storage.h"

BALE_BEGIN_DECLS

/* These change only the size and the speed. Nothing is lost, and decoding needs none of them. */
typedef struct bale_pack_options {
    bale_favor favor;
    double step; /* floats are mostly multiples of this; 0 lets pack look for that itself */
    uint64_t reserved[4]; /* zero */
} bale_pack_options;

/* `values` are the chunk's elements in C order. It takes any dtype but text of any length. */
BALE_API BALE_MUST_CHECK bale_status bale_encode_chunk(bale_bytes *encoded, bale_context *context,
                                                       const bale_dtype *dtype, int ndim,
                                                       const int64_t *shape, const void *values,
                                                       const bale_pack_options *options,
                                                       bale_error *error);

/* Fills `values` with `count` elements. Bytes that are damaged, or have another count, fail with
 * BALE_ERROR_CORRUPT. */
BALE_API BALE_MUST_CHECK bale_status bale_decode_chunk(void *values, bale_context *context,
                                                       const bale_dtype *dtype, int64_t count,
                                                       const void *encoded, size_t size,
                                                       bale_error *error);

BALE_END_DECLS

#endif
