/* Ordering complex numbers and records, which have no key: by one part after another. */
#ifndef BALE_OPS_COMPOUND_H
#define BALE_OPS_COMPOUND_H

#include "graph/convert.h"

static inline bool bale_is_compound(const bale_dtype *dtype) {
    return dtype->kind == 'c' || dtype->fields;
}

/* These are stable, and the array is not empty. */
bale_array *bale_build_compound_argsort(bale_builder *in, bale_array *array, int axis,
                                        bool descending);
bale_array *bale_build_compound_sort(bale_builder *in, bale_array *array, int axis,
                                     bool descending);

/* Replaces two arrays of one dtype by int64 numbers that compare as their elements do. It computes
 * now. */
void bale_build_common_ranks(bale_builder *in, bale_array *both[2]);

/* The median of complex numbers. The result keeps the axes, along which the array is not empty. */
bale_array *bale_build_complex_median(bale_builder *in, bale_array *array, bale_axes axes);

#endif
