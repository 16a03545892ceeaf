/* The functions that give views. */
#include "api/call/call.h"
#include "array/strided.h"
#include "kinds/ragged.h"
#include "ops/reshape/shapes.h"

static bale_array *reversed_axes(bale_builder *in, bale_array *array) {
    int order[BALE_MAX_DIMS];
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        order[axis] = array->shape.ndim - 1 - axis;
    return bale_build_permute(in, array, order);
}

static bale_array *transpose(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const int ndim = array->shape.ndim;
    int order[BALE_MAX_DIMS] = {0};
    if (!bale_is_given(call, "axes"))
        return reversed_axes(call->in, array);
    if (bale_get_axes(order, call, "axes", ndim) != bale_all_axes(ndim))
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the axes must be all %d of the array's",
                           ndim);
    return bale_build_permute(call->in, array, order);
}

static bale_array *swapped(bale_builder *in, bale_array *array, int a, int b) {
    int order[BALE_MAX_DIMS];
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        order[axis] = axis == a ? b : axis == b ? a : axis;
    return bale_build_permute(in, array, order);
}

static bale_array *swapaxes(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const int first = bale_get_axis(call, "axis1", array->shape.ndim);
    return swapped(call->in, array, first, bale_get_axis(call, "axis2", array->shape.ndim));
}

static bale_array *with_axes(bale_invocation *call, int least) {
    bale_array *array = bale_get_array(call, NULL);
    if (array->shape.ndim < least)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                           "the array needs at least %d dimensions, and has %d", least,
                           array->shape.ndim);
    return array;
}

static bale_array *matrix_transpose(bale_invocation *call) {
    bale_array *array = with_axes(call, 2);
    return swapped(call->in, array, array->shape.ndim - 2, array->shape.ndim - 1);
}

static bale_array *moveaxis(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    int from[BALE_MAX_DIMS], to[BALE_MAX_DIMS], order[BALE_MAX_DIMS] = {0};
    const bale_axes sources = bale_get_axes(from, call, "source", array->shape.ndim);
    const bale_axes targets = bale_get_axes(to, call, "destination", array->shape.ndim);
    if (!bale_build_ok(call->in) || __builtin_popcount(sources) != __builtin_popcount(targets))
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "give as many destinations as sources");
    for (int i = 0; i < __builtin_popcount(sources); i++)
        order[to[i]] = from[i];
    for (int axis = 0, next = 0; axis < array->shape.ndim; axis++) {
        while (bale_has_axis(sources, next))
            next++;
        order[axis] = bale_has_axis(targets, axis) ? order[axis] : next++;
    }
    return bale_build_permute(call->in, array, order);
}

static bale_array *rollaxis(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const int ndim = array->shape.ndim, axis = bale_get_axis(call, "axis", ndim);
    const int before =
        bale_get_integer(call, "start") == ndim ? ndim : bale_get_axis(call, "start", ndim);
    return bale_build_move(call->in, array, bale_axis_set(axis), before - (axis < before));
}

static bale_array *rot90(bale_invocation *call) {
    bale_array *array = with_axes(call, 2);
    int axes[BALE_MAX_DIMS] = {0, 1};
    if (bale_is_given(call, "axes") &&
        __builtin_popcount(bale_get_axes(axes, call, "axes", array->shape.ndim)) != 2)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "it takes two axes");
    const int turns = (int)(bale_get_integer(call, "k") & 3);
    array = bale_build_flip(call->in, array,
                            (turns >= 2 ? bale_axis_set(axes[0]) : 0) |
                                (turns == 1 || turns == 2 ? bale_axis_set(axes[1]) : 0));
    return turns % 2 ? swapped(call->in, array, axes[0], axes[1]) : array;
}

static bale_array *squeeze(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const bool lenient =
        array->shape.ndim == 0 && bale_parameter(call, "axis")->type == BALE_ARGUMENT_NUMBER;
    bale_axes axes = bale_get_axes(NULL, call, "axis", array->shape.ndim + lenient);
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        if (!bale_has_axis(axes, axis) || array->shape.length[axis] == 1)
            continue;
        if (bale_is_given(call, "axis"))
            return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "axis %d has length %lld, not 1", axis,
                               (long long)array->shape.length[axis]);
        axes &= ~bale_axis_set(axis);
    }
    return bale_build_squeeze(call->in, array, axes);
}

