/* Copying into an intermediate that suits another order of reading. This is what makes a rechunk,
 * a transposed copy or a sort across chunks take a few passes, however small the budget is. */
#ifndef BALE_PLAN_RELAYOUT_H
#define BALE_PLAN_RELAYOUT_H

#include "exec/pass.h"

/* A copy costs about as much as decoding this many times. */
#define BALE_WORTH_A_COPY 4.5

/* Computes `part` of a node whose staged inputs have their results. The copy is cheap to read in
 * boxes of these extents, or in the node's own if `box` is null. */
bale_status bale_relayout(bale_array **copy, bale_job *job, bale_array *node, const bale_box *part,
                          const int64_t *box, bale_reason reason);

/* Whether a copy costs less than reading the source in boxes of these extents. */
bool bale_needs_relayout(const bale_tiling *tiling, const bale_source *source,
                         const int64_t *extents);

/* Replaces each source that needs it by such a copy, and then sets `changed`. */
bale_status bale_relieve_sources(bool *changed, bale_job *job, bale_program *program,
                                 const bale_tiling *tiling);

#endif
