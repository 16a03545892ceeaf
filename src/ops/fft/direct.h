/* The transform along an axis whose slices fit one worker's memory. */
#ifndef BALE_OPS_FFT_DIRECT_H
#define BALE_OPS_FFT_DIRECT_H

#include "graph/arrange.h"
#include "ops/fft/transform.h"

/* The array has the dtype that the transform takes, and is not empty. Its length along the axis is
 * `given`. A slice's turn is its index along `turning`. */
bale_array *bale_build_direct_fft(bale_builder *in, bale_array *array, int axis,
                                  const bale_transform *transform, int turning);

/* What a worker needs for one slice at a time. */
int64_t bale_direct_fft_bytes(const bale_transform *transform);

#endif
