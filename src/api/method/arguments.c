/* Turning arguments into what a method needs. */
#include "api/method/method.h"

void bale_name_all_axes(bale_builder *in, bale_named *named) {
    for (int axis = 0; axis < named->values->shape.ndim; axis++)
        if (!named->dims[axis])
            named->dims[axis] = bale_build_format(in, "dim_%d", axis);
}

bale_labelled bale_as_labelled(bale_builder *in, const bale_argument *argument) {
    if (argument->type == BALE_ARGUMENT_ARRAY && argument->array &&
        argument->array->context == in->context && bale_build_ok(in))
        return bale_labelled_of(in, argument->array);
    return bale_unlabelled(bale_as_operand(in, argument));
}

bale_labelled bale_get_labelled(bale_invocation *call, const char *name) {
    return bale_as_labelled(call->in, bale_parameter(call, name));
}

bale_argument bale_labelled_argument(bale_builder *in, const bale_labelled *array) {
    return (bale_argument){BALE_ARGUMENT_ARRAY, .array = bale_build_handle(in, array)};
}

bale_argument bale_get_mapping(bale_invocation *call, const char *name) {
    const bale_argument *given = bale_parameter(call, name),
                        *keywords = bale_parameter(call, BALE_OTHER_KEYWORDS);
    bale_argument mapping = given->type == BALE_ARGUMENT_NONE ? *keywords : *given;
    if (given->type != BALE_ARGUMENT_NONE && given->type != BALE_ARGUMENT_DICT)
        BALE_REFUSE(call->in, BALE_ERROR_TYPE, "'%s' must be a dict", name);
    if (given->type == BALE_ARGUMENT_DICT && keywords->count)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "give a dict or keywords, not both");
    for (int64_t i = 0; bale_build_ok(call->in) && i < mapping.count; i++)
        if (!mapping.items[i].name)
            BALE_REFUSE(call->in, BALE_ERROR_TYPE, "each item of a dict needs a name");
    mapping.type = BALE_ARGUMENT_DICT;
    mapping.count = bale_build_ok(call->in) ? mapping.count : 0;
    return mapping;
}

const char **bale_get_names(int64_t *count, bale_invocation *call, const char *name) {
    const bale_argument *given = bale_parameter(call, name);
    const bool several = given->type == BALE_ARGUMENT_LIST;
    const bale_argument *items = several ? given->items : given;
    *count = several ? given->count : 1;
    const char **names = bale_build_memory(call->in, *count, sizeof *names);
    for (int64_t i = 0; names && i < *count; i++) {
        names[i] = items[i].text;
        if (items[i].type != BALE_ARGUMENT_TEXT || !items[i].text)
            BALE_REFUSE(call->in, BALE_ERROR_TYPE, "'%s' must be a name or a list of names", name);
    }
    *count = bale_build_ok(call->in) ? *count : 0;
    return bale_build_ok(call->in) ? names : NULL;
}

int bale_get_dim(bale_invocation *call, const bale_labelled *array, const char *name) {
    return bale_require_dim(call->in, array, bale_get_text(call, name));
}

bale_axes bale_get_dims(bale_invocation *call, const bale_labelled *array, const char *name) {
    if (!bale_is_given(call, name) || bale_parameter(call, name)->type == BALE_ARGUMENT_ELLIPSIS)
        return bale_all_axes(array->data.values->shape.ndim);
    int64_t count;
    const char **names = bale_get_names(&count, call, name);
    bale_axes axes = 0;
    for (int64_t i = 0; i < count; i++) {
        const bale_axes axis = bale_axis_set(bale_require_dim(call->in, array, names[i]));
        if (axes & axis)
            BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the dimension '%.100s' is given twice",
                        names[i]);
        axes |= axis;
    }
    return bale_build_ok(call->in) ? axes : 0;
}

bale_coordinate bale_plain_coordinate(const char *name, bale_array *values, const char *dim) {
    return (bale_coordinate){{name, values, {dim}}};
}
