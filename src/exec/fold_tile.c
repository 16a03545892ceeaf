#include "exec/fold_tile.h"

#include "base/error.h"
#include "exec/fold_range.h"
#include "exec/pruning.h"

#include <math.h>

/* Whether one copy of a constant does to a state what any number do. Which of two zeros is the
 * extreme of a column depends on their places. */
static bool counts_once(const bale_range *range, bale_statistic statistic) {
    if (bale_is_extreme(statistic))
        return range->dtype->kind != 'f' || range->nonzeros;
    return !range->nonzeros && bale_is_total(statistic) && statistic != BALE_STATISTIC_NANMEAN;
}

/* Folds the tile's elements, or only its first layer if that does the same. */
static bale_status fold_elements(bale_worker *worker, const bale_box *tile, const bale_range *range,
                                 const bale_folder *folder, bale_states states, bool first) {
    if (!range || !range->constant || !counts_once(range, folder->reduction->statistic))
        return bale_fold_scan(worker, tile, folder, states, first);
    bale_box layer = *tile;
    for (int axis = 0; axis < worker->program->shape.ndim; axis++)
        layer.count[axis] = bale_has_axis(folder->reduction->axes, axis) ? 1 : tile->count[axis];
    return bale_fold_scan(worker, &layer, folder, states, first);
}

/* A summary does not tell the bits of a NaN, so a scan must not either. */
static void forget_payload(bale_states state, const bale_reducer *reducer) {
    if (reducer->state == BALE_TYPE_float32 && isnan(*(float *)state.data))
        *(float *)state.data = NAN;
    if (reducer->state == BALE_TYPE_float64 && isnan(*(double *)state.data))
        *(double *)state.data = NAN;
}

/* Tells whether the range was all that the box has to say. `*first` is cleared once the state holds
 * something. */
static bool settle_extreme(bool *first, const bale_box *box, const bale_range *range,
                           const bale_folder *folder, bale_states state) {
    if (*first && folder->whole)
        *first = !bale_fold_witnesses(state, folder->reducer, folder->whole, true);
    if (!range)
        return false;
    *first &= !bale_fold_witnesses(state, folder->reducer, range, *first);
    if (*first)
        return false;
    state.position = folder->reduction->statistic == BALE_STATISTIC_ARGMAX
                         ? bale_fold_position(box, folder->reduction)
                         : 0;
    forget_payload(state, folder->reducer);
    return !bale_range_may_win(state, folder->reducer, range);
}

static void add_total(bale_states state, const bale_reducer *reducer, bale_value *total,
                      bool first) {
    if (first)
        bale_state_copy(state, (bale_states){total, 1}, reducer);
    else
        reducer->merge(state, (bale_states){total, 1}, 1, 0, 0);
    forget_payload(state, reducer);
}

/* The tile's total is found by itself, as a summary has it, and then added. */
static bale_status fold_total(bale_worker *worker, const bale_box *tile, const bale_range *range,
                              const bale_folder *folder, bale_states state, bool first) {
    const int64_t items = bale_volume(worker->program->shape.ndim, tile->count);
    bale_value total[BALE_MAX_PLANES];
    if (!range || !bale_range_total(total, folder->reduction->statistic, range, items))
        BALE_TRY(fold_elements(worker, tile, range, folder, (bale_states){total, 1}, true));
    add_total(state, folder->reducer, total, first);
    return BALE_OK;
}

static bool has_one_state(const bale_box *box, int ndim, const bale_reduction *reduction) {
    bool one = true;
    for (int axis = 0; axis < ndim; axis++)
        one &= box->count[axis] == 1 || bale_has_axis(reduction->axes, axis);
    return one;
}

bale_status bale_fold_tile(bale_worker *worker, const bale_box *tile, const bale_folder *folder,
                           bale_states states, bool first) {
    const bale_statistic statistic = folder->reduction->statistic;
    const bale_range *range = NULL;
    if (worker->program->prunes)
        BALE_TRY(bale_worker_tile_range(&range, worker, tile));
    const bool one = has_one_state(tile, worker->program->shape.ndim, folder->reduction);
    if (one && bale_is_total(statistic))
        return fold_total(worker, tile, range, folder, states, first);
    const bool extreme = one && bale_is_extreme(statistic);
    if (extreme && settle_extreme(&first, tile, range, folder, states))
        return BALE_OK;
    BALE_TRY(fold_elements(worker, tile, range, folder, states, first));
    if (extreme)
        forget_payload(states, folder->reducer);
    return BALE_OK;
}

bale_status bale_fold_summaries(bool *settled, bale_worker *worker, const bale_box *box,
                                const bale_folder *folder, bale_states state, bool first) {
    const bale_statistic statistic = folder->reduction->statistic;
    const int ndim = worker->program->shape.ndim;
    const int64_t items = bale_volume(ndim, box->count);
    /* Sums of floats must be added tile by tile. */
    const bool adds = statistic == BALE_STATISTIC_SUM && folder->reducer->state == BALE_TYPE_uint64;
    const bale_range *range = NULL;
    *settled = false;
    if (items && (adds || bale_is_extreme(statistic)) &&
        has_one_state(box, ndim, folder->reduction))
        BALE_TRY(bale_worker_range(&range, worker, box));
    bale_value total[BALE_MAX_PLANES];
    if (range && !adds)
        *settled = settle_extreme(&first, box, range, folder, state);
    else if (range && (*settled = bale_range_total(total, statistic, range, items)))
        add_total(state, folder->reducer, total, first);
    return BALE_OK;
}
