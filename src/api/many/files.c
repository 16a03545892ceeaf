/* Finds the files, and takes their pieces. Each is opened so that it holds no descriptor. */
#include "api/many/many.h"

#include "api/lineage/lineage.h"
#include "convention/convention.h"
#include "convention/coordinates.h"
#include "label/dataset.h"
#include "label/times.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "store/pattern.h"
#include "store/tree.h"

#include <errno.h>

/* Of a coordinate that is read while its file is open, and kept. */
#define MOST_HELD BALE_MIB

/* HTTP has no listings, and its question mark starts a query. */
static const char *find_pattern(const char *path, bale_context *context) {
    if (bale_is_url(path)) {
        const bale_store_type *type = bale_store_type_of(path);
        const char *key =
            type && type->can & BALE_STORE_LISTS ? strchr(strstr(path, "://") + 3, '/') : NULL;
        return key ? bale_pattern_start(key + 1) : NULL;
    }
    const char *start = bale_pattern_start(path);
    return start && BALE_IO(context, inspect, path, &(bale_file_state){0}) != 0 ? start : NULL;
}

bool bale_is_pattern(bale_context *context, const char *given) {
    bale_path path;
    bale_split_name_off(&path, context, given);
    return find_pattern(path.text, context) != NULL;
}

/* Whether the key has an object, or others below it. An empty one may be a folder that has lost
 * its keys, and S3 may deny access to a key that is absent. */
static bale_status find_key(bool *found, bale_store *store, const char *key, bale_error *error) {
    bale_object object = {0};
    bale_names names = {0};
    bale_error cause = {0};
    bale_status status = bale_store_can(store, BALE_STORE_SESSION)
                             ? BALE_OK
                             : bale_store_probe(&object, store, key, &cause);
    if (status == BALE_OK ? !object.total : cause.os_error == EACCES)
        status = bale_store_list_tree(&names, store, bale_prefix_of(key).text, &cause);
    *found = object.total || names.count;
    bale_names_free(&names);
    if (status != BALE_OK && error)
        *error = cause;
    return status;
}

static bale_status open_root(bale_store **store, bale_path *root, bale_context *context,
                             const char *path, const char *pattern,
                             const bale_remote_options *remote, bale_error *error) {
    root->text[0] = '\0';
    bale_text_append(root->text, sizeof root->text, "%.*s", (int)(pattern - path), path);
    return bale_store_open(store, context, *root->text ? root->text : ".", remote, error);
}

bale_status bale_needs_matching(bool *needed, bale_context *context, const char *given,
                                const bale_open_options *options, bale_error *error) {
    bale_path path, root;
    bale_split_name_off(&path, context, given);
    const char *pattern = find_pattern(path.text, context);
    *needed = pattern != NULL;
    if (!pattern || !bale_is_url(path.text))
        return BALE_OK;
    for (char *end = strchr(path.text, '\0'); end[-1] == '/';)
        *--end = '\0';
    if (bale_key_check(pattern, NULL) != BALE_OK)
        return BALE_OK;
    bale_store *store;
    bool found;
    BALE_TRY(open_root(&store, &root, context, path.text, pattern, options ? options->remote : NULL,
                       error));
    const bale_status status = find_key(&found, store, pattern, error);
    bale_store_release(store);
    *needed = !found;
    return status;
}

static bale_status expand(bale_many *self, const char *given, bale_error *error) {
    BALE_REQUIRE(given, error);
    bale_context *context = self->in.context;
    bool needed;
    BALE_TRY(bale_needs_matching(&needed, context, given, &self->options, error));
    bale_path path, root;
    const char *name = bale_split_name_off(&path, context, given);
    const char *pattern = needed ? find_pattern(path.text, context) : NULL;
    if (!pattern)
        return bale_names_add(&self->paths, context, error, "%s", given);
    self->patterned = true;
    bale_store *store;
    bale_names keys = {0};
    BALE_TRY(open_root(&store, &root, context, path.text, pattern, self->options.remote, error));
    bale_status status = bale_pattern_match(&keys, store, pattern, error);
    bale_names_sort(&keys, 0);
    if (status == BALE_OK && !keys.count)
        status = bale_io_checked(ENOENT, "find a match for", path.text, error);
    for (int64_t i = 0; status == BALE_OK && i < keys.count; i++)
        status = bale_names_add(&self->paths, context, error, "%s%s%s%s", root.text, keys.items[i],
                                name ? "::" : "", name ? name : "");
    bale_names_free(&keys);
    bale_store_release(store);
    return status;
}

