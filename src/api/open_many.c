/* Many files as one array. Each is opened so that it holds no descriptor. */
#include "api/formats.h"

#include "base/memory.h"
#include "io/pattern.h"

#include <errno.h>
#include <strings.h>

/* Files that differ in one of these mean different things by the same numbers. */
static const char *const binding[] = {"units",      "calendar",   "columns", "scale_factor",
                                      "add_offset", "_FillValue", "nodata",  BALE_DIMENSION_NAMES};

typedef struct many {
    bale_context *context;
    bale_many_options how;
    const bale_open_options *options;
    bale_names paths;
    bale_spool *spool;
    bale_array **parts; /* snapshots */
    int64_t count;
    bale_attributes *attributes;                 /* that all so far agree on */
    bale_attributes *bound[BALE_COUNT(binding)]; /* of the first file that has each */
} many;

/* HTTP has no listings, and its question mark starts a query. */
static const char *find_pattern(const char *path, bale_context *context) {
    if (bale_is_url(path)) {
        const char *key = strncasecmp(path, "s3://", 5) == 0 ? strchr(path + 5, '/') : NULL;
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
    bale_keystore *store;
    bale_names keys = {0};
    BALE_TRY(
        bale_is_url(root.text)
            ? bale_connect(&store, self->context, root.text, self->options, error)
            : bale_keystore_of_folder(&store, self->context, *root.text ? root.text : ".", error));
    bale_status status = bale_pattern_match(&keys, store, pattern, error);
    bale_names_sort(&keys, 0);
    if (status == BALE_OK && !keys.count)
        status = bale_io_checked(ENOENT, "find a match for", path.text, error);
    for (int64_t i = 0; status == BALE_OK && i < keys.count; i++)
        status = bale_names_add(&self->paths, self->context, error, "%s%s%s%s", root.text,
                                keys.items[i], name ? "::" : "", name ? name : "");
    bale_names_free(&keys);
    bale_keystore_release(store);
    return status;
}

/* By their values, which each program compresses in its own way. Either may be null. */
static bale_status compare(bool *same, bale_context *context, const bale_attribute *a,
                           const bale_attribute *b, bale_error *error) {
    *same = a && b && a->size == b->size && memcmp(a->chunk, b->chunk, (size_t)a->size) == 0;
    if (*same || !a || !b)
        return BALE_OK;
    bale_bytes x = {0}, y = {0};
    bale_status status =
        bale_attribute_decode(&x, context, a->chunk, a->size, BALE_MAX_ATTRIBUTE_BYTES, error);
    if (status == BALE_OK)
        status =
            bale_attribute_decode(&y, context, b->chunk, b->size, BALE_MAX_ATTRIBUTE_BYTES, error);
    *same = status == BALE_OK && x.size == y.size && memcmp(x.data, y.data, x.size) == 0;
    bale_bytes_release(&x);
    bale_bytes_release(&y);
    return status;
}

static bale_status check_binding(many *self, bale_attributes *other, bale_error *error) {
    for (int i = 0; i < BALE_COUNT(binding); i++) {
        const bale_attribute *theirs = bale_attributes_find(other, binding[i]);
        if (!theirs)
            continue;
        if (!self->bound[i])
            self->bound[i] = bale_attributes_retain(other);
        bool same;
        BALE_TRY(compare(&same, self->context, bale_attributes_find(self->bound[i], binding[i]),
                         theirs, error));
        if (!same)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "its attribute '%s' is not that of the files before it; open them one "
                             "by one, and concatenate",
                             binding[i]);
    }
    return BALE_OK;
}

static bale_status keep_common(many *self, const bale_attributes *other, bale_error *error) {
    for (int64_t i = self->attributes ? self->attributes->count : 0; i-- > 0;) {
        const bale_attribute *ours = self->attributes->items[i];
        bale_attributes *fewer;
        bool same;
        BALE_TRY(
            compare(&same, self->context, ours, bale_attributes_find(other, ours->name), error));
        if (same && !(self->how.stack && strcmp(ours->name, BALE_DIMENSION_NAMES) == 0))
            continue;
        BALE_TRY(bale_attributes_with(&fewer, self->attributes, self->context, ours->name, NULL, 0,
                                      error));
        bale_attributes_release(self->attributes);
        self->attributes = fewer;
    }
    return BALE_OK;
}

static bale_status check_shape(const many *self, const bale_extents *shape, bale_error *error) {
    const bale_extents *first = &self->parts[0]->shape;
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

static bale_status add_part(many *self, const char *path, bale_error *error) {
    bale_array *array = NULL;
    bale_state state;
    BALE_TRY(bale_context_check_cancel(self->context, error));
    BALE_TRY(bale_open_one_of_many(&array, self->context, path, self->options, self->spool, error));
    bale_status status = bale_array_state(&state, array, error);
    bale_release(array);
    BALE_TRY(status);
    if (!self->count)
        self->attributes = bale_attributes_retain(state.attributes);
    self->parts[self->count++] = state.version;
    status = check_shape(self, &state.version->shape, error);
    if (status == BALE_OK)
        status = check_binding(self, state.attributes, error);
    if (status == BALE_OK)
        status = keep_common(self, state.attributes, error);
    bale_attributes_release(state.attributes);
    return BALE_EXPLAIN(status, error, "join %s", bale_path_shown(path).text);
}

static bale_status join(bale_array **array, many *self, const char *const *paths, int64_t count,
                        bale_error *error) {
    for (int64_t i = 0; i < count; i++)
        BALE_TRY(expand(self, paths[i], error));
    BALE_TRY(bale_spool_new(&self->spool, self->context, NULL, error));
    BALE_TRY(BALE_NEW(self->parts, self->context, self->paths.count, error));
    for (int64_t i = 0; i < self->paths.count; i++)
        BALE_TRY(add_part(self, self->paths.items[i], error));
    bale_array *joined;
    bale_state state = {0};
    BALE_TRY((self->how.stack ? bale_stack : bale_concatenate)(&joined, self->parts, self->count,
                                                               self->how.axis, error));
    const bale_status status = bale_array_snapshot(&state.version, joined, error);
    bale_release(joined);
    BALE_TRY(status);
    state.attributes = bale_attributes_retain(self->attributes);
    return bale_variable_new(array, state, NULL, true, error);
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
                 options ? options : &(bale_open_options){0}};
    const bale_status status = join(array, &self, paths, count, error);
    while (self.count > 0)
        bale_release(self.parts[--self.count]);
    bale_free(self.parts);
    bale_attributes_release(self.attributes);
    for (int i = 0; i < BALE_COUNT(binding); i++)
        bale_attributes_release(self.bound[i]);
    bale_spool_release(self.spool);
    bale_names_free(&self.paths);
    return status;
}
