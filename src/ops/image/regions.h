/* The connected regions of a mask, and distances within them. */
#ifndef BALE_OPS_IMAGE_REGIONS_H
#define BALE_OPS_IMAGE_REGIONS_H

#include "graph/arrange.h"

/* In the next two, `structure` tells which elements are neighbours. It has the mask's axes, of odd
 * lengths, and must be symmetric. Null stands for those that share a face along one of `axes`. Both
 * read the mask now, and once. */

/* Numbers the connected components from 1, in the C order of their first elements. The result is
 * int32 or, for 2**31 - 2 elements or more, int64. */
bale_array *bale_build_components(bale_builder *in, int64_t *count, bale_array *mask,
                                  bale_array *structure, bale_axes axes);

/* True but where a path of false elements leads out of the array. */
bale_array *bale_build_fill_holes(bale_builder *in, bale_array *mask, bale_array *structure,
                                  bale_axes axes);

/* The feature transform: for each axis, the index of the nearest false element. Where there is
 * none, they are -1, 0, 0... `sampling` has the spacing along each axis. */
void bale_build_nearest(bale_builder *in, bale_array **indices, bale_array *mask,
                        const double *sampling);

/* The Euclidean distance from each element to the one at `indices`. */
bale_array *bale_build_distances(bale_builder *in, bale_array *const *indices, int ndim,
                                 const double *sampling);

#endif