void bale_many_start(bale_many *self, bale_context *context, const char *const *paths,
                     int64_t count, const bale_open_options *options, bale_error *error) {
    *self = (bale_many){{context, .error = error}, options ? *options : (bale_open_options){0}};
    bale_builder *in = &self->in;
    if (self->options.writable)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "many files can only be read; open one to change it");
    for (int64_t i = 0; i < count && BALE_STEP(in, expand(self, paths[i], error));)
        i++;
    if (BALE_STEP(in, bale_spool_new(&self->spool, context, NULL, error)))
        bale_build_note(in, bale_allocated((self->places = json_object_new_object()), error));
}

bale_status bale_many_finish(bale_many *self) {
    const bale_status status = bale_build_finish(NULL, &self->in, NULL);
    json_object_put(self->places);
    bale_holdings_release(self->holdings);
    bale_spool_release(self->spool);
    bale_names_free(&self->paths);
    return status;
}

const char *bale_many_path(bale_many *self, int64_t file) {
    return bale_build_format(&self->in, "%.300s", bale_path_shown(self->paths.items[file]).text);
}

bale_series *bale_many_find(const bale_many *self, const char *key) {
    json_object *place = key ? bale_json_get(self->places, key) : NULL;
    return place ? json_object_get_userdata(place) : NULL;
}

/* Null after a failure. */
static bale_series *series_for(bale_many *self, const char *key, int64_t file) {
    bale_builder *in = &self->in;
    bale_series *series = bale_many_find(self, key);
    if (series || !(series = bale_build_memory(in, 1, sizeof *series)))
        return series;
    *series =
        (bale_series){bale_build_format(in, "%s", key),
                      bale_build_memory(in, self->paths.count, sizeof(bale_file_piece)), file};
    bool valid = true;
    json_object *place = bale_json_set(self->places, key, json_object_new_boolean(true), &valid);
    if (!BALE_STEP(in, bale_allocated(valid, in->error)))
        return NULL;
    json_object_set_userdata(place, series, NULL);
    *(self->last ? &self->last->next : &self->series) = series;
    return self->last = series;
}

static bale_array *adopt(bale_builder *in, bale_array *array) {
    return array ? BALE_MAKE(in, (in->next = bale_retain(array), BALE_OK)) : NULL;
}

/* One file while it is open. Its builder lets go of all that is not kept. */
typedef struct visit {
    bale_many *many;
    int64_t file;
    uint64_t stamp;
    bale_builder in;
} visit;

/* Reading it later would open the file again. Files that have the same share one copy. */
static bale_array *hold(visit *self, const bale_series *series, bale_array *values) {
    bale_builder *in = &self->in;
    const bale_array *first = bale_first_of(series)->values;
    const int64_t count = bale_array_size(values), size = bale_size_mul(count, values->dtype->size);
    if (size > MOST_HELD || values->dtype->kind == 'T' || values->kind->composite)
        return values;
    const void *data = bale_build_values(in, values, values->dtype);
    if (data && first && first->dtype == values->dtype &&
        bale_shape_equal(&first->shape, &values->shape)) {
        const void *known = bale_build_values(in, (bale_array *)first, first->dtype);
        if (known && memcmp(known, data, (size_t)size) == 0)
            return (bale_array *)first;
    }
    return bale_build_snapshot(
        in,
        bale_build_reshape(in, bale_build_list(in, values->dtype, data, count), &values->shape));
}

