/* Concatenation: each region is read from the parts that it meets. */
#include "base/util.h"
#include "graph/convert.h"
#include "ops/reshape/shapes.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/stage.h"

/* Parts that a reader keeps open. So any number of files can be joined. */
enum { OPEN_PARTS = 4 };

/* Of many simple parts, such as files, a plan looks only at those that it needs. */
enum { FEW_PARTS = 64, MOST_NODES = 32 };

typedef struct join {
    bale_array array;
    int axis;
    int64_t starts[]; /* of each part, and then the end */
} join;

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    const join *self = (const join *)node;
    const int axis = self->axis;
    const int64_t start = bale_max(box->start[axis], self->starts[index]);
    *part = *box;
    part->start[axis] = start - self->starts[index];
    part->count[axis] =
        bale_max(bale_min(box->start[axis] + box->count[axis], self->starts[index + 1]) - start, 0);
}

static int64_t part_at(const join *self, const bale_job *job, int64_t position) {
    int64_t index;
    job->kernels->keys[BALE_TYPE_uint64].search(&index, &position, 1, self->starts + 1,
                                                (size_t)self->array.input_count, true);
    return index;
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const join *self = (const join *)reader->pipelined->node;
    const int axis = self->axis;
    bale_region part = *region;
    bale_span span = *target;
    for (int64_t done = 0; done < region->count[axis]; done += part.count[axis]) {
        const int64_t at = region->start[axis] + done * region->step[axis];
        const int64_t index = part_at(self, reader->pipelined->job, at);
        part.start[axis] = at - self->starts[index];
        part.count[axis] =
            bale_min(region->count[axis] - done,
                     bale_ceil_div(self->starts[index + 1] - at, region->step[axis]));
        span.data = target->data + done * target->strides[axis];
        BALE_TRY(bale_pipelined_read(reader, index, &part, &span, error));
    }
    return BALE_OK;
}

/* The part with the largest unit sets that of the whole. */
static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    (void)needed;
    const bale_array *node = pipelined->node;
    const int ndim = node->shape.ndim;
    int64_t largest = 1; /* what reading a part takes */
    for (int i = 0; i < node->input_count; i++) {
        bale_traits traits;
        if (!pipelined->inputs[i].job)
            continue;
        bale_op_input_traits(&traits, &pipelined->inputs[i], false);
        largest = bale_max(largest, traits.scratch);
        if (bale_volume(ndim, traits.unit) > bale_volume(ndim, pipelined->traits.unit)) {
            memcpy(pipelined->traits.unit, traits.unit, sizeof traits.unit);
            pipelined->traits.chunked = traits.chunked;
        }
    }
    for (int i = 0; i < node->input_count; i++)
        if (pipelined->inputs[i].job)
            BALE_TRY(bale_op_input_arrange(&pipelined->inputs[i], pipelined->traits.unit));
    const int64_t open = bale_clamp(bale_plan_room(pipelined->job) / 2 / largest, 1, OPEN_PARTS);
    pipelined->cursor_count = (int)bale_min(node->input_count, open);
    pipelined->read = read_region;
    return BALE_OK;
}

static join *new_node(bale_builder *in, const bale_kind *kind, bale_array *const *parts,
                      int64_t count, int axis, const bale_extents *shape, int64_t start) {
    join *self = bale_build_node(in, kind, sizeof *self + (size_t)(count + 1) * sizeof(int64_t),
                                 parts[0]->dtype, shape, parts, count);
    if (!self)
        return NULL;
    self->axis = axis;
    self->starts[0] = start;
    for (int64_t i = 0; i < count; i++)
        self->starts[i + 1] = self->starts[i] + parts[i]->shape.length[axis];
    return self;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(bale_pipelined), job, node, needed, arrange);
}

static int joined_axis(const bale_array *node) { return ((const join *)node)->axis; }

static const bale_kind join_kind = {
    "lazy", .operation = &(const bale_operation){needs, plan, .joined_axis = joined_axis}};

static bool shows_stored(const bale_array *node) {
    return bale_is_stored(node->kind == &bale_view_kind ? node->inputs[0] : node);
}

/* Whether it is stored, or a formula of at most `*nodes` cheap nodes, as unpacking a file is. */
static bool is_simple(const bale_array *node, int *nodes) {
    if (shows_stored(node))
        return true;
    bool simple = --*nodes >= 0 &&
                  (node->kind == &bale_view_kind || (node->kind == &bale_elementwise_kind &&
                                                     !((const bale_elementwise *)node)->udf));
    for (int i = 0; simple && i < node->input_count; i++)
        simple = is_simple(node->inputs[i], nodes);
    return simple;
}

/* The job's schedule may have a node of the part for another user, and store less of it than the
 * part needs. It has none of a copy. */
