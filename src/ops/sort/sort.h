/* What sorting short slices and long ones share. */
#ifndef BALE_OPS_SORT_SORT_H
#define BALE_OPS_SORT_SORT_H

#include "ops/sort/slices.h"

/* Its first input has keys. It gives them in order; or their former places; or, if there is a
 * second input, which is 1-D, that one's elements in their order. */
typedef struct bale_sort {
    bale_array array;
    int axis;
    bool carries; /* it gives something other than the keys */
} bale_sort;

/* For slices that are begun, but too long to plan. */
bale_status bale_sort_long_slices(bale_array **result, bale_slices *slices, const bale_sort *node);

/* Sorts `count` keys. With `carried`, that gets the elements of `given` in their order; or if that
 * is null, each key's former place plus `offset`. `scratch` has 8 bytes and a key for each. */
typedef struct bale_sorting {
    const bale_key_kernels *kernels;
    void *keys, *scratch, *carried;
    const void *given;
    int key_size, item_size;
} bale_sorting;

void bale_sort_keys(const bale_sorting *sorting, int64_t count, int64_t offset);

#endif
