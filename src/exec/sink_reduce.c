/* The sink that reduces: partial aggregation, and a merge in a fixed order.
 *
 * The reduced axes are cut into segments, by the shape and the sources' grids alone. A task folds
 * one segment of some outputs into states, tile by tile, and segments are merged in order. So every
 * output sees the same sequence of operations, whatever the threads, the budget and the other
 * results of the pass.
 *
 * The mean over 1000 maps, in segments of 256, is four tasks. Each leaves a map of sums in float64.
 * They retire as ((s0 + s1) + s2) + s3, and the last divides by 1000 and writes the result.
 *
 * A tile that goes to one state is summed by itself and then added. So where it is a block, the sum
 * in the block's summary can stand for it, with the same bits. */
#include "exec/sinks.h"

#include "base/memory.h"
#include "exec/fold_range.h"
#include "exec/fold_tile.h"
#include "exec/pruning.h"

typedef bale_reduce_sink sink;

static bale_states states_of(const sink *self, int slot) {
    return (bale_states){self->states + slot * self->pass.slot_bytes, (size_t)self->plane};
}

static void measure(bale_pass *pass) {
    sink *self = (sink *)pass;
    self->plane = self->tile_states;
    for (int axis = 0; axis < pass->tiling.ndim; axis++)
        self->plane *= bale_has_axis(self->reduced, axis) ? 1 : pass->tiling.of[axis].task;
    pass->slot_bytes = self->plane * bale_reduce_state_bytes(self);
    pass->worker_bytes = self->tile_states * self->reduction->array.dtype->size;
    pass->shared_bytes = pass->ordered ? pass->slot_bytes : 0;
}

static bale_folder folder_of(const sink *self) {
    return (bale_folder){self->reduction, self->reducer, self->bounded ? &self->whole : NULL};
}

/* For one extreme, all summaries are gone through first. Each task then starts with the best
 * element that they know of, so it reads only blocks that could beat that, or tell where it lies.
 */
static bale_status bound_whole(sink *self) {
    const bale_pass *pass = &self->pass;
    if (!pass->program.prunes || !bale_is_extreme(self->reduction->statistic) ||
        bale_array_size(&self->reduction->array) > 1 || bale_program_is_remote(&pass->program))
        return BALE_OK;
    bale_worker worker = {pass->job, &pass->program, .values = NULL};
    const bale_range *range = NULL;
    bale_status status = bale_worker_init(&worker);
    if (status == BALE_OK)
        status = bale_worker_range(&range, &worker, &pass->program.part);
    if (status != BALE_OK && pass->job->error)
        *pass->job->error = worker.error;
    if ((self->bounded = range != NULL))
        self->whole = *range;
    bale_worker_free(&worker);
    return status;
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    BALE_TRY(bound_whole(self));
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

bale_box bale_reduce_results(const sink *self, const bale_box *input, int ndim) {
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
    const bale_extents *shape = &self->pass.program.shape;
    if (self->reducer->finish)
        self->reducer->finish(states, count,
                              (double)bale_volume_on(shape->ndim, shape->length, self->reduced),
                              self->reduction->correction);
    uint8_t *results = self->results + worker->number * self->pass.worker_bytes;
    worker->job->kernels->cast[self->reducer->state][self->target->dtype->type](
        results, &(bale_input){states.data, BALE_STRIP}, count);
    const bale_box box = bale_reduce_results(self, tile, self->target->shape.ndim);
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

/* Whether no earlier tile of the task has gone to the states of the one at this place. */
static bool is_first(const sink *self, const bale_place *place) {
    bool first = true;
    for (int axis = 0; axis < self->pass.tiling.ndim; axis++)
        first &= !bale_has_axis(self->reduced, axis) || place->at[axis] == place->task.first[axis];
    return first;
}

static bale_states states_at(const sink *self, const bale_place *place) {
    return tile_states(self, states_of(self, place->slot), &place->task, place->at);
}

static bale_status fold_chunk(bool *wanted, bale_pass *pass, const bale_place *place,
                              const bale_tiles *tiles) {
    const sink *self = (sink *)pass;
    if (!pass->program.prunes)
        return BALE_OK;
    const bale_folder folder = folder_of(self);
    bale_box box;
    bool settled;
    bale_tiles_box(&box, &pass->tiling, tiles->first, tiles->end);
    BALE_TRY(bale_fold_summaries(&settled, place->worker, &box, &folder, states_at(self, place),
                                 is_first(self, place)));
    *wanted = !settled;
    return BALE_OK;
}

static bale_status fold(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    const bale_folder folder = folder_of(self);
    for (int axis = 0; axis < pass->tiling.ndim; axis++)
        if (place->tile.count[axis] == 0)
            return BALE_OK;
    return bale_fold_tile(place->worker, &place->tile, &folder, states_at(self, place),
                          is_first(self, place));
}

static bale_status conclude(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    return pass->ordered ? BALE_OK
                         : merge_and_write(self, place->worker, place->task,
                                           states_of(self, place->slot), NULL, 0, true);
}

/* Whether even the best element there can be would change nothing from the task `next` on. */
static bool is_decided(const sink *self, bale_states merged, int64_t next) {
    const bale_tiling *tiling = &self->pass.tiling;
    bale_tiles tiles;
    bale_box box;
    bale_task_tiles(&tiles, tiling, next);
    bale_tiles_box(&box, tiling, tiles.first, NULL);
    merged.position = bale_flat_index(tiling->ndim, box.start, self->pass.program.shape.length);
    return self->bounded ? !bale_range_may_win(merged, self->reducer, &self->whole)
                         : !bale_fold_changes(merged, self->reducer, &self->winner, 1);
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
    pass->exits_early = (self->may_exit_early || self->bounded) && segment < self->segments - 1 &&
                        is_decided(self, merged, task + 1);
    return pass->exits_early ? merge_and_write(self, worker, tiles, merged, NULL, 0, true)
                             : BALE_OK;
}

const bale_sink_type bale_reduce_sink_type = {measure,  prepare, fold_chunk, fold,
                                              conclude, retire,  end};
