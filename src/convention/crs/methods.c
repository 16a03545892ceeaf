/* Which names go together, by GeoTIFF 1.1 and appendix F of CF. The keys are those that GDAL
 * writes. What the methods compute, and all that has an EPSG code, is PROJ's to know. */
#include "convention/crs/parts.h"

#include <string.h>

/* clang-format off */
#define SHIFT " +x_0=$X +y_0=$Y"
#define ORIGIN " +lon_0=$L +lat_0=$B" SHIFT
#define CONE " +lat_1=$1 +lat_2=$2" ORIGIN
#define OBLIQUE " +lonc=$L +lat_0=$B +k=$K +alpha=$A +gamma=$G" SHIFT

#define AT_ORIGIN {3080, 3081, 0, 0, 3092, 3082, 3083}
#define AT_CENTRE {3088, 3089, 0, 0, 3092, 3082, 3083}
#define WITH_PARALLELS {3080, 3081, 3078, 3079, 0, 3082, 3083}
#define WITH_AZIMUTH {3088, 3089, 0, 0, 3093, 3082, 3083, 3094, 3096}

#define MERIDIAN "longitude_of_central_meridian"
#define FROM_POLE "straight_vertical_longitude_from_pole"

const bale_crs_method bale_crs_methods[] = {
    {"Transverse Mercator", "tmerc +k=$K" ORIGIN, 1, AT_ORIGIN,
     "transverse_mercator", MERIDIAN, "scale_factor_at_central_meridian"},
    {"Hotine Oblique Mercator (variant A)", "omerc +no_uoff" OBLIQUE, 3, WITH_AZIMUTH},
    {"Hotine Oblique Mercator (variant B)", "omerc" OBLIQUE, 9815, WITH_AZIMUTH,
     "oblique_mercator"},
    {"Laborde Oblique Mercator", "labrd +azi=$A +k=$K" ORIGIN, 4, WITH_AZIMUTH},
    {"Mercator (variant B)", "merc +lat_ts=$1 +lon_0=$L" SHIFT, 7, WITH_PARALLELS, "mercator"},
    {"Mercator (variant A)", "merc +k=$K +lon_0=$L" SHIFT, 7, AT_ORIGIN, "mercator"},
    {"Lambert Conic Conformal (2SP)", "lcc" CONE, 8, {3084, 3085, 3078, 3079, 0, 3086, 3087},
     "lambert_conformal_conic", MERIDIAN},
    {"Lambert Conic Conformal (1SP)", "lcc +lat_1=$B +k_0=$K" ORIGIN, 9, AT_ORIGIN},
    {"Lambert Azimuthal Equal Area", "laea" ORIGIN, 10, AT_CENTRE, "lambert_azimuthal_equal_area"},
    {"Albers Equal Area", "aea" CONE, 11, WITH_PARALLELS, "albers_conical_equal_area", MERIDIAN},
    {"Modified Azimuthal Equidistant", "aeqd" ORIGIN, 12, AT_CENTRE, "azimuthal_equidistant"},
    {"Azimuthal Equidistant", "aeqd" ORIGIN, 12, AT_CENTRE, "azimuthal_equidistant"},
    {"Equidistant Conic", "eqdc" CONE, 13, WITH_PARALLELS},
    {"Stereographic", "stere +k=$K" ORIGIN, 14, AT_CENTRE, "stereographic"},
    {"Polar Stereographic (variant B)", "stere +lat_ts=$1" ORIGIN, 15,
     {3095, 0, 3081, 0, 0, 3082, 3083}, "polar_stereographic", FROM_POLE},
    {"Polar Stereographic (variant A)", "stere +k=$K" ORIGIN, 15,
     {3095, 3081, 0, 0, 3092, 3082, 3083}, "polar_stereographic", FROM_POLE},
    {"Oblique Stereographic", "sterea +k=$K" ORIGIN, 16, AT_ORIGIN},
    {"Equidistant Cylindrical", "eqc +lat_ts=$1" ORIGIN, 17, {3088, 3089, 3078, 0, 0, 3082, 3083}},
    {"Cassini-Soldner", "cass" ORIGIN, 18, AT_ORIGIN},
    {"Gnomonic", "gnom" ORIGIN, 19, AT_CENTRE},
    {"Miller Cylindrical", "mill +R_A +lon_0=$L" SHIFT, 20, AT_CENTRE},
    {"Orthographic", "ortho" ORIGIN, 21, AT_CENTRE, "orthographic"},
    {"American Polyconic", "poly" ORIGIN, 22, AT_ORIGIN},
    {"Robinson", "robin +lon_0=$L" SHIFT, 23, AT_CENTRE},
    {"Sinusoidal", "sinu +lon_0=$L" SHIFT, 24, AT_CENTRE, "sinusoidal"},
    {"Van Der Grinten", "vandg +R_A +lon_0=$L" SHIFT, 25, AT_CENTRE},
    {"New Zealand Map Grid", "nzmg" ORIGIN, 26, AT_ORIGIN},
    {"Lambert Cylindrical Equal Area", "cea +lat_ts=$1 +lon_0=$L" SHIFT, 28, WITH_PARALLELS,
     "lambert_cylindrical_equal_area", MERIDIAN},
    {0}};
/* clang-format on */

bool bale_crs_takes(const bale_crs_method *method, bale_crs_parameter parameter) {
    return strstr(method->definition, (char[]){'$', BALE_CRS_LETTERS[parameter], 0});
}
