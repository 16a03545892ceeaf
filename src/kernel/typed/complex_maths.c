/* Functions, order and reductions of complex128. As in NumPy, the C library does most of them. */
#include "kernel/typed/complex.h"
#include "kernel/typed/loop.h"

#include <complex.h>
#undef complex

BALE_INLINE T scaled(T z, double factor) { return make(RE(z) * factor, IM(z) * factor); }
BALE_INLINE bool is_finite(T z) { return isfinite(RE(z)) && isfinite(IM(z)); }

/* Small whole exponents multiply, which is exact where it can be. */
static T raised(T base, T exponent) {
    if (is_zero(exponent))
        return 1;
    if (is_zero(base))
        return RE(exponent) > 0 ? 0 : make(NAN, NAN);
    if (IM(exponent) != 0 || !(fabs(RE(exponent)) < 100) || RE(exponent) != trunc(RE(exponent)))
        return cpow(base, exponent);
    int bits = (int)fabs(RE(exponent));
    for (; bits % 2 == 0; bits /= 2)
        base = times(base, base);
    T result = base;
    while (bits /= 2) {
        base = times(base, base);
        result = bits % 2 ? times(result, base) : result;
    }
    return RE(exponent) < 0 ? over(1, result) : result;
}

static T reciprocal_of(T z) {
    const bool flat = fabs(IM(z)) <= fabs(RE(z));
    const double ratio = flat ? IM(z) / RE(z) : RE(z) / IM(z);
    const double size = flat ? RE(z) + IM(z) * ratio : RE(z) * ratio + IM(z);
    return make((flat ? 1 : ratio) / size, -(flat ? ratio : 1) / size);
}

static T direction_of(T z) {
    const double size = cabs(z);
    if (isinf(RE(z)) && isinf(IM(z)))
        return make(NAN, NAN);
    if (isinf(RE(z)) || isinf(IM(z)))
        return isinf(RE(z)) ? make(copysign(1, RE(z)), 0) : make(0, copysign(1, IM(z)));
    return size == 0 ? 0 : make(RE(z) / size, IM(z) / size);
}

/* cos y - 1 is -2 sin²(y / 2), which does not cancel. */
static T exp_less_one(T z) {
    if (!is_finite(z) || RE(z) > 700)
        return plus(cexp(z), make(-1, -0.0));
    const double sine = sin(IM(z) / 2);
    return make(expm1(RE(z)) * cos(IM(z)) - 2 * sine * sine, exp(RE(z)) * sin(IM(z)));
}

static T log_of_one_plus(T z) {
    const double x = RE(z), y = IM(z);
    return make(fabs(x) + fabs(y) < 0.5 ? log1p(x * (2 + x) + y * y) / 2 : log(hypot(x + 1, y)),
                atan2(y, x + 1));
}

#define PLAIN(name, Result, arity, expression)                                                     \
    static bool name##_loop(void *out, const bale_input *in, size_t count) {                       \
        const T *x = in[0].data, *y = in[(arity)-1].data;                                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            __attribute__((unused)) const T a = x[in[0].step ? i : 0],                             \
                                            b = y[in[(arity)-1].step ? i : 0];                     \
            ((Result *)out)[i] = (expression);                                                     \
        }                                                                                          \
        return true;                                                                               \
    }

#define FUNCTIONS(X)                                                                               \
    X(power, T, 2, raised(a, b))                                                                   \
    X(reciprocal, T, 1, reciprocal_of(a))                                                          \
    X(sign, T, 1, direction_of(a))                                                                 \
    X(rint, T, 1, make(rint(RE(a)), rint(IM(a))))                                                  \
    X(sqrt, T, 1, csqrt(a))                                                                        \
    X(exp, T, 1, cexp(a))                                                                          \
    X(exp2, T, 1, cexp(scaled(a, M_LN2)))                                                          \
    X(expm1, T, 1, exp_less_one(a))                                                                \
    X(log, T, 1, clog(a))                                                                          \
    X(log2, T, 1, scaled(clog(a), M_LOG2E))                                                        \
    X(log10, T, 1, scaled(clog(a), M_LOG10E))                                                      \
    X(log1p, T, 1, log_of_one_plus(a))                                                             \
    X(sin, T, 1, csin(a))                                                                          \
    X(cos, T, 1, ccos(a))                                                                          \
    X(tan, T, 1, ctan(a))                                                                          \
    X(arcsin, T, 1, casin(a))                                                                      \
    X(arccos, T, 1, cacos(a))                                                                      \
    X(arctan, T, 1, catan(a))                                                                      \
    X(sinh, T, 1, csinh(a))                                                                        \
    X(cosh, T, 1, ccosh(a))                                                                        \
    X(tanh, T, 1, ctanh(a))                                                                        \
    X(arcsinh, T, 1, casinh(a))                                                                    \
    X(arccosh, T, 1, cacosh(a))                                                                    \
    X(arctanh, T, 1, catanh(a))                                                                    \
    X(maximum, T, 2, larger(a, b))                                                                 \
    X(minimum, T, 2, smaller(a, b))                                                                \
    X(fmax, T, 2, larger_number(a, b))                                                             \
    X(fmin, T, 2, smaller_number(a, b))                                                            \
    X(less, uint8_t, 2, precedes(a, b, false))                                                     \
    X(less_equal, uint8_t, 2, precedes(a, b, true))                                                \
    X(greater, uint8_t, 2, precedes(b, a, false))                                                  \
    X(greater_equal, uint8_t, 2, precedes(b, a, true))                                             \
    X(isinf, uint8_t, 1, isinf(RE(a)) || isinf(IM(a)))                                             \
    X(isfinite, uint8_t, 1, is_finite(a))

FUNCTIONS(PLAIN)

INSTALLER(complex_maths) {
#define X(name, Result, arity, expression) USE(name);
    FUNCTIONS(X)
    USE_AS(float_power, power);
}
