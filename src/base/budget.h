/* The memory budget, which all calls on a context share.
 *
 * A pass reserves its peak before it starts, and may wait for other passes, which never ask for
 * more. Intermediates are held across passes, so they never wait: what does not fit spills.
 * Kept results outlive their calls, in a part of the intermediates' share. They can cost a pass
 * threads, but never make it wait or fail. */
#ifndef BALE_BASE_BUDGET_H
#define BALE_BASE_BUDGET_H

#include <bale/context.h>
#include <pthread.h>

typedef struct bale_budget {
    pthread_cond_t freed;
    int64_t passes;
    int64_t intermediates;
    int64_t kept;
} bale_budget;

/* Sixteenths of the budget. Passes may also use what intermediates leave free. */
typedef enum bale_share {
    BALE_SHARE_PAGES = 1,
    BALE_SHARE_CACHE = 1,
    BALE_SHARE_INTERMEDIATES = 6,
    BALE_SHARE_KEPT = 4, /* of those */
    BALE_SHARE_PASSES = 8
} bale_share;

static inline int64_t bale_budget_share(int64_t budget, bale_share share) {
    return budget / 16 * share;
}

/* Above 0 while a pass on this thread runs a function of the caller's. A pass that this starts must
 * not wait for the other to end. */
extern _Thread_local int bale_within_pass;

void bale_budget_init(bale_budget *budget);

typedef struct bale_reservation {
    int64_t shared, each; /* bytes: for the pass, and for each of its workers */
    int workers;
    int64_t credit; /* what its job holds for intermediates that do not exist at present */
    int64_t taken;  /* from the budget, to be given back at the end */
} bale_reservation;

/* Lowers `workers` to what fits, and fails if not even one does. */
bale_status bale_budget_start_pass(bale_context *context, bale_reservation *pass,
                                   bale_error *error);
/* Takes more for a pass if that is free now, to be given back in the same way. */
bool bale_budget_extend_pass(bale_context *context, int64_t bytes);
void bale_budget_end_pass(bale_context *context, int64_t bytes);

bool bale_budget_hold(bale_context *context, int64_t bytes);
void bale_budget_drop(bale_context *context, int64_t bytes);

/* The first turns bytes that are held into kept ones, if their share has room. */
bool bale_budget_keep(bale_context *context, int64_t bytes);
void bale_budget_forget(bale_context *context, int64_t bytes);
int64_t bale_budget_room_to_keep(bale_context *context);

/* What a pass could take once all others have ended. */
int64_t bale_budget_unheld(bale_context *context);

bale_status bale_budget_refuse(int64_t needed, int64_t left, int64_t budget, bale_error *error);

#endif
