/* Coarsening: an axis of 12 becomes the axes (4, 3) by a reshape, and the second is reduced. The
 * coordinates of a group are the means of its elements', and its bounds reach around all theirs. */
#include "label/times.h"
#include "label/windows.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

bale_array *bale_build_grouped(bale_builder *in, bale_axes *groups, bale_array *values,
                               const bale_coarsening *axes) {
    bale_extents shape = {0};
    *groups = 0;
    for (int axis = 0; axis < values->shape.ndim; axis++) {
        const bale_coarsening of = axes[axis];
        const int64_t length = values->shape.length[axis];
        if (of.before + of.after < 0)
            values = bale_build_range(in, values, axis, -of.before, length + of.after);
        else if (of.before + of.after > 0)
            values = bale_build_margins(in, values, axis, of.before, of.after, NULL);
        if (!bale_build_allows(in, shape.ndim + 1 + (of.window > 0)))
            return bale_build_nothing(in);
        shape.length[shape.ndim++] = values->shape.length[axis] / bale_max(of.window, 1);
        *groups |= of.window ? bale_axis_set(shape.ndim) : 0;
        if (of.window)
            shape.length[shape.ndim++] = of.window;
    }
    return bale_build_reshape(in, values, &shape);
}

static bale_array *reduce_groups(bale_builder *in, const char *name, bale_array *values,
                                 const bale_coarsening *axes) {
    bale_axes groups;
    values = bale_build_grouped(in, &groups, values, axes);
    return bale_build_reduced(in, name, values, groups);
}

static bale_coordinate coarse_times(bale_builder *in, const bale_coordinate *coordinate,
                                    bale_coarsening of) {
    const bale_times fine = bale_read_times(in, &coordinate->named),
                     edges = bale_read_time_bounds(in, coordinate);
    bale_times means = {fine.calendar, .count = (fine.count + of.before + of.after) / of.window};
    means.instants = bale_build_memory(in, means.count, sizeof *means.instants);
    bale_instant *bounds = bale_build_memory(in, 2 * means.count, sizeof *bounds);
    if (!bounds)
        return *coordinate;
    for (int64_t group = 0; group < means.count; group++) {
        const int64_t first = bale_max(group * of.window - of.before, 0),
                      end = bale_min((group + 1) * of.window - of.before, fine.count);
        bale_int128 sum = 0, count = 0;
        for (int64_t i = first; i < end; i++) {
            sum += fine.instants[i] == BALE_NAT ? 0 : fine.instants[i];
            count += fine.instants[i] != BALE_NAT;
        }
        means.instants[group] = count ? (bale_instant)(sum / count - (sum % count < 0)) : BALE_NAT;
        bounds[2 * group] = INT64_MAX;
        bounds[2 * group + 1] = INT64_MIN;
        for (int64_t i = 2 * first; edges.count && i < 2 * end; i++) {
            bounds[2 * group] = bale_min(bounds[2 * group], edges.instants[i]);
            bounds[2 * group + 1] = bale_max(bounds[2 * group + 1], edges.instants[i]);
        }
    }
    return bale_time_coordinate(in, coordinate, &means, edges.count ? bounds : NULL);
}

/* They keep the order that the first cell's have. */
static bale_array *coarse_bounds(bale_builder *in, bale_array *bounds, bale_coarsening of) {
    const bale_coarsening axes[] = {of, {2}};
    const double *first =
        bale_build_values(in, bale_build_range(in, bounds, 0, 0, 1), BALE_FLOAT64);
    const bool falls = first && bounds->shape.length[0] && first[0] > first[1];
    bale_array *sides[] = {reduce_groups(in, falls ? "nanmax" : "nanmin", bounds, axes),
                           reduce_groups(in, falls ? "nanmin" : "nanmax", bounds, axes)};
    return bale_build_concatenate(in, sides, 2, 1);
}

/* Null if the coordinate lies along none of the coarsened axes. */
static bale_coordinate *coarse_coordinate(bale_builder *in, const bale_coordinate *coordinate,
                                          const bale_labelled *array, const bale_coarsening *axes) {
    const bale_named *named = &coordinate->named;
    const int ndim = named->values->shape.ndim;
    bale_coarsening own[BALE_MAX_DIMS] = {{0}};
    bool any = false;
    for (int axis = 0; axis < ndim; axis++) {
        own[axis] = axes[bale_require_dim(in, array, named->dims[axis])];
        any |= own[axis].window > 0;
    }
    bale_coordinate *result = any ? bale_build_memory(in, 1, sizeof *result) : NULL;
    if (!result)
        return NULL;
    *result = *coordinate;
    bale_array *bounds = coordinate->bounds.values;
    if (ndim == 1 && bale_holds_times(in, named)) {
        *result = coarse_times(in, coordinate, *own);
    } else if (bale_is_number(named->values->dtype) || named->values->dtype->kind == 'm') {
        result->named.values = reduce_groups(in, "nanmean", named->values, own);
        result->bounds.values = bounds && ndim == 1 && bounds->shape.length[1] == 2
                                    ? coarse_bounds(in, bounds, *own)
                                    : NULL;
    } else {
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "the coordinate '%s' has no mean; remove it with drop_vars('%s')", named->name,
                    named->name);
    }
    result->named.attributes =
        bale_with_attribute(in, result->named.attributes, "actual_range", NULL);
    return result;
}

bale_labelled bale_labelled_coarsened(bale_builder *in, const bale_labelled *array,
                                      bale_array *values, const bale_coarsening *axes,
                                      const char *function) {
    bale_labelled result = bale_labelled_mapped(in, array, values, function);
    for (int i = 0; i < array->count; i++) {
        const bale_coordinate *coarse = coarse_coordinate(in, &array->coordinates[i], array, axes);
        if (coarse)
            bale_put_coordinate(in, &result, coarse);
    }
    return result;
}
