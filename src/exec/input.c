#include "exec/input.h"

#include "base/memory.h"
#include "exec/pruning.h"
#include "kernel/copy.h"

/* The source of a program that only loads. It is read with no worker in between. */
static const bale_source *only_source(const bale_program *program) {
    return program->instruction_count == 1 ? program->sources : NULL;
}

/* The elements of a tile that follows no blocks. */
static int64_t tile_target(const bale_op_input *input) {
    return bale_fewer_if_wide(
        bale_min(bale_block_target(&input->job->settings), bale_job_batch(input->job)),
        input->program.widest);
}

bool bale_op_input_tiles(bale_tiling *tiling, const bale_op_input *input, const int64_t *extents) {
    const bale_program *program = &input->program;
    if (bale_tiling_follow(tiling, program, false))
        return true;
    int64_t unit[BALE_MAX_DIMS], tile[BALE_MAX_DIMS];
    bale_program_unit(unit, program, false);
    bale_fit_box(tile, program->shape.ndim, extents, unit, tile_target(input),
                 bale_fewer_if_wide(bale_job_room(input->job) / 64, program->widest));
    for (int axis = 0; axis < program->shape.ndim; axis++)
        tile[axis] = tile[axis] < extents[axis] ? tile[axis] : program->shape.length[axis];
    bale_tiling_regular(tiling, &program->shape, tile);
    return false;
}

void bale_op_input_traits(bale_traits *traits, const bale_op_input *input, bool fine) {
    const bale_program *program = &input->program;
    const bale_source *only = only_source(program);
    bale_tiling tiling;
    int64_t tile[BALE_MAX_DIMS];
    *traits = (bale_traits){.chunked = bale_op_input_tiles(&tiling, input, program->shape.length)};
    bale_program_unit(traits->unit, program, fine);
    const int64_t items = bale_tile_extents(tile, &tiling, ~0U);
    traits->scratch =
        only ? only->traits.scratch + bale_register_bytes(program, items)
             : bale_worker_scratch(program, input->job, tile, tile) + items * program->dtype->size;
    /* Tiles are fitted to each box that is read, and can come nearer to the target there. */
    if (!only && !traits->chunked)
        traits->scratch += bale_max(bale_min(tile_target(input), program->elements) - items, 0) *
                           (program->dtype->size + bale_program_item_bytes(program));
    traits->memory = bale_op_input_memory(input);
}

bale_span bale_op_input_memory(const bale_op_input *input) {
    const bale_source *only = only_source(&input->program);
    return only && only->traits.memory.data && !only->traits.swapped
               ? bale_source_span(only, bale_origin)
               : (bale_span){NULL};
}

void bale_cursor_free(bale_cursor *cursor) {
    if (cursor->input)
        bale_worker_free(&cursor->worker);
    bale_free(cursor->tile);
    cursor->input = NULL;
    cursor->tile = NULL;
}

/* Computes the smallest box around the region's elements in a tile, if it has any. */
static bale_status read_tile(bale_cursor *cursor, bale_box tile, const bale_region *region,
                             bale_span to) {
    const int ndim = cursor->input->program.shape.ndim, size = cursor->input->program.dtype->size;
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
    if (items == bale_volume(ndim, count) &&
        bale_is_aligned(to.data, cursor->worker.program->dtype) &&
        bale_is_c_contiguous(ndim, count, to.strides, size))
        return bale_worker_fill(&cursor->worker, &tile, to.data);
    BALE_TRY(bale_renew(&cursor->tile, cursor->input->job->context, items * size, 0,
                        &cursor->worker.error));
    BALE_TRY(bale_worker_fill(&cursor->worker, &tile, cursor->tile));
    bale_span from = bale_dense_span(cursor->tile, ndim, tile.count, size);
    for (int axis = 0; axis < ndim; axis++)
        from.strides[axis] *= count[axis] > 1 ? region->step[axis] : 0;
    bale_copy_span(&to, &from, ndim, count, size, false);
    return BALE_OK;
}

static bale_status attach(bale_cursor *cursor, const bale_op_input *input) {
    if (cursor->input == input)
        return BALE_OK;
    bale_cursor_free(cursor);
    cursor->input = input;
    cursor->worker = (bale_worker){input->job, &input->program, .values = NULL};
    return bale_worker_init(&cursor->worker);
}

/* Goes through what a box has of each tile. */
typedef struct tile_walk {
    bale_tiling tiling;
    bale_tiles all;
    int64_t at[BALE_MAX_DIMS];
    bale_box tile;
} tile_walk;

static void first_tile(tile_walk *walk, const bale_op_input *input, const bale_box *box) {
    bale_op_input_tiles(&walk->tiling, input, box->count);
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

static bale_status read_region(bale_cursor *cursor, const bale_op_input *input,
                               const bale_region *region, const bale_span *target) {
    const bale_program *program = &input->program;
    const int ndim = program->shape.ndim;
    bale_worker *worker = &cursor->worker;
    BALE_TRY(attach(cursor, input));
    if (only_source(program)) {
        BALE_TRY(bale_job_check(input->job, &worker->error));
        return bale_scan_read(worker->scans, program->sources, input->job, ndim, region, target,
                              &worker->error);
    }
    const bale_box bounds = bale_region_bounds(ndim, region);
    tile_walk walk;
    first_tile(&walk, input, &bounds);
    do {
        BALE_TRY(read_tile(cursor, walk.tile, region, *target));
    } while (next_tile(&walk));
    return BALE_OK;
}

static bale_status report(bale_status status, const bale_cursor *cursor, bale_error *error) {
    if (status != BALE_OK && error)
        *error = cursor->worker.error;
    return status;
}

bale_status bale_cursor_read(bale_cursor *cursor, const bale_op_input *input,
                             const bale_region *region, const bale_span *target,
                             bale_error *error) {
    return report(read_region(cursor, input, region, target), cursor, error);
}

bale_status bale_cursor_visit(bale_cursor *cursor, const bale_op_input *input, const bale_box *box,
                              bale_tile_visitor *visit, void *user, bale_error *error) {
    BALE_TRY(report(attach(cursor, input), cursor, error));
    tile_walk walk;
    first_tile(&walk, input, box);
    do {
        BALE_TRY(report(bale_worker_seek(&cursor->worker, &walk.tile), cursor, error));
        BALE_TRY(report(visit(user, &cursor->worker, &walk.tile), cursor, error));
    } while (next_tile(&walk));
    return BALE_OK;
}

bale_status bale_cursor_range(const bale_range **range, bale_cursor *cursor,
                              const bale_op_input *input, const bale_box *box, bale_error *error) {
    BALE_TRY(report(attach(cursor, input), cursor, error));
    return report(bale_worker_range(range, &cursor->worker, box), cursor, error);
}

bale_status bale_cursor_fill(bale_cursor *cursor, const bale_op_input *input, const bale_box *box,
                             void *data, bale_error *error) {
    const int ndim = input->program.shape.ndim;
    const bale_region region = bale_box_region(ndim, box);
    const bale_span target = bale_dense_span(data, ndim, box->count, input->program.dtype->size);
    return bale_cursor_read(cursor, input, &region, &target, error);
}

bale_status bale_cursor_line(bale_cursor *cursor, const bale_op_input *input, int64_t start,
                             int64_t count, void *data, bale_error *error) {
    return count ? bale_cursor_fill(cursor, input, &(bale_box){{start}, {count}}, data, error)
                 : BALE_OK;
}
