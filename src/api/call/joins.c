/* The functions that join, move and pick elements. */
#include "api/call/call.h"
#include "kinds/dispatch.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/regroup.h"

#include <limits.h>

enum { CONCATENATE, STACK, VSTACK, HSTACK, DSTACK, COLUMN_STACK };

/* Gives a part the axes that this way of joining wants. */
static bale_array *as_part(bale_invocation *call, bale_array *part) {
    static const int least[] = {[VSTACK] = 2, [HSTACK] = 1, [DSTACK] = 3, [COLUMN_STACK] = 2};
    const int variant = call->entry->variant, ndim = part->shape.ndim;
    if (variant == CONCATENATE && !bale_is_given(call, "axis"))
        return bale_build_ravel(call->in, part);
    if (ndim >= least[variant])
        return part;
    return bale_build_align(call->in, part, ndim == 1 && (variant == VSTACK || variant == DSTACK),
                            least[variant]);
}

/* Lazy parts of one layer each are a stack, which may be a group-by. */
static bale_array *concatenate(bale_builder *in, bale_array **parts, int64_t count, int axis) {
    bool layers = axis < parts[0]->shape.ndim && parts[0]->shape.length[axis] == 1;
    for (int64_t i = 0; layers && i < count; i++)
        layers = !bale_is_stored(parts[i]) && bale_shape_equal(&parts[i]->shape, &parts[0]->shape);
    if (!layers)
        return bale_build_concatenate(in, parts, count, axis);
    for (int64_t i = 0; i < count; i++)
        parts[i] = bale_build_squeeze(in, parts[i], bale_axis_set(axis));
    return bale_build_regrouped(in, parts, count, axis);
}

static bale_array *join_parts(bale_invocation *call, bale_array **parts, int64_t count) {
    bale_builder *in = call->in;
    const int variant = call->entry->variant;
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    if (!parts || count == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "it needs at least one array");
    for (int64_t i = 0; i < count; i++) {
        if (dtype && !bale_is_same_kind(parts[i]->dtype, dtype))
            return BALE_REFUSE(in, BALE_ERROR_TYPE, "cannot put %s into %s; convert it first",
                               parts[i]->dtype->name, dtype->name);
        parts[i] = as_part(call, dtype ? bale_build_cast(in, parts[i], dtype) : parts[i]);
    }
    const int ndim = parts[0]->shape.ndim;
    if (variant == STACK)
        return bale_build_regrouped(in, parts, count, bale_get_axis(call, "axis", ndim + 1));
    const int fixed[] = {[HSTACK] = ndim > 1, [DSTACK] = 2, [COLUMN_STACK] = 1};
    return concatenate(in, parts, count,
                       bale_is_given(call, "axis") && ndim ? bale_get_axis(call, "axis", ndim)
                                                           : fixed[variant]);
}

/* Whether there is a list of parts, and they are joined along an axis that they have. */
static bool keeps_axes(const bale_invocation *call) {
    const bale_argument *list = call->parameters;
    if (list->type != BALE_ARGUMENT_LIST)
        return false;
    if (call->entry->variant == CONCATENATE)
        return bale_is_given(call, "axis");
    bool all = true;
    for (const bale_argument *item = list->items; item < list->items + list->count; item++)
        all &= item->type == BALE_ARGUMENT_ARRAY && item->array && item->array->shape.ndim >= 2;
    return all;
}

static bale_array *join_composites(bale_invocation *call) {
    int64_t count;
    bale_array **parts = bale_get_arrays(&count, call, NULL);
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    for (int64_t i = 0; parts && dtype && i < count; i++)
        parts[i] = bale_kinds_cast(call->in, parts[i], dtype);
    const int variant = call->entry->variant,
              axis = variant == CONCATENATE
                         ? (int)bale_clamp(bale_get_integer(call, "axis"), -99, 99)
                         : variant == HSTACK;
    return parts ? bale_kinds_join(call->in, parts, count, axis) : bale_build_nothing(call->in);
}

static bale_array *join(bale_invocation *call) {
    if (call->kind && keeps_axes(call))
        return join_composites(call);
    if (call->kind && !bale_require_dense_arguments(call))
        return bale_build_nothing(call->in);
    int64_t count;
    bale_array **parts = bale_get_arrays(&count, call, NULL);
    return join_parts(call, parts, count);
}

