/* Room for a staged result: in memory while the budget has some, and otherwise in a spill file. */
#ifndef BALE_EXEC_INTERMEDIATE_H
#define BALE_EXEC_INTERMEDIATE_H

#include "exec/job.h"

/* Gives one array for each of `count` shapes of equal size. They share their elements, which lie in
 * C order. Release them even if this fails. */
bale_status bale_intermediate_new(bale_array **arrays, const bale_job *job, const bale_dtype *dtype,
                                  const bale_extents *shapes, int count);

#endif
