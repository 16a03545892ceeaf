/* The first half of pack's encoder: turns a run's values into keys, which are unsigned integers
 * that lie close together where the values do. Values that would break that are set aside: one
 * frequent bit pattern as holes, and a few others as patches. */
#ifndef BALE_KERNEL_TYPED_PACK_KEYS_H
#define BALE_KERNEL_TYPED_PACK_KEYS_H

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

typedef struct keyed {
    _Alignas(64) Lane storage[PER_ROW + BALE_RUN]; /* the keys, after room for a predecessor */
    unsigned map, parameter;
    Lane offset; /* what the decoder must not add back */
    int patch_count;
    marks patches;
} keyed;

BALE_INLINE Lane *keys_of(keyed *run) { return run->storage + PER_ROW; }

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
