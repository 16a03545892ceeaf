/* Counts the users of something that may be closed beside them, without a lock. Whoever is told
 * that it was the last one frees that. A zeroed gate is open. */
#ifndef BALE_BASE_GATE_H
#define BALE_BASE_GATE_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct bale_gate {
    atomic_long state; /* twice the users, plus one once it is shut */
} bale_gate;

static inline bool bale_gate_is_shut(const bale_gate *gate) { return gate->state & 1; }

/* False if it is shut. Otherwise the caller must leave again. */
static inline bool bale_gate_enter(bale_gate *gate) {
    long state = gate->state;
    while (!(state & 1) && !atomic_compare_exchange_weak(&gate->state, &state, state + 2))
        ;
    return !(state & 1);
}

/* For one who has entered. */
static inline void bale_gate_shut(bale_gate *gate) { atomic_fetch_or(&gate->state, 1); }

/* True for the last user of a gate that is shut. */
static inline bool bale_gate_leave(bale_gate *gate) {
    return atomic_fetch_sub(&gate->state, 2) == 3;
}

#endif
