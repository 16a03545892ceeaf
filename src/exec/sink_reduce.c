/* The sink that reduces.
 *
 * The reduced axes are cut into segments, by the shape and the sources' grids alone. A task folds
 * one segment of some outputs, tile by tile, and segments are merged in order. So every output sees
 * the same sequence of operations, whatever the threads, the budget and the other results of the
 * pass. */
#include "array/strided.h"
#include "base/memory.h"
#include "exec/fold.h"
#include "exec/intermediate.h"
#include "exec/pipelined.h"
#include "exec/pruning.h"
#include "exec/sinks.h"

typedef struct sink {
    bale_pass pass;
    const bale_reduction *reduction;
    const bale_reducer *reducer;
    bale_array *target;
    bale_axes reduced;
    int64_t segments;
    int64_t tile_states, plane; /* the room for one kept tile, and for all of a task's */
    uint8_t *states;            /* of each slot, and then of the merged segments */
    uint8_t *results;           /* one finished tile for each worker */
    int slots;
    double merged; /* values in each of the merged states */
    bool prunes, may_exit_early;
    bale_value winner; /* with `may_exit_early`: an element that nothing beats */
} sink;

static bale_states states_of(const sink *self, int slot) {
    return (bale_states){self->states + slot * self->pass.slot_bytes, (size_t)self->plane};
}

static int64_t state_bytes(const sink *self) {
    return (int64_t)self->reducer->planes * bale_state_size(self->reducer);
}

static void measure(bale_pass *pass) {
    sink *self = (sink *)pass;
    self->plane = self->tile_states;
    for (int axis = 0; axis < pass->tiling.ndim; axis++)
        self->plane *= bale_has_axis(self->reduced, axis) ? 1 : pass->tiling.of[axis].task;
    pass->slot_bytes = self->plane * state_bytes(self);
    pass->worker_bytes = self->tile_states * self->reduction->array.dtype->size;
    pass->shared_bytes = pass->ordered ? pass->slot_bytes : 0;
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    self->slots = slots;
    BALE_TRY(BALE_NEW(self->states, pass->job->context,
                      slots * pass->slot_bytes + pass->shared_bytes, pass->job->error));
    return BALE_NEW_BYTES(self->results, pass->job->context, workers * pass->worker_bytes,
                          pass->job->error);
}

static bale_status end(bale_pass *pass, bale_status status) {
    bale_free(((sink *)pass)->states);
    bale_free(((sink *)pass)->results);
    return status;
}

/* The states of the tile `at`, among those of its task. */
static bale_states tile_states(const sink *self, bale_states states, const bale_tiles *task,
                               const int64_t *at) {
    int64_t position = 0;
    for (int axis = 0; axis < self->pass.tiling.ndim; axis++)
        if (!bale_has_axis(self->reduced, axis))
            position = position * self->pass.tiling.of[axis].task + at[axis] - task->first[axis];
    return bale_states_from(states, position * self->tile_states, bale_state_size(self->reducer));
}

/* The results that a box of the input goes to, in `ndim` axes. */
static bale_box results_of(const sink *self, const bale_box *input, int ndim) {
    bale_box box = {{0}};
    for (int axis = 0, kept = 0; axis < self->pass.tiling.ndim; axis++) {
        const bool reduced = bale_has_axis(self->reduced, axis);
        box.start[kept] = reduced ? 0 : input->start[axis];
        box.count[kept] = reduced ? 1 : input->count[axis];
        kept += !reduced || ndim == self->pass.tiling.ndim;
    }
    return box;
}

static bale_status write_tile(const sink *self, bale_worker *worker, bale_states states,
                              const bale_box *tile, size_t count) {
    const bale_extents *shape = &self->pass.program->shape;
    if (self->reducer->finish)
        self->reducer->finish(states, count,
                              (double)bale_volume_on(shape->ndim, shape->length, self->reduced),
                              self->reduction->correction);
    uint8_t *results = self->results + worker->number * self->pass.worker_bytes;
    worker->job->kernels->cast[self->reducer->state][self->target->dtype->type](
        results, &(bale_input){states.data, BALE_STRIP}, count);
    const bale_box box = results_of(self, tile, self->target->shape.ndim);
    return self->target->kind->write(self->target, &box, results, &worker->error);
}

/* For each kept tile of the task: merges `later` into `states` unless that is null, and writes the
 * result if it is `complete`. */
