/* The ways of moving elements that are made of views, concatenation and gathering. */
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

bale_array *bale_build_diagonals(bale_builder *in, int64_t rows, int64_t columns) {
    const bale_dtype *dtype = bale_max(rows, columns) <= INT32_MAX ? BALE_INT32 : BALE_INT64;
    bale_array *column = bale_build_cast(in, bale_build_counter(in, columns, 1, 2), dtype);
    return BALE_BINARY(in, subtract, column,
                       bale_build_cast(in, bale_build_counter(in, rows, 0, 2), dtype));
}
