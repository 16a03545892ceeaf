/* Rechunking through an intermediate, as the `rechunker` package does it.
 *
 * A reader wants boxes that cross the source's blocks. So one pass reads the source in tasks of
 * whole blocks, grown toward the reader's boxes as far as a worker has room, and writes an
 * intermediate. If that is a file, it is a grid of cells: what a task and a box have in common.
 *
 * From maps to time series, for a shape of (4752, 73, 144):
 *
 *     blocks of the source    (3, 73, 144)
 *     tasks of the copy       (141, 73, 144)     6 MB
 *     cells of the file       (141, 1, 8)        4.5 kB
 *     boxes of the reader     (4752, 1, 8)       34 cells each
 *
 * Each element is decoded once, written once and read once. Where the budget is so small that cells
 * would be tiny, they are made larger than that, and another such copy follows. */
#include "plan/relayout.h"

#include "array/chunked.h"
#include "array/overlay.h"
#include "exec/intermediate.h"
#include "plan/blocking.h"
#include "plan/tasks.h"

#include <math.h>

#define TASK_ITEMS (256 * BALE_KIB)
#define LEAST_CELL_BYTES (4 * BALE_KIB)

enum { MOST_STAGES = 4 };

typedef struct copier {
    bale_blocking blocking;
    bale_array *target;
    bool final; /* each task spans a box, so another copy would be no better */
} copier;

static bale_status copy_box(bale_blocking *blocking, bale_worker_state *local,
                            const bale_box *box) {
    const copier *self = (copier *)blocking;
    const int ndim = self->target->shape.ndim;
    bale_span span = bale_as_intermediate(self->target)->memory;
    if (!span.data) {
        BALE_TRY(
            bale_cursor_fill(local->cursors, blocking->inputs, box, local->scratch, local->error));
        return self->target->kind->write(self->target, box, local->scratch, local->error);
    }
    const bale_region region = bale_box_region(ndim, box);
    span.data += bale_offset(ndim, box->start, span.strides);
    return bale_cursor_read(local->cursors, blocking->inputs, &region, &span, local->error);
}

/* Doubles a task along the axis where it falls shortest of `box`, while it has room. */
static void grow_toward(int64_t *task, int ndim, const int64_t *limit, const int64_t *box,
                        int64_t most) {
    int64_t unit[BALE_MAX_DIMS];
    memcpy(unit, task, sizeof unit);
    for (;;) {
        int best = -1;
        for (int axis = 0; axis < ndim; axis++)
            if (task[axis] < bale_min(box[axis], limit[axis]) &&
                (best < 0 ||
                 (double)box[axis] * (double)task[best] > (double)box[best] * (double)task[axis]))
                best = axis;
        if (best < 0)
            return;
        const int64_t fits =
            most / (bale_volume(ndim, task) / task[best]) / unit[best] * unit[best];
        const int64_t grown = bale_min(bale_min(2 * task[best], fits),
                                       bale_min(bale_round_up(box[best], unit[best]), limit[best]));
        if (grown <= task[best])
            return;
        task[best] = grown;
    }
}

/* A cell is what a writer's task and a reader's box have in common, but no less than a file is good
 * at. Tasks are whole cells. */
static void plan_cells(int64_t *cell, int64_t *task, const bale_array *node, const int64_t *limit,
                       const int64_t *box) {
    const int ndim = node->shape.ndim;
    bale_fit_box(cell, ndim, task, box, LEAST_CELL_BYTES / node->dtype->size, INT64_MAX);
    for (int axis = 0; axis < ndim; axis++) {
        if (task[axis] >= limit[axis])
            continue;
        int64_t parts = bale_ceil_div(task[axis], cell[axis]);
        while (task[axis] % parts && task[axis] / parts > cell[axis] / 2)
            parts++;
        if (task[axis] % parts == 0)
            cell[axis] = task[axis] / parts;
        task[axis] -= task[axis] % cell[axis];
    }
}

