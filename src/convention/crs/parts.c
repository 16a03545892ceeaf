#include "convention/crs/parts.h"

#include "base/error.h"
#include "base/number_text.h"
#include "base/util.h"
#include "convention/geokeys.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DEGREE (M_PI / 180)

enum { MAX_DEFINITION = 600 };

static const char *or_unknown(const char *name) { return *name ? name : "unknown"; }

static void append_number(char *text, const char *before, double value) {
    char digits[BALE_MAX_NUMBER_TEXT] = "";
    if (isfinite(value))
        bale_append_real(digits, BALE_FLOAT64, value, 1e16, "");
    bale_text_append(text, MAX_DEFINITION, "%s%s", before, *digits ? digits : "invalid");
}

static void name_after(char *name, const PJ *object) {
    const char *own = object ? bale_proj.proj_get_name(object) : NULL;
    snprintf(name, BALE_CRS_NAME, "%s", own ? own : "");
}

static void take_ellipsoid(bale_crs_parts *parts, bale_proj_session *session, PJ *ellipsoid) {
    if (!ellipsoid)
        return;
    name_after(parts->ellipsoid_name, ellipsoid);
    parts->ellipsoid_code = bale_proj_code_of(ellipsoid);
    bale_proj.proj_ellipsoid_get_parameters(session->context, ellipsoid, &parts->semi_major, NULL,
                                            NULL, &parts->inverse_flattening);
}

static double in_degrees(double value, double radians) {
    return fabs(radians / DEGREE - 1) < 1e-12 ? value : value * radians / DEGREE;
}

static void take_meridian(bale_crs_parts *parts, bale_proj_session *session, PJ *meridian) {
    double value, unit;
    if (!meridian || !bale_proj.proj_prime_meridian_get_parameters(session->context, meridian,
                                                                   &value, &unit, NULL))
        return;
    name_after(parts->meridian_name, meridian);
    parts->meridian = in_degrees(value, unit);
}

static PJ *compose_geographic(bale_proj_session *session, bale_crs_parts own) {
    if (own.geographic_code)
        return bale_proj_by_code(session, own.geographic_code, PJ_CATEGORY_CRS);
    PJ *axes = BALE_PROJ(session, create_ellipsoidal_2D_cs, PJ_ELLPS2D_LATITUDE_LONGITUDE, NULL, 0);
    PJ *datum = bale_proj_by_code(session, own.datum_code, PJ_CATEGORY_DATUM);
    if (datum && axes)
        return BALE_PROJ(session, create_geographic_crs_from_datum, or_unknown(own.geographic_name),
                         datum, axes);
    take_ellipsoid(&own, session,
                   bale_proj_by_code(session, own.ellipsoid_code, PJ_CATEGORY_ELLIPSOID));
    take_meridian(&own, session,
                  bale_proj_by_code(session, own.meridian_code, PJ_CATEGORY_PRIME_MERIDIAN));
    if (!axes || !(own.semi_major > 0) || !isfinite(own.semi_major + own.inverse_flattening))
        return NULL;
    return BALE_PROJ(session, create_geographic_crs, or_unknown(own.geographic_name),
                     or_unknown(own.datum_name), or_unknown(own.ellipsoid_name), own.semi_major,
                     own.inverse_flattening,
                     own.meridian != 0 ? or_unknown(own.meridian_name) : "Greenwich", own.meridian,
                     NULL, 0, axes);
}

static PJ *compose_conversion(bale_proj_session *session, const bale_crs_parts *parts) {
    if (!parts->method)
        return bale_proj_by_code(session, parts->conversion_code, PJ_CATEGORY_COORDINATE_OPERATION);
    char text[MAX_DEFINITION] = "+type=crs +ellps=WGS84 +proj=";
    for (const char *at = parts->method->definition; *at; at++) {
        if (*at == '$')
            append_number(text, "",
                          parts->parameters[strcspn(BALE_CRS_LETTERS, (char[]){*++at, 0})]);
        else
            bale_text_append(text, sizeof text, "%c", *at);
    }
    PJ *system = strstr(text, "invalid") ? NULL : BALE_PROJ(session, create, text);
    return system ? BALE_PROJ(session, crs_get_coordoperation, system) : NULL;
}

