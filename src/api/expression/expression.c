/* Preparing an expression, and binding it: turning its nodes into lazy arrays. */
#include "api/expression/value.h"
#include "api/lineage/lineage.h"
#include "base/context.h"
#include "base/memory.h"

bale_bound bale_bind_node(bale_binding *binding, const bale_syntax *node) {
    switch (node->type) {
    case BALE_SYNTAX_LITERAL:
        return bale_bound_literal(node->token.number);
    case BALE_SYNTAX_NAME:
    case BALE_SYNTAX_BUILT_IN:
        return bale_bind_name(binding, node);
    case BALE_SYNTAX_STRING:
        return (bale_bound){{BALE_ARGUMENT_TEXT, .text = bale_bind_word(binding, &node->token)}};
    case BALE_SYNTAX_ELLIPSIS:
        return (bale_bound){{BALE_ARGUMENT_ELLIPSIS}};
    case BALE_SYNTAX_OPERATOR:
    case BALE_SYNTAX_CHOICE:
        return bale_bind_operator(binding, node);
    case BALE_SYNTAX_CALL:
        return bale_bind_call(binding, node);
    case BALE_SYNTAX_METHOD:
        return bale_bind_method(binding, node);
    case BALE_SYNTAX_ATTRIBUTE:
        return bale_bind_attribute(binding, node);
    case BALE_SYNTAX_TUPLE:
    case BALE_SYNTAX_LIST:
        return (bale_bound){bale_bind_list(binding, node->child[0]),
                            .bracketed = node->type == BALE_SYNTAX_LIST};
    case BALE_SYNTAX_DICT:
        return bale_bound_dict(binding->in, bale_bind_list(binding, node->child[0]));
    case BALE_SYNTAX_RANGE:
        return bale_bind_range(binding, node);
    case BALE_SYNTAX_SUBSCRIPT:
    case BALE_SYNTAX_SUBSCRIPTS:
        return bale_bind_subscript(binding, node);
    default:
        return (bale_bound){0};
    }
}

static void bind_all(bale_binding *binding) {
    const bale_expression *expression = binding->expression;
    bale_builder *in = binding->in;
    binding->values = bale_build_memory(in, expression->count, sizeof *binding->values);
    for (int32_t at = 0; bale_build_ok(in) && at < expression->count; at++) {
        const bale_syntax *node = &expression->nodes[at];
        binding->values[at] =
            (binding->untraced ? bale_bind_mapped : bale_bind_node)(binding, node);
        if (node->type != BALE_SYNTAX_NAME && node->type != BALE_SYNTAX_BUILT_IN)
            bale_blame_column(in->status, expression->text, node->token.at, in->error);
    }
}

/* Lineages have arrays alone, so a result of a dataset travels as values. One of several results is
 * recorded as the text with one more statement, which picks it. */
static bale_lineage *record(bale_binding *binding, const char *name) {
    bale_builder *in = binding->in;
    bool traced = false;
    for (size_t i = 0; !binding->untraced && i < binding->name_count; i++)
        traced |= binding->names[i].used && bale_is_traced(binding->names[i].array);
    bale_operand *used =
        traced ? bale_build_memory(in, (int64_t)binding->name_count, sizeof *used) : NULL;
    for (size_t i = 0; used && i < binding->name_count; i++)
        if (binding->names[i].used)
            used[i] = (bale_operand){binding->names[i].name, binding->names[i].array};
    const char *text = binding->expression->text;
    if (used && name)
        text = bale_build_format(in, "%s\n%s.rename('%s')", text, name, name);
    return used ? bale_record_evaluate(in, text, used, binding->name_count) : NULL;
}

/* A new variable for a value of the node `at`. `name` is null to leave it the name that it has. */
static bale_array *result_of(bale_binding *binding, int32_t at, const bale_bound *value,
                             const char *name) {
    bale_builder *in = binding->in;
    const bale_syntax *node = &binding->expression->nodes[at];
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    const bale_argument argument = bale_argument_of(in, value);
    if (argument.type == BALE_ARGUMENT_LIST && !value->bracketed &&
        node->type != BALE_SYNTAX_ATTRIBUTE)
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "expected an array or a number, but this has %lld parts; pick one, as with [0]",
                    (long long)argument.count);
    bale_array *result = bale_as_array(in, &argument, false);
    if (name || bale_any_is_labelled(&argument, 1)) {
        bale_labelled labelled = bale_any_is_labelled(&argument, 1)
                                     ? bale_as_labelled(in, &argument)
                                     : bale_unlabelled(result);
        labelled.data.name = name ? name : labelled.data.name;
        result = bale_build_handle(in, &labelled);
    } else {
        result = BALE_MAKE(in, bale_variable_new(&in->next, (bale_state){bale_retain(result)}, NULL,
                                                 false, in->error));
    }
    bale_blame_column(in->status, binding->expression->text, node->token.at, in->error);
    bale_with_lineage(&result, in->status, record(binding, name));
    return result;
}

