/* Expressions as text, in Python's syntax with NumPy's functions and xarray's methods. Parsing runs
 * no code. */
#ifndef BALE_EXPRESSION_H
#define BALE_EXPRESSION_H

#include "group.h"

BALE_BEGIN_DECLS

#define BALE_MAX_EXPRESSION_LENGTH 1000000
#define BALE_MAX_EXPRESSION_DEPTH 500
#define BALE_MAX_EXPRESSION_NAMES 1000 /* that it assigns to */

typedef struct bale_operand {
    const char *name;
    bale_array *array;    /* `bale_scalar` makes one from a number */
    uint64_t reserved[2]; /* zero */
} bale_operand;

/* Gives the lazy array that `text` stands for. Operands that it does not name are ignored. */
BALE_API BALE_MUST_CHECK bale_status bale_evaluate(bale_array **result, bale_context *context,
                                                   const char *text, const bale_operand *operands,
                                                   size_t count, bale_error *error);

/* A parsed expression. It is immutable, and can be bound to any operands any number of times. */
typedef struct bale_expression bale_expression;

/* Parses `text` once, for `bale_bind`. */
BALE_API BALE_MUST_CHECK bale_status bale_prepare(bale_expression **expression,
                                                  bale_context *context, const char *text,
                                                  bale_error *error);

/* Gives the lazy array that the expression stands for with these operands, as `bale_evaluate`
 * does. */
BALE_API BALE_MUST_CHECK bale_status bale_bind(bale_array **result,
                                               const bale_expression *expression,
                                               const bale_operand *operands, size_t count,
                                               bale_error *error);

/* A dataset as an operand: `ds.t` is a variable of it, and `ds.mean("time")` takes them all. */
typedef struct bale_dataset_operand {
    const char *name;
    bale_group *group;
    uint64_t reserved[2]; /* zero */
} bale_dataset_operand;

typedef struct bale_operands {
    const bale_operand *arrays;
    size_t array_count;
    const bale_dataset_operand *datasets;
    size_t dataset_count;
    uint64_t reserved[4]; /* zero */
} bale_operands;

/* For a text that may have several results, as `low = t.min("time"); high = t.max("time")` does.
 * Those come as a group in memory, which `bale_group_save` computes in shared passes. It sets
 * `array` for one result or `group` for several, and the other to null. `group` may be null, and
 * then several are an error. */
BALE_API BALE_MUST_CHECK bale_status bale_bind_any(bale_array **array, bale_group **group,
                                                   const bale_expression *expression,
                                                   const bale_operands *operands,
                                                   bale_error *error);

/* Null is allowed. */
BALE_API void bale_expression_release(bale_expression *expression);

BALE_END_DECLS

#endif
