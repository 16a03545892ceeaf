/* xarray's `interp`, with the dtypes and the spread of NaNs that it has from SciPy.
 *
 * Dimensions that go to values of their own are interpolated together, in one operation. Those that
 * go to points are one gather of all corners, with a sum over those:
 *
 *     t.interp(lat=[10, 20], lon=5)     (time, lat, lon) -> (time, 2, 1) -> (time, 2)
 *     t.interp(lat=s.lat, lon=s.lon)    (time, lat, lon) -> (time, 4, station) -> (time, station)
 */
#include "label/interp.h"

#include "base/util.h"
#include "graph/convert.h"
#include "label/missing.h"
#include "label/times.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

#include <math.h>

/* The targets that apply to one variable, by its axes. */
typedef struct work {
    bale_builder *in;
    const bale_interpolation *options;
    const bale_target *of[BALE_MAX_DIMS];
    bale_axes points;
} work;

bale_target bale_target_of(bale_builder *in, const bale_labelled *array, const char *dim,
                           const bale_labelled *places) {
    bale_require_dim(in, array, dim);
    const bale_named line = bale_line_named(in, array, dim);
    bale_target target = {dim, *places};
    bale_named *data = &target.places.data;
    const int ndim = data->values->shape.ndim;
    if (ndim > 1 && !bale_has_dims(places))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the new '%s' has %d axes, which need names", dim, ndim);
    /* A bare number is no date, whatever the units of the coordinate. */
    target.at = bale_read_positions(in, data, &line);
    if (!data->name && !data->dims[0] && !bale_holds_times(in, data))
        data->attributes = bale_with_attribute(in, line.attributes, "actual_range", NULL);
    data->dims[0] = ndim == 1 && !data->dims[0] ? dim : data->dims[0];
    data->name = dim;
    const bale_positions old = bale_read_positions(in, &line, &line);
    target.nodes = bale_sorted_nodes(in, &old, dim);
    target.node_dtype = old.dtype;
    return target;
}

static const bale_named *places_of(const work *self, int axis) {
    return &self->of[axis]->places.data;
}

static bale_tap *taps_of(const work *self, int axis, bale_on_node rule) {
    const bale_target *target = self->of[axis];
    bale_tap *taps = bale_build_memory(self->in, target->at.count, sizeof *taps);
    for (int64_t i = 0; taps && i < target->at.count; i++)
        taps[i] = bale_tap_at(&target->nodes, target->at.at[i], self->options, rule);
    return taps;
}

/* False for the places that get the fill value. */
static bale_array *inside(const work *self, int axis) {
    const bale_target *target = self->of[axis];
    const bale_nodes *nodes = &target->nodes;
    bool *flags = bale_build_memory(self->in, target->at.count, sizeof *flags);
    for (int64_t i = 0; flags && i < target->at.count; i++)
        flags[i] = !(target->at.at[i] < nodes->all->at ||
                     target->at.at[i] > nodes->all[nodes->count - 1].at);
    return bale_build_list(self->in, BALE_BOOL, flags, target->at.count);
}

static bale_array *fill_outside(const work *self, bale_array *values, bale_array *is_inside) {
    return BALE_WHERE(self->in, is_inside, values,
                      bale_build_cast(self->in, self->options->fill, values->dtype));
}

/* A single value leaves an axis of length 1. SciPy gets the dimensions one by one, in the order of
 * `targets`, and hands a lone series of float64 to NumPy. */
