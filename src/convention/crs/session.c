#include "convention/crs/session.h"

#include "base/memory.h"
#include "convention/geokeys.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct bale_proj_functions bale_proj;

static void ignore(void *user, int level, const char *message) {
    (void)user, (void)level, (void)message;
}

/* The database that was installed with the library comes first. PROJ_DATA may lead to that of
 * another version, which some other package has brought. */
static bool open_database(PJ_CONTEXT *context) {
    char shipped[PATH_MAX] = "";
    const char *path = bale_find_shipped(shipped, "proj.db") ? shipped : BALE_PROJ_DATABASE;
    return bale_proj.proj_context_set_database_path(context, path, NULL, NULL) ||
           bale_proj.proj_context_set_database_path(context, NULL, NULL, NULL);
}

bale_status bale_proj_open(bale_proj_session *self, bale_error *error) {
    static bale_library library = {BALE_PROJ_LIBRARY, BALE_PROJ_FUNCTIONS(BALE_SYMBOL_NAME),
                                   &bale_proj};
    *self = (bale_proj_session){0};
    const bale_status status = bale_library_load(&library, error);
    BALE_TRY(BALE_EXPLAIN(status, error, "translating a map projection"));
    BALE_TRY(bale_allocated((self->context = bale_proj.proj_context_create()), error));
    bale_proj.proj_log_func(self->context, NULL, ignore);
    return open_database(self->context)
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           "translating a map projection needs PROJ's proj.db; install proj-data, "
                           "or set PROJ_DATA to its folder");
}

void bale_proj_close(bale_proj_session *self) {
    while (self->count > 0)
        bale_proj.proj_destroy(self->made[--self->count]);
    if (self->context)
        bale_proj.proj_context_destroy(self->context);
}

PJ *bale_proj_keep(bale_proj_session *self, PJ *object) {
    if (object && self->count < BALE_COUNT(self->made))
        return self->made[self->count++] = object;
    bale_proj.proj_destroy(object);
    return NULL;
}

PJ *bale_proj_by_code(bale_proj_session *self, int code, PJ_CATEGORY category) {
    char text[16];
    snprintf(text, sizeof text, "%d", code);
    return code ? BALE_PROJ(self, create_from_database, "EPSG", text, category, 0, NULL) : NULL;
}

PJ *bale_proj_by_name(bale_proj_session *self, const char *name, PJ_TYPE type) {
    PJ_OBJ_LIST *list =
        bale_proj.proj_create_from_name(self->context, "EPSG", name, &type, 1, 0, 1, NULL);
    PJ *found =
        list && bale_proj.proj_list_get_count(list) ? BALE_PROJ(self, list_get, list, 0) : NULL;
    bale_proj.proj_list_destroy(list);
    return found;
}

/* PROJ itself would guess at any text, and open the files that it names. */
PJ *bale_proj_parse(bale_proj_session *self, const char *text) {
    static const char *const lenient[] = {"STRICT=NO", NULL};
    char authority[16], code[16];
    int end = 0;
    PJ *found = NULL;
    if (strchr(text, '['))
        found = BALE_PROJ(self, create_from_wkt, text, lenient, NULL, NULL);
    else if (sscanf(text, " %15[A-Za-z]:%15[A-Z0-9] %n", authority, code, &end) == 2 && !text[end])
        found = BALE_PROJ(self, create, text);
    return found && bale_proj.proj_is_crs(found) ? found : NULL;
}

int bale_proj_code_of(const PJ *object) {
    const char *authority = object ? bale_proj.proj_get_id_auth_name(object, 0) : NULL;
    const long code = authority && strcmp(authority, "EPSG") == 0
                          ? strtol(bale_proj.proj_get_id_code(object, 0), NULL, 10)
                          : 0;
    return code > 0 && code < BALE_GEO_USER_DEFINED ? (int)code : 0;
}

bool bale_proj_equivalent(bale_proj_session *self, const PJ *a, const PJ *b) {
    a = a ? BALE_PROJ(self, normalize_for_visualization, a) : NULL;
    b = b ? BALE_PROJ(self, normalize_for_visualization, b) : NULL;
    return a && b &&
           bale_proj.proj_is_equivalent_to_with_ctx(self->context, a, b,
                                                    PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS);
}
