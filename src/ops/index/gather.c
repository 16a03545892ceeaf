/* Plans a gather. Indices that jump about would decode a block for each point, so there are three
 * ways, of which the cost model picks one. For `a[i]` with a million elements in `a`:
 *
 *     10 random indices                   in place: each decodes one block
 *     a million, and `a` fits in memory   a copy, in which a point is one load
 *     a million, and it does not          sort the indices, read `a` once in that order, and sort
 *                                         the values back: a sort-merge join
 *
 * If each index takes a long row, a copy in a file does as well as one in memory. */
#include "ops/index/gather.h"

#include "array/chunked.h"
#include "base/util.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"
#include "plan/planner.h"
#include "plan/stage.h"

#include <math.h>

/* Bytes that are worth a read of their own from a file. */
enum { LONG_ROW = 256 };

/* Elements: a tile of this size fits any budget. */
enum { SMALL_BOX = 64 * 1024 };

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    const bale_gather *self = (const bale_gather *)node;
    for (int axis = 0; axis < node->inputs[index]->shape.ndim; axis++) {
        const int from = index == 0                          ? self->follows[axis]
                         : bale_has_axis(self->points, axis) ? axis
                                                             : -1;
        part->start[axis] = from < 0 ? part->start[axis] : box->start[from];
        part->count[axis] = from < 0 ? part->count[axis] : box->count[from];
    }
}

/* At worst. The points of a piece that lie in one cell of the source are read together. */
static bale_access point_access(const bale_gather *self, const bale_op_input *input,
                                const bale_box *needed) {
    const bale_box *part = &input->program.part;
    const int ndim = self->array.inputs[0]->shape.ndim;
    bale_traits traits;
    bale_op_input_traits(&traits, input, false);
    double cells = 1;
    for (int axis = 0; axis < ndim; axis++)
        if (bale_has_axis(self->indexed & ~self->local, axis))
            cells *= (double)bale_ceil_div(part->count[axis], traits.unit[axis]);
    const double points =
        (double)bale_volume_on(self->array.shape.ndim, needed->count, self->points);
    const double row = (double)bale_volume_on(ndim, part->count, ~self->indexed);
    const double depth = (double)bale_volume_on(ndim, traits.unit, self->indexed);
    const int64_t tile = bale_fewer_if_wide(
        bale_min(bale_job_batch(input->job), bale_block_target(&input->job->settings)),
        input->program.widest);
    const double together =
        (double)bale_max(tile / bale_volume_on(ndim, traits.unit, ~self->indexed), 1);
    const double visits = cells >= together ? points : points / together * cells;
    bale_access access =
        bale_op_input_access(input, points * row / (double)input->program.elements);
    if (traits.memory.data)
        return bale_op_input_access(input, 1);
    access.rough = true;
    access.points = points;
    if (cells > 2) { /* a reader keeps its last block */
        access.made = visits * depth * row;
        access.reads = visits;
    }
    return access;
}

/* Indices that count along some axes go through the source in C order, which can cross its units.
 */
static void add_crossing(bale_access *access, const bale_gather *self, const bale_op_input *input) {
    const bale_axes counting = self->indexed & self->local;
    if (!counting || counting == self->indexed)
        return;
    int64_t tile[BALE_MAX_DIMS];
    bale_slab(tile, input->program.shape.ndim, input->program.part.count,
              bale_job_batch(input->job));
    const bale_access crossing = bale_op_input_in_boxes(input, tile);
    access->made = fmax(access->made, access->items * crossing.made / crossing.least *
                                          fmin(access->wanted / access->items * 16, 1));
}

