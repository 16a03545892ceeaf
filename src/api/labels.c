/* Asking an array for its labels, and giving it others. */
#include "api/api.h"

#include "label/handle.h"
#include "label/projection.h"
#include "label/summary.h"

/* Each name with its NUL; a null one is empty. */
static bale_status hand_out_names(bale_bytes *bytes, bale_builder *in, const char *const *names,
                                  int64_t count) {
    size_t size = 0;
    for (int64_t i = 0; bale_build_ok(in) && i < count; i++)
        size += (names[i] ? strlen(names[i]) : 0) + 1;
    if (BALE_STEP(in, bale_bytes_new(bytes, in->context, (int64_t)size, in->error))) {
        char *next = bytes->data;
        for (int64_t i = 0; i < count; i++)
            next = stpcpy(next, names[i] ? names[i] : "") + 1;
    }
    return bale_build_finish(NULL, in, NULL);
}

bale_status bale_dims(bale_bytes *names, bale_array *array, bale_error *error) {
    BALE_REQUIRE(names, error);
    *names = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    const bale_labelled labelled = bale_labelled_of(&in, array);
    return hand_out_names(names, &in, labelled.data.dims, array->shape.ndim);
}

bale_status bale_coordinate_list(int64_t *count, bale_bytes *names, bale_array *array,
                                 bale_error *error) {
    BALE_REQUIRE(count, error);
    BALE_REQUIRE(names, error);
    *count = 0;
    *names = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    const bale_labelled labelled = bale_labelled_of(&in, array);
    const char **list = bale_build_memory(&in, labelled.count, sizeof *list);
    for (int i = 0; list && i < labelled.count; i++)
        list[i] = labelled.coordinates[i].named.name;
    BALE_TRY(hand_out_names(names, &in, list, labelled.count));
    *count = labelled.count;
    return BALE_OK;
}

/* Bounds of times have the units of their coordinate, unless they state their own. */
static bale_named bounds_of(bale_builder *in, const bale_coordinate *coordinate) {
    bale_named bounds = coordinate->bounds;
    if (!bounds.values) {
        BALE_REFUSE(in, BALE_ERROR_KEY, "the coordinate '%.100s' has no bounds",
                    coordinate->named.name);
        return coordinate->named;
    }
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "calendar" : "units";
        if (!bale_attributes_find(bounds.attributes, name))
            bounds.attributes =
                bale_with_text(in, bounds.attributes, name,
                               bale_text_attribute(in, coordinate->named.attributes, name));
    }
    return bounds;
}

bale_status bale_coordinate_get(bale_array **coordinate, bale_array *array, const char *name,
                                bale_coordinate_form form, bale_error *error) {
    BALE_OUTPUT(coordinate, error);
    BALE_REQUIRE(array, error);
    BALE_REQUIRE(name, error);
    if ((unsigned)form > BALE_COORDINATE_BOUNDS)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown form of coordinate %d", form);
    bale_builder in = {array->context, .error = error};
    bale_labelled labelled = bale_labelled_of(&in, array);
    const bale_coordinate *found = bale_require_coordinate(&in, &labelled, name);
    if (found && bale_is_projection_coordinate(&in, &found->named)) {
        labelled = bale_labelled_spelled_out(&in, &labelled);
        found = bale_require_coordinate(&in, &labelled, name);
    }
    if (found) {
        const bale_named named =
            form == BALE_COORDINATE_BOUNDS ? bounds_of(&in, found) : found->named;
        labelled = bale_coordinate_as_array(&in, &labelled, &(bale_coordinate){named});
        labelled.spelling = BALE_AS_OPENED;
        if (form != BALE_COORDINATE_NUMBERS)
            labelled.data = bale_decoded_times(&in, &labelled.data);
    }
    return bale_hand_out_labelled(coordinate, &in, &labelled, true, NULL);
}

static void rename_dims(bale_named *named, const bale_named *before, const bale_named *after) {
    for (int own = 0; named->values && own < named->values->shape.ndim; own++) {
        const int axis = bale_find_dim(before, named->dims[own]);
        named->dims[own] = axis < 0 ? named->dims[own] : after->dims[axis];
    }
}

bale_status bale_with_dims(bale_array **result, bale_array *array, const char *const *names,
                           bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    if (array->shape.ndim)
        BALE_REQUIRE(names, error);
    bale_builder in = {array->context, .error = error};
    const bale_labelled before = bale_labelled_of(&in, array);
    bale_labelled after = {before.data, .global = before.global};
    after.data.attributes = bale_without_links(&in, before.data.attributes);
    memset(after.data.dims, 0, sizeof after.data.dims);
    for (int axis = 0; bale_build_ok(&in) && axis < array->shape.ndim; axis++) {
        if (bale_find_dim(&after.data, names[axis]) >= 0)
            BALE_REFUSE(&in, BALE_ERROR_VALUE, "two axes are named '%.100s'", names[axis]);
        after.data.dims[axis] = names[axis] && *names[axis] ? names[axis] : NULL;
    }
    /* The indexes come last, so that they take the place of others that have their new names. */
    for (int i = 0; bale_build_ok(&in) && i < 2 * before.count; i++) {
        bale_coordinate each = before.coordinates[i % before.count];
        const int axis = bale_find_dim(&before.data, each.named.name);
        if ((axis >= 0) != (i >= before.count) || (axis >= 0 && !after.data.dims[axis]))
            continue;
        each.named.name = axis >= 0 ? after.data.dims[axis] : each.named.name;
        rename_dims(&each.named, &before.data, &after.data);
        rename_dims(&each.bounds, &before.data, &after.data);
        bale_put_coordinate(&in, &after, &each);
    }
    bale_drop_misfits(&in, &after);
    return bale_hand_out_labelled(result, &in, &after, false, "with_dims");
}