/* One array so far, or else a group. */
typedef struct results {
    bale_array *only;
    const char *name;
    bale_group *group;
} results;

static void add_to_group(bale_builder *in, results *out, const char *name, bale_array *array) {
    bool taken = false;
    if (!out->group && bale_build_ok(in))
        bale_build_note(in, bale_group_new(&out->group, in->context, in->error));
    if (BALE_STEP(in, bale_group_contains(&taken, out->group, name, in->error)) && taken)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "two results would be called '%.100s'", name);
    if (bale_build_ok(in))
        bale_build_note(in, bale_group_add(out->group, name, array, in->error));
}

static void add_result(bale_builder *in, results *out, const char *name, bale_array *array) {
    if (out->only && !out->group)
        add_to_group(in, out, out->name, out->only);
    if (out->only)
        add_to_group(in, out, name, array);
    out->only = array;
    out->name = name;
}

/* The variables of a dataset that has been given a name are called `name_variable`. */
static void add_value(bale_binding *binding, results *out, int32_t at, const char *name) {
    bale_builder *in = binding->in;
    const bale_bound *value = &binding->values[at];
    if (!value->variables)
        add_result(in, out, name, result_of(binding, at, value, name));
    for (int64_t i = 0; value->variables && i < value->variable_count; i++) {
        const bale_bound *each = &value->variables[i];
        const char *full =
            name ? bale_build_format(in, "%s_%s", name, each->variable) : each->variable;
        add_result(in, out, full, result_of(binding, at, each, full));
    }
}

static void collect(bale_binding *binding, results *out) {
    const bale_expression *expression = binding->expression;
    if (expression->root != BALE_NO_NODE)
        add_value(binding, out, expression->root, NULL);
    for (int32_t i = 0; expression->root == BALE_NO_NODE && i < expression->assignment_count; i++) {
        const bale_assignment *each = &expression->assignments[i];
        if (expression->text[each->name.at] != '_')
            add_value(binding, out, each->value, bale_bind_word(binding, &each->name));
    }
    if (!out->only)
        BALE_REFUSE(binding->in, BALE_ERROR_VALUE,
                    "there is no result, since every name starts with an underscore");
}

bale_status bale_bind_any(bale_array **array, bale_group **group, const bale_expression *expression,
                          const bale_operands *operands, bale_error *error) {
    if (group)
        *group = NULL;
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(expression, error);
    BALE_REQUIRE(operands, error);
    BALE_TRY(bale_check_operands(operands, error));
    if (operands->array_count)
        BALE_REQUIRE(operands->arrays, error);
    if (operands->dataset_count)
        BALE_REQUIRE(operands->datasets, error);
    bale_builder in = {expression->context, .error = error};
    bale_binding binding = {expression, NULL, &in};
    results out = {0};
    bale_open_scope(&binding, operands);
    bind_all(&binding);
    if (bale_build_ok(&in))
        collect(&binding, &out);
    if (out.group && !group)
        BALE_REFUSE(&in, BALE_ERROR_VALUE,
                    "there are several results where one array is wanted; pick one variable of a "
                    "dataset, or start the other names with an underscore");
    const bale_status status = bale_build_finish(out.group ? NULL : array, &in, out.only);
    if (status == BALE_OK && group)
        *group = out.group;
    else
        bale_group_release(out.group);
    return BALE_EXPLAIN(status, error, "eval");
}

bale_status bale_bind(bale_array **result, const bale_expression *expression,
                      const bale_operand *operands, size_t count, bale_error *error) {
    return bale_bind_any(result, NULL, expression, &(bale_operands){operands, count}, error);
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
    bale_free(expression->assignments);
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
