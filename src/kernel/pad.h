/* The part of a block that lies beyond its array. */
#ifndef BALE_KERNEL_PAD_H
#define BALE_KERNEL_PAD_H

#include "kernel/copy.h"

/* Gives `item` to all of a box of `count` elements but its corner of `valid` ones. */
static inline void bale_pad_span(const bale_span *box, int ndim, const int64_t *count,
                                 const int64_t *valid, const void *item, int item_size) {
    int64_t left[BALE_MAX_DIMS];
    memcpy(left, count, (size_t)ndim * sizeof *left);
    for (int axis = 0; axis < ndim; axis++) {
        bale_span rest = *box;
        rest.data += valid[axis] * rest.strides[axis];
        if ((left[axis] -= valid[axis]) > 0)
            bale_copy_span(&rest, &(bale_span){(uint8_t *)item}, ndim, left, item_size, false);
        left[axis] = valid[axis];
    }
}

#endif
