/* The turn to write, among the threads of a process. The context's lock guards it. */
#ifndef BALE_ARRAY_TURN_H
#define BALE_ARRAY_TURN_H

#include "base/context.h"

/* A zeroed one is free. */
typedef struct bale_turn {
    bool busy;
    pthread_t owner;
    int64_t forks; /* the context's, when it began: a child has none of its parent's turns */
} bale_turn;

/* For these three the context's lock is held. */
static inline bool bale_turn_is_busy(const bale_turn *turn, const bale_context *context) {
    return turn->busy && turn->forks == context->forks;
}

static inline bool bale_turn_is_mine(const bale_turn *turn, const bale_context *context) {
    return bale_turn_is_busy(turn, context) && pthread_equal(turn->owner, pthread_self());
}

/* Whether a thread had it when the process forked. That thread may have been in the middle of
 * anything, so a child must forget what the turn guards, and cannot free it. */
static inline bool bale_turn_is_inherited(const bale_turn *turn, const bale_context *context) {
    return turn->busy && !bale_turn_is_busy(turn, context);
}

/* Waits for it, unless the context's cancel callback stops that. */
bale_status bale_turn_take(bool *inherited, bale_turn *turn, bale_context *context,
                           bale_error *error);

/* Gives what `closed` is at that moment, so that a close that found the turn busy is not missed. */
bool bale_turn_end(bale_turn *turn, bale_context *context, const atomic_bool *closed);

/* Sleeps until any turn of the context ends, or for `milliseconds`. Its lock is held. */
void bale_turn_sleep(bale_context *context, int milliseconds);

#endif
