/* Decodes one run of pack. Any bytes are safe: a record is checked before its payload is read. */
#include "kernel/typed/lanes.h"

enum { PREFETCH_AHEAD = 2048 };

typedef struct record {
    unsigned mode, parameter;
    Lane base;
    const uint8_t *widths;
    size_t width_step; /* 0 if one width serves all groups */
    const uint8_t *holes, *patches;
    uint64_t bits; /* that the run takes in each lane */
} record;

/* Null if fewer than `size` bytes are left. */
BALE_INLINE const uint8_t *take(bale_pack_cursor *cursor, size_t size) {
    const uint8_t *taken = cursor->record;
    if ((size_t)(cursor->records_end - taken) < size)
        return NULL;
    cursor->record += size;
    return taken;
}

/* The sum of all GROUPS widths, or more than any block has if one is too large. */
BALE_INLINE uint64_t sum_widths(const uint8_t *widths) {
    const uint64_t bytes = UINT64_MAX / 0xFF, pairs = UINT64_MAX / 0xFFFF;
    uint64_t sums = 0, excess = 0;
    for (size_t at = 0; at < GROUPS; at += 8) {
        uint64_t word = bale_load_le(widths + at, 8);
        excess |= word | (word + (127 - LANE_BITS) * bytes);
        sums += (word & 0xFF * pairs) + (word >> 8 & 0xFF * pairs);
    }
    return excess & 0x80 * bytes ? UINT64_MAX / 8 : sums * pairs >> 48;
}

BALE_INLINE bool read_record(record *run, bale_pack_cursor *cursor, size_t groups) {
    const uint8_t *head = take(cursor, 2 + sizeof(Lane));
    if (!head || head[0] >= MODE_LIMIT || head[1] >= LANE_BITS)
        return false;
    *run = (record){head[0], head[1], (Lane)bale_load_le(head + 2, sizeof(Lane)),
                    .width_step = (head[0] & HAS_WIDTHS) != 0};
    run->widths = take(cursor, run->width_step ? GROUPS : 1);
    if (!run->widths || run->widths[0] > LANE_BITS)
        return false;
    run->bits = GROUP_ROWS * (run->width_step ? sum_widths(run->widths) : groups * run->widths[0]);
    if (run->bits > cursor->limit - cursor->position)
        return false;
#if IS_ANY_FLOAT
    if (run->mode & HAS_HOLES) {
        run->holes = take(cursor, sizeof(Lane) + 8);
        if (!run->holes)
            return false;
        uint64_t mixed = bale_load_le(run->holes + sizeof(Lane) + 4, 4);
        if (!take(cursor, 4 * (size_t)__builtin_popcountll(mixed)))
            return false;
    }
#endif
#if IS_FLOAT
    if (run->mode & HAS_PATCHES) {
        run->patches = take(cursor, 1);
        if (!run->patches || !take(cursor, *run->patches * (2 + sizeof(Lane))))
            return false;
    }
    return (run->mode & MAP_MASK) < MAP_DIVIDED || run->parameter <= MAX_EXPONENT;
#elif IS_HALF
    return !(run->mode & (MAP_DIVIDED | HAS_PATCHES));
#else
    return !(run->mode & (MAP_MASK | HAS_HOLES | HAS_PATCHES));
#endif
}

/* Running sums across vectors. It starts with the value before the first in every lane of
 * `before`, and zero in `last`. */
typedef struct running {
    Vector before, last;
} running;

#ifdef __AVX512F__
#define WORDS_UP(x, words) (Vector) _mm512_alignr_epi64((__m512i)(x), (__m512i){0}, 8 - (words))

/* Sums within each word of 64 bits, and then adds the totals of the words before it. */
BALE_INLINE Vector accumulate(running *sums, Vector steps) {
    Vector x = steps;
#if LANE_BITS == 16
    x += (Vector)_mm512_slli_epi64((__m512i)x, 16);
    x += (Vector)_mm512_slli_epi64((__m512i)x, 32);
    const int64_t fourth = 0x0706070607060706, eighth = 0x0F0E0F0E0F0E0F0E;
    Vector totals =
        (Vector)_mm512_shuffle_epi8((__m512i)x, _mm512_set4_epi64(eighth, fourth, eighth, fourth));
#elif LANE_BITS == 32
    x += (Vector)_mm512_slli_epi64((__m512i)x, 32);
    Vector totals = (Vector)_mm512_shuffle_epi32((__m512i)x, _MM_PERM_DDBB);
#else
    Vector totals = x;
#endif
    x += sums->before - totals;
    totals += WORDS_UP(totals, 1);
    totals += WORDS_UP(totals, 2);
    totals += WORDS_UP(totals, 4);
    sums->before += (Vector)_mm512_permutexvar_epi64(_mm512_set1_epi64(7), (__m512i)totals);
    return x + totals;
}
#elif defined(__AVX2__)
/* Sums within each half of the vector, which is cheap. `before` then holds what precedes each
 * half, and `last` the totals of the previous vector's halves. */
