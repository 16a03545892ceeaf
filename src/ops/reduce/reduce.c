/* Every reduction, and NumPy's rules for its type and for empty slices.
 *
 * A reduction is one row of `bale_reductions`, below. That gives it to Python, C, expressions, the
 * command line and group-by, and to sparse and ragged arrays. To add one that is a formula of
 * others, write a function like `range`, and a row with BALE_FAMILY_OTHER. */
#include "base/util.h"
#include "graph/convert.h"
#include "graph/orient.h"
#include "ops/reduce/statistics.h"
#include "ops/sort/compound.h"
#include "plan/rewrite/unroll.h"

#include <math.h>

/* One reduction as it is being built. */
typedef struct bale_reduce_task {
    bale_builder *in;
    const bale_reduction_row *kind;
    bale_reduce_request request;
    bool skips_nans;    /* it is such a form, and the array can have them */
    bool empty;         /* the reduced axes have no elements */
    bale_extents shape; /* of the result */
} task;

static bale_array *fold(const task *self, int statistic, bale_array *array,
                        const bale_dtype *dtype) {
    static const bale_statistic nan_forms[] = {[BALE_STATISTIC_SUM] = BALE_STATISTIC_NANSUM,
                                               [BALE_STATISTIC_PROD] = BALE_STATISTIC_NANPROD,
                                               [BALE_STATISTIC_MIN] = BALE_STATISTIC_NANMIN,
                                               [BALE_STATISTIC_MAX] = BALE_STATISTIC_NANMAX,
                                               [BALE_STATISTIC_MEAN] = BALE_STATISTIC_NANMEAN};
    const bool skips = self->skips_nans && !bale_is_whole(array->dtype) &&
                       statistic < BALE_COUNT(nan_forms) &&
                       (array->dtype->kind == 'f' || self->kind->family == BALE_FAMILY_EXTREME);
    const bale_statistic own = skips ? nan_forms[statistic] : (bale_statistic)statistic;
    bale_builder *in = self->in;
    const bale_axes axes = self->request.axes;
    bale_array *unrolled = bale_unroll_fold(in, own, array, axes, dtype);
    if (unrolled)
        return unrolled;
    bale_orientation way;
    /* Positions count along the axes as they are given. */
    if (!bale_build_ok(in) || !bale_find_orientation(&way, array) ||
        (own == BALE_STATISTIC_ARGMAX && (__builtin_popcount(axes) > 1 || axes & way.reversed)))
        return bale_build_fold(in, own, array, axes, dtype, self->request.correction);
    bale_array *result = bale_build_fold(in, own, bale_build_oriented(in, array, &way),
                                         bale_oriented_axes(&way, array->shape.ndim, axes), dtype,
                                         self->request.correction);
    return bale_build_unoriented(in, result, &way);
}

static bale_array *no_identity(const task *self, const bale_array *array) {
    return BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                       "an axis of the shape %s is empty, and the operation has no identity",
                       bale_format_shape(&array->shape).text);
}

static bale_array *text_extreme(const task *self, bale_array *array) {
    if (self->request.where || self->request.initial)
        return BALE_REFUSE(self->in, BALE_ERROR_TYPE, "text takes no `where` and no `initial`");
    return self->empty ? no_identity(self, array)
                       : bale_build_text_extreme(self->in, bale_build_unpacked(self->in, array),
                                                 self->request.axes,
                                                 self->kind->detail == BALE_STATISTIC_MAX,
                                                 self->kind->family == BALE_FAMILY_PLACE);
}

