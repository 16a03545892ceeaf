#include "ops/linalg/stack.h"

#include "array/layout.h"
#include "base/budget.h"
#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/barrier.h"
#include "ops/linalg/cancellation.h"
#include "ops/linalg/openblas.h"
#include "ops/reshape/shapes.h"
#include "plan/planner.h"

#include <limits.h>

/* A task has as many matrices as take about this much memory. */
#define TASK_BYTES (256 * BALE_KIB)

enum { BUFFERS = 2 + BALE_MOST_FACTORS }; /* a, b and the results */

typedef struct stack_plan {
    const bale_stack_work *work;
    int stacked; /* the number of axes before the last two */
    bale_problem problem;
    int64_t bytes[BUFFERS], matrix_bytes, foreign_bytes;
} stack_plan;

/* Only its builder ever sees it. Its own values are nothing: running it leaves the results. */
typedef struct stack_node {
    bale_array array;
    const stack_plan *plan;
    bale_array **results;
} stack_node;

typedef struct solver {
    bale_blocking blocking;
    const stack_plan *plan;
    bale_array *targets[BALE_MOST_FACTORS];
    bale_array **results;
} solver;

bale_span bale_column_span(void *data, int ndim, const int64_t *count, int item_size) {
    bale_span span = bale_dense_span(data, ndim, count, item_size);
    span.strides[ndim - 2] = item_size;
    span.strides[ndim - 1] = count[ndim - 2] * item_size;
    return span;
}

/* The layers of `box`, and all of the other axes. */
static bale_box layers_of(const bale_extents *shape, int stacked, const bale_box *box) {
    bale_box part = bale_whole_box(shape);
    memcpy(part.start, box->start, (size_t)stacked * sizeof *part.start);
    memcpy(part.count, box->count, (size_t)stacked * sizeof *part.count);
    return part;
}

static bale_status blame(const solver *self, const bale_box *box, int64_t layer,
                         const char *failure, bale_error *error) {
    bale_extents index = {self->plan->stacked};
    bale_unravel(index.length, index.ndim, layer, box->count);
    for (int axis = 0; axis < index.ndim; axis++)
        index.length[axis] += box->start[axis];
    return BALE_FAIL(error, BALE_ERROR_LINALG, "%s%s%s", failure, index.ndim ? " at " : "",
                     index.ndim ? bale_format_shape(&index).text : "");
}

static bale_status put_results(const solver *self, const bale_box *box, uint8_t *const *buffers,
                               bale_error *error) {
    for (int i = 0; i < BALE_MOST_FACTORS; i++) {
        const struct bale_stack_result *result = &self->plan->work->results[i];
        bale_array *target = self->targets[i];
        if (!target)
            continue;
        uint8_t *data = buffers[result->place ? result->place - 'a' : 2 + i];
        const int ndim = target->shape.ndim, size = target->dtype->size;
        const bale_box part = layers_of(&target->shape, self->plan->stacked, box);
        const bale_span span = result->shape.ndim == 2
                                   ? bale_column_span(data, ndim, part.count, size)
                                   : bale_dense_span(data, ndim, part.count, size);
        BALE_TRY(bale_intermediate_put(target, &part, &span, error));
    }
    return BALE_OK;
}

static bale_status solve_task(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *box) {
    const solver *self = (solver *)blocking;
    const int64_t *bytes = self->plan->bytes, count = bale_volume(self->plan->stacked, box->count);
    uint8_t *scratch = local->scratch, *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = bale_carve(&scratch, count * bytes[i]);
    for (int i = 0; i < 2 && bytes[i]; i++) {
        const bale_program *input = &blocking->inputs[i].program;
        const bale_box part = layers_of(&input->shape, self->plan->stacked, box);
        const bale_region region = bale_box_region(input->shape.ndim, &part);
        const bale_span span =
            bale_column_span(buffers[i], input->shape.ndim, part.count, input->dtype->size);
        BALE_TRY(bale_cursor_read(&local->cursors[i], &blocking->inputs[i], &region, &span,
                                  local->error));
    }
    for (int64_t layer = 0; layer < count; layer++) {
        bale_problem problem = self->plan->problem;
        void **places[] = {&problem.a, &problem.b, problem.out, problem.out + 1, problem.out + 2};
        for (int i = 0; i < BUFFERS; i++)
            *places[i] = bytes[i] ? buffers[i] + layer * bytes[i] : NULL;
        problem.room = scratch;
        const char *failure;
        BALE_TRY(bale_run_method(&failure, self->plan->work->method, &problem, blocking->pass.job,
                                 local->error));
        if (failure)
            return blame(self, box, layer, failure, local->error);
    }
    return put_results(self, box, buffers, local->error);
}

