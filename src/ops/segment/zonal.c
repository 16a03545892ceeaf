/* Group-by with labels of several dimensions: the statistics of regions and of zones. Reductions
 * that can be merged from parts are tabulated in one pass. For the others, such as the median, the
 * labelled axes are stacked into one, and group.c sorts that. */
#include "base/util.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/tabulate.h"
#include "ops/sort/order.h"

#include <math.h>

bool bale_can_tabulate(const bale_reduction_row *row, const bale_dtype *dtype) {
    return bale_is_real(dtype) && row->family != BALE_FAMILY_PLACE &&
           row->family != BALE_FAMILY_OTHER &&
           !(row->family == BALE_FAMILY_TOTAL && row->detail == BALE_STATISTIC_PROD);
}

typedef struct coded {
    bale_builder *in;
    bale_array *codes;
    int64_t count;
    bool skips_nans;
} coded;

static bale_array *table_of(const coded *self, bale_tabulation what, bale_array *values,
                            const bale_dtype *dtype) {
    return bale_build_tabulated(self->in, what, self->codes, self->count,
                                bale_build_cast(self->in, values, dtype), self->skips_nans);
}

static const bale_dtype *widened(const bale_array *values) {
    return values->dtype->kind == 'f' ? BALE_FLOAT64 : BALE_INT64;
}

/* With its highest bit flipped, a uint64 has its order as an int64. */
static bale_array *extreme(const coded *self, bale_tabulation what, bale_array *values) {
    bale_builder *in = self->in;
    const bale_dtype *dtype = values->dtype;
    if (dtype != BALE_UINT64)
        return bale_build_cast(in,
                               bale_build_column(in, table_of(self, what, values, widened(values)),
                                                 1, widened(values)),
                               dtype);
    values = BALE_WITH(in, bitwise_xor, bale_build_cast(in, values, BALE_INT64), INT64_MIN);
    bale_array *table = table_of(self, what, values, BALE_INT64);
    bale_array *found =
        BALE_WITH(in, bitwise_xor, bale_build_column(in, table, 1, BALE_INT64), INT64_MIN);
    found = BALE_WHERE(in, BALE_WITH(in, greater, bale_build_column(in, table, 0, BALE_INT64), 0),
                       found, bale_build_number(in, bale_int(0)));
    return bale_build_cast(in, found, dtype);
}

static bale_array *spread(const coded *self, bale_array *values, double correction, bool root) {
    bale_builder *in = self->in;
    bale_array *table = table_of(self, BALE_TABULATE_MOMENTS, values, BALE_FLOAT64);
    bale_array *freedom = BALE_BINARY(in, subtract, bale_build_column(in, table, 0, BALE_INT64),
                                      bale_build_number(in, bale_float(correction)));
    freedom = BALE_WHERE(in, BALE_WITH(in, greater, freedom, 0), freedom,
                         bale_build_number(in, bale_float(self->skips_nans ? NAN : 0)));
    bale_array *variance =
        BALE_BINARY(in, divide, bale_build_column(in, table, 2, BALE_FLOAT64), freedom);
    return root ? BALE_UNARY(in, sqrt, variance) : variance;
}

bale_array *bale_build_reduce_by_codes(bale_builder *in, const bale_reduction_row *row,
                                       bale_array *values, bale_array *codes, int64_t count,
                                       double correction) {
    const coded self = {in, codes, count, row->skips_nans && values->dtype->kind == 'f'};
    const bool least = row->detail == BALE_STATISTIC_MIN;
    if (row->family == BALE_FAMILY_TRUTH || row->family == BALE_FAMILY_COUNT)
        values = bale_build_cast(in, values, BALE_BOOL);
    if (row->family == BALE_FAMILY_EXTREME || row->family == BALE_FAMILY_TRUTH)
        return extreme(&self, least ? BALE_TABULATE_LEAST : BALE_TABULATE_GREATEST, values);
    if (row->family == BALE_FAMILY_RANGE)
        return BALE_BINARY(in, subtract, extreme(&self, BALE_TABULATE_GREATEST, values),
                           extreme(&self, BALE_TABULATE_LEAST, values));
    if (row->family == BALE_FAMILY_SPREAD)
        return spread(&self, values, correction, row->detail == BALE_STATISTIC_STD);
    const bool averages = row->family == BALE_FAMILY_MEAN;
    const bale_dtype *dtype = averages ? BALE_FLOAT64 : widened(values);
    bale_array *table = table_of(&self, BALE_TABULATE_SUM, values, dtype),
               *sums = bale_build_column(in, table, 1, dtype);
    return averages ? BALE_BINARY(in, divide, sums, bale_build_column(in, table, 0, BALE_INT64))
                    : sums;
}

