/* Spares a reduction the elements that its result cannot depend on.
 *
 * Pruning by ranges: a run of pack records its lowest and its highest element. If the program keeps
 * the order of values, as `-a` and `a > 3` do, then `max` and its kin run it on those two alone.
 *
 * Early exit: `(a > 3).any()` ends its pass at the first segment that has a true element. */
#ifndef BALE_PLAN_REWRITE_PRUNING_H
#define BALE_PLAN_REWRITE_PRUNING_H

#include "exec/sinks.h"

/* For a sink that has its segments. */
void bale_prune_reduction(bale_reduce_sink *sink);

#endif
