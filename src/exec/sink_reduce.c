/* The sink that reduces.
 *
 * The reduced axes are cut into segments, by the shape and the sources' grids alone. A task folds
 * one segment of some outputs, tile by tile in C order, and segments are merged in order. So every
 * output sees the same sequence of operations, whatever the threads and the budget. */
#include "array/strided.h"
#include "base/memory.h"
#include "exec/fold.h"
#include "exec/pass.h"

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
} sink;

static bale_states states_of(const sink *self, int slot) {
    return (bale_states){self->states + slot * self->pass.slot_bytes, (size_t)self->plane};
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    self->slots = slots;
    BALE_TRY(BALE_NEW(self->states, pass->job->context,
                      slots * pass->slot_bytes + pass->shared_bytes, pass->job->error));
    return BALE_NEW_BYTES(self->results, pass->job->context, workers * pass->worker_bytes,
                          pass->job->error);
}

static void clean_up(bale_pass *pass) {
    bale_free(((sink *)pass)->states);
    bale_free(((sink *)pass)->results);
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

static int64_t volume_on(const sink *self, const int64_t *count, bale_axes axes) {
    int64_t volume = 1;
    for (int axis = 0; axis < self->pass.tiling.ndim; axis++)
        volume *= bale_has_axis(axes, axis) ? count[axis] : 1;
    return volume;
}

static bale_status write_tile(const sink *self, bale_worker *worker, bale_states states,
                              const bale_box *tile) {
    const bale_extents *shape = &self->pass.program->shape;
    const size_t count = (size_t)volume_on(self, tile->count, ~self->reduced);
    if (self->reducer->finish)
        self->reducer->finish(states, count, (double)volume_on(self, shape->length, self->reduced),
                              self->reduction->correction);
    uint8_t *results = self->results + worker->number * self->pass.worker_bytes;
    worker->job->kernels->cast[self->reducer->state][self->target->dtype->type](
        results, &(bale_input){states.data, BALE_STRIP}, count);

    bale_box box;
    for (int axis = 0, kept = 0; axis < shape->ndim; axis++) {
        const bool reduced = bale_has_axis(self->reduced, axis);
        box.start[kept] = reduced ? 0 : tile->start[axis];
        box.count[kept] = reduced ? 1 : tile->count[axis];
        kept += !reduced || self->target->shape.ndim == shape->ndim;
    }
    return self->target->kind->write(self->target, &box, results, &worker->error);
}

/* For each kept tile of the task: merges `later` into `states` unless that is null, and writes the
 * result if it is `complete`. */
static bale_status settle(const sink *self, bale_worker *worker, bale_tiles task,
                          bale_states states, const bale_states *later, double later_values,
                          bool complete) {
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
        const bale_states own = tile_states(self, states, &task, at);
        if (later)
            self->reducer->merge(own, tile_states(self, *later, &task, at),
                                 (size_t)volume_on(self, tile.count, ~self->reduced), self->merged,
                                 later_values);
        if (complete)
            BALE_TRY(write_tile(self, worker, own, &tile));
    } while (bale_next_index(ndim, at, task.first, task.end));
    return BALE_OK;
}

static bale_status run(bale_pass *pass, bale_worker *worker, const bale_tiles *task, int slot) {
    const sink *self = (sink *)pass;
    const bale_states states = states_of(self, slot);
    int64_t at[BALE_MAX_DIMS];
    memcpy(at, task->first, sizeof at);
    do {
        bool first = true;
        for (int axis = 0; axis < pass->tiling.ndim; axis++)
            first &= !bale_has_axis(self->reduced, axis) || at[axis] == task->first[axis];
        bale_box tile;
        bale_tiles_box(&tile, &pass->tiling, at, NULL);
        BALE_TRY(bale_fold_tile(worker, &tile, self->reduced, self->reducer,
                                tile_states(self, states, task, at), first));
    } while (bale_next_index(pass->tiling.ndim, at, task->first, task->end));
    return self->segments == 1 ? settle(self, worker, *task, states, NULL, 0, true) : BALE_OK;
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    sink *self = (sink *)pass;
    const bale_states merged = states_of(self, self->slots), later = states_of(self, slot);
    const int64_t segment = task % self->segments;
    bale_tiles tiles;
    bale_box box;
    bale_task_tiles(&tiles, &pass->tiling, task);
    bale_tiles_box(&box, &pass->tiling, tiles.first, tiles.end);
    const double values = (double)volume_on(self, box.count, self->reduced);
    if (segment == 0) {
        memcpy(merged.data, later.data, (size_t)pass->slot_bytes);
        self->merged = 0;
    } else {
        BALE_TRY(
            settle(self, worker, tiles, merged, &later, values, segment == self->segments - 1));
    }
    self->merged += values;
    return BALE_OK;
}

/* A segment is long enough that merging it is cheap beside folding it, and short enough that all
 * cores get work. */
static void plan_segments(sink *self) {
    bale_tiling *tiling = &self->pass.tiling;
    const bale_program *program = self->pass.program;
    const int64_t size = bale_volume(program->shape.ndim, program->shape.length);
    const int64_t rows = bale_task_count(tiling, ~self->reduced) >= 8 ? 256 : 64;
    const int64_t target = bale_max(bale_clamp(size / 16, 64 * BALE_KIB, BALE_MIB),
                                    rows * bale_tile_extents(NULL, tiling, ~self->reduced));
    bale_tiling_align(tiling, program, self->reduced, bale_min(4 * BALE_MIB, size / 4), true);
    bale_tiling_fill(tiling, self->reduced, target);
    tiling->minor = self->reduced;
    self->segments = bale_task_count(tiling, self->reduced);
}

bale_status bale_pass_reduce(bale_job *job, bale_program *program, const bale_reduction *reduction,
                             bale_array *target) {
    const bale_reducer *reducer =
        &job->kernels->reducer[reduction->statistic][program->dtype->type];
    sink self = {{job, program, .prepare = prepare, .run = run, .clean_up = clean_up},
                 reduction,
                 reducer,
                 target,
                 reduction->axes,
                 .segments = 0};
    bale_pass *pass = &self.pass;
    pass->serial = bale_is_strided(target) && bale_strided_may_repeat(target);
    bale_tiling_of_program(&pass->tiling, program, &job->settings, false);
    plan_segments(&self);

    /* More outputs join a task while their states stay in the cache. */
    const int64_t state_bytes = (int64_t)reducer->planes * bale_state_size(reducer);
    const int64_t per_output = bale_task_extents(NULL, &pass->tiling, self.reduced);
    const int64_t tile_outputs = bale_tile_extents(NULL, &pass->tiling, ~self.reduced);
    self.tile_states = bale_round_up(tile_outputs, BALE_STRIP);
    const int64_t tile_bytes = self.tile_states * state_bytes;
    bale_pass_size_tasks(
        pass, ~self.reduced,
        bale_min(BALE_MIB, 128 * BALE_KIB / tile_bytes * tile_outputs * per_output),
        3 * tile_bytes / (tile_outputs * per_output));
    self.plane = self.tile_states;
    for (int axis = 0; axis < program->shape.ndim; axis++)
        self.plane *= bale_has_axis(self.reduced, axis) ? 1 : pass->tiling.of[axis].task;

    pass->slot_bytes = self.plane * state_bytes;
    pass->worker_bytes = self.tile_states * target->dtype->size;
    if (self.segments > 1) {
        pass->retire = retire;
        pass->shared_bytes = pass->slot_bytes;
    }
    return bale_pass_run(pass);
}
