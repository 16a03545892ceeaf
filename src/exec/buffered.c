#include "exec/buffered.h"

#include "exec/blocking.h"

static int64_t capacity_for(const bale_job *job, const bale_array *array) {
    return bale_min(bale_job_batch(job) + BALE_RUN, bale_array_size(array));
}

int64_t bale_window_bytes(const bale_job *job, const bale_array *array) {
    return bale_round_up(capacity_for(job, array) * array->dtype->size, 64);
}

bale_window bale_window_make(bale_tap *tap, const bale_supply *supply, const bale_array *array,
                             uint8_t **scratch) {
    const int64_t capacity = supply->job ? capacity_for(supply->job, array) : 0;
    return (bale_window){.tap = tap,
                         .supply = supply,
                         .data = bale_carve(scratch, capacity * array->dtype->size),
                         .capacity = capacity,
                         .length = bale_array_size(array),
                         .item_size = array->dtype->size};
}

bale_status bale_window_load(bale_window *self, int64_t at, int64_t count, int64_t end,
                             bale_error *error) {
    if (at < 0 || at > self->length - count)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "an offset of the array is damaged");
    count = bale_clamp(bale_min(end, self->length) - at, count, self->capacity);
    self->count = 0;
    BALE_TRY(bale_tap_line(self->tap, self->supply, at, count, self->data, error));
    self->start = at;
    self->count = count;
    return BALE_OK;
}

/* Narrows the range by all that the window holds of it. */
static void narrow(int64_t *low, int64_t *high, const bale_window *self, int64_t key) {
    int64_t first = bale_max(*low, self->start), end = bale_min(*high, self->start + self->count);
    while (first < end) {
        const int64_t middle = first + (end - first) / 2;
        if (bale_window_index(self, middle) < key)
            *low = first = middle + 1;
        else
            *high = end = middle;
    }
}

/* A scan finds its key just after what it has seen, so the next stretch is tried first. */
bale_status bale_window_search(int64_t *low, bale_window *self, int64_t high, int64_t key,
                               int64_t end, bale_error *error) {
    narrow(low, &high, self, key);
    for (bool next = self->count && *low == self->start + self->count; *low < high; next = false) {
        if (next || high - *low <= self->capacity)
            BALE_TRY(bale_window_load(self, *low, 1, end, error));
        else
            BALE_TRY(bale_window_load(self, *low + (high - *low) / 2, 1, 0, error));
        narrow(low, &high, self, key);
    }
    return BALE_OK;
}

bale_status bale_relay_add_windows(bale_relay *relay) {
    const bale_array *node = relay->node;
    relay->traits.scratch = BALE_CARVING + node->input_count * (int64_t)sizeof(bale_window);
    for (int i = 0; i < node->input_count; i++) {
        const bale_box whole = bale_whole_box(&node->inputs[i]->shape);
        relay->traits.scratch += bale_window_bytes(relay->job, node->inputs[i]);
        if (relay->supplies[i].job)
            BALE_TRY(bale_supply_arrange(&relay->supplies[i], &whole, NULL));
    }
    return BALE_OK;
}

bale_status bale_run_windowed(bale_array **result, bale_job *job, bale_array *node,
                              const bale_box *needed, bale_relay_reading *read) {
    bale_relay *relay;
    bale_status status = bale_relay_new(&relay, sizeof *relay, job, node, needed);
    if (status == BALE_OK) {
        relay->read = read;
        status = bale_relay_add_windows(relay);
    }
    return bale_relay_finish(result, relay, needed, status);
}

bale_window *bale_relay_windows(bale_relay_reader *reader) {
    const bale_array *node = reader->relay->node;
    uint8_t *scratch = reader->scratch;
    bale_window *windows = bale_carve(&scratch, node->input_count * (int64_t)sizeof *windows);
    for (int i = 0; !reader->state[0] && i < node->input_count; i++)
        windows[i] = bale_window_make(&reader->taps[i], &reader->relay->supplies[i],
                                      node->inputs[i], &scratch);
    reader->state[0] = true;
    return windows;
}
