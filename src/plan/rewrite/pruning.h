/* Spares a pass the elements that its result cannot depend on.
 *
 * Pruning by ranges: the summaries of blocks give each source's range over a tile, and interval
 * arithmetic gives the program's (exec/pruning.h). A tile in which that is a constant, as `a > 3`
 * is in most, is neither read nor computed. A reduction also takes sums and extremes from there.
 *
 * Early exit: `(a > 3).any()` ends its pass at the first segment that has a true element. */
#ifndef BALE_PLAN_REWRITE_PRUNING_H
#define BALE_PLAN_REWRITE_PRUNING_H

#include "exec/sinks.h"

/* For a program that has just been compiled. */
void bale_prune_program(bale_program *program);

/* For a sink that has its segments. */
void bale_prune_reduction(bale_reduce_sink *sink);

/* Whether it is a reduction that, as a rule, takes whole blocks from their summaries. */
bool bale_reads_only_summaries(const bale_pass *pass);

#endif
