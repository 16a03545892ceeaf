/* Makes a pass fit the budget, by moving some of its work into passes before it.
 *
 * A worker needs a reader and a tile for each source, and large chunks make both large. The sum of
 * eight Zarr arrays with chunks of 5 MB takes 8 x (13 + 5) MB, and a budget of 64 MB leaves 56. The
 * first of these ways that helps is taken, until the pass fits:
 *
 *  1. Store a term: `a + b + c + d + e + f` gets a pass of its own, which may be staged in turn.
 *  2. Store the whole formula, by a pass that is free to take small tiles.
 *  3. Store a source, after which reading it takes little more than a tile.
 *
 * The pass's own tiles never change, so neither does the order of a reduction. */
#ifndef BALE_PLAN_FIT_H
#define BALE_PLAN_FIT_H

#include "plan/input.h"

#define BALE_TOO_LARGE "reading it and all else at once would take more memory than the budget has"

/* Each call plans one more copy, or clears `*stored` if none would help. The first is for a pass
 * that needs `excess` bytes too many, and the second for the inputs of a pipelined operator. */
bale_status bale_stage_pass(bool *stored, bale_pass *pass, int64_t excess);
bale_status bale_stage_input(bool *stored, bale_op_input *inputs, int count);

/* For a pass that needs `least` bytes however it is staged. */
bale_status bale_refuse_pass(const bale_pass *pass, int64_t least, int64_t room);

/* Has a pass that encodes large blocks compute each in slabs, if it does not yet. Unless this is
 * the last resort, it does so only where no staging could make room for a whole one. */
bool bale_cut_into_slabs(bale_pass *pass, int64_t room, bool last_resort);

/* What a worker computes at one time: a tile, or a slab of it. Gives the volume. */
int64_t bale_computed_extents(int64_t *extents, const bale_pass *pass);

#endif
