/* Running the steps of a schedule. Those that can share a pass do. */
#ifndef BALE_EXEC_STAGE_H
#define BALE_EXEC_STAGE_H

#include "exec/exec.h"
#include "exec/job.h"

/* Runs all staged steps of the job's schedule, and then writes the outputs, which are among its
 * roots. */
bale_status bale_run_steps(bale_job *job, const bale_output *outputs, int count);

/* Gives a stored array with the needed box of a node whose staged inputs have their results. */
bale_status bale_stage(bale_array **result, bale_job *job, bale_array *node,
                       const bale_box *needed);

/* The same for a graph that an operation has built on its inputs. It must need no more of them than
 * the operation has said. */
bale_status bale_stage_graph(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed);

#endif
