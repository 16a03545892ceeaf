/* A write waits if it fills at most half of the blocks that it meets, and the write before it was
 * in or next to those. So a single write and scattered ones are encoded at once. The overlay is
 * settled when a write meets other blocks, or when it is as large as its blocks or its share of the
 * budget. A file that can be written in place takes any such write as an overlay, and commits that.
 */
#include "mutate/write_back.h"

#include "array/compressed.h"
#include "array/overlay.h"
#include "array/strided.h"
#include "base/context.h"
#include "convention/convention.h"
#include "mutate/change.h"
#include "mutate/lossy.h"

/* A read may look at each box. */
enum { MOST_BOXES = 1024 };

/* The blocks that a box meets; or the chunks, if those are encoded only whole. */
static bale_box blocks_around(const bale_chunked *array, const bale_box *box) {
    const bale_layout *layout = &array->layout;
    const int64_t *unit =
        bale_encoding_ties_blocks(&array->encoding) ? layout->chunk : layout->block;
    bale_box blocks = {{0}};
    for (int axis = 0; axis < layout->ndim; axis++) {
        const int64_t chunk = layout->chunk[axis], first = box->start[axis],
                      last = first + box->count[axis] - 1;
        const int64_t in_chunk = bale_min(bale_round_up(last % chunk + 1, unit[axis]), chunk);
        blocks.start[axis] = first - first % chunk % unit[axis];
        blocks.count[axis] =
            bale_min(last - last % chunk + in_chunk, array->array.shape.length[axis]) -
            blocks.start[axis];
    }
    return blocks;
}

static bool touches(int ndim, const bale_box *a, const bale_box *b) {
    bool near = true;
    for (int axis = 0; axis < ndim; axis++)
        near &= b->count[axis] && b->start[axis] <= a->start[axis] + a->count[axis] &&
                a->start[axis] <= b->start[axis] + b->count[axis];
    return near;
}

static bale_status settle(bale_array **version, bale_error *error) {
    const bale_overlay *overlay = bale_as_overlay(*version);
    bale_array *values, *settled;
    BALE_TRY(
        bale_graph_box(&values, *version, overlay->bounds.start, overlay->bounds.count, error));
    const bale_status status =
        bale_version_with(&settled, overlay->base, overlay->bounds.start, values, error);
    bale_release(values);
    BALE_TRY(status);
    bale_release(*version);
    *version = settled;
    return BALE_OK;
}

static bool commits_overlays(const bale_array *variable) {
    const bale_home *home = bale_variable_home(variable);
    return home && home->takes_overlay;
}

/* The array beneath the variable, if its codec gives back what it was given, and a write would
 * still be waiting after this call. A commit to a file has to be durable when it returns. */
static const bale_chunked *deferrable(bale_array *variable) {
    const bale_chunked *base =
        bale_as_chunked(bale_beneath_overlay(bale_variable_pending(variable)->version));
    if (!base || base->encoding.codec == BALE_CODEC_ZFP || base->filtered)
        return NULL;
    return (bale_variable_home(variable)
                ? bale_variable_depth(variable) > 1 || commits_overlays(variable)
                : base->array.kind == &bale_compressed_kind)
               ? base
               : NULL;
}

/* `values` are stored elements. */
static void add_box(bale_builder *in, bale_state *pending, const bale_box *box, int64_t held,
                    bale_array *values) {
    void *data = NULL;
    bale_array *overlay = BALE_MAKE(
        in, bale_overlay_new(&in->next, &data, pending->version, box, held, settle, in->error));
    bale_array *target =
        BALE_MAKE(in, bale_strided_wrap(&in->next, in->context, data, values->dtype, &values->shape,
                                        &(bale_wrap_options){0}, in->error));
    if (BALE_STEP(in, bale_write_strided(target, values, in->error))) {
        bale_release(pending->version);
        pending->version = bale_retain(overlay);
    }
}

/* Whether the overlay can take `items` more in these blocks, and have no more than `most`. */
static bool has_room(const bale_overlay *overlay, const bale_box *blocks, int64_t items,
                     int64_t most) {
    const bale_box own = blocks_around(bale_as_chunked(overlay->base), &overlay->bounds);
    return memcmp(&own, blocks, sizeof own) == 0 && overlay->box_count < MOST_BOXES &&
           overlay->items + items <= most;
}

bale_status bale_write_back(bale_array *variable, const bale_region *region, bale_array *values,
                            bale_error *error) {
    const bale_chunked *base = deferrable(variable);
    if (!base)
        return bale_write_region(variable, region, values, error);
    bale_settings settings;
    bale_context_settings(&settings, variable->context);
    const int ndim = variable->shape.ndim, size = base->array.dtype->size;
    const bale_box box = bale_region_bounds(ndim, region), blocks = blocks_around(base, &box);
    const int64_t items = bale_array_size(values), all = bale_volume(ndim, blocks.count),
                  most = bale_min(all, bale_budget_share(settings.memory, BALE_SHARE_CACHE) / size);
    const bool follows =
        commits_overlays(variable) || touches(ndim, &blocks, bale_variable_last_write(variable));
    *bale_variable_last_write(variable) = box;
    if (!follows || items > most / 2 || items < bale_volume(ndim, box.count))
        return bale_write_region(variable, region, values, error);

    bale_state *pending = bale_variable_pending(variable);
    const bale_overlay *overlay = bale_as_overlay(pending->version);
    if (overlay && !has_room(overlay, &blocks, items, most))
        BALE_TRY(settle(&pending->version, error));
    bale_builder in = {variable->context, .error = error};
    bale_array *stored =
        bale_build_lossy(&in, pending, bale_build_encoded_for(&in, variable, values));
    const int64_t held = bale_variable_home(variable) ? items * size : 0; /* else it is the array */
    if (bale_build_ok(&in) && held && !bale_budget_hold(in.context, held))
        bale_build_note(&in, bale_write_region(variable, region, values, error));
    else if (bale_build_ok(&in))
        add_box(&in, pending, &box, held, stored);
    BALE_TRY(bale_build_finish(NULL, &in, NULL));
    overlay = bale_as_overlay(pending->version);
    return overlay && overlay->items >= all ? settle(&pending->version, error) : BALE_OK;
}
