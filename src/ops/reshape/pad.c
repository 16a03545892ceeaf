/* NumPy's pad: one axis after another gets its margins, which are joined to the array. */
#include "base/text.h"
#include "base/util.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

/* The modes from MAXIMUM on are the reductions of `statistics`. */
typedef enum pad_mode {
    CONSTANT,
    EMPTY,
    EDGE,
    WRAP,
    REFLECT,
    SYMMETRIC,
    LINEAR_RAMP,
    MAXIMUM
} pad_mode;

/* The elements from `start` on of the array's endless periodic extension. */
static bale_array *periodic(bale_builder *in, bale_array *array, int axis, pad_mode mode,
                            int64_t start, int64_t count) {
    const int64_t length = array->shape.length[axis];
    const int64_t period = mode == WRAP ? length : mode == SYMMETRIC ? 2 * length : 2 * length - 2;
    bale_array *at = BALE_WITH(
        in, remainder, BALE_WITH(in, add, bale_build_counter(in, count, 0, 1), start), period);
    if (mode != WRAP)
        at = BALE_BINARY(
            in, minimum, at,
            BALE_WITH(in, add, BALE_UNARY(in, negative, at), period - (mode == SYMMETRIC)));
    return bale_build_take(in, array, at, axis, count <= length);
}

static bale_array *outer_layers(bale_builder *in, bale_array *array, int axis, int side,
                                int64_t count) {
    return bale_build_range(in, array, axis, side ? -count : 0, side ? INT64_MAX : count);
}

static bale_array *statistic(bale_builder *in, bale_array *array, int axis, int mode) {
    static const char *const statistics[] = {"max", "min", "mean", "median"};
    bale_array *layer = bale_build_reduce(in, statistics[mode - MAXIMUM], array,
                                          &(bale_reduce_request){bale_axis_set(axis)});
    return bale_build_cast(in, layer->dtype == array->dtype ? layer : BALE_UNARY(in, rint, layer),
                           array->dtype);
}

/* From `end` to just before `edge`, with the arithmetic of NumPy's linspace. */
static bale_array *ramp(bale_builder *in, bale_array *end, bale_array *edge, int axis, int side,
                        int64_t width) {
    const bale_dtype *wide = edge->dtype->kind == 'c' ? BALE_COMPLEX128 : BALE_FLOAT64;
    end = bale_build_cast(in, end, wide);
    bale_array *step = BALE_WITH(
        in, divide, BALE_BINARY(in, subtract, bale_build_cast(in, edge, wide), end), width);
    bale_array *steps = bale_build_flip(in, bale_build_counter(in, width, axis, edge->shape.ndim),
                                        side ? bale_axis_set(axis) : 0);
    bale_array *values = BALE_BINARY(in, add, BALE_BINARY(in, multiply, steps, step), end);
    return bale_build_cast(
        in, bale_is_integer(edge->dtype) ? BALE_UNARY(in, floor, values) : values, edge->dtype);
}

/* The point reflection about the edge. Beyond one reflection the extension goes on rising by the
 * same amount in each period. */
static bale_array *odd(bale_builder *in, bale_array *array, int axis, pad_mode mode, int side,
                       int64_t width) {
    const int64_t reach = array->shape.length[axis] - (mode == REFLECT);
    bale_array *inward = bale_build_flip(in, array, side ? bale_axis_set(axis) : 0);
    bale_array *edge = outer_layers(in, inward, axis, 0, 1);
    bale_array *even =
        bale_build_flip(in, periodic(in, inward, axis, mode, -width, width), bale_axis_set(axis));
    bale_array *values = BALE_BINARY(in, subtract, BALE_WITH(in, multiply, edge, 2), even);
    if (width > reach) {
        bale_array *far = outer_layers(in, inward, axis, 1, 1);
        bale_array *turn = BALE_WITH(in, floor_divide,
                                     bale_build_counter(in, width, axis, array->shape.ndim), reach);
        bale_array *rise = BALE_WITH(in, multiply, BALE_BINARY(in, subtract, edge, far), 2);
        bale_array *periods = bale_build_cast(
            in, BALE_WITH(in, floor_divide, BALE_WITH(in, add, turn, 1), 2), array->dtype);
        values =
            BALE_BINARY(in, add, BALE_WHERE(in, BALE_WITH(in, remainder, turn, 2), even, values),
                        BALE_BINARY(in, multiply, periods, rise));
    }
    return bale_build_flip(in, bale_build_cast(in, values, array->dtype),
                           side ? 0 : bale_axis_set(axis));
}

static bale_array *margin(bale_builder *in, bale_array *array, int axis, int side, int mode,
                          const bale_padding *how) {
    const int64_t length = array->shape.length[axis], width = how->widths[2 * axis + side];
    const bale_box place = {{axis, side}, {1, 1}};
    bale_extents shape = array->shape;
    shape.length[axis] = width;
    if (width == 0 || mode == EMPTY)
        return bale_build_full(in, array->dtype, &shape, bale_int(0));
    if (mode == CONSTANT)
        return bale_build_spread(
            in, bale_build_cast(in, bale_build_box(in, how->values, &place), array->dtype), &shape);
    if (length == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "axis %d is empty, so only a constant can pad it",
                           axis);
    bale_array *layer = outer_layers(in, array, axis, side, 1);
    if (mode == LINEAR_RAMP)
        return ramp(in, bale_build_squeeze(in, bale_build_box(in, how->values, &place), ~0U), layer,
                    axis, side, width);
    if (mode >= MAXIMUM) {
        const int64_t count = how->stat_lengths ? how->stat_lengths[2 * axis + side] : length;
        if (count < 1)
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "`stat_length` must be positive");
        layer = statistic(in, outer_layers(in, array, axis, side, count), axis, mode);
    } else if (mode != EDGE && length > 1) {
        return how->odd ? odd(in, array, axis, (pad_mode)mode, side, width)
                        : periodic(in, array, axis, (pad_mode)mode, side ? length : -width, width);
    }
    return bale_build_broadcast(in, layer, &shape);
}

bale_array *bale_build_pad(bale_builder *in, bale_array *array, const bale_padding *how) {
    static const char *const modes[] = {"constant", "empty",     "edge",        "wrap",
                                        "reflect",  "symmetric", "linear_ramp", "maximum",
                                        "minimum",  "mean",      "median"};
    int mode = 0;
    if (!BALE_STEP(
            in, bale_parse_choice(&mode, how->mode, modes, BALE_COUNT(modes), "mode", in->error)))
        return bale_build_nothing(in);
    /* A margin on an inner axis is thin, but it takes whole blocks, and the next axis copies it. */
    const int64_t *widths = how->widths;
    int64_t times = 1;
    for (int axis = 1; mode > EMPTY && axis < array->shape.ndim; axis++)
        times *= 1 + (widths[2L * axis] > 0) + (widths[2L * axis + 1] > 0);
    array = bale_build_reused(in, array, times);
    for (int axis = 0; axis < array->shape.ndim; axis++, widths += 2) {
        if (widths[0] < 0 || widths[1] < 0)
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "a width cannot be negative");
        bale_array *parts[] = {margin(in, array, axis, 0, mode, how), array,
                               margin(in, array, axis, 1, mode, how)};
        array = bale_build_concatenate(in, parts, 3, axis);
    }
    return array;
}
