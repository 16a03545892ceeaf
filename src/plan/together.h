/* One pass for several reductions and outputs that read the same data. */
#ifndef BALE_PLAN_TOGETHER_H
#define BALE_PLAN_TOGETHER_H

#include "exec/pass.h"

/* Whether the last member can share a pass with those before it. The first leads, and reduces
 * unless all store. */
bool bale_can_join(bale_pass *const *members, int count);

/* As `bale_plan_pass`. The first leads. They go one by one if the budget is too small for all. */
bale_status bale_plan_together(bale_pass *const *members, int count, bale_status status);

#endif
