/* Residuals as symbols and raw bits, their contexts, and the interleaved rANS decoder.
 *
 * A residual of -300 has the magnitude 299, which is 100101011 in binary. Its symbol tells the
 * sign, the length and the two leading bits, and the other seven are raw. Those pass through the
 * states too, so one stream serves all lanes. A context looks only at earlier groups, so a group
 * decodes as a few vectors. */
#include "kernel/entropy.h"
#include "kernel/typed/lanes.h"

typedef uint16_t Shorts __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t SignedShorts __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t HalfShorts __attribute__((vector_size(VECTOR_BYTES / 2)));

enum { LANES = BALE_RANS_LANES, PARTS = LANES / PER_VECTOR, PER_SHORTS = 2 * PER_VECTOR };

BALE_INLINE Shorts shorts_at(const uint16_t *address) { return (Shorts)load(address); }

/* `group` is where the group of `at` starts. A hole behind counts apart, for masks that repeat. */
BALE_INLINE Shorts activity(const uint16_t *levels, int64_t group, int64_t at, int64_t above,
                            int64_t behind) {
    Shorts sum = {0};
    if (group >= above + 2) {
        const uint16_t *over = levels + at - above;
        sum = shorts_at(over - 2) + shorts_at(over - 1) + 2 * shorts_at(over) +
              shorts_at(over + 1) + shorts_at(over + 2);
    }
    if (group >= 2 * above)
        sum += shorts_at(levels + at - 2 * above);
    if (group >= behind) {
        const Shorts level = shorts_at(levels + at - behind);
        sum += level + ((level & BALE_LEVEL_HOLE) << 3);
    }
    return sum;
}

static void measure(uint16_t *activities, const uint16_t *levels, int64_t count,
                    const bale_contexts *contexts) {
    for (int64_t at = 0; at < count; at += PER_SHORTS)
        store(activities + at,
              (Vector)activity(levels, at / LANES * LANES, at, contexts->above, contexts->behind));
}

static void classify(uint8_t *restrict symbols, uint16_t *restrict levels,
                     uint32_t *restrict residuals, const uint16_t *restrict marks, int64_t count) {
    for (int64_t at = 0; at < count; at++) {
        const uint32_t sign = residuals[at] >> 31, size = residuals[at] ^ -sign;
        /* A float's exponent is the length, once no carry can come from the bits that it drops. */
        const float real = (float)(int32_t)((size | 2) & ~(size >> 8));
        uint32_t bits;
        memcpy(&bits, &real, sizeof bits);
        const uint32_t raw = (bits >> 23) - 128, symbol = 4 * raw + 2 * (size >> raw) + sign;
        residuals[at] = size - (size >> raw << raw);
        symbols[at] = (uint8_t)symbol;
        levels[at] = (uint16_t)((symbol + 1) / 2);
    }
    for (int64_t at = 0; marks && at < count; at++) {
        const uint16_t mark = marks[at];
        symbols[at] = mark ? (uint8_t)(mark - BALE_LEVEL_HOLE + BALE_SYMBOL_HOLE) : symbols[at];
        levels[at] |= mark;
    }
}

/* `refill` gives each state that has fallen too low the next word, in the order of the lanes. */
#ifdef __AVX512F__
BALE_INLINE Vector widen(const void *shorts) {
    return (Vector)_mm512_cvtepu16_epi32(_mm256_loadu_si256(shorts));
}
BALE_INLINE HalfShorts narrow(Vector x) { return (HalfShorts)_mm512_cvtepi32_epi16((__m512i)x); }
BALE_INLINE bool any(Vector x) { return _mm512_test_epi32_mask((__m512i)x, (__m512i)x); }
BALE_INLINE Vector look_up(const uint32_t *table, Vector index) {
    return (Vector)_mm512_i32gather_epi32((__m512i)index, table, 4);
}
BALE_INLINE Vector refill(Vector x, const uint8_t **words) {
    const __mmask16 low = _mm512_cmplt_epu32_mask((__m512i)x, (__m512i)splat(BALE_RANS_LOW));
    const __m512i next = _mm512_maskz_expand_epi32(low, (__m512i)widen(*words));
    *words += 2L * __builtin_popcount(low);
    return (Vector)_mm512_mask_or_epi32((__m512i)x, low, (__m512i)(x << 16), next);
}
#elif defined(__AVX2__)
BALE_INLINE Vector widen(const void *shorts) {
    return (Vector)_mm256_cvtepu16_epi32(_mm_loadu_si128(shorts));
}
BALE_INLINE HalfShorts narrow(Vector x) {
    return (HalfShorts)_mm_packus_epi32(_mm256_castsi256_si128((__m256i)x),
                                        _mm256_extracti128_si256((__m256i)x, 1));
}
BALE_INLINE bool any(Vector x) { return !_mm256_testz_si256((__m256i)x, (__m256i)x); }
BALE_INLINE Vector look_up(const uint32_t *table, Vector index) {
    return (Vector)_mm256_i32gather_epi32((const int *)table, (__m256i)index, 4);
}
/* For each mask of the first seven lanes, how many of its bits lie below each of the eight. */
#define RANKS(mask)                                                                                \
    (((mask)*UINT64_C(0x0002040810204081) & UINT64_C(0x0101010101010101)) *                        \
     UINT64_C(0x0101010101010100))