static bale_array *on_grid(const work *self, bale_array *values, const bale_named *named,
                           const bale_target *targets, int count) {
    bale_builder *in = self->in;
    const bale_interpolation *options = self->options;
    const int ndim = values->shape.ndim;
    const bale_dtype *dtype = values->dtype;
    bale_resampling axes[BALE_MAX_DIMS] = {{NULL}};
    for (int i = 0, left = ndim; i < count; i++) {
        const int axis = bale_find_dim(named, targets[i].dim);
        if (axis < 0 || bale_has_axis(self->points, axis))
            continue;
        const bale_dtype *nodes = targets[i].node_dtype;
        const bool series = left == 1 && dtype == BALE_FLOAT64 && !options->extrapolates &&
                            (nodes == BALE_FLOAT64 || nodes == BALE_INT64);
        axes[axis] = (bale_resampling){
            taps_of(self, axis, series || options->regrids ? BALE_ALONE : BALE_WITH_FORMER),
            targets[i].at.count};
        if (!options->nearest && !options->regrids)
            dtype = bale_promote(bale_promote(dtype, nodes), targets[i].at.dtype);
        left -= places_of(self, axis)->values->shape.ndim == 0;
    }
    if (!bale_build_ok(in))
        return values;
    values = bale_build_interpolated(in, values, axes, dtype);
    for (int axis = 0; options->fill && axis < ndim; axis++)
        if (axes[axis].taps)
            values =
                fill_outside(self, values, bale_build_align(in, inside(self, axis), axis, ndim));
    return values;
}

/* The result of a gather: the corners and the dimensions of the points stand for the first of the
 * axes that go to points. */
typedef struct gathering {
    bale_selection selection;
    const char *dims[BALE_MAX_DIMS];
    int corners, end; /* the axis of the first, and that after the points' */
} gathering;

static int axis_of_points(const gathering *all, const char *dim) {
    int axis = all->corners + 1;
    while (axis < all->end && strcmp(all->dims[axis], dim) != 0)
        axis++;
    return axis;
}

static void add_axis(bale_builder *in, gathering *all, const char *dim, int64_t length) {
    bale_extents *shape = &all->selection.shape;
    if (!bale_build_allows(in, shape->ndim + 1))
        return;
    all->dims[shape->ndim] = dim;
    shape->length[shape->ndim++] = length;
}

static void add_points(const work *self, gathering *all) {
    const int sides = self->options->nearest ? 0 : __builtin_popcount(self->points);
    all->corners = all->selection.shape.ndim;
    add_axis(self->in, all, NULL, INT64_C(1) << sides);
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++) {
        const bale_named *places = bale_has_axis(self->points, axis) ? places_of(self, axis) : NULL;
        for (int i = 0; places && i < places->values->shape.ndim; i++) {
            all->end = all->selection.shape.ndim;
            const int found = axis_of_points(all, places->dims[i]);
            if (found >= all->end)
                add_axis(self->in, all, places->dims[i], places->values->shape.length[i]);
            else if (all->selection.shape.length[found] != places->values->shape.length[i])
                BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                            "the new values differ in the length of '%s'", places->dims[i]);
        }
    }
    all->end = all->selection.shape.ndim;
}

/* A list with an element for each of a target's places, on the axes of the gather. */
static bale_array *spread(const work *self, const gathering *all, int axis, bale_array *list) {
    const bale_named *places = places_of(self, axis);
    bale_extents shape = bale_shape_reduced(&all->selection.shape, ~0U);
    bale_map map = {.ndim = places->values->shape.ndim};
    for (int i = 0; i < map.ndim; i++) {
        map.of[i] = (struct bale_map_axis){axis_of_points(all, places->dims[i]), 0, 1};
        shape.length[map.of[i].axis] = places->values->shape.length[i];
    }
    return bale_build_view(self->in, bale_build_reshape(self->in, list, &places->values->shape),
                           &shape, &map);
}

/* Sets the index of an axis, and gives its factor in each corner's weight. Bit `side` of a corner's
 * number says whether it has the higher layer. */
