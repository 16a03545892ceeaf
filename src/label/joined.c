/* The labels of a concatenation or a stack. The parts must share their other axes as the operands
 * of an operator do, and a coordinate along the join is joined too if all parts have it. */
#include "label/labelled.h"

#include "graph/convert.h"
#include "ops/reshape/shapes.h"

static bool goes_with(bale_builder *in, const bale_named *first, const bale_named *other,
                      int axis) {
    const bale_extents *shape = &first->values->shape;
    if (!other->values || other->values->shape.ndim != shape->ndim)
        return false;
    for (int i = 0; i < shape->ndim; i++)
        if (i != axis && shape->length[i] != other->values->shape.length[i])
            return false;
    const bale_dtype *a = first->values->dtype, *b = other->values->dtype;
    return (a == b || (bale_is_real(a) && bale_is_real(b)) ||
            (a->kind == b->kind && a->kind != 'V')) &&
           bale_same_attribute(in, first->attributes, other->attributes, "units") &&
           bale_same_attribute(in, first->attributes, other->attributes, "calendar");
}

static void join_coordinate(bale_builder *in, bale_labelled *result, const bale_labelled *parts,
                            int64_t count, bale_coordinate joined, int axis) {
    bale_array **values = bale_build_memory(in, 2 * count, sizeof *values);
    bool bounded = joined.bounds.values;
    for (int64_t i = 0; values && i < count; i++) {
        const bale_coordinate *each = bale_find_coordinate(&parts[i], joined.named.name);
        if (!each || !bale_same_dims(&joined.named, &each->named) ||
            !goes_with(in, &joined.named, &each->named, axis))
            return;
        values[i] = bale_build_unpacked(in, each->named.values);
        bounded = bounded && goes_with(in, &joined.bounds, &each->bounds, axis);
        values[count + i] = each->bounds.values;
        joined.by_position |= each->by_position;
    }
    if (!bale_build_ok(in) || !values)
        return;
    joined.named.attributes =
        bale_result_attributes(in, &(bale_labelled){joined.named}, 1, *values, "take");
    joined.named.values = bale_build_concatenate(in, values, count, axis);
    if (bounded)
        joined.bounds.values = bale_build_concatenate(in, values + count, count, axis);
    else
        joined.bounds = (bale_named){0};
    bale_put_coordinate(in, result, &joined);
}

/* The new axis has no name. */
static bale_labelled stacked(bale_builder *in, const bale_labelled *parts, int64_t count,
                             int axis) {
    const bale_extents *shape = &parts->data.values->shape;
    bale_labelled result = bale_shared_labels(in, parts, count, shape, -1);
    const char **place = result.data.dims + axis;
    memmove(place + 1, place, (size_t)(shape->ndim - axis) * sizeof *place);
    *place = NULL;
    result.spelling = BALE_BY_POSITION;
    return result;
}

bale_labelled bale_labelled_joined(bale_builder *in, const bale_labelled *parts, int64_t count,
                                   bale_array *values, int axis, bool stacks) {
    if (!bale_build_ok(in))
        return bale_unlabelled(values);
    bale_labelled result = stacks ? stacked(in, parts, count, axis)
                                  : bale_shared_labels(in, parts, count, &values->shape, axis);
    result.data.values = values;
    result.data.attributes = bale_result_attributes(in, parts, count, values, "concatenate");
    for (int i = 0; i < parts->count; i++) {
        const bale_coordinate *each = &parts->coordinates[i];
        const int own = bale_find_dim(&each->named, result.data.dims[axis]);
        if (own >= 0)
            join_coordinate(in, &result, parts, count, *each, own);
    }
    bale_drop_misfits(in, &result);
    return result;
}
