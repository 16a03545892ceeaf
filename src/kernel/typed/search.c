/* Looking keys up in sorted tables. */
#include "kernel/typed/typed.h"

/* All queries of a batch take each step together, so their loads overlap. */
BALE_INLINE void search_batch(int64_t *restrict found, const T *restrict queries, size_t count,
                              const T *restrict sorted, int64_t start, size_t length, bool right) {
    for (size_t i = 0; i < count; i++)
        found[i] = start;
    while (length > 0) {
        const int64_t half = (int64_t)(length + 1) / 2;
        for (size_t i = 0; i < count; i++) {
            const T key = sorted[found[i] + half - 1];
            found[i] += half & -(int64_t)(right ? key <= queries[i] : key < queries[i]);
        }
        length -= (size_t)half;
    }
}

/* Neighbouring queries are often close, and then all of them lie in a short part of the table. */
BALE_INLINE void bracket(int64_t *ends, const T *queries, size_t count, const T *sorted,
                         size_t length, bool right) {
    T low = HIGHEST, high = LOWEST;
    for (size_t i = 0; i < count; i++) {
        low = queries[i] < low ? queries[i] : low;
        high = queries[i] > high ? queries[i] : high;
    }
    search_batch(ends, (const T[]){low, high}, 2, sorted, 0, length, right);
}

static void search(int64_t *found, const void *queries, size_t count, const void *sorted,
                   size_t length, bool right) {
    enum { BATCH = 256, SHORT_TABLE = 16 };
    for (size_t at = 0; at < count; at += BATCH) {
        const size_t size = count - at < BATCH ? count - at : BATCH;
        const T *batch = (const T *)queries + at;
        int64_t ends[] = {0, (int64_t)length};
        if (size == BATCH && length > SHORT_TABLE)
            bracket(ends, batch, size, sorted, length, right);
        if (right)
            search_batch(found + at, batch, size, sorted, ends[0], (size_t)(ends[1] - ends[0]),
                         true);
        else
            search_batch(found + at, batch, size, sorted, ends[0], (size_t)(ends[1] - ends[0]),
                         false);
    }
}

static void tally(int64_t *counts, const void *keys, size_t count, const bale_digits *digits) {
    enum { FILTER = 4096 };
    const T *x = keys, mask = ((T)1 << digits->bits) - 1;
    const int shift = digits->shift, above = shift + digits->bits;
    for (size_t i = 0; above == BITS && i < count; i++)
        counts[x[i] >> shift]++;
    if (above == BITS)
        return;
    bool wanted[FILTER] = {false};
    for (size_t i = 0; i < digits->prefix_count; i++)
        wanted[digits->prefixes[i] % FILTER] = true;
    for (size_t i = 0; i < count; i++) {
        const uint64_t prefix = x[i] >> above;
        if (!wanted[prefix % FILTER])
            continue;
        size_t row = 0;
        for (size_t length = digits->prefix_count; length > 1; length -= length / 2)
            row += digits->prefixes[row + length / 2] <= prefix ? length / 2 : 0;
        counts[row << digits->bits | (x[i] >> shift & mask)] += digits->prefixes[row] == prefix;
    }
}

INSTALLER(search) {
    kernels->keys[THIS_TYPE].search = search;
    kernels->keys[THIS_TYPE].tally = tally;
}
