/* `groupby` and `resample`. */
#include "label/groups.h"

#include "api/method/aggregate.h"

static const bale_class groupby_class, resample_class;

/* Text names a coordinate, or a part of its dates. */
static bale_labelled key_of(bale_builder *in, const bale_labelled *array,
                            const bale_argument *key) {
    if (key->type != BALE_ARGUMENT_TEXT && key->type != BALE_ARGUMENT_ARRAY)
        return bale_unlabelled(BALE_REFUSE(
            in, BALE_ERROR_TYPE, "a key is a name such as 'time.month', or a labelled array"));
    bale_labelled found = key->type == BALE_ARGUMENT_TEXT ? bale_labelled_item(in, array, key->text)
                                                          : bale_as_labelled(in, key);
    for (int axis = 0; axis < found.data.values->shape.ndim; axis++)
        if (!found.data.dims[axis])
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the key's dimensions have no names");
    found.data.name = found.data.name ? found.data.name : "group";
    return found;
}

static bale_term groupby(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument *given = bale_parameter(call, "group");
    const bool several = given->type == BALE_ARGUMENT_LIST;
    const int64_t count = several ? given->count : 1;
    if (count < 1 || count > BALE_MAX_GROUP_KEYS)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "it takes 1 to %d keys", BALE_MAX_GROUP_KEYS);
    bale_labelled keys[BALE_MAX_GROUP_KEYS];
    for (int64_t i = 0; bale_build_ok(in) && i < count; i++)
        keys[i] = key_of(in, &self->array, several ? &given->items[i] : given);
    bale_grouper *grouper = bale_build_memory(in, 1, sizeof *grouper);
    if (grouper)
        *grouper = bale_group_by_keys(in, &self->array, keys, (int)count);
    return (bale_term){self->array, &groupby_class, grouper};
}

static const char *optional_text(bale_invocation *call, const char *name) {
    return bale_is_given(call, name) ? bale_get_text(call, name) : NULL;
}

static bale_term resample(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument given = bale_get_mapping(call, "indexer");
    if (given.count != 1 || given.items->type != BALE_ARGUMENT_TEXT) {
        BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes one dimension and its frequency, as time='MS'");
        return *self;
    }
    const bale_resampling rule = {given.items->text, optional_text(call, "closed"),
                                  optional_text(call, "label"), optional_text(call, "origin"),
                                  optional_text(call, "offset")};
    const int axis = bale_require_dim(in, &self->array, given.items->name);
    const bale_coordinate *index = bale_require_coordinate(in, &self->array, given.items->name);
    bale_grouper *grouper = bale_build_memory(in, 1, sizeof *grouper);
    if (!grouper)
        return *self;
    const bale_times times = bale_read_times(in, &index->named);
    const bale_bins bins = bale_bins_of(in, &times, &rule);
    *grouper = bale_group_by_time(in, &self->array, axis, &bins);
    return (bale_term){self->array, &resample_class, grouper};
}

static bale_array *reduce(bale_builder *in, const bale_grouping *self, const char *name,
                          bale_array *values, const bale_reduce_request *request) {
    return bale_reduce_present(in, self->state, name, values, request);
}

static bale_term aggregate(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_grouper *grouper = self->state;
    const char *name = call->entry->routine.name;
    const bale_axes axes =
        bale_is_given(call, "dim") ? bale_get_dims(call, &self->array, "dim") : grouper->axes;
    if (grouper->axes & ~axes)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "dim must include the grouped dimension '%.100s'",
                    self->array.data.dims[__builtin_ctz(grouper->axes & ~axes)]);
    bale_array *present = bale_build_aggregate(call, self->array.data.values,
                                               &(bale_grouping){axes, reduce, grouper});
    bale_labelled result = bale_labelled_groups(in, grouper, &self->array, present, axes, name);
    if (strcmp(name, "quantile") != 0 || !bale_build_ok(in))
        return (bale_term){result};
    result = bale_with_quantiles(call, &result);
    const int ndim = result.data.values->shape.ndim;
    if (bale_find_dim(&result.data, "quantile") != 0)
        return (bale_term){result};
    int order[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        order[axis] = (axis + 1) % ndim;
    return (bale_term){bale_labelled_permute(in, &result, order)};
}

static bale_term pick(bale_invocation *call, const bale_term *self) {
    const bale_grouper *grouper = self->state;
    bale_array *values = self->array.data.values;
    const bool skips = (bale_is_inexact(values->dtype) || bale_is_time(values->dtype)) &&
                       (!bale_is_given(call, "skipna") || bale_get_flag(call, "skipna"));
    values = bale_pick_present(call->in, grouper, values, call->entry->variant, skips);
    return (bale_term){
        bale_labelled_groups(call->in, grouper, &self->array, values, grouper->axes, "take")};
}

static bale_labelled apply(bale_builder *in, bale_op op, const bale_term *self,
                           const bale_labelled *other, bool reflected) {
    bale_labelled operands[2];
    operands[reflected] = self->array;
    operands[!reflected] = bale_spread_groups(in, self->state, &self->array, other);
    return bale_labelled_apply(in, op, operands);
}

static const bale_method_row aggregations[] = {
    BALE_AGGREGATIONS("dim=None, ", aggregate),
    {{"quantile", BALE_QUANTILE_SIGNATURE}, aggregate},
    {{"first", "skipna=None, keep_attrs=None"}, pick, false},
    {{"last", "skipna=None, keep_attrs=None"}, pick, true},
    {{NULL}}};

static const bale_class groupby_class = {"groupby()", aggregations, apply},
                        resample_class = {"resample()", aggregations};

const bale_method_row bale_group_methods[] = {
    {{"groupby", "group", "Groups by the values of a key, or of several."}, groupby},
    {{"resample", "indexer=None, *, closed=None, label=None, offset=None, origin=None, **indexers",
      "Groups by bins of time."},
     resample},
    {{NULL}}};
