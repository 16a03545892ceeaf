/* Elementwise loops that take their types when they run, and so serve text and records of any size.
 * Unlike the typed loops, they touch exactly `count` elements. */
#ifndef BALE_KERNEL_ITEMS_H
#define BALE_KERNEL_ITEMS_H

#include "kernel/kernels.h"

typedef struct bale_item_form {
    const bale_dtype *out, *in[BALE_MAX_ARITY];
    int offset; /* of a part within an element, or another setting of the loop */
} bale_item_form;

/* `out` overlaps no input. */
typedef bale_status bale_item_loop(void *out, const bale_input *in, size_t count,
                                   const bale_item_form *form, bale_error *error);

/* Element `index` of an input, which may be a scalar. */
static inline const uint8_t *bale_input_item(const bale_input *in, size_t index, size_t size) {
    return (const uint8_t *)in->data + (in->step ? index * size : 0);
}

/* The bytes of each element from the offset on, as many as the result takes. */
bale_item_loop bale_extract_items;

/* The first input's elements, with the second's in them at the offset. */
bale_item_loop bale_insert_items;

/* The second input where the first is true, and else the third. */
bale_item_loop bale_choose_items;

/* Whether two inputs of one dtype have the same bytes. */
bale_item_loop bale_equal_items;

/* Times in another unit. It fails where one is out of range. */
bale_item_loop bale_rescale_times;

#endif
