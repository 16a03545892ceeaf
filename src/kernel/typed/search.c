/* Looking keys up in sorted tables. */
#include "kernel/typed/typed.h"

/* All queries of a batch take each step together, so their loads overlap. */
BALE_INLINE void search_batch(int64_t *restrict found, const T *restrict queries, size_t count,
                              const T *restrict sorted, size_t length, bool right) {
    for (size_t i = 0; i < count; i++)
        found[i] = 0;
    while (length > 0) {
        const int64_t half = (int64_t)(length + 1) / 2;
        for (size_t i = 0; i < count; i++) {
            const T key = sorted[found[i] + half - 1];
            found[i] += half & -(int64_t)(right ? key <= queries[i] : key < queries[i]);
        }
        length -= (size_t)half;
    }
}

static void search(int64_t *found, const void *queries, size_t count, const void *sorted,
                   size_t length, bool right) {
    enum { BATCH = 256 };
    for (size_t at = 0; at < count; at += BATCH) {
        const size_t size = count - at < BATCH ? count - at : BATCH;
        if (right)
            search_batch(found + at, (const T *)queries + at, size, sorted, length, true);
        else
            search_batch(found + at, (const T *)queries + at, size, sorted, length, false);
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
