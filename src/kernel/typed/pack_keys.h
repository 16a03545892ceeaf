/* The second step of pack's encoder: turns a run's values into keys, which are unsigned integers
 * that lie close together where the values do. Values that would break that are set aside: one
 * frequent bit pattern as holes, and a few others as patches. */
#ifndef BALE_KERNEL_TYPED_PACK_KEYS_H
#define BALE_KERNEL_TYPED_PACK_KEYS_H

#include "kernel/typed/pack_survey.h"

typedef struct keyed {
    _Alignas(64) Lane storage[PER_ROW + BALE_RUN]; /* the keys, after room for a predecessor */
    unsigned map, parameter;
    Lane offset; /* what the decoder must not add back */
    int patch_count;
    marks patches;
} keyed;

BALE_INLINE Lane *keys_of(keyed *run) { return run->storage + PER_ROW; }

#if IS_ANY_FLOAT
BALE_INLINE uint32_t gaps_in(const keyed *out, const source *run, size_t group) {
    return (run->has_holes ? run->holes.group[group] : 0) |
           (out->patch_count ? out->patches.group[group] : 0);
}

/* Gives each gap in a vector of keys the key before it, which for the first is `before`. */
BALE_INLINE void fill_gaps(Lane *keys, uint32_t present, Lane before) {
#if defined(__AVX2__) && IS_FLOAT
    /* The nearest lane that is present is the highest bit of a mask, and so a float's exponent. */
    typedef int32_t Indices __attribute__((vector_size(VECTOR_BYTES)));
    typedef float Singles __attribute__((vector_size(VECTOR_BYTES)));
    enum { PARTS = BITS / 32 };
    Indices up_to = {0}, part = {0};
    for (int i = 0; i < PER_VECTOR * PARTS; i++)
        up_to[i] = (2 << i / PARTS) - 1, part[i] = i % PARTS;
    const Singles earlier = __builtin_convertvector(up_to & (int32_t)present, Singles);
    const Indices from = (((Indices)earlier >> 23) - 127) * PARTS + part;
#ifdef __AVX512F__
    store(keys, (Vector)_mm512_mask_permutexvar_epi32(
                    (__m512i)splat(before), _mm512_cmpge_epi32_mask((__m512i)from, (__m512i){0}),
                    (__m512i)from, (__m512i)load(keys)));
#else
    store(keys,
          (Vector)_mm256_blendv_ps(_mm256_permutevar8x32_ps((__m256)load(keys), (__m256i)from),
                                   (__m256)splat(before), (__m256)from));
#endif
#else
    for (int i = 0; i < PER_VECTOR; i++) {
        const Lane keep = (Lane) - (Lane)(present >> i & 1);
        keys[i] = before = (Lane)((keys[i] & keep) | (before & ~keep));
    }
#endif
}

/* Gives each hole and patch the key before it, so that it costs no bits. */
static void close_gaps(keyed *out, const source *run) {
    if (!run->has_holes && !out->patch_count)
        return;
    const size_t groups = run->groups;
    size_t first = 0;
    while (first + 1 < groups && gaps_in(out, run, first) == UINT32_MAX)
        first++;
    Lane *keys = keys_of(out);
    Lane last = keys[first * GROUP + (size_t)__builtin_ctz(~gaps_in(out, run, first) | 1U << 31)];
    for (size_t group = 0; group < groups; group++, keys += GROUP) {
        const uint32_t present = ~gaps_in(out, run, group);
        UNROLLED
        for (int i = 0; present != UINT32_MAX && i < GROUP; i += PER_VECTOR) {
            const uint32_t own = present >> i & UINT32_MAX >> (32 - PER_VECTOR);
            const Lane highest = keys[i + 31 - __builtin_clz(own | 1)];
            fill_gaps(keys + i, own, last);
            last = own ? highest : last;
        }
        last = present == UINT32_MAX ? keys[GROUP - 1] : last;
    }
}
#endif

#if IS_FLOAT
/* The lanes whose value does not come back exactly from its key, or is too large for ROUNDER. That
 * includes NaN, whose bits CPUs treat differently. */
BALE_INLINE uint32_t to_decimal(Vector *key, Vector x, unsigned map, unsigned exponent) {
    const RealVector scaled = (RealVector)x * powers_of_ten[exponent];
    *key = (Vector)(scaled + ROUNDER);
    Vector back = from_decimal(*key, map, decimal_scale(map, exponent));
    const RealVector size = (RealVector)((Vector)scaled & ~TOP_BIT);
    return lane_mask(~((Vector)(back == x) & (Vector)(size < ROUNDER / 3)));
}

