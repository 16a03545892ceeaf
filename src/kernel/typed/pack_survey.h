/* The first step of pack's encoder: finds a run's constant bits, and cuts out its holes. */
#ifndef BALE_KERNEL_TYPED_PACK_SURVEY_H
#define BALE_KERNEL_TYPED_PACK_SURVEY_H

#include "kernel/typed/pack_holes.h"

#include <math.h>

/* Elements in whole groups. The last group is filled up with copies of the last element. */
typedef struct elements {
    const Lane *values;
    size_t groups;
    Lane ones, zeros; /* the bits that are set, and clear, in some value */
    bool may_have_nan;
} elements;

typedef struct source {
    elements all, coded; /* with the holes, and without */
    size_t hole_count;
    Lane hole;
    uint32_t holes[MASKS];
    _Alignas(64) Lane kept[BALE_RUN + GROUP];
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

#define INFINITE_BITS ((Lane)(BITS == 16 ? 0x7C00 : BITS == 32 ? 0x7F800000 : 0x7FFULL << 52))

static void survey(elements *run) {
    Vector ones = {0}, common = ~(Vector){0}, nans = {0};
    for (const Lane *at = run->values; at < run->values + run->groups * GROUP; at += GROUP) {
        Vector any = load(at), each = any, sum = any;
        UNROLLED
        for (int i = PER_VECTOR; i < GROUP; i += PER_VECTOR) {
            const Vector x = load(at + i);
            any |= x, each &= x;
#if IS_FLOAT
            sum = (Vector)((RealVector)sum + (RealVector)x);
#endif
        }
        ones |= any, common &= each;
        nans |= INFINITE_BITS - (sum & (Lane)~TOP_BIT); /* a NaN sets the top bit */
    }
    run->ones = any_lane(ones);
    run->zeros = any_lane(~common);
    run->may_have_nan =
        IS_FLOAT ? any_lane(nans) & TOP_BIT : (run->ones & INFINITE_BITS) == INFINITE_BITS;
}

/* `values` has room for a group more. */
BALE_INLINE elements fill_up(Lane *values, size_t count) {
    const Vector last = splat(values[count - 1]);
    for (size_t i = 0; i < GROUP; i += PER_VECTOR)
        store(values + count + i, last);
    return (elements){values, groups_for(count)};
}

static void keep_all(source *run) {
    run->coded = run->all;
    run->hole_count = 0;
}

/* Makes `hole` the hole of a run that is not constant, if it has at least `fewest` of them. */
static bool cut_holes(source *run, Lane hole, size_t fewest) {
    const Lane *const values = run->all.values;
    const size_t groups = run->all.groups;
    size_t count = 0;
    keep_all(run);
    for (size_t group = 0; group < groups; group++) {
        uint64_t mask = 0;
        UNROLLED
        for (size_t i = 0; i < GROUP; i += PER_VECTOR)
            mask |= equal_lanes(load(values + group * GROUP + i), splat(hole)) << i;
        count += store_mask(run->holes, group, mask);
    }
    if (count < fewest)
        return false;
    compress(run->kept, values, run->holes, groups * GROUP / MASK);
    run->coded = fill_up(run->kept, groups * GROUP - count);
    survey(&run->coded);
    run->hole_count = count;
    run->hole = hole;
    return true;
}

BALE_INLINE bool is_mixed(uint32_t mask) { return mask != 0 && mask != UINT32_MAX; }

static int bytes_of_holes(const source *run) {
    int mixed = 0;
    for (size_t at = 0; run->hole_count && at < run->all.groups * GROUP / MASK; at++)
        mixed += is_mixed(run->holes[at]);
    return run->hole_count ? (int)sizeof(Lane) + 8 + 4 * mixed : 0;
}

#if IS_ANY_FLOAT
/* bfloat16 shares the kernels of float16, so its largest numbers count too. That does no harm. */
static bool find_nan(Lane *nan, const elements *run) {
    if (!run->may_have_nan)
        return false;
    for (const Lane *at = run->values; at < run->values + run->groups * GROUP; at += GROUP) {
        Vector excess = {0}; /* its top bit is set by what exceeds infinity */
        UNROLLED
        for (int i = 0; i < GROUP; i += PER_VECTOR)
            excess |= INFINITE_BITS - (load(at + i) & (Lane)~TOP_BIT);
        if (equal_lanes(excess & TOP_BIT, splat(TOP_BIT))) {
            while ((Lane)(*at & ~TOP_BIT) <= INFINITE_BITS)
                at++;
            *nan = *at;
            return true;
        }
    }
    return false;
}
#endif

enum { PROBES = 16 };

BALE_INLINE const Lane *probe_of(const elements *run, size_t probe) {
    return run->values + probe * (run->groups * GROUP / PROBES);
}

/* Whether some value may be common. Noise seldom has two in a row that are the same. */
BALE_INLINE bool has_repeats(const elements *run) {
    bool found = false;
    UNROLLED
    for (size_t probe = 0; probe < PROBES; probe++)
        found |= probe_of(run, probe)[0] == probe_of(run, probe)[1];
    return found;
}

static Lane commonest(const elements *run) {
    Lane sample[2 * PROBES], best = 0;
    for (size_t probe = 0; probe < PROBES; probe++)
        memcpy(sample + 2 * probe, probe_of(run, probe), 2 * sizeof(Lane));
    int most = 0;
    for (size_t probe = 0; probe < PROBES; probe++) {
        int count = 0;
        for (size_t i = 0; i < 2 * PROBES; i++)
            count += sample[i] == sample[2 * probe];
        if (count > most)
            most = count, best = sample[2 * probe];
    }
    return best;
}

#endif
