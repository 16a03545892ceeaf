/* The forms of a value, and binding lists and calls of functions. */
#include "api/expression/value.h"

const char *bale_bind_word(bale_binding *binding, const bale_token *token) {
    char *word = bale_build_memory(binding->in, token->length + 1, 1);
    if (word)
        bale_token_text(word, binding->expression->text, token);
    return word ? word : "";
}

bale_bound bale_bound_item(bale_argument item, bool bracketed) {
    item.name = NULL;
    return item.type == BALE_ARGUMENT_NUMBER && item.number.type != BALE_NUMBER_HUGE
               ? bale_bound_literal(bale_literal_from_number(item.number))
               : (bale_bound){item, .bracketed = bracketed};
}

bale_bound bale_bound_term(bale_builder *in, bale_term term) {
    if (!term.type)
        return (bale_bound){bale_labelled_argument(in, &term.array)};
    bale_term *kept = bale_build_memory(in, 1, sizeof *kept);
    if (kept)
        *kept = term;
    return (bale_bound){.term = kept};
}

bale_bound bale_bound_handle(bale_builder *in, bale_array *handle) {
    bale_array *values = bale_build_snapshot(in, handle);
    return bale_build_ok(in) && bale_may_have_labels(handle)
               ? bale_bound_term(in, (bale_term){bale_labelled_of(in, handle)})
               : bale_bound_array(values);
}

bale_bound bale_bound_dict(bale_builder *in, bale_argument list) {
    if (list.count > BALE_MAX_KEYWORDS)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the limit of a dict is %d items", BALE_MAX_KEYWORDS);
    for (int64_t i = 0; bale_build_ok(in) && i < list.count; i++) {
        if (!list.items[i].name) {
            BALE_REFUSE(in, BALE_ERROR_TYPE, "dict: it takes only keywords");
            break;
        }
        for (int64_t k = 0; k < i; k++)
            if (strcmp(list.items[k].name, list.items[i].name) == 0)
                BALE_REFUSE(in, BALE_ERROR_VALUE, "a dict has '%.100s' twice", list.items[i].name);
    }
    list.type = BALE_ARGUMENT_DICT;
    return (bale_bound){list};
}

bale_argument bale_argument_of(bale_builder *in, const bale_bound *value) {
    if (value->term)
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "%s is no array yet; go on with one of its own, such as .%s",
                    value->term->type->name, value->term->type->methods->routine.name);
    return value->argument;
}

bool bale_any_is_labelled(const bale_argument *arguments, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (arguments[i].type == BALE_ARGUMENT_ARRAY && bale_is_variable(arguments[i].array))
            return true;
    return false;
}

/* A dtype's name converts, as in `float32(x)`. */
static bool is_conversion(const char *name) {
    return strlen(name) > 2 && !bale_find_function(&(bale_entry){0}, name) &&
           bale_parse_dtype(&(const bale_dtype *){NULL}, name, NULL) == BALE_OK;
}

bool bale_is_callable(const char *name) {
    return bale_op_find(&(bale_op){0}, name) || bale_find_function(&(bale_entry){0}, name) ||
           is_conversion(name) || strcmp(name, "slice") == 0 || strcmp(name, "dict") == 0;
}

/* With room for one more item. */
bale_argument bale_bind_list(bale_binding *binding, int32_t first_item) {
    const bale_syntax *nodes = binding->expression->nodes;
    int64_t count = 0;
    for (int32_t item = first_item; item != BALE_NO_NODE; item = nodes[item].child[1])
        count++;
    bale_argument *items = bale_build_memory(binding->in, count + 1, sizeof *items), *next = items;
    for (int32_t item = first_item; items && item != BALE_NO_NODE; item = nodes[item].child[1]) {
        *next = bale_argument_of(binding->in, &binding->values[nodes[item].child[0]]);
        next++->name =
            nodes[item].token.length ? bale_bind_word(binding, &nodes[item].token) : NULL;
    }
    return (bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = items ? count : 0};
}

static bool has_keywords(const bale_argument *arguments, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (arguments[i].name)
            return true;
    return false;
}

bale_bound bale_bind_function(bale_builder *in, const char *name, const bale_argument *arguments,
                              int64_t count) {
    /* As the operators do, so that `maximum(a, b)` lines up what `a + b` does. */
    bale_op op;
    bool plain = bale_any_is_labelled(arguments, count) && !has_keywords(arguments, count);
    for (int64_t i = 0; i < count; i++)
        plain &= arguments[i].type != BALE_ARGUMENT_NONE;
    if (plain && bale_op_find(&op, name) && count == bale_op_arity(op))
        return bale_bind_elementwise(in, op, arguments);

    bale_results results = {0};
    if (!BALE_STEP(in, bale_call(&results, in->context, name, arguments, count, in->error)))
        return (bale_bound){0};
    bale_argument *items = bale_build_memory(in, results.count, sizeof *items);
    for (int64_t i = 0; items && i < results.count; i++)
        items[i] = bale_bound_handle(in, results.arrays[i]).argument;
    const bale_bound all = {
        {BALE_ARGUMENT_LIST, .items = items, .count = items ? results.count : 0}};
    const bool several = results.several;
    bale_results_release(&results);
    return several || !items ? all : (bale_bound){*items};
}

static bale_bound slice_of(bale_builder *in, const bale_argument *list) {
    if (list->count < 1 || list->count > 3 || has_keywords(list->items, list->count))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "slice: it takes a stop, or a start, a stop and any step");
    bale_argument *parts = bale_build_memory(in, 3, sizeof *parts);
    if (parts)
        memcpy(parts + (list->count == 1), list->items, (size_t)list->count * sizeof *parts);
    return (bale_bound){{BALE_ARGUMENT_SLICE, .items = parts, .count = 3}};
}

bale_bound bale_bind_call(bale_binding *binding, const bale_syntax *node) {
    bale_builder *in = binding->in;
    const char *name = bale_bind_word(binding, &node->token);
    const bale_argument list = bale_bind_list(binding, node->child[0]);
    binding->untraced |= strchr(name, '.') && !bale_is_callable(name);
    if (strcmp(name, "slice") == 0)
        return slice_of(in, &list);
    if (strcmp(name, "dict") == 0)
        return bale_bound_dict(in, list);
    if (*name == '@' && list.items && bale_contracts_by_name(in, list.items))
        return bale_bound_term(in, bale_invoke(in, &(bale_term){bale_as_labelled(in, list.items)},
                                               "dot", list.items + 1, 1));
    if (*name == '@' || !is_conversion(name) || !list.items)
        return bale_bind_function(in, *name == '@' ? "matmul" : name, list.items, list.count);
    ((bale_argument *)list.items)[list.count] = (bale_argument){BALE_ARGUMENT_TEXT, .text = name};
    return bale_bind_function(in, "astype", list.items, list.count + 1);
}
