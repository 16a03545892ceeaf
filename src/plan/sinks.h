/* Sets up the passes that compute a fused expression into something. Each is for `bale_plan_pass`,
 * which must get it even after a failure. */
#ifndef BALE_PLAN_SINKS_H
#define BALE_PLAN_SINKS_H

#include "exec/sinks.h"
#include "plan/pass.h"

/* The target has the root's shape and dtype, and takes boxes. */
bale_status bale_sink_write(bale_pass **pass, bale_job *job, bale_array *root, bale_array *target);

/* `root` is null for patches. `constant` is its value if it has only one. */
bale_status bale_sink_encode(bale_pass **pass, bale_job *job, bale_array *root,
                             const bale_output *output, const void *constant);

/* Computes at least the `needed` box of the reduction. */
bale_status bale_sink_reduce(bale_pass **pass, bale_job *job, const bale_reduction *reduction,
                             const bale_box *needed);

/* That needs a target, which may lack the reduced axes. If it is null, it becomes an intermediate.
 */
bale_status bale_reduce_into(bale_pass *pass, bale_array **target);

#endif
