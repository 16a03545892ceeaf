/* Running sums, products and last values. A task goes along the whole axis, in the order that NumPy
 * does. */
#include "base/util.h"
#include "graph/convert.h"
#include "kernel/windows.h"
#include "ops/sort/order.h"
#include "plan/blocking.h"
#include "plan/planner.h"

typedef struct scan {
    bale_array array;
    int axis;
    bale_statistic statistic;
    bool fills; /* in place of a statistic, it keeps the last element that is not NaN */
} scan;

typedef struct scanner {
    bale_blocking blocking;
    const scan *node;
    bale_array *target;
    int64_t step[BALE_MAX_DIMS];
} scanner;

static int64_t carry_size(const bale_array *node) { return bale_max(node->dtype->size, 8); }

static bale_status scan_task(bale_blocking *blocking, bale_worker_state *local,
                             const bale_box *task) {
    const scanner *self = (scanner *)blocking;
    const bale_array *node = &self->node->array;
    const int axis = self->node->axis, ndim = node->shape.ndim;
    const int64_t outer = bale_volume(axis, task->count),
                  inner = bale_volume(ndim - axis - 1, task->count + axis + 1);
    const bale_kernels *kernels = blocking->pass.job->kernels;
    bale_scan *const kernel = self->node->fills
                                  ? kernels->windows[node->dtype->type]->fill
                                  : kernels->scan[self->node->statistic][node->dtype->type];
    uint8_t *data = local->scratch;
    uint8_t *carry = bale_carve(&data, outer * inner * carry_size(node));
    bale_box box = *task;
    for (; box.start[axis] < task->count[axis]; box.start[axis] += box.count[axis]) {
        const int64_t rows = box.count[axis] =
            bale_min(self->step[axis], task->count[axis] - box.start[axis]);
        BALE_TRY(bale_cursor_fill(local->cursors, blocking->inputs, &box, data, local->error));
        for (int64_t i = 0; i < outer; i++)
            kernel(data + i * rows * inner * node->dtype->size,
                   carry + i * inner * carry_size(node), (size_t)rows, (size_t)inner,
                   box.start[axis] == 0);
        BALE_TRY(self->target->kind->write(self->target, &box, data, local->error));
        bale_job_advance(blocking->pass.job, outer * rows * inner);
    }
    return BALE_OK;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)index;
    const int axis = ((const scan *)node)->axis;
    *part = *box;
    part->count[axis] += part->start[axis];
    part->start[axis] = 0;
}

static bale_status scan_all(bale_array **result, scanner *self, const bale_box *part) {
    const bale_array *node = &self->node->array;
    const int axis = self->node->axis, ndim = node->shape.ndim;
    BALE_TRY(
        bale_op_input_make(self->blocking.inputs, self->blocking.pass.job, node->inputs[0], part));
    BALE_TRY(bale_op_input_step(self->step, self->blocking.inputs, part->count));
    BALE_TRY(bale_plan_result(result, &self->blocking.pass, node->dtype, &node->shape, part,
                              self->step));
    self->target = *result;
    const int64_t items = bale_volume(ndim, self->step);
    self->blocking.scratch_bytes =
        items * node->dtype->size + items / self->step[axis] * carry_size(node);
    int64_t task[BALE_MAX_DIMS];
    memcpy(task, self->step, sizeof task);
    task[axis] = part->count[axis];
    return bale_plan_blocking(&self->blocking, sizeof *self, ndim, part, task);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    scanner self = {{{.job = job, .name = "scan", .paces = true, .weight = 2}, .visit = scan_task},
                    .node = (scan *)node};
    bale_box part;
    needs(&part, node, 0, needed);
    return bale_blocking_end(&self.blocking, scan_all(result, &self, &part));
}

static const bale_kind scan_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

static bale_array *new_scan(bale_builder *in, bale_array *array, int axis, bale_statistic statistic,
                            bool fills) {
    if (bale_array_size(array) == 0)
        return array;
    scan *self =
        bale_build_node(in, &scan_kind, sizeof *self, array->dtype, &array->shape, &array, 1);
    if (!self)
        return bale_build_nothing(in);
    self->axis = axis;
    self->statistic = statistic;
    self->fills = fills;
    self->array.layout = array->layout;
    return &self->array;
}

bale_array *bale_build_cumulative(bale_builder *in, bale_statistic statistic, bale_array *array,
                                  int axis) {
    const bale_dtype *dtype = array->dtype;
    if (bale_working_dtype(dtype) != dtype)
        return bale_build_cast(
            in, bale_build_cumulative(in, statistic, bale_build_working(in, array), axis), dtype);
    if (!bale_kernels_for(BALE_ISA_SCALAR)->scan[statistic][dtype->type] || dtype->kind == 'M')
        return bale_build_unsupported(in, dtype);
    return new_scan(in, array, axis, statistic, false);
}

bale_array *bale_build_running_last(bale_builder *in, bale_array *array, int axis) {
    return new_scan(in, array, axis, BALE_STATISTIC_SUM, true);
}
