/* Sorting, searching, sets and running totals. arguments.h has the conventions. `make calls`
 * writes this file from the table of functions. */
#ifndef BALE_FUNCTIONS_SORTING_H
#define BALE_FUNCTIONS_SORTING_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The running sum, added in double precision. In Python, `cumsum(a, axis=None, dtype=None,
 * out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cumsum(bale_array **result, bale_array *a,
                                                 bale_error *error);
typedef struct bale_cumsum_options {
    bale_integers axis;      /* None */
    const bale_dtype *dtype; /* None */
    uint64_t reserved[21];   /* zero */
} bale_cumsum_options;
BALE_API BALE_MUST_CHECK bale_status bale_cumsum_with(bale_array **result, bale_array *a,
                                                      const bale_cumsum_options *options,
                                                      bale_error *error);

/* The running product. In Python, `cumprod(a, axis=None, dtype=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cumprod(bale_array **result, bale_array *a,
                                                  bale_error *error);
typedef bale_cumsum_options bale_cumprod_options;
BALE_API BALE_MUST_CHECK bale_status bale_cumprod_with(bale_array **result, bale_array *a,
                                                       const bale_cumprod_options *options,
                                                       bale_error *error);

/* The running sum, ignoring NaNs. In Python, `nancumsum(a, axis=None, dtype=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nancumsum(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_cumsum_options bale_nancumsum_options;
BALE_API BALE_MUST_CHECK bale_status bale_nancumsum_with(bale_array **result, bale_array *a,
                                                         const bale_nancumsum_options *options,
                                                         bale_error *error);

/* The running product, ignoring NaNs. In Python, `nancumprod(a, axis=None, dtype=None,
 * out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nancumprod(bale_array **result, bale_array *a,
                                                     bale_error *error);
typedef bale_cumsum_options bale_nancumprod_options;
BALE_API BALE_MUST_CHECK bale_status bale_nancumprod_with(bale_array **result, bale_array *a,
                                                          const bale_nancumprod_options *options,
                                                          bale_error *error);

/* The running sum. In Python, `cumulative_sum(x, /, *, axis=None, dtype=None, out=None,
 * include_initial=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cumulative_sum(bale_array **result, bale_array *x,
                                                         bale_error *error);
typedef struct bale_cumulative_sum_options {
    bale_integers axis;      /* None */
    const bale_dtype *dtype; /* None */
    bool include_initial;    /* False */
    uint64_t reserved[20];   /* zero */
} bale_cumulative_sum_options;
BALE_API BALE_MUST_CHECK bale_status
bale_cumulative_sum_with(bale_array **result, bale_array *x,
                         const bale_cumulative_sum_options *options, bale_error *error);

/* The running product. In Python, `cumulative_prod(x, /, *, axis=None, dtype=None, out=None,
 * include_initial=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cumulative_prod(bale_array **result, bale_array *x,
                                                          bale_error *error);
typedef bale_cumulative_sum_options bale_cumulative_prod_options;
BALE_API BALE_MUST_CHECK bale_status
bale_cumulative_prod_with(bale_array **result, bale_array *x,
                          const bale_cumulative_prod_options *options, bale_error *error);

/* The elements in order along an axis. NaNs are the greatest. In Python, `sort(a, axis=-1,
 * kind=None, *, stable=None, descending=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sort(bale_array **result, bale_array *a, int axis,
                                               bale_error *error);
typedef struct bale_sort_options {
    const char *kind;          /* None */
    bale_optional_bool stable; /* None */
    bool descending;           /* False */
    uint64_t reserved[22];     /* zero */
} bale_sort_options;
BALE_API BALE_MUST_CHECK bale_status bale_sort_with(bale_array **result, bale_array *a, int axis,
                                                    const bale_sort_options *options,
                                                    bale_error *error);

/* The indices that sort along an axis. It is stable. In Python, `argsort(a, axis=-1, kind=None,
 * *, stable=None, descending=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_argsort(bale_array **result, bale_array *a, int axis,
                                                  bale_error *error);
typedef bale_sort_options bale_argsort_options;
BALE_API BALE_MUST_CHECK bale_status bale_argsort_with(bale_array **result, bale_array *a, int axis,
                                                       const bale_argsort_options *options,
                                                       bale_error *error);

/* The same as `sort`, which puts element `kth` in its place. In Python, `partition(a, kth,
 * axis=-1, kind='introselect')`. */
BALE_API BALE_MUST_CHECK bale_status bale_partition(bale_array **result, bale_array *a,
                                                    bale_integers kth, int axis, bale_error *error);
typedef struct bale_partition_options {
    const char *kind;      /* 'introselect' */
    uint64_t reserved[23]; /* zero */
} bale_partition_options;
BALE_API BALE_MUST_CHECK bale_status bale_partition_with(bale_array **result, bale_array *a,
                                                         bale_integers kth, int axis,
                                                         const bale_partition_options *options,
                                                         bale_error *error);

/* The same as `argsort`. In Python, `argpartition(a, kth, axis=-1, kind='introselect')`. */
BALE_API BALE_MUST_CHECK bale_status bale_argpartition(bale_array **result, bale_array *a,
                                                       bale_integers kth, int axis,
                                                       bale_error *error);
typedef bale_partition_options bale_argpartition_options;
BALE_API BALE_MUST_CHECK bale_status
bale_argpartition_with(bale_array **result, bale_array *a, bale_integers kth, int axis,
                       const bale_argpartition_options *options, bale_error *error);

