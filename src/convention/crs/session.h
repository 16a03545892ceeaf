/* PROJ for one call: a context of its own, which owns the objects that are made in it. PROJ's
 * functions give null for a null operand, so a chain of them is checked only at its end. */
#ifndef BALE_CONVENTION_CRS_SESSION_H
#define BALE_CONVENTION_CRS_SESSION_H

#include "base/library.h"

#include <proj.h>
#include <proj_experimental.h>

/* clang-format off */
#define BALE_PROJ_FUNCTIONS(X)                                                                     \
    X(proj_context_create) X(proj_context_destroy) X(proj_log_func) X(proj_destroy)                \
    X(proj_context_set_database_path) X(proj_context_get_database_path) X(proj_create)             \
    X(proj_create_from_wkt) X(proj_create_from_database) X(proj_create_from_name)                  \
    X(proj_list_get) X(proj_list_get_count) X(proj_list_destroy) X(proj_uom_get_info_from_database)\
    X(proj_create_ellipsoidal_2D_cs) X(proj_create_cartesian_2D_cs) X(proj_create_geographic_crs)  \
    X(proj_create_geographic_crs_from_datum) X(proj_create_projected_crs)                          \
    X(proj_create_compound_crs) X(proj_crs_create_bound_crs) X(proj_crs_alter_cs_linear_unit)      \
    X(proj_crs_alter_geodetic_crs) X(proj_normalize_for_visualization) X(proj_is_crs)              \
    X(proj_get_type) X(proj_get_name) X(proj_get_id_auth_name) X(proj_get_id_code)                 \
    X(proj_get_source_crs) X(proj_get_target_crs) X(proj_crs_get_sub_crs) X(proj_crs_is_derived)   \
    X(proj_crs_get_geodetic_crs) X(proj_crs_get_datum_forced) X(proj_get_ellipsoid)                \
    X(proj_ellipsoid_get_parameters) X(proj_get_prime_meridian)                                    \
    X(proj_prime_meridian_get_parameters) X(proj_crs_get_coordinate_system)                        \
    X(proj_cs_get_axis_info) X(proj_crs_get_coordoperation) X(proj_coordoperation_get_method_info) \
    X(proj_coordoperation_get_param_count) X(proj_coordoperation_get_param)                        \
    X(proj_coordoperation_get_towgs84_values) X(proj_as_wkt)                                       \
    X(proj_is_equivalent_to_with_ctx)
/* clang-format on */

extern struct bale_proj_functions { BALE_PROJ_FUNCTIONS(BALE_SYMBOL_POINTER) } bale_proj;

typedef struct bale_proj_session {
    PJ_CONTEXT *context;
    PJ *made[128];
    int count;
} bale_proj_session;

/* Close it even if this fails. */
bale_status bale_proj_open(bale_proj_session *session, bale_error *error);
void bale_proj_close(bale_proj_session *session);

/* Takes over an object, which may be null, and gives it back. */
PJ *bale_proj_keep(bale_proj_session *session, PJ *object);

/* Calls a function that makes an object. */
#define BALE_PROJ(session, function, ...)                                                          \
    bale_proj_keep(session, bale_proj.proj_##function((session)->context, __VA_ARGS__))

/* From EPSG's register; null if it has no such thing. */
PJ *bale_proj_by_code(bale_proj_session *session, int code, PJ_CATEGORY category);
PJ *bale_proj_by_name(bale_proj_session *session, const char *name, PJ_TYPE type);

/* WKT, or an authority's code such as "EPSG:4326". Null for any other text. */
PJ *bale_proj_parse(bale_proj_session *session, const char *text);

/* The EPSG code that an object claims, if GeoTIFF can hold that; otherwise 0. */
int bale_proj_code_of(const PJ *object);

/* Whatever the order of their axes. */
bool bale_proj_equivalent(bale_proj_session *session, const PJ *a, const PJ *b);

#endif
