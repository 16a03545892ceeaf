/* A matrix of compressed rows times a dense one. The dense one is read from memory if a copy there
 * pays and fits. Otherwise a gather brings its rows into the order of the entries first. */
#include "graph/convert.h"
#include "ops/index/select.h"
#include "ops/segment/rows.h"
#include "plan/blocking.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/stage.h"

/* A node's inputs. One without indices is gathered: its matrix has a row for each entry. */
enum { VALUES, OFFSETS, MATRIX, INDICES, INPUTS };

/* The most columns and results in a task, the work that it should have, and how many entries ahead
 * their rows are fetched. */
enum { PANEL = 128, MOST_RESULTS = 16384, TASK_WORK = 1 << 18, AHEAD = 96 };

typedef union number {
    double real;
    uint64_t whole;
} number;

typedef struct multiplier {
    bale_blocking blocking;
    bale_array *node;
    bool gathered;
    bale_array *target;
    bale_span memory; /* of the matrix, unless it is gathered */
    int64_t task[2], batch;
} multiplier;

/* Consecutive entries, and where the task's columns of their rows lie. */
typedef struct entries {
    int64_t start, end;
    const number *values;
    const uint32_t *indices; /* scratch has room for AHEAD more, which may be anything */
    uintptr_t matrix, stride;
} entries;

typedef struct work {
    bool ready;
    bale_buffered buffers[INPUTS]; /* but none on the matrix */
    number *sums, *gathered;
    uint32_t in_order[BALE_RUN + AHEAD];
} work;

static work *work_of(const multiplier *self, bale_worker_state *local) {
    uint8_t *scratch = local->scratch;
    work *own = bale_carve(&scratch, sizeof *own);
    if (own->ready)
        return own;
    for (int i = 0; i < self->node->input_count; i++)
        if (i != MATRIX)
            own->buffers[i] = bale_buffered_make(&local->cursors[i], &self->blocking.inputs[i],
                                                 self->node->inputs[i], &scratch);
    for (uint32_t i = 0; i < BALE_RUN; i++)
        own->in_order[i] = i;
    own->sums = bale_carve(&scratch, self->task[0] * self->task[1] * 8);
    own->gathered = (number *)scratch;
    own->ready = true;
    return own;
}

static bale_status hold(entries *held, const multiplier *self, bale_worker_state *local,
                        const bale_box *box, int64_t start, int64_t end) {
    work *own = work_of(self, local);
    bale_buffered *values = &own->buffers[VALUES], *indices = &own->buffers[INDICES];
    BALE_TRY(bale_buffered_cover(values, start, 1, end, local->error));
    const int64_t count =
        bale_min(bale_min(end, values->start + values->count) - start, self->batch);
    *held = (entries){start,
                      start + count,
                      bale_buffered_at(values, start),
                      own->in_order,
                      (uintptr_t)own->gathered,
                      (uintptr_t)box->count[1] * 8};
    if (self->gathered)
        return bale_cursor_fill(&local->cursors[MATRIX], &self->blocking.inputs[MATRIX],
                                &(bale_box){{start, box->start[1]}, {count, box->count[1]}},
                                own->gathered, local->error);
    BALE_TRY(bale_buffered_cover(indices, start, count, end, local->error));
    const uint32_t *all = held->indices = bale_buffered_at(indices, start),
                   length = (uint32_t)self->node->inputs[MATRIX]->shape.length[0];
    held->matrix = (uintptr_t)(self->memory.data + box->start[1] * self->memory.strides[1]);
    held->stride = (uintptr_t)self->memory.strides[0];
    int outside = 0;
    for (int64_t i = 0; i < count; i++)
        outside |= all[i] >= length;
    return outside ? BALE_FAIL(local->error, BALE_ERROR_CORRUPT, "an index of the array is damaged")
                   : BALE_OK;
}

/* Adds the held entries from `first` to just before `end` to the sums of one row. Fetching ahead
 * keeps many misses of the cache under way, also across the ends of rows. */
BALE_INLINE void add_entries(number *restrict sums, entries held, int64_t first, int64_t end,
                             int64_t columns, bool real) {
    for (int64_t i = first - held.start; i < end - held.start; i++) {
        const number value = held.values[i], *restrict row =
                                                 (const number *)(held.matrix +
                                                                  held.indices[i] * held.stride);
        const uintptr_t later =
            held.matrix + held.indices[i + (columns > 1 ? AHEAD / 6 : AHEAD)] * held.stride;
        for (int64_t j = 0; j < columns; j += 8)
            __builtin_prefetch((const void *)(later + 8 * (uint64_t)j), 0, 2);
        for (int64_t j = 0; real && j < columns; j++)
            sums[j].real += value.real * row[j].real;
        for (int64_t j = 0; !real && j < columns; j++)
            sums[j].whole += value.whole * row[j].whole;
    }
}

