/* Calling a function with composite arrays, by the treatments that its entry states. */
#include "api/call/call.h"
#include "graph/convert.h"
#include "kinds/dispatch.h"
#include "kinds/quantized/quantized.h"
#include "kinds/ragged.h"
#include "kinds/sparse/sparse.h"

static const bale_composite_type *type_of(const bale_argument *argument) {
    return argument->type == BALE_ARGUMENT_ARRAY && argument->array
               ? bale_composite_type_of(argument->array)
               : NULL;
}

/* The type that leads among the composites in an argument, or in its list. */
static const bale_composite_type *type_in(const bale_argument *argument) {
    const bale_composite_type *type = type_of(argument);
    for (int64_t i = 0; argument->type == BALE_ARGUMENT_LIST && i < argument->count; i++)
        if (type_of(&argument->items[i]))
            type = bale_leading_type(type, type_of(&argument->items[i]));
    return type;
}

static const bale_composite_type *leading_type(const bale_invocation *call) {
    const bale_composite_type *type = NULL;
    for (int i = 0; i < call->count; i++)
        type = bale_leading_type(type, type_in(&call->parameters[i]));
    return type;
}

bool bale_require_dense_arguments(bale_invocation *call) {
    const bale_composite_type *type = leading_type(call);
    if (type && type->not_dense)
        BALE_REFUSE(call->in, BALE_ERROR_TYPE, "%s", type->not_dense);
    return bale_build_ok(call->in);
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
    for (int i = 0; i < call->count; i++) {
        const bale_argument *parameter = &call->parameters[i];
        const bool listed = parameter->type == BALE_ARGUMENT_LIST;
        if (listed && type_in(parameter) && !bale_require_dense_arguments(call))
            return bale_build_nothing(call->in); /* a list is stacked, which takes dense forms */
        if (listed || parameter->type == BALE_ARGUMENT_ARRAY)
            operands[i] = bale_as_operand(call->in, parameter);
    }
    const valuewise self = {{call_on_values, operands, call->count}, call};
    return bale_kinds_map(call->in, &self.formula);
}

/* Has the type of the first argument make its own form of a view or a reshape, if it has a way. */
static bale_array *call_rearranging(bale_invocation *call, bool reshapes) {
    bale_builder *in = call->in;
    const bale_composite_type *type = type_of(call->parameters);
    bale_array *result = call->entry->call(call);
    if (!result || !type || !type->rearrange || !bale_build_ok(in))
        return result;
    const bale_view *view = result->kind == &bale_view_kind ? (bale_view *)result : NULL;
    reshapes = reshapes && strcmp(bale_get_text(call, "order"), "C") == 0;
    if (!reshapes && (!view || view->base != call->parameters->array))
        return result;
    bale_array *array = bale_build_snapshot(in, call->parameters->array);
    bale_array *own = bale_build_ok(in)
                          ? type->rearrange(in, (bale_composite *)array, &result->shape,
                                            reshapes ? NULL : &view->map)
                          : NULL;
    return own ? own : result;
}

/* Puts text of any length, in an argument or in its list, in the form that operations work on. */
static void unpack(bale_builder *in, bale_argument *argument) {
    const bale_composite_type *type = type_of(argument);
    if (type && type->kind.unpack)
        argument->array = bale_build_unpacked(in, bale_as_operand(in, argument));
    if (argument->type != BALE_ARGUMENT_LIST || !type_in(argument))
        return;
    bale_argument *items = bale_build_memory(in, argument->count, sizeof *items);
    for (int64_t i = 0; items && i < argument->count; i++) {
        items[i] = argument->items[i];
        if (items[i].type == BALE_ARGUMENT_ARRAY)
            unpack(in, &items[i]);
    }
    argument->items = items ? items : argument->items;
}

static bale_treatment treatment_of(const bale_entry *entry, const bale_composite_type *type) {
    return type == &bale_sparse_type      ? entry->kinds.sparse
           : type == &bale_ragged_type    ? entry->kinds.ragged
           : type == &bale_quantized_type ? entry->kinds.quantized
                                          : BALE_TREAT_DENSIFY;
}

bale_array *bale_call_entry(bale_invocation *call) {
    const bale_entry *entry = call->entry;
    if (!entry->kinds.sparse || !entry->kinds.ragged || !entry->kinds.quantized)
        return BALE_REFUSE(call->in, BALE_ERROR_TYPE,
                           "its entry must say how it treats sparse, ragged and quantized arrays");
    const bale_composite_type *type = leading_type(call);
    if (!type)
        return entry->call(call);
    for (int i = 0; !(entry->flags & BALE_PACKED_TEXT) && i < call->count; i++)
        unpack(call->in, &call->parameters[i]);
    const bale_treatment treatment = treatment_of(entry, type);
    if (treatment == BALE_TREAT_MAP || treatment == BALE_TREAT_OWN
            ? !bale_build_ok(call->in)
            : !bale_require_dense_arguments(call))
        return bale_build_nothing(call->in);
    if (treatment == BALE_TREAT_MAP)
        return call_valuewise(call);
    if (treatment == BALE_TREAT_VIEW || treatment == BALE_TREAT_RESHAPE)
        return call_rearranging(call, treatment == BALE_TREAT_RESHAPE);
    call->kind = treatment == BALE_TREAT_OWN ? type : NULL;
    return entry->call(call);
}
