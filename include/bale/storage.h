/* Where and how an array is stored. */
#ifndef BALE_STORAGE_H
#define BALE_STORAGE_H

#include "dtype.h"

BALE_BEGIN_DECLS

typedef enum bale_codec {
    BALE_CODEC_AUTO = 0, /* pack in memory; in a file, something that python-blosc2 reads */
    BALE_CODEC_NONE,
    BALE_CODEC_PACK,
    BALE_CODEC_BLOSCLZ,
    BALE_CODEC_LZ4,
    BALE_CODEC_LZ4HC,
    BALE_CODEC_ZLIB,
    BALE_CODEC_ZSTD,
    BALE_CODEC_OTHER /* reported for a file that another program wrote; never chosen */
} bale_codec;

BALE_API const char *bale_codec_name(bale_codec codec);
BALE_API BALE_MUST_CHECK bale_status bale_parse_codec(bale_codec *codec, const char *name,
                                                      bale_error *error);

/* One length per axis. It counts as not given while `ndim` is 0. */
typedef struct bale_extents {
    int ndim;
    int64_t length[BALE_MAX_DIMS];
} bale_extents;

typedef struct bale_storage {
    bale_codec codec;
    int level;             /* 1 (fastest) to 9 (smallest); 0 for the codec's default */
    bale_extents chunks;   /* the unit of storage; under 2 GiB */
    bale_extents blocks;   /* the unit of compression; within a chunk */
    const char *path;      /* a .b2nd or .npy file to create; null for memory */
    bool overwrite;        /* replace an existing file, atomically */
    uint64_t reserved[16]; /* zero */
} bale_storage;

/* Bounds in bytes; 0 for none. A maximum always holds, a minimum where the shape allows. */
typedef struct bale_advice_bounds {
    int64_t min_chunk, max_chunk;
    int64_t min_block, max_block;
} bale_advice_bounds;

/* Fills in whichever of `storage->chunks` and `storage->blocks` is not given, as a creator would
 * for this shape and the context's caches. */
BALE_API BALE_MUST_CHECK bale_status bale_advise(bale_storage *storage, bale_context *context,
                                                 const bale_dtype *dtype, int ndim,
                                                 const int64_t *shape,
                                                 const bale_advice_bounds *bounds,
                                                 bale_error *error);

BALE_END_DECLS

#endif