static bale_array *index_axis(const work *self, gathering *all, int axis, int side) {
    bale_builder *in = self->in;
    const int64_t count = self->of[axis]->at.count;
    const bale_tap *taps = taps_of(
        self, axis, __builtin_popcount(self->points) > 1 ? BALE_WITH_NEXT : BALE_WITH_FORMER);
    int64_t *layers = bale_build_memory(in, 2 * count, sizeof *layers);
    double *weights = bale_build_memory(in, count, sizeof *weights);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    for (int64_t i = 0; i < count; i++) {
        layers[i] = taps[i].low;
        layers[count + i] = taps[i].high;
        weights[i] = taps[i].weight;
    }
    bale_array *low = spread(self, all, axis, bale_build_list(in, BALE_INT64, layers, count)),
               *high =
                   spread(self, all, axis, bale_build_list(in, BALE_INT64, layers + count, count)),
               *weight = spread(self, all, axis, bale_build_list(in, BALE_FLOAT64, weights, count));
    const bale_extents *shape = &all->selection.shape;
    bale_array *higher = BALE_WITH(
        in, bitwise_and,
        bale_build_counter(in, shape->length[all->corners], all->corners, shape->ndim), 1L << side);
    all->selection.index[axis] = BALE_WHERE(in, higher, high, low);
    return BALE_WHERE(in, higher, weight,
                      BALE_BINARY(in, subtract, bale_build_number(in, bale_int(1)), weight));
}

static void at_points(const work *self, bale_named *named) {
    bale_builder *in = self->in;
    gathering all = {{named->values}};
    for (int axis = 0; axis < named->values->shape.ndim; axis++) {
        all.selection.follows[axis] = all.selection.shape.ndim;
        if (axis == __builtin_ctz(self->points))
            add_points(self, &all);
        else if (!bale_has_axis(self->points, axis))
            add_axis(in, &all, named->dims[axis], named->values->shape.length[axis]);
    }
    bale_array *weight = bale_build_number(in, bale_int(1));
    for (int axis = 0, side = 0; bale_build_ok(in) && axis < named->values->shape.ndim; axis++)
        if (bale_has_axis(self->points, axis))
            weight = BALE_BINARY(in, multiply, weight, index_axis(self, &all, axis, side++));
    if (!bale_build_ok(in))
        return;
    bale_array *values = BALE_BINARY(in, multiply, bale_build_gather(in, &all.selection), weight);
    const bale_axes corners = bale_axis_set(all.corners);
    values = self->options->nearest
                 ? bale_build_cast(in, values, named->values->dtype)
                 : bale_build_reduce(in, "sum", values, &(bale_reduce_request){corners});
    for (int axis = 0; self->options->fill && axis < named->values->shape.ndim; axis++)
        if (bale_has_axis(self->points, axis))
            values = fill_outside(self, values, spread(self, &all, axis, inside(self, axis)));
    named->values = values;
    memcpy(named->dims, all.dims, sizeof all.dims);
}

static bale_axes axes_of_points(const work *self, int ndim) {
    bale_axes points = 0;
    for (int axis = 0; axis < ndim; axis++) {
        const int own = self->of[axis] ? places_of(self, axis)->values->shape.ndim : 0;
        bool shares = own > 1;
        for (int other = 0; own == 1 && other < ndim; other++)
            shares |= other != axis && self->of[other] &&
                      bale_find_dim(places_of(self, other), places_of(self, axis)->dims[0]) >= 0;
        points |= shares ? bale_axis_set(axis) : 0;
    }
    return points;
}

/* Drops the axes that have lost their names, and checks that the others differ. */
static void tidy(bale_builder *in, bale_named *named) {
    bale_named result = {named->name, .attributes = named->attributes};
    bale_axes dropped = 0;
    for (int axis = 0, kept = 0; axis < named->values->shape.ndim; axis++) {
        const char *dim = named->dims[axis];
        if (dim && bale_find_dim(named, dim) != axis)
            BALE_REFUSE(
                in, BALE_ERROR_VALUE,
                "new values that vary along the array's own dimension '%s' are not supported", dim);
        dropped |= dim ? 0 : bale_axis_set(axis);
        if (dim)
            result.dims[kept++] = dim;
    }
    result.values = dropped ? bale_build_squeeze(in, named->values, dropped) : named->values;
    *named = result;
}

