#include "exec/fold_range.h"

#include "base/util.h"
#include "exec/fold.h"

#include <math.h>

typedef struct elements {
    _Alignas(8) uint8_t bytes[BALE_WITNESSES * 8];
    int count;
} elements;

static void append(elements *list, uint64_t bits, const bale_dtype *dtype) {
    bale_store_le(list->bytes + (ptrdiff_t)list->count++ * dtype->size, 8, bits);
}

bool bale_fold_witnesses(bale_states state, const bale_reducer *reducer, const bale_range *range,
                         bool first) {
    if (!range->constant && range->witnessed == BALE_UNKNOWN)
        return false;
    elements list = {.count = 0};
    for (int i = 0; i < BALE_WITNESSES; i++)
        append(&list, range->witnesses[i], range->dtype);
    reducer->rows((bale_states){state.data, state.plane, INT64_MAX}, list.bytes, 1, BALE_WITNESSES,
                  first);
    return true;
}

bool bale_range_may_win(bale_states state, const bale_reducer *reducer, const bale_range *range) {
    const bale_dtype *dtype = range->dtype;
    elements list = {.count = 0};
    if (range->low <= range->high) {
        append(&list, bale_bits_of(range->low, dtype), dtype);
        append(&list, bale_bits_of(range->high, dtype), dtype);
    }
    if (range->nans)
        append(&list, bale_nan_bits(dtype), dtype);
    return list.count == 0 || bale_fold_changes(state, reducer, list.bytes, list.count);
}

bool bale_range_total(bale_value *state, bale_statistic statistic, const bale_range *range,
                      int64_t items) {
    if (statistic == BALE_STATISTIC_SUM && range->dtype->kind != 'f') {
        bale_store_le(state, 8, range->sum.whole);
        return range->summed;
    }
    const bool skips = statistic == BALE_STATISTIC_NANSUM || statistic == BALE_STATISTIC_NANMEAN;
    double planes[] = {NAN, (double)(items - range->nan_count)};
    const bool known =
        (!skips && range->nan_count > 0) ||
        (range->nan_count != BALE_UNKNOWN && bale_range_real_sum(planes, range, items));
    memcpy(state, planes, sizeof planes);
    return known;
}
