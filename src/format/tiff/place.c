/* Where an image lies on Earth. As in GDAL, a sidecar's XML comes first, then the tags, and then a
 * world file. The six numbers of "GeoTransform" give the outer corner of the pixel (row, column):
 *
 *     x = t[0] + column * t[1] + row * t[2],  y = t[3] + column * t[4] + row * t[5] */
#include "format/tiff/gdal.h"

#include "base/memory.h"
#include "base/text.h"
#include "convention/geokeys.h"
#include "convention/image.h"
#include "format/tiff/tags.h"

#include <bale/group.h>

static double item_of(json_object *list, size_t index) {
    return json_object_get_double(json_object_array_get_idx(list, index));
}

static bool is_point(json_object *attributes) {
    return bale_geo_key(attributes, BALE_GEO_RASTER) == BALE_GEO_IS_POINT;
}

static void from_centre_to_corner(double t[6]) {
    t[0] -= (t[1] + t[2]) / 2;
    t[3] -= (t[4] + t[5]) / 2;
}

static bool from_tags(double t[6], json_object *attributes) {
    json_object *scale = bale_json_get(attributes, "ModelPixelScale"),
                *tie = bale_json_get(attributes, "ModelTiepoint"),
                *matrix = bale_json_get(attributes, "ModelTransformation");
    if (bale_json_length(scale) >= 2 && bale_json_length(tie) >= 6 && item_of(scale, 0) != 0) {
        t[1] = item_of(scale, 0);
        t[5] = -item_of(scale, 1);
        t[2] = t[4] = 0;
        t[0] = item_of(tie, 3) - item_of(tie, 0) * t[1];
        t[3] = item_of(tie, 4) - item_of(tie, 1) * t[5];
    } else if (bale_json_length(matrix) == 16) {
        for (int i = 0; i < 6; i++)
            t[i] = item_of(matrix, (size_t[]){3, 0, 1, 7, 4, 5}[i]);
    } else {
        return false;
    }
    if (is_point(attributes))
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
    if (overridden || from_tags(t, attributes) || from_world(t, world))
        bale_json_set(attributes, BALE_TRANSFORM, bale_json_list_of_doubles(t, 6), &valid);
    if (is_point(attributes))
        bale_json_set(attributes, "AREA_OR_POINT", json_object_new_string("Point"), &valid);
    json_object *system = bale_json_get(facts, "SRS");
    if (system) {
        drop(attributes, "GeoKeyDirectory\0GeoDoubleParams\0GeoAsciiParams\0");
        bale_json_set(attributes, "crs_wkt", json_object_get(system), &valid);
    }
    if (bale_geo_epsg(attributes))
        bale_json_set(attributes, "epsg", json_object_new_int(bale_geo_epsg(attributes)), &valid);
    return bale_allocated(valid, error);
}

static bool lie_in_one_place(json_object *attributes, const bale_tiff_stack *stack) {
    static const char *const tags[] = {"ModelPixelScale", "ModelTiepoint", "ModelTransformation",
                                       BALE_GEO_KEYS, BALE_GEO_DOUBLES};
    for (int64_t page = 1; page < stack->count; page++)
        for (int i = 0; i < BALE_COUNT(tags); i++) {
            json_object *own = bale_tiff_page_tag(attributes, page, tags[i]);
            if (own && !json_object_equal(own, bale_json_get(attributes, tags[i])))
                return false;
        }
    return true;
}

bale_status bale_tiff_name_map_axes(json_object *attributes, const bale_tiff_stack *stack,
                                    bale_error *error) {
    if (!bale_json_get(attributes, BALE_TRANSFORM) ||
        bale_json_get(attributes, BALE_DIMENSION_NAMES) || stack->axes.lengths.ndim > 1 ||
        !lie_in_one_place(attributes, stack))
        return BALE_OK;
    const bale_tiff_page *page = &stack->page;
    const bool bands = page->samples > 1, planes = page->planar == PLANARCONFIG_SEPARATE;
    const char *const names[] = {stack->axes.lengths.ndim ? "page" : NULL,
                                 bands && planes ? "band" : NULL,
                                 page->depth > 1 ? "z" : NULL,
                                 "y",
                                 "x",
                                 bands && !planes ? "band" : NULL};
    bool valid = true;
    json_object *list =
        bale_json_set(attributes, BALE_DIMENSION_NAMES, json_object_new_array(), &valid);
    for (int i = 0; i < BALE_COUNT(names); i++)
        if (names[i])
            bale_json_append(list, json_object_new_string(names[i]), &valid);
    return bale_allocated(valid, error);
}
