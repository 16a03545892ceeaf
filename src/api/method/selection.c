/* sel, isel and the other methods that pick elements along dimensions. */
#include "api/method/method.h"
#include "graph/convert.h"
#include "label/select.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"

#include <math.h>

enum { BY_POSITION, BY_LABEL };

static int64_t length_of(bale_builder *in, const bale_labelled *array, const char *dim) {
    const int axis = bale_require_dim(in, array, dim);
    return bale_build_ok(in) ? array->data.values->shape.length[axis] : 0;
}

/* The coordinate in which labels are sought; null for a dimension that has none. */
static const bale_named *find_index(bale_builder *in, const bale_labelled *array,
                                    const char *name) {
    const bale_coordinate *found = bale_find_coordinate(array, name);
    if (!found) {
        bale_require_dim(in, array, name);
        return NULL;
    }
    const int ndim = found->named.values->shape.ndim;
    if (ndim != 1)
        BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            ndim ? "%.100s has several dimensions, so it cannot be searched; use box or where"
                 : "%.100s is a single value here, and no dimension",
            name);
    return bale_build_ok(in) ? &found->named : NULL;
}

static int64_t step_of(bale_builder *in, const bale_argument *slice) {
    const int64_t step =
        slice->items[2].type == BALE_ARGUMENT_NONE ? 1 : bale_as_integer(in, &slice->items[2]);
    if (!step)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the step of a slice cannot be zero");
    return step ? bale_max(step, -INT64_MAX) : 1;
}

/* By Python's rules. */
static bale_positions slice_positions(bale_builder *in, const bale_argument *slice,
                                      int64_t length) {
    const int64_t step = step_of(in, slice), least = step < 0 ? -1 : 0, most = length + least;
    int64_t ends[] = {step < 0 ? most : least, step < 0 ? least : most};
    for (int i = 0; i < 2; i++)
        if (slice->items[i].type != BALE_ARGUMENT_NONE) {
            const int64_t end = bale_as_integer(in, &slice->items[i]);
            ends[i] = bale_clamp(end < 0 ? end + length : end, least, most);
        }
    const int64_t span = step < 0 ? ends[0] - ends[1] : ends[1] - ends[0];
    return span > 0 ? (bale_positions){ends[0], bale_ceil_div(span, bale_abs(step)), step}
                    : (bale_positions){0, 0, 1};
}

static bale_positions slice_labels(bale_builder *in, const bale_argument *slice,
                                   const bale_named *index) {
    bale_named ends[2] = {0};
    for (int i = 0; i < 2; i++)
        if (slice->items[i].type != BALE_ARGUMENT_NONE)
            ends[i] = bale_as_labelled(in, &slice->items[i]).data;
    const int64_t step = step_of(in, slice);
    return bale_locate_slice(bale_build_search_index(in, index), ends[0].values ? &ends[0] : NULL,
                             ends[1].values ? &ends[1] : NULL, step);
}

/* Whether an indexer brings dimensions other than the one that it is for. */
static bool brings_dims(bale_builder *in, const bale_named *given, const char *dim) {
    const int ndim = given->values->shape.ndim;
    for (int axis = 0; ndim > 1 && axis < ndim; axis++)
        if (!given->dims[axis])
            BALE_REFUSE(in, BALE_ERROR_INDEX,
                        "the indexer of %.100s has several axes, so they need names", dim);
    return ndim > 1 || (ndim == 1 && given->dims[0] && strcmp(given->dims[0], dim) != 0);
}

static void take_mask(bale_builder *in, bale_indexer *indexer, int64_t length) {
    const bale_named *mask = &indexer->source.data;
    if (mask->values->shape.ndim != 1 || mask->values->shape.length[0] != length ||
        brings_dims(in, mask, indexer->dim))
        BALE_REFUSE(in, BALE_ERROR_INDEX,
                    "a mask for %.100s must lie along that alone, and have its length, %lld",
                    indexer->dim, (long long)length);
    bale_array *found = bale_build_flatnonzero(in, mask->values);
    indexer->positions =
        (bale_positions){0, bale_array_size(found), 1, bale_build_values(in, found, BALE_INT64)};
    if (indexer->source.count && bale_build_ok(in))
        indexer->source = bale_labelled_take(in, &indexer->source, 0, indexer->positions.list,
                                             indexer->positions.count);
    indexer->source.data.values = NULL;
}