/* Gives 0 for angles. */
static double unit_of(int *code, bale_proj_session *session, PJ *system) {
    PJ *axes = bale_proj.proj_get_type(system) == PJ_TYPE_PROJECTED_CRS
                   ? BALE_PROJ(session, crs_get_coordinate_system, system)
                   : NULL;
    const char *text = NULL;
    double unit = 0;
    if (axes)
        bale_proj.proj_cs_get_axis_info(session->context, axes, 0, NULL, NULL, NULL, &unit, NULL,
                                        NULL, &text);
    *code = text ? (int)strtol(text, NULL, 10) : unit == 1 ? BALE_GEO_METRE : 0;
    return unit;
}

static PJ *with_unit(bale_proj_session *session, PJ *system, const bale_crs_parts *parts) {
    const char *name = "unknown";
    char code[16];
    snprintf(code, sizeof code, "%d", parts->unit_code);
    if (!system || !(parts->unit > 0) ||
        fabs(unit_of(&(int){0}, session, system) / parts->unit - 1) < 1e-10)
        return system;
    const bool listed = parts->unit_code && bale_proj.proj_uom_get_info_from_database(
                                                session->context, "EPSG", code, &name, NULL, NULL);
    return BALE_PROJ(session, crs_alter_cs_linear_unit, system, name, parts->unit,
                     listed ? "EPSG" : NULL, listed ? code : NULL);
}

static PJ *compose_projected(bale_proj_session *session, const bale_crs_parts *parts) {
    if (parts->code)
        return bale_proj_by_code(session, parts->code, PJ_CATEGORY_CRS);
    PJ *earth = compose_geographic(session, *parts),
       *conversion = compose_conversion(session, parts),
       *axes = BALE_PROJ(session, create_cartesian_2D_cs, PJ_CART2D_EASTING_NORTHING, NULL, 0);
    return earth && conversion && axes ? BALE_PROJ(session, create_projected_crs,
                                                   or_unknown(parts->name), earth, conversion, axes)
                                       : NULL;
}

/* PROJ makes the transformation for a model, from which it is taken. */
static PJ *with_shift(bale_proj_session *session, PJ *system, const bale_crs_parts *parts) {
    char text[MAX_DEFINITION] = "+type=crs +proj=longlat +ellps=GRS80";
    for (int i = 0; i < BALE_CRS_SHIFTS; i++)
        append_number(text, i ? "," : " +towgs84=", parts->to_wgs84[i]);
    PJ *model = BALE_PROJ(session, create, text);
    return model ? BALE_PROJ(session, crs_create_bound_crs, system,
                             BALE_PROJ(session, get_target_crs, model),
                             BALE_PROJ(session, crs_get_coordoperation, model))
                 : NULL;
}

PJ *bale_crs_compose(bale_proj_session *session, const bale_crs_parts *parts) {
    PJ *system = parts->projected ? with_unit(session, compose_projected(session, parts), parts)
                                  : compose_geographic(session, *parts);
    if (system && parts->shifted && !parts->code && !parts->geographic_code)
        system = with_shift(session, system, parts);
    PJ *heights = system ? bale_proj_by_code(session, parts->vertical_code, PJ_CATEGORY_CRS) : NULL;
    if (!heights || bale_proj.proj_get_type(heights) != PJ_TYPE_VERTICAL_CRS)
        return system;
    char name[2 * BALE_CRS_NAME];
    snprintf(name, sizeof name, "%s + %s", bale_proj.proj_get_name(system),
             bale_proj.proj_get_name(heights));
    return BALE_PROJ(session, create_compound_crs, name, system, heights);
}

/* Notes in `parts` what it takes off. */
static PJ *unwrap(bale_crs_parts *parts, bale_proj_session *session, PJ *system) {
    const PJ_TYPE type = system ? bale_proj.proj_get_type(system) : PJ_TYPE_UNKNOWN;
    if (type == PJ_TYPE_COMPOUND_CRS) {
        parts->vertical_code = bale_proj_code_of(BALE_PROJ(session, crs_get_sub_crs, system, 1));
        return unwrap(parts, session, BALE_PROJ(session, crs_get_sub_crs, system, 0));
    }
    if (type != PJ_TYPE_BOUND_CRS)
        return system;
    PJ *shift = BALE_PROJ(session, crs_get_coordoperation, system);
    parts->shifted = shift && bale_proj.proj_coordoperation_get_towgs84_values(
                                  session->context, shift, parts->to_wgs84, BALE_CRS_SHIFTS, 0);
    return unwrap(parts, session, BALE_PROJ(session, get_source_crs, system));
}

PJ *bale_crs_horizontal(bale_proj_session *session, PJ *system) {
    return unwrap(&(bale_crs_parts){0}, session, system);
}

