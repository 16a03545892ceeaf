#include "plan/rewrite/transpose.h"

#include "graph/lens.h"
#include "graph/orient.h"
#include "plan/pipelined.h"

enum { DEEPEST = 16 };

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)node, (void)index;
    *part = *box;
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    return bale_pipelined_read(reader, 0, region, target, error);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    bale_pipelined *pipelined;
    bale_status status = bale_pipelined_new(&pipelined, sizeof *pipelined, job, node, needed);
    if (status == BALE_OK)
        status = bale_op_input_arrange(pipelined->inputs, NULL);
    if (status == BALE_OK) {
        bale_traits traits;
        bale_op_input_traits(&traits, pipelined->inputs, false);
        memcpy(pipelined->traits.unit, traits.unit, sizeof traits.unit);
        pipelined->traits.chunked = traits.chunked;
        pipelined->traits.weight = bale_program_weight(&pipelined->inputs->program);
        pipelined->read = read_region;
    }
    return bale_pipelined_finish(result, pipelined, needed, status);
}

/* Its input as it is. Views of it do not reach through to the operands. */
static const bale_kind fence_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

/* The transposed view of a chunked array that the values follow, if they are more than its copy and
 * no operand gives them a layout. */
static bale_array *find_view(bale_orientation *way, const bale_array *values) {
    bale_array *node = bale_main_operand((bale_array *)values);
    for (int depth = 0;
         depth < DEEPEST && (bale_joined_axis(node) >= 0 || bale_taken_axis(node) >= 0); depth++)
        node = bale_main_operand(bale_joined_axis(node) >= 0 ? bale_longest_part(node)
                                                             : node->inputs[0]);
    if (node == values || values->layout || node->kind != &bale_view_kind ||
        !node->inputs[0]->layout || !bale_find_orientation(way, node))
        return NULL;
    way->reversed = 0;
    for (int axis = 0; axis < node->shape.ndim; axis++)
        if (way->order[axis] != axis)
            return node;
    return NULL;
}

bale_array *bale_push_down_transpose(bale_builder *in, bale_array *values) {
    bale_orientation way;
    if (values->kind != &bale_elementwise_kind || !find_view(&way, values))
        return values;
    bale_array *input = bale_build_oriented(in, values, &way);
    bale_array *fence =
        bale_build_node(in, &fence_kind, sizeof *fence, input->dtype, &input->shape, &input, 1);
    return bale_build_unoriented(in, fence ? fence : bale_build_nothing(in), &way);
}

bale_status bale_transpose_layout(bale_layout *layout, const bale_array *values,
                                  const bale_settings *settings, int item_size, bale_error *error) {
    bale_orientation way;
    const bale_array *view = find_view(&way, values);
    if (!view)
        return BALE_OK;
    const int ndim = values->shape.ndim;
    bale_extents shape = {ndim}, chunks = {ndim}, blocks = {ndim};
    for (int axis = 0; axis < ndim; axis++)
        shape.length[axis] = values->shape.length[way.order[axis]];
    const bale_array *base = view->inputs[0];
    BALE_TRY(bale_layout_choose(layout, settings, &shape, item_size, &(bale_storage){0},
                                bale_shape_equal(&base->shape, &shape) ? base->layout : NULL, NULL,
                                error));
    for (int axis = 0; axis < ndim; axis++) {
        chunks.length[way.order[axis]] = layout->chunk[axis];
        blocks.length[way.order[axis]] = layout->block[axis];
    }
    return bale_layout_make(layout, &values->shape, item_size, &chunks, &blocks, error);
}