static bale_named named_of(bale_builder *in, bale_array *handle, const char *name) {
    bale_named named = bale_labelled_of(in, handle).data;
    named.name = name;
    named.attributes = bale_without_links(in, named.attributes);
    return named;
}

static void check_coordinate(bale_builder *in, const bale_labelled *array,
                             const bale_named *named) {
    const bale_extents *shape = &named->values->shape;
    if (!bale_has_all_dims(named))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the values need a name for each of their dimensions");
    if (!shape->ndim && bale_find_dim(&array->data, named->name) >= 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "'%.100s' is a dimension, so it needs more than one value", named->name);
    for (int own = 0; bale_build_ok(in) && own < shape->ndim; own++) {
        const int64_t length =
            array->data.values->shape.length[bale_require_dim(in, array, named->dims[own])];
        if (length != shape->length[own])
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "it has %lld values along '%.100s', and the array %lld",
                        (long long)shape->length[own], named->dims[own], (long long)length);
    }
}

static void add_bounds(bale_builder *in, bale_coordinate *coordinate, bale_array *handle) {
    const bale_named *named = &coordinate->named;
    const int ndim = named->values->shape.ndim;
    coordinate->bounds = named_of(in, handle, bale_build_format(in, "%s_bnds", named->name));
    const bale_extents *shape = &coordinate->bounds.values->shape;
    if (!bale_bounds_fit(coordinate)) {
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "bounds of shape %s do not go with values of shape %s; they need one more axis",
                    bale_format_shape(shape).text, bale_format_shape(&named->values->shape).text);
        return;
    }
    const char **dims = coordinate->bounds.dims;
    memcpy(dims, named->dims, (size_t)ndim * sizeof *dims);
    dims[ndim] = dims[ndim] ? dims[ndim] : shape->length[ndim] == 2 ? "bnds" : "vertices";
}

bale_status bale_with_coordinate(bale_array **result, bale_array *array, const char *name,
                                 bale_array *values, bale_array *bounds, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    BALE_REQUIRE(name, error);
    bale_builder in = {array->context, .error = error};
    bale_labelled labelled = bale_labelled_of(&in, array);
    if (!*name)
        BALE_REFUSE(&in, BALE_ERROR_VALUE, "a coordinate needs a name");
    if (values) {
        bale_coordinate coordinate = {named_of(&in, values, name)};
        if (values->shape.ndim == 1 && !coordinate.named.dims[0])
            coordinate.named.dims[0] = name;
        check_coordinate(&in, &labelled, &coordinate.named);
        if (bounds)
            add_bounds(&in, &coordinate, bounds);
        bale_put_coordinate(&in, &labelled, &coordinate);
    } else if (bale_require_coordinate(&in, &labelled, name)) {
        bale_drop_coordinate(&in, &labelled, name);
    }
    return bale_hand_out_labelled(result, &in, &labelled, false, "with_coordinate");
}

bale_status bale_without_labels(bale_array **result, bale_array *array, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    return bale_hand_out_built(result, &in, bale_build_snapshot(&in, array), NULL);
}

bale_status bale_quantity_of(bale_quantity *quantity, bale_array *array, bale_error *error) {
    BALE_REQUIRE(quantity, error);
    *quantity = (bale_quantity){.role = ""};
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    const bale_labelled labelled = bale_labelled_of(&in, array);
    if (bale_build_ok(&in))
        *quantity = bale_describe_quantity(&in, &labelled.data);
    return bale_build_finish(NULL, &in, NULL);
}

static bale_status hand_out_texts(bale_bytes *texts, bale_array *array,
                                  bale_label_text_list (*make)(bale_builder *, const bale_named *),
                                  bale_error *error) {
    BALE_REQUIRE(texts, error);
    *texts = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    const bale_labelled labelled = bale_labelled_of(&in, array);
    const bale_label_text_list made = make(&in, &labelled.data);
    return hand_out_names(texts, &in, made.items, made.count);
}

bale_status bale_label_texts(bale_bytes *texts, bale_array *array, bale_error *error) {
    return hand_out_texts(texts, array, bale_texts_of, error);
}

bale_status bale_label_range(bale_bytes *texts, bale_array *array, bale_error *error) {
    return hand_out_texts(texts, array, bale_range_of, error);
}
