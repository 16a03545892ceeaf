/* Keys are factorized, as in pandas: each element gets the number of its label as a code, and
 * ops/segment/group.c reduces by those. The months 12, 1, 1, 2 have the labels 1, 2, 12 and the
 * codes 2, 0, 0, 1. Keys of several dimensions have those stacked into one. */
#include "label/groups.h"

#include "label/missing.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

static int first_axis(const bale_grouper *self) { return __builtin_ctz(self->axes | 1U << 31); }

static void find_present(bale_builder *in, bale_grouper *self) {
    bale_distinct codes = {0};
    self->codes = bale_build_keep(in, self->codes);
    bale_build_unique(in, &codes, bale_build_ravel(in, self->codes));
    self->present = bale_build_values(in, codes.values, BALE_INT64);
    self->present_count = self->present ? bale_array_size(codes.values) : 0;
}

/* Gives the codes in the key's shape. Missing values sort last, and get the number of labels. */
static bale_array *factorize(bale_builder *in, bale_coordinate *labels, const bale_named *key) {
    bale_distinct found = {.wants_inverse = true};
    bale_build_unique(in, &found, bale_build_ravel(in, bale_build_unpacked(in, key->values)));
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_array *last = bale_build_range(in, found.values, 0, -1, INT64_MAX);
    if (bale_build_holds(in, bale_build_isnull(in, last)))
        found.values = bale_build_range(in, found.values, 0, 0, -1);
    if (!bale_array_size(found.values))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.100s' has no values to group by", key->name);
    *labels = (bale_coordinate){{key->name, found.values, {key->name}, key->attributes}};
    return bale_build_reshape(in, found.inverse, &key->values->shape);
}

