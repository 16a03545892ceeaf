/* What variable.c, transaction.c, closing.c and lineage.c share. */
#ifndef BALE_ARRAY_VARIABLE_PRIVATE_H
#define BALE_ARRAY_VARIABLE_PRIVATE_H

#include "array/turn.h"
#include "array/variable.h"

/* The context's lock guards `committed`, `lineage`, `slots`, `closed`, `holdings`, `turn` and the
 * lists of holders and digests. The rest of a transaction belongs to its owner. */
typedef struct variable {
    bale_array array; /* of whose shape only the number of axes is used */
    bale_home *home;
    bale_decoder *decoder;
    const bale_dtype *stored; /* the dtype of its versions */
    bool read_only;
    const bale_kind *composite; /* of all its versions; null if they are dense */
    bale_state committed;       /* empty once closing has taken effect */
    bale_lineage *_Atomic lineage;
    bale_array *slots[BALE_SLOT_RESOLVED + 1];
    atomic_bool labelled;
    bool ignores_labels;

    bale_array *held; /* the lazy node among whose holders it is listed, or null */
    struct variable *next_holder, *previous_holder;
    bool is_digest; /* it is in the list of array/digests.h */
    struct variable *older_digest, *newer_digest;

    bool opened; /* from files, even if it has no home */
    atomic_bool closed;
    bale_holdings *holdings;
    bale_extents last_shape; /* once it is closed */

    _Atomic uint64_t commit_count; /* it rises before the turn ends */
    bale_turn turn;
    void *lock;
    bale_state *levels; /* what it started from, and then one for each nested transaction */
    int64_t depth;
    bool force_tidy;
    bale_box last_write;
} variable;

/* Null unless it is a member of one. */
static inline bale_repository *repository_of(const variable *self) {
    return self->home ? self->home->repository : NULL;
}

static inline bale_status check_decoder(const variable *self, bale_state stored,
                                        bale_error *error) {
    return self->decoder ? self->decoder->check(self->decoder, stored, error) : BALE_OK;
}

/* Takes over `state`. With `expected`, only replaces that version. */
void bale_variable_install(variable *self, bale_state state, const bale_array *expected);

/* The context's lock is held for these. A variable is listed from the first look at its version, so
 * until then no other thread can reach it. */
void bale_variable_enlist(variable *self);
void bale_variable_delist(variable *self);
void bale_digests_remove(variable *self);

/* The failure of a variable that is closed. */
bale_status bale_variable_closed(const variable *self, bale_error *error);

/* Fails unless a version from its home is one that it can show. */
bale_status bale_variable_check_form(const variable *self, const bale_array *version,
                                     bale_error *error);

/* Rolls back what a variable that is being destroyed has left open. */
void bale_variable_abandon(variable *self);

/* For a variable that is being destroyed: suspends the files that it leaves to lazy results, if the
 * process is short of descriptors. */
void bale_variable_spare_descriptors(variable *self);

/* Suspends its files. `for_good`, it also drops its version; no transaction may be under way. */
void bale_variable_let_go(variable *self, bool for_good);

#endif
