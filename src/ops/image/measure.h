/* SciPy's measurements of labelled regions. */
#ifndef BALE_OPS_IMAGE_MEASURE_H
#define BALE_OPS_IMAGE_MEASURE_H

#include "graph/arrange.h"

/* For each label from 1 to `count` and each axis, the start and the stop of its bounding box. Both
 * are 0 for a label that does not occur. With a `count` below 1, it finds the greatest label now.
 */
bale_array *bale_build_bounding_boxes(bale_builder *in, bale_array *labels, int64_t count);

/* What is measured: without labels all elements, without an index those with a positive label, and
 * otherwise those of each label in the index. The results have the shape of that. */
typedef struct bale_measured {
    bale_array *values, *labels, *index;
} bale_measured;

/* `name` is "sum", "mean", "var", "std", "min" or "max". */
bale_array *bale_build_measure(bale_builder *in, const char *name, bale_measured what);

/* It has one more axis, with a coordinate for each of the values' axes. */
bale_array *bale_build_centres(bale_builder *in, bale_measured what);

#endif
