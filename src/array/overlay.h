/* A write-back buffer as a version: a chunked array with some boxes of plain elements laid over it.
 *
 * Writing one row of a block means decoding and encoding all of the block. So a loop over rows puts
 * its rows in an overlay, and the blocks are encoded once it has left them. Each write gives a new
 * overlay that shares the earlier boxes, so snapshots and rollbacks work as for any version:
 *
 *     a[7] = x    overlay 1: base, row 7
 *     a[8] = y    overlay 2: base, row 8 -> row 7
 *
 * A file never has one: a commit to it first settles the overlay, or writes its box in place. */
#ifndef BALE_ARRAY_OVERLAY_H
#define BALE_ARRAY_OVERLAY_H

#include "array/array.h"

/* The new elements of one write. */
typedef struct bale_overlay_box bale_overlay_box;

/* Replaces `*version`, an overlay, by a version of its base's kind that has the same elements. It
 * takes the transaction in which the overlay was made. */
typedef bale_status bale_overlay_settler(bale_array **version, bale_error *error);

typedef struct bale_overlay {
    bale_array array;
    bale_array *base;
    bale_overlay_settler *settle;
    bale_overlay_box *newest;
    bale_box bounds;          /* of all boxes */
    int64_t box_count, items; /* likewise */
} bale_overlay;

extern const bale_kind bale_overlay_kind;

static inline const bale_overlay *bale_as_overlay(const bale_array *array) {
    return array->kind == &bale_overlay_kind ? (const bale_overlay *)array : NULL;
}

/* The base of an overlay, and any other array itself. */
static inline bale_array *bale_beneath_overlay(const bale_array *array) {
    return bale_as_overlay(array) ? array->inputs[0] : (bale_array *)array;
}

/* Lays a box over `below`, which is chunked or an overlay. The caller then fills `*data` in C
 * order. `held` bytes of the budget are dropped with the box, or at once if this fails. */
bale_status bale_overlay_new(bale_array **overlay, void **data, bale_array *below,
                             const bale_box *box, int64_t held, bale_overlay_settler *settle,
                             bale_error *error);

/* The elements of the newest box, in C order. */
const void *bale_overlay_newest(const bale_overlay *overlay);

/* Leaves any other version, or none, as it is. */
static inline bale_status bale_overlay_settle(bale_array **version, bale_error *error) {
    const bale_overlay *overlay = *version ? bale_as_overlay(*version) : NULL;
    return overlay ? overlay->settle(version, error) : BALE_OK;
}

#endif
