/* Each view hands an assignment on to its base: as a region while it is one, and else as points. */
#include "ops/index/assign.h"

#include "array/strided.h"
#include "base/util.h"
#include "graph/convert.h"
#include "mutate/change.h"
#include "mutate/write_back.h"
#include "ops/barrier.h"
#include "ops/index/assign_lazily.h"
#include "ops/reshape/shapes.h"

static void assign_points(bale_builder *in, bale_array *target, bale_array *const *indices,
                          bale_array *values);

static bale_array *refracted(bale_builder *in, const bale_array *lens, bale_array *values,
                             const bale_array *like) {
    const bale_lens *own = (const bale_lens *)lens;
    return own->refract(in, values, own->type, like);
}

static bool keeps_shape(const bale_array *lens) {
    const bale_lens_type type = ((const bale_lens *)lens)->type;
    return type == BALE_LENS_CONVERT ||
           (type == BALE_LENS_REINTERPRET && lens->dtype->size == lens->inputs[0]->dtype->size);
}

/* Each element is several of the base's, next to each other. */
static void assign_wider(bale_builder *in, bale_array *base, bale_array *const *indices,
                         bale_array *values) {
    const int ndim = base->shape.ndim, parts = values->dtype->size / base->dtype->size;
    bale_array *inner[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        inner[axis] =
            bale_build_expand(in, indices[axis], bale_axis_set(indices[axis]->shape.ndim));
    inner[ndim - 1] = BALE_BINARY(in, add, BALE_WITH(in, multiply, inner[ndim - 1], parts),
                                  bale_build_counter(in, parts, 0, 1));
    values = bale_build_expand(in, values, bale_axis_set(values->shape.ndim));
    assign_points(in, base, inner, bale_build_reinterpret(in, values, base->dtype));
}

/* Each value is the bytes from `offset` on of one of the base's elements. */
static void assign_parts(bale_builder *in, bale_array *base, bale_array *const *indices, int offset,
                         bale_array *values) {
    bale_selection old = {bale_build_snapshot(in, base), .shape = values->shape};
    for (int axis = 0; axis < base->shape.ndim; axis++)
        old.index[axis] = bale_build_broadcast(in, indices[axis], &values->shape);
    if (bale_build_ok(in))
        assign_points(in, base, indices,
                      bale_build_insert(in,
                                        base->shape.ndim ? bale_build_gather(in, &old) : old.array,
                                        offset, values));
}

/* Each element is some bytes of one of the base's. Those in the same place are written together. */
static void assign_narrower(bale_builder *in, bale_array *base, bale_array *const *indices,
                            bale_array *values) {
    const int ndim = base->shape.ndim, size = values->dtype->size, parts = base->dtype->size / size;
    for (int part = 0; part < parts && bale_build_ok(in); part++) {
        bale_array *inner[BALE_MAX_DIMS];
        bale_array *here = bale_build_broadcast(
            in, BALE_WITH(in, equal, BALE_WITH(in, remainder, indices[ndim - 1], parts), part),
            &values->shape);
        for (int axis = 0; axis < ndim; axis++)
            inner[axis] = bale_build_choose(
                in, bale_build_broadcast(in, indices[axis], &values->shape), here);
        inner[ndim - 1] = BALE_WITH(in, floor_divide, inner[ndim - 1], parts);
        assign_parts(in, base, inner, part * size, bale_build_choose(in, values, here));
    }
}

static void assign_points(bale_builder *in, bale_array *target, bale_array *const *indices,
                          bale_array *values) {
    if (!bale_build_ok(in) || bale_array_size(values) == 0)
        return;
    if (!bale_is_view(target)) {
        if (!bale_assign_lazily(in, target, indices, values))
            bale_build_scatter(in, target, indices, values);
        return;
    }
    bale_array *base = target->inputs[0], *inner[BALE_MAX_DIMS];
    if (target->kind == &bale_view_kind) {
        for (int axis = 0; axis < base->shape.ndim; axis++) {
            const struct bale_map_axis of = ((bale_view *)target)->map.of[axis];
            inner[axis] = bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(of.start));
            if (of.axis != BALE_FIXED)
                inner[axis] = BALE_BINARY(
                    in, add, BALE_WITH(in, multiply, indices[of.axis], of.step), inner[axis]);
        }
        assign_points(in, base, inner, values);
    } else if (((bale_lens *)target)->type == BALE_LENS_RESHAPE) {
        int64_t strides[BALE_MAX_DIMS];
        bale_c_strides(strides, target->shape.ndim, target->shape.length, 1);
        bale_build_unravel(in, inner, bale_build_offsets(in, indices, strides, target->shape.ndim),
                           &base->shape);
        assign_points(in, base, inner, values);
    } else if (((bale_lens *)target)->type == BALE_LENS_PART) {
        assign_parts(in, base, indices, ((bale_lens *)target)->offset, values);
    } else if (keeps_shape(target)) {
        assign_points(in, base, indices, refracted(in, target, values, base));
    } else if (target->dtype->size % base->dtype->size && base->dtype->size % target->dtype->size) {
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a view whose elements straddle those of its base can only be written whole");
    } else {
        (target->dtype->size > base->dtype->size ? assign_wider : assign_narrower)(in, base,
                                                                                   indices, values);
    }
}

