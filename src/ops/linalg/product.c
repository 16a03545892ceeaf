/* The product of matrices. A worker decodes a panel of each factor and has BLAS add their product
 * to a tile of the result. Small matrices of a stack go many at a time. */
#include "array/layout.h"
#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/linalg/matrices.h"
#include "ops/linalg/openblas.h"
#include "ops/linalg/panels.h"
#include "ops/linalg/plan.h"
#include "ops/linalg/totals.h"
#include "plan/planner.h"

#include <limits.h>

/* A task has about this many elements of small matrices, or at most this many panels of a split. */
#define STACK_ITEMS (64 * BALE_KIB)
enum { SPLIT_PANELS = 16 };

typedef struct multiplier {
    bale_summation sum;
    const bale_product *node;
    int stacked; /* the number of axes before the last two */
    int64_t depth, panel_depth;
    int64_t tile[BALE_MAX_DIMS];
    bale_box parts[2];
    bale_panel_source sources[2];
    int64_t panel_bytes[2];
    bale_span memory; /* the target's, if BLAS can write there */
} multiplier;

static int depth_axis(const bale_product *node, int index) {
    return node->array.shape.ndim - 1 - (node->transposed[index] != index);
}

static int outer_axis(const bale_product *node, int index) {
    return node->array.shape.ndim - 2 + (node->transposed[index] != index);
}

/* What a box of the result needs of an input, along some of the depth. */
static bale_box panel_box(const bale_product *node, int index, const bale_box *box, int64_t start,
                          int64_t count) {
    const int stacked = node->array.shape.ndim - 2;
    bale_box part = {{0}};
    for (int axis = 0; axis < stacked; axis++) {
        const bool repeated = node->array.inputs[index]->shape.length[axis] == 1;
        part.start[axis] = repeated ? 0 : box->start[axis];
        part.count[axis] = repeated ? 1 : box->count[axis];
    }
    part.start[outer_axis(node, index)] = box->start[stacked + index];
    part.count[outer_axis(node, index)] = box->count[stacked + index];
    part.start[depth_axis(node, index)] = start;
    part.count[depth_axis(node, index)] = count;
    return part;
}

static void needs(bale_box *part, const bale_array *array, int index, const bale_box *box) {
    const bale_product *node = (const bale_product *)array;
    *part = panel_box(node, index, box, 0, part->count[depth_axis(node, index)]);
    if (bale_is_symmetric(node->structure[index]))
        bale_whole_axes(part, &array->inputs[index]->shape, 3U << (array->shape.ndim - 2));
}

static bool is_diagonal(const multiplier *self, const bale_box *box) {
    return self->sum.half && box->start[self->stacked] == box->start[self->stacked + 1];
}

/* Multiplies each layer of two panels. */
static bale_status multiply_layers(const multiplier *self, bale_worker_state *local,
                                   const bale_panel *const *panels, const bale_box *box,
                                   const bale_span *out, bool adds) {
    const bale_dtype *dtype = self->node->array.dtype;
    const int stacked = self->stacked;
    bale_multiplication work = {{NULL, panels[0]->lead, self->node->transposed[0]},
                                {NULL, panels[1]->lead, self->node->transposed[1]},
                                {NULL, out->strides[stacked] / dtype->size, false},
                                box->count[stacked],
                                box->count[stacked + 1],
                                panels[0]->box.count[depth_axis(self->node, 0)],
                                adds,
                                is_diagonal(self, box)};
    int64_t layer[BALE_MAX_DIMS] = {0};
    do {
        work.a.data = panels[0]->span.data + bale_offset(stacked, layer, panels[0]->span.strides);
        work.b.data = panels[1]->span.data + bale_offset(stacked, layer, panels[1]->span.strides);
        work.c.data = out->data + bale_offset(stacked, layer, out->strides);
        BALE_TRY(bale_multiply_matrices(self->sum.blocking.pass.job, dtype, work, local->error));
    } while (bale_next_index(stacked, layer, bale_origin, box->count));
    return BALE_OK;
}

