/* Decides which results to keep for later calls (array/kept.h), by the rent-or-buy rule.
 *
 * Each call adds to a node's rent what it would have saved had the node been kept. Once the rent is
 * as much as keeping costs, the node is stored. So laziness costs at most about twice what eager
 * work would. In `for ...: x = x * 0.5 + 1; float(x.sum())`:
 *
 *     the call for    computes again    and so
 *     x1              nothing           sums x0 * 0.5 + 1
 *     x2              x1                stores x2 and sums that; x0 and x1 go
 *     x3              nothing           sums x2 * 0.5 + 1
 *
 * That goes for the nodes that a variable holds, or a formula outside this call.
 * A result that is small beside what it reads, such as a mean, is kept at once if it is held, and
 * otherwise the second time. Nothing is kept that reads wrapped memory or a proxy. */
#ifndef BALE_PLAN_KEEP_H
#define BALE_PLAN_KEEP_H

#include "exec/job.h"
#include "plan/schedule.h"

/* Bytes: sources below this are not worth a pass to be rid of. */
#define BALE_TRIFLING (64 * BALE_KIB)

bool bale_is_keepable(const bale_array *node);

/* Sets `keeping` on steps of a schedule that is listed, and not yet fused. Unless `roots` is
 * BALE_KEEP_NOT, the roots are kept whatever their rent is: so, or in a file if memory is short. */
bale_status bale_choose_kept(bale_job *job, bale_schedule *schedule, bale_keeping roots);

/* Whether a reduction that gives the job's result had better be a step, so that it can be kept. */
bool bale_may_keep_reduction(const bale_job *job, bale_array *reduction);

/* For a step that has just got its result: notes what that took, and keeps it if that was chosen.
 */
bale_status bale_plan_keeping(bale_job *job, bale_step *step);

/* Stores all of `source`, which has the values of a step that is to be kept, where that belongs. */
bale_status bale_plan_copy_to_keep(bale_array **copy, bale_job *job, const bale_step *step,
                                   bale_array *source, const bale_box *whole);

/* After a failure: the nodes that were to be kept are not tried again. */
void bale_give_up_keeping(const bale_schedule *schedule);

#endif
