/* Reductions by name, and what is built on them. */
#ifndef BALE_OPS_REDUCE_STATISTICS_H
#define BALE_OPS_REDUCE_STATISTICS_H

#include "graph/arrange.h"

#include <bale/call.h>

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

/* Reductions of one family take the same options and dtypes, and have one way with the groups of
 * sparse and ragged arrays (ops/segment/rows_reduce.c), which takes the place of their `build`. So
 * a new statistic is BALE_FAMILY_OTHER, or a new family. */
typedef enum bale_family {
    BALE_FAMILY_TOTAL,
    BALE_FAMILY_EXTREME,
    BALE_FAMILY_TRUTH,
    BALE_FAMILY_COUNT,
    BALE_FAMILY_MEAN,
    BALE_FAMILY_SPREAD,
    BALE_FAMILY_RANGE,
    BALE_FAMILY_PLACE,
    BALE_FAMILY_OTHER /* ragged rows go through group-by, and a sparse array is made dense */
} bale_family;

typedef struct bale_reduce_task bale_reduce_task;

/* All that is known of a reduction. */
typedef struct bale_reduction_row {
    bale_routine routine;
    bale_family family;
    bale_array *(*build)(const bale_reduce_task *task, bale_array *array); /* keeps the axes */
    int detail; /* for `build`: a bale_statistic, or a bale_quantile_scale */
    bool skips_nans;
} bale_reduction_row;

/* It ends with a row that has no name. */
extern const bale_reduction_row bale_reductions[];

/* Null if there is none of that name. */
const bale_reduction_row *bale_find_reduction(const char *name);

/* The result keeps the reduced axes, after those of `q`. */
bale_array *bale_build_reduce(bale_builder *in, const char *name, bale_array *array,
                              const bale_reduce_request *request);

/* The same without options, and without the reduced axes. */
bale_array *bale_build_reduced(bale_builder *in, const char *name, bale_array *array,
                               bale_axes axes);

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

/* Reduces the elements of each distinct label, in ascending order. It sorts the labels now. Any
 * other axes of the request are reduced too, and kept. Labels of several dimensions lie along as
 * many axes from `axis` on, which become one; the request then has no axes. */
bale_array *bale_build_groupby(bale_builder *in, const char *name, bale_array *array,
                               bale_array *labels, int axis, bale_reduce_request request);

/* How often each number from 0 to just below `bins` is in an int64 array, or the float64 sum of
 * `weights`, which may be null, there. Other numbers are ignored. */
bale_array *bale_build_bincount(bale_builder *in, bale_array *array, bale_array *weights,
                                int64_t bins);

/* The edges of equal bins. `range` has two elements, or is null for the array's extremes. */
bale_array *bale_build_edges(bale_builder *in, bale_array *array, int64_t bins, bale_array *range);

/* The number of bins that one of NumPy's estimators gives. It computes now. */
int64_t bale_build_bin_count(bale_builder *in, bale_array *array, const char *estimator,
                             bale_array *range);

/* The bin of each element, from -1 below the edges to the number of bins above them. */
bale_array *bale_build_bins(bale_builder *in, bale_array *array, bale_array *edges);
bale_array *bale_build_histogram(bale_builder *in, bale_array *array, bale_array *edges,
                                 bale_array *weights, bool density);

#endif
