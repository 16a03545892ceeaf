/* It takes keys that select along each axis by itself. Each axis gets a line that tells, for each
 * of its positions, the position in the values, or -1. For `a[[3, 1]] = v` with five rows:
 *
 *     line = [-1, 1, -1, 0, -1]
 *     a = where(line >= 0, v[maximum(line, 0)], a)
 *
 * That adds work on every element, so a small array is stored instead, and so is one that a loop
 * has assigned to many times. */
#include "ops/index/assign_lazily.h"

#include "base/budget.h"
#include "base/util.h"
#include "mutate/change.h"
#include "ops/barrier.h"
#include "ops/index/select.h"

enum { MOST_DEPTH = 64 };

static int64_t bytes_of(const bale_array *array) {
    return bale_array_size(array) * array->dtype->size;
}

static int64_t few_bytes(const bale_builder *in) {
    return bale_budget_share(bale_build_budget(in), BALE_SHARE_CACHE);
}

bool bale_stays_lazy(const bale_builder *in, bale_array *array) {
    if (!bale_build_ok(in) || !bale_takes_formula(array))
        return false;
    const bale_array *version = bale_variable_pending(array)->version;
    return bytes_of(version) > few_bytes(in) && version->depth < MOST_DEPTH && !version->live;
}

/* With the length 1 along the axes on which a view only repeats its elements. */
static bale_array *without_copies(bale_builder *in, bale_array *array) {
    const bale_axes varies = array->uniform      ? 0
                             : array->kind->view ? bale_map_axes(&((bale_view *)array)->map)
                                                 : ~0U;
    const bale_extents shape = bale_shape_reduced(&array->shape, ~varies);
    return bale_build_box(in, array, (bale_box[]){bale_whole_box(&shape)});
}

/* `lines` are null for the axes that are taken whole and in order. */
static bool splice(bale_builder *in, bale_array *variable, bale_array *const *lines,
                   bale_array *values) {
    bale_array *old = bale_variable_pending(variable)->version, *inside = NULL;
    values = without_copies(in, values);
    for (int axis = 0; axis < old->shape.ndim; axis++) {
        if (!lines[axis])
            continue;
        if (values->shape.length[axis] > 1)
            values =
                bale_build_take(in, values, BALE_WITH(in, maximum, lines[axis], 0), axis, false);
        bale_array *here = bale_build_align(in, BALE_WITH(in, greater_equal, lines[axis], 0), axis,
                                            old->shape.ndim);
        inside = inside ? BALE_BINARY(in, logical_and, inside, here) : here;
    }
    values = inside ? BALE_WHERE(in, inside, values, old)
                    : bale_build_broadcast(in, values, &old->shape);
    if (bale_build_ok(in))
        bale_build_note(in, bale_write_formula(variable, values, in->error));
    return true;
}

bool bale_assign_region_lazily(bale_builder *in, bale_array *variable, const bale_region *region,
                               bale_array *values) {
    bale_array *lines[BALE_MAX_DIMS] = {NULL};
    if (values->live || !bale_stays_lazy(in, variable))
        return false;
    const bale_array *old = bale_variable_pending(variable)->version;
    for (int axis = 0; axis < old->shape.ndim; axis++) {
        const int64_t length = old->shape.length[axis], step = region->step[axis];
        if (region->count[axis] == length)
            continue;
        bale_array *line =
            BALE_WITH(in, subtract, bale_build_counter(in, length, 0, 1), region->start[axis]);
        bale_array *hit = BALE_WITH(in, less, line, region->count[axis] * step);
        if (step > 1) {
            hit = BALE_BINARY(in, logical_and, hit,
                              BALE_WITH(in, equal, BALE_WITH(in, remainder, line, step), 0));
            line = BALE_WITH(in, floor_divide, line, step);
        }
        lines[axis] = BALE_WHERE(in, hit, line, bale_build_number(in, bale_int(-1)));
    }
    return splice(in, variable, lines, values);
}

/* Of equal indices, the last holds. */
static bale_array *line_of(bale_builder *in, bale_array *index, int64_t length) {
    const int64_t *places = bale_build_values(in, index, BALE_INT64);
    int64_t *line = bale_build_memory(in, length, sizeof *line);
    if (!line)
        return NULL;
    bool whole = bale_array_size(index) == length;
    memset(line, -1, (size_t)length * sizeof *line);
    for (int64_t i = 0; i < bale_array_size(index); i++) {
        line[places[i]] = i;
        whole &= places[i] == i;
    }
    return whole ? NULL : bale_build_list(in, BALE_INT64, line, length);
}

bool bale_assign_lazily(bale_builder *in, bale_array *variable, bale_array *const *indices,
                        bale_array *values) {
    if (values->live || !bale_stays_lazy(in, variable))
        return false;
    const bale_array *old = bale_variable_pending(variable)->version;
    /* The values' axes go in the order of the array's. */
    bale_extents shape = {old->shape.ndim};
    bale_map map = {.ndim = values->shape.ndim};
    for (int own = 0; own < map.ndim; own++)
        map.of[own] = (struct bale_map_axis){BALE_FIXED, values->shape.length[own] - 1};
    for (int axis = 0; axis < shape.ndim; axis++) {
        const bale_extents *index = &indices[axis]->shape;
        shape.length[axis] = bale_array_size(indices[axis]);
        if (bale_max(old->shape.length[axis], shape.length[axis]) > few_bytes(in) / 8)
            return false;
        for (int at = 0, own = values->shape.ndim - index->ndim; at < index->ndim; at++, own++) {
            if (index->length[at] == 1)
                continue;
            if (index->length[at] < shape.length[axis] || map.of[own].axis != BALE_FIXED)
                return false;
            map.of[own] = (struct bale_map_axis){axis, 0, 1};
        }
    }
    bale_array *lines[BALE_MAX_DIMS] = {NULL};
    for (int axis = 0; axis < shape.ndim; axis++)
        lines[axis] = line_of(in, indices[axis], old->shape.length[axis]);
    return splice(in, variable, lines, bale_build_view(in, values, &shape, &map));
}
