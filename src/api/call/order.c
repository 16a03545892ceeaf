/* The functions that scan, sort and search. */
#include "ops/sort/order.h"

#include "api/call/call.h"
#include "graph/convert.h"
#include "graph/orient.h"
#include "kinds/dispatch.h"
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"

enum { PRODUCT = 1, SKIPS_NANS = 2, STANDARD = 4 };

static bale_array *scan(bale_invocation *call) {
    bale_builder *in = call->in;
    const int variant = call->entry->variant;
    bale_array *array = bale_get_array(call, NULL);
    if (variant & STANDARD && array->shape.ndim > 1 && !bale_is_given(call, "axis"))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "an array of more than one dimension needs an axis");
    const int axis = bale_get_axis_or_flatten(call, &array);
    const bale_number identity = bale_int(variant & PRODUCT);
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    dtype = dtype ? dtype : bale_sum_dtype(array->dtype);
    const bale_dtype *has_zero = bale_is_float8(dtype) ? BALE_FLOAT32 : dtype;
    if (variant & SKIPS_NANS && bale_is_inexact(array->dtype))
        array = BALE_WHERE(in, BALE_UNARY(in, isnan, array), bale_build_number(in, identity),
                           bale_is_float8(array->dtype) ? bale_build_cast(in, array, BALE_FLOAT32)
                                                        : array);
    array = bale_build_cumulative(in, variant & PRODUCT ? BALE_STATISTIC_PROD : BALE_STATISTIC_SUM,
                                  bale_build_cast(in, array, has_zero), axis);
    array = bale_build_cast(in, array, dtype);
    if (!bale_get_flag(call, "include_initial"))
        return array;
    const bale_extents layer = bale_shape_reduced(&array->shape, bale_axis_set(axis));
    return bale_build_concatenate(
        in, (bale_array *[]){bale_build_full(in, array->dtype, &layer, identity), array}, 2, axis);
}

/* Every kind of sort gets the stable one. */
static bale_array *sort(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    if (!call->entry->variant && bale_is_given(call, "axis"))
        bale_get_axis(call, "axis", array->shape.ndim);
    else if (!call->entry->variant && bale_is_real(array->dtype) && array->shape.ndim > 1)
        array = bale_build_any_order(call->in, array);
    const int axis = bale_get_axis_or_flatten(call, &array);
    if (bale_is_given(call, "kind"))
        bale_get_choice(call, "kind",
                        (const char *[]){"quicksort", "mergesort", "heapsort", "stable"}, 4);
    return (call->entry->variant ? bale_build_argsort : bale_build_sort)(
        call->in, array, axis, bale_get_flag(call, "descending"));
}

/* A sorted slice is partitioned at every place. */
static bale_array *partition(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    if (!call->entry->variant && bale_is_given(call, "axis"))
        bale_get_axis(call, "axis", array->shape.ndim);
    const int axis = bale_get_axis_or_flatten(call, &array);
    const int64_t length = array->shape.length[axis];
    int64_t count;
    const int64_t *places = bale_get_integers(&count, call, "kth");
    bale_get_choice(call, "kind", (const char *[]){"introselect"}, 1);
    for (int64_t i = 0; places && bale_array_size(array) && i < count; i++)
        if (places[i] < -length || places[i] >= length)
            return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "kth %lld is beyond a length of %lld",
                               (long long)places[i], (long long)length);
    return (call->entry->variant ? bale_build_argsort : bale_build_sort)(call->in, array, axis,
                                                                         false);
}

/* `take_along_axis`, for an index of the array's own shape. */
static bale_array *picked(bale_builder *in, bale_array *array, bale_array *index, int axis) {
    bale_selection selection = {array, array->shape, .local = ~bale_axis_set(axis)};
    for (int own = 0, ndim = array->shape.ndim; own < ndim; own++)
        selection.index[own] =
            own == axis ? index : bale_build_counter(in, array->shape.length[own], own, ndim);
    return bale_build_gather(in, &selection);
}

