/* What the ways of finding quantiles share. */
#ifndef BALE_OPS_SORT_QUANTILE_H
#define BALE_OPS_SORT_QUANTILE_H

#include "ops/sort/slices.h"

/* Its input has keys. The results for each `q` lie along the first of `axes`. They are keys if the
 * method picks one element, and otherwise floats. */
typedef struct bale_quantile_node {
    bale_array array;
    bale_axes axes;
    int method;
    bool skips_nans;
    const bale_dtype *source; /* of the values behind the keys */
    int64_t count;
    double q[];
} bale_quantile_node;

/* The two places in sorted order that a quantile lies between, and how far on. */
typedef struct bale_between {
    int64_t lower, upper;
    double share;
} bale_between;

bale_status bale_parse_quantile_method(int *method, bool *picks, const char *name,
                                       bale_error *error);
extern const int bale_median_method;

/* For `valid` elements, of which there is at least one. */
bale_between bale_quantile_places(const bale_quantile_node *node, int64_t index, int64_t valid);

/* How many of the keys are no NaN. */
int64_t bale_count_valid(const bale_quantile_node *node, const bale_key_kernels *kernels,
                         const void *keys, int64_t count);

/* Whether a slice gives NaN. */
static inline bool bale_slice_is_void(const bale_quantile_node *node, int64_t valid,
                                      int64_t length) {
    return valid == 0 || (valid < length && !node->skips_nans);
}

/* Stores one result, with NumPy's arithmetic; or NaN if `keys` is null. */
void bale_store_quantile(void *result, const bale_quantile_node *node, const uint64_t keys[2],
                         double share);

/* For slices that are begun, but too long to plan. */
bale_status bale_quantile_long_slices(bale_array **result, bale_slices *slices,
                                      const bale_quantile_node *node);

/* The box of results for a box of whole slices. */
bale_box bale_quantile_box(const bale_quantile_node *node, const bale_box *slices);

#endif
