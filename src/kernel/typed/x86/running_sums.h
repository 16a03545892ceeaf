/* The end of ../running_sums.h with AVX2 and AVX-512. */
#ifndef BALE_KERNEL_TYPED_X86_RUNNING_SUMS_H
#define BALE_KERNEL_TYPED_X86_RUNNING_SUMS_H

#ifdef __AVX512F__
/* Adds to each word of 32 bits the one that lies `words` before it, perhaps in the last vector. */
#define DOUBLE_REACH(x, last, words)                                                               \
    do {                                                                                           \
        const Vector earlier =                                                                     \
            (Vector)_mm512_alignr_epi32((__m512i)(x), (__m512i)(last), 16 - (words));              \
        (last) = (x);                                                                              \
        (x) += earlier;                                                                            \
    } while (0)

/* A sum is the one a whole vector before it, plus the window of steps in between. */
BALE_INLINE Vector accumulate(running *sums, Vector steps) {
    Vector x = steps;
#if BITS == 8
    x += (Vector)_mm512_slli_epi32((__m512i)x, 8);
#endif
#if BITS <= 16
    x += (Vector)_mm512_slli_epi32((__m512i)x, 16);
    const int top = BITS == 8 ? 0x03030303 : 0x03020302, next = 0x04040404;
    const Vector totals = (Vector)_mm512_shuffle_epi8(
        (__m512i)x, _mm512_set4_epi32(top + 3 * next, top + 2 * next, top + next, top));
#else
    const Vector totals = x;
#endif
    Vector window = totals;
#if BITS <= 32
    DOUBLE_REACH(window, sums->last[0], 1);
#endif
    DOUBLE_REACH(window, sums->last[1], 2);
    DOUBLE_REACH(window, sums->last[2], 4);
    DOUBLE_REACH(window, sums->last[3], 8);
    sums->before += window;
    return x - totals + sums->before;
}
#else
/* Sums within each half of the vector, which is cheap. `before` then holds what precedes each
 * half, and `last` the totals of the previous vector's halves. */
BALE_INLINE Vector accumulate(running *sums, Vector steps) {
    Vector x = steps;
    UNROLLED
    for (int bits = BITS; bits < 64; bits *= 2)
        x += (Vector)((Words)x << bits);
    /* The numbers of the bytes of the first word's last lane, in each lane. */
    const int64_t first = IN_EACH_LANE(UINT64_C(0x0706050403020100) >> (64 - BITS));
    x += (Vector)_mm256_shuffle_epi8((__m256i)x, _mm256_setr_epi64x(-1, first, -1, first));
    const __m256i totals =
        _mm256_shuffle_epi8((__m256i)x, _mm256_set1_epi64x(first + 0x0808080808080808));
    sums->before +=
        sums->last[0] + (Vector)_mm256_permute2x128_si256((__m256i)sums->last[0], totals, 0x21);
    sums->last[0] = (Vector)totals;
    return x + sums->before;
}
#endif

#endif
