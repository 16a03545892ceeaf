/* How the functions of the table meet composite arrays. */
#include "api/call/call.h"
#include "graph/convert.h"
#include "kinds/dispatch.h"
#include "kinds/ragged.h"
#include "kinds/sparse/sparse.h"
#include "ops/reshape/shapes.h"

static bool is_among(const bale_invocation *call, const char *names) {
    char name[80] = "";
    bale_text_append(name, sizeof name, " %s ", call->entry->routine.name);
    return strstr(names, name) != NULL;
}

/* The type of the first composite in an argument; with `opaque`, of one without a dense form. */
static const bale_composite_type *type_in(const bale_argument *argument, bool opaque) {
    const bale_composite_type *type = argument->type == BALE_ARGUMENT_ARRAY && argument->array
                                          ? bale_composite_type_of(argument->array)
                                          : NULL;
    for (int64_t i = 0; !type && argument->type == BALE_ARGUMENT_LIST && i < argument->count; i++)
        type = argument->items[i].type == BALE_ARGUMENT_ARRAY ? type_in(&argument->items[i], opaque)
                                                              : NULL;
    return type && (type->not_dense || !opaque) ? type : NULL;
}

typedef struct valuewise {
    bale_formula formula;
    const bale_invocation *call;
} valuewise;

static bale_array *call_on_values(bale_builder *in, const bale_formula *formula,
                                  bale_array *const *operands) {
    bale_invocation call = *((const valuewise *)formula)->call;
    for (int i = 0; i < formula->count; i++) {
        if (operands[i]) {
            call.parameters[i].type = BALE_ARGUMENT_ARRAY;
            call.parameters[i].array = operands[i];
        }
    }
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_array *values = call.entry->call(&call);
    /* A view in another dtype is live, and a composite's parts cannot be. */
    return call.entry->flags & BALE_GIVES_VIEWS ? bale_build_snapshot(in, values) : values;
}

static bale_array *call_valuewise(bale_invocation *call) {
    _Static_assert((int)BALE_MAX_PARAMETERS <= (int)BALE_MAX_OPERANDS, "each can be an operand");
    bale_array *operands[BALE_MAX_PARAMETERS] = {NULL};
    for (int i = 0; i < call->count; i++)
        if (call->parameters[i].type == BALE_ARGUMENT_ARRAY ||
            call->parameters[i].type == BALE_ARGUMENT_LIST)
            operands[i] = bale_as_operand(call->in, &call->parameters[i]);
    const valuewise self = {{call_on_values, operands, call->count}, call};
    return bale_kinds_map(call->in, &self.formula);
}

static bool are_matrices(const bale_argument *list) {
    bool all = true;
    for (const bale_argument *item = list->items; item < list->items + list->count; item++)
        all &= item->type == BALE_ARGUMENT_ARRAY && item->array && item->array->shape.ndim >= 2;
    return all;
}

static bale_array *concatenate(bale_invocation *call) {
    int64_t count;
    bale_array **arrays = bale_get_arrays(&count, call, NULL);
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    for (int64_t i = 0; arrays && dtype && i < count; i++)
        arrays[i] = bale_kinds_cast(call->in, arrays[i], dtype);
    const bool stacks = is_among(call, " vstack hstack ");
    const int axis = stacks ? is_among(call, " hstack ")
                            : (int)bale_clamp(bale_get_integer(call, "axis"), -99, 99);
    return arrays ? bale_kinds_join(call->in, arrays, count, axis) : bale_build_nothing(call->in);
}

static bool is_in_c_order(bale_invocation *call) {
    return strcmp(bale_get_text(call, "order"), "C") == 0;
}

/* A view or a reshape of a composite, where its type has a form of its own for that. */
static bale_array *rearranged(bale_invocation *call, const bale_composite_type *type,
                              bale_array *result) {
    bale_builder *in = call->in;
    const bale_view *view = result->kind == &bale_view_kind ? (bale_view *)result : NULL;
    const bool reshapes = is_among(call, " reshape ravel flatten ") && is_in_c_order(call);
    if (!reshapes && (!(call->entry->flags & BALE_GIVES_VIEWS) || !view ||
                      view->base != call->parameters->array))
        return result;
    bale_array *array = bale_build_snapshot(in, call->parameters->array);
    bale_array *own = bale_build_ok(in)
                          ? type->rearrange(in, (bale_composite *)array, &result->shape,
                                            reshapes ? NULL : &view->map)
                          : NULL;
    return own ? own : result;
}

