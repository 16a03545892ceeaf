/* Saving a group, and saving into one: its members at one moment, each with the storage that suits
 * it. */
#include "api/group.h"

#include "array/attribute_types.h"
#include "array/chunked.h"
#include "base/memory.h"
#include "convention/coordinates.h"
#include "format/members.h"

/* Chunks, blocks and shards apply to the arrays that have as many dimensions, a dtype to floats,
 * and a tolerance to those that take one and are no coordinates. */
static bale_storage storage_for(const bale_array *array, bale_storage storage, bool is_coordinate) {
    const int ndim = array->shape.ndim;
    if (storage.chunks.ndim != ndim)
        storage.chunks.ndim = 0;
    if (storage.blocks.ndim != ndim)
        storage.blocks.ndim = 0;
    if (!ndim || !storage.shards[ndim - 1] || (ndim < BALE_MAX_DIMS && storage.shards[ndim]))
        storage.shards[0] = 0;
    if (array->dtype->kind != 'f')
        storage.dtype = NULL;
    if (storage.codec != BALE_CODEC_ZFP &&
        (is_coordinate || array->dtype->kind != 'f' || bale_is_half(array->dtype)))
        storage.tolerance = 0;
    return storage;
}

static bool keeps_attributes(const bale_saving *saving) {
    return saving->driver->can & BALE_FORMAT_ATTRIBUTES;
}

/* A member that is put back from another commit of its file is stored as it was there, unless the
 * caller says how. zfp would move its values again, so those are kept exactly instead. */
static bale_storage storage_to_restore(const bale_saving *saving, const char *name,
                                       bale_array *array, const bale_array *version,
                                       bale_storage storage) {
    const bale_home *home = bale_is_variable(array) ? bale_variable_home(array) : NULL;
    const bale_chunked *stored = bale_as_chunked(version);
    if (!saving->repository || !stored || !home || !home->member ||
        strcmp(home->path, saving->storage.path) != 0 ||
        strcmp(home->member, name ? bale_path_join(saving->member, name).text : saving->member) !=
            0 ||
        storage.codec || storage.dtype || storage.chunks.ndim || storage.blocks.ndim ||
        bale_storage_has_encoding(&storage) || stored->encoding.codec == BALE_CODEC_ZFP)
        return storage;
    bale_layout_export(&storage, &stored->layout);
    bale_encoding_export(&storage, &stored->encoding, version->dtype, version->shape.ndim);
    return storage;
}

static void add_array(bale_saving *saving, bale_group *group, const char *name,
                      bool is_coordinate) {
    bale_builder *in = &saving->in;
    bale_array *array;
    bale_error cause;
    if (bale_group_get(&array, NULL, group, name, &cause) != BALE_OK) {
        bale_saving_refuse(saving, name, &cause);
        return;
    }
    bale_storage storage = storage_for(array, saving->storage, is_coordinate);
    bale_state state;
    const bale_status status = bale_state_to_copy(&state, &(bool){false}, array, &storage,
                                                  keeps_attributes(saving), &in->moment, in->error);
    if (bale_build_note(in, BALE_EXPLAIN(status, in->error, "%s", name))) {
        storage = storage_to_restore(saving, name, array, state.version, storage);
        bale_saving_add(saving, name, state, &storage);
        bale_state_release(state);
    }
    bale_release(array);
}

static void add_group(bale_saving *saving, bale_group *group, const char *name) {
    bale_state state = {0};
    if (BALE_STEP(&saving->in,
                  bale_group_attributes(&state.attributes, group, name, saving->in.error)))
        bale_saving_add(saving, name, state, &saving->storage);
    bale_state_release(state);
}

/* An array that does not open is reported when its turn comes to be saved. */
static bale_status note_member(json_object *coordinates, bale_group *group, const char *name,
                               bool is_group, bale_error *error) {
    bale_state state = {0};
    bale_array *array = NULL;
    bale_status status = is_group ? bale_group_attributes(&state.attributes, group, name, error)
                                  : bale_group_get(&array, NULL, group, name, error);
    if (!is_group && (status == BALE_ERROR_TYPE || status == BALE_ERROR_UNSUPPORTED))
        return BALE_OK;
    if (array)
        status = bale_array_state(&state, array, error);
    if (status == BALE_OK)
        status = bale_note_coordinates(coordinates, group->context, state.attributes, error);
    bale_state_release(state);
    bale_release(array);
    return status;
}

static bale_status find_coordinates(json_object **coordinates, const bale_names *names,
                                    bale_group *group, bale_error *error) {
    *coordinates = json_object_new_object();
    BALE_TRY(bale_allocated(*coordinates, error));
    BALE_TRY(note_member(*coordinates, group, "", true, error));
    for (int64_t i = 0; i < names->count; i++) {
        char *name = names->items[i], *last = name + strlen(name) - 1;
        const char end = *last;
        *last = (char)(end == '/' ? '\0' : end);
        BALE_TRY(note_member(*coordinates, group, name, end == '/', error));
        *last = end;
    }
    return BALE_OK;
}

