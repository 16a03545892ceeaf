/* What the nodes of an expression stand for once it is bound to operands. */
#ifndef BALE_API_EXPRESSION_VALUE_H
#define BALE_API_EXPRESSION_VALUE_H

#include "api/call/call.h"
#include "api/expression/syntax.h"

/* A range and an ellipsis are None here, and their nodes say the rest. */
typedef struct bale_bound {
    bale_argument argument;
    bale_literal literal; /* of a number */
    bool orthogonal;      /* it is `array.oindex` */
    bool bracketed;       /* its items are those of a list, and not of a tuple */
} bale_bound;

typedef struct bale_binding {
    const bale_expression *expression;
    bale_bound *values; /* one per node */
    bale_builder *in;   /* holds their arrays and lists */
    bool foreign;       /* it has called a function of a user's library */
} bale_binding;

static inline bale_bound bale_bound_literal(bale_literal literal) {
    return (bale_bound){{BALE_ARGUMENT_NUMBER, .number = bale_literal_to_number(literal)}, literal};
}

static inline bale_bound bale_bound_array(bale_array *array) {
    return (bale_bound){{BALE_ARGUMENT_ARRAY, .array = array}};
}

/* A token's text, which lasts as long as the binding. */
const char *bale_bind_word(bale_binding *binding, const bale_token *token);

bool bale_is_callable(const char *name);

/* These fail through the builder. */
bale_argument bale_bind_list(bale_binding *binding, int32_t first_item);
bale_bound bale_bind_call(bale_binding *binding, const bale_syntax *node);
bale_bound bale_bind_attribute(bale_binding *binding, const bale_syntax *node);
bale_bound bale_bind_subscript(bale_binding *binding, const bale_syntax *node);

#endif
