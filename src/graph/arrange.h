/* The views that only rearrange axes. They take any array whose `shape` is its present one, so not
 * a variable itself, and axes that are already checked. */
#ifndef BALE_GRAPH_ARRANGE_H
#define BALE_GRAPH_ARRANGE_H

#include "graph/builder.h"

/* False after a failure, or if an array cannot have that many axes. */
bool bale_build_allows(bale_builder *in, int64_t ndim);

bale_array *bale_build_view(bale_builder *in, bale_array *array, const bale_extents *shape,
                            const bale_map *map);

/* A view of all of any array, variables too, in its present shape. */
bale_array *bale_build_pinned(bale_builder *in, bale_array *array);

/* Axis `i` of the result is axis `order[i]` of the array. */
bale_array *bale_build_permute(bale_builder *in, bale_array *array, const int *order);

/* Moves `axes` together so that the first of them is at `to`. All keep their order. */
bale_array *bale_build_move(bale_builder *in, bale_array *array, bale_axes axes, int to);

/* Drops `axes`, taking index 0 on each. */
bale_array *bale_build_squeeze(bale_builder *in, bale_array *array, bale_axes axes);

/* Adds axes of length 1, which are `axes` of the result. */
bale_array *bale_build_expand(bale_builder *in, bale_array *array, bale_axes axes);

/* Puts the array's axes from `first` on among `ndim` axes. */
bale_array *bale_build_align(bale_builder *in, bale_array *array, int first, int ndim);

bale_array *bale_build_flip(bale_builder *in, bale_array *array, bale_axes axes);
bale_array *bale_build_broadcast(bale_builder *in, bale_array *array, const bale_extents *shape);
bale_array *bale_build_box(bale_builder *in, bale_array *array, const bale_box *box);

/* A broadcast view that is read-only. */
bale_array *bale_build_repeated_view(bale_builder *in, bale_array *array,
                                     const bale_extents *shape);

/* `start:stop` along one axis, by Python's rules. */
bale_array *bale_build_range(bale_builder *in, bale_array *array, int axis, int64_t start,
                             int64_t stop);

/* The first element, all over `shape`. */
bale_array *bale_build_spread(bale_builder *in, bale_array *array, const bale_extents *shape);

#endif
