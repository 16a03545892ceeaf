/* Products of vectors, matrices and tensors, and diagonals. */
#ifndef BALE_OPS_LINALG_PRODUCTS_H
#define BALE_OPS_LINALG_PRODUCTS_H

#include "graph/arrange.h"

/* What a square matrix is declared to be. Only the half that is named counts. */
typedef enum bale_structure {
    BALE_GENERAL,
    BALE_LOWER,
    BALE_UPPER,
    BALE_SYMMETRIC_LOWER,
    BALE_SYMMETRIC_UPPER
} bale_structure;

/* Swaps the last two axes. */
bale_array *bale_build_transpose(bale_builder *in, bale_array *matrices);

/* The complex conjugate; any other array as it is. */
bale_array *bale_build_conjugate(bale_builder *in, bale_array *array);

/* The conjugate transpose. */
bale_array *bale_build_adjoint(bale_builder *in, bale_array *matrices);

/* A fused sum over the last `count` axes, which must match. The others broadcast. */
bale_array *bale_build_dot(bale_builder *in, bale_array *a, bale_array *b, int count);

bale_array *bale_build_matmul(bale_builder *in, bale_array *a, bale_array *b);
bale_array *bale_build_structured_matmul(bale_builder *in, bale_array *a, bale_array *b,
                                         const bale_structure *structures);

/* Sums over the last `count` axes of `a` and the first `count` of `b`. */
bale_array *bale_build_tensordot(bale_builder *in, bale_array *a, bale_array *b, int count);

/* Of vectors of 3 along the last axis. */
bale_array *bale_build_cross(bale_builder *in, bale_array *a, bale_array *b);

/* The two axes give way to the diagonal, as the last. */
bale_array *bale_build_diagonal(bale_builder *in, bale_array *array, int64_t offset, int rows,
                                int columns);

/* The same of a live view, as a read-only one. */
bale_array *bale_view_diagonal(bale_builder *in, bale_array *view, int64_t offset, int rows,
                               int columns);

#endif
