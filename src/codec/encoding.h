/* The settings that an array's blocks are encoded with, after defaults and checks. */
#ifndef BALE_CODEC_ENCODING_H
#define BALE_CODEC_ENCODING_H

#include "codec/block.h"

#include <bale/storage.h>

typedef enum bale_zfp_mode { BALE_ZFP_TOLERANCE, BALE_ZFP_PRECISION, BALE_ZFP_RATE } bale_zfp_mode;

typedef struct bale_encoding {
    bale_codec codec; /* never AUTO or SAME */
    int level;
    bale_filter filters[BALE_MAX_FILTERS]; /* never NONE */
    bool split, dictionary;
    int keep_bits;
    bale_zfp_mode zfp_mode;
    int zfp_parameter; /* as Blosc has it: a power of ten, extra bit planes, or a percentage */
    bale_favor favor;
    bool untuned;  /* the first write of enough data picks the codec, the level and the filters */
    bool quick;    /* zstd hardly looks for matches, and relies on its entropy coder */
    bool repacked; /* another format takes the plain blocks, and encodes them with pack */
    double tolerance; /* values are rounded to a lattice before they are encoded; never with ZFP */
} bale_encoding;

/* `source` is the encoding of the array that is copied, or null. */
bale_status bale_encoding_resolve(bale_encoding *encoding, const bale_storage *storage,
                                  const bale_encoding *source, const bale_dtype *dtype, int ndim,
                                  bool in_file, bale_error *error);

/* C-Blosc2's rule for its split modes AUTO and FORWARD_COMPAT. */
bool bale_blosc_would_split(const bale_encoding *encoding, const bale_dtype *dtype,
                            int64_t block_items);

/* Decides what `bale_encoding_resolve` could not, once the blocks are known. */
void bale_encoding_fit(bale_encoding *encoding, const bale_storage *storage,
                       const bale_dtype *dtype, int64_t block_items);

void bale_encoding_export(bale_storage *storage, const bale_encoding *encoding,
                          const bale_dtype *dtype, int ndim);

/* The step of the lattice that the tolerance rounds to; 0 if there is none. */
double bale_encoding_step(const bale_encoding *encoding, const bale_dtype *dtype);

/* Whether `storage` says anything about how to encode. */
bool bale_storage_has_encoding(const bale_storage *storage);

static inline bool bale_codec_is_blosc(bale_codec codec) { return codec >= BALE_CODEC_BLOSCLZ; }

static inline bool bale_encoding_has_entropy(const bale_encoding *encoding) {
    return encoding->codec == BALE_CODEC_PACK && encoding->favor == BALE_FAVOR_SIZE;
}

/* Whether a chunk's blocks depend on each other. */
static inline bool bale_encoding_ties_blocks(const bale_encoding *encoding) {
    return encoding->dictionary || encoding->filters[0] == BALE_FILTER_DELTA;
}

#endif