/* Sees `values`, which have the view's shape, in the axes and the order of a region of its base. */
static bale_array *invert(bale_builder *in, bale_region *region, const bale_view *view,
                          bale_array *values) {
    bale_extents shape = {(int)view->map.ndim};
    bale_map map = {.ndim = view->array.shape.ndim};
    for (int axis = 0; axis < map.ndim; axis++)
        map.of[axis].axis = BALE_FIXED;
    for (int axis = 0; axis < shape.ndim; axis++) {
        const struct bale_map_axis of = view->map.of[axis];
        const int64_t count = of.axis == BALE_FIXED ? 1 : view->array.shape.length[of.axis];
        const int64_t last = of.step < 0 ? count - 1 : 0;
        region->start[axis] = of.start + last * of.step;
        region->count[axis] = shape.length[axis] = count;
        region->step[axis] = count > 1 ? bale_abs(of.step) : 1;
        if (count > 1)
            map.of[of.axis] = (struct bale_map_axis){axis, last, of.step < 0 ? -1 : 1};
    }
    return bale_build_view(in, values, &shape, &map);
}

static void write_strided(bale_builder *in, bale_array *base, const bale_region *region,
                          bale_array *values) {
    if (!BALE_STEP(in, bale_strided_begin_write(base, in->error)))
        return;
    bale_traits traits;
    bale_array_traits(&traits, base);
    bale_span span = traits.memory;
    span.data += bale_offset(base->shape.ndim, region->start, span.strides);
    for (int axis = 0; axis < base->shape.ndim; axis++)
        span.strides[axis] *= region->step[axis];
    bale_array *part = BALE_MAKE(
        in, bale_strided_wrap(&in->next, in->context, span.data, base->dtype, &values->shape,
                              &(bale_wrap_options){span.strides, .swapped = traits.swapped},
                              in->error));
    if (bale_build_ok(in))
        bale_build_note(in, bale_write_strided(part, values, in->error));
}

/* `target` is a view with a map, and not empty. */
static void assign_view(bale_builder *in, bale_array *target, bale_array *values) {
    if (!bale_build_ok(in))
        return;
    const bale_view *view = (bale_view *)target;
    bale_array *base = view->base, *indices[BALE_MAX_DIMS];
    bale_region region;
    bale_array *inverted = invert(in, &region, view, values);
    if (bale_is_strided(base)) {
        write_strided(in, base, &region, inverted);
    } else if (base->kind != &bale_lens_kind) {
        if (!bale_assign_region_lazily(in, base, &region, inverted) && bale_build_ok(in))
            bale_build_note(in, bale_write_back(base, &region, inverted, in->error));
    } else if (((bale_lens *)base)->type == BALE_LENS_PART) {
        bale_array *whole = bale_build_view(in, base->inputs[0], &target->shape, &view->map);
        assign_view(in, whole,
                    bale_build_insert(in, bale_build_snapshot(in, whole),
                                      ((bale_lens *)base)->offset, values));
    } else if (keeps_shape(base)) {
        assign_view(in, bale_build_view(in, base->inputs[0], &target->shape, &view->map),
                    refracted(in, base, values, base->inputs[0]));
    } else if (bale_array_size(target) == bale_array_size(base)) {
        assign_view(in, bale_build_pinned(in, base->inputs[0]),
                    refracted(in, base, inverted, base->inputs[0]));
    } else {
        bale_selection all = {target, .shape = target->shape};
        for (int axis = 0; axis < target->shape.ndim; axis++)
            all.follows[axis] = axis;
        bale_selection_points(in, indices, &all);
        assign_points(in, target, indices, values);
    }
}

static void check_target(bale_builder *in, bale_array *target) {
    for (; bale_is_view(target); target = target->inputs[0]) {
        const bale_view *view = target->kind == &bale_view_kind ? (bale_view *)target : NULL;
        if (bale_is_read_only_view(target))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the view is read-only: it is broadcast, a diagonal or sliding windows, or "
                        "has been made so");
        if (!view)
            continue;
        const bale_extents shape = bale_array_shape(view->base);
        if (bale_build_ok(in))
            bale_build_note(in, bale_view_check(view, &shape, in->error));
    }
}

/* Whether values that are read and written again come out the same. */
static bool survives_rewriting(bale_array *root) {
    const bale_decoder *decoder = bale_decoder_of(root);
    const bale_chunked *stored =
        bale_is_variable(root) ? bale_as_chunked(bale_variable_pending(root)->version) : NULL;
    return (!decoder || decoder->identity) && (!stored || stored->encoding.codec != BALE_CODEC_ZFP);
}

void bale_build_assign(bale_builder *in, const bale_parsed_key *key, bale_array *source) {
    bale_array *target = key->view, *mask = key->arrays->array, *indices[BALE_MAX_DIMS];
    if (source->context != in->context)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the arrays belong to different contexts");
    check_target(in, target);
    if (source->dtype->kind == 'c' && bale_is_real(target->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "complex numbers do not fit %s; take their real parts first",
                    target->dtype->name);
    bale_array *values = bale_build_cast(in, bale_build_snapshot(in, source), target->dtype);
    if (values->live && bale_stays_lazy(in, bale_root_of(target))) /* they can change later */
        values = bale_build_keep(in, values);
    /* One value under one mask is a choice for each element, and needs no points. */
    const bool masked = bale_build_ok(in) && key->count == 1 && mask->dtype->kind == 'b' &&
                        bale_array_size(values) == 1 && survives_rewriting(bale_root_of(target));
    if (masked)
        values = BALE_WHERE(in, bale_build_align(in, mask, key->arrays->axis, target->shape.ndim),
                            bale_build_squeeze(in, values, ~0U), bale_build_snapshot(in, target));
    if (masked || key->count == 0) {
        values = bale_build_broadcast(in, values, &target->shape);
        /* Python ends `a[i:j] += 1` by assigning the slice to itself. */
        if (bale_array_size(target) && (masked || !bale_is_same_view(target, source)))
            assign_view(in, target, values);
        return;
    }
    bale_selection selection;
    if (!bale_key_selection(in, &selection, key))
        return;
    bale_selection_points(in, indices, &selection);
    assign_points(in, target, indices, bale_build_broadcast(in, values, &selection.shape));
}
