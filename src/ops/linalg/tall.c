#include "ops/linalg/tall.h"

#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/barrier.h"
#include "ops/linalg/cancellation.h"
#include "ops/linalg/openblas.h"
#include "ops/linalg/plan.h"
#include "ops/linalg/product.h"
#include "ops/linalg/stack.h"
#include "ops/linalg/totals.h"
#include "plan/planner.h"

/* A panel has about this many elements, or this many times the rows of its R. */
#define PANEL_ITEMS (64 * BALE_KIB)
enum { LOWERING = 32, WORTH_PANELS = 4 };

/* With one input it gives each panel's R; with two, its Q times its rows of the second. */
typedef struct panels_node {
    bale_array array;
    int64_t height;
} panels_node;

typedef struct factoring {
    bale_blocking blocking;
    const panels_node *node;
    bale_array *target;
    bale_box needed;
    bale_problem problem; /* of a whole panel */
    bool narrows;         /* the target has single precision */
} factoring;

/* The rows of the lower matrix that stand for some whole panels. */
static void lower_rows(bale_box *box, int row, int64_t height, int64_t width) {
    box->start[row] = box->start[row] / height * width;
    box->count[row] = box->count[row] / height * width + bale_min(box->count[row] % height, width);
}

static void needs(bale_box *part, const bale_array *array, int index, const bale_box *box) {
    const int row = array->shape.ndim - 2;
    const int64_t height = ((const panels_node *)array)->height;
    const int64_t *lengths = array->inputs[0]->shape.length;
    if (array->input_count == 1)
        return;
    *part = *box;
    part->start[row] -= box->start[row] % height;
    part->count[row] =
        bale_min(bale_round_up(box->start[row] + box->count[row], height), lengths[row]) -
        part->start[row];
    if (index == 0)
        bale_whole_axes(part, &array->inputs[0]->shape, bale_axis_set(row + 1));
    else
        lower_rows(part, row, height, lengths[row + 1]);
}

static bale_status read_columns(factoring *self, bale_worker_state *local, int index,
                                const bale_box *box, void *data) {
    const bale_op_input *input = &self->blocking.inputs[index];
    const int ndim = input->program.shape.ndim;
    const bale_region region = bale_box_region(ndim, box);
    const bale_span span = bale_column_span(data, ndim, box->count, input->program.dtype->size);
    return bale_cursor_read(&local->cursors[index], input, &region, &span, local->error);
}

/* Writes what is needed of a box of the target. */
static bale_status put(const factoring *self, bale_box box, void *data, bale_error *error) {
    const int ndim = self->target->shape.ndim, row = ndim - 2;
    if (self->narrows)
        bale_totals_round(data, self->target->dtype, bale_volume(ndim, box.count));
    bale_span span = bale_column_span(data, ndim, box.count, self->target->dtype->size);
    const int64_t first = bale_max(box.start[row], self->needed.start[row]);
    const int64_t end = bale_min(box.start[row] + box.count[row],
                                 self->needed.start[row] + self->needed.count[row]);
    span.data += (first - box.start[row]) * span.strides[row];
    box.start[row] = first;
    box.count[row] = end - first;
    return bale_intermediate_put(self->target, &box, &span, error);
}

static bale_status factor_panel(bale_blocking *blocking, bale_worker_state *local,
                                const bale_box *panel) {
    factoring *self = (factoring *)blocking;
    bale_problem problem = self->problem;
    const int row = self->target->shape.ndim - 2;
    const int64_t size = problem.is_complex ? 16 : 8;
    uint8_t *scratch = local->scratch;
    problem.a = bale_carve(&scratch, size * problem.m * problem.n);
    problem.room = bale_carve(&scratch, problem.room_size);
    problem.b = bale_carve(&scratch, size * problem.n * problem.k);
    problem.out[problem.k == 0] = scratch;
    problem.m = (int)panel->count[row];

    bale_box out = *panel;
    out.start[row + 1] = self->needed.start[row + 1];
    out.count[row + 1] = self->needed.count[row + 1];
    bale_box lower = out;
    lower_rows(&lower, row, self->node->height, problem.n);
    BALE_TRY(read_columns(self, local, 0, panel, problem.a));
    if (problem.k)
        BALE_TRY(read_columns(self, local, 1, &lower, problem.b));
    BALE_TRY(bale_run_method(&(const char *){0}, bale_qr_method, &problem, blocking->pass.job,
                             local->error));
    return put(self, problem.k ? out : lower, scratch, local->error);
}

