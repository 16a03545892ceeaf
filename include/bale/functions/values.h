/* Making, choosing and converting values and positions. arguments.h has the conventions. `make
 * calls` writes this file from the table of functions. */
#ifndef BALE_FUNCTIONS_VALUES_H
#define BALE_FUNCTIONS_VALUES_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* Limits the values. None leaves that side open. In Python, `clip(a, min=None, max=None,
 * out=None, *, a_min=None, a_max=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_clip(bale_array **result, bale_array *a,
                                               bale_error *error);
typedef struct bale_clip_options {
    bale_array *min;       /* None */
    bale_array *max;       /* None */
    uint64_t reserved[22]; /* zero */
} bale_clip_options;
BALE_API BALE_MUST_CHECK bale_status bale_clip_with(bale_array **result, bale_array *a,
                                                    const bale_clip_options *options,
                                                    bale_error *error);

/* Replaces NaNs and infinities by numbers. In Python, `nan_to_num(x, *, nan=0.0, posinf=None,
 * neginf=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nan_to_num(bale_array **result, bale_array *x,
                                                     bale_error *error);
typedef struct bale_nan_to_num_options {
    double nan;                  /* 0.0 */
    bale_optional_double posinf; /* None */
    bale_optional_double neginf; /* None */
    uint64_t reserved[19];       /* zero */
} bale_nan_to_num_options;
BALE_API BALE_MUST_CHECK bale_status bale_nan_to_num_with(bale_array **result, bale_array *x,
                                                          const bale_nan_to_num_options *options,
                                                          bale_error *error);

/* Whether each pair is nearly equal. In Python, `isclose(a, b, rtol=1e-05, atol=1e-08,
 * equal_nan=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isclose(bale_array **result, bale_array *a, bale_array *b,
                                                  bale_error *error);
typedef struct bale_isclose_options {
    bale_optional_double rtol; /* 1e-05 */
    bale_optional_double atol; /* 1e-08 */
    bool equal_nan;            /* False */
    uint64_t reserved[19];     /* zero */
} bale_isclose_options;
BALE_API BALE_MUST_CHECK bale_status bale_isclose_with(bale_array **result, bale_array *a,
                                                       bale_array *b,
                                                       const bale_isclose_options *options,
                                                       bale_error *error);

/* Whether all pairs are nearly equal. In Python, `allclose(a, b, rtol=1e-05, atol=1e-08,
 * equal_nan=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_allclose(bale_array **result, bale_array *a,
                                                   bale_array *b, bale_error *error);
typedef bale_isclose_options bale_allclose_options;
BALE_API BALE_MUST_CHECK bale_status bale_allclose_with(bale_array **result, bale_array *a,
                                                        bale_array *b,
                                                        const bale_allclose_options *options,
                                                        bale_error *error);

/* Whether the shapes and all elements are equal. In Python, `array_equal(a1, a2,
 * equal_nan=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_array_equal(bale_array **result, bale_array *a1,
                                                      bale_array *a2, bale_error *error);
typedef struct bale_array_equal_options {
    bool equal_nan;        /* False */
    uint64_t reserved[23]; /* zero */
} bale_array_equal_options;
BALE_API BALE_MUST_CHECK bale_status bale_array_equal_with(bale_array **result, bale_array *a1,
                                                           bale_array *a2,
                                                           const bale_array_equal_options *options,
                                                           bale_error *error);

/* Zeros in the array's shape. In Python, `zeros_like(a, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_zeros_like(bale_array **result, bale_array *a,
                                                     bale_error *error);
typedef struct bale_zeros_like_options {
    const bale_dtype *dtype; /* None */
    uint64_t reserved[23];   /* zero */
} bale_zeros_like_options;
BALE_API BALE_MUST_CHECK bale_status bale_zeros_like_with(bale_array **result, bale_array *a,
                                                          const bale_zeros_like_options *options,
                                                          bale_error *error);

