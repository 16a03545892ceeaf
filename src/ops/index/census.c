/* The result of the operation has the count of each segment, and then room for some positions.
 * Workers add to both in any order, so the positions are sorted at the end. */
#include "ops/index/census.h"

#include "base/memory.h"
#include "exec/range.h"
#include "ops/barrier.h"
#include "plan/blocking.h"

enum { MOST_SEGMENTS = 8192, LEAST_SEGMENT_BITS = 14 };

/* Positions are listed for a large mask, if they are so few that sorting them beats a second pass.
 */
enum { LEAST_LISTED_MASK = 128 * 1024, SPARSITY = 512, MOST_LISTED = 16384 };

typedef struct census_node {
    bale_array array;
    int segment_bits;
    int64_t segments, room;
} census_node;

typedef struct counter {
    bale_blocking blocking;
    const census_node *node;
    bale_array *target;
    atomic_llong listed; /* it goes on past the room, but not far */
} counter;

/* One worker's way through a task. */
typedef struct visitor {
    counter *counter;
    uint64_t *found;        /* room for the positions in a run */
    int64_t segment, count; /* not yet added */
} visitor;

static void flush(visitor *self) {
    atomic_llong *counts = (atomic_llong *)self->counter->blocking.shared;
    if (self->count)
        atomic_fetch_add_explicit(&counts[self->segment], self->count, memory_order_relaxed);
    self->count = 0;
}

static int64_t count_true(const bale_kernels *kernels, const uint8_t *mask, int64_t length) {
    int64_t count;
    kernels->reducer[BALE_STATISTIC_SUM][BALE_TYPE_boolean].rows((bale_states){&count, 1}, mask, 1,
                                                                 (size_t)length, true);
    return count;
}

/* Once this is false, it stays so. */
static bool is_listing(counter *all) {
    return atomic_load_explicit(&all->listed, memory_order_relaxed) <= all->node->room;
}

/* Elements within one segment. They follow each other in the mask if positions are listed. */
static void take(visitor *self, const uint8_t *mask, int64_t length, int64_t position,
                 int64_t count) {
    counter *all = self->counter;
    const census_node *node = all->node;
    if (position >> node->segment_bits != self->segment)
        flush(self);
    self->segment = position >> node->segment_bits;
    self->count += count;
    if (!count || !is_listing(all))
        return;
    const int64_t at = atomic_fetch_add(&all->listed, count);
    if (at + count > node->room)
        return;
    all->blocking.pass.job->kernels->keys[BALE_TYPE_uint64].positions(
        self->found, mask, (size_t)length, (uint64_t)position);
    memcpy((uint64_t *)all->blocking.shared + node->segments + at, self->found, (size_t)count * 8);
}

/* A tile, as lines that are each contiguous in the mask. */
typedef struct lines {
    int outer; /* the axes that number them */
    int64_t length, first;
    const int64_t *counts;
    int64_t strides[BALE_MAX_DIMS];
} lines;

static lines lines_of(const bale_box *tile, const bale_extents *shape) {
    lines self = {shape->ndim, 1, 0, tile->count};
    bale_c_strides(self.strides, shape->ndim, shape->length, 1);
    self.first = bale_offset(shape->ndim, tile->start, self.strides);
    while (self.outer > 0 && self.strides[self.outer - 1] == self.length)
        self.length *= tile->count[--self.outer];
    return self;
}

/* How many whole lines from the one at `position` on lie in its segment, and in `size` elements. */
static int64_t lines_in_segment(const lines *tile, const int64_t *index, int64_t position,
                                int64_t segment, int64_t size) {
    const int axis = tile->outer - 1;
    const int64_t room = segment - (position & (segment - 1)) - tile->length;
    if (axis < 0 || room < 0)
        return 0;
    return bale_min(bale_min(room / tile->strides[axis] + 1, tile->counts[axis] - index[axis]),
                    size / tile->length);
}

/* The run starts `done` elements into the tile. */
static void take_run(visitor *self, const lines *tile, int64_t done, const uint8_t *run,
                     int64_t size) {
    const bale_kernels *kernels = self->counter->blocking.pass.job->kernels;
    const int64_t segment = INT64_C(1) << self->counter->node->segment_bits;
    int64_t left = count_true(kernels, run, size), index[BALE_MAX_DIMS];
    if (!left)
        return;
    bale_unravel(index, tile->outer, done / tile->length, tile->counts);
    for (int64_t along = done % tile->length; left > 0 && size > 0;) {
        const int64_t position =
            tile->first + bale_offset(tile->outer, index, tile->strides) + along;
        /* Short lines, as of a transposed mask, go together unless positions are wanted. */
        const int64_t together = along || is_listing(self->counter)
                                     ? 0
                                     : lines_in_segment(tile, index, position, segment, size);
        const int64_t piece = together ? together * tile->length
                                       : bale_min(bale_min(size, tile->length - along),
                                                  segment - (position & (segment - 1)));
        const int64_t count = piece == size ? left : count_true(kernels, run, piece);
        take(self, run, piece, position, count);
        run += piece, size -= piece, left -= count;
        if (together)
            index[tile->outer - 1] += together - 1;
        if ((along += piece) >= tile->length) {
            along = 0;
            bale_next_index(tile->outer, index, bale_origin, tile->counts);
        }
    }
}

