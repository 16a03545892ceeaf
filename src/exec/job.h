/* One call's work: its passes, and the settings that held when it began. */
#ifndef BALE_EXEC_JOB_H
#define BALE_EXEC_JOB_H

#include "graph/graph.h"

#include <pthread.h>

typedef struct bale_job {
    bale_context *context;
    bale_settings settings;
    const bale_kernels *kernels;
    const char *near;             /* spill files go beside this path, if it is not null */
    struct bale_planner *planner; /* for plan/ alone */
    int64_t spare; /* what it holds of the budget for intermediates that do not exist at present */
    int64_t owed;  /* the KEEP operators that have still to run */
    struct bale_posting *posting; /* of the pass that is running, if it may have helpers */
    pthread_t caller;
    atomic_bool stop; /* some worker has failed */
    int64_t effort;   /* the elements of all passes; 0 if progress is not shown */
    atomic_llong done;
    double shown; /* the last share that progress was told */
    bale_error *error;
} bale_job;

/* Any thread may call these. The first fails if the work should stop. */
bale_status bale_job_check(const bale_job *job, bale_error *error);
void bale_job_advance(bale_job *job, int64_t items);

/* Counts elements that a pass which prunes has to compute after all. Enough of them wake threads.
 */
void bale_job_spend(const bale_job *job, int64_t items);

/* The bytes that one worker may fill with a task's elements. */
int64_t bale_job_room(const bale_job *job);

/* The elements in the small buffers of work that streams. */
int64_t bale_job_batch(const bale_job *job);

#endif
