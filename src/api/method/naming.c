/* The methods that change labels alone: names, coordinates and attributes. */
#include "api/method/naming.h"

#include "base/number.h"
#include "label/times.h"

#include <json-c/json.h>

static const char *renamed(const bale_argument *names, const char *name) {
    for (int64_t i = 0; name && i < names->count; i++)
        if (strcmp(names->items[i].name, name) == 0)
            return names->items[i].text;
    return name;
}

static void rename_dims(bale_builder *in, bale_named *named, const bale_argument *names) {
    for (int axis = 0; named->values && axis < named->values->shape.ndim; axis++) {
        named->dims[axis] = renamed(names, named->dims[axis]);
        for (int other = 0; named->dims[axis] && other < axis; other++)
            if (named->dims[other] && strcmp(named->dims[other], named->dims[axis]) == 0)
                BALE_REFUSE(in, BALE_ERROR_VALUE, "two dimensions would be called '%.100s'",
                            named->dims[axis]);
    }
}

/* `names` has text for dimensions, and with `coordinates_too` for coordinates. */
static bale_labelled with_names(bale_builder *in, const bale_labelled *array,
                                const bale_argument *names, bool coordinates_too) {
    bale_labelled result = *array;
    for (int64_t i = 0; i < names->count; i++) {
        const bale_argument *item = &names->items[i];
        if (item->type != BALE_ARGUMENT_TEXT || !item->text || !*item->text)
            BALE_REFUSE(in, BALE_ERROR_TYPE, "'%.100s' needs a name", item->name);
        /* A file of one variable stands for that, so `ds.rename(t="tas")` comes here. */
        if (coordinates_too && !bale_has_item(array, item->name) && array->data.name &&
            strcmp(array->data.name, item->name) == 0)
            result.data.name = item->text;
        else if (!coordinates_too || !bale_find_coordinate(array, item->name))
            bale_require_dim(in, array, item->name);
    }
    if (!bale_build_ok(in))
        return result;
    rename_dims(in, &result.data, names);
    result.count = 0;
    for (int i = 0; i < array->count; i++) {
        bale_coordinate each = array->coordinates[i];
        rename_dims(in, &each.named, names);
        rename_dims(in, &each.bounds, names);
        each.named.name = coordinates_too ? renamed(names, each.named.name) : each.named.name;
        if (bale_find_coordinate(&result, each.named.name))
            BALE_REFUSE(in, BALE_ERROR_VALUE, "two coordinates would be called '%.100s'",
                        each.named.name);
        bale_put_coordinate(in, &result, &each);
    }
    return result;
}

static bale_term rename_any(bale_invocation *call, const bale_term *self) {
    const bale_argument *first = bale_parameter(call, NULL);
    const bale_argument names = first->type == BALE_ARGUMENT_TEXT
                                    ? *bale_parameter(call, BALE_OTHER_KEYWORDS)
                                    : bale_get_mapping(call, first->name);
    bale_labelled result = self->array;
    if (names.count) {
        bale_name_all_axes(call->in, &result.data);
        result = with_names(call->in, &result, &names, true);
    }
    if (first->type == BALE_ARGUMENT_TEXT)
        result.data.name = bale_get_text(call, first->name);
    else if (first->type == BALE_ARGUMENT_NONE && !names.count)
        result.data.name = NULL;
    return (bale_term){result};
}

static bale_term swap_dims(bale_invocation *call, const bale_term *self) {
    const bale_argument names = bale_get_mapping(call, "dims_dict");
    const bale_labelled result = with_names(call->in, &self->array, &names, false);
    for (int64_t i = 0; bale_build_ok(call->in) && i < names.count; i++) {
        const char *name = names.items[i].text;
        if (bale_find_coordinate(&result, name) &&
            !bale_index_of(&result, bale_find_dim(&result.data, name)))
            BALE_REFUSE(call->in, BALE_ERROR_VALUE, "'%.100s' does not lie along '%.100s' alone",
                        name, names.items[i].name);
    }
    return (bale_term){result};
}

