/* Plans the pass of a reduction: its tiles, and the segments that fix the order of its arithmetic.
 */
#include "plan/sinks.h"

#include "array/strided.h"
#include "base/memory.h"
#include "plan/compile.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/rewrite/pruning.h"
#include "plan/tasks.h"

typedef bale_reduce_sink sink;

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

/* A few elements from a server, such as the series of one point, may each take a request. Shorter
 * segments let those wait side by side, unless their reader gathers them. */
static bool waits_in_turn(const sink *self) {
    const bale_program *program = &self->pass.program;
    bool waits = false;
    for (int i = 0; i < program->source_count; i++)
        waits |= program->sources[i].traits.remote && !program->sources[i].traits.looks_ahead;
    return waits && bale_task_count(&self->pass.tiling, ~self->reduced) < 8;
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
    bale_tiling_align(tiling, &self->pass.program, self->reduced, bale_min(4 * BALE_MIB, size / 4),
                      true);
    bale_tiling_fill(tiling, self->reduced,
                     waits_in_turn(self) ? bale_min(target, size / 16) : target);
    tiling->minor = self->reduced;
    self->segments = bale_task_count(tiling, self->reduced);
    self->pass.ordered = self->segments > 1;
}

/* A large chunk can have more results than the budget has room for states. Then tiles are cut along
 * kept axes. That changes no bit while the last axis is kept and rows stay longer than a run, since
 * each result then takes its elements one by one. */
static void fit_states(sink *self) {
    bale_tiling *tiling = &self->pass.tiling;
    const bale_program *program = &self->pass.program;
    const int64_t each = (1 + self->pass.ordered) * bale_reduce_state_bytes(self) +
                         self->reduction->array.dtype->size;
    int64_t tile[BALE_MAX_DIMS], results = bale_tile_extents(tile, tiling, ~self->reduced);
    const int64_t room = bale_job_room(self->pass.job),
                  input = bale_volume(tiling->ndim, tile) * program->widest;
    if (results * each <= room ||
        results * each + input + BALE_MIB <= bale_plan_room(self->pass.job))
        return;
    int rows = tiling->ndim; /* the axes from here on are kept */
    while (rows > 0 && (!bale_has_axis(self->reduced, rows - 1) || tile[rows - 1] == 1))
        rows--;
    const bale_axes columns = ~bale_all_axes(rows);
    for (int axis = 0; axis < tiling->ndim && bale_volume_on(tiling->ndim, tile, columns) > 1;
         axis++) {
        while (!bale_has_axis(self->reduced, axis) && tile[axis] > 1 && results * each > room / 2 &&
               bale_volume_on(tiling->ndim, tile, columns) >= (axis < rows ? 1 : 4) * BALE_RUN) {
            bale_tiling_halve(tiling, axis);
            results = bale_tile_extents(tile, tiling, ~self->reduced);
        }
    }
}

/* A server gives the blocks of a chunk in one request if one task takes them. So tasks grow toward
 * the width of a chunk, to at most `most` outputs, while enough are left to wait side by side. */
static void widen_for_requests(sink *self, int64_t most) {
    enum { LEAST_TASKS = 4 };
    bale_tiling *tiling = &self->pass.tiling;
    const bale_program *program = &self->pass.program;
    bool gathers = false;
    for (int i = 0; i < program->source_count; i++)
        gathers |= program->sources[i].traits.remote && program->sources[i].traits.looks_ahead;
    if (!gathers)
        return;
    int64_t width = 1;
    for (int axis = 0; axis < tiling->ndim; axis++)
        width *= bale_has_axis(self->reduced, axis) ? 1 : tiling->of[axis].chunk;
    const int64_t tasks = bale_max(self->pass.job->settings.threads, LEAST_TASKS),
                  per_output = bale_task_extents(NULL, tiling, self->reduced);
    bale_tiling_fill(
        tiling, ~self->reduced,
        bale_min(bale_min(width, most) * per_output, bale_tiling_volume(tiling) / tasks));
}

bale_status bale_sink_reduce(bale_pass **pass, bale_job *job, const bale_reduction *reduction,
                             const bale_box *needed) {
    sink *self;
    BALE_TRY(BALE_NEW(self, job->context, 1, job->error));
    *pass = &self->pass;
    self->pass.type = &bale_reduce_sink_type;
    self->pass.job = job;
    self->pass.name = "reduce";
    bale_program *program = &self->pass.program;
    BALE_TRY(bale_program_compile(program, job, reduction->array.inputs[0], false));
    self->reduction = reduction;
    self->reducer = &job->kernels->reducer[reduction->statistic][program->dtype->type];
    self->reduced = reduction->axes;
    bale_tiling *tiling = &self->pass.tiling;
    BALE_TRY(plan_tiles(tiling, program, job));
    plan_segments(self);
    fit_states(self);
    bale_prune_reduction(self);
    /* Whole tiles give a slice the very bits of the whole. */
    bale_tiling_narrow(tiling, ~self->reduced, needed, !bale_program_is_partial(program));

    /* More outputs join a task while their states stay in the cache. */
    const int64_t per_output = bale_task_extents(NULL, tiling, self->reduced);
    const int64_t tile_outputs = bale_tile_extents(NULL, tiling, ~self->reduced);
    self->tile_states = bale_round_up(tile_outputs, BALE_STRIP);
    const int64_t tile_bytes = self->tile_states * bale_reduce_state_bytes(self);
    const bale_tiling segmented = *tiling;
    bale_pass_size_tasks(
        *pass, ~self->reduced,
        bale_min(BALE_MIB, 128 * BALE_KIB / tile_bytes * tile_outputs * per_output),
        3 * tile_bytes / (tile_outputs * per_output));
    const int64_t most_outputs = bale_job_room(job) / 6 / tile_bytes * tile_outputs;
    widen_for_requests(self, most_outputs);
    if (bale_tiling_volume(tiling) > BALE_SMALL_READ)
        bale_tiling_stripe(tiling, segmented, program, self->reduced,
                           bale_job_room(job) / 2 / bale_max(bale_program_item_bytes(program), 1),
                           most_outputs);
    return BALE_OK;
}

bale_status bale_reduce_into(bale_pass *pass, bale_array **target) {
    sink *self = (sink *)pass;
    const bale_array *node = &self->reduction->array;
    if (!*target) {
        const bale_box input = bale_tiling_part(&pass->tiling),
                       part = bale_reduce_results(self, &input, node->shape.ndim);
        int64_t cell[BALE_MAX_DIMS];
        bale_tile_extents(cell, &pass->tiling, 0);
        BALE_TRY(bale_plan_result(target, pass, node->dtype, &node->shape, &part, cell));
    }
    self->target = *target;
    pass->most_workers = bale_is_strided(*target) && bale_strided_may_repeat(*target);
    return BALE_OK;
}
