/* The methods that move, drop and add dimensions. */
#include "api/method/naming.h"

static bale_term transpose(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument *dims = bale_parameter(call, "dim");
    const int ndim = self->array.data.values->shape.ndim;
    const bool raises =
        bale_get_choice(call, "missing_dims", (const char *[]){"ignore", "raise"}, 2);
    int order[BALE_MAX_DIMS], count = 0, gap = -1;
    bale_axes named = 0;
    for (const bale_argument *item = dims->items; item && item < dims->items + dims->count;
         item++) {
        if (item->type == BALE_ARGUMENT_ELLIPSIS && gap < 0) {
            gap = count;
        } else if (item->type != BALE_ARGUMENT_TEXT || !item->text) {
            BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes names of dimensions, and `...` once");
        } else if (raises || bale_find_dim(&self->array.data, item->text) >= 0) {
            const int axis = bale_require_dim(in, &self->array, item->text);
            if (named & bale_axis_set(axis))
                BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.100s' is given twice", item->text);
            else
                order[count++] = axis;
            named |= bale_axis_set(axis);
        }
    }
    if (dims->count && gap < 0 && count < ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "name all dimensions, or put `...` for the others");
    if (!bale_build_ok(in))
        return *self;
    if (gap >= 0)
        memmove(order + gap + ndim - count, order + gap, (size_t)(count - gap) * sizeof *order);
    for (int axis = 0; axis < ndim; axis++)
        if (!(named & bale_axis_set(axis)))
            order[dims->count ? gap++ : ndim - 1 - axis] = axis;
    return (bale_term){bale_labelled_permute(in, &self->array, order)};
}

static bale_term squeeze(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_extents *shape = &self->array.data.values->shape;
    const bale_axes axes = bale_get_dims(call, &self->array, "dim");
    bale_labelled result = self->array;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        const char *dim = self->array.data.dims[axis];
        if (axes & bale_axis_set(axis) && shape->length[axis] == 1)
            result = bale_labelled_at(in, &result, axis, 0);
        else if (axes & bale_axis_set(axis) && bale_is_given(call, "dim"))
            BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.100s' has a length of %lld", dim,
                        (long long)shape->length[axis]);
    }
    for (int i = 0; bale_get_flag(call, "drop") && i < self->array.count; i++) {
        const bale_named *before = &self->array.coordinates[i].named;
        const bale_coordinate *after = bale_find_coordinate(&result, before->name);
        if (after && before->values->shape.ndim && !after->named.values->shape.ndim)
            bale_drop_coordinate(in, &result, before->name);
    }
    return (bale_term){result};
}

static bale_named expanded(bale_builder *in, const bale_named *named, const char *dim, int axis,
                           int64_t length) {
    bale_named result = *named;
    if (!named->values || !bale_build_allows(in, named->values->shape.ndim + 1))
        return result;
    result.values = bale_build_expand(in, named->values, bale_axis_set(axis));
    bale_extents shape = result.values->shape;
    shape.length[axis] = length;
    result.values = length == 1 ? result.values : bale_build_broadcast(in, result.values, &shape);
    memcpy(result.dims + axis + 1, named->dims + axis,
           (size_t)(named->values->shape.ndim - axis) * sizeof *result.dims);
    result.dims[axis] = dim;
    return result;
}

bale_coordinate bale_coordinate_along(bale_builder *in, const bale_coordinate *scalar,
                                      const char *dim, int64_t length) {
    return (bale_coordinate){expanded(in, &scalar->named, dim, 0, length),
                             expanded(in, &scalar->bounds, dim, 0, length)};
}

