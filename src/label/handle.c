#include "label/handle.h"

#include "base/json.h"
#include "graph/lens.h"
#include "kinds/composite.h"
#include "label/projection.h"
#include "label/record.h"

#include <bale/group.h>

typedef struct labeller_holder {
    bale_array array;
    bale_labeller *labeller;
} labeller_holder;

static void destroy_holder(bale_array *array) {
    bale_labeller *labeller = ((labeller_holder *)array)->labeller;
    labeller->destroy(labeller);
}

static const bale_kind holder_kind = {.name = "labeller", .destroy = destroy_holder};

bale_status bale_set_labeller(bale_array *variable, bale_labeller *labeller, bale_error *error) {
    labeller_holder *holder = bale_array_new(variable->context, &holder_kind, sizeof *holder,
                                             BALE_BOOL, &(bale_extents){0}, error);
    if (!holder) {
        labeller->destroy(labeller);
        return BALE_ERROR_MEMORY;
    }
    holder->labeller = labeller;
    bale_variable_set_slot(variable, BALE_SLOT_LABELLER, &holder->array);
    bale_release(&holder->array);
    return BALE_OK;
}

/* The rows of a ragged array have no common axis to name. */
bool bale_may_have_labels(bale_array *handle) {
    const bale_array *root = bale_root_of(handle);
    if (!bale_is_variable(root) || !bale_variable_is_labelled(root))
        return false;
    const bale_composite_type *type = bale_composite_type_of(root);
    return !type || !type->not_dense;
}

/* Takes over a reference, which may be null, until the builder is finished. */
static void *held(bale_builder *in, bale_array *array) {
    if (!array || !bale_build_ok(in)) {
        bale_release(array);
        return NULL;
    }
    in->next = array;
    bale_build_adopt(in, true);
    return bale_build_ok(in) ? array : NULL;
}

bale_labeller *bale_labeller_of(bale_builder *in, bale_array *variable) {
    const labeller_holder *holder = held(in, bale_variable_slot(variable, BALE_SLOT_LABELLER));
    return holder ? holder->labeller : NULL;
}

bool bale_read_dims(bale_builder *in, bale_named *named) {
    json_object *list = bale_attribute_value(in, named->attributes, BALE_DIMENSION_NAMES);
    const int ndim = named->values->shape.ndim;
    if (!json_object_is_type(list, json_type_array) ||
        json_object_array_length(list) != (size_t)ndim)
        return false;
    bale_named read = {.values = named->values};
    for (int axis = 0; axis < ndim; axis++) {
        json_object *item = json_object_array_get_idx(list, (size_t)axis);
        if (!json_object_is_type(item, json_type_string) || !json_object_get_string_len(item))
            continue;
        if (bale_find_dim(&read, json_object_get_string(item)) >= 0)
            return false;
        read.dims[axis] = json_object_get_string(item);
    }
    memcpy(named->dims, read.dims, sizeof read.dims);
    return true;
}

bale_attributes *bale_without_links(bale_builder *in, bale_attributes *attributes) {
    static const char *const links[] = {BALE_DIMENSION_NAMES, "coordinates", "bounds",
                                        "grid_mapping",       "_xarray",     NULL};
    return bale_without_attributes(in, attributes, links);
}

static void tidy(bale_builder *in, bale_labelled *array) {
    bale_coordinate *list = bale_build_memory(in, array->count, sizeof *list);
    for (int i = 0; list && i < array->count; i++) {
        list[i] = array->coordinates[i];
        if (list[i].bounds.values && !bale_bounds_fit(&list[i]))
            list[i].bounds = (bale_named){0};
        list[i].named.attributes = bale_without_links(in, list[i].named.attributes);
        list[i].bounds.attributes = bale_without_links(in, list[i].bounds.attributes);
    }
    array->coordinates = list;
    array->count = list ? array->count : 0;
    bale_drop_misfits(in, array);
    array->data.attributes = bale_without_links(in, array->data.attributes);
}

static bale_labelled with_values(const bale_label_record *record, bale_array *values) {
    bale_labelled array = record->labels;
    array.data.values = values;
    return array;
}

/* A variable's values and attributes, and the labels that its state has. */
static bale_labelled shown(bale_builder *in, bale_array *variable) {
    bale_state state;
    if (!BALE_STEP(in, bale_array_state_at(&state, variable, &in->moment, in->error)))
        return bale_unlabelled(bale_build_nothing(in));
    bale_array *values = held(in, state.version);
    const bale_label_record *own = held(in, state.labels);
    bale_labelled array = own ? with_values(own, values) : bale_unlabelled(values);
    if (!own || own->labels.data.attributes != state.attributes)
        array.data.attributes = bale_build_attributes(in, state.attributes);
    else
        bale_attributes_release(state.attributes);
    if (own && values && !bale_shape_equal(&own->array.shape, &values->shape))
        bale_drop_misfits(in, &array);
    return bale_build_ok(in) ? array : bale_unlabelled(bale_build_nothing(in));
}

/* Decoding attributes and opening coordinates cost more than most calls, so the variable keeps the
 * last answer with all that it followed from. */
