/* What can be told without PROJ. The rest is in crs/, which a build without PROJ leaves out. */
#include "convention/crs.h"

#include "base/error.h"
#include "convention/crs/translate.h"
#include "convention/geokeys.h"

#include <string.h>

const char *const bale_crs_names[] = {"crs_wkt",     "spatial_ref",       "epsg_code",
                                      BALE_GEO_KEYS, "grid_mapping_name", NULL};

const char *bale_crs_text(json_object *attributes) {
    for (int i = 0; i < 3; i++) {
        const char *text = bale_json_text(attributes, bale_crs_names[i]);
        if (text && *text)
            return text;
    }
    return NULL;
}

bool bale_crs_is_given(json_object *attributes) {
    return bale_crs_text(attributes) || bale_json_text(attributes, "grid_mapping_name") ||
           bale_geo_key(attributes, BALE_GEO_MODEL) || bale_geo_epsg(attributes);
}

static int unit_of(json_object *keys) {
    const int unit = bale_geo_key(keys, BALE_GEO_UNIT);
    return unit ? unit : BALE_GEO_METRE;
}

static bool share(json_object *a, json_object *b, const char *name) {
    return json_object_equal(bale_json_get(a, name), bale_json_get(b, name));
}

static bool are_spelled_alike(json_object *a, json_object *b) {
    const char *first = bale_crs_text(a), *second = bale_crs_text(b);
    if (first || second)
        return first && second && strcmp(first, second) == 0;
    if (bale_geo_epsg(a) && bale_geo_epsg(a) == bale_geo_epsg(b) && unit_of(a) == unit_of(b))
        return true;
    if (bale_json_get(a, BALE_GEO_KEYS))
        return share(a, b, BALE_GEO_KEYS) && share(a, b, BALE_GEO_DOUBLES) &&
               share(a, b, BALE_GEO_TEXTS);
    return json_object_equal(a, b);
}

#ifndef BALE_HAVE_PROJ
static bale_status lack(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     "translating a map projection needs PROJ, which this build of bale lacks; "
                     "install libproj-dev and build it again");
}
#endif

bale_status bale_crs_translate(bale_crs_facts *facts, json_object *target,
                               bale_crs_spelling spelling, json_object *attributes,
                               bale_error *error) {
    *facts = (bale_crs_facts){0};
#ifdef BALE_HAVE_PROJ
    return bale_proj_translate(facts, target, spelling, attributes, error);
#else
    (void)target, (void)spelling, (void)attributes;
    return lack(error);
#endif
}

bale_status bale_crs_same(bool *same, json_object *a, json_object *b, bale_error *error) {
    if ((*same = are_spelled_alike(a, b)))
        return BALE_OK;
#ifdef BALE_HAVE_PROJ
    return bale_proj_same(same, a, b, error);
#else
    return lack(error);
#endif
}
