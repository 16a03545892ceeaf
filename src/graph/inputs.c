/* How a node uses its inputs: which part of each it needs, and along which axis it moves them. */
#include "array/kept.h"
#include "array/overlay.h"
#include "base/util.h"
#include "graph/graph.h"

static bale_box through_map(const bale_map *map, const bale_box *box) {
    bale_box part = {{0}};
    for (int axis = 0; axis < map->ndim; axis++) {
        const struct bale_map_axis of = map->of[axis];
        const bool fixed = of.axis == BALE_FIXED;
        const int64_t reach = fixed ? 0 : (box->count[of.axis] - 1) * of.step;
        part.start[axis] =
            of.start + (fixed ? 0 : box->start[of.axis] * of.step) + bale_min(reach, 0);
        part.count[axis] = bale_abs(reach) + 1;
    }
    return part;
}

void bale_whole_axes(bale_box *part, const bale_extents *shape, bale_axes axes) {
    for (int axis = 0; axis < shape->ndim; axis++) {
        if (bale_has_axis(axes, axis)) {
            part->start[axis] = 0;
            part->count[axis] = shape->length[axis];
        }
    }
}

bool bale_input_needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    const bale_extents *shape = &node->inputs[index]->shape;
    const bale_operation *operation = node->kind->operation;
    *part = bale_whole_box(shape);
    if (node->kind == &bale_view_kind) {
        *part = through_map(&((const bale_view *)node)->map, box);
    } else if (node->kind == &bale_elementwise_kind) {
        bale_map map;
        bale_map_broadcast(&map, shape, node->shape.ndim);
        *part = through_map(&map, box);
    } else if (node->kind == &bale_reduction_kind) {
        *part = *box;
        bale_whole_axes(part, shape, bale_as_reduction(node)->axes);
    } else if (operation && operation->needs) {
        operation->needs(part, node, index, box);
    }
    return bale_volume(shape->ndim, part->count) > 0;
}

int bale_joined_axis(const bale_array *node) {
    const bale_operation *operation = node->kind->operation;
    return operation && operation->joined_axis ? operation->joined_axis(node) : -1;
}

bale_array *bale_longest_part(const bale_array *node) {
    bale_array *longest = node->inputs[0];
    for (int i = 1; i < node->input_count; i++)
        if (bale_array_size(node->inputs[i]) > bale_array_size(longest))
            longest = node->inputs[i];
    return longest;
}

const bale_encoding *bale_shown_encoding(const bale_array *array) {
    while (array->kind == &bale_view_kind || bale_joined_axis(array) >= 0)
        array = array->inputs[0];
    const bale_chunked *chunked = bale_as_chunked(bale_beneath_overlay(array));
    const bale_kept *kept = bale_as_kept(array);
    return chunked ? &chunked->encoding : kept && kept->encoding.codec ? &kept->encoding : NULL;
}

int bale_taken_axis(const bale_array *node) {
    const bale_operation *operation = node->kind->operation;
    return operation && operation->taken_axis ? operation->taken_axis(node) : -1;
}
