/* One pass for several reductions and outputs that read the same data. */
#ifndef BALE_PLAN_TOGETHER_H
#define BALE_PLAN_TOGETHER_H

#include "exec/pass.h"

/* Whether a member can follow the tasks of a leader, which reduces unless both store. */
bool bale_can_follow(const bale_pass *member, const bale_pass *leader);

/* As `bale_plan_pass`. The first leads. They go one by one if the budget is too small for all. */
bale_status bale_plan_together(bale_pass *const *members, int count, bale_status status);

#endif
