/* Reductions of groups of different sizes. Those that come down to sums, products and extremes take
 * a pass or two, and all others go through group-by. */
#include "base/util.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"
#include "ops/sort/order.h"

#include <math.h>

typedef struct reducing {
    bale_builder *in;
    const bale_reduction_row *row;
    bale_groups groups;
    bale_reduce_request request;
    const bale_dtype *dtype; /* of the result */
} reducing;

static bale_array *number(bale_builder *in, int64_t value) {
    return bale_build_number(in, bale_int(value));
}

static bale_array *lengths_of(const reducing *self) {
    const bale_groups *groups = &self->groups;
    if (groups->labels)
        return bale_build_bincount(self->in, groups->labels, NULL, groups->count);
    return groups->offsets ? bale_build_lengths(self->in, groups->offsets)
                           : bale_build_full(self->in, BALE_INT64, &(bale_extents){1, {1}},
                                             bale_int(bale_array_size(groups->values)));
}

/* With the zeros that fill the groups. */
static bale_array *sizes_of(const reducing *self) {
    return self->groups.width ? number(self->in, self->groups.width) : lengths_of(self);
}

/* An empty group gives 0. Labels need no sorting for a sum of doubles. */
static bale_array *fold(const reducing *self, bale_statistic statistic, bale_array *values) {
    static const char *const names[] = {"sum", "prod", "min", "max"};
    bale_builder *in = self->in;
    const bale_groups *groups = &self->groups;
    if (bale_array_size(values) == 0)
        return bale_build_full(in, values->dtype, &(bale_extents){1, {groups->count}}, bale_int(0));
    if (!groups->labels && !groups->offsets)
        return bale_build_reduce(in, names[statistic], values, &(bale_reduce_request){1});
    if (groups->offsets)
        return bale_build_row_fold(in, statistic, values, groups->offsets);
    if (statistic == BALE_STATISTIC_SUM &&
        (values->dtype->kind == 'f' || values->dtype == BALE_BOOL))
        return bale_build_bincount(in, groups->labels, values, groups->count);
    return bale_build_row_fold(in, statistic, bale_build_sort_by(in, groups->labels, values),
                               bale_build_row_offsets(in, lengths_of(self)));
}

static bale_array *for_each_element(const reducing *self, bale_array *per_group) {
    const bale_groups *groups = &self->groups;
    if (groups->labels)
        return bale_build_take(self->in, per_group, groups->labels, 0, false);
    return groups->offsets ? bale_build_per_element(self->in, per_group, groups->offsets,
                                                    bale_array_size(groups->values))
                           : per_group;
}

/* Puts what NumPy gives for no elements in the place of each empty group. That may be an error. */
static bale_array *with_empty_groups(const reducing *self, bale_array *results) {
    bale_builder *in = self->in;
    bale_array *filled = BALE_WITH(in, greater, lengths_of(self), 0);
    if (bale_build_holds(in, filled))
        return results;
    bale_array *none = bale_build_range(in, self->groups.values, 0, 0, 0);
    const bool was_ok = bale_build_ok(in);
    none = bale_build_reduce(in, self->row->routine.name, none, &self->request);
    if (was_ok && in->status == BALE_ERROR_VALUE)
        bale_error_set(in->error, in->status, "a row is empty, and the operation has no identity");
    return BALE_WHERE(in, filled, results, none);
}

static bale_array *by_operation(const reducing *self, bale_statistic statistic,
                                bale_array *values) {
    static const bale_op operations[] = {BALE_OP_add, BALE_OP_multiply, BALE_OP_minimum,
                                         BALE_OP_maximum};
    bale_builder *in = self->in;
    values = self->request.dtype ? bale_build_cast(in, values, self->request.dtype) : values;
    bale_array *results = bale_build_cast(in, fold(self, statistic, values), self->dtype);
    if (statistic != BALE_STATISTIC_SUM && self->groups.width) {
        bale_array *zero = bale_build_full(in, self->dtype, &(bale_extents){0}, bale_int(0));
        results = BALE_WHERE(in, BALE_WITH(in, less, lengths_of(self), self->groups.width),
                             bale_build(in, operations[statistic], results, zero, NULL), results);
    }
    if (self->request.initial)
        results = bale_build(in, operations[statistic], results,
                             bale_build_cast(in, self->request.initial, self->dtype), NULL);
    return statistic == BALE_STATISTIC_SUM || self->groups.width ? results
                                                                 : with_empty_groups(self, results);
}

/* For groups that zeros fill up. One that has only NaNs gives NaN. */
static bale_array *extreme_of_numbers(const reducing *self, bale_statistic statistic) {
    bale_builder *in = self->in;
    bale_array *values = self->groups.values, *missing = BALE_UNARY(in, isnan, values);
    if (!bale_is_inexact(values->dtype))
        return by_operation(self, statistic, values);
    bale_array *worst =
        bale_build_number(in, bale_float(statistic == BALE_STATISTIC_MAX ? -INFINITY : INFINITY));
    bale_array *results = by_operation(
        self, statistic, BALE_WHERE(in, missing, worst, bale_build_working(in, values)));
    results = bale_build_cast(in, results, values->dtype);
    if (self->request.initial)
        return results;
    return BALE_WHERE(
        in, BALE_BINARY(in, equal, fold(self, BALE_STATISTIC_SUM, missing), sizes_of(self)),
        bale_build_number(in, bale_float(NAN)), results);
}

