/* Folds what is known of a box into one state, in place of its elements, and with the same bits. */
#ifndef BALE_EXEC_FOLD_RANGE_H
#define BALE_EXEC_FOLD_RANGE_H

#include "exec/range.h"

/* The statistics that only the least or the greatest element decides, and those of a sum. */
static inline bool bale_is_extreme(bale_statistic statistic) {
    return statistic == BALE_STATISTIC_MIN || statistic == BALE_STATISTIC_NANMIN ||
           statistic == BALE_STATISTIC_MAX || statistic == BALE_STATISTIC_NANMAX ||
           statistic == BALE_STATISTIC_ARGMAX;
}

static inline bool bale_is_total(bale_statistic statistic) {
    return statistic == BALE_STATISTIC_SUM || statistic == BALE_STATISTIC_NANSUM ||
           statistic == BALE_STATISTIC_MEAN || statistic == BALE_STATISTIC_NANMEAN;
}

/* For an extreme: folds in the witnesses, as if they lay after all elements. Tells whether there
 * are any. That changes no result, but lets more boxes be seen to change nothing. */
bool bale_fold_witnesses(bale_states state, const bale_reducer *reducer, const bale_range *range,
                         bool first);

/* For an extreme: whether an element within the bounds could change the state, from its position.
 */
bool bale_range_may_win(bale_states state, const bale_reducer *reducer, const bale_range *range);

/* For a total: sets the state of `items` elements, with one element to a plane. False if the range
 * does not tell it. */
bool bale_range_total(bale_value *state, bale_statistic statistic, const bale_range *range,
                      int64_t items);

#endif
