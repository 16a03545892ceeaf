/* Picks a codec, a level and filters by trying a few on samples. It goes by sizes and a fixed model
 * of cost, never by a clock, so the same data always gets the same choice. */
#ifndef BALE_CODEC_TUNER_H
#define BALE_CODEC_TUNER_H

#include "codec/encoder.h"

typedef struct bale_samples {
    const uint8_t *data; /* one after another */
    int count;
    int64_t items; /* in each */
    const bale_dtype *dtype;
} bale_samples;

/* The most that tuning allocates. */
int64_t bale_tuner_scratch(const bale_encoding *encoding, const bale_samples *samples);

/* Settles an encoding that is untuned. */
bale_status bale_tune(bale_encoding *encoding, bale_context *context, const bale_kernels *kernels,
                      const bale_samples *samples, bool in_file, bale_error *error);

/* Of all that it may choose, the one whose encoder takes the most memory. */
bale_encoding bale_tuner_costliest(const bale_encoding *encoding);

#endif
