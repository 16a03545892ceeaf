#include "kinds/dispatch.h"

#include "graph/text.h"
#include "kinds/quantized/quantized.h"
#include "kinds/ragged.h"
#include "kinds/sparse/sparse.h"
#include "kinds/text.h"
#include "ops/index/assign.h"
#include "ops/reshape/shapes.h"

/* Where several meet in one formula, the first of these decides. */
static const bale_composite_type *const types[] = {&bale_ragged_type, &bale_sparse_type,
                                                   &bale_quantized_type, &bale_text_type};

const bale_composite_type *bale_find_composite_type(const char *name) {
    for (int i = 0; i < BALE_COUNT(types); i++)
        if (strcmp(name, types[i]->kind.name) == 0)
            return types[i];
    return NULL;
}

bool bale_require_dense(bale_builder *in, const bale_array *array) {
    const bale_composite_type *type = bale_composite_type_of(array);
    if (type && type->not_dense)
        BALE_REFUSE(in, BALE_ERROR_TYPE, "%s", type->not_dense);
    return bale_build_ok(in);
}

const bale_composite_type *bale_leading_type(const bale_composite_type *a,
                                             const bale_composite_type *b) {
    for (int i = 0; a && b && i < BALE_COUNT(types); i++)
        if (a == types[i] || b == types[i])
            return types[i];
    return a ? a : b;
}

static bale_composite *leader_of(bale_array *const *arrays, int64_t count) {
    for (int type = 0; type < BALE_COUNT(types); type++)
        for (int64_t i = 0; i < count; i++)
            if (bale_as_composite(arrays[i], types[type]))
                return (bale_composite *)arrays[i];
    return NULL;
}

bale_array *bale_kinds_map(bale_builder *in, const bale_formula *formula) {
    bale_composite *leader = leader_of(formula->operands, formula->count);
    const bale_composite_type *type = leader ? bale_composite_type_of(&leader->array) : NULL;
    bale_array *result =
        type && type->map && bale_build_ok(in) ? type->map(in, leader, formula) : NULL;
    return result ? result : formula->apply(in, formula, formula->operands);
}

typedef struct operation {
    bale_formula formula;
    bale_op op;
    const bale_dtype *dtype; /* of a cast */
} operation;

static bale_array *operate(bale_builder *in, const bale_formula *formula,
                           bale_array *const *operands) {
    const operation *self = (const operation *)formula;
    if (self->dtype && self->dtype->kind == 'T') /* whose width follows the values */
        return bale_build_as_text(in, *operands, 'T');
    return self->dtype ? bale_build_cast(in, *operands, self->dtype)
                       : BALE_MAKE(in, bale_graph_apply(&in->next, self->op, operands, in->error));
}

bale_array *bale_kinds_apply(bale_builder *in, bale_op op, bale_array *const *operands) {
    const operation self = {{operate, operands, bale_op_arity(op)}, op};
    return bale_kinds_map(in, &self.formula);
}

bale_array *bale_kinds_cast(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    const operation self = {{operate, &array, 1}, .dtype = dtype};
    return array->kind->composite && dtype == array->dtype ? array
                                                           : bale_kinds_map(in, &self.formula);
}

bale_array *bale_kinds_reduce(bale_builder *in, const char *name, bale_array *array,
                              const bale_reduce_request *request) {
    const bale_composite_type *type = bale_composite_type_of(array);
    bale_array *result = type && type->reduce && bale_build_ok(in)
                             ? type->reduce(in, (bale_composite *)array, name, request)
                             : NULL;
    return result ? result : bale_build_reduce(in, name, array, request);
}

bale_array *bale_kinds_join(bale_builder *in, bale_array *const *arrays, int64_t count, int axis) {
    const bale_composite *leader = leader_of(arrays, count);
    const bale_composite_type *type = leader ? bale_composite_type_of(&leader->array) : NULL;
    bale_array *result =
        type && type->join &&
                BALE_STEP(in, bale_axis_resolve(&axis, leader->array.shape.ndim, in->error))
            ? type->join(in, arrays, count, axis)
            : NULL;
    return result ? result : bale_build_concatenate(in, arrays, count, axis);
}

bale_array *bale_kinds_view(bale_builder *in, bale_array *array, bale_array *view) {
    const bale_composite_type *type = bale_composite_type_of(array);
    bale_array *result =
        type && type->rearrange && bale_build_ok(in)
            ? type->rearrange(in, (bale_composite *)array, &view->shape, &((bale_view *)view)->map)
            : NULL;
    return result ? result : view;
}

bale_array *bale_kinds_squeeze(bale_builder *in, bale_array *array, bale_axes axes) {
    return axes ? bale_kinds_view(in, array, bale_build_squeeze(in, array, axes)) : array;
}

bale_array *bale_kinds_select(bale_builder *in, bale_array *array, const bale_key *key) {
    const bale_composite_type *type = bale_composite_type_of(array);
    if (!type || !type->select)
        return NULL;
    array = bale_build_snapshot(in, array);
    return bale_build_ok(in) ? type->select(in, (bale_composite *)array, key) : array;
}

void bale_kinds_assign(bale_builder *in, bale_array *target, const bale_key *key,
                       bale_array *source) {
    bale_array *root = bale_root_of(target);
    const bale_composite_type *type = bale_composite_type_of(root);
    const bale_view *view = target->kind == &bale_view_kind ? (bale_view *)target : NULL;
    bale_parsed_key parsed;
    if (!type) {
        if (bale_require_dense(in, source) &&
            bale_parse_key(in, &parsed, target, key->items, key->count, key->orthogonal))
            bale_build_assign(in, &parsed, source);
        return;
    }
    const bale_extents shape = bale_array_shape(root);
    if (source->context != in->context)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the arrays belong to different contexts");
    if (target != root && (!view || view->base != root || view->read_only || target->frozen))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "this view of a %s array is read-only", type->kind.name);
    if (view && bale_build_ok(in))
        bale_build_note(in, bale_view_check(view, &shape, in->error));
    source = bale_build_snapshot(in, source);
    if (bale_build_ok(in) && (type->not_dense || bale_require_dense(in, source)))
        type->assign(in, root, target, key, source);
}

bale_status bale_kinds_splice(bale_array *variable, bale_splice splice, bale_error *error) {
    const bale_composite_type *type = bale_composite_type_of(variable);
    bale_builder in = {variable->context, .error = error};
    if (splice.rows)
        splice.rows = bale_build_snapshot(&in, splice.rows);
    if (splice.rows && !type->not_dense)
        bale_require_dense(&in, splice.rows);
    if (bale_build_ok(&in))
        type->splice(&in, variable, &splice);
    return bale_build_finish(NULL, &in, NULL);
}
