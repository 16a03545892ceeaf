/* How a shape is cut into chunks, and each chunk into blocks.
 *
 * As in a b2nd file, blocks start afresh in each chunk, every block holds a whole block's worth of
 * elements in C order, and those outside the chunk or the array are padding. */
#ifndef BALE_ARRAY_LAYOUT_H
#define BALE_ARRAY_LAYOUT_H

#include "base/shape.h"

#include <bale/context.h>

#define BALE_MAX_CHUNKS (INT64_C(1) << 27)

typedef struct bale_layout {
    int ndim;
    int64_t chunk[BALE_MAX_DIMS], block[BALE_MAX_DIMS]; /* in elements */
    int64_t chunk_grid[BALE_MAX_DIMS];                  /* chunks in the array */
    int64_t block_grid[BALE_MAX_DIMS];                  /* blocks in a chunk */
    int64_t chunk_count, block_count, block_items;      /* the products of the last three */
    bool foreign; /* of another format, whose blocks need not suit a copy and have other limits */
    bool deliberate; /* it was asked for, so a copy in any format keeps it */
} bale_layout;

/* Checks the given chunks and blocks against the limits. */
bale_status bale_layout_make(bale_layout *layout, const bale_extents *shape, int item_size,
                             const bale_extents *chunks, const bale_extents *blocks,
                             bale_error *error);

/* The same, after choosing whichever of the two `storage` leaves open. If it leaves both, the
 * choice follows `model`, where that is not null. `bounds` may be null. */
bale_status bale_layout_choose(bale_layout *layout, const bale_settings *settings,
                               const bale_extents *shape, int item_size,
                               const bale_storage *storage, const bale_layout *model,
                               const bale_advice_bounds *bounds, bale_error *error);

/* The lengths must be positive, and a block must fit in a chunk. */
void bale_layout_foreign(bale_layout *layout, const bale_extents *shape, const int64_t *chunk,
                         const int64_t *block);

/* The chunks and blocks of `model`, for another shape. */
bale_status bale_layout_like(bale_layout *layout, const bale_layout *model,
                             const bale_extents *shape, int item_size, bale_error *error);

void bale_layout_export(bale_storage *storage, const bale_layout *layout);

/* The default number of elements in a block. It does not depend on the dtype, so that arrays of
 * one shape line up. */
int64_t bale_block_target(const bale_settings *settings);

/* The same, or that for `favor="size"`; and less under a small budget. */
int64_t bale_affordable_block(const bale_settings *settings, bool for_size);

/* Targets count elements of up to 8 bytes. This gives as many wider ones as take no more room. */
int64_t bale_fewer_if_wide(int64_t items, int item_size);

/* The largest box of at most `target` elements that is one contiguous stretch of `limit`, evened
 * out so that the last one is not a sliver. */
void bale_slab(int64_t *slab, int ndim, const int64_t *limit, int64_t target);

/* A box of whole units and of about `target` elements within `limit`; or a slab of one unit, if
 * that exceeds `most` elements. Returns its volume. */
int64_t bale_fit_box(int64_t *box, int ndim, const int64_t *limit, const int64_t *unit,
                     int64_t target, int64_t most);

/* The elements of the array in one chunk; with `block`, in that block of it. Both are an index per
 * axis. Returns how many there are. */
int64_t bale_layout_box(bale_region *box, const bale_layout *layout, const bale_extents *shape,
                        const int64_t *chunk, const int64_t *block);

#endif
