/* The QR decomposition of a matrix of any height. Each panel of rows is factored by itself, and its
 * R takes its place in a lower matrix that has the same R. Q is never stored: it is the product of
 * the panels' own, which are found again, and the Q of the lower matrix. That is as stable as
 * Householder's method on the whole. */
#ifndef BALE_OPS_LINALG_TALL_H
#define BALE_OPS_LINALG_TALL_H

#include "graph/arrange.h"

typedef struct bale_tall {
    bale_array *matrices; /* float64 or complex128 */
    int64_t height;       /* of a panel */
} bale_tall;

/* False if panels would not help: the matrices are not tall, or too wide for the budget. With
 * `gains`, also if they would not be faster than taking all of a matrix at once. */
bool bale_tall_plan(bale_builder *in, bale_tall *tall, bale_array *matrices, bool gains);

/* Computes the lower matrices now. With `repeats`, `bale_build_tall_product` may follow. */
bale_array *bale_build_lowered(bale_builder *in, bale_tall *tall, bool repeats);

/* The panels' Q times `right`, which has the rows of the lower matrices. It is lazy, and `right`
 * must outlast the builder. */
bale_array *bale_build_tall_product(bale_builder *in, const bale_tall *tall, bale_array *right,
                                    const bale_dtype *dtype);

#endif