static bale_array *append(bale_invocation *call) {
    return join_parts(
        call, (bale_array *[]){bale_get_array(call, NULL), bale_get_array(call, "values")}, 2);
}

bool bale_get_shifts(int64_t *totals, bale_invocation *call, const bale_extents *shape) {
    bale_builder *in = call->in;
    int64_t shifts, axes = 1;
    const int64_t *shift = bale_get_integers(&shifts, call, "shift"),
                  *axis = bale_is_given(call, "axis") ? bale_get_integers(&axes, call, "axis")
                                                      : bale_origin;
    memset(totals, 0, (size_t)shape->ndim * sizeof *totals);
    if (!shift || !axis || (shifts != axes && shifts != 1 && axes != 1)) {
        BALE_REFUSE(in, BALE_ERROR_VALUE, "give as many shifts as axes, or one of either");
        return false;
    }
    for (int64_t i = 0; shifts && axes && i < bale_max(shifts, axes); i++) {
        int own = (int)bale_clamp(axis[i % axes], -999, 999);
        if (BALE_STEP(in, bale_axis_resolve(&own, shape->ndim, in->error)))
            totals[own] = (totals[own] + shift[i % shifts] % bale_max(shape->length[own], 1)) %
                          bale_max(shape->length[own], 1);
    }
    return bale_build_ok(in);
}

static bale_array *roll(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const bale_extents shape = array->shape;
    const bool flat = !bale_is_given(call, "axis");
    array = flat ? bale_build_ravel(in, array) : array;
    int64_t shifts[BALE_MAX_DIMS];
    if (!bale_get_shifts(shifts, call, &array->shape))
        return bale_build_nothing(in);
    for (int own = 0; own < array->shape.ndim; own++)
        array = bale_build_roll(in, array, own, shifts[own]);
    return flat ? bale_build_reshape(in, array, &shape) : array;
}

static bale_array *tile(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const bale_extents times = bale_get_extents(call, "reps");
    const int ndim = (int)bale_max(array->shape.ndim, times.ndim);
    array = bale_build_align(call->in, array, ndim - array->shape.ndim, ndim);
    for (int i = times.ndim - 1; i >= 0; i--)
        array = bale_build_copies(call->in, array, ndim - times.ndim + i, times.length[i], false);
    return array;
}

static bale_array *repeat(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const int axis = bale_get_axis_or_flatten(call, &array);
    return bale_build_repeat(call->in, array, axis, bale_get_array(call, "repeats"));
}

/* Whether an option of pad is given. It goes only with the listed modes. */
static bool has_option(bale_invocation *call, const char *name, const char *modes) {
    const bool given = bale_is_given(call, name);
    if (given && !strstr(modes, bale_get_text(call, "mode")))
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "`%s` goes only with the mode %s", name, modes);
    return given;
}

static const int64_t *integer_pairs(bale_invocation *call, const char *name,
                                    const bale_extents *pairs) {
    bale_array *given = bale_get_array(call, name);
    if (!bale_is_integer(given->dtype))
        BALE_REFUSE(call->in, BALE_ERROR_TYPE, "`%s` must be integers", name);
    return bale_build_values(call->in, bale_build_broadcast(call->in, given, pairs), BALE_INT64);
}

static bale_array *pad(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const bale_extents pairs = {2, {array->shape.ndim, 2}};
    bale_padding how = {bale_get_text(call, "mode"), integer_pairs(call, "pad_width", &pairs),
                        bale_build_cast(in, bale_build_number(in, bale_int(0)), array->dtype)};
    if (has_option(call, "constant_values", "'constant'"))
        how.values = bale_build_cast(in, bale_get_operand(call, "constant_values"), array->dtype);
    if (has_option(call, "end_values", "'linear_ramp'"))
        how.values = bale_get_array(call, "end_values");
    if (has_option(call, "stat_length", "'maximum', 'minimum', 'mean' or 'median'"))
        how.stat_lengths = integer_pairs(call, "stat_length", &pairs);
    if (has_option(call, "reflect_type", "'reflect' or 'symmetric'"))
        how.odd = bale_get_choice(call, "reflect_type", (const char *[]){"even", "odd"}, 2);
    how.values = bale_build_broadcast(in, how.values, &pairs);
    return bale_build_ok(in) ? bale_build_pad(in, array, &how) : array;
}

