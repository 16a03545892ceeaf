/* The functions that assemble a new array from pieces of others. */
#include "api/call/call.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/linalg/products.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

enum { FEW = 16 };

/* How deep the lists are nested, and the most axes that an array in them has. */
static int depth_of(int *ndim, bale_builder *in, const bale_argument *item, int outer) {
    if (item->type != BALE_ARGUMENT_LIST) {
        *ndim = (int)bale_max(*ndim, bale_as_array(in, item, false)->shape.ndim);
        return 0;
    }
    if (item->count == 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a list is empty");
    int depth = 0;
    for (int64_t i = 0; i < item->count && bale_build_allows(in, outer + 1); i++) {
        const int own = depth_of(ndim, in, &item->items[i], outer + 1);
        if (i && own != depth)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the lists are nested to different depths");
        depth = own;
    }
    return depth + 1;
}

static bale_array *assembled(bale_builder *in, const bale_argument *item, int axis, int ndim) {
    if (item->type != BALE_ARGUMENT_LIST) {
        bale_array *array = bale_as_array(in, item, false);
        return bale_build_align(in, array, ndim - array->shape.ndim, ndim);
    }
    bale_array **parts = bale_build_memory(in, item->count, sizeof *parts);
    for (int64_t i = 0; parts && i < item->count; i++)
        parts[i] = assembled(in, &item->items[i], axis + 1, ndim);
    return parts ? bale_build_concatenate(in, parts, item->count, axis) : bale_build_nothing(in);
}

static bale_array *block(bale_invocation *call) {
    int ndim = 0;
    const int depth = depth_of(&ndim, call->in, call->parameters, 0);
    ndim = (int)bale_max(ndim, depth);
    return bale_build_ok(call->in) ? assembled(call->in, call->parameters, ndim - depth, ndim)
                                   : bale_build_nothing(call->in);
}

/* The places that "obj" names along an axis, none negative. `ends` allows the one after the last.
 */
static bale_array *get_places(bale_invocation *call, int axis, int64_t length, bool ends) {
    bale_builder *in = call->in;
    const bale_argument *given = bale_parameter(call, "obj");
    if (given->type == BALE_ARGUMENT_SLICE) {
        const bale_index range = bale_as_range(in, given);
        bale_array *all = bale_build_counter(in, length, 0, 1);
        return BALE_MAKE(in, bale_graph_slice(&in->next, all, &range, 1, in->error));
    }
    bale_array *places = bale_get_array(call, "obj");
    if (places->dtype == BALE_BOOL) {
        if (places->shape.ndim != 1 || (!ends && bale_array_size(places) != length))
            return BALE_REFUSE(in, BALE_ERROR_VALUE,
                               "a mask must be 1-D, with the %lld elements of the axis",
                               (long long)length);
        places = bale_build_flatnonzero(in, places);
    }
    if (!bale_is_integer(places->dtype) && bale_array_size(places))
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "an array of %s cannot be an index",
                           places->dtype->name);
    places = bale_build_cast(in, places, BALE_INT64);
    if (!bale_build_holds(in, BALE_BINARY(in, logical_and,
                                          BALE_WITH(in, greater_equal, places, -length),
                                          BALE_WITH(in, less, places, length + ends))))
        return BALE_REFUSE(in, BALE_ERROR_INDEX,
                           "an index is out of bounds for axis %d with size %lld", axis,
                           (long long)length);
    return BALE_WHERE(in, BALE_WITH(in, less, places, 0), BALE_WITH(in, add, places, length),
                      places);
}

/* `layers` take the place of those from `start` to just before `stop`. They may be null. */
static bale_array *spliced(bale_builder *in, bale_array *array, int axis, int64_t start,
                           int64_t stop, bale_array *layers) {
    bale_array *rest = bale_build_range(in, array, axis, stop, INT64_MAX);
    bale_array *parts[] = {bale_build_range(in, array, axis, 0, start), layers ? layers : rest,
                           rest};
    return bale_build_concatenate(in, parts, layers ? 3 : 2, axis);
}

