/* The attributes that place an image hold for all of it, as it is stored. As coordinates they stay
 * true when it is cut, so they are taken from the attributes. */
#include "label/projection.h"

#include "base/unicode.h"
#include "convention/crs.h"
#include "convention/geokeys.h"
#include "label/transform.h"
#include "ops/barrier.h"

#include <math.h>

static void drop(bale_builder *in, bale_labelled *array, const char *name) {
    if (bale_attributes_find(array->data.attributes, name))
        array->data.attributes = bale_with_attribute(in, array->data.attributes, name, NULL);
}

static int find_either(const bale_labelled *array, const char *dim, const char *other) {
    const int axis = bale_find_dim(&array->data, dim);
    return axis < 0 ? bale_find_dim(&array->data, other) : axis;
}

static bool is_geographic(bale_builder *in, const bale_attributes *attributes) {
    json_object *system = NULL;
    if (!BALE_STEP(in, bale_attributes_to_object(&system, in->context, attributes, in->error)))
        return false;
    const char *text = bale_crs_text(system), *name = bale_json_text(system, "grid_mapping_name");
    const bool found = name   ? strcmp(name, "latitude_longitude") == 0
                       : text ? strstr(text, "GEOG") && !strstr(text, "PROJC") &&
                                    !strstr(text, "DERIVINGCONVERSION")
                              : bale_geo_key(system, BALE_GEO_MODEL) == BALE_GEO_IS_GEOGRAPHIC;
    json_object_put(system);
    return found;
}

static bool put_centres(bale_builder *in, bale_labelled *array, const bale_attributes *projection) {
    const int row_axis = find_either(array, "y", "Y"), column_axis = find_either(array, "x", "X");
    double t[6];
    if (row_axis < 0 || column_axis < 0 || bale_index_of(array, row_axis) ||
        bale_index_of(array, column_axis) || !bale_read_transform(t, in, projection))
        return false;
    bale_put_centres(in, array, row_axis, column_axis, t, is_geographic(in, projection));
    return true;
}

bool bale_put_texts(bale_builder *in, bale_labelled *array, int axis, const char *name,
                    json_object *list) {
    const int64_t count = array->data.values->shape.length[axis];
    const bale_dtype *dtype;
    int width = 1;
    if (!list || bale_json_length(list) != count)
        return false;
    for (size_t i = 0; i < (size_t)count; i++)
        width =
            (int)bale_max(width, json_object_get_string_len(json_object_array_get_idx(list, i)));
    uint8_t *items = bale_build_memory(in, count, 4 * (size_t)width);
    if (!BALE_STEP(in, bale_parse_dtype(&dtype, bale_build_format(in, "U%d", width), in->error)))
        return false;
    for (int64_t i = 0; i < count; i++) {
        json_object *item = json_object_array_get_idx(list, (size_t)i);
        const bale_string text = {(const uint8_t *)json_object_get_string(item),
                                  (size_t)json_object_get_string_len(item)};
        if (text.size && bale_recode(&(size_t){0}, items + i * dtype->size, (size_t)dtype->size,
                                     BALE_UTF32, text, BALE_UTF8, i, NULL) != BALE_OK)
            return false;
    }
    bale_put_coordinate(
        in, array,
        &(bale_coordinate){
            {name, bale_build_list(in, dtype, items, count), {array->data.dims[axis]}}});
    return true;
}

static void move_texts(bale_builder *in, bale_labelled *array, int axis, const char *name,
                       const char *attribute) {
    if (bale_put_texts(in, array, axis, name,
                       bale_attribute_value(in, array->data.attributes, attribute)))
        drop(in, array, attribute);
}

/* They count from 1, as in GDAL. */
static void put_bands(bale_builder *in, bale_labelled *array) {
    const int axis = bale_find_dim(&array->data, "band");
    if (axis < 0)
        return;
    const int64_t count = array->data.values->shape.length[axis];
    bale_array *numbers = BALE_WITH(in, add, bale_build_counter(in, count, 0, 1), 1);
    bale_put_coordinate(in, array, &(bale_coordinate){{"band", numbers, {"band"}}});
    move_texts(in, array, axis, "band_name", "band_names");
    move_texts(in, array, axis, "band_unit", "band_units");
}

static void drop_place(bale_builder *in, bale_labelled *array) {
    static const char *const names[] = {
        BALE_TRANSFORM,        "epsg",         "crs_wkt",        BALE_GEO_KEYS,
        BALE_GEO_DOUBLES,      BALE_GEO_TEXTS, "ModelTiepoint",  "ModelPixelScale",
        "ModelTransformation", "PAMDataset",   "RPCCoefficient", NULL};
    array->data.attributes = bale_without_attributes(in, array->data.attributes, names);
}