/* The reductions of one binary operation, which is all that `where` and `initial` need. */
static bale_array *reduce_by_operation(const task *self, bale_array *array) {
    static const bale_op operations[] = {BALE_OP_add, BALE_OP_multiply, BALE_OP_minimum,
                                         BALE_OP_maximum};
    bale_builder *in = self->in;
    const int statistic = self->kind->detail;
    const bale_family own = self->kind->family;
    if (own == BALE_FAMILY_EXTREME && bale_is_text(array->dtype))
        return text_extreme(self, array);
    const bale_dtype *dtype = own == BALE_FAMILY_TRUTH ? BALE_BOOL : self->request.dtype;
    /* Only real floats have kernels that skip NaNs in a total. */
    if (own == BALE_FAMILY_TOTAL && self->skips_nans && (dtype ? dtype : array->dtype)->kind != 'f')
        array =
            BALE_WHERE(in, BALE_UNARY(in, isnan, array),
                       bale_build_number(in, bale_int(statistic == BALE_STATISTIC_PROD)), array);
    array = bale_build_cast(in, array,
                            own == BALE_FAMILY_COUNT ? BALE_BOOL
                            : dtype                  ? dtype
                                                     : array->dtype);
    if (!dtype)
        dtype = own == BALE_FAMILY_EXTREME ? array->dtype : bale_sum_dtype(array->dtype);

    bale_array *initial =
        self->request.initial ? bale_build_cast(in, self->request.initial, dtype) : NULL;
    if (own == BALE_FAMILY_EXTREME && !initial && (self->empty || self->request.where))
        return self->empty ? no_identity(self, array)
                           : BALE_REFUSE(in, BALE_ERROR_VALUE, "`where` needs `initial`");
    const bale_number identity =
        bale_int(statistic == BALE_STATISTIC_PROD || statistic == BALE_STATISTIC_MIN);
    const bale_dtype *has_zero = bale_is_float8(array->dtype) ? BALE_FLOAT32 : array->dtype;
    if (self->request.where)
        array = BALE_WHERE(in, self->request.where, array,
                           own == BALE_FAMILY_EXTREME
                               ? initial
                               : bale_build_full(in, has_zero, &(bale_extents){0}, identity));
    bale_array *result = !self->empty ? fold(self, statistic, array, dtype)
                         : own == BALE_FAMILY_EXTREME
                             ? bale_build_broadcast(in, initial, &self->shape)
                             : bale_build_full(in, dtype, &self->shape, identity);
    const bool skips = self->skips_nans && own == BALE_FAMILY_EXTREME;
    return initial ? bale_build(in,
                                !skips                            ? operations[statistic]
                                : statistic == BALE_STATISTIC_MIN ? BALE_OP_fmin
                                                                  : BALE_OP_fmax,
                                result, initial, NULL)
                   : result;
}

/* The mean of the elements that count, or in a second pass their variance. */
static bale_array *masked_moment(const task *self, bale_array *array) {
    bale_builder *in = self->in;
    const task plain = {in, .request.axes = self->request.axes};
    bale_array *counts =
        self->skips_nans ? BALE_BINARY(in, equal, array, array) : self->request.where;
    if (self->skips_nans && self->request.where)
        counts = BALE_BINARY(in, logical_and, counts, self->request.where);
    bale_array *zero = bale_build_number(in, bale_int(0)),
               *count = fold(&plain, BALE_STATISTIC_SUM, counts, BALE_FLOAT64);
    const bale_dtype *wide =
        bale_is_time(array->dtype) ? array->dtype : bale_promote(array->dtype, BALE_FLOAT64);
    bale_array *sum = fold(&plain, BALE_STATISTIC_SUM,
                           BALE_WHERE(in, counts, bale_build_cast(in, array, wide), zero), wide);
    bale_array *mean = BALE_BINARY(in, divide, sum, count);
    if (self->kind->family == BALE_FAMILY_MEAN)
        return mean;
    bale_array *deviation = BALE_WHERE(in, counts, BALE_BINARY(in, subtract, array, mean), zero);
    deviation = wide->kind == 'c' ? BALE_UNARY(in, absolute, deviation) : deviation;
    bale_array *freedom = BALE_BINARY(in, subtract, count,
                                      bale_build_number(in, bale_float(self->request.correction)));
    freedom = BALE_WHERE(in, BALE_WITH(in, greater, freedom, 0), freedom,
                         bale_build_number(in, bale_float(self->skips_nans ? NAN : 0)));
    bale_array *variance = BALE_BINARY(
        in, divide,
        fold(&plain, BALE_STATISTIC_SUM, BALE_UNARY(in, square, deviation), BALE_FLOAT64), freedom);
    return self->kind->detail == BALE_STATISTIC_STD ? BALE_UNARY(in, sqrt, variance) : variance;
}