/* Goes on from `row`, and gives the first row that has more than is held. */
BALE_INLINE int64_t add_rows(number *sums, entries held, const int64_t *offsets, int64_t row,
                             int64_t rows, int64_t columns, bool real) {
    for (int64_t at = held.start; row < rows; at = offsets[++row]) {
        number only = sums[row];
        add_entries(columns == 1 ? &only : sums + row * columns, held, at,
                    bale_min(offsets[row + 1], held.end), columns, real);
        if (columns == 1)
            sums[row] = only;
        if (offsets[row + 1] > held.end)
            break;
    }
    return row;
}

static bale_status multiply(bale_blocking *blocking, bale_worker_state *local,
                            const bale_box *box) {
    const multiplier *self = (multiplier *)blocking;
    work *own = work_of(self, local);
    const int64_t rows = box->count[0], columns = box->count[1];
    const bool real = self->node->dtype->kind == 'f';
    BALE_TRY(bale_buffered_load(&own->buffers[OFFSETS], box->start[0], rows + 1, 0, local->error));
    const int64_t *offsets = bale_buffered_at(&own->buffers[OFFSETS], box->start[0]);
    bool valid = offsets[0] >= 0 && offsets[rows] <= own->buffers[VALUES].length;
    for (int64_t row = 0; row < rows; row++)
        valid &= offsets[row] <= offsets[row + 1];
    if (!valid)
        return BALE_FAIL(local->error, BALE_ERROR_CORRUPT, "an offset of the array is damaged");
    memset(own->sums, 0, (size_t)(rows * columns) * 8);
    entries held = {.end = offsets[0]};
    for (int64_t row = 0; held.end < offsets[rows];) {
        BALE_TRY(hold(&held, self, local, box, held.end, offsets[rows]));
        row = columns == 1 && real /* the usual case gets a loop of its own */
                  ? add_rows(own->sums, held, offsets, row, rows, 1, true)
                  : add_rows(own->sums, held, offsets, row, rows, columns, real);
    }
    return self->target->kind->write(self->target, box, own->sums, local->error);
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)node;
    if (index == MATRIX) {
        part->start[1] = box->start[1];
        part->count[1] = box->count[1];
    }
}

/* Whether the matrix lies in memory, aligned and with each row in one piece. */
static bool find_memory(multiplier *self, const bale_box *part) {
    bale_traits traits;
    bale_op_input_traits(&traits, &self->blocking.inputs[MATRIX], false);
    const bale_span *span = &traits.memory;
    if ((uintptr_t)span->data % 8 == 0 && span->strides[0] % 8 == 0 &&
        (span->strides[1] == 8 || part->count[1] == 1))
        self->memory = *span;
    return self->memory.data;
}

/* Without a copy, each entry may decode all the blocks that its row lies in; and planning the
 * gather takes about as long as starting a pass. */
static bale_access matrix_access(const multiplier *self, const bale_box *part) {
    const bale_op_input *matrix = &self->blocking.inputs[MATRIX];
    bale_traits traits;
    bale_op_input_traits(&traits, matrix, false);
    bale_access access = bale_op_input_access(matrix, 1);
    access.reads = (double)bale_array_size(self->node->inputs[VALUES]);
    access.wanted = access.reads * (double)part->count[1];
    access.made = access.wanted * (double)traits.unit[0] + BALE_NS_PASS / access.cost;
    access.otherwise = BALE_ELSE_NOTHING;
    return access;
}

/* Leaves `memory` empty if the matrix is better gathered. */
static bale_status make_inputs(multiplier *self, const bale_box *needed) {
    bale_array *node = self->node;
    bale_job *job = self->blocking.pass.job;
    bale_op_input *inputs = self->blocking.inputs;
    bale_box part;
    for (int i = 0; i < node->input_count; i++) {
        bale_input_needs(&part, node, i, needed);
        BALE_TRY(bale_op_input_make(&inputs[i], job, node->inputs[i], &part));
        if (i != MATRIX || self->gathered)
            BALE_TRY(bale_op_input_arrange(&inputs[i], NULL));
    }
    bale_input_needs(&part, node, MATRIX, needed);
    if (self->gathered || find_memory(self, &part))
        return BALE_OK;
    const bale_access access = matrix_access(self, &part);
    if (!bale_should_store(job, &access))
        return BALE_OK;
    BALE_TRY(bale_store_program(job, &inputs[MATRIX].program, NULL,
                                (bale_reason){"the entries of a sparse matrix read it at random"}));
    find_memory(self, &part);
    return BALE_OK;
}

static bale_status run(bale_blocking *blocking) {
    multiplier *self = (multiplier *)blocking;
    if (!self->gathered)
        self->memory = bale_op_input_memory(&blocking->inputs[MATRIX]);
    return bale_pass_run(&blocking->pass);
}

