#include "api/many/agreement.h"

#include "array/json.h"
#include "base/memory.h"

#include <bale/group.h>
#include <strings.h>

/* Arrays that differ in one of these mean different things by the same numbers. One that lacks it
 * may mean anything, except that times without a calendar are in the standard one. Images that are
 * joined side by side have different places. */
static const char *const binding[] = {
    "units",       "calendar",   "positive",      "columns",  BALE_DIMENSION_NAMES,
    "flag_values", "flag_masks", "flag_meanings", "ColorMap", "Orientation",
    "band_names",  "band_units", "epsg",          "crs_wkt",  "GeoTransform",
    NULL};

/* CF has two names for some calendars, and ignores their letter case. Null if there is none. */
static const char *calendar_of(json_object *attributes) {
    static const char *const names[][2] = {
        {"standard", "gregorian"}, {"noleap", "365_day"}, {"all_leap", "366_day"}};
    const char *given = bale_json_text(attributes, "calendar"),
               *units = bale_json_text(attributes, "units");
    if (!given)
        return units && strcasestr(units, " since ") ? names[0][0] : NULL;
    for (int i = 0; i < BALE_COUNT(names); i++)
        if (strcasecmp(given, names[i][1]) == 0)
            return names[i][0];
    return given;
}

static bale_status differs(const char *name, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "its attribute '%s' is not that of the files before it; open them one by one, "
                     "and concatenate",
                     name);
}

static bale_status check_binding(bale_agreement *self, json_object *theirs, bale_error *error) {
    const char *calendars[] = {calendar_of(self->binding), calendar_of(theirs)};
    if (calendars[0] && calendars[1] && strcasecmp(calendars[0], calendars[1]) != 0)
        return differs("calendar", error);
    bool valid = true;
    for (const char *const *name = binding; *name; name++) {
        json_object *ours = bale_json_get(self->binding, *name),
                    *value = bale_json_get(theirs, *name);
        if (value && !ours)
            bale_json_set(self->binding, *name, json_object_get(value), &valid);
        else if (value && strcmp(*name, "calendar") != 0 &&
                 (self->stacked || strcmp(*name, "GeoTransform") != 0) &&
                 !json_object_equal(ours, value))
            return differs(*name, error);
    }
    return bale_allocated(valid, error);
}

/* A convention that bale cannot apply is the same only if its attributes are. */
static bale_status check_convention(bale_agreement *self, bale_state state, bale_error *error) {
    bale_context *context = state.version->context;
    bale_convention theirs, *read = self->begun ? &theirs : &self->convention;
    bale_status status =
        bale_convention_read(read, context, state.version->dtype, state.attributes, NULL, error);
    if (!self->begun)
        return status == BALE_ERROR_UNSUPPORTED ? BALE_OK : status;
    const bool same = bale_convention_equal(&self->convention, &theirs),
               unknown = status == BALE_ERROR_UNSUPPORTED;
    bale_convention_free(&theirs);
    if (!unknown && (status != BALE_OK || same))
        return status;
    const char *name = NULL;
    BALE_TRY(
        bale_convention_compare(&name, context, self->convention.basis, state.attributes, error));
    if (name)
        return differs(name, error);
    return same ? BALE_OK
                : BALE_FAIL(error, BALE_ERROR_VALUE,
                            "it stores %s, and the files before it %s; join their physical values",
                            state.version->dtype->name, self->convention.stored->name);
}

/* Whatever the others call the same convention, the first one's attributes say it, and name
 * the coordinates. */
static bool stays(const bale_agreement *self, const char *name) {
    return strcmp(name, BALE_ATTRIBUTE_TYPES) == 0 || strcmp(name, "coordinates") == 0 ||
           (strcmp(name, "calendar") == 0 && bale_json_get(self->binding, name)) ||
           (strncmp(name, "valid_", 6) != 0 && bale_convention_applies(&self->convention, name));
}

bale_status bale_agreement_narrow(bale_agreement *self, bale_context *context,
                                  const bale_attributes *other, bale_error *error) {
    for (int64_t i = self->common ? self->common->count : 0; i-- > 0;) {
        const char *name = self->common->items[i]->name;
        bool same;
        BALE_TRY(bale_attributes_agree(&same, context, self->common, other, name, error));
        if (!same && !stays(self, name))
            BALE_TRY(bale_attributes_replace(&self->common, context, name, NULL, error));
    }
    return BALE_OK;
}

bale_status bale_agreement_add(bale_agreement *self, bale_state state, bale_error *error) {
    bale_context *context = state.version->context;
    if (!self->begun) {
        self->common = bale_attributes_retain(state.attributes);
        BALE_TRY(bale_allocated((self->binding = json_object_new_object()), error));
    }
    BALE_TRY(check_convention(self, state, error));
    self->begun = true;
    json_object *theirs;
    BALE_TRY(bale_attributes_select(&theirs, context, state.attributes, binding, error));
    const bale_status status = check_binding(self, theirs, error);
    json_object_put(theirs);
    return status == BALE_OK ? bale_agreement_narrow(self, context, state.attributes, error)
                             : status;
}

void bale_agreement_free(bale_agreement *self) {
    bale_attributes_release(self->common);
    json_object_put(self->binding);
    bale_convention_free(&self->convention);
}
