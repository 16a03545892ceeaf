/* The labels of a function's result, by the rule in its entry. */
#include "api/call/call.h"

#include "api/call/grids.h"
#include "label/handle.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

static bool is_array(const bale_argument *argument) {
    return argument->type == BALE_ARGUMENT_ARRAY && argument->array;
}

bool bale_arguments_may_have_labels(const bale_argument *arguments, int64_t count) {
    for (const bale_argument *each = arguments; each && each < arguments + count; each++)
        if (each->type == BALE_ARGUMENT_LIST
                ? bale_arguments_may_have_labels(each->items, each->count)
                : is_array(each) && bale_may_have_labels(each->array))
            return true;
    return false;
}

/* What is no array, number or list has no values. */
static bale_labelled operand_of(bale_builder *in, const bale_argument *argument) {
    if (is_array(argument))
        return bale_labelled_operand(in, argument->array);
    const bool has_values =
        argument->type == BALE_ARGUMENT_NUMBER || argument->type == BALE_ARGUMENT_LIST;
    return bale_unlabelled(has_values ? bale_as_operand(in, argument) : NULL);
}

bale_labelled bale_label_elementwise(bale_builder *in, const bale_argument *arguments, int count,
                                     bale_array *values, const char *function) {
    bale_labelled *operands = bale_build_memory(in, count, sizeof *operands);
    for (int i = 0; operands && i < count; i++)
        operands[i] = operand_of(in, &arguments[i]);
    return bale_labelled_combined(in, operands, count, values, function);
}

/* In an expression, what comes from one of xarray's methods is lined up by name. */
static void line_up(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_labelled operands[BALE_MAX_PARAMETERS];
    bool by_name = false;
    for (int i = 0; i < call->count; i++) {
        operands[i] = operand_of(in, &call->parameters[i]);
        by_name |= operands[i].spelling == BALE_BY_NAME && bale_has_dims(&operands[i]);
    }
    if (by_name)
        bale_line_up_by_name(in, operands, call->count);
    for (int i = 0; by_name && i < call->count; i++)
        if (bale_has_dims(&operands[i]))
            call->parameters[i].array = bale_build_handle(in, &operands[i]);
}

/* The axis of a function that flattens without one; -1 if it has done so. */
static int axis_of(bale_invocation *call, const bale_labelled *array) {
    const int ndim = array->data.values->shape.ndim;
    return ndim && bale_is_given(call, "axis") ? bale_get_axis(call, "axis", ndim)
           : ndim == 1                         ? 0
                                               : -1;
}

static bale_labelled same_axes(bale_invocation *call, const bale_labelled *array,
                               bale_array *values, int changed) {
    const bale_extents *shape = &array->data.values->shape;
    if (shape->ndim != values->shape.ndim)
        return bale_unlabelled(values);
    bale_labelled result = bale_labelled_mapped(call->in, array, values, call->entry->routine.name);
    for (int axis = 0; axis < shape->ndim; axis++)
        if (axis == changed || shape->length[axis] != values->shape.length[axis])
            bale_dispute_dim(call->in, &result, array->data.dims[axis]);
    bale_resample_coordinates(call, &result, array);
    return result;
}

/* The `count` distinct ones. Those of regions have no gaps, and others are tabulated if they can.
 */
static bale_array *keys_of(bale_builder *in, bale_array *labels, int64_t count) {
    const int64_t *range = count && bale_is_integer(labels->dtype)
                               ? bale_build_values(in, bale_build_extremes(in, labels), BALE_INT64)
                               : NULL;
    if (range && (bale_int128)range[1] - range[0] == count - 1)
        return bale_build_cast(
            in, BALE_WITH(in, add, bale_build_counter(in, count, 0, 1), range[0]), labels->dtype);
    if (range)
        return bale_build_groupby(in, "min", labels, labels, 0, (bale_reduce_request){0});
    bale_distinct unique = {0};
    bale_build_unique(in, &unique, labels);
    return unique.values;
}

