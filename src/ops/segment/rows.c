#include "ops/segment/rows.h"

#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"
#include "plan/pipelined.h"

bale_array *bale_build_starts(bale_builder *in, bale_array *offsets) {
    return bale_build_range(in, offsets, 0, 0, -1);
}

bale_array *bale_build_lengths(bale_builder *in, bale_array *offsets) {
    return bale_build_neighbours(in, BALE_OP_subtract, offsets, 0);
}

bale_array *bale_build_row_offsets(bale_builder *in, bale_array *lengths) {
    bale_array *ends =
        bale_build_cumulative(in, BALE_STATISTIC_SUM, bale_build_cast(in, lengths, BALE_INT64), 0);
    return bale_build_keep(in, bale_build_extended(in, ends, bale_int(0), true));
}

bale_array *bale_build_checked_offsets(bale_builder *in, bale_array *offsets, int64_t total,
                                       const char *name) {
    if (offsets->shape.ndim != 1 || !bale_array_size(offsets) || !bale_is_integer(offsets->dtype))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "`%s` must be a 1-D array of integers, one more than there are rows",
                           name);
    offsets = bale_build_cast(in, offsets, BALE_INT64);
    const int64_t first = bale_build_item(in, offsets, 0), last = bale_build_item(in, offsets, -1);
    if (first != 0 || last != total)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "`%s` must go from 0 to %lld, the number of values, and not from %lld "
                           "to %lld",
                           name, (long long)total, (long long)first, (long long)last);
    if (!bale_build_holds(in, bale_build_neighbours(in, BALE_OP_greater_equal, offsets, 0)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "`%s` must not decrease", name);
    return offsets;
}

static bale_status read_numbers(bale_pipelined_reader *reader, const bale_region *region,
                                const bale_span *target, bale_error *error) {
    bale_buffered *offsets = bale_pipelined_buffers(reader);
    const int64_t total = bale_array_size(&reader->pipelined->array), rows = offsets->length - 1;
    int64_t at = region->start[0], row = 1, bounds[2];
    BALE_TRY(bale_buffered_search(&row, offsets, rows, at + 1, rows + 1, error));
    row--;
    for (int64_t done = 0; done < region->count[0]; row++) {
        BALE_TRY(bale_buffered_bounds(bounds, offsets, row, rows, total, error));
        for (; at < bounds[1] && done < region->count[0]; at += region->step[0])
            memcpy(target->data + done++ * target->strides[0], &row, sizeof row);
    }
    return BALE_OK;
}

static bale_status plan_numbers(bale_array **result, bale_job *job, bale_array *node,
                                const bale_box *needed) {
    return bale_plan_buffered(result, job, node, needed, read_numbers);
}

static const bale_kind numbers_kind = {"lazy",
                                       .operation = &(const bale_operation){NULL, plan_numbers}};

bale_array *bale_build_row_numbers(bale_builder *in, bale_array *offsets, int64_t total) {
    const bale_extents shape = {1, {total}};
    if (total == 0)
        return bale_build_full(in, BALE_INT64, &shape, bale_int(0));
    bale_array *node =
        bale_build_node(in, &numbers_kind, sizeof *node, BALE_INT64, &shape, &offsets, 1);
    return node ? node : bale_build_nothing(in);
}

bale_array *bale_build_per_element(bale_builder *in, bale_array *per_row, bale_array *offsets,
                                   int64_t total) {
    return bale_build_take(in, per_row, bale_build_row_numbers(in, offsets, total), 0, true);
}

bale_array *bale_build_row_positions(bale_builder *in, bale_array *starts, bale_array *offsets,
                                     int64_t step) {
    const int64_t total = bale_build_item(in, offsets, -1);
    bale_array *shifts = BALE_BINARY(in, subtract, starts,
                                     BALE_WITH(in, multiply, bale_build_starts(in, offsets), step));
    return BALE_BINARY(in, add, bale_build_per_element(in, shifts, offsets, total),
                       BALE_WITH(in, multiply, bale_build_counter(in, total, 0, 1), step));
}

/* Its inputs are the values and the offsets. */
typedef struct row_fold {
    bale_array array;
    bale_statistic statistic;
} row_fold;

/* A row is folded in runs from its own start, so the result does not depend on the buffers. */
static bale_status read_folds(bale_pipelined_reader *reader, const bale_region *region,
                              const bale_span *target, bale_error *error) {
    const row_fold *node = (const row_fold *)reader->pipelined->node;
    bale_fold *const fold = reader->pipelined->job->kernels
                                ->reducer[node->statistic][node->array.inputs[0]->dtype->type]
                                .rows;
    bale_buffered *values = bale_pipelined_buffers(reader), *offsets = values + 1;
    const int64_t end = region->start[0] + (region->count[0] - 1) * region->step[0] + 1;
    for (int64_t i = 0, bounds[2]; i < region->count[0]; i++) {
        BALE_TRY(bale_buffered_bounds(bounds, offsets, region->start[0] + i * region->step[0], end,
                                      values->length, error));
        bale_value state = {{0}};
        for (int64_t at = bounds[0]; at < bounds[1]; at += BALE_RUN) {
            const int64_t count = bale_min(bounds[1] - at, BALE_RUN);
            BALE_TRY(bale_buffered_cover(values, at, count,
                                         region->count[0] > 1 ? INT64_MAX : bounds[1], error));
            fold((bale_states){&state, 1}, bale_buffered_at(values, at), 1, (size_t)count,
                 at == bounds[0]);
        }
        memcpy(target->data + i * target->strides[0], &state, (size_t)node->array.dtype->size);
    }
    return BALE_OK;
}

static bale_status plan_folds(bale_array **result, bale_job *job, bale_array *node,
                              const bale_box *needed) {
    return bale_plan_buffered(result, job, node, needed, read_folds);
}

static const bale_kind fold_kind = {"lazy", .operation = &(const bale_operation){NULL, plan_folds}};

bale_array *bale_build_row_fold(bale_builder *in, bale_statistic statistic, bale_array *values,
                                bale_array *offsets) {
    const bale_extents shape = {1, {bale_row_count(offsets)}};
    values = bale_build_working(in, values);
    const bale_reducer *reducer =
        &bale_kernels_for(BALE_ISA_SCALAR)->reducer[statistic][values->dtype->type];
    if (!reducer->rows)
        return bale_build_unsupported(in, values->dtype);
    const bale_dtype *dtype = bale_dtype_of_type(reducer->state);
    if (bale_array_size(values) == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    row_fold *node = bale_build_node(in, &fold_kind, sizeof *node, dtype, &shape,
                                     (bale_array *[]){values, offsets}, 2);
    if (!node)
        return bale_build_nothing(in);
    node->statistic = statistic;
    return &node->array;
}
