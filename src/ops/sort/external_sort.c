/* External merge sort, for a 1-D slice that does not fit one worker's memory, and for byte strings.
 *
 * Each worker sorts a piece that fits, and stores it as a sorted run. The runs are then merged, up
 * to `ways` at a time: 100 runs and 16 ways take two rounds, 100 -> 7 -> 1.
 *
 * A merge uses no heap, which would keep it to one thread. It buffers the head of each run. Among
 * the runs that have more to read, the one whose head ends lowest sets the limit: no unread key can
 * come before that. Under a lock, a worker takes all keys up to the limit from every head. It then
 * sorts and writes that batch while the next worker takes its own. With heads of three keys:
 *
 *     run 0:  1 4 9 | 12 15      The limit is 6, so the batch is 1 4 2 3 6 5.
 *     run 1:  2 3 6 |  7 20      Sorted, it is the first six keys of the result.
 *     run 2:  5 8   |            The heads are then topped up, to 9 12 15, 7 20 and 8.
 *
 * The sort is stable: a batch has the runs in their order, and of keys that equal the limit, those
 * in later runs than its own wait for a later batch. */
#include "base/util.h"
#include "ops/sort/sort.h"
#include "plan/planner.h"

/* The least that is read from a run at a time, in keys or else in bytes. It bounds the ways. */
enum { LEAST_HEAD = 512, LEAST_HEAD_BYTES = 4096 };

/* One slice's sorted runs. With no keys, it is the slice of the result. */
typedef struct level {
    bale_array *keys, *items;
} level;

typedef struct merger {
    bale_slices slices;
    const bale_sort_node *node;
    bale_array *result;
    bale_box slice;
    int key_size, item_size;
    int64_t capacity, least_head; /* in keys; the first is what a worker sorts at once */
    level to;

    /* Of the runs that are being merged. */
    int64_t start, end, run_length, most_ways, ways, head;
    pthread_mutex_t lock;
    int64_t written;
} merger;

/* How far one run is read and taken, and from where on its head has it. */
typedef struct cursor {
    int64_t first, taken, read;
} cursor;

static int64_t bytes_per_key(const merger *self) {
    if (self->node->compared)
        return 2 * self->key_size + BALE_BYTE_KEY_OVERHEAD;
    return 2 * self->key_size + (self->item_size ? 8 + 2 * self->item_size : 0);
}

static bale_sorting tools_in(const merger *self, uint8_t *scratch) {
    const int compared = self->node->compared;
    const bale_type type = compared ? BALE_TYPE_uint64 : self->node->array.inputs[0]->dtype->type;
    bale_sorting tools = {&self->slices.blocking.pass.job->kernels->keys[type],
                          .key_size = self->key_size, self->item_size, compared};
    tools.keys = bale_carve(&scratch, self->capacity * self->key_size);
    tools.carried = self->item_size ? bale_carve(&scratch, self->capacity * self->item_size) : NULL;
    tools.given = self->item_size ? bale_carve(&scratch, self->capacity * self->item_size) : NULL;
    tools.scratch = scratch;
    return tools;
}

/* How many of some sorted keys are less than `key`, or with `inclusive` not greater. */
static int64_t count_before(const bale_sorting *tools, const uint8_t *keys, int64_t count,
                            const uint8_t *key, bool inclusive) {
    if (tools->compared)
        return bale_search_byte_keys(tools, keys, count, key, inclusive);
    tools->kernels->search(&count, key, 1, keys, (size_t)count, inclusive);
    return count;
}

static bool is_less(const bale_sorting *tools, const uint8_t *a, const uint8_t *b) {
    const size_t size = (size_t)tools->key_size;
    return tools->compared ? memcmp(a, b, (size_t)tools->compared) < 0
                           : bale_load_le(a, size) < bale_load_le(b, size);
}

