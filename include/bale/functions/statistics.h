/* Reductions, quantiles, histograms and correlations. arguments.h has the conventions. `make
 * calls` writes this file from the table of functions. */
#ifndef BALE_FUNCTIONS_STATISTICS_H
#define BALE_FUNCTIONS_STATISTICS_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The sum, added in double precision. In Python, `sum(a, axis=None, dtype=None, out=None,
 * keepdims=False, initial=None, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sum(bale_array **result, bale_array *a,
                                              bale_error *error);
typedef struct bale_sum_options {
    bale_integers axis;      /* None */
    const bale_dtype *dtype; /* None */
    bool keepdims;           /* False */
    bale_array *initial;     /* None */
    bale_array *where;       /* True */
    uint64_t reserved[18];   /* zero */
} bale_sum_options;
BALE_API BALE_MUST_CHECK bale_status bale_sum_with(bale_array **result, bale_array *a,
                                                   const bale_sum_options *options,
                                                   bale_error *error);

/* The sum, added in double precision, ignoring NaNs. In Python, `nansum(a, axis=None,
 * dtype=None, out=None, keepdims=False, initial=None, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nansum(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef bale_sum_options bale_nansum_options;
BALE_API BALE_MUST_CHECK bale_status bale_nansum_with(bale_array **result, bale_array *a,
                                                      const bale_nansum_options *options,
                                                      bale_error *error);

/* The mean. In Python, `mean(a, axis=None, dtype=None, out=None, keepdims=False, *,
 * where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_mean(bale_array **result, bale_array *a,
                                               bale_error *error);
typedef struct bale_mean_options {
    bale_integers axis;      /* None */
    const bale_dtype *dtype; /* None */
    bool keepdims;           /* False */
    bale_array *where;       /* True */
    uint64_t reserved[19];   /* zero */
} bale_mean_options;
BALE_API BALE_MUST_CHECK bale_status bale_mean_with(bale_array **result, bale_array *a,
                                                    const bale_mean_options *options,
                                                    bale_error *error);

/* The mean, ignoring NaNs. In Python, `nanmean(a, axis=None, dtype=None, out=None,
 * keepdims=False, *, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanmean(bale_array **result, bale_array *a,
                                                  bale_error *error);
typedef bale_mean_options bale_nanmean_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanmean_with(bale_array **result, bale_array *a,
                                                       const bale_nanmean_options *options,
                                                       bale_error *error);

/* The product. In Python, `prod(a, axis=None, dtype=None, out=None, keepdims=False,
 * initial=None, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_prod(bale_array **result, bale_array *a,
                                               bale_error *error);
typedef bale_sum_options bale_prod_options;
BALE_API BALE_MUST_CHECK bale_status bale_prod_with(bale_array **result, bale_array *a,
                                                    const bale_prod_options *options,
                                                    bale_error *error);

/* The product, ignoring NaNs. In Python, `nanprod(a, axis=None, dtype=None, out=None,
 * keepdims=False, initial=None, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanprod(bale_array **result, bale_array *a,
                                                  bale_error *error);
typedef bale_sum_options bale_nanprod_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanprod_with(bale_array **result, bale_array *a,
                                                       const bale_nanprod_options *options,
                                                       bale_error *error);

/* The least element, ignoring NaNs. In Python, `nanmin(a, axis=None, out=None, keepdims=False,
 * initial=None, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanmin(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef struct bale_nanmin_options {
    bale_integers axis;    /* None */
    bool keepdims;         /* False */
    bale_array *initial;   /* None */
    bale_array *where;     /* True */
    uint64_t reserved[19]; /* zero */
} bale_nanmin_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanmin_with(bale_array **result, bale_array *a,
                                                      const bale_nanmin_options *options,
                                                      bale_error *error);

