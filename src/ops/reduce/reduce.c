/* Every reduction, described once, and NumPy's rules for its type and for empty slices. */
#include "base/util.h"
#include "graph/convert.h"
#include "graph/orient.h"
#include "ops/reduce/statistics.h"
#include "ops/sort/compound.h"

#include <math.h>

typedef enum family { TOTAL, EXTREME, TRUTH, COUNT, MEAN, SPREAD, RANGE, PLACE, ORDER } family;

typedef struct description {
    const char *name;
    family family;
    int detail; /* a bale_statistic; for ORDER a bale_quantile_scale */
    bool has_nan_form;
} description;

static const description reductions[] = {
    {"sum", TOTAL, BALE_STATISTIC_SUM, true},
    {"prod", TOTAL, BALE_STATISTIC_PROD, true},
    {"min", EXTREME, BALE_STATISTIC_MIN, true},
    {"max", EXTREME, BALE_STATISTIC_MAX, true},
    {"amin", EXTREME, BALE_STATISTIC_MIN},
    {"amax", EXTREME, BALE_STATISTIC_MAX},
    {"mean", MEAN, BALE_STATISTIC_MEAN, true},
    {"var", SPREAD, BALE_STATISTIC_VAR, true},
    {"std", SPREAD, BALE_STATISTIC_STD, true},
    {"all", TRUTH, BALE_STATISTIC_MIN},
    {"any", TRUTH, BALE_STATISTIC_MAX},
    {"count_nonzero", COUNT, BALE_STATISTIC_SUM},
    {"ptp", RANGE},
    {"argmin", PLACE, BALE_STATISTIC_MIN, true},
    {"argmax", PLACE, BALE_STATISTIC_MAX, true},
    {"median", ORDER, BALE_MEDIAN, true},
    {"quantile", ORDER, BALE_QUANTILE, true},
    {"percentile", ORDER, BALE_PERCENTILE, true},
};

/* One reduction as it is being built. */
typedef struct task {
    bale_builder *in;
    const description *kind;
    bale_reduce_request request;
    bool skips_nans, empty;
    bale_extents shape;
} task;

static const description *find(const char *name) {
    const bool nan_form = strncmp(name, "nan", 3) == 0;
    for (const description *kind = reductions; kind < reductions + BALE_COUNT(reductions); kind++)
        if (strcmp(name + (nan_form ? 3 : 0), kind->name) == 0 && (!nan_form || kind->has_nan_form))
            return kind;
    return NULL;
}

bool bale_reduction_is_lenient(const char *name) {
    const description *kind = find(name);
    return kind && kind->family != MEAN && kind->family != SPREAD && kind->family != ORDER;
}

