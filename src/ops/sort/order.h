/* Scans, and the operations that rest on order. NaNs come last. */
#ifndef BALE_OPS_SORT_ORDER_H
#define BALE_OPS_SORT_ORDER_H

#include "graph/arrange.h"

/* The running SUM or PROD, in the array's own dtype. */
bale_array *bale_build_cumulative(bale_builder *in, bale_statistic statistic, bale_array *array,
                                  int axis);

/* Whether it has an identity or is an extreme, and its operands can come in any order. */
bool bale_op_commutes(bale_op op);

/* The running results of a binary operation that gives the array's own dtype. With `ends`, which
 * has a bool for each layer, it starts anew after each true one, and gives only the results there:
 * `count` layers. The last layer must be such an end. */
bale_array *bale_build_accumulate(bale_builder *in, bale_op op, bale_array *array, int axis,
                                  bale_array *ends, int64_t count);

/* The last element so far that is not NaN, of float32 or float64. */
bale_array *bale_build_running_last(bale_builder *in, bale_array *array, int axis);

/* These are stable. */
bale_array *bale_build_sort(bale_builder *in, bale_array *array, int axis, bool descending);
bale_array *bale_build_argsort(bale_builder *in, bale_array *array, int axis, bool descending);

/* `values` in the order that sorts `keys`; and back from that order. All are 1-D. */
bale_array *bale_build_sort_by(bale_builder *in, bale_array *keys, bale_array *values);
bale_array *bale_build_unsort(bale_builder *in, bale_array *keys, bale_array *values);

/* NumPy's searchsorted. `ascending` says that the queries are. */
bale_array *bale_build_search(bale_builder *in, bale_array *sorted, bale_array *queries, bool right,
                              bool ascending);

bale_array *bale_build_isin(bale_builder *in, bale_array *array, bale_array *set);

typedef struct bale_distinct {
    bool distinct_nans, wants_indices, wants_inverse;
    bale_array *values, *indices, *inverse, *counts;
} bale_distinct;

/* It computes now. The values and the counts always come. */
void bale_build_unique(bale_builder *in, bale_distinct *unique, bale_array *array);

#endif