/* The greatest element, ignoring NaNs. In Python, `nanmax(a, axis=None, out=None,
 * keepdims=False, initial=None, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanmax(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef bale_nanmin_options bale_nanmax_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanmax_with(bale_array **result, bale_array *a,
                                                      const bale_nanmax_options *options,
                                                      bale_error *error);

/* The variance, which divides by the count less `ddof`. In Python, `var(a, axis=None,
 * dtype=None, out=None, ddof=0, keepdims=False, *, where=True, correction=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_var(bale_array **result, bale_array *a,
                                              bale_error *error);
typedef struct bale_var_options {
    bale_integers axis;              /* None */
    const bale_dtype *dtype;         /* None */
    int64_t ddof;                    /* 0 */
    bool keepdims;                   /* False */
    bale_array *where;               /* True */
    bale_optional_double correction; /* None */
    uint64_t reserved[16];           /* zero */
} bale_var_options;
BALE_API BALE_MUST_CHECK bale_status bale_var_with(bale_array **result, bale_array *a,
                                                   const bale_var_options *options,
                                                   bale_error *error);

/* The variance, which divides by the count less `ddof`, ignoring NaNs. In Python, `nanvar(a,
 * axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, correction=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanvar(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef bale_var_options bale_nanvar_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanvar_with(bale_array **result, bale_array *a,
                                                      const bale_nanvar_options *options,
                                                      bale_error *error);

/* The square root of the variance. In Python, `std(a, axis=None, dtype=None, out=None, ddof=0,
 * keepdims=False, *, where=True, correction=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_std(bale_array **result, bale_array *a,
                                              bale_error *error);
typedef bale_var_options bale_std_options;
BALE_API BALE_MUST_CHECK bale_status bale_std_with(bale_array **result, bale_array *a,
                                                   const bale_std_options *options,
                                                   bale_error *error);

/* The square root of the variance, ignoring NaNs. In Python, `nanstd(a, axis=None, dtype=None,
 * out=None, ddof=0, keepdims=False, *, where=True, correction=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanstd(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef bale_var_options bale_nanstd_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanstd_with(bale_array **result, bale_array *a,
                                                      const bale_nanstd_options *options,
                                                      bale_error *error);

/* The first position of the least element. In Python, `argmin(a, axis=None, out=None, *,
 * keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_argmin(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef struct bale_argmin_options {
    bale_integers axis;    /* None */
    bool keepdims;         /* False */
    uint64_t reserved[21]; /* zero */
} bale_argmin_options;
BALE_API BALE_MUST_CHECK bale_status bale_argmin_with(bale_array **result, bale_array *a,
                                                      const bale_argmin_options *options,
                                                      bale_error *error);

/* The first position of the least element, ignoring NaNs. In Python, `nanargmin(a, axis=None,
 * out=None, *, keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanargmin(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_argmin_options bale_nanargmin_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanargmin_with(bale_array **result, bale_array *a,
                                                         const bale_nanargmin_options *options,
                                                         bale_error *error);

/* The first position of the greatest element. In Python, `argmax(a, axis=None, out=None, *,
 * keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_argmax(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef bale_argmin_options bale_argmax_options;
BALE_API BALE_MUST_CHECK bale_status bale_argmax_with(bale_array **result, bale_array *a,
                                                      const bale_argmax_options *options,
                                                      bale_error *error);

/* The first position of the greatest element, ignoring NaNs. In Python, `nanargmax(a, axis=None,
 * out=None, *, keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanargmax(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_argmin_options bale_nanargmax_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanargmax_with(bale_array **result, bale_array *a,
                                                         const bale_nanargmax_options *options,
                                                         bale_error *error);

/* The exact median. In Python, `median(a, axis=None, out=None, overwrite_input=False,
 * keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_median(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef bale_argmin_options bale_median_options;
BALE_API BALE_MUST_CHECK bale_status bale_median_with(bale_array **result, bale_array *a,
                                                      const bale_median_options *options,
                                                      bale_error *error);

/* The exact median, ignoring NaNs. In Python, `nanmedian(a, axis=None, out=None,
 * overwrite_input=False, keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanmedian(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_argmin_options bale_nanmedian_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanmedian_with(bale_array **result, bale_array *a,
                                                         const bale_nanmedian_options *options,
                                                         bale_error *error);

/* The exact quantiles, for `q` from 0 to 1. In Python, `quantile(a, q, axis=None, out=None,
 * overwrite_input=False, method='linear', keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_quantile(bale_array **result, bale_array *a,
                                                   bale_doubles q, bale_error *error);
typedef struct bale_quantile_options {
    bale_integers axis;    /* None */
    const char *method;    /* 'linear' */
    bool keepdims;         /* False */
    uint64_t reserved[20]; /* zero */
} bale_quantile_options;
BALE_API BALE_MUST_CHECK bale_status bale_quantile_with(bale_array **result, bale_array *a,
                                                        bale_doubles q,
                                                        const bale_quantile_options *options,
                                                        bale_error *error);

