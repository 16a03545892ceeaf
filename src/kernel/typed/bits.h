/* Between masks of bytes and masks of bits. */
#ifndef BALE_KERNEL_TYPED_BITS_H
#define BALE_KERNEL_TYPED_BITS_H

#include "kernel/typed/typed.h"

enum { WORD = 64 };

#define EACH_BYTE (UINT64_MAX / 0xFF)

BALE_INLINE size_t count_ones(uint64_t bits) { return (size_t)__builtin_popcountll(bits); }

/* One bit for each byte, set if it is not zero. */
BALE_INLINE unsigned nonzero_of_8(uint64_t bytes) {
    const uint64_t tops =
        (((bytes & 0x7F * EACH_BYTE) + 0x7F * EACH_BYTE) | bytes) & 0x80 * EACH_BYTE;
    return (unsigned)(tops * 0x0002040810204081 >> 56);
}

#ifdef __AVX2__
#include "kernel/typed/x86/bits.h"
#elif defined(WITH_NEON)
#include "kernel/typed/arm/bits.h"
#else
/* The same for 64 bytes. */
BALE_INLINE uint64_t nonzero_bytes(const void *bytes) {
    uint64_t bits = 0;
    for (size_t i = 0; i < WORD; i += 8)
        bits |= (uint64_t)nonzero_of_8(bale_load_le((const uint8_t *)bytes + i, 8)) << i;
    return bits;
}

/* The reverse: 64 bytes of 0 or 1. */
BALE_INLINE void spread_bits(uint8_t *bytes, uint64_t bits) {
    for (size_t i = 0; i < WORD; i += 8) {
        const uint64_t own = (bits >> i & 0xFF) * EACH_BYTE & 0x8040201008040201;
        bale_store_le(bytes + i, 8, (own + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE);
    }
}
#endif

#ifndef __AVX2__
/* Moves the bytes that `mask` names to the low end of a word, or with `back` from there. */
BALE_INLINE uint64_t move_bytes(uint64_t word, unsigned mask, bool back) {
    uint64_t moved = 0;
    for (int low = 0; mask; mask &= mask - 1, low += 8) {
        const int own = 8 * __builtin_ctz(mask);
        moved |= (word >> (back ? low : own) & 0xFF) << (back ? own : low);
    }
    return moved;
}
#endif

#endif