#define SIXTY_FOUR(n)                                                                              \
    EIGHT(RANKS, n), EIGHT(RANKS, (n) + 8), EIGHT(RANKS, (n) + 16), EIGHT(RANKS, (n) + 24),        \
        EIGHT(RANKS, (n) + 32), EIGHT(RANKS, (n) + 40), EIGHT(RANKS, (n) + 48),                    \
        EIGHT(RANKS, (n) + 56)
static const uint64_t ranks[128] = {SIXTY_FOUR(0), SIXTY_FOUR(64)};

BALE_INLINE Vector refill(Vector x, const uint8_t **words) {
    const __m256 low = (__m256)(x >> 16 == 0);
    const unsigned mask = (unsigned)_mm256_movemask_ps(low);
    const Vector next = (Vector)_mm256_permutevar8x32_epi32(
        (__m256i)widen(*words),
        _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&ranks[mask % 128])));
    *words += 2L * __builtin_popcount(mask);
    return (Vector)_mm256_blendv_ps((__m256)x, (__m256)(x << 16 | next), low);
}
#else
BALE_INLINE Vector widen(const void *shorts) {
    HalfShorts x;
    memcpy(&x, shorts, sizeof x);
    return __builtin_convertvector(x, Vector);
}
BALE_INLINE HalfShorts narrow(Vector x) { return __builtin_convertvector(x, HalfShorts); }
BALE_INLINE bool any(Vector x) { return ((Words)x)[0] | ((Words)x)[1]; }
BALE_INLINE Vector look_up(const uint32_t *table, Vector index) {
    return (Vector){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}
BALE_INLINE Vector refill(Vector x, const uint8_t **words) {
    const Vector low = (Vector)(x >> 16 == 0);
    Vector next = {0};
    UNROLLED
    for (int i = 0; i < PER_VECTOR; i++) {
        next[i] = (Lane)bale_load_le(*words, 2);
        *words += low[i] & 2;
    }
    return (x & ~low) | ((x << 16 | next) & low);
}
#endif

/* Adds `step` to the lanes whose sum exceeds `bound`. */
BALE_INLINE Shorts add_beyond(Shorts total, Shorts step, SignedShorts sum, SignedShorts bound) {
#ifdef __AVX512F__
    return (Shorts)_mm512_mask_add_epi16((__m512i)total,
                                         _mm512_cmpgt_epi16_mask((__m512i)sum, (__m512i)bound),
                                         (__m512i)total, (__m512i)step);
#else
    return total + (step & (Shorts)(sum > bound));
#endif
}

/* The first slot of each element's context in the table. `bounds` are 1 below the thresholds. */
BALE_INLINE void find_contexts(uint16_t *slots, const uint16_t *levels, int64_t group,
                               const bale_rans_stream *stream, const SignedShorts *bounds) {
    const bale_contexts *contexts = &stream->contexts;
    const Shorts step = (Shorts){0} + (uint16_t)(1 << stream->bits);
    UNROLLED
    for (int64_t at = 0; at < LANES; at += PER_SHORTS) {
        const SignedShorts sum =
            (SignedShorts)activity(levels, group, group + at, contexts->above, contexts->behind);
        Shorts even = {0}, odd = {0};
        UNROLLED
        for (int i = 0; i < BALE_MAX_CONTEXTS; i += 4) {
            if (i + 1 >= contexts->count)
                break;
            even = add_beyond(add_beyond(even, step, sum, bounds[i]), step, sum, bounds[i + 2]);
            odd = add_beyond(add_beyond(odd, step, sum, bounds[i + 1]), step, sum, bounds[i + 3]);
        }
        store(slots + at, (Vector)(even + odd));
    }
}

/* Moves `widths` bits of each state, at most 16, into `sizes` above their `shift` lowest. */
BALE_INLINE void take_bits(Vector *sizes, Vector *states, const uint8_t **words,
                           const Vector *widths, int shift) {
    UNROLLED
    for (int part = 0; part < PARTS; part++) {
        const Vector rest = states[part] >> widths[part];
        sizes[part] |= (states[part] ^ rest << widths[part]) << shift;
        states[part] = refill(rest, words);
    }
}

BALE_INLINE void decode_group(uint32_t *residuals, uint16_t *levels, Vector *states,
                              const uint8_t **words, const uint16_t *slots, const uint32_t *table,
                              int bits) {
    Vector sizes[PARTS], signs[PARTS], low[PARTS], high[PARTS], raw_any = {0};
    UNROLLED
    for (int64_t part = 0; part < PARTS; part++) {
        const Vector x = states[part], entry = look_up(table, widen(slots + part * PER_VECTOR) |
                                                                  (x & ((1U << bits) - 1)));
        states[part] = refill(((entry >> 8 & 0xFFF) + 1) * (x >> bits) + (entry >> 20), words);
        const Vector all = entry & 0xFF, marked = (Vector)((SignedVector)all >= BALE_SYMBOL_HOLE),
                     symbol = all & ~marked;
        const HalfShorts level =
            narrow((symbol + 1) / 2 | ((all + (BALE_LEVEL_HOLE - BALE_SYMBOL_HOLE)) & marked));
        memcpy(levels + part * PER_VECTOR, &level, sizeof level);
        const Vector raw = symbol / 4 + (Vector)((SignedVector)symbol > 3);
        sizes[part] = (symbol / 2 - 2 * raw) << raw;
        signs[part] = -(symbol & 1);
        high[part] = (raw - 16) & (Vector)((SignedVector)raw > 16);
        low[part] = raw - high[part];
        raw_any |= raw;
    }
    if (any(raw_any)) {
        take_bits(sizes, states, words, low, 0);
        if (any(raw_any & 16))
            take_bits(sizes, states, words, high, 16);
    }
    UNROLLED
    for (int64_t part = 0; part < PARTS; part++)
        store(residuals + part * PER_VECTOR, sizes[part] ^ signs[part]);
}

/* The quick way through a group that is all zeros, or all one hole, in one context that expects
 * that. A symbol with most of the slots has the middle one. */
BALE_INLINE bool decode_blank(uint32_t *residuals, uint16_t *levels, Vector *states,
                              const uint8_t **words, const uint16_t *slots, const uint32_t *table,
                              int bits) {
    const uint32_t middle = 1U << (bits - 1), entry = table[slots[0] + middle],
                   symbol = entry & 0xFF, frequency = (entry >> 8 & 0xFFF) + 1,
                   start = middle - (entry >> 20);
    if (frequency < 2 * middle - middle / 16 || (symbol && symbol < BALE_SYMBOL_HOLE))
        return false;
    Vector places[PARTS], others = {0};
    UNROLLED
    for (int64_t part = 0; part < PARTS; part++) {
        places[part] = (states[part] & (2 * middle - 1)) - start;
        others |=
            (Vector)(places[part] >= frequency) | (widen(slots + part * PER_VECTOR) ^ slots[0]);
    }
    if (any(others))
        return false;
    const Shorts level =
        (Shorts){0} + (uint16_t)(symbol ? symbol - BALE_SYMBOL_HOLE + BALE_LEVEL_HOLE : 0);
    UNROLLED
    for (int64_t part = 0; part < PARTS; part++) {
        states[part] = refill(frequency * (states[part] >> bits) + places[part], words);
        store(residuals + part * PER_VECTOR, (Vector){0});
        store(levels + part / 2 * PER_SHORTS, (Vector)level);
    }
    return true;
}

static bool decode(uint32_t *residuals, uint16_t *levels, int64_t count,
                   const bale_rans_stream *given) {
    enum { REACH = BALE_RANS_GROUP_BYTES + VECTOR_BYTES };
    const bale_rans_stream stream = *given;
    Vector states[PARTS], differs = {0};
    SignedShorts bounds[BALE_MAX_CONTEXTS];
    for (int i = 0; i < BALE_MAX_CONTEXTS; i++)
        bounds[i] = (SignedShorts){0} + (int16_t)(i + 1 < stream.contexts.count
                                                      ? stream.contexts.thresholds[i] - 1
                                                      : INT16_MAX);
    UNROLLED
    for (int64_t part = 0; part < PARTS; part++)
        states[part] = load(stream.data + part * VECTOR_BYTES);
    const uint8_t *words = stream.data + sizeof states, *end = stream.end;
    uint8_t last[2 * REACH] = {0};
    for (int64_t group = 0; group < count && words <= end; group += LANES) {
        if (end == stream.end && end - words < REACH) { /* a group must not read far past it */
            end = (uint8_t *)mempcpy(last, words, (size_t)(end - words));
            words = last;
        }
        _Alignas(64) uint16_t slots[LANES];
        find_contexts(slots, levels, group, &stream, bounds);
        if (!decode_blank(residuals + group, levels + group, states, &words, slots, stream.table,
                          stream.bits))
            decode_group(residuals + group, levels + group, states, &words, slots, stream.table,
                         stream.bits);
    }
    UNROLLED
    for (int part = 0; part < PARTS; part++)
        differs |= states[part] ^ BALE_RANS_LOW;
    return words == end && !any(differs);
}

INSTALLER(entropy_symbols) {
    static const bale_symbol_kernels own = {classify, measure, decode};
    kernels->symbols = &own;
}
