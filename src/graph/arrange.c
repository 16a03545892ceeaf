#include "graph/arrange.h"

#include "base/util.h"

bool bale_build_allows(bale_builder *in, int64_t ndim) {
    if (ndim > BALE_MAX_DIMS)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "it takes %lld dimensions; the limit is %d",
                    (long long)ndim, BALE_MAX_DIMS);
    return bale_build_ok(in);
}

bale_array *bale_build_view(bale_builder *in, bale_array *array, const bale_extents *shape,
                            const bale_map *map) {
    return BALE_MAKE(in, bale_graph_view(&in->next, array, shape, map, in->error));
}

bale_array *bale_build_pinned(bale_builder *in, bale_array *array) {
    return BALE_MAKE(in, bale_graph_slice(&in->next, array, NULL, 0, in->error));
}

bale_array *bale_build_permute(bale_builder *in, bale_array *array, const int *order) {
    bale_extents shape = {array->shape.ndim};
    bale_map map = {.ndim = shape.ndim};
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.length[axis] = array->shape.length[order[axis]];
        map.of[order[axis]] = (struct bale_map_axis){axis, 0, 1};
    }
    return bale_build_view(in, array, &shape, &map);
}

bale_array *bale_build_move(bale_builder *in, bale_array *array, bale_axes axes, int to) {
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    int order[BALE_MAX_DIMS] = {0}, moved = to, others = 0;
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        others += others == to ? __builtin_popcount(axes) : 0;
        order[bale_has_axis(axes, axis) ? moved++ : others++] = axis;
    }
    return bale_build_permute(in, array, order);
}

bale_array *bale_build_squeeze(bale_builder *in, bale_array *array, bale_axes axes) {
    bale_extents shape = {0};
    bale_map map = {.ndim = array->shape.ndim};
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        const bool kept = !bale_has_axis(axes, axis);
        map.of[axis] = (struct bale_map_axis){kept ? shape.ndim : BALE_FIXED, 0, kept};
        if (kept)
            shape.length[shape.ndim++] = array->shape.length[axis];
    }
    return bale_build_view(in, array, &shape, &map);
}

bale_array *bale_build_expand(bale_builder *in, bale_array *array, bale_axes axes) {
    bale_extents shape = {array->shape.ndim + __builtin_popcount(axes)};
    if (!bale_build_allows(in, shape.ndim))
        return bale_build_nothing(in);
    bale_map map = {0};
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.length[axis] = bale_has_axis(axes, axis) ? 1 : array->shape.length[map.ndim];
        if (!bale_has_axis(axes, axis))
            map.of[map.ndim++] = (struct bale_map_axis){axis, 0, 1};
    }
    return bale_build_view(in, array, &shape, &map);
}

bale_array *bale_build_align(bale_builder *in, bale_array *array, int first, int ndim) {
    if (!bale_build_allows(in, ndim) || ndim == array->shape.ndim)
        return array;
    return bale_build_expand(in, array,
                             bale_all_axes(ndim) & ~(bale_all_axes(array->shape.ndim) << first));
}

bale_array *bale_build_flip(bale_builder *in, bale_array *array, bale_axes axes) {
    bale_map map = {.ndim = array->shape.ndim};
    for (int axis = 0; axis < map.ndim; axis++) {
        const int64_t last =
            bale_has_axis(axes, axis) ? bale_max(array->shape.length[axis] - 1, 0) : 0;
        map.of[axis] = (struct bale_map_axis){axis, last, last ? -1 : 1};
    }
    return bale_build_view(in, array, &array->shape, &map);
}

bale_array *bale_build_broadcast(bale_builder *in, bale_array *array, const bale_extents *shape) {
    bale_extents checked;
    if (!BALE_STEP(in, bale_shape_make(&checked, shape->ndim, shape->length, array->dtype->size,
                                       in->error)))
        return bale_build_nothing(in);
    return BALE_MAKE(in, bale_graph_broadcast(&in->next, array, &checked, in->error));
}

bale_array *bale_build_repeated_view(bale_builder *in, bale_array *array,
                                     const bale_extents *shape) {
    bale_array *view = bale_build_pinned(in, bale_build_broadcast(in, array, shape));
    if (bale_build_ok(in))
        ((bale_view *)view)->read_only = true;
    return view;
}

bale_array *bale_build_box(bale_builder *in, bale_array *array, const bale_box *box) {
    return BALE_MAKE(in, bale_graph_box(&in->next, array, box->start, box->count, in->error));
}

bale_array *bale_build_range(bale_builder *in, bale_array *array, int axis, int64_t start,
                             int64_t stop) {
    bale_index key[BALE_MAX_DIMS] = {{0}};
    key[axis] = (bale_index){BALE_INDEX_RANGE, start, stop, 1};
    return BALE_MAKE(in, bale_graph_slice(&in->next, array, key, axis + 1, in->error));
}

bale_array *bale_build_spread(bale_builder *in, bale_array *array, const bale_extents *shape) {
    return bale_build_broadcast(in, bale_build_squeeze(in, array, ~0U), shape);
}
