/* Sliding windows: a lens whose snapshot is a stack of the array's shifts. */
#include "ops/reshape/shapes.h"

enum { AXIS_BITS = 4 };
_Static_assert(BALE_MAX_DIMS <= 1 << AXIS_BITS, "an axis fits its bits");

static bale_array *add_window(bale_builder *in, bale_array *array, int axis, int64_t length) {
    const int64_t windows = array->shape.length[axis] - length + 1;
    bale_array **shifted = bale_build_memory(in, length, sizeof *shifted);
    for (int64_t i = 0; shifted && i < length; i++)
        shifted[i] = bale_build_range(in, array, axis, i, i + windows);
    return shifted ? bale_build_move(in, bale_build_stack(in, shifted, length, 0), bale_axis_set(0),
                                     array->shape.ndim)
                   : bale_build_nothing(in);
}

int bale_window_axis(int64_t axes, int index) {
    return (int)((uint64_t)axes >> AXIS_BITS * index & ((1U << AXIS_BITS) - 1));
}

static bale_array *refract(bale_builder *in, bale_array *values, bale_lens_type type,
                           const bale_array *like) {
    (void)type;
    const int ndim = like->inputs[0]->shape.ndim, count = like->shape.ndim - ndim;
    const int64_t *lengths = like->shape.length + ndim;
    values = bale_build_reused(in, values, bale_volume(count, lengths));
    for (int i = 0; i < count; i++)
        values = add_window(in, values, bale_window_axis(((const bale_lens *)like)->axes, i),
                            lengths[i]);
    return values;
}

bale_array *bale_view_windows(bale_builder *in, bale_array *view, const bale_extents *window,
                              const int *axes) {
    const int ndim = view->shape.ndim;
    if (!bale_build_allows(in, ndim + window->ndim))
        return bale_build_nothing(in);
    bale_lens lens = {{.dtype = view->dtype}, BALE_LENS_WINDOWS, .refract = refract};
    bale_extents shape = view->shape;
    bale_view_strides(lens.strides, view);
    for (int i = 0; i < window->ndim; i++) {
        const int64_t length = window->length[i];
        int axis = axes[i];
        if (!BALE_STEP(in, bale_axis_resolve(&axis, ndim, in->error)) || length < 1 ||
            length > shape.length[axis])
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "a window of %lld does not suit shape %s",
                               (long long)length, bale_format_shape(&view->shape).text);
        shape.length[axis] -= length - 1;
        shape.length[shape.ndim] = length;
        lens.strides[shape.ndim++] = lens.strides[axis];
        lens.axes |= (int64_t)axis << AXIS_BITS * i;
    }
    return BALE_STEP(in, bale_shape_make(&lens.array.shape, shape.ndim, shape.length,
                                         view->dtype->size, in->error))
               ? bale_build_lens(in, view, &lens)
               : bale_build_nothing(in);
}
