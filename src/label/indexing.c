/* Taking part of a labelled array, or moving its axes. Each coordinate goes through what the data
 * goes through, on the axes that it has. One that this leaves as it is stays the same array, by
 * which grid.c knows it again. */
#include "label/labelled.h"

#include "graph/convert.h"
#include "kinds/composite.h"
#include "kinds/dispatch.h"
#include "ops/barrier.h"
#include "ops/index/select.h"

static bale_attributes *of_part(bale_builder *in, const bale_named *named) {
    return bale_result_attributes(in, &(bale_labelled){*named}, 1, named->values, "take");
}

/* The first `map->ndim` axes go by the map, and one more, that of bounds, stays the last. */
static void view_named(bale_builder *in, bale_named *named, bale_extents shape, bale_map map) {
    const bale_named source = *named;
    if (source.values->shape.ndim > map.ndim) {
        shape.length[shape.ndim] = source.values->shape.length[map.ndim];
        map.of[map.ndim++] = (struct bale_map_axis){shape.ndim++, 0, 1};
    }
    memset(named->dims, 0, sizeof named->dims);
    for (int axis = 0; axis < map.ndim; axis++)
        if (map.of[axis].axis != BALE_FIXED)
            named->dims[map.of[axis].axis] = source.dims[axis];
    named->values = bale_build_view(in, bale_build_unpacked(in, source.values), &shape, &map);
}

static bool is_whole(struct bale_map_axis of, const bale_extents *shape, int64_t length) {
    return of.axis != BALE_FIXED && of.start == 0 && shape->length[of.axis] == length &&
           (of.step == 1 || length < 2);
}

static bool keeps_order(const bale_map *map) {
    int64_t last = BALE_FIXED;
    for (int axis = 0; axis < map->ndim; axis++) {
        if (map->of[axis].axis != BALE_FIXED && map->of[axis].axis < last)
            return false;
        last = bale_max(last, map->of[axis].axis);
    }
    return true;
}

/* False if it lies along an axis that has lost its name. A transpose gives a coordinate's axes the
 * order of the data's, as in xarray. */
static bool view_coordinate(bale_builder *in, bale_coordinate *coordinate, const bale_named *before,
                            const bale_named *after, const bale_map *map, bool by_position) {
    const bale_named *named = &coordinate->named;
    bale_map own = {named->values->shape.ndim};
    bool whole = true;
    for (int axis = 0; axis < own.ndim; axis++) {
        const int of_data = bale_find_dim(before, named->dims[axis]);
        if (of_data < 0)
            return false;
        own.of[axis] = map->of[of_data];
        if (own.of[axis].axis != BALE_FIXED && !after->dims[own.of[axis].axis])
            return false;
        whole &= is_whole(own.of[axis], &after->values->shape, named->values->shape.length[axis]);
    }
    const bool reorders = !keeps_order(&own) && !keeps_order(map);
    if (whole && !reorders)
        return true;
    const bale_axes used = bale_map_axes(&own);
    bale_extents shape = {0};
    for (struct bale_map_axis *of = own.of; of < own.of + own.ndim; of++) {
        if (of->axis == BALE_FIXED)
            continue;
        const int place =
            reorders ? __builtin_popcount(used & bale_all_axes((int)of->axis)) : shape.ndim;
        shape.length[place] = after->values->shape.length[of->axis];
        shape.ndim++;
        of->axis = place;
    }
    view_named(in, &coordinate->named, shape, own);
    if (coordinate->bounds.values)
        view_named(in, &coordinate->bounds, shape, own);
    if (!whole)
        coordinate->named.attributes = of_part(in, named);
    coordinate->by_position |= by_position && !whole;
    return true;
}