/* Null after a failure. */
static bale_series *add_piece(visit *self, const char *key, bale_file_piece piece,
                              bool is_coordinate) {
    bale_builder *kept = &self->many->in;
    bale_series *series = bale_build_ok(&self->in) ? series_for(self->many, key, self->file) : NULL;
    if (!series)
        return NULL;
    bale_named *named = &piece.named;
    if (is_coordinate)
        named->values = hold(self, series, named->values);
    if (!bale_build_ok(&self->in))
        return NULL;
    series->is_coordinate |= is_coordinate;
    named->name = bale_build_format(kept, "%s", named->name ? named->name : "");
    for (int axis = 0; named->values && axis < named->values->shape.ndim; axis++)
        named->dims[axis] =
            named->dims[axis] ? bale_build_format(kept, "%s", named->dims[axis]) : NULL;
    named->values = adopt(kept, named->values);
    named->attributes = bale_build_attributes(kept, bale_attributes_retain(named->attributes));
    piece.stored.version = adopt(kept, piece.stored.version);
    piece.stored.attributes =
        bale_build_attributes(kept, bale_attributes_retain(piece.stored.attributes));
    series->pieces[self->file] = piece;
    return bale_build_ok(kept) ? series : NULL;
}

/* Takes over the state. */
static bale_state borrow(bale_builder *in, bale_state state) {
    const bale_state borrowed = {
        adopt(in, state.version),
        bale_build_attributes(in, bale_attributes_retain(state.attributes))};
    bale_state_release(state);
    return borrowed;
}

static bale_file_piece piece_of(visit *self, bale_array *array, const char *name) {
    bale_builder *in = &self->in;
    bale_file_piece piece = {{name, bale_build_nothing(in)}};
    bale_state state;
    bool packed;
    if (BALE_STEP(in, bale_stored_state(&state, array, &in->moment, in->error))) {
        const uint64_t commit = bale_commit_name(self->stamp, state.version);
        self->many->stamp = bale_name_mix(self->many->stamp, &commit, sizeof commit);
        bale_state_release(state);
    }
    if (BALE_STEP(in, bale_array_state_at(&state, array, &in->moment, in->error))) {
        state = borrow(in, state);
        piece.named = (bale_named){name, state.version, .attributes = state.attributes};
        bale_read_dims(in, &piece.named);
    }
    if (bale_build_ok(in) && bale_convention_of(array) &&
        BALE_STEP(in, bale_portable_state(&state, &packed, array, &in->moment, in->error))) {
        state = borrow(in, state);
        piece.stored = packed ? state : (bale_state){0};
    }
    return piece;
}

/* The keys of the data and of the global attributes are no coordinate's. */
static void add_array(visit *self, bale_array *array) {
    bale_builder *in = &self->in;
    bale_file_piece piece = piece_of(self, array, NULL);
    const bale_labelled labels = bale_labelled_of(in, array);
    piece.named.name = labels.data.name;
    memcpy(piece.named.dims, labels.data.dims, sizeof piece.named.dims);
    self->many->data = add_piece(self, "/data", piece, false);
    add_piece(self, "", (bale_file_piece){{.attributes = labels.global}}, false);
    for (const bale_coordinate *one = labels.coordinates;
         one && one < labels.coordinates + labels.count; one++) {
        bale_series *series = add_piece(self, one->named.name, (bale_file_piece){one->named}, true);
        if (series && one->bounds.values)
            series->bounds = add_piece(self, bale_build_format(in, "%s/bounds", series->key),
                                       (bale_file_piece){one->bounds}, true);
        if (series && series->bounds)
            series->bounds->is_bounds = true;
    }
}

static void add_failure(visit *self, const char *name, const bale_error *cause) {
    bale_builder *kept = &self->many->in;
    bale_series *series = series_for(self->many, name, self->file);
    if (series && !series->failure && (series->failure = bale_build_memory(kept, 1, sizeof *cause)))
        *series->failure = *cause;
}