/* The variance of complex numbers is that of one part and that of the other. */
static bale_array *complex_spread(const task *self, bale_array *array) {
    bale_builder *in = self->in;
    bale_array *variance = BALE_BINARY(
        in, add, fold(self, BALE_STATISTIC_VAR, bale_build_component(in, array, 0), BALE_FLOAT64),
        fold(self, BALE_STATISTIC_VAR, bale_build_component(in, array, 1), BALE_FLOAT64));
    return self->kind->detail == BALE_STATISTIC_STD ? BALE_UNARY(in, sqrt, variance) : variance;
}

static bale_array *moment(const task *self, bale_array *array) {
    bale_builder *in = self->in;
    const bool spread = self->kind->family == BALE_FAMILY_SPREAD;
    const bale_dtype *dtype = self->request.dtype, *own = array->dtype;
    if (dtype && !bale_is_inexact(dtype) && (spread || self->skips_nans || !bale_is_number(dtype)))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the dtype must be a float, not %s", dtype->name);
    array = dtype && !(spread && own->kind == 'c') ? bale_build_cast(in, array, dtype) : array;
    dtype = dtype ? dtype : bale_is_whole(own) ? BALE_FLOAT64 : spread ? bale_part_dtype(own) : own;
    const bool is_complex = array->dtype->kind == 'c';
    if (self->empty) {
        const double value = self->request.correction < 0 ? 0 : NAN;
        return bale_build_full(in, dtype, &self->shape,
                               is_complex && !spread ? bale_complex(NAN, NAN) : bale_float(value));
    }
    if (self->request.where || (self->skips_nans && (spread || is_complex)))
        return bale_build_cast(in, masked_moment(self, array), dtype);
    if (bale_is_time(dtype))
        return BALE_WITH(
            in, divide, fold(self, BALE_STATISTIC_SUM, array, dtype),
            bale_volume_on(array->shape.ndim, array->shape.length, self->request.axes));
    return is_complex && spread ? bale_build_cast(in, complex_spread(self, array), dtype)
                                : fold(self, self->kind->detail, array, dtype);
}

/* Values whose first greatest is where the array has its first extreme. */
static bale_array *contenders(const task *self, bale_array *array) {
    bale_builder *in = self->in;
    const int statistic = self->kind->detail;
    if (array->dtype->kind == 'c') {
        bale_array *wins = BALE_BINARY(
            in, equal, array,
            fold(&(task){in, bale_find_reduction("max"), self->request, self->skips_nans},
                 statistic, array, array->dtype));
        return self->skips_nans ? wins
                                : BALE_BINARY(in, logical_or, wins, BALE_UNARY(in, isnan, array));
    }
    if (statistic == BALE_STATISTIC_MIN && bale_is_time(array->dtype)) /* NaT is the least int64 */
        array = bale_build_cast(in, array, BALE_INT64);
    array = bale_build_working(in, array);
    if (statistic == BALE_STATISTIC_MIN)
        array = bale_build(in, array->dtype->kind == 'f' ? BALE_OP_negative : BALE_OP_invert, array,
                           NULL, NULL);
    return self->skips_nans
               ? BALE_BINARY(in, fmax, array, bale_build_number(in, bale_float(-INFINITY)))
               : array;
}

/* The first NaN counts as the extreme, or else as the worst of all values. */
static bale_array *place_of_extreme(const task *self, bale_array *array) {
    static const bale_refusal all_nans = {BALE_ERROR_VALUE, "all elements of a slice are NaN"};
    bale_builder *in = self->in;
    if (bale_is_text(array->dtype))
        return text_extreme(self, array);
    if (self->empty)
        return no_identity(self, array);
    bale_array *values = contenders(self, array);
    bale_array *place = array->uniform
                            ? bale_build_full(in, BALE_INT64, &self->shape, bale_int(0))
                            : fold(self, BALE_STATISTIC_ARGMAX,
                                   bale_build_keys(in, BALE_OP_RANK, values), BALE_INT64);
    if (!self->skips_nans)
        return place;
    return bale_build_require(
        in, place, fold(self, BALE_STATISTIC_MAX, BALE_BINARY(in, equal, array, array), BALE_BOOL),
        &all_nans);
}

