/* Floating-point operations whose results are the same on every instruction set. */
#include "kernel/typed/loop.h"

#include <math.h>

BALE_INLINE bool has_sign(T x) {
    S bits;
    memcpy(&bits, &x, sizeof bits);
    return bits < 0;
}

BALE_INLINE T spacing_of(T x) {
    return isinf(x) ? (T)NAN : LIBM(nextafter)(x, x < 0 ? -INFINITY : INFINITY) - x;
}

BALE_INLINE T log_of_sum(T a, T b, bool binary) {
    if (a == b) /* also two infinities, whose difference is NaN */
        return a + (T)(binary ? 1 : M_LN2);
    T gap = -LIBM(fabs)(a - b);
    T rest = binary ? (T)M_LOG2E * LIBM(log1p)(LIBM(exp2)(gap)) : LIBM(log1p)(LIBM(exp)(gap));
    return (a > b ? a : b) + rest;
}

/* A NaN is left whole: without its low bits it could be an infinity. */
BALE_INLINE T masked(T x, T mask) {
    U bits, kept;
    memcpy(&bits, &x, sizeof bits);
    memcpy(&kept, &mask, sizeof kept);
    bits &= x == x ? kept : (U)-1;
    memcpy(&x, &bits, sizeof bits);
    return x;
}

/* The numbers that programs put in place of missing values without saying so. */
BALE_INLINE bool is_usual_fill(T x) {
    const T size = LIBM(fabs)(x);
    return (size == 999) | (size == 9999) | (size == 99999) | (size == 999999) | (size == 32767) |
           (size == (T)999.9) | (size == (T)9999.9) | (x == (T)-99.9) | (x == (T)-99.99) |
           (x == (T)-999.99) | (x == -8888) | (x == -32768) | (x == 65535);
}

/* The nearest multiple of `step`, or `x` itself where that would not do. Both are fixed points, so
 * doing this again changes nothing. The difference is exact, by Sterbenz's lemma. */
BALE_INLINE T snapped(T x, T step, T tolerance) {
    const T limit = (T)(BITS == 32 ? 0x1p22 : 0x1p51), quotient = x / step;
    const T near = (quotient + 3 * limit - 3 * limit) * step;
    const bool holds = (LIBM(fabs)(quotient) < limit - 1) & (LIBM(fabs)(near - x) <= tolerance);
    return (holds & !is_usual_fill(x)) ? near : x;
}

static bool snap_loop(void *out, const bale_input *in, size_t count) {
    const T *x = in[0].data, step = *(const T *)in[1].data, tolerance = *(const T *)in[2].data;
    for (size_t done = 0; done < count; done += BALE_STRIP, x += in[0].step) {
        INDEPENDENT
        for (size_t i = 0; i < BALE_STRIP; i++)
            ((T *)out)[done + i] = snapped(x[i], step, tolerance);
    }
    return true;
}

BINARY(mask, masked(a, b))
BINARY(add, a + b)
BINARY(subtract, a - b)
BINARY(multiply, a *b)
BINARY(divide, a / b)
BINARY(copysign, LIBM(copysign)(a, b))
BINARY(nextafter, LIBM(nextafter)(a, b))
BINARY(ldexp, LIBM(ldexp)(a, b > -1e5F ? (b < 1e5F ? (int)b : 100000) : -100000))
BINARY(heaviside, a == 0 ? b : a == a ? (T)(a > 0) : a)
BINARY(logaddexp, log_of_sum(a, b, false))
BINARY(logaddexp2, log_of_sum(a, b, true))
UNARY(same, a)
UNARY(negative, -a)
UNARY(fabs, LIBM(fabs)(a))
UNARY(sign, a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a)
UNARY(square, a *a)
UNARY(reciprocal, 1 / a)
UNARY(sqrt, LIBM(sqrt)(a))
UNARY(floor, LIBM(floor)(a))
UNARY(ceil, LIBM(ceil)(a))
UNARY(trunc, LIBM(trunc)(a))
UNARY(rint, LIBM(rint)(a))
UNARY(spacing, spacing_of(a))
UNARY(deg2rad, a *((T)M_PI / 180))
UNARY(rad2deg, a *(180 / (T)M_PI))
TEST(isnan, 1, a != a)
TEST(isinf, 1, LIBM(fabs)(a) == INFINITY)
TEST(isfinite, 1, LIBM(fabs)(a) < INFINITY)
TEST(signbit, 1, has_sign(a))

INSTALLER(real) {
    USE(add), USE(subtract), USE(multiply), USE(divide), USE(copysign), USE(nextafter), USE(ldexp),
        USE(heaviside), USE(logaddexp);
    USE(logaddexp2), USE(negative), USE(fabs), USE(sign), USE(square), USE(reciprocal), USE(sqrt);
    USE(floor), USE(ceil), USE(trunc), USE(rint), USE(spacing), USE(deg2rad), USE(rad2deg);
    USE(isnan), USE(isinf), USE(isfinite), USE(signbit);
    USE_AS(positive, same), USE_AS(conjugate, same), USE_AS(absolute, fabs);
    kernels->truncate[THIS_TYPE] = mask_loop;
    kernels->snap[THIS_TYPE] = snap_loop;
}