static bale_array *sparse_nonzero(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_composite *self = bale_build_sparse(in, BALE_COO, bale_get_array(call, NULL));
    if (!self)
        return bale_build_nothing(in);
    bale_array *coords[BALE_MAX_DIMS],
        *keys = bale_build_choose(in, bale_sparse_entries(in, self).keys, bale_sparse_values(self));
    if (is_among(call, " flatnonzero "))
        return keys;
    const int ndim = self->array.shape.ndim;
    bale_build_unravel(in, coords, keys, &self->array.shape);
    if (is_among(call, " argwhere "))
        return bale_build_stack(in, coords, ndim, 1);
    for (int axis = 0, count = bale_expect(call, ndim) ? ndim : 0; axis < count; axis++)
        bale_give(call, coords[axis]);
    return NULL;
}

/* Null where the product is one of dense arrays. */
static bale_array *sparse_product(bale_invocation *call) {
    bool general = is_among(call, " matmul linalg.matmul dot ");
    for (int i = 2; i < call->count; i++)
        general &= call->parameters[i].type != BALE_ARGUMENT_TEXT ||
                   (call->parameters[i].text && strcmp(call->parameters[i].text, "general") == 0);
    if (!general || (type_in(&call->parameters[0], false) != &bale_sparse_type &&
                     type_in(&call->parameters[1], false) != &bale_sparse_type))
        return NULL;
    bale_array *a = bale_as_array(call->in, &call->parameters[0], false);
    return bale_sparse_matmul(call->in, a, bale_as_array(call->in, &call->parameters[1], false));
}

/* Puts text of any length, in an argument or in its list, in the form that operations work on. */
static void unpack(bale_builder *in, bale_argument *argument, bool is_item) {
    const bale_composite_type *type =
        argument->type == BALE_ARGUMENT_ARRAY || !is_item ? type_in(argument, false) : NULL;
    if (!type || !type->kind.unpack)
        return;
    if (argument->type == BALE_ARGUMENT_ARRAY) {
        argument->array = bale_build_unpacked(in, bale_as_operand(in, argument));
        return;
    }
    bale_argument *items = bale_build_memory(in, argument->count, sizeof *items);
    for (int64_t i = 0; items && i < argument->count; i++) {
        items[i] = argument->items[i];
        unpack(in, &items[i], true);
    }
    argument->items = items ? items : argument->items;
}

bale_array *bale_call_entry(bale_invocation *call) {
    for (int i = 0; i < call->count; i++)
        if (type_in(&call->parameters[i], false) && !is_among(call, " part "))
            unpack(call->in, &call->parameters[i], false);
    if (!bale_build_ok(call->in))
        return bale_build_nothing(call->in);
    const bale_argument all = {BALE_ARGUMENT_LIST, .items = call->parameters, .count = call->count};
    const bale_composite_type *first = type_in(call->parameters, false);
    const bool listed = call->parameters->type == BALE_ARGUMENT_LIST;
    if ((!first && !type_in(&all, false)) || call->entry->flags & BALE_TAKES_KINDS ||
        call->entry->call == bale_find_entry("sum")->call)
        return call->entry->call(call);
    if (call->entry->flags & BALE_VALUEWISE ||
        (is_among(call, " where ") && bale_is_given(call, "x")) ||
        (first == &bale_ragged_type && is_among(call, " zeros_like ones_like full_like ")) ||
        is_among(call, " astype round around clip nan_to_num isclose imag real angle "))
        return call_valuewise(call);
    if (listed && (is_among(call, " concatenate concat ")
                       ? bale_is_given(call, "axis")
                       : is_among(call, " vstack hstack ") && are_matrices(call->parameters)))
        return concatenate(call);
    if (first == &bale_ragged_type && !listed && is_among(call, " ravel flatten ") &&
        is_in_c_order(call)) {
        bale_array *rows = bale_as_operand(call->in, call->parameters);
        return bale_build_ok(call->in) ? bale_ragged_values((bale_composite *)rows) : rows;
    }
    for (int i = 0; i < call->count; i++)
        if (type_in(&call->parameters[i], true))
            return BALE_REFUSE(call->in, BALE_ERROR_TYPE, "%s",
                               type_in(&call->parameters[i], true)->not_dense);
    if (first == &bale_sparse_type && !listed &&
        is_among(call, " nonzero flatnonzero argwhere where "))
        return sparse_nonzero(call);
    bale_array *result = sparse_product(call);
    if (result)
        return result;
    result = call->entry->call(call);
    return result && first && !listed && first->rearrange && bale_build_ok(call->in)
               ? rearranged(call, first, result)
               : result;
}
