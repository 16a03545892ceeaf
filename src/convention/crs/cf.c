/* Between the attributes of a CF grid mapping and the parts of a system. A mapping that says
 * nothing of the Earth is on WGS 84, as it is for GDAL and pyproj. */
#include "convention/crs/parts.h"

#include "array/attribute_types.h"
#include "base/number_text.h"
#include "base/text.h"
#include "convention/geokeys.h"

#include <math.h>
#include <stdio.h>

#define PARALLELS "standard_parallel"

static const char *name_of(const bale_crs_method *method, bale_crs_parameter parameter) {
    static const char *const usual[] = {"longitude_of_projection_origin",
                                        "latitude_of_projection_origin",
                                        PARALLELS,
                                        NULL,
                                        "scale_factor_at_projection_origin",
                                        "false_easting",
                                        "false_northing",
                                        "azimuth_of_central_line",
                                        NULL};
    const char *own = parameter == BALE_CRS_LONGITUDE ? method->cf_longitude
                      : parameter == BALE_CRS_SCALE   ? method->cf_scale
                                                      : NULL;
    return own ? own : usual[parameter];
}

/* A float32 stands for the decimal number that it is printed as. */
static int read_numbers(double *values, int most, json_object *attributes, const char *name) {
    const int count = bale_json_doubles(values, most, bale_json_get(attributes, name), 0);
    for (int i = 0; i < count && bale_attribute_noted_type(attributes, name) == BALE_FLOAT32; i++) {
        char digits[BALE_MAX_NUMBER_TEXT];
        bale_number_to_text(digits, BALE_FLOAT32, &(float){(float)values[i]});
        values[i] = bale_parse_double(digits, &(const char *){NULL});
    }
    return count;
}

static void read_name(char *name, json_object *attributes, const char *key) {
    const char *text = bale_json_text(attributes, key);
    snprintf(name, BALE_CRS_NAME, "%s", text ? text : "");
}

static void read_earth(bale_crs_parts *parts, bale_proj_session *session, json_object *attributes) {
    read_name(parts->geographic_name, attributes, "geographic_crs_name");
    read_name(parts->datum_name, attributes, "horizontal_datum_name");
    read_name(parts->ellipsoid_name, attributes, "reference_ellipsoid_name");
    read_name(parts->meridian_name, attributes, "prime_meridian_name");
    read_numbers(&parts->meridian, 1, attributes, "longitude_of_prime_meridian");
    parts->shifted = read_numbers(parts->to_wgs84, BALE_CRS_SHIFTS, attributes, "towgs84");
    if (!read_numbers(&parts->semi_major, 1, attributes, "semi_major_axis"))
        read_numbers(&parts->semi_major, 1, attributes, "earth_radius");
    double minor = parts->semi_major;
    read_numbers(&minor, 1, attributes, "semi_minor_axis");
    if (!read_numbers(&parts->inverse_flattening, 1, attributes, "inverse_flattening") &&
        minor < parts->semi_major)
        parts->inverse_flattening = parts->semi_major / (parts->semi_major - minor);
    if (*parts->datum_name)
        parts->datum_code = bale_proj_code_of(
            bale_proj_by_name(session, parts->datum_name, PJ_TYPE_GEODETIC_REFERENCE_FRAME));
    if (parts->semi_major == 0 && *parts->ellipsoid_name)
        parts->ellipsoid_code =
            bale_proj_code_of(bale_proj_by_name(session, parts->ellipsoid_name, PJ_TYPE_ELLIPSOID));
    else if (parts->semi_major == 0 && !*parts->datum_name)
        parts->geographic_code = BALE_GEO_WGS84;
}

static const bale_crs_method *method_of(json_object *attributes, const char *name) {
    const bale_crs_method *method = bale_crs_methods;
    while (method->name && (!method->cf_name || strcmp(method->cf_name, name) != 0))
        method++;
    if (!method->name)
        return NULL;
    if (!bale_crs_takes(method, BALE_CRS_PARALLEL) || bale_json_get(attributes, PARALLELS))
        return method;
    return method[1].code == method->code ? method + 1 : NULL;
}

/* Files give the longitude and the scale by any of CF's names for them. */
static void read_parameters(bale_crs_parts *parts, json_object *attributes) {
    double *values = parts->parameters;
    values[BALE_CRS_SCALE] = 1;
    for (const bale_crs_method *other = bale_crs_methods; other->name; other++) {
        read_numbers(&values[BALE_CRS_LONGITUDE], 1, attributes,
                     name_of(other, BALE_CRS_LONGITUDE));
        read_numbers(&values[BALE_CRS_SCALE], 1, attributes, name_of(other, BALE_CRS_SCALE));
    }
    if (read_numbers(&values[BALE_CRS_PARALLEL], 2, attributes, PARALLELS) == 1)
        values[BALE_CRS_SECOND_PARALLEL] = values[BALE_CRS_PARALLEL];
    if (!parts->method->keys[BALE_CRS_LATITUDE])
        values[BALE_CRS_LATITUDE] = copysign(90, values[BALE_CRS_PARALLEL]);
    for (int i = 0; i < BALE_CRS_PARAMETERS; i++)
        if (name_of(parts->method, (bale_crs_parameter)i))
            read_numbers(&values[i], 1, attributes, name_of(parts->method, (bale_crs_parameter)i));
    values[BALE_CRS_SKEW] = values[BALE_CRS_AZIMUTH];
}

