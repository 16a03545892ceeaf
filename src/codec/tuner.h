/* Picks a codec, a level and filters by trying a few on samples. It goes by sizes and a fixed model
 * of cost, never by a clock, so the same data always gets the same choice. */
#ifndef BALE_CODEC_TUNER_H
#define BALE_CODEC_TUNER_H

#include "codec/encoder.h"

typedef struct bale_samples {
    const uint8_t *data; /* one after another */
    int count;
    int64_t items; /* in each */
    bale_extents shape;
    const bale_dtype *dtype;
} bale_samples;

/* The most that tuning allocates. */
int64_t bale_tuner_scratch(const bale_encoding *encoding, const bale_samples *samples);

/* Settles an encoding that is untuned. It can become pack only if it is that already. */
bale_status bale_tune(bale_encoding *encoding, bale_context *context, const bale_kernels *kernels,
                      const bale_samples *samples, bale_error *error);

/* The greatest `bale_encoder_memory` of all that it may choose. */
int64_t bale_tuner_costliest(const bale_encoding *encoding, const bale_dtype *dtype, int64_t items);

#endif
