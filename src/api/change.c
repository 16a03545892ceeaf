/* Each change checks its arguments against the latest commit, inside a transaction of its own. */
#include "ops/change.h"

#include "api/api.h"
#include "array/strided.h"

static bale_array *base_of(bale_array *array) {
    return array->kind == &bale_view_kind ? array->inputs[0] : array;
}

static bale_status require_variable(const bale_array *array, bale_error *error) {
    if (bale_is_variable(array))
        return BALE_OK;
    if (array->kind == &bale_view_kind || bale_is_strided(array))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a %s cannot do that; a compressed array can",
                         bale_is_strided(array) ? "strided array" : "view");
    return BALE_FAIL(error, BALE_ERROR_VALUE, "the array is read-only");
}

bale_status bale_begin_on(bale_array *array, bale_error *error) {
    BALE_REQUIRE(array, error);
    BALE_TRY(require_variable(array, error));
    return bale_variable_begin(array, error);
}

bale_status bale_begin(bale_array *array, bale_error *error) {
    return bale_begin_on(array ? base_of(array) : NULL, error);
}

bale_status bale_commit(bale_array *array, bale_error *error) {
    BALE_REQUIRE(array, error);
    BALE_TRY(require_variable(base_of(array), error));
    return bale_variable_end(base_of(array), BALE_OK, error);
}

void bale_rollback(bale_array *array) {
    if (array && bale_is_variable(base_of(array)))
        bale_variable_end(base_of(array), BALE_ERROR_CANCELLED, NULL);
}

bool bale_takes_transactions(bale_array *array) { return !bale_is_strided(base_of(array)); }

bale_status bale_snapshot(bale_array **snapshot, bale_array *array, bale_error *error) {
    BALE_OUTPUT(snapshot, error);
    BALE_REQUIRE(array, error);
    bale_state state;
    BALE_TRY(bale_array_state(&state, array, error));
    return bale_variable_new(snapshot, state, NULL, true, error);
}

bale_status bale_compact(bale_array *array, bale_error *error) {
    bale_status status = bale_begin_on(array, error);
    if (status == BALE_OK)
        status = bale_variable_end(array, bale_reclaim(array, error), error);
    return BALE_EXPLAIN(status, error, "compact");
}

/* Turns an assignment to a view into one to a region of its base: `values`, which has the view's
 * shape, is seen through the inverse of the view's map. */
static bale_status invert(bale_array **inverted, bale_region *region, const bale_view *view,
                          bale_array *values, bale_error *error) {
    bale_extents shape = {(int)view->map.ndim};
    bale_map map = {.ndim = view->array.shape.ndim};
    for (int axis = 0; axis < map.ndim; axis++)
        map.of[axis].axis = BALE_FIXED;
    for (int axis = 0; axis < shape.ndim; axis++) {
        const struct bale_map_axis of = view->map.of[axis];
        const int64_t count = of.axis == BALE_FIXED ? 1 : view->array.shape.length[of.axis];
        const int64_t last = of.step < 0 ? count - 1 : 0;
        region->start[axis] = of.start + last * of.step;
        region->count[axis] = shape.length[axis] = count;
        region->step[axis] = count > 1 ? bale_abs(of.step) : 1;
        if (count > 1)
            map.of[of.axis] = (struct bale_map_axis){axis, last, of.step < 0 ? -1 : 1};
    }
    return bale_graph_view(inverted, values, &shape, &map, error);
}

static bale_status write_strided(bale_array *base, const bale_region *region, bale_array *values,
                                 bale_error *error) {
    BALE_TRY(bale_strided_begin_write(base, error));
    bale_traits traits;
    bale_array_traits(&traits, base);
    bale_span span = traits.memory;
    span.data += bale_offset(base->shape.ndim, region->start, span.strides);
    for (int axis = 0; axis < base->shape.ndim; axis++)
        span.strides[axis] *= region->step[axis];
    bale_array *part;
    BALE_TRY(bale_strided_wrap(&part, base->context, span.data, base->dtype, &values->shape,
                               &(bale_wrap_options){span.strides, .swapped = traits.swapped},
                               error));
    const bale_status status = bale_copy(part, values, error);
    bale_release(part);
    return status;
}