static bale_array *delete_layers(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const int axis = bale_get_axis_or_flatten(call, &array);
    const int64_t length = array->shape.length[axis];
    bale_array *places = bale_build_ravel(in, get_places(call, axis, length, false));
    const int64_t count = bale_array_size(places);
    if (count == 0)
        return array;
    if (bale_build_holds(
            in, BALE_WITH(in, equal, bale_build_neighbours(in, BALE_OP_subtract, places, 0), 1))) {
        const int64_t start = bale_build_item(in, places, 0);
        return spliced(in, array, axis, start, start + count, NULL);
    }
    bale_array *kept = BALE_UNARY(
        in, logical_not, bale_build_isin(in, bale_build_counter(in, length, 0, 1), places));
    return array->shape.ndim == 1
               ? bale_build_choose(in, array, kept)
               : bale_build_take(in, array, bale_build_flatnonzero(in, kept), axis, true);
}

/* A few layers, in the order of their places, go between slices of the array. */
static bale_array *joined_in(bale_builder *in, bale_array *array, int axis, bale_array *places,
                             bale_array *layers) {
    const int64_t count = bale_array_size(places), *at = bale_build_values(in, places, BALE_INT64);
    bale_array *parts[2 * FEW + 1];
    if (!at)
        return array;
    for (int64_t i = 0; i <= count; i++) {
        parts[2 * i] =
            bale_build_range(in, array, axis, i ? at[i - 1] : 0, i < count ? at[i] : INT64_MAX);
        if (i < count)
            parts[2 * i + 1] = bale_build_range(in, layers, axis, i, i + 1);
    }
    return bale_build_concatenate(in, parts, 2 * count + 1, axis);
}

/* Each of `layers` goes before its place. A layer of the result finds its source from how many new
 * ones there are up to it. */
static bale_array *interleaved(bale_builder *in, bale_array *array, int axis, bale_array *places,
                               bale_array *layers) {
    const int64_t length = array->shape.length[axis], count = bale_array_size(places);
    layers = bale_build_take(in, layers, bale_build_argsort(in, places, 0, false), axis, false);
    places = bale_build_sort(in, places, 0, false);
    if (length == 0 || count <= FEW)
        return length ? joined_in(in, array, axis, places, layers) : layers;
    places = BALE_BINARY(in, add, places, bale_build_counter(in, count, 0, 1));
    bale_array *all = bale_build_counter(in, length + count, 0, 1),
               *added = bale_build_search(in, places, all, true, true);
    bale_array *latest = BALE_WITH(in, maximum, BALE_WITH(in, subtract, added, 1), 0);
    bale_array *is_new = BALE_BINARY(in, equal, bale_build_take(in, places, latest, 0, true), all);
    bale_array *old = BALE_WITH(in, maximum, BALE_BINARY(in, subtract, all, added), 0);
    return BALE_WHERE(in, bale_build_align(in, is_new, axis, array->shape.ndim),
                      bale_build_take(in, layers, latest, axis, true),
                      bale_build_take(in, array, old, axis, true));
}

static bale_array *insert_layers(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const int axis = bale_get_axis_or_flatten(call, &array), ndim = array->shape.ndim;
    bale_array *places = get_places(call, axis, array->shape.length[axis], true);
    bale_array *values =
        bale_build_cast(in, bale_as_operand(in, bale_parameter(call, "values")), array->dtype);
    if (places->shape.ndim > 1 || values->shape.ndim > ndim)
        return BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "the places must be 1-D, and the values have no more axes than the array");
    values = bale_build_align(in, values, ndim - values->shape.ndim, ndim);
    values = places->shape.ndim ? values : bale_build_move(in, values, bale_axis_set(0), axis);
    const int64_t count = bale_array_size(places);
    bale_extents shape = array->shape;
    shape.length[axis] = count == 1 ? values->shape.length[axis] : count;
    values = bale_build_broadcast(in, values, &shape);
    if (count != 1)
        return count ? interleaved(in, array, axis, places, values) : array;
    const int64_t place = bale_build_item(in, bale_build_ravel(in, places), 0);
    return spliced(in, array, axis, place, place, values);
}