static bale_extents result_shape(const bale_stack_work *work, int index) {
    const bale_extents *own = &work->results[index].shape;
    bale_extents shape = work->a->shape;
    memcpy(shape.length + shape.ndim - 2, own->length, 2 * sizeof *own->length);
    shape.ndim += own->ndim - 2;
    return shape;
}

static bale_status solve_all(solver *self, const bale_array *node) {
    bale_job *job = self->blocking.pass.job;
    const stack_plan *made = self->plan;
    const bale_extents *shape = &node->inputs[0]->shape;
    const bale_box whole = bale_whole_box(shape);
    bale_box task = whole;
    for (int i = 0; i < node->input_count; i++) {
        bale_op_input *input = &self->blocking.inputs[i];
        const bale_box all = bale_whole_box(&node->inputs[i]->shape);
        bale_traits traits;
        BALE_TRY(bale_op_input_make(input, job, node->inputs[i], &all));
        bale_op_input_traits(&traits, input, false);
        if (i == 0)
            bale_fit_box(task.count, made->stacked, shape->length, traits.unit,
                         TASK_BYTES / made->matrix_bytes,
                         bale_max(bale_job_room(job) / 2 / made->matrix_bytes, 1));
        const bale_box part = layers_of(&node->inputs[i]->shape, made->stacked, &task);
        BALE_TRY(bale_op_input_arrange(input, part.count));
    }
    for (int i = 0; i < BALE_MOST_FACTORS; i++) {
        const bale_extents own = result_shape(made->work, i);
        if (made->work->results[i].dtype)
            BALE_TRY(bale_plan_result(&self->targets[i], &self->blocking.pass,
                                      made->work->results[i].dtype, &own, NULL, NULL));
    }
    self->blocking.scratch_bytes =
        bale_volume(made->stacked, task.count) * made->matrix_bytes + made->problem.room_size;
    self->blocking.foreign_bytes = made->foreign_bytes;
    self->blocking.pass.most_workers = made->problem.contends;
    return bale_plan_openblas(&self->blocking, sizeof *self, shape->ndim, &whole, task.count);
}

static bale_status run(bale_blocking *blocking) {
    const solver *self = (solver *)blocking;
    for (int i = 0; i < BALE_MOST_FACTORS; i++)
        self->results[i] = self->targets[i] ? bale_retain(self->targets[i]) : NULL;
    return bale_pass_run(&blocking->pass);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *array,
                        const bale_box *needed) {
    const stack_node *node = (stack_node *)array;
    solver self = {{{.job = job, .name = "factor", .weight = 100}, .visit = solve_task, .run = run},
                   node->plan,
                   .results = node->results};
    bale_status status =
        bale_plan_result(result, &self.blocking.pass, array->dtype, &array->shape, needed, NULL);
    if (status == BALE_OK)
        status = solve_all(&self, array);
    for (int i = 0; i < BALE_MOST_FACTORS; i++)
        bale_release(self.targets[i]);
    return bale_blocking_end(&self.blocking, status);
}

static const bale_kind stack_kind = {"lazy", .operation = &(const bale_operation){NULL, plan}};

