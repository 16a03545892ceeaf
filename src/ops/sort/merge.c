/* Sorts lanes that no worker can hold: first in stretches, which are then merged in rounds.
 *
 * To merge, a worker takes from the heads of the stretches all keys that none still unread can come
 * before. It does that under a lock, and then sorts and writes them beside the other workers. */
#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/sort/sort.h"

/* Keys: the most in a stretch, and the fewest that are read from one at a time. */
#define LONGEST_STRETCH (4 * BALE_MIB)
enum { LEAST_HEAD = 512 };

/* One lane's sorted stretches. With no keys, it is the lane of the result. */
typedef struct level {
    bale_array *keys, *items;
} level;

typedef struct merger {
    bale_sweep sweep;
    const bale_sort *node;
    bale_array *result;
    bale_box lane;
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
        &self->sweep.pass.job->kernels->keys[self->node->array.inputs[0]->dtype->type],
        .key_size = self->key_size, self->item_size};
    tools.keys = bale_carve(&scratch, self->capacity * self->key_size);
    tools.carried = self->item_size ? bale_carve(&scratch, self->capacity * self->item_size) : NULL;
    tools.given = self->item_size ? bale_carve(&scratch, self->capacity * self->item_size) : NULL;
    tools.scratch = scratch;
    return tools;
}

static bale_box in_lane(const merger *self, int64_t start, int64_t count) {
    bale_box box = self->lane;
    box.start[self->node->axis] = start;
    box.count[self->node->axis] = count;
    return box;
}

static bale_status write_sorted(const merger *self, const bale_sorting *tools, int64_t start,
                                int64_t count, bale_error *error) {
    const bale_box line = {{start}, {count}}, box = in_lane(self, start, count);
    const level *to = &self->to;
    if (!to->keys)
        return self->result->kind->write(self->result, &box,
                                         self->item_size ? tools->carried : tools->keys, error);
    BALE_TRY(to->keys->kind->write(to->keys, &line, tools->keys, error));
    return to->items ? to->items->kind->write(to->items, &line, tools->carried, error) : BALE_OK;
}

static bale_status sort_stretch(bale_sweep *sweep, bale_hand *hand, const bale_box *line) {
    const merger *self = (merger *)sweep;
    const bale_box box = in_lane(self, line->start[0], line->count[0]);
    bale_sorting tools = tools_in(self, hand->scratch);
    BALE_TRY(bale_tap_fill(&hand->taps[0], &sweep->supplies[0], &box, tools.keys, hand->error));
    if (sweep->supplies[1].job)
        BALE_TRY(bale_tap_fill(&hand->taps[1], &sweep->supplies[1], &box, (void *)tools.given,
                               hand->error));
    else
        tools.given = NULL;
    bale_sort_keys(&tools, line->count[0], line->start[0]);
    return write_sorted(self, &tools, line->start[0], line->count[0], hand->error);
}

static uint8_t *head_of(const merger *self, int64_t way, int64_t at) {
    const cursor *own = (cursor *)self->sweep.shared + way;
    return self->sweep.shared + self->ways * (int64_t)sizeof *own +
           (way * self->head + at - own->first) * self->key_size;
}

/* Tops up the heads. `*limit` is the way whose last read key comes first, of those that have more;
 * or -1. */
