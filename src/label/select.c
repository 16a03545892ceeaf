/* An indexer that keeps to its own dimension is a view, or a take along one axis. The others are
 * one gather, as in xarray's vectorized indexing: with indexers along `station` for lat and lon,
 * (time, lat, lon) becomes (time, station). Dimensions come in the order of their first appearance.
 */
#include "label/select.h"

#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/sort/order.h"

static int ndim_of(const bale_named *named) { return named->values->shape.ndim; }

static bale_labelled take_positions(bale_builder *in, const bale_labelled *array, int axis,
                                    const bale_positions *positions) {
    if (positions->single)
        return bale_labelled_at(in, array, axis, bale_position_at(positions, 0));
    return positions->list ? bale_labelled_take(in, array, axis, positions->list, positions->count)
                           : bale_labelled_range(in, array, axis, positions->start,
                                                 positions->count, positions->step);
}

/* The positions along each dimension that is gathered, with the names of their own dimensions. */
typedef struct gathering {
    const char *dims[BALE_MAX_DIMS];
    bale_named indices[BALE_MAX_DIMS];
    bool local[BALE_MAX_DIMS];
    int count;
} gathering;

static int find_index(const gathering *self, const char *dim) {
    for (int i = 0; dim && i < self->count; i++)
        if (!strcmp(self->dims[i], dim))
            return i;
    return -1;
}

static bool is_spanned(const gathering *self, const char *dim) {
    for (int i = 0; dim && i < self->count; i++)
        if (bale_find_dim(&self->indices[i], dim) >= 0)
            return true;
    return false;
}

/* Gives the axis of the result that has the name, which it adds if there is none. */
static int place_dim(bale_builder *in, bale_named *result, bale_extents *shape, const char *dim,
                     int64_t length) {
    for (int axis = 0; dim && axis < shape->ndim; axis++)
        if (result->dims[axis] && !strcmp(result->dims[axis], dim)) {
            if (shape->length[axis] != length)
                BALE_REFUSE(in, BALE_ERROR_INDEX,
                            "the dimension %.100s has the length %lld, but in an indexer %lld", dim,
                            (long long)shape->length[axis], (long long)length);
            return axis;
        }
    if (!bale_build_allows(in, shape->ndim + 1))
        return 0;
    result->dims[shape->ndim] = dim;
    shape->length[shape->ndim] = length;
    return shape->ndim++;
}

/* An index whose axis `i` becomes `places[i]` of `ndim`. */
static bale_array *spread(bale_builder *in, bale_array *index, const int *places, int ndim) {
    int order[BALE_MAX_DIMS], added = index->shape.ndim;
    for (int axis = 0; axis < ndim; axis++)
        order[axis] = -1;
    for (int axis = 0; axis < index->shape.ndim; axis++)
        order[places[axis]] = axis;
    for (int axis = 0; axis < ndim; axis++)
        order[axis] = order[axis] < 0 ? added++ : order[axis];
    if (added != ndim)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "an indexer has one dimension twice");
    return bale_build_permute(in, bale_build_align(in, index, 0, ndim), order);
}

static bale_named gather(bale_builder *in, const gathering *self, const bale_named *named) {
    gathering used = {0};
    for (int axis = 0; named->values && axis < ndim_of(named); axis++) {
        const int found = find_index(self, named->dims[axis]);
        if (found >= 0)
            used.indices[used.count++] = self->indices[found];
    }
    if (!used.count || !bale_build_ok(in))
        return *named;
    bale_named result = {named->name, .attributes = named->attributes};
    bale_selection selection = {bale_build_unpacked(in, named->values)};
    int places[BALE_MAX_DIMS][BALE_MAX_DIMS] = {{0}};
    for (int axis = 0; axis < ndim_of(named); axis++) {
        const char *dim = named->dims[axis];
        const int found = find_index(self, dim);
        const int64_t length = named->values->shape.length[axis];
        if (found >= 0) {
            const bale_named *index = &self->indices[found];
            selection.index[axis] = index->values;
            selection.local |= self->local[found] ? bale_axis_set(axis) : 0;
            for (int i = 0; i < ndim_of(index); i++)
                places[axis][i] = place_dim(in, &result, &selection.shape, index->dims[i],
                                            index->values->shape.length[i]);
            continue;
        }
        places[axis][0] = place_dim(in, &result, &selection.shape, dim, length);
        if (is_spanned(&used, dim))
            selection.index[axis] = bale_build_counter(in, length, 0, 1);
        else
            selection.follows[axis] = places[axis][0];
    }
    for (int axis = 0; axis < ndim_of(named) && bale_build_ok(in); axis++)
        if (selection.index[axis])
            selection.index[axis] =
                spread(in, selection.index[axis], places[axis], selection.shape.ndim);
    result.values = bale_build_ok(in) ? bale_build_gather(in, &selection) : bale_build_nothing(in);
    return result;
}