static bale_status merge_and_write(const sink *self, bale_worker *worker, bale_tiles task,
                                   bale_states states, const bale_states *later,
                                   double later_values, bool complete) {
    const int ndim = self->pass.tiling.ndim;
    int64_t at[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        at[axis] = task.first[axis];
        if (bale_has_axis(self->reduced, axis))
            task.end[axis] = at[axis] + 1;
    }
    do {
        bale_box tile;
        bale_tiles_box(&tile, &self->pass.tiling, at, NULL);
        const size_t count = (size_t)bale_volume_on(ndim, tile.count, ~self->reduced);
        const bale_states own = tile_states(self, states, &task, at);
        if (later)
            self->reducer->merge(own, tile_states(self, *later, &task, at), count, self->merged,
                                 later_values);
        if (complete && count)
            BALE_TRY(write_tile(self, worker, own, &tile, count));
    } while (bale_next_index(ndim, at, task.first, task.end));
    return BALE_OK;
}

static bale_status fold(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    bool first = true;
    for (int axis = 0; axis < pass->tiling.ndim; axis++) {
        if (place->tile.count[axis] == 0)
            return BALE_OK;
        first &= !bale_has_axis(self->reduced, axis) || place->at[axis] == place->task.first[axis];
    }
    return bale_fold_tile(place->worker, &place->tile, self->reduction, self->reducer,
                          tile_states(self, states_of(self, place->slot), &place->task, place->at),
                          first, self->prunes);
}

static bale_status conclude(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    return pass->ordered ? BALE_OK
                         : merge_and_write(self, place->worker, place->task,
                                           states_of(self, place->slot), NULL, 0, true);
}

/* Whether even the winner would change nothing from the task `next` on. */
static bool is_decided(const sink *self, bale_states merged, int64_t next) {
    const bale_tiling *tiling = &self->pass.tiling;
    bale_tiles tiles;
    bale_box box;
    bale_task_tiles(&tiles, tiling, next);
    bale_tiles_box(&box, tiling, tiles.first, NULL);
    merged.position = bale_ravel(tiling->ndim, box.start, self->pass.program->shape.length);
    return !bale_fold_changes(merged, self->reducer, &self->winner, 1);
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    sink *self = (sink *)pass;
    const bale_states merged = states_of(self, self->slots), later = states_of(self, slot);
    const int64_t segment = task % self->segments;
    if (pass->exits_early)
        return BALE_OK;
    bale_tiles tiles;
    bale_box box;
    bale_task_tiles(&tiles, &pass->tiling, task);
    bale_tiles_box(&box, &pass->tiling, tiles.first, tiles.end);
    const double values = (double)bale_volume_on(pass->tiling.ndim, box.count, self->reduced);
    if (segment == 0) {
        memcpy(merged.data, later.data, (size_t)pass->slot_bytes);
        self->merged = 0;
    } else {
        BALE_TRY(merge_and_write(self, worker, tiles, merged, &later, values,
                                 segment == self->segments - 1));
    }
    self->merged += values;
    pass->exits_early =
        self->may_exit_early && segment < self->segments - 1 && is_decided(self, merged, task + 1);
    return pass->exits_early ? merge_and_write(self, worker, tiles, merged, NULL, 0, true)
                             : BALE_OK;
}

/* Without a source to follow, the tiles are the blocks that a copy gets under a large budget. */
static bale_status plan_tiles(bale_tiling *tiling, const bale_program *program,
                              const bale_job *job) {
    if (bale_tiling_follow(tiling, program, false))
        return BALE_OK;
    bale_settings settings = job->settings;
    settings.memory = INT64_MAX;
    bale_layout layout;
    BALE_TRY(bale_layout_choose(&layout, &settings, &program->shape, program->widest,
                                &(bale_storage){0}, NULL, NULL, job->error));
    bale_tiling_of_grid(tiling, &program->shape, layout.chunk, layout.block);
    return BALE_OK;
}

/* A segment is long enough that merging it is cheap beside folding it, and short enough that all
 * cores get work. It has whole chunks where it can, so that a pass that stores can share it. */
