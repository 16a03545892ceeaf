/* Sorts elements of any size by their first bytes: into sorted runs, which are then merged in
 * rounds.
 */
#include "base/util.h"
#include "exec/blocking.h"
#include "exec/intermediate.h"
#include "ops/sort/compound.h"

/* The most stretches in a merge, and the most elements that are sorted by insertion. */
enum { MAX_WAYS = 64, FEW = 12 };

/* What sorting takes for each element, beside two copies of it. */
enum { OVERHEAD = 8 + 16 + 3 * 4 + 6 };

typedef struct byte_sort {
    bale_array array;
    int key_size;
} byte_sort;

typedef struct sorter {
    bale_blocking blocking;
    bale_array *target;
    int64_t size, key_size;
    int64_t capacity; /* of a worker, in elements */

    /* Of the stretches that are being merged. */
    int64_t start, end, stretch, head;
    int ways;
    struct cursor {
        int64_t first, next, read; /* where its head starts, what comes next, and its head's end */
    } cursors[MAX_WAYS];
    int queue[MAX_WAYS]; /* the ways that have more, the one that comes next last */
} sorter;

/* Some of a stretch's elements, whose keys are the same up to `depth`. */
typedef struct range {
    uint32_t start, count, depth;
} range;

typedef struct tools {
    const sorter *sorter;
    const uint8_t *items;
    uint64_t *keys;
    uint32_t *order, *moves, *moved;
    range *pending;
    void *scratch;
    size_t height;
} tools;

static const uint8_t *key_of(const tools *self, uint32_t item, range part) {
    return self->items + item * self->sorter->size + part.depth;
}

static void sort_by_insertion(const tools *self, range part) {
    uint32_t *order = self->order + part.start;
    const size_t rest = (size_t)self->sorter->key_size - part.depth;
    for (uint32_t i = 1; i < part.count; i++) {
        const uint32_t item = order[i];
        uint32_t at = i;
        for (; at && memcmp(key_of(self, order[at - 1], part), key_of(self, item, part), rest) > 0;
             at--)
            order[at] = order[at - 1];
        order[at] = item;
    }
}

/* Sorts by the next 8 bytes, and notes the ranges where those are the same. */
static void refine(tools *self, range part) {
    uint32_t *order = self->order + part.start;
    const uint32_t rest = (uint32_t)self->sorter->key_size - part.depth,
                   width = rest < 8 ? rest : 8;
    uint64_t differ = 0;
    for (uint32_t i = 0; i < part.count; i++) {
        self->keys[i] = bale_load_be(key_of(self, order[i], part), 8) >> (64 - 8 * width);
        differ |= self->keys[i] ^ self->keys[0];
    }
    if (differ) {
        self->sorter->blocking.pass.job->kernels->keys[BALE_TYPE_uint64].sort(
            self->keys, self->moves, part.count, self->scratch);
        for (uint32_t i = 0; i < part.count; i++)
            self->moved[i] = order[self->moves[i]];
        memcpy(order, self->moved, part.count * sizeof *order);
    }
    for (uint32_t first = 0, end = 0; rest > 8 && first < part.count; first = end) {
        while (end < part.count && self->keys[end] == self->keys[first])
            end++;
        if (end - first > 1)
            self->pending[self->height++] =
                (range){part.start + first, end - first, part.depth + 8};
    }
}

static bale_status sort_run(bale_blocking *blocking, bale_worker_state *local,
                            const bale_box *box) {
    const sorter *self = (sorter *)blocking;
    const int64_t count = box->count[0];
    uint8_t *scratch = local->scratch, *items = bale_carve(&scratch, count * self->size),
            *sorted = bale_carve(&scratch, count * self->size);
    tools own = {self, items};
    own.keys = bale_carve(&scratch, 8 * count);
    own.order = bale_carve(&scratch, 4 * count);
    own.moves = bale_carve(&scratch, 4 * count);
    own.moved = bale_carve(&scratch, 4 * count);
    own.pending = bale_carve(&scratch, (count / 2 + 1) * (int64_t)sizeof(range));
    own.scratch = scratch;
    BALE_TRY(bale_cursor_fill(local->cursors, blocking->inputs, box, items, local->error));
    for (uint32_t i = 0; i < count; i++)
        own.order[i] = i;
    for (own.pending[own.height++] = (range){0, (uint32_t)count, 0}; own.height;) {
        const range part = own.pending[--own.height];
        if (part.count <= FEW)
            sort_by_insertion(&own, part);
        else
            refine(&own, part);
    }
    for (int64_t i = 0; i < count; i++)
        memcpy(sorted + i * self->size, items + own.order[i] * self->size, (size_t)self->size);
    return self->target->kind->write(self->target, box, sorted, local->error);
}

static uint8_t *next_of(const sorter *self, int way) {
    const struct cursor *own = &self->cursors[way];
    return self->blocking.shared + (way * self->head + own->next - own->first) * self->size;
}

