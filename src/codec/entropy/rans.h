/* A **plane**: residuals of 32 bits, coded with a model of their own by interleaved rANS. */
#ifndef BALE_CODEC_ENTROPY_RANS_H
#define BALE_CODEC_ENTROPY_RANS_H

#include "codec/entropy/model.h"

/* The elements of room that an array of `count` needs here and in the kernels. */
static inline int64_t bale_entropy_room(int64_t count) { return bale_round_up(count, 64) + 64; }

typedef struct bale_rans_encoder {
    const bale_symbol_kernels *kernels;
    uint8_t *symbols;
    uint16_t *levels, *activities;
    bale_symbol_counts *buckets; /* BALE_ACTIVITY_BUCKETS */
} bale_rans_encoder;

/* `contexts` has only its lags. `marks` may be null. This spoils the residuals. */
void bale_rans_write(bale_outlet *out, const bale_rans_encoder *encoder, uint32_t *residuals,
                     const uint16_t *marks, int64_t count, bale_contexts contexts);

typedef struct bale_rans_decoder {
    const bale_symbol_kernels *kernels;
    uint16_t *levels; /* of the last plane that was read */
    uint32_t *table;  /* for `bale_most_slots` */
} bale_rans_decoder;

/* Returns the marks that can occur, as bits from that of the first hole value on. */
unsigned bale_rans_read(uint32_t *residuals, const bale_rans_decoder *decoder, bale_inlet *in,
                        int64_t count);

#endif
