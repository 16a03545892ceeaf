/* Moving elements between any two strided layouts. */
#ifndef BALE_KERNEL_COPY_H
#define BALE_KERNEL_COPY_H

#include "base/dtype.h"
#include "base/shape.h"

/* Copies a box of `count` elements, reversing the bytes of each if `swap`, which is for
 * those of at most 8. Nothing need be aligned, and source strides may be zero. The two must not
 * overlap. */
void bale_copy_span(const bale_span *to, const bale_span *from, int ndim, const int64_t *count,
                    int item_size, bool swap);

/* The same for any dtype: `swap` reverses the bytes of each of an element's words. */
void bale_copy_elements(const bale_span *to, const bale_span *from, int ndim, const int64_t *count,
                        const bale_dtype *dtype, bool swap);

/* The same along one axis, with less to set up. */
void bale_copy_line(void *to, int64_t to_stride, const void *from, int64_t from_stride,
                    int64_t count, int item_size);

/* Copies `count` elements, each between its own two offsets in bytes. */
void bale_copy_points(uint8_t *to, const int64_t *to_offsets, const uint8_t *from,
                      const int64_t *from_offsets, int64_t count, int item_size);

/* `to[i] = from[order[i]]` */
void bale_copy_ordered(void *to, const void *from, const uint32_t *order, int64_t count,
                       int item_size);

/* Moves the elements whose byte in `mask` is not zero to the front. Returns how many there are. */
int64_t bale_keep_chosen(void *items, const uint8_t *mask, int64_t count, int item_size);

#endif
