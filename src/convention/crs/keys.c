/* Between GeoTIFF's keys and the parts of a system, as GDAL reads and writes them. What the keys
 * cannot say goes into a citation, as WKT. */
#include "convention/crs/parts.h"

#include "base/util.h"
#include "convention/geokeys.h"

#include <math.h>
#include <stdio.h>

/* GDAL reads no more of a citation. */
enum { MAX_CITATION = 2400 };

/* Writers disagree on the key of a parameter, so any of its kin will do. */
static bool find_parameter(double *value, json_object *keys, bale_crs_parameter parameter,
                           int usual) {
    static const uint16_t kin[BALE_CRS_PARAMETERS][4] = {
        {3095, 3080, 3084, 3088}, {3081, 3085, 3089}, {3078}, {3079}, {3092, 3093},
        {3082, 3086, 3090},       {3083, 3087, 3091}, {3094}, {3096}};
    bool found = usual && bale_geo_doubles(value, 1, keys, usual);
    for (int i = 0; !found && i < 4 && kin[parameter][i]; i++)
        found = bale_geo_doubles(value, 1, keys, kin[parameter][i]);
    return found;
}

/* Where two variants have one code, a scale or a pole means the second. */
static const bale_crs_method *method_of(json_object *keys) {
    const bale_crs_method *method = bale_crs_methods;
    while (method->name && method->code != bale_geo_key(keys, BALE_GEO_METHOD))
        method++;
    if (!method->name || method[1].code != method->code ||
        !bale_crs_takes(method, BALE_CRS_PARALLEL))
        return method->name ? method : NULL;
    double parallel = 90, scale = 1;
    find_parameter(&parallel, keys, BALE_CRS_PARALLEL, method->keys[BALE_CRS_PARALLEL]);
    find_parameter(&scale, keys, BALE_CRS_SCALE, 0);
    return method + (fabs(parallel) == 90 || scale != 1);
}

static void read_parameters(bale_crs_parts *parts, json_object *keys) {
    double *values = parts->parameters;
    values[BALE_CRS_SCALE] = 1;
    values[BALE_CRS_SKEW] = 90;
    for (int i = 0; i < BALE_CRS_PARAMETERS; i++)
        find_parameter(&values[i], keys, (bale_crs_parameter)i, parts->method->keys[i]);
    if (!parts->method->keys[BALE_CRS_LATITUDE])
        values[BALE_CRS_LATITUDE] = copysign(90, values[BALE_CRS_PARALLEL]);
    values[BALE_CRS_EASTING] *= parts->unit > 0 ? parts->unit : 1;
    values[BALE_CRS_NORTHING] *= parts->unit > 0 ? parts->unit : 1;
}

/* From a citation such as "GCS Name = unknown|Datum = NTF|Ellipsoid = Clarke 1880". */
static void read_name(char *name, const char *citation, const char *label) {
    const char *found = strstr(citation, label), *start = found ? found + strlen(label) : "";
    snprintf(name, BALE_CRS_NAME, "%.*s", (int)strcspn(start, "|"), start);
}

static void read_earth(bale_crs_parts *parts, json_object *keys) {
    char citation[MAX_CITATION];
    bale_geo_text(citation, sizeof citation, keys, BALE_GEO_GEOGRAPHIC_CITATION);
    read_name(parts->geographic_name, citation, strstr(citation, " = ") ? "GCS Name = " : "");
    read_name(parts->datum_name, citation, "Datum = ");
    read_name(parts->ellipsoid_name, citation, "Ellipsoid = ");
    read_name(parts->meridian_name, citation, "Primem = ");
    parts->geographic_code = bale_geo_code(keys, BALE_GEO_GEOGRAPHIC);
    parts->datum_code = bale_geo_code(keys, BALE_GEO_DATUM);
    parts->ellipsoid_code = bale_geo_code(keys, BALE_GEO_ELLIPSOID);
    parts->meridian_code = bale_geo_code(keys, BALE_GEO_MERIDIAN);
    bale_geo_doubles(&parts->meridian, 1, keys, BALE_GEO_MERIDIAN_LONGITUDE);
    bale_geo_doubles(&parts->semi_major, 1, keys, BALE_GEO_SEMI_MAJOR);
    double minor = parts->semi_major;
    bale_geo_doubles(&minor, 1, keys, BALE_GEO_SEMI_MINOR);
    if (!bale_geo_doubles(&parts->inverse_flattening, 1, keys, BALE_GEO_INVERSE_FLATTENING) &&
        minor < parts->semi_major)
        parts->inverse_flattening = parts->semi_major / (parts->semi_major - minor);
    parts->shifted = bale_geo_doubles(parts->to_wgs84, BALE_CRS_SHIFTS, keys, BALE_GEO_TO_WGS84);
}

