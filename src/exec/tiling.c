#include "exec/tiling.h"

#include "base/util.h"

typedef struct bale_tiling_axis axis_grid;

static int64_t tile_at(const axis_grid *grid, int64_t index) {
    const int64_t at = grid->origin + index * grid->step;
    return at / grid->chunk * grid->per_chunk + at % grid->chunk / grid->block;
}

static int64_t tile_start(const axis_grid *grid, int64_t tile) {
    const int64_t at = tile / grid->per_chunk * grid->chunk + tile % grid->per_chunk * grid->block;
    return bale_clamp(bale_ceil_div(bale_max(at - grid->origin, 0), grid->step), grid->low,
                      grid->length);
}

static axis_grid make_grid(int64_t length, int64_t chunk, int64_t block, int64_t origin,
                           int64_t step) {
    axis_grid grid = {0, length, chunk, block, bale_ceil_div(chunk, block), origin, step,
                      0, 0,      1,     1};
    grid.first = tile_at(&grid, 0);
    grid.tiles = tile_at(&grid, length - 1) + 1 - grid.first;
    return grid;
}

void bale_tiling_of_layout(bale_tiling *tiling, const bale_region *region,
                           const bale_layout *layout) {
    tiling->ndim = layout->ndim;
    tiling->minor = 0;
    for (int axis = 0; axis < layout->ndim; axis++) {
        axis_grid *grid = &tiling->of[axis];
        *grid = make_grid(region->count[axis], layout->chunk[axis], layout->block[axis],
                          region->start[axis], region->step[axis]);
        grid->tiles = bale_round_up(grid->tiles + grid->first % grid->per_chunk, grid->per_chunk);
        grid->first -= grid->first % grid->per_chunk;
        grid->task = grid->granule = grid->per_chunk;
    }
}

struct bale_map_axis bale_source_axis(const bale_source *source, int axis) {
    const struct bale_map_axis of = source->map.of[axis];
    const bale_grid *grid = source->traits.grid;
    return grid ? (struct bale_map_axis){of.axis, grid->origin[axis] + of.start * grid->step[axis],
                                         of.step * grid->step[axis]}
                : of;
}

static const int64_t *chunks_of(const bale_source *source) {
    return source->traits.grid ? source->traits.grid->chunk : source->array->layout->chunk;
}

/* False if the source does not cover the pass, or its blocks would make poor tiles. On a server
 * none do, since each is a request that can wait beside the others. */
static bool follow_source(bale_tiling *tiling, const bale_source *source, const bale_extents *shape,
                          bool slabs) {
    if (!source->traits.chunked)
        return false;
    for (int axis = 0; axis < shape->ndim; axis++)
        tiling->of[axis] = make_grid(1, 1, 1, 0, 1);
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = bale_source_axis(source, axis);
        if (of.step == 1)
            tiling->of[of.axis] = make_grid(shape->length[of.axis], chunks_of(source)[axis],
                                            source->traits.unit[axis], of.start, 1);
    }
    int64_t items = 1, size = 1, stretch = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        const axis_grid *grid = &tiling->of[axis];
        if (grid->length != shape->length[axis])
            return false;
        const int64_t side = bale_min(grid->block, grid->length);
        stretch *= stretch == size ? side : 1;
        items *= side;
        size *= grid->length;
    }
    return source->traits.remote || (slabs ? stretch / 4 : items) >= bale_min(size / 4, BALE_RUN);
}

static const bale_source *follow(bale_tiling *tiling, const bale_program *program, bool slabs) {
    tiling->ndim = program->shape.ndim;
    tiling->minor = 0;
    for (int i = 0; i < program->source_count; i++)
        if (follow_source(tiling, &program->sources[i], &program->shape, slabs))
            return &program->sources[i];
    return NULL;
}

bool bale_tiling_follow(bale_tiling *tiling, const bale_program *program, bool slabs) {
    return follow(tiling, program, slabs) != NULL;
}