static bale_array *expand_dims(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const int ndim = array->shape.ndim + bale_get_extents(call, "axis").ndim;
    return bale_build_allows(call->in, ndim)
               ? bale_build_expand(call->in, array, bale_get_axes(NULL, call, "axis", ndim))
               : array;
}

static bale_array *at_least(bale_invocation *call) {
    const int least = call->entry->variant;
    int64_t count;
    bale_array **arrays = bale_get_arrays(&count, call, NULL);
    for (int64_t i = 0; arrays && i < count; i++) {
        const int ndim = arrays[i]->shape.ndim;
        if (ndim < least)
            arrays[i] = bale_build_align(call->in, arrays[i], ndim == 1, least);
    }
    if (arrays && count == 1)
        return *arrays;
    bale_expect(call, count);
    for (int64_t i = 0; arrays && i < count; i++)
        bale_give(call, arrays[i]);
    return NULL;
}

/* The variant is the one axis to flip, plus 1; or 0. */
static bale_array *flip(bale_invocation *call) {
    const int variant = call->entry->variant;
    bale_array *array = with_axes(call, variant);
    return bale_build_flip(call->in, array,
                           variant ? bale_axis_set(variant - 1)
                                   : bale_get_axes(NULL, call, "axis", array->shape.ndim));
}

static bale_array *broadcast_to(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const bale_extents shape = bale_get_extents(call, "shape");
    if (shape.ndim < array->shape.ndim)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                           "shape %s has fewer dimensions than the array",
                           bale_format_shape(&shape).text);
    return bale_build_repeated_view(call->in, array, &shape);
}

static bale_array *broadcast_arrays(bale_invocation *call) {
    int64_t count;
    bale_array **arrays = bale_get_arrays(&count, call, NULL);
    bale_extents shape = {0};
    for (int64_t i = 0; arrays && i < count; i++)
        if (!bale_shape_broadcast(&shape, &arrays[i]->shape))
            return BALE_REFUSE(
                call->in, BALE_ERROR_VALUE, "shapes %s and %s could not be broadcast together",
                bale_format_shape(&shape).text, bale_format_shape(&arrays[i]->shape).text);
    bale_expect(call, count);
    for (int64_t i = 0; arrays && i < count; i++)
        bale_give(call, bale_shape_equal(&arrays[i]->shape, &shape)
                            ? arrays[i]
                            : bale_build_repeated_view(call->in, arrays[i], &shape));
    return NULL;
}

static bale_extents reversed(const bale_extents *shape) {
    bale_extents out = {shape->ndim};
    for (int axis = 0; axis < shape->ndim; axis++)
        out.length[axis] = shape->length[shape->ndim - 1 - axis];
    return out;
}

enum { RESHAPE, RAVEL, FLATTEN, ASK };
enum { ORDER_C, ORDER_F, ORDER_ANY, ORDER_KEPT };

static bool is_only_fortran(bale_array *array) {
    const bale_extents *shape = &array->shape;
    int64_t strides[BALE_MAX_DIMS];
    bale_view_strides(strides, array);
    return bale_is_f_contiguous(shape->ndim, shape->length, strides, array->dtype->size) &&
           !bale_is_c_contiguous(shape->ndim, shape->length, strides, array->dtype->size);
}

/* With its axes in the order of falling strides. Those that have none keep their place. */
static bale_array *in_memory_order(bale_builder *in, bale_array *array) {
    int64_t strides[BALE_MAX_DIMS];
    int order[BALE_MAX_DIMS] = {0};
    const int ndim = array->shape.ndim;
    bale_view_strides(strides, array);
    for (int axis = 0; axis < ndim; axis++)
        strides[axis] = array->shape.length[axis] > 1 ? bale_abs(strides[axis]) : 0;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        int place = axis;
        for (int i = axis + 1; strides[axis] && i < ndim; i++) {
            if (strides[order[i]] && strides[order[i]] <= strides[axis])
                break;
            place = strides[order[i]] ? i : place;
        }
        memmove(order + axis, order + axis + 1, (size_t)(place - axis) * sizeof *order);
        order[place] = axis;
    }
    return bale_build_permute(in, array, order);
}

