/* Preparing an expression, and binding it: turning its nodes into a lazy array. */
#include "api/expression/call.h"
#include "array/constant.h"
#include "base/context.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* The operands, sorted by name, each as one snapshot for the whole expression. */
typedef struct scope {
    bale_operand *operands;
    size_t count;
} scope;

typedef struct name_key {
    const char *text;
    size_t length;
} name_key;

static int compare_operands(const void *a, const void *b) {
    return strcmp(((const bale_operand *)a)->name, ((const bale_operand *)b)->name);
}

static int compare_to_key(const void *key, const void *operand) {
    const name_key *name = key;
    const char *other = ((const bale_operand *)operand)->name;
    const int order = strncmp(name->text, other, name->length);
    return order ? order : -(other[name->length] != '\0');
}

static bale_status open_scope(scope *out, bale_context *context, const bale_operand *operands,
                              size_t count, bale_error *error) {
    BALE_TRY(BALE_NEW(out->operands, context, (int64_t)count, error));
    for (; out->count < count; out->count++) {
        const bale_operand *operand = &operands[out->count];
        BALE_REQUIRE(operand->name, error);
        BALE_REQUIRE(operand->array, error);
        if (operand->array->context != context)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "operand '%.100s' belongs to another context",
                             operand->name);
        out->operands[out->count].name = operand->name;
        BALE_TRY(bale_array_snapshot(&out->operands[out->count].array, operand->array, error));
    }
    qsort(out->operands, count, sizeof *operands, compare_operands);
    for (size_t i = 1; i < count; i++)
        if (compare_operands(&out->operands[i - 1], &out->operands[i]) == 0)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "operand '%.100s' is given twice",
                             out->operands[i].name);
    return BALE_OK;
}

static bool bind_built_in(bale_bound *value, const char *name) {
    static const struct {
        const char *name;
        double value;
    } constants[] = {{"pi", M_PI}, {"e", M_E}, {"inf", INFINITY}, {"nan", NAN}};
    for (int i = 0; i < BALE_COUNT(constants); i++)
        if (strcmp(name, constants[i].name) == 0)
            *value = (bale_bound){BALE_BOUND_LITERAL,
                                  .literal = {BALE_NUMBER_FLOAT, 0, constants[i].value}};
    if (strcmp(name, "newaxis") == 0)
        value->type = BALE_BOUND_NONE;
    if (strlen(name) > 2 && bale_parse_dtype(&value->dtype, name, NULL) == BALE_OK)
        value->type = BALE_BOUND_DTYPE;
    return value->type != BALE_BOUND_SYNTAX;
}

static bale_status bind_name(bale_bound *value, const bale_binding *binding, const scope *names,
                             const bale_syntax *node) {
    const char *text = binding->expression->text;
    const name_key key = {text + node->token.at, (size_t)node->token.length};
    const bale_operand *operand =
        bsearch(&key, names->operands, names->count, sizeof *operand, compare_to_key);
    if (operand && node->type == BALE_SYNTAX_NAME) {
        const bale_number *weak = bale_weak_number(operand->array);
        *value = (bale_bound){BALE_BOUND_ARRAY, .array = bale_retain(operand->array)};
        if (weak && weak->type != BALE_NUMBER_HUGE) {
            value->type = BALE_BOUND_LITERAL;
            value->literal = bale_literal_from_number(*weak);
        }
        return BALE_OK;
    }
    const bale_word name = bale_word_of(text, &node->token);
    if (bind_built_in(value, name.text))
        return BALE_OK;
    char list[400] = "";
    for (size_t i = 0; i < names->count && i < 20; i++)
        bale_text_append(list, sizeof list, "%s%.40s", i ? ", " : "", names->operands[i].name);
    return BALE_FAIL(binding->error, BALE_ERROR_VALUE, "unknown name '%s' at column %d; %s%s%s",
                     name.text, bale_column(text, node->token.at),
                     names->count ? "the operands are " : "there are no operands", list,
                     names->count > 20 ? ", ..." : "");
}

