/* What a job that only plans its passes writes down. */
#ifndef BALE_EXEC_REHEARSAL_H
#define BALE_EXEC_REHEARSAL_H

#include "exec/pass.h"

typedef struct bale_rehearsal {
    int64_t effort, largest; /* the elements of all passes, and of one */
    bale_plan *plan;         /* null if only the effort is wanted */
    int64_t held_before;     /* by other calls */
    char line[256];          /* of the passes from `first` on, which are all alike */
    int64_t first;
    bool cut;
} bale_rehearsal;

/* `bytes` is what the pass has reserved. */
void bale_rehearse_pass(bale_rehearsal *rehearsal, const bale_pass *pass, int workers,
                        int64_t bytes);

/* Completes the plan's text. */
void bale_rehearsal_end(bale_rehearsal *rehearsal, const bale_job *job);

#endif
