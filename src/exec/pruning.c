#include "exec/pruning.h"

#include "array/chunked.h"
#include "base/memory.h"

enum { HELD_SUMMARIES = 64 };

/* The summaries that were last asked of one source. */
typedef struct held {
    int64_t chunk, first; /* the chunk is -1 if there are none */
    bool lacks;           /* the last box was just one block, which has no summary */
    int64_t block;        /* that one */
    bale_summary summaries[HELD_SUMMARIES];
} held;

typedef struct bale_pruner {
    bale_range_lanes lanes;
    uint64_t run[BALE_RUN];
    bale_box box; /* that the ranges are of */
    bool evaluated, safe;
    held *sources;
    bale_range ranges[]; /* of each instruction */
} pruner;

int64_t bale_pruning_scratch(const bale_program *program) {
    return program->prunes ? (int64_t)(sizeof(pruner) +
                                       (size_t)program->instruction_count * sizeof(bale_range) +
                                       (size_t)program->source_count * sizeof(held))
                           : 0;
}

static bale_status need_pruner(bale_worker *worker) {
    const bale_program *program = worker->program;
    if (worker->pruner)
        return BALE_OK;
    BALE_TRY(BALE_NEW_BYTES(worker->pruner, worker->job->context, bale_pruning_scratch(program),
                            &worker->error));
    pruner *self = worker->pruner;
    memset(&self->lanes, 0, sizeof self->lanes);
    self->evaluated = false;
    self->sources = (held *)(self->ranges + program->instruction_count);
    for (int i = 0; i < program->source_count; i++)
        self->sources[i].chunk = -1;
    return BALE_OK;
}

/* A box of one source, as its blocks are gathered. */
typedef struct survey {
    bale_worker *worker;
    bale_block_reader *reader;
    held *held;
    int64_t start[BALE_MAX_DIMS], end[BALE_MAX_DIMS];
    int64_t items;
    bale_range_builder found;
} survey;

/* Sets the smallest box around the source's elements. Tells whether it has no others. */
static bool locate(survey *self, const bale_source *source, const bale_box *box) {
    bool dense = true;
    self->items = 1;
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = source->map.of[axis];
        const bool fixed = of.axis == BALE_FIXED;
        const int64_t first = of.start + (fixed ? 0 : box->start[of.axis] * of.step),
                      last = first + (fixed ? 0 : (box->count[of.axis] - 1) * of.step);
        self->start[axis] = bale_min(first, last);
        self->end[axis] = bale_max(first, last) + 1;
        self->items *= self->end[axis] - self->start[axis];
        dense &= first == last || bale_abs(of.step) == 1;
    }
    return dense;
}

static bale_status find_summary(const bale_summary **summary, survey *self, int64_t chunk,
                                int64_t block) {
    held *own = self->held;
    const int64_t first = block / HELD_SUMMARIES * HELD_SUMMARIES;
    if (own->chunk != chunk || own->first != first) {
        const int64_t count =
            bale_min(self->reader->array->layout.block_count - first, HELD_SUMMARIES);
        own->chunk = -1;
        BALE_TRY(bale_job_check(self->worker->job, &self->worker->error));
        BALE_TRY(self->reader->summaries(self->reader, chunk, first, count, own->summaries,
                                         &self->worker->error));
        own->chunk = chunk;
        own->first = first;
    }
    *summary = &own->summaries[block - first];
    return BALE_OK;
}

