/* Sorts slices that no worker can hold: first into sorted runs, which are then merged in rounds.
 *
 * To merge, a worker takes from the heads of the stretches all keys that none still unread can come
 * before. It does that under a lock, and then sorts and writes them beside the other workers. */
#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/sort/sort.h"

/* Keys: the most in a stretch, and the fewest that are read from one at a time. */
#define LONGEST_STRETCH (4 * BALE_MIB)
enum { LEAST_HEAD = 512 };

/* One slice's sorted stretches. With no keys, it is the slice of the result. */
typedef struct level {
    bale_array *keys, *items;
} level;

typedef struct merger {
    bale_blocking blocking;
    const bale_sort *node;
    bale_array *result;
    bale_box slice;
    int key_size, item_size;
    int64_t capacity; /* of a worker, in keys */
    level to;

    /* Of the stretches that are being merged. */
    int64_t start, end, stretch, ways, head;
    pthread_mutex_t lock;
    int64_t written;
} merger;

/* How far one stretch is read and taken, and from where on its head has it. */
typedef struct cursor {
    int64_t first, taken, read;
} cursor;

static int64_t bytes_per_key(const merger *self) {
    return 2 * self->key_size + (self->item_size ? 8 + 2 * self->item_size : 0);
}

static bale_sorting tools_in(const merger *self, uint8_t *scratch) {
    bale_sorting tools = {
        &self->blocking.pass.job->kernels->keys[self->node->array.inputs[0]->dtype->type],
        .key_size = self->key_size, self->item_size};
    tools.keys = bale_carve(&scratch, self->capacity * self->key_size);
    tools.carried = self->item_size ? bale_carve(&scratch, self->capacity * self->item_size) : NULL;
    tools.given = self->item_size ? bale_carve(&scratch, self->capacity * self->item_size) : NULL;
    tools.scratch = scratch;
    return tools;
}

static bale_box in_slice(const merger *self, int64_t start, int64_t count) {
    bale_box box = self->slice;
    box.start[self->node->axis] = start;
    box.count[self->node->axis] = count;
    return box;
}

static bale_status write_sorted(const merger *self, const bale_sorting *tools, int64_t start,
                                int64_t count, bale_error *error) {
    const bale_box line = {{start}, {count}}, box = in_slice(self, start, count);
    const level *to = &self->to;
    if (!to->keys)
        return self->result->kind->write(self->result, &box,
                                         self->item_size ? tools->carried : tools->keys, error);
    BALE_TRY(to->keys->kind->write(to->keys, &line, tools->keys, error));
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
    bale_sort_keys(&tools, line->count[0], line->start[0]);
    return write_sorted(self, &tools, line->start[0], line->count[0], local->error);
}

static uint8_t *head_of(const merger *self, int64_t way, int64_t at) {
    const cursor *own = (cursor *)self->blocking.shared + way;
    return self->blocking.shared + self->ways * (int64_t)sizeof *own +
           (way * self->head + at - own->first) * self->key_size;
}

/* Tops up the heads. `*limit` is the way whose last read key comes first, of those that have more;
 * or -1. */
static bale_status fill_heads(int64_t *limit, uint64_t *key, const merger *self,
                              bale_worker_state *local) {
    *limit = -1;
    for (int64_t way = 0; way < self->ways; way++) {
        cursor *own = (cursor *)self->blocking.shared + way;
        const int64_t start = self->start + way * self->stretch,
                      length = bale_min(self->stretch, self->end - start);
        if (own->read < length && 2 * (own->read - own->taken) < self->head) {
            memmove(head_of(self, way, own->first), head_of(self, way, own->taken),
                    (size_t)((own->read - own->taken) * self->key_size));
            own->first = own->taken;
            const int64_t count = bale_min(length, own->first + self->head) - own->read;
            BALE_TRY(bale_cursor_line(&local->cursors[0], &self->blocking.inputs[0],
                                      start + own->read, count, head_of(self, way, own->read),
                                      local->error));
            own->read += count;
        }
        if (own->read == length)
            continue;
        const uint64_t last =
            bale_load_le(head_of(self, way, own->read - 1), (size_t)self->key_size);
        if (*limit < 0 || last < *key)
            *limit = way, *key = last;
    }
    return BALE_OK;
}

/* Of equal keys, those of earlier stretches come first. So a later one's wait for the next round.
 */
