/* The functions that differentiate, integrate and interpolate. */
#include "ops/window/calculus.h"

#include "api/call/call.h"
#include "graph/convert.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

/* Integers become floats first, or unsigned ones that fall would wrap around. */
static bale_array *steps_between(bale_builder *in, bale_array *places, int axis) {
    places = bale_is_whole(places->dtype) ? bale_build_cast(in, places, BALE_FLOAT64) : places;
    return bale_build_neighbours(in, BALE_OP_subtract, places, axis);
}

static bale_array *derivative(bale_builder *in, bale_array *array, int axis, bale_array *spacing,
                              int order) {
    const int64_t length = array->shape.length[axis];
    if (length <= order)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "edge_order=%d needs at least %d elements along axis %d", order,
                           order + 1, axis);
    if (!bale_is_real(spacing->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "a spacing must be real, not %s",
                           spacing->dtype->name);
    if (spacing->shape.ndim && !bale_shape_equal(&spacing->shape, &(bale_extents){1, {length}}))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the spacing of axis %d must be one number, or its %lld coordinates",
                           axis, (long long)length);
    return bale_build_gradient(
        in, array, axis, spacing->shape.ndim ? steps_between(in, spacing, 0) : spacing, order);
}

static bale_array *gradient(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    int axes[BALE_MAX_DIMS];
    const int count = __builtin_popcount(bale_get_axes(axes, call, "axis", array->shape.ndim));
    const int64_t order = bale_get_integer(call, "edge_order");
    int64_t given;
    bale_array **spacings = bale_get_arrays(&given, call, "varargs");
    if (!spacings || (order != 1 && order != 2))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "edge_order must be 1 or 2");
    if (given && given != count && (given > 1 || spacings[0]->shape.ndim))
        return BALE_REFUSE(in, BALE_ERROR_TYPE,
                           "give one step, or a spacing for each of the %d axes", count);
    bale_expect(call, count);
    for (int i = 0; i < count; i++)
        bale_give(call, derivative(in, array, axes[i],
                                   given ? spacings[i % given] : bale_build_number(in, bale_int(1)),
                                   (int)order));
    return count == 1 && call->results ? *call->results : NULL;
}

static bale_array *trapezoid(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *values = bale_get_array(call, NULL), *places = bale_get_optional(call, "x");
    bale_array *steps = places ? places : bale_as_operand(in, bale_parameter(call, "dx"));
    const int ndim = values->shape.ndim, axis = bale_get_axis(call, "axis", ndim);
    const bale_dtype *dtype =
        BALE_WITH(
            in, divide,
            BALE_BINARY(in, multiply, bale_build_spread(in, values, &(bale_extents){0}), steps), 2)
            ->dtype;
    const bool is_line = places && places->shape.ndim == 1;
    if (!bale_build_ok(in) || steps->shape.ndim > ndim || (places && !places->shape.ndim))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "`x` must be 1-D, or have the axes of `y`");
    steps = bale_build_align(in, steps, is_line ? axis : ndim - steps->shape.ndim, ndim);
    steps = places ? steps_between(in, steps, axis) : steps;
    if (bale_is_number(dtype))
        steps = bale_build_cast(in, steps, bale_working_dtype(dtype));
    return bale_build_cast(in, bale_build_trapezoid(in, values, axis, steps), dtype);
}

/* Known points, whose places rise. */
typedef struct polyline {
    bale_array *x, *y;
} polyline;

/* Sorts the points within one period, and adds the nearest one beyond each of its ends. */
static polyline periodic(bale_builder *in, polyline line, bale_array *period) {
    bale_array *x = BALE_BINARY(in, remainder, line.x, period),
               *y = bale_build_take(in, line.y, bale_build_argsort(in, x, 0, false), 0, false);
    x = bale_build_sort(in, x, 0, false);
    bale_array *xs[] = {
        BALE_BINARY(in, subtract, bale_build_range(in, x, 0, -1, INT64_MAX), period), x,
        BALE_BINARY(in, add, bale_build_range(in, x, 0, 0, 1), period)};
    bale_array *ys[] = {bale_build_range(in, y, 0, -1, INT64_MAX), y,
                        bale_build_range(in, y, 0, 0, 1)};
    return (polyline){bale_build_concatenate(in, xs, 3, 0), bale_build_concatenate(in, ys, 3, 0)};
}

static bale_array *along_slope(bale_builder *in, bale_array *x, polyline from, bale_array *slope) {
    return BALE_BINARY(
        in, add, BALE_BINARY(in, multiply, slope, BALE_BINARY(in, subtract, x, from.x)), from.y);
}