static bale_array *resize(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_build_ravel(in, bale_get_array(call, NULL));
    bale_extents shape = bale_get_extents(call, "new_shape");
    if (!BALE_STEP(
            in, bale_shape_make(&shape, shape.ndim, shape.length, array->dtype->size, in->error)))
        return array;
    const int64_t size = bale_array_size(array), wanted = bale_volume(shape.ndim, shape.length);
    if (size == 0)
        return bale_build_full(in, array->dtype, &shape, bale_int(0));
    if (size < wanted)
        array = bale_build_copies(in, array, 0, bale_ceil_div(wanted, size), false);
    return bale_build_reshape(in, bale_build_range(in, array, 0, 0, wanted), &shape);
}

static bale_array *ediff1d(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_build_ravel(in, bale_get_array(call, NULL)), *parts[3];
    bale_array *steps = bale_build_neighbours(in, BALE_OP_subtract, array, 0);
    const bale_dtype *dtype = steps->dtype;
    bale_array *given[] = {bale_get_optional(call, "to_begin"), steps,
                           bale_get_optional(call, "to_end")};
    int count = 0;
    for (int i = 0; i < 3; i++) {
        if (given[i] && !bale_is_same_kind(given[i]->dtype, dtype))
            return BALE_REFUSE(in, BALE_ERROR_TYPE, "cannot put %s beside differences of %s",
                               given[i]->dtype->name, dtype->name);
        if (given[i])
            parts[count++] = bale_build_ravel(in, bale_build_cast(in, given[i], dtype));
    }
    return bale_build_concatenate(in, parts, count, 0);
}

/* The variant says that any array is taken for a vector. */
static bale_array *diag(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const int64_t k = bale_get_integer(call, "k");
    array = call->entry->variant ? bale_build_ravel(in, array) : array;
    if (array->shape.ndim == 2)
        return bale_view_diagonal(in, bale_get_viewed(call, call->parameters), k, 0, 1);
    if (array->shape.ndim != 1)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the array must be 1-D or 2-D");
    /* Each element fills the column that it belongs in, and is masked elsewhere. */
    bale_array *margin =
        bale_build_full(in, array->dtype, &(bale_extents){1, {bale_abs(k)}}, bale_int(0));
    array = bale_build_concatenate(
        in, (bale_array *[]){k > 0 ? margin : array, k > 0 ? array : margin}, 2, 0);
    const int64_t side = bale_array_size(array);
    return BALE_WHERE(in, BALE_WITH(in, equal, bale_build_diagonals(in, side, side), k), array,
                      bale_build_full(in, array->dtype, &(bale_extents){0}, bale_int(0)));
}

const bale_entry bale_edit_entries[] = {
    {{"block", "arrays", "Joins nested lists of arrays, the innermost along the last axis."},
     BALE_ALL_KINDS(DENSIFY),
     block},
    {{"delete", "arr, obj, axis=None", "A new array without these layers."},
     BALE_ALL_KINDS(DENSIFY),
     delete_layers,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"insert", "arr, obj, values, axis=None", "A new array with the values before these layers."},
     BALE_ALL_KINDS(DENSIFY),
     insert_layers,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"resize", "a, new_shape", "A new array that repeats the elements until it is full."},
     BALE_ALL_KINDS(DENSIFY),
     resize},
    {{"ediff1d", "ary, to_end=None, to_begin=None", "The differences between elements in C order."},
     BALE_ALL_KINDS(DENSIFY),
     ediff1d},
    {{"diag", "v, k=0", "Diagonal `k` of a matrix, or the matrix that has a vector there."},
     BALE_ALL_KINDS(DENSIFY),
     diag},
    {{"diagflat", "v, k=0", "The matrix that has the elements on diagonal `k`."},
     BALE_ALL_KINDS(DENSIFY),
     diag,
     true},
    {{NULL}}};