/* Gives the bytes that one matrix needs. */
static int64_t make_plan(bale_builder *in, stack_plan *self, const bale_stack_work *work) {
    const int stacked = work->a->shape.ndim - 2, size = work->a->dtype->size;
    const int64_t m = work->a->shape.length[stacked], n = work->a->shape.length[stacked + 1];
    *self = (stack_plan){work,
                         stacked,
                         {size == 16, (int)m, (int)n, (int)work->k, work->option},
                         .bytes = {m * n * size, work->b ? m * work->k * size : 0}};
    for (int i = 0; i < BALE_MOST_FACTORS; i++) {
        const struct bale_stack_result *result = &work->results[i];
        if (result->dtype && !result->place)
            self->bytes[2 + i] = bale_size_mul(
                bale_volume(result->shape.ndim, result->shape.length), result->dtype->size);
    }
    for (int i = 0; i < BUFFERS; i++)
        self->matrix_bytes = bale_size_add(self->matrix_bytes, self->bytes[i]);
    if (self->matrix_bytes > bale_build_budget(in))
        return self->matrix_bytes;
    if (bale_max(bale_max(m, n), work->k) > INT_MAX / 16)
        return INT64_MAX;
    self->foreign_bytes = bale_openblas_allowance(bale_max(n, work->k), m, bale_min(m, n), size);
    (void)BALE_STEP(in, bale_problem_measure(&self->problem, work->method, in->error));
    return self->matrix_bytes + self->problem.room_size + self->foreign_bytes;
}

static int64_t allowed_bytes(const bale_builder *in) {
    return bale_budget_share(bale_build_budget(in), BALE_SHARE_PASSES);
}

bool bale_stack_fits(bale_builder *in, const bale_stack_work *work) {
    stack_plan made;
    return bale_array_size(work->a) == 0 || make_plan(in, &made, work) <= allowed_bytes(in);
}

bale_array *bale_build_identity(bale_builder *in, const bale_dtype *dtype,
                                const bale_extents *shape) {
    const int64_t *lengths = shape->length + shape->ndim - 2;
    bale_array *ones = BALE_WITH(in, equal, bale_build_diagonals(in, lengths[0], lengths[1]), 0);
    return bale_build_broadcast(in, bale_build_cast(in, ones, dtype), shape);
}

static bale_array *empty_result(bale_builder *in, const bale_stack_work *work, int index) {
    const struct bale_stack_result *result = &work->results[index];
    const bale_extents shape = result_shape(work, index);
    return result->empty && result->shape.ndim == 2
               ? bale_build_identity(in, result->dtype, &shape)
               : bale_build_full(in, result->dtype, &shape, bale_int(result->empty));
}

static void compute(bale_builder *in, bale_array **results, const bale_stack_work *work) {
    stack_plan made;
    const int64_t bytes = make_plan(in, &made, work);
    if (bytes > allowed_bytes(in))
        BALE_REFUSE(in, BALE_ERROR_MEMORY,
                    "LAPACK needs all of a %lld by %lld matrix in memory, which takes at least "
                    "%lld bytes, and the memory budget leaves it %lld; raise the budget",
                    (long long)work->a->shape.length[made.stacked],
                    (long long)work->a->shape.length[made.stacked + 1], (long long)bytes,
                    (long long)allowed_bytes(in));
    bale_array *inputs[] = {work->a, work->b};
    stack_node *node = bale_build_node(in, &stack_kind, sizeof *node, BALE_BOOL, &(bale_extents){0},
                                       inputs, work->b ? 2 : 1);
    if (!node)
        return;
    node->plan = &made;
    node->results = results;
    bale_build_stage(in, &node->array);
    node->plan = NULL;
}

void bale_build_stack_results(bale_builder *in, bale_array **results, const bale_stack_work *work) {
    const bool empty = !bale_build_ok(in) || bale_array_size(work->a) == 0 ||
                       (work->b && bale_array_size(work->b) == 0);
    bale_array *made[BALE_MOST_FACTORS] = {0};
    if (!empty)
        compute(in, made, work);
    for (int i = 0; i < BALE_MOST_FACTORS; i++) {
        if (!work->results[i].dtype)
            results[i] = NULL;
        else if (!bale_build_ok(in))
            results[i] = bale_build_nothing(in);
        else if (empty)
            results[i] = empty_result(in, work, i);
        else {
            results[i] = BALE_MAKE(in, (in->next = made[i], BALE_OK));
            continue;
        }
        bale_release(made[i]);
    }
}