/* Where an infinity makes a NaN, NumPy tries from the other end, and then a level line. */
static bale_array *between(bale_builder *in, bale_array *x, polyline low, polyline high) {
    if (low.y->dtype->kind == 'c') {
        bale_array *parts[2];
        for (int i = 0; i < 2; i++)
            parts[i] = between(in, x, (polyline){low.x, bale_build_component(in, low.y, i)},
                               (polyline){high.x, bale_build_component(in, high.y, i)});
        return bale_build_complex(in, parts[0], parts[1]);
    }
    bale_array *slope = BALE_BINARY(in, divide, BALE_BINARY(in, subtract, high.y, low.y),
                                    BALE_BINARY(in, subtract, high.x, low.x));
    bale_array *y = along_slope(in, x, low, slope);
    y = BALE_WHERE(in, BALE_UNARY(in, isnan, y), along_slope(in, x, high, slope), y);
    bale_array *level = BALE_BINARY(in, logical_and, BALE_UNARY(in, isnan, y),
                                    BALE_BINARY(in, equal, low.y, high.y));
    return BALE_WHERE(in, BALE_BINARY(in, logical_or, level, BALE_BINARY(in, equal, x, low.x)),
                      low.y, y);
}

static polyline points_at(bale_builder *in, polyline line, bale_array *index) {
    return (polyline){bale_build_take(in, line.x, index, 0, false),
                      bale_build_take(in, line.y, index, 0, false)};
}

/* `y`, but for the places beyond one end of the line. */
static bale_array *with_outside(bale_invocation *call, bale_array *y, bale_array *x, polyline line,
                                bool right) {
    bale_builder *in = call->in;
    const int64_t at = right ? bale_array_size(line.x) - 1 : 0;
    bale_array *end = bale_build_squeeze(in, bale_build_range(in, line.x, 0, at, at + 1), 1),
               *value = bale_get_optional(call, right ? "right" : "left");
    if (value && value->shape.ndim)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "`left` and `right` must be single numbers");
    value = value ? bale_build_cast(in, value, line.y->dtype)
                  : bale_build_squeeze(in, bale_build_range(in, line.y, 0, at, at + 1), 1);
    return BALE_WHERE(in, bale_build(in, right ? BALE_OP_greater : BALE_OP_less, x, end, NULL),
                      value, y);
}

static bale_array *interp(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *x = bale_get_array(call, NULL);
    polyline line = {bale_get_array(call, "xp"), bale_get_array(call, "fp")};
    if (!bale_is_real(x->dtype) || !bale_is_real(line.x->dtype) || !bale_is_number(line.y->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "`x` and `xp` must be real, and `fp` numbers");
    if (line.x->shape.ndim != 1 || !bale_array_size(line.x) ||
        !bale_shape_equal(&line.x->shape, &line.y->shape))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "`xp` and `fp` must be 1-D, of one length, and not empty");
    x = bale_build_cast(in, x, BALE_FLOAT64);
    line = (polyline){bale_build_cast(in, line.x, BALE_FLOAT64),
                      bale_build_cast(in, line.y, bale_promote(line.y->dtype, BALE_FLOAT64))};
    if (bale_is_given(call, "period")) {
        const double length = bale_number_value(bale_get_number(call, "period"));
        if (length == 0)
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "the period cannot be 0");
        bale_array *period = bale_build_number(in, bale_float(length < 0 ? -length : length));
        x = BALE_BINARY(in, remainder, x, period);
        line = periodic(in, line, period);
    }
    const int64_t count = bale_array_size(line.x);
    bale_array *after = bale_build_search(in, line.x, x, true, false);
    bale_array *y = between(
        in, x, points_at(in, line, BALE_WITH(in, maximum, BALE_WITH(in, subtract, after, 1), 0)),
        points_at(in, line, BALE_WITH(in, minimum, after, count - 1)));
    y = with_outside(call, with_outside(call, y, x, line, false), x, line, true);
    return count > 1 ? BALE_WHERE(in, BALE_UNARY(in, isnan, x), x, y) : y;
}

const bale_entry bale_calculus_entries[] = {
    {{"gradient", "f, *varargs, axis=None, edge_order=1",
      "The derivatives along the axes, by central differences."},
     BALE_ALL_KINDS(DENSIFY),
     gradient,
     .labels = BALE_LABELS_SAME_AXES},
    {{"trapezoid", "y, x=None, dx=1.0, axis=-1",
      "The integral along an axis, by the trapezoidal rule."},
     BALE_ALL_KINDS(DENSIFY),
     trapezoid,
     .labels = BALE_LABELS_REDUCED},
    {{"interp", "x, xp, fp, left=None, right=None, period=None",
      "Linear interpolation between points whose `xp` rise."},
     BALE_ALL_KINDS(DENSIFY),
     interp},
    {{NULL}}};
