/* Filters, whose every result is a function of a window of the input. The functions of `ndimage`
 * are chains of them: a Gaussian has one for each axis, and an erosion one for each iteration. */
#ifndef BALE_OPS_IMAGE_FILTER_H
#define BALE_OPS_IMAGE_FILTER_H

#include "graph/builder.h"

#include <bale/blocks.h>

typedef enum bale_filter_type {
    BALE_WINDOW_SUM,     /* of the taps times their weights, in double */
    BALE_WINDOW_MEAN,    /* of a window along one axis; it has no taps */
    BALE_WINDOW_RUNNING, /* the extreme of such a window */
    BALE_WINDOW_EXTREME, /* of the taps */
    BALE_WINDOW_RAISED,  /* of the taps plus their weights */
    BALE_WINDOW_MASKED,  /* the extreme of bit 0 of a uint8, where bit 1 is set */
    BALE_WINDOW_RANK
} bale_filter_type;

typedef struct bale_window_filter {
    bale_filter_type type;
    bale_halo halo[BALE_MAX_DIMS]; /* the window, around the element that it gives */
    double cval;                   /* what lies beyond a constant boundary */
    const bale_dtype *dtype;       /* of the result: an integer, float32 or float64 */
    int64_t count;                 /* of taps */
    const int64_t *places;         /* of the taps in the window, in C order */
    const double *weights;
    int64_t pairs;      /* the last taps of a sum, which also stand for their mirror images */
    bool antisymmetric; /* those have the opposite weight */
    bool greatest;      /* which extreme */
    int64_t rank;
} bale_window_filter;

/* The lengths of a filter's window. */
static inline void bale_filter_window(int64_t *window, const bale_window_filter *filter, int ndim) {
    for (int axis = 0; axis < ndim; axis++)
        window[axis] = filter->halo[axis].before + filter->halo[axis].after + 1;
}

/* Applies each filter to the result of the one before. The array has a dtype that a filter can
 * give. The taps are copied. */
bale_array *bale_build_filtered(bale_builder *in, bale_array *array,
                                const bale_window_filter *filters, int64_t count);

/* Applies one filter `times` times; if that is not positive, until nothing changes. That, or a
 * great many times, is computed at once. */
bale_array *bale_build_iterated(bale_builder *in, bale_array *array,
                                const bale_window_filter *filter, int64_t times);

/* What a double becomes when it is cast to `dtype`. */
double bale_filter_cast(double value, const bale_dtype *dtype);

/* Gives a filter along one axis its taps, in the order in which SciPy adds them up, so that its
 * sums round alike. */
void bale_filter_set_line(bale_builder *in, bale_window_filter *filter, const double *weights,
                          int64_t count);

/* The 2 * radius + 1 weights that convolve with a Gaussian, or with its derivative of `order`. Null
 * after a failure. */
double *bale_gaussian_weights(bale_builder *in, double sigma, int64_t order, int64_t radius);

#endif