static bale_box in_slice(const merger *self, int64_t start, int64_t count) {
    bale_box box = self->slice;
    box.start[self->node->axis] = start;
    box.count[self->node->axis] = count;
    return box;
}

/* Without items that are given, keys carry their places, which count from `start`. */
static bale_status sort_and_write(const merger *self, const bale_sorting *tools, int64_t start,
                                  int64_t count, bale_error *error) {
    const void *keys = tools->keys;
    if (tools->compared)
        keys = bale_sort_byte_keys(tools, count);
    else
        bale_sort_keys(tools, count, start);
    const bale_box line = {{start}, {count}}, box = in_slice(self, start, count);
    const level *to = &self->to;
    if (!to->keys)
        return self->result->kind->write(self->result, &box,
                                         self->item_size ? tools->carried : keys, error);
    BALE_TRY(to->keys->kind->write(to->keys, &line, keys, error));
    return to->items ? to->items->kind->write(to->items, &line, tools->carried, error) : BALE_OK;
}

static bale_status sort_run(bale_blocking *blocking, bale_worker_state *local,
                            const bale_box *line) {
    const merger *self = (merger *)blocking;
    const bale_box box = in_slice(self, line->start[0], line->count[0]);
    bale_sorting tools = tools_in(self, local->scratch);
    BALE_TRY(
        bale_cursor_fill(&local->cursors[0], &blocking->inputs[0], &box, tools.keys, local->error));
    if (blocking->inputs[1].job)
        BALE_TRY(bale_cursor_fill(&local->cursors[1], &blocking->inputs[1], &box,
                                  (void *)tools.given, local->error));
    else
        tools.given = NULL;
    return sort_and_write(self, &tools, line->start[0], line->count[0], local->error);
}

static uint8_t *head_of(const merger *self, int64_t way, int64_t at) {
    const cursor *own = (cursor *)self->slices.blocking.shared + way;
    return self->slices.blocking.shared + self->ways * (int64_t)sizeof *own +
           (way * self->head + at - own->first) * self->key_size;
}

static int64_t length_of(const merger *self, int64_t way) {
    return bale_min(self->run_length, self->end - self->start - way * self->run_length);
}

/* Tops up the heads that are less than half full. */
static bale_status fill_heads(const merger *self, bale_worker_state *local) {
    for (int64_t way = 0; way < self->ways; way++) {
        cursor *own = (cursor *)self->slices.blocking.shared + way;
        const int64_t start = self->start + way * self->run_length, length = length_of(self, way);
        if (own->read < length && 2 * (own->read - own->taken) < self->head) {
            memmove(head_of(self, way, own->first), head_of(self, way, own->taken),
                    (size_t)((own->read - own->taken) * self->key_size));
            own->first = own->taken;
            const int64_t count = bale_min(length, own->first + self->head) - own->read;
            BALE_TRY(bale_cursor_line(&local->cursors[0], &self->slices.blocking.inputs[0],
                                      start + own->read, count, head_of(self, way, own->read),
                                      local->error));
            own->read += count;
        }
    }
    return BALE_OK;
}

/* The limit of a batch, and in `*owner` the first way that ends with it. Null if all is read. */
static const uint8_t *find_limit(int64_t *owner, const merger *self, const bale_sorting *tools) {
    const uint8_t *limit = NULL;
    for (int64_t way = 0; way < self->ways; way++) {
        const cursor *own = (cursor *)self->slices.blocking.shared + way;
        if (own->read == length_of(self, way))
            continue;
        const uint8_t *last = head_of(self, way, own->read - 1);
        if (!limit || is_less(tools, last, limit))
            limit = last, *owner = way;
    }
    return limit;
}

