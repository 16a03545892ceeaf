/* Readies an operator's inputs. The operator says how it will read each, and the cost model decides
 * whether that is stored first. Afterwards the input's traits may differ. */
#ifndef BALE_PLAN_INPUT_H
#define BALE_PLAN_INPUT_H

#include "exec/input.h"
#include "plan/cost.h"

/* Nothing outside `part` will be read. Free its program even if this fails. */
bale_status bale_op_input_make(bale_op_input *input, bale_job *job, bale_array *node,
                               const bale_box *part);

/* It will be read once, in boxes of these extents, or of whole units if that is null. */
bale_status bale_op_input_arrange(bale_op_input *input, const int64_t *box);

/* The same for work that streams through it. Gives the extents of a step, within `limit`. */
bale_status bale_op_input_step(int64_t *step, bale_op_input *input, const int64_t *limit);

/* For any other way of reading. `why` completes "because" in `explain`, before "3 times". */
bale_status bale_op_input_declare(bale_op_input *input, const bale_access *access, const char *why,
                                  const int64_t *box);

/* The start of such an access: all of it so many `times`, or once in boxes. */
bale_access bale_op_input_access(const bale_op_input *input, double times);
bale_access bale_op_input_in_boxes(const bale_op_input *input, const int64_t *box);

/* Whatever it costs: computes the program's part into an intermediate that suits `box`, which may
 * be null, and leaves a program that only reads that. */
bale_status bale_store_program(bale_job *job, bale_program *program, const int64_t *box,
                               bale_reason reason);

#endif
