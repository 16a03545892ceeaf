#include "label/projection.h"

#include "base/number_text.h"
#include "convention/crs.h"
#include "convention/geokeys.h"
#include "label/transform.h"

bool bale_is_projection(bale_builder *in, const bale_attributes *attributes) {
    (void)in;
    for (const char *const *name = bale_crs_names; *name; name++)
        if (bale_attributes_find(attributes, *name))
            return true;
    return bale_attributes_find(attributes, BALE_TRANSFORM);
}

/* All that says which system it is, for the caller to put. */
static json_object *system_of(bale_builder *in, const bale_named *projection) {
    json_object *object = NULL;
    if (BALE_STEP(
            in, bale_attributes_to_object(&object, in->context, projection->attributes, in->error)))
        json_object_object_del(object, BALE_TRANSFORM);
    return object;
}

/* An image with only a world file has a place in whichever projection the other has. */
bool bale_same_projection(bale_builder *in, const bale_named *a, const bale_named *b) {
    if (a->attributes == b->attributes)
        return true;
    json_object *first = system_of(in, a), *second = system_of(in, b);
    bool same = true;
    if (bale_build_ok(in) && bale_crs_is_given(first) && bale_crs_is_given(second))
        bale_build_note(in, bale_crs_same(&same, first, second, in->error));
    json_object_put(first);
    json_object_put(second);
    return same;
}

const char *bale_projection_title(bale_builder *in, const bale_named *projection) {
    json_object *system = system_of(in, projection);
    bale_crs_facts facts = {0};
    if (bale_build_ok(in) && bale_crs_is_given(system))
        (void)bale_crs_translate(&facts, NULL, BALE_CRS_AS_NOTHING, system, NULL);
    const char *name = bale_json_text(system, "grid_mapping_name");
    const char *title = bale_build_format(in, "%s",
                                          facts.known ? facts.title
                                          : name      ? name
                                                      : "an unknown projection");
    json_object_put(system);
    return title;
}

/* Keys that PROJ cannot make sense of stay, and so get back into a GeoTIFF. */
static bale_crs_facts translate(bale_builder *in, bale_named *projection) {
    json_object *system = system_of(in, projection);
    bale_crs_facts facts = {0};
    bale_attributes *attributes = NULL;
    if (bale_build_ok(in) && bale_crs_is_given(system) &&
        BALE_STEP(in, bale_crs_translate(&facts, system, BALE_CRS_AS_CF, system, in->error)) &&
        facts.known) {
        json_object_object_del(system, BALE_GEO_KEYS);
        json_object_object_del(system, BALE_GEO_DOUBLES);
        json_object_object_del(system, BALE_GEO_TEXTS);
        if (BALE_STEP(in, bale_attributes_of_object(&attributes, in->context, system, in->error)))
            projection->attributes = bale_build_attributes(in, attributes);
    }
    json_object_put(system);
    return facts;
}

/* As rioxarray spells them. */
static void put_unit(bale_builder *in, bale_labelled *array, bale_coordinate coordinate,
                     double metres) {
    if (bale_attributes_find(coordinate.named.attributes, "units"))
        return;
    char digits[BALE_MAX_NUMBER_TEXT];
    bale_number_to_text(digits, BALE_FLOAT64, &metres);
    coordinate.named.attributes =
        bale_with_text(in, coordinate.named.attributes, "units",
                       metres == 1 ? "metre" : bale_build_format(in, "%s metre", digits));
    bale_put_coordinate(in, array, &coordinate);
}

static bool are_equal(const double a[6], const double b[6]) {
    for (int i = 0; i < 6; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* A grid mapping from a CF file gets nothing that it did not have. */
bale_labelled bale_labelled_spelled_out(bale_builder *in, const bale_labelled *array) {
    bale_labelled result = *array;
    if (!bale_build_ok(in) || !bale_coordinate_with_role(in, array, BALE_ROLE_PROJECTION))
        return result;
    const bale_plane plane = bale_plane_of(in, array);
    bale_coordinate projection = *plane.projection;
    bale_attributes **attributes = &projection.named.attributes;
    double old[6], t[6];
    const bool had = bale_read_transform(old, in, *attributes);
    const bool has = had && plane.x && !bale_derive_transform(t, in, array, &plane);
    bale_crs_facts facts = {0};
    if (bale_attributes_find(*attributes, BALE_GEO_KEYS) ||
        (had && !bale_attributes_find(*attributes, "spatial_ref") &&
         !bale_attributes_find(*attributes, "grid_mapping_name")))
        facts = translate(in, &projection.named);
    if (has && (facts.known || !are_equal(t, old)))
        *attributes = bale_with_transform(in, *attributes, t);
    else if (had && !has)
        *attributes = bale_with_attribute(in, *attributes, BALE_TRANSFORM, NULL);
    bale_put_coordinate(in, &result, &projection);
    if (plane.x && facts.unit > 0) {
        put_unit(in, &result, *plane.x, facts.unit);
        put_unit(in, &result, *plane.y, facts.unit);
    }
    return result;
}