static bale_array *take(bale_invocation *call) {
    enum { RAISE, WRAP, CLIP };
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *index = bale_get_array(call, "indices");
    const int axis = bale_get_axis_or_flatten(call, &array);
    const int mode = bale_get_choice(call, "mode", (const char *[]){"raise", "wrap", "clip"}, 3);
    const int64_t length = array->shape.length[axis];
    if (!bale_is_whole(index->dtype) && bale_array_size(index))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the indices must be integers");
    index = bale_is_integer(index->dtype) && mode == RAISE ? index
                                                           : bale_build_cast(in, index, BALE_INT64);
    if (mode != RAISE)
        index = mode == WRAP ? BALE_WITH(in, remainder, index, length)
                             : BALE_WITH(in, maximum, BALE_WITH(in, minimum, index, length - 1), 0);
    bool local;
    index = bale_build_checked_index(in, index, axis, length, &local);
    return bale_build_take(in, array, index, axis, local);
}

static bale_array *take_along_axis(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *index = bale_get_array(call, "indices");
    const int axis = bale_get_axis_or_flatten(call, &array), ndim = array->shape.ndim;
    if (index->shape.ndim != ndim)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the indices have %d dimensions, but the array has %d",
                           index->shape.ndim, ndim);
    bale_selection selection = {array, bale_shape_reduced(&array->shape, bale_axis_set(axis)),
                                .local = ~bale_axis_set(axis)};
    if (!bale_shape_broadcast(&selection.shape, &index->shape))
        return BALE_REFUSE(
            in, BALE_ERROR_INDEX, "indices of shape %s do not go with an array of shape %s",
            bale_format_shape(&index->shape).text, bale_format_shape(&array->shape).text);
    for (int own = 0; own < ndim; own++) {
        selection.follows[own] = own;
        if (own != axis && index->shape.length[own] != 1)
            selection.index[own] = bale_build_counter(in, array->shape.length[own], own, ndim);
    }
    selection.index[axis] =
        bale_build_checked_index(in, index, axis, array->shape.length[axis], &(bool){false});
    return bale_build_gather(in, &selection);
}

static bale_array *compress(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *condition = bale_get_array(call, NULL),
               *array = bale_get_array(call, call->parameters[1].name);
    const int axis = bale_get_axis_or_flatten(call, &array);
    condition = call->entry->variant ? bale_build_ravel(in, condition) : condition;
    const int64_t length = bale_min(array->shape.length[axis], bale_array_size(condition));
    if (condition->shape.ndim != 1)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the condition must be 1-D");
    if (!bale_build_holds(
            in, BALE_UNARY(in, logical_not, bale_build_range(in, condition, 0, length, INT64_MAX))))
        return BALE_REFUSE(in, BALE_ERROR_INDEX,
                           "the condition is true beyond the %lld elements of the axis",
                           (long long)length);
    condition = bale_build_range(in, condition, 0, 0, length);
    if (array->shape.ndim == 1)
        return bale_build_choose(in, bale_build_range(in, array, 0, 0, length), condition);
    return bale_build_take(in, array, bale_build_flatnonzero(in, condition), axis, true);
}

static bale_array *diff(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const int64_t times = bale_get_integer(call, "n");
    if (times == 0)
        return array;
    if (times < 0 || array->shape.ndim == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           times < 0 ? "n cannot be negative" : "the array needs an axis");
    const int axis = bale_get_axis(call, "axis", array->shape.ndim);
    const bale_extents layer = bale_shape_reduced(&array->shape, bale_axis_set(axis));
    bale_array *given[] = {bale_get_optional(call, "prepend"), array,
                           bale_get_optional(call, "append")},
               *parts[3];
    int count = 0;
    for (int i = 0; i < 3; i++)
        if (given[i])
            parts[count++] =
                given[i]->shape.ndim ? given[i] : bale_build_broadcast(in, given[i], &layer);
    array = bale_build_concatenate(in, parts, count, axis);
    for (int64_t i = 0; i < times && array->shape.length[axis]; i++)
        array = bale_build_neighbours(
            in, array->dtype->kind == 'b' ? BALE_OP_not_equal : BALE_OP_subtract, array, axis);
    return array;
}

