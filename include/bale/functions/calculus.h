/* Derivatives, interpolation, polynomials and signals. arguments.h has the conventions. `make
 * calls` writes this file from the table of functions. */
#ifndef BALE_FUNCTIONS_CALCULUS_H
#define BALE_FUNCTIONS_CALCULUS_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The derivatives along the axes, by central differences. In Python, `gradient(f, *varargs,
 * axis=None, edge_order=1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_gradient(bale_results *results, bale_array *f,
                                                   bale_arrays varargs, bale_error *error);
typedef struct bale_gradient_options {
    bale_integers axis;               /* None */
    bale_optional_integer edge_order; /* 1 */
    uint64_t reserved[20];            /* zero */
} bale_gradient_options;
BALE_API BALE_MUST_CHECK bale_status bale_gradient_with(bale_results *results, bale_array *f,
                                                        bale_arrays varargs,
                                                        const bale_gradient_options *options,
                                                        bale_error *error);

/* The integral along an axis, by the trapezoidal rule. In Python, `trapezoid(y, x=None, dx=1.0,
 * axis=-1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_trapezoid(bale_array **result, bale_array *y, int axis,
                                                    bale_error *error);
typedef struct bale_trapezoid_options {
    bale_array *x;           /* None */
    bale_optional_double dx; /* 1.0 */
    uint64_t reserved[21];   /* zero */
} bale_trapezoid_options;
BALE_API BALE_MUST_CHECK bale_status bale_trapezoid_with(bale_array **result, bale_array *y,
                                                         int axis,
                                                         const bale_trapezoid_options *options,
                                                         bale_error *error);

/* Linear interpolation between points whose `xp` rise. In Python, `interp(x, xp, fp, left=None,
 * right=None, period=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_interp(bale_array **result, bale_array *x, bale_array *xp,
                                                 bale_array *fp, bale_error *error);
typedef struct bale_interp_options {
    bale_optional_double left;   /* None */
    bale_optional_double right;  /* None */
    bale_optional_double period; /* None */
    uint64_t reserved[18];       /* zero */
} bale_interp_options;
BALE_API BALE_MUST_CHECK bale_status bale_interp_with(bale_array **result, bale_array *x,
                                                      bale_array *xp, bale_array *fp,
                                                      const bale_interp_options *options,
                                                      bale_error *error);

/* The polynomial with the coefficients `p`, at each of `x`. In Python, `polyval(p, x)`. */
BALE_API BALE_MUST_CHECK bale_status bale_polyval(bale_array **result, bale_array *p, bale_array *x,
                                                  bale_error *error);

/* The coefficients of the polynomial of least squares, for `y` or each of its columns. In
 * Python, `polyfit(x, y, deg, rcond=None, full=False, w=None, cov=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_polyfit(bale_results *results, bale_array *x,
                                                  bale_array *y, int64_t deg, bale_error *error);
typedef struct bale_polyfit_options {
    bale_optional_double rcond; /* None */
    bool full;                  /* False */
    bale_array *w;              /* None */
    bool cov;                   /* False */
    uint64_t reserved[19];      /* zero */
} bale_polyfit_options;
BALE_API BALE_MUST_CHECK bale_status bale_polyfit_with(bale_results *results, bale_array *x,
                                                       bale_array *y, int64_t deg,
                                                       const bale_polyfit_options *options,
                                                       bale_error *error);

/* A column for each of the first `N` powers. In Python, `vander(x, N=None, increasing=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_vander(bale_array **result, bale_array *x,
                                                 bale_error *error);
typedef struct bale_vander_options {
    bale_optional_integer N; /* None */
    bool increasing;         /* False */
    uint64_t reserved[21];   /* zero */
} bale_vander_options;
BALE_API BALE_MUST_CHECK bale_status bale_vander_with(bale_array **result, bale_array *x,
                                                      const bale_vander_options *options,
                                                      bale_error *error);

/* A view of a vector without the zeros at its ends. In Python, `trim_zeros(filt, trim='fb')`. */
BALE_API BALE_MUST_CHECK bale_status bale_trim_zeros(bale_array **result, bale_array *filt,
                                                     bale_error *error);
typedef struct bale_trim_zeros_options {
    const char *trim;      /* 'fb' */
    uint64_t reserved[23]; /* zero */
} bale_trim_zeros_options;
BALE_API BALE_MUST_CHECK bale_status bale_trim_zeros_with(bale_array **result, bale_array *filt,
                                                          const bale_trim_zeros_options *options,
                                                          bale_error *error);

/* The convolution of two vectors, by direct sums. In Python, `convolve(a, v, mode='full')`. */
BALE_API BALE_MUST_CHECK bale_status bale_convolve(bale_array **result, bale_array *a,
                                                   bale_array *v, bale_error *error);
typedef struct bale_convolve_options {
    const char *mode;      /* 'full' */
    uint64_t reserved[23]; /* zero */
} bale_convolve_options;
BALE_API BALE_MUST_CHECK bale_status bale_convolve_with(bale_array **result, bale_array *a,
                                                        bale_array *v,
                                                        const bale_convolve_options *options,
                                                        bale_error *error);

/* The cross-correlation of two vectors, by direct sums. In Python, `correlate(a, v,
 * mode='valid')`. */
BALE_API BALE_MUST_CHECK bale_status bale_correlate(bale_array **result, bale_array *a,
                                                    bale_array *v, bale_error *error);
typedef struct bale_correlate_options {
    const char *mode;      /* 'valid' */
    uint64_t reserved[23]; /* zero */
} bale_correlate_options;
BALE_API BALE_MUST_CHECK bale_status bale_correlate_with(bale_array **result, bale_array *a,
                                                         bale_array *v,
                                                         const bale_correlate_options *options,
                                                         bale_error *error);

/* Takes whole periods, by default of 2 pi, out of the jumps between neighbours. In Python,
 * `unwrap(p, discont=None, axis=-1, *, period=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_unwrap(bale_array **result, bale_array *p, int axis,
                                                 bale_error *error);
typedef struct bale_unwrap_options {
    bale_optional_double discont; /* None */
    bale_optional_double period;  /* None */
    uint64_t reserved[20];        /* zero */
} bale_unwrap_options;
BALE_API BALE_MUST_CHECK bale_status bale_unwrap_with(bale_array **result, bale_array *p, int axis,
                                                      const bale_unwrap_options *options,
                                                      bale_error *error);

BALE_END_DECLS

#endif
