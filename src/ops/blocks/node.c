/* Makes the node of a block function. */
#include "ops/blocks/blocks.h"

#include "base/memory.h"
#include "base/number.h"
#include "graph/arrange.h"

#define MOST_HALO (INT64_C(1) << 40)

static void destroy(bale_array *array) {
    bale_block_node *self = (bale_block_node *)array;
    if (self->options.release)
        self->options.release(self->options.user);
    bale_code_release(self->code);
    bale_free((void *)self->options.parameters);
    bale_free(self->fills);
}

static const bale_kind kind = {"lazy", .destroy = destroy, .operation = &bale_block_operation};

static bale_status check_axis(const bale_block_options *options, int axis, int ndim,
                              bale_error *error) {
    const bale_halo *halo = &options->halo[axis];
    if (bale_min(halo->before, halo->after) < 0 || bale_max(halo->before, halo->after) > MOST_HALO)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the halo of axis %d must be from 0 to 2**40",
                         axis);
    if (axis >= ndim && (halo->before || halo->after))
        return BALE_FAIL(error, BALE_ERROR_AXIS, "axis %d has a halo, but the array has %d axes",
                         axis, ndim);
    if ((unsigned)halo->boundary > BALE_BOUNDARY_NONE)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown boundary rule %d", halo->boundary);
    const int64_t side = options->blocks.length[axis];
    if (options->blocks.ndim &&
        (options->blocks.ndim != ndim || (axis < ndim && side < 1 && side != -1)))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "blocks need a positive length, or -1, for each of the %d axes", ndim);
    return BALE_OK;
}

static bale_status check_options(const bale_block_options *options, int ndim, bale_error *error) {
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        BALE_TRY(check_axis(options, axis, ndim, error));
    if (options->by_chunk && options->blocks.ndim)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "give either blocks or by_chunk, not both");
    if (options->result_shape && !options->result_blocks)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "result_shape needs result_blocks");
    if ((unsigned)options->parameter_count > BALE_MAX_BLOCK_PARAMETERS)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the limit is %d parameters, not %d",
                         BALE_MAX_BLOCK_PARAMETERS, options->parameter_count);
    for (int i = 0; i < options->parameter_count; i++) {
        const bale_typed_data *given = options->parameters ? &options->parameters[i] : NULL;
        if (!given || !given->dtype || !given->data || given->count < 1)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "parameter %d needs a dtype, data and a positive count", i);
    }
    return BALE_OK;
}

/* The list, and after it each parameter's elements, in one allocation. */
static bale_status copy_parameters(bale_block_node *self, const bale_block_options *given,
                                   bale_error *error) {
    enum { ALIGNMENT = 64 };
    int64_t ends[BALE_MAX_BLOCK_PARAMETERS + 1] = {given->parameter_count *
                                                   (int64_t)sizeof(bale_typed_data)};
    for (int i = 0; i < given->parameter_count; i++)
        ends[i + 1] = bale_size_add(
            bale_size_add(ends[i] / ALIGNMENT * ALIGNMENT, ALIGNMENT),
            bale_size_mul(given->parameters[i].count, given->parameters[i].dtype->size));
    bale_typed_data *list;
    BALE_TRY(BALE_NEW_BYTES(list, self->array.context, ends[given->parameter_count], error));
    for (int i = 0; i < given->parameter_count; i++) {
        list[i] = given->parameters[i];
        const int64_t bytes = list[i].count * list[i].dtype->size;
        list[i].data = memcpy((char *)list + ends[i + 1] - bytes, list[i].data, (size_t)bytes);
    }
    self->options.parameters = list;
    return BALE_OK;
}

static bale_status store_fills(bale_block_node *self, bale_error *error) {
    bool used = false;
    for (const bale_halo *halo = self->options.halo; halo < self->options.halo + BALE_MAX_DIMS;
         halo++)
        used |= halo->boundary == BALE_BOUNDARY_CONSTANT && (halo->before || halo->after);
    BALE_TRY(BALE_NEW(self->fills, self->array.context, self->input_count, error));
    for (int i = 0; used && i < self->input_count; i++) {
        const bale_dtype *dtype = self->array.inputs[i]->dtype;
        const bale_status status =
            bale_is_number(dtype)
                ? bale_number_store(&self->fills[i], self->options.fill, dtype, error)
                : BALE_OK;
        BALE_TRY(BALE_EXPLAIN(status, error, "the value beyond the boundary"));
    }
    return BALE_OK;
}

static bale_status describe_inputs(bale_extents *shape, const bale_dtype **dtype,
                                   bale_array *const *inputs, int count,
                                   const bale_block_options *options, bale_error *error) {
    if (!count && (!options->shape || !options->dtype))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "without inputs it needs a shape and a dtype");
    *shape = (bale_extents){0};
    if (options->shape)
        BALE_TRY(bale_shape_make(shape, options->shape->ndim, options->shape->length, 1, error));
    *dtype = options->dtype ? options->dtype : inputs[0]->dtype;
    for (int i = 0; i < count; i++) {
        const bale_extents others = *shape;
        if (!bale_shape_broadcast(shape, &inputs[i]->shape))
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "operands could not be broadcast together with shapes %s %s",
                             bale_format_shape(&others).text,
                             bale_format_shape(&inputs[i]->shape).text);
        if (!options->dtype)
            BALE_TRY(bale_common_dtype(dtype, *dtype, inputs[i]->dtype, error));
    }
    return check_options(options, shape->ndim, error);
}

bale_array *bale_build_blocks(bale_builder *in, bale_block_function *function,
                              bale_array *const *inputs, int count,
                              const bale_block_options *options) {
    bale_extents shape;
    const bale_dtype *dtype;
    bale_array **spread = bale_build_memory(in, count + 1L, sizeof *spread);
    if (!BALE_STEP(in, describe_inputs(&shape, &dtype, inputs, count, options, in->error)))
        return bale_build_nothing(in);
    for (int i = 0; i < count; i++)
        spread[i] =
            bale_build_broadcast(in, bale_build_cast(in, inputs[i], inputs[i]->dtype), &shape);
    if (!count)
        *spread = bale_build_full(in, BALE_BOOL, &shape, bale_int(0));
    bale_block_grid grid;
    if (!BALE_STEP(in,
                   bale_choose_cells(&grid, in->context, spread, count, dtype, options, in->error)))
        return bale_build_nothing(in);
    if (bale_volume(grid.result.ndim, grid.result.length) == 0)
        return bale_build_full(in, dtype, &grid.result, bale_int(0));
    if (bale_volume(shape.ndim, shape.length) == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "it cannot drop an empty axis of the shape %s",
                           bale_format_shape(&shape).text);
    bale_block_node *self =
        bale_build_node(in, &kind, sizeof *self, dtype, &grid.result, spread, bale_max(count, 1));
    if (!self)
        return bale_build_nothing(in);
    self->grid = grid;
    self->array.layout = &self->grid.layout;
    self->function = function;
    self->input_count = count;
    self->options = *options;
    self->options.shape = self->options.result_blocks = self->options.result_shape = NULL;
    self->options.parameters = NULL;
    self->options.release = NULL;
    pthread_mutex_init(&self->lock, NULL);
    return BALE_STEP(in, copy_parameters(self, options, in->error)) &&
                   BALE_STEP(in, store_fills(self, in->error))
               ? &self->array
               : bale_build_nothing(in);
}
