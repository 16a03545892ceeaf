/* Asking any array about itself, and reading from it. */
#include "api/api.h"

#include "array/strided.h"
#include "exec/exec.h"

bale_context *bale_context_of(const bale_array *array) { return array->context; }
const bale_dtype *bale_dtype_of(const bale_array *array) { return array->dtype; }
int bale_ndim(const bale_array *array) { return array->shape.ndim; }

void bale_shape(int64_t *shape, bale_array *array) {
    for (int axis = 0; axis < array->shape.ndim; axis++)
        shape[axis] = array->shape.length[axis];
}

int64_t bale_size(bale_array *array) { return bale_array_size(array); }
int64_t bale_nbytes(bale_array *array) { return bale_size(array) * array->dtype->size; }
int64_t bale_length(bale_array *array) { return array->shape.ndim ? array->shape.length[0] : -1; }

void bale_describe(bale_info *info, bale_array *array) {
    *info = (bale_info){.kind = array->kind->name, .flags = bale_is_stored(array) ? 0 : BALE_LAZY};
    if (array->kind->describe)
        array->kind->describe(info, array);
}

bale_status bale_slice(bale_array **view, bale_array *array, const bale_index *key, int count,
                       bale_error *error) {
    BALE_OUTPUT(view, error);
    BALE_REQUIRE(array, error);
    if (count)
        BALE_REQUIRE(key, error);
    bale_array *made;
    BALE_TRY(bale_graph_slice(&made, array, key, count, error));
    /* A single element is a value, as in NumPy. */
    bale_status status = made->shape.ndim ? BALE_OK : bale_array_snapshot(view, made, error);
    if (made->shape.ndim)
        *view = made;
    else
        bale_release(made);
    return status;
}

static bale_status select_box(bale_array **box, bale_array *array, const int64_t *start,
                              const int64_t *count, bale_error *error) {
    bale_extents shape = array->shape;
    bale_map map = {.ndim = shape.ndim};
    for (int axis = 0; axis < shape.ndim; axis++) {
        const int64_t length = shape.length[axis], first = start ? start[axis] : 0;
        const int64_t wanted = count ? count[axis] : length - bale_clamp(first, 0, length);
        if (first < 0 || wanted < 0 || first > length || wanted > length - first)
            return BALE_FAIL(error, BALE_ERROR_INDEX,
                             "read: %lld elements from %lld on are out of bounds for axis %d with "
                             "size %lld",
                             (long long)wanted, (long long)first, axis, (long long)length);
        map.of[axis] = (struct bale_map_axis){axis, first, 1};
        shape.length[axis] = wanted;
    }
    if (!bale_shape_equal(&shape, &array->shape))
        return bale_graph_view(box, array, &shape, &map, error);
    *box = bale_retain(array);
    return BALE_OK;
}

bale_status bale_read(void *buffer, size_t capacity, bale_array *array, const int64_t *start,
                      const int64_t *count, bale_error *error) {
    BALE_REQUIRE(array, error);
    if (capacity)
        BALE_REQUIRE(buffer, error);
    bale_array *snapshot, *box = NULL, *target = NULL;
    BALE_TRY(bale_array_snapshot(&snapshot, array, error));
    bale_status status = select_box(&box, snapshot, start, count, error);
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
    bale_index key[BALE_MAX_DIMS];
    for (int axis = 0; axis < array->shape.ndim; axis++)
        key[axis] = (bale_index){BALE_INDEX_AT, indices[axis], 0, 0};
    bale_array *element;
    BALE_TRY(bale_graph_slice(&element, array, key, array->shape.ndim, error));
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
    int64_t shape[BALE_MAX_DIMS], indices[BALE_MAX_DIMS];
    bale_shape(shape, array);
    const int64_t size = bale_volume(array->shape.ndim, shape);
    if (position < -size || position >= size)
        return BALE_FAIL(error, BALE_ERROR_INDEX, "index %lld is out of bounds for size %lld",
                         (long long)position, (long long)size);
    bale_unravel(indices, array->shape.ndim, position < 0 ? position + size : position, shape);
    return bale_item(value, array, indices, error);
}
