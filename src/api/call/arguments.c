/* Turning arguments into what a function needs. */
#include "api/call/call.h"
#include "array/constant.h"
#include "base/number.h"
#include "base/text.h"
#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

#include <limits.h>

static bale_array *wrong(bale_builder *in, const bale_argument *argument, const char *wanted) {
    if (!argument->name)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "expected %s", wanted);
    return BALE_REFUSE(in, BALE_ERROR_TYPE, "'%s' must be %s", argument->name, wanted);
}

static bale_array *strong(bale_builder *in, bale_array *array) {
    const bale_number *weak = bale_weak_number(array);
    return weak ? bale_build_cast(in, array, bale_number_dtype(*weak)) : array;
}

static bale_array *from_list(bale_builder *in, const bale_argument *list, int depth) {
    const bale_dtype *dtype = list->count ? BALE_BOOL : BALE_FLOAT64;
    for (int64_t i = 0; dtype && i < list->count; i++)
        dtype = list->items[i].type == BALE_ARGUMENT_NUMBER
                    ? bale_promote(dtype, bale_number_dtype(list->items[i].number))
                    : NULL;
    bale_array **layers = bale_build_memory(in, list->count, sizeof(bale_value));
    if (!layers || !bale_build_allows(in, depth))
        return bale_build_nothing(in);
    for (int64_t i = 0; i < list->count; i++) {
        const bale_argument *item = &list->items[i];
        bale_value value;
        if (!dtype)
            layers[i] = item->type == BALE_ARGUMENT_LIST
                            ? from_list(in, item, depth + 1)
                            : bale_build_unpacked(in, bale_as_array(in, item, false));
        else if (BALE_STEP(in, bale_number_store(&value, item->number, dtype, in->error)))
            memcpy((uint8_t *)layers + i * dtype->size, &value, (size_t)dtype->size);
    }
    return dtype ? bale_build_list(in, dtype, layers, list->count)
                 : bale_build_stack(in, layers, list->count, 0);
}

bale_array *bale_as_operand(bale_builder *in, const bale_argument *argument) {
    if (argument->type == BALE_ARGUMENT_NUMBER)
        return bale_build_number(in, argument->number);
    if (argument->type == BALE_ARGUMENT_LIST)
        return from_list(in, argument, 1);
    if (argument->type == BALE_ARGUMENT_TEXT && argument->text)
        return bale_build_string(in, argument->text);
    if (argument->type != BALE_ARGUMENT_ARRAY || !argument->array)
        return wrong(in, argument, "an array or a number");
    if (argument->array->context != in->context)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the operands belong to different contexts");
    return bale_build_snapshot(in, argument->array);
}

bale_array *bale_as_array(bale_builder *in, const bale_argument *argument, bool live) {
    if (live && argument->type == BALE_ARGUMENT_ARRAY && argument->array &&
        argument->array->context == in->context)
        return bale_build_pinned(in, argument->array);
    bale_array *array = strong(in, bale_as_operand(in, argument));
    return live ? bale_build_pinned(in, array) : array;
}

bale_array *bale_get_array(bale_invocation *call, const char *name) {
    return bale_as_array(call->in, bale_parameter(call, name),
                         call->entry->flags & BALE_GIVES_VIEWS);
}

bale_array *bale_get_optional(bale_invocation *call, const char *name) {
    return bale_is_given(call, name) ? bale_get_array(call, name) : NULL;
}

bale_array *bale_get_operand(bale_invocation *call, const char *name) {
    return bale_is_given(call, name) ? bale_as_operand(call->in, bale_parameter(call, name)) : NULL;
}

bale_array **bale_get_arrays(int64_t *count, bale_invocation *call, const char *name) {
    bale_builder *in = call->in;
    const bale_argument *list = bale_parameter(call, name);
    bale_array *whole = list->type == BALE_ARGUMENT_LIST ? NULL : bale_get_array(call, name);
    if (whole && whole->shape.ndim == 0)
        wrong(in, list, "a sequence of arrays");
    *count = whole ? whole->shape.length[0] : list->count;
    bale_array **arrays = bale_build_memory(in, *count, sizeof *arrays);
    for (int64_t i = 0; arrays && i < *count; i++)
        arrays[i] = whole
                        ? bale_build_squeeze(in, bale_build_range(in, whole, 0, i, i + 1), 1)
                        : bale_as_array(in, &list->items[i], call->entry->flags & BALE_GIVES_VIEWS);
    return bale_build_ok(in) ? arrays : NULL;
}

bale_number bale_as_number(bale_builder *in, const bale_argument *argument) {
    if (argument->type == BALE_ARGUMENT_NUMBER)
        return argument->number;
    bale_value value;
    bale_array *array =
        argument->type == BALE_ARGUMENT_ARRAY ? bale_as_operand(in, argument) : NULL;
    if (!array || array->shape.ndim || !bale_is_number(array->dtype))
        wrong(in, argument, "a single number");
    return array && bale_build_read(in, &value, array) ? bale_number_load(array->dtype, &value)
                                                       : bale_int(0);
}

