#include "array/turn.h"

#include "base/error.h"

#include <time.h>

void bale_turn_sleep(bale_context *context, int milliseconds) {
    struct timespec until;
    timespec_get(&until, TIME_UTC);
    const int64_t nanoseconds = until.tv_nsec + (int64_t)milliseconds * 1000000;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(&context->turn_ended, &context->lock, &until);
}

/* Waits a moment at most. Returns whether the turn is this thread's. */
static bool try_turn(bool *inherited, bale_turn *turn, bale_context *context) {
    pthread_mutex_lock(&context->lock);
    if (bale_turn_is_busy(turn, context))
        bale_turn_sleep(context, 100);
    const bool taken = !bale_turn_is_busy(turn, context);
    *inherited = bale_turn_is_inherited(turn, context);
    if (taken)
        *turn = (bale_turn){true, pthread_self(), context->forks};
    pthread_mutex_unlock(&context->lock);
    return taken;
}

bale_status bale_turn_take(bool *inherited, bale_turn *turn, bale_context *context,
                           bale_error *error) {
    while (!try_turn(inherited, turn, context))
        BALE_TRY(bale_context_check_cancel(context, error));
    return BALE_OK;
}

bool bale_turn_end(bale_turn *turn, bale_context *context, const atomic_bool *closed) {
    pthread_mutex_lock(&context->lock);
    const bool was_closed = *closed;
    turn->busy = false;
    pthread_cond_broadcast(&context->turn_ended);
    pthread_mutex_unlock(&context->lock);
    return was_closed;
}
