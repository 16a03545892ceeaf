/* GeoTIFF's keys, in the attributes that hold its three tags. After a header, each key is four
 * numbers: its id, the tag that has its value or else 0, a count, and the value or its place.
 *
 *     GeoKeyDirectory [1, 1, 0, 2,  1024, 0, 1, 1,  3072, 0, 1, 32621]     projected, EPSG:32621 */
#ifndef BALE_CONVENTION_GEOKEYS_H
#define BALE_CONVENTION_GEOKEYS_H

#include "base/json.h"

#define BALE_GEO_KEYS "GeoKeyDirectory"
#define BALE_GEO_DOUBLES "GeoDoubleParams"
#define BALE_GEO_TEXTS "GeoAsciiParams"

/* clang-format off */
enum {
    BALE_GEO_MODEL = 1024, BALE_GEO_RASTER, BALE_GEO_CITATION,

    BALE_GEO_GEOGRAPHIC = 2048, BALE_GEO_GEOGRAPHIC_CITATION, BALE_GEO_DATUM, BALE_GEO_MERIDIAN,
    BALE_GEO_ANGULAR_UNIT = 2054, BALE_GEO_ELLIPSOID = 2056, BALE_GEO_SEMI_MAJOR,
    BALE_GEO_SEMI_MINOR, BALE_GEO_INVERSE_FLATTENING, BALE_GEO_MERIDIAN_LONGITUDE = 2061,
    BALE_GEO_TO_WGS84,

    BALE_GEO_PROJECTED = 3072, BALE_GEO_PROJECTED_CITATION, BALE_GEO_CONVERSION, BALE_GEO_METHOD,
    BALE_GEO_UNIT, BALE_GEO_UNIT_SIZE,

    BALE_GEO_VERTICAL = 4096
};

/* Values of keys. */
enum {
    BALE_GEO_IS_PROJECTED = 1, BALE_GEO_IS_GEOGRAPHIC = 2,
    BALE_GEO_IS_AREA = 1, BALE_GEO_IS_POINT = 2,
    BALE_GEO_WGS84 = 4326, BALE_GEO_METRE = 9001, BALE_GEO_DEGREE = 9102,
    BALE_GEO_USER_DEFINED = 32767
};
/* clang-format on */

/* What starts a citation that has the whole system as WKT. */
#define BALE_GEO_WKT_MARK "ESRI PE String = "

/* 0 if there is no such key. The second also gives that for "user-defined". */
int bale_geo_key(json_object *attributes, int key);
int bale_geo_code(json_object *attributes, int key);

/* The EPSG code of the whole system, or 0. */
int bale_geo_epsg(json_object *attributes);

/* Gives how many it has set, of at most `most`. */
int bale_geo_doubles(double *values, int most, json_object *attributes, int key);

/* Empty if there is none, and cut if it is too long. */
void bale_geo_text(char *text, size_t capacity, json_object *attributes, int key);

/* These add a key, or replace its value. They clear `*valid` if memory runs out. */
void bale_geo_put(json_object *attributes, int key, int value, bool *valid);
void bale_geo_put_doubles(json_object *attributes, int key, const double *values, int count,
                          bool *valid);
void bale_geo_put_text(json_object *attributes, int key, const char *text, bool *valid);

#endif
