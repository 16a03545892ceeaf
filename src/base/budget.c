#include "base/budget.h"

#include "base/context.h"
#include "base/error.h"
#include "base/util.h"

_Thread_local int bale_within_pass;

void bale_budget_init(bale_budget *budget) {
    *budget = (bale_budget){.kept = budget->kept}; /* which the child of a fork has too */
    pthread_cond_init(&budget->freed, NULL);
}

/* What was kept under a larger budget counts no more than its share of the present one. */
static int64_t kept(const bale_context *context) {
    return bale_min(context->budget.kept,
                    bale_budget_share(context->settings.memory, BALE_SHARE_KEPT));
}

static int64_t room_to_keep(const bale_context *context) {
    return bale_budget_share(context->settings.memory, BALE_SHARE_KEPT) - kept(context);
}

static int64_t unreserved(const bale_context *context) {
    int64_t limit = context->settings.memory;
    return bale_budget_share(limit, BALE_SHARE_PASSES) +
           bale_budget_share(limit, BALE_SHARE_INTERMEDIATES) - context->budget.passes -
           context->budget.intermediates;
}

bale_status bale_budget_refuse(int64_t needed, int64_t left, int64_t budget, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_MEMORY,
                     "the work needs %lld bytes at once, and the memory budget of %lld bytes "
                     "leaves it %lld; raise the budget, or use smaller chunks and blocks",
                     (long long)needed, (long long)budget, (long long)left);
}

bale_status bale_budget_start_pass(bale_context *context, bale_reservation *pass,
                                   bale_error *error) {
    bale_budget *budget = &context->budget;
    const int64_t least = bale_size_add(pass->shared, pass->each);
    bale_status status = BALE_OK;
    pthread_mutex_lock(&context->lock);
    while (least > unreserved(context) + pass->credit && budget->passes > 0 && !bale_within_pass)
        pthread_cond_wait(&budget->freed, &context->lock);
    const int64_t left = unreserved(context) + pass->credit;
    if (least <= left) {
        pass->workers = (int)bale_min(
            pass->workers, bale_max((left - kept(context) - pass->shared) / pass->each, 1));
        pass->taken = bale_max(pass->shared + pass->workers * pass->each - pass->credit, 0);
        budget->passes += pass->taken;
    } else {
        status = bale_budget_refuse(least, left, context->settings.memory, error);
    }
    pthread_mutex_unlock(&context->lock);
    return status;
}

bool bale_budget_extend_pass(bale_context *context, int64_t bytes) {
    pthread_mutex_lock(&context->lock);
    const bool fits = bytes <= unreserved(context) - kept(context);
    if (fits)
        context->budget.passes += bytes;
    pthread_mutex_unlock(&context->lock);
    return fits;
}

void bale_budget_end_pass(bale_context *context, int64_t bytes) {
    pthread_mutex_lock(&context->lock);
    context->budget.passes -= bytes;
    pthread_cond_broadcast(&context->budget.freed);
    pthread_mutex_unlock(&context->lock);
}

bool bale_budget_hold(bale_context *context, int64_t bytes) {
    bale_budget *budget = &context->budget;
    pthread_mutex_lock(&context->lock);
    int64_t share = bale_budget_share(context->settings.memory, BALE_SHARE_INTERMEDIATES);
    bool fits =
        bytes <= bale_min(share - budget->intermediates, unreserved(context)) - kept(context);
    if (fits)
        budget->intermediates += bytes;
    pthread_mutex_unlock(&context->lock);
    return fits;
}

void bale_budget_drop(bale_context *context, int64_t bytes) {
    pthread_mutex_lock(&context->lock);
    context->budget.intermediates -= bytes;
    pthread_cond_broadcast(&context->budget.freed);
    pthread_mutex_unlock(&context->lock);
}

bool bale_budget_keep(bale_context *context, int64_t bytes) {
    pthread_mutex_lock(&context->lock);
    const bool fits = bytes <= room_to_keep(context);
    if (fits) {
        context->budget.intermediates -= bytes;
        context->budget.kept += bytes;
        pthread_cond_broadcast(&context->budget.freed);
    }
    pthread_mutex_unlock(&context->lock);
    return fits;
}

void bale_budget_forget(bale_context *context, int64_t bytes) {
    pthread_mutex_lock(&context->lock);
    context->budget.kept -= bytes;
    pthread_mutex_unlock(&context->lock);
}

int64_t bale_budget_room_to_keep(bale_context *context) {
    pthread_mutex_lock(&context->lock);
    const int64_t bytes = room_to_keep(context);
    pthread_mutex_unlock(&context->lock);
    return bytes;
}

int64_t bale_budget_unheld(bale_context *context) {
    pthread_mutex_lock(&context->lock);
    const int64_t bytes = unreserved(context) + context->budget.passes;
    pthread_mutex_unlock(&context->lock);
    return bytes;
}
