/* A **series**: integer keys of 32 or 64 bits, as a predictor and the planes of its residuals. */
#ifndef BALE_CODEC_ENTROPY_SERIES_H
#define BALE_CODEC_ENTROPY_SERIES_H

#include "base/shape.h"
#include "codec/entropy/rans.h"
#include "kernel/kernels.h"

/* Where an element's neighbours lie in C order. The last axes are `channels` if they are too short
 * for rows: (10, 200, 300, 3) has 3 channels, rows of 900, and a `sheet` of 180000. */
typedef struct bale_grid {
    int64_t count, channels, row, sheet;
} bale_grid;

bale_grid bale_grid_of(const bale_extents *shape);

typedef struct bale_series {
    void *keys;
    int width;             /* 4 or 8 */
    const uint16_t *marks; /* zero where there is a key; or null if that is everywhere */
    bale_grid grid;
} bale_series;

static inline int64_t bale_key_at(const void *keys, int width, int64_t at) {
    return width == 4 ? ((const int32_t *)keys)[at] : ((const int64_t *)keys)[at];
}

static inline const bale_predictor_kernels *bale_predictor_kernels_for(const bale_kernels *kernels,
                                                                       int width) {
    return kernels->predictor[width == 4 ? BALE_TYPE_uint32 : BALE_TYPE_uint64];
}

typedef struct bale_series_encoder {
    const bale_kernels *kernels;
    bale_rans_encoder rans;
    void *spares[2]; /* each as large as the keys */
    void *sample;    /* of `bale_predictor_scratch` bytes */
} bale_series_encoder;

/* This spoils the keys. */
void bale_series_write(bale_outlet *out, const bale_series_encoder *encoder,
                       const bale_series *series);

typedef struct bale_series_decoder {
    const bale_kernels *kernels;
    bale_rans_decoder rans;
    uint32_t *halves[2]; /* only for keys of 64 bits */
} bale_series_decoder;

/* Returns the marks as `bale_rans_read` does. They are in the decoder's levels. */
unsigned bale_series_read(void *keys, const bale_series_decoder *decoder, bale_inlet *in, int width,
                          int64_t count);

#endif