static void take_positions(bale_builder *in, bale_indexer *indexer, int64_t length) {
    bale_named *given = &indexer->source.data;
    const int64_t count = bale_array_size(given->values);
    if (count && !bale_is_integer(given->values->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "positions along %.100s must be integers, not %s; only sel takes labels, and "
                    "only of a coordinate",
                    indexer->dim, given->values->dtype->name);
    if (given->values->dtype == BALE_UINT64)
        given->values = BALE_WITH(in, minimum, given->values, INT64_MAX);
    given->values = bale_build_cast(in, given->values, BALE_INT64);
    if (brings_dims(in, given, indexer->dim))
        return;
    int64_t *list = bale_build_values(in, given->values, BALE_INT64);
    for (int64_t i = 0; i < count && bale_build_ok(in); i++)
        if (list[i] < -length || list[i] >= length)
            BALE_REFUSE(in, BALE_ERROR_INDEX, "%lld is out of bounds for %.100s, of length %lld",
                        (long long)list[i], indexer->dim, (long long)length);
        else if (list[i] < 0)
            list[i] += length;
    indexer->positions = (bale_positions){0, count, 1, list, given->values->shape.ndim == 0};
    given->values = NULL;
}

static void take_labels(bale_builder *in, bale_indexer *indexer, const bale_named *index,
                        const bale_match *match) {
    bale_named *given = &indexer->source.data;
    const bale_extents shape = given->values->shape;
    const bool brings = brings_dims(in, given, indexer->dim);
    bale_search_index *lookup = bale_build_search_index(in, index);
    if (shape.ndim == 0 && !match->method && !match->tolerance) {
        indexer->positions = bale_locate(lookup, given);
    } else {
        indexer->positions = bale_locate_each(lookup, given, match);
        indexer->positions.single = shape.ndim == 0;
    }
    given->attributes = NULL;
    given->values =
        brings ? bale_build_reshape(in,
                                    bale_build_list(in, BALE_INT64, indexer->positions.list,
                                                    indexer->positions.count),
                                    &shape)
               : NULL;
}

/* `match` is null for positions. */
static bale_indexer indexer_of(bale_builder *in, const bale_labelled *array,
                               const bale_argument *item, const bale_match *match) {
    const bale_named *index = match ? find_index(in, array, item->name) : NULL;
    bale_indexer indexer = {index ? index->dims[0] : item->name};
    const int64_t length = length_of(in, array, indexer.dim);
    const bool is_slice = item->type == BALE_ARGUMENT_SLICE;
    if (match && (match->method || match->tolerance) && (is_slice || !index))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    is_slice ? "the slice of %.100s takes no method; give it a sel of its own"
                             : "%.100s has no coordinate, so it takes no method",
                    item->name);
    if (is_slice) {
        indexer.positions =
            index ? slice_labels(in, item, index) : slice_positions(in, item, length);
        return indexer;
    }
    indexer.source = bale_as_labelled(in, item);
    if (!bale_build_ok(in))
        return indexer;
    const bale_array *given = indexer.source.data.values;
    if (given->dtype->kind == 'b' && (given->shape.ndim || !index))
        take_mask(in, &indexer, length);
    else if (index)
        take_labels(in, &indexer, index, match);
    else
        take_positions(in, &indexer, length);
    return indexer;
}

static bale_match get_match(bale_invocation *call) {
    static const char *const names[] = {"nearest", "ffill", "pad", "bfill", "backfill"};
    static const bale_match_method methods[] = {BALE_MATCH_NEAREST, BALE_MATCH_PREVIOUS,
                                                BALE_MATCH_PREVIOUS, BALE_MATCH_NEXT,
                                                BALE_MATCH_NEXT};
    return (bale_match){bale_is_given(call, "method")
                            ? methods[bale_get_choice(call, "method", names, BALE_COUNT(names))]
                            : BALE_MATCH_EXACT,
                        bale_get_optional(call, "tolerance")};
}

/* Drops the coordinates that have lost their last dimension. */
static void drop_scalars(bale_builder *in, bale_labelled *result, const bale_labelled *array) {
    for (int i = 0; i < array->count; i++) {
        const bale_named *old = &array->coordinates[i].named;
        const bale_coordinate *now = bale_find_coordinate(result, old->name);
        if (now && old->values->shape.ndim && !now->named.values->shape.ndim)
            bale_drop_coordinate(in, result, old->name);
    }
}

static bale_term pick(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bool by_label = call->entry->variant == BY_LABEL;
    const bale_argument items = bale_get_mapping(call, "indexers");
    const bale_match match = get_match(call);
    if (!bale_build_allows(in, items.count))
        return *self;
    bale_indexer *indexers = bale_build_memory(in, items.count, sizeof *indexers);
    for (int i = 0; i < items.count && bale_build_ok(in); i++)
        indexers[i] = indexer_of(in, &self->array, &items.items[i], by_label ? &match : NULL);
    /* The array's own labels stay, and not those that they were sought by. */
    for (int i = 0; by_label && i < items.count && bale_build_ok(in); i++)
        for (int other = 0; other < items.count; other++)
            bale_drop_coordinate(in, &indexers[i].source, indexers[other].dim);
    if (!bale_build_ok(in))
        return *self;
    bale_labelled result = bale_labelled_select(in, &self->array, indexers, (int)items.count);
    if (bale_get_flag(call, "drop"))
        drop_scalars(in, &result, &self->array);
    return (bale_term){result};
}

