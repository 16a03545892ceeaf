/* A stretch of a 1-D supply that one thread holds, for work that moves through it in uneven steps.
 * Positions come from stored offsets, so one that lies outside the supply counts as damage. */
#ifndef BALE_EXEC_BUFFERED_H
#define BALE_EXEC_BUFFERED_H

#include "exec/pipelined.h"

typedef struct bale_window {
    bale_tap *tap;
    const bale_supply *supply;
    uint8_t *data;
    int64_t capacity, length; /* of `data` and of the supply, in elements */
    int64_t start, count;     /* what it holds */
    int item_size;
} bale_window;

/* The scratch that a window on this array takes. */
int64_t bale_window_bytes(const bale_job *job, const bale_array *array);
bale_window bale_window_make(bale_tap *tap, const bale_supply *supply, const bale_array *array,
                             uint8_t **scratch);

/* Makes it start at `at`, with at least `count` elements and none from `end` on. */
bale_status bale_window_load(bale_window *window, int64_t at, int64_t count, int64_t end,
                             bale_error *error);

/* Makes it hold `count` elements from `at` on: at least one, and at most BALE_RUN. It may read
 * ahead up to `end`. */
static inline bale_status bale_window_cover(bale_window *window, int64_t at, int64_t count,
                                            int64_t end, bale_error *error) {
    const bool held = at >= window->start && at <= window->start + window->count - count;
    return held ? BALE_OK : bale_window_load(window, at, count, end, error);
}

static inline const void *bale_window_at(const bale_window *window, int64_t at) {
    return window->data + (at - window->start) * window->item_size;
}

/* For int32 or int64. */
static inline int64_t bale_window_index(const bale_window *window, int64_t at) {
    return window->item_size == 4 ? ((const int32_t *)window->data)[at - window->start]
                                  : ((const int64_t *)window->data)[at - window->start];
}

/* Gives the elements `at` and `at + 1` of int64 offsets into `total`. */
static inline bale_status bale_window_bounds(int64_t bounds[2], bale_window *offsets, int64_t at,
                                             int64_t end, int64_t total, bale_error *error) {
    BALE_TRY(bale_window_cover(offsets, at, 2, end + 1, error));
    memcpy(bounds, bale_window_at(offsets, at), 2 * sizeof *bounds);
    return bounds[0] >= 0 && bounds[0] <= bounds[1] && bounds[1] <= total
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_CORRUPT, "the offsets of row %lld are damaged",
                           (long long)at);
}

/* Moves `*low` to the first of the ascending elements before `high` that is not below `key`. */
bale_status bale_window_search(int64_t *low, bale_window *window, int64_t high, int64_t key,
                               int64_t end, bale_error *error);

/* For a relay whose inputs are all 1-D: an operation's `run`, and its reader's window on each. */
bale_status bale_run_windowed(bale_array **result, bale_job *job, bale_array *node,
                              const bale_box *needed, bale_relay_reading *read);
bale_window *bale_relay_windows(bale_relay_reader *reader);

/* The part of that `run` that makes room for the windows. */
bale_status bale_relay_add_windows(bale_relay *relay);

#endif
