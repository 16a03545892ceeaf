/* Conversions from one type to all others. */
#include "kernel/typed/loop.h"

#if IS_FLOAT
/* C leaves a float outside the integer's range undefined, and NumPy passes on what the CPU does.
 * These give x86's answers on every CPU: the lowest integer, wrapped to the target. */
BALE_INLINE int32_t narrow(T x) { return (int32_t)(x >= -0x1p31F && x < 0x1p31F ? x : -0x1p31F); }
BALE_INLINE int64_t wide(T x) { return (int64_t)(x >= -0x1p63F && x < 0x1p63F ? x : -0x1p63F); }

BALE_INLINE uint64_t wide_unsigned(T x) {
    return x >= 0x1p63F ? (uint64_t)wide(x - 0x1p63F) ^ UINT64_C(1) << 63 : (uint64_t)wide(x);
}
#else
BALE_INLINE T narrow(T x) { return x; }
BALE_INLINE T wide(T x) { return x; }
BALE_INLINE T wide_unsigned(T x) { return x; }
#endif

LOOP(boolean, uint8_t, 1, a != 0)
LOOP(uint8, uint8_t, 1, narrow(a))
LOOP(uint16, uint16_t, 1, narrow(a))
LOOP(int32, int32_t, 1, narrow(a))
LOOP(uint32, uint32_t, 1, wide(a))
LOOP(int64, int64_t, 1, wide(a))
LOOP(uint64, uint64_t, 1, wide_unsigned(a))
LOOP(float32, float, 1, a)
LOOP(float64, double, 1, a)

INSTALLER(cast) {
    bale_loop **to = kernels->cast[THIS_TYPE];
    to[BALE_TYPE_boolean] = boolean_loop;
    to[BALE_TYPE_int8] = to[BALE_TYPE_uint8] = uint8_loop;
    to[BALE_TYPE_int16] = to[BALE_TYPE_uint16] = uint16_loop;
    to[BALE_TYPE_int32] = int32_loop;
    to[BALE_TYPE_uint32] = uint32_loop;
    to[BALE_TYPE_int64] = int64_loop;
    to[BALE_TYPE_uint64] = uint64_loop;
    to[BALE_TYPE_float32] = float32_loop;
    to[BALE_TYPE_float64] = float64_loop;
}
