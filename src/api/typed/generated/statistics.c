/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/statistics.h>

_Static_assert(sizeof(bale_sum_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option sum_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_sum_options, axis)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_sum_options, dtype)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_sum_options, keepdims)},
    {"initial", BALE_TYPED_ARRAY, offsetof(bale_sum_options, initial)},
    {"where", BALE_TYPED_ARRAY, offsetof(bale_sum_options, where)},
    {.offset = offsetof(bale_sum_options, reserved)}};

bale_status bale_sum(bale_array **result, bale_array *a, bale_error *error) {
    return bale_sum_with(result, a, NULL, error);
}

bale_status bale_sum_with(bale_array **result, bale_array *a, const bale_sum_options *options,
                          bale_error *error) {
    const bale_typed_call call = {"sum",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = sum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nansum(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nansum_with(result, a, NULL, error);
}

bale_status bale_nansum_with(bale_array **result, bale_array *a, const bale_nansum_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"nansum",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = sum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_mean_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option mean_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_mean_options, axis)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_mean_options, dtype)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_mean_options, keepdims)},
    {"where", BALE_TYPED_ARRAY, offsetof(bale_mean_options, where)},
    {.offset = offsetof(bale_mean_options, reserved)}};

bale_status bale_mean(bale_array **result, bale_array *a, bale_error *error) {
    return bale_mean_with(result, a, NULL, error);
}

bale_status bale_mean_with(bale_array **result, bale_array *a, const bale_mean_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"mean",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = mean_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanmean(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanmean_with(result, a, NULL, error);
}

bale_status bale_nanmean_with(bale_array **result, bale_array *a,
                              const bale_nanmean_options *options, bale_error *error) {
    const bale_typed_call call = {"nanmean",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = mean_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_prod(bale_array **result, bale_array *a, bale_error *error) {
    return bale_prod_with(result, a, NULL, error);
}

bale_status bale_prod_with(bale_array **result, bale_array *a, const bale_prod_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"prod",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = sum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanprod(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanprod_with(result, a, NULL, error);
}

bale_status bale_nanprod_with(bale_array **result, bale_array *a,
                              const bale_nanprod_options *options, bale_error *error) {
    const bale_typed_call call = {"nanprod",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = sum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_nanmin_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option nanmin_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_nanmin_options, axis)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_nanmin_options, keepdims)},
    {"initial", BALE_TYPED_ARRAY, offsetof(bale_nanmin_options, initial)},
    {"where", BALE_TYPED_ARRAY, offsetof(bale_nanmin_options, where)},
    {.offset = offsetof(bale_nanmin_options, reserved)}};

bale_status bale_nanmin(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanmin_with(result, a, NULL, error);
}

bale_status bale_nanmin_with(bale_array **result, bale_array *a, const bale_nanmin_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"nanmin",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = nanmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanmax(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanmax_with(result, a, NULL, error);
}

bale_status bale_nanmax_with(bale_array **result, bale_array *a, const bale_nanmax_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"nanmax",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = nanmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_var_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option var_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_var_options, axis)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_var_options, dtype)},
    {"ddof", BALE_TYPED_INTEGER, offsetof(bale_var_options, ddof)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_var_options, keepdims)},
    {"where", BALE_TYPED_ARRAY, offsetof(bale_var_options, where)},
    {"correction", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_var_options, correction)},
    {.offset = offsetof(bale_var_options, reserved)}};

bale_status bale_var(bale_array **result, bale_array *a, bale_error *error) {
    return bale_var_with(result, a, NULL, error);
}

