/* Integer division as NumPy does it: dividing by zero gives zero. */
#include "kernel/typed/wrapping.h"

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

BINARY(any_quotient, quotient(a, b) - rounded_up(a, b))
BINARY(any_remainder, (Wrapping)leftover(a, b) + (Wrapping)(rounded_up(a, b) ? b : 0))
BINARY(fmod, leftover(a, b))

#if BITS == 64
__extension__ typedef unsigned __int128 Double;
#elif BITS == 32
typedef uint64_t Double;
#else
typedef uint32_t Double;
#endif

/* One divisor above 1 becomes a multiplication, by Granlund and Montgomery's method. The
 * floor of a negative number's quotient is the complement of its complement's. */
BALE_INLINE bool divide_by_one_number(T *out, const bale_input *in, size_t count, bool remainders) {
    const T *x = in[0].data, divisor = *(const T *)in[1].data;
    if (!in[0].step || in[1].step || divisor < 2)
        return false;
    const unsigned shift = (unsigned)(63 - __builtin_clzll((uint64_t)divisor - 1)) % BITS;
    /* For an unsigned type the factor has one more bit than this, which costs an addition. */
    const Double power = IS_SIGNED ? (Double)1 << shift : ((Double)2 << shift) - (U)divisor;
    const U magic = (U)((power << BITS) / (U)divisor + 1);
    for (size_t done = 0; done < count; done += BALE_STRIP) {
        INDEPENDENT
        for (size_t i = 0; i < BALE_STRIP; i++) {
            const T a = x[done + i];
            const U sign = (U)negate(is_negative(a)), size = (U)a ^ sign;
            const U high = (U)((Double)size * magic >> BITS);
            const U scaled = IS_SIGNED ? high : (U)(high + (U)(size - high) / 2);
            const T whole = (T)((U)(scaled >> shift) ^ sign);
            out[done + i] = remainders ? (T)((Wrapping)a - (Wrapping)times(whole, divisor)) : whole;
        }
    }
    return true;
}

static bool floor_divide_loop(void *out, const bale_input *in, size_t count) {
    return divide_by_one_number(out, in, count, false) || any_quotient_loop(out, in, count);
}

static bool remainder_loop(void *out, const bale_input *in, size_t count) {
    return divide_by_one_number(out, in, count, true) || any_remainder_loop(out, in, count);
}

INSTALLER(division) { USE(floor_divide), USE(remainder), USE(fmod); }
