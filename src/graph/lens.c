#include "graph/lens.h"

#include "array/strided.h"
#include "array/variable.h"
#include "base/util.h"

bale_array *bale_root_of(bale_array *array) {
    while (bale_is_view(array))
        array = array->inputs[0];
    return array;
}

void bale_view_strides(int64_t *strides, bale_array *array) {
    const int ndim = array->shape.ndim;
    if (array->kind == &bale_lens_kind) {
        memcpy(strides, ((bale_lens *)array)->strides, (size_t)ndim * sizeof *strides);
    } else if (array->kind == &bale_view_kind) {
        const bale_map *map = &((bale_view *)array)->map;
        int64_t base[BALE_MAX_DIMS];
        bale_view_strides(base, array->inputs[0]);
        memset(strides, 0, (size_t)ndim * sizeof *strides);
        for (int axis = 0; axis < map->ndim; axis++)
            if (map->of[axis].axis != BALE_FIXED)
                strides[map->of[axis].axis] = map->of[axis].step * base[axis];
    } else if (bale_is_strided(array)) {
        bale_traits traits;
        bale_array_traits(&traits, array);
        memcpy(strides, traits.memory.strides, (size_t)ndim * sizeof *strides);
    } else {
        bale_info info;
        bale_describe(&info, array);
        (info.flags & BALE_F_CONTIGUOUS ? bale_f_strides : bale_c_strides)(
            strides, ndim, bale_array_shape(array).length, array->dtype->size);
    }
}

void bale_describe_view(bale_info *info, bale_array *view) {
    bool writable = true, converts = false;
    bale_array *root = view;
    for (; bale_is_view(root); root = root->inputs[0]) {
        writable &= !bale_is_read_only_view(root);
        converts |= root->kind == &bale_lens_kind && ((bale_lens *)root)->type == BALE_LENS_CONVERT;
    }
    bale_info base;
    bale_describe(&base, root);
    info->flags |= BALE_VIEW | (writable ? base.flags & BALE_WRITABLE : 0);

    const int ndim = view->shape.ndim, size = view->dtype->size;
    const int64_t *lengths = view->shape.length;
    int64_t strides[BALE_MAX_DIMS], outer = INT64_MAX;
    bale_view_strides(strides, view);
    for (int axis = 0; axis < ndim; axis++) {
        if (lengths[axis] < 2 || !strides[axis])
            continue;
        info->flags |= bale_abs(strides[axis]) > outer ? BALE_TRANSPOSED : 0;
        outer = bale_abs(strides[axis]);
    }
    if (!converts &&
        (bale_is_strided(root) || base.flags & (BALE_C_CONTIGUOUS | BALE_F_CONTIGUOUS)))
        info->flags |=
            (bale_is_c_contiguous(ndim, lengths, strides, size) ? BALE_C_CONTIGUOUS : 0) |
            (bale_is_f_contiguous(ndim, lengths, strides, size) ? BALE_F_CONTIGUOUS : 0);
}

/* From the last axis on, each new axis is cut from what is left of a stretch of even strides. */
bool bale_reshape_strides(int64_t *strides, bale_array *array, const bale_extents *shape) {
    int64_t old[BALE_MAX_DIMS], left = 1, stride = array->dtype->size;
    bale_view_strides(old, array);
    bale_c_strides(strides, shape->ndim, shape->length, stride);
    int from = array->shape.ndim;
    for (int axis = shape->ndim - 1; axis >= 0 && bale_array_size(array); axis--) {
        while (left % shape->length[axis]) {
            const int64_t length = array->shape.length[--from];
            if (length > 1 && left > 1 && old[from] != stride * left)
                return false;
            stride = left == 1 ? old[from] : stride;
            left *= length;
        }
        strides[axis] = stride;
        stride *= shape->length[axis];
        left /= shape->length[axis];
    }
    return true;
}

static bale_status snapshot(bale_array **result, bale_array *array, bale_moment *moment,
                            bale_error *error) {
    const bale_lens *lens = (bale_lens *)array;
    bale_builder in = {array->context, .error = error};
    bale_array *values =
        BALE_MAKE(&in, bale_array_snapshot_at(&in.next, array->inputs[0], moment, error));
    return bale_build_finish(result, &in, lens->refract(&in, values, lens->type, array));
}

const bale_kind bale_lens_kind = {
    .name = "view", .describe = bale_describe_view, .snapshot = snapshot};

bale_array *bale_build_lens(bale_builder *in, bale_array *input, const bale_lens *lens) {
    if (input->depth - bale_root_of(input)->depth >= BALE_MAX_VIEW_DEPTH)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the limit is %d views upon each other; copy the array",
                    BALE_MAX_VIEW_DEPTH);
    bale_lens *self = bale_build_node(in, &bale_lens_kind, sizeof *self, lens->array.dtype,
                                      &lens->array.shape, &input, 1);
    if (!self)
        return bale_build_nothing(in);
    self->type = lens->type;
    self->refract = lens->refract;
    self->offset = lens->offset;
    self->axes = lens->axes;
    memcpy(self->strides, lens->strides, sizeof self->strides);
    return &self->array;
}
