/* Moving elements between any two strided layouts. */
#ifndef BALE_KERNEL_COPY_H
#define BALE_KERNEL_COPY_H

#include "base/shape.h"

/* Copies a box of `count` elements, reversing the bytes of each if `swap`. Nothing need be
 * aligned, and source strides may be zero. The two must not overlap. */
void bale_copy_span(const bale_span *to, const bale_span *from, int ndim, const int64_t *count,
                    int item_size, bool swap);

#endif
