#include "exec/pruning.h"

#include "base/util.h"

bale_status bale_worker_read_ranges(bale_ranges *ranges, bale_worker *worker, int64_t most) {
    bale_stream *stream = &worker->scans->stream;
    const bale_stream whole = *stream;
    ranges->passed = 0;
    if (!whole.packed || worker->replay)
        return BALE_OK;
    const int64_t runs = BALE_COUNT(ranges->extremes) / BALE_PACK_EXTREMES;
    ranges->before = *whole.packed;
    ranges->passed =
        bale_pack_ranges(whole.packed, ranges->extremes, bale_min(most, runs * BALE_RUN));
    ranges->count = bale_ceil_div(ranges->passed, BALE_RUN) * BALE_PACK_EXTREMES;
    if (!ranges->passed)
        return BALE_OK;
    *stream = (bale_stream){.data = (const uint8_t *)ranges->extremes};
    const bale_status status = bale_worker_next(&ranges->results, worker, ranges->count, NULL);
    *stream = whole;
    return status;
}

void bale_worker_rewind(bale_worker *worker, const bale_ranges *ranges) {
    *worker->scans->stream.packed = ranges->before;
}