static bale_array *range(const task *self, bale_array *array) {
    bale_array *highest = bale_build_reduce(self->in, "max", array, &self->request);
    return BALE_BINARY(self->in, subtract, highest,
                       bale_build_reduce(self->in, "min", array, &self->request));
}

static bale_array *quantile(const task *self, bale_array *array) {
    return bale_build_quantile(self->in, array, &self->request,
                               (bale_quantile_scale)self->kind->detail, self->kind->skips_nans);
}

#define TOTAL "a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True"
#define EXTREME "a, axis=None, out=None, keepdims=False, initial=None, where=True"
#define TRUTH "a, axis=None, out=None, keepdims=False, *, where=True"
#define MEAN "a, axis=None, dtype=None, out=None, keepdims=False, *, where=True"
#define SPREAD                                                                                     \
    "a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, correction=None"
#define PLACE "a, axis=None, out=None, *, keepdims=False"
#define MEDIAN "a, axis=None, out=None, overwrite_input=False, keepdims=False"
#define QUANTILE "a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False"

#define WITH_NAN_FORM(name, signature, summary, ...)                                               \
    {{name, signature, summary "."}, __VA_ARGS__}, {                                               \
        {"nan" name, signature, summary ", ignoring NaNs."}, __VA_ARGS__, .skips_nans = true       \
    }

const bale_reduction_row bale_reductions[] = {
    WITH_NAN_FORM("sum", TOTAL, "The sum, added in double precision", BALE_FAMILY_TOTAL,
                  reduce_by_operation, BALE_STATISTIC_SUM),
    WITH_NAN_FORM("mean", MEAN, "The mean", BALE_FAMILY_MEAN, moment, BALE_STATISTIC_MEAN),
    WITH_NAN_FORM("prod", TOTAL, "The product", BALE_FAMILY_TOTAL, reduce_by_operation,
                  BALE_STATISTIC_PROD),
    WITH_NAN_FORM("min", EXTREME, "The least element", BALE_FAMILY_EXTREME, reduce_by_operation,
                  BALE_STATISTIC_MIN),
    WITH_NAN_FORM("max", EXTREME, "The greatest element", BALE_FAMILY_EXTREME, reduce_by_operation,
                  BALE_STATISTIC_MAX),
    WITH_NAN_FORM("var", SPREAD, "The variance, which divides by the count less `ddof`",
                  BALE_FAMILY_SPREAD, moment, BALE_STATISTIC_VAR),
    WITH_NAN_FORM("std", SPREAD, "The square root of the variance", BALE_FAMILY_SPREAD, moment,
                  BALE_STATISTIC_STD),
    WITH_NAN_FORM("argmin", PLACE, "The first position of the least element", BALE_FAMILY_PLACE,
                  place_of_extreme, BALE_STATISTIC_MIN),
    WITH_NAN_FORM("argmax", PLACE, "The first position of the greatest element", BALE_FAMILY_PLACE,
                  place_of_extreme, BALE_STATISTIC_MAX),
    WITH_NAN_FORM("median", MEDIAN, "The exact median", BALE_FAMILY_OTHER, quantile, BALE_MEDIAN),
    WITH_NAN_FORM("quantile", QUANTILE, "The exact quantiles, for `q` from 0 to 1",
                  BALE_FAMILY_OTHER, quantile, BALE_QUANTILE),
    WITH_NAN_FORM("percentile", QUANTILE, "The exact quantiles, for `q` from 0 to 100",
                  BALE_FAMILY_OTHER, quantile, BALE_PERCENTILE),
    {{"amin", EXTREME, "The same as `min`."},
     BALE_FAMILY_EXTREME,
     reduce_by_operation,
     BALE_STATISTIC_MIN},
    {{"amax", EXTREME, "The same as `max`."},
     BALE_FAMILY_EXTREME,
     reduce_by_operation,
     BALE_STATISTIC_MAX},
    {{"all", TRUTH, "Whether every element is true."},
     BALE_FAMILY_TRUTH,
     reduce_by_operation,
     BALE_STATISTIC_MIN},
    {{"any", TRUTH, "Whether some element is true."},
     BALE_FAMILY_TRUTH,
     reduce_by_operation,
     BALE_STATISTIC_MAX},
    {{"ptp", "a, axis=None, out=None, keepdims=False", "The greatest element less the least."},
     BALE_FAMILY_RANGE,
     range},
    {{"count_nonzero", "a, axis=None, *, keepdims=False", "How many elements are not zero."},
     BALE_FAMILY_COUNT,
     reduce_by_operation,
     BALE_STATISTIC_SUM},
    {{NULL}}};

