/* NumPy's rules for keys that have arrays in them. */
#include "array/variable.h"
#include "base/util.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"

/* Elements: a lazy index up to this size is computed where it is used. */
#define SMALL_INDEX (64 * BALE_KIB)

/* Tells in `*local` whether it turns back hardly ever. */
static void check_values(bale_builder *in, bale_array *index, int axis, int64_t length,
                         bool *local) {
    const int64_t size = bale_array_size(index),
                  batch =
                      bale_min(size, bale_clamp(bale_build_budget(in) / 256, BALE_KIB, BALE_MIB));
    int64_t *values = bale_build_memory(in, batch, sizeof *values), rises = 0, falls = 0,
            previous = 0;
    for (int64_t at = 0; at < size && values; at += batch) {
        if (!bale_build_read(in, values, bale_build_range(in, index, 0, at, at + batch)))
            return;
        for (int64_t i = 0; i < bale_min(batch, size - at); i++) {
            if (values[i] < -length || values[i] >= length) {
                BALE_REFUSE(in, BALE_ERROR_INDEX,
                            "index %lld is out of bounds for axis %d with size %lld",
                            (long long)values[i], axis, (long long)length);
                return;
            }
            const int64_t value = values[i] + (values[i] < 0 ? length : 0);
            rises += value > previous;
            falls += value < previous;
            previous = value;
        }
    }
    *local = bale_min(rises, falls) <= 2;
}

bale_array *bale_build_checked_index(bale_builder *in, bale_array *index, int axis, int64_t length,
                                     bool *local) {
    *local = false;
    if (!bale_is_integer(index->dtype) && bale_array_size(index))
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "an array of %s cannot be an index here",
                           index->dtype->name);
    const bool stored = bale_is_stored(bale_root_of(index));
    if (!stored && bale_array_size(index) > SMALL_INDEX)
        return bale_build_cast(in, index, BALE_INT64);
    index = bale_build_cast(in, stored ? index : bale_build_keep(in, index), BALE_INT64);
    check_values(in, bale_build_ravel(in, index), axis, length, local);
    return index;
}

void bale_build_unravel(bale_builder *in, bale_array **indices, bale_array *positions,
                        const bale_extents *shape) {
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        bale_array *outer =
            axis ? BALE_WITH(in, floor_divide, positions, shape->length[axis]) : NULL;
        indices[axis] = outer ? BALE_BINARY(in, subtract, positions,
                                            BALE_WITH(in, multiply, outer, shape->length[axis]))
                              : positions;
        positions = outer;
    }
}

bale_array *bale_build_offsets(bale_builder *in, bale_array *const *indices, const int64_t *strides,
                               int ndim) {
    bale_array *sum = bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(0));
    for (int axis = 0; axis < ndim; axis++)
        sum = BALE_BINARY(in, add, sum, BALE_WITH(in, multiply, indices[axis], strides[axis]));
    return sum;
}

void bale_selection_points(bale_builder *in, bale_array **indices,
                           const bale_selection *selection) {
    static const bale_refusal outside = {BALE_ERROR_INDEX, "an index is out of bounds"};
    for (int axis = 0; axis < selection->array->shape.ndim; axis++) {
        const int64_t length = selection->array->shape.length[axis];
        bale_array *index = selection->index[axis];
        if (!index) {
            indices[axis] =
                bale_build_counter(in, length, selection->follows[axis], selection->shape.ndim);
            continue;
        }
        index =
            BALE_WHERE(in, BALE_WITH(in, less, index, 0), BALE_WITH(in, add, index, length), index);
        indices[axis] = bale_build_require(
            in, index, BALE_WITH(in, less, bale_build_cast(in, index, BALE_UINT64), length),
            &outside);
    }
}

static bool is_mask(const bale_array *array) { return array->dtype->kind == 'b'; }

/* How many of the array's axes an item stands for. */
static int axes_taken(const bale_index *item) {
    if (item->type == BALE_INDEX_ARRAY)
        return is_mask(item->array) ? item->array->shape.ndim : 1;
    return item->type <= BALE_INDEX_RANGE;
}

static void check_masks(bale_builder *in, const bale_parsed_key *key) {
    for (const struct bale_key_array *item = key->arrays; item < key->arrays + key->count; item++) {
        const bale_extents *shape = &item->array->shape;
        if (key->orthogonal && (shape->ndim > 1 || (is_mask(item->array) && shape->ndim == 0)))
            BALE_REFUSE(in, BALE_ERROR_INDEX, "an orthogonal index must be 1-D, not of shape %s",
                        bale_format_shape(shape).text);
        for (int axis = 0; is_mask(item->array) && axis < shape->ndim; axis++)
            if (shape->length[axis] != key->view->shape.length[item->axis + axis])
                BALE_REFUSE(in, BALE_ERROR_INDEX,
                            "a mask of shape %s does not match an axis of size %lld",
                            bale_format_shape(shape).text,
                            (long long)key->view->shape.length[item->axis + axis]);
    }
}

/* As in NumPy, the arrays' axes stay in place if they and the integers are next to each other in
 * the key, and otherwise come first. A 0-d mask is a new axis that it indexes. */
