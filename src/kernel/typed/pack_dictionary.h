/* Dictionaries, for fields of a few distinct values that lie on no lattice: classes with arbitrary
 * codes, or a sensor's bytes after a table or a logarithm. A key is a value's rank among them, so
 * that a smooth field has smooth keys. With the entries 0.1 0.4 2.5, the values 0.4 2.5 0.4 0.1
 * have the keys 1 2 1 0.
 *
 * The encoder sees one run at a time, so a dictionary grows. New values are patches at first. When
 * a run has many, they join the entries, and its record lists all of those again. */
#ifndef BALE_KERNEL_TYPED_PACK_DICTIONARY_H
#define BALE_KERNEL_TYPED_PACK_DICTIONARY_H

#include "kernel/pack_habit.h"
#include "kernel/typed/pack_keys.h"

enum { MOST_NEW_VALUES = 12 };

BALE_INLINE size_t hash_of(Lane x) { return x * UINT64_C(0x9E3779B97F4A7C15) >> 52; }

/* An unsigned number that sorts as the element does. */
BALE_INLINE Lane order_of(Lane x) {
#if IS_ANY_FLOAT
    return x & TOP_BIT ? (Lane)~x : x ^ TOP_BIT;
#else
    return IS_SIGNED ? x ^ TOP_BIT : x;
#endif
}

/* How many entries are less than `x`. */
BALE_INLINE size_t rank_of(const bale_dictionary *dictionary, Lane x) {
    const Lane *entries = (const Lane *)dictionary->entries;
    size_t low = 0;
    for (size_t left = dictionary->count; left > 0; left /= 2)
        low += order_of(entries[low + left / 2]) < order_of(x) ? left - left / 2 : 0;
    return low;
}

BALE_INLINE bool has_entry(const bale_dictionary *dictionary, size_t rank, Lane x) {
    return rank < dictionary->count && ((const Lane *)dictionary->entries)[rank] == x;
}

/* Adds a run's values. If they do not fit, it is left empty. */
static bool grow(bale_dictionary *dictionary, const elements *run) {
    Lane *entries = (Lane *)dictionary->entries;
    for (size_t at = 0; at < run->groups * GROUP; at++) {
        const Lane x = run->values[at];
        if (at && x == run->values[at - 1])
            continue;
        const size_t rank = rank_of(dictionary, x);
        if (has_entry(dictionary, rank, x))
            continue;
        if (dictionary->count == BALE_PACK_MAX_ENTRIES) {
            dictionary->count = 0;
            return false;
        }
        memmove(entries + rank + 1, entries + rank, (dictionary->count++ - rank) * sizeof(Lane));
        entries[rank] = x;
    }
    memset(dictionary->ranks, 0, sizeof dictionary->ranks);
    for (size_t rank = 0; rank < dictionary->count; rank++)
        dictionary->ranks[hash_of(entries[rank])] = (uint8_t)rank;
    return true;
}

/* False if too many values are new. */
static bool map_dictionary(keyed *out, const elements *run, const bale_dictionary *dictionary) {
    const Lane *entries = (const Lane *)dictionary->entries, *values = run->values;
    Lane *keys = keys_of(out);
    size_t missed = 0;
    for (size_t word = 0; word < run->groups * GROUP / MASK; word++) {
        uint32_t misses = 0;
        for (unsigned i = 0; i < MASK; i++, keys++, values++) {
            const Lane x = *values;
            size_t rank = dictionary->ranks[hash_of(x)];
            if (__builtin_expect(entries[rank] != x, false)) {
                rank = rank_of(dictionary, x);
                misses |= (uint32_t)!has_entry(dictionary, rank, x) << i;
            }
            *keys = (Lane)rank;
        }
        out->patches[word] = misses;
        missed += (size_t)__builtin_popcount(misses);
        if (missed > MOST_NEW_VALUES)
            return false;
    }
    out->groups = run->groups;
    out->map = MAP_DICTIONARY;
    out->is_signed = false;
    out->patch_count = missed;
    return true;
}

/* A quick test of a run that has other keys: some values repeat, and those keys leave gaps. */
static bool may_have_few_values(keyed *run) {
    enum { SAMPLES = 64 };
    const Lane *keys = keys_of(run);
    const size_t step = run->groups * GROUP / SAMPLES;
    uint16_t seen[256] = {0};
    int repeats = 0, dense = 0;
    for (size_t i = 0, at = 0; step > 1 && i < SAMPLES; i++, at += step) {
        uint16_t *earlier = &seen[hash_of(keys[at]) % 256];
        repeats += at && keys[*earlier] == keys[at];
        *earlier = (uint16_t)at;
        dense += (Lane)(keys[at + 1] - keys[at] + 2) <= 4 && keys[at + 1] != keys[at];
    }
    return repeats >= 5 && dense < 3;
}

#endif
