/* Binding operators: among numbers, bare arrays, labelled arrays and groups. */
#include "api/expression/value.h"
#include "kinds/dispatch.h"

static bool is_true(bale_literal literal) {
    return literal.integer != 0 || literal.real != 0 || literal.imaginary != 0;
}
static bool is_literal(const bale_bound *value) {
    return value->argument.type == BALE_ARGUMENT_NUMBER;
}

bale_bound bale_bind_elementwise(bale_builder *in, bale_op op, const bale_argument *arguments) {
    const int count = bale_op_arity(op);
    bale_array *values[BALE_MAX_ARITY] = {NULL};
    const bool labelled = bale_any_is_labelled(arguments, count);
    for (int i = 0; !labelled && i < count; i++)
        values[i] = bale_as_operand(in, &arguments[i]);
    bale_labelled operands[BALE_MAX_ARITY];
    for (int i = 0; labelled && i < count; i++)
        operands[i] = bale_as_labelled(in, &arguments[i]);
    if (!bale_build_ok(in))
        return (bale_bound){0};
    const bale_bound result =
        labelled ? bale_bound_term(in, (bale_term){bale_labelled_apply(in, op, operands)})
                 : bale_bound_array(bale_kinds_apply(in, op, values));
    if (!bale_build_ok(in))
        bale_error_prefix(in->error, "%s", bale_op_name(op));
    return result;
}

/* As in `t.groupby("time.month") - normals`. */
static bale_bound apply_to_term(bale_builder *in, bale_op op, const bale_term *term,
                                const bale_bound *other, bool reflected) {
    const bale_argument argument = bale_argument_of(in, other);
    const bale_labelled array = bale_as_labelled(in, &argument);
    if (!bale_build_ok(in))
        return (bale_bound){0};
    bale_labelled result = term->type->apply(in, op, term, &array, reflected);
    result.spelling = BALE_BY_NAME;
    return bale_bound_term(in, (bale_term){result});
}

bale_bound bale_bind_operator(bale_binding *binding, const bale_syntax *node) {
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
    if (count == 2 && first->term && first->term->type->apply)
        return apply_to_term(in, node->op, first->term, last, false);
    if (count == 2 && last->term && last->term->type->apply)
        return apply_to_term(in, node->op, last->term, first, true);
    bale_argument operands[BALE_MAX_ARITY];
    bool has_array = false;
    for (int i = 0; i < count; i++) {
        operands[i] = bale_argument_of(in, &binding->values[node->child[i]]);
        has_array |= operands[i].type == BALE_ARGUMENT_ARRAY;
    }
    if (!has_array) /* Python would join or repeat lists, which is no arithmetic */
        BALE_REFUSE(in, BALE_ERROR_TYPE, "expected an array or a number");
    return bale_bind_elementwise(in, node->op, operands);
}
