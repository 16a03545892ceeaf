/* Products and numpy.linalg. arguments.h has the conventions. `make calls` writes this file from
 * the table of functions. */
#ifndef BALE_FUNCTIONS_LINALG_H
#define BALE_FUNCTIONS_LINALG_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The matrix product. `left` and `right` can declare an operand 'lower', 'upper',
 * 'symmetric_lower' or 'symmetric_upper'. In Python, `matmul(x1, x2, /, out=None, *,
 * left='general', right='general')`. */
BALE_API BALE_MUST_CHECK bale_status bale_matmul(bale_array **result, bale_array *x1,
                                                 bale_array *x2, bale_error *error);
typedef struct bale_matmul_options {
    const char *left;      /* 'general' */
    const char *right;     /* 'general' */
    uint64_t reserved[22]; /* zero */
} bale_matmul_options;
BALE_API BALE_MUST_CHECK bale_status bale_matmul_with(bale_array **result, bale_array *x1,
                                                      bale_array *x2,
                                                      const bale_matmul_options *options,
                                                      bale_error *error);

/* The matrix product. `left` and `right` can declare an operand 'lower', 'upper',
 * 'symmetric_lower' or 'symmetric_upper'. In Python, `linalg.matmul(x1, x2, /, out=None, *,
 * left='general', right='general')`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_matmul(bale_array **result, bale_array *x1,
                                                        bale_array *x2, bale_error *error);
typedef bale_matmul_options bale_linalg_matmul_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_matmul_with(bale_array **result, bale_array *x1, bale_array *x2,
                        const bale_linalg_matmul_options *options, bale_error *error);

/* The dot product of each pair of vectors, with the first conjugated. In Python, `vecdot(x1, x2,
 * /, *, axis=-1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_vecdot(bale_array **result, bale_array *x1,
                                                 bale_array *x2, int axis, bale_error *error);

/* The dot product of each pair of vectors, with the first conjugated. In Python,
 * `linalg.vecdot(x1, x2, /, *, axis=-1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_vecdot(bale_array **result, bale_array *x1,
                                                        bale_array *x2, int axis,
                                                        bale_error *error);

/* The sum of products over pairs of axes. In Python, `tensordot(a, b, axes=2)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tensordot(bale_array **result, bale_array *a,
                                                    bale_array *b, bale_error *error);
typedef struct bale_tensordot_options {
    bale_optional_integer axes; /* 2 */
    bale_array *axis_pairs;     /* 2 */
    uint64_t reserved[21];      /* zero */
} bale_tensordot_options;
BALE_API BALE_MUST_CHECK bale_status bale_tensordot_with(bale_array **result, bale_array *a,
                                                         bale_array *b,
                                                         const bale_tensordot_options *options,
                                                         bale_error *error);

/* The sum of products over pairs of axes. In Python, `linalg.tensordot(a, b, axes=2)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_tensordot(bale_array **result, bale_array *a,
                                                           bale_array *b, bale_error *error);
typedef bale_tensordot_options bale_linalg_tensordot_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_tensordot_with(bale_array **result, bale_array *a, bale_array *b,
                           const bale_linalg_tensordot_options *options, bale_error *error);

/* The sum of products over a's last axis and b's last but one. In Python, `dot(a, b, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_dot(bale_array **result, bale_array *a, bale_array *b,
                                              bale_error *error);

/* The sum of products over the last axes. In Python, `inner(a, b, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_inner(bale_array **result, bale_array *a, bale_array *b,
                                                bale_error *error);

/* The dot product of all elements, with the first conjugated. In Python, `vdot(a, b, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_vdot(bale_array **result, bale_array *a, bale_array *b,
                                               bale_error *error);

/* The product of each pair of elements. In Python, `outer(a, b, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_outer(bale_array **result, bale_array *a, bale_array *b,
                                                bale_error *error);

/* The Kronecker product: a block of `b` times each element of `a`. In Python, `kron(a, b)`. */
BALE_API BALE_MUST_CHECK bale_status bale_kron(bale_array **result, bale_array *a, bale_array *b,
                                               bale_error *error);