/* Sets `out` to the sum over the depth from `start` to just before `end`, which is more. */
static bale_status sum_panels(const multiplier *self, bale_worker_state *local, const bale_box *box,
                              const bale_span *out, int64_t start, int64_t end) {
    uint8_t *scratch = local->scratch;
    bale_panel *panels = bale_carve(&scratch, 2 * sizeof *panels);
    const int count = is_diagonal(self, box) ? 1 : 2;
    const double pace = (double)bale_volume(self->stacked + 2, box->count) / (double)(end - start) *
                        (self->sum.half ? count : 1);
    for (int i = 0; i < 2; i++)
        panels[i].buffer = bale_carve(&scratch, self->panel_bytes[i]);
    for (int64_t at = start, next; at < end; at = next) {
        next = bale_min(bale_round_up(at + 1, self->panel_depth), end);
        BALE_TRY(bale_job_check(self->sum.blocking.pass.job, local->error));
        for (int i = 0; i < count; i++) {
            const bale_box part = panel_box(self->node, i, box, at, next - at);
            BALE_TRY(bale_panel_load(&panels[i], &self->sources[i],
                                     &local->cursors[self->sum.half ? 0 : i], &part, local->error));
        }
        BALE_TRY(multiply_layers(self, local, (const bale_panel *[]){panels, panels + count - 1},
                                 box, out, at > start));
        if (self->sum.blocking.pass.paces)
            bale_job_advance(self->sum.blocking.pass.job, (int64_t)(pace * (double)(next - at)));
    }
    return BALE_OK;
}

static bale_status visit_depth(bale_blocking *blocking, bale_worker_state *local,
                               const bale_box *range) {
    const multiplier *self = (multiplier *)blocking;
    const bale_span out = bale_dense_span(local->slot, self->stacked + 2, self->sum.box.count,
                                          self->node->array.dtype->size);
    return sum_panels(self, local, &self->sum.box, &out, range->start[0],
                      range->start[0] + range->count[0]);
}

/* Leaves out the depth where a triangular factor has only zeros for the box. If that is all of it,
 * one step stays, which writes the zeros. */
static void narrow_depth(int64_t *start, int64_t *end, const multiplier *self,
                         const bale_box *box) {
    for (int i = 0; i < 2; i++) {
        const bale_structure structure = self->node->structure[i];
        const int64_t first = box->start[self->stacked + i];
        if (!bale_is_triangular(structure))
            continue;
        if ((structure == BALE_UPPER) == (outer_axis(self->node, i) == self->stacked))
            *start = bale_max(*start, first);
        else
            *end = bale_min(*end, first + box->count[self->stacked + i]);
    }
    *start = bale_min(*start, *end - 1);
}

/* Gives a symmetric result the mirror image of a tile. */
static bale_status mirror(const multiplier *self, bale_box box, bale_span tile, bale_error *error) {
    const int row = self->stacked, size = self->node->array.dtype->size;
    const int64_t start = box.start[row], count = box.count[row], stride = tile.strides[row];
    if (is_diagonal(self, &box)) {
        int64_t layer[BALE_MAX_DIMS] = {0};
        do {
            uint8_t *data = tile.data + bale_offset(row, layer, tile.strides);
            bale_complete_square((bale_matrix){data, stride / size, false}, count, size, false);
        } while (bale_next_index(row, layer, bale_origin, box.count));
        return BALE_OK;
    }
    box.start[row] = box.start[row + 1], box.start[row + 1] = start;
    box.count[row] = box.count[row + 1], box.count[row + 1] = count;
    tile.strides[row] = size, tile.strides[row + 1] = stride;
    return bale_intermediate_put(self->sum.target, &box, &tile, error);
}

static bale_status visit_tile(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *box) {
    const multiplier *self = (multiplier *)blocking;
    const int ndim = self->stacked + 2, size = self->node->array.dtype->size;
    if (self->sum.half && box->start[ndim - 2] > box->start[ndim - 1])
        return BALE_OK;
    bale_span out = self->memory;
    if (out.data)
        out.data += bale_offset(ndim, box->start, out.strides);
    else
        out = bale_dense_span(local->slot, ndim, box->count, size);
    int64_t start = 0, end = self->depth;
    narrow_depth(&start, &end, self, box);
    BALE_TRY(sum_panels(self, local, box, &out, start, end));
    if (self->sum.half)
        BALE_TRY(mirror(self, *box, out, local->error));
    return self->memory.data ? BALE_OK
                             : bale_intermediate_put(self->sum.target, box, &out, local->error);
}

