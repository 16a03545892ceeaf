/* A physical plan: a list of operators that run in their order, once. All choices are made, so it
 * can be printed instead (plan/explain.h). For `(a - a.mean(0)).reshape(-1)` it is:
 *
 *     ALLOCATE  the means        PASS     store, from the reshape
 *     PASS      reduce `a`       RELEASE  the reshape
 *     OPEN      the reshape      RELEASE  the means
 *
 * A RELEASE holds a reference to its array. The operators before it only borrow that. A KEEP
 * makes an intermediate the result of its node in later plans too (plan/keep.h). */
#ifndef BALE_EXEC_PHYSICAL_PLAN_H
#define BALE_EXEC_PHYSICAL_PLAN_H

#include "exec/pass.h"

typedef struct bale_operator {
    enum { BALE_ALLOCATE, BALE_OPEN, BALE_PASS, BALE_KEEP, BALE_RELEASE } action;
    union {
        bale_array *array; /* an intermediate, a pipelined operator, or else any array */
        bale_pass *pass;   /* held */
    };
    bale_array *kept; /* held, with `array`: the intermediate that has all of that node, or null */
} bale_operator;

typedef struct bale_physical_plan {
    bale_operator *operators;
    int64_t count;
} bale_physical_plan;

/* Both leave it empty, even after a failure. */
bale_status bale_physical_plan_run(bale_physical_plan *plan, bale_job *job);
void bale_physical_plan_clear(bale_physical_plan *plan, bale_job *job);

#endif
