/* Puts physical plans into words. */
#ifndef BALE_PLAN_EXPLAIN_H
#define BALE_PLAN_EXPLAIN_H

#include "plan/planner.h"

/* It starts as zeros, but for `plan`. */
typedef struct bale_explanation {
    bale_plan *plan;
    int64_t largest;  /* the elements of the largest pass */
    int64_t elements; /* and those of all passes */
    double cached;    /* the bytes that may have gone into the cache of blocks */
    char last[1024];  /* the text of the passes from `first` on, which are all alike */
    int64_t first;
    bool cut;
    bale_tally done, calls[64]; /* at barriers: by all calls, and by the latest ones */
} bale_explanation;

/* Adds the operators that the job's planner has. */
void bale_explain_plan(bale_explanation *explanation, const bale_job *job);

/* Adds the work that was done while the graph was built. */
void bale_explain_barriers(bale_explanation *explanation, const bale_schedule *schedule);

/* Completes the text. */
void bale_explanation_end(bale_explanation *explanation, int64_t budget);

#endif