/* The product of each pair of elements. In Python, `linalg.outer(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_outer(bale_array **result, bale_array *x1,
                                                       bale_array *x2, bale_error *error);

/* The cross product of vectors of 3. In Python, `cross(a, b, axisa=-1, axisb=-1, axisc=-1,
 * axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cross(bale_array **result, bale_array *a, bale_array *b,
                                                bale_error *error);
typedef struct bale_cross_options {
    bale_optional_integer axisa; /* -1 */
    bale_optional_integer axisb; /* -1 */
    bale_optional_integer axisc; /* -1 */
    bale_integers axis;          /* None */
    uint64_t reserved[16];       /* zero */
} bale_cross_options;
BALE_API BALE_MUST_CHECK bale_status bale_cross_with(bale_array **result, bale_array *a,
                                                     bale_array *b,
                                                     const bale_cross_options *options,
                                                     bale_error *error);

/* The cross product of vectors of 3. In Python, `linalg.cross(x1, x2, /, *, axis=-1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_cross(bale_array **result, bale_array *x1,
                                                       bale_array *x2, int axis, bale_error *error);

/* A diagonal of two axes, as the last axis. In Python, `diagonal(a, offset=0, axis1=0,
 * axis2=1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_diagonal(bale_array **result, bale_array *a,
                                                   bale_error *error);
typedef struct bale_diagonal_options {
    int64_t offset;              /* 0 */
    int64_t axis1;               /* 0 */
    bale_optional_integer axis2; /* 1 */
    uint64_t reserved[20];       /* zero */
} bale_diagonal_options;
BALE_API BALE_MUST_CHECK bale_status bale_diagonal_with(bale_array **result, bale_array *a,
                                                        const bale_diagonal_options *options,
                                                        bale_error *error);

/* A diagonal of each matrix. In Python, `linalg.diagonal(x, /, *, offset=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_diagonal(bale_array **result, bale_array *x,
                                                          bale_error *error);
typedef struct bale_linalg_diagonal_options {
    int64_t offset;        /* 0 */
    uint64_t reserved[23]; /* zero */
} bale_linalg_diagonal_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_diagonal_with(bale_array **result, bale_array *x,
                          const bale_linalg_diagonal_options *options, bale_error *error);

/* The sum of a diagonal. In Python, `trace(a, offset=0, axis1=0, axis2=1, dtype=None,
 * out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_trace(bale_array **result, bale_array *a,
                                                bale_error *error);
typedef struct bale_trace_options {
    int64_t offset;              /* 0 */
    int64_t axis1;               /* 0 */
    bale_optional_integer axis2; /* 1 */
    const bale_dtype *dtype;     /* None */
    uint64_t reserved[19];       /* zero */
} bale_trace_options;
BALE_API BALE_MUST_CHECK bale_status bale_trace_with(bale_array **result, bale_array *a,
                                                     const bale_trace_options *options,
                                                     bale_error *error);

/* The sum of a diagonal of each matrix. In Python, `linalg.trace(x, /, *, offset=0,
 * dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_trace(bale_array **result, bale_array *x,
                                                       bale_error *error);
typedef struct bale_linalg_trace_options {
    int64_t offset;          /* 0 */
    const bale_dtype *dtype; /* None */
    uint64_t reserved[22];   /* zero */
} bale_linalg_trace_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_trace_with(bale_array **result, bale_array *x, const bale_linalg_trace_options *options,
                       bale_error *error);

/* The best chunks and blocks for an m by k matrix, and for the k by n one that it multiplies. In
 * Python, `linalg.advise(m, k, n, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_advise(bale_results *results,
                                                        bale_context *context, int64_t m, int64_t k,
                                                        int64_t n, bale_error *error);
typedef struct bale_linalg_advise_options {
    const bale_dtype *dtype; /* None */
    uint64_t reserved[23];   /* zero */
} bale_linalg_advise_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_advise_with(bale_results *results, bale_context *context, int64_t m, int64_t k,
                        int64_t n, const bale_linalg_advise_options *options, bale_error *error);

/* The Cholesky factor, from that half of a. In Python, `linalg.cholesky(a, /, *, upper=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_cholesky(bale_array **result, bale_array *a,
                                                          bale_error *error);
typedef struct bale_linalg_cholesky_options {
    bool upper;            /* False */
    uint64_t reserved[23]; /* zero */
} bale_linalg_cholesky_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_cholesky_with(bale_array **result, bale_array *a,
                          const bale_linalg_cholesky_options *options, bale_error *error);

