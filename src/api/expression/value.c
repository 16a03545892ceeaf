/* Binding lists, calls, attributes and subscripts. */
#include "api/expression/value.h"

#include "base/number.h"

const char *bale_bind_word(bale_binding *binding, const bale_token *token) {
    char *word = bale_build_memory(binding->in, token->length + 1, 1);
    if (word)
        bale_token_text(word, binding->expression->text, token);
    return word ? word : "";
}

/* A dtype's name converts, as in `float32(x)`. */
static bool is_conversion(const char *name) {
    return strlen(name) > 2 && !bale_find_function(&(bale_entry){0}, name) &&
           bale_parse_dtype(&(const bale_dtype *){NULL}, name, NULL) == BALE_OK;
}

bool bale_is_callable(const char *name) {
    return bale_op_find(&(bale_op){0}, name) || bale_find_function(&(bale_entry){0}, name) ||
           is_conversion(name);
}

/* With room for one more item. */
bale_argument bale_bind_list(bale_binding *binding, int32_t first_item) {
    const bale_syntax *nodes = binding->expression->nodes;
    int64_t count = 0;
    for (int32_t item = first_item; item != BALE_NO_NODE; item = nodes[item].child[1])
        count++;
    bale_argument *items = bale_build_memory(binding->in, count + 1, sizeof *items), *next = items;
    for (int32_t item = first_item; items && item != BALE_NO_NODE; item = nodes[item].child[1]) {
        *next = binding->values[nodes[item].child[0]].argument;
        next++->name =
            nodes[item].token.length ? bale_bind_word(binding, &nodes[item].token) : NULL;
    }
    return (bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = items ? count : 0};
}

static bale_bound call(bale_builder *in, const char *name, const bale_argument *arguments,
                       int64_t count) {
    bale_results results = {0};
    if (!BALE_STEP(in, bale_call(&results, in->context, name, arguments, count, in->error)))
        return (bale_bound){0};
    bale_argument *items = bale_build_memory(in, results.count, sizeof *items);
    for (int64_t i = 0; items && i < results.count; i++)
        items[i] = bale_bound_array(bale_build_snapshot(in, results.arrays[i])).argument;
    const bale_bound all = {
        {BALE_ARGUMENT_LIST, .items = items, .count = items ? results.count : 0}};
    const bool several = results.several;
    bale_results_release(&results);
    return several || !items ? all : (bale_bound){*items};
}

bale_bound bale_bind_call(bale_binding *binding, const bale_syntax *node) {
    const char *name = bale_bind_word(binding, &node->token);
    const bale_argument list = bale_bind_list(binding, node->child[0]);
    binding->foreign |= strchr(name, '.') && !bale_is_callable(name);
    if (*name == '@' || !is_conversion(name) || !list.items)
        return call(binding->in, *name == '@' ? "matmul" : name, list.items, list.count);
    ((bale_argument *)list.items)[list.count] = (bale_argument){BALE_ARGUMENT_TEXT, .text = name};
    return call(binding->in, "astype", list.items, list.count + 1);
}

static bale_bound whole_number(int64_t value) {
    return bale_bound_literal(bale_literal_from_number(bale_int(value)));
}

bale_bound bale_bind_attribute(bale_binding *binding, const bale_syntax *node) {
    bale_builder *in = binding->in;
    const char *name = bale_bind_word(binding, &node->token);
    const bale_argument *owner = &binding->values[node->child[0]].argument;
    if (strcmp(name, "T") == 0 || strcmp(name, "mT") == 0)
        return call(in, *name == 'T' ? "transpose" : "matrix_transpose", owner, 1);
    if (strcmp(name, "real") == 0 || strcmp(name, "imag") == 0)
        return call(in, name, owner, 1);
    bale_array *array = bale_as_array(in, owner, false);
    if (strcmp(name, "oindex") == 0)
        return (bale_bound){bale_bound_array(array).argument, .orthogonal = true};
    if (strcmp(name, "dtype") == 0)
        return (bale_bound){{BALE_ARGUMENT_TEXT, .text = array->dtype->name}};
    if (strcmp(name, "ndim") == 0 || strcmp(name, "size") == 0)
        return whole_number(*name == 'n' ? array->shape.ndim : bale_size(array));
    if (strcmp(name, "shape") != 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "unknown attribute '%s'; an array has T, mT, real, imag, shape, ndim, size, "
                    "dtype and oindex",
                    name);
    bale_argument *lengths = bale_build_memory(in, array->shape.ndim, sizeof *lengths);
    for (int axis = 0; lengths && axis < array->shape.ndim; axis++)
        lengths[axis] = whole_number(array->shape.length[axis]).argument;
    return (bale_bound){
        {BALE_ARGUMENT_LIST, .items = lengths, .count = lengths ? array->shape.ndim : 0}};
}

