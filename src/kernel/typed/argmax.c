/* The first position of the largest key. A state is a position, and then a key. Tiles do not come
 * in the order of positions, so ties are settled by comparing those. */
#include "kernel/typed/typed.h"

BALE_INLINE void offer(int64_t *position, uint64_t *best, int64_t at, uint64_t key) {
    const bool wins = (key > *best) | ((key == *best) & (at < *position));
    *position = wins ? at : *position;
    *best = wins ? key : *best;
}

static void fold_rows(bale_states states, const void *data, size_t rows, size_t width, bool first) {
    int64_t *position = states.data;
    uint64_t *best = (uint64_t *)states.data + states.plane;
    const T *x = data;
    for (size_t row = 0; row < rows; row++, x += width) {
        T top = 0;
        for (size_t i = 0; i < width; i++)
            top = x[i] > top ? x[i] : top;
        if (!first && (top < best[row] || (top == best[row] && states.position > position[row])))
            continue;
        T at = (T)width;
        for (T i = 0; i < (T)width; i++)
            at = x[i] == top && i < at ? i : at;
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
