/* Limits read amplification by grouping tiles into tasks.
 *
 * Tiles follow the blocks of one array. Another source may have other blocks, and reading any part
 * of a block decodes all of it. Its waste is how many times over that happens. A task reads such a
 * source a window at a time, so tasks are doubled, along the axis where it helps most, until the
 * waste is tolerable or a worker has no more room.
 *
 * With tiles of (1, 1024) and a source in blocks of (32, 32), each tile meets 32 blocks and uses
 * one row of each: a waste of 32. A task of 16 tiles has a waste of 2, for a window of (16, 1024).
 *
 * What no task can mend is left to plan/relayout.c. */
#include "plan/tasks.h"

#include "array/chunked.h"
#include "base/util.h"
#include "plan/cost.h"

typedef struct bale_tiling_axis axis_grid;

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

double bale_waste(const bale_tiling *tiling, const bale_source *source, const int64_t *extents,
                  bool stable) {
    double waste = 1;
    int64_t units[BALE_MAX_DIMS];
    bale_source_unit(units, source, !stable);
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = bale_source_axis(source, axis);
        if (of.axis == BALE_FIXED)
            continue;
        const axis_grid *grid = &tiling->of[of.axis];
        if (extents[of.axis] >= grid->length - grid->low)
            continue;
        const int64_t unit = units[axis], extent = extents[of.axis];
        const int64_t step = bale_min(bale_abs(of.step), unit);
        const bool in_phase = of.step == 1 && (of.start - grid->origin) % unit == 0;
        const int64_t shared = in_phase ? common_divisor(extent, unit) : step;
        const int64_t span = bale_min(unit, (grid->length - grid->low) * step);
        waste *= 1 + (double)bale_max(span - shared, 0) / (double)(extent * step);
    }
    return waste;
}

/* A library such as HDF5 decodes a chunk anew for each read, which is then most of a pass's work.
 * So larger tasks repay sooner. */
static double tolerated_waste(const bale_source *source, bool stable) {
    const bale_array *array = source->array;
    const bool by_library = array->layout && array->layout->foreign && !bale_as_chunked(array);
    return by_library && !stable ? 1.2 : BALE_TOLERATED_WASTE;
}

static double excess_waste(const bale_tiling *tiling, const bale_program *program, bool stable) {
    int64_t extents[BALE_MAX_DIMS];
    bale_window_extents(extents, tiling);
    double excess = 0;
    for (const bale_source *source = program->sources;
         source && source < program->sources + program->source_count; source++) {
        double found =
            stable && !source->traits.chunked ? 1 : bale_waste(tiling, source, extents, stable);
        excess += found > tolerated_waste(source, stable) ? found - 1 : 0;
    }
    return excess;
}

void bale_tiling_align(bale_tiling *tiling, const bale_program *program, bale_axes axes,
                       int64_t limit, bool stable) {
    for (double excess = excess_waste(tiling, program, stable); excess > 0;) {
        axis_grid *best = NULL;
        excess *= 0.9;
        for (int axis = tiling->ndim - 1; axis >= 0; axis--) {
            axis_grid *grid = &tiling->of[axis];
            if (!bale_has_axis(axes, axis) || grid->task >= grid->tiles)
                continue;
            grid->task *= 2;
            const double found = excess_waste(tiling, program, stable);
            if (found < excess && bale_task_extents(NULL, tiling, ~0U) <= limit) {
                best = grid;
                excess = found;
            }
            grid->task /= 2;
        }
        if (!best)
            break;
        best->task *= 2;
    }
    for (axis_grid *grid = tiling->of; grid < tiling->of + tiling->ndim; grid++)
        grid->task = bale_min(grid->task, bale_round_up(grid->tiles, grid->granule));
}

void bale_tiling_stripe(bale_tiling *other, bale_tiling tiling, const bale_program *program,
                        bale_axes fixed, int64_t limit, int64_t kept) {
    int axis = 0;
    while (axis < tiling.ndim && tiling.of[axis].task == 1)
        axis++;
    if (axis == tiling.ndim)
        return;
    axis_grid *grid = &tiling.of[axis];
    const int64_t task = grid->task;
    grid->task = grid->per_chunk;
    bale_tiling_align(&tiling, program, (~fixed & ~bale_all_axes(axis)) | bale_axis_set(axis),
                      limit, false);
    grid->stripe = bale_round_up(grid->task, grid->per_chunk);
    grid->task = task;
    if (grid->stripe < task && bale_task_extents(NULL, &tiling, ~fixed) <= kept &&
        2 * excess_waste(&tiling, program, false) < excess_waste(other, program, false))
        *other = tiling;
}

void bale_tiling_fill(bale_tiling *tiling, bale_axes axes, int64_t target) {
    for (int axis = tiling->ndim - 1; axis >= 0; axis--) {
        axis_grid *grid = &tiling->of[axis];
        if (!bale_has_axis(axes, axis) || grid->task >= grid->tiles)
            continue;
        const int64_t factor = target / bale_task_extents(NULL, tiling, ~0U);
        if (factor < 2)
            return;
        const int64_t tasks = bale_ceil_div(grid->tiles, grid->task * factor);
        grid->task = bale_round_up(bale_ceil_div(grid->tiles, tasks), grid->granule);
    }
}

bool bale_tiling_wants_window(const bale_tiling *tiling, const bale_source *source) {
    int64_t tile[BALE_MAX_DIMS] = {0}, window[BALE_MAX_DIMS] = {0};
    bale_tile_extents(tile, tiling, 0);
    const double by_tile = bale_waste(tiling, source, tile, false);
    if (by_tile <= BALE_TOLERATED_WASTE)
        return false;
    bale_window_extents(window, tiling);
    return by_tile > 1.5 * bale_waste(tiling, source, window, false);
}