/* WKT that was edited often keeps the code of what it was. */
static int true_code_of(bale_proj_session *session, PJ *system) {
    const int code = bale_proj_code_of(system);
    return bale_proj_equivalent(session, system, bale_proj_by_code(session, code, PJ_CATEGORY_CRS))
               ? code
               : 0;
}

static void take_earth(bale_crs_parts *parts, bale_proj_session *session, PJ *earth) {
    PJ *datum = BALE_PROJ(session, crs_get_datum_forced, earth);
    name_after(parts->geographic_name, earth);
    name_after(parts->datum_name, datum);
    parts->geographic_code = true_code_of(session, earth);
    parts->datum_code = bale_proj_code_of(datum);
    take_ellipsoid(parts, session, BALE_PROJ(session, get_ellipsoid, earth));
    take_meridian(parts, session, BALE_PROJ(session, get_prime_meridian, earth));
}

/* By EPSG's code for it; -1 if it is none of ours. */
static int parameter_of(const char *code) {
    static const char *const codes[] = {
        "8802 8822 8812 8833", "8801 8821 8811", "8823 8832", "8824", "8805 8815",
        "8806 8826 8816",      "8807 8827 8817", "8813",      "8814"};
    for (int i = 0; code && strlen(code) == 4 && i < BALE_COUNT(codes); i++)
        if (strstr(codes[i], code))
            return i;
    return -1;
}

static bool take_conversion(bale_crs_parts *parts, bale_proj_session *session, PJ *conversion) {
    PJ_CONTEXT *context = session->context;
    const char *name = NULL, *code, *category;
    if (!conversion ||
        !bale_proj.proj_coordoperation_get_method_info(context, conversion, &name, NULL, NULL))
        return false;
    const bale_crs_method *method = bale_crs_methods;
    while (method->name && strcmp(method->name, name) != 0)
        method++;
    if (!method->name)
        return false;
    for (int i = 0; i < bale_proj.proj_coordoperation_get_param_count(context, conversion); i++) {
        double value, unit;
        if (!bale_proj.proj_coordoperation_get_param(context, conversion, i, NULL, NULL, &code,
                                                     &value, NULL, &unit, NULL, NULL, NULL,
                                                     &category) ||
            parameter_of(code) < 0)
            return false;
        parts->parameters[parameter_of(code)] =
            strcmp(category, "angular") == 0 ? in_degrees(value, unit) : value * unit;
    }
    if (!method->keys[BALE_CRS_LATITUDE]) /* that of the pole */
        parts->parameters[BALE_CRS_LATITUDE] = copysign(90, parts->parameters[BALE_CRS_PARALLEL]);
    parts->method = method;
    return true;
}

/* East and north, in either order, or along two meridians from a pole; and degrees for angles. */
static bool has_usual_axes(bale_proj_session *session, PJ *system) {
    PJ *axes = BALE_PROJ(session, crs_get_coordinate_system, system);
    const char *directions[2];
    double unit = 0;
    for (int i = 0; i < 2; i++)
        if (!axes || !bale_proj.proj_cs_get_axis_info(session->context, axes, i, NULL, NULL,
                                                      &directions[i], &unit, NULL, NULL, NULL))
            return false;
    const int first = (uint8_t)*directions[0], second = (uint8_t)*directions[1];
    return (first == second || first + second == 'e' + 'n') &&
           (bale_proj.proj_get_type(system) == PJ_TYPE_PROJECTED_CRS || in_degrees(1, unit) == 1);
}

bool bale_crs_take_apart(bale_crs_parts *parts, bale_proj_session *session, PJ *system) {
    *parts = (bale_crs_parts){.parameters[BALE_CRS_SCALE] = 1};
    PJ *flat = unwrap(parts, session, system),
       *earth = flat ? BALE_PROJ(session, crs_get_geodetic_crs, flat) : NULL;
    name_after(parts->name, flat);
    if (!earth)
        return false;
    const PJ_TYPE type = bale_proj.proj_get_type(flat);
    take_earth(parts, session, earth);
    if (!(parts->projected = type == PJ_TYPE_PROJECTED_CRS)) {
        if ((type != PJ_TYPE_GEOGRAPHIC_2D_CRS && type != PJ_TYPE_GEOGRAPHIC_3D_CRS) ||
            bale_proj.proj_crs_is_derived(session->context, flat))
            return false;
        parts->code = parts->geographic_code;
    } else {
        parts->code = true_code_of(session, flat);
        parts->unit = unit_of(&parts->unit_code, session, flat);
        if (!take_conversion(parts, session, BALE_PROJ(session, crs_get_coordoperation, flat)))
            return false;
    }
    return has_usual_axes(session, flat);
}