/* The indices that sort by the last key, and then by the others. In Python, `lexsort(keys,
 * axis=-1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_lexsort(bale_array **result, bale_arrays keys, int axis,
                                                  bale_error *error);

/* The distinct elements of both, in order. In Python, `union1d(ar1, ar2)`. */
BALE_API BALE_MUST_CHECK bale_status bale_union1d(bale_array **result, bale_array *ar1,
                                                  bale_array *ar2, bale_error *error);

/* The distinct elements that both have, in order. In Python, `intersect1d(ar1, ar2,
 * assume_unique=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_intersect1d(bale_array **result, bale_array *ar1,
                                                      bale_array *ar2, bale_error *error);
typedef struct bale_intersect1d_options {
    bool assume_unique;    /* False */
    uint64_t reserved[23]; /* zero */
} bale_intersect1d_options;
BALE_API BALE_MUST_CHECK bale_status bale_intersect1d_with(bale_array **result, bale_array *ar1,
                                                           bale_array *ar2,
                                                           const bale_intersect1d_options *options,
                                                           bale_error *error);

/* The distinct elements that only the first has. In Python, `setdiff1d(ar1, ar2,
 * assume_unique=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_setdiff1d(bale_array **result, bale_array *ar1,
                                                    bale_array *ar2, bale_error *error);
typedef bale_intersect1d_options bale_setdiff1d_options;
BALE_API BALE_MUST_CHECK bale_status bale_setdiff1d_with(bale_array **result, bale_array *ar1,
                                                         bale_array *ar2,
                                                         const bale_setdiff1d_options *options,
                                                         bale_error *error);

/* The distinct elements, in order. In Python, `unique(ar, return_index=False,
 * return_inverse=False, return_counts=False, axis=None, *, equal_nan=True, sorted=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_unique(bale_results *results, bale_array *ar,
                                                 bale_error *error);
typedef struct bale_unique_options {
    bool return_index;            /* False */
    bool return_inverse;          /* False */
    bool return_counts;           /* False */
    bale_integers axis;           /* None */
    bale_optional_bool equal_nan; /* True */
    bale_optional_bool sorted;    /* True */
    uint64_t reserved[20];        /* zero */
} bale_unique_options;
BALE_API BALE_MUST_CHECK bale_status bale_unique_with(bale_results *results, bale_array *ar,
                                                      const bale_unique_options *options,
                                                      bale_error *error);

/* The distinct elements. Each NaN is one. In Python, `unique_values(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_unique_values(bale_array **result, bale_array *x,
                                                        bale_error *error);

/* The distinct elements, and their counts. In Python, `unique_counts(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_unique_counts(bale_array **values, bale_array **counts,
                                                        bale_array *x, bale_error *error);

/* The distinct elements, and each element's index in them. In Python, `unique_inverse(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_unique_inverse(bale_array **values, bale_array **inverse,
                                                         bale_array *x, bale_error *error);

/* The distinct elements, their first positions, the inverse and the counts. In Python,
 * `unique_all(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_unique_all(bale_array **values, bale_array **indices,
                                                     bale_array **inverse, bale_array **counts,
                                                     bale_array *x, bale_error *error);

/* Where each of `v` would go in a sorted array. In Python, `searchsorted(a, v, side='left',
 * sorter=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_searchsorted(bale_array **result, bale_array *a,
                                                       bale_array *v, bale_error *error);
typedef struct bale_searchsorted_options {
    const char *side;      /* 'left' */
    bale_array *sorter;    /* None */
    uint64_t reserved[22]; /* zero */
} bale_searchsorted_options;
BALE_API BALE_MUST_CHECK bale_status
bale_searchsorted_with(bale_array **result, bale_array *a, bale_array *v,
                       const bale_searchsorted_options *options, bale_error *error);

/* The bin that each element is in. In Python, `digitize(x, bins, right=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_digitize(bale_array **result, bale_array *x,
                                                   bale_array *bins, bale_error *error);
typedef struct bale_digitize_options {
    bool right;            /* False */
    uint64_t reserved[23]; /* zero */
} bale_digitize_options;
BALE_API BALE_MUST_CHECK bale_status bale_digitize_with(bale_array **result, bale_array *x,
                                                        bale_array *bins,
                                                        const bale_digitize_options *options,
                                                        bale_error *error);

/* Whether each element is among the others. In Python, `isin(element, test_elements,
 * assume_unique=False, invert=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isin(bale_array **result, bale_array *element,
                                               bale_array *test_elements, bale_error *error);
typedef struct bale_isin_options {
    bool assume_unique;    /* False */
    bool invert;           /* False */
    uint64_t reserved[23]; /* zero */
} bale_isin_options;
BALE_API BALE_MUST_CHECK bale_status bale_isin_with(bale_array **result, bale_array *element,
                                                    bale_array *test_elements,
                                                    const bale_isin_options *options,
                                                    bale_error *error);

/* For each axis, the indices of the elements that are not zero. In Python, `nonzero(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nonzero(bale_results *results, bale_array *a,
                                                  bale_error *error);

/* The positions of the elements that are not zero. In Python, `flatnonzero(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_flatnonzero(bale_array **result, bale_array *a,
                                                      bale_error *error);

/* A row of indices for each element that is not zero. In Python, `argwhere(a)`. */
BALE_API BALE_MUST_CHECK bale_status bale_argwhere(bale_array **result, bale_array *a,
                                                   bale_error *error);

/* `x` where the condition is true, and else `y`; alone, `nonzero`. In Python, `where(condition,
 * x=None, y=None, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_where(bale_array **result, bale_array *condition,
                                                bale_array *x, bale_array *y, bale_error *error);

BALE_END_DECLS

#endif