static bale_array *reshape(bale_invocation *call) {
    bale_builder *in = call->in;
    const int variant = call->entry->variant;
    const bool flattens = variant == RAVEL || variant == FLATTEN;
    const int order =
        bale_get_choice(call, "order", (const char *[]){"C", "F", "A", "K"}, 3 + flattens);
    if (call->kind == &bale_ragged_type && order != ORDER_F &&
        call->parameters->type == BALE_ARGUMENT_ARRAY) {
        bale_array *rows = bale_as_operand(in, call->parameters);
        return bale_build_ok(in) ? bale_ragged_values((bale_composite *)rows) : rows;
    }
    if (call->kind && !bale_require_dense_arguments(call))
        return bale_build_nothing(in);
    bale_array *array =
        order < ORDER_ANY ? bale_get_array(call, NULL) : bale_as_array(in, call->parameters, true);
    array = order == ORDER_KEPT ? in_memory_order(in, array) : array;
    const bool fortran = order == ORDER_F || (order == ORDER_ANY && is_only_fortran(array));
    bale_extents shape = flattens ? (bale_extents){1, {-1}} : bale_get_extents(call, "shape");
    if (!bale_resolve_shape(in, &shape, bale_array_size(array)))
        return array;
    if (fortran) {
        array = reversed_axes(in, array);
        shape = reversed(&shape);
    }
    bale_array *view = bale_view_reshaped(in, array, &shape);
    if (variant == ASK)
        return bale_build_full(in, BALE_BOOL, &(bale_extents){0}, bale_bool(!view));
    int64_t strides[BALE_MAX_DIMS];
    bale_view_strides(strides, array);
    const bool copies =
        variant == FLATTEN || bale_get_flag(call, "copy") ||
        (variant == RAVEL && !bale_is_c_contiguous(array->shape.ndim, array->shape.length, strides,
                                                   array->dtype->size));
    if (view && !copies)
        return fortran ? reversed_axes(in, view) : view;
    if (bale_is_given(call, "copy") && !copies)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "this shape needs a copy, and `copy` is False");
    call->copies = true;
    bale_array *values = bale_build_reshape(in, bale_build_snapshot(in, array), &shape);
    values = fortran ? reversed_axes(in, values) : values;
    return bale_is_view(values) ? bale_build_own(in, BALE_OP_CAST, values, values->dtype) : values;
}

static bale_array *retype(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    if (dtype && (dtype->kind == 'T' ||
                  (array->dtype->kind == 'T' && call->entry->variant != BALE_LENS_CONVERT)))
        return BALE_REFUSE(call->in, BALE_ERROR_TYPE,
                           "text of any length has no view in another dtype");
    if (dtype && call->entry->variant == BALE_LENS_CONVERT) /* fails now if there is no way */
        bale_build_cast(call->in, bale_build_snapshot(call->in, array), dtype);
    return dtype ? bale_view_retyped(call->in, array, dtype, (bale_lens_type)call->entry->variant)
                 : array;
}

enum { UNEQUAL, EQUAL, ROWS, COLUMNS, DEPTH };

