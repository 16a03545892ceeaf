/* Binding methods and attributes. */
#include "api/expression/value.h"
#include "api/method/naming.h"

#include <json-c/json.h>

static const bale_method_row *find_member(bale_builder *in, const bale_class *type,
                                          const char *name, bool called) {
    const bale_method_row *row = bale_find_method(type, name);
    if (row && called != (row->routine.signature != NULL))
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    called ? "'%s' is an attribute, and takes no brackets"
                           : "'%s' is a method, and needs brackets",
                    name);
    return row;
}

bale_bound bale_bind_method(bale_binding *binding, const bale_syntax *node) {
    bale_builder *in = binding->in;
    const bale_syntax *first = &binding->expression->nodes[node->child[0]];
    const bale_term *term = binding->values[first->child[0]].term;
    const char *name = bale_bind_word(binding, &node->token);
    const bale_method_row *row = find_member(in, term ? term->type : NULL, name, true);
    if (!term && !row && !bale_is_callable(name))
        bale_refuse_method(in, NULL, name);
    if (!term && !row)
        return bale_bind_call(binding, node);
    const bale_argument list = bale_bind_list(binding, term ? first->child[1] : node->child[0]);
    if (!bale_build_ok(in))
        return (bale_bound){0};
    if (term)
        return bale_bound_term(in, bale_invoke(in, term, name, list.items, list.count));

    const bale_term self = {bale_any_is_labelled(list.items, 1)
                                ? bale_as_labelled(in, list.items)
                                : bale_unlabelled(bale_as_array(in, list.items, false))};
    const bale_overload which = bale_resolve_overload(in, row, &list, &self.array);
    if (which == BALE_MEANS_NUMPY)
        return bale_bind_function(in, name, list.items, list.count);
    bale_term result = bale_invoke(in, &self, name, list.items + 1, list.count - 1);
    if (which == BALE_MEANS_EITHER && self.array.spelling != BALE_BY_NAME)
        result.array.spelling = BALE_BY_POSITION;
    return bale_bound_term(in, result);
}

static bale_argument integer(const char *name, int64_t value) {
    return (bale_argument){BALE_ARGUMENT_NUMBER, name, .number = bale_int(value)};
}

/* What is neither a number, text nor a list is None. */
static bale_argument from_json(bale_builder *in, json_object *value) {
    if (json_object_is_type(value, json_type_string))
        return (bale_argument){BALE_ARGUMENT_TEXT, .text = json_object_get_string(value)};
    if (json_object_is_type(value, json_type_double))
        return (bale_argument){BALE_ARGUMENT_NUMBER,
                               .number = bale_float(json_object_get_double(value))};
    if (json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_boolean))
        return integer(NULL, json_object_get_int64(value));
    if (!json_object_is_type(value, json_type_array))
        return (bale_argument){BALE_ARGUMENT_NONE};
    const size_t count = json_object_array_length(value);
    bale_argument *items = bale_build_memory(in, (int64_t)count, sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = from_json(in, json_object_array_get_idx(value, i));
    return (bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = items ? (int64_t)count : 0};
}

static bale_bound attributes_of(bale_builder *in, const bale_attributes *attributes) {
    const int64_t all = attributes ? attributes->count : 0;
    bale_argument *items = bale_build_memory(in, all, sizeof *items);
    int64_t count = 0;
    for (int64_t i = 0; items && i < all; i++) {
        const char *name = attributes->items[i]->name;
        if (bale_is_encoding(name))
            continue;
        items[count] = from_json(in, bale_attribute_value(in, attributes, name));
        items[count++].name = name;
    }
    return (bale_bound){{BALE_ARGUMENT_DICT, .items = items, .count = count}};
}

enum { SHAPE, DIMS, SIZES, COORDS, LISTING_COUNT };

static bale_bound listing(bale_builder *in, const bale_labelled *array, int which) {
    const bale_extents *shape = &array->data.values->shape;
    const int64_t count = which == COORDS ? array->count : shape->ndim;
    bale_named data = array->data;
    if (which == DIMS || which == SIZES)
        bale_name_all_axes(in, &data);
    bale_argument *items = bale_build_memory(in, count, sizeof *items);
    for (int64_t i = 0; items && i < count; i++) {
        const char *name = which == COORDS ? array->coordinates[i].named.name : data.dims[i];
        items[i] = which == COORDS ? bale_bound_member(in, array, name).argument
                   : which == DIMS ? (bale_argument){BALE_ARGUMENT_TEXT, .text = name}
                                   : integer(NULL, shape->length[i]);
        items[i].name = which >= SIZES ? name : NULL;
    }
    return (bale_bound){{which >= SIZES ? BALE_ARGUMENT_DICT : BALE_ARGUMENT_LIST, .items = items,
                         .count = items ? count : 0}};
}

