/* Which chunks of one version the next one keeps, and where. */
#ifndef BALE_ARRAY_REMAP_H
#define BALE_ARRAY_REMAP_H

#include "array/layout.h"
#include "base/util.h"

/* Along `axis`, `shift` chunks of zeros come in before the chunk `position`; or, if it is negative,
 * that many go from there on. Beyond that, the grid grows with zeros or is cut. */
typedef struct bale_remap {
    const bale_layout *from, *to;
    int axis;
    int64_t position, shift;
} bale_remap;

/* The old number of a new chunk; -1 for zeros. */
static inline int64_t bale_remap_chunk(const bale_remap *remap, int64_t chunk) {
    const int ndim = remap->to->ndim;
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, ndim, chunk, remap->to->chunk_grid);
    if (remap->shift && index[remap->axis] >= remap->position) {
        index[remap->axis] -= remap->shift;
        if (index[remap->axis] < remap->position)
            return -1;
    }
    for (int axis = 0; axis < ndim; axis++)
        if (index[axis] >= remap->from->chunk_grid[axis])
            return -1;
    return bale_flat_index(ndim, index, remap->from->chunk_grid);
}

/* How many of the first chunks keep their numbers, as far as that is quick to tell. */
static inline int64_t bale_remap_unmoved(const bale_remap *remap) {
    for (int axis = 1; axis < remap->to->ndim; axis++)
        if (remap->from->chunk_grid[axis] != remap->to->chunk_grid[axis])
            return 0;
    return remap->shift ? 0 : bale_min(remap->from->chunk_count, remap->to->chunk_count);
}

#endif
