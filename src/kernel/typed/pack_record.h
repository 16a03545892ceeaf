/* Reads the record of one run of pack, of either version. A record that passes keeps the decoder
 * within the block, whatever its payload holds. */
#ifndef BALE_KERNEL_TYPED_PACK_RECORD_H
#define BALE_KERNEL_TYPED_PACK_RECORD_H

#include "kernel/typed/lanes.h"

typedef uint8_t Bytes __attribute__((vector_size(16)));

/* Some groups of codes in the payload. */
typedef struct codes {
    union {
        uint8_t widths[32];
        Bytes halves[2];
    };
    size_t groups;
    uint64_t position, bits; /* in each lane */
    prediction by;
    size_t lag;
    Lane base;
} codes;

typedef struct record {
    mapping map;
    unsigned shift;
    const bale_lattice *lattice;
    bale_lattice decimals; /* of version 1 */
    codes keys, corrections;
    const uint8_t *holes, *patches;
    bool holes_have_codes; /* as in version 1 */
} record;

/* Null if fewer than `size` bytes are left. */
BALE_INLINE const uint8_t *take(bale_pack_cursor *cursor, size_t size) {
    const uint8_t *taken = cursor->record;
    if ((size_t)(cursor->records_end - taken) < size)
        return NULL;
    cursor->record += size;
    return taken;
}

BALE_INLINE bool take_number(uint64_t *number, bale_pack_cursor *cursor, size_t size) {
    const uint8_t *bytes = take(cursor, size);
    *number = bytes ? bale_load_le(bytes, size) : 0;
    return bytes;
}

/* Reads a list of widths, whose first byte was `head`, and moves the position past their codes. */
BALE_INLINE bool read_widths(codes *out, bale_pack_cursor *cursor, uint8_t head, size_t listed) {
    typedef uint64_t Pair __attribute__((vector_size(16)));
    const Bytes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const uint8_t *list = take(cursor, head >= WIDTH_NIBBLES ? (listed + 1) / 2
                                       : head == WIDTH_BYTES ? listed
                                                             : 0);
    if (!list)
        return false;
    Bytes first = (Bytes){0} + head, second = first;
    if (head >= WIDTH_NIBBLES) {
        memcpy(&first, list, sizeof first);
        const uint8_t least = head - WIDTH_NIBBLES;
        const Bytes even = (first & 15) + least, odd = (first >> 4) + least;
        first = __builtin_shufflevector(even, odd, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22,
                                        7, 23);
        second = __builtin_shufflevector(even, odd, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29,
                                         14, 30, 15, 31);
    } else if (head == WIDTH_BYTES) {
        memcpy(&first, list, sizeof first);
        memcpy(&second, list + sizeof first, sizeof second);
    }
    out->halves[0] = first &= (Bytes)(places < (uint8_t)out->groups);
    out->halves[1] = second &= (Bytes)(places + 16 < (uint8_t)out->groups);
    const Pair excess = (Pair)((first > BITS) | (second > BITS)), bytes = (Pair)(first + second);
    const uint64_t ones = UINT64_MAX / 0xFFFF;
    const Pair sums = (bytes & 0xFF * ones) + (bytes >> 8 & 0xFF * ones);
    out->bits = GROUP_ROWS * ((sums[0] + sums[1]) * ones >> 48);
    out->position = cursor->position;
    if (excess[0] | excess[1] || out->bits > cursor->limit - cursor->position)
        return false;
    cursor->position += out->bits;
    return true;
}

BALE_INLINE bool read_codes(codes *out, bale_pack_cursor *cursor) {
    const uint8_t *head = take(cursor, 1);
    return head && read_widths(out, cursor, *head, out->groups);
}

/* Holes are their value, a word that tells which masks are full and one that tells which are mixed,
 * and the mixed masks. Counts them, unless `count` is null. */
BALE_INLINE bool read_holes(size_t *count, record *run, bale_pack_cursor *cursor, size_t masks) {
    run->holes = take(cursor, sizeof(Lane) + 8);
    if (!run->holes)
        return false;
    const uint64_t full = bale_load_le(run->holes + sizeof(Lane), 4),
                   mixed = bale_load_le(run->holes + sizeof(Lane) + 4, 4);
    const size_t mixed_count = (size_t)__builtin_popcountll(mixed);
    const uint8_t *words = take(cursor, 4 * mixed_count);
    if (!words || full & mixed || (full | mixed) >> masks)
        return false;
    if (count) {
        *count = MASK * (size_t)__builtin_popcountll(full);
        for (size_t at = 0; at < mixed_count; at++)
            *count += (size_t)__builtin_popcountll(bale_load_le(words + 4 * at, 4));
    }
    return true;
}

BALE_INLINE bool read_patches(record *run, bale_pack_cursor *cursor) {
    run->patches = take(cursor, 1);
    return run->patches && take(cursor, *run->patches * (2 + sizeof(Lane)));
}

