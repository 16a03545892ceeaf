#include "exec/buffered.h"

#include "exec/blocking.h"

static int64_t capacity_for(const bale_job *job, const bale_array *array) {
    return bale_min(bale_job_batch(job) + BALE_RUN, bale_array_size(array));
}

int64_t bale_buffered_bytes(const bale_job *job, const bale_array *array) {
    return bale_round_up(capacity_for(job, array) * array->dtype->size, 64);
}

bale_buffered bale_buffered_make(bale_cursor *cursor, const bale_op_input *input,
                                 const bale_array *array, uint8_t **scratch) {
    const int64_t capacity = input->job ? capacity_for(input->job, array) : 0;
    return (bale_buffered){.cursor = cursor,
                           .input = input,
                           .data = bale_carve(scratch, capacity * array->dtype->size),
                           .capacity = capacity,
                           .length = bale_array_size(array),
                           .item_size = array->dtype->size};
}

bale_status bale_buffered_load(bale_buffered *self, int64_t at, int64_t count, int64_t end,
                               bale_error *error) {
    if (at < 0 || at > self->length - count)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "an offset of the array is damaged");
    count = bale_clamp(bale_min(end, self->length) - at, count, self->capacity);
    self->count = 0;
    BALE_TRY(bale_cursor_line(self->cursor, self->input, at, count, self->data, error));
    self->start = at;
    self->count = count;
    return BALE_OK;
}

/* Narrows the range by all that the buffer holds of it. */
static void narrow(int64_t *low, int64_t *high, const bale_buffered *self, int64_t key) {
    int64_t first = bale_max(*low, self->start), end = bale_min(*high, self->start + self->count);
    while (first < end) {
        const int64_t middle = first + (end - first) / 2;
        if (bale_buffered_index(self, middle) < key)
            *low = first = middle + 1;
        else
            *high = end = middle;
    }
}

/* A scan finds its key just after what it has seen, so the next stretch is tried first. */
bale_status bale_buffered_search(int64_t *low, bale_buffered *self, int64_t high, int64_t key,
                                 int64_t end, bale_error *error) {
    narrow(low, &high, self, key);
    for (bool next = self->count && *low == self->start + self->count; *low < high; next = false) {
        if (next || high - *low <= self->capacity)
            BALE_TRY(bale_buffered_load(self, *low, 1, end, error));
        else
            BALE_TRY(bale_buffered_load(self, *low + (high - *low) / 2, 1, 0, error));
        narrow(low, &high, self, key);
    }
    return BALE_OK;
}

bale_buffered *bale_pipelined_buffers(bale_pipelined_reader *reader) {
    const bale_array *node = reader->pipelined->node;
    uint8_t *scratch = reader->scratch;
    bale_buffered *buffers = bale_carve(&scratch, node->input_count * (int64_t)sizeof *buffers);
    for (int i = 0; !reader->state[0] && i < node->input_count; i++)
        buffers[i] = bale_buffered_make(&reader->cursors[i], &reader->pipelined->inputs[i],
                                        node->inputs[i], &scratch);
    reader->state[0] = true;
    return buffers;
}