/* The x for which a @ x is b. In Python, `linalg.solve(a, b)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_solve(bale_array **result, bale_array *a,
                                                       bale_array *b, bale_error *error);

/* The inverse. In Python, `linalg.inv(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_inv(bale_array **result, bale_array *a,
                                                     bale_error *error);

/* The determinant. In Python, `linalg.det(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_det(bale_array **result, bale_array *a,
                                                     bale_error *error);

/* The sign of the determinant, and the logarithm of its size. In Python, `linalg.slogdet(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_slogdet(bale_array **sign, bale_array **logarithm,
                                                         bale_array *a, bale_error *error);

/* The eigenvalues and eigenvectors, which are complex. In Python, `linalg.eig(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_eig(bale_array **values, bale_array **vectors,
                                                     bale_array *a, bale_error *error);

/* The eigenvalues, which are complex. In Python, `linalg.eigvals(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_eigvals(bale_array **result, bale_array *a,
                                                         bale_error *error);

/* The ascending eigenvalues and the vectors of a Hermitian matrix. In Python, `linalg.eigh(a,
 * UPLO='L')`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_eigh(bale_array **values, bale_array **vectors,
                                                      bale_array *a, bale_error *error);
typedef struct bale_linalg_eigh_options {
    const char *UPLO;      /* 'L' */
    uint64_t reserved[23]; /* zero */
} bale_linalg_eigh_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_eigh_with(bale_array **values,
                                                           bale_array **vectors, bale_array *a,
                                                           const bale_linalg_eigh_options *options,
                                                           bale_error *error);

/* The ascending eigenvalues of a Hermitian matrix. In Python, `linalg.eigvalsh(a, UPLO='L')`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_eigvalsh(bale_array **result, bale_array *a,
                                                          bale_error *error);
typedef bale_linalg_eigh_options bale_linalg_eigvalsh_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_eigvalsh_with(bale_array **result, bale_array *a,
                          const bale_linalg_eigvalsh_options *options, bale_error *error);

/* Q and R; with the mode 'r', only R. Unless it is 'complete', a can have any height. In Python,
 * `linalg.qr(a, mode='reduced')`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_qr(bale_array **q, bale_array **r, bale_array *a,
                                                    bale_error *error);
typedef struct bale_linalg_qr_options {
    const char *mode;      /* 'reduced' */
    uint64_t reserved[23]; /* zero */
} bale_linalg_qr_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_qr_with(bale_array **q, bale_array **r,
                                                         bale_array *a,
                                                         const bale_linalg_qr_options *options,
                                                         bale_error *error);

/* U, the singular values and Vh. Without full matrices, a can have any height or width. In
 * Python, `linalg.svd(a, full_matrices=True, compute_uv=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_svd(bale_array **u, bale_array **s,
                                                     bale_array **vh, bale_array *a,
                                                     bale_error *error);
typedef struct bale_linalg_svd_options {
    bale_optional_bool full_matrices; /* True */
    uint64_t reserved[23];            /* zero */
} bale_linalg_svd_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_svd_with(bale_array **u, bale_array **s,
                                                          bale_array **vh, bale_array *a,
                                                          const bale_linalg_svd_options *options,
                                                          bale_error *error);

/* About the first k of U, the singular values and Vh, for a matrix of any size. In Python,
 * `linalg.svd_compressed(a, k, iterator='power', n_power_iter=0, n_oversamples=10, seed=None,
 * compute=False, coerce_signs=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_svd_compressed(bale_array **u, bale_array **s,
                                                                bale_array **vh, bale_array *a,
                                                                int64_t k, bale_error *error);
typedef struct bale_linalg_svd_compressed_options {
    const char *iterator;                /* 'power' */
    int64_t n_power_iter;                /* 0 */
    bale_optional_integer n_oversamples; /* 10 */
    bale_optional_integer seed;          /* None */
    bale_optional_bool coerce_signs;     /* True */
    uint64_t reserved[17];               /* zero */
} bale_linalg_svd_compressed_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_svd_compressed_with(
    bale_array **u, bale_array **s, bale_array **vh, bale_array *a, int64_t k,
    const bale_linalg_svd_compressed_options *options, bale_error *error);

