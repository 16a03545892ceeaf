/* Lining operands up by the names of their dimensions, and choosing between that and NumPy's way.
 */
#include "label/labelled.h"

#include "graph/convert.h"
#include "kinds/dispatch.h"
#include "label/times.h"

static bool is_named(const bale_labelled *operand) {
    return operand->data.values && bale_has_all_dims(&operand->data);
}

static void refuse_lengths(bale_builder *in, const bale_labelled *a, const bale_labelled *b,
                           const char *dim) {
    const int one = bale_find_dim(&a->data, dim), other = bale_find_dim(&b->data, dim);
    if (bale_index_of(a, one) && bale_index_of(b, other))
        bale_refuse_grids(in, &bale_index_of(a, one)->named, &bale_index_of(b, other)->named);
    BALE_REFUSE(in, BALE_ERROR_VALUE,
                "the operands differ in '%.100s', of length %lld and %lld; select the same part of "
                "both with sel() or isel()",
                dim, (long long)a->data.values->shape.length[one],
                (long long)b->data.values->shape.length[other]);
}

/* The dimensions of all operands that name theirs, in order of first appearance. */
static void list_dims(bale_builder *in, bale_named *all, bale_extents *shape,
                      const bale_labelled *operands, int count) {
    const bale_labelled *from[BALE_MAX_DIMS];
    for (const bale_labelled *each = operands; each < operands + count; each++) {
        for (int own = 0; is_named(each) && own < each->data.values->shape.ndim; own++) {
            const char *dim = each->data.dims[own];
            const int64_t length = each->data.values->shape.length[own];
            const int axis = bale_find_dim(all, dim);
            if (axis >= 0 && shape->length[axis] != length)
                refuse_lengths(in, from[axis], each, dim);
            if (axis >= 0 || !bale_build_allows(in, shape->ndim + 1))
                continue;
            from[shape->ndim] = each;
            all->dims[shape->ndim] = dim;
            shape->length[shape->ndim++] = length;
        }
    }
}

/* One whose axes are the last ones, in order, is left to NumPy's rule unless it is to be `padded`.
 */
static void line_up(bale_builder *in, bale_labelled *operand, const bale_named *all,
                    const bale_extents *whole, bool padded) {
    bale_named *data = &operand->data;
    const int ndim = data->values->shape.ndim, first = whole->ndim - ndim;
    bale_extents shape = bale_shape_reduced(whole, ~0U), both = *whole;
    if (!is_named(operand) &&
        (!bale_shape_broadcast(&both, &data->values->shape) || !bale_shape_equal(&both, whole)))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "an operand of shape %s without names for all its axes does not fit the "
                    "others' shape %s",
                    bale_format_shape(&data->values->shape).text, bale_format_shape(whole).text);
    bale_map map = {ndim};
    bool moves = padded && ndim && first;
    for (int own = 0; bale_build_ok(in) && own < ndim; own++) {
        const int axis = is_named(operand) ? bale_find_dim(all, data->dims[own]) : first + own;
        map.of[own] = (struct bale_map_axis){axis, 0, 1};
        shape.length[axis] = data->values->shape.length[own];
        moves |= axis != first + own;
    }
    if (!is_named(operand))
        *operand = (bale_labelled){{.values = data->values, .attributes = data->attributes}};
    if (!moves)
        return;
    data->values = bale_build_view(in, bale_build_unpacked(in, data->values), &shape, &map);
    memcpy(data->dims, all->dims, sizeof all->dims);
}

static bale_extents line_up_all(bale_builder *in, bale_labelled *operands, int count, bool padded) {
    bale_named all = {0};
    bale_extents shape = {0};
    list_dims(in, &all, &shape, operands, count);
    for (int i = 0; bale_build_ok(in) && i < count; i++) {
        if (operands[i].data.values)
            line_up(in, &operands[i], &all, &shape, padded);
        if (bale_has_dims(&operands[i]))
            operands[i].spelling = BALE_BY_NAME;
    }
    return shape;
}

void bale_line_up_by_name(bale_builder *in, bale_labelled *operands, int count) {
    line_up_all(in, operands, count, false);
}

