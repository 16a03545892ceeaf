/* From values to the keys of a lattice, and what the search for a lattice needs of each type.
 *
 * A key is only an estimate. It counts if the decoder's arithmetic gives the value back from it, so
 * no lattice, however wrong, can change a bit. */
#ifndef BALE_KERNEL_TYPED_PACK_TO_LATTICE_H
#define BALE_KERNEL_TYPED_PACK_TO_LATTICE_H

#include "kernel/typed/pack_lattice.h"

#include <limits.h>

#if IS_FLOAT
/* The nearest integer; if that is too large for a key, one that is the same on all CPUs. */
BALE_INLINE Vector nearest_key(RealVector x) {
#if BITS == 64
    return ((Vector)(x + ROUNDER) & KEY_MASK) - (ROUNDER_BITS & KEY_MASK);
#elif defined(__AVX512F__)
    return (Vector)_mm512_cvtps_epi32((__m512)x);
#elif defined(__AVX2__)
    return (Vector)_mm256_cvtps_epi32((__m256)x);
#else
    const RealVector size = (RealVector)((Vector)x & ~TOP_BIT);
    const Vector fits = (Vector)(size < 0x1p31F), has_fraction = (Vector)(size < 0x1p23F);
    const RealVector rounder =
        (RealVector)((((Vector)x & TOP_BIT) | (element){0x1p23F}.bits) & has_fraction);
    const RealVector whole = (RealVector)((Vector)(x + rounder - rounder) & fits);
    return (Vector) __builtin_convertvector(whole, SignedVector) | (~fits & TOP_BIT);
#endif
}

BALE_INLINE size_t to_exact(Lane *keys, uint32_t *misses, const Lane *values, size_t groups,
                            terms by, arithmetic kind, size_t most) {
    const T inverse = 1 / by.scale;
    size_t missed = 0;
    for (size_t group = 0; group < groups && missed <= most; group++) {
        uint64_t hits = 0;
        UNROLLED
        for (int i = 0; i < GROUP; i += PER_VECTOR, keys += PER_VECTOR, values += PER_VECTOR) {
            const RealVector x = (RealVector)load(values);
            const Vector key =
                nearest_key(kind == MULTIPLY ? (x - by.offset) * inverse : x * by.scale);
            store(keys, key);
            hits |= equal_lanes(value_of(key, &by, kind), (Vector)x) << i;
        }
        missed += store_mask(misses, group, ~hits);
    }
    return missed;
}

BALE_INLINE Lane key_near(T x, double offset, double inverse, double limit) {
    const double steps = (x - offset) * inverse,
                 rounded = (fabs(steps) < limit ? steps : 0) + ROUNDER;
    return (Lane)(bale_load_le(&rounded, sizeof rounded) - ROUNDER_BITS);
}

/* 0 if it is too far, or not a number. */
BALE_INLINE Lane correction_for(S ulps, bool turn, T x) {
    const Lane toward = turn ? -(Lane)ulps : (Lane)ulps;
    return toward + 127 > 254 || isnan(x) ? 0 : (S)toward > 0 ? 2 * toward - 1 : 2 * -toward;
}

