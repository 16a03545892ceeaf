/* Counting by bin, and histograms. Weights are added in C order within tasks of a fixed size, and
 * tasks in their order, so the sums do not depend on threads or the budget.
 *
 * Bins that do not fit one table take a pass for each range of them. Where that would be many, the
 * elements are sorted by bin instead, so that the time does not grow with the square of the size.
 */
#include "array/pieces.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"
#include "plan/blocking.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/stage.h"

#include <math.h>

typedef struct counter {
    bale_blocking blocking;
    bale_array *target;
    bool weighted;
    int ndim;
    int64_t step[BALE_MAX_DIMS];
    int64_t first, bins; /* of this pass; a table has one more, for all that is outside */
    int64_t end;
} counter;

/* A large table misses the cache, so its bins are fetched ahead. */
static void add_weights(double *table, const uint64_t *index, const double *weights, int64_t count,
                        uint64_t first, uint64_t bins) {
    enum { AHEAD = 64 };
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bin = index[i] - first,
                       later = index[bale_min(i + AHEAD, count - 1)] - first;
        __builtin_prefetch(table + (later < bins ? later : bins));
        table[bin < bins ? bin : bins] += weights[i];
    }
}

static bale_status count_task(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *task) {
    const counter *self = (counter *)blocking;
    const uint64_t first = (uint64_t)self->first, bins = (uint64_t)self->bins;
    const uint64_t *index = (uint64_t *)local->scratch;
    double *weights = (double *)local->scratch + bale_volume(self->ndim, self->step);
    const bale_region region = bale_box_region(self->ndim, task);
    bale_pieces pieces;
    bale_pieces_first(&pieces, self->ndim, &region, self->step);
    do {
        const bale_region piece = bale_pieces_region(&pieces);
        const bale_box box = bale_region_bounds(self->ndim, &piece);
        const int64_t count = bale_volume(self->ndim, box.count);
        BALE_TRY(bale_cursor_fill(&local->cursors[0], &blocking->inputs[0], &box, local->scratch,
                                  local->error));
        if (self->weighted)
            BALE_TRY(bale_cursor_fill(&local->cursors[1], &blocking->inputs[1], &box, weights,
                                      local->error));
        if (self->weighted)
            add_weights((double *)local->slot, index, weights, count, first, bins);
        for (int64_t i = 0; !self->weighted && i < count; i++)
            ((int64_t *)local->slot)[index[i] - first < bins ? index[i] - first : bins]++;
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static void add_table(bale_blocking *blocking, uint8_t *slot) {
    const counter *self = (counter *)blocking;
    for (int64_t i = 0; self->weighted && i < self->bins; i++)
        ((double *)blocking->shared)[i] += ((double *)slot)[i];
    for (int64_t i = 0; !self->weighted && i < self->bins; i++)
        ((int64_t *)blocking->shared)[i] += ((int64_t *)slot)[i];
    memset(slot, 0, (size_t)blocking->slot_bytes);
}

static bale_status write_table(bale_blocking *blocking) {
    const counter *self = (counter *)blocking;
    return self->target->kind->write(self->target, &(bale_box){{self->first}, {self->bins}},
                                     blocking->shared, blocking->pass.job->error);
}

/* Bins that do not fit at once take a pass for each range of them. */
static bale_status run(bale_blocking *blocking) {
    counter *self = (counter *)blocking;
    for (; self->first < self->end; self->first += self->bins) {
        self->bins = bale_min(self->bins, self->end - self->first);
        BALE_TRY(bale_pass_run(&blocking->pass));
    }
    return BALE_OK;
}

static int64_t task_items(const bale_array *node) {
    return bale_max(BALE_MIB, 4 * bale_array_size(node));
}

static int64_t task_count(const bale_array *node) {
    return bale_ceil_div(bale_array_size(node->inputs[0]), task_items(node));
}

static int64_t most_bins(const bale_job *job) { return bale_job_room(job) / 32; }

/* Its inputs are the weights, in the order of their bins and then their tasks, and where those of
 * each bin and task start. So it adds just as the tables would. */
static bale_status read_sums(bale_pipelined_reader *reader, const bale_region *region,
                             const bale_span *target, bale_error *error) {
    bale_buffered *weights = bale_pipelined_buffers(reader), *offsets = weights + 1;
    const int64_t tasks = (offsets->length - 1) / bale_array_size(reader->pipelined->node);
    const int64_t end = (region->start[0] + (region->count[0] - 1) * region->step[0] + 1) * tasks;
    for (int64_t i = 0; i < region->count[0]; i++) {
        const int64_t first = (region->start[0] + i * region->step[0]) * tasks;
        double total = 0;
        for (int64_t row = first, bounds[2]; row < first + tasks; row++) {
            BALE_TRY(bale_buffered_bounds(bounds, offsets, row, end, weights->length, error));
            double sum = 0;
            for (int64_t at = bounds[0]; at < bounds[1]; at++) {
                BALE_TRY(bale_buffered_cover(weights, at, 1, INT64_MAX, error));
                sum += *(const double *)bale_buffered_at(weights, at);
            }
            total += sum;
        }
        memcpy(target->data + i * target->strides[0], &total, sizeof total);
    }
    return BALE_OK;
}

static bale_status plan_sums(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed) {
    return bale_plan_buffered(result, job, node, needed, read_sums);
}

static const bale_kind sums_kind = {"lazy", .operation = &(const bale_operation){NULL, plan_sums}};

static bale_status count_by_sorting(bale_array **result, bale_job *job, bale_array *node,
                                    const bale_box *needed) {
    bale_builder builder = {job->context, .error = job->error}, *in = &builder;
    const bool weighted = node->input_count > 1;
    const int64_t bins = bale_array_size(node), tasks = weighted ? task_count(node) : 1;
    bale_array *keys = bale_build_ravel(in, node->inputs[0]);
    if (tasks > 1) {
        bale_array *bin = BALE_WITH(in, minimum, BALE_WITH(in, maximum, keys, -1), bins);
        bale_array *task =
            BALE_WITH(in, floor_divide, bale_build_counter(in, bale_array_size(keys), 0, 1),
                      task_items(node));
        keys = BALE_BINARY(in, add, BALE_WITH(in, multiply, bin, tasks), task);
    }
    bale_array *offsets =
        bale_build_search(in, bale_build_sort(in, keys, 0, false),
                          bale_build_counter(in, bins * tasks + 1, 0, 1), false, true);
    bale_array *counts =
        weighted ? bale_build_node(
                       in, &sums_kind, sizeof *counts, node->dtype, &node->shape,
                       (bale_array *[]){bale_build_sort_by(in, keys, node->inputs[1]), offsets}, 2)
                 : bale_build_neighbours(in, BALE_OP_subtract, offsets, 0);
    if (bale_build_ok(in))
        bale_build_note(in, bale_stage_graph(result, job, counts, needed));
    return bale_build_finish(NULL, in, NULL);
}

static bale_status count_all(bale_array **result, counter *self, const bale_array *node,
                             const bale_box *needed) {
    bale_job *job = self->blocking.pass.job;
    const bale_box whole = bale_whole_box(&node->inputs[0]->shape);
    for (int i = node->input_count - 1; i >= 0; i--) {
        BALE_TRY(bale_op_input_make(&self->blocking.inputs[i], job, node->inputs[i], &whole));
        BALE_TRY(bale_op_input_step(self->step, &self->blocking.inputs[i], whole.count));
    }
    BALE_TRY(
        bale_plan_result(result, &self->blocking.pass, node->dtype, &node->shape, needed, NULL));
    self->target = *result;
    int64_t task[BALE_MAX_DIMS] = {task_items(node)};
    if (!self->weighted)
        bale_fit_box(task, self->ndim, whole.count, self->step, task[0], INT64_MAX);
    self->blocking.scratch_bytes = 8 * bale_volume(self->ndim, self->step) * node->input_count;
    self->first = needed->start[0];
    self->end = self->first + needed->count[0];
    self->bins = bale_min(needed->count[0], most_bins(job));
    self->blocking.pass.rounds = bale_ceil_div(needed->count[0], self->bins);
    self->blocking.shared_bytes = self->blocking.slot_bytes =
        bale_round_up(8 * (self->bins + 1), 64);
    return bale_plan_blocking(&self->blocking, sizeof *self, self->ndim, &whole, task);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    enum { PASSES_PER_SORT = 32 }; /* that take as long, with the search that follows */
    if (needed->count[0] / most_bins(job) > PASSES_PER_SORT &&
        bale_job_room(job) >= BALE_MIB) /* which a sort needs */
        return count_by_sorting(result, job, node, needed);
    counter self = {{{.job = job, .name = "count", .weight = 4},
                     .visit = count_task,
                     add_table,
                     write_table,
                     run},
                    .weighted = node->input_count > 1,
                    node->inputs[0]->shape.ndim};
    return bale_blocking_end(&self.blocking, count_all(result, &self, node, needed));
}

static const bale_kind bincount_kind = {"lazy", .operation = &(const bale_operation){NULL, plan}};

bale_array *bale_build_bincount(bale_builder *in, bale_array *array, bale_array *weights,
                                int64_t bins) {
    const bale_extents shape = {1, {bins}};
    const bale_dtype *dtype = weights ? BALE_FLOAT64 : BALE_INT64;
    if (weights && !bale_shape_equal(&weights->shape, &array->shape))
        return BALE_REFUSE(
            in, BALE_ERROR_VALUE, "the weights have shape %s, but the array has shape %s",
            bale_format_shape(&weights->shape).text, bale_format_shape(&array->shape).text);
    if (weights && !bale_is_real(weights->dtype))
        return bale_build_unsupported(in, weights->dtype);
    if (bins == 0 || bale_array_size(array) == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    bale_array *inputs[] = {weights ? bale_build_ravel(in, array) : array,
                            weights ? bale_build_ravel(in, bale_build_cast(in, weights, dtype))
                                    : NULL};
    bale_array *node =
        bale_build_node(in, &bincount_kind, sizeof *node, dtype, &shape, inputs, weights ? 2 : 1);
    return node ? node : bale_build_nothing(in);
}

/* With the arithmetic of NumPy's linspace, in the type of the bounds. */
bale_array *bale_build_edges(bale_builder *in, bale_array *array, int64_t bins, bale_array *range) {
    const bale_dtype *dtype =
        array->dtype->kind == 'f' && !bale_is_float8(array->dtype) ? array->dtype : BALE_FLOAT64;
    if (!bale_is_real(array->dtype))
        return bale_build_unsupported(in, array->dtype);
    if (bins < 1)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the number of bins must be positive");
    const bale_dtype *exact = range || bale_array_size(array) == 0 ? BALE_FLOAT64 : dtype;
    if (!range)
        range = bale_array_size(array) ? bale_build_extremes(in, array)
                                       : bale_build_counter(in, 2, 0, 1);
    const double *bounds =
        bale_array_size(range) == 2 ? bale_build_values(in, range, BALE_FLOAT64) : NULL;
    if (!bounds || !isfinite(bounds[0]) || !isfinite(bounds[1]) || bounds[0] > bounds[1])
        return BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "the range must be two finite numbers in ascending order; give one if there are NaNs");
    const double margin = bounds[0] == bounds[1] ? 0.5 : 0;
    bale_array *first =
        bale_build_full(in, exact, &(bale_extents){0}, bale_float(bounds[0] - margin));
    bale_array *last =
        bale_build_full(in, exact, &(bale_extents){1, {1}}, bale_float(bounds[1] + margin));
    bale_array *step = BALE_WITH(in, divide, BALE_BINARY(in, subtract, last, first), bins);
    bale_array *lower = BALE_BINARY(
        in, add,
        BALE_BINARY(in, multiply, bale_build_cast(in, bale_build_counter(in, bins, 0, 1), exact),
                    step),
        first);
    bale_array *edges = bale_build_keep(
        in, bale_build_cast(in, bale_build_concatenate(in, (bale_array *[]){lower, last}, 2, 0),
                            dtype));
    if (!bale_build_holds(in, bale_build_neighbours(in, BALE_OP_greater, edges, 0)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the range is too narrow for %lld bins of %s",
                           (long long)bins, dtype->name);
    return edges;
}

/* The last bin has its upper edge too, so it ends at the next key, if there is one. */
bale_array *bale_build_bins(bale_builder *in, bale_array *array, bale_array *edges) {
    const int64_t bins = bale_array_size(edges) - 1;
    if (edges->shape.ndim != 1 || bins < 0 ||
        !bale_build_holds(
            in, BALE_UNARY(in, logical_not, bale_build_neighbours(in, BALE_OP_less, edges, 0))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the edges must be a 1-D array that does not decrease");
    const bale_dtype *dtype = bale_build_promote(in, edges->dtype, array->dtype);
    bale_array *keys = bale_build_keys(in, BALE_OP_RANK, bale_build_cast(in, edges, dtype));
    bale_array *last = bale_build_range(in, keys, 0, bins, bins + 1),
               *parts[] = {bale_build_range(in, keys, 0, 0, bins), BALE_WITH(in, add, last, 1)};
    const bool has_next = bale_build_holds(in, BALE_BINARY(in, greater, parts[1], last));
    bale_array *found = bale_build_search(
        in, bale_build_concatenate(in, parts, 1 + has_next, 0),
        bale_build_keys(in, BALE_OP_RANK, bale_build_cast(in, array, dtype)), true, false);
    return BALE_WITH(in, subtract, found, 1);
}

bale_array *bale_build_histogram(bale_builder *in, bale_array *array, bale_array *edges,
                                 bale_array *weights, bool density) {
    bale_array *bin = bale_build_bins(in, array, edges);
    if (!bale_build_ok(in))
        return bin;
    bale_array *counts = bale_build_bincount(in, bin, weights, bale_array_size(edges) - 1);
    counts = weights ? bale_build_cast(in, counts, weights->dtype) : counts;
    if (!density)
        return counts;
    bale_array *widths =
        bale_build_cast(in, bale_build_neighbours(in, BALE_OP_subtract, edges, 0), BALE_FLOAT64);
    bale_array *total = bale_build_reduced(in, "sum", counts, 1);
    return BALE_BINARY(in, divide, BALE_BINARY(in, divide, counts, widths), total);
}