static bale_status factor_all(bale_array **result, factoring *self, bale_array *node) {
    bale_job *job = self->blocking.pass.job;
    const int ndim = node->shape.ndim, size = node->inputs[0]->dtype->size;
    const int64_t m = self->node->height, n = node->inputs[0]->shape.length[ndim - 1];
    const int64_t k = node->input_count > 1 ? self->needed.count[ndim - 1] : 0;
    self->problem = (bale_problem){size == 16, (int)m, (int)n, (int)k};
    self->narrows = node->dtype->size < size;
    BALE_TRY(bale_problem_measure(&self->problem, bale_qr_method, job->error));
    int64_t panel[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        panel[axis] = axis < ndim - 2 ? 1 : n;
    bale_box part;
    for (int i = node->input_count - 1; i >= 0; i--) {
        panel[ndim - 2] = i ? n : m;
        bale_input_needs(&part, node, i, &self->needed);
        BALE_TRY(bale_op_input_make(&self->blocking.inputs[i], job, node->inputs[i], &part));
        BALE_TRY(bale_op_input_arrange(&self->blocking.inputs[i], panel));
    }
    BALE_TRY(bale_plan_result(result, &self->blocking.pass, node->dtype, &node->shape,
                              &self->needed, NULL));
    self->target = *result;
    self->blocking.scratch_bytes =
        (m * n + n * k + (k ? m * k : n * n)) * size + self->problem.room_size;
    self->blocking.foreign_bytes = bale_openblas_allowance(n, m, n, size);
    return bale_plan_openblas(&self->blocking, sizeof *self, ndim, &part, panel);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    factoring self = {{{.job = job, .name = "factor", .weight = 16}, .visit = factor_panel},
                      (panels_node *)node,
                      .needed = *needed};
    return bale_blocking_end(&self.blocking, factor_all(result, &self, node));
}

static const bale_kind panels_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

bool bale_tall_plan(bale_builder *in, bale_tall *tall, bale_array *matrices, bool gains) {
    if (!bale_build_ok(in) || bale_array_size(matrices) == 0)
        return false;
    const int64_t *lengths = matrices->shape.length + matrices->shape.ndim - 2, n = lengths[1];
    bale_settings settings;
    bale_context_settings(&settings, in->context);
    const int64_t best = bale_max(PANEL_ITEMS / n, LOWERING * n);
    int64_t most = bale_product_room(&settings) / 4 / matrices->dtype->size / n;
    if (most < 2 * n) { /* then as large as one worker can have it */
        settings.threads = 1;
        most = bale_product_room(&settings) / 4 / matrices->dtype->size / n;
    }
    *tall = (bale_tall){matrices, bale_min(bale_min(best, most), INT32_MAX / 16 / n)};
    return tall->height >= 2 * n && lengths[0] > (gains ? WORTH_PANELS * best : tall->height);
}

static bale_array *panels(bale_builder *in, const bale_tall *tall, bale_array *right,
                          const bale_dtype *dtype, const bale_extents *shape) {
    panels_node *self = bale_build_node(in, &panels_kind, sizeof *self, dtype, shape,
                                        (bale_array *[]){tall->matrices, right}, right ? 2 : 1);
    if (!self)
        return bale_build_nothing(in);
    self->height = tall->height;
    return &self->array;
}

/* Where a panel's columns depend on each other, its Q changes with the last bit of an element. And
 * the last bits of a product of floats change with its tiles. */
static bool may_vary(bale_builder *in, bale_array *array) {
    bale_schedule schedule = {0};
    bool varies = false;
    if (BALE_STEP(in, bale_schedule_make(&schedule, NULL, &array, 1, INT64_MAX, in->error))) {
        for (int64_t at = 0; at < schedule.count; at++) {
            const bale_kind *kind = schedule.steps[at].node->kind;
            varies |=
                kind == &bale_product_kind || kind == &bale_matvec_kind || kind == &panels_kind;
        }
    }
    bale_schedule_free(&schedule);
    return varies;
}

bale_array *bale_build_lowered(bale_builder *in, bale_tall *tall, bool repeats) {
    if (repeats && may_vary(in, tall->matrices))
        tall->matrices = bale_build_keep(in, tall->matrices);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_extents shape = tall->matrices->shape;
    bale_box box = bale_whole_box(&shape);
    lower_rows(&box, shape.ndim - 2, tall->height, shape.length[shape.ndim - 1]);
    shape.length[shape.ndim - 2] = box.count[shape.ndim - 2];
    bale_array *lower = panels(in, tall, NULL, tall->matrices->dtype, &shape);
    return repeats ? bale_build_keep(in, lower) : bale_build_stage(in, lower);
}

bale_array *bale_build_tall_product(bale_builder *in, const bale_tall *tall, bale_array *right,
                                    const bale_dtype *dtype) {
    return panels(in, tall, right, dtype, &tall->matrices->shape);
}