/* Adds a batch to the `*filled` keys that the worker has. */
static bale_status take_batch(int64_t *filled, const merger *self, bale_worker_state *local,
                              const bale_sorting *tools) {
    BALE_TRY(fill_heads(self, local));
    int64_t owner = 0;
    const uint8_t *limit = find_limit(&owner, self, tools);
    for (int64_t way = 0; way < self->ways; way++) {
        cursor *own = (cursor *)self->slices.blocking.shared + way;
        const uint8_t *head = head_of(self, way, own->taken);
        int64_t count = own->read - own->taken;
        if (limit)
            count = count_before(tools, head, count, limit, way <= owner);
        memcpy((uint8_t *)tools->keys + *filled * self->key_size, head,
               (size_t)(count * self->key_size));
        if (self->item_size)
            BALE_TRY(bale_cursor_line(&local->cursors[1], &self->slices.blocking.inputs[1],
                                      self->start + way * self->run_length + own->taken, count,
                                      (uint8_t *)tools->given + *filled * self->item_size,
                                      local->error));
        own->taken += count;
        *filled += count;
    }
    return BALE_OK;
}

/* Takes at least as many keys as its box has, while there are any. */
static bale_status merge_some(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *box) {
    merger *self = (merger *)blocking;
    const bale_sorting tools = tools_in(self, local->scratch);
    int64_t count = 0;
    bale_status status = BALE_OK;
    pthread_mutex_lock(&self->lock);
    const int64_t start = self->written;
    while (status == BALE_OK && count < bale_min(box->count[0], self->end - start))
        status = take_batch(&count, self, local, &tools);
    self->written = status == BALE_OK ? start + count : self->end;
    pthread_mutex_unlock(&self->lock);
    if (status != BALE_OK || count == 0)
        return status;
    return sort_and_write(self, &tools, start, count, local->error);
}

static bale_status run_sorting(bale_blocking *blocking) {
    merger *self = (merger *)blocking;
    BALE_TRY(bale_pass_run(&blocking->pass));
    bale_next_slice(&self->slice, &self->slices);
    return BALE_OK;
}

static bale_status run_merging(bale_blocking *blocking) {
    merger *self = (merger *)blocking;
    const int64_t length = self->slices.length;
    for (self->start = 0; self->start < length; self->start = self->end) {
        self->end = bale_min(self->start + self->run_length * self->most_ways, length);
        self->ways = bale_ceil_div(self->end - self->start, self->run_length);
        self->head = self->capacity / 2 / self->ways;
        self->written = self->start;
        bale_blocking_cover(blocking, 1, &(bale_box){{0}, {self->end - self->start}},
                            &(int64_t){self->capacity / 2});
        BALE_TRY(bale_pass_run(&blocking->pass));
    }
    bale_next_slice(&self->slice, &self->slices);
    return BALE_OK;
}

/* Makes the next pass write runs of this length: to the result, or to a level, which the pass
 * before the last may have left. */
static bale_status aim_at(merger *self, level *to, int64_t run_length) {
    const bale_array *node = &self->node->array;
    const bale_extents line = {1, {self->slices.length}};
    bale_pass *pass = &self->slices.blocking.pass;
    const bool last = run_length >= line.length[0];
    if (!last && !to->keys) {
        pass->result_count = 0;
        BALE_TRY(bale_plan_result(&to->keys, pass, node->inputs[0]->dtype, &line, NULL, NULL));
        if (self->item_size)
            BALE_TRY(bale_plan_result(&to->items, pass, node->dtype, &line, NULL, NULL));
    }
    self->to = last ? (level){0} : *to;
    pass->results[0] = last ? self->result : to->keys;
    pass->results[1] = self->to.items;
    pass->result_count = self->to.items ? 2 : 1;
    return BALE_OK;
}

