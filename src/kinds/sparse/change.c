/* Changing a sparse array. A band along its major axis is made anew, and takes the old one's place.
 */
#include "kinds/dispatch.h"
#include "kinds/parts.h"
#include "kinds/sparse/sparse.h"
#include "ops/reshape/shapes.h"

static void splice_keyed(bale_builder *in, bale_array **parts, bale_array *variable,
                         int64_t position, int64_t removed, const bale_composite *band) {
    const bale_composite *old = bale_build_pending(in, variable);
    const bale_extents *shape = &band->array.shape;
    const int64_t stride = bale_volume(shape->ndim - 1, shape->length + 1),
                  growth = shape->length[0] - removed;
    int64_t bounds[2];
    bale_sparse_bounds(in, bounds, old, position, position + removed);
    const int64_t end = growth ? bale_entry_count(old) : bounds[1];
    bale_array *keys[] = {BALE_WITH(in, add, band->array.inputs[1], position * stride),
                          BALE_WITH(in, add,
                                    bale_build_range(in, old->array.inputs[1], 0, bounds[1], end),
                                    growth * stride)};
    parts[0] = bale_build_spliced_part(
        in, variable, 0,
        &(bale_splice){0, bounds[0], bounds[1] - bounds[0], .rows = bale_sparse_values(band)});
    parts[1] =
        bale_build_spliced_part(in, variable, 1,
                                &(bale_splice){0, bounds[0], end - bounds[0],
                                               .rows = bale_build_concatenate(in, keys, 2, 0)});
}

/* `band` has the variable's form and dtype, and is null after a failure. */
static void replace_band(bale_builder *in, bale_array *variable, int64_t position, int64_t removed,
                         bale_composite *band) {
    if (!band)
        return;
    const int major = bale_major_axis(band);
    bale_extents shape = bale_build_pending(in, variable)->array.shape;
    if (removed < shape.length[major]) {
        bale_array *parts[3];
        shape.length[major] =
            bale_size_add(shape.length[major] - removed, band->array.shape.length[major]);
        if (!BALE_STEP(in, bale_shape_make(&(bale_extents){0}, shape.ndim, shape.length,
                                           variable->dtype->size, in->error)))
            return;
        if (bale_form_of(band) == BALE_COO)
            splice_keyed(in, parts, variable, position, removed, band);
        else
            bale_splice_rows(in, parts, variable, position, removed, &band->array);
        band =
            bale_build_ok(in) ? bale_sparse_of_parts(in, bale_form_of(band), &shape, parts) : NULL;
    }
    bale_replace_composite(in, variable, bale_sparse_finish(in, band));
}

static bale_array *sliced(bale_builder *in, bale_composite *self, int axis, int64_t start,
                          int64_t stop) {
    const bale_view *view = (bale_view *)bale_build_range(in, &self->array, axis, start, stop);
    return bale_build_ok(in) ? bale_sparse_rearrange(in, self, &view->array.shape, &view->map)
                             : bale_build_nothing(in);
}

void bale_sparse_splice(bale_builder *in, bale_array *variable, const bale_splice *splice) {
    bale_composite *old = bale_build_pending(in, variable);
    const bale_sparse_form form = bale_form_of(old);
    const int axis = splice->axis;
    bale_composite *rows = bale_build_sparse(in, form, bale_splice_layers(in, variable, splice));
    if (!rows || axis == bale_major_axis(old)) {
        replace_band(in, variable, splice->position, splice->removed, rows);
        return;
    }
    bale_array *all[] = {sliced(in, old, axis, 0, splice->position), &rows->array,
                         sliced(in, old, axis, splice->position + splice->removed, INT64_MAX)};
    if (bale_build_ok(in))
        bale_replace_composite(in, variable, bale_sparse_join(in, all, 3, axis));
}

/* The entries in the view give way to those of the source. */
static void assign_view(bale_builder *in, bale_array *variable, const bale_view *view,
                        bale_array *source) {
    bale_composite *old = bale_build_pending(in, variable);
    const bale_sparse_form form = bale_form_of(old);
    bale_points seen = {view->array.shape.ndim ? view->array.shape : (bale_extents){1, {1}}};
    bale_map map = view->map;
    int64_t first;
    source = bale_build_broadcast(in, source, &seen.shape);
    if (!bale_build_ok(in) || bale_array_size(source) == 0)
        return;
    const bale_composite *band = bale_sparse_band(in, &first, &map, old, &seen.shape);
    const bale_composite *fresh =
        bale_as_sparse(source) ? bale_as_sparse(source) : bale_build_sparse(in, BALE_COO, source);
    if (!band || !fresh)
        return;
    const bale_extents *shape = &band->array.shape;
    const int64_t lines = shape->length[bale_major_axis(band)];
    if (bale_shape_equal(shape, &seen.shape) && bale_map_is_identity(&map)) {
        replace_band(in, variable, first, lines, bale_build_sparse(in, form, (bale_array *)fresh));
        return;
    }
    const bale_points points = bale_sparse_points(in, band), added = bale_sparse_points(in, fresh);
    bale_array *inside = bale_view_points(in, &seen, &points, &map);
    bale_keyed entries = {bale_build_broadcast(in, bale_keys_beneath(in, band, &map, added.coords),
                                               &added.values->shape),
                          added.values};
    if (inside)
        entries = bale_joined_entries(in, entries,
                                      bale_chosen_entries(in, bale_sparse_entries(in, band),
                                                          BALE_UNARY(in, logical_not, inside)));
    entries = bale_sorted_entries(in, entries, BALE_KEEP_REPEATS);
    replace_band(in, variable, first, lines, bale_sparse_of_entries(in, form, shape, entries));
}

void bale_sparse_assign(bale_builder *in, bale_array *variable, bale_array *target,
                        const bale_key *key, bale_array *source) {
    bale_composite *old = bale_build_pending(in, variable);
    bale_parsed_key parsed;
    if (target != variable)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "this view of a sparse array is read-only");
    source = bale_kinds_cast(in, source, variable->dtype);
    if (!bale_parse_key(in, &parsed, &old->array, key->items, key->count, key->orthogonal))
        return;
    if (parsed.count == 0) {
        assign_view(in, variable, (bale_view *)parsed.view, source);
        return;
    }
    bale_array *keys = bale_selected_keys(in, old, &parsed);
    const bale_keyed fresh = {bale_build_ravel(in, keys),
                              bale_build_ravel(in, bale_build_broadcast(in, source, &keys->shape))};
    bale_keyed all = bale_joined_entries(in, bale_sparse_entries(in, old), fresh);
    all = bale_sorted_entries(in, all, BALE_LAST_REPEAT);
    all = bale_chosen_entries(in, all, all.values);
    bale_replace_composite(in, variable,
                           bale_sparse_finish(in, bale_sparse_of_entries(in, bale_form_of(old),
                                                                         &old->array.shape, all)));
}