static bale_status copy_once(bale_array **copy, copier *self, const bale_array *node,
                             const bale_box *part, const int64_t *box) {
    bale_job *job = self->blocking.pass.job;
    const int ndim = node->shape.ndim, size = node->dtype->size;
    const int64_t items = bale_volume(ndim, part->count);
    const bool fits = bale_plan_fits(job, items * size);
    BALE_TRY(bale_op_input_arrange(self->blocking.inputs, NULL));
    bale_traits traits;
    bale_op_input_traits(&traits, self->blocking.inputs, false);
    /* Tasks take what the readers leave, unless those have to be staged anyway. */
    const int64_t room = bale_job_room(job),
                  left = bale_plan_room(job) - traits.scratch - 64 * BALE_KIB;
    const int64_t most = bale_max((left < room / 16 ? room : bale_min(left, room)) / size, 1);
    int64_t grown[BALE_MAX_DIMS] = {0}, task[BALE_MAX_DIMS], cell[BALE_MAX_DIMS];
    bale_fit_box(grown, ndim, part->count, traits.unit, 1, most);
    if (box && !fits)
        grow_toward(grown, ndim, part->count, box, most);
    bale_fit_box(task, ndim, part->count, grown,
                 bale_clamp(items / 8, 32 * BALE_KIB, bale_min(TASK_ITEMS, most / 4)), most);
    plan_cells(cell, task, node, part->count, box ? box : task);
    self->final = true;
    for (int axis = 0; box && axis < ndim; axis++)
        self->final &= task[axis] >= bale_min(box[axis], part->count[axis]);
    const int64_t task_bytes = bale_volume(ndim, task) * size;
    for (int axis = 0; axis < ndim; axis++) /* one task, wherever the part starts */
        task[axis] = task[axis] < part->count[axis] ? task[axis] : node->shape.length[axis];

    BALE_TRY(bale_plan_result(copy, &self->blocking.pass, node->dtype, &node->shape, part, cell));
    self->target = *copy;
    bale_intermediate *stored = bale_as_intermediate(*copy);
    stored->tiled = self->blocking.pass.reason.stands_in &&
                    bale_program_grid(&stored->tiles, &self->blocking.inputs->program);
    self->blocking.scratch_bytes = stored->spills ? task_bytes : 0;
    self->blocking.pass.name = box ? "rearrange" : "compute";
    self->blocking.pass.weight = bale_program_weight(&self->blocking.inputs->program);
    return bale_plan_blocking(&self->blocking, sizeof *self, ndim, part, task);
}

/* Where the budget is tiny beside the array, one copy gets only part of the way. */
bale_status bale_relayout(bale_array **copy, bale_job *job, bale_array *node, const bale_box *part,
                          const int64_t *box, bale_reason reason) {
    bale_array *latest = NULL;
    bale_status status = BALE_OK;
    for (int stage = 0; status == BALE_OK && stage < (box ? MOST_STAGES : 1); stage++) {
        copier self = {{{.job = job, .reason = reason, .copies = true}, .visit = copy_box}};
        status = bale_op_input_make(self.blocking.inputs, job, latest ? latest : node, part);
        bale_array *former = latest;
        bale_access access = {0};
        if (status == BALE_OK && latest)
            access = bale_op_input_in_boxes(self.blocking.inputs, box);
        if (status == BALE_OK && (!latest || bale_should_store(job, &access)))
            status = copy_once(&latest, &self, node, part, box);
        bale_blocking_end(&self.blocking, status);
        if (latest != former)
            bale_release(former);
        if (latest == former || self.final)
            break;
    }
    if (status == BALE_OK)
        *copy = latest;
    else
        bale_release(latest);
    return status;
}

/* Each box decodes all the blocks that it meets. So a source that is broadcast is decoded again
 * for each box along the axes that it lacks, and with it all that a slice has left out. */
bale_access bale_source_access(const bale_tiling *tiling, const bale_source *source,
                               const int64_t *extents) {
    const bale_axes own = bale_map_axes(&source->map);
    const bale_box part = bale_tiling_part(tiling);
    bale_access access = bale_access_of(bale_volume_on(tiling->ndim, part.count, own),
                                        source->array->dtype->size, 0, 1);
    if (source->traits.memory.data || bale_tiling_volume(tiling) <= BALE_SMALL_READ)
        return access; /* whose blocks stay in the cache */
    double boxes = 1, around = 1;
    for (int axis = 0; axis < tiling->ndim; axis++)
        boxes *=
            bale_has_axis(own, axis) ? 1 : (double)bale_ceil_div(part.count[axis], extents[axis]);
    for (int axis = 0; axis < source->map.ndim; axis++)
        around *= source->map.of[axis].axis == BALE_FIXED ? (double)source->traits.unit[axis] : 1;
    access.cost = bale_reading_cost(source->array);
    access.rough = true;
    access.least *= around;
    access.made = access.least * bale_waste(tiling, source, extents, false);
    /* Boxes that follow each other mostly share a window, so this counts only beyond the pass's own
     * size. */
    access.made += fmax(access.least * (boxes - 1) - (double)bale_tiling_volume(tiling), 0);
    return access;
}

