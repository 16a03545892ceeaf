/* The changes of an array's shape. */
#include "api/group_labels.h"
#include "convention/convention.h"
#include "kinds/dispatch.h"
#include "mutate/change.h"

static bale_extents pending_shape(bale_array *array) {
    return bale_variable_pending(array)->version->shape;
}

/* `count` elements from `*position` on must lie within the axis. */
static bale_status place(int64_t *position, int64_t count, int axis, bale_array *array,
                         bale_error *error) {
    const int64_t length = pending_shape(array).length[axis], given = *position;
    *position += given < 0 ? length : 0;
    if (*position >= 0 && count >= 0 && *position <= length - count)
        return BALE_OK;
    if (count == 0)
        return BALE_FAIL(error, BALE_ERROR_INDEX,
                         "position %lld is out of bounds for axis %d with size %lld",
                         (long long)given, axis, (long long)length);
    return BALE_FAIL(error, BALE_ERROR_INDEX,
                     "%lld elements from %lld on are out of bounds for axis %d with size %lld",
                     (long long)count, (long long)given, axis, (long long)length);
}

/* Adds `delta` layers of zeros, or removes that many if it is negative. */
static bale_status change_length(bale_array *array, int axis, int64_t position, int64_t delta,
                                 bale_error *error) {
    BALE_TRY(bale_resize_coordinates(array, axis, position, delta, NULL, error));
    if (bale_composite_type_of(array))
        return bale_kinds_splice(
            array, (bale_splice){axis, position, bale_max(-delta, 0), bale_max(delta, 0)}, error);
    return delta > 0 ? bale_open_gap(array, axis, position, delta, NULL, error)
                     : bale_close_gap(array, axis, position, -delta, error);
}

/* Axes shrink before any grows, so that no step is larger than the start or the end. */
static bale_status resize(bale_array *array, int ndim, const int64_t *lengths,
                          const int64_t *positions, bale_error *error) {
    bale_extents shape;
    const bale_extents old = pending_shape(array);
    BALE_TRY(bale_shape_make(&shape, ndim, lengths, array->dtype->size, error));
    if (ndim != old.ndim)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "shape %s has %d dimensions, but the array has %d",
                         bale_format_shape(&shape).text, ndim, old.ndim);
    for (int step = 0; step < 2 * ndim; step++) {
        const int axis = step % ndim;
        const int64_t delta = shape.length[axis] - old.length[axis];
        int64_t position =
            positions ? positions[axis] : bale_min(shape.length[axis], old.length[axis]);
        if (step < ndim ? delta >= 0 : delta <= 0)
            continue;
        BALE_TRY(place(&position, bale_max(-delta, 0), axis, array, error));
        BALE_TRY(change_length(array, axis, position, delta, error));
    }
    return BALE_OK;
}

bale_status bale_resize(bale_array *array, int ndim, const int64_t *shape, const int64_t *position,
                        bale_error *error) {
    bale_status status = bale_begin_on(array, error);
    if (status == BALE_OK)
        status = bale_variable_end(array, resize(array, ndim, shape, position, error), error);
    return BALE_EXPLAIN(status, error, "resize");
}

/* Gives `values` the axis that a single row lacks. */
static bale_status as_rows(bale_array **rows, bale_array *values, const bale_extents *shape,
                           int axis, bale_error *error) {
    bale_index key[BALE_MAX_DIMS] = {{0}};
    key[axis].type = BALE_INDEX_NEW_AXIS;
    const bool single = values->shape.ndim == shape->ndim - 1;
    if (!single && values->shape.ndim != shape->ndim)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "rows have shape %s, but the array has %d dimensions",
                         bale_format_shape(&values->shape).text, shape->ndim);
    for (int other = 0; other < shape->ndim; other++)
        if (other != axis &&
            values->shape.length[other - (single && other > axis)] != shape->length[other])
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "rows have shape %s, but axis %d of the array has length %lld",
                             bale_format_shape(&values->shape).text, other,
                             (long long)shape->length[other]);
    return bale_graph_slice(rows, values, key, single ? axis + 1 : 0, error);
}

/* With no `position`, at the end. `source` has the values of what the caller has `given`. */
static bale_status insert_rows(bale_array *array, const int64_t *position, bale_array *source,
                               bale_array *given, int axis, bale_error *error) {
    const bale_extents shape = pending_shape(array);
    BALE_TRY(bale_axis_resolve(&axis, shape.ndim, error));
    int64_t at = position ? *position : shape.length[axis];
    BALE_TRY(place(&at, 0, axis, array, error));
    const bale_extents more = bale_array_shape(source);
    const int64_t count = more.ndim == shape.ndim ? more.length[axis] : 1;
    BALE_TRY(bale_resize_coordinates(array, axis, at, count, given, error));
    if (bale_composite_type_of(array))
        return bale_kinds_splice(array, (bale_splice){axis, at, .rows = source}, error);
    bale_array *values, *rows = NULL;
    BALE_TRY(bale_values_of(&values, source, array->dtype, error));
    bale_status status = as_rows(&rows, values, &shape, axis, error);
    if (status == BALE_OK && rows->shape.length[axis])
        status = bale_open_gap(array, axis, at, rows->shape.length[axis], rows, error);
    bale_release(rows);
    bale_release(values);
    return status;
}

static bale_status insert(bale_array *array, const int64_t *position, bale_array *source, int axis,
                          bale_error *error) {
    BALE_REQUIRE(source, error);
    if (source->context != array->context)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the arrays belong to different contexts");
    bale_builder in = {array->context, .error = error};
    bale_array *values = bale_build_in_units(&in, array, source);
    if (bale_build_ok(&in))
        bale_build_note(&in, insert_rows(array, position, values, source, axis, error));
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_append(bale_array *array, bale_array *rows, int axis, bale_error *error) {
    bale_status status = bale_begin_on(array, error);
    if (status == BALE_OK)
        status = bale_variable_end(array, insert(array, NULL, rows, axis, error), error);
    return BALE_EXPLAIN(status, error, "append");
}

bale_status bale_insert(bale_array *array, int64_t position, bale_array *rows, int axis,
                        bale_error *error) {
    bale_status status = bale_begin_on(array, error);
    if (status == BALE_OK)
        status = bale_variable_end(array, insert(array, &position, rows, axis, error), error);
    return BALE_EXPLAIN(status, error, "insert");
}

static bale_status cut(bale_array *array, int64_t position, int64_t count, int axis,
                       bale_error *error) {
    BALE_TRY(bale_axis_resolve(&axis, array->shape.ndim, error));
    BALE_TRY(place(&position, count, axis, array, error));
    return count ? change_length(array, axis, position, -count, error) : BALE_OK;
}

bale_status bale_delete(bale_array *array, int64_t position, int64_t count, int axis,
                        bale_error *error) {
    bale_status status = bale_begin_on(array, error);
    if (status == BALE_OK)
        status = bale_variable_end(array, cut(array, position, count, axis, error), error);
    return BALE_EXPLAIN(status, error, "delete");
}
