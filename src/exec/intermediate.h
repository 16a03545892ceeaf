/* Room for a staged result: in memory while the budget has some, and otherwise in a spill file.
 * It has the whole shape of its node, but holds only the part that is needed, and nothing may read
 * or write outside that. */
#ifndef BALE_EXEC_INTERMEDIATE_H
#define BALE_EXEC_INTERMEDIATE_H

#include "exec/job.h"

/* The bytes that a reader of a spill file takes. */
#define BALE_SPILL_SCRATCH (256 * BALE_KIB)

/* The most bytes that are gathered for one write to its file. */
#define BALE_SPILL_WRITE (128 * BALE_KIB)

typedef struct bale_intermediate {
    bale_array array;
    bale_box part;
    int64_t bytes;
    bool spills;
    int64_t held; /* of the budget, while it has `elements` */
    void *elements;
    bale_span memory; /* as if all of the array were there */

    /* A file is a grid of cells, each in C order, so that it can be written in boxes of one shape
     * and read in boxes of another. It has those that meet the part, one after another. */
    bale_array *cells;
    int64_t cell[BALE_MAX_DIMS], first_cell[BALE_MAX_DIMS], grid[BALE_MAX_DIMS];

    /* Where it holds a formula, it has the tiles of that, and so gives a reduction the same bits.
     */
    bool tiled;
    bale_grid tiles;

    const bale_job *job; /* whose plan holds it, if any does */
    int64_t writer;      /* for `explain`: the number of its pass */
} bale_intermediate;

extern const bale_kind bale_intermediate_kind;

static inline bale_intermediate *bale_as_intermediate(const bale_array *array) {
    return array->kind == &bale_intermediate_kind ? (bale_intermediate *)array : NULL;
}

/* Sets `memory` for a part that starts at `elements`. */
void bale_intermediate_place(bale_intermediate *intermediate, void *elements);

/* Gives it its memory, out of the job's spare, or its file. */
bale_status bale_intermediate_allocate(bale_intermediate *intermediate, bale_job *job);

/* Threads may write different boxes at once. */
bale_status bale_intermediate_put(bale_array *array, const bale_box *box, const bale_span *from,
                                  bale_error *error);

#endif