/* All positions but those of an indexer. */
static bale_positions others(bale_builder *in, const bale_indexer *indexer, int64_t length) {
    int64_t *list = bale_build_memory(in, length, sizeof *list), kept = 0;
    if (indexer->source.data.values)
        BALE_REFUSE(in, BALE_ERROR_INDEX, "the positions must lie along %.100s", indexer->dim);
    if (!bale_build_ok(in))
        return (bale_positions){0};
    for (int64_t i = 0; i < indexer->positions.count; i++)
        list[bale_position_at(&indexer->positions, i)] = -1;
    for (int64_t i = 0; i < length; i++)
        if (list[i] >= 0)
            list[kept++] = i;
    return (bale_positions){0, kept, 1, list};
}

static bale_term drop(bale_invocation *call, const bale_term *self) {
    static const char *const choices[] = {"ignore", "raise"};
    bale_builder *in = call->in;
    const bool by_label = call->entry->variant == BY_LABEL,
               strict = !by_label || bale_get_choice(call, "errors", choices, 2);
    const bale_argument items = bale_get_mapping(call, by_label ? "labels" : "indexers");
    bale_labelled result = self->array;
    for (int64_t i = 0; i < items.count && bale_build_ok(in); i++) {
        const bale_argument *item = &items.items[i];
        const int64_t length = length_of(in, &result, item->name);
        const bale_named *index = by_label ? find_index(in, &result, item->name) : NULL;
        bale_indexer kept = {item->name};
        if (index) {
            const bale_labelled labels = bale_as_labelled(in, item);
            kept.positions =
                bale_locate_others(bale_build_search_index(in, index), &labels.data, strict);
        } else if (by_label) {
            BALE_REFUSE(in, BALE_ERROR_VALUE, "%.100s has no coordinate; use drop_isel",
                        item->name);
        } else {
            const bale_indexer dropped = indexer_of(in, &result, item, NULL);
            kept.positions = others(in, &dropped, length);
        }
        result = bale_labelled_select(in, &result, &kept, 1);
    }
    return (bale_term){result};
}

static bale_term sortby(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument *given = bale_parameter(call, "variables");
    const bool several = given->type == BALE_ARGUMENT_LIST;
    const int64_t count = several ? given->count : 1;
    bale_labelled *keys = bale_build_memory(in, count, sizeof *keys);
    for (int64_t i = 0; i < count && bale_build_ok(in); i++) {
        const bale_argument *key = several ? &given->items[i] : given;
        keys[i] = key->type == BALE_ARGUMENT_TEXT ? bale_labelled_item(in, &self->array, key->text)
                                                  : bale_as_labelled(in, key);
    }
    return (bale_term){
        bale_labelled_sorted(in, &self->array, keys, count, bale_get_flag(call, "ascending"))};
}

/* Null if it is not given. */
static const double *get_edges(bale_invocation *call, const char *name) {
    bale_builder *in = call->in;
    bale_argument given = *bale_parameter(call, name);
    if (given.type == BALE_ARGUMENT_NONE)
        return NULL;
    if (given.type == BALE_ARGUMENT_SLICE && given.items[2].type == BALE_ARGUMENT_NONE)
        given.type = BALE_ARGUMENT_LIST, given.count = 2;
    bale_array *pair = bale_as_array(in, &given, false);
    const double *edges = bale_array_size(pair) == 2 && bale_is_real(pair->dtype)
                              ? bale_build_values(in, pair, BALE_FLOAT64)
                              : NULL;
    if (!edges || !(fabs(edges[0]) < 1e6 && fabs(edges[1]) < 1e6))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "%s must be two numbers of degrees, as in %s=(-20, 30)",
                    name, name);
    return edges;
}

static bale_term box(bale_invocation *call, const bale_term *self) {
    const double *longitudes = get_edges(call, "lon"), *latitudes = get_edges(call, "lat");
    return (bale_term){bale_labelled_box(call->in, &self->array, longitudes, latitudes)};
}

const bale_method_row bale_selection_methods[] = {
    {{"sel", "indexers=None, method=None, tolerance=None, drop=False, **labels",
      "Selects by the values of coordinates."},
     pick,
     BY_LABEL},
    {{"isel", "indexers=None, drop=False, **positions", "Selects by position along dimensions."},
     pick,
     BY_POSITION},
    {{"drop_sel", "labels=None, *, errors='raise', **more",
      "All but the elements with some labels."},
     drop,
     BY_LABEL},
    {{"drop_isel", "indexers=None, **positions", "All but the elements at some positions."},
     drop,
     BY_POSITION},
    {{"sortby", "variables, ascending=True", "Sorts by coordinates, or by other 1-D arrays."},
     sortby},
    {{"box", "lon=None, lat=None", "The cells from west to east and between two latitudes."}, box},
    {{NULL}}};
