/* What the kinds share that get any box of elements from someone else: a function, or a library. */
#ifndef BALE_ARRAY_BOXES_H
#define BALE_ARRAY_BOXES_H

#include "array/array.h"

/* The first member of such a kind's struct. */
typedef struct bale_boxes bale_boxes;
struct bale_boxes {
    bale_array array;
    bale_layout layout;
    /* Fills `buffer` in C order. The box is not empty, and lies within one block of the layout. */
    bale_status (*read)(const bale_boxes *self, void *buffer, const bale_box *box,
                        bale_error *error);
    int64_t allowance; /* what that allocates */
};

/* Makes the layout of whole `chunks`, or of slabs if that is null. */
void bale_boxes_lay_out(bale_boxes *array, const int64_t *chunks);

/* For the kind's `traits` and `open`. */
void bale_boxes_traits(bale_traits *traits, const bale_array *array);
bale_status bale_boxes_open(bale_reader **reader, const bale_array *array,
                            const bale_kernels *kernels, bale_error *error);

#endif