/* Null after a failure. */
static json_object *as_json(bale_builder *in, const bale_argument *value, int depth) {
    json_object *made = NULL;
    const bale_number number = value->number;
    if (value->type == BALE_ARGUMENT_TEXT && value->text)
        made = json_object_new_string(value->text);
    else if (value->type == BALE_ARGUMENT_LIST && depth == 0)
        made = json_object_new_array();
    else if (value->type != BALE_ARGUMENT_NUMBER || number.type == BALE_NUMBER_COMPLEX ||
             number.type == BALE_NUMBER_HUGE)
        BALE_REFUSE(in, BALE_ERROR_TYPE, "an attribute is text, a real number or a list of those");
    else
        made = number.type == BALE_NUMBER_FLOAT  ? json_object_new_double(number.f)
               : number.type == BALE_NUMBER_BOOL ? json_object_new_boolean(number.i != 0)
               : number.type == BALE_NUMBER_UINT ? json_object_new_uint64(number.u)
                                                 : json_object_new_int64(number.i);
    if (!made)
        BALE_REFUSE(in, BALE_ERROR_MEMORY, "out of memory");
    for (int64_t i = 0; value->type == BALE_ARGUMENT_LIST && bale_build_ok(in) && i < value->count;
         i++) {
        json_object *item = as_json(in, &value->items[i], depth + 1);
        if (item && json_object_array_add(made, item) != 0) {
            json_object_put(item);
            BALE_REFUSE(in, BALE_ERROR_MEMORY, "out of memory");
        }
    }
    if (bale_build_ok(in))
        return made;
    json_object_put(made);
    return NULL;
}

bool bale_is_encoding(const char *name) {
    static const char *const names[] = {"coordinates", "bounds", "grid_mapping",
                                        BALE_DIMENSION_NAMES, BALE_ATTRIBUTE_TYPES};
    for (int i = 0; i < BALE_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

bale_attributes *bale_with_attributes(bale_builder *in, bale_attributes *attributes,
                                      const bale_argument *dict) {
    for (int64_t i = 0; bale_build_ok(in) && i < dict->count; i++) {
        const bale_argument *item = &dict->items[i];
        if (bale_is_encoding(item->name))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "'%s' follows from the labels, and is set when they are saved", item->name);
        attributes = bale_with_attribute(in, attributes, item->name, as_json(in, item, 0));
    }
    return attributes;
}

static bale_term assign_attrs(bale_invocation *call, const bale_term *self) {
    bale_term result = *self;
    const bale_argument dict = bale_get_mapping(call, "attrs");
    result.array.data.attributes =
        bale_with_attributes(call->in, self->array.data.attributes, &dict);
    return result;
}

static bale_term drop_attrs(bale_invocation *call, const bale_term *self) {
    bale_term result = *self;
    result.array.data.attributes = NULL;
    for (int i = 0; bale_get_flag(call, "deep") && i < self->array.count; i++) {
        bale_coordinate each = self->array.coordinates[i];
        /* The attributes of these are their meaning, which xarray keeps elsewhere. */
        if (bale_holds_times(call->in, &each.named) ||
            bale_role_of(call->in, &each.named) == BALE_ROLE_PROJECTION)
            continue;
        each.named.attributes = NULL;
        bale_put_coordinate(call->in, &result.array, &each);
    }
    return result;
}

/* `(dims, values)` or `(dims, values, attrs)`. */
static bool is_variable(const bale_argument *value) {
    return value->type == BALE_ARGUMENT_LIST && (value->count == 2 || value->count == 3) &&
           (value->items[1].type == BALE_ARGUMENT_LIST ||
            value->items[1].type == BALE_ARGUMENT_ARRAY) &&
           (value->items->type == BALE_ARGUMENT_TEXT ||
            (value->items->type == BALE_ARGUMENT_LIST && value->items->count &&
             value->items->items->type == BALE_ARGUMENT_TEXT));
}

void bale_set_dims(bale_builder *in, bale_named *named, const bale_argument *dims) {
    const bool several = dims->type == BALE_ARGUMENT_LIST;
    const bale_argument *items = several ? dims->items : dims;
    const int ndim = named->values->shape.ndim;
    if ((several ? dims->count : 1) != ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "values of %d dimensions need as many names", ndim);
    for (int axis = 0; bale_build_ok(in) && axis < ndim; axis++) {
        named->dims[axis] = items[axis].text;
        if (items[axis].type != BALE_ARGUMENT_TEXT || !items[axis].text)
            BALE_REFUSE(in, BALE_ERROR_TYPE, "a dimension's name must be text");
    }
    if (bale_build_ok(in))
        rename_dims(in, named, &(bale_argument){0});
}

static bale_named variable_of(bale_builder *in, const bale_argument *item) {
    bale_named named = {0};
    if (is_variable(item)) {
        named.values = bale_as_array(in, &item->items[1], false);
        bale_set_dims(in, &named, item->items);
        if (item->count == 3 && item->items[2].type != BALE_ARGUMENT_DICT)
            BALE_REFUSE(in, BALE_ERROR_TYPE, "the attributes of '%.100s' must be a dict",
                        item->name);
        if (item->count == 3)
            named.attributes = bale_with_attributes(in, NULL, &item->items[2]);
    } else if (item->type == BALE_ARGUMENT_ARRAY) {
        named = bale_as_labelled(in, item).data;
    } else {
        named.values = bale_as_array(in, item, false);
    }
    named.name = item->name;
    if (named.values->shape.ndim == 1 && !named.dims[0])
        named.dims[0] = item->name;
    return named;
}

void bale_assign_coordinate(bale_builder *in, bale_labelled *array, const bale_argument *item) {
    const bale_coordinate made = {variable_of(in, item)};
    const bale_extents *shape = &made.named.values->shape;
    for (int i = 0; bale_build_ok(in) && i < shape->ndim; i++) {
        if (!made.named.dims[i])
            BALE_REFUSE(in, BALE_ERROR_VALUE, "give '%.100s' as (dimensions, values)", item->name);
        const int axis = bale_build_ok(in) ? bale_require_dim(in, array, made.named.dims[i]) : 0;
        if (bale_build_ok(in) && shape->length[i] != array->data.values->shape.length[axis])
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "'%.100s' has %lld values along '%.100s', which has a length of %lld",
                        item->name, (long long)shape->length[i], made.named.dims[i],
                        (long long)array->data.values->shape.length[axis]);
    }
    if (bale_build_ok(in) && bale_find_dim(&array->data, item->name) >= 0 &&
        (shape->ndim != 1 || strcmp(made.named.dims[0], item->name) != 0))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.100s' must lie along the dimension of its name",
                    item->name);
    bale_put_coordinate(in, array, &made);
}