static bale_labelled resolved(bale_builder *in, bale_array *variable, bale_state stored) {
    const labeller_holder *holder = held(in, bale_variable_slot(variable, BALE_SLOT_LABELLER));
    if (!holder && !bale_attributes_find(stored.attributes, BALE_DIMENSION_NAMES))
        return shown(in, variable);
    bale_labeller *labeller = holder ? holder->labeller : NULL;
    const uint64_t commit = labeller ? labeller->commit(in, labeller) : 1;
    const bale_label_record *last = held(in, bale_variable_slot(variable, BALE_SLOT_RESOLVED));
    if (last && commit && last->commit == commit && last->basis.attributes == stored.attributes &&
        last->basis.labels == stored.labels &&
        bale_shape_equal(&last->array.shape, &stored.version->shape))
        return with_values(last, bale_build_snapshot(in, variable));

    bale_labelled array = shown(in, variable);
    const bool named = bale_build_ok(in) && bale_read_dims(in, &array.data);
    if (labeller && bale_build_ok(in))
        labeller->resolve(&array, in, labeller);
    if (named || bale_has_dims(&array) || array.count) {
        tidy(in, &array);
        array = bale_labelled_from_image(in, &array);
    }
    bale_label_record *record = commit ? bale_build_record(in, &array) : NULL;
    if (record) {
        record->basis = bale_state_retain((bale_state){NULL, stored.attributes, stored.labels});
        record->commit = commit;
    }
    bale_variable_set_slot(variable, BALE_SLOT_RESOLVED, record ? &record->array : NULL);
    return array;
}

static bale_labelled of_variable(bale_builder *in, bale_array *variable) {
    bale_state stored;
    if (!BALE_STEP(in, bale_stored_state(&stored, variable, &in->moment, in->error)))
        return bale_unlabelled(bale_build_nothing(in));
    const bale_labelled array =
        bale_may_have_labels(variable) ? resolved(in, variable, stored) : shown(in, variable);
    bale_state_release(stored);
    return array;
}

/* A lens that keeps the shape keeps the coordinates. */
static bale_labelled of_view(bale_builder *in, bale_array *view) {
    bale_array *values = bale_build_snapshot(in, view);
    if (!bale_build_ok(in) || !bale_may_have_labels(view))
        return bale_unlabelled(values);
    const bale_labelled base = bale_labelled_of(in, view->inputs[0]);
    if (view->kind == &bale_view_kind)
        return bale_labelled_viewed(in, &base, values, &((bale_view *)view)->map);
    if (!bale_shape_equal(&base.data.values->shape, &values->shape))
        return bale_unlabelled(values);
    const bale_lens_type type = ((bale_lens *)view)->type;
    return bale_labelled_mapped(in, &base, values,
                                type == BALE_LENS_RESHAPE   ? "copy"
                                : type == BALE_LENS_CONVERT ? "astype"
                                                            : "view");
}

bale_labelled bale_labelled_of(bale_builder *in, bale_array *handle) {
    if (handle->context != in->context)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the operands belong to different contexts");
    const bale_labelled array = bale_is_variable(handle) ? of_variable(in, handle)
                                : bale_is_view(handle)
                                    ? of_view(in, handle)
                                    : bale_unlabelled(bale_build_snapshot(in, handle));
    return bale_build_ok(in) ? array : bale_unlabelled(bale_build_nothing(in));
}

bale_labelled bale_labelled_operand(bale_builder *in, bale_array *handle) {
    const bale_labelled array = bale_labelled_of(in, handle);
    return bale_may_have_labels(handle) ? array : bale_unlabelled(array.data.values);
}

bale_state bale_labelled_state(bale_builder *in, const bale_labelled *array) {
    const bool any = bale_has_dims(array) || array->count || array->data.attributes ||
                     array->data.name || array->global;
    bale_label_record *record = any ? bale_build_record(in, array) : NULL;
    if (!bale_build_ok(in))
        return (bale_state){0};
    return bale_state_retain(
        (bale_state){array->data.values, array->data.attributes, record ? &record->array : NULL});
}

bale_array *bale_build_handle(bale_builder *in, const bale_labelled *array) {
    const bale_state state = bale_labelled_state(in, array);
    return BALE_MAKE(in, bale_variable_new(&in->next, state, NULL, false, in->error));
}

void bale_relabel_state(bale_builder *in, bale_state *state, const bale_labelled *labels) {
    bale_labelled array = *labels;
    array.data.values = state->version;
    bale_drop_misfits(in, &array);
    bale_label_record *record = bale_build_record(in, &array);
    if (!record)
        return;
    bale_array_keep(&record->array);
    bale_release(state->labels);
    state->labels = bale_retain(&record->array);
}

/* The attribute may name the axis otherwise than the record does, and then decides. */
bale_status bale_unlabel_axis(bale_state *state, int axis, bale_error *error) {
    if (!state->labels)
        return BALE_OK;
    bale_builder in = {state->version->context, .error = error};
    bale_labelled array = with_values((bale_label_record *)state->labels, state->version);
    bale_named named = {.values = state->version, .attributes = state->attributes};
    if (bale_read_dims(&in, &named))
        bale_drop_coordinates_along(&in, &array, named.dims[axis]);
    bale_drop_coordinates_along(&in, &array, array.data.dims[axis]);
    bale_relabel_state(&in, state, &array);
    return bale_build_finish(NULL, &in, NULL);
}
