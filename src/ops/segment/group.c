/* Group-by. The elements are gathered group by group, the groups in the order of their sizes. All
 * groups of one size then are one reshape and one reduction, so any reduction will do, and n
 * elements take fewer than sqrt(2n) of them.
 *
 * Where labels change with nearly every element, as months do, the groups of one size take turns
 * instead. Then neighbours stay neighbours, and each block of the source is decoded once. */
#include "base/util.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/tabulate.h"
#include "ops/sort/order.h"

typedef struct classes {
    int64_t count;
    const int64_t *sizes, *groups; /* each class's size of a group, and its number of them */
    bale_array *order;             /* of the elements */
    bale_array *slots;             /* where each group's result lies; null if they are in order */
    bool in_turns;
} classes;

static bool mostly_changes(bale_builder *in, bale_array *labels) {
    bale_array *changes = BALE_BINARY(in, not_equal, bale_build_range(in, labels, 0, 0, -1),
                                      bale_build_range(in, labels, 0, 1, INT64_MAX));
    bale_array *count = bale_build_reduced(in, "sum", changes, ~0U);
    return bale_build_holds(in, BALE_WITH(in, greater, count, bale_array_size(labels) / 2));
}

/* The first element of each group of a class, then the second of each, and so on. */
static bale_array *take_turns(bale_builder *in, const classes *all) {
    bale_array **parts = bale_build_memory(in, all->count, sizeof *parts);
    for (int64_t i = 0, start = 0, end; parts && i < all->count; i++, start = end) {
        end = start + all->groups[i] * all->sizes[i];
        bale_array *rows = bale_build_reshape(in, bale_build_range(in, all->order, 0, start, end),
                                              &(bale_extents){2, {all->groups[i], all->sizes[i]}});
        parts[i] = bale_build_ravel(in, bale_build_permute(in, rows, (int[]){1, 0}));
    }
    return bale_build_concatenate(in, parts, all->count, 0);
}

static bool classify(bale_builder *in, classes *out, bale_array *labels) {
    bale_distinct groups = {0}, sizes = {0};
    bale_build_unique(in, &groups, labels);
    bale_build_unique(in, &sizes, groups.counts);
    *out = (classes){bale_array_size(sizes.values), bale_build_values(in, sizes.values, BALE_INT64),
                     .groups = bale_build_values(in, sizes.counts, BALE_INT64)};
    out->order = bale_build_argsort(in, labels, 0, false);
    if (out->count > 1) {
        bale_array *size_of_own = bale_build_repeat(in, groups.counts, 0, groups.counts);
        out->order = bale_build_sort_by(in, size_of_own, out->order);
        out->slots = bale_build_keep(
            in, bale_build_argsort(in, bale_build_argsort(in, groups.counts, 0, false), 0, false));
    }
    out->in_turns = mostly_changes(in, labels);
    out->order = bale_build_keep(in, out->in_turns ? take_turns(in, out) : out->order);
    return bale_build_ok(in);
}

/* `members` has `count` groups of `size` along the axis. */
static bale_array *reduce_class(bale_builder *in, const char *name, bale_array *members, int axis,
                                int64_t count, int64_t size, bool in_turns,
                                bale_reduce_request request) {
    bale_extents shape = bale_build_expand(in, members, bale_axis_set(axis))->shape;
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    shape.length[axis + in_turns] = count;
    shape.length[axis + !in_turns] = size;
    const bale_axes within = bale_axis_set(axis + !in_turns);
    request.axes = within | (request.axes & bale_all_axes(axis)) |
                   (request.axes & ~bale_all_axes(axis + 1)) << 1;
    return bale_build_squeeze(
        in, bale_build_reduce(in, name, bale_build_reshape(in, members, &shape), &request), within);
}

bale_array *bale_build_groupby(bale_builder *in, const char *name, bale_array *array,
                               bale_array *labels, int axis, bale_reduce_request request) {
    const int64_t length = array->shape.length[axis];
    if (labels->shape.ndim > 1)
        return bale_build_zonal(in, name, array, labels, axis, request);
    if (labels->shape.ndim != 1 || bale_array_size(labels) != length)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the labels have shape %s, but axis %d of the array has length %lld",
                           bale_format_shape(&labels->shape).text, axis, (long long)length);
    if (request.q && request.q->shape.ndim)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "q must be a single number");
    /* This finds what is wrong with the request, too, before the labels are sorted. */
    bale_array *of_nothing =
        reduce_class(in, name, bale_build_range(in, array, axis, 0, 0), axis, 0, 1, false, request);
    classes all;
    if (length == 0 || !classify(in, &all, labels))
        return of_nothing;
    bale_array **results = bale_build_memory(in, all.count, sizeof *results);
    bool local;
    bale_array *order = bale_build_checked_index(in, all.order, axis, length, &local);
    array = bale_build_take(in, array, order, axis, local);
    for (int64_t i = 0, start = 0, end; results && i < all.count; i++, start = end) {
        end = start + all.groups[i] * all.sizes[i];
        results[i] = reduce_class(in, name, bale_build_range(in, array, axis, start, end), axis,
                                  all.groups[i], all.sizes[i], all.in_turns, request);
    }
    array = bale_build_concatenate(in, results, all.count, axis);
    return all.slots ? bale_build_take(in, array, all.slots, axis, false) : array;
}