/* The variant is the comparison with `k` that holds for the diagonals that are kept. */
static bale_array *triangle(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const int ndim = array->shape.ndim;
    if (ndim == 0)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the array needs an axis");
    bale_array *diagonals = bale_build_diagonals(in, array->shape.length[bale_max(ndim - 2, 0)],
                                                 array->shape.length[ndim - 1]);
    bale_array *kept =
        bale_build(in, (bale_op)call->entry->variant, diagonals,
                   bale_build_number(in, bale_int(bale_get_integer(call, "k"))), NULL);
    return BALE_WHERE(in, kept, array,
                      bale_build_full(in, array->dtype, &(bale_extents){0}, bale_int(0)));
}

static bale_array *eye(bale_invocation *call) {
    bale_builder *in = call->in;
    const int64_t rows = bale_get_integer(call, NULL),
                  k = bale_is_given(call, "k") ? bale_get_integer(call, "k") : 0;
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    bale_array *diagonals = bale_build_diagonals(
        in, rows, bale_is_given(call, "M") ? bale_get_integer(call, "M") : rows);
    return bale_build_cast(in, BALE_WITH(in, equal, diagonals, k), dtype ? dtype : BALE_FLOAT64);
}

static bale_array *meshgrid(bale_invocation *call) {
    bale_builder *in = call->in;
    int64_t count;
    bale_array **lines = bale_get_arrays(&count, call, NULL);
    const bool swaps =
                   bale_get_choice(call, "indexing", (const char *[]){"ij", "xy"}, 2) && count > 1,
               sparse = bale_get_flag(call, "sparse");
    if (!lines || !bale_build_allows(in, count) || !bale_expect(call, count))
        return NULL;
    const bale_argument *given = call->parameters;
    const bool views = !bale_get_flag(call, "copy") && given->type == BALE_ARGUMENT_LIST;
    bale_extents shape = {0};
    for (int i = 0; i < count; i++) {
        const bale_extents flat = {1, {bale_array_size(lines[i])}};
        bale_array *view =
            views ? bale_view_reshaped(in, bale_get_viewed(call, &given->items[i]), &flat) : NULL;
        lines[i] = bale_build_align(in, view ? view : bale_build_ravel(in, lines[i]),
                                    swaps && i < 2 ? 1 - i : i, (int)count);
        bale_shape_broadcast(&shape, &lines[i]->shape);
    }
    for (int i = 0; i < count; i++)
        bale_give(call, sparse ? lines[i]
                               : (views ? bale_build_repeated_view
                                        : bale_build_broadcast)(in, lines[i], &shape));
    return NULL;
}

static bale_array *sliding_windows(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const bale_extents window = bale_get_extents(call, "window_shape");
    int64_t count = array->shape.ndim;
    const int64_t *given =
        bale_is_given(call, "axis") ? bale_get_integers(&count, call, "axis") : NULL;
    if (count != window.ndim)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the window needs a length for each axis");
    int axes[BALE_MAX_DIMS];
    for (int i = 0; i < count; i++)
        axes[i] = given ? (int)bale_clamp(given[i], INT_MIN, INT_MAX) : i;
    return bale_view_windows(call->in, array, &window, axes);
}