static bool read_unit(bale_crs_parts *parts, bale_proj_session *session, json_object *keys) {
    char code[16];
    bale_geo_doubles(&parts->unit, 1, keys, BALE_GEO_UNIT_SIZE);
    snprintf(code, sizeof code, "%d", parts->unit_code = bale_geo_code(keys, BALE_GEO_UNIT));
    return !parts->unit_code || bale_proj.proj_uom_get_info_from_database(
                                    session->context, "EPSG", code, NULL, &parts->unit, NULL);
}

/* Versions of GDAL disagree on what other units apply to. */
static bool counts_degrees(json_object *keys) {
    enum { DEGREE_AS_SUPPLIED = 9122 };
    const int unit = bale_geo_key(keys, BALE_GEO_ANGULAR_UNIT);
    return !unit || unit == BALE_GEO_DEGREE || unit == DEGREE_AS_SUPPLIED;
}

PJ *bale_crs_of_keys(bale_proj_session *session, json_object *keys) {
    const int model = bale_geo_key(keys, BALE_GEO_MODEL);
    bale_crs_parts parts = {.projected = model != BALE_GEO_IS_GEOGRAPHIC,
                            .code = bale_geo_epsg(keys),
                            .conversion_code = bale_geo_code(keys, BALE_GEO_CONVERSION),
                            .vertical_code = bale_geo_code(keys, BALE_GEO_VERTICAL),
                            .method = method_of(keys)};
    char citation[MAX_CITATION];
    bale_geo_text(citation, sizeof citation, keys, BALE_GEO_PROJECTED_CITATION);
    const char *wkt = strstr(citation, BALE_GEO_WKT_MARK);
    if (wkt && !parts.code && (model == BALE_GEO_USER_DEFINED || !parts.method))
        return bale_proj_parse(session, wkt + strlen(BALE_GEO_WKT_MARK));
    if (!read_unit(&parts, session, keys) || (!parts.code && !counts_degrees(keys)))
        return NULL;
    bale_geo_text(citation, sizeof citation, keys, BALE_GEO_CITATION);
    read_name(parts.name, citation, strstr(citation, "PCS Name = ") ? "PCS Name = " : "");
    read_earth(&parts, keys);
    if (parts.method)
        read_parameters(&parts, keys);
    return bale_crs_compose(session, &parts);
}

static void put_code(json_object *keys, int key, int code, bool *valid) {
    bale_geo_put(keys, key, code ? code : BALE_GEO_USER_DEFINED, valid);
}