/* One that bale cannot read fails only those who ask for it. */
static bale_file_piece member_of(visit *self, bale_group *group, const char *name) {
    bale_builder *in = &self->in;
    bale_error cause;
    bale_file_piece piece = {{name}};
    if (!*name || name[strlen(name) - 1] == '/') {
        if (BALE_STEP(in, bale_group_attributes(&piece.named.attributes, group, name, in->error)))
            bale_build_attributes(in, piece.named.attributes);
        return piece;
    }
    bale_array *array;
    const bale_status status = bale_group_get(&array, NULL, group, name, &cause);
    if (status == BALE_ERROR_TYPE || status == BALE_ERROR_UNSUPPORTED)
        add_failure(self, name, &cause);
    else if (status != BALE_OK)
        BALE_REFUSE(in, status, "%s", cause.message);
    piece = array ? piece_of(self, array, name) : (bale_file_piece){0};
    bale_release(array);
    return piece;
}

static void add_members(visit *self, bale_group *group) {
    bale_builder *in = &self->in;
    bale_names names = {0};
    json_object *linked = json_object_new_object();
    if (BALE_STEP(in, bale_allocated(linked, in->error)))
        bale_build_note(in, bale_group_members_as_added(&names, group, in->error));
    bale_file_piece *pieces = bale_build_memory(in, names.count + 1, sizeof *pieces);
    for (int64_t i = 0; bale_build_ok(in) && i <= names.count; i++) {
        pieces[i] = member_of(self, group, i ? names.items[i - 1] : "");
        if (bale_build_ok(in))
            bale_build_note(in, bale_note_coordinates(linked, in->context,
                                                      pieces[i].named.attributes, in->error));
    }
    for (int64_t i = 0; bale_build_ok(in) && i <= names.count; i++) {
        const bale_named *named = &pieces[i].named;
        if (named->name)
            add_piece(self, named->name, pieces[i],
                      named->values &&
                          (bale_is_coordinate(linked, named->name) ||
                           (named->values->shape.ndim < 2 && bale_holds_times(in, named))));
    }
    json_object_put(linked);
    bale_names_free(&names);
}

/* One array needs its labels to be ordered and checked. Those of a group are among its members. */
static void visit_files(bale_many *many, bool for_groups) {
    bale_open_options options = many->options;
    options.unlabelled = for_groups;
    for (int64_t file = 0; bale_build_ok(&many->in) && file < many->paths.count; file++) {
        visit self = {many, file, .in = {many->in.context, .error = many->in.error}};
        bale_builder *in = &self.in;
        bale_array *array = NULL;
        bale_group *group = NULL, *pinned = NULL;
        if (BALE_STEP(in, bale_context_check_cancel(in->context, in->error)))
            bale_build_note(
                in, bale_open_one_of_many(for_groups ? NULL : &array, for_groups ? &group : NULL,
                                          &self.stamp, in->context, many->paths.items[file],
                                          &options, many->spool, &many->holdings, in->error));
        if (array)
            add_array(&self, array);
        if (group && BALE_STEP(in, bale_group_pin(&pinned, group, in->error)))
            add_members(&self, pinned);
        const bale_status status = bale_build_finish(NULL, in, NULL);
        bale_build_note(&many->in, BALE_EXPLAIN(status, in->error, "join %s",
                                                bale_path_shown(many->paths.items[file]).text));
        bale_release(array);
        bale_group_release(pinned);
        bale_group_release(group);
    }
}

void bale_many_read_arrays(bale_many *self) { visit_files(self, false); }

void bale_many_read_groups(bale_many *self) {
    bale_builder *in = &self->in;
    visit_files(self, true);
    for (bale_series *one = self->series; one && bale_build_ok(in); one = one->next) {
        const bale_attributes *attributes = bale_first_of(one)->attributes;
        const char *name = bale_text_attribute(in, attributes, "bounds");
        name = name ? name : bale_text_attribute(in, attributes, "climatology");
        bale_series *bounds =
            name ? bale_many_find(self, bale_path_beside(in, one->key, name)) : NULL;
        if (bounds && bounds != one && !bounds->failure && bale_first_of(bounds)->values)
            (one->bounds = bounds)->is_bounds = true;
    }
}
