/* The entries of a sparse array, by their keys or by their coordinates. */
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"
#include "ops/sort/order.h"

void bale_key_strides(int64_t *strides, bale_sparse_form form, const bale_extents *shape) {
    (form == BALE_CSC ? bale_f_strides : bale_c_strides)(strides, shape->ndim, shape->length, 1);
}

bale_array *bale_build_point_keys(bale_builder *in, bale_sparse_form form,
                                  const bale_points *points) {
    int64_t strides[BALE_MAX_DIMS];
    bale_key_strides(strides, form, &points->shape);
    return bale_build_offsets(in, points->coords, strides, points->shape.ndim);
}

bale_points bale_sparse_points(bale_builder *in, const bale_composite *self) {
    bale_array *const *parts = self->array.inputs;
    const int major = bale_major_axis(self);
    bale_points points = {self->array.shape, parts[0]};
    if (bale_form_of(self) == BALE_COO) {
        bale_build_unravel(in, points.coords, parts[1], &points.shape);
    } else {
        points.coords[major] = bale_build_row_numbers(in, parts[2], bale_entry_count(self));
        points.coords[!major] = bale_build_cast(in, parts[1], BALE_INT64);
    }
    return points;
}

bale_keyed bale_sparse_entries(bale_builder *in, const bale_composite *self) {
    if (bale_form_of(self) == BALE_COO)
        return (bale_keyed){self->array.inputs[1], bale_sparse_values(self)};
    const bale_points points = bale_sparse_points(in, self);
    return (bale_keyed){bale_build_point_keys(in, bale_form_of(self), &points), points.values};
}

bale_array *bale_sparse_offsets(bale_builder *in, const bale_composite *self) {
    const bale_extents *shape = &self->array.shape;
    if (bale_form_of(self) != BALE_COO)
        return self->array.inputs[2];
    bale_array *firsts = BALE_WITH(in, multiply, bale_build_counter(in, shape->length[0] + 1, 0, 1),
                                   bale_volume(shape->ndim - 1, shape->length + 1));
    return bale_build_keep(in, bale_build_search(in, self->array.inputs[1], firsts, false, true));
}

static bale_array *changes_of(bale_builder *in, bale_array *keys) {
    return bale_build_neighbours(in, BALE_OP_not_equal, keys, 0);
}

bale_array *bale_build_key_runs(bale_builder *in, bale_array *keys) {
    bale_array *bounds = bale_build_extended(in, changes_of(in, keys), bale_bool(true), true);
    if (bale_array_size(keys))
        bounds = bale_build_extended(in, bounds, bale_bool(true), false);
    return bale_build_keep(in, bale_build_flatnonzero(in, bounds));
}

static bool ascends(bale_builder *in, bale_array *keys, bale_op comparison) {
    return bale_array_size(keys) < 2 ||
           bale_build_holds(in, bale_build_neighbours(in, comparison, keys, 0));
}

bale_keyed bale_sorted_entries(bale_builder *in, bale_keyed entries, bale_repeats repeats) {
    bale_array *keys = bale_build_keep(in, entries.keys), *values = entries.values;
    if (ascends(in, keys, BALE_OP_greater))
        return (bale_keyed){keys, values};
    if (!ascends(in, keys, BALE_OP_greater_equal)) {
        values = values ? bale_build_keep(in, bale_build_sort_by(in, keys, values)) : NULL;
        keys = bale_build_keep(in, bale_build_sort(in, keys, 0, false));
    }
    if (repeats == BALE_KEEP_REPEATS || ascends(in, keys, BALE_OP_greater))
        return (bale_keyed){keys, values};
    bale_array *last = bale_build_extended(in, changes_of(in, keys), bale_bool(true), false);
    if (values && repeats == BALE_SUM_REPEATS)
        values = bale_build_cast(
            in, bale_build_row_fold(in, BALE_STATISTIC_SUM, values, bale_build_key_runs(in, keys)),
            values->dtype);
    else if (values)
        values = bale_build_choose(in, values, last);
    return (bale_keyed){bale_build_keep(in, bale_build_choose(in, keys, last)),
                        values ? bale_build_keep(in, values) : NULL};
}

bale_keyed bale_chosen_entries(bale_builder *in, bale_keyed entries, bale_array *mask) {
    bale_array *keys = bale_build_choose(in, entries.keys, mask);
    if (bale_array_size(keys) == bale_array_size(entries.keys))
        return entries;
    return (bale_keyed){bale_build_keep(in, keys),
                        bale_build_keep(in, bale_build_choose(in, entries.values, mask))};
}

bale_keyed bale_joined_entries(bale_builder *in, bale_keyed first, bale_keyed second) {
    return (bale_keyed){bale_build_concatenate(in, (bale_array *[]){first.keys, second.keys}, 2, 0),
                        first.values ? bale_build_concatenate(
                                           in, (bale_array *[]){first.values, second.values}, 2, 0)
                                     : NULL};
}

bale_array *bale_look_up(bale_builder *in, bale_keyed entries, bale_array *keys, bool ascending) {
    const int64_t count = bale_array_size(entries.keys);
    const bale_dtype *dtype = entries.values->dtype;
    if (count == 0)
        return bale_build_full(in, dtype, &keys->shape, bale_int(0));
    bale_array *at = BALE_WITH(
        in, minimum, bale_build_search(in, entries.keys, keys, false, ascending), count - 1);
    at = bale_build_keep(in, at);
    return BALE_WHERE(
        in, BALE_BINARY(in, equal, bale_build_take(in, entries.keys, at, 0, ascending), keys),
        bale_build_take(in, entries.values, at, 0, ascending),
        bale_build_full(in, dtype, &(bale_extents){0}, bale_int(0)));
}