static void put_earth(json_object *keys, const bale_crs_parts *parts, bool *valid) {
    put_code(keys, BALE_GEO_GEOGRAPHIC, parts->geographic_code, valid);
    if (parts->geographic_code && !parts->projected)
        return;
    bale_geo_put(keys, BALE_GEO_ANGULAR_UNIT, BALE_GEO_DEGREE, valid);
    if (parts->geographic_code)
        return;
    char citation[MAX_CITATION];
    snprintf(citation, sizeof citation, "GCS Name = %s|Datum = %s|Ellipsoid = %s|Primem = %s|",
             parts->geographic_name, parts->datum_name, parts->ellipsoid_name,
             parts->meridian_name);
    bale_geo_put_text(keys, BALE_GEO_GEOGRAPHIC_CITATION, citation, valid);
    put_code(keys, BALE_GEO_DATUM, parts->datum_code, valid);
    put_code(keys, BALE_GEO_ELLIPSOID, parts->ellipsoid_code, valid);
    bale_geo_put_doubles(keys, BALE_GEO_SEMI_MAJOR, &parts->semi_major, 1, valid);
    if (parts->inverse_flattening != 0)
        bale_geo_put_doubles(keys, BALE_GEO_INVERSE_FLATTENING, &parts->inverse_flattening, 1,
                             valid);
    else
        bale_geo_put_doubles(keys, BALE_GEO_SEMI_MINOR, &parts->semi_major, 1, valid);
    bale_geo_put_doubles(keys, BALE_GEO_MERIDIAN_LONGITUDE, &parts->meridian, 1, valid);
    if (parts->shifted)
        bale_geo_put_doubles(keys, BALE_GEO_TO_WGS84, parts->to_wgs84, BALE_CRS_SHIFTS, valid);
}

static void put_projection(json_object *keys, const bale_crs_parts *parts, bool *valid) {
    bale_geo_put_text(keys, BALE_GEO_CITATION, parts->name, valid);
    put_code(keys, BALE_GEO_PROJECTED, parts->code, valid);
    put_code(keys, BALE_GEO_UNIT, parts->unit_code, valid);
    if (!parts->unit_code)
        bale_geo_put_doubles(keys, BALE_GEO_UNIT_SIZE, &parts->unit, 1, valid);
    if (parts->code)
        return;
    put_code(keys, BALE_GEO_CONVERSION, 0, valid);
    bale_geo_put(keys, BALE_GEO_METHOD, parts->method->code, valid);
    for (int i = 0; i < BALE_CRS_PARAMETERS; i++) {
        const bool is_length = i == BALE_CRS_EASTING || i == BALE_CRS_NORTHING;
        const double value = parts->parameters[i] / (is_length ? parts->unit : 1);
        if (parts->method->keys[i] && bale_crs_takes(parts->method, (bale_crs_parameter)i))
            bale_geo_put_doubles(keys, parts->method->keys[i], &value, 1, valid);
    }
}

/* ArcGIS reads only its own dialect, and GDAL any. */
static bool put_wkt(json_object *keys, bale_proj_session *session, PJ *system, bool *valid) {
    static const PJ_WKT_TYPE dialects[] = {PJ_WKT1_ESRI, PJ_WKT1_GDAL, PJ_WKT2_2019_SIMPLIFIED};
    for (int i = 0; i < BALE_COUNT(dialects); i++) {
        const char *wkt = bale_proj.proj_as_wkt(session->context, system, dialects[i],
                                                (const char *[]){"MULTILINE=NO", NULL});
        char citation[MAX_CITATION];
        if (!wkt ||
            snprintf(citation, sizeof citation, BALE_GEO_WKT_MARK "%s", wkt) >= MAX_CITATION ||
            !bale_proj_equivalent(session, system, bale_proj_parse(session, wkt)))
            continue;
        put_code(keys, BALE_GEO_MODEL, 0, valid);
        bale_geo_put_text(keys, BALE_GEO_PROJECTED_CITATION, citation, valid);
        return true;
    }
    return false;
}

bool bale_crs_put_keys(json_object *keys, bale_proj_session *session, PJ *system, bool *valid) {
    bale_crs_parts parts;
    if (!bale_crs_take_apart(&parts, session, system) && !parts.code)
        return put_wkt(keys, session, system, valid);
    bale_geo_put(keys, BALE_GEO_MODEL,
                 parts.projected ? BALE_GEO_IS_PROJECTED : BALE_GEO_IS_GEOGRAPHIC, valid);
    if (parts.projected)
        put_projection(keys, &parts, valid);
    if (!parts.projected || !parts.code)
        put_earth(keys, &parts, valid);
    if (parts.vertical_code)
        bale_geo_put(keys, BALE_GEO_VERTICAL, parts.vertical_code, valid);
    return true;
}
