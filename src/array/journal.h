/* What a transaction has done to the members of a catalog, with an undo log for its savepoints.
 *
 * Each name that it touches has one slot, with the state that it has now. Before a slot changes,
 * the log gets its former state. A savepoint is a length of the log:
 *
 *     append to t                  log: t0          slot t: t1
 *     savepoint 1; append to t     log: t0 | t1     slot t: t2
 *     either roll back to 1        log: t0          slot t: t1
 *     or release it                log: t0          slot t: t2, and t1 is freed
 */
#ifndef BALE_ARRAY_JOURNAL_H
#define BALE_ARRAY_JOURNAL_H

#include "array/catalog.h"
#include "base/table.h"

typedef struct bale_slot {
    bale_change now, first; /* a member that is absent counts as removed */
    int64_t logged;         /* its latest entry in the log, or -1 */
    char name[];
} bale_slot;

/* A zeroed one with a `base` is empty. */
typedef struct bale_journal {
    bale_catalog *base;
    bale_slot **slots;
    int64_t slot_count;
    bale_table places; /* of the slots */
    struct bale_undo {
        bale_slot *slot;
        bale_change former;
        int64_t earlier; /* the slot's entry before this one, or -1 */
    } * log;
    int64_t length;
    int64_t turns; /* the last that a member was given */
} bale_journal;

/* These two are as the catalog's, but with the changes. */
bale_status bale_journal_find(bale_state *state, const bale_journal *journal, const char *name,
                              bale_error *error);
bale_status bale_journal_list(bale_names *names, const bale_journal *journal, bale_error *error);

/* Null unless the name has been touched. */
bale_slot *bale_journal_slot(const bale_journal *journal, const char *name);

/* Logs the name's slot, whose `now` may then be changed. It stays where it is. */
bale_status bale_journal_touch(bale_slot **slot, bale_journal *journal, const char *name,
                               bale_error *error);

/* Undoes all that was logged from `savepoint` on. */
void bale_journal_roll_back(bale_journal *journal, int64_t savepoint);

/* Keeps all that was done since `outer`, and frees the states that only later savepoints needed. */
void bale_journal_release(bale_journal *journal, int64_t savepoint, int64_t outer);

/* Those that differ from the base. They borrow from the journal; free the list. */
bale_status bale_journal_changes(bale_change **changes, int64_t *count, const bale_journal *journal,
                                 bale_error *error);

/* Also releases the base, and leaves it zeroed. */
void bale_journal_free(bale_journal *journal);

#endif
