/* Moving values along a dimension, past their coordinates. */
#include "base/util.h"
#include "graph/convert.h"
#include "label/missing.h"
#include "label/windows.h"
#include "ops/reshape/shapes.h"

bale_array *bale_build_margins(bale_builder *in, bale_array *values, int axis, int64_t before,
                               int64_t after, bale_array *fill) {
    const bale_extents scalar = {0};
    values = bale_build_unpacked(in, values);
    fill = fill ? bale_build_cast(in, fill, values->dtype)
                : bale_build_masked(in, bale_build_full(in, values->dtype, &scalar, bale_int(0)),
                                    bale_build_full(in, BALE_BOOL, &scalar, bale_int(0)));
    if (fill->shape.ndim)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the fill value must be a single value");
    bale_extents first = values->shape, last = values->shape;
    first.length[axis] = before;
    last.length[axis] = after;
    bale_array *parts[] = {bale_build_broadcast(in, fill, &first), values,
                           bale_build_broadcast(in, fill, &last)};
    return bale_build_concatenate(in, parts, 3, axis);
}

bale_labelled bale_labelled_shift(bale_builder *in, const bale_labelled *array, int axis,
                                  int64_t by, bale_array *fill) {
    const int64_t length = array->data.values->shape.length[axis];
    const int64_t before = bale_clamp(by, 0, length), after = bale_clamp(-by, 0, length);
    bale_array *kept = bale_build_range(in, array->data.values, axis, after, length - before);
    return bale_labelled_mapped(in, array, bale_build_margins(in, kept, axis, before, after, fill),
                                "shift");
}

static void roll_named(bale_builder *in, bale_named *named, const char *dim, int64_t by) {
    const int axis = named->values ? bale_find_dim(named, dim) : -1;
    if (axis >= 0)
        named->values = bale_build_roll(in, named->values, axis, by);
}

bale_labelled bale_labelled_roll(bale_builder *in, const bale_labelled *array, int axis, int64_t by,
                                 bool with_coordinates) {
    bale_labelled result = *array;
    if (!bale_build_ok(in))
        return result;
    roll_named(in, &result.data, array->data.dims[axis], by);
    for (int i = 0; with_coordinates && i < array->count; i++) {
        bale_coordinate rolled = array->coordinates[i];
        roll_named(in, &rolled.named, array->data.dims[axis], by);
        roll_named(in, &rolled.bounds, array->data.dims[axis], by);
        bale_put_coordinate(in, &result, &rolled);
    }
    return result;
}

bale_labelled bale_labelled_fill(bale_builder *in, const bale_labelled *array, int axis,
                                 int64_t limit, bool backward) {
    bale_labelled result = *array;
    const bale_dtype *dtype = array->data.values->dtype;
    if (bale_is_whole(dtype))
        return result;
    if (dtype->kind != 'f')
        bale_build_unsupported(in, dtype);
    const bale_axes flipped = backward ? bale_axis_set(axis) : 0;
    bale_array *values = bale_build_working(in, array->data.values);
    values =
        bale_build_filled(in, flipped ? bale_build_flip(in, values, flipped) : values, axis, limit);
    values = flipped ? bale_build_flip(in, values, flipped) : values;
    result.data.values = bale_build_cast(in, values, dtype);
    return result;
}
