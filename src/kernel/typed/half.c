/* What the 16-bit floats cannot leave to float32: conversions, and stepping through their bits. */
#include "base/half.h"

#include "kernel/typed/loop.h"

enum {
    SIGN = 0x8000,
    INFINITE = IS_BFLOAT ? 0x7F80 : 0x7C00,
    QUIET_NAN = IS_BFLOAT ? 0x7FC0 : 0x7E00
};

BALE_INLINE float widened(T x) { return IS_BFLOAT ? bale_from_bfloat16(x) : bale_from_float16(x); }
BALE_INLINE T narrowed(float x) { return IS_BFLOAT ? bale_to_bfloat16(x) : bale_to_float16(x); }

#if defined(__F16C__) && !IS_BFLOAT
#include <immintrin.h>

static bool widen_loop(void *out, const bale_input *in, size_t count) {
    const T *x = in->data;
    for (size_t done = 0; done < count; done += BALE_STRIP, x += in->step)
        for (size_t i = 0; i < BALE_STRIP; i += 8)
            _mm256_storeu_ps((float *)out + done + i,
                             _mm256_cvtph_ps(_mm_loadu_si128((const void *)(x + i))));
    return true;
}

BALE_INLINE void narrow_strip(T *restrict out, const float *restrict x) {
    for (size_t i = 0; i < BALE_STRIP; i += 8)
        _mm_storeu_si128((void *)(out + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(x + i), _MM_FROUND_TO_NEAREST_INT));
}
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

BALE_INLINE bool is_nan(T x) { return (x & ~SIGN) > INFINITE; }

BALE_INLINE T next_after(T from, T to) {
    if (is_nan(from) || is_nan(to))
        return QUIET_NAN;
    if (widened(from) == widened(to))
        return to;
    if (!(from & ~SIGN))
        return (to & SIGN) | 1;
    return (T)((widened(from) < widened(to)) == !(from & SIGN) ? from + 1 : from - 1);
}

/* NumPy's float16 measures toward infinity, and all other floats away from zero. */
BALE_INLINE T spacing_of(T x) {
    const T end = IS_BFLOAT ? (x & SIGN) | INFINITE : INFINITE;
    return (x & ~SIGN) >= INFINITE ? QUIET_NAN : narrowed(widened(next_after(x, end)) - widened(x));
}

BINARY(nextafter, next_after(a, b))
UNARY(spacing, spacing_of(a))
BINARY(mask, is_nan(a) ? a : a &b)
UNARY(negative, a ^ SIGN)
UNARY(fabs, a & ~SIGN)

INSTALLER(half) {
    kernels->cast[THIS_TYPE][BALE_TYPE_float32] = widen_loop;
    kernels->cast[BALE_TYPE_float32][THIS_TYPE] = from_float32_loop;
    kernels->cast[BALE_TYPE_float64][THIS_TYPE] = from_float64_loop;
    kernels->cast[BALE_TYPE_int64][THIS_TYPE] = from_int64_loop;
    kernels->cast[BALE_TYPE_uint64][THIS_TYPE] = from_uint64_loop;
    kernels->truncate[THIS_TYPE] = mask_loop;
    USE(nextafter), USE(spacing), USE(negative), USE(fabs), USE_AS(absolute, fabs);
    BORROW(where, uint16);
    kernels->pack[THIS_TYPE] = kernels->pack[BALE_TYPE_float16];
}