/* Python ends `a[i:j] += 1` by assigning the slice to itself. */
static bool is_same_view(const bale_view *view, const bale_array *other) {
    return other->kind == &bale_view_kind && other->inputs[0] == view->base &&
           bale_shape_equal(&other->shape, &view->array.shape) &&
           memcmp(&((const bale_view *)other)->map, &view->map, sizeof view->map) == 0;
}

static bale_status assign_to_view(const bale_view *view, bale_array *source, bale_error *error) {
    bale_array *base = view->base, *values = NULL, *spread = NULL, *inverted = NULL;
    if (source->context != base->context)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the arrays belong to different contexts");
    const bale_extents shape = bale_array_shape(base);
    BALE_TRY(bale_view_check(view, &shape, error));
    bale_region region;
    bale_status status = bale_values_of(&values, source, base->dtype, error);
    if (status == BALE_OK)
        status = bale_graph_broadcast(&spread, values, &view->array.shape, error);
    const bool writes = bale_array_size(&view->array) && !is_same_view(view, source);
    if (status == BALE_OK && writes)
        status = invert(&inverted, &region, view, spread, error);
    if (status == BALE_OK && writes)
        status = (bale_is_strided(base) ? write_strided : bale_write_region)(base, &region,
                                                                             inverted, error);
    bale_release(inverted);
    bale_release(spread);
    bale_release(values);
    return status;
}

static bale_status assign(bale_array *target, const bale_index *key, int count, bale_array *source,
                          bale_error *error) {
    bale_array *view;
    BALE_TRY(bale_graph_slice(&view, target, key, count, error));
    const bale_status status = assign_to_view((bale_view *)view, source, error);
    bale_release(view);
    return status;
}

static bale_status begin_writing(bale_array *target, bale_error *error) {
    return bale_takes_transactions(target) ? bale_begin(target, error) : BALE_OK;
}

static bale_status end_writing(bale_array *target, bale_status status, bale_error *error) {
    return bale_takes_transactions(target) ? bale_variable_end(base_of(target), status, error)
                                           : status;
}

bale_status bale_assign(bale_array *target, const bale_index *key, int count, bale_array *source,
                        bale_error *error) {
    BALE_REQUIRE(target, error);
    BALE_REQUIRE(source, error);
    if (count)
        BALE_REQUIRE(key, error);
    bale_status status = begin_writing(target, error);
    if (status == BALE_OK)
        status = end_writing(target, assign(target, key, count, source, error), error);
    return BALE_EXPLAIN(status, error, "assign");
}

/* NumPy's rule "same_kind". */
static bale_status update(bale_array *target, const char *name, bale_array *operand,
                          bale_error *error) {
    static const char kinds[] = "buif";
    bale_array *result;
    BALE_TRY(bale_apply(&result, name, (bale_array *[]){target, operand}, 2, error));
    bale_status status;
    if (strchr(kinds, result->dtype->kind) > strchr(kinds, target->dtype->kind))
        status =
            BALE_FAIL(error, BALE_ERROR_TYPE, "%s: cannot put a result of %s into an array of %s",
                      name, result->dtype->name, target->dtype->name);
    else if (result->shape.ndim > target->shape.ndim)
        status = BALE_FAIL(error, BALE_ERROR_VALUE,
                           "%s: the result has more dimensions than the array", name);
    else
        status = assign(target, NULL, 0, result, error);
    bale_release(result);
    return status;
}

bale_status bale_update(bale_array *target, const char *name, bale_array *operand,
                        bale_error *error) {
    BALE_REQUIRE(target, error);
    BALE_TRY(begin_writing(target, error));
    return end_writing(target, update(target, name, operand, error), error);
}
