/* One call's work: its passes, and the settings that held when it began. */
#ifndef BALE_EXEC_JOB_H
#define BALE_EXEC_JOB_H

#include "exec/schedule.h"

typedef struct bale_job {
    bale_context *context;
    bale_settings settings;
    const bale_kernels *kernels;
    const char *near; /* spill files go beside this path, if it is not null */
    bale_schedule schedule;
    int64_t passes_done;
    bale_error *error;
} bale_job;

#endif