/* The singular values, in descending order. In Python, `linalg.svdvals(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_svdvals(bale_array **result, bale_array *x,
                                                         bale_error *error);

/* The pseudo-inverse. In Python, `linalg.pinv(a, rcond=None, *, rtol=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_pinv(bale_array **result, bale_array *a,
                                                      bale_error *error);
typedef struct bale_linalg_pinv_options {
    bale_optional_double rcond; /* None */
    bale_optional_double rtol;  /* None */
    uint64_t reserved[20];      /* zero */
} bale_linalg_pinv_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_pinv_with(bale_array **result, bale_array *a,
                                                           const bale_linalg_pinv_options *options,
                                                           bale_error *error);

/* How many singular values exceed the tolerance. In Python, `linalg.matrix_rank(A, tol=None, *,
 * rtol=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_matrix_rank(bale_array **result, bale_array *A,
                                                             bale_error *error);
typedef struct bale_linalg_matrix_rank_options {
    bale_optional_double tol;  /* None */
    bale_optional_double rtol; /* None */
    uint64_t reserved[20];     /* zero */
} bale_linalg_matrix_rank_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_matrix_rank_with(bale_array **result, bale_array *A,
                             const bale_linalg_matrix_rank_options *options, bale_error *error);

/* The least-squares solution, its squared residuals, a's rank and a's singular values. In
 * Python, `linalg.lstsq(a, b, rcond=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_lstsq(bale_array **solution,
                                                       bale_array **residuals, bale_array **rank,
                                                       bale_array **singular_values, bale_array *a,
                                                       bale_array *b, bale_error *error);
typedef struct bale_linalg_lstsq_options {
    bale_optional_double rcond; /* None */
    uint64_t reserved[22];      /* zero */
} bale_linalg_lstsq_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_lstsq_with(
    bale_array **solution, bale_array **residuals, bale_array **rank, bale_array **singular_values,
    bale_array *a, bale_array *b, const bale_linalg_lstsq_options *options, bale_error *error);

/* A square matrix to an integer power. In Python, `linalg.matrix_power(a, n)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_matrix_power(bale_array **result, bale_array *a,
                                                              int64_t n, bale_error *error);

/* The norm of the elements along some axes. In Python, `linalg.vector_norm(x, /, *, axis=None,
 * keepdims=False, ord=2)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_vector_norm(bale_array **result, bale_array *x,
                                                             bale_error *error);
typedef struct bale_linalg_vector_norm_options {
    bale_integers axis;       /* None */
    bool keepdims;            /* False */
    bale_optional_double ord; /* 2 */
    uint64_t reserved[19];    /* zero */
} bale_linalg_vector_norm_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_vector_norm_with(bale_array **result, bale_array *x,
                             const bale_linalg_vector_norm_options *options, bale_error *error);

/* The norm of each matrix. In Python, `linalg.matrix_norm(x, /, *, keepdims=False, ord='fro')`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_matrix_norm(bale_array **result, bale_array *x,
                                                             bale_error *error);
typedef struct bale_linalg_matrix_norm_options {
    bool keepdims;            /* False */
    bale_optional_double ord; /* 'fro' */
    const char *ord_name;     /* 'fro' */
    uint64_t reserved[20];    /* zero */
} bale_linalg_matrix_norm_options;
BALE_API BALE_MUST_CHECK bale_status
bale_linalg_matrix_norm_with(bale_array **result, bale_array *x,
                             const bale_linalg_matrix_norm_options *options, bale_error *error);

/* A vector norm over one axis, or a matrix norm over two. In Python, `linalg.norm(x, ord=None,
 * axis=None, keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_norm(bale_array **result, bale_array *x,
                                                      bale_error *error);
typedef struct bale_linalg_norm_options {
    bale_optional_double ord; /* None */
    const char *ord_name;     /* None */
    bale_integers axis;       /* None */
    bool keepdims;            /* False */
    uint64_t reserved[18];    /* zero */
} bale_linalg_norm_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_norm_with(bale_array **result, bale_array *x,
                                                           const bale_linalg_norm_options *options,
                                                           bale_error *error);

/* The condition number. In Python, `linalg.cond(x, p=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_linalg_cond(bale_array **result, bale_array *x,
                                                      bale_error *error);
typedef struct bale_linalg_cond_options {
    bale_optional_double p; /* None */
    const char *p_name;     /* None */
    uint64_t reserved[21];  /* zero */
} bale_linalg_cond_options;
BALE_API BALE_MUST_CHECK bale_status bale_linalg_cond_with(bale_array **result, bale_array *x,
                                                           const bale_linalg_cond_options *options,
                                                           bale_error *error);

BALE_END_DECLS

#endif