static bool is_true(bale_literal literal) { return literal.integer != 0 || literal.real != 0; }

static bale_status bind_operator(bale_bound *value, bale_binding *binding,
                                 const bale_syntax *node) {
    const int count = bale_op_arity(node->op);
    const bale_bound *first = &binding->values[node->child[0]];
    const bale_bound *last = &binding->values[node->child[count - 1]];
    if (first->type == BALE_BOUND_LITERAL && node->type == BALE_SYNTAX_CHOICE) {
        const int32_t chosen = node->child[is_true(first->literal) ? 1 : 2];
        BALE_TRY(bale_bound_array(&(bale_array *){NULL}, binding, chosen));
        *value = binding->values[chosen];
        bale_retain(value->array);
        return BALE_OK;
    }
    if (first->type == BALE_BOUND_LITERAL && last->type == BALE_BOUND_LITERAL) {
        *value = (bale_bound){BALE_BOUND_LITERAL,
                              .literal = {BALE_NUMBER_BOOL, !is_true(first->literal), 0}};
        if (node->op == BALE_OP_logical_not)
            return BALE_OK;
        return bale_literal_apply(&value->literal, node->op, first->literal, last->literal,
                                  binding->error);
    }
    bale_array *operands[BALE_MAX_ARITY];
    for (int i = 0; i < count; i++)
        BALE_TRY(bale_bound_array(&operands[i], binding, node->child[i]));
    value->type = BALE_BOUND_ARRAY;
    return bale_apply(&value->array, bale_op_name(node->op), operands, count, binding->error);
}

static bale_status bind_index(bale_index *index, bale_binding *binding, int32_t at) {
    const bale_syntax *node = &binding->expression->nodes[at];
    *index = (bale_index){BALE_INDEX_AT, BALE_OMITTED, BALE_OMITTED, BALE_OMITTED};
    if (node->type == BALE_SYNTAX_ELLIPSIS) {
        index->type = BALE_INDEX_ELLIPSIS;
    } else if (bale_bound_is_absent(binding, at)) {
        index->type = BALE_INDEX_NEW_AXIS;
    } else if (node->type == BALE_SYNTAX_RANGE) {
        index->type = BALE_INDEX_RANGE;
        int64_t *parts[] = {&index->start, &index->stop, &index->step};
        for (int i = 0; i < 3; i++)
            if (!bale_bound_is_absent(binding, node->child[i]))
                BALE_TRY(bale_bound_integer(parts[i], binding, node->child[i]));
    } else if (bale_bound_integer(&index->start, binding, at) != BALE_OK) {
        return BALE_FAIL(binding->error, BALE_ERROR_INDEX,
                         "only integers, slices, ... and None can be indices");
    }
    return BALE_OK;
}

static bale_status bind_subscript(bale_array **result, bale_binding *binding,
                                  const bale_syntax *node) {
    const bale_syntax *nodes = binding->expression->nodes;
    bale_array *array;
    BALE_TRY(bale_bound_array(&array, binding, node->child[0]));
    bale_index key[2 * BALE_MAX_DIMS + 1];
    int count = 0;
    for (int32_t item = node->child[1]; item != BALE_NO_NODE; item = nodes[item].child[1]) {
        if (count == BALE_COUNT(key))
            return BALE_FAIL(binding->error, BALE_ERROR_INDEX, "too many indices");
        BALE_TRY(bind_index(&key[count++], binding, nodes[item].child[0]));
    }
    return bale_slice(result, array, key, count, binding->error);
}

