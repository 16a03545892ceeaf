/* Running one of LAPACK's methods on each matrix of a stack. It is done at once, since its errors
 * depend on values and its results come together. Each matrix must fit the budget. */
#ifndef BALE_OPS_LINALG_STACK_H
#define BALE_OPS_LINALG_STACK_H

#include "graph/arrange.h"
#include "ops/linalg/lapack.h"

typedef struct bale_stack_work {
    bale_method *method;
    char option;
    int64_t k;
    /* float64 or complex128. `b` may be null, or else has the stack of `a`. */
    bale_array *a, *b;
    struct bale_stack_result {
        const bale_dtype *dtype; /* null if it is not wanted */
        bale_extents shape;      /* for one matrix: up to two axes */
        char place;              /* 'a' or 'b' if the method leaves it there */
        int empty; /* its elements if a has none; for a matrix, those on the diagonal */
    } results[BALE_MOST_FACTORS];
} bale_stack_work;

/* Whether one matrix of it fits the budget. */
bool bale_stack_fits(bale_builder *in, const bale_stack_work *work);

/* The results are good until the builder is finished. Those that are not wanted are null. */
void bale_build_stack_results(bale_builder *in, bale_array **results, const bale_stack_work *work);

/* An identity matrix, in the last two axes of `shape`. */
bale_array *bale_build_identity(bale_builder *in, const bale_dtype *dtype,
                                const bale_extents *shape);

/* Memory that holds `count` elements, with each matrix column after column. */
bale_span bale_column_span(void *data, int ndim, const int64_t *count, int item_size);

#endif
