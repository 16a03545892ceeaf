/* Decodes one run of pack. Any bytes are safe: a record is checked before its payload is read. */
#include "kernel/typed/running_sums.h"

enum { PREFETCH_AHEAD = 4096 };

typedef struct record {
    unsigned mode, parameter;
    Lane base;
    const uint8_t *widths;
    size_t width_step; /* 0 if one width serves all groups */
    const uint8_t *range, *holes, *patches;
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
        excess |= word | (word + (127 - BITS) * bytes);
        sums += (word & 0xFF * pairs) + (word >> 8 & 0xFF * pairs);
    }
    return excess & 0x80 * bytes ? UINT64_MAX / 8 : sums * pairs >> 48;
}

BALE_INLINE bool read_record(record *run, bale_pack_cursor *cursor, size_t groups) {
    const uint8_t *head = take(cursor, 2 + sizeof(Lane));
    if (!head || head[0] >= MODE_LIMIT || head[1] >= BITS)
        return false;
    *run = (record){head[0], head[1], (Lane)bale_load_le(head + 2, sizeof(Lane)),
                    .width_step = (head[0] & HAS_WIDTHS) != 0};
    run->widths = take(cursor, run->width_step ? GROUPS : 1);
    if (!run->widths || run->widths[0] > BITS)
        return false;
    run->bits = GROUP_ROWS * (run->width_step ? sum_widths(run->widths) : groups * run->widths[0]);
    if (run->bits > cursor->limit - cursor->position)
        return false;
    if (run->mode & HAS_RANGE) {
        run->range = take(cursor, 2 * sizeof(Lane));
        if (!run->range)
            return false;
    }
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
    return !(run->mode & (MAP_DIVIDED | HAS_PATCHES | HAS_RANGE));
#else
    return !(run->mode & (MAP_MASK | HAS_HOLES | HAS_PATCHES));
#endif
}

/* `map`, `shifted` and `delta` are constants at each call, so each gets a loop without branches. */
BALE_INLINE void unpack(Lane *out, const record *run, const bale_pack_cursor *cursor, size_t groups,
                        unsigned map, bool shifted, bool delta) {
    const uint8_t *const payload = cursor->payload, *widths = run->widths;
    const size_t width_step = run->width_step, shift = run->parameter;
    uint64_t position = cursor->position;
    running sums = {.before = splat(run->base)};
#if IS_FLOAT
    const T scale = map >= MAP_DIVIDED ? decimal_scale(map, run->parameter) : 0;
#endif
    for (const Lane *end = out + groups * GROUP; out < end; widths += width_step) {
        const size_t width = *widths;
        const Vector mask = low_bits(width), bias = delta_bias(width);
        UNROLLED
        for (int row = 0; row < GROUP_ROWS; row++, position += width) {
            const size_t used = position % BITS;
            const uint8_t *words = payload + row_offset(position, used);
            __builtin_prefetch((const void *)((uintptr_t)words + PREFETCH_AHEAD));
            UNROLLED
            for (int part = 0; part < ROW_VECTORS; part++, words += VECTOR_BYTES) {
                Vector x = mask & (shift_down(load(words), used, false) |
                                   shift_up(load(words + BALE_PACK_ROW), used, true));
                x = delta ? accumulate(&sums, x - bias) : x + sums.before;
                if (map == MAP_ROTATED)
                    x = (shifted ? shift_up(x >> 1, shift, false) : x >> 1) | x << (BITS - 1);
#if IS_FLOAT
                if (map >= MAP_DIVIDED)
                    x = from_decimal(x, map, scale);
#endif
                store(out, map == MAP_PLAIN && shifted ? shift_up(x, shift, false) : x);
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
    const Vector bits = splat((Lane)(mask >> first / BITS * BITS));
    const Vector keep = (Vector)((bits & lane_bit << first % BITS) == 0);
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
        const Vector value = shift_up(splat(run->base), run->parameter, false);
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
    const bool valid = !values || expand(values, &run, cursor, groups);
    cursor->position += run.bits;
    return valid;
}

static bool skim(bale_pack_cursor *cursor, void *extremes, size_t count) {
    bale_pack_cursor ahead = *cursor;
    record run;
    if (!read_record(&run, &ahead, (count + GROUP - 1) / GROUP))
        return false;
    Lane *out = extremes;
    if (run.range)
        memcpy(out, run.range, 2 * sizeof(Lane));
    else if (run.mode == MAP_PLAIN && run.bits == 0)
        out[0] = out[1] = (Lane)((uint64_t)run.base << run.parameter);
    else
        return false;
    out[2] = run.holes ? (Lane)bale_load_le(run.holes, sizeof(Lane)) : out[0];
    cursor->record = ahead.record;
    cursor->position += run.bits;
    return true;
}

INSTALLER(pack_decode) {
    kernels->pack[THIS_TYPE].decode = decode;
    kernels->pack[THIS_TYPE].skim = skim;
}