static bale_array *split(bale_invocation *call) {
    bale_builder *in = call->in;
    const int variant = call->entry->variant;
    bale_array *array =
        with_axes(call, (const int[]){[ROWS] = 2, [COLUMNS] = 1, [DEPTH] = 3}[variant]);
    const int axis = variant < ROWS ? bale_get_axis(call, "axis", array->shape.ndim)
                                    : (int)bale_clamp(array->shape.ndim - 1, 0, variant - ROWS);
    const bale_argument *where = bale_parameter(call, "indices_or_sections");
    const bool equal =
        where->type != BALE_ARGUMENT_LIST && !(where->array && where->array->shape.ndim);
    const int64_t length = array->shape.length[axis];
    int64_t count;
    const int64_t *cuts = bale_get_integers(&count, call, "indices_or_sections");
    if (!cuts)
        return array;
    count = equal ? cuts[0] : count + 1;
    if (count < 1 || (equal && variant != UNEQUAL && length % count))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a length of %lld cannot be split into %lld equal parts",
                           (long long)length, (long long)count);
    for (int64_t i = 0, start = 0, end; i < count && (i || bale_expect(call, count));
         i++, start = end) {
        end = i == count - 1 ? length
              : equal        ? start + length / count + (i < length % count)
                             : cuts[i];
        bale_give(call, bale_build_range(in, array, axis, start, end));
    }
    return NULL;
}

static bale_array *unstack(bale_invocation *call) {
    bale_array *array = with_axes(call, 1);
    const int axis = bale_get_axis(call, "axis", array->shape.ndim);
    bale_expect(call, array->shape.length[axis]);
    for (int64_t i = 0; i < array->shape.length[axis] && bale_build_ok(call->in); i++)
        bale_give(call,
                  bale_build_squeeze(call->in, bale_build_range(call->in, array, axis, i, i + 1),
                                     bale_axis_set(axis)));
    return NULL;
}

/* The least box of the root that holds the array; all of it, for a view through a lens. */
static bale_box bounds_in(bale_array *root, bale_array *array) {
    const bale_extents shape = bale_array_shape(root);
    const bale_view *view = array->kind == &bale_view_kind ? (bale_view *)array : NULL;
    bale_box box = bale_whole_box(&shape);
    for (int axis = 0; view && view->base == root && axis < shape.ndim; axis++) {
        const struct bale_map_axis of = view->map.of[axis];
        const int64_t reach =
            of.axis == BALE_FIXED ? 0 : (array->shape.length[of.axis] - 1) * of.step;
        box.start[axis] = of.start + bale_min(reach, 0);
        box.count[axis] = bale_abs(reach) + 1;
    }
    return box;
}

static bool may_overlap(bale_array *a, bale_array *b) {
    bale_array *root = bale_root_of(a), *other = bale_root_of(b);
    if (!bale_size(a) || !bale_size(b))
        return false;
    if (root != other)
        return bale_is_strided(root) && bale_is_strided(other) && bale_strided_overlap(root, other);
    const bale_box first = bounds_in(root, a), second = bounds_in(root, b);
    bool meet = true;
    for (int axis = 0; axis < root->shape.ndim; axis++)
        meet &= first.start[axis] < second.start[axis] + second.count[axis] &&
                second.start[axis] < first.start[axis] + first.count[axis];
    return meet || (bale_is_strided(root) && bale_strided_may_repeat(root));
}

static bale_array *may_share(bale_invocation *call) {
    const bale_argument *a = &call->parameters[0], *b = &call->parameters[1];
    const bool shares = a->type == BALE_ARGUMENT_ARRAY && b->type == BALE_ARGUMENT_ARRAY &&
                        a->array && b->array && may_overlap(a->array, b->array);
    return bale_build_full(call->in, BALE_BOOL, &(bale_extents){0}, bale_bool(shares));
}

#define VIEW_ENTRY(name, signature, summary, call, variant)                                        \
    {                                                                                              \
        {name, signature, summary}, BALE_KINDS(VIEW, DENSIFY, DENSIFY), call, variant,             \
            BALE_GIVES_VIEWS                                                                       \
    }