/* The two axes of a diagonal become one that has no name. */
static bale_labelled viewed(bale_builder *in, const bale_labelled *array, bale_array *values,
                            const bale_map *map, bool by_position) {
    bale_coordinate *list = array->count ? bale_build_memory(in, array->count, sizeof *list) : NULL;
    if (!bale_build_ok(in))
        return bale_unlabelled(bale_build_nothing(in));
    const bale_extents *shape = &array->data.values->shape;
    bale_labelled result = *array;
    result.data = (bale_named){array->data.name, values, .attributes = array->data.attributes};
    bale_axes named = 0;
    for (int axis = 0; axis < map->ndim; axis++) {
        const int to = (int)map->of[axis].axis;
        if (to != BALE_FIXED)
            result.data.dims[to] = bale_has_axis(named, to) ? NULL : array->data.dims[axis];
        named |= bale_axis_set(to);
    }
    if (bale_volume_on(values->shape.ndim, values->shape.length, named) !=
        bale_array_size(array->data.values))
        result.data.attributes = of_part(in, &array->data);
    result.coordinates = list;
    result.count = 0;
    for (int i = 0; list && i < array->count; i++) {
        list[result.count] = array->coordinates[i];
        result.count +=
            view_coordinate(in, &list[result.count], &array->data, &result.data, map, by_position);
    }
    if (by_position && !(bale_map_is_identity(map) && bale_shape_equal(shape, &values->shape)))
        bale_spell_by_position(&result);
    return bale_build_ok(in) ? result : bale_unlabelled(bale_build_nothing(in));
}

bale_labelled bale_labelled_viewed(bale_builder *in, const bale_labelled *array, bale_array *values,
                                   const bale_map *map) {
    return viewed(in, array, values, map, true);
}

static bale_labelled through(bale_builder *in, const bale_labelled *array,
                             const bale_extents *shape, const bale_map *map) {
    bale_array *values = bale_build_unpacked(in, array->data.values);
    return viewed(in, array, bale_build_view(in, values, shape, map), map, false);
}

static bale_map identity(int ndim) {
    bale_map map = {ndim};
    for (int axis = 0; axis < ndim; axis++)
        map.of[axis] = (struct bale_map_axis){axis, 0, 1};
    return map;
}

bale_labelled bale_labelled_range(bale_builder *in, const bale_labelled *array, int axis,
                                  int64_t start, int64_t count, int64_t step) {
    bale_extents shape = array->data.values->shape;
    bale_map map = identity(shape.ndim);
    map.of[axis] = (struct bale_map_axis){axis, count ? start : 0, count > 1 ? step : 1};
    shape.length[axis] = count;
    return through(in, array, &shape, &map);
}

bale_labelled bale_labelled_at(bale_builder *in, const bale_labelled *array, int axis,
                               int64_t index) {
    const bale_extents *whole = &array->data.values->shape;
    bale_extents shape = {0};
    bale_map map = {whole->ndim};
    for (int from = 0; from < whole->ndim; from++) {
        map.of[from] = from == axis ? (struct bale_map_axis){BALE_FIXED, index, 0}
                                    : (struct bale_map_axis){shape.ndim, 0, 1};
        if (from != axis)
            shape.length[shape.ndim++] = whole->length[from];
    }
    return through(in, array, &shape, &map);
}

bale_labelled bale_labelled_permute(bale_builder *in, const bale_labelled *array,
                                    const int *order) {
    const bale_extents *whole = &array->data.values->shape;
    bale_extents shape = {whole->ndim};
    bale_map map = {whole->ndim};
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.length[axis] = whole->length[order[axis]];
        map.of[order[axis]] = (struct bale_map_axis){axis, 0, 1};
    }
    return through(in, array, &shape, &map);
}

static void remove_dim(bale_named *named, int axis) {
    memmove(named->dims + axis, named->dims + axis + 1,
            (size_t)(BALE_MAX_DIMS - 1 - axis) * sizeof *named->dims);
    named->dims[BALE_MAX_DIMS - 1] = NULL;
}

/* A mover may also drop the axis. */
static void move_named(bale_builder *in, bale_named *named, int axis, bale_mover *move,
                       const void *how) {
    const int ndim = named->values->shape.ndim;
    named->attributes = of_part(in, named);
    named->values = move(in, bale_build_unpacked(in, named->values), axis, how);
    if (named->values->shape.ndim < ndim)
        remove_dim(named, axis);
}

static void move_coordinates(bale_builder *in, bale_labelled *array, const char *dim,
                             bale_mover *move, const void *how, bool by_position) {
    bale_coordinate *list = bale_build_memory(in, array->count, sizeof *list);
    for (int i = 0; list && i < array->count; i++) {
        list[i] = array->coordinates[i];
        const int axis = bale_find_dim(&list[i].named, dim);
        if (axis < 0)
            continue;
        move_named(in, &list[i].named, axis, move, how);
        if (list[i].bounds.values)
            move_named(in, &list[i].bounds, axis, move, how);
        list[i].by_position |= by_position;
    }
    array->coordinates = list;
    array->count = bale_build_ok(in) ? array->count : 0;
}

