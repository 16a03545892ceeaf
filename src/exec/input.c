#include "exec/input.h"

#include "base/memory.h"
#include "exec/engine.h"
#include "exec/relayout.h"
#include "kernel/copy.h"

bale_status bale_supply_make(bale_supply *supply, bale_job *job, bale_array *node,
                             const bale_box *part) {
    supply->job = job;
    supply->node = node;
    BALE_TRY(bale_program_compile(&supply->program, job, node, false));
    for (int i = 0; i < supply->program.source_count; i++)
        supply->program.sources[i].small =
            bale_volume(node->shape.ndim, part->count) <= BALE_SMALL_READ;
    return bale_engine_choose(&supply->program, job, bale_volume(node->shape.ndim, part->count));
}

void bale_supply_free(bale_supply *supply) {
    bale_program_free(&supply->program);
    supply->program = (bale_program){0};
}

/* The source of a program that only loads. It is read with no worker in between. */
static const bale_source *only_source(const bale_program *program) {
    return program->instruction_count == 1 ? program->sources : NULL;
}

/* Without a source to follow, tiles are whole units and span as much of `extents` as they can. */
static bool plan_tiles(bale_tiling *tiling, const bale_supply *supply, const int64_t *extents) {
    const bale_program *program = &supply->program;
    if (bale_tiling_follow(tiling, program, false))
        return true;
    int64_t unit[BALE_MAX_DIMS], tile[BALE_MAX_DIMS];
    const int64_t target = bale_fewer_if_wide(
        bale_min(bale_block_target(&supply->job->settings), bale_job_batch(supply->job)),
        program->widest);
    bale_program_unit(unit, program, false);
    bale_fit_box(tile, program->shape.ndim, extents, unit, target,
                 bale_fewer_if_wide(bale_job_room(supply->job) / 64, program->widest));
    for (int axis = 0; axis < program->shape.ndim; axis++)
        tile[axis] = tile[axis] < extents[axis] ? tile[axis] : program->shape.length[axis];
    bale_tiling_regular(tiling, &program->shape, tile);
    return false;
}

void bale_supply_traits(bale_traits *traits, const bale_supply *supply, bool fine) {
    const bale_program *program = &supply->program;
    const bale_source *only = only_source(program);
    bale_tiling tiling;
    int64_t tile[BALE_MAX_DIMS];
    *traits = (bale_traits){.chunked = plan_tiles(&tiling, supply, program->shape.length)};
    bale_program_unit(traits->unit, program, fine);
    const int64_t items = bale_tile_extents(tile, &tiling, ~0U);
    traits->scratch = only
                          ? only->traits.scratch + bale_register_bytes(program, items)
                          : bale_worker_scratch(program, tile, tile) + items * program->dtype->size;
    if (only && only->traits.memory.data && !only->traits.swapped)
        traits->memory = bale_source_span(only, bale_origin);
}

bool bale_supply_is_wasteful(const bale_supply *supply, const bale_box *part, const int64_t *box) {
    const bale_source *main = bale_main_source(&supply->program);
    bale_tiling tiling;
    bale_tiling_regular(&tiling, &supply->program.shape, box);
    bale_tiling_narrow(&tiling, ~0U, part, false);
    return main && bale_needs_relayout(&tiling, main, box);
}

bale_status bale_supply_copy(bale_supply *supply, const bale_box *part, const int64_t *box) {
    bale_array *copy = NULL;
    bale_supply_free(supply);
    BALE_TRY(bale_relayout(&copy, supply->job, supply->node, part, box));
    const bale_status status = bale_supply_make(supply, supply->job, copy, part);
    bale_release(copy); /* the program holds it, unless it is one element */
    return status;
}

bale_status bale_supply_step(int64_t *step, bale_supply *supply, const bale_box *part,
                             const int64_t *limit) {
    bale_traits traits;
    bale_supply_traits(&traits, supply, false);
    const int size = supply->program.dtype->size;
    bale_fit_box(step, supply->program.shape.ndim, limit, traits.unit,
                 bale_fewer_if_wide(bale_job_batch(supply->job), size),
                 bale_fewer_if_wide(bale_job_room(supply->job) / 64, size));
    return bale_supply_arrange(supply, part, step);
}

bale_status bale_supply_arrange(bale_supply *supply, const bale_box *part, const int64_t *box) {
    if (box && bale_supply_is_wasteful(supply, part, box))
        return bale_supply_copy(supply, part, box);
    if (supply->program.source_count < 2)
        return BALE_OK;
    bale_tiling tiling;
    plan_tiles(&tiling, supply, supply->program.shape.length);
    bale_tiling_narrow(&tiling, ~0U, part, false);
    return bale_relieve_sources(&(bool){false}, supply->job, &supply->program, &tiling);
}

void bale_tap_free(bale_tap *tap) {
    if (tap->supply)
        bale_worker_free(&tap->worker);
    bale_free(tap->tile);
    tap->supply = NULL;
    tap->tile = NULL;
}

