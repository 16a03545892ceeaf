/* Elementary functions that give the same bits on every CPU, which libm's and SLEEF's do not. They
 * use only IEEE's basic operations, have no branches, and are good to about 2 ULP. */
#ifndef BALE_KERNEL_STEADY_H
#define BALE_KERNEL_STEADY_H

#include "base/util.h"

#include <math.h>

#define BALE_BITS_OF_ONE UINT64_C(0x3ff0000000000000)

BALE_INLINE double bale_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

BALE_INLINE uint64_t bale_to_bits(double value) { return bale_load_le(&value, sizeof value); }

/* The top 52 bits as a fraction in [0, 1), and as the middle of its step, which is never 0. */
BALE_INLINE double bale_fraction(uint64_t bits) {
    return bale_from_bits(bits >> 12 | BALE_BITS_OF_ONE) - 1;
}

BALE_INLINE double bale_open_fraction(uint64_t bits) {
    return bale_from_bits(bits >> 12 | BALE_BITS_OF_ONE) - (1 - 0x1p-53);
}

/* atanh(s) / s - 1, from z = s * s, for |s| < 0.172. */
BALE_INLINE double bale_atanh_excess(double z) {
    const double z2 = z * z, z4 = z2 * z2;
    const double low = (1. / 3 + z * (1. / 5)) + z2 * (1. / 7 + z * (1. / 9));
    const double high = (1. / 11 + z * (1. / 13)) + z2 * (1. / 15 + z * (1. / 17));
    return z * (low + z4 * (high + z4 * (1. / 19)));
}

/* For a positive normal number. */
BALE_INLINE double bale_steady_log(double x) {
    const uint64_t bits = bale_to_bits(x);
    const uint64_t exponent = (bits + (BALE_BITS_OF_ONE - bale_to_bits(M_SQRT1_2))) >> 52;
    const double mantissa = bale_from_bits(bits - (exponent << 52) + BALE_BITS_OF_ONE);
    const double power = bale_from_bits(exponent | bale_to_bits(0x1p52)) - (0x1p52 + 1023);
    const double s = (mantissa - 1) / (mantissa + 1), twice = s + s;
    return power * M_LN2 + (twice + twice * bale_atanh_excess(s * s));
}

BALE_INLINE double bale_steady_log1p(double x) {
    const double sum = 1 + x;
    return sum == 1 ? x : bale_steady_log(sum) * (x / (sum - 1));
}

/* For anything but NaN. */
BALE_INLINE double bale_steady_exp(double x) {
    x = x < -750 ? -750 : x > 750 ? 750 : x;
    const double rounded = x * M_LOG2E + 0x1.8p52, power = rounded - 0x1.8p52;
    const double r = x - power * 0x1.62e42feep-1 - power * 0x1.a39ef35793c76p-33;
    const double r2 = r * r, r4 = r2 * r2;
    const double low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
    const double middle = (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
    const double high =
        (1. / 3628800 + r * (1. / 39916800)) + r2 * (1. / 479001600 + r * (1. / 6227020800));
    /* The power of two comes in halves, so that neither overflows before the result does. */
    const uint64_t biased = bale_to_bits(rounded) - bale_to_bits(0x1.8p52) + 2046,
                   half = biased / 2;
    return (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * bale_from_bits(half << 52) *
           bale_from_bits((biased - half) << 52);
}

/* For |t| <= pi / 4. */
BALE_INLINE double bale_steady_sin(double t) {
    const double z = t * t, z2 = z * z;
    const double low = (-1. / 6 + z * (1. / 120)) + z2 * (-1. / 5040 + z * (1. / 362880));
    const double high = (-1. / 39916800 + z * (1. / 6227020800)) + z2 * (-1. / 1307674368000);
    return t + t * z * (low + z2 * z2 * high);
}

/* Box and Muller's two normal variates. `angle` picks a place in a quarter of the circle with its
 * top bits, and the quarter with the lowest two of `quarter`. */
BALE_INLINE void bale_normal_pair(double *first, double *second, uint64_t radius, uint64_t angle,
                                  uint64_t quarter) {
    const double length = sqrt(-2 * bale_steady_log(bale_open_fraction(radius)));
    const double sine = bale_steady_sin((bale_open_fraction(angle) - 0.5) * M_PI_2);
    const uint64_t x = bale_to_bits(length * sqrt(1 - sine * sine)),
                   y = bale_to_bits(length * sine);
    const uint64_t swap = (x ^ y) & -(quarter >> 1 & 1), sign = quarter << 63;
    *first = bale_from_bits(x ^ swap ^ sign);
    *second = bale_from_bits(y ^ swap ^ sign);
}

#endif
