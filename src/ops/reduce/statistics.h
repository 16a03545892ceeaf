/* Reductions by name, and what is built on them. */
#ifndef BALE_OPS_REDUCE_STATISTICS_H
#define BALE_OPS_REDUCE_STATISTICS_H

#include "graph/arrange.h"

/* All but the axes may be null or zero. Axes beyond the array's are ignored. */
typedef struct bale_reduce_request {
    bale_axes axes;
    const bale_dtype *dtype;
    double correction;
    bale_array *where, *initial;
    /* For quantiles. `weak` says that `q` was a plain number. */
    bale_array *q;
    const char *method;
    bool weak;
} bale_reduce_request;

/* The result keeps the reduced axes, after those of `q`. */
bale_array *bale_build_reduce(bale_builder *in, const char *name, bale_array *array,
                              const bale_reduce_request *request);

/* The same without options, and without the reduced axes. */
bale_array *bale_build_reduced(bale_builder *in, const char *name, bale_array *array,
                               bale_axes axes);

/* Whether NumPy lets a 0-d array be reduced along axis 0 or -1. */
bool bale_reduction_is_lenient(const char *name);

typedef enum bale_quantile_scale {
    BALE_MEDIAN,
    BALE_QUANTILE,
    BALE_PERCENTILE
} bale_quantile_scale;

bale_array *bale_build_quantile(bale_builder *in, bale_array *array,
                                const bale_reduce_request *request, bale_quantile_scale scale,
                                bool skips_nans);

/* `weights` broadcast to the array. `*total` gets their sum. Both results keep the axes. */
bale_array *bale_build_average(bale_builder *in, bale_array **total, bale_array *array,
                               bale_array *weights, bale_axes axes);

/* Reduces the elements of each distinct label, in ascending order. It sorts the labels now. */
bale_array *bale_build_groupby(bale_builder *in, const char *name, bale_array *array,
                               bale_array *labels, int axis, bale_reduce_request request);

/* How often each number from 0 to just below `bins` is in an int64 array, or the float64 sum of
 * `weights`, which may be null, there. Other numbers are ignored. */
bale_array *bale_build_bincount(bale_builder *in, bale_array *array, bale_array *weights,
                                int64_t bins);

/* The edges of equal bins. `range` has two elements, or is null for the array's extremes. */
bale_array *bale_build_edges(bale_builder *in, bale_array *array, int64_t bins, bale_array *range);
bale_array *bale_build_histogram(bale_builder *in, bale_array *array, bale_array *edges,
                                 bale_array *weights, bool density);

#endif
