/* Threads that help whichever calls are running.
 *
 * The calling thread always works too, and helpers only join it. So a call finishes even if no
 * helper is free or none can be started, and calls from many threads share one set of helpers. */
#ifndef BALE_BASE_POOL_H
#define BALE_BASE_POOL_H

#include <bale/context.h>
#include <pthread.h>

typedef struct bale_pool {
    pthread_cond_t posted;
    pthread_cond_t left;
    struct bale_posting *postings;
    bool stopping;
    int thread_count;
    pthread_t threads[BALE_MAX_THREADS];
} bale_pool;

/* One call's request for helpers. */
typedef struct bale_posting {
    void (*work)(void *job, int worker);
    void *job;
    int wanted;
    int64_t patience; /* the work that the call does alone before it asks */
    struct bale_posting *next;
    int joined, active;
    bool posted;
} bale_posting;

/* The thread blocks all signals, which then reach the program's own threads. */
bool bale_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

void bale_pool_init(bale_pool *pool);
void bale_pool_stop(bale_context *context);

/* Above 0 on the library's other threads, and while one cleans up after a cancellation. */
extern _Thread_local int bale_without_callbacks;

/* Whether the caller's callbacks must not run on this thread: for that, or as one of the pool's. */
bool bale_pool_is_helper(bale_context *context);

/* Runs `work` on this thread as worker 0, and on up to `wanted` helpers under the numbers that
 * follow. Each should take pieces of the job until none is left. Returns when all have. */
void bale_pool_run(bale_context *context, bale_posting *posting);

/* Before work that mostly waits: starts helpers until `count` are left over from all other work. */
void bale_pool_add_waiters(bale_context *context, int count);

/* From within `work`: takes this much off the patience, which a negative amount adds to. */
void bale_pool_spend(bale_context *context, bale_posting *posting, int64_t work);

#endif
