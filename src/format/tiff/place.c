/* Where an image lies on Earth. As in GDAL, a sidecar's XML comes first, then the tags, and then a
 * world file. The six numbers of "GeoTransform" give the outer corner of the pixel (row, column):
 *
 *     x = t[0] + column * t[1] + row * t[2],  y = t[3] + column * t[4] + row * t[5] */
#include "format/tiff/gdal.h"

#include "base/memory.h"
#include "base/text.h"

enum { MODEL_KEY = 1024, RASTER_KEY = 1025, GEOGRAPHIC_KEY = 2048, PROJECTED_KEY = 3072 };
enum { GEOGRAPHIC_MODEL = 2, PIXEL_IS_POINT = 2, USER_DEFINED = 32767 };

static size_t length_of(json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static double item_of(json_object *list, size_t index) {
    return json_object_get_double(json_object_array_get_idx(list, index));
}

/* After a header, each key is four numbers: its id, where its value is, a count, and the value. */
static int geo_key(json_object *attributes, int key) {
    json_object *keys = bale_json_get(attributes, "GeoKeyDirectory");
    for (size_t at = 4; at + 4 <= length_of(keys); at += 4)
        if (item_of(keys, at) == key && item_of(keys, at + 1) == 0)
            return json_object_get_int(json_object_array_get_idx(keys, at + 3));
    return 0;
}

static void from_centre_to_corner(double t[6]) {
    t[0] -= (t[1] + t[2]) / 2;
    t[3] -= (t[4] + t[5]) / 2;
}

static bool from_tags(double t[6], json_object *attributes) {
    json_object *scale = bale_json_get(attributes, "ModelPixelScale"),
                *tie = bale_json_get(attributes, "ModelTiepoint"),
                *matrix = bale_json_get(attributes, "ModelTransformation");
    if (length_of(scale) >= 2 && length_of(tie) >= 6 && item_of(scale, 0) != 0) {
        t[1] = item_of(scale, 0);
        t[5] = -item_of(scale, 1);
        t[2] = t[4] = 0;
        t[0] = item_of(tie, 3) - item_of(tie, 0) * t[1];
        t[3] = item_of(tie, 4) - item_of(tie, 1) * t[5];
    } else if (length_of(matrix) == 16) {
        for (int i = 0; i < 6; i++)
            t[i] = item_of(matrix, (size_t[]){3, 0, 1, 7, 4, 5}[i]);
    } else {
        return false;
    }
    if (geo_key(attributes, RASTER_KEY) == PIXEL_IS_POINT)
        from_centre_to_corner(t);
    return true;
}

/* `order` has the place in `t` of each number of the text, which may be null. */
static bool from_text(double t[6], const char *text, const int order[6]) {
    for (int i = 0; text && i < 6; i++) {
        const char *start = text + strspn(text, "\xef\xbb\xbf, \t\r\n");
        t[order[i]] = bale_parse_double(start, &text);
        if (text == start)
            return false;
    }
    return text;
}

/* A world file has a number on each line, and perhaps decimal commas. */
static bool from_world(double t[6], const char *world) {
    char text[1024] = "";
    bale_text_append(text, sizeof text, "%s", world ? world : "");
    for (char *comma = text; (comma = strchr(comma, ','));)
        *comma = '.';
    if (!from_text(t, text, (int[]){1, 4, 2, 5, 0, 3}))
        return false;
    from_centre_to_corner(t);
    return true;
}

static void drop(json_object *attributes, const char *names) {
    for (; *names; names += strlen(names) + 1)
        json_object_object_del(attributes, names);
}

bale_status bale_tiff_add_place(json_object *attributes, json_object *facts, const char *world,
                                bale_error *error) {
    double t[6] = {0};
    bool valid = true;
    const bool overridden =
        from_text(t, bale_json_text(facts, "GeoTransform"), (int[]){0, 1, 2, 3, 4, 5});
    if (overridden)
        drop(attributes, "ModelPixelScale\0ModelTiepoint\0ModelTransformation\0");
    if (overridden || from_tags(t, attributes) || from_world(t, world)) {
        json_object *list =
            bale_json_set(attributes, "GeoTransform", json_object_new_array(), &valid);
        for (int i = 0; i < 6; i++)
            bale_json_append(list, bale_json_number(bale_float(t[i])), &valid);
    }
    json_object *system = bale_json_get(facts, "SRS");
    if (system) {
        drop(attributes, "GeoKeyDirectory\0GeoDoubleParams\0GeoAsciiParams\0");
        bale_json_set(attributes, "crs_wkt", json_object_get(system), &valid);
    }
    /* A projected system also names the geographic one that it starts from. */
    const int epsg =
        geo_key(attributes, geo_key(attributes, MODEL_KEY) == GEOGRAPHIC_MODEL ? GEOGRAPHIC_KEY
                                                                               : PROJECTED_KEY);
    if (epsg && epsg < USER_DEFINED)
        bale_json_set(attributes, "epsg", json_object_new_int(epsg), &valid);
    return bale_allocated(valid, error);
}
