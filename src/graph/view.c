/* Views: another array seen through a map. */
#include "array/variable.h"
#include "base/error.h"
#include "base/util.h"
#include "graph/lens.h"

bale_status bale_view_check(const bale_view *view, const bale_extents *shape, bale_error *error) {
    for (int axis = 0; axis < shape->ndim && bale_array_size(&view->array); axis++) {
        const struct bale_map_axis of = view->map.of[axis];
        const int64_t last =
            of.start +
            (of.axis == BALE_FIXED ? 0 : of.step * (view->array.shape.length[of.axis] - 1));
        if (bale_max(of.start, last) >= shape->length[axis])
            return BALE_FAIL(error, BALE_ERROR_INDEX,
                             "a resize to shape %s has cut this view of the array",
                             bale_format_shape(shape).text);
    }
    return BALE_OK;
}

static bool have_same_map(const bale_array *a, const bale_array *b) {
    return bale_map_equal(&((const bale_view *)a)->map, &((const bale_view *)b)->map);
}

bool bale_is_same_view(const bale_array *a, const bale_array *b) {
    return a->kind == &bale_view_kind && b->kind == &bale_view_kind &&
           a->inputs[0] == b->inputs[0] && bale_shape_equal(&a->shape, &b->shape) &&
           have_same_map(a, b);
}

static bale_status snapshot(bale_array **result, bale_array *array, bale_moment *moment,
                            bale_error *error) {
    const bale_view *view = (bale_view *)array;
    bale_array *base;
    BALE_TRY(bale_array_snapshot_at(&base, view->base, moment, error));
    bale_status status = BALE_OK;
    if (base == view->base)
        *result = bale_retain(array);
    else if ((status = bale_view_check(view, &base->shape, error)) == BALE_OK)
        status = bale_graph_view(result, base, &array->shape, &view->map, error);
    bale_release(base);
    return status;
}

const bale_kind bale_view_kind = {.name = "view",
                                  .describe = bale_describe_view,
                                  .snapshot = snapshot,
                                  .repeats = have_same_map,
                                  .view = true};

bale_status bale_graph_view(bale_array **result, bale_array *base, const bale_extents *shape,
                            const bale_map *map, bale_error *error) {
    bale_view *view =
        bale_array_new(base->context, &bale_view_kind, sizeof *view, base->dtype, shape, error);
    if (!view)
        return BALE_ERROR_MEMORY;
    view->map = *map;
    view->base = base;
    if (base->kind == &bale_view_kind) {
        bale_map_compose(&view->map, &((bale_view *)base)->map, map);
        view->base = ((bale_view *)base)->base;
        view->read_only = ((bale_view *)base)->read_only || base->frozen;
    }
    view->array.uniform = base->uniform;
    bale_array_set_inputs(&view->array, &view->base, 1);
    *result = &view->array;
    return BALE_OK;
}

bale_status bale_graph_broadcast(bale_array **result, bale_array *array, const bale_extents *shape,
                                 bale_error *error) {
    if (bale_shape_equal(&array->shape, shape)) {
        *result = bale_retain(array);
        return BALE_OK;
    }
    const int added = shape->ndim - array->shape.ndim;
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        const int64_t length = array->shape.length[axis];
        if (length != 1 && (axis + added < 0 || length != shape->length[axis + added]))
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "could not broadcast an array of shape %s into shape %s",
                             bale_format_shape(&array->shape).text, bale_format_shape(shape).text);
    }
    bale_map map;
    bale_map_broadcast(&map, &array->shape, shape->ndim);
    return bale_graph_view(result, array, shape, &map, error);
}

bale_status bale_graph_box(bale_array **result, bale_array *array, const int64_t *start,
                           const int64_t *count, bale_error *error) {
    bale_extents shape = array->shape;
    bale_map map = {.ndim = shape.ndim};
    for (int axis = 0; axis < shape.ndim; axis++) {
        const int64_t length = shape.length[axis], given = start ? start[axis] : 0,
                      first = given < 0 ? given + length : given;
        const int64_t wanted = count ? count[axis] : length - bale_clamp(first, 0, length);
        if (first < 0 || wanted < 0 || first > length || wanted > length - first)
            return BALE_FAIL(
                error, BALE_ERROR_INDEX,
                "%lld elements from %lld on are out of bounds for axis %d with size %lld",
                (long long)wanted, (long long)given, axis, (long long)length);
        map.of[axis] = (struct bale_map_axis){axis, first, 1};
        shape.length[axis] = wanted;
    }
    if (!bale_shape_equal(&shape, &array->shape))
        return bale_graph_view(result, array, &shape, &map, error);
    *result = bale_retain(array);
    return BALE_OK;
}

