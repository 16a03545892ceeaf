/* A coordinate reference system taken apart. GeoTIFF's user-defined keys and CF's parameters both
 * list these parts, each under its own names, and PROJ puts them together:
 *
 *     keys <-> parts <-> PROJ's object <-> WKT, and EPSG's register
 *       CF <-^ */
#ifndef BALE_CONVENTION_CRS_PARTS_H
#define BALE_CONVENTION_CRS_PARTS_H

#include "base/json.h"
#include "convention/crs/session.h"

/* The parameters of projections. The letters stand for them in a method's `definition`. */
#define BALE_CRS_LETTERS "LB12KXYAG"
typedef enum bale_crs_parameter {
    BALE_CRS_LONGITUDE,
    BALE_CRS_LATITUDE,
    BALE_CRS_PARALLEL,
    BALE_CRS_SECOND_PARALLEL,
    BALE_CRS_SCALE,
    BALE_CRS_EASTING,
    BALE_CRS_NORTHING,
    BALE_CRS_AZIMUTH,
    BALE_CRS_SKEW,
    BALE_CRS_PARAMETERS
} bale_crs_parameter;

/* What PROJ, GeoTIFF and CF call one method of projection. */
typedef struct bale_crs_method {
    const char *name;       /* in WKT 2 */
    const char *definition; /* a PROJ string, in which "$L" is the longitude and so on */
    int code;               /* GeoTIFF's */
    uint16_t keys[BALE_CRS_PARAMETERS];
    const char *cf_name, *cf_longitude, *cf_scale; /* null if CF lacks it; the last two as usual */
} bale_crs_method;

/* Up to one without a name. Of two with one code or CF name, the first has a standard parallel. */
extern const bale_crs_method bale_crs_methods[];

bool bale_crs_takes(const bale_crs_method *method, bale_crs_parameter parameter);

enum { BALE_CRS_NAME = 120, BALE_CRS_SHIFTS = 7 };

/* Angles are in degrees, and lengths in metres. */
typedef struct bale_crs_parts {
    char name[BALE_CRS_NAME], geographic_name[BALE_CRS_NAME], datum_name[BALE_CRS_NAME],
        ellipsoid_name[BALE_CRS_NAME], meridian_name[BALE_CRS_NAME];
    /* EPSG's, or 0. Each takes the place of the parts below that it covers. */
    int code, conversion_code, geographic_code, datum_code, ellipsoid_code, meridian_code;
    int vertical_code;
    double semi_major, inverse_flattening, meridian;
    double to_wgs84[BALE_CRS_SHIFTS];
    bool shifted; /* it has those */
    bool projected;
    const bale_crs_method *method;
    double parameters[BALE_CRS_PARAMETERS];
    double unit; /* of projected axes; 0 for that of `code`, or the metre */
    int unit_code;
} bale_crs_parts;

/* parts.c */

/* Null if the parts make no system. */
PJ *bale_crs_compose(bale_proj_session *session, const bale_crs_parts *parts);

/* False if the parts cannot say all of it. They then still have the name, the unit and the Earth.
 */
bool bale_crs_take_apart(bale_crs_parts *parts, bale_proj_session *session, PJ *system);

/* Without heights, and without a shift to WGS 84. */
PJ *bale_crs_horizontal(bale_proj_session *session, PJ *system);

/* keys.c and cf.c: a system is null if they do not make one. */

PJ *bale_crs_of_keys(bale_proj_session *session, json_object *attributes);
bool bale_crs_put_keys(json_object *target, bale_proj_session *session, PJ *system, bool *valid);

PJ *bale_crs_of_cf(bale_proj_session *session, json_object *attributes);
void bale_crs_put_cf(json_object *target, bale_proj_session *session, PJ *system, bool *valid);

#endif
