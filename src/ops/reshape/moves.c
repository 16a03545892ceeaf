/* The ways of moving elements that are made of views, concatenation and gathering. */
#include "base/text.h"
#include "base/util.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

bale_array *bale_build_extended(bale_builder *in, bale_array *array, bale_number value,
                                bool before) {
    bale_array *one = bale_build_full(in, array->dtype, &(bale_extents){1, {1}}, value);
    return bale_build_concatenate(in, (bale_array *[]){before ? one : array, before ? array : one},
                                  2, 0);
}

bale_array *bale_build_neighbours(bale_builder *in, bale_op op, bale_array *array, int axis) {
    bale_array *later = bale_build_range(in, array, axis, 1, INT64_MAX);
    return bale_build(in, op, later, bale_build_range(in, array, axis, 0, -1), NULL);
}

bale_array *bale_build_roll(bale_builder *in, bale_array *array, int axis, int64_t shift) {
    const int64_t length = array->shape.length[axis];
    if (length == 0 || shift % length == 0)
        return array;
    bale_array *parts[] = {bale_build_range(in, array, axis, -(shift % length), length),
                           bale_build_range(in, array, axis, 0, -(shift % length))};
    return bale_build_concatenate(in, parts, 2, axis);
}

bale_array *bale_build_copies(bale_builder *in, bale_array *array, int axis, int64_t times,
                              bool of_each) {
    if (times < 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the number of copies cannot be negative");
    if (times == 1)
        return array;
    bale_extents shape = array->shape;
    shape.length[axis] = bale_size_mul(shape.length[axis], times);
    array = bale_build_expand(in, array, bale_axis_set(axis + of_each));
    if (!bale_build_ok(in))
        return array;
    bale_extents apart = array->shape;
    apart.length[axis + of_each] = times;
    return bale_build_reshape(in, bale_build_broadcast(in, array, &apart), &shape);
}

bale_array *bale_build_repeat(bale_builder *in, bale_array *array, int axis, bale_array *counts) {
    if (!bale_is_whole(counts->dtype) && bale_array_size(counts))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the counts must be integers");
    int64_t total = 0;
    counts = bale_build_cast(in, counts, BALE_INT64);
    if (bale_array_size(counts) == 1 && counts->shape.ndim < 2 &&
        bale_build_read(in, &total, counts))
        return bale_build_copies(in, array, axis, total, true);
    counts = bale_build_broadcast(in, counts, &(bale_extents){1, {array->shape.length[axis]}});
    if (!bale_build_holds(in, BALE_WITH(in, greater_equal, counts, 0)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the number of copies cannot be negative");
    bale_build_read(in, &total, bale_build_reduced(in, "sum", counts, 1));
    bale_array *ends = bale_build_cumulative(in, BALE_STATISTIC_SUM, counts, 0);
    bale_array *index =
        bale_build_search(in, ends, bale_build_counter(in, total, 0, 1), true, true);
    return bale_build_take(in, array, index, axis, true);
}

/* The modes from MAXIMUM on are the reductions of `statistics`. */
typedef enum pad_mode { CONSTANT, EMPTY, EDGE, WRAP, REFLECT, SYMMETRIC, MAXIMUM } pad_mode;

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

static bale_array *margin(bale_builder *in, bale_array *array, int axis, int side, int64_t width,
                          int mode, bale_array *constants) {
    static const char *const statistics[] = {"max", "min", "mean", "median"};
    const int64_t length = array->shape.length[axis];
    bale_extents shape = array->shape;
    shape.length[axis] = width;
    bale_array *layer;
    if (width == 0 || mode == EMPTY)
        return bale_build_full(in, array->dtype, &shape, bale_int(0));
    if (mode == CONSTANT)
        return bale_build_spread(
            in, bale_build_box(in, constants, &(bale_box){{axis, side}, {1, 1}}), &shape);
    if (length == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "axis %d is empty, so only a constant can pad it",
                           axis);
    if (mode >= MAXIMUM) {
        layer = bale_build_reduce(in, statistics[mode - MAXIMUM], array,
                                  &(bale_reduce_request){bale_axis_set(axis)});
        layer = bale_build_cast(
            in, layer->dtype == array->dtype ? layer : BALE_UNARY(in, rint, layer), array->dtype);
    } else if (mode == EDGE || length == 1) {
        layer = bale_build_range(in, array, axis, side ? length - 1 : 0, side ? length : 1);
    } else {
        return periodic(in, array, axis, (pad_mode)mode, side ? length : -width, width);
    }
    return bale_build_broadcast(in, layer, &shape);
}

bale_array *bale_build_pad(bale_builder *in, bale_array *array, const int64_t *widths,
                           const char *name, bale_array *constants) {
    static const char *const modes[] = {"constant",  "empty",   "edge",    "wrap", "reflect",
                                        "symmetric", "maximum", "minimum", "mean", "median"};
    int mode = 0;
    if (!BALE_STEP(in, bale_parse_choice(&mode, name, modes, BALE_COUNT(modes), "mode", in->error)))
        return bale_build_nothing(in);
    /* A margin on an inner axis is thin, but it takes whole blocks, and the next axis copies it. */
    int64_t times = 1;
    for (int axis = 1; mode > EMPTY && axis < array->shape.ndim; axis++)
        times *= 1 + (widths[2L * axis] > 0) + (widths[2L * axis + 1] > 0);
    array = bale_build_reused(in, array, times);
    for (int axis = 0; axis < array->shape.ndim; axis++, widths += 2) {
        if (widths[0] < 0 || widths[1] < 0)
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "a width cannot be negative");
        bale_array *parts[] = {margin(in, array, axis, 0, widths[0], mode, constants), array,
                               margin(in, array, axis, 1, widths[1], mode, constants)};
        array = bale_build_concatenate(in, parts, 3, axis);
    }
    return array;
}

bale_array *bale_build_diagonals(bale_builder *in, int64_t rows, int64_t columns) {
    const bale_dtype *dtype = bale_max(rows, columns) <= INT32_MAX ? BALE_INT32 : BALE_INT64;
    bale_array *column = bale_build_cast(in, bale_build_counter(in, columns, 1, 2), dtype);
    return BALE_BINARY(in, subtract, column,
                       bale_build_cast(in, bale_build_counter(in, rows, 0, 2), dtype));
}