BALE_INLINE Vector accumulate(running *sums, Vector steps) {
    Vector x = steps;
#if LANE_BITS == 16
    x += (Vector)_mm256_slli_epi64((__m256i)x, 16);
    x += (Vector)_mm256_slli_epi64((__m256i)x, 32);
    const int64_t fourth = 0x0706070607060706;
    x += (Vector)_mm256_shuffle_epi8((__m256i)x, _mm256_setr_epi64x(-1, fourth, -1, fourth));
    __m256i totals = _mm256_shuffle_epi8((__m256i)x, _mm256_set1_epi16(0x0F0E));
#elif LANE_BITS == 32
    x += (Vector)_mm256_slli_epi64((__m256i)x, 32);
    const int64_t second = 0x0706050407060504;
    x += (Vector)_mm256_shuffle_epi8((__m256i)x, _mm256_setr_epi64x(-1, second, -1, second));
    __m256i totals = _mm256_shuffle_epi32((__m256i)x, 0xFF);
#else
    x += (Vector)_mm256_slli_si256((__m256i)x, 8);
    __m256i totals = _mm256_shuffle_epi32((__m256i)x, 0xEE);
#endif
    sums->before +=
        sums->last + (Vector)_mm256_permute2x128_si256((__m256i)sums->last, totals, 0x21);
    sums->last = (Vector)totals;
    return x + sums->before;
}
#else
/* Doubles the reach of each lane's sum at every step. */
BALE_INLINE Vector accumulate(running *sums, Vector steps) {
    const Vector zero = {0};
    Vector x = steps;
#if LANE_BITS == 16
    x += __builtin_shufflevector(zero, x, 7, 8, 9, 10, 11, 12, 13, 14);
    x += __builtin_shufflevector(zero, x, 6, 7, 8, 9, 10, 11, 12, 13);
    x += __builtin_shufflevector(zero, x, 4, 5, 6, 7, 8, 9, 10, 11);
#elif LANE_BITS == 32
    x += __builtin_shufflevector(zero, x, 3, 4, 5, 6);
    x += __builtin_shufflevector(zero, x, 2, 3, 4, 5);
#else
    x += __builtin_shufflevector(zero, x, 1, 2);
#endif
    x += sums->before;
    sums->before = splat(x[PER_VECTOR - 1]);
    return x;
}
#endif

/* `map`, `shifted` and `delta` are constants at each call, so each gets a loop without branches. */
BALE_INLINE void unpack(Lane *out, const record *run, const bale_pack_cursor *cursor, size_t groups,
                        unsigned map, bool shifted, bool delta) {
    const uint8_t *const payload = cursor->payload, *widths = run->widths;
    const size_t width_step = run->width_step, shift = run->parameter;
    uint64_t position = cursor->position;
    running sums = {splat(run->base), {0}};
#if IS_FLOAT
    const T scale = map >= MAP_DIVIDED ? decimal_scale(map, run->parameter) : 0;
#endif
    for (const Lane *end = out + groups * GROUP; out < end; widths += width_step) {
        const size_t width = *widths;
        const Vector mask = low_bits(width), bias = delta_bias(width);
        UNROLLED
        for (int row = 0; row < GROUP_ROWS; row++, position += width) {
            const uint8_t *words = payload + position / LANE_BITS * BALE_PACK_ROW;
            const size_t used = position % LANE_BITS;
            __builtin_prefetch((const void *)((uintptr_t)words + PREFETCH_AHEAD));
            UNROLLED
            for (int part = 0; part < ROW_VECTORS; part++, words += VECTOR_BYTES) {
                Vector x = mask & (shift_down(load(words), used) |
                                   shift_up(load(words + BALE_PACK_ROW), LANE_BITS - used));
                x = delta ? accumulate(&sums, x - bias) : x + sums.before;
                if (map == MAP_ROTATED)
                    x = (shifted ? shift_up(x >> 1, shift) : x >> 1) | x << (LANE_BITS - 1);
#if IS_FLOAT
                if (map >= MAP_DIVIDED)
                    x = from_decimal(x, map, scale);
#endif
                store(out, map == MAP_PLAIN && shifted ? shift_up(x, shift) : x);
                out += PER_VECTOR;
            }
        }
    }
}

