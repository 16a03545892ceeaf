/* Shows the tuner some of the data that is about to be written. */
#ifndef BALE_EXEC_SAMPLING_H
#define BALE_EXEC_SAMPLING_H

#include "array/writer.h"
#include "exec/job.h"

/* Settles the writer's encoding. Too little data, or too little memory, leaves that to a later
 * write. */
bale_status bale_tune_writer(bale_job *job, bale_chunk_writer *writer, bale_array *node);

#endif
