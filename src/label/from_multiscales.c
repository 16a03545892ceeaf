/* The labels of a level of an OME-Zarr image. What is malformed in the metadata is left out. */
#include "label/multiscales.h"

#include "base/memory.h"
#include "convention/image.h"
#include "label/projection.h"

#include <math.h>

static json_object *item_of(json_object *list, int64_t index) {
    return index < bale_json_length(list) ? json_object_array_get_idx(list, (size_t)index) : NULL;
}

json_object *bale_ome_attribute(bale_builder *in, const bale_attributes *group, const char *name) {
    json_object *found = bale_json_get(bale_attribute_value(in, group, "ome"), name);
    return found ? found : bale_attribute_value(in, group, name);
}

int bale_ome_zarr_format(const bale_attributes *group) {
    static const char *const names[] = {"multiscales", "bioformats2raw.layout", "plate", "well"};
    if (bale_attributes_find(group, "ome"))
        return 3;
    for (int i = 0; i < BALE_COUNT(names); i++)
        if (bale_attributes_find(group, names[i]))
            return 2;
    return 0;
}

json_object *bale_levels_of(bale_builder *in, const bale_attributes *group) {
    json_object *levels =
        bale_json_get(item_of(bale_ome_attribute(in, group, "multiscales"), 0), "datasets");
    return bale_json_text(item_of(levels, 0), "path") ? levels : NULL;
}

/* Before version 0.4 an axis was only its name, and before 0.3 there were always five. */
static bool read_dims(bale_named *data, json_object *axes) {
    static const char *const usual[] = {"t", "c", "z", "y", "x"};
    const int ndim = data->values->shape.ndim;
    bale_named read = {.values = data->values};
    if (ndim != (axes ? bale_json_length(axes) : BALE_COUNT(usual)))
        return false;
    for (int axis = 0; axis < ndim; axis++) {
        json_object *item = item_of(axes, axis);
        const char *name = !axes ? usual[axis]
                           : json_object_is_type(item, json_type_string)
                               ? json_object_get_string(item)
                               : bale_json_text(item, "name");
        if (!name || !*name || bale_find_dim(&read, name) >= 0)
            return false;
        read.dims[axis] = name;
    }
    memcpy(data->dims, read.dims, sizeof read.dims);
    return true;
}

/* Applies those of a level or of the whole image. False if one is not given in numbers. */
static bool transform(double *first, double *step, json_object *owner, int axis) {
    json_object *list = bale_json_get(owner, "coordinateTransformations");
    for (int64_t i = 0; i < bale_json_length(list); i++) {
        const char *type = bale_json_text(item_of(list, i), "type");
        bale_number number;
        if (type && strcmp(type, "identity") == 0)
            continue;
        if (!type || (strcmp(type, "scale") != 0 && strcmp(type, "translation") != 0) ||
            !bale_json_to_number(&number, item_of(bale_json_get(item_of(list, i), type), axis)))
            return false;
        const double value = bale_number_value(number);
        *step *= *type == 's' ? value : 1;
        *first = *type == 's' ? *first * value : *first + value;
    }
    return isnormal(*step) && isfinite(*first);
}

/* Coordinates that would only count the pixels are left out. */
static void put_positions(bale_builder *in, bale_labelled *array, int axis, json_object *image,
                          json_object *level) {
    const char *dim = array->data.dims[axis],
               *unit = bale_json_text(item_of(bale_json_get(image, "axes"), axis), "unit");
    double first = 0, step = 1;
    if (!transform(&first, &step, level, axis) || !transform(&first, &step, image, axis) ||
        (!unit && first == 0 && step == 1))
        return;
    bale_array *counter = bale_build_counter(in, array->data.values->shape.length[axis], 0, 1);
    bale_array *offsets = BALE_BINARY(in, multiply, bale_build_cast(in, counter, BALE_FLOAT64),
                                      bale_build_number(in, bale_float(step)));
    const char *symbol = unit ? bale_unit_symbol(unit) : NULL;
    const bale_named named = {
        dim,
        BALE_BINARY(in, add, offsets, bale_build_number(in, bale_float(first))),
        {dim},
        unit ? bale_with_text(in, NULL, "units", symbol ? symbol : unit) : NULL};
    bale_put_coordinate(in, array, &(bale_coordinate){named});
}

static void put_channels(bale_builder *in, bale_labelled *array, int axis, json_object *channels) {
    json_object *names = json_object_new_array();
    bool valid = names != NULL;
    for (int64_t i = 0; i < bale_json_length(channels); i++)
        if (bale_json_text(item_of(channels, i), "label"))
            bale_json_append(names, json_object_get(bale_json_get(item_of(channels, i), "label")),
                             &valid);
    if (BALE_STEP(in, bale_allocated(valid, in->error)))
        bale_put_texts(in, array, axis, array->data.dims[axis], names);
    json_object_put(names);
}

static void label(bale_builder *in, bale_labelled *array, bale_attributes *group,
                  json_object *image, json_object *level) {
    static const char *const own[] = {"ome", "multiscales", "omero", BALE_IMAGE_LABEL, NULL};
    json_object *axes = bale_json_get(image, "axes"),
                *regions = bale_ome_attribute(in, group, BALE_IMAGE_LABEL);
    const char *name = bale_json_text(image, "name");
    array->data.name = name && *name && !strchr(name, '/') ? name : NULL;
    array->global = bale_without_attributes(in, group, own);
    if (regions)
        array->data.attributes = bale_with_attribute(in, array->data.attributes, BALE_IMAGE_LABEL,
                                                     json_object_get(regions));
    if (!read_dims(&array->data, axes))
        return;
    for (int axis = 0; axis < array->data.values->shape.ndim; axis++) {
        const char *type = bale_json_text(item_of(axes, axis), "type");
        if (type ? strcmp(type, "channel") == 0 : strcmp(array->data.dims[axis], "c") == 0)
            put_channels(in, array, axis,
                         bale_json_get(bale_ome_attribute(in, group, "omero"), "channels"));
        else
            put_positions(in, array, axis, image, level);
    }
}

bool bale_label_level(bale_builder *in, bale_labelled *array, bale_attributes *group,
                      const char *path) {
    json_object *images = bale_ome_attribute(in, group, "multiscales");
    for (int64_t i = 0; i < bale_json_length(images); i++) {
        json_object *levels = bale_json_get(item_of(images, i), "datasets");
        for (int64_t j = 0; j < bale_json_length(levels); j++) {
            const char *own = bale_json_text(item_of(levels, j), "path");
            if (own && strcmp(own, path) == 0) {
                label(in, array, group, item_of(images, i), item_of(levels, j));
                return true;
            }
        }
    }
    return false;
}