/* One that cannot be followed as it is may be once it is flipped. */
bool bale_program_grid(bale_grid *grid, const bale_program *program) {
    const int ndim = program->shape.ndim;
    bale_tiling tiling;
    const bale_source *source = follow(&tiling, program, false);
    for (int i = 0; !source && program->sources && i < program->source_count; i++)
        if (program->sources[i].traits.chunked &&
            bale_volume_on(ndim, program->shape.length, ~bale_map_axes(&program->sources[i].map)) ==
                1)
            source = &program->sources[i];
    for (int axis = 0; axis < ndim; axis++) {
        grid->chunk[axis] = grid->block[axis] = grid->step[axis] = 1;
        grid->origin[axis] = 0;
    }
    for (int axis = 0; source && axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = bale_source_axis(source, axis);
        if (of.axis == BALE_FIXED)
            continue;
        grid->chunk[of.axis] = chunks_of(source)[axis];
        grid->block[of.axis] = source->traits.unit[axis];
        grid->origin[of.axis] = of.start;
        grid->step[of.axis] = of.step;
    }
    return source;
}

void bale_tiling_of_grid(bale_tiling *tiling, const bale_extents *shape, const int64_t *chunk,
                         const int64_t *block) {
    tiling->ndim = shape->ndim;
    tiling->minor = 0;
    for (int axis = 0; axis < shape->ndim; axis++)
        tiling->of[axis] = make_grid(shape->length[axis], chunk[axis], block[axis], 0, 1);
}

void bale_tiling_halve(bale_tiling *tiling, int axis) {
    const axis_grid grid = tiling->of[axis];
    tiling->of[axis] =
        make_grid(grid.length, grid.chunk, bale_ceil_div(bale_min(grid.block, grid.length), 2),
                  grid.origin, grid.step);
}

void bale_tiling_regular(bale_tiling *tiling, const bale_extents *shape, const int64_t *tile) {
    bale_tiling_of_grid(tiling, shape, shape->length, tile);
}

void bale_source_unit(int64_t *unit, const bale_source *source, bool fine) {
    const bale_traits *traits = &source->traits;
    bale_slab(unit, (int)source->map.ndim, traits->unit,
              fine && traits->grain ? traits->grain : INT64_MAX);
}

static int64_t unit_in_pass(int64_t *unit, const bale_source *source, const bale_extents *shape,
                            bool fine) {
    int64_t own[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++)
        unit[axis] = 1;
    if (source)
        bale_source_unit(own, source, fine);
    for (int axis = 0; source && axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = source->map.of[axis];
        if (of.axis != BALE_FIXED)
            unit[of.axis] =
                bale_min(bale_ceil_div(own[axis], bale_abs(of.step)), shape->length[of.axis]);
    }
    return bale_volume(shape->ndim, unit);
}

const bale_source *bale_main_source(const bale_program *program) {
    bale_tiling tiling;
    const bale_source *best = follow(&tiling, program, false);
    int64_t unit[BALE_MAX_DIMS], most = best ? INT64_MAX : 0;
    for (int i = 0; i < program->source_count && most < INT64_MAX; i++) {
        const int64_t items = unit_in_pass(unit, &program->sources[i], &program->shape, false);
        best = items > most ? &program->sources[i] : best;
        most = bale_max(most, items);
    }
    return best;
}

void bale_program_unit(int64_t *unit, const bale_program *program, bool fine) {
    unit_in_pass(unit, bale_main_source(program), &program->shape, fine);
}

void bale_tiling_narrow(bale_tiling *tiling, bale_axes axes, const bale_box *box, bool whole) {
    for (int axis = 0; axis < tiling->ndim; axis++) {
        axis_grid *grid = &tiling->of[axis];
        if (!bale_has_axis(axes, axis))
            continue;
        const int64_t end = box->start[axis] + box->count[axis];
        grid->first = tile_at(grid, box->start[axis]);
        grid->tiles = tile_at(grid, end - 1) + 1 - grid->first;
        grid->low = whole ? tile_start(grid, grid->first) : box->start[axis];
        grid->length = whole ? tile_start(grid, grid->first + grid->tiles) : end;
    }
}

bale_box bale_tiling_part(const bale_tiling *tiling) {
    bale_box box = {{0}};
    for (int axis = 0; axis < tiling->ndim; axis++) {
        box.start[axis] = tiling->of[axis].low;
        box.count[axis] = tiling->of[axis].length - tiling->of[axis].low;
    }
    return box;
}

int64_t bale_tiling_volume(const bale_tiling *tiling) {
    int64_t volume = 1;
    for (int axis = 0; axis < tiling->ndim; axis++)
        volume *= tiling->of[axis].length - tiling->of[axis].low;
    return volume;
}

