/* Holes: the elements of a run that have one common value, such as NaN on land or 0 around a scan.
 * A mask tells where they are, and only the other elements are coded. With the hole NaN, the run
 * 5 NaN NaN 7 becomes the mask 0b0110 and the elements 5 7.
 *
 * AVX-512 has instructions that do this for wide lanes. All else shuffles eight elements at a time,
 * by indices from a table. */
#ifndef BALE_KERNEL_TYPED_PACK_HOLES_H
#define BALE_KERNEL_TYPED_PACK_HOLES_H

#include "kernel/typed/lanes.h"

#if defined(__AVX512F__) && BITS >= 32
#define IS_NATIVE 1
enum { STEP = PER_VECTOR };
#if BITS == 32
typedef __mmask16 StepMask;
#else
typedef __mmask8 StepMask;
#endif
#elif defined(__AVX2__)
enum { STEP = BITS == 64 ? 4 : 8 };

/* The indices of a shuffle, from those of a table. They are negative for 0x80. */
#if BITS <= 16
BALE_INLINE __m128i indices_from(const uint64_t *table, uint32_t present) {
    const __m128i bytes = _mm_loadl_epi64((const void *)(table + present));
    if (BITS == 8)
        return bytes;
    const __m128i even = _mm_adds_epu8(bytes, bytes);
    return _mm_unpacklo_epi8(even, even | _mm_set1_epi8(1));
}

BALE_INLINE __m128i load_step(const Lane *in) {
    return BITS == 8 ? _mm_loadl_epi64((const void *)in) : _mm_loadu_si128((const void *)in);
}
#else
BALE_INLINE __m256i indices_from(const uint64_t *table, uint32_t present) {
    const uint32_t halves = BITS == 64 ? _pdep_u32(present, 0x55) * 3 : present;
    return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(table + halves)));
}
#endif
#else
enum { STEP = 8 };
#endif

/* Moves the elements of a step that are present to the front. It writes a whole step. */
BALE_INLINE void compress_step(Lane *out, const Lane *in, uint32_t present) {
#ifdef IS_NATIVE
    store(out,
          (Vector)ON_LANES(mask_compress)((__m512i)load(in), (StepMask)present, (__m512i)load(in)));
#elif defined(__AVX2__) && BITS >= 32
    store(out, (Vector)_mm256_permutevar8x32_epi32((__m256i)load(in),
                                                   indices_from(bale_places_of_bits, present)));
#elif defined(__AVX2__)
    const __m128i x = _mm_shuffle_epi8(load_step(in), indices_from(bale_places_of_bits, present));
    memcpy(out, &x, STEP * sizeof(Lane));
#else
    for (int i = 0; i < STEP; i++)
        out[i] = in[bale_places_of_bits[present] >> 8 * i & 7];
#endif
}

/* Undoes that. It reads a whole step. */
BALE_INLINE void expand_step(Lane *out, const Lane *in, uint32_t present, Vector hole) {
#ifdef IS_NATIVE
    store(out, (Vector)ON_LANES(mask_expand)((__m512i)hole, (StepMask)present, (__m512i)load(in)));
#elif defined(__AVX2__) && BITS >= 32
    const __m256i from = indices_from(bale_ranks_of_bits, present);
    store(out, (Vector)_mm256_blendv_ps(_mm256_permutevar8x32_ps((__m256)load(in), from),
                                        (__m256)hole, (__m256)from));
#elif defined(__AVX2__)
    const __m128i fill = load_step((const Lane *)&hole),
                  x = _mm_shuffle_epi8(load_step(in) ^ fill,
                                       indices_from(bale_ranks_of_bits, present)) ^
                      fill;
    memcpy(out, &x, STEP * sizeof(Lane));
#else
    for (int i = 0; i < STEP; i++) {
        const Lane x = in[bale_ranks_of_bits[present] >> 8 * i & 7];
        out[i] = present >> i & 1 ? x : hole[0];
    }
#endif
}

/* Where steps are slow, it pays to test for the masks that need none. */
BALE_INLINE bool is_shortcut(uint32_t holes, uint32_t which) {
    return MASK / STEP > 2 && holes == which;
}

BALE_INLINE uint32_t present_in(uint32_t holes, int first) {
    return ~holes >> first & ((1U << STEP) - 1);
}

/* `out` has room for a step more than the result. */
BALE_INLINE void compress(Lane *out, const Lane *in, const uint32_t *holes, size_t masks) {
    for (size_t at = 0; at < masks; at++, in += MASK) {
        const uint32_t mask = holes[at];
        if (is_shortcut(mask, 0)) {
            memcpy(out, in, MASK * sizeof(Lane));
            out += MASK;
        } else if (!is_shortcut(mask, UINT32_MAX)) {
            UNROLLED
            for (int i = 0; i < MASK; i += STEP) {
                compress_step(out, in + i, present_in(mask, i));
                out += __builtin_popcount(present_in(mask, i));
            }
        }
    }
}

/* Expands the elements of one mask, and returns those that follow. */
BALE_INLINE const Lane *expand(Lane *out, const Lane *in, uint32_t holes, Vector hole) {
    if (is_shortcut(holes, 0)) {
        memcpy(out, in, MASK * sizeof(Lane));
        return in + MASK;
    }
    if (is_shortcut(holes, UINT32_MAX)) {
        for (int i = 0; i < MASK; i += PER_VECTOR)
            memcpy(out + i, &hole, (MASK < (int)PER_VECTOR ? MASK : PER_VECTOR) * sizeof(Lane));
        return in;
    }
    UNROLLED
    for (int i = 0; i < MASK; i += STEP) {
        expand_step(out + i, in, present_in(holes, i), hole);
        in += __builtin_popcount(present_in(holes, i));
    }
    return in;
}

#endif
