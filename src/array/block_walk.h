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
        int32_t step; /* 1; or -1, and then `first` lies beyond `last` */
    } of[BALE_MAX_DIMS];
} bale_block_walk;

/* The region must not be empty. */
void bale_block_walk_start(bale_block_walk *walk, const bale_layout *layout,
                           const bale_region *region);

/* Starts again, and goes backward along each axis on which this block is nearer to the end. */
void bale_block_walk_orient(bale_block_walk *walk, int64_t chunk, int64_t block);

/* Whether the present block is one that the region touches, or steps over. */
bool bale_block_walk_is_within(const bale_block_walk *walk);

/* To any block of the array. */
void bale_block_walk_seek(bale_block_walk *walk, int64_t chunk, int64_t block);

void bale_block_walk_next(bale_block_walk *walk);

#endif
