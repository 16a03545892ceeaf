/* The distinct values of an array. */
#include "base/util.h"
#include "graph/orient.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/compound.h"
#include "ops/sort/order.h"

/* The number of counters that a large array of integers needs, from `*lowest` on; or 0 if those
 * would be too many. A type of at most 16 bits has one for each of its values. */
static int64_t counters_for(bale_builder *in, int64_t *lowest, bale_array *array) {
    if (array->dtype->size <= 2) {
        const int64_t bins = INT64_C(1) << 8 * array->dtype->size;
        *lowest = array->dtype->kind == 'i' ? -bins / 2 : 0;
        return bins;
    }
    const int64_t *range = bale_build_values(in, bale_build_extremes(in, array), BALE_INT64);
    const int64_t most = bale_min(bale_array_size(array) / 16, bale_build_budget(in) / 256);
    if (!range || range[1] < range[0] || (bale_int128)range[1] - range[0] >= most)
        return 0;
    *lowest = range[0];
    return range[1] - range[0] + 1;
}

static void by_counting(bale_builder *in, bale_distinct *unique, bale_array *array, int64_t lowest,
                        int64_t bins) {
    bale_array *bin = BALE_WITH(in, subtract, bale_build_cast(in, array, BALE_INT64), lowest);
    bale_array *counts = bale_build_stage(in, bale_build_bincount(in, bin, NULL, bins));
    unique->values = bale_build_keep(
        in, bale_build_cast(in, BALE_WITH(in, add, bale_build_flatnonzero(in, counts), lowest),
                            array->dtype));
    unique->counts = bale_build_keep(in, bale_build_choose(in, counts, counts));
}

static void by_sorting(bale_builder *in, bale_distinct *unique, bale_array *array) {
    bale_array *flat = bale_build_ravel(in, array),
               *sorted = bale_build_stage(in, bale_build_sort(in, flat, 0, false));
    const bool has_nans = bale_is_inexact(array->dtype) || bale_is_time(array->dtype);
    bale_array *first = bale_build_neighbours(in, BALE_OP_not_equal, sorted, 0);
    if (has_nans && !unique->distinct_nans) /* only NaNs follow a NaN */
        first = BALE_BINARY(in, greater, first,
                            bale_build_range(in, BALE_UNARY(in, isnan, sorted), 0, 0, -1));
    first = bale_build_extended(in, first, bale_bool(true), true);
    bale_array *starts = bale_build_keep(in, bale_build_flatnonzero(in, first));
    unique->values = bale_build_keep(in, bale_build_take(in, sorted, starts, 0, true));
    unique->counts = bale_build_neighbours(
        in, BALE_OP_subtract,
        bale_build_extended(in, starts, bale_int(bale_array_size(array)), false), 0);
    if (unique->wants_indices)
        unique->indices = bale_build_keep(
            in, bale_build_take(in, bale_build_argsort(in, flat, 0, false), starts, 0, true));
    if (unique->wants_inverse &&
        ((unique->distinct_nans && has_nans) || bale_is_compound(array->dtype))) {
        bale_array *slot =
            BALE_WITH(in, subtract,
                      bale_build_cumulative(in, BALE_STATISTIC_SUM,
                                            bale_build_cast(in, first, BALE_INT64), 0),
                      1);
        unique->inverse = bale_build_reshape(
            in, bale_build_keep(in, bale_build_unsort(in, flat, slot)), &array->shape);
    }
}

void bale_build_unique(bale_builder *in, bale_distinct *unique, bale_array *array) {
    const int64_t size = bale_array_size(array);
    int64_t lowest = 0;
    const int64_t bins =
        bale_is_whole(array->dtype) && size >= 64 * BALE_KIB && !unique->wants_indices
            ? counters_for(in, &lowest, array)
            : 0;
    if (size == 0) {
        unique->values = bale_build_ravel(in, array);
        unique->indices = unique->counts =
            bale_build_full(in, BALE_INT64, &unique->values->shape, bale_int(0));
    } else if (bins) {
        by_counting(in, unique, array, lowest, bins);
    } else {
        const bool placed =
            unique->wants_indices || unique->wants_inverse || !bale_is_real(array->dtype);
        by_sorting(in, unique, placed ? array : bale_build_any_order(in, array));
    }
    if (unique->wants_inverse && !unique->inverse)
        unique->inverse = bale_build_search(in, unique->values, array, false, false);
}
