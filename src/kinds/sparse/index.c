/* Slices, transposes and selections of sparse arrays. Each is a snapshot. */
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"
#include "ops/sort/order.h"

static int64_t major_stride(const bale_composite *self) {
    int64_t strides[BALE_MAX_DIMS];
    bale_key_strides(strides, bale_form_of(self), &self->array.shape);
    return strides[bale_major_axis(self)];
}

void bale_sparse_bounds(bale_builder *in, int64_t bounds[2], const bale_composite *self,
                        int64_t first, int64_t end) {
    bale_array *const *parts = self->array.inputs;
    const bool keyed = bale_form_of(self) == BALE_COO;
    const int64_t stride = keyed ? major_stride(self) : 1;
    bale_array *both =
        bale_build_list(in, BALE_INT64, (int64_t[]){first * stride, end * stride}, 2);
    if (!bale_build_read(in, bounds,
                         keyed ? bale_build_search(in, parts[1], both, false, true)
                               : bale_build_take(in, parts[2], both, 0, true)))
        bounds[0] = bounds[1] = 0;
}

static int64_t count_along(struct bale_map_axis of, const bale_extents *shape) {
    return of.axis == BALE_FIXED ? 1 : shape->length[of.axis];
}

bale_composite *bale_sparse_band(bale_builder *in, int64_t *first, bale_map *map,
                                 bale_composite *self, const bale_extents *shape) {
    const int major = bale_major_axis(self);
    struct bale_map_axis *of = &map->of[major];
    const int64_t reach = (count_along(*of, shape) - 1) * of->step;
    bale_extents band = self->array.shape;
    band.length[major] = bale_abs(reach) + 1;
    of->start -= *first = of->start + bale_min(reach, 0);
    if (bale_shape_equal(&band, &self->array.shape))
        return self;
    int64_t bounds[2];
    bale_sparse_bounds(in, bounds, self, *first, *first + band.length[major]);
    bale_array *parts[3];
    for (int i = 0; i < 2; i++)
        parts[i] = bale_build_range(in, self->array.inputs[i], 0, bounds[0], bounds[1]);
    if (bale_form_of(self) == BALE_COO)
        parts[1] = BALE_WITH(in, subtract, parts[1], *first * major_stride(self));
    else
        parts[2] = BALE_WITH(
            in, subtract,
            bale_build_range(in, self->array.inputs[2], 0, *first, *first + band.length[major] + 1),
            bounds[0]);
    return bale_sparse_of_parts(in, bale_form_of(self), &band, parts);
}

static bale_array *both(bale_builder *in, bale_array *mask, bale_array *other) {
    return mask ? BALE_BINARY(in, logical_and, mask, other) : other;
}

bale_array *bale_view_points(bale_builder *in, bale_points *seen, const bale_points *points,
                             const bale_map *map) {
    bale_array *inside = NULL;
    *seen = (bale_points){seen->shape, points->values};
    for (int axis = 0; axis < points->shape.ndim; axis++) {
        const struct bale_map_axis of = map->of[axis];
        const int64_t count = count_along(of, &seen->shape), step = count > 1 ? of.step : 1;
        bale_array *at = BALE_WITH(in, subtract, points->coords[axis], of.start);
        if (bale_abs(step) > 1)
            inside = both(in, inside, BALE_WITH(in, equal, BALE_WITH(in, remainder, at, step), 0));
        at = step == 1 ? at : BALE_WITH(in, floor_divide, at, step);
        if (count < points->shape.length[axis])
            inside =
                both(in, inside, BALE_WITH(in, less, bale_build_cast(in, at, BALE_UINT64), count));
        if (of.axis != BALE_FIXED && seen->coords[of.axis]) /* a diagonal */
            inside = both(in, inside, BALE_BINARY(in, equal, at, seen->coords[of.axis]));
        else if (of.axis != BALE_FIXED)
            seen->coords[of.axis] = at;
    }
    for (int axis = 0; axis < seen->shape.ndim; axis++)
        if (!seen->coords[axis])
            seen->coords[axis] =
                bale_build_full(in, BALE_INT64, &points->values->shape, bale_int(0));
    return inside;
}