bale_status bale_var_with(bale_array **result, bale_array *a, const bale_var_options *options,
                          bale_error *error) {
    const bale_typed_call call = {"var",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = var_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanvar(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanvar_with(result, a, NULL, error);
}

bale_status bale_nanvar_with(bale_array **result, bale_array *a, const bale_nanvar_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"nanvar",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = var_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_std(bale_array **result, bale_array *a, bale_error *error) {
    return bale_std_with(result, a, NULL, error);
}

bale_status bale_std_with(bale_array **result, bale_array *a, const bale_std_options *options,
                          bale_error *error) {
    const bale_typed_call call = {"std",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = var_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanstd(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanstd_with(result, a, NULL, error);
}

bale_status bale_nanstd_with(bale_array **result, bale_array *a, const bale_nanstd_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"nanstd",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = var_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_argmin_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option argmin_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_argmin_options, axis)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_argmin_options, keepdims)},
    {.offset = offsetof(bale_argmin_options, reserved)}};

bale_status bale_argmin(bale_array **result, bale_array *a, bale_error *error) {
    return bale_argmin_with(result, a, NULL, error);
}

bale_status bale_argmin_with(bale_array **result, bale_array *a, const bale_argmin_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"argmin",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanargmin(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanargmin_with(result, a, NULL, error);
}

bale_status bale_nanargmin_with(bale_array **result, bale_array *a,
                                const bale_nanargmin_options *options, bale_error *error) {
    const bale_typed_call call = {"nanargmin",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_argmax(bale_array **result, bale_array *a, bale_error *error) {
    return bale_argmax_with(result, a, NULL, error);
}

bale_status bale_argmax_with(bale_array **result, bale_array *a, const bale_argmax_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"argmax",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanargmax(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanargmax_with(result, a, NULL, error);
}

bale_status bale_nanargmax_with(bale_array **result, bale_array *a,
                                const bale_nanargmax_options *options, bale_error *error) {
    const bale_typed_call call = {"nanargmax",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_median(bale_array **result, bale_array *a, bale_error *error) {
    return bale_median_with(result, a, NULL, error);
}

bale_status bale_median_with(bale_array **result, bale_array *a, const bale_median_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"median",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanmedian(bale_array **result, bale_array *a, bale_error *error) {
    return bale_nanmedian_with(result, a, NULL, error);
}

bale_status bale_nanmedian_with(bale_array **result, bale_array *a,
                                const bale_nanmedian_options *options, bale_error *error) {
    const bale_typed_call call = {"nanmedian",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_quantile_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option quantile_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_quantile_options, axis)},
    {"method", BALE_TYPED_TEXT, offsetof(bale_quantile_options, method)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_quantile_options, keepdims)},
    {.offset = offsetof(bale_quantile_options, reserved)}};

bale_status bale_quantile(bale_array **result, bale_array *a, bale_doubles q, bale_error *error) {
    return bale_quantile_with(result, a, q, NULL, error);
}

bale_status bale_quantile_with(bale_array **result, bale_array *a, bale_doubles q,
                               const bale_quantile_options *options, bale_error *error) {
    const bale_typed_call call = {
        "quantile",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"q", BALE_TYPED_DOUBLES, &q}},
        .fields = quantile_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanquantile(bale_array **result, bale_array *a, bale_doubles q,
                             bale_error *error) {
    return bale_nanquantile_with(result, a, q, NULL, error);
}

bale_status bale_nanquantile_with(bale_array **result, bale_array *a, bale_doubles q,
                                  const bale_nanquantile_options *options, bale_error *error) {
    const bale_typed_call call = {
        "nanquantile",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"q", BALE_TYPED_DOUBLES, &q}},
        .fields = quantile_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_percentile(bale_array **result, bale_array *a, bale_doubles q, bale_error *error) {
    return bale_percentile_with(result, a, q, NULL, error);
}

bale_status bale_percentile_with(bale_array **result, bale_array *a, bale_doubles q,
                                 const bale_percentile_options *options, bale_error *error) {
    const bale_typed_call call = {
        "percentile",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"q", BALE_TYPED_DOUBLES, &q}},
        .fields = quantile_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_nanpercentile(bale_array **result, bale_array *a, bale_doubles q,
                               bale_error *error) {
    return bale_nanpercentile_with(result, a, q, NULL, error);
}

bale_status bale_nanpercentile_with(bale_array **result, bale_array *a, bale_doubles q,
                                    const bale_nanpercentile_options *options, bale_error *error) {
    const bale_typed_call call = {
        "nanpercentile",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"q", BALE_TYPED_DOUBLES, &q}},
        .fields = quantile_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_amin(bale_array **result, bale_array *a, bale_error *error) {
    return bale_amin_with(result, a, NULL, error);
}

bale_status bale_amin_with(bale_array **result, bale_array *a, const bale_amin_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"amin",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = nanmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_amax(bale_array **result, bale_array *a, bale_error *error) {
    return bale_amax_with(result, a, NULL, error);
}

bale_status bale_amax_with(bale_array **result, bale_array *a, const bale_amax_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"amax",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = nanmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_all_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option all_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_all_options, axis)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_all_options, keepdims)},
    {"where", BALE_TYPED_ARRAY, offsetof(bale_all_options, where)},
    {.offset = offsetof(bale_all_options, reserved)}};

bale_status bale_all(bale_array **result, bale_array *a, bale_error *error) {
    return bale_all_with(result, a, NULL, error);
}

bale_status bale_all_with(bale_array **result, bale_array *a, const bale_all_options *options,
                          bale_error *error) {
    const bale_typed_call call = {"all",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = all_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_any(bale_array **result, bale_array *a, bale_error *error) {
    return bale_any_with(result, a, NULL, error);
}

bale_status bale_any_with(bale_array **result, bale_array *a, const bale_any_options *options,
                          bale_error *error) {
    const bale_typed_call call = {"any",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = all_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ptp(bale_array **result, bale_array *a, bale_error *error) {
    return bale_ptp_with(result, a, NULL, error);
}

bale_status bale_ptp_with(bale_array **result, bale_array *a, const bale_ptp_options *options,
                          bale_error *error) {
    const bale_typed_call call = {"ptp",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_count_nonzero(bale_array **result, bale_array *a, bale_error *error) {
    return bale_count_nonzero_with(result, a, NULL, error);
}

bale_status bale_count_nonzero_with(bale_array **result, bale_array *a,
                                    const bale_count_nonzero_options *options, bale_error *error) {
    const bale_typed_call call = {"count_nonzero",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = argmin_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_average_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option average_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_average_options, axis)},
    {"weights", BALE_TYPED_ARRAY, offsetof(bale_average_options, weights)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_average_options, keepdims)},
    {.offset = offsetof(bale_average_options, reserved)}};

bale_status bale_average(bale_array **result, bale_array *a, bale_error *error) {
    return bale_average_with(result, a, NULL, error);
}

bale_status bale_average_with(bale_array **result, bale_array *a,
                              const bale_average_options *options, bale_error *error) {
    const bale_typed_call call = {"average",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = average_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_einsum_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option einsum_fields[] = {
    {"optimize", BALE_TYPED_BOOL, offsetof(bale_einsum_options, optimize)},
    {.offset = offsetof(bale_einsum_options, reserved)}};

bale_status bale_einsum(bale_array **result, const char *subscripts, bale_arrays operands,
                        bale_error *error) {
    return bale_einsum_with(result, subscripts, operands, NULL, error);
}

bale_status bale_einsum_with(bale_array **result, const char *subscripts, bale_arrays operands,
                             const bale_einsum_options *options, bale_error *error) {
    const bale_typed_call call = {"einsum",
                                  1,
                                  {result},
                                  .parameters = {{"subscripts", BALE_TYPED_TEXT, &subscripts},
                                                 {"operands", BALE_TYPED_SPREAD, &operands}},
                                  .fields = einsum_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_bincount_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option bincount_fields[] = {
    {"weights", BALE_TYPED_ARRAY, offsetof(bale_bincount_options, weights)},
    {"minlength", BALE_TYPED_INTEGER, offsetof(bale_bincount_options, minlength)},
    {.offset = offsetof(bale_bincount_options, reserved)}};

bale_status bale_bincount(bale_array **result, bale_array *x, bale_error *error) {
    return bale_bincount_with(result, x, NULL, error);
}

bale_status bale_bincount_with(bale_array **result, bale_array *x,
                               const bale_bincount_options *options, bale_error *error) {
    const bale_typed_call call = {"bincount",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = bincount_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_histogram_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option histogram_fields[] = {
    {"bins", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_histogram_options, bins)},
    {"bins", BALE_TYPED_ARRAY, offsetof(bale_histogram_options, edges)},
    {"bins", BALE_TYPED_TEXT, offsetof(bale_histogram_options, estimator)},
    {"range", BALE_TYPED_DOUBLES, offsetof(bale_histogram_options, range)},
    {"density", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_histogram_options, density)},
    {"weights", BALE_TYPED_ARRAY, offsetof(bale_histogram_options, weights)},
    {.offset = offsetof(bale_histogram_options, reserved)}};

bale_status bale_histogram(bale_array **counts, bale_array **edges, bale_array *a,
                           bale_error *error) {
    return bale_histogram_with(counts, edges, a, NULL, error);
}

bale_status bale_histogram_with(bale_array **counts, bale_array **edges, bale_array *a,
                                const bale_histogram_options *options, bale_error *error) {
    const bale_typed_call call = {"histogram",
                                  2,
                                  {counts, edges},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = histogram_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_histogram_bin_edges_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option histogram_bin_edges_fields[] = {
    {"bins", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_histogram_bin_edges_options, bins)},
    {"bins", BALE_TYPED_ARRAY, offsetof(bale_histogram_bin_edges_options, edges)},
    {"bins", BALE_TYPED_TEXT, offsetof(bale_histogram_bin_edges_options, estimator)},
    {"range", BALE_TYPED_DOUBLES, offsetof(bale_histogram_bin_edges_options, range)},
    {"weights", BALE_TYPED_ARRAY, offsetof(bale_histogram_bin_edges_options, weights)},
    {.offset = offsetof(bale_histogram_bin_edges_options, reserved)}};

bale_status bale_histogram_bin_edges(bale_array **result, bale_array *a, bale_error *error) {
    return bale_histogram_bin_edges_with(result, a, NULL, error);
}

bale_status bale_histogram_bin_edges_with(bale_array **result, bale_array *a,
                                          const bale_histogram_bin_edges_options *options,
                                          bale_error *error) {
    const bale_typed_call call = {"histogram_bin_edges",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = histogram_bin_edges_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_cov_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option cov_fields[] = {
    {"y", BALE_TYPED_ARRAY, offsetof(bale_cov_options, y)},
    {"rowvar", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_cov_options, rowvar)},
    {"bias", BALE_TYPED_BOOL, offsetof(bale_cov_options, bias)},
    {"ddof", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_cov_options, ddof)},
    {"fweights", BALE_TYPED_ARRAY, offsetof(bale_cov_options, fweights)},
    {"aweights", BALE_TYPED_ARRAY, offsetof(bale_cov_options, aweights)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_cov_options, dtype)},
    {.offset = offsetof(bale_cov_options, reserved)}};

bale_status bale_cov(bale_array **result, bale_array *m, bale_error *error) {
    return bale_cov_with(result, m, NULL, error);
}

bale_status bale_cov_with(bale_array **result, bale_array *m, const bale_cov_options *options,
                          bale_error *error) {
    const bale_typed_call call = {"cov",
                                  1,
                                  {result},
                                  .parameters = {{"m", BALE_TYPED_ARRAY, &m}},
                                  .fields = cov_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_corrcoef_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option corrcoef_fields[] = {
    {"y", BALE_TYPED_ARRAY, offsetof(bale_corrcoef_options, y)},
    {"rowvar", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_corrcoef_options, rowvar)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_corrcoef_options, dtype)},
    {.offset = offsetof(bale_corrcoef_options, reserved)}};

bale_status bale_corrcoef(bale_array **result, bale_array *x, bale_error *error) {
    return bale_corrcoef_with(result, x, NULL, error);
}

bale_status bale_corrcoef_with(bale_array **result, bale_array *x,
                               const bale_corrcoef_options *options, bale_error *error) {
    const bale_typed_call call = {"corrcoef",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = corrcoef_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_histogram2d_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option histogram2d_fields[] = {
    {"bins", BALE_TYPED_INTEGERS, offsetof(bale_histogram2d_options, bins)},
    {"bins", BALE_TYPED_ARRAYS, offsetof(bale_histogram2d_options, edges)},
    {"range", BALE_TYPED_ARRAY, offsetof(bale_histogram2d_options, range)},
    {"density", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_histogram2d_options, density)},
    {"weights", BALE_TYPED_ARRAY, offsetof(bale_histogram2d_options, weights)},
    {.offset = offsetof(bale_histogram2d_options, reserved)}};

bale_status bale_histogram2d(bale_array **counts, bale_array **x_edges, bale_array **y_edges,
                             bale_array *x, bale_array *y, bale_error *error) {
    return bale_histogram2d_with(counts, x_edges, y_edges, x, y, NULL, error);
}

bale_status bale_histogram2d_with(bale_array **counts, bale_array **x_edges, bale_array **y_edges,
                                  bale_array *x, bale_array *y,
                                  const bale_histogram2d_options *options, bale_error *error) {
    const bale_typed_call call = {
        "histogram2d",
        3,
        {counts, x_edges, y_edges},
        .parameters = {{"x", BALE_TYPED_ARRAY, &x}, {"y", BALE_TYPED_ARRAY, &y}},
        .fields = histogram2d_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_histogramdd(bale_results *results, bale_array *sample, bale_error *error) {
    return bale_histogramdd_with(results, sample, NULL, error);
}

bale_status bale_histogramdd_with(bale_results *results, bale_array *sample,
                                  const bale_histogramdd_options *options, bale_error *error) {
    const bale_typed_call call = {"histogramdd", .results = results,
                                  .parameters = {{"sample", BALE_TYPED_ARRAY, &sample}},
                                  .fields = histogram2d_fields, .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ufunc_reduce_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ufunc_reduce_fields[] = {
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_ufunc_reduce_options, dtype)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_ufunc_reduce_options, keepdims)},
    {"initial", BALE_TYPED_ARRAY, offsetof(bale_ufunc_reduce_options, initial)},
    {"where", BALE_TYPED_ARRAY, offsetof(bale_ufunc_reduce_options, where)},
    {.offset = offsetof(bale_ufunc_reduce_options, reserved)}};

bale_status bale_ufunc_reduce(bale_array **result, bale_array *a, const char *ufunc, int axis,
                              bale_error *error) {
    return bale_ufunc_reduce_with(result, a, ufunc, axis, NULL, error);
}

bale_status bale_ufunc_reduce_with(bale_array **result, bale_array *a, const char *ufunc, int axis,
                                   const bale_ufunc_reduce_options *options, bale_error *error) {
    const bale_typed_call call = {
        "ufunc.reduce",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"ufunc", BALE_TYPED_TEXT, &ufunc}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = ufunc_reduce_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ufunc_accumulate_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ufunc_accumulate_fields[] = {
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_ufunc_accumulate_options, dtype)},
    {.offset = offsetof(bale_ufunc_accumulate_options, reserved)}};

bale_status bale_ufunc_accumulate(bale_array **result, bale_array *a, const char *ufunc, int axis,
                                  bale_error *error) {
    return bale_ufunc_accumulate_with(result, a, ufunc, axis, NULL, error);
}

bale_status bale_ufunc_accumulate_with(bale_array **result, bale_array *a, const char *ufunc,
                                       int axis, const bale_ufunc_accumulate_options *options,
                                       bale_error *error) {
    const bale_typed_call call = {
        "ufunc.accumulate",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"ufunc", BALE_TYPED_TEXT, &ufunc}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = ufunc_accumulate_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ufunc_reduceat(bale_array **result, bale_array *a, const char *ufunc,
                                bale_array *indices, int axis, bale_error *error) {
    return bale_ufunc_reduceat_with(result, a, ufunc, indices, axis, NULL, error);
}

bale_status bale_ufunc_reduceat_with(bale_array **result, bale_array *a, const char *ufunc,
                                     bale_array *indices, int axis,
                                     const bale_ufunc_reduceat_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {"ufunc.reduceat",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a},
                                                 {"ufunc", BALE_TYPED_TEXT, &ufunc},
                                                 {"indices", BALE_TYPED_ARRAY, &indices}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = ufunc_accumulate_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ufunc_at(bale_array **places, bale_array **values, bale_array *a,
                          const char *ufunc, bale_array *positions, bale_array *b,
                          bale_error *error) {
    const bale_typed_call call = {"ufunc.at",
                                  2,
                                  {places, values},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a},
                                                 {"ufunc", BALE_TYPED_TEXT, &ufunc},
                                                 {"positions", BALE_TYPED_ARRAY, &positions},
                                                 {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}
