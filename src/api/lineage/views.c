/* Views and lenses in the serialized form. A map says which elements a view shows, so it shows the
 * same ones after its file has grown. */
#include "api/lineage/private.h"

#include "graph/arrange.h"
#include "graph/lens.h"
#include "ops/linalg/products.h"
#include "ops/reshape/shapes.h"

void bale_put_view(bale_wire *wire, const bale_array *view) {
    const bool is_lens = view->kind == &bale_lens_kind;
    bale_wire_put_tag(wire, is_lens ? BALE_TAG_LENS : BALE_TAG_VIEW);
    bale_wire_put_shape(wire, &view->shape);
    if (is_lens) {
        const bale_lens *lens = (const bale_lens *)view;
        bale_wire_put_tag(wire, (int)lens->type);
        bale_wire_put_word(wire, lens->type == BALE_LENS_WINDOWS ? lens->axes : lens->offset);
        bale_wire_put_text(wire, view->dtype->name);
        return;
    }
    const bale_map *map = &((const bale_view *)view)->map;
    bale_wire_put_tag(wire, ((const bale_view *)view)->read_only);
    bale_wire_put_tag(wire, (int)map->ndim);
    bale_wire_put(wire, map->of, map->ndim * (int64_t)sizeof *map->of);
}

void bale_scan_view(bale_view_call *view, bale_scanner *from, bale_tag tag) {
    *view = (bale_view_call){tag, {bale_scan_shape(from)}};
    if (tag == BALE_TAG_LENS) {
        view->lens_type = bale_scan_tag(from);
        view->offset = bale_scan_word(from);
        view->dtype = bale_replay_dtype(from->in, bale_scan_text(NULL, from));
        return;
    }
    bale_map *map = &view->note.map;
    view->read_only = bale_scan_tag(from);
    map->ndim = bale_scan_tag(from);
    const int64_t size = map->ndim * (int64_t)sizeof *map->of;
    const uint8_t *axes = bale_expect_valid(from->in, map->ndim <= BALE_MAX_DIMS)
                              ? bale_scan_bytes(from, size)
                              : NULL;
    if (axes)
        memcpy(map->of, axes, (size_t)size);
}

/* Whether no index is negative. A start or a step that selects nothing is made harmless. */
static bool check_axis(struct bale_map_axis *of, const bale_extents *shape) {
    if (of->axis < BALE_FIXED || of->axis >= shape->ndim || (of->axis == BALE_FIXED) != !of->step)
        return false;
    const bool empty = bale_volume(shape->ndim, shape->length) == 0;
    const int64_t steps = empty || of->axis == BALE_FIXED ? 0 : shape->length[of->axis] - 1;
    of->start = empty ? 0 : of->start;
    of->step = steps ? of->step : bale_clamp(of->step, -1, 1);
    const bale_int128 last = of->start + (bale_int128)of->step * steps;
    return of->start >= 0 && last >= 0 && last <= INT64_MAX;
}

static bale_array *replay_map(bale_builder *in, bale_view_call *call, bale_array *base) {
    bale_map *map = &call->note.map;
    const bale_extents *given = &call->note.shape, whole = bale_array_shape(base);
    bale_view view = {{.context = in->context}};
    bale_extents *shape = &view.array.shape;
    bool valid = BALE_STEP(
        in, bale_shape_make(shape, given->ndim, given->length, base->dtype->size, in->error));
    for (int axis = 0; valid && axis < map->ndim; axis++)
        valid = check_axis(&map->of[axis], shape);
    if (map->ndim != whole.ndim)
        BALE_REFUSE(in, BALE_ERROR_INDEX, "this is a view of %d axes, and the array now has %d",
                    (int)map->ndim, whole.ndim);
    view.map = *map;
    if (!bale_expect_valid(in, valid) || !BALE_STEP(in, bale_view_check(&view, &whole, in->error)))
        return bale_build_nothing(in);
    bale_array *made = BALE_MAKE(in, bale_graph_view(&in->next, base, shape, map, in->error));
    if (bale_build_ok(in))
        ((bale_view *)made)->read_only |= call->read_only;
    return made;
}

static bale_array *replay_windows(bale_builder *in, const bale_view_call *call, bale_array *base) {
    const bale_extents *shape = &call->note.shape;
    bale_extents window = {shape->ndim - base->shape.ndim};
    int axes[BALE_MAX_DIMS];
    for (int i = 0; i < window.ndim; i++) {
        window.length[i] = shape->length[base->shape.ndim + i];
        axes[i] = bale_window_axis(call->offset, i);
    }
    return bale_expect_valid(in, window.ndim >= 0) ? bale_view_windows(in, base, &window, axes)
                                                   : base;
}

bale_array *bale_replay_view(bale_builder *in, bale_view_call *view, bale_array *base) {
    if (!bale_build_ok(in))
        return base;
    if (view->tag == BALE_TAG_VIEW)
        return replay_map(in, view, base);
    const bale_extents *shape = &view->note.shape;
    const bale_dtype *dtype = view->dtype;
    if (view->lens_type == BALE_LENS_RESHAPE)
        return BALE_MAKE(in, bale_reshape(&in->next, base, shape->ndim, shape->length, in->error));
    if (view->lens_type == BALE_LENS_CONVERT || view->lens_type == BALE_LENS_REINTERPRET)
        return BALE_MAKE(
            in,
            bale_call_for_one(&in->next, view->lens_type == BALE_LENS_CONVERT ? "view_as" : "view",
                              base, &BALE_TEXT(dtype->name), 1, in->error));
    if (view->lens_type == BALE_LENS_WINDOWS)
        return replay_windows(in, view, bale_build_pinned(in, base));
    if (view->lens_type == BALE_LENS_DIAGONAL && base->shape.ndim >= 2)
        return bale_view_diagonal(in, bale_build_pinned(in, base), 0, base->shape.ndim - 2,
                                  base->shape.ndim - 1);
    const bool valid = view->lens_type == BALE_LENS_PART && dtype->kind != 'T' &&
                       base->dtype->kind != 'T' && view->offset >= 0 &&
                       view->offset <= base->dtype->size - dtype->size;
    return bale_expect_valid(in, valid)
               ? bale_view_part(in, bale_build_pinned(in, base), (int)view->offset, dtype)
               : base;
}