/* Ones in the array's shape. In Python, `ones_like(a, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ones_like(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_zeros_like_options bale_ones_like_options;
BALE_API BALE_MUST_CHECK bale_status bale_ones_like_with(bale_array **result, bale_array *a,
                                                         const bale_ones_like_options *options,
                                                         bale_error *error);

/* One value in the array's shape. In Python, `full_like(a, fill_value, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_full_like(bale_array **result, bale_array *a,
                                                    bale_array *fill_value, bale_error *error);
typedef bale_zeros_like_options bale_full_like_options;
BALE_API BALE_MUST_CHECK bale_status bale_full_like_with(bale_array **result, bale_array *a,
                                                         bale_array *fill_value,
                                                         const bale_full_like_options *options,
                                                         bale_error *error);

/* A view of the real parts. In Python, `real(val, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_real(bale_array **result, bale_array *val,
                                               bale_error *error);

/* A view of the imaginary parts; zeros for a real array. In Python, `imag(val, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_imag(bale_array **result, bale_array *val,
                                               bale_error *error);

/* The angle of each complex number. In Python, `angle(z, deg=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_angle(bale_array **result, bale_array *z,
                                                bale_error *error);
typedef struct bale_angle_options {
    bool deg;              /* False */
    uint64_t reserved[23]; /* zero */
} bale_angle_options;
BALE_API BALE_MUST_CHECK bale_status bale_angle_with(bale_array **result, bale_array *z,
                                                     const bale_angle_options *options,
                                                     bale_error *error);

/* Whether each imaginary part is zero. In Python, `isreal(x)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isreal(bale_array **result, bale_array *x,
                                                 bale_error *error);

/* Whether each imaginary part is not zero. In Python, `iscomplex(x)`. */
BALE_API BALE_MUST_CHECK bale_status bale_iscomplex(bale_array **result, bale_array *x,
                                                    bale_error *error);

/* A view of one field of records; the same as `a[name]`. In Python, `field(a, name)`. */
BALE_API BALE_MUST_CHECK bale_status bale_record_field(bale_array **result, bale_array *a,
                                                       const char *name, bale_error *error);

/* Each element's index along each axis. In Python, `indices(dimensions, dtype=None,
 * sparse=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_indices(bale_results *results, bale_context *context,
                                                  bale_integers dimensions, bale_error *error);
typedef struct bale_indices_options {
    const bale_dtype *dtype; /* None */
    bool sparse;             /* False */
    uint64_t reserved[22];   /* zero */
} bale_indices_options;
BALE_API BALE_MUST_CHECK bale_status bale_indices_with(bale_results *results, bale_context *context,
                                                       bale_integers dimensions,
                                                       const bale_indices_options *options,
                                                       bale_error *error);

/* Each index along an axis of its own, so that a key takes all combinations. In Python,
 * `ix_(*args)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ix(bale_results *results, bale_arrays args,
                                             bale_error *error);

/* Ones on and below diagonal `k`, and zeros above. In Python, `tri(N, M=None, k=0, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tri(bale_array **result, bale_context *context, int64_t N,
                                              bale_error *error);
typedef struct bale_tri_options {
    bale_optional_integer M; /* None */
    int64_t k;               /* 0 */
    const bale_dtype *dtype; /* None */
    uint64_t reserved[20];   /* zero */
} bale_tri_options;
BALE_API BALE_MUST_CHECK bale_status bale_tri_with(bale_array **result, bale_context *context,
                                                   int64_t N, const bale_tri_options *options,
                                                   bale_error *error);

/* The indices on and below diagonal `k`. In Python, `tril_indices(n, k=0, m=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tril_indices(bale_array **rows, bale_array **columns,
                                                       bale_context *context, int64_t n,
                                                       bale_error *error);
typedef struct bale_tril_indices_options {
    int64_t k;               /* 0 */
    bale_optional_integer m; /* None */
    uint64_t reserved[21];   /* zero */
} bale_tril_indices_options;
BALE_API BALE_MUST_CHECK bale_status
bale_tril_indices_with(bale_array **rows, bale_array **columns, bale_context *context, int64_t n,
                       const bale_tril_indices_options *options, bale_error *error);

/* The indices on and above diagonal `k`. In Python, `triu_indices(n, k=0, m=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_triu_indices(bale_array **rows, bale_array **columns,
                                                       bale_context *context, int64_t n,
                                                       bale_error *error);
typedef bale_tril_indices_options bale_triu_indices_options;
BALE_API BALE_MUST_CHECK bale_status
bale_triu_indices_with(bale_array **rows, bale_array **columns, bale_context *context, int64_t n,
                       const bale_triu_indices_options *options, bale_error *error);

/* `tril_indices` of a matrix. In Python, `tril_indices_from(arr, k=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tril_indices_from(bale_array **rows, bale_array **columns,
                                                            bale_array *arr, bale_error *error);
typedef struct bale_tril_indices_from_options {
    int64_t k;             /* 0 */
    uint64_t reserved[23]; /* zero */
} bale_tril_indices_from_options;
BALE_API BALE_MUST_CHECK bale_status
bale_tril_indices_from_with(bale_array **rows, bale_array **columns, bale_array *arr,
                            const bale_tril_indices_from_options *options, bale_error *error);