/* The codes with all of the array's axes. It adds those that the key has to `axes`. */
static bale_array *lay_along(bale_builder *in, bale_axes *axes, const bale_labelled *array,
                             const bale_labelled *key, bale_array *codes) {
    if (!codes->shape.ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.100s' has no dimension to group", key->data.name);
    for (int i = 0; bale_build_ok(in) && i < codes->shape.ndim; i++)
        *axes |= bale_axis_set(bale_require_dim(in, array, key->data.dims[i]));
    bale_labelled both[] = {*array, *key};
    both[1].data.values = codes;
    bale_broadcast_by_name(in, both, 2);
    return both[1].data.values;
}

bale_grouper bale_group_by_keys(bale_builder *in, const bale_labelled *array,
                                const bale_labelled *keys, int count) {
    bale_grouper self = {.codes = bale_build_number(in, bale_int(0)), 1, count};
    bale_array *grouped = bale_build_number(in, bale_bool(true));
    for (int i = 0; bale_build_ok(in) && i < count; i++) {
        bale_array *codes = factorize(in, &self.labels[i], &keys[i].data);
        codes = lay_along(in, &self.axes, array, &keys[i], codes);
        if (!self.labels[i].named.values || !bale_build_ok(in))
            break;
        const int64_t labels = bale_array_size(self.labels[i].named.values);
        if (__builtin_mul_overflow(self.count, labels, &self.count))
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the keys have too many combinations");
        grouped = BALE_BINARY(in, logical_and, grouped, BALE_WITH(in, less, codes, labels));
        self.codes = BALE_BINARY(in, add, BALE_WITH(in, multiply, self.codes, labels), codes);
    }
    if (!bale_build_ok(in))
        return (bale_grouper){0};
    self.codes = BALE_WHERE(in, grouped, self.codes, bale_build_number(in, bale_int(self.count)));
    self.codes =
        bale_build_squeeze(in, self.codes, bale_all_axes(self.codes->shape.ndim) & ~self.axes);
    find_present(in, &self);
    return self;
}

/* From the start of a bin's first time to the end of its last. Null if those have no bounds. */
static const bale_instant *bounds_of_bins(bale_builder *in, const bale_coordinate *index,
                                          const bale_bins *bins) {
    const bale_times own = bale_read_time_bounds(in, index);
    bale_instant *bounds =
        own.count ? bale_build_memory(in, 2 * bins->labels.count, sizeof *bounds) : NULL;
    for (int64_t i = 0; bounds && i < 2 * bins->labels.count; i++)
        bounds[i] = bins->labels.instants[i / 2];
    for (int64_t i = 0; bounds && i < own.count / 2; i++) {
        if (!i || bins->codes[i] != bins->codes[i - 1])
            bounds[2 * bins->codes[i]] = own.instants[2 * i];
        bounds[2 * bins->codes[i] + 1] = own.instants[2 * i + 1];
    }
    return bounds;
}

bale_grouper bale_group_by_time(bale_builder *in, const bale_labelled *array, int axis,
                                const bale_bins *bins) {
    const bale_coordinate *index = bale_index_of(array, axis);
    if (!bale_build_ok(in))
        return (bale_grouper){0};
    bale_grouper self = {
        bale_axis_set(axis),
        bale_build_list(in, BALE_INT64, bins->codes, array->data.values->shape.length[axis]),
        bins->labels.count,
        1,
        {bale_time_coordinate(in, index, &bins->labels, bounds_of_bins(in, index, bins))}};
    find_present(in, &self);
    return self;
}

/* All of the grouper's axes go into the first of them, and the others have a length of 1. */
static bale_array *stacked(bale_builder *in, const bale_grouper *self, bale_array *values) {
    const int first = first_axis(self), count = __builtin_popcount(self->axes);
    if (count == 1)
        return values;
    values = bale_build_move(in, values, self->axes, first);
    bale_extents shape = values->shape;
    for (int axis = first; bale_build_ok(in) && axis < first + count; axis++)
        shape.length[axis] = axis == first ? bale_array_size(self->codes) : 1;
    values = bale_build_squeeze(in, bale_build_reshape(in, values, &shape),
                                bale_all_axes(count - 1) << (first + 1));
    return bale_build_expand(in, values, self->axes & ~bale_axis_set(first));
}

bale_array *bale_reduce_present(bale_builder *in, const bale_grouper *self, const char *name,
                                bale_array *values, const bale_reduce_request *request) {
    bale_reduce_request each = *request;
    each.axes &= ~self->axes;
    if (self->codes->shape.ndim > 1 && !each.axes && !each.q) {
        values = bale_build_move(in, values, self->axes, first_axis(self));
        values = bale_build_groupby(in, name, values, self->codes, first_axis(self), each);
        return bale_build_expand(in, values, self->axes & ~bale_axis_set(first_axis(self)));
    }
    bale_array *codes = bale_build_ravel(in, self->codes);
    values = stacked(in, self, values);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    if (!request->q || !request->q->shape.ndim)
        return bale_build_groupby(in, name, values, codes, first_axis(self), each);
    const int64_t count = bale_array_size(request->q);
    bale_array **parts = bale_build_memory(in, count, sizeof *parts);
    for (int64_t i = 0; parts && i < count; i++) {
        each.q = bale_build_squeeze(in, bale_build_range(in, request->q, 0, i, i + 1), 1);
        parts[i] = bale_build_groupby(in, name, values, codes, first_axis(self), each);
    }
    return parts && count ? bale_build_stack(in, parts, count, 0)
                          : BALE_REFUSE(in, BALE_ERROR_VALUE, "q is empty");
}

/* Each group's chosen position is a reduction of the positions, and its value a gather. */
bale_array *bale_pick_present(bale_builder *in, const bale_grouper *self, bale_array *values,
                              bool last, bool skips) {
    const int axis = first_axis(self), ndim = values->shape.ndim;
    values = stacked(in, self, values);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    const int64_t length = values->shape.length[axis];
    bale_array *places = bale_build_counter(in, length, axis, ndim);
    if (skips) /* a group that has only missing values gives one of them */
        places = BALE_WHERE(in, bale_build_isnull(in, values),
                            BALE_WITH(in, add, places, last ? -length : length), places);
    places = bale_build_groupby(in, last ? "max" : "min", places, bale_build_ravel(in, self->codes),
                                axis, (bale_reduce_request){0});
    if (!skips)
        return bale_build_take(in, values, bale_build_ravel(in, places), axis, false);
    bale_selection selection = {values, places->shape};
    for (int own = 0; own < ndim; own++)
        selection.index[own] = own == axis
                                   ? BALE_WITH(in, remainder, places, length)
                                   : bale_build_counter(in, values->shape.length[own], own, ndim);
    selection.local = ~bale_axis_set(axis);
    return bale_build_ok(in) ? bale_build_gather(in, &selection) : bale_build_nothing(in);
}

/* What `places` says along an axis, and missing values where it has -1. It changes those. */
static bale_array *take_or_missing(bale_builder *in, bale_array *values, int axis, int64_t *places,
                                   int64_t count) {
    bale_array *found =
        BALE_WITH(in, greater_equal, bale_build_list(in, BALE_INT64, places, count), 0);
    bool whole = true, ascending = true;
    for (int64_t i = 0; i < count; i++) {
        whole &= places[i] >= 0;
        places[i] = places[i] >= 0 ? places[i] : i ? places[i - 1] : 0;
        ascending &= !i || places[i] >= places[i - 1];
    }
    values = bale_build_take(in, values, bale_build_list(in, BALE_INT64, places, count), axis,
                             ascending);
    return whole ? values
                 : bale_build_masked(in, values,
                                     bale_build_align(in, found, axis, values->shape.ndim));
}

/* From the groups that are present to all. */
static bale_array *reindexed(bale_builder *in, const bale_grouper *self, bale_array *present,
                             int axis) {
    const int64_t kept =
        self->present_count - (self->present[self->present_count - 1] == self->count);
    if (kept == self->count)
        return bale_build_range(in, present, axis, 0, kept);
    int64_t *places = bale_build_memory(in, self->count, sizeof *places);
    for (int64_t code = 0, next = 0; places && code < self->count; code++)
        places[code] = next < kept && self->present[next] == code ? next++ : -1;
    return places ? take_or_missing(in, present, axis, places, self->count)
                  : bale_build_nothing(in);
}

/* As in xarray, one key of one dimension takes the place of that, and all others come last. */
bale_labelled bale_labelled_groups(bale_builder *in, const bale_grouper *self,
                                   const bale_labelled *array, bale_array *present, bale_axes axes,
                                   const char *function) {
    const int first = first_axis(self), lead = present->shape.ndim - array->data.values->shape.ndim;
    if (!bale_build_ok(in))
        return *array;
    bale_labelled result = bale_labelled_reduced(
        in, array, bale_build_squeeze(in, array->data.values, axes), axes, function);
    const int rest = result.data.values->shape.ndim,
              before = first - __builtin_popcount(axes & bale_all_axes(first)),
              place = self->key_count == 1 && self->codes->shape.ndim == 1 ? before : rest;
    bale_array *values = bale_build_squeeze(in, reindexed(in, self, present, lead + first),
                                            (axes & ~bale_axis_set(first)) << lead);
    values = bale_build_move(in, values, bale_axis_set(lead + before), lead + place);
    if (!bale_build_allows(in, lead + rest + self->key_count))
        return *array;
    bale_extents shape = values->shape;
    shape.ndim += self->key_count - 1;
    memmove(result.data.dims + place + 1, result.data.dims + place,
            (size_t)(rest - place) * sizeof *result.data.dims);
    for (int i = 0; i < self->key_count; i++) {
        const bale_named *labels = &self->labels[i].named;
        for (int axis = 0; axis < rest + bale_max(i, 1); axis++)
            if (axis != place + i && strcmp(result.data.dims[axis], labels->name) == 0)
                BALE_REFUSE(in, BALE_ERROR_VALUE,
                            "the groups and another dimension are both named '%.100s'; rename the "
                            "key",
                            labels->name);
        result.data.dims[place + i] = labels->name;
        shape.length[lead + place + i] = bale_array_size(labels->values);
    }
    result.data.values = bale_build_reshape(in, values, &shape);
    for (int i = 0; i < self->key_count; i++)
        bale_put_coordinate(in, &result, &self->labels[i]);
    return result;
}

/* Where each label is in the index of `other`, or -1. */
static int64_t *match_labels(bale_builder *in, const bale_named *labels, const bale_labelled *other,
                             int axis) {
    const bale_coordinate *index = bale_index_of(other, axis);
    const int64_t count = bale_array_size(labels->values),
                  length = other->data.values->shape.length[axis];
    if (!length || (!index && length != count))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "there are %lld groups, but '%.100s' has length %lld",
                    (long long)count, labels->name, (long long)length);
    if (!index)
        return bale_build_values(in, bale_build_counter(in, count, 0, 1), BALE_INT64);
    if (bale_holds_times(in, labels) && !bale_is_time(labels->values->dtype) &&
        !bale_same_time_units(in, labels, &index->named))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.100s' has other units than the key", labels->name);
    bale_array *keys = bale_build_unpacked(in, index->named.values),
               *order = bale_build_argsort(in, keys, 0, false),
               *sorted = bale_build_take(in, keys, order, 0, false);
    if (!bale_build_holds(in, bale_build_neighbours(in, BALE_OP_not_equal, sorted, 0)))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the other operand has a '%.100s' twice", labels->name);
    bale_array *at = BALE_WITH(
        in, minimum, bale_build_search(in, sorted, labels->values, false, true), length - 1);
    bale_array *found =
        BALE_BINARY(in, equal, bale_build_take(in, sorted, at, 0, true), labels->values);
    return bale_build_values(in,
                             BALE_WHERE(in, found, bale_build_take(in, order, at, 0, true),
                                        bale_build_number(in, bale_int(-1))),
                             BALE_INT64);
}