BALE_INLINE void unpack_mapped(Lane *out, const record *run, const bale_pack_cursor *cursor,
                               size_t groups, unsigned map) {
    bool shifted = map < MAP_DIVIDED && run->parameter;
    if (run->mode & HAS_DELTA) {
        if (shifted)
            unpack(out, run, cursor, groups, map, true, true);
        else
            unpack(out, run, cursor, groups, map, false, true);
    } else if (shifted) {
        unpack(out, run, cursor, groups, map, true, false);
    } else {
        unpack(out, run, cursor, groups, map, false, false);
    }
}

#if IS_ANY_FLOAT
/* The lanes of `x` are those of the mask from `first` on. */
BALE_INLINE Vector with_holes(Vector x, Vector hole, uint64_t mask, int first) {
#ifdef __AVX512F__
    return (Vector)ON_LANES(mask_mov)((__m512i)x, (LaneMask)(mask >> first), (__m512i)hole);
#else
    Vector lane_bit = {0};
    for (int i = 0; i < PER_VECTOR; i++)
        lane_bit[i] = (Lane)(UINT64_C(1) << i);
    const Vector bits = splat((Lane)(mask >> first / LANE_BITS * LANE_BITS));
    const Vector keep = (Vector)((bits & lane_bit << first % LANE_BITS) == 0);
    return (x & keep) | (hole & ~keep);
#endif
}

BALE_INLINE void fill_holes(Lane *out, const uint8_t *holes, size_t groups) {
    const Vector hole = splat((Lane)bale_load_le(holes, sizeof(Lane)));
    const uint64_t present = (UINT64_C(1) << groups) - 1;
    holes += sizeof(Lane);
    for (uint64_t full = bale_load_le(holes, 4) & present; full; full &= full - 1) {
        Lane *group = out + (size_t)__builtin_ctzll(full) * GROUP;
        for (int i = 0; i < GROUP; i += PER_VECTOR)
            store(group + i, hole);
    }
    const uint8_t *masks = holes + 8;
    for (uint64_t mixed = bale_load_le(holes + 4, 4) & present; mixed; mixed &= mixed - 1) {
        Lane *group = out + (size_t)__builtin_ctzll(mixed) * GROUP;
        const uint64_t mask = bale_load_le(masks, 4);
        masks += 4;
        UNROLLED
        for (int i = 0; i < GROUP; i += PER_VECTOR)
            store(group + i, with_holes(load(group + i), hole, mask, i));
    }
}
#endif

#if IS_FLOAT
BALE_INLINE bool apply_patches(Lane *out, const uint8_t *patches, size_t count) {
    for (unsigned left = *patches++; left; left--, patches += 2 + sizeof(Lane)) {
        size_t at = bale_load_le(patches, 2);
        if (at >= count)
            return false;
        memcpy(out + at, patches + 2, sizeof(Lane));
    }
    return true;
}
#endif

BALE_INLINE bool expand(Lane *out, const record *run, const bale_pack_cursor *cursor,
                        size_t groups) {
    const unsigned map = run->mode & MAP_MASK;
    if (run->bits == 0 && map == MAP_PLAIN) {
        const Vector value = shift_up(splat(run->base), run->parameter);
        for (size_t at = 0; at < groups * GROUP; at += PER_VECTOR)
            store(out + at, value);
    } else if (map == MAP_PLAIN || !IS_ANY_FLOAT) {
        unpack_mapped(out, run, cursor, groups, MAP_PLAIN);
    } else if (map == MAP_ROTATED || IS_HALF) {
        unpack_mapped(out, run, cursor, groups, MAP_ROTATED);
    } else if (map == MAP_DIVIDED) {
        unpack_mapped(out, run, cursor, groups, MAP_DIVIDED);
    } else {
        unpack_mapped(out, run, cursor, groups, MAP_MULTIPLIED);
    }
#if IS_ANY_FLOAT
    if (run->holes)
        fill_holes(out, run->holes, groups);
#endif
#if IS_FLOAT
    if (run->patches)
        return apply_patches(out, run->patches, groups * GROUP);
#endif
    return true;
}

static bool decode(bale_pack_cursor *cursor, void *values, size_t count) {
    const size_t groups = (count + GROUP - 1) / GROUP;
    record run;
    if (!read_record(&run, cursor, groups))
        return false;
    bool valid = true;
    if (values) {
#if BITS == 8
        _Alignas(64) Lane wide[BALE_RUN];
        valid = expand(wide, &run, cursor, groups);
        for (size_t i = 0; i < groups * GROUP; i++)
            ((U *)values)[i] = (U)wide[i];
#else
        valid = expand(values, &run, cursor, groups);
#endif
    }
    cursor->position += run.bits;
    return valid;
}

INSTALLER(pack_decode) { kernels->pack[THIS_TYPE].decode = decode; }