static bale_status add_chunk(bool *known, survey *self, const int64_t *chunk) {
    const bale_chunked *array = self->reader->array;
    const bale_layout *layout = &array->layout;
    const int ndim = layout->ndim;
    int64_t origin[BALE_MAX_DIMS], limit[BALE_MAX_DIMS], first[BALE_MAX_DIMS], end[BALE_MAX_DIMS],
        at[BALE_MAX_DIMS], number = 0;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t side = layout->block[axis];
        origin[axis] = chunk[axis] * layout->chunk[axis];
        limit[axis] = bale_min(origin[axis] + layout->chunk[axis], array->array.shape.length[axis]);
        at[axis] = first[axis] = bale_max(self->start[axis] - origin[axis], 0) / side;
        end[axis] = (bale_min(self->end[axis], limit[axis]) - 1 - origin[axis]) / side + 1;
        number = number * layout->chunk_grid[axis] + chunk[axis];
    }
    do {
        int64_t block = 0, size = 1, shared = 1;
        for (int axis = 0; axis < ndim; axis++) {
            const int64_t from = origin[axis] + at[axis] * layout->block[axis],
                          to = bale_min(from + layout->block[axis], limit[axis]);
            block = block * layout->block_grid[axis] + at[axis];
            size *= to - from;
            shared *= bale_min(to, self->end[axis]) - bale_max(from, self->start[axis]);
        }
        const bale_summary *summary;
        BALE_TRY(find_summary(&summary, self, number, block));
        *known = bale_range_add(&self->found, summary, size, shared);
        self->held->lacks = !*known && size == shared && size == self->items;
        self->held->block = block;
    } while (*known && bale_next_index(ndim, at, first, end));
    return BALE_OK;
}

static bale_status source_range(bale_range *range, bale_worker *worker, int index,
                                const bale_box *box, int64_t items) {
    const bale_source *source = &worker->program->sources[index];
    const bale_chunked *array = bale_as_chunked(source->array);
    survey self;
    self.worker = worker;
    self.held = &worker->pruner->sources[index];
    self.held->lacks = false;
    bale_range_unknown(range, source->array->dtype);
    if (!array || !array->summarized)
        return BALE_OK;
    bale_scanner *scan = &worker->scans[index - source->overlap.back];
    BALE_TRY(bale_scan_open(scan, source, worker->job, &worker->error));
    self.reader = (bale_block_reader *)scan->reader;
    const bool dense = locate(&self, source, box),
               in_order = source->forward && self.items == items;

    const bale_layout *layout = &array->layout;
    int64_t first[BALE_MAX_DIMS], end[BALE_MAX_DIMS], at[BALE_MAX_DIMS];
    for (int axis = 0; axis < layout->ndim; axis++) {
        at[axis] = first[axis] = self.start[axis] / layout->chunk[axis];
        end[axis] = (self.end[axis] - 1) / layout->chunk[axis] + 1;
    }
    bale_range_begin(&self.found, range->dtype);
    bool known;
    do {
        BALE_TRY(add_chunk(&known, &self, at));
    } while (known && bale_next_index(layout->ndim, at, first, end));
    self.held->lacks &= in_order && self.reader->remember && !source->overlap.back;
    if (known)
        bale_range_end(range, &self.found, dense ? index : BALE_UNKNOWN, in_order, items);
    return BALE_OK;
}

/* Equal bits can be one value of the program, though they stand for elements of two dtypes. */
static const bale_range *operand_range(bale_range *room, const bale_worker *worker,
                                       const bale_instruction *step, int index, int64_t items) {
    const bale_dtype *dtype = step->form.in[index];
    const bale_range *made =
        step->from[index] < 0 ? NULL : &worker->pruner->ranges[step->from[index]];
    if (made && made->dtype->type == dtype->type)
        return made;
    if (made || !bale_has_summaries(dtype))
        bale_range_unknown(room, dtype);
    else
        bale_range_constant(room, dtype,
                            bale_load_le(&worker->program->scalars[step->in[index]], 8), items);
    return room;
}

