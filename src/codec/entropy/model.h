/* The statistical model of a plane of residuals: its contexts, and how often each symbol is in
 * each.
 */
#ifndef BALE_CODEC_ENTROPY_MODEL_H
#define BALE_CODEC_ENTROPY_MODEL_H

#include "codec/entropy/bytes.h"
#include "kernel/entropy.h"

enum { BALE_LEAST_PRECISION = 8, BALE_MOST_PRECISION = 12, BALE_ACTIVITY_BUCKETS = 96 };

typedef struct bale_model {
    bale_contexts contexts;
    int bits; /* the frequencies of a context add up to 2^bits */
    uint16_t frequencies[BALE_MAX_CONTEXTS][BALE_SYMBOLS];
} bale_model;

typedef uint32_t bale_symbol_counts[BALE_SYMBOLS];

/* The bits that an ideal coder takes for these symbols, without their raw bits. */
double bale_histogram_bits(const bale_symbol_counts counts);

/* The most slots that the model of `count` elements may have, over all contexts. */
static inline int64_t bale_most_slots(int64_t count) {
    return bale_clamp(count, 1024, BALE_MAX_CONTEXTS << BALE_MOST_PRECISION);
}

/* Sets all but the lags of the contexts, and turns each activity into its context. `buckets` is
 * room for BALE_ACTIVITY_BUCKETS. */
void bale_model_fit(bale_model *model, uint16_t *activities, const uint8_t *symbols, int64_t count,
                    bale_symbol_counts *buckets);

void bale_model_write(bale_outlet *out, const bale_model *model);
void bale_model_read(bale_model *model, bale_inlet *in, int64_t count);

#endif
