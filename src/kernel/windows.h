/* The kernels of what takes an element's neighbours, for float32 and float64: interpolation, moving
 * windows and filling gaps. No result depends on the instruction set. */
#ifndef BALE_KERNEL_WINDOWS_H
#define BALE_KERNEL_WINDOWS_H

#include "kernel/kernels.h"

/* Linear interpolation along the middle axis, from (outer, length, inner) to (outer, count, inner).
 * Layer `i` is `a + (b - a) * weight[i]`, where `a` and `b` are the layers `low[i]` and `high[i]`.
 * Where those are one layer, it is `a + weight[i]`. It may read 256 bytes past the input's end. */
typedef struct bale_blend {
    const int32_t *low, *high;
    const double *weight;
    size_t outer, length, count, inner;
} bale_blend;

typedef enum bale_moving {
    BALE_MOVING_COUNT,
    BALE_MOVING_SUM,
    BALE_MOVING_MEAN,
    BALE_MOVING_MIN,
    BALE_MOVING_MAX,
    BALE_MOVING_VAR,
    BALE_MOVING_STD,
    BALE_MOVING_PROD,
    BALE_MOVING_LAST
} bale_moving;

/* A statistic of the elements that are not NaN. It is NaN if they are fewer than `least`. */
typedef struct bale_moving_rule {
    bale_moving statistic;
    double least, correction;
} bale_moving_rule;

/* The data has the axes of `length` and then one of `width`, in C order. Each element at which a
 * whole window starts gets that window's statistic, and the others are left undefined. */
typedef struct bale_slide {
    bale_moving_rule rule;
    int ndim;
    int64_t length[BALE_MAX_DIMS], window[BALE_MAX_DIMS];
    int64_t origin[BALE_MAX_DIMS]; /* where the data lies in a whole, which fixes the rounding */
    int64_t width;
    int64_t capacity; /* of states; at least the product of `length` */
    double *states;   /* BALE_SLIDE_DOUBLES for each */
} bale_slide;

enum { BALE_SLIDE_DOUBLES = 6 };

typedef struct bale_window_kernels {
    void (*blend[2])(void *out, const void *in, const bale_blend *work); /* the second to float64 */
    void (*slide)(void *data, const bale_slide *work);
    bale_scan *fill; /* its running total is the last element that is not NaN */
} bale_window_kernels;

#endif
