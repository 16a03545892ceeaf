/* The end of ../bits.h with AVX2 and AVX-512. */
#ifndef BALE_KERNEL_TYPED_X86_BITS_H
#define BALE_KERNEL_TYPED_X86_BITS_H

#include "kernel/typed/typed.h"

#include <immintrin.h>

BALE_INLINE uint64_t nonzero_bytes(const void *bytes) {
#ifdef __AVX512F__
    const __m512i x = _mm512_loadu_si512(bytes);
    return _mm512_test_epi8_mask(x, x);
#else
    uint64_t zeros = 0;
    for (int i = 0; i < 2; i++) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)bytes + i);
        zeros |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(x, (__m256i){0}))
                 << 32 * i;
    }
    return ~zeros;
#endif
}

BALE_INLINE void spread_bits(uint8_t *bytes, uint64_t bits) {
#ifdef __AVX512F__
    _mm512_storeu_si512(bytes, _mm512_maskz_set1_epi8(bits, 1));
#else
    const __m256i all = _mm256_set1_epi64x((long long)bits), one = _mm256_set1_epi8(1),
                  own_bit = _mm256_set1_epi64x((long long)0x8040201008040201);
    const long long each = (long long)EACH_BYTE;
    for (int i = 0; i < 2; i++) {
        const __m256i own_byte = _mm256_setr_epi64x(4 * i * each, (4 * i + 1) * each,
                                                    (4 * i + 2) * each, (4 * i + 3) * each);
        _mm256_storeu_si256((__m256i *)bytes + i,
                            _mm256_min_epu8(_mm256_shuffle_epi8(all, own_byte) & own_bit, one));
    }
#endif
}

BALE_INLINE uint64_t move_bytes(uint64_t word, unsigned mask, bool back) {
    const uint64_t named = _pdep_u64(mask, EACH_BYTE) * 0xFF;
    return back ? _pdep_u64(word, named) : _pext_u64(word, named);
}

#endif