const bale_entry bale_view_entries[] = {
    {{"transpose", "a, axes=None", "A view with the axes in this order; by default reversed."},
     BALE_KINDS(VIEW, DENSIFY, DENSIFY),
     transpose,
     0,
     BALE_GIVES_VIEWS | BALE_SPREADS},
    VIEW_ENTRY("permute_dims", "a, axes=None", "The same as `transpose`.", transpose, 0),
    VIEW_ENTRY("matrix_transpose", "x, /", "A view with the last two axes swapped.",
               matrix_transpose, 0),
    VIEW_ENTRY("swapaxes", "a, axis1, axis2", "A view with two axes swapped.", swapaxes, 0),
    VIEW_ENTRY("moveaxis", "a, source, destination", "A view with some axes moved.", moveaxis, 0),
    VIEW_ENTRY("squeeze", "a, axis=None", "A view without these axes of length 1; by default all.",
               squeeze, 0),
    VIEW_ENTRY("expand_dims", "a, axis=0", "A view with new axes of length 1.", expand_dims, 0),
    VIEW_ENTRY("atleast_1d", "*arys", "A view with at least one axis.", at_least, 1),
    VIEW_ENTRY("atleast_2d", "*arys", "A view with at least two axes.", at_least, 2),
    VIEW_ENTRY("atleast_3d", "*arys", "A view with at least three axes.", at_least, 3),
    VIEW_ENTRY("rollaxis", "a, axis, start=0", "A view with an axis moved before another.",
               rollaxis, 0),
    VIEW_ENTRY("rot90", "m, k=1, axes=None",
               "A view that is turned `k` times, from the first axis towards the second.", rot90,
               0),
    VIEW_ENTRY("flip", "m, axis=None", "A view that is reversed along these axes; by default all.",
               flip, 0),
    VIEW_ENTRY("flipud", "m", "A view that is reversed along axis 0.", flip, 1),
    VIEW_ENTRY("fliplr", "m", "A view that is reversed along axis 1.", flip, 2),
    VIEW_ENTRY("broadcast_to", "array, shape", "A read-only view that repeats the array.",
               broadcast_to, 0),
    VIEW_ENTRY("broadcast_arrays", "*arrays", "Views of the arrays in their common shape.",
               broadcast_arrays, 0),
    {{"reshape", "a, /, shape, order='C', *, copy=None",
      "Another shape: a view where NumPy gives one, and otherwise a lazy copy."},
     BALE_KINDS(RESHAPE, DENSIFY, DENSIFY),
     reshape,
     RESHAPE,
     BALE_GIVES_VIEWS | BALE_SPREADS},
    {{"reshape_copies", "a, /, shape, order='C'", "Whether `reshape` would give a copy."},
     BALE_ALL_KINDS(DENSIFY),
     reshape,
     ASK,
     BALE_GIVES_VIEWS | BALE_SPREADS},
    {{"ravel", "a, order='C'", "One axis: a view where NumPy gives one."},
     BALE_KINDS(RESHAPE, OWN, DENSIFY),
     reshape,
     RAVEL,
     BALE_GIVES_VIEWS},
    {{"flatten", "a, order='C'", "One axis, as a lazy copy."},
     BALE_KINDS(RESHAPE, OWN, DENSIFY),
     reshape,
     FLATTEN},
    VIEW_ENTRY("view", "a, dtype=None", "A view of the same bytes in another dtype.", retype,
               BALE_LENS_REINTERPRET),
    VIEW_ENTRY("view_as", "a, dtype",
               "A view that converts what is read to `dtype`, and what is written back.", retype,
               BALE_LENS_CONVERT),
    VIEW_ENTRY("split", "ary, indices_or_sections, axis=0",
               "Views of equal parts, or of those between the indices.", split, EQUAL),
    VIEW_ENTRY("array_split", "ary, indices_or_sections, axis=0",
               "The same as `split`, but the parts may differ by one.", split, UNEQUAL),
    VIEW_ENTRY("vsplit", "ary, indices_or_sections", "`split` along axis 0.", split, ROWS),
    VIEW_ENTRY("hsplit", "ary, indices_or_sections", "`split` along axis 1, or along the only one.",
               split, COLUMNS),
    VIEW_ENTRY("dsplit", "ary, indices_or_sections", "`split` along axis 2.", split, DEPTH),
    {{"may_share_memory", "a, b, /", "False only if no change to one can show in the other."},
     BALE_ALL_KINDS(OWN),
     may_share,
     0,
     BALE_PACKED_TEXT},
    VIEW_ENTRY("unstack", "x, /, *, axis=0", "A view of each layer along an axis.", unstack, 0),
    {{NULL}}};
