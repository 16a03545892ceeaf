/* The functions that make composites and take them apart, and how all others meet composites. */
#include "api/call/call.h"
#include "graph/convert.h"
#include "kinds/dispatch.h"
#include "kinds/ragged.h"
#include "ops/rows.h"
#include "ops/shapes.h"

static bale_array *ragged_array(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *values = bale_get_array(call, NULL), *offsets = bale_get_optional(call, "offsets"),
               *lengths = bale_get_optional(call, "lengths");
    if (!offsets && !lengths) {
        bale_composite *rows = bale_build_rows_of(in, values);
        return rows ? &rows->array : bale_build_nothing(in);
    }
    if (values->shape.ndim != 1 || (offsets && lengths))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "it takes 1-D values, and offsets or lengths");
    if (lengths && (lengths->shape.ndim != 1 ||
                    (!bale_is_integer(lengths->dtype) && bale_array_size(lengths))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "`lengths` must be a 1-D array of integers");
    offsets = bale_build_checked_offsets(
        in, offsets ? offsets : bale_build_row_offsets(in, lengths), bale_array_size(values),
        offsets ? "offsets" : "cumsum(lengths)");
    return bale_build_ragged(in, values, offsets, -1);
}

static bale_array *row_lengths(bale_invocation *call) {
    const bale_composite *rows = bale_as_composite(bale_get_array(call, NULL), &bale_ragged_type);
    return rows ? bale_build_lengths(call->in, bale_ragged_offsets(rows))
                : BALE_REFUSE(call->in, BALE_ERROR_TYPE, "the array is not ragged");
}

static bale_array *to_dense(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *fill = bale_get_operand(call, "fill");
    bale_composite *rows = bale_as_composite(array, &bale_ragged_type);
    if (rows)
        return bale_build_padded(
            in, rows,
            fill ? fill : bale_build_full(in, array->dtype, &(bale_extents){0}, bale_int(0)),
            bale_is_given(call, "width") ? bale_get_integer(call, "width")
                                         : array->shape.length[1]);
    if (fill || bale_is_given(call, "width"))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "only a ragged array takes `fill` and `width`");
    return bale_build_pinned(in, array);
}

static bale_array *part(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const char *name = bale_get_text(call, "name");
    return array->kind->composite
               ? bale_build_part(call->in, (bale_composite *)array, name)
               : BALE_REFUSE(call->in, BALE_ERROR_TYPE, "a dense array has no parts");
}

const bale_entry bale_kind_entries[] = {
    {{"ragged_array", "values, offsets=None, *, lengths=None",
      "Rows of different lengths: cut from 1-D values, or those of a 2-D array."},
     ragged_array,
     .flags = BALE_TAKES_KINDS},
    {{"row_lengths", "x, /", "The length of each row of a ragged array."},
     row_lengths,
     .flags = BALE_TAKES_KINDS},
    {{"to_dense", "x, /, fill=None, width=None",
      "Any array as a dense one. Ragged rows are padded with `fill`, or zeros."},
     to_dense,
     .flags = BALE_TAKES_KINDS},
    {{"part", "x, name, /", "One of the dense arrays that a composite array is made of."},
     part,
     .flags = BALE_TAKES_KINDS},
    {{NULL}}};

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
    return bale_build_ok(in) ? call.entry->call(&call) : bale_build_nothing(in);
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

static bale_array *concatenate(bale_invocation *call) {
    int64_t count;
    bale_array **arrays = bale_get_arrays(&count, call, NULL);
    const int axis = (int)bale_clamp(bale_get_integer(call, "axis"), -99, 99);
    return arrays ? bale_kinds_join(call->in, arrays, count, axis) : bale_build_nothing(call->in);
}

/* A view or a reshape of a composite, where its type has a form of its own for that. */
static bale_array *rearranged(bale_invocation *call, const bale_composite_type *type,
                              bale_array *result) {
    bale_builder *in = call->in;
    const bale_view *view = result->kind == &bale_view_kind ? (bale_view *)result : NULL;
    const bool reshapes =
        is_among(call, " reshape ravel flatten ") &&
        (!bale_is_given(call, "order") || strcmp(bale_get_text(call, "order"), "C") == 0);
    if (!reshapes && (!(call->entry->flags & BALE_GIVES_VIEWS) || !view || view->read_only ||
                      view->base != call->parameters->array))
        return result;
    bale_array *array = bale_build_snapshot(in, call->parameters->array);
    bale_array *own = bale_build_ok(in)
                          ? type->rearrange(in, (bale_composite *)array, &result->shape,
                                            reshapes ? NULL : &view->map)
                          : NULL;
    return own ? own : result;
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
    for (int i = 0; i < call->count && call->entry->call != part; i++)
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
        is_among(call, " astype round around clip nan_to_num isclose imag real angle "))
        return call_valuewise(call);
    if (listed && is_among(call, " concatenate concat ") && bale_is_given(call, "axis"))
        return concatenate(call);
    if (first == &bale_ragged_type && !listed && is_among(call, " ravel flatten ")) {
        bale_array *rows = bale_as_operand(call->in, call->parameters);
        return bale_build_ok(call->in) ? bale_ragged_values((bale_composite *)rows) : rows;
    }
    for (int i = 0; i < call->count; i++)
        if (type_in(&call->parameters[i], true))
            return BALE_REFUSE(call->in, BALE_ERROR_TYPE, "%s",
                               type_in(&call->parameters[i], true)->not_dense);
    bale_array *result = call->entry->call(call);
    return result && first && !listed && first->rearrange && bale_build_ok(call->in)
               ? rearranged(call, first, result)
               : result;
}
