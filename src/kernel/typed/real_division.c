/* Whole quotients and remainders of floats. All follow from C's fmod, which is exact. */
#include "kernel/typed/loop.h"

#include <math.h>

/* Below this, a rounded quotient is at most 1 too large, and then the rest is exact. */
#define LARGE_QUOTIENT ((T)(BITS == 32 ? 0x1p23 : 0x1p52))

/* The C library's fmod takes one bit at a time, so it gets only the strips that need it. */
BALE_INLINE void find_rests(T *restrict rests, const T *x, const T *y) {
    U large = 0;
    for (size_t i = 0; i < BALE_STRIP; i++) {
        const T a = LIBM(fabs)(x[i]), b = LIBM(fabs)(y[i]), whole = LIBM(trunc)(a / b);
        const T rest = LIBM(fma)(-whole, b, a);
        rests[i] = LIBM(copysign)(a < b ? a : rest + (rest < 0 ? b : 0), x[i]);
        large |= whole >= LARGE_QUOTIENT;
    }
    for (size_t i = 0; large && i < BALE_STRIP; i++)
        rests[i] = LIBM(fmod)(x[i], y[i]);
}

BALE_INLINE bool above_floor(T b, T rest) { return (rest != 0) & ((rest < 0) != (b < 0)); }

/* Python's %: the result has the sign of the divisor. */
BALE_INLINE T modulo(T b, T rest) {
    return rest == 0 ? LIBM(copysign)(0, b) : rest + (above_floor(b, rest) ? b : 0);
}

/* Python's //, which agrees with its % even where a / b rounds to a whole number. */
BALE_INLINE T floored_quotient(T a, T b, T rest) {
    const T ratio = a / b, nearly = (a - rest) / b - (above_floor(b, rest) ? (T)1 : 0);
    const T whole = LIBM(floor)(nearly), rounded = whole + (nearly - whole > (T)0.5 ? (T)1 : 0);
    return b == 0 ? ratio : nearly == 0 ? LIBM(copysign)(0, ratio) : rounded;
}

#define FROM_RESTS(name, expression)                                                               \
    static bool name##_loop(void *out, const bale_input *in, size_t count) {                       \
        const T *x = in[0].data, *y = in[1].data;                                                  \
        for (size_t done = 0; done < count;                                                        \
             done += BALE_STRIP, x += in[0].step, y += in[1].step) {                               \
            T rests[BALE_STRIP];                                                                   \
            find_rests(rests, x, y);                                                               \
            INDEPENDENT                                                                            \
            for (size_t i = 0; i < BALE_STRIP; i++)                                                \
                ((T *)out)[done + i] = (expression);                                               \
        }                                                                                          \
        return true;                                                                               \
    }

FROM_RESTS(fmod, rests[i])
FROM_RESTS(remainder, modulo(y[i], rests[i]))
FROM_RESTS(floor_divide, floored_quotient(x[i], y[i], rests[i]))

INSTALLER(real_division) { USE(fmod), USE(remainder), USE(floor_divide); }
