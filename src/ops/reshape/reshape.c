/* Reshaping, as a lazy result or as a view. */
#include "ops/reshape/reshape.h"

#include "base/util.h"
#include "ops/reshape/shapes.h"

static bool repeats(const bale_array *later, const bale_array *earlier) {
    (void)later, (void)earlier;
    return true;
}

static const bale_kind reshape_kind = {"lazy", .repeats = repeats,
                                       .operation = &bale_reshape_operation};

/* A view, if the shapes differ only in axes of length 1; and otherwise null. */
static bale_array *as_plain_view(bale_builder *in, bale_array *array, const bale_extents *shape) {
    bale_map map = {.ndim = array->shape.ndim};
    int to = 0;
    for (int axis = 0; axis < map.ndim; axis++) {
        const bool varies = array->shape.length[axis] != 1;
        while (varies && to < shape->ndim && shape->length[to] == 1)
            to++;
        if (varies && (to == shape->ndim || shape->length[to] != array->shape.length[axis]))
            return NULL;
        map.of[axis] = (struct bale_map_axis){varies ? to++ : BALE_FIXED, 0, varies};
    }
    return bale_build_view(in, array, shape, &map);
}

bale_array *bale_build_reshape(bale_builder *in, bale_array *array, const bale_extents *shape) {
    if (bale_array_size(array) == 0)
        return bale_build_full(in, array->dtype, shape, bale_int(0));
    if (array->kind == &reshape_kind)
        array = array->inputs[0];
    if (bale_shape_equal(&array->shape, shape))
        return array;
    bale_array *node =
        array->uniform ? bale_build_spread(in, array, shape) : as_plain_view(in, array, shape);
    if (!node)
        node = bale_build_node(in, &reshape_kind, sizeof *node, array->dtype, shape, &array, 1);
    return node ? node : bale_build_nothing(in);
}

bale_array *bale_build_ravel(bale_builder *in, bale_array *array) {
    return bale_build_reshape(in, array, &(bale_extents){1, {bale_array_size(array)}});
}

bale_array *bale_build_placed(bale_builder *in, bale_array *array, const bale_extents *shape,
                              const bale_box *box) {
    bale_extents own = *shape;
    bale_map map = {.ndim = shape->ndim};
    for (int axis = 0; axis < shape->ndim; axis++) {
        own.length[axis] = box->count[axis];
        map.of[axis] = (struct bale_map_axis){axis, -box->start[axis], 1};
    }
    return bale_build_view(in, bale_build_reshape(in, array, &own), shape, &map);
}

bool bale_resolve_shape(bale_builder *in, bale_extents *shape, int64_t size) {
    const bale_extents given = *shape;
    int64_t *open = NULL;
    bool valid = true;
    for (int axis = 0; axis < shape->ndim; axis++) {
        if (shape->length[axis] >= 0)
            continue;
        valid &= !open && shape->length[axis] == -1;
        *(open = &shape->length[axis]) = 1;
    }
    const int64_t known = bale_volume(shape->ndim, shape->length);
    if (open && known)
        *open = size / known;
    if (!valid || (open && !known) || bale_volume(shape->ndim, shape->length) != size)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "cannot reshape an array of size %lld into shape %s",
                    (long long)size, bale_format_shape(&given).text);
    return bale_build_ok(in);
}

static bale_array *refract(bale_builder *in, bale_array *values, bale_lens_type type,
                           const bale_array *like) {
    (void)type;
    return bale_build_reshape(in, values, &like->shape);
}

bale_array *bale_view_reshaped(bale_builder *in, bale_array *view, const bale_extents *shape) {
    bale_lens lens = {{.dtype = view->dtype}, BALE_LENS_RESHAPE, .refract = refract};
    if (!BALE_STEP(in, bale_shape_make(&lens.array.shape, shape->ndim, shape->length,
                                       view->dtype->size, in->error)))
        return bale_build_nothing(in);
    if (!bale_reshape_strides(lens.strides, view, shape))
        return NULL;
    if (view->kind == &bale_lens_kind && ((bale_lens *)view)->type == BALE_LENS_RESHAPE)
        view = view->inputs[0];
    bale_array *plain = bale_array_size(view) ? as_plain_view(in, view, shape) : NULL;
    return plain ? plain : bale_build_lens(in, view, &lens);
}
