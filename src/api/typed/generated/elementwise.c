/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/elementwise.h>

bale_status bale_add(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "add",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_subtract(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "subtract",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_multiply(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "multiply",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_divide(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "divide",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_floor_divide(bale_array **result, bale_array *x1, bale_array *x2,
                              bale_error *error) {
    const bale_typed_call call = {
        "floor_divide",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_remainder(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "remainder",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_fmod(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "fmod",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_power(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "power",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_float_power(bale_array **result, bale_array *x1, bale_array *x2,
                             bale_error *error) {
    const bale_typed_call call = {
        "float_power",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_negative(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "negative", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_positive(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "positive", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_absolute(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "absolute", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_fabs(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"fabs", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_sign(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"sign", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_square(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "square", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_reciprocal(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "reciprocal", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_conjugate(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "conjugate", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_gcd(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "gcd",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_lcm(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "lcm",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_maximum(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "maximum",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_minimum(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "minimum",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_fmax(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "fmax",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_fmin(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "fmin",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_equal(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "equal",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_not_equal(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "not_equal",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_less(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "less",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_less_equal(bale_array **result, bale_array *x1, bale_array *x2,
                            bale_error *error) {
    const bale_typed_call call = {
        "less_equal",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_greater(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "greater",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_greater_equal(bale_array **result, bale_array *x1, bale_array *x2,
                               bale_error *error) {
    const bale_typed_call call = {
        "greater_equal",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_logical_and(bale_array **result, bale_array *x1, bale_array *x2,
                             bale_error *error) {
    const bale_typed_call call = {
        "logical_and",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_logical_or(bale_array **result, bale_array *x1, bale_array *x2,
                            bale_error *error) {
    const bale_typed_call call = {
        "logical_or",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_logical_xor(bale_array **result, bale_array *x1, bale_array *x2,
                             bale_error *error) {
    const bale_typed_call call = {
        "logical_xor",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_logical_not(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "logical_not", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_bitwise_and(bale_array **result, bale_array *x1, bale_array *x2,
                             bale_error *error) {
    const bale_typed_call call = {
        "bitwise_and",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_bitwise_or(bale_array **result, bale_array *x1, bale_array *x2,
                            bale_error *error) {
    const bale_typed_call call = {
        "bitwise_or",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_bitwise_xor(bale_array **result, bale_array *x1, bale_array *x2,
                             bale_error *error) {
    const bale_typed_call call = {
        "bitwise_xor",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_invert(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "invert", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_left_shift(bale_array **result, bale_array *x1, bale_array *x2,
                            bale_error *error) {
    const bale_typed_call call = {
        "left_shift",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_right_shift(bale_array **result, bale_array *x1, bale_array *x2,
                             bale_error *error) {
    const bale_typed_call call = {
        "right_shift",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_bitwise_count(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "bitwise_count", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_isnan(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "isnan", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_isnat(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "isnat", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_isinf(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "isinf", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_isfinite(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "isfinite", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_signbit(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "signbit", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_floor(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "floor", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_ceil(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"ceil", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_trunc(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "trunc", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_rint(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"rint", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_copysign(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "copysign",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_nextafter(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "nextafter",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_spacing(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "spacing", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_ldexp(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "ldexp",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_heaviside(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "heaviside",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_deg2rad(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "deg2rad", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_rad2deg(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "rad2deg", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_sqrt(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"sqrt", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_cbrt(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"cbrt", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_hypot(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "hypot",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_exp(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"exp", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_exp2(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"exp2", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_expm1(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "expm1", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_log(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"log", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_log2(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"log2", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_log10(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "log10", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_log1p(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "log1p", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_logaddexp(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "logaddexp",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_logaddexp2(bale_array **result, bale_array *x1, bale_array *x2,
                            bale_error *error) {
    const bale_typed_call call = {
        "logaddexp2",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_sin(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"sin", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_cos(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"cos", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_tan(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"tan", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_arcsin(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "arcsin", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_arccos(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "arccos", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_arctan(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "arctan", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_arctan2(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    const bale_typed_call call = {
        "arctan2",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_sinh(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"sinh", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_cosh(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"cosh", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_tanh(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"tanh", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_arcsinh(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "arcsinh", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_arccosh(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "arccosh", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_arctanh(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "arctanh", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}