static bale_status evaluate(bale_worker *worker, const bale_box *box) {
    const bale_program *program = worker->program;
    pruner *self = worker->pruner;
    int64_t items = 1;
    for (int axis = 0; axis < program->shape.ndim; axis++) {
        self->box.start[axis] = box->start[axis];
        items *= self->box.count[axis] = box->count[axis];
    }
    self->evaluated = false;
    self->safe = true;
    for (int at = 0; at < program->instruction_count && self->safe; at++) {
        const bale_instruction *step = &program->instructions[at];
        bale_range rooms[BALE_MAX_ARITY];
        const bale_range *operands[BALE_MAX_ARITY];
        for (int i = 0; i < step->arity; i++)
            operands[i] = operand_range(&rooms[i], worker, step, i, items);
        if (step->arity)
            self->safe = bale_range_apply(&self->ranges[at], step, operands, items, &self->lanes);
        else
            BALE_TRY(source_range(&self->ranges[at], worker, step->in[0], box, items));
    }
    self->evaluated = true;
    return BALE_OK;
}

static bool is_evaluated(const pruner *self, int ndim, const bale_box *box) {
    bool same = self->evaluated;
    for (int axis = 0; same && axis < ndim; axis++)
        same =
            self->box.start[axis] == box->start[axis] && self->box.count[axis] == box->count[axis];
    return same;
}

static const bale_range *root_range(const bale_worker *worker, int root) {
    return &worker->pruner->ranges[worker->program->roots[root].instruction];
}

bale_status bale_worker_range(const bale_range **range, bale_worker *worker, const bale_box *box) {
    const bale_program *program = worker->program;
    *range = NULL;
    if (!program->prunes || worker->replay)
        return BALE_OK;
    BALE_TRY(need_pruner(worker));
    if (!is_evaluated(worker->pruner, program->shape.ndim, box))
        BALE_TRY(evaluate(worker, box));
    if (worker->pruner->safe && root_range(worker, 0)->dtype->type == program->dtype->type)
        *range = root_range(worker, 0);
    return BALE_OK;
}

static bale_status summarize(bale_worker *worker, int index, const bale_box *tile) {
    const bale_source *source = &worker->program->sources[index];
    const int ndim = worker->program->shape.ndim;
    const int64_t items = bale_volume(ndim, tile->count);
    bale_scanner *scan = &worker->scans[index];
    held *own = &worker->pruner->sources[index];
    bale_summary summary = {0};
    bale_job_spend(worker->job, items);
    BALE_TRY(
        bale_scan_hold(scan, source, worker->job, ndim, tile, &worker->window, &worker->error));
    bale_summary_add(&summary, worker->job->kernels, source->array->dtype, scan->stream.data,
                     items);
    own->summaries[own->block - own->first] = summary;
    worker->pruner->evaluated = false;
    bale_block_reader *reader = (bale_block_reader *)scan->reader;
    return reader->remember(reader, own->chunk, own->block, &summary, &worker->error);
}

bale_status bale_worker_tile_range(const bale_range **range, bale_worker *worker,
                                   const bale_box *tile) {
    BALE_TRY(bale_worker_range(range, worker, tile));
    for (int i = 0; *range && i < worker->program->source_count; i++) {
        if (!worker->pruner->sources[i].lacks || bale_worker_is_constant(worker))
            continue;
        BALE_TRY(summarize(worker, i, tile));
        BALE_TRY(bale_worker_range(range, worker, tile));
    }
    return BALE_OK;
}

bool bale_worker_is_constant(const bale_worker *worker) {
    bool constant = true;
    for (int root = 0; root < worker->program->root_count; root++)
        constant &= root_range(worker, root)->constant;
    return constant;
}

const void *bale_worker_constants(bale_worker *worker, int root, int64_t count) {
    const bale_range *range = root_range(worker, root);
    const int size = range->dtype->size;
    uint64_t word = range->witnesses[0];
    for (int bits = 8 * size; bits < 64; bits *= 2)
        word |= word << bits;
    const int64_t words = bale_round_up(bale_min(count, BALE_RUN), BALE_STRIP) * size / 8;
    for (int64_t i = 0; i < words; i++)
        worker->pruner->run[i] = word;
    return worker->pruner->run;
}
