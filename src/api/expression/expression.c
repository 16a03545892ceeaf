/* Preparing an expression, and binding it: turning its nodes into a lazy array. */
#include "api/expression/value.h"
#include "api/lineage/lineage.h"
#include "array/constant.h"
#include "base/context.h"
#include "base/memory.h"
#include "kinds/dispatch.h"

#include <math.h>
#include <stdlib.h>

/* The operands, sorted by name, each as one snapshot for the whole expression. */
typedef struct scope {
    bale_operand *operands;
    size_t count;
    bale_operand *given, *named; /* the handles; and those of them that the text has named so far */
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

static bale_status open_scope(scope *out, bale_builder *in, const bale_operand *operands,
                              size_t count) {
    bale_context *context = in->context;
    bale_error *error = in->error;
    BALE_TRY(BALE_NEW(out->operands, context, bale_size_mul((int64_t)count, 3), error));
    out->given = out->operands + count;
    out->named = out->given + count;
    for (size_t i = 0; i < count; i++) {
        const bale_operand *operand = &operands[i];
        BALE_REQUIRE(operand->name, error);
        BALE_REQUIRE(operand->array, error);
        if (operand->array->context != context)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "operand '%.100s' belongs to another context",
                             operand->name);
        out->given[i] = *operand;
    }
    qsort(out->given, count, sizeof *operands, compare_operands);
    for (; out->count < count; out->count++) {
        const bale_operand *operand = &out->given[out->count];
        out->operands[out->count].name = operand->name;
        BALE_TRY(bale_array_snapshot_at(&out->operands[out->count].array, operand->array,
                                        &in->moment, error));
    }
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
            *value = bale_bound_literal((bale_literal){BALE_NUMBER_FLOAT, 0, constants[i].value});
    const bale_dtype *dtype;
    if (strlen(name) > 2 && bale_parse_dtype(&dtype, name, NULL) == BALE_OK)
        value->argument = (bale_argument){BALE_ARGUMENT_TEXT, .text = dtype->name};
    return value->argument.type != BALE_ARGUMENT_NONE || strcmp(name, "newaxis") == 0;
}

static bale_status bind_name(bale_bound *value, const bale_binding *binding, const scope *names,
                             const bale_syntax *node) {
    const char *text = binding->expression->text;
    const name_key key = {text + node->token.at, (size_t)node->token.length};
    const bale_operand *operand =
        bsearch(&key, names->operands, names->count, sizeof *operand, compare_to_key);
    if (operand && node->type == BALE_SYNTAX_NAME) {
        const bale_number *weak = bale_weak_number(operand->array);
        names->named[operand - names->operands] = names->given[operand - names->operands];
        *value = weak && weak->type != BALE_NUMBER_HUGE
                     ? bale_bound_literal(bale_literal_from_number(*weak))
                     : bale_bound_array(operand->array);
        return BALE_OK;
    }
    const bale_word name = bale_word_of(text, &node->token);
    if (bind_built_in(value, name.text))
        return BALE_OK;
    char list[400] = "";
    for (size_t i = 0; i < names->count && i < 20; i++)
        bale_text_append(list, sizeof list, "%s%.40s", i ? ", " : "", names->operands[i].name);
    return BALE_FAIL(binding->in->error, BALE_ERROR_VALUE, "unknown name '%s' at column %d; %s%s%s",
                     name.text, bale_column(text, node->token.at),
                     names->count ? "the operands are " : "there are no operands", list,
                     names->count > 20 ? ", ..." : "");
}

static bool is_true(bale_literal literal) {
    return literal.integer != 0 || literal.real != 0 || literal.imaginary != 0;
}
static bool is_literal(const bale_bound *value) {
    return value->argument.type == BALE_ARGUMENT_NUMBER;
}