/* As in xarray, the axis of the groups is named after their labels, which are its coordinate. */
static void name_groups(bale_invocation *call, bale_labelled *result, int axis) {
    bale_builder *in = call->in;
    const bale_named labels = operand_of(in, bale_parameter(call, "labels")).data;
    const bool is_free = labels.name && bale_find_dim(&result->data, labels.name) < 0 &&
                         !(result->data.name && strcmp(result->data.name, labels.name) == 0);
    const char *name = is_free ? labels.name : "group";
    if (!bale_build_ok(in) || !labels.values || bale_find_dim(&result->data, name) >= 0)
        return;
    bale_array *keys = keys_of(in, labels.values, result->data.values->shape.length[axis]);
    result->data.dims[axis] = name;
    if (bale_build_ok(in))
        bale_put_coordinate(in, result, &(bale_coordinate){{name, keys, {name}}});
}

/* Labels of several dimensions have turned as many axes into one. */
static bale_labelled grouped(bale_invocation *call, const bale_labelled *array,
                             bale_array *values) {
    bale_builder *in = call->in;
    const int axis = axis_of(call, array),
              lost = array->data.values->shape.ndim - values->shape.ndim;
    const char *reduction = bale_get_text(call, "reduction");
    if (!lost) {
        bale_labelled result = bale_labelled_aggregated(in, array, values, axis, reduction);
        bale_dispute_dim(in, &result, array->data.dims[axis]);
        return result;
    }
    const bale_axes axes = bale_all_axes(lost + 1) << axis;
    bale_labelled result = bale_labelled_reduced(
        in, array, bale_build_squeeze(in, array->data.values, axes), axes, reduction);
    memmove(result.data.dims + axis + 1, result.data.dims + axis,
            (size_t)(values->shape.ndim - axis - 1) * sizeof *result.data.dims);
    result.data.dims[axis] = NULL;
    result.data.values = values;
    if (bale_has_dims(array))
        name_groups(call, &result, axis);
    return result;
}

static bale_labelled reduced(bale_invocation *call, const bale_labelled *array,
                             bale_array *values) {
    bale_builder *in = call->in;
    const bale_extents *shape = &array->data.values->shape;
    for (int i = 0; i < 2; i++) {
        const bale_labelled both[] = {
            *array, operand_of(in, bale_parameter(call, i ? "where" : "weights"))};
        if (both[1].count && (i || bale_shape_equal(&both[1].data.values->shape, shape)))
            bale_shared_labels(in, both, 2, shape, -1); /* which refuses another grid */
    }
    return bale_labelled_reduced_by_position(
        in, array, values, shape->ndim ? bale_get_axes(NULL, call, "axis", shape->ndim) : 0,
        bale_get_flag(call, "keepdims"), call->entry->routine.name);
}

static bale_labelled taken(bale_invocation *call, const bale_labelled *array, bale_array *values) {
    const int axis = axis_of(call, array);
    bale_index key[BALE_MAX_DIMS] = {{0}};
    bale_array *index = bale_get_array(call, "indices");
    if (axis < 0 || index->shape.ndim > 1)
        return bale_unlabelled(values);
    if (!bale_is_integer(index->dtype) || strcmp(bale_get_text(call, "mode"), "raise") != 0)
        return same_axes(call, array, values, axis);
    key[axis] = (bale_index){BALE_INDEX_ARRAY, .array = index};
    return bale_labelled_selected(call->in, array, values, key, axis + 1, true);
}

static bale_array *roll(bale_builder *in, bale_array *array, int axis, const void *shift) {
    return bale_build_ok(in) ? bale_build_roll(in, array, axis, *(const int64_t *)shift) : array;
}

