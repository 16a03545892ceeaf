/* Scans: running sums, last values, or the running results of any binary operation. A task goes
 * along the whole axis, in the order that NumPy does.
 *
 * A segmented scan has a second input that marks where each segment ends, and keeps only those
 * layers: the sums of 1 2 3 4 5 with ends at 2 and at 5 are 3 12. */
#include "base/util.h"
#include "graph/convert.h"
#include "kernel/windows.h"
#include "ops/sort/order.h"
#include "plan/blocking.h"
#include "plan/planner.h"

typedef struct scan {
    bale_array array;
    int axis;
    bale_op op;
    bool fills; /* in place of an operation, it keeps the last element that is not NaN */
} scan;

typedef struct scanner {
    bale_blocking blocking;
    const scan *node;
    bale_array *target;
    int64_t step[BALE_MAX_DIMS];
} scanner;

static int64_t carry_size(const bale_array *node) { return bale_max(node->dtype->size, 8); }

static bool is_segmented(const bale_array *node) { return node->input_count > 1; }

bool bale_op_commutes(bale_op op) {
    static const bale_op all[] = {
        BALE_OP_add,         BALE_OP_multiply,    BALE_OP_minimum,     BALE_OP_maximum,
        BALE_OP_fmin,        BALE_OP_fmax,        BALE_OP_logical_and, BALE_OP_logical_or,
        BALE_OP_logical_xor, BALE_OP_bitwise_and, BALE_OP_bitwise_or,  BALE_OP_bitwise_xor,
        BALE_OP_gcd,         BALE_OP_hypot,       BALE_OP_logaddexp,   BALE_OP_logaddexp2};
    for (int i = 0; i < BALE_COUNT(all); i++)
        if (all[i] == op)
            return true;
    return false;
}

/* Null where the operation has no kernel for scans. */
static bale_scan *kernel_of(const bale_kernels *kernels, const scan *node) {
    static const bale_op ops[] = {[BALE_STATISTIC_SUM] = BALE_OP_add,
                                  [BALE_STATISTIC_PROD] = BALE_OP_multiply,
                                  [BALE_STATISTIC_MIN] = BALE_OP_minimum,
                                  [BALE_STATISTIC_MAX] = BALE_OP_maximum};
    const bale_type type = node->array.dtype->type;
    if (node->fills)
        return kernels->windows[type]->fill;
    for (int statistic = 0; statistic < BALE_COUNT(ops); statistic++)
        if (ops[statistic] == node->op)
            return kernels->scan[statistic][type];
    return NULL;
}

/* What a task needs to scan a matrix. */
typedef struct lanes {
    bale_scan *kernel;
    bale_loop *loop; /* without a kernel */
    int64_t width, size;
    bool commutes;
} lanes;

/* A scan by an elementwise loop, which takes whole strips. False if that fails. A `first` one may
 * have no carry. */
static bool scan_by_loop(const lanes *self, uint8_t *data, uint8_t *carry, int64_t rows,
                         bool first) {
    enum { ROOM = 4 * BALE_STRIP * BALE_MAX_ITEM };
    _Alignas(64) uint8_t totals[2][ROOM], next[ROOM];
    const int64_t row_bytes = self->width * self->size;
    for (int64_t at = 0; at < row_bytes; at += ROOM) {
        const size_t bytes = (size_t)bale_min(ROOM, row_bytes - at),
                     count = bytes / (size_t)self->size;
        const size_t strips = (size_t)(bale_round_up((int64_t)count, BALE_STRIP) * self->size);
        memset(totals[first], 0, strips);
        memset(next, 0, strips);
        memcpy(totals[first], (first ? data : carry) + at, bytes);
        for (int64_t row = first; row < rows; row++) {
            uint8_t *layer = data + row * row_bytes + at;
            memcpy(next, layer, bytes);
            if (!self->loop(totals[~row & 1],
                            (bale_input[]){{totals[row & 1], BALE_STRIP}, {next, BALE_STRIP}},
                            count))
                return false;
            memcpy(layer, totals[~row & 1], bytes);
        }
        if (carry)
            memcpy(carry + at, totals[rows & 1], bytes);
    }
    return true;
}