/* A stable sort by each key in turn, so that the last one decides first. */
static bale_array *lexsort(bale_invocation *call) {
    bale_builder *in = call->in;
    int64_t count;
    bale_array **keys = bale_get_arrays(&count, call, NULL);
    if (!keys || !count)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "it needs at least one key");
    const bale_extents *shape = &keys[0]->shape;
    for (int64_t i = 1; i < count; i++)
        if (!bale_shape_equal(&keys[i]->shape, shape))
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "all keys must have the same shape");
    if (shape->ndim == 0)
        return bale_build_full(in, BALE_INT64, shape, bale_int(0));
    const int axis = bale_get_axis(call, "axis", shape->ndim);
    bale_array *order = bale_build_argsort(in, keys[0], axis, false);
    for (int64_t i = 1; i < count; i++) {
        bale_array *next = bale_build_argsort(in, picked(in, keys[i], order, axis), axis, false);
        order = picked(in, order, next, axis);
    }
    return order;
}

static bale_array *distinct(bale_builder *in, bale_array *array) {
    bale_distinct found = {false};
    bale_build_unique(in, &found, array);
    return bale_build_ok(in) ? found.values : bale_build_nothing(in);
}

enum { UNION, INTERSECTION, DIFFERENCE };

static bale_array *of_sets(bale_invocation *call) {
    bale_builder *in = call->in;
    const int variant = call->entry->variant;
    bale_array *sets[] = {bale_build_ravel(in, bale_get_array(call, "ar1")),
                          bale_build_ravel(in, bale_get_array(call, "ar2"))};
    if (variant == UNION)
        return distinct(in, bale_build_concatenate(in, sets, 2, 0));
    if (variant == INTERSECTION)
        sets[0] =
            bale_build_cast(in, sets[0], bale_build_promote(in, sets[0]->dtype, sets[1]->dtype));
    if (variant == INTERSECTION || !bale_get_flag(call, "assume_unique"))
        sets[0] = distinct(in, sets[0]);
    bale_array *found = bale_build_isin(in, sets[0], sets[1]);
    return bale_build_choose(in, sets[0],
                             variant == DIFFERENCE ? BALE_UNARY(in, logical_not, found) : found);
}

enum { INDICES = 1, INVERSE = 2, COUNTS = 4, DISTINCT_NANS = 8 };

static bale_array *unique(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    if (bale_is_given(call, "axis") &&
        (bale_get_axis(call, "axis", array->shape.ndim), array->shape.ndim > 1))
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                           "it finds distinct elements, not distinct layers along an axis");
    const int variant = call->entry->variant;
    bale_distinct found = {variant & DISTINCT_NANS || !bale_get_flag(call, "equal_nan"),
                           variant & INDICES || bale_get_flag(call, "return_index"),
                           .wants_inverse =
                               variant & INVERSE || bale_get_flag(call, "return_inverse")};
    const bool wants_counts = variant & COUNTS || bale_get_flag(call, "return_counts");
    bale_build_unique(call->in, &found, array);
    if (!found.wants_indices && !found.wants_inverse && !wants_counts)
        return found.values;
    bale_expect(call, 4);
    bale_give(call, found.values);
    if (found.wants_indices)
        bale_give(call, found.indices);
    if (found.wants_inverse)
        bale_give(call, found.inverse);
    if (wants_counts)
        bale_give(call, found.counts);
    return NULL;
}