bool bale_tiling_whole_chunks(bale_tiling *tiling, bale_axes axes) {
    for (int axis = 0; axis < tiling->ndim; axis++) {
        axis_grid *grid = &tiling->of[axis];
        if (!bale_has_axis(axes, axis))
            continue;
        if (grid->first % grid->per_chunk)
            return false;
        grid->granule = grid->per_chunk;
        grid->task = bale_round_up(grid->task, grid->per_chunk);
        grid->tiles = bale_round_up(grid->tiles, grid->per_chunk);
    }
    return true;
}

/* The most elements that `tiles` tiles in a row hold. */
static int64_t extent_of(const axis_grid *grid, int64_t tiles) {
    if (tiles >= grid->tiles)
        return grid->length - grid->low;
    const int64_t rest = tiles % grid->per_chunk;
    return bale_min(
        grid->length - grid->low,
        bale_ceil_div(tiles / grid->per_chunk * grid->chunk + rest * grid->block, grid->step));
}

static int64_t extents_of(int64_t *extents, const bale_tiling *tiling, bale_axes axes, bool task) {
    int64_t volume = 1;
    for (int axis = 0; axis < tiling->ndim; axis++) {
        const int64_t extent = extent_of(&tiling->of[axis], task ? tiling->of[axis].task : 1);
        if (extents)
            extents[axis] = extent;
        volume *= bale_has_axis(axes, axis) ? extent : 1;
    }
    return volume;
}

int64_t bale_tile_extents(int64_t *extents, const bale_tiling *tiling, bale_axes axes) {
    return extents_of(extents, tiling, axes, false);
}

int64_t bale_task_extents(int64_t *extents, const bale_tiling *tiling, bale_axes axes) {
    return extents_of(extents, tiling, axes, true);
}

/* 0 unless the axis has stripes, and a task goes through those once. */
static int64_t stripe_of(const bale_tiling *tiling, int axis) {
    for (int outer = 0; tiling->of[axis].stripe && outer < axis; outer++)
        if (tiling->of[outer].task > 1)
            return 0;
    return tiling->of[axis].stripe;
}

void bale_window_extents(int64_t *extents, const bale_tiling *tiling) {
    for (int axis = 0; axis < tiling->ndim; axis++) {
        const int64_t stripe = stripe_of(tiling, axis);
        extents[axis] = extent_of(&tiling->of[axis], stripe ? stripe : tiling->of[axis].task);
    }
}

int64_t bale_task_count(const bale_tiling *tiling, bale_axes axes) {
    int64_t count = 1;
    for (int axis = 0; axis < tiling->ndim; axis++)
        if (bale_has_axis(axes, axis))
            count *= bale_ceil_div(tiling->of[axis].tiles, tiling->of[axis].task);
    return count;
}

void bale_task_tiles(bale_tiles *tiles, const bale_tiling *tiling, int64_t task) {
    for (int minor = 1; minor >= 0; minor--) {
        for (int axis = tiling->ndim - 1; axis >= 0; axis--) {
            if (bale_has_axis(tiling->minor, axis) != minor)
                continue;
            const axis_grid *grid = &tiling->of[axis];
            const int64_t count = bale_ceil_div(grid->tiles, grid->task);
            tiles->first[axis] = grid->first + task % count * grid->task;
            tiles->end[axis] = bale_min(tiles->first[axis] + grid->task, grid->first + grid->tiles);
            task /= count;
        }
    }
}

void bale_window_tiles(bale_tiles *tiles, const bale_tiling *tiling, const bale_tiles *task,
                       const int64_t *at) {
    for (int axis = 0; axis < tiling->ndim; axis++) {
        const int64_t stripe = stripe_of(tiling, axis),
                      first = stripe ? at[axis] / stripe * stripe : 0;
        tiles->first[axis] = bale_max(task->first[axis], first);
        tiles->end[axis] = stripe ? bale_min(task->end[axis], first + stripe) : task->end[axis];
    }
}

void bale_tiles_box(bale_box *box, const bale_tiling *tiling, const int64_t *first,
                    const int64_t *end) {
    for (int axis = 0; axis < tiling->ndim; axis++) {
        box->start[axis] = tile_start(&tiling->of[axis], first[axis]);
        box->count[axis] =
            tile_start(&tiling->of[axis], end ? end[axis] : first[axis] + 1) - box->start[axis];
    }
}