static bool scan_rows(const lanes *self, uint8_t *data, uint8_t *carry, int64_t rows, bool first) {
    if (!self->kernel)
        return scan_by_loop(self, data, carry, rows, first);
    self->kernel(data, carry, (size_t)rows, (size_t)self->width, first);
    return true;
}

/* The same where only the last row is wanted. Narrow rows would waste most of each strip, so many
 * are taken for one wide row. That leaves their partial results just before the remaining rows. */
static bool fold_rows(const lanes *self, uint8_t *data, uint8_t *carry, int64_t rows, bool first) {
    const int64_t group = (rows > 64 * BALE_STRIP ? 4 : 1) * BALE_STRIP / self->width;
    if (self->kernel || !self->commutes || group < 2 || rows < 2 * group)
        return scan_rows(self, data, carry, rows, first);
    const lanes wide = {NULL, self->loop, group * self->width, self->size};
    const int64_t done = (rows / group - 1) * group;
    return scan_by_loop(&wide, data, NULL, rows / group, true) &&
           scan_by_loop(self, data + done * self->width * self->size, carry, rows - done, first);
}

/* Moves the last row of each segment that ends here to `*kept`, which it advances. */
static bool scan_segments(uint8_t **kept, const lanes *self, uint8_t *data, uint8_t *carry,
                          int64_t rows, const uint8_t *ends, bool first) {
    const int64_t row_bytes = self->width * self->size;
    for (int64_t start = 0, stop; start < rows; start = stop, first = true) {
        const uint8_t *end = memchr(ends + start, true, (size_t)(rows - start));
        stop = end ? end - ends + 1 : rows;
        if (!fold_rows(self, data + start * row_bytes, carry, stop - start, first))
            return false;
        if (end)
            *kept = (uint8_t *)memmove(*kept, data + (stop - 1) * row_bytes, (size_t)row_bytes) +
                    row_bytes;
    }
    return true;
}

static bale_status scan_task(bale_blocking *blocking, bale_worker_state *local,
                             const bale_box *task) {
    const scanner *self = (scanner *)blocking;
    const bale_array *node = &self->node->array;
    const int axis = self->node->axis, ndim = node->shape.ndim;
    const int64_t outer = bale_volume(axis, task->count),
                  inner = bale_volume(ndim - axis - 1, task->count + axis + 1);
    const bale_kernels *kernels = blocking->pass.job->kernels;
    const bale_op op = self->node->op;
    const lanes each = {kernel_of(kernels, self->node), kernels->op[op][node->dtype->type], inner,
                        node->dtype->size, bale_op_commutes(op)};
    uint8_t *data = local->scratch;
    uint8_t *carries = bale_carve(&data, outer * inner * carry_size(node));
    uint8_t *ends = is_segmented(node) ? bale_carve(&data, self->step[axis]) : NULL;
    bale_box box = *task, out = *task;
    for (bool first = true; box.start[axis] < task->count[axis];
         box.start[axis] += box.count[axis]) {
        const int64_t rows = box.count[axis] =
            bale_min(self->step[axis], task->count[axis] - box.start[axis]);
        BALE_TRY(bale_cursor_fill(local->cursors, blocking->inputs, &box, data, local->error));
        if (ends)
            BALE_TRY(bale_cursor_fill(&local->cursors[1], &blocking->inputs[1],
                                      &(bale_box){{box.start[axis]}, {rows}}, ends, local->error));
        uint8_t *kept = data;
        for (int64_t i = 0; i < outer; i++) {
            uint8_t *matrix = data + i * rows * inner * each.size,
                    *carry = carries + i * inner * carry_size(node);
            if (!(ends ? scan_segments(&kept, &each, matrix, carry, rows, ends, first)
                       : scan_rows(&each, matrix, carry, rows, first)))
                return BALE_FAIL(local->error, BALE_ERROR_VALUE, BALE_NEGATIVE_POWER);
        }
        first = ends && ends[rows - 1];
        out.count[axis] = ends ? (kept - data) / (outer * inner * each.size) : rows;
        if (out.count[axis])
            BALE_TRY(self->target->kind->write(self->target, &out, data, local->error));
        out.start[axis] += out.count[axis];
        bale_job_advance(blocking->pass.job, outer * rows * inner);
    }
    return BALE_OK;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    const int axis = ((const scan *)node)->axis;
    if (index > 0)
        return;
    *part = *box;
    part->count[axis] = is_segmented(node) ? node->inputs[0]->shape.length[axis]
                                           : box->start[axis] + box->count[axis];
    part->start[axis] = 0;
}