static size_t to_near(Lane *restrict keys, Lane *restrict corrections, uint32_t *misses,
                      const Lane *restrict values, size_t groups, bale_lattice lattice,
                      size_t most) {
    const double inverse = 1 / lattice.scale;
    size_t missed = 0;
    for (size_t group = 0; group < groups && missed <= most; group++) {
        _Alignas(64) Lane back[GROUP];
        if (BITS == 32 || lattice.form == BALE_LATTICE_NEAR_SINGLE) {
            ROLLED
            for (int i = 0; i < GROUP; i++) {
                const T x = (element){.bits = values[i]}.real;
                keys[i] = key_near(x, lattice.offset, inverse, 0x1p30);
                const near_single near = near_single_of(keys[i], &lattice);
                const uint32_t ulps = (single){(float)x + near.guard}.bits - near.guarded.bits;
                corrections[i] = correction_for((int32_t)ulps, near.turn, x);
                back[i] = corrected_single(near, corrections[i]);
            }
        } else {
#if BITS == 64
            ROLLED
            for (int i = 0; i < GROUP; i++) {
                const T x = (element){.bits = values[i]}.real;
                keys[i] = key_near(x, lattice.offset, inverse, 0x1p50);
                const near_double near = near_double_of(keys[i], &lattice);
                const Lane ulps = (element){x + near.guard}.bits - near.guarded.bits;
                corrections[i] = correction_for((S)ulps, false, x);
                back[i] = corrected_double(near, corrections[i]);
            }
#endif
        }
        uint64_t hits = 0;
        for (int i = 0; i < GROUP; i += PER_VECTOR)
            hits |= equal_lanes(load(back + i), load(values + i)) << i;
        missed += store_mask(misses, group, ~hits);
        keys += GROUP, corrections += GROUP, values += GROUP;
    }
    return missed;
}

static size_t to_keys(void *keys, void *corrections, uint32_t *misses, const void *values,
                      size_t count, const bale_lattice *lattice, size_t most) {
    const size_t groups = count / GROUP;
    if (bale_lattice_corrects(lattice))
        return to_near(keys, corrections, misses, values, groups, *lattice, most);
    const terms by = terms_of(lattice);
    if (by.kind == MULTIPLY)
        return to_exact(keys, misses, values, groups, by, MULTIPLY, most);
    if (by.kind == DIVIDE)
        return to_exact(keys, misses, values, groups, by, DIVIDE, most);
    return to_exact(keys, misses, values, groups, by, DIVIDE_BY_SMALL, most);
}

#else
/* Exact division is a shift, and a multiplication by the inverse of the odd part modulo 2^BITS.
 * That takes the other values to keys which no multiple has. */
static size_t to_keys(void *keys, void *corrections, uint32_t *misses, const void *values,
                      size_t count, const bale_lattice *lattice, size_t most) {
    (void)corrections;
    const terms by = terms_of(lattice);
    const int shift = __builtin_ctzll(by.scale);
    const uint64_t odd = (uint64_t)by.scale >> shift;
    uint64_t inverse = odd;
    for (int bits = 3; bits < BITS; bits *= 2) /* Newton's method */
        inverse *= 2 - odd * inverse;
    const Lane below = IS_SIGNED ? (Lane)(TOP_BIT / by.scale) : 0,
               span = (Lane)(below + (Lane)HIGHEST / by.scale);
    size_t missed = 0;
    for (size_t group = 0; group < count / GROUP && missed <= most; group++) {
        uint64_t hits = 0;
        for (size_t i = 0; i < GROUP; i += PER_VECTOR) {
            const Vector x = load((const Lane *)values + group * GROUP + i), from = x - by.offset,
                         key = (IS_SIGNED ? (Vector)((SignedVector)from >> shift) : from >> shift) *
                               (Lane)inverse;
            store((Lane *)keys + group * GROUP + i, key);
            const Vector wrong = (value_of(key, &by, MULTIPLY) ^ x) | (Vector)(key + below > span);
            hits |= equal_lanes(wrong, (Vector){0}) << i;
        }
        missed += store_mask(misses, group, ~hits);
    }
    return missed;
}
#endif

/* The bits that patches and corrections would take for 128 values like these, with a surcharge for
 * the latter. INT_MAX if that is above `most`, or if a quarter are patches. */
static int cost_of(const bale_lattice *lattice, const Lane *values, size_t count, int most) {
    _Alignas(64) Lane keys[BALE_RUN], corrections[BALE_RUN];
    uint32_t misses[MASKS];
    const bool corrects = IS_FLOAT && bale_lattice_corrects(lattice);
    const size_t patch = 16 + BITS,
                 limit = (size_t)bale_min((int64_t)count / 4,
                                          most * (int64_t)count / 128 / (int64_t)patch),
                 missed = to_keys(keys, corrections, misses, values, count, lattice, limit);
    if (missed > limit)
        return INT_MAX;
    size_t bits = missed * patch;
    for (size_t at = 0; corrects && at < count; at++)
        bits += misses[at / MASK] >> at % MASK & 1 ? 0 : corrections[at] > 4 ? 4 : corrections[at];
    return (int)(bits * 128 / count) + (corrects ? BALE_LATTICE_NEAR_COST : 0);
}

