/* A matrix of compressed rows times a dense one. The dense one is read from memory if the budget
 * has room for it. Otherwise a gather brings its rows into the order of the entries first. */
#include "exec/intermediate.h"
#include "exec/stage.h"
#include "exec/sweep.h"
#include "exec/window.h"
#include "graph/convert.h"
#include "ops/rows.h"
#include "ops/select.h"

/* A node's inputs. One without indices is gathered: its matrix has a row for each entry. */
enum { VALUES, OFFSETS, MATRIX, INDICES, INPUTS };

/* The most columns and results in a task, the work that it should have, and how many entries ahead
 * their rows are fetched. */
enum { PANEL = 128, MOST_RESULTS = 16384, TASK_WORK = 1 << 18, AHEAD = 32 };

typedef union number {
    double real;
    uint64_t whole;
} number;

typedef struct multiplier {
    bale_sweep sweep;
    bale_array *node;
    bool gathered;
    bale_array *target;
    bale_span memory; /* of the matrix, unless it is gathered */
    int64_t task[2], batch;
} multiplier;

/* Consecutive entries, and where the task's columns of their rows lie. */
typedef struct entries {
    int64_t start, end;
    const number *values, *rows[BALE_RUN + AHEAD];

} entries;

typedef struct work {
    bool ready;
    bale_window windows[INPUTS]; /* but none on the matrix */
    number *sums, *gathered;
    entries held;
} work;

static work *work_of(const multiplier *self, bale_hand *hand) {
    uint8_t *scratch = hand->scratch;
    work *own = bale_carve(&scratch, sizeof *own);
    if (own->ready)
        return own;
    for (int i = 0; i < self->node->input_count; i++)
        if (i != MATRIX)
            own->windows[i] = bale_window_make(&hand->taps[i], &self->sweep.supplies[i],
                                               self->node->inputs[i], &scratch);
    own->sums = bale_carve(&scratch, self->task[0] * self->task[1] * 8);
    own->gathered = (number *)scratch;
    own->ready = true;
    return own;
}

static bale_status find_rows(entries *held, const multiplier *self, bale_window *indices,
                             int64_t column, bale_error *error) {
    const uint64_t length = (uint64_t)self->node->inputs[MATRIX]->shape.length[0];
    const uint8_t *first = self->memory.data + column * 8;
    const int64_t stride = self->memory.strides[0], start = held->start, count = held->end - start;
    const bale_window window = *indices;
    bool valid = true;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t index = (uint64_t)bale_window_index(&window, start + i);
        valid &= index < length;
        held->rows[i] = (const number *)((uintptr_t)first + index * (uint64_t)stride);
    }
    return valid ? BALE_OK
                 : BALE_FAIL(error, BALE_ERROR_CORRUPT, "an index of the array is damaged");
}

static bale_status hold(const multiplier *self, bale_hand *hand, const bale_box *box, int64_t start,
                        int64_t end) {
    work *own = work_of(self, hand);
    entries *held = &own->held;
    const int64_t count = bale_min(end - start, self->batch), columns = box->count[1];
    if (count < 1)
        return BALE_FAIL(hand->error, BALE_ERROR_CORRUPT, "an offset of the array is damaged");
    held->start = start;
    held->end = start + count;
    BALE_TRY(bale_window_cover(&own->windows[VALUES], start, count, end, hand->error));
    held->values = bale_window_at(&own->windows[VALUES], start);
    if (self->gathered) {
        BALE_TRY(bale_tap_fill(&hand->taps[MATRIX], &self->sweep.supplies[MATRIX],
                               &(bale_box){{start, box->start[1]}, {count, columns}}, own->gathered,
                               hand->error));
        for (int64_t i = 0; i < count; i++)
            held->rows[i] = own->gathered + i * columns;
    } else {
        BALE_TRY(bale_window_cover(&own->windows[INDICES], start, count, end, hand->error));
        BALE_TRY(find_rows(held, self, &own->windows[INDICES], box->start[1], hand->error));
    }
    return BALE_OK;
}

/* Adds the held entries from `first` to just before `end` to the sums of one row. Fetching ahead
 * keeps many misses of the cache under way, also across the ends of rows. */
BALE_INLINE void add_entries(number *restrict sums, const entries *held, int64_t first, int64_t end,
                             int64_t columns, bool real) {
    for (int64_t i = first; i < end; i++) {
        const number value = held->values[i], *restrict row = held->rows[i];
        const uintptr_t later = (uintptr_t)held->rows[i + (columns > 8 ? AHEAD / 4 : AHEAD)];
        for (int64_t j = 0; j < columns; j += 8)
            __builtin_prefetch((const void *)(later + 8 * (uint64_t)j));
        for (int64_t j = 0; real && j < columns; j++)
            sums[j].real += value.real * row[j].real;
        for (int64_t j = 0; !real && j < columns; j++)
            sums[j].whole += value.whole * row[j].whole;
    }
}