bale_labelled bale_with_dim(bale_builder *in, const bale_labelled *array, const char *dim, int axis,
                            int64_t length) {
    bale_labelled result = *array;
    const bale_coordinate *scalar = bale_find_coordinate(array, dim);
    if (bale_find_dim(&array->data, dim) >= 0 || (scalar && scalar->named.values->shape.ndim))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "there is a dimension or coordinate '%.100s' already",
                    dim);
    if (length < 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a length cannot be negative");
    result.data = expanded(in, &array->data, dim, axis, length);
    if (scalar) {
        const bale_coordinate index = bale_coordinate_along(in, scalar, dim, length);
        bale_put_coordinate(in, &result, &index);
    }
    return result;
}

/* Each new dimension, as an item with its name and its length or coordinate. */
static bale_argument new_dims(bale_invocation *call) {
    const bale_argument_type type = bale_parameter(call, "dim")->type;
    if ((type != BALE_ARGUMENT_TEXT && type != BALE_ARGUMENT_LIST) ||
        bale_parameter(call, BALE_OTHER_KEYWORDS)->count)
        return bale_get_mapping(call, "dim");
    int64_t count;
    const char **names = bale_get_names(&count, call, "dim");
    bale_argument *items = bale_build_memory(call->in, count, sizeof *items);
    for (int64_t i = 0; items && i < count; i++)
        items[i] = (bale_argument){BALE_ARGUMENT_NUMBER, names[i], .number = bale_int(1)};
    return (bale_argument){BALE_ARGUMENT_DICT, .items = items, .count = items ? count : 0};
}

static bale_term expand_dims(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument dims = new_dims(call);
    bale_labelled result = self->array;
    if (!bale_build_allows(in, result.data.values->shape.ndim + dims.count))
        return *self;
    const int ndim = result.data.values->shape.ndim + (int)dims.count;
    int places[BALE_MAX_DIMS];
    const bale_axes axes = bale_get_axes(places, call, "axis", ndim);
    if (bale_is_given(call, "axis") && __builtin_popcount(axes) != dims.count)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'axis' must have a place for each new dimension");
    for (int axis = 0; axis < ndim; axis++) {
        for (int i = 0; bale_build_ok(in) && i < dims.count; i++) {
            const bale_argument *item = &dims.items[i];
            if (places[i] != axis)
                continue;
            const bool counted = item->type == BALE_ARGUMENT_NUMBER;
            bale_array *labels = counted ? NULL : bale_as_array(in, item, false);
            result = bale_with_dim(in, &result, item->name, axis,
                                   counted ? bale_as_integer(in, item) : bale_array_size(labels));
            if (!counted)
                bale_assign_coordinate(in, &result, item);
        }
    }
    return (bale_term){result};
}

static bale_term broadcast_like(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    bale_labelled operands[] = {bale_get_labelled(call, "other"), self->array};
    bale_name_all_axes(in, &operands[0].data);
    bale_labelled result = bale_broadcast_by_name(in, operands, 2);
    const bale_array *both =
        BALE_BINARY(in, logical_and,
                    bale_build_full(in, BALE_BOOL, &operands[0].data.values->shape, bale_int(0)),
                    bale_build_full(in, BALE_BOOL, &operands[1].data.values->shape, bale_int(0)));
    const bale_labelled shared = result;
    for (int i = 0; i < shared.count; i++) {
        const char *name = shared.coordinates[i].named.name;
        if (!bale_find_coordinate(&self->array, name) && bale_find_dim(&shared.data, name) < 0)
            bale_drop_coordinate(in, &result, name);
    }
    result.data.values = bale_build_broadcast(in, operands[1].data.values, &both->shape);
    result.data.name = self->array.data.name;
    result.data.attributes = self->array.data.attributes;
    return (bale_term){result};
}

const bale_method_row bale_axis_methods[] = {
    {{"transpose", "*dim, missing_dims='raise'"}, transpose},
    {{"squeeze", "dim=None, drop=False"}, squeeze},
    {{"expand_dims", "dim=None, axis=None, **dims"}, expand_dims},
    {{"broadcast_like", "other"}, broadcast_like},
    {{NULL}}};
