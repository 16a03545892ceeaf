/* Where and how an array is stored. */
#ifndef BALE_STORAGE_H
#define BALE_STORAGE_H

#include "dtype.h"

BALE_BEGIN_DECLS

typedef enum bale_codec {
    /* In memory and in .bale pack, or for size zstd if that is smaller. For a .b2nd a sample picks
     * the codec, the level and the filters, among those that python-blosc2 reads. */
    BALE_CODEC_AUTO = 0,
    /* The lossless settings of the array that is copied. With a level, filters, a split mode or a
       dictionary, only its codec. AUTO if it has none that takes those, if `favor` is set, or if a
       file would be one that python-blosc2 cannot read. */
    BALE_CODEC_SAME,
    BALE_CODEC_NONE,
    BALE_CODEC_PACK,
    BALE_CODEC_BLOSCLZ,
    BALE_CODEC_LZ4,
    BALE_CODEC_LZ4HC,
    BALE_CODEC_SNAPPY,
    BALE_CODEC_ZLIB,
    BALE_CODEC_ZSTD,
    BALE_CODEC_ZFP,  /* lossy */
    BALE_CODEC_OTHER /* reported for a file that another program wrote; never chosen */
} bale_codec;

typedef enum bale_filter {
    BALE_FILTER_END = 0,
    BALE_FILTER_NONE,
    BALE_FILTER_SHUFFLE,
    BALE_FILTER_BITSHUFFLE,
    BALE_FILTER_DELTA,
    BALE_FILTER_BYTEDELTA
} bale_filter;

#define BALE_MAX_FILTERS 4

typedef enum bale_favor { BALE_FAVOR_BALANCE = 0, BALE_FAVOR_SPEED, BALE_FAVOR_SIZE } bale_favor;

/* Whether each byte plane of a block is compressed on its own. */
typedef enum bale_split {
    BALE_SPLIT_AUTO = 0,
    BALE_SPLIT_ALWAYS,
    BALE_SPLIT_NEVER,
    BALE_SPLIT_FORWARD_COMPAT /* exactly where C-Blosc2 splits by default */
} bale_split;

/* Names are in lower case, such as "lz4hc"; any case is read. */
BALE_API const char *bale_codec_name(bale_codec codec);
BALE_API const char *bale_filter_name(bale_filter filter);
BALE_API const char *bale_favor_name(bale_favor favor);
BALE_API const char *bale_split_name(bale_split split);
BALE_API BALE_MUST_CHECK bale_status bale_parse_codec(bale_codec *codec, const char *name,
                                                      bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_parse_favor(bale_favor *favor, const char *name,
                                                      bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_parse_split(bale_split *split, const char *name,
                                                      bale_error *error);
/* Reads a list such as "shuffle,bytedelta". */
BALE_API BALE_MUST_CHECK bale_status bale_parse_filters(bale_filter filters[BALE_MAX_FILTERS],
                                                        const char *names, bale_error *error);

/* One length per axis. It counts as not given while `ndim` is 0. */
typedef struct bale_extents {
    int ndim;
    int64_t length[BALE_MAX_DIMS];
} bale_extents;

typedef struct bale_storage {
    bale_codec codec;
    int level;           /* 1 (fastest) to 9 (smallest); 0 for the codec's default */
    bale_extents chunks; /* the unit of storage; under 2 GiB */
    bale_extents blocks; /* the unit of compression; within a chunk */
    const char *path;    /* to create, in the format that its extension names; null for memory */
    bool overwrite;      /* replace an existing file, atomically */
    bool folder;         /* the .b2nd is a folder with a file for each chunk */
    /* For scratch work: commits stay atomic if the process is killed, but not if the power fails.
     */
    bool no_sync;
    const bale_dtype *dtype; /* to convert to; null to keep the source's */

    bale_favor favor;
    bale_filter filters[BALE_MAX_FILTERS]; /* in order, up to the first END; by default shuffle */
    bale_split split;
    bool dictionary; /* train one for each chunk; for LZ4, LZ4HC and zstd */

    /* Lossy, and 0 for not: the mantissa bits that floats keep, with any codec. */
    int keep_bits;
    /* The greatest absolute error of float32 and float64, with any codec. */
    double tolerance;
    /* ZFP takes exactly one of that, the bit planes, and the bits per element. */
    int precision;
    double rate;

    /* For Zarr, which has no blocks: a chunk decodes whole, and a shard is a file of chunks. */
    int zarr_format;               /* 2 or 3; 0 for that of the group, or else 3 */
    int32_t shards[BALE_MAX_DIMS]; /* a multiple of `chunks` on each axis; zeros for none */
    /* Writes an OME-Zarr pyramid of so many resolutions, the array's own among them. 0 is one for a
     * path that ends in .ome.zarr, and otherwise plain Zarr. */
    int64_t levels;

    const struct bale_remote_options *remote; /* for a URL; may be null */
    uint64_t reserved[5];                     /* zero */
} bale_storage;

/* Bounds in bytes; 0 for none. A maximum always holds, a minimum where the shape allows. */
typedef struct bale_advice_bounds {
    int64_t min_chunk, max_chunk;
    int64_t min_block, max_block;
    uint64_t reserved[4]; /* zero */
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
