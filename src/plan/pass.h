/* Fits a pass to the budget: chooses its tasks, its windows and its number of workers. */
#ifndef BALE_PLAN_PASS_H
#define BALE_PLAN_PASS_H

#include "exec/pass.h"

/* Where it can, a pass has this many tasks for each worker, so that all end together. */
enum { BALE_TASKS_PER_THREAD = 8 };

/* Takes over the pass, which may be null. If `status` is BALE_OK, adds it to the plan, after any
 * copies of its sources that it needs. */
bale_status bale_plan_pass(bale_pass *pass, bale_status status);

/* The memory that it takes on one thread. */
int64_t bale_pass_least(bale_pass *pass);

/* Sizes tasks where no result depends on their size. `bytes` is what the sink holds for each
 * element of a task. */
void bale_pass_size_tasks(bale_pass *pass, bale_axes axes, int64_t most, int64_t bytes);

/* What each worker may take besides, to write to temporary files. It limits their number, but the
 * budget's slack has room for the first. */
int64_t bale_pass_spill_bytes(const bale_pass *pass);

#endif
