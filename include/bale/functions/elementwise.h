/* NumPy's ufuncs, which broadcast their operands and fuse with each other. arguments.h has the
 * conventions. `make calls` writes this file from the table of functions. */
#ifndef BALE_FUNCTIONS_ELEMENTWISE_H
#define BALE_FUNCTIONS_ELEMENTWISE_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* In Python, `add(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_add(bale_array **result, bale_array *x1, bale_array *x2,
                                              bale_error *error);

/* In Python, `subtract(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_subtract(bale_array **result, bale_array *x1,
                                                   bale_array *x2, bale_error *error);

/* In Python, `multiply(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_multiply(bale_array **result, bale_array *x1,
                                                   bale_array *x2, bale_error *error);

/* In Python, `divide(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_divide(bale_array **result, bale_array *x1,
                                                 bale_array *x2, bale_error *error);

/* In Python, `floor_divide(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_floor_divide(bale_array **result, bale_array *x1,
                                                       bale_array *x2, bale_error *error);

/* In Python, `remainder(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_remainder(bale_array **result, bale_array *x1,
                                                    bale_array *x2, bale_error *error);

/* In Python, `fmod(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fmod(bale_array **result, bale_array *x1, bale_array *x2,
                                               bale_error *error);

/* In Python, `power(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_power(bale_array **result, bale_array *x1, bale_array *x2,
                                                bale_error *error);

/* In Python, `float_power(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_float_power(bale_array **result, bale_array *x1,
                                                      bale_array *x2, bale_error *error);

/* In Python, `negative(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_negative(bale_array **result, bale_array *x,
                                                   bale_error *error);

/* In Python, `positive(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_positive(bale_array **result, bale_array *x,
                                                   bale_error *error);

/* In Python, `absolute(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_absolute(bale_array **result, bale_array *x,
                                                   bale_error *error);

/* In Python, `fabs(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fabs(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `sign(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sign(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `square(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_square(bale_array **result, bale_array *x,
                                                 bale_error *error);

/* In Python, `reciprocal(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_reciprocal(bale_array **result, bale_array *x,
                                                     bale_error *error);

/* In Python, `conjugate(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_conjugate(bale_array **result, bale_array *x,
                                                    bale_error *error);

/* In Python, `gcd(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_gcd(bale_array **result, bale_array *x1, bale_array *x2,
                                              bale_error *error);

/* In Python, `lcm(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_lcm(bale_array **result, bale_array *x1, bale_array *x2,
                                              bale_error *error);

/* In Python, `maximum(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_maximum(bale_array **result, bale_array *x1,
                                                  bale_array *x2, bale_error *error);

/* In Python, `minimum(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_minimum(bale_array **result, bale_array *x1,
                                                  bale_array *x2, bale_error *error);

/* In Python, `fmax(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fmax(bale_array **result, bale_array *x1, bale_array *x2,
                                               bale_error *error);

/* In Python, `fmin(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fmin(bale_array **result, bale_array *x1, bale_array *x2,
                                               bale_error *error);

/* In Python, `equal(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_equal(bale_array **result, bale_array *x1, bale_array *x2,
                                                bale_error *error);

/* In Python, `not_equal(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_not_equal(bale_array **result, bale_array *x1,
                                                    bale_array *x2, bale_error *error);

/* In Python, `less(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_less(bale_array **result, bale_array *x1, bale_array *x2,
                                               bale_error *error);

/* In Python, `less_equal(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_less_equal(bale_array **result, bale_array *x1,
                                                     bale_array *x2, bale_error *error);

/* In Python, `greater(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_greater(bale_array **result, bale_array *x1,
                                                  bale_array *x2, bale_error *error);

/* In Python, `greater_equal(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_greater_equal(bale_array **result, bale_array *x1,
                                                        bale_array *x2, bale_error *error);

/* In Python, `logical_and(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_logical_and(bale_array **result, bale_array *x1,
                                                      bale_array *x2, bale_error *error);

/* In Python, `logical_or(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_logical_or(bale_array **result, bale_array *x1,
                                                     bale_array *x2, bale_error *error);

/* In Python, `logical_xor(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_logical_xor(bale_array **result, bale_array *x1,
                                                      bale_array *x2, bale_error *error);

/* In Python, `logical_not(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_logical_not(bale_array **result, bale_array *x,
                                                      bale_error *error);

/* In Python, `bitwise_and(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_bitwise_and(bale_array **result, bale_array *x1,
                                                      bale_array *x2, bale_error *error);

/* In Python, `bitwise_or(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_bitwise_or(bale_array **result, bale_array *x1,
                                                     bale_array *x2, bale_error *error);

/* In Python, `bitwise_xor(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_bitwise_xor(bale_array **result, bale_array *x1,
                                                      bale_array *x2, bale_error *error);

/* In Python, `invert(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_invert(bale_array **result, bale_array *x,
                                                 bale_error *error);

/* In Python, `left_shift(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_left_shift(bale_array **result, bale_array *x1,
                                                     bale_array *x2, bale_error *error);

/* In Python, `right_shift(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_right_shift(bale_array **result, bale_array *x1,
                                                      bale_array *x2, bale_error *error);

/* In Python, `bitwise_count(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_bitwise_count(bale_array **result, bale_array *x,
                                                        bale_error *error);

/* In Python, `isnan(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isnan(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `isnat(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isnat(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `isinf(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isinf(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `isfinite(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_isfinite(bale_array **result, bale_array *x,
                                                   bale_error *error);

/* In Python, `signbit(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_signbit(bale_array **result, bale_array *x,
                                                  bale_error *error);

/* In Python, `floor(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_floor(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `ceil(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ceil(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `trunc(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_trunc(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `rint(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_rint(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `copysign(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_copysign(bale_array **result, bale_array *x1,
                                                   bale_array *x2, bale_error *error);

/* In Python, `nextafter(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_nextafter(bale_array **result, bale_array *x1,
                                                    bale_array *x2, bale_error *error);

/* In Python, `spacing(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_spacing(bale_array **result, bale_array *x,
                                                  bale_error *error);

/* In Python, `ldexp(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ldexp(bale_array **result, bale_array *x1, bale_array *x2,
                                                bale_error *error);

/* In Python, `heaviside(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_heaviside(bale_array **result, bale_array *x1,
                                                    bale_array *x2, bale_error *error);

/* In Python, `deg2rad(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_deg2rad(bale_array **result, bale_array *x,
                                                  bale_error *error);

/* In Python, `rad2deg(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_rad2deg(bale_array **result, bale_array *x,
                                                  bale_error *error);

/* In Python, `sqrt(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sqrt(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `cbrt(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cbrt(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `hypot(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_hypot(bale_array **result, bale_array *x1, bale_array *x2,
                                                bale_error *error);

/* In Python, `exp(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_exp(bale_array **result, bale_array *x,
                                              bale_error *error);

/* In Python, `exp2(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_exp2(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `expm1(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_expm1(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `log(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_log(bale_array **result, bale_array *x,
                                              bale_error *error);

/* In Python, `log2(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_log2(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `log10(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_log10(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `log1p(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_log1p(bale_array **result, bale_array *x,
                                                bale_error *error);

/* In Python, `logaddexp(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_logaddexp(bale_array **result, bale_array *x1,
                                                    bale_array *x2, bale_error *error);

/* In Python, `logaddexp2(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_logaddexp2(bale_array **result, bale_array *x1,
                                                     bale_array *x2, bale_error *error);

/* In Python, `sin(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sin(bale_array **result, bale_array *x,
                                              bale_error *error);

/* In Python, `cos(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cos(bale_array **result, bale_array *x,
                                              bale_error *error);

/* In Python, `tan(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tan(bale_array **result, bale_array *x,
                                              bale_error *error);

/* In Python, `arcsin(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_arcsin(bale_array **result, bale_array *x,
                                                 bale_error *error);

/* In Python, `arccos(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_arccos(bale_array **result, bale_array *x,
                                                 bale_error *error);

/* In Python, `arctan(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_arctan(bale_array **result, bale_array *x,
                                                 bale_error *error);

/* In Python, `arctan2(x1, x2, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_arctan2(bale_array **result, bale_array *x1,
                                                  bale_array *x2, bale_error *error);

/* In Python, `sinh(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sinh(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `cosh(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_cosh(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `tanh(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tanh(bale_array **result, bale_array *x,
                                               bale_error *error);

/* In Python, `arcsinh(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_arcsinh(bale_array **result, bale_array *x,
                                                  bale_error *error);

/* In Python, `arccosh(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_arccosh(bale_array **result, bale_array *x,
                                                  bale_error *error);

/* In Python, `arctanh(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_arctanh(bale_array **result, bale_array *x,
                                                  bale_error *error);

BALE_END_DECLS

#endif
