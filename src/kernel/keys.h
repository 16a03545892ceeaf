/* All ordering is done on keys: unsigned integers in the order of the values that they stand for,
 * of 8 bytes for 8-byte types and of 4 for the rest. NaNs come last.
 *
 * A value's `key` can be turned back into its very bits. Its `rank` is the same but for floats,
 * where both zeros have one and all NaNs another. */
#ifndef BALE_KERNEL_KEYS_H
#define BALE_KERNEL_KEYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many NaNs of each sign a float of `size` bytes has, and the key of its infinity. */
#define BALE_KEY_NANS(size) ((UINT64_C(1) << ((size) == 4 ? 23 : 52)) - 1)
#define BALE_KEY_INFINITY(size) ((UINT64_MAX >> (64 - 8 * (size))) - 2 * BALE_KEY_NANS(size))

/* The most keys that one call takes. */
#define BALE_MAX_KEYS (INT64_C(1) << 30)

/* A step of a search for keys by their leading digits. */
typedef struct bale_digits {
    const uint64_t *prefixes; /* ascending: the bits above the digit that are of interest */
    size_t prefix_count;
    int shift, bits; /* the digit lies above `shift` bits */
} bale_digits;

typedef struct bale_key_kernels {
    /* Stable. Unless `order` is null, it gets the former place of each key. `scratch` has room for
     * as many keys, and then as many places. */
    void (*sort)(void *keys, uint32_t *order, size_t count, void *scratch);
    /* The key that sorting would put at `place`. `scratch` has room for as many keys. */
    uint64_t (*select)(const void *keys, size_t count, size_t place, void *scratch);
    size_t (*count_up_to)(const void *keys, size_t count, uint64_t limit);
    /* The least key above `limit`; there must be one. */
    uint64_t (*least_above)(const void *keys, size_t count, uint64_t limit);
    /* For each query, how many of the sorted keys are less, or with `right` not greater. */
    void (*search)(int64_t *found, const void *queries, size_t count, const void *sorted,
                   size_t length, bool right);
    /* Optional: `bale_keep_chosen` for any elements of the keys' size. */
    size_t (*keep)(void *keys, const uint8_t *mask, size_t count);
    /* For keys of 8 bytes: the places in `mask` that are not zero, counted from `first`. Returns
     * how many there are; `found` has room for `count`. */
    size_t (*positions)(void *found, const uint8_t *mask, size_t count, uint64_t first);
    /* Counts the keys by prefix and digit, into a row of `counts` for each prefix. */
    void (*tally)(int64_t *counts, const void *keys, size_t count, const bale_digits *digits);
} bale_key_kernels;

#endif
