/* Many files as one array. Each is opened so that it holds no descriptor. */
#include "api/group.h"

#include "api/agreement.h"
#include "api/lineage/lineage.h"
#include "array/moment.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "store/pattern.h"

#include <errno.h>

/* Snapshots of the files so far, in one form, and the attributes that they agree on. */
typedef struct series {
    bale_array **parts;
    bale_agreement agreement;
} series;

typedef struct many {
    bale_context *context;
    bale_many_options how;
    const bale_open_options *options;
    bale_names paths;
    bale_spool *spool;
    bale_holdings *holdings;
    int64_t count;
    series shown;
    series stored; /* beneath physical values; it counts only while `packed_alike` */
    bool packed_alike;
    uint64_t stamp; /* from the commits of all files */
} many;

/* HTTP has no listings, and its question mark starts a query. */
static const char *find_pattern(const char *path, bale_context *context) {
    if (bale_is_url(path)) {
        const bale_store_type *type = bale_store_type_of(path);
        const char *key =
            type && type->can & BALE_STORE_LISTS ? strchr(strstr(path, "://") + 3, '/') : NULL;
        return key ? bale_pattern_start(key + 1) : NULL;
    }
    return BALE_IO(context, inspect, path, &(bale_file_state){0}) == 0 ? NULL
                                                                       : bale_pattern_start(path);
}

bool bale_is_pattern(bale_context *context, const char *given) {
    bale_path path;
    bale_split_name_off(&path, context, given);
    return find_pattern(path.text, context) != NULL;
}

static bale_status expand(many *self, const char *given, bale_error *error) {
    BALE_REQUIRE(given, error);
    bale_path path, root = {""};
    const char *name = bale_split_name_off(&path, self->context, given);
    const char *pattern = find_pattern(path.text, self->context);
    if (!pattern)
        return bale_names_add(&self->paths, self->context, error, "%s", given);
    bale_text_append(root.text, sizeof root.text, "%.*s", (int)(pattern - path.text), path.text);
    bale_store *store;
    bale_names keys = {0};
    BALE_TRY(bale_store_open(&store, self->context, *root.text ? root.text : ".",
                             self->options->remote, error));
    bale_status status = bale_pattern_match(&keys, store, pattern, error);
    bale_names_sort(&keys, 0);
    if (status == BALE_OK && !keys.count)
        status = bale_io_checked(ENOENT, "find a match for", path.text, error);
    for (int64_t i = 0; status == BALE_OK && i < keys.count; i++)
        status = bale_names_add(&self->paths, self->context, error, "%s%s%s%s", root.text,
                                keys.items[i], name ? "::" : "", name ? name : "");
    bale_names_free(&keys);
    bale_store_release(store);
    return status;
}

static bale_status check_shape(const many *self, const bale_extents *shape, bale_error *error) {
    const bale_extents *first = &self->shown.parts[0]->shape;
    bale_extents same = *shape;
    int axis = self->how.axis;
    if (!self->how.stack && first->ndim && bale_axis_resolve(&axis, first->ndim, NULL) == BALE_OK)
        same.length[axis] = first->length[axis];
    return bale_shape_equal(&same, first)
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_VALUE,
                           "its shape %s does not go with the first file's %s",
                           bale_format_shape(shape).text, bale_format_shape(first).text);
}

/* Files that are packed alike are joined beneath their physical values, so that a copy stays
 * packed.
 */
static bale_status add_stored(many *self, bale_array *array, bale_moment *moment,
                              bale_error *error) {
    bale_state state;
    if (!(self->packed_alike &=
          bale_convention_of(array) && array->dtype == self->shown.parts[0]->dtype))
        return BALE_OK;
    BALE_TRY(bale_portable_state(&state, &self->packed_alike, array, moment, error));
    self->stored.parts[self->count - 1] = state.version;
    const bale_status status = bale_agreement_add(&self->stored.agreement, state, error);
    bale_attributes_release(state.attributes);
    self->packed_alike &= status == BALE_OK && state.version->dtype == self->stored.parts[0]->dtype;
    return status == BALE_ERROR_VALUE ? BALE_OK : status;
}

