/* What floats of 8 and 16 bits cannot leave to float32: conversions, and stepping through their
 * bits. */
#include "base/float8.h"
#include "kernel/typed/loop.h"

#if BITS == 8
#define UNSIGNED_ZERO (bale_float8_of(THIS_TYPE).nan == BALE_FLOAT8_SIGN)
#define SIGN (THIS_TYPE == BALE_TYPE_float8_e8m0fnu ? 0 : 0x80)
BALE_INLINE float widened(T x) { return bale_from_float8(x, THIS_TYPE); }
BALE_INLINE T narrowed(float x) { return bale_to_float8(x, THIS_TYPE); }
#else
#define UNSIGNED_ZERO false
#define SIGN 0x8000
BALE_INLINE float widened(T x) { return IS_BFLOAT ? bale_from_bfloat16(x) : bale_from_float16(x); }
BALE_INLINE T narrowed(float x) { return IS_BFLOAT ? bale_to_bfloat16(x) : bale_to_float16(x); }
#endif

#define IS_FLOAT16 (IS_HALF && !IS_BFLOAT)

#if defined(__F16C__) && IS_FLOAT16
#include "kernel/typed/x86/float16.h"
#elif defined(WITH_NEON) && IS_FLOAT16
#include "kernel/typed/arm/float16.h"
#else
LOOP(widen, float, 1, widened(a))

BALE_INLINE void narrow_strip(T *restrict out, const float *restrict x) {
    for (size_t i = 0; i < BALE_STRIP; i++)
        out[i] = narrowed(x[i]);
}
#endif

static bool from_float32_loop(void *out, const bale_input *in, size_t count) {
    const float *x = in->data;
    for (size_t done = 0; done < count; done += BALE_STRIP, x += in->step)
        narrow_strip((T *)out + done, x);
    return true;
}

/* Each element goes through a float32 that is rounded to odd, so the result is rounded once. */
#define NARROW(name, From, to_double)                                                              \
    static bool name##_loop(void *out, const bale_input *in, size_t count) {                       \
        const From *x = in->data;                                                                  \
        for (size_t done = 0; done < count; done += BALE_STRIP, x += in->step) {                   \
            float odd[BALE_STRIP];                                                                 \
            for (size_t i = 0; i < BALE_STRIP; i++)                                                \
                odd[i] = bale_round_to_odd(to_double(x[i]));                                       \
            narrow_strip((T *)out + done, odd);                                                    \
        }                                                                                          \
        return true;                                                                               \
    }

/* What a double has no room for is kept as one bit, for the same reason. */
BALE_INLINE double from_unsigned(uint64_t x) {
    const uint64_t low = 0x7FF;
    return (double)(x >> 53 ? (x | ((x & low) + low)) & ~low : x);
}

BALE_INLINE double from_signed(int64_t x) {
    return x < 0 ? -from_unsigned(0 - (uint64_t)x) : from_unsigned((uint64_t)x);
}

NARROW(from_float64, double, )
NARROW(from_int64, int64_t, from_signed)
NARROW(from_uint64, uint64_t, from_unsigned)

BALE_INLINE bool is_nan(T x) { return isnan(widened(x)); }

/* For bits that were made of a number, and so cannot mean NaN. */
BALE_INLINE T as_number(int bits) { return (T)(UNSIGNED_ZERO && bits == SIGN ? 0 : bits); }

BALE_INLINE T next_after(T from, float to) {
    const float value = widened(from);
    if (isnan(value) || isnan(to))
        return narrowed(NAN);
    if (value == to)
        return narrowed(to);
    if (value == 0)
        return (T)((to < 0 ? SIGN : 0) | 1);
    const bool outward = (value < to) == (value > 0);
    return !outward                                      ? as_number(from - 1)
           : UNSIGNED_ZERO && (from & ~SIGN) + 1 == SIGN ? narrowed(NAN)
                                                         : (T)(from + 1);
}

/* NumPy's float16 measures toward infinity, and all other floats away from zero. */
BALE_INLINE T spacing_of(T x) {
    const float value = widened(x), end = IS_FLOAT16 ? INFINITY : copysignf(INFINITY, value);
    return narrowed(isfinite(value) ? widened(next_after(x, end)) - value : NAN);
}

BINARY(nextafter, next_after(a, widened(b)))
UNARY(spacing, spacing_of(a))
BINARY(mask, is_nan(a) ? a : as_number(a &b))
#if IS_HALF
UNARY(negative, a ^ SIGN)
UNARY(fabs, a & ~SIGN)
#endif

INSTALLER(small_float) {
    kernels->cast[THIS_TYPE][BALE_TYPE_float32] = widen_loop;
    kernels->cast[BALE_TYPE_float32][THIS_TYPE] = from_float32_loop;
    kernels->cast[BALE_TYPE_float64][THIS_TYPE] = from_float64_loop;
    kernels->cast[BALE_TYPE_int64][THIS_TYPE] = from_int64_loop;
    kernels->cast[BALE_TYPE_uint64][THIS_TYPE] = from_uint64_loop;
    kernels->truncate[THIS_TYPE] = mask_loop;
    USE(nextafter), USE(spacing);
#if IS_HALF
    USE(negative), USE(fabs), USE_AS(absolute, fabs);
    BORROW(where, uint16);
    kernels->pack[THIS_TYPE] = kernels->pack[BALE_TYPE_float16];
#else
    BORROW(where, uint8);
    kernels->pack[THIS_TYPE] = kernels->pack[BALE_TYPE_uint8];
#endif
}
