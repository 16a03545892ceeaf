/* Readies an operator's inputs for the way that it will read them. */
#ifndef BALE_PLAN_INPUT_H
#define BALE_PLAN_INPUT_H

#include "exec/input.h"

/* Nothing outside `part` will be read. Free its program even if this fails. */
bale_status bale_op_input_make(bale_op_input *input, bale_job *job, bale_array *node,
                               const bale_box *part);

/* Readies it to be read in boxes of these extents, or of whole units if that is null. Where that
 * would decode the same blocks again and again, this first copies them into another layout. */
bale_status bale_op_input_arrange(bale_op_input *input, const bale_box *part, const int64_t *box);

/* The same, but it always copies. */
bale_status bale_op_input_copy(bale_op_input *input, const bale_box *part, const int64_t *box);

/* Arranges it for work that streams through it, and gives the extents of a step within `limit`. */
bale_status bale_op_input_step(int64_t *step, bale_op_input *input, const bale_box *part,
                               const int64_t *limit);

/* Whether arranging it would copy. */
bool bale_op_input_is_wasteful(const bale_op_input *input, const bale_box *part,
                               const int64_t *box);

#endif
