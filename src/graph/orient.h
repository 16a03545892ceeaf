/* The order in which an array's elements lie in what it is computed from. Work that can take any
 * order takes that one, and so reads a transposed or reversed view as fast as its base. */
#ifndef BALE_GRAPH_ORIENT_H
#define BALE_GRAPH_ORIENT_H

#include "graph/arrange.h"

typedef struct bale_orientation {
    int order[BALE_MAX_DIMS]; /* the array's axes, from the slowest to the fastest */
    bale_axes reversed;
} bale_orientation;

/* What lies beneath elementwise nodes, by way of each one's first operand that is not broadcast. */
bale_array *bale_main_operand(bale_array *node);

/* The strides of that; or those that it had before it was kept. */
void bale_formula_strides(int64_t *strides, bale_array *array);

/* False if that order is C order, or if the array is too small for it to matter. */
bool bale_find_orientation(bale_orientation *found, bale_array *array);

/* A view in that order, and the way back. */
bale_array *bale_build_oriented(bale_builder *in, bale_array *array, const bale_orientation *way);
bale_array *bale_build_unoriented(bale_builder *in, bale_array *array, const bale_orientation *way);

/* The same elements in their base's order, for work to which no order matters. */
bale_array *bale_build_any_order(bale_builder *in, bale_array *array);

/* Where `axes` of the array are in that view. */
bale_axes bale_oriented_axes(const bale_orientation *way, int ndim, bale_axes axes);

#endif
