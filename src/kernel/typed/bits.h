/* Between masks of bytes and masks of bits. */
#ifndef BALE_KERNEL_TYPED_BITS_H
#define BALE_KERNEL_TYPED_BITS_H

#include "kernel/typed/typed.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { WORD = 64 };

#define EACH_BYTE (UINT64_MAX / 0xFF)

BALE_INLINE size_t count_ones(uint64_t bits) { return (size_t)__builtin_popcountll(bits); }

/* One bit for each byte, set if it is not zero. */
BALE_INLINE unsigned nonzero_of_8(uint64_t bytes) {
    const uint64_t tops =
        (((bytes & 0x7F * EACH_BYTE) + 0x7F * EACH_BYTE) | bytes) & 0x80 * EACH_BYTE;
    return (unsigned)(tops * 0x0002040810204081 >> 56);
}

/* The same for 64 bytes. */
BALE_INLINE uint64_t nonzero_bytes(const void *bytes) {
#ifdef __AVX512F__
    const __m512i x = _mm512_loadu_si512(bytes);
    return _mm512_test_epi8_mask(x, x);
#elif defined(__AVX2__)
    uint64_t zeros = 0;
    for (int i = 0; i < 2; i++) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)bytes + i);
        zeros |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(x, (__m256i){0}))
                 << 32 * i;
    }
    return ~zeros;
#else
    uint64_t bits = 0;
    for (size_t i = 0; i < WORD; i += 8)
        bits |= (uint64_t)nonzero_of_8(bale_load_le((const uint8_t *)bytes + i, 8)) << i;
    return bits;
#endif
}

/* The reverse: 64 bytes of 0 or 1. */
BALE_INLINE void spread_bits(uint8_t *bytes, uint64_t bits) {
#ifdef __AVX512F__
    _mm512_storeu_si512(bytes, _mm512_maskz_set1_epi8(bits, 1));
#elif defined(__AVX2__)
    const __m256i all = _mm256_set1_epi64x((long long)bits), one = _mm256_set1_epi8(1),
                  own_bit = _mm256_set1_epi64x((long long)0x8040201008040201);
    const long long each = (long long)EACH_BYTE;
    for (int i = 0; i < 2; i++) {
        const __m256i own_byte = _mm256_setr_epi64x(4 * i * each, (4 * i + 1) * each,
                                                    (4 * i + 2) * each, (4 * i + 3) * each);
        _mm256_storeu_si256((__m256i *)bytes + i,
                            _mm256_min_epu8(_mm256_shuffle_epi8(all, own_byte) & own_bit, one));
    }
#else
    for (size_t i = 0; i < WORD; i += 8) {
        const uint64_t own = (bits >> i & 0xFF) * EACH_BYTE & 0x8040201008040201;
        bale_store_le(bytes + i, 8, (own + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE);
    }
#endif
}

/* Moves the bytes that `mask` names to the low end of a word, or with `back` from there. */
BALE_INLINE uint64_t move_bytes(uint64_t word, unsigned mask, bool back) {
#ifdef __BMI2__
    const uint64_t named = _pdep_u64(mask, EACH_BYTE) * 0xFF;
    return back ? _pdep_u64(word, named) : _pext_u64(word, named);
#else
    uint64_t moved = 0;
    for (int low = 0; mask; mask &= mask - 1, low += 8) {
        const int own = 8 * __builtin_ctz(mask);
        moved |= (word >> (back ? low : own) & 0xFF) << (back ? own : low);
    }
    return moved;
#endif
}

#endif