const bale_entry bale_join_entries[] = {
    {{"concatenate", "arrays, /, axis=0, out=None, *, dtype=None", "Joins arrays along an axis."},
     BALE_KINDS(OWN, OWN, DENSIFY),
     join,
     CONCATENATE,
     .labels = BALE_LABELS_JOINED},
    {{"concat", "arrays, /, axis=0, out=None, *, dtype=None", "The same as `concatenate`."},
     BALE_KINDS(OWN, OWN, DENSIFY),
     join,
     CONCATENATE,
     .labels = BALE_LABELS_JOINED},
    {{"stack", "arrays, axis=0, out=None, *, dtype=None", "Joins arrays along a new axis."},
     BALE_ALL_KINDS(DENSIFY),
     join,
     STACK,
     .labels = BALE_LABELS_STACKED},
    {{"vstack", "tup, *, dtype=None", "Joins arrays as rows."},
     BALE_KINDS(OWN, OWN, DENSIFY),
     join,
     VSTACK,
     .labels = BALE_LABELS_JOINED},
    {{"hstack", "tup, *, dtype=None", "Joins arrays side by side."},
     BALE_KINDS(OWN, OWN, DENSIFY),
     join,
     HSTACK,
     .labels = BALE_LABELS_JOINED},
    {{"dstack", "tup", "Joins arrays along axis 2."},
     BALE_ALL_KINDS(DENSIFY),
     join,
     DSTACK,
     .labels = BALE_LABELS_JOINED},
    {{"column_stack", "tup", "Joins arrays as columns."},
     BALE_ALL_KINDS(DENSIFY),
     join,
     COLUMN_STACK,
     .labels = BALE_LABELS_JOINED},
    {{"append", "arr, values, axis=None", "A new array with the values at the end."},
     BALE_ALL_KINDS(DENSIFY),
     append,
     CONCATENATE,
     .labels = BALE_LABELS_JOINED},
    {{"roll", "a, shift, axis=None", "Shifts the elements, and those at the end to the start."},
     BALE_ALL_KINDS(DENSIFY),
     roll,
     .labels = BALE_LABELS_ROLLED},
    {{"sliding_window_view", "x, window_shape, axis=None",
      "A read-only view of the windows at each position, along new last axes."},
     BALE_ALL_KINDS(DENSIFY),
     sliding_windows,
     0,
     BALE_GIVES_VIEWS},
    {{"tile", "A, reps", "Repeats the whole array."},
     BALE_ALL_KINDS(DENSIFY),
     tile,
     .labels = BALE_LABELS_SAME_AXES},
    {{"repeat", "a, repeats, axis=None", "Repeats each element."},
     BALE_ALL_KINDS(DENSIFY),
     repeat,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"pad",
      "array, pad_width, mode='constant', *, constant_values=None, stat_length=None, "
      "end_values=None, reflect_type=None",
      "Adds margins."},
     BALE_ALL_KINDS(DENSIFY),
     pad,
     .labels = BALE_LABELS_SAME_AXES},
    {{"take", "a, indices, axis=None, out=None, mode='raise'", "Picks elements along an axis."},
     BALE_ALL_KINDS(DENSIFY),
     take,
     .labels = BALE_LABELS_TAKEN},
    {{"take_along_axis", "arr, indices, axis=-1",
      "Picks elements from each 1-D slice by its own indices."},
     BALE_ALL_KINDS(DENSIFY),
     take_along_axis,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"compress", "condition, a, axis=None, out=None",
      "Keeps the layers where the condition is true."},
     BALE_ALL_KINDS(DENSIFY),
     compress,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"extract", "condition, arr", "Keeps the elements where the condition is true."},
     BALE_ALL_KINDS(DENSIFY),
     compress,
     true},
    {{"diff", "a, n=1, axis=-1, prepend=None, append=None", "The differences between neighbours."},
     BALE_ALL_KINDS(DENSIFY),
     diff,
     .labels = BALE_LABELS_SAME_AXES},
    {{"tril", "m, k=0", "Zeros above diagonal `k`."},
     BALE_ALL_KINDS(DENSIFY),
     triangle,
     BALE_OP_less_equal,
     .labels = BALE_LABELS_SAME_AXES},
    {{"triu", "m, k=0", "Zeros below diagonal `k`."},
     BALE_ALL_KINDS(DENSIFY),
     triangle,
     BALE_OP_greater_equal,
     .labels = BALE_LABELS_SAME_AXES},
    {{"eye", "N, M=None, k=0, dtype=None", "Ones on diagonal `k`, and zeros elsewhere."},
     BALE_ALL_KINDS(DENSIFY),
     eye},
    {{"identity", "n, dtype=None", "The identity matrix."}, BALE_ALL_KINDS(DENSIFY), eye},
    {{"meshgrid", "*xi, copy=True, sparse=False, indexing='xy'",
      "The coordinates of each point of a grid."},
     BALE_ALL_KINDS(DENSIFY),
     meshgrid},
    {{NULL}}};
