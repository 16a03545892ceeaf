/* xarray's reductions in terms of NumPy's, for arrays and for their groups and windows alike.
 *
 * `sum(min_count=2)` of floats, for one, is `where(sum(notnull(x)) >= 2, nansum(x), nan)`. Whoever
 * has groups says only how one of NumPy's reductions is taken over them. */
#ifndef BALE_API_METHOD_AGGREGATE_H
#define BALE_API_METHOD_AGGREGATE_H

#include "api/method/method.h"
#include "label/missing.h"
#include "ops/reduce/statistics.h"

/* Rows for a class. `first` starts each signature: "dim=None, " or "". */
#define BALE_AGGREGATION(name, first, more, function)                                              \
    { {name, first "*, " more "keep_attrs=None"}, function }
#define BALE_AGGREGATIONS(first, function)                                                         \
    BALE_AGGREGATION("sum", first, "skipna=None, dtype=None, min_count=None, ", function),         \
        BALE_AGGREGATION("prod", first, "skipna=None, dtype=None, min_count=None, ", function),    \
        BALE_AGGREGATION("mean", first, "skipna=None, dtype=None, ", function),                    \
        BALE_AGGREGATION("median", first, "skipna=None, ", function),                              \
        BALE_AGGREGATION("min", first, "skipna=None, ", function),                                 \
        BALE_AGGREGATION("max", first, "skipna=None, ", function),                                 \
        BALE_AGGREGATION("std", first, "skipna=None, dtype=None, ddof=0, ", function),             \
        BALE_AGGREGATION("var", first, "skipna=None, dtype=None, ddof=0, ", function),             \
        BALE_AGGREGATION("count", first, "", function),                                            \
        BALE_AGGREGATION("any", first, "", function), BALE_AGGREGATION("all", first, "", function)
#define BALE_QUANTILE_SIGNATURE "q, dim=None, *, method='linear', keep_attrs=None, skipna=None"

/* The elements that go into each result. */
typedef struct bale_grouping {
    bale_axes axes;
    /* Does what `bale_build_reduce` does, which stands in for null. `request` has `axes`. */
    bale_array *(*reduce)(bale_builder *in, const struct bale_grouping *self, const char *name,
                          bale_array *values, const bale_reduce_request *request);
    const void *state;
} bale_grouping;

/* The call's `skipna`, which by default holds for floats. */
bool bale_skips_missing(bale_invocation *call, const bale_array *values);

/* The reduction that the row is named for, with the call's `skipna`, `dtype`, `min_count`, `ddof`,
 * `q` and `method`, in xarray's dtype. It has the shape that `reduce` gives, so by default it keeps
 * the axes, after any of `q`. */
bale_array *bale_build_aggregate(bale_invocation *call, bale_array *values,
                                 const bale_grouping *grouping);

/* For "quantile": `result` has the labels of the other axes, and as its values those of one
 * quantile or, along a first axis more, of several. This names that, and adds the coordinate. */
bale_labelled bale_with_quantiles(bale_invocation *call, const bale_labelled *result);

/* ---- dot.c and missing.c: the code of `dot` and `xr.dot`, and of `xr.where`. */
bale_term bale_xarray_dot(bale_invocation *call, const bale_term *self);
bale_term bale_xarray_where(bale_invocation *call, const bale_term *self);

#endif