static void plan_segments(sink *self) {
    bale_tiling *tiling = &self->pass.tiling;
    const int64_t size = bale_tiling_volume(tiling);
    const int64_t rows = bale_task_count(tiling, ~self->reduced) >= 8 ? 256 : 64;
    const int64_t target = bale_max(bale_clamp(size / 16, 64 * BALE_KIB, BALE_MIB),
                                    rows * bale_tile_extents(NULL, tiling, ~self->reduced));
    bale_tiling chunked = *tiling;
    if (bale_tiling_whole_chunks(&chunked, self->reduced) &&
        bale_task_extents(NULL, &chunked, ~0U) <= 4 * target)
        *tiling = chunked;
    bale_tiling_align(tiling, self->pass.program, self->reduced, bale_min(4 * BALE_MIB, size / 4),
                      true);
    bale_tiling_fill(tiling, self->reduced, target);
    tiling->minor = self->reduced;
    self->segments = bale_task_count(tiling, self->reduced);
    self->pass.ordered = self->segments > 1;
}

/* A single extreme may be known early. What is left can be skipped if it cannot fail or have an
 * effect. */
static void plan_early_exit(sink *self) {
    const bale_program *program = self->pass.program;
    const bale_statistic statistic = self->reduction->statistic;
    const char kind = program->dtype->kind;
    const bale_instruction *last = &program->instructions[program->instruction_count - 1];
    const bool extreme = statistic == BALE_STATISTIC_MIN || statistic == BALE_STATISTIC_MAX;
    self->may_exit_early =
        self->pass.ordered && bale_array_size(&self->reduction->array) == 1 &&
        (statistic == BALE_STATISTIC_ARGMAX || (extreme && strchr("buf", kind))) &&
        !bale_program_may_refuse(program);

    /* With all bits set, it is true, the highest unsigned number, a NaN, and the last key. */
    memset(&self->winner, statistic == BALE_STATISTIC_MIN && kind != 'f' ? 0 : 0xFF,
           sizeof self->winner);
    if (statistic == BALE_STATISTIC_ARGMAX && last->op == BALE_OP_RANK &&
        last->form.in[0]->kind == 'b')
        bale_store_le(&self->winner, 4, 1);
}

bale_status bale_sink_reduce(bale_pass **pass, bale_job *job, bale_program *program,
                             const bale_reduction *reduction, const bale_box *needed) {
    static const bale_sink_type type = {measure, prepare, NULL, fold, conclude, retire, end};
    sink *self;
    BALE_TRY(BALE_NEW(self, job->context, 1, job->error));
    *self = (sink){{&type, job, program, .name = "reduce"},
                   reduction,
                   &job->kernels->reducer[reduction->statistic][program->dtype->type],
                   .reduced = reduction->axes};
    *pass = &self->pass;
    bale_tiling *tiling = &self->pass.tiling;
    BALE_TRY(plan_tiles(tiling, program, job));
    plan_segments(self);
    plan_early_exit(self);
    self->prunes = bale_can_prune(program, reduction->statistic);
    /* Whole tiles give a slice the very bits of the whole. */
    bale_tiling_narrow(tiling, ~self->reduced, needed, !bale_program_is_partial(program));

    /* More outputs join a task while their states stay in the cache. */
    const int64_t per_output = bale_task_extents(NULL, tiling, self->reduced);
    const int64_t tile_outputs = bale_tile_extents(NULL, tiling, ~self->reduced);
    self->tile_states = bale_round_up(tile_outputs, BALE_STRIP);
    const int64_t tile_bytes = self->tile_states * state_bytes(self);
    const bale_tiling segmented = *tiling;
    bale_pass_size_tasks(
        *pass, ~self->reduced,
        bale_min(BALE_MIB, 128 * BALE_KIB / tile_bytes * tile_outputs * per_output),
        3 * tile_bytes / (tile_outputs * per_output));
    if (bale_tiling_volume(tiling) > BALE_SMALL_READ)
        bale_tiling_stripe(tiling, segmented, program, self->reduced,
                           bale_job_room(job) / 2 / bale_max(bale_program_item_bytes(program), 1),
                           bale_job_room(job) / 6 / tile_bytes * tile_outputs);
    return BALE_OK;
}

bale_status bale_reduce_into(bale_pass *pass, bale_array **target) {
    sink *self = (sink *)pass;
    const bale_array *node = &self->reduction->array;
    if (!*target) {
        const bale_box input = bale_tiling_part(&pass->tiling),
                       part = results_of(self, &input, node->shape.ndim);
        int64_t cell[BALE_MAX_DIMS];
        bale_tile_extents(cell, &pass->tiling, 0);
        BALE_TRY(bale_intermediate_new(target, pass->job, node->dtype, &node->shape, &part, cell));
    }
    self->target = *target;
    pass->serial = bale_is_strided(*target) && bale_strided_may_repeat(*target);
    return BALE_OK;
}
