#include "base/pool.h"

#include "base/context.h"
#include "base/os/os.h"

#include <fenv.h>
#include <signal.h>

typedef bale_posting posting;

_Thread_local int bale_without_callbacks;

void bale_pool_init(bale_pool *pool) {
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->left, NULL);
    pool->postings = NULL;
    pool->stopping = false;
    pool->thread_count = 0;
}

static void *help(void *argument) {
    bale_context *context = argument;
    bale_pool *pool = &context->pool;
    fesetenv(FE_DFL_ENV);
    pthread_mutex_lock(&context->lock);
    while (!pool->stopping) {
        posting *open = pool->postings;
        while (open && open->joined == open->wanted)
            open = open->next;
        if (!open) {
            pthread_cond_wait(&pool->posted, &context->lock);
            continue;
        }
        int worker = ++open->joined;
        open->active++;
        pthread_mutex_unlock(&context->lock);
        open->work(open->job, worker);
        pthread_mutex_lock(&context->lock);
        if (--open->active == 0)
            pthread_cond_broadcast(&pool->left);
    }
    pthread_mutex_unlock(&context->lock);
    return NULL;
}

bool bale_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = bale_os_start_thread(thread, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void post(bale_context *context, posting *mine) {
    bale_pool *pool = &context->pool;
    pthread_mutex_lock(&context->lock);
    while (pool->thread_count < mine->wanted &&
           bale_thread_start(&pool->threads[pool->thread_count], help, context))
        pool->thread_count++;
    mine->next = pool->postings;
    pool->postings = mine;
    const bool wants_all = mine->wanted >= pool->thread_count;
    pthread_mutex_unlock(&context->lock);
    if (wants_all)
        pthread_cond_broadcast(&pool->posted);
    for (int i = 0; !wants_all && i < mine->wanted; i++) /* many may be left from requests */
        pthread_cond_signal(&pool->posted);
}

static void withdraw(bale_context *context, posting *mine) {
    bale_pool *pool = &context->pool;
    pthread_mutex_lock(&context->lock);
    posting **link = &pool->postings;
    while (*link != mine)
        link = &(*link)->next;
    *link = mine->next;
    while (mine->active > 0)
        pthread_cond_wait(&pool->left, &context->lock);
    pthread_mutex_unlock(&context->lock);
}

bool bale_pool_is_helper(bale_context *context) {
    bool found = bale_without_callbacks > 0;
    pthread_mutex_lock(&context->lock);
    for (int i = 0; i < context->pool.thread_count; i++)
        found |= pthread_equal(context->pool.threads[i], pthread_self()) != 0;
    pthread_mutex_unlock(&context->lock);
    return found;
}

void bale_pool_add_waiters(bale_context *context, int count) {
    enum { MOST_THREADS = 256 };
    bale_pool *pool = &context->pool;
    pthread_mutex_lock(&context->lock);
    for (const posting *other = pool->postings; other; other = other->next)
        count += other->wanted;
    while (pool->thread_count < count && pool->thread_count < MOST_THREADS &&
           bale_thread_start(&pool->threads[pool->thread_count], help, context))
        pool->thread_count++;
    pthread_mutex_unlock(&context->lock);
}

/* Until it is posted, no other thread knows of it. */
void bale_pool_spend(bale_context *context, bale_posting *mine, int64_t work) {
    if (mine->posted || mine->wanted == 0 || (mine->patience -= work) > 0)
        return;
    mine->posted = true;
    post(context, mine);
}

void bale_pool_run(bale_context *context, bale_posting *mine) {
    bale_pool_spend(context, mine, 0);
    mine->work(mine->job, 0);
    if (mine->posted)
        withdraw(context, mine);
}

void bale_pool_stop(bale_context *context) {
    bale_pool *pool = &context->pool;
    pthread_mutex_lock(&context->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->posted);
    pthread_mutex_unlock(&context->lock);
    for (int i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->posted);
    pthread_cond_destroy(&pool->left);
}