bale_labelled bale_broadcast_by_name(bale_builder *in, bale_labelled *operands, int count) {
    const bale_extents shape = line_up_all(in, operands, count, true);
    bale_labelled shared = bale_shared_labels(in, operands, count, &shape, -1);
    shared.spelling = BALE_BY_NAME;
    return shared;
}

/* A dimension of both that NumPy's rule would put on two axes; null if there is none. */
static const char *misplaced_dim(const bale_named *a, const bale_named *b) {
    const bale_extents *one = &a->values->shape, *other = &b->values->shape;
    for (int axis = 0; axis < one->ndim; axis++) {
        const int found = bale_find_dim(b, a->dims[axis]);
        if (found >= 0 && other->ndim - found != one->ndim - axis &&
            (one->length[axis] != 1 || other->length[found] != 1))
            return a->dims[axis];
    }
    return NULL;
}

static bool is_as_opened(const bale_labelled *operand) {
    return operand->spelling == BALE_AS_OPENED && is_named(operand);
}

bool bale_goes_by_name(bale_builder *in, const bale_labelled *operands, int count) {
    bale_extents shape = {0};
    bool fits = true, as_opened = true;
    const char *misplaced = NULL;
    for (const bale_labelled *each = operands; each < operands + count; each++) {
        if (!each->data.values)
            continue;
        if (each->spelling == BALE_BY_NAME && each->data.values->shape.ndim)
            return true;
        fits &= bale_shape_broadcast(&shape, &each->data.values->shape);
        as_opened &= is_as_opened(each) || each->data.values->shape.ndim == 0;
        for (const bale_labelled *other = operands; !misplaced && other < each; other++)
            if (is_as_opened(each) && is_as_opened(other))
                misplaced = misplaced_dim(&other->data, &each->data);
    }
    if (misplaced && fits)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the operands have '%.100s' on different axes, which NumPy's rule would pair "
                    "with others; put one in the other's order with transpose(), or add its "
                    "missing axes as in w[:, None]",
                    misplaced);
    return !fits && as_opened;
}

/* NumPy's message has only shapes, where this can name the dimension. */
static void check_lengths(bale_builder *in, const bale_labelled *a, const bale_labelled *b) {
    const bale_extents *one = &a->data.values->shape, *other = &b->data.values->shape;
    for (int axis = one->ndim - 1, own = other->ndim - 1; axis >= 0 && own >= 0; axis--, own--)
        if (one->length[axis] != other->length[own] && one->length[axis] != 1 &&
            other->length[own] != 1 && bale_find_dim(&b->data, a->data.dims[axis]) == own)
            refuse_lengths(in, a, b, a->data.dims[axis]);
}

bale_labelled bale_labelled_apply_by_position(bale_builder *in, bale_op op,
                                              const bale_labelled *operands) {
    const int count = bale_op_arity(op);
    bale_array *values[BALE_MAX_ARITY] = {NULL};
    for (int i = 0; bale_build_ok(in) && i < count; i++) {
        values[i] = operands[i].data.values;
        for (int k = 0; values[i] && k < i; k++)
            if (values[k])
                check_lengths(in, &operands[k], &operands[i]);
    }
    if (!bale_build_ok(in))
        return bale_unlabelled(bale_build_nothing(in));
    return bale_labelled_combined(in, operands, count, bale_kinds_apply(in, op, values),
                                  bale_op_name(op));
}

bale_labelled bale_labelled_apply(bale_builder *in, bale_op op, const bale_labelled *operands) {
    if (bale_operates_on_dates(in, op, operands))
        return bale_apply_to_dates(in, op, operands);
    const int count = bale_op_arity(op);
    bale_labelled lined_up[BALE_MAX_ARITY];
    memcpy(lined_up, operands, (size_t)count * sizeof *operands);
    if (bale_build_ok(in) && bale_goes_by_name(in, lined_up, count))
        bale_line_up_by_name(in, lined_up, count);
    return bale_labelled_apply_by_position(in, op, lined_up);
}
