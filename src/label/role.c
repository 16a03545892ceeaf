/* What a coordinate measures, by chapter 4 of the CF conventions and by the names in common use. */
#include "label/labelled.h"

#include "base/util.h"
#include "label/projection.h"

#include <strings.h>

/* Each is a list of words between spaces, in any letter case. */
static const struct sign {
    bale_axis_role role;
    const char *units, *standard_names, *axis, *names;
} signs[] = {{BALE_ROLE_LATITUDE,
              " degrees_north degree_north degree_N degrees_N degreeN degreesN ", " latitude ", "",
              " lat latitude lats nav_lat "},
             {BALE_ROLE_LONGITUDE, " degrees_east degree_east degree_E degrees_E degreeE degreesE ",
              " longitude ", "", " lon long longitude lons nav_lon "},
             {BALE_ROLE_TIME, "", " time ", " T ", " time valid_time "},
             {BALE_ROLE_Y, "", " projection_y_coordinate grid_latitude ", " Y ", " y yc rlat "},
             {BALE_ROLE_X, "", " projection_x_coordinate grid_longitude ", " X ", " x xc rlon "},
             {BALE_ROLE_VERTICAL, " Pa hPa mb mbar millibar millibars ",
              " air_pressure altitude depth height model_level_number ", " Z ",
              " z lev level plev pressure_level depth height altitude "}};

static bool is_among(const char *word, const char *list) {
    const size_t length = word ? strlen(word) : 0;
    for (const char *at = list; length && at && *at; at = strchr(at + 1, ' '))
        if (strncasecmp(at + 1, word, length) == 0 && at[length + 1] == ' ')
            return true;
    return false;
}

bool bale_is_projection_coordinate(bale_builder *in, const bale_named *named) {
    return named->values->shape.ndim == 0 && bale_is_projection(in, named->attributes);
}

bale_axis_role bale_role_of(bale_builder *in, const bale_named *coordinate) {
    if (bale_is_projection_coordinate(in, coordinate))
        return BALE_ROLE_PROJECTION;
    const bale_attributes *attributes = coordinate->attributes;
    const char *units = bale_text_attribute(in, attributes, "units"),
               *standard_name = bale_text_attribute(in, attributes, "standard_name");
    if (coordinate->values->dtype->kind == 'M' || (units && strcasestr(units, " since ")))
        return BALE_ROLE_TIME;
    const struct sign *end = signs + BALE_COUNT(signs);
    for (const struct sign *sign = signs; sign < end; sign++)
        if (is_among(standard_name, sign->standard_names))
            return sign->role;
    for (const struct sign *sign = signs; sign < end; sign++)
        if (is_among(units, sign->units))
            return sign->role;
    /* `axis` does not tell a latitude from another Y, and its name may. */
    const char *axis = bale_text_attribute(in, attributes, "axis");
    for (const struct sign *sign = signs; sign < end; sign++)
        if (axis && *sign->axis ? is_among(axis, sign->axis)
                                : is_among(coordinate->name, sign->names))
            return sign->role;
    return bale_attributes_find(attributes, "positive") ? BALE_ROLE_VERTICAL : BALE_ROLE_OTHER;
}

/* An index goes before another coordinate, such as the time at which a forecast was made. */
const bale_coordinate *bale_coordinate_with_role(bale_builder *in, const bale_labelled *array,
                                                 bale_axis_role role) {
    const bale_coordinate *found = NULL;
    for (int i = 0; i < array->count; i++) {
        const bale_named *named = &array->coordinates[i].named;
        const bool is_index =
            named->values->shape.ndim == 1 && bale_find_dim(named, named->name) == 0;
        if ((found && !is_index) || bale_role_of(in, named) != role)
            continue;
        found = &array->coordinates[i];
        if (is_index)
            break;
    }
    return found;
}
