/* Statistics of moving windows, as a pipelined operator. A piece is read with its halo, and the
 * kernel works on that in place, in a time that does not depend on the window.
 *
 * The operator's unit is twice as long as the halo, which bounds what is read twice. A long window
 * so makes for long, thin pieces: (730, 2, 1440) for a year of daily maps. Where those cross the
 * blocks of the source or of the result, the planner rechunks, as it does for a sort. */
#include "array/layout.h"
#include "base/util.h"
#include "exec/blocking.h"
#include "kernel/copy.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"
#include "ops/window/window.h"
#include "plan/pipelined.h"

#include <math.h>

enum { CACHED_BOX = 128 * 1024, CACHED_PLACES = 8 * 1024 }; /* elements */

typedef struct moving {
    bale_array array;
    bale_reach reach; /* within the array's lengths */
    bale_axes axes;   /* along which it reaches at all */
    bale_moving_rule rule;
} moving;

typedef struct mover {
    bale_pipelined pipelined;
    int64_t items, states; /* that a reader has room for */
} mover;

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)index;
    const bale_reach *reach = &((const moving *)node)->reach;
    for (int axis = 0; axis < node->shape.ndim; axis++) {
        const int64_t end = box->start[axis] + box->count[axis] + reach->after[axis];
        part->start[axis] = bale_max(box->start[axis] - reach->before[axis], 0);
        part->count[axis] = bale_min(end, node->shape.length[axis]) - part->start[axis];
    }
}

/* The elements along `axes` of a box with its halo. */
static int64_t with_halo(const moving *self, const int64_t *box, bale_axes axes) {
    int64_t extents[BALE_MAX_DIMS];
    for (int axis = 0; axis < self->array.shape.ndim; axis++)
        extents[axis] = box[axis] + self->reach.before[axis] + self->reach.after[axis];
    return bale_volume_on(self->array.shape.ndim, extents, axes);
}

/* The kernel wants the axes of the window outermost. */
static bale_span kernel_order(void *data, const moving *self, const int64_t *extents) {
    bale_span span = {data};
    int64_t stride = self->array.dtype->size;
    for (int moves = 0; moves < 2; moves++) {
        for (int axis = self->array.shape.ndim - 1; axis >= 0; axis--) {
            if (bale_has_axis(self->axes, axis) != moves)
                continue;
            span.strides[axis] = stride;
            stride *= extents[axis];
        }
    }
    return span;
}

static bale_status read_piece(bale_pipelined_reader *reader, const bale_region *piece,
                              const bale_span *target, bale_error *error) {
    const mover *self = (const mover *)reader->pipelined;
    const moving *node = (const moving *)self->pipelined.node;
    const int ndim = node->array.shape.ndim, size = node->array.dtype->size;
    uint8_t *scratch = reader->scratch, *data = bale_carve(&scratch, self->items * size);
    bale_slide work = {node->rule, .capacity = self->states, .states = (double *)scratch};
    const bale_box bounds = bale_region_bounds(ndim, piece);
    bale_box part;
    needs(&part, &node->array, 0, &bounds);
    bale_region source = *piece;
    int64_t extents[BALE_MAX_DIMS] = {0}, missing[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t halo = node->reach.before[axis] + node->reach.after[axis];
        extents[axis] = halo ? bounds.count[axis] + halo : piece->count[axis];
        if (!halo)
            continue;
        source.start[axis] = part.start[axis];
        source.count[axis] = part.count[axis];
        source.step[axis] = 1;
        missing[axis] = part.start[axis] - (bounds.start[axis] - node->reach.before[axis]);
        work.length[work.ndim] = extents[axis];
        work.window[work.ndim] = halo + 1;
        work.origin[work.ndim++] = bounds.start[axis];
    }
    work.width = bale_volume_on(ndim, extents, ~node->axes);
    bale_span span = kernel_order(data, node, extents);
    if (bale_volume(ndim, source.count) < bale_volume(ndim, extents))
        memset(data, 0xff, (size_t)(bale_volume(ndim, extents) * size)); /* NaNs */
    span.data += bale_offset(ndim, missing, span.strides);
    BALE_TRY(bale_pipelined_read(reader, 0, &source, &span, error));
    self->pipelined.job->kernels->windows[node->array.dtype->type]->slide(data, &work);
    span.data = data;
    for (int axis = 0; axis < ndim; axis++)
        span.strides[axis] *=
            bale_has_axis(node->axes, axis) && piece->count[axis] > 1 ? piece->step[axis] : 1;
    bale_copy_span(target, &span, ndim, piece->count, size, false);
    return BALE_OK;
}

static int64_t scratch_for(const moving *node, const int64_t *box) {
    return bale_size_add(
        bale_size_mul(with_halo(node, box, ~0U), node->array.dtype->size),
        bale_size_mul(with_halo(node, box, node->axes), BALE_SLIDE_DOUBLES * sizeof(double)));
}

