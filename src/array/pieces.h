/* Cuts a region along a regular grid, and visits only the cells that hold some of it. */
#ifndef BALE_ARRAY_PIECES_H
#define BALE_ARRAY_PIECES_H

#include "base/shape.h"
#include "base/util.h"

typedef struct bale_pieces {
    int ndim;
    const bale_region *whole;
    const int64_t *unit;
    int64_t cell[BALE_MAX_DIMS];
    int64_t done[BALE_MAX_DIMS]; /* elements of `whole` before this piece */
    bale_region part;            /* the piece, from the corner of its cell */
} bale_pieces;

static inline void bale_pieces_seek(bale_pieces *pieces, int axis, int64_t done) {
    const int64_t step = pieces->whole->step[axis], unit = pieces->unit[axis];
    const int64_t at = pieces->whole->start[axis] + done * step;
    pieces->done[axis] = done;
    pieces->cell[axis] = at / unit;
    pieces->part.start[axis] = at % unit;
    pieces->part.step[axis] = step;
    pieces->part.count[axis] =
        bale_min(pieces->whole->count[axis] - done, bale_ceil_div(unit - at % unit, step));
}

/* The region must not be empty. */
static inline void bale_pieces_first(bale_pieces *pieces, int ndim, const bale_region *whole,
                                     const int64_t *unit) {
    pieces->ndim = ndim;
    pieces->whole = whole;
    pieces->unit = unit;
    for (int axis = 0; axis < ndim; axis++)
        bale_pieces_seek(pieces, axis, 0);
}

static inline bool bale_pieces_next(bale_pieces *pieces) {
    for (int axis = pieces->ndim - 1; axis >= 0; axis--) {
        int64_t done = pieces->done[axis] + pieces->part.count[axis];
        bool more = done < pieces->whole->count[axis];
        bale_pieces_seek(pieces, axis, more ? done : 0);
        if (more)
            return true;
    }
    return false;
}

/* The piece in the coordinates of `whole`. */
static inline bale_region bale_pieces_region(const bale_pieces *pieces) {
    bale_region region = pieces->part;
    for (int axis = 0; axis < pieces->ndim; axis++)
        region.start[axis] += pieces->cell[axis] * pieces->unit[axis];
    return region;
}

/* Where this piece lies in `whole`, a span of the whole region. */
static inline bale_span bale_pieces_span(const bale_pieces *pieces, const bale_span *whole) {
    bale_span span = *whole;
    span.data += bale_offset(pieces->ndim, pieces->done, whole->strides);
    return span;
}

/* Fills the strides that `region` has in memory with the given `strides`. Returns the offset of its
 * first element, and in `last` that of its last. */
static inline int64_t bale_region_locate(int64_t *region_strides, int64_t *last, int ndim,
                                         const bale_region *region, const int64_t *strides) {
    const int64_t first = bale_offset(ndim, region->start, strides);
    *last = first;
    for (int axis = 0; axis < ndim; axis++) {
        region_strides[axis] = region->count[axis] > 1 ? region->step[axis] * strides[axis] : 0;
        *last += (region->count[axis] - 1) * region_strides[axis];
    }
    return first;
}

#endif
