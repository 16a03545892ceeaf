/* Coordinate reference systems, and their spellings in a JSON object of attributes:
 *
 *     WKT             `crs_wkt` or `spatial_ref`, in version 1 or 2; or "EPSG:32621" there, or in
 *                     `epsg_code`
 *     GeoTIFF's keys  convention/geokeys.h
 *     CF              `grid_mapping_name` and its parameters
 *
 * The first that is there counts. PROJ translates between them, and is loaded only for that. */
#ifndef BALE_CONVENTION_CRS_H
#define BALE_CONVENTION_CRS_H

#include "base/json.h"

/* The attributes that start a spelling, up to a null. */
extern const char *const bale_crs_names[];

bool bale_crs_is_given(json_object *attributes);

/* Null if it is not spelled so. */
const char *bale_crs_text(json_object *attributes);

typedef struct bale_crs_facts {
    bool known;  /* PROJ understands it. If not, nothing else is set or added */
    double unit; /* of the axes, in metres; 0 for angles */
    char title[120];
} bale_crs_facts;

typedef enum bale_crs_spelling {
    BALE_CRS_AS_NOTHING,
    BALE_CRS_AS_CF, /* with WKT, and without parameters where CF has none for it */
    BALE_CRS_AS_GEOKEYS
} bale_crs_spelling;

/* Adds a spelling to `target`. */
bale_status bale_crs_translate(bale_crs_facts *facts, json_object *target,
                               bale_crs_spelling spelling, json_object *attributes,
                               bale_error *error);

/* Whether the same coordinates are the same places. Names and the order of axes do not matter, and
 * a datum without a name is any with its ellipsoid. */
bale_status bale_crs_same(bool *same, json_object *a, json_object *b, bale_error *error);

#endif
