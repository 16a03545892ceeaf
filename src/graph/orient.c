#include "graph/orient.h"

#include "array/kept.h"
#include "base/util.h"
#include "graph/lens.h"

enum { LEAST_SIZE = 16384, DEEPEST = 16 };

bale_array *bale_main_operand(bale_array *node) {
    for (int depth = 0; node->kind == &bale_elementwise_kind && depth < DEEPEST; depth++) {
        int first = 0;
        while (first < node->input_count &&
               (node->inputs[first]->uniform ||
                !bale_shape_equal(&node->inputs[first]->shape, &node->shape)))
            first++;
        if (first == node->input_count)
            break;
        node = node->inputs[first];
    }
    return node;
}

void bale_formula_strides(int64_t *strides, bale_array *array) {
    const bale_kept *kept = bale_as_kept(array = bale_main_operand(array));
    if (kept)
        memcpy(strides, kept->strides, sizeof kept->strides);
    else
        bale_view_strides(strides, array);
}

bool bale_find_orientation(bale_orientation *found, bale_array *array) {
    if (array->uniform || bale_array_size(array) < LEAST_SIZE)
        return false;
    int64_t strides[BALE_MAX_DIMS];
    bale_formula_strides(strides, array);
    *found = (bale_orientation){{0}};
    int moving[BALE_MAX_DIMS], count = 0; /* an axis of one element, or a broadcast one, stays */
    bool moved = false;
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        found->order[axis] = axis;
        if (array->shape.length[axis] == 1 || strides[axis] == 0)
            continue;
        found->reversed |= strides[axis] < 0 ? bale_axis_set(axis) : 0;
        int at = count;
        moving[count++] = axis;
        for (; at && bale_abs(strides[found->order[moving[at - 1]]]) < bale_abs(strides[axis]);
             at--)
            found->order[moving[at]] = found->order[moving[at - 1]];
        found->order[moving[at]] = axis;
        moved |= moving[at] != axis;
    }
    return moved || found->reversed;
}

bale_array *bale_build_oriented(bale_builder *in, bale_array *array, const bale_orientation *way) {
    return bale_build_permute(in, bale_build_flip(in, array, way->reversed), way->order);
}

bale_array *bale_build_unoriented(bale_builder *in, bale_array *array,
                                  const bale_orientation *way) {
    int back[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < array->shape.ndim; axis++)
        back[way->order[axis]] = axis;
    return bale_build_flip(in, bale_build_permute(in, array, back), way->reversed);
}

bale_array *bale_build_any_order(bale_builder *in, bale_array *array) {
    bale_orientation way;
    return bale_build_ok(in) && bale_find_orientation(&way, array)
               ? bale_build_oriented(in, array, &way)
               : array;
}

bale_axes bale_oriented_axes(const bale_orientation *way, int ndim, bale_axes axes) {
    bale_axes own = 0;
    for (int axis = 0; axis < ndim; axis++)
        own |= bale_has_axis(axes, way->order[axis]) ? bale_axis_set(axis) : 0;
    return own;
}
