/* Integer arithmetic as NumPy does it: it wraps around. */
#include "kernel/typed/wrapping.h"

BALE_INLINE U divisor_of(U a, U b) {
    while (b != 0) {
        U rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

BALE_INLINE T multiple_of(U a, U b) {
    U divisor = divisor_of(a, b);
    return divisor ? times((T)(a / divisor), (T)b) : 0;
}

BALE_INLINE T raised(T base, U exponent) {
    T result = 1;
    for (; exponent; exponent >>= 1, base = times(base, base))
        result = times(result, exponent & 1 ? base : 1);
    return result;
}

BINARY(add, (Wrapping)a + (Wrapping)b)
BINARY(subtract, (Wrapping)a - (Wrapping)b)
BINARY(multiply, times(a, b))
BINARY(raise, raised(a, (U)b))
BINARY(gcd, divisor_of(magnitude(a), magnitude(b)))
BINARY(lcm, multiple_of(magnitude(a), magnitude(b)))
BINARY(bitwise_and, a &b)
BINARY(bitwise_or, a | b)
BINARY(bitwise_xor, a ^ b)
BINARY(left_shift, (U)b < BITS ? (Wrapping)a << (U)b : 0)
BINARY(right_shift, (U)b < BITS ? a >> (U)b : negate(is_negative(a)))
UNARY(same, a)
UNARY(negative, negate(a))
UNARY(absolute, magnitude(a))
UNARY(sign, is_negative(a) ? -1 : a != 0)
UNARY(square, times(a, a))
UNARY(reciprocal, magnitude(a) == 1 ? a : 0)
UNARY(invert, ~a)
LOOP(bitwise_count, uint8_t, 1, __builtin_popcountll(magnitude(a)))

static bool power_loop(void *out, const bale_input *in, size_t count) {
    const T *exponents = in[1].data;
    bool negative = false;
    for (size_t i = 0; i < (in[1].step ? count : 1); i++)
        negative |= is_negative(exponents[i]);
    return !negative && raise_loop(out, in, count);
}

INSTALLER(integer) {
    USE(add), USE(subtract), USE(multiply);
    USE(power), USE(gcd), USE(lcm), USE(negative), USE(absolute), USE(sign), USE(square);
    USE(reciprocal), USE(bitwise_and), USE(bitwise_or), USE(bitwise_xor), USE(invert);
    USE(left_shift), USE(right_shift), USE(bitwise_count);
    USE_AS(positive, same), USE_AS(conjugate, same);
    USE_AS(floor, same), USE_AS(ceil, same), USE_AS(trunc, same);
}
