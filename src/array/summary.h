/* Making, storing and loading the summaries of blocks. docs/formats.md specifies the stored form.
 *
 * A summary covers the elements that its block had in the array when it was made, and never the
 * padding. It stays with the block, wherever that moves. Shrinking an array leaves it as it is: its
 * count then exceeds the block's, and it still gives bounds. Growing one writes the block again. */
#ifndef BALE_ARRAY_SUMMARY_H
#define BALE_ARRAY_SUMMARY_H

#include "kernel/kernels.h"

/* Bools, integers, float32, float64 and times. */
static inline bool bale_has_summaries(const bale_dtype *dtype) {
    return dtype->type <= BALE_TYPE_float64 || bale_is_time(dtype);
}

/* Of the stored form; 0 if the dtype has none. */
static inline int bale_summary_size(const bale_dtype *dtype) {
    return bale_has_summaries(dtype) ? 20 + 2 * dtype->size : 0;
}

void bale_summary_store(uint8_t *bytes, const bale_summary *summary, const bale_dtype *dtype);

/* Loads `count` that lie `stride` bytes apart. Any bytes are safe, and zeros are "unknown". */
void bale_summaries_load(bale_summary *summaries, const uint8_t *bytes, int64_t count,
                         int64_t stride, const bale_dtype *dtype);

/* Of any block whose elements all have this value. */
bale_summary bale_constant_summary(const void *value, const bale_dtype *dtype);

/* Takes a block's next elements in C order: a multiple of BALE_RUN, except in the last call. The
 * sum then has the bits that a reduction of the block gives. */
void bale_summary_add(bale_summary *summary, const bale_kernels *kernels, const bale_dtype *dtype,
                      const void *values, int64_t count);

#endif