static bale_status bind_node(bale_bound *value, bale_binding *binding, const bale_syntax *node) {
    switch (node->type) {
    case BALE_SYNTAX_LITERAL:
        *value = (bale_bound){BALE_BOUND_LITERAL, .literal = node->token.number};
        return BALE_OK;
    case BALE_SYNTAX_NONE:
        value->type = BALE_BOUND_NONE;
        return BALE_OK;
    case BALE_SYNTAX_STRING:
        value->type = BALE_BOUND_DTYPE;
        return bale_parse_dtype(&value->dtype,
                                bale_word_of(binding->expression->text, &node->token).text,
                                binding->error);
    case BALE_SYNTAX_OPERATOR:
    case BALE_SYNTAX_CHOICE:
        return bind_operator(value, binding, node);
    case BALE_SYNTAX_CALL:
        value->type = BALE_BOUND_ARRAY;
        return bale_bind_call(&value->array, binding, node);
    case BALE_SYNTAX_SUBSCRIPT:
        value->type = BALE_BOUND_ARRAY;
        return bind_subscript(&value->array, binding, node);
    default:
        return BALE_OK;
    }
}

static bale_status bind_all(bale_array **result, bale_binding *binding, const scope *names) {
    const bale_expression *expression = binding->expression;
    for (int32_t at = 0; at < expression->count; at++) {
        const bale_syntax *node = &expression->nodes[at];
        if (node->type == BALE_SYNTAX_NAME || node->type == BALE_SYNTAX_BUILT_IN)
            BALE_TRY(bind_name(&binding->values[at], binding, names, node));
        else
            BALE_TRY(bale_blame_column(bind_node(&binding->values[at], binding, node),
                                       expression->text, node->token.at, binding->error));
    }
    bale_array *root;
    BALE_TRY(bale_blame_column(bale_bound_array(&root, binding, expression->root), expression->text,
                               expression->nodes[expression->root].token.at, binding->error));
    const bale_number *weak = bale_weak_number(root);
    return bale_astype(result, root, weak ? bale_number_dtype(*weak) : root->dtype, binding->error);
}

bale_status bale_bind(bale_array **result, const bale_expression *expression,
                      const bale_operand *operands, size_t count, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(expression, error);
    if (count)
        BALE_REQUIRE(operands, error);
    scope names = {0};
    bale_binding binding = {expression, NULL, error};
    bale_status status = open_scope(&names, expression->context, operands, count, error);
    if (status == BALE_OK)
        status = BALE_NEW(binding.values, expression->context, expression->count, error);
    if (status == BALE_OK)
        status = bind_all(result, &binding, &names);
    for (int32_t at = 0; binding.values && at < expression->count; at++)
        bale_release(binding.values[at].array);
    for (size_t i = 0; i < names.count; i++)
        bale_release(names.operands[i].array);
    bale_free(binding.values);
    bale_free(names.operands);
    return BALE_EXPLAIN(status, error, "eval");
}

bale_status bale_prepare(bale_expression **expression, bale_context *context, const char *text,
                         bale_error *error) {
    BALE_OUTPUT(expression, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(text, error);
    if (strnlen(text, BALE_MAX_EXPRESSION_LENGTH + 1) > BALE_MAX_EXPRESSION_LENGTH)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "eval: the expression exceeds the limit of %d bytes",
                         BALE_MAX_EXPRESSION_LENGTH);
    bale_expression *made;
    BALE_TRY(BALE_NEW(made, context, 1, error));
    made->context = bale_context_retain(context);
    bale_status status = bale_copy_text(&made->text, context, text, error);
    if (status == BALE_OK)
        status = bale_parse(made, error);
    if (status == BALE_OK)
        *expression = made;
    else
        bale_expression_release(made);
    return BALE_EXPLAIN(status, error, "eval");
}

void bale_expression_release(bale_expression *expression) {
    if (!expression)
        return;
    bale_context *context = expression->context;
    bale_free(expression->text);
    bale_free(expression->nodes);
    bale_free(expression);
    bale_context_release(context);
}

bale_status bale_evaluate(bale_array **result, bale_context *context, const char *text,
                          const bale_operand *operands, size_t count, bale_error *error) {
    BALE_OUTPUT(result, error);
    bale_expression *expression;
    BALE_TRY(bale_prepare(&expression, context, text, error));
    bale_status status = bale_bind(result, expression, operands, count, error);
    bale_expression_release(expression);
    return status;
}