bale_labelled bale_labelled_moved(bale_builder *in, const bale_labelled *array, bale_array *values,
                                  int axis, bale_mover *move, const void *how) {
    bale_labelled result = *array;
    result.data.attributes = of_part(in, &array->data);
    result.data.values = values;
    move_coordinates(in, &result, array->data.dims[axis], move, how, true);
    bale_spell_by_position(&result);
    return result;
}

typedef struct taking {
    bale_array *index;
    bool local;
} taking;

static bale_array *take(bale_builder *in, bale_array *array, int axis, const void *how) {
    const taking *self = how;
    return bale_build_ok(in) ? bale_build_take(in, array, self->index, axis, self->local) : array;
}

bale_labelled bale_labelled_take(bale_builder *in, const bale_labelled *array, int axis,
                                 const int64_t *indices, int64_t count) {
    if (!bale_build_ok(in))
        return bale_unlabelled(bale_build_nothing(in));
    const int64_t step = count > 1 ? indices[1] - indices[0] : 1;
    int64_t rises = 0, falls = 0;
    bool even = step != 0;
    for (int64_t i = 1; i < count; i++) {
        even &= indices[i] - indices[i - 1] == step;
        rises += indices[i] > indices[i - 1];
        falls += indices[i] < indices[i - 1];
    }
    if (even)
        return bale_labelled_range(in, array, axis, count ? indices[0] : 0, count, step);
    const taking how = {bale_build_list(in, BALE_INT64, indices, count),
                        bale_min(rises, falls) <= 2};
    bale_labelled result = *array;
    move_named(in, &result.data, axis, take, &how);
    move_coordinates(in, &result, array->data.dims[axis], take, &how, false);
    return bale_build_ok(in) ? result : bale_unlabelled(bale_build_nothing(in));
}

/* `how` is an integer, a list of them or a mask. */
static bale_array *pick(bale_builder *in, bale_array *array, int axis, const void *how) {
    bale_index key[BALE_MAX_DIMS] = {{0}};
    key[axis] = (bale_index){BALE_INDEX_ARRAY, .array = (bale_array *)how};
    return bale_dense_select(in, array, &(bale_key){key, axis + 1, true});
}

/* The arrays of a key that is not orthogonal index points, whose axes have a name only if they are
 * that of one list: `t[:, [1, 2]]` has latitudes, and `t[:, [1, 2], [3, 4]]` has none. */
bale_labelled bale_labelled_selected(bale_builder *in, const bale_labelled *array,
                                     bale_array *values, const bale_index *key, int count,
                                     bool orthogonal) {
    /* A view of a stand-in has the key's own map, whatever the values are a view of. */
    bale_array *stand_in = bale_build_full(in, BALE_BOOL, &array->data.values->shape, bale_int(0));
    bale_parsed_key parsed;
    if (!bale_build_ok(in) || !bale_parse_key(in, &parsed, stand_in, key, count, orthogonal))
        return bale_unlabelled(values);
    bale_labelled result = viewed(in, array, parsed.view, &((bale_view *)parsed.view)->map, true);
    int lists = 0;
    for (int i = 0; i < parsed.count; i++)
        lists += parsed.arrays[i].array->shape.ndim || parsed.arrays[i].array->dtype->kind == 'b';
    const char *of_points = NULL;
    int ndim = parsed.view->shape.ndim;
    for (int i = parsed.count - 1; i >= 0; i--) {
        bale_array *index = parsed.arrays[i].array;
        const int axis = parsed.arrays[i].axis, rank = index->shape.ndim;
        const bool is_mask = index->dtype->kind == 'b';
        if (rank == 0 ? !is_mask : rank == 1 && (orthogonal || lists == 1)) {
            move_coordinates(in, &result, result.data.dims[axis], pick, index, true);
            of_points = rank ? result.data.dims[axis] : of_points;
        }
        for (int left = orthogonal ? !rank : is_mask && rank ? rank : 1; left > 0; left--, ndim--)
            remove_dim(&result.data, axis);
    }
    const int added = values->shape.ndim - ndim;
    if (added > 0) {
        const char **place = result.data.dims + parsed.place;
        memmove(place + added, place, (size_t)(ndim - parsed.place) * sizeof *place);
        for (int i = 0; i < added; i++)
            place[i] = of_points;
    }
    result.data.values = values;
    if (parsed.count) {
        result.data.attributes = of_part(in, &result.data);
        bale_drop_misfits(in, &result);
        bale_spell_by_position(&result);
    }
    return result;
}
