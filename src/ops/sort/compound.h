/* Ordering complex numbers, text and records, whose keys are strings of bytes. */
#ifndef BALE_OPS_SORT_COMPOUND_H
#define BALE_OPS_SORT_COMPOUND_H

#include "graph/convert.h"

static inline bool bale_is_compound(const bale_dtype *dtype) {
    return dtype->kind == 'c' || bale_is_opaque(dtype);
}

/* A 1-D array that is not empty, in the order of the first `key_size` bytes of its elements. */
bale_array *bale_build_sort_bytes(bale_builder *in, bale_array *array, int key_size);

/* These are stable, as that is, and the array is not empty. */
bale_array *bale_build_compound_argsort(bale_builder *in, bale_array *array, int axis,
                                        bool descending);
bale_array *bale_build_compound_sort(bale_builder *in, bale_array *array, int axis,
                                     bool descending);

/* Replaces two arrays of one dtype by int64 numbers that compare as their elements do. It computes
 * now. */
void bale_build_common_ranks(bale_builder *in, bale_array *both[2]);

/* These two keep the axes, along which the array is not empty. The first gives the least or the
 * greatest string, or its first place. */
bale_array *bale_build_text_extreme(bale_builder *in, bale_array *array, bale_axes axes,
                                    bool greatest, bool place);
bale_array *bale_build_complex_median(bale_builder *in, bale_array *array, bale_axes axes);

#endif
