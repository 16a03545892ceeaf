/* Reductions of sparse arrays. The entries of each result are a group, which zeros fill up. */
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

/* The position of each entry in C order, among `axes` alone. */
static bale_array *position_on(bale_builder *in, const bale_points *points, bale_axes axes) {
    bale_points own = {{0}};
    for (int axis = 0; axis < points->shape.ndim; axis++) {
        if (bale_has_axis(axes, axis)) {
            own.coords[own.shape.ndim] = points->coords[axis];
            own.shape.length[own.shape.ndim++] = points->shape.length[axis];
        }
    }
    return own.shape.ndim == 1 ? own.coords[0]
                               : bale_build_broadcast(in, bale_build_point_keys(in, BALE_COO, &own),
                                                      &points->values->shape);
}

/* The first extreme is an entry, or else the first gap between the entries of its row. */
static bale_array *place_of_extreme(bale_builder *in, bale_composite *self, const char *extreme,
                                    bale_groups groups, bale_axes axes) {
    const bale_points points = bale_sparse_points(in, self);
    const bale_points lined = {{2, {groups.count, groups.width}},
                               points.values,
                               {position_on(in, &points, ~axes), position_on(in, &points, axes)}};
    const bale_composite *rows = bale_sparse_of_points(in, BALE_CSR, &lined);
    if (!rows)
        return bale_build_nothing(in);
    const int64_t total = bale_entry_count(rows);
    bale_array *at = bale_build_cast(in, rows->array.inputs[1], BALE_INT64),
               *values = groups.values = bale_sparse_values(rows),
               *offsets = groups.offsets = rows->array.inputs[2];
    bale_array *best = bale_build_reduce_groups(in, extreme, groups, &(bale_reduce_request){0});
    bale_array *wins = BALE_BINARY(
        in, logical_or, BALE_UNARY(in, isnan, values),
        BALE_BINARY(in, equal, values, bale_build_per_element(in, best, offsets, total)));
    bale_array *entry = bale_build_row_fold(
        in, BALE_STATISTIC_MIN,
        BALE_WHERE(in, wins, at, bale_build_number(in, bale_int(groups.width))), offsets);
    bale_array *rank = BALE_BINARY(in, subtract, bale_build_counter(in, total, 0, 1),
                                   bale_build_per_element(in, offsets, offsets, total));
    bale_array *gap = bale_build_cast(
        in, bale_build_row_fold(in, BALE_STATISTIC_SUM, BALE_BINARY(in, equal, at, rank), offsets),
        BALE_INT64);
    return BALE_WHERE(in, best, entry, BALE_BINARY(in, minimum, entry, gap));
}

/* Only the groups that have entries are reduced. */
static bale_array *reduce_to_sparse(bale_builder *in, const bale_composite *self, const char *name,
                                    bale_groups groups, const bale_reduce_request *request) {
    const bale_extents shape = bale_shape_reduced(&self->array.shape, request->axes);
    const bale_keyed sorted =
        bale_sorted_entries(in, (bale_keyed){groups.labels, groups.values}, BALE_KEEP_REPEATS);
    bale_array *runs = bale_build_key_runs(in, sorted.keys);
    bale_array *results = bale_build_reduce_groups(
        in, name,
        (bale_groups){sorted.values, runs, .count = bale_row_count(runs), .width = groups.width},
        request);
    if (!results)
        return NULL;
    bale_array *keys = bale_build_take(in, sorted.keys, bale_build_starts(in, runs), 0, true);
    return bale_sparse_finish(
        in, bale_sparse_of_entries(in, BALE_COO, &shape,
                                   (bale_keyed){bale_build_keep(in, keys), results}));
}

static bool keeps_zeros(bale_builder *in, const char *name, bale_groups groups,
                        const bale_reduce_request *request) {
    groups = (bale_groups){bale_build_range(in, groups.values, 0, 0, 0), .count = 1,
                           .width = groups.width};
    bale_array *result = bale_build_reduce_groups(in, name, groups, request);
    return result && bale_build_holds(in, BALE_UNARY(in, logical_not, result));
}

/* A result with two axes or more stays sparse. */
bale_array *bale_sparse_reduce(bale_builder *in, bale_composite *self, const char *name,
                               const bale_reduce_request *request) {
    const bale_extents *shape = &self->array.shape,
                       reduced = bale_shape_reduced(shape, request->axes);
    const bale_axes kept = bale_all_axes(shape->ndim) & ~request->axes;
    if (request->where || bale_array_size(&self->array) == 0)
        return NULL;
    bale_groups groups = {bale_sparse_values(self),
                          .count = bale_volume_on(shape->ndim, shape->length, kept),
                          .width = bale_volume_on(shape->ndim, shape->length, ~kept)};
    const bale_reduction_row *row = bale_find_reduction(name);
    if (row && row->family == BALE_FAMILY_PLACE && !row->skips_nans) {
        const char *extreme = row->detail == BALE_STATISTIC_MAX ? "max" : "min";
        return bale_build_reshape(in, place_of_extreme(in, self, extreme, groups, ~kept), &reduced);
    }
    if (kept == bale_axis_set(bale_major_axis(self))) {
        groups.offsets = bale_sparse_offsets(in, self);
    } else if (kept) {
        const bale_points points = bale_sparse_points(in, self);
        groups.labels = position_on(in, &points, kept);
    }
    if (__builtin_popcount(kept) > 1 && keeps_zeros(in, name, groups, request))
        return reduce_to_sparse(in, self, name, groups, request);
    bale_array *results = bale_build_reduce_groups(in, name, groups, request);
    return results ? bale_build_reshape(in, results, &reduced) : NULL;
}