/* Points a source, and those that share its window, at a copy that starts with its margins. */
static void redirect(bale_program *program, int owner, bale_array *copy) {
    const bale_overlap margins = program->sources[owner].overlap;
    for (int i = owner; i < program->source_count; i++) {
        bale_source *source = &program->sources[i];
        if (i - source->overlap.back != owner)
            continue;
        bale_map map;
        bale_map_broadcast(&map, &copy->shape, copy->shape.ndim);
        for (int axis = 0; axis < map.ndim; axis++)
            map.of[axis].start = margins.before[axis] + source->overlap.shift[axis];
        bale_release(source->array);
        bale_source_init(source, bale_retain(copy), &map);
        source->copied = true;
    }
}

bale_status bale_store_source(bale_job *job, bale_program *program, int owner, int64_t *box,
                              bale_reason reason) {
    const bale_source *source = &program->sources[owner];
    const bale_extents *shape = &program->shape;
    bale_box part = program->part;
    const bale_axes axes = bale_map_axes(&source->map);
    bale_box all = bale_whole_box(shape);
    bale_overlap_widen(&all, shape->ndim, &source->overlap);
    bale_extents wide = {shape->ndim};
    bale_map widening = {.ndim = shape->ndim}, map;
    for (int axis = 0; axis < shape->ndim; axis++) {
        widening.of[axis] = (struct bale_map_axis){axis, all.start[axis], 1};
        wide.length[axis] = all.count[axis];
        part.count[axis] += all.count[axis] - shape->length[axis];
        if (!bale_has_axis(axes, axis)) {
            wide.length[axis] = part.count[axis] = box[axis] = 1;
            part.start[axis] = 0;
        }
    }
    bale_map_compose(&map, &source->map, &widening);
    bale_array *view, *copy = NULL;
    BALE_TRY(bale_graph_view(&view, source->array, &wide, &map, job->error));
    const bale_status status = bale_relayout(&copy, job, view, &part, box, reason);
    if (status == BALE_OK)
        redirect(program, owner, copy);
    bale_release(copy);
    bale_release(view);
    return status;
}

/* A reader keeps the block that it decoded last, unless that is pack. So if the tiles of a chunk,
 * which follow each other, lie within one block, they need no window to decode that only once. */
static bool shares_a_block(int64_t *extents, const bale_tiling *tiling, const bale_source *source) {
    const bale_chunked *stored = bale_as_chunked(bale_beneath_overlay(source->array));
    if (!stored || stored->encoding.codec == BALE_CODEC_PACK || source->traits.grain)
        return false;
    bale_window_extents(extents, tiling);
    for (int axis = 0; axis < tiling->ndim; axis++) {
        if (tiling->of[axis].task < tiling->of[axis].per_chunk)
            return false;
        extents[axis] = bale_min(extents[axis], tiling->of[axis].chunk);
    }
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = source->map.of[axis];
        const int64_t unit = source->traits.unit[axis];
        if (of.axis == BALE_FIXED || unit >= source->array->shape.length[axis])
            continue;
        const struct bale_tiling_axis *grid = &tiling->of[of.axis];
        if (of.step != 1 || (of.start - grid->origin) % grid->chunk || unit % grid->chunk ||
            source->overlap.before[of.axis] || source->overlap.after[of.axis])
            return false;
    }
    return true;
}

/* It goes backward, so that a source is passed over before its owner is replaced. */
bale_status bale_relieve_sources(bool *changed, bale_job *job, bale_program *program,
                                 const bale_tiling *tiling, const int64_t *tile) {
    if (bale_tiling_volume(tiling) <= BALE_SMALL_READ)
        return BALE_OK;
    for (int i = program->source_count - 1; i >= 0; i--) {
        bale_source *source = &program->sources[i];
        int64_t box[BALE_MAX_DIMS];
        if (source->windowed)
            bale_window_extents(box, tiling);
        else
            memcpy(box, tile, (size_t)tiling->ndim * sizeof *box);
        int64_t chunk[BALE_MAX_DIMS];
        const bool shares = !source->windowed && shares_a_block(chunk, tiling, source);
        const bale_access access = bale_source_access(tiling, source, shares ? chunk : box);
        source->waste = (float)(access.made / access.least);
        if (source->overlap.back || !bale_should_store(job, &access))
            continue;
        BALE_TRY(bale_store_source(job, program, i, box,
                                   (bale_reason){BALE_CROSSES_BLOCKS, source->waste}));
        *changed = true;
    }
    return BALE_OK;
}
