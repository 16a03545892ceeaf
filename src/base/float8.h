/* The bits of the 8-bit floats, as ml_dtypes and PyTorch have them. "e4m3" counts the bits of the
 * exponent and the mantissa. Conversions round to nearest even, and what is too large becomes
 * infinity, or NaN where there is none. With a constant type they have no branches. */
#ifndef BALE_BASE_FLOAT8_H
#define BALE_BASE_FLOAT8_H

#include "base/dtype.h"
#include "base/half.h"

typedef struct bale_float8 {
    uint32_t mantissa, bias; /* its bits, and that of the exponent */
    uint32_t largest, beyond, nan;
} bale_float8;

/* In the "fnuz" types, the place of minus zero is taken by NaN. */
#define BALE_FLOAT8_SIGN 0x80U

BALE_INLINE bale_float8 bale_float8_of(bale_type type) {
    switch (type) {
    case BALE_TYPE_float8_e4m3fn:
        return (bale_float8){3, 7, 0x7E, 0x7F, 0x7F};
    case BALE_TYPE_float8_e5m2:
        return (bale_float8){2, 15, 0x7B, 0x7C, 0x7E};
    case BALE_TYPE_float8_e4m3fnuz:
        return (bale_float8){3, 8, 0x7F, 0x80, 0x80};
    case BALE_TYPE_float8_e5m2fnuz:
        return (bale_float8){2, 16, 0x7F, 0x80, 0x80};
    default: /* e8m0 has only powers of two: no sign, and no zero */
        return (bale_float8){0, 127, 0xFE, 0xFF, 0xFF};
    }
}

BALE_INLINE float bale_from_float8(uint8_t byte, bale_type type) {
    const bale_float8 format = bale_float8_of(type);
    const uint32_t quiet_nan = 0x7FC00000, infinity = 0x7F800000;
    if (!format.mantissa)
        return bale_float_of_bits(byte == format.nan ? quiet_nan
                                  : byte             ? (uint32_t)byte << 23
                                                     : 0x400000);
    const uint32_t size = byte & ~BALE_FLOAT8_SIGN;
    const float least = bale_float_of_bits((128 - format.bias - format.mantissa) << 23);
    const uint32_t tiny = bale_bits_of_float((float)(int32_t)size * least),
                   usual = (size << (23 - format.mantissa)) + ((127 - format.bias) << 23),
                   special = size == format.beyond && size != format.nan ? infinity : quiet_nan;
    const uint32_t bits = size > format.largest || byte == format.nan ? special
                          : size >> format.mantissa                   ? usual
                                                                      : tiny;
    return bale_float_of_bits(bits | (byte & BALE_FLOAT8_SIGN) << 24);
}

BALE_INLINE uint8_t bale_to_float8(float value, bale_type type) {
    const bale_float8 format = bale_float8_of(type);
    const float size = fabsf(value);
    const uint32_t bits = bale_bits_of_float(size), cut = 23 - format.mantissa;
    if (!format.mantissa) { /* ties go up */
        const uint32_t power = bits < 0x600000 ? 0 : (bits + 0x400000) >> 23;
        return (uint8_t)(value > 0 && power <= format.largest ? power : format.nan);
    }
    /* Beside this, the last place of a float32 is worth the least number. */
    const uint32_t anchor = (128 - format.bias + cut) << 23, rebias = (127 - format.bias) << 23;
    const uint32_t tiny = bale_bits_of_float(size + bale_float_of_bits(anchor)) - anchor,
                   usual = (bits - rebias + (1U << (cut - 1)) - 1 + (bits >> cut & 1)) >> cut;
    const uint32_t rounded = size != size                 ? format.nan
                             : bits < rebias + (1U << 23) ? tiny
                             : usual <= format.largest    ? usual
                                                          : format.beyond;
    const bool has_sign = rounded || format.nan != BALE_FLOAT8_SIGN;
    return (uint8_t)(rounded | (has_sign ? bale_bits_of_float(value) >> 24 & BALE_FLOAT8_SIGN : 0));
}

#endif