static bale_array *fold(const task *self, int statistic, bale_array *array,
                        const bale_dtype *dtype) {
    static const bale_statistic nan_forms[] = {[BALE_STATISTIC_SUM] = BALE_STATISTIC_NANSUM,
                                               [BALE_STATISTIC_PROD] = BALE_STATISTIC_NANPROD,
                                               [BALE_STATISTIC_MIN] = BALE_STATISTIC_NANMIN,
                                               [BALE_STATISTIC_MAX] = BALE_STATISTIC_NANMAX,
                                               [BALE_STATISTIC_MEAN] = BALE_STATISTIC_NANMEAN};
    const bool skips = self->skips_nans && !bale_is_whole(array->dtype) &&
                       statistic < BALE_COUNT(nan_forms) &&
                       (array->dtype->kind == 'f' || self->kind->family == EXTREME);
    const bale_statistic own = skips ? nan_forms[statistic] : (bale_statistic)statistic;
    bale_builder *in = self->in;
    const bale_axes axes = self->request.axes;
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

/* The reductions of one binary operation, which is all that `where` and `initial` need. */
static bale_array *reduce_by_operation(const task *self, bale_array *array) {
    static const bale_op operations[] = {BALE_OP_add, BALE_OP_multiply, BALE_OP_minimum,
                                         BALE_OP_maximum};
    bale_builder *in = self->in;
    const int statistic = self->kind->detail;
    const family own = self->kind->family;
    const bale_dtype *dtype = own == TRUTH ? BALE_BOOL : self->request.dtype;
    /* Only real floats have kernels that skip NaNs in a total. */
    if (own == TOTAL && self->skips_nans && (dtype ? dtype : array->dtype)->kind != 'f')
        array =
            BALE_WHERE(in, BALE_UNARY(in, isnan, array),
                       bale_build_number(in, bale_int(statistic == BALE_STATISTIC_PROD)), array);
    array = bale_build_cast(in, array, own == COUNT ? BALE_BOOL : dtype ? dtype : array->dtype);
    if (!dtype)
        dtype = own == EXTREME ? array->dtype : bale_sum_dtype(array->dtype);

    bale_array *initial =
        self->request.initial ? bale_build_cast(in, self->request.initial, dtype) : NULL;
    if (own == EXTREME && !initial && (self->empty || self->request.where))
        return self->empty ? no_identity(self, array)
                           : BALE_REFUSE(in, BALE_ERROR_VALUE, "`where` needs `initial`");
    const bale_number identity =
        bale_int(statistic == BALE_STATISTIC_PROD || statistic == BALE_STATISTIC_MIN);
    if (self->request.where)
        array = BALE_WHERE(in, self->request.where, array,
                           own == EXTREME
                               ? initial
                               : bale_build_full(in, array->dtype, &(bale_extents){0}, identity));
    bale_array *result = !self->empty     ? fold(self, statistic, array, dtype)
                         : own == EXTREME ? bale_build_broadcast(in, initial, &self->shape)
                                          : bale_build_full(in, dtype, &self->shape, identity);
    const bool skips = self->skips_nans && own == EXTREME;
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
                           bale_build_cast(in, BALE_WHERE(in, counts, array, zero), wide), wide);
    bale_array *mean = BALE_BINARY(in, divide, sum, count);
    if (self->kind->family == MEAN)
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
    const bool spread = self->kind->family == SPREAD;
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
        bale_array *wins =
            BALE_BINARY(in, equal, array,
                        fold(&(task){in, find("max"), self->request, self->skips_nans}, statistic,
                             array, array->dtype));
        return self->skips_nans ? wins
                                : BALE_BINARY(in, logical_or, wins, BALE_UNARY(in, isnan, array));
    }
    if (statistic == BALE_STATISTIC_MIN && bale_is_time(array->dtype)) /* NaT is the least int64 */
        array = bale_build_cast(in, array, BALE_INT64);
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

static bale_array *text_extreme(const task *self, bale_array *array) {
    if (self->request.where || self->request.initial)
        return BALE_REFUSE(self->in, BALE_ERROR_TYPE, "text takes no `where` and no `initial`");
    return self->empty ? no_identity(self, array)
                       : bale_build_text_extreme(self->in, array, self->request.axes,
                                                 self->kind->detail == BALE_STATISTIC_MAX,
                                                 self->kind->family == PLACE);
}

/* Times and text have an order, spans of time also a sum, and records neither. */
static bool takes(const description *kind, const bale_dtype *dtype) {
    const bool adds =
        kind->family == MEAN || (kind->family == TOTAL && kind->detail == BALE_STATISTIC_SUM);
    if (bale_is_text(dtype))
        return kind->family == EXTREME || kind->family == PLACE || kind->family == TRUTH ||
               strcmp(kind->name, "count_nonzero") == 0;
    if (!bale_is_time(dtype))
        return bale_is_number(dtype);
    return adds ? dtype->kind == 'm' : kind->family != TOTAL && kind->family != SPREAD;
}