static bale_status multiply(bale_sweep *sweep, bale_hand *hand, const bale_box *box) {
    const multiplier *self = (multiplier *)sweep;
    work *own = work_of(self, hand);
    bale_window *offsets = &own->windows[OFFSETS];
    const int64_t columns = box->count[1], end = box->start[0] + box->count[0],
                  total = own->windows[VALUES].length;
    const bool real = self->node->dtype->kind == 'f';
    int64_t last[2], bounds[2];
    BALE_TRY(bale_window_cover(offsets, box->start[0], 2, end + 1, hand->error));
    BALE_TRY(bale_window_bounds(last, offsets, end - 1, end, total, hand->error));
    memset(own->sums, 0, (size_t)(box->count[0] * columns) * 8);
    own->held.start = own->held.end = 0;
    for (int64_t row = 0; row < box->count[0]; row++) {
        BALE_TRY(bale_window_bounds(bounds, offsets, box->start[0] + row, end, total, hand->error));
        for (int64_t at = bounds[0]; at < bounds[1]; at = own->held.end) {
            if (at >= own->held.end)
                BALE_TRY(hold(self, hand, box, at, last[1]));
            const int64_t first = at - own->held.start,
                          stop = bale_min(bounds[1], own->held.end) - own->held.start;
            if (columns == 1 && real) { /* the usual case gets a loop of its own */
                number sum = own->sums[row];
                add_entries(&sum, &own->held, first, stop, 1, true);
                own->sums[row] = sum;
            } else {
                add_entries(own->sums + row * columns, &own->held, first, stop, columns, real);
            }
        }
    }
    return self->target->kind->write(self->target, box, own->sums, hand->error);
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)node;
    if (index == MATRIX) {
        part->start[1] = box->start[1];
        part->count[1] = box->count[1];
    }
}

/* Leaves `memory` empty if the matrix does not fit there. */
static bale_status supply_all(multiplier *self, const bale_box *needed) {
    bale_array *node = self->node;
    bale_job *job = self->sweep.pass.job;
    bale_supply *supplies = self->sweep.supplies;
    bale_box part;
    for (int i = 0; i < node->input_count; i++) {
        bale_input_needs(&part, node, i, needed);
        BALE_TRY(bale_supply_make(&supplies[i], job, node->inputs[i], &part));
        if (i != MATRIX || self->gathered)
            BALE_TRY(bale_supply_arrange(&supplies[i], &part, NULL));
    }
    bale_input_needs(&part, node, MATRIX, needed);
    if (self->gathered || !bale_intermediate_fits(job, bale_volume(2, part.count) * 8))
        return BALE_OK;
    bale_traits traits;
    BALE_TRY(bale_supply_copy(&supplies[MATRIX], &part, NULL));
    bale_supply_traits(&traits, &supplies[MATRIX], false);
    self->memory = traits.memory;
    return BALE_OK;
}

static bale_status sweep_rows(bale_array **result, multiplier *self, const bale_box *needed) {
    const bale_array *node = self->node;
    bale_job *job = self->sweep.pass.job;
    const int64_t columns = self->task[1] = bale_min(node->shape.length[1], PANEL),
                  per_row =
                      bale_ceil_div(bale_array_size(node->inputs[VALUES]), node->shape.length[0]);
    self->task[0] = bale_clamp(TASK_WORK / per_row / columns, 1,
                               bale_min(MOST_RESULTS, bale_job_batch(job)) / columns);
    self->batch = self->gathered ? bale_min(bale_job_batch(job) / columns, BALE_RUN) : BALE_RUN;
    self->sweep.pass.weight = (int)bale_min(8 * per_row, 1 << 20);
    self->sweep.scratch_bytes =
        (int64_t)sizeof(work) + (self->task[0] + self->batch * self->gathered) * columns * 8;
    for (int i = 0; i < node->input_count; i++)
        self->sweep.scratch_bytes += i == MATRIX ? 0 : bale_window_bytes(job, node->inputs[i]);
    BALE_TRY(bale_intermediate_new(result, job, node->dtype, &node->shape, needed, NULL));
    self->target = *result;
    return bale_sweep_run(&self->sweep, 2, needed, self->task);
}

static bale_array *new_product(bale_builder *in, bale_array *const *inputs, int count);

static bale_status run_gathered(bale_array **result, bale_job *job, const bale_array *node,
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

static bale_status run(bale_array **result, bale_job *job, bale_array *node,
                       const bale_box *needed) {
    multiplier self = {
        {{.job = job, .name = "multiply"}, .visit = multiply}, node, node->input_count < INPUTS};
    const bale_status status = supply_all(&self, needed);
    if (status != BALE_OK)
        return bale_sweep_end(&self.sweep, status);
    if (self.memory.data || self.gathered)
        return bale_sweep_end(&self.sweep, sweep_rows(result, &self, needed));
    bale_sweep_end(&self.sweep, BALE_OK);
    return run_gathered(result, job, node, needed);
}

static const bale_kind product_kind = {"lazy", .operation = &(const bale_operation){needs, run}};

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