static bale_array *copy_of(bale_builder *in, bale_array *node) {
    if (shows_stored(node))
        return node;
    bale_array *inputs[BALE_MAX_ARITY] = {NULL};
    for (int i = 0; i < node->input_count; i++)
        inputs[i] = copy_of(in, node->inputs[i]);
    return node->kind == &bale_view_kind
               ? bale_build_view(in, *inputs, &node->shape, &((bale_view *)node)->map)
               : BALE_MAKE(in, bale_graph_node_like(&in->next, (bale_elementwise *)node, inputs,
                                                    in->error));
}

/* Plans a join of the needed parts. Their two neighbours come along, to show that it is partial. */
static bale_status plan_wide(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed) {
    const join *self = (join *)node;
    const int64_t start = needed->start[self->axis], last = start + needed->count[self->axis] - 1;
    const int64_t first = bale_max(part_at(self, job, start) - 1, 0),
                  count = bale_min(part_at(self, job, last) + 2, node->input_count) - first;
    bale_builder in = {job->context, .error = job->error};
    bale_array **parts = bale_build_memory(&in, count, sizeof *parts);
    for (int64_t i = 0; parts && i < count; i++)
        parts[i] = copy_of(&in, node->inputs[first + i]);
    join *narrow = parts && bale_build_ok(&in) ? new_node(&in, &join_kind, parts, count, self->axis,
                                                          &node->shape, self->starts[first])
                                               : NULL;
    if (narrow) {
        narrow->array.layout = node->layout;
        bale_build_note(&in, bale_stage_graph(result, job, &narrow->array, needed));
    }
    return bale_build_finish(NULL, &in, NULL);
}

static const bale_kind wide_join_kind = {
    "lazy", .operation = &(const bale_operation){needs, plan_wide, .schedules_inputs = true,
                                                 .joined_axis = joined_axis}};

/* The chunks of the longest part, unless they are small only because it is. */
static const bale_layout *layout_to_follow(const join *self) {
    const bale_array *longest = bale_longest_part(&self->array);
    const bale_layout *layout = longest->layout;
    const bool few = bale_array_size(&self->array) <= 16 * bale_array_size(longest);
    return layout && (few || layout->chunk_count > 1 || layout->block_count > 1) ? layout : NULL;
}

static bale_array *new_join(bale_builder *in, bale_array *const *parts, int64_t count, int axis,
                            const bale_extents *shape) {
    bool wide = count > FEW_PARTS;
    for (int64_t i = 0; wide && i < count; i++)
        wide = is_simple(parts[i], &(int){MOST_NODES});
    join *self = new_node(in, wide ? &wide_join_kind : &join_kind, parts, count, axis, shape, 0);
    if (!self)
        return bale_build_nothing(in);
    self->array.layout = layout_to_follow(self);
    return &self->array;
}

bale_array *bale_build_concatenate(bale_builder *in, bale_array *const *parts, int64_t count,
                                   int axis) {
    bale_array **filled = bale_build_memory(in, count, sizeof *filled);
    if (filled && parts[0]->shape.ndim == 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "0-d arrays cannot be joined");
    if (!filled || !BALE_STEP(in, bale_axis_resolve(&axis, parts[0]->shape.ndim, in->error)))
        return bale_build_nothing(in);
    const bale_dtype *dtype = parts[0]->dtype;
    bale_extents shape = parts[0]->shape;
    for (int64_t i = 1; i < count; i++) {
        bale_extents other = parts[i]->shape;
        other.length[axis] = shape.length[axis] =
            bale_size_add(shape.length[axis], other.length[axis]);
        if (!bale_shape_equal(&other, &shape))
            return BALE_REFUSE(
                in, BALE_ERROR_VALUE,
                "array %lld has shape %s, which does not go with shape %s of array 0", (long long)i,
                bale_format_shape(&parts[i]->shape).text, bale_format_shape(&parts[0]->shape).text);
        dtype = bale_build_promote(in, dtype, bale_build_unpacked(in, parts[i])->dtype);
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (bale_array_size(parts[i]))
            filled[kept++] = bale_build_cast(in, parts[i], dtype);
    if (kept == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    return kept == 1 ? *filled : new_join(in, filled, kept, axis, &shape);
}

bale_array *bale_build_stack(bale_builder *in, bale_array *const *parts, int64_t count, int axis) {
    bale_array **layers = bale_build_memory(in, count, sizeof *layers);
    if (!layers || !BALE_STEP(in, bale_axis_resolve(&axis, parts[0]->shape.ndim + 1, in->error)))
        return bale_build_nothing(in);
    for (int64_t i = 0; i < count; i++) {
        if (!bale_shape_equal(&parts[i]->shape, &parts[0]->shape))
            return BALE_REFUSE(in, BALE_ERROR_VALUE,
                               "array %lld has shape %s, but array 0 has shape %s", (long long)i,
                               bale_format_shape(&parts[i]->shape).text,
                               bale_format_shape(&parts[0]->shape).text);
        layers[i] = bale_build_expand(in, parts[i], bale_axis_set(axis));
    }
    return bale_build_concatenate(in, layers, count, axis);
}
