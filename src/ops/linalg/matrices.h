/* Work on matrices in memory. Integers have 32 or 64 bits, and floats are BLAS's four types. */
#ifndef BALE_OPS_LINALG_MATRICES_H
#define BALE_OPS_LINALG_MATRICES_H

#include "exec/job.h"

/* Call this before multiplying. */
bale_status bale_matrices_prepare(const bale_dtype *dtype, bale_error *error);

/* About the nanoseconds that one multiplication and addition take. */
double bale_multiply_cost(const bale_dtype *dtype);

/* Lengths and leads must fit an int. Long work goes in slices, between which it can be cancelled.
 */
bale_status bale_multiply_matrices(const bale_job *job, const bale_dtype *dtype,
                                   bale_multiplication work, bale_error *error);

/* Fills what is below the diagonal of a square from what is above it; or with `zeros`. */
void bale_complete_square(bale_matrix square, int64_t side, int item_size, bool zeros);

/* The same memory, from another element on. */
static inline bale_matrix bale_submatrix(bale_matrix matrix, int64_t row, int64_t column,
                                         int item_size) {
    matrix.data +=
        (matrix.transposed ? column * matrix.lead + row : row * matrix.lead + column) * item_size;
    return matrix;
}

#endif
