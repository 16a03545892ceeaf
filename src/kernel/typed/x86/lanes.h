/* A part of ../lanes.h with AVX2 and AVX-512, which have no shifts of bytes. */
#ifndef BALE_KERNEL_TYPED_X86_LANES_H
#define BALE_KERNEL_TYPED_X86_LANES_H

#include <immintrin.h>

#if BITS > 8
#define HAS_SHIFTS
#if BITS == 64 || (BITS == 16 && VECTOR_BYTES == 32)
typedef uint64_t Count;
#define SHIFT_COUNT(n) (n)
#else
typedef uint32_t Count;
#define SHIFT_COUNT(n) (Count) IN_EACH_LANE((uint64_t)(n))
#endif
#define REST_COUNT(n) SHIFT_COUNT((uint32_t)((n) < BITS ? BITS - (n) : 0))
typedef Count Counts __attribute__((vector_size(VECTOR_BYTES)));
static const Count shift_counts[2][65] = {{UP_TO_64(SHIFT_COUNT)}, {UP_TO_64(REST_COUNT)}};
#ifdef __AVX512F__
#define SHIFT(side, x, count) ON_LANES(s##side##lv)((__m512i)(x), (__m512i)((Counts){0} + (count)))
#elif BITS == 16
#define SHIFT(side, x, count)                                                                      \
    _mm256_s##side##l_epi16((__m256i)(x), _mm_loadl_epi64((const void *)&(count)))
#else
#define SHIFT(side, x, count)                                                                      \
    JOIN(_mm256_s##side##lv_epi, BITS)((__m256i)(x), (__m256i)((Counts){0} + (count)))
#endif
BALE_INLINE Vector shift_up(Vector x, size_t bits, bool rest) {
    return (Vector)SHIFT(l, x, shift_counts[rest][bits]);
}
BALE_INLINE Vector shift_down(Vector x, size_t bits, bool rest) {
    return (Vector)SHIFT(r, x, shift_counts[rest][bits]);
}
#endif

BALE_INLINE uint64_t equal_lanes(Vector a, Vector b) {
#ifdef __AVX512F__
    return JOIN(ON_LANES(cmpeq), _mask)((__m512i)a, (__m512i)b);
#elif BITS == 64
    return (uint32_t)_mm256_movemask_pd((__m256d)(a == b));
#elif BITS == 32
    return (uint32_t)_mm256_movemask_ps((__m256)(a == b));
#elif BITS == 16
    return _pext_u32((uint32_t)_mm256_movemask_epi8((__m256i)(a == b)), 0x55555555);
#else
    return (uint32_t)_mm256_movemask_epi8((__m256i)(a == b));
#endif
}

#endif
