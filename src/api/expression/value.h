/* What the nodes of an expression stand for once it is bound to operands. */
#ifndef BALE_API_EXPRESSION_VALUE_H
#define BALE_API_EXPRESSION_VALUE_H

#include "api/api.h"
#include "api/expression/syntax.h"

typedef enum bale_bound_type {
    BALE_BOUND_SYNTAX = 0, /* a tuple, a range or an ellipsis: its node says the rest */
    BALE_BOUND_ARRAY,
    BALE_BOUND_LITERAL,
    BALE_BOUND_DTYPE,
    BALE_BOUND_NONE
} bale_bound_type;

typedef struct bale_bound {
    bale_bound_type type;
    bale_array *array; /* also of a literal, once that was needed as an array */
    const bale_dtype *dtype;
    bale_literal literal;
} bale_bound;

typedef struct bale_binding {
    const bale_expression *expression;
    bale_bound *values; /* one per node */
    bale_error *error;
} bale_binding;

/* These fail if the node stands for something else. The array is borrowed. */
bale_status bale_bound_array(bale_array **array, bale_binding *binding, int32_t node);
bale_status bale_bound_integer(int64_t *integer, bale_binding *binding, int32_t node);

static inline bool bale_bound_is_absent(const bale_binding *binding, int32_t node) {
    return node == BALE_NO_NODE || binding->values[node].type == BALE_BOUND_NONE;
}

#endif