static void add_members(bale_saving *saving, bale_names *names, bale_group *group) {
    bale_builder *in = &saving->in;
    /* Where attributes are kept, some arrays are the coordinates of others. */
    if (keeps_attributes(saving) && (saving->storage.dtype || saving->storage.keep_bits))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a dtype or keep_bits would change all arrays of the group, coordinates "
                    "too; name one array");
    if (BALE_STEP(in, saving->driver->catalog ? bale_group_members_as_added(names, group, in->error)
                                              : bale_group_members(names, group, in->error)))
        add_group(saving, group, "");
    json_object *coordinates = NULL;
    if (bale_build_ok(in) && saving->storage.tolerance != 0)
        bale_build_note(in, find_coordinates(&coordinates, names, group, in->error));
    for (int64_t i = 0; bale_build_ok(in) && i < names->count; i++) {
        char *name = names->items[i], *last = name + strlen(name) - 1;
        if (bale_has_member_paths(saving->driver) &&
            !BALE_STEP(in, bale_key_check(name, in->error)))
            break;
        if (*last != '/') {
            add_array(saving, group, name, bale_is_coordinate(coordinates, name));
        } else {
            *last = '\0';
            add_group(saving, group, name);
        }
    }
    json_object_put(coordinates);
}

/* Runs and finishes the saving. */
static bale_status save_members(bale_saving *saving, bale_group *group,
                                const bale_group_save_options *options) {
    bale_names names = {0};
    bale_group *pinned = NULL;
    saving->options = options;
    if (BALE_STEP(&saving->in, bale_group_pin(&pinned, group, saving->in.error)))
        add_members(saving, &names, pinned);
    bale_saving_run(saving, 1);
    const bale_status status = bale_saving_finish(NULL, saving);
    bale_group_release(pinned);
    bale_names_free(&names);
    return status;
}

static bale_status save_only_array(bale_group *group, const char *path, const bale_storage *storage,
                                   bale_error *error) {
    bale_array *array = NULL;
    bale_status status = bale_group_only_array(&array, group, error);
    if (status == BALE_ERROR_VALUE && error)
        bale_text_append(error->message, sizeof error->message,
                         "; only a local %s takes a whole group",
                         bale_extensions_with(BALE_FORMAT_GROUPS, 0).text);
    if (status == BALE_OK)
        status = bale_save(array, path, storage, error);
    bale_release(array);
    return status;
}

bale_status bale_group_save(bale_group *group, const char *path, const bale_storage *given,
                            const bale_group_save_options *options, bale_error *error) {
    BALE_REQUIRE(group, error);
    BALE_REQUIRE(path, error);
    const bale_driver *driver = bale_driver_of_path(&(size_t){0}, path);
    if (!driver || !(driver->can & BALE_FORMAT_GROUPS))
        return save_only_array(group, path, given, error);
    bale_storage storage = given ? *given : (bale_storage){0};
    bale_saving saving;
    storage.path = path;
    bale_saving_start(&saving, group->context, &storage, error);
    return save_members(&saving, group, options);
}

static bale_status save_array(bale_saving *saving, bale_array *array) {
    bale_builder *in = &saving->in;
    bale_state state;
    if (BALE_STEP(in, bale_state_to_copy(&state, &(bool){false}, array, &saving->storage,
                                         keeps_attributes(saving), NULL, in->error))) {
        const bale_storage storage =
            storage_to_restore(saving, NULL, array, state.version, saving->storage);
        bale_saving_add(saving, NULL, state, &storage);
        bale_state_release(state);
    }
    bale_saving_run(saving, 1);
    return bale_saving_finish(NULL, saving);
}

/* Whether the array is a handle to that very member. */
static bool is_member(bale_array *array, bale_dataset *dataset, const char *name) {
    const char *path = bale_is_variable(array) ? bale_variable_followed_path(array) : NULL;
    bale_array *present = NULL;
    bale_state state = {0};
    const bale_home *home = path ? bale_variable_home(array) : NULL;
    const bool same =
        home &&
        (home->member ? home->repository == dataset->repository && strcmp(home->member, name) == 0
                      : strcmp(path, bale_path_join(dataset->root, name).text) == 0) &&
        dataset->type->open(&present, dataset, name, NULL) == BALE_OK &&
        bale_stored_state(&state, array, NULL, NULL) == BALE_OK;
    bale_state_release(state);
    bale_release(present);
    return same;
}

/* One of `array` and `source` is null. */
static bale_status put(bale_group *group, const char *name, bale_array *array, bale_group *source,
                       const bale_storage *storage, const bale_group_save_options *options,
                       bale_error *error) {
    BALE_REQUIRE(name, error);
    BALE_TRY(bale_group_enter_to_change(group, error));
    bale_path full;
    bale_saving saving;
    bale_status status = bale_group_member_name(&full, group, name, error);
    if (status == BALE_OK && (array ? array->context : source->context) != group->context)
        status = BALE_FAIL(error, BALE_ERROR_VALUE, "the member belongs to another context");
    if (status == BALE_OK && (storage || !array || !is_member(array, group->dataset, full.text))) {
        bale_saving_start_within(&saving, group->dataset, full.text, storage, error);
        status = array ? save_array(&saving, array) : save_members(&saving, source, options);
    }
    return bale_group_leave(group, BALE_EXPLAIN(status, error, "put '%.200s'", name));
}

bale_status bale_group_put(bale_group *group, const char *name, bale_array *array,
                           const bale_storage *storage, bale_error *error) {
    BALE_REQUIRE(array, error);
    return put(group, name, array, NULL, storage, NULL, error);
}

bale_status bale_group_put_group(bale_group *group, const char *name, bale_group *source,
                                 const bale_storage *storage,
                                 const bale_group_save_options *options, bale_error *error) {
    BALE_REQUIRE(source, error);
    return put(group, name, NULL, source, storage, options, error);
}