static bale_term assign_coords(bale_invocation *call, const bale_term *self) {
    bale_term result = *self;
    const bale_argument dict = bale_get_mapping(call, "coords");
    for (int64_t i = 0; i < dict.count; i++)
        bale_assign_coordinate(call->in, &result.array, &dict.items[i]);
    return result;
}

static bale_term drop_vars(bale_invocation *call, const bale_term *self) {
    bale_term result = *self;
    int64_t count;
    const char **names = bale_get_names(&count, call, "names");
    const bool raises = bale_get_choice(call, "errors", (const char *[]){"ignore", "raise"}, 2);
    for (int64_t i = 0; i < count; i++) {
        if (raises)
            bale_require_coordinate(call->in, &self->array, names[i]);
        bale_drop_coordinate(call->in, &result.array, names[i]);
    }
    return result;
}

static bale_term reset_coords(bale_invocation *call, const bale_term *self) {
    if (!bale_get_flag(call, "drop"))
        BALE_REFUSE(call->in, BALE_ERROR_UNSUPPORTED, "it needs drop=True");
    int64_t count = self->array.count;
    const char **names =
        bale_is_given(call, "names") ? bale_get_names(&count, call, "names") : NULL;
    bale_term result = *self;
    for (int64_t i = 0; bale_build_ok(call->in) && i < count; i++) {
        const char *name = names ? names[i] : self->array.coordinates[i].named.name;
        if (bale_find_dim(&self->array.data, name) < 0 &&
            bale_require_coordinate(call->in, &self->array, name))
            bale_drop_coordinate(call->in, &result.array, name);
        else if (names)
            BALE_REFUSE(call->in, BALE_ERROR_VALUE, "'%.100s' is a dimension; see drop_vars", name);
    }
    return result;
}

/* Lines from a notebook have these, and the plan decides what is kept in memory. */
static bale_term unchanged(bale_invocation *call, const bale_term *self) {
    (void)call;
    return *self;
}

const bale_method_row bale_naming_methods[] = {
    {{"rename", "new_name_or_name_dict=None, **names"}, rename_any, .nameless = true},
    {{"swap_dims", "dims_dict=None, **dims"}, swap_dims},
    {{"assign_attrs", "attrs=None, /, **kwargs"}, assign_attrs, .nameless = true},
    {{"drop_attrs", "*, deep=True"}, drop_attrs, .nameless = true},
    {{"assign_coords", "coords=None, **kwargs"}, assign_coords},
    {{"drop_vars", "names, *, errors='raise'"}, drop_vars},
    {{"reset_coords", "names=None, drop=False"}, reset_coords},
    {{"copy", "deep=True"}, unchanged, .nameless = true},
    {{"load", ""}, unchanged, .nameless = true},
    {{"compute", ""}, unchanged, .nameless = true},
    {{NULL}}};