static bale_status pass_over_rows(bale_array **result, multiplier *self, const bale_box *needed) {
    const bale_array *node = self->node;
    bale_job *job = self->blocking.pass.job;
    const int64_t columns = self->task[1] = bale_min(node->shape.length[1], PANEL),
                  per_row =
                      bale_ceil_div(bale_array_size(node->inputs[VALUES]), node->shape.length[0]);
    self->task[0] = bale_clamp(TASK_WORK / per_row / columns, 1,
                               bale_min(MOST_RESULTS, bale_job_batch(job)) / columns);
    self->batch = self->gathered ? bale_min(bale_job_batch(job) / columns, BALE_RUN) : BALE_RUN;
    self->blocking.pass.weight = (int)bale_min(8 * per_row, 1 << 20);
    self->blocking.scratch_bytes = (int64_t)sizeof(work) + 4L * AHEAD +
                                   (self->task[0] + self->batch * self->gathered) * columns * 8;
    for (int i = 0; i < node->input_count; i++)
        self->blocking.scratch_bytes += i == MATRIX ? 0 : bale_buffered_bytes(job, node->inputs[i]);
    BALE_TRY(
        bale_plan_result(result, &self->blocking.pass, node->dtype, &node->shape, needed, NULL));
    self->target = *result;
    return bale_plan_blocking(&self->blocking, sizeof *self, 2, needed, self->task);
}

static bale_array *new_product(bale_builder *in, bale_array *const *inputs, int count);

static bale_status plan_gathered(bale_array **result, bale_job *job, const bale_array *node,
                                 const bale_box *needed) {
    bale_builder in = {job->context, .error = job->error};
    bale_array *const *own = node->inputs;
    bale_array *rows =
        bale_build_take(&in, own[MATRIX], bale_build_cast(&in, own[INDICES], BALE_INT64), 0, false);
    bale_array *sums = new_product(&in, (bale_array *[]){own[VALUES], own[OFFSETS], rows}, INDICES);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_stage_graph(result, job, sums, needed));
    return bale_build_finish(NULL, &in, NULL);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    multiplier self = {{{.job = job, .name = "multiply"}, .visit = multiply, .run = run},
                       node,
                       node->input_count < INPUTS};
    if (!self.gathered && node->inputs[INDICES]->dtype != BALE_INT32)
        return plan_gathered(result, job, node, needed);
    const bale_status status = make_inputs(&self, needed);
    if (status != BALE_OK)
        return bale_blocking_end(&self.blocking, status);
    if (self.memory.data || self.gathered)
        return bale_blocking_end(&self.blocking, pass_over_rows(result, &self, needed));
    bale_blocking_end(&self.blocking, BALE_OK);
    return plan_gathered(result, job, node, needed);
}

static const bale_kind product_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

static bale_array *new_product(bale_builder *in, bale_array *const *inputs, int count) {
    const bale_extents shape = {2,
                                {bale_row_count(inputs[OFFSETS]), inputs[MATRIX]->shape.length[1]}};
    const bale_dtype *dtype = inputs[VALUES]->dtype;
    if (bale_array_size(inputs[VALUES]) == 0 || shape.length[1] == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    bale_array *node =
        bale_build_node(in, &product_kind, sizeof *node, dtype, &shape, inputs, count);
    return node ? node : bale_build_nothing(in);
}

/* The product of one component of the complex values, and one of the complex matrix. */
static bale_array *of_components(bale_builder *in, bale_array *const *parts, bale_array *matrix,
                                 int own, int other) {
    bale_array *real[] = {
        bale_build_component(in, bale_build_cast(in, parts[0], BALE_COMPLEX128), own), parts[1],
        parts[2]};
    return bale_build_row_products(
        in, real, bale_build_component(in, bale_build_cast(in, matrix, BALE_COMPLEX128), other));
}

bale_array *bale_build_row_products(bale_builder *in, bale_array *const *parts,
                                    bale_array *matrix) {
    const bale_dtype *dtype = bale_build_promote(in, parts[0]->dtype, matrix->dtype);
    if (bale_build_ok(in) && dtype->kind == 'c')
        return bale_build_complex(in,
                                  BALE_BINARY(in, subtract, of_components(in, parts, matrix, 0, 0),
                                              of_components(in, parts, matrix, 1, 1)),
                                  BALE_BINARY(in, add, of_components(in, parts, matrix, 0, 1),
                                              of_components(in, parts, matrix, 1, 0)));
    const bale_dtype *wide = dtype->kind == 'f' ? BALE_FLOAT64 : BALE_INT64;
    bale_array *inputs[] = {bale_build_cast(in, parts[0], wide), parts[2],
                            bale_build_cast(in, matrix, wide), parts[1]};
    return new_product(in, inputs, INPUTS);
}