#if IS_FLOAT
/* Corrections are slow to find, and a few of them tell enough. */
static int sample_cost(const bale_lattice *lattice, const bale_lattice_sample *sample, int most) {
    const size_t groups = sample->count / GROUP,
                 used = bale_lattice_corrects(lattice) ? (groups + 3) / 4 : groups;
    const Lane *middle = (const Lane *)sample->values + (groups - used) / 2 * GROUP;
    return is_valid(lattice) ? cost_of(lattice, middle, used * GROUP, most) : INT_MAX;
}

static bool find_lattice(bale_lattice *lattice, const void *values, size_t count) {
    _Static_assert(GROUP == BALE_LATTICE_PAIRS && GROUPS == 32, "a pair for each place in a group");
    /* A gap's low bits make way for its group. Taking 1 from a gap of 0 makes it the largest. */
    Vector least[GROUP / PER_VECTOR];
    memset(least, 0xFF, sizeof least);
    for (size_t at = 0, group = 0; at + GROUP < count; group++) {
        UNROLLED
        for (int i = 0; i < GROUP / PER_VECTOR; i++, at += PER_VECTOR) {
            const Vector x = load((const Lane *)values + at),
                         next = load((const Lane *)values + at + 1),
                         size = (Vector)((RealVector)next - (RealVector)x) & ~TOP_BIT,
                         finite = (Vector)((RealVector)size < INFINITY),
                         gap = (((size & finite) - 1) & ~(Lane)31) | (Lane)group,
                         lower = (Vector)(gap < least[i]);
            least[i] = (gap & lower) | (least[i] & ~lower);
        }
    }
    bale_lattice_sample sample = {values, count, sizeof(T), .cost = sample_cost};
    int wide = 0; /* pairs with more digits than a float has */
    for (int i = 0; i < GROUP; i++) {
        const size_t at = least[i / PER_VECTOR][i % PER_VECTOR] % 32 * GROUP + (size_t)i;
        sample.closest[i] = (uint16_t)(at + 1 < count ? at : (size_t)i % (GROUP - 1));
        const Lane *pair = (const Lane *)values + sample.closest[i];
        wide += (pair[0] | pair[1]) % (BITS == 64 ? 1 << 29 : 1) != 0;
    }
    sample.single = wide <= 2;
    return bale_search_lattice(lattice, &sample);
}

#else
/* The greatest common divisor of some gaps between values. One or two of those may be strays. */
static bool find_lattice(bale_lattice *lattice, const void *values, size_t count) {
    const T *const x = values;
    uint64_t factor = 0;
    size_t anchor = 0;
    int agreeing = 0, strays = 0;
    for (size_t at = 0; at + 1 < count && agreeing < 24; at += agreeing ? 13 : 1) {
        uint64_t a = (Lane)(x[at] < x[at + 1] ? (Lane)x[at + 1] - (Lane)x[at]
                                              : (Lane)x[at] - (Lane)x[at + 1]),
                 b = factor;
        if (a == 0)
            continue;
        while (b) {
            const uint64_t rest = a % b;
            a = b, b = rest;
        }
        if (a == 1 && (agreeing < 6 || ++strays > 2))
            return false;
        if (a > 1)
            factor = a, anchor = at, agreeing++;
    }
    if (factor == 0 || factor >> 53)
        return false;
    const bale_int128 rest = (bale_int128)x[anchor] % factor;
    *lattice = (bale_lattice){BALE_LATTICE_PRODUCT, (double)factor,
                              (double)(uint64_t)(rest < 0 ? rest + factor : rest)};
    return true;
}
#endif

#endif
