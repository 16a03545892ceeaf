/* `xr.concat`: along a dimension that the parts have, or a new one in front. */
#include "api/method/naming.h"
#include "label/times.h"
#include "ops/reshape/shapes.h"

static bale_labelled in_order_of(bale_builder *in, const bale_labelled *part,
                                 const bale_labelled *first) {
    const int ndim = first->data.values->shape.ndim;
    int order[BALE_MAX_DIMS];
    if (part->data.values->shape.ndim != ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the parts differ in their dimensions; see broadcast_like");
    for (int axis = 0; axis < ndim; axis++)
        order[axis] = bale_require_dim(in, part, first->data.dims[axis]);
    return bale_build_ok(in) ? bale_labelled_permute(in, part, order) : *part;
}

/* A single value that differs among the parts, such as the time of each map, comes to lie along the
 * join. */
static void spread_if_different(bale_builder *in, bale_labelled *parts, int64_t count, int axis,
                                const bale_named *scalar) {
    bool differs = false;
    for (int64_t i = 1; i < count; i++) {
        const bale_coordinate *each = bale_find_coordinate(&parts[i], scalar->name);
        if (!each || each->named.values->shape.ndim)
            return;
        differs = differs || !bale_same_coordinate(in, scalar, &each->named);
    }
    for (int64_t i = 0; differs && bale_build_ok(in) && i < count; i++) {
        const bale_coordinate spread =
            bale_coordinate_along(in, bale_find_coordinate(&parts[i], scalar->name),
                                  parts->data.dims[axis], parts[i].data.values->shape.length[axis]);
        bale_put_coordinate(in, &parts[i], &spread);
    }
}

static void convert_times(bale_builder *in, bale_labelled *part, const bale_coordinate *model) {
    const bale_coordinate *own = bale_find_coordinate(part, model->named.name);
    if (!own || !bale_holds_times(in, &own->named) ||
        bale_same_time_units(in, &own->named, &model->named))
        return;
    bale_coordinate converted = *own;
    converted.named.values = bale_times_as(in, &own->named, &model->named);
    converted.named.attributes = model->named.attributes;
    converted.bounds = (bale_named){0};
    if (own->bounds.values && model->bounds.values) {
        converted.bounds = model->bounds;
        converted.bounds.values = bale_time_bounds_as(in, own, model);
    }
    bale_put_coordinate(in, part, &converted);
}

static bale_labelled join(bale_builder *in, bale_labelled *parts, int64_t count, const char *dim) {
    const int axis = bale_find_dim(&parts->data, dim);
    const bale_labelled first = *parts;
    for (int k = 0; k < first.count; k++) {
        const bale_named *named = &first.coordinates[k].named;
        if (named->values->shape.ndim == 0 && bale_role_of(in, named) != BALE_ROLE_PROJECTION)
            spread_if_different(in, parts, count, axis, named);
    }
    bale_array **values = bale_build_memory(in, count, sizeof *values);
    bool indexed = false;
    for (int64_t i = 0; values && i < count; i++) {
        for (int k = 0; i && k < parts->count; k++)
            if (bale_find_dim(&parts->coordinates[k].named, dim) >= 0 &&
                bale_holds_times(in, &parts->coordinates[k].named))
                convert_times(in, &parts[i], &parts->coordinates[k]);
        values[i] = bale_build_unpacked(in, parts[i].data.values);
        indexed |= bale_index_of(&parts[i], axis) != NULL;
    }
    if (!bale_build_ok(in))
        return first;
    bale_labelled result = bale_labelled_joined(
        in, parts, count, bale_build_concatenate(in, values, count, axis), axis, false);
    result.data.name = first.data.name;
    if (indexed && bale_build_ok(in) && !bale_index_of(&result, axis))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "not all parts have a coordinate '%.100s' in the same units; assign or drop it",
                    dim);
    return result;
}

bale_term bale_xarray_concat(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument *list = bale_parameter(call, "objs");
    bale_argument labels = *bale_parameter(call, "dim");
    const bale_named along =
        labels.type == BALE_ARGUMENT_ARRAY ? bale_as_labelled(in, &labels).data : (bale_named){0};
    const char *dim = along.dims[0] ? along.dims[0] : bale_get_text(call, "dim");
    if (list->type != BALE_ARGUMENT_LIST || !list->count)
        BALE_REFUSE(in, BALE_ERROR_TYPE, "'objs' must be a list of arrays");
    bale_labelled *parts = bale_build_memory(in, list->count, sizeof *parts);
    if (!parts || list->count < 1)
        return *self;
    const bale_labelled *model = NULL; /* the first that has the dimension */
    for (int64_t i = 0; i < list->count; i++) {
        parts[i] = list->items[i].type == BALE_ARGUMENT_ARRAY
                       ? bale_as_labelled(in, &list->items[i])
                       : bale_unlabelled(bale_as_array(in, &list->items[i], false));
        bale_name_all_axes(in, &parts[i].data);
        parts[i].spelling = BALE_BY_NAME;
        if (bale_find_dim(&parts[i].data, dim) < 0)
            parts[i] = bale_with_dim(in, &parts[i], dim, 0, 1);
        else if (!model)
            model = &parts[i];
    }
    for (int64_t i = 0; bale_build_ok(in) && i < list->count; i++)
        parts[i] = in_order_of(in, &parts[i], model ? model : parts);
    if (!bale_build_ok(in))
        return *self;
    bale_labelled result = join(in, parts, list->count, dim);
    labels.name = along.name ? along.name : dim;
    if (along.values)
        bale_assign_coordinate(in, &result, &labels);
    return (bale_term){result};
}
