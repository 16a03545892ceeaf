/* What variable.c, closing.c and lineage.c share. */
#ifndef BALE_ARRAY_VARIABLE_PRIVATE_H
#define BALE_ARRAY_VARIABLE_PRIVATE_H

#include "array/variable.h"
#include "base/context.h"

/* The context's lock guards `committed`, `lineage`, `closed`, `holdings`, `busy`, `owner` and
 * `forks`. The rest of a transaction belongs to its owner. */
typedef struct variable {
    bale_array array; /* of whose shape only the number of axes is used */
    bale_home *home;
    bale_decoder *decoder;
    const bale_dtype *stored; /* the dtype of its versions */
    bool read_only;
    const bale_kind *composite; /* of all its versions; null if they are dense */
    bale_state committed;       /* empty once closing has taken effect */
    bale_lineage *_Atomic lineage;

    bool opened; /* from files, even if it has no home */
    atomic_bool closed;
    bale_holdings *holdings;
    bale_extents last_shape; /* once it is closed */

    bool busy;
    pthread_t owner;
    int64_t forks; /* the context's, when it began: a child has none of its parent's transactions */
    void *lock;
    bale_state *levels; /* what it started from, and then one for each nested transaction */
    int64_t depth;
    bool force_tidy;
} variable;

/* The context's lock is held. */
static inline bool is_busy(const variable *self) {
    return self->busy && self->forks == self->array.context->forks;
}

/* Suspends its files. `for_good`, it also drops its version; no transaction may be under way. */
void bale_variable_let_go(variable *self, bool for_good);

#endif
