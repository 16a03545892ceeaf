/* The second step of pack's encoder: turns a run's values into keys, which are integers that lie
 * close together where the values do. They are the values' bits, or their places on a lattice. The
 * few values that are not on the lattice are set aside as patches. */
#ifndef BALE_KERNEL_TYPED_PACK_KEYS_H
#define BALE_KERNEL_TYPED_PACK_KEYS_H

#include "kernel/typed/pack_survey.h"

#if !IS_HALF
#include "kernel/typed/pack_to_lattice.h"
#endif

enum { MAX_PATCHES = BALE_PACK_MAX_PATCHES(sizeof(Lane)), PATCH = 2 + sizeof(Lane) };

typedef struct keyed {
    _Alignas(64) Lane storage[PER_ROW + BALE_RUN]; /* the keys, after room for a predecessor */
    _Alignas(64) Lane corrections[IS_FLOAT ? BALE_RUN : 1];
    size_t groups;
    bool is_signed;
    mapping map;
    unsigned shift;
    bale_lattice lattice;
    size_t patch_count;
    uint32_t patches[MASKS];
} keyed;

BALE_INLINE Lane *keys_of(keyed *run) { return run->storage + PER_ROW; }

BALE_INLINE bool has_corrections(const keyed *run) {
    return IS_FLOAT && run->map == MAP_LATTICE && bale_lattice_corrects(&run->lattice);
}

/* Keys from the values' bits, without the trailing zeros that all of them have. */
static void map_bits(keyed *out, const elements *run) {
    const size_t shift = (size_t)__builtin_ctzll(run->ones | TOP_BIT), count = run->groups * GROUP;
    const Lane *values = run->values;
    Lane *keys = keys_of(out);
    out->groups = run->groups;
    out->is_signed = IS_SIGNED;
    out->shift = (unsigned)shift;
    out->patch_count = 0;
    out->map = IS_ANY_FLOAT && run->ones & run->zeros & TOP_BIT ? MAP_ROTATED : MAP_PLAIN;
    if (out->map == MAP_ROTATED) {
        /* With the sign as the lowest bit, small values of either sign are neighbours. */
        for (size_t at = 0; at < count; at += PER_VECTOR) {
            Vector x = load(values + at);
            store(keys + at, shift_down(x + x, shift, false) | x >> (BITS - 1));
        }
    } else {
        const Lane flip = IS_SIGNED ? TOP_BIT : 0; /* to shift the sign in */
        for (size_t at = 0; at < count; at += PER_VECTOR)
            store(keys + at,
                  shift_down(load(values + at) ^ flip, shift, false) - (Lane)(flip >> shift));
    }
}

#if !IS_HALF
/* Gives each patch the key before it, so that it costs no bits. */
static void close_gaps(keyed *out) {
    Lane *keys = keys_of(out);
    size_t first = 0;
    while (out->patches[first / MASK] >> first % MASK & 1)
        first++;
    keys[-1] = keys[first];
    for (size_t word = 0; word < out->groups * GROUP / MASK; word++) {
        for (uint32_t mask = out->patches[word]; mask; mask &= mask - 1) {
            const size_t at = word * MASK + (size_t)__builtin_ctz(mask);
            keys[at] = (keys + at)[-1];
            if (IS_FLOAT)
                out->corrections[at] = 0;
        }
    }
}

BALE_INLINE size_t most_patches(const elements *run) { return run->groups * MAX_PATCHES / GROUPS; }

static void try_lattice(keyed *out, const elements *run, const bale_lattice *lattice) {
    out->groups = run->groups;
    out->patch_count = to_keys(keys_of(out), out->corrections, out->patches, run->values,
                               run->groups * GROUP, lattice, most_patches(run));
}

/* Whether the first few patches are all one value: a fill value, perhaps, or -0.0. */
static bool patches_repeat(Lane *value, const keyed *out, const elements *run) {
    const size_t enough = (size_t)bale_min((int64_t)out->patch_count, 12);
    size_t seen = 0, same = 0;
    for (size_t word = 0; seen < enough; word++) {
        for (uint32_t mask = out->patches[word]; mask && seen < enough; mask &= mask - 1) {
            const Lane x = run->values[word * MASK + (size_t)__builtin_ctz(mask)];
            *value = seen++ ? *value : x;
            same += x == *value;
        }
    }
    return same > enough * 2 / 3;
}

/* False if too many values are not on the lattice. It may give holes to a run that has none. */
static bool map_lattice(keyed *out, source *run, const bale_lattice *lattice) {
    try_lattice(out, &run->coded, lattice);
    Lane stray = 0;
    if (out->patch_count > most_patches(&run->coded) / 8 && !run->hole_count &&
        patches_repeat(&stray, out, &run->coded)) {
        cut_holes(run, stray, 1);
        try_lattice(out, &run->coded, lattice);
        if (out->patch_count > most_patches(&run->coded)) {
            keep_all(run);
            return false;
        }
    }
    if (out->patch_count > most_patches(&run->coded))
        return false;
    out->map = MAP_LATTICE;
    out->lattice = *lattice;
    out->is_signed = IS_SIGNED || IS_FLOAT;
    if (out->patch_count)
        close_gaps(out);
    return true;
}
#endif

#endif
