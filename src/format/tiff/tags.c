#include "format/tiff/stack.h"

#include "base/memory.h"
#include "base/shape.h"
#include "base/text.h"

#include <stdlib.h>

enum { MODEL_TYPE_KEY = 1024, GEOGRAPHIC_KEY = 2048, PROJECTED_KEY = 3072, USER_DEFINED = 32767 };
enum { GEO_KEYS = 34735, NO_DATA = 42113 };

static const struct {
    uint32_t tag;
    const char *name;
} tags[] = {{TIFFTAG_IMAGEDESCRIPTION, "ImageDescription"},
            {33550, "ModelPixelScale"},
            {33922, "ModelTiepoint"},
            {34264, "ModelTransformation"},
            {GEO_KEYS, "GeoKeyDirectory"},
            {34736, "GeoDoubleParams"},
            {34737, "GeoAsciiParams"},
            {42112, "GDAL_METADATA"},
            {NO_DATA, "nodata"}};

/* How libtiff hands a tag over depends on whether something in the process has described it. */
static const void *get_tag(TIFFDataType *type, uint32_t *count, TIFF *tiff, uint32_t tag) {
    const TIFFField *field = bale_tiff.TIFFFindField(tiff, tag, TIFF_ANY);
    void *data = NULL;
    uint16_t short_count = 0;
    *count = UINT32_MAX;
    *type = field ? bale_tiff.TIFFFieldDataType(field) : TIFF_NOTYPE;
    if (*type != TIFF_ASCII && *type != TIFF_SHORT && *type != TIFF_DOUBLE)
        return NULL;
    if (!bale_tiff.TIFFFieldPassCount(field))
        return *type == TIFF_ASCII && bale_tiff.TIFFGetField(tiff, tag, &data) ? data : NULL;
    if (bale_tiff.TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        return bale_tiff.TIFFGetField(tiff, tag, count, &data) ? data : NULL;
    const bool found = bale_tiff.TIFFGetField(tiff, tag, &short_count, &data);
    *count = short_count;
    return found ? data : NULL;
}

/* The number in the text; or the text, if it is none. */
static json_object *no_data_of(json_object *text) {
    const char *start = text ? json_object_get_string(text) : "", *end;
    const double real = bale_parse_double(start, &end);
    if (end == start || end[strspn(end, " ")])
        return text;
    const char *digits = start + strspn(start, " -");
    const bool whole =
        digits + strspn(digits, "0123456789") == end && real > -0x1p63 && real <= 0x1p64;
    json_object *number = bale_json_number(!whole     ? bale_float(real)
                                           : real < 0 ? bale_int(strtoll(start, NULL, 10))
                                                      : bale_uint(strtoull(start, NULL, 10)));
    json_object_put(text);
    return number;
}

/* After a header, each key is four numbers: its id, where its value is, a count, and the value. A
 * projected system also names the geographic one that it starts from. */
static int epsg_of(const uint16_t *keys, uint32_t count) {
    enum { GEOGRAPHIC_MODEL = 2 };
    int model = 0, geographic = 0, projected = 0;
    for (uint32_t at = 4; at + 4 <= count; at += 4) {
        const int value = keys[at + 1] ? 0 : keys[at + 3];
        model = keys[at] == MODEL_TYPE_KEY ? value : model;
        geographic = keys[at] == GEOGRAPHIC_KEY ? value : geographic;
        projected = keys[at] == PROJECTED_KEY ? value : projected;
    }
    const int code = model == GEOGRAPHIC_MODEL ? geographic : projected;
    return code < USER_DEFINED ? code : 0;
}

bale_status bale_tiff_tags(json_object **attributes, TIFF *tiff, bale_error *error) {
    bool valid = (*attributes = json_object_new_object()) != NULL;
    for (int i = 0; valid && i < BALE_COUNT(tags); i++) {
        TIFFDataType type;
        uint32_t count;
        const void *data = get_tag(&type, &count, tiff, tags[i].tag);
        if (!data)
            continue;
        json_object *value =
            type == TIFF_ASCII ? bale_json_string(data, count) : json_object_new_array();
        for (uint32_t k = 0; valid && type != TIFF_ASCII && k < count; k++)
            bale_json_append(value,
                             type == TIFF_SHORT ? json_object_new_int(((const uint16_t *)data)[k])
                                                : json_object_new_double(((const double *)data)[k]),
                             &valid);
        bale_json_set(*attributes, tags[i].name,
                      tags[i].tag == NO_DATA && type == TIFF_ASCII ? no_data_of(value) : value,
                      &valid);
        const int epsg = tags[i].tag == GEO_KEYS && type == TIFF_SHORT ? epsg_of(data, count) : 0;
        if (epsg)
            bale_json_set(*attributes, "epsg", json_object_new_int(epsg), &valid);
    }
    return bale_allocated(valid, error);
}

static int64_t imagej_count(const char *description, const char *key) {
    const char *found = strstr(description, key);
    return found ? bale_max(strtoll(found + strlen(key), NULL, 10), 1) : 1;
}

/* tifffile's is JSON with the whole shape. False unless that ends in the page's. */
static bool take_shape(bale_extents *axes, const char *description, const bale_extents *page) {
    json_object *facts;
    bale_json_parse(&facts, description, strlen(description), 32, BALE_ERROR_VALUE, NULL);
    bool valid = bale_json_extents(axes, bale_json_get(facts, "shape")) && axes->ndim >= page->ndim;
    json_object_put(facts);
    for (int axis = page->ndim - 1; valid && axis >= 0; axis--)
        valid = axes->length[--axes->ndim] == page->length[axis];
    return valid;
}

bale_extents bale_tiff_page_axes(const char *description, int64_t pages, const bale_extents *page) {
    static const char *const keys[] = {"\nframes=", "\nslices=", "\nchannels="};
    bale_extents axes = {0};
    int64_t claimed = 0;
    if (description && strncmp(description, "ImageJ=", 7) == 0) {
        claimed = imagej_count(description, "\nimages=");
        for (int i = 0; i < BALE_COUNT(keys); i++)
            if (imagej_count(description, keys[i]) > 1)
                axes.length[axes.ndim++] = imagej_count(description, keys[i]);
        if (bale_volume(axes.ndim, axes.length) != claimed)
            axes = (bale_extents){claimed > 1, {claimed}};
    } else if (description && *description == '{' && take_shape(&axes, description, page)) {
        claimed = bale_volume(axes.ndim, axes.length);
    }
    return claimed >= pages ? axes : (bale_extents){pages > 1, {pages}};
}
