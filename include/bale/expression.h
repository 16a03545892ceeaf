/* Expressions as text, in Python's syntax with NumPy's names. Parsing runs no code. */
#ifndef BALE_EXPRESSION_H
#define BALE_EXPRESSION_H

#include "error.h"

BALE_BEGIN_DECLS

#define BALE_MAX_EXPRESSION_LENGTH 1000000
#define BALE_MAX_EXPRESSION_DEPTH 500

typedef struct bale_operand {
    const char *name;
    bale_array *array; /* `bale_scalar` makes one from a number */
} bale_operand;

/* Gives the lazy array that `text` stands for. Operands that it does not name are ignored. */
BALE_API BALE_MUST_CHECK bale_status bale_evaluate(bale_array **result, bale_context *context,
                                                   const char *text, const bale_operand *operands,
                                                   size_t count, bale_error *error);

/* A parsed expression. It is immutable, and can be bound to any operands any number of times. */
typedef struct bale_expression bale_expression;

BALE_API BALE_MUST_CHECK bale_status bale_prepare(bale_expression **expression,
                                                  bale_context *context, const char *text,
                                                  bale_error *error);

BALE_API BALE_MUST_CHECK bale_status bale_bind(bale_array **result,
                                               const bale_expression *expression,
                                               const bale_operand *operands, size_t count,
                                               bale_error *error);

/* Null is allowed. */
BALE_API void bale_expression_release(bale_expression *expression);

BALE_END_DECLS

#endif
