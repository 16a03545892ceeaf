/* Asking any array about itself, and reading from it. */
#include "api/api.h"

#include "array/digests.h"
#include "array/kept.h"
#include "array/strided.h"
#include "graph/lens.h"
#include "kinds/dispatch.h"
#include "label/handle.h"
#include "plan/collapse.h"
#include "plan/execute.h"

bale_context *bale_context_of(const bale_array *array) { return array->context; }
const bale_dtype *bale_dtype_of(const bale_array *array) { return array->dtype; }
int bale_ndim(const bale_array *array) { return array->shape.ndim; }

bale_status bale_shape(int64_t *shape, bale_array *array) {
    bale_extents now;
    const bale_status status = bale_array_read_shape(&now, array);
    for (int axis = 0; axis < now.ndim; axis++)
        shape[axis] = status == BALE_OK ? now.length[axis] : -1;
    return status;
}

int64_t bale_size(bale_array *array) {
    bale_array *composite;
    bale_extents now;
    if (bale_composite_type_of(array) && bale_array_snapshot(&composite, array, NULL) == BALE_OK) {
        const int64_t size = bale_composite_size(composite);
        bale_release(composite);
        return size;
    }
    return bale_array_read_shape(&now, array) == BALE_OK ? bale_volume(now.ndim, now.length) : -1;
}

int64_t bale_nbytes(bale_array *array) {
    return bale_max(bale_size(array) * array->dtype->size, -1);
}

int64_t bale_length(bale_array *array) {
    bale_extents now;
    return bale_array_read_shape(&now, array) == BALE_OK && now.ndim ? now.length[0] : -1;
}

void bale_bound_formula(bale_builder *in, bale_array *operand) {
    if (bale_build_ok(in))
        bale_build_note(in, bale_collapse_digests(in->context, in->error));
    bale_array *root = operand ? bale_root_of(operand) : NULL;
    bale_array *node = root && bale_is_variable(root) ? bale_variable_held(root) : NULL;
    if (node && bale_build_ok(in))
        bale_build_note(in, bale_collapse_formula(node, in->error));
    bale_release(node);
}

bale_status bale_hand_out(bale_array **result, bale_state state, bool read_only,
                          bale_error *error) {
    BALE_TRY(bale_variable_new(result, state, NULL, read_only, error));
    bale_digests_add(*result);
    return BALE_OK;
}

bale_status bale_hand_out_built(bale_array **result, bale_builder *in, bale_array *values,
                                const char *name) {
    bale_status status = bale_build_finish(&values, in, values);
    if (name)
        status = BALE_EXPLAIN(status, in->error, "%.100s", name);
    BALE_TRY(status);
    return bale_hand_out(result, (bale_state){values, NULL}, false, in->error);
}

bale_status bale_hand_out_labelled(bale_array **result, bale_builder *in,
                                   const bale_labelled *array, bool read_only, const char *name) {
    const bale_state state = bale_labelled_state(in, array);
    bale_status status = bale_build_finish(NULL, in, NULL);
    if (name)
        status = BALE_EXPLAIN(status, in->error, "%.100s", name);
    if (status == BALE_OK)
        return bale_hand_out(result, state, read_only, in->error);
    bale_state_release(state);
    return status;
}

bale_status bale_read(void *buffer, size_t capacity, bale_array *array, const int64_t *start,
                      const int64_t *count, bale_error *error) {
    BALE_REQUIRE(array, error);
    if (capacity)
        BALE_REQUIRE(buffer, error);
    bale_array *snapshot, *box = NULL, *target = NULL;
    BALE_TRY(bale_array_snapshot(&snapshot, array, error));
    bale_status status = bale_graph_box(&box, snapshot, start, count, error);
    if (status == BALE_OK && (size_t)bale_nbytes(box) > capacity)
        status = BALE_FAIL(error, BALE_ERROR_VALUE,
                           "read: the box takes %lld bytes, but the buffer has %zu",
                           (long long)bale_nbytes(box), capacity);
    if (status == BALE_OK)
        status = bale_strided_wrap(&target, array->context, buffer, box->dtype, &box->shape,
                                   &(bale_wrap_options){0}, error);
    if (status == BALE_OK)
        status = bale_exec_write(target, box, NULL, error);
    bale_release(target);
    bale_release(box);
    bale_release(snapshot);
    return status;
}

bale_status bale_item(bale_number *value, bale_array *array, const int64_t *indices,
                      bale_error *error) {
    BALE_REQUIRE(value, error);
    BALE_REQUIRE(array, error);
    if (array->shape.ndim)
        BALE_REQUIRE(indices, error);
    if (bale_is_opaque(array->dtype))
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "an element of %.200s is no number; read it with bale_read",
                         array->dtype->name);
    bale_index key[BALE_MAX_DIMS];
    for (int axis = 0; axis < array->shape.ndim; axis++)
        key[axis] = (bale_index){BALE_INDEX_AT, indices[axis], 0, 0};
    bale_array *element = array->shape.ndim ? NULL : bale_retain(array);
    if (!element)
        BALE_TRY((bale_composite_type_of(array) ? bale_slice : bale_graph_slice)(
            &element, array, key, array->shape.ndim, error));
    bale_value item;
    bale_status status = bale_read(&item, sizeof item, element, NULL, NULL, error);
    if (status == BALE_OK)
        *value = bale_number_load(array->dtype, &item);
    bale_release(element);
    return status;
}

bale_status bale_item_at(bale_number *value, bale_array *array, int64_t position,
                         bale_error *error) {
    BALE_REQUIRE(array, error);
    const bale_composite_type *type = bale_composite_type_of(array);
    if (type && type->not_dense) {
        bale_array *rows;
        BALE_TRY(bale_array_snapshot(&rows, array, error));
        const bale_status status = bale_item_at(value, rows->inputs[0], position, error);
        bale_release(rows);
        return status;
    }
    int64_t indices[BALE_MAX_DIMS];
    const bale_extents shape = bale_array_shape(array);
    const int64_t size = bale_volume(shape.ndim, shape.length);
    if (position < -size || position >= size)
        return BALE_FAIL(error, BALE_ERROR_INDEX, "index %lld is out of bounds for size %lld",
                         (long long)position, (long long)size);
    bale_unravel(indices, array->shape.ndim, position < 0 ? position + size : position,
                 shape.length);
    return bale_item(value, array, indices, error);
}