const bale_reduction_row *bale_find_reduction(const char *name) {
    for (const bale_reduction_row *row = bale_reductions; row->routine.name; row++)
        if (*name == *row->routine.name && strcmp(name, row->routine.name) == 0)
            return row;
    return NULL;
}

/* Times and text have an order, spans of time also a sum, and records neither. */
static bool takes(const bale_reduction_row *kind, const bale_dtype *dtype) {
    const bool adds = kind->family == BALE_FAMILY_MEAN ||
                      (kind->family == BALE_FAMILY_TOTAL && kind->detail == BALE_STATISTIC_SUM);
    if (bale_is_text(dtype))
        return kind->family == BALE_FAMILY_EXTREME || kind->family == BALE_FAMILY_PLACE ||
               kind->family == BALE_FAMILY_TRUTH || kind->family == BALE_FAMILY_COUNT;
    if (!bale_is_time(dtype))
        return bale_is_number(dtype);
    return adds ? dtype->kind == 'm'
                : kind->family != BALE_FAMILY_TOTAL && kind->family != BALE_FAMILY_SPREAD;
}

static void check_request(const task *self, const bale_dtype *dtype) {
    const bale_family own = self->kind->family;
    if (!takes(self->kind, dtype))
        bale_build_unsupported(self->in, dtype);
    const bale_reduce_request *request = &self->request;
    if (request->correction != 0 && own != BALE_FAMILY_SPREAD)
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, "only var and std take a correction");
    if (request->dtype && own != BALE_FAMILY_TOTAL && own != BALE_FAMILY_MEAN &&
        own != BALE_FAMILY_SPREAD)
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, "it takes no dtype");
    if (!request->q != (self->kind->build != quantile || self->kind->detail == BALE_MEDIAN))
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, request->q ? "it takes no q" : "it needs q");
    if (request->initial && request->initial->shape.ndim)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE, "`initial` must be a single number");
}

bale_array *bale_build_reduce(bale_builder *in, const char *name, bale_array *array,
                              const bale_reduce_request *request) {
    task self = {in, bale_find_reduction(name), *request};
    if (!self.kind) {
        char names[300] = "";
        for (const bale_reduction_row *row = bale_reductions; row->routine.name; row++)
            if (!row->skips_nans)
                bale_text_append(names, sizeof names, "%s, ", row->routine.name);
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "no such reduction '%.100s'; choose from %sor a form such as nanmean",
                           name, names);
    }
    check_request(&self, array->dtype);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    /* As in NumPy, only the extremes skip NaT. */
    self.skips_nans = self.kind->skips_nans &&
                      (bale_is_inexact(array->dtype) ||
                       (bale_is_time(array->dtype) && self.kind->family == BALE_FAMILY_EXTREME));
    self.request.axes &= bale_all_axes(array->shape.ndim);
    self.shape = bale_shape_reduced(&array->shape, self.request.axes);
    self.empty = bale_volume_on(array->shape.ndim, array->shape.length, self.request.axes) == 0;
    if (request->where)
        self.request.where =
            bale_build_broadcast(in, bale_build_cast(in, request->where, BALE_BOOL), &array->shape);
    return self.kind->build(&self, array);
}

bale_array *bale_build_reduced(bale_builder *in, const char *name, bale_array *array,
                               bale_axes axes) {
    return bale_build_squeeze(in, bale_build_reduce(in, name, array, &(bale_reduce_request){axes}),
                              axes);
}
