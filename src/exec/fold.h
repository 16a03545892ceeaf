/* Folds the runs of one tile into the states of the outputs that they belong to. */
#ifndef BALE_EXEC_FOLD_H
#define BALE_EXEC_FOLD_H

#include "exec/worker.h"

static inline int bale_state_size(const bale_reducer *reducer) {
    return bale_dtype_of_type(reducer->state)->size;
}

static inline bale_states bale_states_from(bale_states states, int64_t at, int state_size) {
    return (bale_states){(uint8_t *)states.data + at * state_size, states.plane};
}

typedef struct bale_folder {
    const bale_reduction *reduction;
    const bale_reducer *reducer;
    const struct bale_range *whole; /* for one extreme: the range of all elements, or null */
} bale_folder;

/* `states` has one for each element of the tile's kept axes, in C order. With `first`, they hold
 * nothing yet. */
bale_status bale_fold_tile(bale_worker *worker, const bale_box *tile, const bale_folder *folder,
                           bale_states states, bool first);

/* The same for a box of many tiles, if the summaries of its blocks settle it. Otherwise those tiles
 * are still to be folded. */
bale_status bale_fold_summaries(bool *settled, bale_worker *worker, const bale_box *box,
                                const bale_folder *folder, bale_states state, bool first);

/* Whether one state would change by these elements, if all lay at its `position`. */
bool bale_fold_changes(bale_states state, const bale_reducer *reducer, const void *items,
                       int64_t count);

/* The state of `count` copies of one element, in a number of steps that is logarithmic. */
void bale_fold_copies(bale_states state, const bale_reducer *reducer, const void *item,
                      int64_t count);

#endif