/* Without a form, it is the last one again. */
BALE_INLINE bool read_lattice(bale_pack_cursor *cursor, unsigned form) {
    if (form >= BALE_LATTICE_FORMS)
        return false;
    if (form) {
        double numbers[3] = {0};
        const size_t size = numbers_of(form) * sizeof *numbers;
        const uint8_t *bytes = take(cursor, size);
        if (!bytes)
            return false;
        memcpy(numbers, bytes, size);
        cursor->lattice = (bale_lattice){form, numbers[0], numbers[1], numbers[2]};
    }
    return true;
}

/* Unless it is new, it is the last one again. */
BALE_INLINE bool read_dictionary(bale_pack_cursor *cursor, unsigned is_new) {
    if (is_new) {
        const uint8_t *last = take(cursor, 1);
        if (is_new > 1 || !last || !take(cursor, (*last + 1U) * sizeof(Lane)))
            return false;
        cursor->entries = last + 1;
        cursor->entries_end = cursor->record;
    }
    return cursor->entries && cursor->entries_end - cursor->entries >= (ptrdiff_t)sizeof(Lane);
}

BALE_INLINE bool read_version_2(record *run, bale_pack_cursor *cursor, unsigned mode) {
    codes *keys = &run->keys;
    keys->by = mode & PREDICTION_MASK;
    run->map = mode >> MAPPING_SHIFT & 3;
    if (keys->by >= PREDICTIONS)
        return false;
    if (mode & HAS_HOLES) {
        size_t count = 0;
        if (!read_holes(&count, run, cursor, keys->groups * GROUP / MASK))
            return false;
        keys->groups = groups_for(keys->groups * GROUP - count);
    }
    if (run->map == MAP_LATTICE && !read_lattice(cursor, run->shift))
        return false;
    if (run->map == MAP_DICTIONARY && !read_dictionary(cursor, run->shift))
        return false;
    uint64_t lag = 0, base;
    if (keys->by >= ABOVE && (!take_number(&lag, cursor, 2) || lag < PER_ROW || lag >= BALE_RUN))
        return false;
    if (!take_number(&base, cursor, sizeof(Lane)) || !read_codes(keys, cursor))
        return false;
    keys->lag = lag;
    keys->base = (Lane)base;
    if (run->map == MAP_LATTICE && bale_lattice_corrects(&cursor->lattice)) {
        run->corrections = (codes){.groups = keys->groups};
        if (!read_codes(&run->corrections, cursor))
            return false;
    }
    return !(mode & HAS_PATCHES) || read_patches(run, cursor);
}

/* The decimals of version 1 are lattices too. Their keys had the bits of a large float added. */
static bool translate_decimals(record *run, bool divides) {
#if IS_FLOAT
    static const double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                           1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (run->shift > (BITS == 32 ? 10 : 15))
        return false;
    const T power = (T)powers_of_ten[run->shift];
    run->lattice = &run->decimals;
    run->decimals = divides ? (bale_lattice){BALE_LATTICE_QUOTIENT, power}
                            : (bale_lattice){BALE_LATTICE_PRODUCT, 1 / power};
    run->keys.base -= (Lane)(BITS == 32 ? 0x4B400000 : UINT64_C(0x4338000000000000));
    run->map = MAP_LATTICE;
#endif
    (void)run, (void)divides;
    return IS_FLOAT;
}

BALE_INLINE bool read_version_1(record *run, bale_pack_cursor *cursor, unsigned mode) {
    enum { DIVIDED = 2, DELTA = 4, WIDTHS = 8, HOLES = 16, PATCHES = 32, RANGE = 64 };
    uint64_t base, width = WIDTH_BYTES;
    if (!take_number(&base, cursor, sizeof(Lane)) ||
        (!(mode & WIDTHS) && (!take_number(&width, cursor, 1) || width > BITS)))
        return false;
    run->keys.base = (Lane)base;
    run->keys.by = mode & DELTA ? LEFT : LEVEL;
    run->map = mode & 1 ? MAP_ROTATED : MAP_PLAIN;
    run->holes_have_codes = true;
    return (!(mode & DIVIDED) || translate_decimals(run, !(mode & 1))) &&
           read_widths(&run->keys, cursor, (uint8_t)width, GROUPS) &&
           (!(mode & RANGE) || take(cursor, 2 * sizeof(Lane))) &&
           (!(mode & HOLES) || read_holes(NULL, run, cursor, run->keys.groups * GROUP / MASK)) &&
           (!(mode & PATCHES) || read_patches(run, cursor));
}

/* Moves the cursor past the run. */
BALE_INLINE bool read_record(record *run, bale_pack_cursor *cursor, size_t groups) {
    const uint8_t *head = take(cursor, 2);
    if (!head || head[0] >= MODE_LIMIT || head[1] % VERSION_2 >= BITS)
        return false;
    run->shift = head[1] % VERSION_2;
    run->keys.groups = groups;
    run->keys.lag = 0;
    run->lattice = &cursor->lattice;
    run->holes = run->patches = NULL;
    run->holes_have_codes = false;
    return (head[1] & VERSION_2 ? read_version_2(run, cursor, head[0])
                                : read_version_1(run, cursor, head[0])) &&
           (IS_ANY_FLOAT || run->map != MAP_ROTATED);
}

#endif