static bale_composite *viewed(bale_builder *in, bale_composite *self, bale_sparse_form form,
                              const bale_extents *shape, bale_map map) {
    if (bale_volume(shape->ndim, shape->length) == 0)
        return bale_build_sparse(in, form,
                                 bale_build_full(in, self->array.dtype, shape, bale_int(0)));
    if (!(self = bale_sparse_band(in, &(int64_t){0}, &map, self, shape)))
        return NULL;
    bool whole = shape->ndim == map.ndim && (form != BALE_COO || bale_map_is_identity(&map));
    for (int axis = 0; whole && axis < shape->ndim; axis++)
        whole = map.of[axis].axis == (form == bale_form_of(self) ? axis : !axis) &&
                map.of[axis].step == 1 &&
                count_along(map.of[axis], shape) == self->array.shape.length[axis];
    if (whole)
        return bale_sparse_of_parts(in, form, shape, self->array.inputs);
    const bale_points points = bale_sparse_points(in, self);
    bale_points seen = {*shape};
    bale_array *inside = bale_view_points(in, &seen, &points, &map);
    bale_keyed entries = {bale_build_point_keys(in, form, &seen), seen.values};
    entries = inside ? bale_chosen_entries(in, entries, inside) : entries;
    return bale_sparse_of_entries(in, form, shape,
                                  bale_sorted_entries(in, entries, BALE_KEEP_REPEATS));
}

/* A matrix keeps its lines, so the transpose of CSR is CSC. */
bale_array *bale_sparse_rearrange(bale_builder *in, bale_composite *self, const bale_extents *shape,
                                  const bale_map *map) {
    const bool lines = shape->ndim == 2 && bale_form_of(self) != BALE_COO;
    if (shape->ndim == 0 ||
        (map && bale_volume_on(shape->ndim, shape->length, ~bale_map_axes(map)) > 1))
        return NULL;
    if (map) {
        const bool columns = map->of[bale_major_axis(self)].axis == 1;
        const bale_sparse_form form = !lines ? BALE_COO : columns ? BALE_CSC : BALE_CSR;
        return bale_sparse_finish(in, viewed(in, self, form, shape, *map));
    }
    if (!(self = bale_build_sparse(in, BALE_COO, &self->array)))
        return bale_build_nothing(in);
    return bale_sparse_finish(in, bale_sparse_of_entries(in, lines ? BALE_CSR : BALE_COO, shape,
                                                         bale_sparse_entries(in, self)));
}

bale_array *bale_sparse_diagonal(bale_builder *in, bale_array *array, int64_t offset, int rows,
                                 int columns) {
    const int64_t *lengths = array->shape.length;
    const int last = array->shape.ndim - 2;
    bale_extents shape = {0};
    bale_map map = {array->shape.ndim};
    for (int axis = 0; axis < map.ndim; axis++) {
        map.of[axis] = (struct bale_map_axis){shape.ndim, 0, 1};
        if (axis != rows && axis != columns)
            shape.length[shape.ndim++] = lengths[axis];
    }
    offset = bale_clamp(offset, -lengths[rows], lengths[columns]);
    map.of[rows] = (struct bale_map_axis){last, bale_max(-offset, 0), 1};
    map.of[columns] = (struct bale_map_axis){last, bale_max(offset, 0), 1};
    shape.length[shape.ndim++] =
        bale_min(lengths[rows] - map.of[rows].start, lengths[columns] - map.of[columns].start);
    return bale_sparse_finish(in, viewed(in, bale_as_sparse(array), BALE_COO, &shape, map));
}

static bale_composite *take_lines(bale_builder *in, const bale_composite *self, bale_array *index,
                                  const bale_extents *shape) {
    bale_array *const *old = self->array.inputs;
    bale_array *offsets = bale_build_row_offsets(
        in, bale_build_take(in, bale_build_lengths(in, old[2]), index, 0, false));
    bale_array *positions =
        bale_build_row_positions(in, bale_build_take(in, old[2], index, 0, false), offsets, 1);
    bale_array *parts[] = {bale_build_take(in, old[0], positions, 0, false),
                           bale_build_take(in, old[1], positions, 0, false), offsets};
    return bale_sparse_of_parts(in, bale_form_of(self), shape, parts);
}