/* Puts the grouper's dimensions in the place of `axis`, which has an element for each group. */
static bale_named spread(bale_builder *in, const bale_grouper *self, const bale_labelled *array,
                         bale_named named, int axis) {
    const int added = self->codes->shape.ndim, ndim = named.values->shape.ndim;
    bool local;
    bale_array *codes = bale_build_checked_index(in, self->codes, axis, self->count, &local);
    named.values = bale_build_take(in, named.values, codes, axis, local);
    if (!bale_build_ok(in))
        return named;
    memmove(named.dims + axis + added, named.dims + axis + 1,
            (size_t)(ndim - axis - 1) * sizeof *named.dims);
    for (int own = 0; own < array->data.values->shape.ndim; own++)
        if (bale_has_axis(self->axes, own))
            named.dims[axis++] = array->data.dims[own];
    return named;
}

bale_labelled bale_spread_groups(bale_builder *in, const bale_grouper *self,
                                 const bale_labelled *array, const bale_labelled *other) {
    const bale_named *labels = &self->labels[0].named;
    const int axis = bale_find_dim(&other->data, labels->name);
    if (self->key_count > 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "arithmetic on groups takes one key");
    else if (axis < 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the other operand needs the dimension '%.100s', as a mean of the groups has",
                    labels->name);
    else if (self->present[self->present_count - 1] == self->count)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "'%.100s' has missing values, which are in no group; use fillna", labels->name);
    for (int own = 0; bale_build_ok(in) && own < array->data.values->shape.ndim; own++) {
        const int same = bale_find_dim(&other->data, array->data.dims[own]);
        if (bale_has_axis(self->axes, own) && same >= 0 && same != axis)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the other operand has the grouped dimension '%.100s'",
                        array->data.dims[own]);
    }
    int64_t *places = bale_build_ok(in) ? match_labels(in, labels, other, axis) : NULL;
    if (!places)
        return *other;
    bool aligned = self->count == other->data.values->shape.length[axis];
    for (int64_t i = 0; i < self->count; i++)
        aligned &= places[i] == i;
    bale_labelled result = *other;
    bale_drop_coordinates_along(in, &result, labels->name);
    if (!aligned)
        result.data.values = take_or_missing(in, result.data.values, axis, places, self->count);
    result.data = spread(in, self, array, result.data, axis);
    if (bale_find_dim(&array->data, labels->name) < 0)
        bale_put_coordinate(in, &result, &(bale_coordinate){spread(in, self, array, *labels, 0)});
    result.spelling = BALE_BY_NAME;
    return result;
}
