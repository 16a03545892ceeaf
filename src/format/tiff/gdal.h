/* What GDAL notes about a page, in its tags and in the XML of a sidecar. */
#ifndef BALE_FORMAT_TIFF_GDAL_H
#define BALE_FORMAT_TIFF_GDAL_H

#include "format/tiff/stack.h"

typedef struct bale_tiff_band {
    bool has_nodata;
    bale_number nodata;
    double scale, offset;
} bale_tiff_band;

typedef struct bale_tiff_notes {
    bale_tiff_band *bands; /* the caller's */
    int count;
    bool jointly; /* a pixel is missing only if all its bands have their `nodata` */
    /* Optional, and filled with "descriptions" and "units" as lists by band, the "items" about the
     * whole image, and a sidecar's "SRS" and "GeoTransform" as text. */
    json_object *facts;
} bale_tiff_notes;

/* `nodata` and `metadata` are the page's tags. They and `auxiliary` may be null. */
bale_status bale_tiff_read_notes(bale_tiff_notes *notes, bale_context *context, json_object *nodata,
                                 json_object *metadata, const char *auxiliary, bale_error *error);

/* Whether an attribute of that name is kept as an item of GDAL's metadata. Tags are not, nor are
 * those that say what the numbers mean or where they lie. */
bool bale_tiff_is_item(const char *name);

/* The number, list or object that the text of an item spells in JSON; or else that text. */
json_object *bale_tiff_item_value(const char *text);

/* place.c: adds "epsg", "crs_wkt" and "GeoTransform" to the first page's tags, and takes away those
 * that a sidecar overrides. `facts` are those of its notes, and `world` may be null. */
bale_status bale_tiff_add_place(json_object *attributes, json_object *facts, const char *world,
                                bale_error *error);

/* Names the axes of a map, unless they have names or its pages lie in different places. */
bale_status bale_tiff_name_map_axes(json_object *attributes, const bale_tiff_stack *stack,
                                    bale_error *error);

#endif