static bale_bound bind_operator(bale_binding *binding, const bale_syntax *node) {
    bale_builder *in = binding->in;
    const int count = bale_op_arity(node->op);
    const bale_bound *first = &binding->values[node->child[0]];
    const bale_bound *last = &binding->values[node->child[count - 1]];
    if (is_literal(first) && node->type == BALE_SYNTAX_CHOICE)
        return binding->values[node->child[is_true(first->literal) ? 1 : 2]];
    if (is_literal(first) && is_literal(last)) {
        bale_literal result = {BALE_NUMBER_BOOL, !is_true(first->literal), 0};
        if (node->op != BALE_OP_logical_not)
            bale_build_note(in, bale_literal_apply(&result, node->op, first->literal, last->literal,
                                                   in->error));
        return bale_bound_literal(result);
    }
    bale_array *operands[BALE_MAX_ARITY] = {NULL};
    bool has_array = false;
    for (int i = 0; i < count; i++) {
        const bale_argument *operand = &binding->values[node->child[i]].argument;
        has_array |= operand->type == BALE_ARGUMENT_ARRAY;
        operands[i] = bale_as_operand(in, operand);
    }
    if (!has_array) /* Python would join or repeat lists, which is no arithmetic */
        BALE_REFUSE(in, BALE_ERROR_TYPE, "expected an array or a number");
    const bool began_well = bale_build_ok(in);
    bale_array *result = bale_kinds_apply(in, node->op, operands);
    if (began_well && !bale_build_ok(in))
        bale_error_prefix(in->error, "%s", bale_op_name(node->op));
    return bale_bound_array(result);
}

static bale_bound bind_node(bale_binding *binding, const bale_syntax *node) {
    switch (node->type) {
    case BALE_SYNTAX_LITERAL:
        return bale_bound_literal(node->token.number);
    case BALE_SYNTAX_STRING:
        return (bale_bound){{BALE_ARGUMENT_TEXT, .text = bale_bind_word(binding, &node->token)}};
    case BALE_SYNTAX_OPERATOR:
    case BALE_SYNTAX_CHOICE:
        return bind_operator(binding, node);
    case BALE_SYNTAX_CALL:
        return bale_bind_call(binding, node);
    case BALE_SYNTAX_ATTRIBUTE:
        return bale_bind_attribute(binding, node);
    case BALE_SYNTAX_TUPLE:
    case BALE_SYNTAX_LIST:
        return (bale_bound){bale_bind_list(binding, node->child[0]),
                            .bracketed = node->type == BALE_SYNTAX_LIST};
    case BALE_SYNTAX_SUBSCRIPT:
    case BALE_SYNTAX_SUBSCRIPTS:
        return bale_bind_subscript(binding, node);
    default:
        return (bale_bound){0};
    }
}

static bale_status bind_all(bale_array **values, bale_binding *binding, const scope *names) {
    const bale_expression *expression = binding->expression;
    bale_builder *in = binding->in;
    for (int32_t at = 0; at < expression->count; at++) {
        const bale_syntax *node = &expression->nodes[at];
        if (node->type == BALE_SYNTAX_NAME || node->type == BALE_SYNTAX_BUILT_IN)
            BALE_TRY(bind_name(&binding->values[at], binding, names, node));
        else
            binding->values[at] = bind_node(binding, node);
        BALE_TRY(bale_blame_column(in->status, expression->text, node->token.at, in->error));
    }
    const bale_syntax *node = &expression->nodes[expression->root];
    const bale_argument *value = &binding->values[expression->root].argument;
    if (value->type == BALE_ARGUMENT_LIST && !binding->values[expression->root].bracketed &&
        node->type != BALE_SYNTAX_ATTRIBUTE)
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "expected an array or a number, but this has %lld parts; pick one, as with [0]",
                    (long long)value->count);
    *values = bale_as_array(in, value, false);
    return bale_blame_column(in->status, expression->text, node->token.at, in->error);
}

bale_status bale_bind(bale_array **result, const bale_expression *expression,
                      const bale_operand *operands, size_t count, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(expression, error);
    if (count)
        BALE_REQUIRE(operands, error);
    scope names = {0};
    bale_builder in = {expression->context, .error = error};
    bale_binding binding = {expression, NULL, &in};
    bale_status status = open_scope(&names, &in, operands, count);
    if (status == BALE_OK)
        status = BALE_NEW(binding.values, expression->context, expression->count, error);
    bale_array *values = NULL;
    if (status == BALE_OK)
        status = bind_all(&values, &binding, &names);
    bale_lineage *lineage = bale_build_note(&in, status) && !binding.foreign
                                ? bale_record_evaluate(&in, expression->text, names.named, count)
                                : NULL;
    status = bale_with_lineage(result, bale_hand_out_built(result, &in, values, NULL), lineage);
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