static bool is_own_name(const bale_labelled *array, const char *name) {
    return array->data.name && strcmp(array->data.name, name) == 0 && !bale_has_item(array, name);
}

static bool has_columns(const bale_labelled *array) {
    const bale_coordinate *header = bale_find_coordinate(array, "column");
    return header && header->named.values->shape.ndim == 1 &&
           bale_is_text(header->named.values->dtype);
}

/* A table's column goes by its name, as in pandas. */
static bale_bound column_named(bale_builder *in, const bale_labelled *array, const char *name) {
    const bale_argument arguments[] = {{BALE_ARGUMENT_TEXT, "column", .text = name},
                                       {BALE_ARGUMENT_NUMBER, "drop", .number = bale_bool(true)}};
    bale_term column = bale_invoke(in, &(bale_term){*array}, "sel", arguments, 2);
    column.array.data.name = bale_build_format(in, "%s", name);
    return bale_bound_term(in, column);
}

bale_bound bale_bound_member(bale_builder *in, const bale_labelled *array, const char *name) {
    if (has_columns(array) && !bale_has_item(array, name) && !is_own_name(array, name))
        return column_named(in, array, name);
    return bale_bound_term(
        in, (bale_term){is_own_name(array, name) ? *array : bale_labelled_item(in, array, name)});
}

/* As in xarray, a coordinate or an attribute is hidden by what every array has. */
static bale_bound label_named(bale_builder *in, const bale_labelled *array, const char *name) {
    if (bale_has_item(array, name) || is_own_name(array, name))
        return bale_bound_member(in, array, name);
    if (find_member(in, NULL, name, false))
        return bale_bound_term(in, bale_invoke(in, &(bale_term){*array}, name, NULL, 0));
    json_object *value = bale_attribute_value(in, array->data.attributes, name);
    if (value)
        return bale_bound_item(from_json(in, value), true);
    if (has_columns(array))
        return column_named(in, array, name);
    char known[160] = "";
    for (int i = 0; i < array->count; i++)
        bale_text_append(known, sizeof known, "%s, ", array->coordinates[i].named.name);
    return bale_bound_array(BALE_REFUSE(
        in, BALE_ERROR_VALUE,
        "unknown attribute '%.60s'; the array has %sT, mT, real, imag, shape, ndim, size, "
        "dtype, oindex, values, name, dims, sizes, coords and attrs",
        name, known));
}

bale_bound bale_bind_attribute(bale_binding *binding, const bale_syntax *node) {
    static const char *const listings[LISTING_COUNT] = {"shape", "dims", "sizes", "coords"};
    bale_builder *in = binding->in;
    const char *name = bale_bind_word(binding, &node->token);
    const bale_term *term = binding->values[node->child[0]].term;
    if (term) {
        find_member(in, term->type, name, false);
        return bale_bound_term(in, bale_invoke(in, term, name, NULL, 0));
    }
    const bale_argument *owner = &binding->values[node->child[0]].argument;
    if (strcmp(name, "T") == 0 || strcmp(name, "mT") == 0)
        return bale_bind_function(in, *name == 'T' ? "transpose" : "matrix_transpose", owner, 1);
    if (strcmp(name, "real") == 0 || strcmp(name, "imag") == 0)
        return bale_bind_function(in, name, owner, 1);
    bale_array *values = bale_as_array(in, owner, false);
    const bool labelled = bale_any_is_labelled(owner, 1);
    if (strcmp(name, "oindex") == 0)
        return (bale_bound){labelled ? *owner : bale_bound_array(values).argument,
                            .orthogonal = true};
    if (strcmp(name, "values") == 0 || strcmp(name, "data") == 0)
        return bale_bound_array(values);
    if (strcmp(name, "dtype") == 0)
        return (bale_bound){{BALE_ARGUMENT_TEXT, .text = values->dtype->name}};
    if (strcmp(name, "ndim") == 0 || strcmp(name, "size") == 0)
        return bale_bound_item(integer(NULL, *name == 'n' ? values->shape.ndim : bale_size(values)),
                               false);
    const bale_labelled array = labelled ? bale_as_labelled(in, owner) : bale_unlabelled(values);
    if (strcmp(name, "name") == 0)
        return (bale_bound){
            {array.data.name ? BALE_ARGUMENT_TEXT : BALE_ARGUMENT_NONE, .text = array.data.name}};
    if (strcmp(name, "attrs") == 0)
        return attributes_of(in, array.data.attributes);
    for (int i = 0; i < LISTING_COUNT; i++)
        if (strcmp(name, listings[i]) == 0)
            return listing(in, &array, i);
    return label_named(in, &array, name);
}
