/* The first step of pack's encoder: finds a run's range, its constant bits and its holes. */
#ifndef BALE_KERNEL_TYPED_PACK_SURVEY_H
#define BALE_KERNEL_TYPED_PACK_SURVEY_H

#include "kernel/typed/lanes.h"

#include <math.h>

/* One bit per element of a run. */
typedef struct marks {
    uint32_t group[GROUPS];
} marks;

typedef struct source {
    const Lane *values; /* whole groups */
    size_t groups;
    Lane ones, zeros; /* the bits that are set, and clear, in some value that is no hole */
    T low, high;      /* of the numbers */
    bool has_holes;
    Lane hole;
    marks holes;
} source;

BALE_INLINE Lane any_lane(Vector x) {
#ifdef __AVX2__
#ifdef __AVX512F__
    const __m256i both =
        _mm512_castsi512_si256((__m512i)x) | _mm512_extracti64x4_epi64((__m512i)x, 1);
#else
    const __m256i both = (__m256i)x;
#endif
    __m128i half = _mm256_castsi256_si128(both) | _mm256_extracti128_si256(both, 1);
    uint64_t word = (uint64_t)_mm_cvtsi128_si64(half | _mm_unpackhi_epi64(half, half));
#else
    uint64_t word = bale_load_le(&x, 8) | bale_load_le((uint8_t *)&x + 8, 8);
#endif
    for (int bits = 32; bits >= BITS; bits /= 2)
        word |= word >> bits;
    return (Lane)word;
}

#if IS_FLOAT
BALE_INLINE Vector nan_lanes(Vector x) { return ~(Vector)((RealVector)x <= INFINITY); }

/* Makes the lanes of `found` nonzero where one of two vectors has a NaN. */
BALE_INLINE Vector with_nans(Vector found, Vector x, Vector y) {
#if defined(__AVX512F__) && BITS == 32
    return (Vector)_mm512_mask_mov_epi32(
        (__m512i)found, _mm512_cmpunord_ps_mask((__m512)x, (__m512)y), (__m512i)splat(1));
#elif defined(__AVX512F__)
    return (Vector)_mm512_mask_mov_epi64(
        (__m512i)found, _mm512_cmpunord_pd_mask((__m512d)x, (__m512d)y), (__m512i)splat(1));
#elif defined(__AVX2__) && BITS == 32
    return found | (Vector)_mm256_cmp_ps((__m256)x, (__m256)y, _CMP_UNORD_Q);
#elif defined(__AVX2__)
    return found | (Vector)_mm256_cmp_pd((__m256d)x, (__m256d)y, _CMP_UNORD_Q);
#else
    return found | nan_lanes(x) | nan_lanes(y);
#endif
}
#elif IS_HALF
/* bfloat16 shares these kernels, so its largest numbers count too. Any value can be a hole. */
BALE_INLINE Vector nan_lanes(Vector x) { return (Vector)((SignedVector)(x & 0x7FFF) > 0x7C00); }
#endif

typedef T Elements __attribute__((vector_size(VECTOR_BYTES)));

/* The lower or the higher of two, lane by lane; `b` where `a` is a NaN. */
BALE_INLINE Elements extreme(Elements a, Elements b, bool high) {
#if defined(__AVX512F__) || (defined(__AVX2__) && (IS_FLOAT || BITS < 64))
#if IS_FLOAT
    typedef Elements Native;
#define KIND JOIN(p, JOIN(LETTER_, BITS))
#define LETTER_32 s
#define LETTER_64 d
#else
    typedef long long Native __attribute__((vector_size(VECTOR_BYTES)));
#define KIND JOIN(JOIN(ep, JOIN(LETTER_, IS_SIGNED)), BITS)
#define LETTER_0 u
#define LETTER_1 i
#endif
#ifdef __AVX512F__
#define EXTREME(side) JOIN(_mm512_##side##_, KIND)((Native)a, (Native)b)
#else
#define EXTREME(side) JOIN(_mm256_##side##_, KIND)((Native)a, (Native)b)
#endif
    return (Elements)(high ? EXTREME(max) : EXTREME(min));
#else
    const Vector wins = (Vector)(high ? a > b : a < b);
    return (Elements)(((Vector)a & wins) | ((Vector)b & ~wins));
#endif
}

