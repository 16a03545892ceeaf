/* The bits of float16 and bfloat16. Conversions round to nearest even, make a NaN quiet and keep
 * the top of its payload, as CPUs do. They have no branches, so that loops of them vectorize. */
#ifndef BALE_BASE_HALF_H
#define BALE_BASE_HALF_H

#include "base/util.h"

#include <math.h>

BALE_INLINE uint32_t bale_bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

BALE_INLINE float bale_float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

BALE_INLINE float bale_from_bfloat16(uint16_t half) {
    return bale_float_of_bits((uint32_t)half << 16);
}

BALE_INLINE uint16_t bale_to_bfloat16(float value) {
    const uint32_t bits = bale_bits_of_float(value);
    return (uint16_t)((value == value ? bits + 0x7FFF + (bits >> 16 & 1) : bits | 0x400000) >> 16);
}

/* How much larger the bias of float32's exponent is than float16's, in float32's bits. */
#define BALE_HALF_REBIAS (UINT32_C(112) << 23)

BALE_INLINE float bale_from_float16(uint16_t half) {
    const uint32_t size = half & 0x7FFFU, wide = size << 13;
    const uint32_t tiny = bale_bits_of_float((float)(int32_t)size * 0x1p-24F);
    const uint32_t special = wide | 0x7F800000 | (size > 0x7C00 ? 0x400000U : 0);
    const uint32_t bits = size < 0x400 ? tiny : size < 0x7C00 ? wide + BALE_HALF_REBIAS : special;
    return bale_float_of_bits(bits | (half & 0x8000U) << 16);
}

BALE_INLINE uint16_t bale_to_float16(float value) {
    const float size = fabsf(value);
    const uint32_t bits = bale_bits_of_float(size);
    /* Beside 0.5, the last place of a float32 is worth the least float16. */
    const uint32_t tiny = bale_bits_of_float(size + 0.5F) - bale_bits_of_float(0.5F);
    const uint32_t usual = (bits - BALE_HALF_REBIAS + 0xFFF + (bits >> 13 & 1)) >> 13;
    const uint32_t special = size == size ? 0x7C00 : 0x7E00 | (bits >> 13 & 0x3FF);
    return (uint16_t)((size < 0x1p-14F  ? tiny
                       : size < 0x1p16F ? usual
                                        : special) |
                      (bale_bits_of_float(value) >> 16 & 0x8000));
}

/* The float32 toward zero, with its last bit set if anything was cut off. Rounding that to fewer
 * bits gives what rounding the double itself would; rounding to nearest twice does not. */
BALE_INLINE float bale_round_to_odd(double value) {
    const float nearest = (float)value;
    const double size = fabs(value), rounded = fabs((double)nearest);
    return bale_float_of_bits((bale_bits_of_float(nearest) - (rounded > size)) |
                              (uint32_t)(rounded > size || rounded < size));
}

#endif
