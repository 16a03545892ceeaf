/* Folds the runs of one tile into the states of the outputs that they belong to. */
#ifndef BALE_EXEC_FOLD_H
#define BALE_EXEC_FOLD_H

#include "exec/worker.h"

enum { BALE_MAX_PLANES = 3 }; /* of one state */

static inline int bale_state_size(const bale_reducer *reducer) {
    return bale_dtype_of_type(reducer->state)->size;
}

static inline bale_states bale_states_from(bale_states states, int64_t at, int state_size) {
    return (bale_states){(uint8_t *)states.data + at * state_size, states.plane};
}

static inline void bale_state_copy(bale_states to, bale_states from, const bale_reducer *reducer) {
    const int size = bale_state_size(reducer);
    for (int64_t plane = 0; plane < reducer->planes; plane++)
        memcpy(bale_states_from(to, plane * (int64_t)to.plane, size).data,
               bale_states_from(from, plane * (int64_t)from.plane, size).data, (size_t)size);
}

typedef struct bale_folder {
    const bale_reduction *reduction;
    const bale_reducer *reducer;
    const struct bale_range *whole; /* for one extreme: the range of all elements, or null */
} bale_folder;

/* Computes and folds every element. `states` has one for each element of the tile's kept axes, in C
 * order. With `first`, they hold nothing yet. */
bale_status bale_fold_scan(bale_worker *worker, const bale_box *tile, const bale_folder *folder,
                           bale_states states, bool first);

/* Of the box's first element, within the slice that it is reduced with. */
int64_t bale_fold_position(const bale_box *box, const bale_reduction *reduction);

/* Whether one state would change by these elements, if all lay at its `position`. */
bool bale_fold_changes(bale_states state, const bale_reducer *reducer, const void *items,
                       int64_t count);

/* The state of `count` copies of one element, in a number of steps that is logarithmic. */
void bale_fold_copies(bale_states state, const bale_reducer *reducer, const void *item,
                      int64_t count);

#endif