/* Puts a way in the queue, unless it is at its end. Of equal keys, an earlier way's come first. */
static bale_status enqueue(sorter *self, bale_worker_state *local, int way) {
    struct cursor *own = &self->cursors[way];
    const int64_t end = bale_min(self->start + (way + 1) * self->stretch, self->end);
    if (own->next == end)
        return BALE_OK;
    if (own->next == own->read) {
        *own = (struct cursor){own->next, own->next, bale_min(own->next + self->head, end)};
        BALE_TRY(bale_cursor_line(local->cursors, self->blocking.inputs, own->first,
                                  own->read - own->first, next_of(self, way), local->error));
    }
    int low = 0;
    for (int high = self->ways; low < high;) {
        const int middle = (low + high) / 2, other = self->queue[middle],
                  order = memcmp(next_of(self, other), next_of(self, way), (size_t)self->key_size);
        if (order ? order > 0 : other > way)
            low = middle + 1;
        else
            high = middle;
    }
    memmove(self->queue + low + 1, self->queue + low, (size_t)(self->ways++ - low) * sizeof(int));
    self->queue[low] = way;
    return BALE_OK;
}

static bale_status merge_some(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *box) {
    sorter *self = (sorter *)blocking;
    for (int way = 0; box->start[0] == self->start && self->start + way * self->stretch < self->end;
         way++) {
        const int64_t first = self->start + way * self->stretch;
        self->cursors[way] = (struct cursor){first, first, first};
        BALE_TRY(enqueue(self, local, way));
    }
    for (int64_t i = 0; i < box->count[0]; i++) {
        const int way = self->queue[--self->ways];
        memcpy(local->scratch + i * self->size, next_of(self, way), (size_t)self->size);
        self->cursors[way].next++;
        BALE_TRY(enqueue(self, local, way));
    }
    return self->target->kind->write(self->target, box, local->scratch, local->error);
}

static bale_status merge_level(sorter *self, bale_array *from, int64_t ways) {
    bale_job *job = self->blocking.pass.job;
    const bale_box whole = bale_whole_box(&from->shape);
    self->head = bale_clamp(self->capacity / ways, 1, 256 * BALE_KIB / self->size);
    self->blocking = (bale_blocking){{.job = job, .name = "merge", .weight = 16, .serial = true},
                                     .shared_bytes = ways * self->head * self->size,
                                     .scratch_bytes = self->head * self->size,
                                     .visit = merge_some};
    self->target = NULL;
    BALE_TRY(bale_intermediate_new(&self->target, job, from->dtype, &from->shape, NULL, NULL));
    BALE_TRY(bale_op_input_make(self->blocking.inputs, job, from, &whole));
    for (self->start = 0; self->start < whole.count[0]; self->start = self->end) {
        self->end = bale_min(self->start + self->stretch * ways, whole.count[0]);
        BALE_TRY(bale_blocking_run(&self->blocking, 1,
                                   &(bale_box){{self->start}, {self->end - self->start}},
                                   &self->head));
    }
    return BALE_OK;
}

static bale_status sort_runs(sorter *self, bale_array *node) {
    bale_job *job = self->blocking.pass.job;
    const bale_box whole = bale_whole_box(&node->shape);
    BALE_TRY(bale_op_input_make(self->blocking.inputs, job, node->inputs[0], &whole));
    bale_traits traits;
    bale_op_input_traits(&traits, self->blocking.inputs, false);
    const int64_t length = whole.count[0], each = 2 * self->size + OVERHEAD,
                  room = bale_job_room(job);
    /* Stretches that stay in the cache sort faster, as long as one round can merge them. */
    const int64_t quick = bale_max(4 * BALE_MIB / self->size, bale_ceil_div(length, MAX_WAYS));
    self->capacity =
        bale_clamp(bale_max(room - traits.scratch, room / 8) / each, 1, bale_min(quick, length));
    self->blocking.scratch_bytes = self->capacity * each + BALE_CARVING;
    BALE_TRY(bale_op_input_arrange(self->blocking.inputs, &whole, &self->capacity));
    BALE_TRY(bale_intermediate_new(&self->target, job, node->dtype, &node->shape, NULL, NULL));
    return bale_blocking_run(&self->blocking, 1, &whole, &self->capacity);
}

static bale_status run(bale_array **result, bale_job *job, bale_array *node,
                       const bale_box *needed) {
    (void)needed;
    const int64_t length = node->shape.length[0];
    sorter self = {{{.job = job, .name = "sort", .weight = 16}, .visit = sort_run},
                   .size = node->dtype->size,
                   ((byte_sort *)node)->key_size};
    bale_status status = bale_blocking_end(&self.blocking, sort_runs(&self, node));
    const int64_t ways = bale_clamp(self.capacity / 16, 2, MAX_WAYS);
    for (self.stretch = self.capacity; status == BALE_OK && self.stretch < length;
         self.stretch *= ways) {
        bale_array *from = self.target;
        status = bale_blocking_end(&self.blocking, merge_level(&self, from, ways));
        bale_release(from);
    }
    *result = self.target;
    return status;
}

static const bale_kind sort_kind = {"lazy", .operation = &(const bale_operation){NULL, run}};

bale_array *bale_build_sort_bytes(bale_builder *in, bale_array *array, int key_size) {
    byte_sort *self =
        bale_build_node(in, &sort_kind, sizeof *self, array->dtype, &array->shape, &array, 1);
    if (!self)
        return bale_build_nothing(in);
    self->key_size = key_size;
    return &self->array;
}