static bale_array *squared(bale_builder *in, bale_array *values) {
    return BALE_UNARY(in, square, BALE_UNARY(in, absolute, values));
}

static bale_array *moment(const reducing *self, bale_statistic statistic) {
    bale_builder *in = self->in;
    const bool skips_nans = self->row->skips_nans;
    bale_array *values = self->groups.values, *count = sizes_of(self), *missing = NULL;
    values = bale_build_cast(in, values, bale_promote(values->dtype, BALE_FLOAT64));
    if (skips_nans) {
        missing = BALE_UNARY(in, isnan, values);
        count =
            BALE_BINARY(in, subtract, count,
                        bale_build_cast(in, fold(self, BALE_STATISTIC_SUM, missing), BALE_INT64));
        values = BALE_WHERE(in, missing, number(in, 0), values);
    }
    bale_array *mean = BALE_BINARY(in, divide, fold(self, BALE_STATISTIC_SUM, values), count);
    if (statistic == BALE_STATISTIC_MEAN)
        return mean;
    bale_array *squares =
        squared(in, BALE_BINARY(in, subtract, values, for_each_element(self, mean)));
    squares = fold(self, BALE_STATISTIC_SUM,
                   missing ? BALE_WHERE(in, missing, number(in, 0), squares) : squares);
    if (self->groups.width)
        squares = BALE_BINARY(
            in, add, squares,
            BALE_BINARY(in, multiply, BALE_BINARY(in, subtract, sizes_of(self), lengths_of(self)),
                        squared(in, mean)));
    bale_array *freedom = BALE_BINARY(in, subtract, count,
                                      bale_build_number(in, bale_float(self->request.correction)));
    freedom = BALE_WHERE(in, BALE_WITH(in, greater, freedom, 0), freedom,
                         bale_build_number(in, bale_float(skips_nans ? NAN : 0)));
    bale_array *variance = BALE_BINARY(in, divide, squares, freedom);
    return statistic == BALE_STATISTIC_STD ? BALE_UNARY(in, sqrt, variance) : variance;
}

/* Group-by gives a result for each row that is not empty. */
static bale_array *by_grouping(const reducing *self) {
    bale_builder *in = self->in;
    const bale_groups *groups = &self->groups;
    const int64_t total = bale_array_size(groups->values);
    if (total == 0)
        return with_empty_groups(
            self,
            bale_build_full(in, self->dtype, &(bale_extents){1, {groups->count}}, bale_int(0)));
    bale_array *results =
        bale_build_groupby(in, self->row->routine.name, groups->values,
                           bale_build_row_numbers(in, groups->offsets, total), 0, self->request);
    bale_array *filled =
        bale_build_cast(in, BALE_WITH(in, greater, lengths_of(self), 0), BALE_INT64);
    bale_array *rank =
        BALE_WITH(in, subtract, bale_build_cumulative(in, BALE_STATISTIC_SUM, filled, 0), 1);
    return with_empty_groups(
        self, bale_build_take(in, results, BALE_WITH(in, maximum, rank, 0), 0, true));
}

static bale_array *reduce(const reducing *self) {
    bale_builder *in = self->in;
    bale_array *values = self->groups.values;
    const bale_statistic statistic = (bale_statistic)self->row->detail;
    const bool skips_nans = self->row->skips_nans, filled = self->groups.width != 0;
    switch (self->row->family) { /* with no default, so that a new family needs a case */
    case BALE_FAMILY_TOTAL:
        if (skips_nans)
            values = BALE_WHERE(in, BALE_UNARY(in, isnan, values),
                                bale_build_full(in, values->dtype, &(bale_extents){0},
                                                bale_int(statistic == BALE_STATISTIC_PROD)),
                                values);
        return by_operation(self, statistic, values);
    case BALE_FAMILY_EXTREME:
        if (!skips_nans)
            return by_operation(self, statistic, values);
        return filled ? extreme_of_numbers(self, statistic) : by_grouping(self);
    case BALE_FAMILY_TRUTH:
    case BALE_FAMILY_COUNT: {
        bale_array *count = fold(self, BALE_STATISTIC_SUM, bale_build_cast(in, values, BALE_BOOL));
        return statistic == BALE_STATISTIC_MIN ? BALE_BINARY(in, equal, count, sizes_of(self))
                                               : count;
    }
    case BALE_FAMILY_MEAN:
    case BALE_FAMILY_SPREAD:
        if (bale_is_number(values->dtype))
            return moment(self, statistic);
        break;
    case BALE_FAMILY_RANGE:
        if (filled)
            return BALE_BINARY(in, subtract, by_operation(self, BALE_STATISTIC_MAX, values),
                               by_operation(self, BALE_STATISTIC_MIN, values));
        break;
    case BALE_FAMILY_PLACE:
    case BALE_FAMILY_OTHER:
        break;
    }
    return filled ? NULL : by_grouping(self);
}

bale_array *bale_build_reduce_groups(bale_builder *in, const char *name, bale_groups groups,
                                     const bale_reduce_request *request) {
    reducing self = {in, bale_find_reduction(name), groups, *request};
    self.request.axes = 1;
    /* The reduction of one element checks the request, and tells the type. */
    bale_array *one =
        bale_build_full(in, groups.values->dtype, &(bale_extents){1, {1}}, bale_int(0));
    self.dtype = bale_build_reduce(in, name, one, &self.request)->dtype;
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_array *results = reduce(&self);
    return results ? bale_build_cast(in, results, self.dtype) : NULL;
}