static bale_status add_commit(many *self, bale_array *array, uint64_t stamp, bale_moment *moment,
                              bale_error *error) {
    bale_state state;
    BALE_TRY(bale_stored_state(&state, array, moment, error));
    const uint64_t name = bale_commit_name(stamp, state.version);
    self->stamp = bale_name_mix(self->stamp, &name, sizeof name);
    bale_state_release(state);
    return BALE_OK;
}

static bale_status add_part(many *self, const char *path, bale_error *error) {
    bale_array *array = NULL;
    bale_moment moment = {0};
    bale_state state;
    uint64_t stamp;
    BALE_TRY(bale_context_check_cancel(self->context, error));
    BALE_TRY(bale_open_one_of_many(&array, &stamp, self->context, path, self->options, self->spool,
                                   &self->holdings, error));
    bale_status status = bale_array_state_at(&state, array, &moment, error);
    if (status == BALE_OK) {
        self->shown.parts[self->count++] = state.version;
        status = check_shape(self, &state.version->shape, error);
    }
    if (status == BALE_OK)
        status = bale_agreement_add(&self->shown.agreement, state, error);
    if (status == BALE_OK)
        status = add_stored(self, array, &moment, error);
    if (status == BALE_OK)
        status = add_commit(self, array, stamp, &moment, error);
    bale_attributes_release(state.attributes);
    bale_moment_end(&moment);
    bale_release(array);
    return BALE_EXPLAIN(status, error, "join %s", bale_path_shown(path).text);
}

static bale_status join(bale_array **array, many *self, const char *const *paths, int64_t count,
                        bale_error *error) {
    for (int64_t i = 0; i < count; i++)
        BALE_TRY(expand(self, paths[i], error));
    self->shown.agreement.stacked = self->how.stack;
    BALE_TRY(bale_spool_new(&self->spool, self->context, NULL, error));
    BALE_TRY(BALE_NEW(self->shown.parts, self->context, self->paths.count, error));
    BALE_TRY(BALE_NEW(self->stored.parts, self->context, self->paths.count, error));
    for (int64_t i = 0; i < self->paths.count; i++)
        BALE_TRY(add_part(self, self->paths.items[i], error));
    series *all = self->packed_alike ? &self->stored : &self->shown;
    if (self->how.stack)
        BALE_TRY(bale_attributes_replace(&all->agreement.common, self->context,
                                         BALE_DIMENSION_NAMES, NULL, error));
    bale_array *joined;
    bale_state state = {0};
    BALE_TRY((self->how.stack ? bale_stack : bale_concatenate)(&joined, all->parts, self->count,
                                                               self->how.axis, error));
    const bale_status status = bale_array_snapshot(&state.version, joined, error);
    bale_release(joined);
    BALE_TRY(status);
    state.attributes = bale_attributes_retain(all->agreement.common);
    BALE_TRY(bale_variable_new(array, state, NULL, true, error));
    bale_variable_hold(*array, self->holdings);
    if (self->packed_alike)
        BALE_TRY(bale_show_physical(array, error));
    return bale_set_origin(array, &(bale_open_call){paths, count, &self->how, self->options},
                           self->stamp, error);
}

static void free_series(series *self, int64_t count) {
    bale_agreement_free(&self->agreement);
    while (count > 0)
        bale_release(self->parts[--count]);
    bale_free(self->parts);
}

bale_status bale_open_many(bale_array **array, bale_context *context, const char *const *paths,
                           int64_t count, const bale_many_options *how,
                           const bale_open_options *options, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    if (count < 1 || (options && options->writable))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "open_many: it needs at least one path, and only reads");
    BALE_REQUIRE(paths, error);
    many self = {context, how ? *how : (bale_many_options){0},
                 options ? options : &(bale_open_options){0}, .packed_alike = true};
    const bale_status status = join(array, &self, paths, count, error);
    free_series(&self.shown, self.count);
    free_series(&self.stored, self.count);
    bale_holdings_release(self.holdings);
    bale_spool_release(self.spool);
    bale_names_free(&self.paths);
    return status;
}