/* A pass that sorts runs, and then one for each round of merging. They take the slices in turn. */
static bale_status make_passes(bale_pass **pass, merger *self, level *levels) {
    bale_blocking *blocking = &self->slices.blocking;
    const bale_box line = {{0}, {self->slices.length}};
    blocking->pass.name = self->capacity < line.count[0] ? "sort runs of" : "sort";
    blocking->pass.repeats = bale_slice_count(&self->slices);
    blocking->visit = sort_run;
    blocking->run = run_sorting;
    BALE_TRY(aim_at(self, levels, self->run_length = self->capacity));
    BALE_TRY(bale_blocking_make(pass, blocking, sizeof *self, 1, &line, &self->capacity));

    blocking->pass.name = "merge";
    blocking->visit = merge_some;
    blocking->run = run_merging;
    for (int round = 1; self->to.keys; round++, self->run_length *= self->most_ways) {
        const level from = self->to;
        const int64_t ways =
            bale_min(self->most_ways, bale_ceil_div(line.count[0], self->run_length));
        blocking->shared_bytes =
            ways * (int64_t)sizeof(cursor) + self->capacity / 2 * self->key_size;
        BALE_TRY(aim_at(self, &levels[round % 2], self->run_length * self->most_ways));
        BALE_TRY(bale_op_input_make(&blocking->inputs[0], blocking->pass.job, from.keys, &line));
        if (from.items)
            BALE_TRY(
                bale_op_input_make(&blocking->inputs[1], blocking->pass.job, from.items, &line));
        pass = &(*pass)->then;
        BALE_TRY(bale_blocking_make(pass, blocking, sizeof *self, 1, &line,
                                    &(int64_t){self->capacity / 2}));
    }
    return BALE_OK;
}

/* Runs that stay in the cache sort faster, as long as one round can merge them. The heads of a
 * merge take half a key more for each key, and making byte strings takes much of the room by
 * itself. */
static int64_t best_capacity(const merger *self, const bale_slices *slices) {
    int64_t room = bale_job_room(self->slices.blocking.pass.job),
            quick = bale_clamp(slices->length / 256, 256 * BALE_KIB, 4 * BALE_MIB);
    if (self->node->compared) {
        bale_traits traits;
        bale_op_input_traits(&traits, slices->blocking.inputs, false);
        room = bale_max(room - traits.scratch, room / 8);
        quick = bale_max(4 * BALE_MIB / self->key_size, bale_ceil_div(slices->length, 64));
    }
    return bale_min(room / (bytes_per_key(self) + self->key_size / 2), quick);
}

static bale_status plan_sort(bale_array **result, merger *self) {
    const bale_array *array = &self->node->array;
    bale_slices *slices = &self->slices;
    self->least_head = bale_clamp(LEAST_HEAD_BYTES / self->key_size, 1, LEAST_HEAD);
    self->capacity =
        bale_min(bale_max(best_capacity(self, slices), 4 * self->least_head), slices->length);
    self->most_ways = bale_max(self->capacity / 2 / self->least_head, 2);
    self->slices.blocking.scratch_bytes = self->capacity * bytes_per_key(self);
    memcpy(slices->task, in_slice(self, 0, self->capacity).count, sizeof slices->task);
    BALE_TRY(bale_slices_arrange(slices));
    BALE_TRY(bale_plan_result(result, &self->slices.blocking.pass, array->dtype, &array->shape,
                              &slices->part, self->slice.count));
    self->result = *result;

    level levels[2] = {{0}};
    bale_pass *first = NULL;
    bale_status status = make_passes(&first, self, levels);
    status = bale_plan_pass(first, status);
    for (int i = 0; i < BALE_COUNT(levels); i++) {
        bale_release(levels[i].keys);
        bale_release(levels[i].items);
    }
    return status;
}

bale_status bale_external_sort(bale_array **result, bale_slices *slices,
                               const bale_sort_node *node) {
    merger self = {.node = node,
                   .slice = bale_first_slice(slices),
                   .key_size = node->array.inputs[0]->dtype->size,
                   .item_size = node->carries ? node->array.dtype->size : 0,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    bale_slices_move(&self.slices, slices);
    return bale_blocking_end(&self.slices.blocking, plan_sort(result, &self));
}