static bale_index index_of(bale_builder *in, const bale_argument *argument) {
    if (argument->type == BALE_ARGUMENT_NONE)
        return (bale_index){BALE_INDEX_NEW_AXIS};
    if (argument->type == BALE_ARGUMENT_NUMBER &&
        bale_is_integer(bale_number_dtype(argument->number)))
        return (bale_index){BALE_INDEX_AT, bale_as_integer(in, argument)};
    return (bale_index){BALE_INDEX_ARRAY, .array = bale_as_array(in, argument, false)};
}

static bale_index bind_index(bale_binding *binding, int32_t at) {
    const bale_syntax *node = &binding->expression->nodes[at];
    if (node->type == BALE_SYNTAX_ELLIPSIS)
        return (bale_index){BALE_INDEX_ELLIPSIS};
    if (node->type != BALE_SYNTAX_RANGE)
        return index_of(binding->in, &binding->values[at].argument);
    int64_t parts[] = {BALE_OMITTED, BALE_OMITTED, BALE_OMITTED};
    for (int i = 0; i < 3; i++) {
        const bale_argument *part =
            node->child[i] == BALE_NO_NODE ? NULL : &binding->values[node->child[i]].argument;
        if (part && part->type != BALE_ARGUMENT_NONE)
            parts[i] = bale_as_integer(binding->in, part);
    }
    return (bale_index){BALE_INDEX_RANGE, parts[0], parts[1], parts[2]};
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
    const bale_argument item = list->items[key->start + (key->start < 0 ? list->count : 0)];
    return item.type == BALE_ARGUMENT_NUMBER && item.number.type != BALE_NUMBER_HUGE
               ? bale_bound_literal(bale_literal_from_number(item.number))
               : (bale_bound){item, .bracketed = owner->bracketed};
}

/* As in Python, a tuple that is the only index is a list of indices. A call can give one. */
bale_bound bale_bind_subscript(bale_binding *binding, const bale_syntax *node) {
    bale_builder *in = binding->in;
    const bale_syntax *nodes = binding->expression->nodes, *first = &nodes[node->child[1]];
    const bale_bound *owner = &binding->values[node->child[0]];
    const bale_argument *only = &binding->values[first->child[0]].argument;
    const bool alone = node->type == BALE_SYNTAX_SUBSCRIPT;
    const bool spread =
        alone && only->type == BALE_ARGUMENT_LIST && !binding->values[first->child[0]].bracketed;
    if (alone && only->type == BALE_ARGUMENT_TEXT)
        return call(in, "field", (bale_argument[]){owner->argument, *only}, 2);
    bale_index key[2 * BALE_MAX_DIMS + 1];
    int count = 0;
    for (int32_t item = node->child[1]; spread ? count < only->count : item != BALE_NO_NODE;
         count++) {
        if (count == BALE_COUNT(key))
            return bale_bound_array(BALE_REFUSE(in, BALE_ERROR_INDEX, "too many indices"));
        key[count] =
            spread ? index_of(in, &only->items[count]) : bind_index(binding, nodes[item].child[0]);
        item = spread ? item : nodes[item].child[1];
    }
    if (owner->argument.type == BALE_ARGUMENT_LIST)
        return item_of(in, owner, key, count);
    bale_array *array = bale_as_array(in, &owner->argument, false);
    return bale_bound_array(bale_build_snapshot(
        in, BALE_MAKE(in, (owner->orthogonal ? bale_slice_orthogonal : bale_slice)(
                              &in->next, array, key, count, in->error))));
}