/* Whole labels that span at most `most` numbers are their own codes, less the least. `*present`
 * then lists those that occur, unless all do. Other labels are sorted. */
static bale_array *factorize(bale_builder *in, int64_t *count, bale_array **present,
                             bale_array *labels, int64_t most) {
    const int64_t *range = bale_is_whole(labels->dtype)
                               ? bale_build_values(in, bale_build_extremes(in, labels), BALE_INT64)
                               : NULL;
    if (!range || range[1] < range[0] || (bale_int128)range[1] - range[0] >= most) {
        bale_distinct unique = {.wants_inverse = true};
        bale_build_unique(in, &unique, labels);
        *count = bale_array_size(unique.values);
        return unique.inverse;
    }
    *count = range[1] - range[0] + 1;
    bale_array *codes = BALE_WITH(in, subtract, bale_build_cast(in, labels, BALE_INT64), range[0]);
    if (*count <= 2)
        return codes;
    bale_array *sizes = bale_build_stage(
        in, bale_build_tabulated(in, BALE_TABULATE_COUNT, codes, *count, NULL, false));
    if (!bale_build_holds(in, sizes))
        *present = bale_build_keep(in, bale_build_flatnonzero(in, sizes));
    return codes;
}

/* Each element of the result is a group, whose code is its position. */
static bale_array *tabulate(bale_builder *in, const bale_reduction_row *row, bale_array *array,
                            bale_array *labels, int axis, bale_extents shape, double correction) {
    const int ndim = array->shape.ndim, end = axis + labels->shape.ndim;
    const int64_t others = bale_array_size(array) / bale_array_size(labels);
    bale_array *present = NULL;
    bale_array *codes = factorize(in, &shape.length[axis], &present, labels,
                                  bale_max(bale_array_size(labels), 64 * BALE_KIB));
    if (present && others > 1) { /* each gap would take room many times over */
        codes = bale_build_keep(in, bale_build_search(in, present, codes, false, false));
        shape.length[axis] = bale_array_size(present);
        present = NULL;
    }
    int64_t strides[BALE_MAX_DIMS];
    bale_c_strides(strides, shape.ndim, shape.length, 1);
    codes = bale_build_align(in, codes, axis, ndim);
    if (strides[axis] > 1)
        codes = BALE_WITH(in, multiply, codes, strides[axis]);
    for (int own = 0; own < ndim; own++) {
        if (own >= axis && own < end)
            continue;
        bale_array *index = bale_build_counter(in, array->shape.length[own], own, ndim);
        codes = BALE_BINARY(
            in, add, codes,
            BALE_WITH(in, multiply, index, strides[own < axis ? own : own - (end - axis - 1)]));
    }
    bale_array *results = bale_build_reshape(
        in,
        bale_build_reduce_by_codes(in, row, array, codes, bale_volume(shape.ndim, shape.length),
                                   correction),
        &shape);
    return present && bale_build_ok(in) ? bale_build_take(in, results, present, axis, true)
                                        : results;
}

bale_array *bale_build_zonal(bale_builder *in, const char *name, bale_array *array,
                             bale_array *labels, int axis, bale_reduce_request request) {
    const int count = labels->shape.ndim, after = array->shape.ndim - axis - count;
    if (after < 0 || memcmp(labels->shape.length, array->shape.length + axis,
                            (size_t)count * sizeof(int64_t)) != 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the labels have shape %s, but the array of shape %s has no such axes "
                           "from axis %d on; `axis` is the first that they label",
                           bale_format_shape(&labels->shape).text,
                           bale_format_shape(&array->shape).text, axis);
    bale_extents shape = array->shape;
    shape.ndim -= count - 1;
    shape.length[axis] = bale_array_size(labels);
    memcpy(shape.length + axis + 1, array->shape.length + axis + count,
           (size_t)after * sizeof(int64_t));
    const bale_reduction_row *row = bale_find_reduction(name);
    if (!row || !bale_can_tabulate(row, array->dtype) || request.dtype || request.where ||
        request.initial || !bale_array_size(array))
        return bale_build_groupby(in, name, bale_build_reshape(in, array, &shape),
                                  bale_build_ravel(in, labels), axis, request);
    /* The reduction of one element checks the request, and tells the type. */
    request.axes = 1;
    bale_array *one = bale_build_full(in, array->dtype, &(bale_extents){1, {1}}, bale_int(0));
    const bale_dtype *dtype = bale_build_reduce(in, name, one, &request)->dtype;
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    return bale_build_cast(in, tabulate(in, row, array, labels, axis, shape, request.correction),
                           dtype);
}
