#include "array/summary.h"

#include "base/util.h"

enum { COUNT = 0, NANS = 4, NONZEROS = 8, SUM = 12, EXTREMES = 20 };

void bale_summary_store(uint8_t *bytes, const bale_summary *summary, const bale_dtype *dtype) {
    const size_t size = (size_t)dtype->size;
    bale_store_le(bytes + COUNT, 4, summary->count);
    bale_store_le(bytes + NANS, 4, summary->nans);
    bale_store_le(bytes + NONZEROS, 4, summary->nonzeros);
    bale_store_le(bytes + SUM, 8, summary->sum.whole);
    bale_store_le(bytes + EXTREMES, size, summary->least);
    bale_store_le(bytes + EXTREMES + size, size, summary->greatest);
}

/* An extreme is the top of the 8 bytes that end with it, which spares a call for each. */
void bale_summaries_load(bale_summary *summaries, const uint8_t *bytes, int64_t count,
                         int64_t stride, const bale_dtype *dtype) {
    const int size = dtype->size, shift = 64 - 8 * size;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *own = bytes + i * stride, *least = own + EXTREMES + size - 8;
        summaries[i] = (bale_summary){
            (uint32_t)bale_load_le(own + COUNT, 4),    (uint32_t)bale_load_le(own + NANS, 4),
            (uint32_t)bale_load_le(own + NONZEROS, 4), {.whole = bale_load_le(own + SUM, 8)},
            bale_load_le(least, 8) >> shift,           bale_load_le(least + size, 8) >> shift};
    }
}

bale_summary bale_constant_summary(const void *value, const bale_dtype *dtype) {
    const uint64_t bits = bale_load_le(value, (size_t)dtype->size);
    return (bale_summary){BALE_SUMMARY_CONSTANT, .least = bits, .greatest = bits};
}

void bale_summary_add(bale_summary *summary, const bale_kernels *kernels, const bale_dtype *dtype,
                      const void *values, int64_t count) {
    for (int64_t at = 0; at < count; at += BALE_RUN) {
        const uint8_t *run = (const uint8_t *)values + at * dtype->size;
        const size_t size = (size_t)bale_min(count - at, BALE_RUN);
        const bale_summary before = *summary;
        kernels->summarize[dtype->type](summary, run, size);
        if (dtype->kind == 'b')
            summary->sum.whole = summary->nonzeros;
        else if (!bale_is_time(dtype))
            kernels
                ->reducer[summary->nans > before.nans ? BALE_STATISTIC_NANSUM : BALE_STATISTIC_SUM]
                         [dtype->type]
                .rows((bale_states){&summary->sum, 1}, run, 1, size, before.count == 0);
    }
}
