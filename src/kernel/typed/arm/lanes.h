/* A part of ../lanes.h with NEON. */
#ifndef BALE_KERNEL_TYPED_ARM_LANES_H
#define BALE_KERNEL_TYPED_ARM_LANES_H

#include <arm_neon.h>

#define NEON(name) JOIN(name##_u, BITS) /* NEON's function for this width */
typedef __typeof__(NEON(vdupq_n)(0)) Native;

/* One instruction shifts up, or down by a negative count, and gives zero for BITS. */
#define HAS_SHIFTS
BALE_INLINE Vector shift_by(Vector x, S bits) {
    return (Vector)NEON(vshlq)((Native)x, JOIN(vdupq_n_s, BITS)(bits));
}

BALE_INLINE Vector shift_up(Vector x, size_t bits, bool rest) {
    return shift_by(x, (S)(rest ? BITS - bits : bits));
}

BALE_INLINE Vector shift_down(Vector x, size_t bits, bool rest) {
    return shift_by(x, (S)(rest ? bits - BITS : -bits));
}

/* Each lane keeps its own bit, and the lanes are added up. */
BALE_INLINE uint64_t equal_lanes(Vector a, Vector b) {
    static const U own_bits[] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const Native bits = (Native)((Vector)(a == b) & load(own_bits));
#if BITS == 8
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
#else
    return NEON(vaddvq)(bits);
#endif
}

#endif
