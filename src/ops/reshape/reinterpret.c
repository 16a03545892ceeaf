/* The views in another dtype, and the same bytes as elements of another size. */
#include "graph/convert.h"
#include "kernel/copy.h"
#include "ops/reshape/shapes.h"
#include "plan/pipelined.h"

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    const int last = node->shape.ndim - 1, ours = node->dtype->size,
              theirs = node->inputs[index]->dtype->size;
    *part = *box;
    part->start[last] = box->start[last] * ours / theirs;
    part->count[last] =
        bale_ceil_div((box->start[last] + box->count[last]) * ours, theirs) - part->start[last];
}

static bale_status read_piece(bale_pipelined_reader *reader, const bale_region *piece,
                              const bale_span *target, bale_error *error) {
    const bale_array *node = reader->pipelined->node;
    const int ndim = node->shape.ndim, size = node->dtype->size,
              input_size = node->inputs[0]->dtype->size;
    const bale_box bounds = bale_region_bounds(ndim, piece);
    bale_box part;
    needs(&part, node, 0, &bounds);
    BALE_TRY(bale_cursor_fill(reader->cursors, reader->pipelined->inputs, &part, reader->scratch,
                              error));
    bale_span from = bale_dense_span(reader->scratch + piece->start[ndim - 1] * size % input_size,
                                     ndim, part.count, input_size);
    from.strides[ndim - 1] = size;
    for (int axis = 0; axis < ndim; axis++)
        from.strides[axis] *= piece->count[axis] > 1 ? piece->step[axis] : 0;
    bale_copy_span(target, &from, ndim, piece->count, size, false);
    return BALE_OK;
}

static bale_status arrange(bale_pipelined *self, const bale_box *needed) {
    const bale_array *node = self->node;
    const int last = node->shape.ndim - 1, size = node->dtype->size;
    bale_box part;
    needs(&part, node, 0, needed);
    BALE_TRY(bale_op_input_step(self->piece, self->inputs, part.count));
    const int theirs = node->inputs[0]->dtype->size;
    self->piece[last] = bale_ceil_div(self->piece[last] * theirs, size);
    /* A piece can start and end within an element of the input. */
    self->traits.scratch =
        bale_volume(last, self->piece) * (self->piece[last] * size + 2L * theirs);
    for (int axis = 0; axis <= last; axis++)
        self->traits.unit[axis] = bale_min(self->piece[axis], node->shape.length[axis]);
    self->read = read_piece;
    return BALE_OK;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(bale_pipelined), job, node, needed, arrange);
}

static const bale_kind resize_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

static bale_extents shape_in(const bale_array *array, const bale_dtype *dtype) {
    bale_extents shape = array->shape;
    if (shape.ndim)
        shape.length[shape.ndim - 1] =
            shape.length[shape.ndim - 1] * array->dtype->size / dtype->size;
    return shape;
}

bale_array *bale_build_reinterpret(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    if (dtype->size == array->dtype->size)
        return bale_build_extract(in, array, 0, dtype);
    const bale_extents shape = shape_in(array, dtype);
    if (bale_array_size(array) == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    bale_array *node = bale_build_node(in, &resize_kind, sizeof *node, dtype, &shape, &array, 1);
    return node ? node : bale_build_nothing(in);
}

static bale_array *refract(bale_builder *in, bale_array *values, bale_lens_type type,
                           const bale_array *like) {
    return (type == BALE_LENS_CONVERT ? bale_build_cast : bale_build_reinterpret)(in, values,
                                                                                  like->dtype);
}

bale_array *bale_view_retyped(bale_builder *in, bale_array *view, const bale_dtype *dtype,
                              bale_lens_type type) {
    if (!bale_build_ok(in) || dtype == view->dtype)
        return view;
    bale_lens lens = {{.dtype = dtype, .shape = view->shape}, type, .refract = refract};
    const int last = view->shape.ndim - 1, size = view->dtype->size;
    bale_view_strides(lens.strides, view);
    if (type == BALE_LENS_CONVERT) {
        bale_c_strides(lens.strides, view->shape.ndim, view->shape.length, dtype->size);
    } else if (dtype->size != size) {
        if (last < 0 || view->shape.length[last] * size % dtype->size)
            return BALE_REFUSE(
                in, BALE_ERROR_VALUE, "the last axis of shape %s of %s is no whole number of %s",
                bale_format_shape(&view->shape).text, view->dtype->name, dtype->name);
        if (view->shape.length[last] > 1 && bale_array_size(view) && lens.strides[last] != size)
            return BALE_REFUSE(in, BALE_ERROR_VALUE,
                               "for a dtype of another size, the last axis must be contiguous");
        lens.array.shape = shape_in(view, dtype);
        lens.strides[last] = dtype->size;
    }
    return bale_build_lens(in, view, &lens);
}

static bale_array *refract_part(bale_builder *in, bale_array *values, bale_lens_type type,
                                const bale_array *like) {
    (void)type;
    return bale_build_extract(in, values, ((const bale_lens *)like)->offset, like->dtype);
}

bale_array *bale_view_part(bale_builder *in, bale_array *view, int offset,
                           const bale_dtype *dtype) {
    if (!bale_build_ok(in))
        return view;
    bale_lens lens = {{.dtype = dtype, .shape = view->shape}, BALE_LENS_PART, refract_part, offset};
    bale_view_strides(lens.strides, view);
    return bale_build_lens(in, view, &lens);
}
