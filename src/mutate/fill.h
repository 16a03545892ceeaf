/* Computing the values of new arrays, several in one job where that spares reading. */
#ifndef BALE_MUTATE_FILL_H
#define BALE_MUTATE_FILL_H

#include "array/variable.h"

typedef struct bale_fill {
    /* A chunked variable, which gets a transaction unless it has one; a chunked array whose writer
     * needs no `finish`; or what takes boxes. */
    bale_array *target;
    bale_array *values; /* a snapshot of its shape and dtype */
    const char *near;   /* intermediates that spill go beside this path; may be null */
    const char *name;   /* for errors; may be null */
    bool revisable;     /* a chunk of the target may be written more than once */
} bale_fill;

/* One job for all: what they have in common is computed once, in as few passes as can be. */
bale_status bale_fill_together(const bale_fill *fills, int count, bale_error *error);

/* Tells what that would take, and writes nothing. */
struct bale_explanation;
bale_status bale_explain_fills(struct bale_explanation *explanation, const bale_fill *fills,
                               int count, bale_error *error);

enum { BALE_FILL_WINDOW = 64 };

/* For up to BALE_FILL_WINDOW snapshots. Bit j of `sharers[i]` tells whether i and j have an operand
 * in common, directly or through others of them. */
bale_status bale_find_sharers(uint64_t *sharers, bale_array *const *values, int count,
                              bale_error *error);

/* For any number, such as the members of a group: one job for each set of sharers in each window.
 * So no job keeps intermediates or locks for arrays that have nothing to do with it. */
bale_status bale_fill_by_source(const bale_fill *fills, int64_t count, bale_error *error);

#endif