/* Maps `values` and marks the misses, holes apart. Returns how many there are. */
BALE_INLINE int scale_all(keyed *out, const source *run, unsigned map, unsigned exponent) {
    int misses = 0;
    const Lane *values = run->values;
    Lane *keys = keys_of(out);
    for (size_t group = 0; group < run->groups; group++, values += GROUP, keys += GROUP) {
        uint32_t mask = 0;
        UNROLLED
        for (int i = 0; i < GROUP; i += PER_VECTOR) {
            Vector key;
            mask |= to_decimal(&key, load(values + i), map, exponent) << i;
            store(keys + i, key);
        }
        out->patches.group[group] = mask &= run->has_holes ? ~run->holes.group[group] : mask;
        misses += __builtin_popcount(mask);
    }
    return misses;
}

/* For floats that are really decimals. False if too many of them are not. */
static bool map_decimals(keyed *out, source *run, unsigned map, unsigned exponent) {
    int misses = map == MAP_DIVIDED ? scale_all(out, run, MAP_DIVIDED, exponent)
                                    : scale_all(out, run, MAP_MULTIPLIED, exponent);
    if (misses > 8 && !run->has_holes) { /* a fill value, perhaps, or -0.0 */
        size_t group = 0;
        while (!out->patches.group[group])
            group++;
        source holed = *run;
        cut_holes(&holed,
                  run->values[group * GROUP + (size_t)__builtin_ctz(out->patches.group[group])]);
        misses = 0;
        for (group = 0; group < run->groups; group++) {
            out->patches.group[group] &= ~holed.holes.group[group];
            misses += __builtin_popcount(out->patches.group[group]);
        }
        if (misses <= BALE_PACK_MAX_PATCHES)
            *run = holed;
    }
    if (misses > BALE_PACK_MAX_PATCHES)
        return false;
    out->map = map;
    out->parameter = exponent;
    out->offset = 0;
    out->patch_count = misses;
    close_gaps(out, run);
    return true;
}

/* The fewest decimal places that nearly all of a sample has; -1 if there are none. */
static int guess_exponent(const source *run) {
    enum { SAMPLES = 16 };
    Lane sample[SAMPLES] = {0};
    const size_t stretch = run->groups * GROUP / SAMPLES;
    int taken = 0;
    for (size_t part = 0; part < SAMPLES; part++) {
        /* Zeros and repeats, such as a fill value, say nothing about the rest. */
        for (size_t at = part * stretch; at < (part + 1) * stretch; at++) {
            const Lane x = run->values[at];
            if (!(Lane)(x << 1) || (run->has_holes && x == run->hole))
                continue;
            bool seen = false;
            for (int i = 0; i < SAMPLES; i++)
                seen |= sample[i] == x;
            if (!seen) {
                sample[taken++] = x;
                break;
            }
        }
    }
    for (unsigned exponent = 0; exponent <= MAX_EXPONENT; exponent++) {
        uint32_t divided = 0, multiplied = 0;
        for (int i = 0; i < SAMPLES; i += PER_VECTOR) {
            Vector key;
            divided |= to_decimal(&key, load(sample + i), MAP_DIVIDED, exponent) << i;
            multiplied |= to_decimal(&key, load(sample + i), MAP_MULTIPLIED, exponent) << i;
        }
        if (bale_min(__builtin_popcount(divided), __builtin_popcount(multiplied)) <= taken / 6)
            return (int)exponent;
    }
    return -1;
}
#endif

/* Keys from the values' bits, without the trailing zeros that all of them have. */
static void map_bits(keyed *out, const source *run) {
    const size_t shift = (size_t)__builtin_ctzll(run->ones | TOP_BIT), count = run->groups * GROUP;
    const Lane *values = run->values;
    Lane *keys = keys_of(out);
    out->parameter = (unsigned)shift;
    out->patch_count = 0;
    if (IS_ANY_FLOAT && run->ones & run->zeros & TOP_BIT) {
        /* With the sign as the lowest bit, small values of either sign are neighbours. */
        out->map = MAP_ROTATED;
        out->offset = 0;
        for (size_t at = 0; at < count; at += PER_VECTOR) {
            Vector x = load(values + at);
            store(keys + at, shift_down(x + x, shift, false) | x >> (BITS - 1));
        }
    } else {
        const Lane flip = IS_SIGNED ? TOP_BIT : 0;
        out->map = MAP_PLAIN;
        out->offset = (Lane)(flip >> shift);
        for (size_t at = 0; at < count; at += PER_VECTOR)
            store(keys + at, shift_down(load(values + at) ^ flip, shift, false));
    }
#if IS_ANY_FLOAT
    close_gaps(out, run);
#endif
}

#endif
