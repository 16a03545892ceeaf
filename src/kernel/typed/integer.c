/* Integer arithmetic as NumPy does it: it wraps around, and dividing by zero gives zero. */
#include "kernel/typed/loop.h"

/* Unsigned, and wide enough that C does not promote it to a signed int, which could overflow. */
#if BITS == 64
typedef uint64_t Wrapping;
#else
typedef uint32_t Wrapping;
#endif

BALE_INLINE bool is_negative(T x) {
#if IS_SIGNED
    return x < 0;
#else
    (void)x;
    return false;
#endif
}

BALE_INLINE T negate(T x) { return (T)(0 - (Wrapping)x); }
BALE_INLINE T times(T a, T b) { return (T)((Wrapping)a * (Wrapping)b); }
BALE_INLINE U magnitude(T x) { return (U)(is_negative(x) ? negate(x) : x); }

/* Rounds toward zero. Up to 32 bits a float division is exact enough, and it vectorizes. */
BALE_INLINE T quotient(T a, T b) {
    bool flips = is_negative(b) && b == (T)-1; /* the lowest integer over -1 would trap */
    T divisor = b == 0 || flips ? 1 : b;
#if BITS <= 16
    T result = (T)(int32_t)((float)a / (float)divisor);
#elif BITS == 32
    T result = (T)((double)a / (double)divisor);
#else
    T result = a / divisor;
#endif
    return b == 0 ? 0 : flips ? negate(result) : result;
}

BALE_INLINE T leftover(T a, T b) {
    T result = (T)((Wrapping)a - (Wrapping)times(quotient(a, b), b));
    return b == 0 ? 0 : result;
}

/* Whether rounding toward zero ended above the floor. */
BALE_INLINE bool rounded_up(T a, T b) {
    return is_negative(a) != is_negative(b) && leftover(a, b) != 0;
}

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
BINARY(floor_divide, quotient(a, b) - rounded_up(a, b))
BINARY(remainder, (Wrapping)leftover(a, b) + (Wrapping)(rounded_up(a, b) ? b : 0))
BINARY(fmod, leftover(a, b))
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
    USE(add), USE(subtract), USE(multiply), USE(floor_divide), USE(remainder), USE(fmod);
    USE(power), USE(gcd), USE(lcm), USE(negative), USE(absolute), USE(sign), USE(square);
    USE(reciprocal), USE(bitwise_and), USE(bitwise_or), USE(bitwise_xor), USE(invert);
    USE(left_shift), USE(right_shift), USE(bitwise_count);
    USE_AS(positive, same), USE_AS(conjugate, same);
    USE_AS(floor, same), USE_AS(ceil, same), USE_AS(trunc, same);
}