/* Halves a box until it fits: along the window while it is far longer than that, then across. */
static void shrink(int64_t *box, const moving *node, int64_t room) {
    for (int stage = 0; stage < 2; stage++) {
        for (int axis = 0; axis < node->array.shape.ndim; axis++) {
            const int64_t halo = node->reach.before[axis] + node->reach.after[axis];
            const int64_t least = halo ? 4 * halo : stage ? 1 : INT64_MAX;
            while (box[axis] > least && scratch_for(node, box) > room)
                box[axis] = bale_ceil_div(box[axis], 2);
        }
    }
}

static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    mover *self = (mover *)pipelined;
    const moving *node = (const moving *)pipelined->node;
    const bale_extents *shape = &node->array.shape;
    const int64_t room = bale_job_room(pipelined->job) / 2;
    int64_t *unit = pipelined->traits.unit, *piece = pipelined->piece, box[BALE_MAX_DIMS];
    bale_traits source;
    bale_op_input_traits(&source, pipelined->inputs, false);
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t side = source.unit[axis],
                      halo = bale_round_up(node->reach.before[axis], side) +
                             bale_round_up(node->reach.after[axis], side);
        unit[axis] = bale_min(bale_max(2 * halo, side), shape->length[axis]);
    }
    shrink(unit, node, room);
    memcpy(piece, unit, sizeof box);
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        for (memcpy(box, piece, sizeof box); box[axis] < shape->length[axis];) {
            box[axis] = bale_min(2 * box[axis], shape->length[axis]);
            if (with_halo(node, box, ~0U) > CACHED_BOX || scratch_for(node, box) > room ||
                with_halo(node, box, node->axes) > 2L * CACHED_PLACES)
                break;
            piece[axis] = box[axis];
        }
    }
    for (int axis = 0; axis < shape->ndim; axis++)
        box[axis] = bale_min(piece[axis], needed->count[axis]);
    self->items = with_halo(node, box, ~0U);
    self->states = bale_max(with_halo(node, box, node->axes),
                            bale_min(self->items, bale_min(4L * CACHED_PLACES, room / 128)));
    pipelined->traits.scratch = BALE_CARVING + self->items * node->array.dtype->size +
                                self->states * BALE_SLIDE_DOUBLES * (int64_t)sizeof(double);
    pipelined->traits.weight = 8;
    pipelined->cost = 1;
    pipelined->read = read_piece;
    return bale_op_input_arrange(pipelined->inputs, piece);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(mover), job, node, needed, arrange);
}

static const bale_kind kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

static bale_reach within(const bale_reach *reach, const bale_extents *shape) {
    bale_reach cut = {{0}};
    for (int axis = 0; axis < shape->ndim; axis++) {
        cut.before[axis] = bale_min(reach->before[axis], shape->length[axis] - 1);
        cut.after[axis] = bale_min(reach->after[axis], shape->length[axis] - 1);
    }
    return cut;
}

bale_array *bale_build_moving(bale_builder *in, bale_array *array, const bale_reach *reach,
                              bale_moving_rule rule) {
    if (bale_array_size(array) == 0)
        return array;
    moving *self = bale_build_node(in, &kind, sizeof *self, array->dtype, &array->shape, &array, 1);
    if (!self)
        return bale_build_nothing(in);
    self->reach = within(reach, &array->shape);
    for (int axis = 0; axis < array->shape.ndim; axis++)
        self->axes |= self->reach.before[axis] + self->reach.after[axis] ? bale_axis_set(axis) : 0;
    self->rule = rule;
    self->array.layout = array->layout;
    return &self->array;
}

/* Each window becomes axes of its own, which follow those that it lies along. */
bale_array *bale_build_moving_median(bale_builder *in, bale_array *array, const bale_reach *reach) {
    if (bale_array_size(array) == 0)
        return array;
    const bale_reach cut = within(reach, &array->shape);
    const bale_extents shape = array->shape;
    int64_t widths[2 * BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < shape.ndim; axis++) {
        widths[2L * axis] = cut.before[axis];
        widths[2L * axis + 1] = cut.after[axis];
    }
    bale_array *nans =
        bale_build_full(in, array->dtype, &(bale_extents){2, {shape.ndim, 2}}, bale_float(NAN));
    array = bale_build_pad(in, array, &(bale_padding){"constant", widths, nans});
    bale_axes windows = 0;
    for (int axis = shape.ndim - 1; axis >= 0 && bale_build_ok(in); axis--) {
        const int64_t window = cut.before[axis] + cut.after[axis] + 1;
        if (window == 1)
            continue;
        bale_array *index = BALE_BINARY(in, add, bale_build_counter(in, shape.length[axis], 0, 2),
                                        bale_build_counter(in, window, 1, 2));
        array = bale_build_take(in, array, index, axis, true);
        windows = windows << 1 | bale_axis_set(axis + 1);
    }
    return windows ? bale_build_reduced(in, "nanmedian", array, windows) : array;
}

bale_array *bale_build_filled(bale_builder *in, bale_array *array, int axis, int64_t limit) {
    if (limit >= array->shape.length[axis] - 1)
        return bale_build_running_last(in, array, axis);
    bale_reach reach = {{0}};
    reach.before[axis] = limit;
    return bale_build_moving(in, array, &reach, (bale_moving_rule){BALE_MOVING_LAST, 1});
}