/* Computes the smallest box around the region's elements in a tile, if it has any. */
static bale_status read_tile(bale_tap *tap, bale_box tile, const bale_region *region,
                             bale_span to) {
    const int ndim = tap->supply->program.shape.ndim, size = tap->supply->program.dtype->size;
    int64_t count[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t start = region->start[axis], step = region->step[axis];
        const int64_t first = bale_ceil_div(tile.start[axis] - start, step);
        count[axis] = bale_ceil_div(tile.start[axis] + tile.count[axis] - start, step) - first;
        if (count[axis] == 0)
            return BALE_OK;
        tile.start[axis] = start + first * step;
        tile.count[axis] = (count[axis] - 1) * step + 1;
        to.data += first * to.strides[axis];
    }
    const int64_t items = bale_volume(ndim, tile.count);
    if (items == bale_volume(ndim, count) && bale_is_aligned(to.data, tap->worker.program->dtype) &&
        bale_is_c_contiguous(ndim, count, to.strides, size))
        return bale_worker_fill(&tap->worker, &tile, to.data);
    BALE_TRY(bale_grow(&tap->tile, tap->supply->job->context, items * size, &tap->worker.error));
    BALE_TRY(bale_worker_fill(&tap->worker, &tile, tap->tile));
    bale_span from = bale_dense_span(tap->tile, ndim, tile.count, size);
    for (int axis = 0; axis < ndim; axis++)
        from.strides[axis] *= count[axis] > 1 ? region->step[axis] : 0;
    bale_copy_span(&to, &from, ndim, count, size, false);
    return BALE_OK;
}

static bale_status attach(bale_tap *tap, const bale_supply *supply) {
    if (tap->supply == supply)
        return BALE_OK;
    bale_tap_free(tap);
    tap->supply = supply;
    tap->worker = (bale_worker){supply->job, &supply->program, .values = NULL};
    return bale_worker_init(&tap->worker);
}

/* Goes through what a box has of each tile. */
typedef struct tile_walk {
    bale_tiling tiling;
    bale_tiles all;
    int64_t at[BALE_MAX_DIMS];
    bale_box tile;
} tile_walk;

static void first_tile(tile_walk *walk, const bale_supply *supply, const bale_box *box) {
    plan_tiles(&walk->tiling, supply, box->count);
    bale_tiling_narrow(&walk->tiling, ~0U, box, false);
    for (int axis = 0; axis < walk->tiling.ndim; axis++) {
        walk->at[axis] = walk->all.first[axis] = walk->tiling.of[axis].first;
        walk->all.end[axis] = walk->at[axis] + walk->tiling.of[axis].tiles;
    }
    bale_tiles_box(&walk->tile, &walk->tiling, walk->at, NULL);
}

static bool next_tile(tile_walk *walk) {
    const bool more = bale_next_index(walk->tiling.ndim, walk->at, walk->all.first, walk->all.end);
    bale_tiles_box(&walk->tile, &walk->tiling, walk->at, NULL);
    return more;
}

static bale_status read_region(bale_tap *tap, const bale_supply *supply, const bale_region *region,
                               const bale_span *target) {
    const bale_program *program = &supply->program;
    const int ndim = program->shape.ndim;
    bale_worker *worker = &tap->worker;
    BALE_TRY(attach(tap, supply));
    if (only_source(program)) {
        BALE_TRY(bale_job_check(supply->job, &worker->error));
        return bale_feed_read(worker->feeds, program->sources, supply->job, ndim, region, target,
                              &worker->error);
    }
    const bale_box bounds = bale_region_bounds(ndim, region);
    tile_walk walk;
    first_tile(&walk, supply, &bounds);
    do {
        BALE_TRY(read_tile(tap, walk.tile, region, *target));
    } while (next_tile(&walk));
    return BALE_OK;
}

static bale_status report(bale_status status, const bale_tap *tap, bale_error *error) {
    if (status != BALE_OK && error)
        *error = tap->worker.error;
    return status;
}

bale_status bale_tap_read(bale_tap *tap, const bale_supply *supply, const bale_region *region,
                          const bale_span *target, bale_error *error) {
    return report(read_region(tap, supply, region, target), tap, error);
}

bale_status bale_tap_visit(bale_tap *tap, const bale_supply *supply, const bale_box *box,
                           bale_tile_visitor *visit, void *user, bale_error *error) {
    BALE_TRY(report(attach(tap, supply), tap, error));
    tile_walk walk;
    first_tile(&walk, supply, box);
    do {
        BALE_TRY(report(bale_worker_seek(&tap->worker, &walk.tile), tap, error));
        BALE_TRY(report(visit(user, &tap->worker, &walk.tile), tap, error));
    } while (next_tile(&walk));
    return BALE_OK;
}

bale_status bale_tap_fill(bale_tap *tap, const bale_supply *supply, const bale_box *box, void *data,
                          bale_error *error) {
    const int ndim = supply->program.shape.ndim;
    const bale_region region = bale_box_region(ndim, box);
    const bale_span target = bale_dense_span(data, ndim, box->count, supply->program.dtype->size);
    return bale_tap_read(tap, supply, &region, &target, error);
}

bale_status bale_tap_line(bale_tap *tap, const bale_supply *supply, int64_t start, int64_t count,
                          void *data, bale_error *error) {
    return count ? bale_tap_fill(tap, supply, &(bale_box){{start}, {count}}, data, error) : BALE_OK;
}
