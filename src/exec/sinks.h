/* The passes that compute a program into something. Those that are made are run with
 * `bale_pass_run` or `bale_run_together`, and then freed with `bale_free`. */
#ifndef BALE_EXEC_SINKS_H
#define BALE_EXEC_SINKS_H

#include "exec/exec.h"
#include "exec/pass.h"

/* Runs at once. The target has the program's shape and dtype, and takes boxes. */
bale_status bale_pass_write(bale_job *job, bale_program *program, bale_array *target);

/* `constant` is the program's value if it has only one. */
bale_status bale_sink_encode(bale_pass **pass, bale_job *job, bale_program *program,
                             const bale_output *output, const void *constant);

/* Computes at least the `needed` box of the reduction, whose input the program is. */
bale_status bale_sink_reduce(bale_pass **pass, bale_job *job, bale_program *program,
                             const bale_reduction *reduction, const bale_box *needed);

/* Before it runs. The target may lack the reduced axes. If it is null, it becomes an intermediate.
 */
bale_status bale_reduce_into(bale_pass *pass, bale_array **target);

#endif
