/* What GDAL notes about a page, in its tags and in the XML of a sidecar. */
#ifndef BALE_FORMAT_TIFF_GDAL_H
#define BALE_FORMAT_TIFF_GDAL_H

#include "base/json.h"

typedef struct bale_tiff_band {
    bool has_nodata;
    bale_number nodata;
    double scale, offset;
} bale_tiff_band;

typedef struct bale_tiff_notes {
    bale_tiff_band *bands; /* the caller's */
    int count;
    bool jointly; /* a pixel is missing only if all its bands have their `nodata` */
    /* Optional, and filled with "descriptions" and "units" as lists by band, and a sidecar's "SRS"
     * and "GeoTransform" as text. */
    json_object *facts;
} bale_tiff_notes;

/* `nodata` and `metadata` are the page's tags. They and `auxiliary` may be null. */
bale_status bale_tiff_read_notes(bale_tiff_notes *notes, bale_context *context, json_object *nodata,
                                 json_object *metadata, const char *auxiliary, bale_error *error);

/* place.c: adds "epsg", "crs_wkt" and "GeoTransform" to the first page's tags, and takes away those
 * that a sidecar overrides. `facts` are those of its notes, and `world` may be null. */
bale_status bale_tiff_add_place(json_object *attributes, json_object *facts, const char *world,
                                bale_error *error);

#endif