int64_t bale_as_integer(bale_builder *in, const bale_argument *argument) {
    const bale_number number = bale_as_number(in, argument);
    if (number.type == BALE_NUMBER_FLOAT || number.type == BALE_NUMBER_COMPLEX)
        wrong(in, argument, "an integer");
    const int outside = bale_number_outside(number, BALE_INT64);
    return !bale_build_ok(in) ? 0 : outside ? outside * INT64_MAX : bale_max(number.i, -INT64_MAX);
}

bale_index bale_as_range(bale_builder *in, const bale_argument *slice) {
    int64_t parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = i >= slice->count || slice->items[i].type == BALE_ARGUMENT_NONE
                       ? BALE_OMITTED
                       : bale_as_integer(in, &slice->items[i]);
    if (!parts[2])
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the step of a slice cannot be zero");
    return (bale_index){BALE_INDEX_RANGE, parts[0], parts[1], parts[2]};
}

bale_number bale_get_number(bale_invocation *call, const char *name) {
    return bale_as_number(call->in, bale_parameter(call, name));
}
int64_t bale_get_integer(bale_invocation *call, const char *name) {
    return bale_as_integer(call->in, bale_parameter(call, name));
}

bool bale_get_flag(bale_invocation *call, const char *name) {
    return bale_is_given(call, name) && bale_number_value(bale_get_number(call, name)) != 0;
}

const char *bale_get_text(bale_invocation *call, const char *name) {
    const bale_argument *argument = bale_parameter(call, name);
    if (argument->type == BALE_ARGUMENT_TEXT && argument->text)
        return argument->text;
    wrong(call->in, argument, "a name");
    return "";
}

int bale_get_choice(bale_invocation *call, const char *name, const char *const *choices,
                    int count) {
    const char *text = bale_get_text(call, name);
    int choice = 0;
    return BALE_STEP(call->in,
                     bale_parse_choice(&choice, text, choices, count, name, call->in->error))
               ? choice
               : 0;
}

const bale_dtype *bale_get_dtype(bale_invocation *call, const char *name) {
    if (!bale_is_given(call, name))
        return NULL;
    const char *text = bale_get_text(call, name);
    const bale_dtype *dtype = NULL;
    return BALE_STEP(call->in, bale_parse_dtype(&dtype, text, call->in->error)) ? dtype
                                                                                : BALE_INT64;
}

int64_t *bale_get_integers(int64_t *count, bale_invocation *call, const char *name) {
    bale_builder *in = call->in;
    const bale_argument *argument = bale_parameter(call, name);
    if (argument->type == BALE_ARGUMENT_ARRAY) {
        bale_array *array = bale_as_array(in, argument, false);
        *count = bale_array_size(array);
        if (array->shape.ndim > 1 || (!bale_is_integer(array->dtype) && *count))
            wrong(in, argument, "an integer or a list of integers");
        return bale_build_values(in, array, BALE_INT64);
    }
    const bool several = argument->type == BALE_ARGUMENT_LIST;
    *count = several ? argument->count : 1;
    int64_t *integers = bale_build_memory(in, *count, sizeof *integers);
    for (int64_t i = 0; integers && i < *count; i++)
        integers[i] = bale_as_integer(in, several ? &argument->items[i] : argument);
    return bale_build_ok(in) ? integers : NULL;
}

bale_extents bale_get_extents(bale_invocation *call, const char *name) {
    int64_t count;
    const int64_t *lengths = bale_get_integers(&count, call, name);
    bale_extents extents = {0};
    if (lengths && bale_build_allows(call->in, count))
        memcpy(extents.length, lengths, (size_t)(extents.ndim = (int)count) * sizeof *lengths);
    return extents;
}

static int narrowed(int64_t axis) { return (int)bale_clamp(axis, INT_MIN, INT_MAX); }

int bale_get_axis(bale_invocation *call, const char *name, int ndim) {
    int axis = narrowed(bale_get_integer(call, name));
    return BALE_STEP(call->in, bale_axis_resolve(&axis, ndim, call->in->error)) ? axis : 0;
}

bale_axes bale_get_axes(int *list, bale_invocation *call, const char *name, int ndim) {
    if (!bale_is_given(call, name)) {
        for (int axis = 0; list && axis < ndim; axis++)
            list[axis] = axis;
        return bale_all_axes(ndim);
    }
    bale_axes axes = 0;
    int64_t count;
    const int64_t *given = bale_get_integers(&count, call, name);
    for (int64_t i = 0; given && i < count; i++) {
        int axis = narrowed(given[i]);
        if (BALE_STEP(call->in, bale_axes_add(&axes, &axis, ndim, call->in->error)) && list)
            list[i] = axis;
    }
    return axes;
}

int bale_get_axis_or_flatten(bale_invocation *call, bale_array **array) {
    if (!bale_is_given(call, "axis") || (*array)->shape.ndim == 0)
        *array = bale_build_ravel(call->in, *array);
    return bale_is_given(call, "axis") ? bale_get_axis(call, "axis", (*array)->shape.ndim) : 0;
}
