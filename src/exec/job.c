#include "exec/job.h"

#include "base/budget.h"
#include "base/error.h"
#include "base/pool.h"
#include "base/util.h"

static bool on_caller(const bale_job *job) { return pthread_equal(job->caller, pthread_self()); }

bale_status bale_job_check(const bale_job *job, bale_error *error) {
    const bale_settings *settings = &job->settings;
    if (atomic_load_explicit(&job->stop, memory_order_relaxed) ||
        (settings->cancel && on_caller(job) && settings->cancel(settings->user)))
        return BALE_FAIL(error, BALE_ERROR_CANCELLED, "the work was cancelled");
    return BALE_OK;
}

void bale_job_advance(bale_job *job, int64_t items) {
    if (!job->effort)
        return;
    const int64_t done = items + atomic_fetch_add(&job->done, items);
    const double share = (double)done / (double)job->effort;
    if (done < job->effort && on_caller(job) && share >= job->shown)
        job->settings.progress(job->settings.user, job->shown = share);
}

void bale_job_spend(const bale_job *job, int64_t items) {
    if (job->posting)
        bale_pool_spend(job->context, job->posting, items);
}

int64_t bale_job_room(const bale_job *job) {
    const int64_t share = bale_budget_share(job->settings.memory, BALE_SHARE_PASSES);
    const int64_t workers = bale_clamp(share / (4 * BALE_MIB), 1, job->settings.threads);
    return bale_min(share / workers / 4 * 3, 48 * BALE_MIB);
}

int64_t bale_job_batch(const bale_job *job) {
    return bale_clamp(bale_job_room(job) / 256, BALE_RUN, 32 * BALE_KIB);
}
