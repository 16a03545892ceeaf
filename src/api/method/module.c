/* xarray's functions, which an expression calls as `xr.name(...)`. */
#include "api/method/aggregate.h"
#include "api/method/naming.h"

static bale_term data_array(bale_invocation *call, const bale_term *self) {
    (void)self;
    bale_builder *in = call->in;
    const bale_argument *data = bale_parameter(call, "data");
    bale_labelled result = data->type == BALE_ARGUMENT_ARRAY && !bale_is_given(call, "dims")
                               ? bale_as_labelled(in, data)
                               : bale_unlabelled(bale_as_array(in, data, false));
    const bale_argument coords = bale_get_mapping(call, "coords"),
                        attrs = bale_get_mapping(call, "attrs");
    if (bale_is_given(call, "dims"))
        bale_set_dims(in, &result.data, bale_parameter(call, "dims"));
    else if (coords.count == result.data.values->shape.ndim && !bale_has_dims(&result))
        for (int axis = 0; axis < coords.count; axis++)
            result.data.dims[axis] = coords.items[axis].name;
    bale_name_all_axes(in, &result.data);
    result.count = bale_is_given(call, "coords") ? 0 : result.count;
    for (int64_t i = 0; i < coords.count; i++)
        bale_assign_coordinate(in, &result, &coords.items[i]);
    if (bale_is_given(call, "name"))
        result.data.name = bale_get_text(call, "name");
    if (bale_is_given(call, "attrs"))
        result.data.attributes = bale_with_attributes(in, NULL, &attrs);
    return (bale_term){result};
}

enum { ZEROS, ONES, GIVEN };

static bale_term filled(bale_invocation *call, const bale_term *self) {
    (void)self;
    bale_labelled result = bale_get_labelled(call, "other");
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    const int variant = call->entry->variant;
    result.data.values = bale_build_full(
        call->in, dtype ? dtype : result.data.values->dtype, &result.data.values->shape,
        variant == GIVEN ? bale_get_number(call, "fill_value") : bale_int(variant));
    return (bale_term){result};
}

static const bale_method_row functions[] = {
    {{"DataArray", "data, coords=None, dims=None, name=None, attrs=None"}, data_array},
    {{"concat", "objs, dim"}, bale_xarray_concat},
    {{"dot", "a, other, /, *, dim=None"}, bale_xarray_dot},
    {{"where", "cond, x, y, keep_attrs=None"}, bale_xarray_where, .nameless = true},
    {{"zeros_like", "other, dtype=None"}, filled, ZEROS, .nameless = true},
    {{"ones_like", "other, dtype=None"}, filled, ONES, .nameless = true},
    {{"full_like", "other, fill_value, dtype=None"}, filled, GIVEN, .nameless = true},
    {{NULL}}};

const bale_class bale_xarray_module = {"xr", functions};
