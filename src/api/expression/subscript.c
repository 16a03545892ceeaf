/* Binding subscripts: NumPy's indexing, and items by their names. */
#include "api/expression/value.h"
#include "base/number.h"

bale_bound bale_bind_range(bale_binding *binding, const bale_syntax *node) {
    bale_argument *parts = bale_build_memory(binding->in, 3, sizeof *parts);
    for (int i = 0; parts && i < 3; i++)
        if (node->child[i] != BALE_NO_NODE)
            parts[i] = bale_argument_of(binding->in, &binding->values[node->child[i]]);
    return (bale_bound){{BALE_ARGUMENT_SLICE, .items = parts, .count = 3}};
}

static bale_index index_of(bale_builder *in, const bale_argument *argument) {
    if (argument->type == BALE_ARGUMENT_NONE)
        return (bale_index){BALE_INDEX_NEW_AXIS};
    if (argument->type == BALE_ARGUMENT_ELLIPSIS)
        return (bale_index){BALE_INDEX_ELLIPSIS};
    if (argument->type == BALE_ARGUMENT_SLICE)
        return bale_as_range(in, argument);
    if (argument->type == BALE_ARGUMENT_NUMBER &&
        bale_is_integer(bale_number_dtype(argument->number)))
        return (bale_index){BALE_INDEX_AT, bale_as_integer(in, argument)};
    return (bale_index){BALE_INDEX_ARRAY, .array = bale_as_array(in, argument, false)};
}

static bale_bound item_of(bale_builder *in, const bale_bound *owner, const bale_index *key,
                          int count) {
    const bale_argument *list = &owner->argument;
    if (count != 1 || key->type != BALE_INDEX_AT || key->start < -list->count ||
        key->start >= list->count) {
        BALE_REFUSE(in, BALE_ERROR_INDEX, "the index must be one integer within the %lld items",
                    (long long)list->count);
        return (bale_bound){0};
    }
    return bale_bound_item(list->items[key->start + (key->start < 0 ? list->count : 0)],
                           owner->bracketed);
}

static bale_bound item_named(bale_builder *in, const bale_argument *owner,
                             const bale_argument *key) {
    char known[200] = "";
    for (int64_t i = 0; owner->type == BALE_ARGUMENT_DICT && i < owner->count; i++) {
        if (strcmp(owner->items[i].name, key->text) == 0)
            return bale_bound_item(owner->items[i], true);
        bale_text_append(known, sizeof known, "%s%s", i ? ", " : "", owner->items[i].name);
    }
    if (owner->type == BALE_ARGUMENT_DICT)
        return bale_bound_array(
            BALE_REFUSE(in, BALE_ERROR_KEY, "there is no '%.100s' among {%s}", key->text, known));
    if (!bale_any_is_labelled(owner, 1) || owner->array->dtype->kind == 'V')
        return bale_bind_function(in, "field", (bale_argument[]){*owner, *key}, 2);
    const bale_labelled array = bale_as_labelled(in, owner);
    return bale_bound_member(in, &array, key->text);
}

/* As in Python, a tuple that is the only index is a list of indices. A call can give one. */
bale_bound bale_bind_subscript(bale_binding *binding, const bale_syntax *node) {
    bale_builder *in = binding->in;
    const bale_syntax *nodes = binding->expression->nodes;
    const bale_bound *owner = &binding->values[node->child[0]],
                     *first = &binding->values[nodes[node->child[1]].child[0]];
    const bale_argument whole = bale_argument_of(in, owner), *only = &first->argument;
    const bool alone = node->type == BALE_SYNTAX_SUBSCRIPT;
    const bool spread = alone && only->type == BALE_ARGUMENT_LIST && !first->bracketed;
    if (alone && only->type == BALE_ARGUMENT_TEXT)
        return item_named(in, &whole, only);
    if (alone && only->type == BALE_ARGUMENT_DICT)
        return bale_bound_term(
            in, bale_invoke(in, &(bale_term){bale_as_labelled(in, &whole)}, "isel", only, 1));
    bale_index key[2 * BALE_MAX_DIMS + 1];
    int count = 0;
    for (int32_t item = node->child[1]; spread ? count < only->count : item != BALE_NO_NODE;
         count++) {
        if (count == BALE_COUNT(key))
            return bale_bound_array(BALE_REFUSE(in, BALE_ERROR_INDEX, "too many indices"));
        const bale_argument index =
            spread ? only->items[count]
                   : bale_argument_of(in, &binding->values[nodes[item].child[0]]);
        key[count] = index_of(in, &index);
        item = spread ? item : nodes[item].child[1];
    }
    if (whole.type == BALE_ARGUMENT_LIST)
        return item_of(in, owner, key, count);
    bale_array *array =
        bale_any_is_labelled(&whole, 1) ? whole.array : bale_as_array(in, &whole, false);
    return bale_bound_handle(in,
                             BALE_MAKE(in, (owner->orthogonal ? bale_slice_orthogonal : bale_slice)(
                                               &in->next, array, key, count, in->error)));
}
