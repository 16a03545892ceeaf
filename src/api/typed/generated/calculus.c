/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/calculus.h>

_Static_assert(sizeof(bale_gradient_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option gradient_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_gradient_options, axis)},
    {"edge_order", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_gradient_options, edge_order)},
    {.offset = offsetof(bale_gradient_options, reserved)}};

bale_status bale_gradient(bale_results *results, bale_array *f, bale_arrays varargs,
                          bale_error *error) {
    return bale_gradient_with(results, f, varargs, NULL, error);
}

bale_status bale_gradient_with(bale_results *results, bale_array *f, bale_arrays varargs,
                               const bale_gradient_options *options, bale_error *error) {
    const bale_typed_call call = {
        "gradient", .results = results,
        .parameters = {{"f", BALE_TYPED_ARRAY, &f}, {"varargs", BALE_TYPED_SPREAD, &varargs}},
        .fields = gradient_fields, .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_trapezoid_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option trapezoid_fields[] = {
    {"x", BALE_TYPED_ARRAY, offsetof(bale_trapezoid_options, x)},
    {"dx", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_trapezoid_options, dx)},
    {.offset = offsetof(bale_trapezoid_options, reserved)}};

bale_status bale_trapezoid(bale_array **result, bale_array *y, int axis, bale_error *error) {
    return bale_trapezoid_with(result, y, axis, NULL, error);
}

bale_status bale_trapezoid_with(bale_array **result, bale_array *y, int axis,
                                const bale_trapezoid_options *options, bale_error *error) {
    const bale_typed_call call = {"trapezoid",
                                  1,
                                  {result},
                                  .parameters = {{"y", BALE_TYPED_ARRAY, &y}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = trapezoid_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_interp_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option interp_fields[] = {
    {"left", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_interp_options, left)},
    {"right", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_interp_options, right)},
    {"period", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_interp_options, period)},
    {.offset = offsetof(bale_interp_options, reserved)}};

bale_status bale_interp(bale_array **result, bale_array *x, bale_array *xp, bale_array *fp,
                        bale_error *error) {
    return bale_interp_with(result, x, xp, fp, NULL, error);
}

bale_status bale_interp_with(bale_array **result, bale_array *x, bale_array *xp, bale_array *fp,
                             const bale_interp_options *options, bale_error *error) {
    const bale_typed_call call = {"interp",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x},
                                                 {"xp", BALE_TYPED_ARRAY, &xp},
                                                 {"fp", BALE_TYPED_ARRAY, &fp}},
                                  .fields = interp_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_polyval(bale_array **result, bale_array *p, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "polyval",
        1,
        {result},
        .parameters = {{"p", BALE_TYPED_ARRAY, &p}, {"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_polyfit_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option polyfit_fields[] = {
    {"rcond", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_polyfit_options, rcond)},
    {"full", BALE_TYPED_BOOL, offsetof(bale_polyfit_options, full)},
    {"w", BALE_TYPED_ARRAY, offsetof(bale_polyfit_options, w)},
    {"cov", BALE_TYPED_BOOL, offsetof(bale_polyfit_options, cov)},
    {.offset = offsetof(bale_polyfit_options, reserved)}};

bale_status bale_polyfit(bale_results *results, bale_array *x, bale_array *y, int64_t deg,
                         bale_error *error) {
    return bale_polyfit_with(results, x, y, deg, NULL, error);
}

bale_status bale_polyfit_with(bale_results *results, bale_array *x, bale_array *y, int64_t deg,
                              const bale_polyfit_options *options, bale_error *error) {
    const bale_typed_call call = {"polyfit", .results = results,
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x},
                                                 {"y", BALE_TYPED_ARRAY, &y},
                                                 {"deg", BALE_TYPED_INTEGER, &deg}},
                                  .fields = polyfit_fields, .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_vander_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option vander_fields[] = {
    {"N", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_vander_options, N)},
    {"increasing", BALE_TYPED_BOOL, offsetof(bale_vander_options, increasing)},
    {.offset = offsetof(bale_vander_options, reserved)}};

bale_status bale_vander(bale_array **result, bale_array *x, bale_error *error) {
    return bale_vander_with(result, x, NULL, error);
}

bale_status bale_vander_with(bale_array **result, bale_array *x, const bale_vander_options *options,
                             bale_error *error) {
    const bale_typed_call call = {"vander",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = vander_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_trim_zeros_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option trim_zeros_fields[] = {
    {"trim", BALE_TYPED_TEXT, offsetof(bale_trim_zeros_options, trim)},
    {.offset = offsetof(bale_trim_zeros_options, reserved)}};

bale_status bale_trim_zeros(bale_array **result, bale_array *filt, bale_error *error) {
    return bale_trim_zeros_with(result, filt, NULL, error);
}

bale_status bale_trim_zeros_with(bale_array **result, bale_array *filt,
                                 const bale_trim_zeros_options *options, bale_error *error) {
    const bale_typed_call call = {"trim_zeros",
                                  1,
                                  {result},
                                  .parameters = {{"filt", BALE_TYPED_ARRAY, &filt}},
                                  .fields = trim_zeros_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_convolve_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option convolve_fields[] = {
    {"mode", BALE_TYPED_TEXT, offsetof(bale_convolve_options, mode)},
    {.offset = offsetof(bale_convolve_options, reserved)}};

bale_status bale_convolve(bale_array **result, bale_array *a, bale_array *v, bale_error *error) {
    return bale_convolve_with(result, a, v, NULL, error);
}

bale_status bale_convolve_with(bale_array **result, bale_array *a, bale_array *v,
                               const bale_convolve_options *options, bale_error *error) {
    const bale_typed_call call = {
        "convolve",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"v", BALE_TYPED_ARRAY, &v}},
        .fields = convolve_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_correlate_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option correlate_fields[] = {
    {"mode", BALE_TYPED_TEXT, offsetof(bale_correlate_options, mode)},
    {.offset = offsetof(bale_correlate_options, reserved)}};

bale_status bale_correlate(bale_array **result, bale_array *a, bale_array *v, bale_error *error) {
    return bale_correlate_with(result, a, v, NULL, error);
}

bale_status bale_correlate_with(bale_array **result, bale_array *a, bale_array *v,
                                const bale_correlate_options *options, bale_error *error) {
    const bale_typed_call call = {
        "correlate",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"v", BALE_TYPED_ARRAY, &v}},
        .fields = correlate_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_unwrap_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option unwrap_fields[] = {
    {"discont", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_unwrap_options, discont)},
    {"period", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_unwrap_options, period)},
    {.offset = offsetof(bale_unwrap_options, reserved)}};

bale_status bale_unwrap(bale_array **result, bale_array *p, int axis, bale_error *error) {
    return bale_unwrap_with(result, p, axis, NULL, error);
}

bale_status bale_unwrap_with(bale_array **result, bale_array *p, int axis,
                             const bale_unwrap_options *options, bale_error *error) {
    const bale_typed_call call = {"unwrap",
                                  1,
                                  {result},
                                  .parameters = {{"p", BALE_TYPED_ARRAY, &p}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = unwrap_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}