static void check_request(const task *self, const bale_dtype *dtype) {
    const family own = self->kind->family;
    if (!takes(self->kind, dtype))
        bale_build_unsupported(self->in, dtype);
    const bale_reduce_request *request = &self->request;
    if (request->correction != 0 && own != SPREAD)
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, "only var and std take a correction");
    if (request->dtype && own != TOTAL && own != MEAN && own != SPREAD)
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, "it takes no dtype");
    if (!request->q != (own != ORDER || self->kind->detail == BALE_MEDIAN))
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, request->q ? "it takes no q" : "it needs q");
    if (request->initial && request->initial->shape.ndim)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE, "`initial` must be a single number");
}

bale_array *bale_build_reduce(bale_builder *in, const char *name, bale_array *array,
                              const bale_reduce_request *request) {
    task self = {in, find(name), *request};
    if (!self.kind) {
        char names[300] = "";
        for (int i = 0; i < BALE_COUNT(reductions); i++)
            bale_text_append(names, sizeof names, "%s, ", reductions[i].name);
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "no such reduction '%.100s'; choose from %sor a form such as nanmean",
                           name, names);
    }
    check_request(&self, array->dtype);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    /* As in NumPy, only the extremes skip NaT. */
    self.skips_nans =
        name[0] == 'n' && (bale_is_inexact(array->dtype) ||
                           (bale_is_time(array->dtype) && self.kind->family == EXTREME));
    self.request.axes &= bale_all_axes(array->shape.ndim);
    self.shape = bale_shape_reduced(&array->shape, self.request.axes);
    self.empty = bale_volume_on(array->shape.ndim, array->shape.length, self.request.axes) == 0;
    if (request->where)
        self.request.where =
            bale_build_broadcast(in, bale_build_cast(in, request->where, BALE_BOOL), &array->shape);
    if (bale_is_text(array->dtype) && (self.kind->family == EXTREME || self.kind->family == PLACE))
        return text_extreme(&self, bale_build_unpacked(in, array));
    switch (self.kind->family) {
    case MEAN:
    case SPREAD:
        return moment(&self, array);
    case PLACE:
        return place_of_extreme(&self, array);
    case RANGE: {
        bale_array *highest = bale_build_reduce(in, "max", array, request);
        return BALE_BINARY(in, subtract, highest, bale_build_reduce(in, "min", array, request));
    }
    case ORDER:
        return bale_build_quantile(in, array, &self.request, (bale_quantile_scale)self.kind->detail,
                                   name[0] == 'n');
    default:
        return reduce_by_operation(&self, array);
    }
}

bale_array *bale_build_reduced(bale_builder *in, const char *name, bale_array *array,
                               bale_axes axes) {
    return bale_build_squeeze(in, bale_build_reduce(in, name, array, &(bale_reduce_request){axes}),
                              axes);
}

/* The products and their sum are in double precision, as all sums are. */
bale_array *bale_build_average(bale_builder *in, bale_array **total, bale_array *array,
                               bale_array *weights, bale_axes axes) {
    static const bale_refusal no_weight = {BALE_ERROR_ZERO_DIVISION,
                                           "average: the weights sum to zero"};
    if (!bale_is_number(array->dtype) || !bale_is_number(weights->dtype))
        return *total = bale_build_unsupported(
                   in, (bale_is_number(array->dtype) ? weights : array)->dtype);
    const bale_dtype *dtype =
        bale_promote(bale_is_whole(array->dtype) ? BALE_FLOAT64 : array->dtype, weights->dtype);
    const bale_reduce_request request = {axes};
    weights = bale_build_cast(in, weights, bale_promote(weights->dtype, BALE_FLOAT64));
    bale_array *sum =
        bale_build_reduce(in, "sum", BALE_BINARY(in, multiply, array, weights), &request);
    bale_array *scale = bale_build_reduce(in, "sum", weights, &request);
    scale = bale_build_require(in, scale, BALE_WITH(in, not_equal, scale, 0), &no_weight);
    *total = bale_build_broadcast(in, bale_build_cast(in, scale, dtype), &sum->shape);
    return bale_build_cast(in, BALE_BINARY(in, divide, sum, scale), dtype);
}