static bale_labelled gather_all(bale_builder *in, const gathering *self,
                                const bale_labelled *array) {
    bale_labelled result = *array;
    bale_coordinate *coordinates = bale_build_memory(in, array->count, sizeof *coordinates);
    result.data = gather(in, self, &array->data);
    for (int i = 0; coordinates && i < array->count; i++)
        coordinates[i] = (bale_coordinate){gather(in, self, &array->coordinates[i].named),
                                           gather(in, self, &array->coordinates[i].bounds)};
    result.coordinates = coordinates;
    return bale_build_ok(in) ? result : *array;
}

static void attach_coordinates(bale_builder *in, bale_labelled *result,
                               const bale_indexer *indexer) {
    const bale_labelled *source = &indexer->source;
    if (source->data.values && bale_build_ok(in))
        bale_broadcast_by_name(in, (bale_labelled[]){*result, *source}, 2);
    for (int i = 0; i < source->count && bale_build_ok(in); i++)
        if (!bale_find_coordinate(result, source->coordinates[i].named.name))
            bale_put_coordinate(in, result, &source->coordinates[i]);
}

bale_labelled bale_labelled_select(bale_builder *in, const bale_labelled *array,
                                   const bale_indexer *indexers, int count) {
    bale_labelled result = *array;
    gathering points = {0};
    for (int i = 0; i < count; i++)
        for (int other = 0; other < i; other++)
            if (!strcmp(indexers[i].dim, indexers[other].dim))
                BALE_REFUSE(in, BALE_ERROR_VALUE, "the dimension %.100s is selected twice",
                            indexers[i].dim);
    for (int i = 0; i < count && bale_build_ok(in); i++) {
        const int axis = bale_require_dim(in, &result, indexers[i].dim);
        bale_named index = indexers[i].source.data;
        if (!bale_build_ok(in))
            break;
        if (!index.values) {
            result = take_positions(in, &result, axis, &indexers[i].positions);
            continue;
        }
        index.values =
            bale_build_checked_index(in, index.values, axis, result.data.values->shape.length[axis],
                                     &points.local[points.count]);
        points.dims[points.count] = indexers[i].dim;
        points.indices[points.count++] = index;
    }
    if (points.count && bale_build_ok(in))
        result = gather_all(in, &points, &result);
    for (int i = 0; i < count; i++)
        attach_coordinates(in, &result, &indexers[i]);
    return bale_build_ok(in) ? result : *array;
}

/* The order so far, or null, after a stable sort by one more key. */
static bale_array *sorted_by(bale_builder *in, bale_array *order, bale_array *key) {
    if (!order)
        return bale_build_stage(in, bale_build_argsort(in, key, 0, false));
    bale_array *within =
        bale_build_argsort(in, bale_build_take(in, key, order, 0, false), 0, false);
    return bale_build_stage(in, bale_build_take(in, order, within, 0, false));
}

/* Null if no key lies along the dimension. */
static bale_array *order_along(bale_builder *in, const char *dim, const bale_labelled *keys,
                               int64_t count, bool ascending) {
    bale_array *order = NULL;
    for (int round = 0; round < (ascending ? 1 : 2); round++)
        for (int64_t i = count - 1; i >= 0; i--) {
            if (bale_find_dim(&keys[i].data, dim) < 0)
                continue;
            bale_array *key = bale_build_unpacked(in, keys[i].data.values);
            order = sorted_by(in, order, round ? BALE_BINARY(in, equal, key, key) : key);
        }
    return order && !ascending ? bale_build_flip(in, order, 1) : order;
}

bale_labelled bale_labelled_sorted(bale_builder *in, const bale_labelled *array,
                                   const bale_labelled *keys, int64_t count, bool ascending) {
    for (int64_t i = 0; i < count && bale_build_ok(in); i++) {
        if (ndim_of(&keys[i].data) != 1 || !keys[i].data.dims[0])
            BALE_REFUSE(in, BALE_ERROR_VALUE, "a key must have one dimension, and that a name");
        else
            bale_require_dim(in, array, keys[i].data.dims[0]);
        if (bale_build_ok(in))
            bale_broadcast_by_name(in, (bale_labelled[]){*array, keys[i]}, 2);
    }
    bale_labelled result = *array;
    for (int axis = 0; axis < ndim_of(&array->data) && bale_build_ok(in); axis++) {
        const int64_t length = array->data.values->shape.length[axis];
        bale_array *order =
            length ? order_along(in, array->data.dims[axis], keys, count, ascending) : NULL;
        const int64_t *list = order ? bale_build_values(in, order, BALE_INT64) : NULL;
        if (list)
            result = bale_labelled_take(in, &result, axis, list, length);
    }
    return result;
}