/* The exact quantiles, for `q` from 0 to 1, ignoring NaNs. In Python, `nanquantile(a, q,
 * axis=None, out=None, overwrite_input=False, method='linear', keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanquantile(bale_array **result, bale_array *a,
                                                      bale_doubles q, bale_error *error);
typedef bale_quantile_options bale_nanquantile_options;
BALE_API BALE_MUST_CHECK bale_status bale_nanquantile_with(bale_array **result, bale_array *a,
                                                           bale_doubles q,
                                                           const bale_nanquantile_options *options,
                                                           bale_error *error);

/* The exact quantiles, for `q` from 0 to 100. In Python, `percentile(a, q, axis=None, out=None,
 * overwrite_input=False, method='linear', keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_percentile(bale_array **result, bale_array *a,
                                                     bale_doubles q, bale_error *error);
typedef bale_quantile_options bale_percentile_options;
BALE_API BALE_MUST_CHECK bale_status bale_percentile_with(bale_array **result, bale_array *a,
                                                          bale_doubles q,
                                                          const bale_percentile_options *options,
                                                          bale_error *error);

/* The exact quantiles, for `q` from 0 to 100, ignoring NaNs. In Python, `nanpercentile(a, q,
 * axis=None, out=None, overwrite_input=False, method='linear', keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nanpercentile(bale_array **result, bale_array *a,
                                                        bale_doubles q, bale_error *error);
typedef bale_quantile_options bale_nanpercentile_options;
BALE_API BALE_MUST_CHECK bale_status
bale_nanpercentile_with(bale_array **result, bale_array *a, bale_doubles q,
                        const bale_nanpercentile_options *options, bale_error *error);

/* The same as `min`. In Python, `amin(a, axis=None, out=None, keepdims=False, initial=None,
 * where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_amin(bale_array **result, bale_array *a,
                                               bale_error *error);
typedef bale_nanmin_options bale_amin_options;
BALE_API BALE_MUST_CHECK bale_status bale_amin_with(bale_array **result, bale_array *a,
                                                    const bale_amin_options *options,
                                                    bale_error *error);

/* The same as `max`. In Python, `amax(a, axis=None, out=None, keepdims=False, initial=None,
 * where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_amax(bale_array **result, bale_array *a,
                                               bale_error *error);
typedef bale_nanmin_options bale_amax_options;
BALE_API BALE_MUST_CHECK bale_status bale_amax_with(bale_array **result, bale_array *a,
                                                    const bale_amax_options *options,
                                                    bale_error *error);

/* Whether every element is true. In Python, `all(a, axis=None, out=None, keepdims=False, *,
 * where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_all(bale_array **result, bale_array *a,
                                              bale_error *error);
typedef struct bale_all_options {
    bale_integers axis;    /* None */
    bool keepdims;         /* False */
    bale_array *where;     /* True */
    uint64_t reserved[20]; /* zero */
} bale_all_options;
BALE_API BALE_MUST_CHECK bale_status bale_all_with(bale_array **result, bale_array *a,
                                                   const bale_all_options *options,
                                                   bale_error *error);

/* Whether some element is true. In Python, `any(a, axis=None, out=None, keepdims=False, *,
 * where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_any(bale_array **result, bale_array *a,
                                              bale_error *error);
typedef bale_all_options bale_any_options;
BALE_API BALE_MUST_CHECK bale_status bale_any_with(bale_array **result, bale_array *a,
                                                   const bale_any_options *options,
                                                   bale_error *error);

/* The greatest element less the least. In Python, `ptp(a, axis=None, out=None, keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ptp(bale_array **result, bale_array *a,
                                              bale_error *error);
typedef bale_argmin_options bale_ptp_options;
BALE_API BALE_MUST_CHECK bale_status bale_ptp_with(bale_array **result, bale_array *a,
                                                   const bale_ptp_options *options,
                                                   bale_error *error);

/* How many elements are not zero. In Python, `count_nonzero(a, axis=None, *, keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_count_nonzero(bale_array **result, bale_array *a,
                                                        bale_error *error);
typedef bale_argmin_options bale_count_nonzero_options;
BALE_API BALE_MUST_CHECK bale_status
bale_count_nonzero_with(bale_array **result, bale_array *a,
                        const bale_count_nonzero_options *options, bale_error *error);

/* The weighted mean. In Python, `average(a, axis=None, weights=None, returned=False, *,
 * keepdims=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_average(bale_array **result, bale_array *a,
                                                  bale_error *error);
typedef struct bale_average_options {
    bale_integers axis;    /* None */
    bale_array *weights;   /* None */
    bool keepdims;         /* False */
    uint64_t reserved[20]; /* zero */
} bale_average_options;
BALE_API BALE_MUST_CHECK bale_status bale_average_with(bale_array **result, bale_array *a,
                                                       const bale_average_options *options,
                                                       bale_error *error);

