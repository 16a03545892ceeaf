/* Plans a blocking operator. An operation fills in its state on the stack, which then moves into
 * the plan. So the state must not point into itself until it runs. */
#ifndef BALE_PLAN_BLOCKING_H
#define BALE_PLAN_BLOCKING_H

#include "exec/blocking.h"
#include "plan/input.h"
#include "plan/pass.h"
#include "plan/planner.h"

/* Moves `size` bytes of state, with the inputs, into a new pass for `bale_plan_pass`. That visits
 * what `part` has of each cell of a grid with these extents. */
bale_status bale_blocking_make(bale_pass **pass, bale_blocking *blocking, size_t size, int ndim,
                               const bale_box *part, const int64_t *extents);

/* The same, and adds it to the plan. */
bale_status bale_plan_blocking(bale_blocking *blocking, size_t size, int ndim, const bale_box *part,
                               const int64_t *extents);

/* Frees the inputs, unless they have moved. Returns `status`. */
bale_status bale_blocking_end(bale_blocking *blocking, bale_status status);

#endif
