/* Reductions and scans along dimensions that are given by name. */
#include "api/method/aggregate.h"
#include "graph/convert.h"
#include "kinds/dispatch.h"
#include "ops/index/select.h"

static bale_term reduce(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_axes axes = bale_get_dims(call, &self->array, "dim");
    bale_array *kept = bale_build_aggregate(call, self->array.data.values, &(bale_grouping){axes});
    if (!bale_build_ok(in))
        return *self;
    const int more = kept->shape.ndim - self->array.data.values->shape.ndim;
    bale_array *values = bale_kinds_squeeze(in, kept, axes << more);
    bale_labelled result =
        bale_labelled_reduced(in, &self->array, more ? bale_build_squeeze(in, values, 1) : values,
                              axes, call->entry->routine.name);
    result.data.values = values;
    return (bale_term){bale_parameter(call, "q")->name ? bale_with_quantiles(call, &result)
                                                       : result};
}

/* For several dimensions xarray gives a dict. */
static bale_term position(bale_invocation *call, const bale_term *self) {
    if (bale_is_given(call, "dim") && bale_parameter(call, "dim")->type != BALE_ARGUMENT_TEXT)
        BALE_REFUSE(call->in, BALE_ERROR_UNSUPPORTED, "'dim' must be one name");
    return reduce(call, self);
}

/* The coordinate at the least or the greatest element. */
static bale_term label_of_extreme(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_labelled *array = &self->array;
    bale_array *values = array->data.values, *any = NULL;
    const int axis = values->shape.ndim == 1 && !bale_is_given(call, "dim")
                         ? 0
                         : bale_get_dim(call, array, "dim");
    if (!bale_build_ok(in) || !bale_require_coordinate(in, array, array->data.dims[axis]))
        return *self;
    const bale_named labels = bale_labelled_item(in, array, array->data.dims[axis]).data;
    const bale_axes axes = bale_axis_set(axis);
    bale_array *index;
    if (bale_skips_missing(call, values)) {
        /* NumPy's nanargmax fails where all are NaN, and this finds the first that is the extreme.
         */
        bale_array *extreme = bale_build_reduce(in, call->entry->variant ? "nanmax" : "nanmin",
                                                values, &(bale_reduce_request){axes});
        index = bale_build_reduced(in, "argmax", BALE_BINARY(in, equal, values, extreme), axes);
        any = BALE_UNARY(in, logical_not,
                         bale_build_isnull(in, bale_build_squeeze(in, extreme, axes)));
    } else {
        index = bale_build_reduced(in, call->entry->variant ? "argmax" : "argmin", values, axes);
    }
    bale_array *found =
        bale_build_take(in, bale_build_unpacked(in, labels.values), index, 0, false);
    if (any && bale_is_given(call, "fill_value"))
        found = BALE_WHERE(in, any, found, bale_get_operand(call, "fill_value"));
    else if (any && !bale_is_text(found->dtype))
        found = bale_build_masked(in, found, any);
    else if (any)
        found = BALE_WHERE(in, any, found,
                           bale_build_full(in, found->dtype, &(bale_extents){0}, bale_int(0)));
    bale_labelled result = bale_labelled_reduced(in, array, found, axes, "argmax");
    result.data.name = labels.name;
    result.data.attributes = NULL;
    static const char *const kept[] = {"units", "calendar"};
    for (int i = 0; i < BALE_COUNT(kept); i++)
        result.data.attributes =
            bale_with_text(in, result.data.attributes, kept[i],
                           bale_text_attribute(in, labels.attributes, kept[i]));
    return (bale_term){result};
}

static bale_term scan(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const char *name = call->entry->routine.name;
    bale_array *values = self->array.data.values;
    if (!bale_is_given(call, "dim") && values->shape.ndim > 1 &&
        self->array.spelling != BALE_BY_NAME)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "NumPy would flatten the array, and xarray go along each dimension in turn; "
                    "give a dimension's name or `axis`");
    const bale_axes axes = bale_get_dims(call, &self->array, "dim");
    const char *function =
        bale_skips_missing(call, values) ? bale_build_format(in, "nan%s", name) : name;
    for (int axis = 0; axis < values->shape.ndim; axis++) {
        const bale_argument along = {BALE_ARGUMENT_NUMBER, .number = bale_int(axis)};
        if (axes & bale_axis_set(axis))
            values =
                bale_build_snapshot(in, BALE_MAKE(in, bale_call_for_one(&in->next, function, values,
                                                                        &along, 1, in->error)));
    }
    return (bale_term){bale_labelled_mapped(in, &self->array, values, name)};
}

#define ALONG "dim=None, *, skipna=None, keep_attrs=None"
#define LABEL "dim=None, *, skipna=None, fill_value=None, keep_attrs=None"

const bale_method_row bale_reduction_methods[] = {BALE_AGGREGATIONS("dim=None, ", reduce),
                                                  {{"quantile", BALE_QUANTILE_SIGNATURE}, reduce},
                                                  {{"argmin", ALONG}, position},
                                                  {{"argmax", ALONG}, position},
                                                  {{"idxmin", LABEL}, label_of_extreme, false},
                                                  {{"idxmax", LABEL}, label_of_extreme, true},
                                                  {{"cumsum", ALONG}, scan},
                                                  {{"cumprod", ALONG}, scan},
                                                  {{"dot", "other, dim=None"}, bale_xarray_dot},
                                                  {{NULL}}};