static bale_labelled rolled(bale_invocation *call, const bale_labelled *array, bale_array *values) {
    int64_t shifts[BALE_MAX_DIMS];
    if ((!bale_is_given(call, "axis") && values->shape.ndim != 1) ||
        !bale_get_shifts(shifts, call, &values->shape))
        return bale_unlabelled(values);
    bale_labelled result = *array;
    result.data.values = values;
    for (int axis = 0; axis < values->shape.ndim; axis++)
        if (shifts[axis])
            result = bale_labelled_moved(call->in, &result, values, axis, roll, &shifts[axis]);
    return result;
}

/* The parts are a list, or else the first two arguments. They must have all the result's axes. */
static bale_labelled joined(bale_invocation *call, bale_array *values, bool stacks) {
    bale_builder *in = call->in;
    const bale_argument *first = call->parameters;
    const bool listed = !bale_is_given(call, "values");
    if (listed && first->type != BALE_ARGUMENT_LIST)
        return bale_unlabelled(values);
    const int64_t count = listed ? first->count : 2;
    const int ndim = values->shape.ndim;
    bale_labelled *parts = bale_build_memory(in, count, sizeof *parts);
    int axis = bale_is_given(call, "axis") ? bale_get_axis(call, "axis", ndim) : -1;
    for (int64_t i = 0; parts && i < count; i++) {
        parts[i] = operand_of(in, listed ? &first->items[i] : &first[i]);
        const bale_array *part = parts[i].data.values;
        if (!part || part->shape.ndim != ndim - stacks)
            return bale_unlabelled(values);
        for (int own = 0; axis < 0 && own < ndim; own++)
            axis = part->shape.length[own] != values->shape.length[own] ? own : -1;
    }
    return axis < 0 ? bale_unlabelled(values)
                    : bale_labelled_joined(in, parts, count, values, axis, stacks);
}

static bale_labelled by_rule(bale_invocation *call, bale_array *values) {
    const bale_label_rule rule = call->entry->labels;
    if (rule == BALE_LABELS_ELEMENTWISE)
        return bale_label_elementwise(call->in, call->parameters, call->count, values,
                                      call->entry->routine.name);
    if (rule == BALE_LABELS_JOINED || rule == BALE_LABELS_STACKED)
        return joined(call, values, rule == BALE_LABELS_STACKED);
    const bale_labelled array =
        operand_of(call->in, bale_parameter(call, bale_is_given(call, "a") ? "a" : NULL));
    if (!array.data.values || !bale_build_ok(call->in))
        return bale_unlabelled(values);
    return rule == BALE_LABELS_REDUCED   ? reduced(call, &array, values)
           : rule == BALE_LABELS_GROUPED ? grouped(call, &array, values)
           : rule == BALE_LABELS_TAKEN   ? taken(call, &array, values)
           : rule == BALE_LABELS_ROLLED
               ? rolled(call, &array, values)
               : same_axes(call, &array, values,
                           rule == BALE_LABELS_OTHER_AXES ? axis_of(call, &array) : -1);
}

bale_array *bale_call_with_labels(bale_invocation *call, bale_state *state) {
    bale_builder *in = call->in;
    const bale_label_rule rule = call->entry->labels;
    const bool known = rule && bale_arguments_may_have_labels(call->parameters, call->count);
    bale_argument given[BALE_MAX_PARAMETERS];
    if (known && rule == BALE_LABELS_ELEMENTWISE)
        line_up(call);
    if (known) /* the call may put the dense form of text in the place of its handle */
        memcpy(given, call->parameters, sizeof given);
    bale_array *values = bale_call_entry(call);
    if (known)
        memcpy(call->parameters, given, sizeof given);
    bale_array *first =
        !values && rule == BALE_LABELS_SAME_AXES && call->result_count ? *call->results : values;
    if (rule && first && bale_build_ok(in) &&
        (known || bale_arguments_may_have_labels(call->parameters, call->count))) {
        const bale_labelled result = by_rule(call, first);
        *state = bale_labelled_state(in, &result);
    }
    return values;
}