static void look_at_sources(multiplier *self) {
    for (int i = 0; i < 2; i++)
        bale_panel_source_init(&self->sources[i],
                               &self->sum.blocking.inputs[self->sum.half ? 0 : i],
                               self->node->structure[i], &self->parts[i]);
}

static bale_product_facts facts_of(const multiplier *self) {
    bale_job *job = self->sum.blocking.pass.job;
    const bale_dtype *dtype = self->node->array.dtype;
    const int stacked = self->stacked;
    const int64_t *count = self->sum.box.count;
    const int64_t result = bale_volume(stacked + 2, count) * dtype->size;
    bale_product_facts facts = {dtype,
                                &job->settings,
                                {count[stacked], count[stacked + 1], self->depth},
                                bale_volume(stacked, count),
                                self->sum.half,
                                bale_plan_fits(job, result) && count[stacked + 1] <= INT_MAX,
                                .fits = {true}};
    for (int i = 0; i < 2; i++) {
        const bale_panel_source *source = &self->sources[i];
        facts.of[i] =
            (struct bale_factor_facts){source->unit[outer_axis(self->node, i)],
                                       source->unit[depth_axis(self->node, i)],
                                       bale_volume(stacked, source->unit),
                                       source->scratch,
                                       source->memory.data != NULL,
                                       bale_is_triangular(source->structure),
                                       source->structure != BALE_GENERAL,
                                       bale_program_cost(&source->input->program) / dtype->size};
    }
    for (int set = 1; set < 4; set++) {
        int64_t bytes = facts.in_place ? result : 0;
        for (int i = 0; i < 2; i++)
            bytes = bale_size_add(bytes, (set >> i & 1) *
                                             bale_volume(stacked + 2, self->parts[i].count) *
                                             dtype->size);
        facts.fits[set] = bale_plan_fits(job, bytes);
    }
    return facts;
}

/* Gives a task as many whole matrices as suit it. False if they are too large for that. */
static bool plan_stack(multiplier *self, const bale_product_facts *facts) {
    const int64_t *length = facts->length;
    const int64_t items =
        bale_size_add(bale_size_mul(length[0] + length[1], self->depth), length[0] * length[1]);
    const int64_t room =
        bale_product_room(facts->settings) - facts->of[0].scratch - facts->of[1].scratch;
    const int64_t most = room / 2 / facts->dtype->size;
    if (items > bale_min(most, facts->layers > 1 ? 4 * STACK_ITEMS : STACK_ITEMS))
        return false;
    const int main = facts->of[1].layer_unit > facts->of[0].layer_unit;
    bale_fit_box(self->tile, self->stacked, self->sum.box.count, self->sources[main].unit,
                 STACK_ITEMS / items, most / items);
    return true;
}

/* Sets the tiles and readies the inputs for them. Tells whether tasks go along the depth. */
static bale_status arrange(bool *splits, multiplier *self) {
    const bale_product_facts facts = facts_of(self);
    const int64_t split = bale_plan_split(&facts);
    bale_product_plan plan = {{facts.length[0], facts.length[1], split ? split : self->depth}};
    for (int axis = 0; axis < self->stacked; axis++)
        self->tile[axis] = 1;
    const bool planned = !split && !plan_stack(self, &facts);
    if (planned)
        plan = bale_plan_tiles(&facts);
    *splits = split > 0;
    memcpy(self->tile + self->stacked, plan.tile, 2 * sizeof *plan.tile);
    self->panel_depth = plan.tile[BALE_DEPTH];

    bale_box tile = {{0}};
    memcpy(tile.count, self->tile, sizeof tile.count);
    for (int i = 0; i < 2; i++) {
        bale_op_input *input = &self->sum.blocking.inputs[i];
        const bale_box panel = panel_box(self->node, i, &tile, 0, self->panel_depth);
        self->panel_bytes[i] = bale_volume(self->stacked + 2, panel.count) * facts.dtype->size;
        if (input->job)
            BALE_TRY(plan.copies >> i & 1
                         ? bale_store_program(
                               input->job, &input->program, panel.count,
                               (bale_reason){"each tile of the product would decode it again"})
                         : bale_op_input_arrange(input, planned ? NULL : panel.count));
    }
    look_at_sources(self);
    bale_blocking *blocking = &self->sum.blocking;
    blocking->scratch_bytes = 2 * sizeof(bale_panel);
    for (int i = 0; i < 2; i++) {
        if (self->sources[i].memory.data || (i && facts.gram && plan.tile[0] == facts.length[0]))
            self->panel_bytes[i] = 0;
        blocking->scratch_bytes += self->panel_bytes[i];
    }
    blocking->foreign_bytes = bale_openblas_allowance(plan.tile[0], plan.tile[1],
                                                      plan.tile[BALE_DEPTH], facts.dtype->size);
    return BALE_OK;
}