/* Sorts the positions of all elements, reads them in that order, and sorts the values back. */
static bale_status plan_sorted(bale_array **result, bale_job *job, const bale_gather *self,
                               const bale_box *needed) {
    const bale_array *node = &self->array;
    bale_builder in = {job->context, .error = job->error};
    bale_selection selection = {.shape = node->shape};
    memcpy(selection.shape.length, needed->count, sizeof needed->count);
    memcpy(selection.follows, self->follows, sizeof self->follows);
    bale_box part;
    for (int axis = 0, input = 1; axis < node->inputs[0]->shape.ndim; axis++)
        if (self->follows[axis] < 0 && bale_input_needs(&part, node, input++, needed))
            selection.index[axis] = bale_build_box(&in, node->inputs[input - 1], &part);
    bale_input_needs(&part, node, 0, needed);
    selection.array = bale_build_box(&in, node->inputs[0], &part);

    bale_array *indices[BALE_MAX_DIMS];
    int64_t strides[BALE_MAX_DIMS];
    bale_selection_points(&in, indices, &selection);
    bale_c_strides(strides, selection.array->shape.ndim, part.count, 1);
    bale_array *positions = bale_build_offsets(&in, indices, strides, selection.array->shape.ndim);
    positions = bale_build_ravel(&in, bale_build_broadcast(&in, positions, &selection.shape));
    bale_array *values = bale_build_take(&in, bale_build_ravel(&in, selection.array),
                                         bale_build_sort(&in, positions, 0, false), 0, true);
    values =
        bale_build_placed(&in, bale_build_unsort(&in, positions, values), &node->shape, needed);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_stage_graph(result, job, values, needed));
    return bale_build_finish(NULL, &in, NULL);
}