/* The pole of regional climate models. PROJ knows it by CF's own parameters. */
static PJ *rotated(bale_proj_session *session, const bale_crs_parts *parts,
                   json_object *attributes) {
    static const char *const names[] = {"grid_north_pole_latitude", "grid_north_pole_longitude",
                                        "north_pole_grid_longitude"};
    char digits[3][BALE_MAX_NUMBER_TEXT], text[4000];
    for (int i = 0; i < 3; i++) {
        double value = 0;
        if (!read_numbers(&value, 1, attributes, names[i]) && i < 2)
            return NULL;
        bale_number_to_text(digits[i], BALE_FLOAT64, &value);
    }
    PJ *earth = bale_crs_horizontal(session, bale_crs_compose(session, parts)),
       *datum = earth ? BALE_PROJ(session, crs_get_datum_forced, earth) : NULL;
    const char *wkt =
        datum ? bale_proj.proj_as_wkt(session->context, datum, PJ_WKT2_2019, NULL) : NULL;
    if (!wkt)
        return NULL;
#define IN_DEGREES "ANGLEUNIT[\"degree\",0.0174532925199433]]"
#define PARAMETER(name) ",PARAMETER[\"" name " (netCDF CF convention)\",%s," IN_DEGREES
    /* clang-format off */
    snprintf(text, sizeof text,
             "GEOGCRS[\"Rotated pole\",BASEGEOGCRS[\"unknown\",%s],DERIVINGCONVERSION[\"Rotation\","
             "METHOD[\"Pole rotation (netCDF CF convention)\"]" PARAMETER("Grid north pole latitude")
             PARAMETER("Grid north pole longitude") PARAMETER("North pole grid longitude") "],"
             "CS[ellipsoidal,2],AXIS[\"latitude\",north],AXIS[\"longitude\",east]," IN_DEGREES,
             wkt, digits[0], digits[1], digits[2]);
    /* clang-format on */
    return bale_proj_parse(session, text);
}

PJ *bale_crs_of_cf(bale_proj_session *session, json_object *attributes) {
    const char *name = bale_json_text(attributes, "grid_mapping_name");
    bale_crs_parts parts = {0};
    if (!name)
        return NULL;
    read_earth(&parts, session, attributes);
    if (strcmp(name, "rotated_latitude_longitude") == 0)
        return rotated(session, &parts, attributes);
    if ((parts.projected = strcmp(name, "latitude_longitude") != 0)) {
        if (!(parts.method = method_of(attributes, name)))
            return NULL;
        read_name(parts.name, attributes, "projected_crs_name");
        read_parameters(&parts, attributes);
    }
    return bale_crs_compose(session, &parts);
}

static void put_numbers(json_object *target, const char *name, const double *values, int count,
                        bool *valid) {
    bale_json_set(target, name,
                  count == 1 ? bale_json_number(bale_float(*values))
                             : bale_json_list_of_doubles(values, count),
                  valid);
}

static void put_name(json_object *target, const char *key, const char *name, bool *valid) {
    bale_json_set(target, key, bale_json_string(name, strlen(name)), valid);
}

static void put_earth(json_object *target, const bale_crs_parts *parts, bool *valid) {
    const double flattening = parts->inverse_flattening != 0 ? 1 / parts->inverse_flattening : 0;
    put_numbers(target, "semi_major_axis", &parts->semi_major, 1, valid);
    put_numbers(target, "semi_minor_axis", &(double){parts->semi_major * (1 - flattening)}, 1,
                valid);
    put_numbers(target, "inverse_flattening", &parts->inverse_flattening, 1, valid);
    put_name(target, "reference_ellipsoid_name", parts->ellipsoid_name, valid);
    put_numbers(target, "longitude_of_prime_meridian", &parts->meridian, 1, valid);
    put_name(target, "prime_meridian_name", parts->meridian_name, valid);
    put_name(target, "geographic_crs_name", parts->geographic_name, valid);
    put_name(target, "horizontal_datum_name", parts->datum_name, valid);
    if (parts->shifted)
        put_numbers(target, "towgs84", parts->to_wgs84, BALE_CRS_SHIFTS, valid);
}

/* CF's false easting and northing are in the units of the coordinates. */
void bale_crs_put_cf(json_object *target, bale_proj_session *session, PJ *system, bool *valid) {
    bale_crs_parts parts;
    double *values = parts.parameters;
    if (!bale_crs_take_apart(&parts, session, system) ||
        (parts.projected &&
         (!parts.method->cf_name || values[BALE_CRS_SKEW] != values[BALE_CRS_AZIMUTH])))
        return;
    put_earth(target, &parts, valid);
    put_name(target, "grid_mapping_name",
             parts.projected ? parts.method->cf_name : "latitude_longitude", valid);
    if (!parts.projected)
        return;
    put_name(target, "projected_crs_name", parts.name, valid);
    values[BALE_CRS_EASTING] /= parts.unit;
    values[BALE_CRS_NORTHING] /= parts.unit;
    const bool two = bale_crs_takes(parts.method, BALE_CRS_SECOND_PARALLEL);
    for (bale_crs_parameter i = 0; i < BALE_CRS_PARAMETERS; i++)
        if (name_of(parts.method, i) && bale_crs_takes(parts.method, i))
            put_numbers(target, name_of(parts.method, i), &values[i],
                        1 + (two && i == BALE_CRS_PARALLEL), valid);
}
