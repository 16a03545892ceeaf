/* What pack's encoder has learned about the data of a chunk. Zeroed, it knows nothing. */
#ifndef BALE_KERNEL_PACK_HABIT_H
#define BALE_KERNEL_PACK_HABIT_H

#include "kernel/pack.h"

#define BALE_PACK_KNOWN_LATTICES 4

/* Exponential backoff, for a search that seldom finds anything. */
typedef struct bale_backoff {
    uint8_t patience; /* chances that pass between two searches */
    uint8_t wait;     /* chances until the next */
} bale_backoff;

typedef struct bale_pack_habit {
    bale_lattice lattices[BALE_PACK_KNOWN_LATTICES]; /* the one that was used last comes first */
    uint8_t lattice_count;
    bool is_exact;   /* whether a run has fitted one of them without patches or corrections */
    uint8_t streak;  /* runs in a row that held no surprise */
    int extra;       /* bytes of patches and corrections at the last review of the mapping */
    int size;        /* bytes of the largest run since the last review */
    int excess[5];   /* for each prediction, how much more than LEFT it has lately cost */
    uint8_t best[2]; /* the prediction to use where rows line up, and where not */
    bool has_hole;   /* whether a value that is no NaN is cut out */
    uint64_t hole;
    bale_backoff review, search, retry, hole_review;
} bale_pack_habit;

/* The distinct values of a field that has few. */
typedef struct bale_dictionary {
    size_t count;
    uint64_t entries[BALE_PACK_MAX_ENTRIES]; /* in rising order, and as large as the elements */
    uint8_t ranks[4096]; /* by a hash of the entry; one of them if two collide */
} bale_dictionary;

#endif