/* Clears `*direct` if the source cannot be made cheap to read point by point. */
static bale_status arrange_source(bool *direct, bale_op_input *input, const bale_gather *self,
                                  const bale_box *needed) {
    const bale_program *program = &input->program;
    const int ndim = program->shape.ndim, size = program->dtype->size;
    int64_t row[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        row[axis] = self->follows[axis] < 0 ? 1 : program->part.count[axis];
    bale_slab(row, ndim, row,
              bale_fewer_if_wide(bale_block_target(&input->job->settings), program->widest));
    bale_access access = point_access(self, input, needed);
    add_crossing(&access, self, input);
    access.otherwise =
        bale_volume(ndim, row) * size >= LONG_ROW ? BALE_ELSE_SPILLS : BALE_ELSE_SORTS;
    if (!bale_should_store(input->job, &access)) {
        BALE_TRY(bale_op_input_arrange(input, NULL));
        input->program.waste = (float)(access.made / access.least);
        return BALE_OK;
    }
    *direct = access.otherwise == BALE_ELSE_SPILLS ||
              bale_plan_fits(input->job, program->elements * size);
    const bale_reason reason = {"selecting from it would decode each block",
                                access.made / access.least};
    return *direct ? bale_store_program(input->job, &input->program, row, reason) : BALE_OK;
}

/* The indices are read again for each piece along the axes that they do not span. */
static bale_status arrange_indices(bale_pipelined *pipelined, const bale_box *needed) {
    const bale_array *node = pipelined->node;
    for (bale_op_input *input = pipelined->inputs + 1;
         input < pipelined->inputs + node->input_count; input++) {
        const int64_t results = bale_volume(node->shape.ndim, needed->count);
        const int64_t pieces = bale_ceil_div(results, bale_job_batch(pipelined->job));
        bale_access access = bale_op_input_access(
            input, fmin((double)results / (double)input->program.elements, (double)pieces));
        access.otherwise = BALE_ELSE_NOTHING;
        BALE_TRY(bale_op_input_declare(input, &access, "these indices would be computed", NULL));
    }
    return BALE_OK;
}

/* Long rows that are taken along one axis have the boxes of their source, and a pass that follows
 * those decodes each once. Whether the source is stored first does not count, since that depends on
 * the budget and the order of a reduction must not. */
static bool keeps_boxes(bale_traits *source, const bale_gather *self, const bale_op_input *input) {
    const bale_extents *shape = &self->array.inputs[0]->shape;
    bale_op_input_traits(source, input, false);
    return source->chunked && bale_volume(shape->ndim, source->unit) <= SMALL_BOX &&
           self->array.input_count == 2 && self->array.shape.ndim == shape->ndim &&
           self->points == self->indexed &&
           !bale_is_prefix(shape->ndim, source->unit, shape->length) &&
           bale_volume_on(shape->ndim, input->program.part.count, ~self->indexed) *
                   self->array.dtype->size >=
               LONG_ROW;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    bale_pipelined *pipelined;
    bool direct = true;
    bale_status status =
        bale_pipelined_new(&pipelined, bale_gather_pipelined_size, job, node, needed);
    bale_traits source;
    const bool boxed =
        status == BALE_OK && keeps_boxes(&source, (bale_gather *)node, pipelined->inputs);
    if (status == BALE_OK)
        status = arrange_source(&direct, pipelined->inputs, (bale_gather *)node, needed);
    if (!direct) {
        bale_release(&pipelined->array);
        return plan_sorted(result, job, (bale_gather *)node, needed);
    }
    if (status == BALE_OK)
        status = arrange_indices(pipelined, needed);
    if (status == BALE_OK)
        bale_gather_reader(pipelined);
    if (boxed) {
        pipelined->traits.chunked = true;
        memcpy(pipelined->traits.unit, source.unit, sizeof source.unit);
    }
    return bale_pipelined_finish(result, pipelined, needed, status);
}

static int taken_axis(const bale_array *node) {
    const bale_gather *self = (const bale_gather *)node;
    const bool in_place = node->input_count == 2 &&
                          node->inputs[0]->shape.ndim == node->shape.ndim &&
                          self->points == self->indexed;
    return in_place ? __builtin_ctz(self->indexed) : -1;
}

static const bale_kind gather_kind = {
    "lazy", .operation = &(const bale_operation){needs, plan, .taken_axis = taken_axis}};

bale_array *bale_build_gather(bale_builder *in, const bale_selection *selection) {
    bale_array *inputs[BALE_MAX_DIMS + 1] = {selection->array};
    const bale_extents *shape = &selection->shape;
    if (bale_volume(shape->ndim, shape->length) == 0)
        return bale_build_full(in, selection->array->dtype, shape, bale_int(0));
    if (bale_array_size(selection->array) == 0)
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "an axis of size 0 has no element to take");
    bale_gather own = {.local = selection->local, .points = bale_all_axes(shape->ndim)};
    for (int axis = 0; axis < selection->array->shape.ndim; axis++) {
        own.follows[axis] = selection->index[axis] ? -1 : selection->follows[axis];
        own.indexed |= selection->index[axis] ? bale_axis_set(axis) : 0;
        own.points &= selection->index[axis] ? ~0U : ~bale_axis_set(selection->follows[axis]);
    }
    const bale_extents points = bale_shape_reduced(shape, ~own.points);
    int count = 1;
    for (int axis = 0; axis < selection->array->shape.ndim; axis++)
        if (selection->index[axis])
            inputs[count++] = bale_build_broadcast(in, selection->index[axis], &points);
    bale_gather *self = bale_build_node(in, &gather_kind, sizeof *self, selection->array->dtype,
                                        shape, inputs, count);
    if (!self)
        return bale_build_nothing(in);
    memcpy(&self->follows, &own.follows, sizeof own - offsetof(bale_gather, follows));
    return &self->array;
}

bale_array *bale_build_take(bale_builder *in, bale_array *array, bale_array *index, int axis,
                            bool local) {
    const int added = index->shape.ndim;
    bale_selection selection = {array, {array->shape.ndim - 1 + added}, .local = local ? ~0U : 0};
    if (!bale_build_allows(in, selection.shape.ndim))
        return bale_build_nothing(in);
    for (int from = 0; from < array->shape.ndim; from++)
        if (from != axis)
            selection.shape
                .length[selection.follows[from] = from < axis ? from : from - 1 + added] =
                array->shape.length[from];
    memcpy(selection.shape.length + axis, index->shape.length, (size_t)added * sizeof(int64_t));
    selection.index[axis] = bale_build_align(in, index, axis, selection.shape.ndim);
    return bale_build_gather(in, &selection);
}
