/* What sorting short slices and long ones share. */
#ifndef BALE_OPS_SORT_SORT_H
#define BALE_OPS_SORT_SORT_H

#include "ops/sort/slices.h"

/* Its first input has keys. It gives them in order; or their former places; or, if there is a
 * second input, which is 1-D, that one's elements in their order. */
typedef struct bale_sort_node {
    bale_array array;
    int axis;
    bool carries; /* it gives something other than the keys */
    /* Unless this is 0, the keys are byte strings, ordered by this many of their first bytes. */
    int compared;
} bale_sort_node;

/* For slices that are begun, but are too long to plan or have byte strings. */
bale_status bale_external_sort(bale_array **result, bale_slices *slices,
                               const bale_sort_node *node);

/* Sorts `count` keys. With `carried`, that gets the elements of `given` in their order; or if that
 * is null, each key's former place plus `offset`. `scratch` has 8 bytes and a key for each. */
typedef struct bale_sorting {
    const bale_key_kernels *kernels;
    void *keys, *scratch, *carried;
    const void *given;
    int key_size, item_size, compared;
} bale_sorting;

void bale_sort_keys(const bale_sorting *sorting, int64_t count, int64_t offset);

/* Byte strings carry nothing, and use the kernels of uint64. `scratch` has a key and this many
 * bytes for each, and the sorted keys are given in it. */
enum { BALE_BYTE_KEY_OVERHEAD = 8 + 16 + 3 * 4 + 6 };
const void *bale_sort_byte_keys(const bale_sorting *sorting, int64_t count);

/* How many of the sorted `keys` are less than `key`, or with `inclusive` not greater. */
int64_t bale_search_byte_keys(const bale_sorting *sorting, const uint8_t *keys, int64_t count,
                              const uint8_t *key, bool inclusive);

#endif
