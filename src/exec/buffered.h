/* A stretch of a 1-D input that one thread holds, for work that moves through it in uneven steps.
 * Positions come from stored offsets, so one that lies outside the input counts as damage. */
#ifndef BALE_EXEC_BUFFERED_H
#define BALE_EXEC_BUFFERED_H

#include "exec/pipelined.h"

typedef struct bale_buffered {
    bale_cursor *cursor;
    const bale_op_input *input;
    uint8_t *data;
    int64_t capacity, length; /* of `data` and of the input, in elements */
    int64_t start, count;     /* what it holds */
    int item_size;
} bale_buffered;

/* The scratch that a buffer on this array takes. */
int64_t bale_buffered_bytes(const bale_job *job, const bale_array *array);
bale_buffered bale_buffered_make(bale_cursor *cursor, const bale_op_input *input,
                                 const bale_array *array, uint8_t **scratch);

/* Makes it start at `at`, with at least `count` elements and none from `end` on. */
bale_status bale_buffered_load(bale_buffered *buffer, int64_t at, int64_t count, int64_t end,
                               bale_error *error);

/* Makes it hold `count` elements from `at` on: at least one, and at most BALE_RUN. It may read
 * ahead up to `end`. */
static inline bale_status bale_buffered_cover(bale_buffered *buffer, int64_t at, int64_t count,
                                              int64_t end, bale_error *error) {
    const bool held = at >= buffer->start && at <= buffer->start + buffer->count - count;
    return held ? BALE_OK : bale_buffered_load(buffer, at, count, end, error);
}

static inline const void *bale_buffered_at(const bale_buffered *buffer, int64_t at) {
    return buffer->data + (at - buffer->start) * buffer->item_size;
}

/* For int32 or int64. */
static inline int64_t bale_buffered_index(const bale_buffered *buffer, int64_t at) {
    return buffer->item_size == 4 ? ((const int32_t *)buffer->data)[at - buffer->start]
                                  : ((const int64_t *)buffer->data)[at - buffer->start];
}

/* Gives the elements `at` and `at + 1` of int64 offsets into `total`. */
static inline bale_status bale_buffered_bounds(int64_t bounds[2], bale_buffered *offsets,
                                               int64_t at, int64_t end, int64_t total,
                                               bale_error *error) {
    BALE_TRY(bale_buffered_cover(offsets, at, 2, end + 1, error));
    memcpy(bounds, bale_buffered_at(offsets, at), 2 * sizeof *bounds);
    return bounds[0] >= 0 && bounds[0] <= bounds[1] && bounds[1] <= total
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_CORRUPT, "the offsets of row %lld are damaged",
                           (long long)at);
}

/* Moves `*low` to the first of the ascending elements before `high` that is not below `key`. */
bale_status bale_buffered_search(int64_t *low, bale_buffered *buffer, int64_t high, int64_t key,
                                 int64_t end, bale_error *error);

/* For a pipelined operator whose inputs are all 1-D: its reader's buffer on each. */
bale_buffered *bale_pipelined_buffers(bale_pipelined_reader *reader);

#endif
