/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/sorting.h>

_Static_assert(sizeof(bale_cumsum_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option cumsum_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_cumsum_options, axis)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_cumsum_options, dtype)},
    {.offset = offsetof(bale_cumsum_options, reserved)}};

bale_status bale_cumsum(bale_array **result, bale_array *a, bale_error *error) {
    return bale_cumsum_with(result, a, NULL, error);
}

bale_status bale_cumsum_with(bale_array **result, bale_array *a, const bale_cumsum_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"cumsum",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = cumsum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_cumprod(bale_array **result, bale_array *a, bale_error *error) {
    return bale_cumprod_with(result, a, NULL, error);
}

bale_status bale_cumprod_with(bale_array **result, bale_array *a,
                              const bale_cumprod_options *options, bale_error *error) {
    const bale_typed_call call = {"cumprod",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = cumsum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nancumsum(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nancumsum_with(result, a, NULL, error);
}

bale_status bale_nancumsum_with(bale_array **result, bale_array *a,
                                const bale_nancumsum_options *options, bale_error *error) {
    const bale_typed_call call = {"nancumsum",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = cumsum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nancumprod(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nancumprod_with(result, a, NULL, error);
}

bale_status bale_nancumprod_with(bale_array **result, bale_array *a,
                                 const bale_nancumprod_options *options, bale_error *error) {
    const bale_typed_call call = {"nancumprod",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = cumsum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_cumulative_sum_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option cumulative_sum_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_cumulative_sum_options, axis)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_cumulative_sum_options, dtype)},
    {"include_initial", BALE_TYPED_BOOL, offsetof(bale_cumulative_sum_options, include_initial)},
    {.offset = offsetof(bale_cumulative_sum_options, reserved)}};

bale_status bale_cumulative_sum(bale_array **result, bale_array *x, bale_error *error) {
    return bale_cumulative_sum_with(result, x, NULL, error);
}

bale_status bale_cumulative_sum_with(bale_array **result, bale_array *x,
                                     const bale_cumulative_sum_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {"cumulative_sum",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = cumulative_sum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_cumulative_prod(bale_array **result, bale_array *x, bale_error *error) {
    return bale_cumulative_prod_with(result, x, NULL, error);
}

bale_status bale_cumulative_prod_with(bale_array **result, bale_array *x,
                                      const bale_cumulative_prod_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"cumulative_prod",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = cumulative_sum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_sort_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option sort_fields[] = {
    {"kind", BALE_TYPED_TEXT, offsetof(bale_sort_options, kind)},
    {"stable", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_sort_options, stable)},
    {"descending", BALE_TYPED_BOOL, offsetof(bale_sort_options, descending)},
    {.offset = offsetof(bale_sort_options, reserved)}};

bale_status bale_sort(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_sort_with(result, a, axis, NULL, error);
}

bale_status bale_sort_with(bale_array **result, bale_array *a, int axis,
                           const bale_sort_options *options, bale_error *error) {
    const bale_typed_call call = {"sort",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = sort_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_argsort(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_argsort_with(result, a, axis, NULL, error);
}

bale_status bale_argsort_with(bale_array **result, bale_array *a, int axis,
                              const bale_argsort_options *options, bale_error *error) {
    const bale_typed_call call = {"argsort",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = sort_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_partition_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option partition_fields[] = {
    {"kind", BALE_TYPED_TEXT, offsetof(bale_partition_options, kind)},
    {.offset = offsetof(bale_partition_options, reserved)}};

bale_status bale_partition(bale_array **result, bale_array *a, bale_integers kth, int axis,
                           bale_error *error) {
    return bale_partition_with(result, a, kth, axis, NULL, error);
}

bale_status bale_partition_with(bale_array **result, bale_array *a, bale_integers kth, int axis,
                                const bale_partition_options *options, bale_error *error) {
    const bale_typed_call call = {
        "partition",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"kth", BALE_TYPED_INTEGERS, &kth}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = partition_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_argpartition(bale_array **result, bale_array *a, bale_integers kth, int axis,
                              bale_error *error) {
    return bale_argpartition_with(result, a, kth, axis, NULL, error);
}

bale_status bale_argpartition_with(bale_array **result, bale_array *a, bale_integers kth, int axis,
                                   const bale_argpartition_options *options, bale_error *error) {
    const bale_typed_call call = {
        "argpartition",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"kth", BALE_TYPED_INTEGERS, &kth}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = partition_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_lexsort(bale_array **result, bale_arrays keys, int axis, bale_error *error) {
    const bale_typed_call call = {"lexsort",
                                  1,
                                  {result},
                                  .parameters = {{"keys", BALE_TYPED_ARRAYS, &keys}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

bale_status bale_union1d(bale_array **result, bale_array *ar1, bale_array *ar2, bale_error *error) {
    const bale_typed_call call = {
        "union1d",
        1,
        {result},
        .parameters = {{"ar1", BALE_TYPED_ARRAY, &ar1}, {"ar2", BALE_TYPED_ARRAY, &ar2}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_intersect1d_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option intersect1d_fields[] = {
    {"assume_unique", BALE_TYPED_BOOL, offsetof(bale_intersect1d_options, assume_unique)},
    {.offset = offsetof(bale_intersect1d_options, reserved)}};

bale_status bale_intersect1d(bale_array **result, bale_array *ar1, bale_array *ar2,
                             bale_error *error) {
    return bale_intersect1d_with(result, ar1, ar2, NULL, error);
}

bale_status bale_intersect1d_with(bale_array **result, bale_array *ar1, bale_array *ar2,
                                  const bale_intersect1d_options *options, bale_error *error) {
    const bale_typed_call call = {
        "intersect1d",
        1,
        {result},
        .parameters = {{"ar1", BALE_TYPED_ARRAY, &ar1}, {"ar2", BALE_TYPED_ARRAY, &ar2}},
        .fields = intersect1d_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_setdiff1d(bale_array **result, bale_array *ar1, bale_array *ar2,
                           bale_error *error) {
    return bale_setdiff1d_with(result, ar1, ar2, NULL, error);
}

bale_status bale_setdiff1d_with(bale_array **result, bale_array *ar1, bale_array *ar2,
                                const bale_setdiff1d_options *options, bale_error *error) {
    const bale_typed_call call = {
        "setdiff1d",
        1,
        {result},
        .parameters = {{"ar1", BALE_TYPED_ARRAY, &ar1}, {"ar2", BALE_TYPED_ARRAY, &ar2}},
        .fields = intersect1d_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_unique_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option unique_fields[] = {
    {"return_index", BALE_TYPED_BOOL, offsetof(bale_unique_options, return_index)},
    {"return_inverse", BALE_TYPED_BOOL, offsetof(bale_unique_options, return_inverse)},
    {"return_counts", BALE_TYPED_BOOL, offsetof(bale_unique_options, return_counts)},
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_unique_options, axis)},
    {"equal_nan", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_unique_options, equal_nan)},
    {"sorted", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_unique_options, sorted)},
    {.offset = offsetof(bale_unique_options, reserved)}};

bale_status bale_unique(bale_results *results, bale_array *ar, bale_error *error) {
    return bale_unique_with(results, ar, NULL, error);
}

bale_status bale_unique_with(bale_results *results, bale_array *ar,
                             const bale_unique_options *options, bale_error *error) {
    const bale_typed_call call = {"unique", .results = results,
                                  .parameters = {{"ar", BALE_TYPED_ARRAY, &ar}},
                                  .fields = unique_fields, .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_unique_values(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "unique_values", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_unique_counts(bale_array **values, bale_array **counts, bale_array *x,
                               bale_error *error) {
    const bale_typed_call call = {
        "unique_counts", 2, {values, counts}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_unique_inverse(bale_array **values, bale_array **inverse, bale_array *x,
                                bale_error *error) {
    const bale_typed_call call = {
        "unique_inverse", 2, {values, inverse}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_unique_all(bale_array **values, bale_array **indices, bale_array **inverse,
                            bale_array **counts, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"unique_all",
                                  4,
                                  {values, indices, inverse, counts},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_searchsorted_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option searchsorted_fields[] = {
    {"side", BALE_TYPED_TEXT, offsetof(bale_searchsorted_options, side)},
    {"sorter", BALE_TYPED_ARRAY, offsetof(bale_searchsorted_options, sorter)},
    {.offset = offsetof(bale_searchsorted_options, reserved)}};

bale_status bale_searchsorted(bale_array **result, bale_array *a, bale_array *v,
                              bale_error *error) {
    return bale_searchsorted_with(result, a, v, NULL, error);
}

bale_status bale_searchsorted_with(bale_array **result, bale_array *a, bale_array *v,
                                   const bale_searchsorted_options *options, bale_error *error) {
    const bale_typed_call call = {
        "searchsorted",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"v", BALE_TYPED_ARRAY, &v}},
        .fields = searchsorted_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_digitize_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option digitize_fields[] = {
    {"right", BALE_TYPED_BOOL, offsetof(bale_digitize_options, right)},
    {.offset = offsetof(bale_digitize_options, reserved)}};

bale_status bale_digitize(bale_array **result, bale_array *x, bale_array *bins, bale_error *error) {
    return bale_digitize_with(result, x, bins, NULL, error);
}

bale_status bale_digitize_with(bale_array **result, bale_array *x, bale_array *bins,
                               const bale_digitize_options *options, bale_error *error) {
    const bale_typed_call call = {
        "digitize",
        1,
        {result},
        .parameters = {{"x", BALE_TYPED_ARRAY, &x}, {"bins", BALE_TYPED_ARRAY, &bins}},
        .fields = digitize_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_isin_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option isin_fields[] = {
    {"assume_unique", BALE_TYPED_BOOL, offsetof(bale_isin_options, assume_unique)},
    {"invert", BALE_TYPED_BOOL, offsetof(bale_isin_options, invert)},
    {.offset = offsetof(bale_isin_options, reserved)}};

bale_status bale_isin(bale_array **result, bale_array *element, bale_array *test_elements,
                      bale_error *error) {
    return bale_isin_with(result, element, test_elements, NULL, error);
}

bale_status bale_isin_with(bale_array **result, bale_array *element, bale_array *test_elements,
                           const bale_isin_options *options, bale_error *error) {
    const bale_typed_call call = {
        "isin",
        1,
        {result},
        .parameters = {{"element", BALE_TYPED_ARRAY, &element},
                       {"test_elements", BALE_TYPED_ARRAY, &test_elements}},
        .fields = isin_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nonzero(bale_results *results, bale_array *a, bale_error *error) {
    const bale_typed_call call = {"nonzero", .results = results,
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

bale_status bale_flatnonzero(bale_array **result, bale_array *a, bale_error *error) {
    const bale_typed_call call = {
        "flatnonzero", 1, {result}, .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

bale_status bale_argwhere(bale_array **result, bale_array *a, bale_error *error) {
    const bale_typed_call call = {
        "argwhere", 1, {result}, .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

bale_status bale_where(bale_array **result, bale_array *condition, bale_array *x, bale_array *y,
                       bale_error *error) {
    const bale_typed_call call = {"where",
                                  1,
                                  {result},
                                  .parameters = {{"condition", BALE_TYPED_ARRAY, &condition},
                                                 {"x", BALE_TYPED_ARRAY, &x},
                                                 {"y", BALE_TYPED_ARRAY, &y}}};
    return bale_call_typed(&call, error);
}
