/* An image at half its resolution. */
#ifndef BALE_OPS_BLOCKS_HALVE_H
#define BALE_OPS_BLOCKS_HALVE_H

#include "graph/builder.h"

/* Makes one element of each two along `axes`, and of the last alone where a length is odd. With
 * `picks` that is the first. Otherwise it is the mean of the real numbers that are not NaN, in the
 * array's dtype, and for integers rounded to the nearest, with ties to even. */
bale_array *bale_build_halved(bale_builder *in, bale_array *array, bale_axes axes, bool picks);

#endif
