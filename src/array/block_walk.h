/* Goes through the blocks that a region touches, in the order in which a read meets them: chunk by
 * chunk, and block by block within each. A reader copies one to see what comes next. */
#ifndef BALE_ARRAY_BLOCK_WALK_H
#define BALE_ARRAY_BLOCK_WALK_H

#include "array/layout.h"

typedef struct bale_block_walk {
    const bale_layout *layout;
    int64_t chunk, block; /* the numbers of the present one; `chunk` is -1 after the last */
    bool gapped;          /* the region steps over blocks, so there is never a next one */
    struct bale_walk_axis {
        struct {
            int32_t chunk, block;
        } first, last, at;
    } of[BALE_MAX_DIMS];
} bale_block_walk;

/* The region must not be empty. */
void bale_block_walk_start(bale_block_walk *walk, const bale_layout *layout,
                           const bale_region *region);

/* To any block of the array. */
void bale_block_walk_seek(bale_block_walk *walk, int64_t chunk, int64_t block);

void bale_block_walk_next(bale_block_walk *walk);

#endif
