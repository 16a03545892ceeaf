#include "array/strided.h"

#include "api/api.h"
#include "exec/exec.h"
#include "kernel/copy.h"
#include "ops/change.h"

bale_status bale_strided_new(bale_array **array, bale_context *context, const bale_dtype *dtype,
                             int ndim, const int64_t *shape, const bale_strided_options *options,
                             bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, dtype->size, error));
    return bale_strided_allocate(array, context, dtype, &checked,
                                 options ? options : &(bale_strided_options){0}, error);
}

bale_status bale_wrap(bale_array **array, bale_context *context, void *data,
                      const bale_dtype *dtype, int ndim, const int64_t *shape,
                      const bale_wrap_options *options, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, dtype->size, error));
    if (bale_volume(ndim, checked.length))
        BALE_REQUIRE(data, error);
    return bale_strided_wrap(array, context, data, dtype, &checked,
                             options ? options : &(bale_wrap_options){0}, error);
}

void *bale_data(int64_t *strides, bale_array *array) {
    if (!bale_is_strided(array))
        return NULL;
    bale_traits traits;
    bale_array_traits(&traits, array);
    for (int axis = 0; strides && axis < array->shape.ndim; axis++)
        strides[axis] = traits.memory.strides[axis];
    return traits.memory.data;
}

bale_status bale_strides_for(int64_t *strides, const bale_dtype *dtype, int ndim,
                             const int64_t *shape, bale_order order, bale_error *error) {
    BALE_REQUIRE(dtype, error);
    if (ndim)
        BALE_REQUIRE(strides, error);
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, dtype->size, error));
    (order == BALE_ORDER_F ? bale_f_strides : bale_c_strides)(strides, ndim, shape, dtype->size);
    return BALE_OK;
}

/* Gives the source's values as they are now and in the target's dtype, and readies the target. */
static bale_status begin_copy(bale_array **values, bale_array *target, bale_array *source,
                              bale_error *error) {
    if (!bale_is_strided(target))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the target must be strided, not %s",
                         target->kind->name);
    if (source->context != target->context)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the arrays belong to different contexts");
    BALE_TRY(bale_values_of(values, source, target->dtype, error));
    return bale_strided_begin_write(target, error);
}

/* The executor computes in C order, so a plain copy between other orders is faster without it. */
static bale_status copy_values(bale_array *target, bale_array *values, bale_error *error) {
    if (!bale_is_strided(values) || bale_strided_overlap(target, values))
        return bale_exec_write(target, values, NULL, error);
    bale_traits to, from;
    bale_array_traits(&to, target);
    bale_array_traits(&from, values);
    bale_copy_span(&to.memory, &from.memory, target->shape.ndim, target->shape.length,
                   target->dtype->size, to.swapped != from.swapped);
    return BALE_OK;
}

bale_status bale_copy(bale_array *target, bale_array *source, bale_error *error) {
    BALE_REQUIRE(target, error);
    BALE_REQUIRE(source, error);
    bale_array *values = NULL, *spread = NULL;
    bale_status status = begin_copy(&values, target, source, error);
    if (status == BALE_OK)
        status = bale_graph_broadcast(&spread, values, &target->shape, error);
    if (status == BALE_OK)
        status = copy_values(target, spread, error);
    bale_release(spread);
    bale_release(values);
    return BALE_EXPLAIN(status, error, "copy");
}

/* A C-contiguous array's memory under another shape. Any other array gives null. */
static bale_status reshape_contiguous(bale_array **reshaped, bale_array *array,
                                      const bale_extents *shape, bale_error *error) {
    bale_info info;
    bale_describe(&info, array);
    if (!bale_is_strided(array) || !(info.flags & BALE_C_CONTIGUOUS))
        return BALE_OK;
    bale_traits traits;
    bale_array_traits(&traits, array);
    return bale_strided_wrap(reshaped, array->context, traits.memory.data, array->dtype, shape,
                             &(bale_wrap_options){.swapped = traits.swapped}, error);
}

static bale_status copy_flat_values(bale_array *target, bale_array *values, bale_error *error) {
    if (bale_array_size(values) != bale_array_size(target))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "cannot copy the %lld elements of shape %s into the %lld of shape %s",
                         (long long)bale_array_size(values), bale_format_shape(&values->shape).text,
                         (long long)bale_array_size(target),
                         bale_format_shape(&target->shape).text);
    bale_array *to = NULL, *from = NULL;
    BALE_TRY(reshape_contiguous(&to, target, &values->shape, error));
    if (!to)
        BALE_TRY(reshape_contiguous(&from, values, &target->shape, error));
    bale_status status = to || from ? copy_values(to ? to : target, from ? from : values, error)
                                    : bale_exec_write_flat(target, values, error);
    bale_release(to);
    bale_release(from);
    return status;
}

bale_status bale_copy_flat(bale_array *target, bale_array *source, bale_error *error) {
    BALE_REQUIRE(target, error);
    BALE_REQUIRE(source, error);
    bale_array *values = NULL;
    bale_status status = begin_copy(&values, target, source, error);
    if (status == BALE_OK)
        status = copy_flat_values(target, values, error);
    bale_release(values);
    return BALE_EXPLAIN(status, error, "copy");
}