/* Sums of products, two operands at a time in a good order, whatever `optimize` is. In Python,
 * `einsum(subscripts, /, *operands, optimize=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_einsum(bale_array **result, const char *subscripts,
                                                 bale_arrays operands, bale_error *error);
typedef struct bale_einsum_options {
    bool optimize;         /* False */
    uint64_t reserved[23]; /* zero */
} bale_einsum_options;
BALE_API BALE_MUST_CHECK bale_status bale_einsum_with(bale_array **result, const char *subscripts,
                                                      bale_arrays operands,
                                                      const bale_einsum_options *options,
                                                      bale_error *error);

/* How often each number from 0 on occurs. In Python, `bincount(x, /, weights=None,
 * minlength=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_bincount(bale_array **result, bale_array *x,
                                                   bale_error *error);
typedef struct bale_bincount_options {
    bale_array *weights;   /* None */
    int64_t minlength;     /* 0 */
    uint64_t reserved[22]; /* zero */
} bale_bincount_options;
BALE_API BALE_MUST_CHECK bale_status bale_bincount_with(bale_array **result, bale_array *x,
                                                        const bale_bincount_options *options,
                                                        bale_error *error);

/* The counts in bins, and their edges. In Python, `histogram(a, bins=10, range=None,
 * density=None, weights=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_histogram(bale_array **counts, bale_array **edges,
                                                    bale_array *a, bale_error *error);
typedef struct bale_histogram_options {
    bale_optional_integer bins; /* 10 */
    bale_array *edges;          /* 10 */
    const char *estimator;      /* 10 */
    bale_doubles range;         /* None */
    bale_optional_bool density; /* None */
    bale_array *weights;        /* None */
    uint64_t reserved[16];      /* zero */
} bale_histogram_options;
BALE_API BALE_MUST_CHECK bale_status bale_histogram_with(bale_array **counts, bale_array **edges,
                                                         bale_array *a,
                                                         const bale_histogram_options *options,
                                                         bale_error *error);

/* The edges that `histogram` would use. In Python, `histogram_bin_edges(a, bins=10, range=None,
 * weights=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_histogram_bin_edges(bale_array **result, bale_array *a,
                                                              bale_error *error);
typedef struct bale_histogram_bin_edges_options {
    bale_optional_integer bins; /* 10 */
    bale_array *edges;          /* 10 */
    const char *estimator;      /* 10 */
    bale_doubles range;         /* None */
    bale_array *weights;        /* None */
    uint64_t reserved[17];      /* zero */
} bale_histogram_bin_edges_options;
BALE_API BALE_MUST_CHECK bale_status
bale_histogram_bin_edges_with(bale_array **result, bale_array *a,
                              const bale_histogram_bin_edges_options *options, bale_error *error);

/* The covariances between rows. In Python, `cov(m, y=None, rowvar=True, bias=False, ddof=None,
 * fweights=None, aweights=None, *, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cov(bale_array **result, bale_array *m,
                                              bale_error *error);
typedef struct bale_cov_options {
    bale_array *y;              /* None */
    bale_optional_bool rowvar;  /* True */
    bool bias;                  /* False */
    bale_optional_integer ddof; /* None */
    bale_array *fweights;       /* None */
    bale_array *aweights;       /* None */
    const bale_dtype *dtype;    /* None */
    uint64_t reserved[17];      /* zero */
} bale_cov_options;
BALE_API BALE_MUST_CHECK bale_status bale_cov_with(bale_array **result, bale_array *m,
                                                   const bale_cov_options *options,
                                                   bale_error *error);