static bale_status visit_tile(void *user, bale_worker *worker, const bale_box *tile) {
    if (worker->constant && !*worker->replayed)
        return BALE_OK;
    const bale_extents *shape = &worker->program->shape;
    const lines own = lines_of(tile, shape);
    const int64_t items = bale_volume(shape->ndim, tile->count);
    for (int64_t done = 0; done < items; done += BALE_RUN) {
        const void *run = NULL;
        const int64_t size = bale_min(items - done, BALE_RUN);
        BALE_TRY(bale_worker_next(&run, worker, size, NULL));
        take_run(user, &own, done, run, size);
    }
    return BALE_OK;
}

static bale_status visit_task(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *task) {
    const bale_range *range;
    BALE_TRY(bale_cursor_range(&range, local->cursors, blocking->inputs, task, local->error));
    if (range && range->nonzeros == 0)
        return BALE_OK;
    visitor self = {(counter *)blocking, (uint64_t *)local->scratch};
    BALE_TRY(
        bale_cursor_visit(local->cursors, blocking->inputs, task, visit_tile, &self, local->error));
    flush(&self);
    return BALE_OK;
}

enum { SORTING_BYTES = 12 }; /* for each position */

static bale_status finish(bale_blocking *blocking) {
    const counter *self = (counter *)blocking;
    const bale_job *job = blocking->pass.job;
    const int64_t listed = self->listed;
    if (listed > 1 && listed <= self->node->room) {
        void *scratch;
        BALE_TRY(BALE_NEW_BYTES(scratch, job->context, SORTING_BYTES * listed, job->error));
        job->kernels->keys[BALE_TYPE_uint64].sort(
            (uint64_t *)blocking->shared + self->node->segments, NULL, (size_t)listed, scratch);
        bale_free(scratch);
    }
    const bale_box whole = bale_whole_box(&self->target->shape);
    return self->target->kind->write(self->target, &whole, blocking->shared, job->error);
}

/* A task is whole chunks if there are enough of those, since summaries are kept by chunk. */
static bale_status plan_task(int64_t *task, bale_op_input *input) {
    const bale_extents *shape = &input->program.shape;
    const int64_t target =
        bale_clamp(bale_volume(shape->ndim, shape->length) / 16, 64 * BALE_KIB, BALE_MIB);
    int64_t unit[BALE_MAX_DIMS], chunk[BALE_MAX_DIMS];
    bale_tiling tiling;
    BALE_TRY(bale_op_input_step(unit, input, shape->length));
    const bool follows = bale_op_input_tiles(&tiling, input, shape->length);
    for (int axis = 0; axis < shape->ndim; axis++)
        chunk[axis] = bale_min(tiling.of[axis].chunk, shape->length[axis]);
    bale_fit_box(task, shape->ndim, shape->length,
                 follows && bale_volume(shape->ndim, chunk) <= 2 * target ? chunk : unit, target,
                 INT64_MAX);
    return BALE_OK;
}

static bale_status count_all(bale_array **result, counter *self, const bale_array *node) {
    bale_pass *pass = &self->blocking.pass;
    bale_op_input *input = self->blocking.inputs;
    const bale_extents *shape = &node->inputs[0]->shape;
    const bale_box whole = bale_whole_box(shape), all = bale_whole_box(&node->shape);
    int64_t task[BALE_MAX_DIMS];
    BALE_TRY(bale_op_input_make(input, pass->job, node->inputs[0], &whole));
    BALE_TRY(plan_task(task, input));
    input->program.prunes = input->program.insight == BALE_INSIGHT_CONSTANTS;
    pass->weight = bale_program_weight(&input->program);
    BALE_TRY(bale_plan_result(result, pass, node->dtype, &node->shape, &all, NULL));
    self->target = *result;
    self->blocking.shared_bytes = 8 * bale_array_size(node);
    self->blocking.scratch_bytes = 8L * (BALE_RUN + BALE_STRIP);
    self->blocking.foreign_bytes = SORTING_BYTES * self->node->room;
    return bale_plan_blocking(&self->blocking, sizeof *self, shape->ndim, &whole, task);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    (void)needed;
    counter self = {{{.job = job, .name = "count", .prunes_input = true},
                     .visit = visit_task,
                     .finish = finish},
                    (const census_node *)node};
    return bale_blocking_end(&self.blocking, count_all(result, &self, node));
}

static const bale_kind census_kind = {"lazy", .operation = &(const bale_operation){NULL, plan}};

bale_census bale_build_census(bale_builder *in, bale_array *mask) {
    const int64_t length = bale_array_size(mask);
    if (length == 0)
        return (bale_census){0};
    int bits = LEAST_SEGMENT_BITS;
    while (length >> bits >= MOST_SEGMENTS)
        bits++;
    const int64_t segments = (length >> bits) + 1,
                  room = length < LEAST_LISTED_MASK
                             ? 0
                             : bale_min(bale_min(length / SPARSITY, MOST_LISTED),
                                        bale_build_budget(in) / 4096);
    census_node *node = bale_build_node(in, &census_kind, sizeof *node, BALE_INT64,
                                        &(bale_extents){1, {segments + room}}, &mask, 1);
    if (!node)
        return (bale_census){0};
    node->segment_bits = bits;
    node->segments = segments;
    node->room = room;
    bale_census found = {INT64_C(1) << bits, segments,
                         .counts = bale_build_values(in, &node->array, BALE_INT64)};
    for (int64_t i = 0; found.counts && i < segments; i++)
        found.total += found.counts[i];
    if (found.counts && found.total <= room)
        found.positions = found.counts + segments;
    return found;
}