/* Tells whether any of the targets applies. Times go through float64, as in xarray. */
static bool interpolate(bale_builder *in, bale_named *named, const bale_target *targets, int count,
                        const bale_interpolation *options) {
    work self = {in, options};
    const bale_dtype *own = named->values->dtype;
    const int ndim = named->values->shape.ndim;
    bool any = false;
    for (int i = 0; i < count; i++) {
        const int axis = bale_find_dim(named, targets[i].dim);
        any |= axis >= 0;
        if (axis >= 0)
            self.of[axis] = &targets[i];
    }
    if (any && !bale_is_real(own) && !bale_is_time(own))
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "'%s' holds neither real numbers nor times; drop_vars removes a coordinate",
                    named->name ? named->name : "the array");
    if (!any || !bale_build_ok(in))
        return false;
    bale_array *values = named->values;
    if (bale_is_time(own))
        values = bale_build_masked(in, bale_build_cast(in, values, BALE_INT64),
                                   BALE_BINARY(in, equal, values, values));
    values = own->kind == 'f' ? bale_build_working(in, values)
                              : bale_build_cast(in, values, BALE_FLOAT64);
    self.points = axes_of_points(&self, ndim);
    named->values = on_grid(&self, values, named, targets, count);
    for (int axis = 0; axis < ndim; axis++)
        named->dims[axis] = self.of[axis] ? places_of(&self, axis)->dims[0] : named->dims[axis];
    if (self.points && bale_build_ok(in))
        at_points(&self, named);
    tidy(in, named);
    if (bale_is_time(own)) {
        bale_array *valid = BALE_BINARY(in, equal, named->values, named->values);
        values = bale_build_cast(in, BALE_UNARY(in, rint, named->values), BALE_INT64);
        named->values = bale_build_masked(in, bale_build_cast(in, values, own), valid);
    }
    return true;
}

/* A target's coordinates come along, where the result has none of their names. In xarray, one with
 * the target's own name even takes its place: `t.interp(lat=t.lat + 1)` keeps the old labels. */
static void add_places(bale_builder *in, bale_labelled *result, const bale_labelled *places,
                       bool regrids) {
    const bale_coordinate *own = bale_find_coordinate(places, places->data.name);
    const bool stands = own && (!regrids || own->named.values == places->data.values);
    bale_put_coordinate(in, result,
                        &(bale_coordinate){stands ? own->named : places->data,
                                           stands ? own->bounds : (bale_named){NULL}});
    for (int i = 0; i < places->count; i++)
        if (!bale_find_coordinate(result, places->coordinates[i].named.name) &&
            (bale_find_dim(&result->data, places->coordinates[i].named.name) < 0 ||
             places->coordinates[i].named.values->shape.ndim == 1))
            bale_put_coordinate(in, result, &places->coordinates[i]);
}

bale_labelled bale_labelled_interp(bale_builder *in, const bale_labelled *array,
                                   const bale_target *targets, int count,
                                   const bale_interpolation *options) {
    bale_labelled result = bale_labelled_mapped(in, array, array->data.values, "interp");
    for (int i = 0; i < count; i++)
        bale_drop_coordinate(in, &result, targets[i].dim);
    interpolate(in, &result.data, targets, count, options);
    const bale_labelled others = result;
    for (int i = 0; i < others.count; i++) {
        bale_coordinate moved = {others.coordinates[i].named};
        if (interpolate(in, &moved.named, targets, count, options))
            bale_put_coordinate(in, &result, &moved);
    }
    for (int i = 0; i < count && bale_build_ok(in); i++)
        add_places(in, &result, &targets[i].places, options->regrids);
    return bale_build_ok(in) ? result : *array;
}
