/* The end of ../bits.h with NEON. */
#ifndef BALE_KERNEL_TYPED_ARM_BITS_H
#define BALE_KERNEL_TYPED_ARM_BITS_H

#include "kernel/typed/typed.h"

#include <arm_neon.h>

#define OWN_BIT vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201))

/* Each byte keeps its own bit, and three rounds of adding pairs join eight. */
BALE_INLINE uint64_t nonzero_bytes(const void *bytes) {
    uint8x16_t parts[4];
    for (int i = 0; i < 4; i++) {
        const uint8x16_t x = vld1q_u8((const uint8_t *)bytes + 16 * i);
        parts[i] = vtstq_u8(x, x) & OWN_BIT;
    }
    const uint8x16_t fours =
        vpaddq_u8(vpaddq_u8(parts[0], parts[1]), vpaddq_u8(parts[2], parts[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
}

BALE_INLINE void spread_bits(uint8_t *bytes, uint64_t bits) {
    for (int i = 0; i < 4; i++, bits >>= 16) {
        const uint8x16_t own =
            vcombine_u8(vdup_n_u8((uint8_t)bits), vdup_n_u8((uint8_t)(bits >> 8)));
        vst1q_u8(bytes + 16 * i, vminq_u8(own & OWN_BIT, vdupq_n_u8(1)));
    }
}

#endif
