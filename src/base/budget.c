#include "base/budget.h"

#include "base/context.h"
#include "base/error.h"
#include "base/util.h"

_Thread_local int bale_within_pass;

void bale_budget_init(bale_budget *budget) {
    *budget = (bale_budget){0};
    pthread_cond_init(&budget->freed, NULL);
}

static int64_t unreserved(const bale_context *context) {
    int64_t limit = context->settings.memory;
    return bale_budget_share(limit, BALE_SHARE_PASSES) +
           bale_budget_share(limit, BALE_SHARE_INTERMEDIATES) - context->budget.passes -
           context->budget.intermediates;
}

bale_status bale_budget_start_pass(bale_context *context, int64_t shared, int64_t each,
                                   int *workers, bale_error *error) {
    bale_budget *budget = &context->budget;
    int64_t least = bale_size_add(shared, each);
    bale_status status = BALE_OK;
    pthread_mutex_lock(&context->lock);
    while (least > unreserved(context) && budget->passes > 0 && !bale_within_pass)
        pthread_cond_wait(&budget->freed, &context->lock);
    if (least <= unreserved(context)) {
        *workers = (int)bale_min(*workers, (unreserved(context) - shared) / each);
        budget->passes += shared + *workers * each;
    } else {
        status = BALE_FAIL(error, BALE_ERROR_MEMORY,
                           "the work needs %lld bytes at once, and the memory budget of %lld bytes "
                           "leaves it %lld; raise the budget, or use smaller chunks and blocks",
                           (long long)least, (long long)context->settings.memory,
                           (long long)unreserved(context));
    }
    pthread_mutex_unlock(&context->lock);
    return status;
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
    bool fits = bytes <= bale_min(share - budget->intermediates, unreserved(context));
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

int64_t bale_budget_held(bale_context *context) {
    pthread_mutex_lock(&context->lock);
    const int64_t held = context->budget.intermediates;
    pthread_mutex_unlock(&context->lock);
    return held;
}
