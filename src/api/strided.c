#include "array/strided.h"

#include "api/api.h"
#include "graph/lens.h"
#include "mutate/change.h"
#include "ops/reshape/shapes.h"

bale_status bale_strided_new(bale_array **array, bale_context *context, const bale_dtype *dtype,
                             int ndim, const int64_t *shape, const bale_strided_options *options,
                             bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_strided_options, options, 1, error));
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
    BALE_TRY(BALE_CHECK_RESERVED(bale_wrap_options, options, 1, error));
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, dtype->size, error));
    if (bale_volume(ndim, checked.length))
        BALE_REQUIRE(data, error);
    BALE_TRY(bale_strided_wrap(array, context, data, dtype, &checked,
                               options ? options : &(bale_wrap_options){0}, error));
    (*array)->borrowed = (*array)->live = true;
    return BALE_OK;
}

/* Whether it is a strided array, or a slice, transpose or reshape that lies in one's memory. */
static bool lies_in_memory(bale_array *array) {
    const bool moves_only =
        array->kind == &bale_view_kind ||
        (array->kind == &bale_lens_kind && ((bale_lens *)array)->type == BALE_LENS_RESHAPE);
    return moves_only ? lies_in_memory(array->inputs[0]) : bale_is_strided(array);
}

static uint8_t *first_element(bale_array *array) {
    if (bale_is_strided(array)) {
        bale_traits traits;
        bale_array_traits(&traits, array);
        return traits.memory.data;
    }
    uint8_t *data = first_element(array->inputs[0]);
    if (array->kind != &bale_view_kind || !bale_array_size(array))
        return data;
    const bale_map *map = &((bale_view *)array)->map;
    int64_t strides[BALE_MAX_DIMS];
    bale_view_strides(strides, array->inputs[0]);
    for (int axis = 0; axis < map->ndim; axis++)
        data += map->of[axis].start * strides[axis];
    return data;
}

void *bale_data(int64_t *strides, bale_array *array) {
    if (!lies_in_memory(array))
        return NULL;
    if (strides)
        bale_view_strides(strides, array);
    return first_element(array);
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

bale_status bale_copy(bale_array *target, bale_array *source, bale_error *error) {
    BALE_REQUIRE(target, error);
    BALE_REQUIRE(source, error);
    if (bale_is_view(target) && lies_in_memory(target))
        return bale_assign(target, NULL, 0, source, error);
    bale_array *values = NULL, *spread = NULL;
    bale_status status = begin_copy(&values, target, source, error);
    if (status == BALE_OK)
        status = bale_graph_broadcast(&spread, values, &target->shape, error);
    if (status == BALE_OK)
        status = bale_write_strided(target, spread, error);
    bale_release(spread);
    bale_release(values);
    return BALE_EXPLAIN(status, error, "copy");
}

bale_status bale_copy_flat(bale_array *target, bale_array *source, bale_error *error) {
    BALE_REQUIRE(target, error);
    BALE_REQUIRE(source, error);
    bale_builder in = {source->context, .error = error};
    bale_array *values = bale_build_snapshot(&in, source);
    if (bale_array_size(values) != bale_size(target))
        BALE_REFUSE(&in, BALE_ERROR_VALUE,
                    "copy: cannot copy the %lld elements of shape %s into the %lld of shape %s",
                    (long long)bale_array_size(values), bale_format_shape(&values->shape).text,
                    (long long)bale_size(target), bale_format_shape(&target->shape).text);
    const bale_extents shape = bale_array_shape(target);
    values = bale_build_reshape(&in, values, &shape);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_copy(target, values, error));
    return bale_build_finish(NULL, &in, NULL);
}
