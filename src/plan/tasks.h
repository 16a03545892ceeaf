/* Chooses how many tiles make a task, and which sources are read a window at a time. */
#ifndef BALE_PLAN_TASKS_H
#define BALE_PLAN_TASKS_H

#include "exec/tiling.h"

/* How many times the least possible is decoded, if the source is read in boxes of `extents`. With
 * `stable`, it depends only on the source's grid. */
double bale_waste(const bale_tiling *tiling, const bale_source *source, const int64_t *extents,
                  bool stable);

/* Grows tasks along `axes`, to at most `limit` elements, while that spares sources whose blocks do
 * not line up with the tiles from being decoded many times. With `stable`, the outcome does not
 * depend on the budget. */
void bale_tiling_align(bale_tiling *tiling, const bale_program *program, bale_axes axes,
                       int64_t limit, bool stable);

/* Where tasks are too long along `fixed` for a window to line up with the sources, windows of at
 * most `limit` elements take them stripe by stripe, and tasks grow along the later axes instead.
 * The outcome replaces `other` if it decodes much less, and has at most `kept` elements across. */
void bale_tiling_stripe(bale_tiling *other, bale_tiling tiling, const bale_program *program,
                        bale_axes fixed, int64_t limit, int64_t kept);

/* Grows tasks along `axes`, the last first, to about `target` elements. */
void bale_tiling_fill(bale_tiling *tiling, bale_axes axes, int64_t target);

/* Whether reading the source once per window is much cheaper than once per tile. */
bool bale_tiling_wants_window(const bale_tiling *tiling, const bale_source *source);

#endif