/* The work on an element of the blocking operator, in instructions. */
static int weight_of(double products) { return (int)(products < 1e9 ? products / 16 + 2 : 1e8); }

static bale_status run(bale_blocking *blocking) {
    multiplier *self = (multiplier *)blocking;
    look_at_sources(self);
    if (self->memory.data)
        self->memory = bale_as_intermediate(self->sum.target)->memory;
    return bale_pass_run(&blocking->pass);
}

static bale_status pass_over_depth(multiplier *self) {
    bale_blocking *blocking = &self->sum.blocking;
    const int64_t panels = bale_ceil_div(self->depth, self->panel_depth);
    const int64_t task = bale_clamp(panels / SPLIT_PANELS / 4, 1, SPLIT_PANELS) * self->panel_depth;
    bale_summation_split(&self->sum);
    blocking->visit = visit_depth;
    blocking->pass.weight = weight_of((double)bale_volume(self->stacked + 2, self->tile));
    return bale_plan_openblas(blocking, sizeof *self, 1, &(bale_box){{0}, {self->depth}}, &task);
}

static bale_status pass_over_tiles(multiplier *self, const int64_t *cell) {
    bale_blocking *blocking = &self->sum.blocking;
    const int ndim = self->stacked + 2;
    bale_traits traits;
    bale_array_traits(&traits, self->sum.target);
    if (traits.memory.data && self->sum.box.count[ndim - 1] <= INT_MAX)
        self->memory = traits.memory;
    else
        blocking->slot_bytes =
            bale_round_up(bale_volume(ndim, self->tile) * self->node->array.dtype->size, 64);
    blocking->visit = visit_tile;
    blocking->pass.paces = true;
    blocking->pass.weight = weight_of((double)self->depth);
    return bale_plan_openblas(blocking, sizeof *self, ndim, &self->sum.box, cell);
}

static bale_status multiply(bale_array **result, multiplier *self, bale_array *node) {
    bale_job *job = self->sum.blocking.pass.job;
    const bale_box *needed = &self->sum.box;
    BALE_TRY(bale_matrices_prepare(node->dtype, job->error));
    for (int i = 0; i < 2; i++) {
        bale_input_needs(&self->parts[i], node, i, needed);
        if (i == 0 || !self->sum.half)
            BALE_TRY(bale_op_input_make(&self->sum.blocking.inputs[i], job, node->inputs[i],
                                        &self->parts[i]));
    }
    self->sum.blocking.run = run;
    look_at_sources(self);
    bool splits;
    BALE_TRY(arrange(&splits, self));
    int64_t cell[BALE_MAX_DIMS];
    for (int axis = 0; axis < node->shape.ndim; axis++) /* one tile, wherever the box starts */
        cell[axis] =
            self->tile[axis] < needed->count[axis] ? self->tile[axis] : node->shape.length[axis];
    BALE_TRY(bale_plan_result(result, &self->sum.blocking.pass, node->dtype, &node->shape, needed,
                              cell));
    self->sum.target = *result;
    return splits ? pass_over_depth(self) : pass_over_tiles(self, cell);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *array,
                        const bale_box *needed) {
    const bale_product *node = (bale_product *)array;
    const int row = array->shape.ndim - 2;
    const bool square = needed->start[row] == needed->start[row + 1] &&
                        needed->count[row] == needed->count[row + 1];
    multiplier self = {
        {.blocking.pass = {.job = job, .name = "multiply"}, .box = *needed, node->gram && square},
        node,
        row,
        array->inputs[0]->shape.length[depth_axis(node, 0)]};
    return bale_blocking_end(&self.sum.blocking, multiply(result, &self, array));
}

const bale_kind bale_product_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};
