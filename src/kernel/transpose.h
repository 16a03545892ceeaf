/* Transposing elements of 1, 2, 4 or 8 bytes, in squares that have a vector in each row. */
#ifndef BALE_KERNEL_TRANSPOSE_H
#define BALE_KERNEL_TRANSPOSE_H

#include <stdint.h>

#define BALE_SQUARE_BYTES 16 /* of a row */

/* Elements that are contiguous on one side of a copy. On the other they are a matrix of `outer`
 * rows and `inner` columns, with these strides. So an axis too short for a square can go on in the
 * next: from a shape of (3, 73, 144) to its reverse, 73 * 3 elements are contiguous in the target.
 */
typedef struct bale_line {
    int64_t outer, outer_stride, inner, inner_stride;
} bale_line;

/* `down` is contiguous in the source, and `across` in the target. Neither is shorter than a square.
 */
void bale_transpose_lines(uint8_t *to, const uint8_t *from, const bale_line *down,
                          const bale_line *across, int item_size);

#endif
