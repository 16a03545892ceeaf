/* Encodes blocks with any codec, from runs as they are computed. It serves one thread. */
#ifndef BALE_CODEC_ENCODER_H
#define BALE_CODEC_ENCODER_H

#include "codec/blosc.h"
#include "codec/pack.h"
#include "codec/zfp.h"

typedef struct bale_encoder {
    const bale_kernels *kernels;
    const bale_dtype *dtype;
    bale_codec codec;
    bale_blosc_geometry geometry;
    int64_t items;  /* in a whole block */
    int64_t filled; /* of those, so far */
    uint8_t *target;
    uint8_t *raw;  /* room for the plain block */
    void *scratch; /* pack's */
    void *entropy; /* the scratch of its entropy stage, if it has that */
    bale_pack_encoder pack;
    bale_blosc_encoder blosc;
    bale_zfp_encoder zfp; /* takes the plain block, in place of appending and finishing */
} bale_encoder;

/* The room that encoding a block needs at its target, and what an encoder allocates. */
int64_t bale_encoder_bound(const bale_encoding *encoding, const bale_dtype *dtype, int64_t items);
int64_t bale_encoder_scratch(const bale_encoding *encoding, const bale_dtype *dtype, int64_t items);

/* Free the encoder even if this fails. */
bale_status bale_encoder_init(bale_encoder *encoder, bale_context *context,
                              const bale_kernels *kernels, const bale_encoding *encoding,
                              const bale_dtype *dtype, bale_blosc_geometry geometry,
                              bale_error *error);
void bale_encoder_free(bale_encoder *encoder);

/* Forgets what earlier blocks taught it, so that a chunk's bytes depend on that chunk alone. */
void bale_encoder_reset(bale_encoder *encoder);

/* Whether it takes a block of any shape. Otherwise that is a whole block, or the start of one. */
static inline bool bale_encoder_clips(const bale_encoder *encoder) {
    return encoder->codec == BALE_CODEC_PACK;
}

/* If not, it has room of its own for the encoded block, and its target may be null. */
static inline bool bale_encoder_needs_target(const bale_encoding *encoding) {
    return !bale_codec_is_blosc(encoding->codec);
}

/* What it allocates, and its target if it needs one. */
static inline int64_t bale_encoder_memory(const bale_encoding *encoding, const bale_dtype *dtype,
                                          int64_t items) {
    return bale_encoder_scratch(encoding, dtype, items) +
           (bale_encoder_needs_target(encoding) ? bale_encoder_bound(encoding, dtype, items) : 0);
}

/* All elements of `shape` are then appended, in C order. The rest of the block is zero. */
void bale_encoder_begin(bale_encoder *encoder, uint8_t *target, const int64_t *shape);

/* Room for the whole block once that has begun. Appending it from there copies nothing. */
uint8_t *bale_encoder_plain(const bale_encoder *encoder);

/* Where the next run is best computed, with room for whole strips; null if anywhere will do. */
void *bale_encoder_place(const bale_encoder *encoder);

/* `count` is a multiple of BALE_RUN, except in the block's last call. */
void bale_encoder_append(bale_encoder *encoder, const void *values, int64_t count);

/* The same, with less work, for elements that all have the same bits. */
void bale_encoder_append_constant(bale_encoder *encoder, const void *values, int64_t count);

bale_status bale_encoder_finish(bale_block *block, bale_encoder *encoder, bale_error *error);

#endif
