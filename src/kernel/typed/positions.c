/* The positions at which a mask is true, eight at a time and without a branch for each. */
#include "kernel/typed/bits.h"

/* Writes eight, of which those that `bits` names come first. */
BALE_INLINE void list_eight(uint64_t *out, unsigned bits, uint64_t first) {
    const uint64_t places = move_bytes(0x0706050403020100, bits, false);
#ifdef __AVX512F__
    const __m512i wide = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128((long long)places));
    _mm512_storeu_si512(out, wide + (long long)first);
#elif defined(__AVX2__)
    for (int i = 0; i < 2; i++) {
        const __m256i wide = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)(places >> 32 * i)));
        _mm256_storeu_si256((__m256i *)out + i, wide + (long long)first);
    }
#else
    for (int i = 0; i < 8; i++)
        out[i] = first + (places >> 8 * i & 0xFF);
#endif
}

static size_t positions(void *found, const uint8_t *mask, size_t count, uint64_t first) {
    uint64_t *out = found;
    size_t at = 0;
    for (; at + WORD <= count; at += WORD) {
        const uint64_t bits = nonzero_bytes(mask + at);
        if (!bits)
            continue;
        UNROLLED
        for (size_t i = 0; i < WORD; i += 8) {
            list_eight(out, bits >> i & 0xFF, first + at + i);
            out += count_ones(bits >> i & 0xFF);
        }
    }
    for (; at < count; out += mask[at++] != 0)
        *out = first + at;
    return (size_t)(out - (uint64_t *)found);
}

INSTALLER(positions) { kernels->keys[THIS_TYPE].positions = positions; }
