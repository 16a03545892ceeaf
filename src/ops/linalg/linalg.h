/* The decompositions, and what is built on them. Each takes a stack of matrices in the last two
 * axes, checks its shape and dtype, and computes at once all that is not of the matrices' height.
 */
#ifndef BALE_OPS_LINALG_LINALG_H
#define BALE_OPS_LINALG_LINALG_H

#include "graph/arrange.h"
#include "ops/random/engine.h"

/* The dtype of results: NumPy's, and float32 for the 16-bit floats. */
const bale_dtype *bale_linalg_dtype(bale_builder *in, const bale_dtype *dtype);

/* Fails unless the array is a stack of matrices, or of square ones. */
bool bale_require_matrices(bale_builder *in, const bale_array *array, bool square);

/* In float64 or complex128, for results of `dtype`. */
bale_array *bale_build_doubled(bale_builder *in, bale_array *array, const bale_dtype *dtype);

bale_array *bale_build_cholesky(bale_builder *in, bale_array *a, bool upper);

/* `b` is one vector, or matrices. */
bale_array *bale_build_solve(bale_builder *in, bale_array *a, bale_array *b);
bale_array *bale_build_inverse(bale_builder *in, bale_array *a);

/* Gives the determinant; or with `logarithm` null, and the sign and the logarithm. */
void bale_build_determinant(bale_builder *in, bale_array **results, bale_array *a, bool logarithm);

/* Gives the values, and with `vectors` those too. `half` is 'L' or 'U' for a Hermitian matrix, and
 * otherwise 0. */
void bale_build_eigen(bale_builder *in, bale_array **results, bale_array *a, char half,
                      bool vectors);

typedef enum bale_extent_of_factors {
    BALE_NO_VECTORS, /* only R, or the singular values; the other results are null */
    BALE_REDUCED,
    BALE_COMPLETE
} bale_extent_of_factors;

void bale_build_qr(bale_builder *in, bale_array **results, bale_array *a,
                   bale_extent_of_factors extent);
void bale_build_svd(bale_builder *in, bale_array **results, bale_array *a,
                    bale_extent_of_factors extent);

typedef struct bale_sketch {
    int64_t rank, oversamples, iterations;
    bale_random_stream stream;
    bool coerces_signs; /* so that the sum of each row of Vh is not negative */
} bale_sketch;

/* About the first `rank` of U, the values and Vh, for one matrix of any size that is not empty. */
void bale_build_truncated_svd(bale_builder *in, bale_array **results, bale_array *a,
                              const bale_sketch *sketch);

/* `relative` and `absolute` are tolerances for each matrix, of which at most one is not null. */
bale_array *bale_build_pinv(bale_builder *in, bale_array *a, bale_array *relative);
bale_array *bale_build_rank(bale_builder *in, bale_array *a, bale_array *relative,
                            bale_array *absolute);

/* Gives NumPy's four results. `relative` may be null. */
void bale_build_lstsq(bale_builder *in, bale_array **results, bale_array *a, bale_array *b,
                      bale_array *relative);

bale_array *bale_build_matrix_power(bale_builder *in, bale_array *a, int64_t power);

/* The result keeps the axes. */
bale_array *bale_build_vector_norm(bale_builder *in, bale_array *x, bale_axes axes, double order);

/* `name` is 'f' for Frobenius's norm, 'n' for the nuclear one, or 0 for `order`. */
typedef struct bale_matrix_order {
    char name;
    double order;
} bale_matrix_order;

bale_array *bale_build_matrix_norm(bale_builder *in, bale_array *x, bale_matrix_order order);
bale_array *bale_build_condition(bale_builder *in, bale_array *x, bale_matrix_order order);

#endif
