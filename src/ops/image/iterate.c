/* Applies one filter again and again. Where that may take very long, it goes in rounds that each
 * store their result, and ends once a step changes nothing. */
#include "ops/barrier.h"
#include "ops/image/filter.h"

enum { MOST_LAZY = 128, ROUND = 16 };

static bale_array *repeated(bale_builder *in, bale_array *array, const bale_window_filter *filter,
                            int64_t times) {
    bale_window_filter *filters = bale_build_memory(in, times, sizeof *filters);
    for (int64_t i = 0; filters && i < times; i++)
        filters[i] = *filter;
    return bale_build_filtered(in, array, filters, times);
}

bale_array *bale_build_iterated(bale_builder *in, bale_array *array,
                                const bale_window_filter *filter, int64_t times) {
    if (times > 0 && times <= MOST_LAZY)
        return repeated(in, array, filter, times);
    if (!bale_build_ok(in) || bale_array_size(array) == 0)
        return array;
    /* Each round has a builder of its own, so that only the last result is held. */
    bale_array *latest = bale_retain(array);
    bale_tally tally = in->tally;
    bool settled = false;
    for (int64_t left = times > 0 ? times : INT64_MAX; left > 0 && !settled && bale_build_ok(in);
         left -= ROUND) {
        bale_builder round = {in->context, .error = in->error, .tally = tally};
        bale_array *former = latest,
                   *next = bale_build_keep(&round,
                                           repeated(&round, former, filter, bale_min(left, ROUND)));
        settled = bale_build_holds(
            &round, BALE_BINARY(&round, equal, next, repeated(&round, next, filter, 1)));
        tally = round.tally;
        latest = NULL;
        bale_build_note(in, bale_build_finish(&latest, &round, next));
        bale_release(former);
    }
    in->tally = tally;
    in->next = latest;
    return bale_build_adopt(in, bale_build_ok(in));
}