static bale_status take_round(int64_t *filled, const merger *self, bale_worker_state *local,
                              const bale_sorting *tools) {
    int64_t limit;
    uint64_t key = 0;
    BALE_TRY(fill_heads(&limit, &key, self, local));
    bale_value query;
    memcpy(&query, &key, sizeof key);
    for (int64_t way = 0; way < self->ways; way++) {
        cursor *own = (cursor *)self->blocking.shared + way;
        const uint8_t *head = head_of(self, way, own->taken);
        int64_t count = own->read - own->taken;
        if (limit >= 0)
            tools->kernels->search(&count, &query, 1, head, (size_t)count, way <= limit);
        memcpy((uint8_t *)tools->keys + *filled * self->key_size, head,
               (size_t)(count * self->key_size));
        if (self->item_size)
            BALE_TRY(bale_cursor_line(&local->cursors[1], &self->blocking.inputs[1],
                                      self->start + way * self->stretch + own->taken, count,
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
        status = take_round(&count, self, local, &tools);
    self->written = status == BALE_OK ? start + count : self->end;
    pthread_mutex_unlock(&self->lock);
    if (status != BALE_OK || count == 0)
        return status;
    bale_sort_keys(&tools, count, 0);
    return write_sorted(self, &tools, start, count, local->error);
}

static void release_level(level *arrays) {
    bale_release(arrays->keys);
    bale_release(arrays->items);
    *arrays = (level){0};
}

/* Sets `to` for stretches of this length. */
static bale_status begin_level(merger *self, int64_t stretch) {
    const bale_array *node = &self->node->array;
    const bale_extents line = {1, {node->shape.length[self->node->axis]}};
    if (stretch >= line.length[0])
        return BALE_OK;
    BALE_TRY(bale_intermediate_new(&self->to.keys, self->blocking.pass.job, node->inputs[0]->dtype,
                                   &line, NULL, NULL));
    return self->item_size ? bale_intermediate_new(&self->to.items, self->blocking.pass.job,
                                                   node->dtype, &line, NULL, NULL)
                           : BALE_OK;
}

static bale_status merge_level(merger *self, const level *from, int64_t ways) {
    const bale_box whole = bale_whole_box(&from->keys->shape);
    BALE_TRY(begin_level(self, self->stretch * ways));
    BALE_TRY(
        bale_op_input_make(&self->blocking.inputs[0], self->blocking.pass.job, from->keys, &whole));
    if (from->items)
        BALE_TRY(bale_op_input_make(&self->blocking.inputs[1], self->blocking.pass.job, from->items,
                                    &whole));
    for (self->start = 0; self->start < whole.count[0]; self->start = self->end) {
        self->end = bale_min(self->start + self->stretch * ways, whole.count[0]);
        self->ways = bale_ceil_div(self->end - self->start, self->stretch);
        self->head = self->capacity / 2 / self->ways;
        self->written = self->start;
        self->blocking.shared_bytes =
            self->ways * ((int64_t)sizeof(cursor) + self->head * self->key_size);
        BALE_TRY(bale_blocking_run(&self->blocking, 1, &(bale_box){{0}, {self->end - self->start}},
                                   &(int64_t){self->capacity / 2}));
    }
    return BALE_OK;
}

/* `first` has the slices' inputs, and `self` merges. */
static bale_status sort_slice(merger *self, merger *first) {
    const int64_t length = self->slice.count[self->node->axis],
                  ways = bale_max(self->capacity / 2 / LEAST_HEAD, 2);
    first->slice = self->slice;
    bale_status status = begin_level(first, self->capacity);
    if (status == BALE_OK)
        status =
            bale_blocking_run(&first->blocking, 1, &(bale_box){{0}, {length}}, &self->capacity);
    level from = first->to;
    first->to = (level){0};
    for (self->stretch = self->capacity; status == BALE_OK && from.keys; self->stretch *= ways) {
        status = bale_blocking_end(&self->blocking, merge_level(self, &from, ways));
        release_level(&from);
        from = self->to;
        self->to = (level){0};
    }
    release_level(&from);
    return status;
}

bale_status bale_sort_long_slices(bale_array **result, bale_slices *slices, const bale_sort *node) {
    bale_job *job = slices->blocking.pass.job;
    const bale_array *array = &node->array;
    merger self = {{{.job = job, .name = "merge", .weight = 16}, .visit = merge_some},
                   node,
                   .slice = bale_first_slice(slices),
                   array->inputs[0]->dtype->size,
                   node->carries ? array->dtype->size : 0,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    const int64_t most = bale_job_room(job) / (bytes_per_key(&self) + self.key_size / 2);
    self.capacity =
        bale_max(bale_min(most, bale_clamp(slices->length / 256, 256 * BALE_KIB, LONGEST_STRETCH)),
                 4 * LEAST_HEAD);
    self.blocking.scratch_bytes = self.capacity * bytes_per_key(&self);
    memcpy(slices->task, in_slice(&self, 0, self.capacity).count, sizeof slices->task);
    BALE_TRY(bale_slices_arrange(slices));
    BALE_TRY(bale_intermediate_new(result, job, array->dtype, &array->shape, &slices->part,
                                   self.slice.count));
    self.result = *result;

    merger first = self;
    first.blocking.pass.name = "sort stretches of";
    first.blocking.visit = sort_run;
    memcpy(first.blocking.inputs, slices->blocking.inputs,
           sizeof first.blocking.inputs); /* borrowed */
    do {
        BALE_TRY(sort_slice(&self, &first));
    } while (bale_next_slice(&self.slice, slices));
    return BALE_OK;
}