static bale_status fill_heads(int64_t *limit, uint64_t *key, const merger *self, bale_hand *hand) {
    *limit = -1;
    for (int64_t way = 0; way < self->ways; way++) {
        cursor *own = (cursor *)self->sweep.shared + way;
        const int64_t start = self->start + way * self->stretch,
                      length = bale_min(self->stretch, self->end - start);
        if (own->read < length && 2 * (own->read - own->taken) < self->head) {
            memmove(head_of(self, way, own->first), head_of(self, way, own->taken),
                    (size_t)((own->read - own->taken) * self->key_size));
            own->first = own->taken;
            const int64_t count = bale_min(length, own->first + self->head) - own->read;
            BALE_TRY(bale_tap_line(&hand->taps[0], &self->sweep.supplies[0], start + own->read,
                                   count, head_of(self, way, own->read), hand->error));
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
static bale_status take_round(int64_t *filled, const merger *self, bale_hand *hand,
                              const bale_sorting *tools) {
    int64_t limit;
    uint64_t key = 0;
    BALE_TRY(fill_heads(&limit, &key, self, hand));
    bale_value query;
    memcpy(&query, &key, sizeof key);
    for (int64_t way = 0; way < self->ways; way++) {
        cursor *own = (cursor *)self->sweep.shared + way;
        const uint8_t *head = head_of(self, way, own->taken);
        int64_t count = own->read - own->taken;
        if (limit >= 0)
            tools->kernels->search(&count, &query, 1, head, (size_t)count, way <= limit);
        memcpy((uint8_t *)tools->keys + *filled * self->key_size, head,
               (size_t)(count * self->key_size));
        if (self->item_size)
            BALE_TRY(bale_tap_line(&hand->taps[1], &self->sweep.supplies[1],
                                   self->start + way * self->stretch + own->taken, count,
                                   (uint8_t *)tools->given + *filled * self->item_size,
                                   hand->error));
        own->taken += count;
        *filled += count;
    }
    return BALE_OK;
}

/* Takes at least as many keys as its box has, while there are any. */
static bale_status merge_some(bale_sweep *sweep, bale_hand *hand, const bale_box *box) {
    merger *self = (merger *)sweep;
    const bale_sorting tools = tools_in(self, hand->scratch);
    int64_t count = 0;
    bale_status status = BALE_OK;
    pthread_mutex_lock(&self->lock);
    const int64_t start = self->written;
    while (status == BALE_OK && count < bale_min(box->count[0], self->end - start))
        status = take_round(&count, self, hand, &tools);
    self->written = status == BALE_OK ? start + count : self->end;
    pthread_mutex_unlock(&self->lock);
    if (status != BALE_OK || count == 0)
        return status;
    bale_sort_keys(&tools, count, 0);
    return write_sorted(self, &tools, start, count, hand->error);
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
    BALE_TRY(bale_intermediate_new(&self->to.keys, self->sweep.pass.job, node->inputs[0]->dtype,
                                   &line, NULL, NULL));
    return self->item_size ? bale_intermediate_new(&self->to.items, self->sweep.pass.job,
                                                   node->dtype, &line, NULL, NULL)
                           : BALE_OK;
}

static bale_status merge_level(merger *self, const level *from, int64_t ways) {
    const bale_box whole = bale_whole_box(&from->keys->shape);
    BALE_TRY(begin_level(self, self->stretch * ways));
    BALE_TRY(bale_supply_make(&self->sweep.supplies[0], self->sweep.pass.job, from->keys, &whole));
    if (from->items)
        BALE_TRY(
            bale_supply_make(&self->sweep.supplies[1], self->sweep.pass.job, from->items, &whole));
    for (self->start = 0; self->start < whole.count[0]; self->start = self->end) {
        self->end = bale_min(self->start + self->stretch * ways, whole.count[0]);
        self->ways = bale_ceil_div(self->end - self->start, self->stretch);
        self->head = self->capacity / 2 / self->ways;
        self->written = self->start;
        self->sweep.shared_bytes =
            self->ways * ((int64_t)sizeof(cursor) + self->head * self->key_size);
        BALE_TRY(bale_sweep_run(&self->sweep, 1, &(bale_box){{0}, {self->end - self->start}},
                                &(int64_t){self->capacity / 2}));
    }
    return BALE_OK;
}

/* `first` has the lanes' supplies, and `self` merges. */
static bale_status sort_lane(merger *self, merger *first) {
    const int64_t length = self->lane.count[self->node->axis],
                  ways = bale_max(self->capacity / 2 / LEAST_HEAD, 2);
    first->lane = self->lane;
    bale_status status = begin_level(first, self->capacity);
    if (status == BALE_OK)
        status = bale_sweep_run(&first->sweep, 1, &(bale_box){{0}, {length}}, &self->capacity);
    level from = first->to;
    first->to = (level){0};
    for (self->stretch = self->capacity; status == BALE_OK && from.keys; self->stretch *= ways) {
        status = bale_sweep_end(&self->sweep, merge_level(self, &from, ways));
        release_level(&from);
        from = self->to;
        self->to = (level){0};
    }
    release_level(&from);
    return status;
}

bale_status bale_sort_long_lanes(bale_array **result, bale_lanes *lanes, const bale_sort *node) {
    bale_job *job = lanes->sweep.pass.job;
    const bale_array *array = &node->array;
    merger self = {{{.job = job, .name = "merge", .weight = 16}, .visit = merge_some},
                   node,
                   .lane = bale_first_lane(lanes),
                   array->inputs[0]->dtype->size,
                   node->carries ? array->dtype->size : 0,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    const int64_t most = bale_job_room(job) / (bytes_per_key(&self) + self.key_size / 2);
    self.capacity =
        bale_max(bale_min(most, bale_clamp(lanes->length / 256, 256 * BALE_KIB, LONGEST_STRETCH)),
                 4 * LEAST_HEAD);
    self.sweep.scratch_bytes = self.capacity * bytes_per_key(&self);
    memcpy(lanes->task, in_lane(&self, 0, self.capacity).count, sizeof lanes->task);
    BALE_TRY(bale_lanes_arrange(lanes));
    BALE_TRY(bale_intermediate_new(result, job, array->dtype, &array->shape, &lanes->part,
                                   self.lane.count));
    self.result = *result;

    merger first = self;
    first.sweep.pass.name = "sort stretches of";
    first.sweep.visit = sort_stretch;
    memcpy(first.sweep.supplies, lanes->sweep.supplies, sizeof first.sweep.supplies); /* borrowed */
    do {
        BALE_TRY(sort_lane(&self, &first));
    } while (bale_next_lane(&self.lane, lanes));
    return BALE_OK;
}
