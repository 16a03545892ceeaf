#include "convention/crs/translate.h"

#include "base/memory.h"
#include "convention/crs/parts.h"
#include "convention/geokeys.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

static PJ *system_of(bale_proj_session *session, json_object *attributes) {
    const char *text = bale_crs_text(attributes);
    PJ *found = text ? bale_proj_parse(session, text) : NULL;
    if (!text && bale_json_get(attributes, BALE_GEO_KEYS))
        found = bale_crs_of_keys(session, attributes);
    return found ? found : bale_crs_of_cf(session, attributes);
}

/* As rioxarray: WKT 1, which every program reads, unless that cannot say it. */
static bool put_cf(json_object *target, bale_proj_session *session, PJ *system, bool *valid) {
    static const char *const one_line[] = {"MULTILINE=NO", NULL};
    const char *wkt = bale_proj.proj_as_wkt(session->context, system, PJ_WKT1_GDAL, one_line);
    if (!wkt && !(wkt = bale_proj.proj_as_wkt(session->context, system, PJ_WKT2_2019, one_line)))
        return false;
    json_object *text = bale_json_set(target, "crs_wkt", bale_json_string(wkt, strlen(wkt)), valid);
    bale_crs_put_cf(target, session, system, valid);
    bale_json_set(target, "spatial_ref", json_object_get(text), valid);
    return true;
}

bale_status bale_proj_translate(bale_crs_facts *facts, json_object *target,
                                bale_crs_spelling spelling, json_object *attributes,
                                bale_error *error) {
    bale_proj_session session;
    const bale_status status = bale_proj_open(&session, error);
    PJ *system = status == BALE_OK ? system_of(&session, attributes) : NULL;
    bool valid = true;
    facts->known = system && (spelling == BALE_CRS_AS_CF ? put_cf(target, &session, system, &valid)
                              : spelling == BALE_CRS_AS_GEOKEYS
                                  ? bale_crs_put_keys(target, &session, system, &valid)
                                  : true);
    if (facts->known) {
        bale_crs_parts parts;
        bale_crs_take_apart(&parts, &session, system);
        facts->unit = parts.unit;
        const bool nameless = parts.method && strcmp(parts.name, "unknown") == 0;
        snprintf(facts->title, sizeof facts->title, "%s",
                 nameless ? parts.method->name : parts.name);
    }
    bale_proj_close(&session);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

static bool has_no_datum(const bale_crs_parts *parts) {
    static const char *const words[] = {"unknown", "unnamed", "undefined", "not specified",
                                        "not_specified"};
    for (int i = 0; i < BALE_COUNT(words); i++)
        if (strcasestr(parts->datum_name, words[i]))
            return true;
    return false;
}

static double polar_shortening(const bale_crs_parts *parts) {
    return parts->inverse_flattening != 0 ? parts->semi_major / parts->inverse_flattening : 0;
}

/* To a centimetre, which digits that were left off stay within. */
static bool share_the_earth(const bale_crs_parts *a, const bale_crs_parts *b) {
    for (int i = 0; a->shifted && b->shifted && i < BALE_CRS_SHIFTS; i++)
        if (fabs(a->to_wgs84[i] - b->to_wgs84[i]) > 1e-3)
            return false;
    return fabs(a->semi_major - b->semi_major) < 0.01 && fabs(a->meridian - b->meridian) < 1e-7 &&
           fabs(polar_shortening(a) - polar_shortening(b)) < 0.01;
}

/* Leaves only the projection and the unit to compare. */
static PJ *on_wgs84(bale_proj_session *session, bale_crs_parts parts) {
    parts.code = parts.vertical_code = 0;
    parts.geographic_code = BALE_GEO_WGS84;
    return bale_crs_compose(session, &parts);
}

static bool are_same(bale_proj_session *session, PJ *a, PJ *b) {
    bale_crs_parts first, second;
    const bool plain = bale_crs_take_apart(&first, session, a);
    const bool both_plain = bale_crs_take_apart(&second, session, b) && plain;
    if (!share_the_earth(&first, &second))
        return false;
    a = bale_crs_horizontal(session, a);
    b = bale_crs_horizontal(session, b);
    if (bale_proj_equivalent(session, a, b))
        return true;
    if (!both_plain || first.projected != second.projected ||
        !(has_no_datum(&first) || has_no_datum(&second) ||
          bale_proj_equivalent(session, BALE_PROJ(session, crs_get_geodetic_crs, a),
                               BALE_PROJ(session, crs_get_geodetic_crs, b))))
        return false;
    return bale_proj_equivalent(session, on_wgs84(session, first), on_wgs84(session, second));
}

bale_status bale_proj_same(bool *same, json_object *a, json_object *b, bale_error *error) {
    bale_proj_session session;
    const bale_status status = bale_proj_open(&session, error);
    PJ *first = status == BALE_OK ? system_of(&session, a) : NULL,
       *second = first ? system_of(&session, b) : NULL;
    *same = second && are_same(&session, first, second);
    bale_proj_close(&session);
    return status;
}
