/* Copying into an intermediate that suits another order of reading. This is what makes a rechunk,
 * a transposed copy or a sort across chunks take a few passes, however small the budget is. */
#ifndef BALE_PLAN_RELAYOUT_H
#define BALE_PLAN_RELAYOUT_H

#include "plan/cost.h"

#define BALE_CROSSES_BLOCKS "a later pass reads across its blocks, and would decode each"

/* Computes `part` of a node whose staged inputs have their results. The copy is cheap to read in
 * boxes of these extents, or in the node's own if `box` is null. */
bale_status bale_relayout(bale_array **copy, bale_job *job, bale_array *node, const bale_box *part,
                          const int64_t *box, bale_reason reason);

/* Reading a source in boxes of these extents. */
bale_access bale_source_access(const bale_tiling *tiling, const bale_source *source,
                               const int64_t *extents);

/* Replaces a source, and those that share its window, by such a copy. It changes `box`. */
bale_status bale_store_source(bale_job *job, bale_program *program, int source, int64_t *box,
                              bale_reason reason);

/* Replaces each source for which that pays, and then sets `changed`. Without a window, one is read
 * in boxes of the extents `tile`. */
bale_status bale_relieve_sources(bool *changed, bale_job *job, bale_program *program,
                                 const bale_tiling *tiling, const int64_t *tile);

#endif