bool bale_parse_key(bale_builder *in, bale_parsed_key *parsed, bale_array *array,
                    const bale_index *key, int count, bool orthogonal) {
    bale_index basic[2 * BALE_MAX_DIMS + 1] = {{0}};
    int spare = array->shape.ndim, used = 0, axis = 0, runs = 0;
    *parsed = (bale_parsed_key){.orthogonal = orthogonal};
    for (int i = 0; i < count; i++) {
        if (key[i].type == BALE_INDEX_ARRAY && !key[i].array)
            return bale_build_note(
                in, BALE_FAIL(in->error, BALE_ERROR_VALUE, "the array of index %d is null", i));
        spare -= axes_taken(&key[i]);
    }
    for (int i = 0, after = -1; i < count && bale_build_ok(in); i++) {
        const bool own = key[i].type == BALE_INDEX_ARRAY;
        const int width = own ? (int)bale_max(axes_taken(&key[i]), 1) : 1;
        if (used + width > BALE_COUNT(basic) || (own && parsed->count == BALE_MAX_DIMS))
            return BALE_STEP(in, BALE_FAIL(in->error, BALE_ERROR_INDEX, "too many indices"));
        if (own || key[i].type == BALE_INDEX_AT) {
            parsed->place = i == after ? parsed->place : runs++ ? 0 : axis;
            after = i + 1;
        }
        if (own)
            parsed->arrays[parsed->count++] =
                (struct bale_key_array){bale_build_snapshot(in, key[i].array), axis};
        basic[used] =
            own ? (bale_index){axes_taken(&key[i]) ? BALE_INDEX_ALL : BALE_INDEX_NEW_AXIS} : key[i];
        used += width;
        axis += key[i].type == BALE_INDEX_ELLIPSIS ? spare
                : key[i].type == BALE_INDEX_AT     ? 0
                                                   : width;
    }
    parsed->view = BALE_MAKE(in, bale_graph_slice(&in->next, array, basic, used, in->error));
    if (bale_build_ok(in))
        check_masks(in, parsed);
    return bale_build_ok(in);
}

/* Turns the masks into indices, and gives the shape that all of them broadcast to. */
static bale_extents list_indices(bale_builder *in, bale_selection *selection,
                                 const bale_parsed_key *key) {
    bale_extents points = {0};
    for (const struct bale_key_array *item = key->arrays; item < key->arrays + key->count; item++) {
        bale_array **index = &selection->index[item->axis];
        if (is_mask(item->array)) {
            *index = bale_build_flatnonzero(in, item->array);
            bale_build_unravel(in, index, *index, &item->array->shape);
            selection->local |= bale_all_axes(item->array->shape.ndim) << item->axis;
        } else {
            *index = item->array;
        }
        if (!key->orthogonal && !bale_shape_broadcast(&points, &(*index)->shape))
            BALE_REFUSE(in, BALE_ERROR_INDEX,
                        "index arrays of shapes %s and %s could not be broadcast together",
                        bale_format_shape(&points).text, bale_format_shape(&(*index)->shape).text);
    }
    for (const struct bale_key_array *item = key->arrays; item < key->arrays + key->count; item++) {
        if (is_mask(item->array))
            continue;
        bool local;
        const bool used = bale_volume(points.ndim, points.length) > 0;
        selection->index[item->axis] = bale_build_checked_index(
            in, item->array, item->axis, used ? key->view->shape.length[item->axis] : INT64_MAX,
            &local);
        selection->local |= local ? bale_axis_set(item->axis) : 0;
    }
    return points;
}

bool bale_key_selection(bale_builder *in, bale_selection *selection, const bale_parsed_key *key) {
    *selection = (bale_selection){key->view};
    const bale_extents points = list_indices(in, selection, key), *from = &key->view->shape;
    bale_extents *shape = &selection->shape;
    int ndim = points.ndim, first[BALE_MAX_DIMS];
    for (int axis = 0; axis < from->ndim; axis++)
        ndim += !selection->index[axis] ? 1
                : key->orthogonal       ? selection->index[axis]->shape.ndim
                                        : 0;
    if (!bale_build_allows(in, ndim))
        return false;
    memcpy(shape->length + (key->orthogonal ? 0 : key->place), points.length,
           (size_t)points.ndim * sizeof(int64_t));
    for (int axis = 0, to = 0; axis < from->ndim; axis++) {
        const bale_array *index = selection->index[axis];
        if (!index) {
            to += to == key->place ? points.ndim : 0;
            shape->length[selection->follows[axis] = to++] = from->length[axis];
        } else if (key->orthogonal) {
            first[axis] = to;
            if (index->shape.ndim)
                shape->length[to++] = index->shape.length[0];
        } else {
            first[axis] = key->place + points.ndim - index->shape.ndim;
        }
    }
    shape->ndim = ndim;
    for (int axis = 0; axis < from->ndim; axis++)
        if (selection->index[axis])
            selection->index[axis] =
                bale_build_align(in, selection->index[axis], first[axis], ndim);
    return bale_build_ok(in);
}

bale_array *bale_build_indexed(bale_builder *in, const bale_parsed_key *key) {
    bale_array *array = key->view, *first = key->arrays->array;
    if (key->count == 1 && is_mask(first) && first->shape.ndim == array->shape.ndim)
        return bale_build_choose(in, array, first);
    bale_selection selection = {0};
    if (!key->orthogonal)
        return bale_key_selection(in, &selection, key) ? bale_build_gather(in, &selection)
                                                       : bale_build_nothing(in);
    list_indices(in, &selection, key);
    for (int axis = 0, to = 0; axis < key->view->shape.ndim && bale_build_ok(in); axis++) {
        bale_array *index = selection.index[axis];
        array = index ? bale_build_take(in, array, index, to, bale_has_axis(selection.local, axis))
                      : array;
        to += index ? index->shape.ndim : 1;
    }
    return array;
}
