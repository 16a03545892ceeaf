/* Which elements a box with a halo holds, and reading them. */
#ifndef BALE_OPS_BLOCKS_HALO_H
#define BALE_OPS_BLOCKS_HALO_H

#include "plan/input.h"

#include <bale/blocks.h>

/* The smallest box of the array that has every element of `box` and of its halo. */
bale_box bale_halo_sources(const bale_box *box, const bale_halo *halo, const bale_extents *shape);

/* The halo of one box, which with BALE_BOUNDARY_NONE ends where the array does. */
void bale_halo_within(bale_halo *own, const bale_halo *halo, const bale_box *box,
                      const bale_extents *shape);

/* The lengths of a box with its halo. Returns their product. */
int64_t bale_halo_extents(int64_t *extents, int ndim, const int64_t *count, const bale_halo *halo);

/* Fills `data` with the box and its halo, in C order. `fill` is one element. */
bale_status bale_halo_read(void *data, bale_cursor *cursor, const bale_op_input *input,
                           const bale_box *box, const bale_halo *halo, const void *fill,
                           bale_error *error);

#endif