static void place(bale_builder *in, bale_labelled *array, const double t[6]) {
    static const char *const moved[] = {"crs_wkt", BALE_GEO_KEYS, BALE_GEO_DOUBLES, BALE_GEO_TEXTS};
    bale_labelled result = *array;
    bale_named projection = {"spatial_ref",
                             bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(0))};
    for (int i = 0; i < BALE_COUNT(moved); i++) {
        json_object *value = bale_attribute_value(in, array->data.attributes, moved[i]);
        if (value)
            projection.attributes =
                bale_with_attribute(in, projection.attributes, moved[i], json_object_get(value));
    }
    drop_place(in, &result);
    projection.attributes = bale_with_transform(in, projection.attributes, t);
    put_bands(in, &result);
    if (!put_centres(in, &result, projection.attributes))
        return;
    bale_put_coordinate(in, &result, &(bale_coordinate){projection});
    *array = result;
}

/* OME's units are micrometres and seconds unless it says so, and Zeiss's are metres. */
static void calibrate(bale_builder *in, bale_labelled *array, int axis, char dim) {
    const char *name = bale_step_attribute(dim), *of_unit = bale_build_format(in, "%sUnit", name),
               *unit = bale_text_attribute(in, array->data.attributes, of_unit);
    double step = 0, factor = 1;
    if (!bale_attributes_find(array->data.attributes, name)) {
        name = bale_build_format(in, "VoxelSize%c", dim);
        factor = 1e6;
    }
    bale_json_doubles(&step, 1, bale_attribute_value(in, array->data.attributes, name), 0);
    if (!isnormal(step) || step < 0)
        return;
    drop(in, array, name);
    drop(in, array, of_unit);
    if (bale_index_of(array, axis))
        return;
    bale_array *counter = bale_build_counter(in, array->data.values->shape.length[axis], 0, 1);
    const bale_named named = {
        array->data.dims[axis],
        BALE_BINARY(in, multiply, bale_build_cast(in, counter, BALE_FLOAT64),
                    bale_build_number(in, bale_float(step * factor))),
        {array->data.dims[axis]},
        bale_with_text(in, NULL, "units", unit ? unit : (dim == 'T' ? "s" : "µm"))};
    bale_put_coordinate(in, array, &(bale_coordinate){named});
}

/* A single channel has no axis. */
static void name_channel(bale_builder *in, bale_labelled *array, json_object *names) {
    bale_labelled one = {{.values = bale_build_counter(in, 1, 0, 1), .dims = {"C"}}};
    if (!bale_build_ok(in) || !bale_put_texts(in, &one, 0, "C", names) || !one.count)
        return;
    bale_put_coordinate(
        in, array,
        &(bale_coordinate){{"C", bale_build_squeeze(in, one.coordinates->named.values, 1)}});
    drop(in, array, BALE_CHANNEL_NAMES);
}

static void label_stack(bale_builder *in, bale_labelled *array) {
    static const char *const signs[] = {"PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ",
                                        "VoxelSizeX", "TimeIncrement"};
    bool calibrated = false;
    for (int i = 0; i < BALE_COUNT(signs); i++)
        calibrated |= bale_attributes_find(array->data.attributes, signs[i]) != NULL;
    for (const char *dim = "TZYX"; calibrated && *dim; dim++) {
        const int axis = bale_find_dim(&array->data, (char[]){*dim, 0});
        if (axis >= 0)
            calibrate(in, array, axis, *dim);
    }
    const int channels = bale_find_dim(&array->data, "C");
    if (channels >= 0 && !bale_index_of(array, channels))
        move_texts(in, array, channels, "C", BALE_CHANNEL_NAMES);
    else if (channels >= 0)
        drop(in, array, BALE_CHANNEL_NAMES);
    else if (bale_attributes_find(array->data.attributes, BALE_CHANNEL_NAMES) &&
             !bale_find_coordinate(array, "C"))
        name_channel(in, array,
                     bale_attribute_value(in, array->data.attributes, BALE_CHANNEL_NAMES));
}

bale_labelled bale_labelled_from_image(bale_builder *in, const bale_labelled *array) {
    bale_labelled result = *array;
    const bale_attributes *attributes = array->data.attributes;
    double t[6];
    if (!bale_build_ok(in))
        return result;
    const bale_coordinate *projection = NULL;
    for (int i = 0; !projection && i < array->count; i++)
        if (bale_is_projection_coordinate(in, &array->coordinates[i].named))
            projection = &array->coordinates[i];
    if (projection) { /* a CF file may have a transform in the place of coordinates */
        if (!bale_plane_of(in, array).x)
            put_centres(in, &result, projection->named.attributes);
        if (bale_attributes_find(attributes, BALE_TRANSFORM)) { /* it is the copy of an image */
            drop_place(in, &result);
            drop(in, &result, "band_names");
            drop(in, &result, "band_units");
        }
    } else if (bale_read_transform(t, in, attributes)) {
        place(in, &result, t);
    } else {
        label_stack(in, &result);
    }
    return result;
}