/* Along any other axis, each entry finds its copies in the sorted index. */
bale_composite *bale_sparse_take(bale_builder *in, bale_composite *self, bale_array *index,
                                 int axis) {
    bale_extents shape = self->array.shape;
    shape.length[axis] = bale_array_size(index);
    if (bale_form_of(self) != BALE_COO && axis == bale_major_axis(self))
        return take_lines(in, self, index, &shape);
    bale_points points = bale_sparse_points(in, self);
    bale_array *sorted = bale_build_keep(in, bale_build_sort(in, index, 0, false));
    bale_array *first =
        bale_build_keep(in, bale_build_search(in, sorted, points.coords[axis], false, false));
    bale_array *offsets = bale_build_row_offsets(
        in, BALE_BINARY(in, subtract,
                        bale_build_search(in, sorted, points.coords[axis], true, false), first));
    const int64_t total = bale_build_item(in, offsets, -1);
    points.shape = shape;
    points.values = bale_build_keep(in, bale_build_per_element(in, points.values, offsets, total));
    for (int other = 0; other < shape.ndim; other++)
        points.coords[other] =
            other == axis
                ? bale_build_take(in, bale_build_argsort(in, index, 0, false),
                                  bale_build_row_positions(in, first, offsets, 1), 0, false)
                : bale_build_per_element(in, points.coords[other], offsets, total);
    return bale_sparse_of_points(in, bale_form_of(self), &points);
}

bale_array *bale_keys_beneath(bale_builder *in, const bale_composite *self, const bale_map *map,
                              bale_array *const *coords) {
    bale_points points = {self->array.shape};
    for (int axis = 0; axis < points.shape.ndim; axis++) {
        const struct bale_map_axis of = map->of[axis];
        points.coords[axis] =
            bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(of.start));
        if (of.axis != BALE_FIXED)
            points.coords[axis] = BALE_BINARY(
                in, add, BALE_WITH(in, multiply, coords[of.axis], of.step), points.coords[axis]);
    }
    return bale_build_point_keys(in, bale_form_of(self), &points);
}

/* A sparse mask of the view's whole shape; or null. */
static bale_array *sparse_mask(const bale_parsed_key *key) {
    bale_array *mask = key->arrays->array;
    return key->count == 1 && bale_as_sparse(mask) && mask->dtype == BALE_BOOL &&
                   mask->shape.ndim == key->view->shape.ndim
               ? mask
               : NULL;
}

bale_array *bale_selected_keys(bale_builder *in, const bale_composite *self,
                               const bale_parsed_key *key) {
    bale_array *coords[BALE_MAX_DIMS];
    bale_selection selection;
    if (sparse_mask(key)) {
        const bale_composite *mask = bale_build_sparse(in, BALE_COO, sparse_mask(key));
        if (!mask)
            return bale_build_nothing(in);
        const bale_keyed entries = bale_sparse_entries(in, mask);
        bale_build_unravel(in, coords, bale_build_choose(in, entries.keys, entries.values),
                           &key->view->shape);
        selection.shape = coords[0]->shape;
    } else if (bale_key_selection(in, &selection, key)) {
        bale_selection_points(in, coords, &selection);
    } else {
        return bale_build_nothing(in);
    }
    return bale_build_broadcast(
        in, bale_keys_beneath(in, self, &((bale_view *)key->view)->map, coords), &selection.shape);
}

/* Whether each index selects along its own axis alone. */
static bool is_outer(const bale_selection *selection) {
    const bale_extents *shape = &selection->shape;
    bool outer = shape->ndim == selection->array->shape.ndim;
    for (int axis = 0; outer && axis < shape->ndim; axis++) {
        const bale_array *index = selection->index[axis];
        outer = index ? bale_array_size(index) == shape->length[axis] &&
                            index->shape.length[axis] == shape->length[axis]
                      : selection->follows[axis] == axis;
    }
    return outer;
}

/* Slices, and indices that go with one axis each, give a sparse array. Points give a dense one. */
bale_array *bale_sparse_select(bale_builder *in, bale_composite *self, const bale_key *key) {
    bale_parsed_key parsed;
    bale_selection selection;
    if (!bale_parse_key(in, &parsed, &self->array, key->items, key->count, key->orthogonal))
        return bale_build_nothing(in);
    const bale_view *view = (bale_view *)parsed.view;
    if (parsed.count == 0)
        return bale_sparse_rearrange(in, self, &view->array.shape, &view->map);
    if (sparse_mask(&parsed) || !bale_key_selection(in, &selection, &parsed) ||
        !is_outer(&selection))
        return bale_look_up(in, bale_sparse_entries(in, self),
                            bale_selected_keys(in, self, &parsed), false);
    bale_array *coords[BALE_MAX_DIMS];
    bale_selection_points(in, coords, &selection);
    self = bale_as_sparse(bale_sparse_rearrange(in, self, &view->array.shape, &view->map));
    for (int axis = 0; self && axis < selection.shape.ndim; axis++)
        if (selection.index[axis])
            self = bale_sparse_take(in, self,
                                    bale_build_keep(in, bale_build_ravel(in, coords[axis])), axis);
    return bale_sparse_finish(in, self);
}
