/* Shows the tuner some of the data that is about to be written. */
#ifndef BALE_PLAN_SAMPLING_H
#define BALE_PLAN_SAMPLING_H

#include "array/writer.h"
#include "exec/job.h"

/* Adds a pass that chooses the writer's encoding. Too little data, or too little memory, leaves
 * that to a later write. */
bale_status bale_plan_tuning(bale_job *job, bale_chunk_writer *writer, bale_array *node);

#endif
