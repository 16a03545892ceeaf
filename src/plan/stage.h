/* Plans the steps of a schedule. Those that can share a pass do. */
#ifndef BALE_PLAN_STAGE_H
#define BALE_PLAN_STAGE_H

#include "exec/job.h"
#include "exec/output.h"

/* Plans all staged steps of the job's schedule, and then the outputs, which are among its
 * roots. */
bale_status bale_plan_steps(bale_job *job, const bale_output *outputs, int count);

/* Gives a stored array with the needed box of a graph that an operation has built on its inputs. It
 * must need no more of them than the operation has said. */
bale_status bale_stage_graph(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed);

#endif
