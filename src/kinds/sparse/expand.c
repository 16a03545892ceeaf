/* Reading a sparse array as a dense one, a line of a region at a time. */
#include "array/constant.h"
#include "kernel/copy.h"
#include "kinds/sparse/sparse.h"
#include "plan/pipelined.h"

/* Elements along the minor axis, and where they go. */
typedef struct line {
    int64_t first, count, step;
    uint8_t *to;
    int64_t stride;
} line;

/* The line's entries lie between the bounds. `bounds[0]` moves on past them. */
static bale_status fill(bale_buffered *buffers, const line *self, int64_t bounds[2], int64_t end,
                        bale_error *error) {
    bale_buffered *values = buffers, *indices = buffers + 1;
    const int64_t last = self->first + (self->count - 1) * self->step;
    BALE_TRY(bale_buffered_search(bounds, indices, bounds[1], self->first, end, error));
    for (; bounds[0] < bounds[1]; bounds[0]++) {
        BALE_TRY(bale_buffered_cover(indices, bounds[0], 1, end, error));
        int64_t at = bale_buffered_index(indices, bounds[0]);
        if (at > last)
            break;
        if (at < self->first)
            return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the array's indices are out of order");
        at -= self->first;
        if (self->step > 1 && at % self->step)
            continue;
        BALE_TRY(bale_buffered_cover(values, bounds[0], 1, end, error));
        memcpy(self->to + (self->step > 1 ? at / self->step : at) * self->stride,
               bale_buffered_at(values, bounds[0]), (size_t)values->item_size);
    }
    return BALE_OK;
}

static line line_along(int axis, const bale_region *region, const bale_span *target) {
    return (line){region->start[axis], region->count[axis], region->step[axis], target->data,
                  target->strides[axis]};
}

static bale_status read_lines(bale_buffered *buffers, int major, const bale_region *region,
                              const bale_span *target, bale_error *error) {
    const line lines = line_along(major, region, target);
    const int64_t last = lines.first + (lines.count - 1) * lines.step;
    line own = line_along(!major, region, target);
    int64_t bounds[2];
    BALE_TRY(bale_buffered_cover(buffers + 2, lines.first, 2, last + 2, error));
    BALE_TRY(bale_buffered_bounds(bounds, buffers + 2, last, last + 1, buffers->length, error));
    for (int64_t i = 0, end = bounds[1]; i < lines.count; i++, own.to += lines.stride) {
        BALE_TRY(bale_buffered_bounds(bounds, buffers + 2, lines.first + i * lines.step, last + 1,
                                      buffers->length, error));
        BALE_TRY(fill(buffers, &own, bounds, end, error));
    }
    return BALE_OK;
}

static bale_status read_keyed(bale_buffered *buffers, const bale_extents *shape,
                              const bale_region *region, const bale_span *target,
                              bale_error *error) {
    const int outer = shape->ndim - 1;
    int64_t at[BALE_MAX_DIMS] = {0}, strides[BALE_MAX_DIMS], bounds[] = {0, buffers->length};
    bale_key_strides(strides, BALE_COO, shape);
    do {
        line own = line_along(outer, region, target);
        own.to += bale_offset(outer, at, target->strides);
        for (int axis = 0; axis < outer; axis++)
            own.first += (region->start[axis] + at[axis] * region->step[axis]) * strides[axis];
        BALE_TRY(fill(buffers, &own, bounds, bounds[1], error));
    } while (bale_next_index(outer, at, bale_origin, region->count));
    return BALE_OK;
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const bale_composite *self = (const bale_composite *)reader->pipelined->node;
    bale_buffered *buffers = bale_pipelined_buffers(reader);
    bale_value zero = {{0}};
    bale_copy_span(target, &(bale_span){zero.bytes}, self->array.shape.ndim, region->count,
                   self->array.dtype->size, false);
    return bale_form_of(self) == BALE_COO
               ? read_keyed(buffers, &self->array.shape, region, target, error)
               : read_lines(buffers, bale_major_axis(self), region, target, error);
}

/* Any part of a line costs about as much as its entries, so a unit has a few times as many. */
bale_status bale_sparse_plan(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed) {
    const bale_composite *self = (bale_composite *)node;
    if (bale_entry_count(self) == 0)
        return bale_constant_new(result, job->context, node->dtype, &node->shape,
                                 &(bale_value){{0}}, job->error);
    const int minor = bale_major_axis(self) ? 0 : node->shape.ndim - 1;
    const int64_t length = node->shape.length[minor],
                  entries = bale_entry_count(self) / (bale_array_size(node) / length);
    bale_pipelined *pipelined;
    bale_status status = bale_pipelined_new(&pipelined, sizeof *pipelined, job, node, needed);
    if (status == BALE_OK) {
        pipelined->read = read_region;
        pipelined->traits.unit[minor] = bale_min(length, bale_clamp(4 * entries, 64, 4 * BALE_RUN));
        status = bale_pipelined_add_buffers(pipelined);
    }
    return bale_pipelined_finish(result, pipelined, needed, status);
}