/* The correlations between rows. In Python, `corrcoef(x, y=None, rowvar=True, *, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_corrcoef(bale_array **result, bale_array *x,
                                                   bale_error *error);
typedef struct bale_corrcoef_options {
    bale_array *y;             /* None */
    bale_optional_bool rowvar; /* True */
    const bale_dtype *dtype;   /* None */
    uint64_t reserved[21];     /* zero */
} bale_corrcoef_options;
BALE_API BALE_MUST_CHECK bale_status bale_corrcoef_with(bale_array **result, bale_array *x,
                                                        const bale_corrcoef_options *options,
                                                        bale_error *error);

/* The counts in a grid of bins, and its edges along each axis. In Python, `histogram2d(x, y,
 * bins=10, range=None, density=None, weights=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_histogram2d(bale_array **counts, bale_array **x_edges,
                                                      bale_array **y_edges, bale_array *x,
                                                      bale_array *y, bale_error *error);
typedef struct bale_histogram2d_options {
    bale_integers bins;         /* 10 */
    bale_arrays edges;          /* 10 */
    bale_array *range;          /* None */
    bale_optional_bool density; /* None */
    bale_array *weights;        /* None */
    uint64_t reserved[17];      /* zero */
} bale_histogram2d_options;
BALE_API BALE_MUST_CHECK bale_status bale_histogram2d_with(
    bale_array **counts, bale_array **x_edges, bale_array **y_edges, bale_array *x, bale_array *y,
    const bale_histogram2d_options *options, bale_error *error);

/* The same as `histogram2d`, for the columns of a matrix. In Python, `histogramdd(sample,
 * bins=10, range=None, density=None, weights=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_histogramdd(bale_results *results, bale_array *sample,
                                                      bale_error *error);
typedef bale_histogram2d_options bale_histogramdd_options;
BALE_API BALE_MUST_CHECK bale_status bale_histogramdd_with(bale_results *results,
                                                           bale_array *sample,
                                                           const bale_histogramdd_options *options,
                                                           bale_error *error);

/* Applies an operation along axes, until one element is left. In Python, `ufunc.reduce(a, ufunc,
 * /, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ufunc_reduce(bale_array **result, bale_array *a,
                                                       const char *ufunc, int axis,
                                                       bale_error *error);
typedef struct bale_ufunc_reduce_options {
    const bale_dtype *dtype; /* None */
    bool keepdims;           /* False */
    bale_array *initial;     /* None */
    bale_array *where;       /* True */
    uint64_t reserved[20];   /* zero */
} bale_ufunc_reduce_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ufunc_reduce_with(bale_array **result, bale_array *a, const char *ufunc, int axis,
                       const bale_ufunc_reduce_options *options, bale_error *error);

/* The running results of an operation along an axis. In Python, `ufunc.accumulate(a, ufunc, /,
 * axis=0, dtype=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ufunc_accumulate(bale_array **result, bale_array *a,
                                                           const char *ufunc, int axis,
                                                           bale_error *error);
typedef struct bale_ufunc_accumulate_options {
    const bale_dtype *dtype; /* None */
    uint64_t reserved[23];   /* zero */
} bale_ufunc_accumulate_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ufunc_accumulate_with(bale_array **result, bale_array *a, const char *ufunc, int axis,
                           const bale_ufunc_accumulate_options *options, bale_error *error);

/* Reduces the layers from each index to the next. In Python, `ufunc.reduceat(a, ufunc, /,
 * indices, axis=0, dtype=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ufunc_reduceat(bale_array **result, bale_array *a,
                                                         const char *ufunc, bale_array *indices,
                                                         int axis, bale_error *error);
typedef bale_ufunc_accumulate_options bale_ufunc_reduceat_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ufunc_reduceat_with(bale_array **result, bale_array *a, const char *ufunc, bale_array *indices,
                         int axis, const bale_ufunc_reduceat_options *options, bale_error *error);

/* Applies an operation at each position in C order, as often as that occurs. Gives the positions
 * to assign to, and their values. In Python, `ufunc.at(a, ufunc, positions, b=None, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ufunc_at(bale_array **places, bale_array **values,
                                                   bale_array *a, const char *ufunc,
                                                   bale_array *positions, bale_array *b,
                                                   bale_error *error);

BALE_END_DECLS

#endif
