/* What repository.c, repository_commit.c and member.c share. */
#ifndef BALE_ARRAY_REPOSITORY_PRIVATE_H
#define BALE_ARRAY_REPOSITORY_PRIVATE_H

#include "array/journal.h"
#include "array/repository.h"
#include "array/turn.h"

/* One of the nested transactions. */
typedef struct level {
    const void *opener; /* null once it has committed, and only waits for those above it */
    int64_t savepoint;
    bool doomed; /* one below it was rolled back */
} level;

/* All of it belongs to the thread that has the turn. */
typedef struct transaction {
    void *lock;
    bale_journal journal;
    level *levels;
    int64_t depth;
    bool force_tidy;
} transaction;

/* The context's lock guards `known`, `turn` and changes of `closed`. */
struct bale_repository {
    atomic_long references;
    const bale_catalog_type *type;
    bale_site site;
    bool follows;
    bool unborn, overwrite; /* no other thread has it before its first commit */
    bale_catalog *known;
    atomic_bool closed;
    bale_turn turn;
    transaction pending;
    int64_t tidy_pause, last_tidy_pause; /* in commits, since damage stopped a compaction */
    char path[];
};

/* Retains `next`, and shows it to all. With `expected`, only in the place of that one. */
void bale_repository_install(bale_repository *self, bale_catalog *next,
                             const bale_catalog *expected);

void bale_repository_suspend(bale_repository *self);

/* Drops all that a transaction holds. */
void bale_repository_drop_pending(bale_repository *self);

#endif
