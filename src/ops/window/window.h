/* The operations that take an element's neighbours. Their arrays are float32 or float64. */
#ifndef BALE_OPS_WINDOW_WINDOW_H
#define BALE_OPS_WINDOW_WINDOW_H

#include "graph/arrange.h"
#include "kernel/windows.h"

/* A layer of an interpolation lies `weight` of the way from layer `low` of its source to `high`.
 * If the two are one, the weight is -0.0. A weight of NaN gives NaN. */
typedef struct bale_tap {
    int64_t low, high;
    double weight;
} bale_tap;

/* An axis without `taps` stays as it is. */
typedef struct bale_resampling {
    const bale_tap *taps;
    int64_t count;
} bale_resampling;

/* Multilinear interpolation on a grid. `dtype` is the array's, or float64. */
bale_array *bale_build_interpolated(bale_builder *in, bale_array *array,
                                    const bale_resampling *axes, const bale_dtype *dtype);

/* An element's window reaches this far along each axis, and is cut off at the array's edges. */
typedef struct bale_reach {
    int64_t before[BALE_MAX_DIMS], after[BALE_MAX_DIMS];
} bale_reach;

bale_array *bale_build_moving(bale_builder *in, bale_array *array, const bale_reach *reach,
                              bale_moving_rule rule);

/* The same for NumPy's nanmedian. Its time grows with the window. */
bale_array *bale_build_moving_median(bale_builder *in, bale_array *array, const bale_reach *reach);

/* Each NaN becomes the last other element before it, if that is at most `limit` away. */
bale_array *bale_build_filled(bale_builder *in, bale_array *array, int axis, int64_t limit);

#endif