/* The lowest or the highest of all lanes. */
BALE_INLINE T most_extreme(Elements x, bool high) {
#ifdef __AVX512F__
    x = extreme(x, (Elements)__builtin_shufflevector((Words)x, (Words)x, 4, 5, 6, 7, 0, 1, 2, 3),
                high);
    x = extreme(x, (Elements)__builtin_shufflevector((Words)x, (Words)x, 2, 3, 0, 1, 6, 7, 4, 5),
                high);
    x = extreme(x, (Elements)__builtin_shufflevector((Words)x, (Words)x, 1, 0, 3, 2, 5, 4, 7, 6),
                high);
#elif defined(__AVX2__)
    x = extreme(x, (Elements)__builtin_shufflevector((Words)x, (Words)x, 2, 3, 0, 1), high);
    x = extreme(x, (Elements)__builtin_shufflevector((Words)x, (Words)x, 1, 0, 3, 2), high);
#else
    x = extreme(x, (Elements)__builtin_shufflevector((Words)x, (Words)x, 1, 0), high);
#endif
    for (int shift = 32; shift >= BITS; shift /= 2)
        x = extreme(x, (Elements)((Words)x >> shift), high);
    return x[0];
}

/* Fills `ones`, `zeros`, `low` and `high`. Returns whether there is a NaN. */
BALE_INLINE bool survey(source *run) {
    enum { AT_ONCE = GROUP / PER_VECTOR < 4 ? GROUP / PER_VECTOR : 4 }; /* vectors */
    Vector ones = {0}, common = ~(Vector){0}, nans = {0};
    Elements low[AT_ONCE], high[AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++)
        low[i] = (Elements){0} + HIGHEST, high[i] = (Elements){0} + LOWEST;
    for (const Lane *at = run->values; at < run->values + run->groups * GROUP;) {
        UNROLLED
        for (int i = 0; i < AT_ONCE; i++, at += PER_VECTOR) {
            const Vector x = load(at);
            ones |= x;
            common &= x;
            low[i] = extreme((Elements)x, low[i], false);
            high[i] = extreme((Elements)x, high[i], true);
#if IS_FLOAT
            if (i % 2)
                nans = with_nans(nans, load(at - PER_VECTOR), x);
#elif IS_HALF
            nans |= nan_lanes(x);
#endif
        }
    }
    for (int i = 1; i < AT_ONCE; i++)
        *low = extreme(*low, low[i], false), *high = extreme(*high, high[i], true);
    run->low = most_extreme(*low, false);
    run->high = most_extreme(*high, true);
    run->ones = any_lane(ones);
    run->zeros = any_lane(~common);
    return any_lane(nans) != 0;
}

#if IS_ANY_FLOAT
/* One bit per lane of a comparison's result. */
BALE_INLINE uint32_t lane_mask(Vector x) {
#ifdef __AVX512F__
    return LANE_MASK(x);
#elif defined(__AVX2__) && BITS == 32
    return (uint32_t)_mm256_movemask_ps((__m256)x);
#elif defined(__AVX2__) && BITS == 16
    return _pext_u32((uint32_t)_mm256_movemask_epi8((__m256i)x), 0x55555555);
#elif defined(__AVX2__)
    return (uint32_t)_mm256_movemask_pd((__m256d)x);
#else
    uint32_t mask = 0;
    for (int i = 0; i < PER_VECTOR; i++)
        mask |= (uint32_t)x[i] & 1U << i;
    return mask;
#endif
}

static void cut_holes(source *run, Lane hole) {
    Vector ones = {0}, zeros = {0};
    for (size_t group = 0; group < run->groups; group++) {
        uint32_t mask = 0;
        UNROLLED
        for (int i = 0; i < GROUP; i += PER_VECTOR) {
            Vector x = load(run->values + group * GROUP + i);
            Vector is_hole = (Vector)(x == hole);
            ones |= x & ~is_hole;
            zeros |= ~(x | is_hole);
            mask |= lane_mask(is_hole) << i;
        }
        run->holes.group[group] = mask;
    }
    run->ones = any_lane(ones);
    run->zeros = any_lane(zeros);
    run->has_holes = true;
    run->hole = hole;
}

static Lane first_nan(const source *run) {
    for (const Lane *at = run->values;; at += PER_VECTOR) {
        uint32_t mask = lane_mask(nan_lanes(load(at)));
        if (mask)
            return at[__builtin_ctz(mask)];
    }
}
#endif

#endif
