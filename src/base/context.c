/* The life of a context, and keeping it usable in the child of a fork. */
#include "base/context.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/reserved.h"
#include "base/settings.h"

#include <stdlib.h>

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t registry_once = PTHREAD_ONCE_INIT;
static bale_context *registry;

static void before_fork(void) {
    pthread_mutex_lock(&registry_lock);
    for (bale_context *context = registry; context; context = context->next)
        pthread_mutex_lock(&context->lock);
}

static void after_fork(void) {
    for (bale_context *context = registry; context; context = context->next)
        pthread_mutex_unlock(&context->lock);
    pthread_mutex_unlock(&registry_lock);
}

/* The child has none of the parent's other threads, nor the calls that they were running. */
static void after_fork_in_child(void) {
    for (bale_context *context = registry; context; context = context->next) {
        bale_pool_init(&context->pool);
        bale_budget_init(&context->budget);
        pthread_cond_init(&context->turn_ended, NULL);
        context->forks++;
    }
    after_fork();
}

static void watch_forks(void) { pthread_atfork(before_fork, after_fork, after_fork_in_child); }

bale_status bale_context_create(bale_context **out, const bale_context_options *options,
                                bale_error *error) {
    bale_settings defaults;
    BALE_TRY(bale_settings_detect(&defaults, error));

    const bale_allocator *allocator = options->allocator;
    bale_context *context = allocator->allocate(allocator->user, sizeof *context);
    if (!context)
        return bale_out_of_memory(error, sizeof *context);
    *context = (bale_context){
        .references = 1, .allocator = *allocator, .io = *options->io, .defaults = defaults};
    pthread_mutex_init(&context->lock, NULL);
    bale_pool_init(&context->pool);
    bale_budget_init(&context->budget);
    pthread_cond_init(&context->turn_ended, NULL);

    pthread_once(&registry_once, watch_forks);
    pthread_mutex_lock(&registry_lock);
    context->next = registry;
    registry = context;
    pthread_mutex_unlock(&registry_lock);

    bale_status status = bale_context_configure(context, &options->settings, error);
    const char *spill = options->spill ? options->spill : getenv("BALE_SPILL");
    if (status == BALE_OK && spill && *spill)
        status = bale_copy_text(&context->spill, context, spill, error);
    if (status == BALE_OK)
        *out = context;
    else
        bale_context_release(context);
    return status;
}

bale_context *bale_context_retain(bale_context *context) {
    atomic_fetch_add_explicit(&context->references, 1, memory_order_relaxed);
    return context;
}

void bale_context_release(bale_context *context) {
    if (!context || atomic_fetch_sub(&context->references, 1) != 1)
        return;
    pthread_mutex_lock(&registry_lock);
    bale_context **link = &registry;
    while (*link != context)
        link = &(*link)->next;
    *link = context->next;
    pthread_mutex_unlock(&registry_lock);

    bale_pool_stop(context);
    if (context->functions)
        context->free_functions(context->functions);
    bale_pages_trim(context, 0);
    bale_free(context->spill);
    pthread_cond_destroy(&context->budget.freed);
    pthread_cond_destroy(&context->turn_ended);
    pthread_mutex_destroy(&context->lock);
    context->allocator.release(context->allocator.user, context, sizeof *context);
}

void bale_context_settings(bale_settings *settings, bale_context *context) {
    pthread_mutex_lock(&context->lock);
    *settings = context->settings;
    pthread_mutex_unlock(&context->lock);
}

bale_status bale_context_configure(bale_context *context, const bale_settings *settings,
                                   bale_error *error) {
    BALE_TRY(BALE_CHECK_RESERVED(bale_settings, settings, 1, error));
    bale_settings resolved = settings ? *settings : (bale_settings){0};
    BALE_TRY(bale_settings_resolve(&resolved, &context->defaults, error));
    pthread_mutex_lock(&context->lock);
    context->settings = resolved;
    pthread_mutex_unlock(&context->lock);
    bale_cache_evict(context, NULL);
    bale_pages_trim(context, bale_idle_page_limit(resolved.memory));
    return BALE_OK;
}

bale_status bale_context_check_cancel(bale_context *context, bale_error *error) {
    bale_settings settings;
    bale_context_settings(&settings, context);
    if (settings.cancel && settings.cancel(settings.user))
        return BALE_FAIL(error, BALE_ERROR_CANCELLED, "the work was cancelled");
    return BALE_OK;
}