static bale_array *searchsorted(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *sorted = bale_get_array(call, NULL), *sorter = bale_get_optional(call, "sorter");
    if (sorted->shape.ndim != 1 || (sorter && !bale_shape_equal(&sorter->shape, &sorted->shape)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the array must be 1-D, and so must a sorter of its length");
    bool local = false;
    if (sorter) {
        sorter = bale_build_checked_index(in, sorter, 0, bale_array_size(sorted), &local);
        sorted = bale_build_take(in, sorted, sorter, 0, local);
    }
    const bool right = bale_get_choice(call, "side", (const char *[]){"left", "right"}, 2);
    return bale_build_search(in, sorted, bale_get_array(call, "v"), right, false);
}

static bale_array *digitize(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *bins = bale_get_array(call, "bins");
    const bool rise =
        bins->shape.ndim == 1 &&
        bale_build_holds(in, bale_build_neighbours(in, BALE_OP_greater_equal, bins, 0));
    if (!rise && (bins->shape.ndim != 1 ||
                  !bale_build_holds(in, bale_build_neighbours(in, BALE_OP_less_equal, bins, 0))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the bins must be 1-D, and either rise or fall");
    bale_array *found = bale_build_search(in, bale_build_flip(in, bins, !rise), array,
                                          !bale_get_flag(call, "right"), false);
    return rise ? found
                : BALE_BINARY(in, subtract, bale_build_number(in, bale_int(bale_array_size(bins))),
                              found);
}

static bale_array *isin(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL),
               *found = bale_build_isin(call->in, array, bale_get_array(call, "test_elements"));
    return bale_get_flag(call, "invert") ? BALE_UNARY(call->in, logical_not, found) : found;
}

enum { NONZERO, FLAT, ROWS };

static bale_array *sparse_flatnonzero(bale_builder *in, bale_array *array) {
    const bale_composite *self = bale_build_sparse(in, BALE_COO, array);
    return self
               ? bale_build_choose(in, bale_sparse_entries(in, self).keys, bale_sparse_values(self))
               : bale_build_nothing(in);
}

static bale_array *nonzero(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *indices[BALE_MAX_DIMS];
    const int variant = call->entry->variant, ndim = array->shape.ndim;
    if (variant == NONZERO && ndim == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "a 0-d array has no indices");
    if (!bale_require_dense(in, array))
        return bale_build_nothing(in);
    bale_array *positions =
        bale_as_sparse(array) ? sparse_flatnonzero(in, array) : bale_build_flatnonzero(in, array);
    if (variant == FLAT)
        return positions;
    bale_build_unravel(in, indices, positions, &array->shape);
    if (variant == ROWS)
        return ndim ? bale_build_stack(in, indices, ndim, 1)
                    : bale_build_full(in, BALE_INT64,
                                      &(bale_extents){2, {bale_array_size(positions), 0}},
                                      bale_int(0));
    bale_expect(call, ndim);
    for (int axis = 0; axis < ndim; axis++)
        bale_give(call, indices[axis]);
    return NULL;
}

static bale_array *where(bale_invocation *call) {
    bale_array *x = bale_get_operand(call, "x"), *y = bale_get_operand(call, "y");
    if (!x != !y)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "give both x and y, or neither");
    if (!x)
        return nonzero(call);
    return bale_kinds_apply(call->in, BALE_OP_where,
                            (bale_array *[]){bale_get_array(call, NULL), x, y});
}

#define SCAN "a, axis=None, dtype=None, out=None"
#define STANDARD_SCAN "x, /, *, axis=None, dtype=None, out=None, include_initial=False"
#define SORT "a, axis=-1, kind=None, *, stable=None, descending=False"

const bale_entry bale_order_entries[] = {
    {{"cumsum", SCAN, "The running sum, added in double precision."},
     BALE_ALL_KINDS(DENSIFY),
     scan,
     .labels = BALE_LABELS_SAME_AXES},
    {{"cumprod", SCAN, "The running product."},
     BALE_ALL_KINDS(DENSIFY),
     scan,
     PRODUCT,
     .labels = BALE_LABELS_SAME_AXES},
    {{"nancumsum", SCAN, "The running sum, ignoring NaNs."},
     BALE_ALL_KINDS(DENSIFY),
     scan,
     SKIPS_NANS,
     .labels = BALE_LABELS_SAME_AXES},
    {{"nancumprod", SCAN, "The running product, ignoring NaNs."},
     BALE_ALL_KINDS(DENSIFY),
     scan,
     PRODUCT | SKIPS_NANS,
     .labels = BALE_LABELS_SAME_AXES},
    {{"cumulative_sum", STANDARD_SCAN, "The running sum."},
     BALE_ALL_KINDS(DENSIFY),
     scan,
     STANDARD,
     .labels = BALE_LABELS_SAME_AXES},
    {{"cumulative_prod", STANDARD_SCAN, "The running product."},
     BALE_ALL_KINDS(DENSIFY),
     scan,
     STANDARD | PRODUCT,
     .labels = BALE_LABELS_SAME_AXES},
    {{"sort", SORT, "The elements in order along an axis. NaNs are the greatest."},
     BALE_ALL_KINDS(DENSIFY),
     sort,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"argsort", SORT, "The indices that sort along an axis. It is stable."},
     BALE_ALL_KINDS(DENSIFY),
     sort,
     true,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"partition", "a, kth, axis=-1, kind='introselect'",
      "The same as `sort`, which puts element `kth` in its place."},
     BALE_ALL_KINDS(DENSIFY),
     partition,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"argpartition", "a, kth, axis=-1, kind='introselect'", "The same as `argsort`."},
     BALE_ALL_KINDS(DENSIFY),
     partition,
     true,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"lexsort", "keys, axis=-1", "The indices that sort by the last key, and then by the others."},
     BALE_ALL_KINDS(DENSIFY),
     lexsort},
    {{"union1d", "ar1, ar2", "The distinct elements of both, in order."},
     BALE_ALL_KINDS(DENSIFY),
     of_sets,
     UNION},
    {{"intersect1d", "ar1, ar2, assume_unique=False",
      "The distinct elements that both have, in order."},
     BALE_ALL_KINDS(DENSIFY),
     of_sets,
     INTERSECTION},
    {{"setdiff1d", "ar1, ar2, assume_unique=False",
      "The distinct elements that only the first has."},
     BALE_ALL_KINDS(DENSIFY),
     of_sets,
     DIFFERENCE},
    {{"unique",
      "ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, "
      "equal_nan=True, sorted=True",
      "The distinct elements, in order."},
     BALE_ALL_KINDS(DENSIFY),
     unique},
    {{"unique_values", "x, /", "The distinct elements. Each NaN is one."},
     BALE_ALL_KINDS(DENSIFY),
     unique,
     DISTINCT_NANS},
    {{"unique_counts", "x, /", "The distinct elements, and their counts."},
     BALE_ALL_KINDS(DENSIFY),
     unique,
     DISTINCT_NANS | COUNTS},
    {{"unique_inverse", "x, /", "The distinct elements, and each element's index in them."},
     BALE_ALL_KINDS(DENSIFY),
     unique,
     DISTINCT_NANS | INVERSE},
    {{"unique_all", "x, /",
      "The distinct elements, their first positions, the inverse and the counts."},
     BALE_ALL_KINDS(DENSIFY),
     unique,
     DISTINCT_NANS | INDICES | INVERSE | COUNTS},
    {{"searchsorted", "a, v, side='left', sorter=None",
      "Where each of `v` would go in a sorted array."},
     BALE_ALL_KINDS(DENSIFY),
     searchsorted},
    {{"digitize", "x, bins, right=False", "The bin that each element is in."},
     BALE_ALL_KINDS(DENSIFY),
     digitize,
     .labels = BALE_LABELS_SAME_AXES},
    {{"isin", "element, test_elements, assume_unique=False, invert=False",
      "Whether each element is among the others."},
     BALE_ALL_KINDS(DENSIFY),
     isin,
     .labels = BALE_LABELS_SAME_AXES},
    {{"nonzero", "a", "For each axis, the indices of the elements that are not zero."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     nonzero,
     NONZERO},
    {{"flatnonzero", "a", "The positions of the elements that are not zero."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     nonzero,
     FLAT},
    {{"argwhere", "a", "A row of indices for each element that is not zero."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     nonzero,
     ROWS},
    {{"where", "condition, x=None, y=None, /",
      "`x` where the condition is true, and else `y`; alone, `nonzero`."},
     BALE_KINDS(OWN, OWN, DENSIFY),
     where,
     NONZERO,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{NULL}}};