/* `triu_indices` of a matrix. In Python, `triu_indices_from(arr, k=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_triu_indices_from(bale_array **rows, bale_array **columns,
                                                            bale_array *arr, bale_error *error);
typedef bale_tril_indices_from_options bale_triu_indices_from_options;
BALE_API BALE_MUST_CHECK bale_status
bale_triu_indices_from_with(bale_array **rows, bale_array **columns, bale_array *arr,
                            const bale_triu_indices_from_options *options, bale_error *error);

/* From positions to an index for each axis. In Python, `unravel_index(indices, shape,
 * order='C')`. */
BALE_API BALE_MUST_CHECK bale_status bale_unravel_index(bale_results *results, bale_array *indices,
                                                        bale_integers shape, bale_error *error);
typedef struct bale_unravel_index_options {
    const char *order;     /* 'C' */
    uint64_t reserved[23]; /* zero */
} bale_unravel_index_options;
BALE_API BALE_MUST_CHECK bale_status
bale_unravel_index_with(bale_results *results, bale_array *indices, bale_integers shape,
                        const bale_unravel_index_options *options, bale_error *error);

/* From an index for each axis to positions. In Python, `ravel_multi_index(multi_index, dims,
 * mode='raise', order='C')`. */
BALE_API BALE_MUST_CHECK bale_status bale_ravel_multi_index(bale_array **result,
                                                            bale_arrays multi_index,
                                                            bale_integers dims, bale_error *error);
typedef struct bale_ravel_multi_index_options {
    const char *mode;      /* 'raise' */
    const char *order;     /* 'C' */
    uint64_t reserved[22]; /* zero */
} bale_ravel_multi_index_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ravel_multi_index_with(bale_array **result, bale_arrays multi_index, bale_integers dims,
                            const bale_ravel_multi_index_options *options, bale_error *error);

/* The choice of the first condition that is true. In Python, `select(condlist, choicelist,
 * default=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_select(bale_array **result, bale_arrays condlist,
                                                 bale_arrays choicelist, bale_error *error);
typedef struct bale_select_options {
    bale_array *otherwise; /* 0 */
    uint64_t reserved[23]; /* zero */
} bale_select_options;
BALE_API BALE_MUST_CHECK bale_status bale_select_with(bale_array **result, bale_arrays condlist,
                                                      bale_arrays choicelist,
                                                      const bale_select_options *options,
                                                      bale_error *error);

/* The choice that each element is the number of. In Python, `choose(a, choices, out=None,
 * mode='raise')`. */
BALE_API BALE_MUST_CHECK bale_status bale_choose(bale_array **result, bale_array *a,
                                                 bale_arrays choices, bale_error *error);
typedef struct bale_choose_options {
    const char *mode;      /* 'raise' */
    uint64_t reserved[23]; /* zero */
} bale_choose_options;
BALE_API BALE_MUST_CHECK bale_status bale_choose_with(bale_array **result, bale_array *a,
                                                      bale_arrays choices,
                                                      const bale_choose_options *options,
                                                      bale_error *error);

/* Each element's mantissa, and its exponent of 2. In Python, `frexp(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_frexp(bale_array **mantissa, bale_array **exponent,
                                                bale_array *x, bale_error *error);

/* Each element's fraction, and its whole part. In Python, `modf(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_modf(bale_array **fraction, bale_array **whole,
                                               bale_array *x, bale_error *error);

/* The modified Bessel function of the first kind, of order 0. In Python, `i0(x)`. */
BALE_API BALE_MUST_CHECK bale_status bale_i0(bale_array **result, bale_array *x, bale_error *error);

/* `sin(pi * x) / (pi * x)`, and 1 at 0. In Python, `sinc(x)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sinc(bale_array **result, bale_array *x,
                                               bale_error *error);

/* Whether each element is `inf`. In Python, `isposinf(x, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isposinf(bale_array **result, bale_array *x,
                                                   bale_error *error);

/* Whether each element is `-inf`. In Python, `isneginf(x, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isneginf(bale_array **result, bale_array *x,
                                                   bale_error *error);

BALE_END_DECLS

#endif
