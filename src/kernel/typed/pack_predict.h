/* The third step of pack's encoder: predicts each key, and measures how many bits the residuals of
 * each group need. */
#ifndef BALE_KERNEL_TYPED_PACK_PREDICT_H
#define BALE_KERNEL_TYPED_PACK_PREDICT_H

#include "kernel/typed/pack_keys.h"

/* A residual is a key minus the base or, with `delta`, minus an earlier key. That is the one before
 * it in the `first` groups, and the one `lag` before it in the others. */
typedef struct residuals {
    const Lane *keys;
    size_t groups, first, lag;
    bool delta;
    Lane base;
    _Alignas(32) uint8_t widths[32];
    int total; /* of the widths */
} residuals;

BALE_INLINE size_t lag_in(const residuals *of, size_t group) {
    return group < of->first ? 1 : of->lag;
}

/* With `delta` the residual is signed, and still lacks its bias. */
BALE_INLINE Vector residual(const Lane *keys, size_t lag, Vector base, bool delta) {
    return load(keys) - (delta ? load(keys - lag) : base);
}

/* ORs each even word of two vectors with the one after it. */
BALE_INLINE Words or_neighbours(Words a, Words b) {
#ifdef __AVX512F__
    return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14) |
           __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15);
#elif defined(__AVX2__)
    const Words both =
        __builtin_shufflevector(a, b, 0, 4, 2, 6) | __builtin_shufflevector(a, b, 1, 5, 3, 7);
    return __builtin_shufflevector(both, both, 0, 2, 1, 3);
#else
    return __builtin_shufflevector(a, b, 0, 2) | __builtin_shufflevector(a, b, 1, 3);
#endif
}

/* The bits that are set in some residual of a group, or in none if the run lacks that group. */
BALE_INLINE Words bits_of(const residuals *of, size_t group, bool delta) {
    if (group >= of->groups)
        return (Words){0};
    Vector bits = {0};
    UNROLLED
    for (int i = 0; i < GROUP; i += PER_VECTOR) {
        /* The highest bit of x ^ 2x is where the sign of a two's complement number starts. */
        const Vector x =
            residual(of->keys + group * GROUP + i, lag_in(of, group), splat(of->base), delta);
        bits |= delta ? -x ^ (-x + -x) : x;
    }
    return (Words)bits;
}

/* Stores how many bits each word has, up to its highest one. */
BALE_INLINE void store_widths(uint8_t *widths, Words any) {
#ifdef __AVX512F__
    /* That is its exponent as a double. Without the second bit, it cannot round up. */
    const Words real = (Words)_mm512_cvtepu64_pd((__m512i)(any & ~(any >> 1))),
                counts = (Words)_mm512_subs_epu16((__m512i)(real >> 52), _mm512_set1_epi64(1022));
    _mm_storel_epi64((void *)widths, _mm512_cvtepi64_epi8((__m512i)counts));
#else
    UNROLLED
    for (size_t i = 0; i < VECTOR_BYTES / 8; i++)
        widths[i] = (uint8_t)(any[i] ? 64 - __builtin_clzll(any[i]) : 0);
#endif
}

BALE_INLINE void measure_with(residuals *out, bool delta) {
    enum { WORDS = VECTOR_BYTES / 8 };
    const residuals of = {out->keys, out->groups, out->first, out->lag, delta, out->base};
    memset(out->widths, 0, sizeof out->widths);
    /* Each vector of a group is folded into one word, beside those of other groups. */
    for (size_t first = 0; first < of.groups; first += WORDS) {
        Words bits[WORDS];
        UNROLLED
        for (size_t i = 0; i < WORDS; i++)
            bits[i] = bits_of(&of, first + i, delta);
        UNROLLED
        for (size_t left = WORDS / 2; left > 0; left /= 2) {
            UNROLLED
            for (size_t i = 0; i < left; i++)
                bits[i] = or_neighbours(bits[2 * i], bits[2 * i + 1]);
        }
        for (int shift = 32; shift >= BITS; shift /= 2)
            *bits |= *bits >> shift;
        store_widths(out->widths + first, *bits & (U)-1);
    }
    uint16_t total = 0;
    ROLLED
    for (size_t group = 0; group < GROUPS; group++)
        total += out->widths[group];
    out->total = total;
}

static void measure(residuals *out) {
    if (out->delta)
        measure_with(out, true);
    else
        measure_with(out, false);
}

BALE_INLINE int bytes_of(const residuals *codes) {
    return codes->total * (GROUP / 8) + (int)codes->groups / 2;
}

BALE_INLINE Lane lower(Lane a, Lane b) { return a < b ? a : b; }

/* It takes four quarters at once, so that few comparisons wait for the one before. */
static Lane lowest(const Lane *keys, size_t count, bool is_signed) {
    const Lane flip = is_signed ? TOP_BIT : 0;
    const size_t quarter = count / 4;
    Lane low = (Lane)-1;
    for (const Lane *at = keys; at < keys + quarter; at++)
        low = lower(low, lower(lower(at[0] ^ flip, at[quarter] ^ flip),
                               lower(at[2 * quarter] ^ flip, at[3 * quarter] ^ flip)));
    return low ^ flip;
}

/* How far back the row above is taken to be. A vector cannot be predicted from itself, so short
 * rows count as one longer one. 0 if the run is too short to gain from it. */
BALE_INLINE size_t lag_for(size_t row, size_t groups) {
    const size_t lag = row && row < PER_ROW ? (PER_ROW + row - 1) / row * row : row;
    return 4 * lag <= 3 * groups * GROUP ? lag : 0;
}

typedef struct predicted {
    prediction by;
    size_t lag;
    residuals codes;
    _Alignas(64) Lane storage[PER_ROW + BALE_RUN + PER_VECTOR];
} predicted;

/* SLOPE and PLANE take differences of differences. This takes the first ones. */
static Lane *subtract_earlier(predicted *out, const Lane *keys, size_t count, size_t lag) {
    Lane *const differences = out->storage + PER_ROW;
    for (size_t at = 0; at < lag; at += PER_VECTOR)
        store(differences + at, load(keys + at));
    const Vector base = splat(*keys);
    const size_t aligned = (lag + PER_VECTOR - 1) / PER_VECTOR * PER_VECTOR;
    for (size_t at = aligned; at < count; at += PER_VECTOR)
        store(differences + at, load(keys + at) - load(keys + at - lag) + base);
    store(differences + lag, load(keys + lag) - load(keys) + base);
    return differences;
}

/* `lag` matters to ABOVE and PLANE. */
static void predict(predicted *out, keyed *run, prediction by, size_t lag) {
    const size_t count = run->groups * GROUP;
    Lane *keys = keys_of(run);
    if (by == SLOPE || by == PLANE)
        keys = subtract_earlier(out, keys, count, by == SLOPE ? 1 : lag);
    keys[-1] = keys[0];
    out->by = by;
    out->lag = lag;
    out->codes =
        (residuals){keys, run->groups, by == ABOVE ? groups_for(lag) : GROUPS,
                    lag,  by != LEVEL, by == LEVEL ? lowest(keys, count, run->is_signed) : *keys};
    measure(&out->codes);
}

/* Corrections are small and unsigned, so they are their own codes. */
static void measure_corrections(residuals *out, const keyed *run) {
    *out = (residuals){run->corrections, has_corrections(run) ? run->groups : 0};
    if (out->groups)
        measure(out);
}

#endif
