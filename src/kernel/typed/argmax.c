/* The first position of the largest key. A state is a position, and then a key. Tiles do not come
 * in the order of positions, so ties are settled by comparing those. */
#include "kernel/typed/typed.h"

BALE_INLINE void offer(int64_t *position, uint64_t *best, int64_t at, uint64_t key) {
    const bool wins = (key > *best) | ((key == *best) & (at < *position));
    *position = wins ? at : *position;
    *best = wins ? key : *best;
}

enum { STRIDE = 16 };

static const uint32_t bit_of_lane[STRIDE] = {1,   2,   4,    8,    16,   32,   64,    128,
                                             256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* A row's last stride overlaps the one before it, which spares a loop over the rest. */
BALE_INLINE T highest(const T *x, size_t width) {
    T top = 0;
    const size_t whole = width / STRIDE * STRIDE;
    for (size_t i = 0; i < (whole ? whole : width); i++)
        top = x[i] > top ? x[i] : top;
    for (size_t i = 0; whole && whole < width && i < STRIDE; i++)
        top = x[width - STRIDE + i] > top ? x[width - STRIDE + i] : top;
    return top;
}

BALE_INLINE size_t first_place(const T *x, size_t width, T key) {
    size_t start = 0;
    for (; width >= STRIDE; start += STRIDE) {
        start = start < width - STRIDE ? start : width - STRIDE;
        uint32_t found = 0;
        ROLLED
        for (uint32_t i = 0; i < STRIDE; i++)
            found |= x[start + i] == key ? bit_of_lane[i] : 0;
        if (found)
            return start + (size_t)__builtin_ctz(found);
    }
    for (size_t i = width; i-- > 0;)
        start = x[i] == key ? i : start;
    return start;
}

static void fold_rows(bale_states states, const void *data, size_t rows, size_t width, bool first) {
    int64_t *position = states.data;
    uint64_t *best = (uint64_t *)states.data + states.plane;
    const T *x = data;
    for (size_t row = 0; row < rows; row++, x += width) {
        const T top = highest(x, width);
        if (!first && (top < best[row] || (top == best[row] && states.position > position[row])))
            continue;
        const size_t at = first_place(x, width, top);
        if (first)
            position[row] = INT64_MAX, best[row] = 0;
        offer(&position[row], &best[row], states.position + (int64_t)at * states.step, top);
    }
}

static void fold_columns(bale_states states, const void *data, size_t rows, size_t width,
                         bool first) {
    int64_t *restrict position = states.data;
    uint64_t *restrict best = (uint64_t *)states.data + states.plane;
    const T *restrict x = data;
    for (size_t i = 0; first && i < width; i++)
        position[i] = INT64_MAX, best[i] = 0;
    for (size_t row = 0; row < rows; row++, x += width)
        for (size_t i = 0; i < width; i++)
            offer(&position[i], &best[i], states.position + (int64_t)row * states.step, x[i]);
}

static void merge(bale_states into, bale_states from, size_t count, double earlier, double later) {
    (void)earlier, (void)later;
    for (size_t i = 0; i < count; i++)
        offer((int64_t *)into.data + i, (uint64_t *)into.data + into.plane + i,
              ((int64_t *)from.data)[i], ((uint64_t *)from.data)[from.plane + i]);
}

INSTALLER(argmax) {
    kernels->reducer[BALE_STATISTIC_ARGMAX][THIS_TYPE] =
        (bale_reducer){BALE_TYPE_int64, 2, fold_rows, fold_columns, merge, NULL};
}