/* Python's rule: a bound counts from the end if it is negative, and is then clipped. */
static int64_t range_bound(int64_t bound, int64_t omitted, int64_t length, bool backward) {
    if (bound == BALE_OMITTED)
        return omitted;
    return bale_clamp(bound < 0 ? bound + length : bound, -backward, length - backward);
}

/* Fills the map's entry but for its axis, and gives the length of the range. */
static int64_t select_range(struct bale_map_axis *entry, const bale_index *index, int64_t length) {
    const int64_t step = bale_slice_step(index);
    const bool backward = step < 0;
    const int64_t start = range_bound(index->start, backward ? length - 1 : 0, length, backward);
    const int64_t stop = range_bound(index->stop, backward ? -1 : length, length, backward);
    const int64_t count =
        bale_ceil_div(bale_max(backward ? start - stop : stop - start, 0), bale_abs(step));
    entry->start = count ? start : 0;
    entry->step = count > 1 ? step : 1;
    return count;
}

/* How many axes the key leaves to an ellipsis, or to the end. */
static bale_status count_spare_axes(int *spare, const bale_index *key, int count, int ndim,
                                    bale_error *error) {
    int used = 0, ellipses = 0, result = ndim;
    for (int i = 0; i < count; i++) {
        const bale_index *index = &key[i];
        if ((unsigned)index->type > BALE_INDEX_ELLIPSIS)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown type of index %d", index->type);
        used += index->type <= BALE_INDEX_RANGE;
        ellipses += index->type == BALE_INDEX_ELLIPSIS;
        result += (index->type == BALE_INDEX_NEW_AXIS) - (index->type == BALE_INDEX_AT);
    }
    if (ellipses > 1)
        return BALE_FAIL(error, BALE_ERROR_INDEX, "an index can have only one ellipsis");
    if (used > ndim)
        return BALE_FAIL(error, BALE_ERROR_INDEX,
                         "too many indices: the array is %d-dimensional, but %d were given", ndim,
                         used);
    if (result > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_INDEX,
                         "the result would have %d dimensions; the limit is %d", result,
                         BALE_MAX_DIMS);
    *spare = ndim - used;
    return BALE_OK;
}

bale_status bale_graph_slice(bale_array **result, bale_array *array, const bale_index *key,
                             int count, bale_error *error) {
    static const bale_index whole = {BALE_INDEX_RANGE, BALE_OMITTED, BALE_OMITTED, BALE_OMITTED};
    const bale_extents whole_shape = bale_array_shape(array);
    int spare;
    BALE_TRY(count_spare_axes(&spare, key, count, array->shape.ndim, error));
    bale_extents shape = {0};
    bale_map map = {0};
    for (int i = 0; i < count || map.ndim < array->shape.ndim;) {
        const bale_index *index = i < count ? &key[i] : &whole;
        if (index->type == BALE_INDEX_ELLIPSIS && spare-- > 0)
            index = &whole;
        else
            i++;
        if (index->type == BALE_INDEX_NEW_AXIS)
            shape.length[shape.ndim++] = 1;
        if (index->type > BALE_INDEX_RANGE)
            continue;
        const int64_t length = whole_shape.length[map.ndim];
        struct bale_map_axis *entry = &map.of[map.ndim++];
        if (index->type != BALE_INDEX_AT) {
            entry->axis = shape.ndim;
            shape.length[shape.ndim++] =
                select_range(entry, index->type == BALE_INDEX_ALL ? &whole : index, length);
        } else if (index->start < -length || index->start >= length) {
            return BALE_FAIL(error, BALE_ERROR_INDEX,
                             "index %lld is out of bounds for axis %d with size %lld",
                             (long long)index->start, (int)map.ndim - 1, (long long)length);
        } else {
            entry->axis = BALE_FIXED;
            entry->start = index->start + (index->start < 0 ? length : 0);
        }
    }
    return bale_graph_view(result, array, &shape, &map, error);
}