static bale_status scan_all(bale_array **result, scanner *self, const bale_box *part) {
    const bale_array *node = &self->node->array;
    const int axis = self->node->axis, ndim = node->shape.ndim;
    bale_job *job = self->blocking.pass.job;
    BALE_TRY(bale_op_input_make(self->blocking.inputs, job, node->inputs[0], part));
    BALE_TRY(bale_op_input_step(self->step, self->blocking.inputs, part->count));
    bale_box written = *part;
    if (is_segmented(node)) {
        const bale_box all = bale_whole_box(&node->inputs[1]->shape);
        BALE_TRY(bale_op_input_make(&self->blocking.inputs[1], job, node->inputs[1], &all));
        BALE_TRY(bale_op_input_arrange(&self->blocking.inputs[1], &self->step[axis]));
        written.count[axis] = node->shape.length[axis];
    }
    int64_t task[BALE_MAX_DIMS];
    memcpy(task, self->step, sizeof task);
    task[axis] = bale_min(task[axis], written.count[axis]);
    BALE_TRY(
        bale_plan_result(result, &self->blocking.pass, node->dtype, &node->shape, &written, task));
    self->target = *result;
    const int64_t items = bale_volume(ndim, self->step);
    self->blocking.scratch_bytes = items * node->dtype->size +
                                   items / self->step[axis] * carry_size(node) +
                                   (is_segmented(node) ? self->step[axis] + BALE_CARVING : 0);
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

static bale_array *new_scan(bale_builder *in, const scan *model, bale_array *array,
                            bale_array *ends, int64_t count) {
    bale_extents shape = array->shape;
    shape.length[model->axis] = ends ? count : shape.length[model->axis];
    if (bale_array_size(array) == 0)
        return ends ? bale_build_full(in, array->dtype, &shape, bale_int(0)) : array;
    scan *self = bale_build_node(in, &scan_kind, sizeof *self, array->dtype, &shape,
                                 (bale_array *[]){array, ends}, ends ? 2 : 1);
    if (!self)
        return bale_build_nothing(in);
    self->axis = model->axis;
    self->op = model->op;
    self->fills = model->fills;
    self->array.layout = ends ? NULL : array->layout;
    return &self->array;
}

static bool can_accumulate(bale_op op, const bale_dtype *dtype) {
    if (!bale_is_time(dtype))
        return bale_is_number(dtype) && bale_kernels_for(BALE_ISA_SCALAR)->op[op][dtype->type];
    if (op == BALE_OP_add || op == BALE_OP_subtract)
        return dtype->kind == 'm';
    return op == BALE_OP_minimum || op == BALE_OP_maximum || op == BALE_OP_fmin ||
           op == BALE_OP_fmax;
}

bale_array *bale_build_accumulate(bale_builder *in, bale_op op, bale_array *array, int axis,
                                  bale_array *ends, int64_t count) {
    const bale_dtype *dtype = array->dtype;
    if (bale_working_dtype(dtype) != dtype)
        return bale_build_cast(
            in, bale_build_accumulate(in, op, bale_build_working(in, array), axis, ends, count),
            dtype);
    if (op == BALE_OP_logical_and || op == BALE_OP_logical_or) /* of bools, and with a kernel */
        op = op == BALE_OP_logical_and ? BALE_OP_minimum : BALE_OP_maximum;
    if (!can_accumulate(op, dtype))
        return bale_build_unsupported(in, dtype);
    return new_scan(in, &(scan){.axis = axis, op}, array, ends, count);
}

bale_array *bale_build_cumulative(bale_builder *in, bale_statistic statistic, bale_array *array,
                                  int axis) {
    return bale_build_accumulate(
        in, statistic == BALE_STATISTIC_SUM ? BALE_OP_add : BALE_OP_multiply, array, axis, NULL, 0);
}

bale_array *bale_build_running_last(bale_builder *in, bale_array *array, int axis) {
    return new_scan(in, &(scan){.axis = axis, .fills = true}, array, NULL, 0);
}
