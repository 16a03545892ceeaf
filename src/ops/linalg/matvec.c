/* A matrix times a vector. The matrix is read once, in its own blocks, and each run is multiplied
 * while it is in the L1 cache. A task is a band of the result; or, where those would be few, one
 * step along the summed axis. */
#include "array/layout.h"
#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/linalg/product.h"
#include "ops/linalg/totals.h"
#include "plan/planner.h"

#define STEP_ITEMS BALE_MIB
#define STEP_SIDE (32 * BALE_KIB)

enum { ENOUGH_BANDS = 16 };

typedef struct streamer {
    bale_summation sum;
    bale_vector_product *kernel;
    int summed, kept;
    int64_t step[2];
} streamer;

/* What one worker has, at the start of its scratch. */
typedef struct station {
    const streamer *self;
    uint8_t *vector, *part, *totals;
    int64_t start, count; /* what it holds of the vector */
    int64_t first;        /* the element of the result that `part` starts with */
} station;

static bale_status multiply_tile(void *user, bale_worker *worker, const bale_box *tile) {
    const station *at = user;
    const streamer *self = at->self;
    const int64_t width = tile->count[1], size = self->sum.target->dtype->size;
    int64_t place[] = {0, 0};
    for (int64_t left = tile->count[0] * width; left > 0; left -= BALE_RUN) {
        int64_t count = bale_min(left, BALE_RUN);
        const void *run = NULL;
        BALE_TRY(bale_worker_next(&run, worker, count, NULL));
        while (count > 0) {
            const int64_t columns = bale_min(count, width - place[1]);
            const int64_t rows = columns < width ? 1 : count / width;
            self->kernel(
                at->part + (tile->start[self->kept] + place[self->kept] - at->first) * size, run,
                at->vector + (tile->start[self->summed] + place[self->summed] - at->start) * size,
                (size_t)rows, (size_t)columns);
            run = (const uint8_t *)run + rows * columns * worker->item_size;
            count -= rows * columns;
            place[1] += columns;
            if (place[1] == width)
                place[0] += rows, place[1] = 0;
        }
    }
    return BALE_OK;
}

static bale_status add_step(station *at, bale_worker_state *local, const bale_box *box) {
    const bale_op_input *inputs = at->self->sum.blocking.inputs;
    const int64_t start = box->start[at->self->summed], count = box->count[at->self->summed];
    if (start != at->start || count != at->count)
        BALE_TRY(bale_cursor_line(&local->cursors[1], &inputs[1], start, count, at->vector,
                                  local->error));
    at->start = start;
    at->count = count;
    return bale_cursor_visit(&local->cursors[0], &inputs[0], box, multiply_tile, at, local->error);
}

static station *station_of(const streamer *self, bale_worker_state *local) {
    const int size = self->sum.target->dtype->size;
    uint8_t *scratch = local->scratch;
    station *at = bale_carve(&scratch, sizeof *at);
    at->self = self;
    at->vector = bale_carve(&scratch, self->step[self->summed] * size);
    at->part = bale_carve(&scratch, self->step[self->kept] * size);
    at->totals = scratch;
    return at;
}

static bale_status visit_step(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *box) {
    const streamer *self = (streamer *)blocking;
    station *at = station_of(self, local);
    at->part = local->slot;
    at->first = self->sum.box.start[0];
    return add_step(at, local, box);
}

static bale_status visit_band(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *band) {
    const streamer *self = (streamer *)blocking;
    const bale_dtype *dtype = self->sum.target->dtype;
    const bale_box out = {{band->start[self->kept]}, {band->count[self->kept]}};
    const int64_t depth = band->count[self->summed], step = self->step[self->summed];
    station *at = station_of(self, local);
    at->first = out.start[0];
    memset(at->totals, 0, (size_t)bale_totals_bytes(dtype, out.count[0]));
    bale_box box = *band;
    for (int64_t done = 0; done < depth; done += step) {
        box.start[self->summed] = done;
        box.count[self->summed] = bale_min(depth - done, step);
        BALE_TRY(add_step(at, local, &box));
        bale_totals_add(at->totals, at->part, dtype, out.count[0]);
    }
    bale_totals_round(at->totals, dtype, out.count[0]);
    return bale_intermediate_put(self->sum.target, &out, &(bale_span){at->totals, {dtype->size}},
                                 local->error);
}

static void plan_step(streamer *self, const bale_box *part) {
    const int64_t most = bale_job_room(self->sum.blocking.pass.job) / 64;
    bale_traits traits;
    int64_t limit[2];
    bale_op_input_traits(&traits, self->sum.blocking.inputs, false);
    for (int axis = 0; axis < 2; axis++) {
        const int64_t unit = traits.unit[axis], side = bale_min(STEP_SIDE, most);
        limit[axis] = bale_min(bale_min(bale_max(side / unit, 1) * unit, most), part->count[axis]);
    }
    bale_fit_box(self->step, 2, limit, traits.unit, STEP_ITEMS, INT64_MAX);
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    const int kept = 1 - ((const bale_matvec *)node)->summed;
    if (index == 0) {
        part->start[kept] = box->start[0];
        part->count[kept] = box->count[0];
    }
}

static bale_status stream(bale_array **result, streamer *self, bale_array *node) {
    bale_blocking *blocking = &self->sum.blocking;
    bale_job *job = blocking->pass.job;
    bale_box parts[2];
    for (int i = 0; i < 2; i++) {
        bale_input_needs(&parts[i], node, i, &self->sum.box);
        BALE_TRY(bale_op_input_make(&blocking->inputs[i], job, node->inputs[i], &parts[i]));
    }
    plan_step(self, parts);
    BALE_TRY(bale_op_input_arrange(&blocking->inputs[0], self->step));
    BALE_TRY(bale_op_input_arrange(&blocking->inputs[1], NULL));
    BALE_TRY(bale_plan_result(result, &self->sum.blocking.pass, node->dtype, &node->shape,
                              &self->sum.box, NULL));
    self->sum.target = *result;

    const int64_t band = self->step[self->kept], length = self->sum.box.count[0];
    const bool splits = self->step[self->summed] < parts[1].count[0] &&
                        length < bale_min(ENOUGH_BANDS * band, bale_job_room(job) / 64);
    const int whole = splits ? self->kept : self->summed;
    int64_t task[] = {self->step[0], self->step[1]};
    task[whole] = node->inputs[0]->shape.length[whole];
    blocking->visit = splits ? visit_step : visit_band;
    blocking->scratch_bytes =
        (self->step[0] + self->step[1]) * node->dtype->size + bale_totals_bytes(node->dtype, band);
    if (splits)
        bale_summation_split(&self->sum);
    return bale_plan_blocking(blocking, sizeof *self, 2, parts, task);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    const int summed = ((bale_matvec *)node)->summed;
    streamer self = {
        {.blocking.pass = {.job = job, .name = "multiply", .weight = 1}, .box = *needed},
        job->kernels->products[node->inputs[0]->dtype->type].with_vector[summed],
        summed,
        1 - summed};
    return bale_blocking_end(&self.sum.blocking, stream(result, &self, node));
}

const bale_kind bale_matvec_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};
