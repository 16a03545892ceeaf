/* The entropy form of a pack block, which `favor="size"` adds. It decodes only whole.
 *
 *     mapping     words become integer keys: their bits, places on a lattice, or ranks
 *     predictor   keys become residuals, by differences along rows and taps into earlier ones
 *     model       residuals become symbols and raw bits, in contexts from their neighbours' sizes
 *     rANS        32 interleaved states code those
 *
 * Nothing that an element needs lies among the 31 beside it, except for a running sum. That costs
 * about 1% of the size, and lets every step of the decoder work on vectors. */
#ifndef BALE_CODEC_ENTROPY_ENTROPY_H
#define BALE_CODEC_ENTROPY_ENTROPY_H

#include "base/shape.h"
#include "kernel/kernels.h"

/* For blocks of up to `items` elements. */
int64_t bale_entropy_encoder_scratch(int64_t items, const bale_dtype *dtype);
int64_t bale_entropy_decoder_scratch(int64_t items, const bale_dtype *dtype);

typedef struct bale_entropy_block {
    const bale_kernels *kernels;
    const bale_dtype *dtype;
    void *values; /* the encoder may read BALE_PACK_GROUP more */
    bale_extents shape;
    void *scratch;
} bale_entropy_block;

/* Writes all but the footer to `target` and returns the size, if that is at most `most`. Otherwise
 * returns 0, and leaves `target` as it is. `most` is no more than the size of the values. `named`
 * is the lattice that they lie on, if it has a form. */
int64_t bale_entropy_encode(uint8_t *target, int64_t most, const bale_entropy_block *block,
                            const bale_lattice *named);

/* False if the bytes are malformed. */
bool bale_entropy_decode(const bale_entropy_block *block, const uint8_t *bytes, int64_t size);

#endif
