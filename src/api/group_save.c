/* Saving a group, and saving into one: its members at one moment, each with the storage that suits
 * it. */
#include "api/group_labels.h"

#include "api/outputs.h"
#include "api/pyramid.h"
#include "array/attribute_types.h"
#include "array/chunked.h"
#include "array/overlay.h"
#include "base/memory.h"
#include "convention/coordinates.h"
#include "format/members.h"
#include "label/handle.h"
#include "ops/barrier.h"

/* Chunks, blocks and shards apply to the arrays that have as many dimensions. What changes values
 * applies to floats that are no coordinates. */
static bale_storage storage_for(const bale_array *array, bale_storage storage, bool is_coordinate) {
    const int ndim = array->shape.ndim;
    if (storage.chunks.ndim != ndim)
        storage.chunks.ndim = 0;
    if (storage.blocks.ndim != ndim)
        storage.blocks.ndim = 0;
    if (!ndim || !storage.shards[ndim - 1] || (ndim < BALE_MAX_DIMS && storage.shards[ndim]))
        storage.shards[0] = 0;
    const bool keeps_values = is_coordinate || array->dtype->kind != 'f';
    if (keeps_values) {
        storage.dtype = NULL;
        storage.keep_bits = 0;
    }
    if (is_coordinate && storage.codec == BALE_CODEC_ZFP) {
        storage.codec = BALE_CODEC_AUTO;
        storage.rate = storage.precision = 0;
    }
    if (storage.codec != BALE_CODEC_ZFP && (keeps_values || bale_is_small_float(array->dtype)))
        storage.tolerance = 0;
    return storage;
}

static bool keeps_attributes(const bale_saving *saving) {
    return saving->driver->can & BALE_FORMAT_ATTRIBUTES;
}

/* A member that is put back from another commit of its file is stored as it was there, unless the
 * caller says how. zfp would move its values again, so those are kept exactly instead. */
static bale_storage storage_to_restore(const bale_repository *repository, const char *member,
                                       bale_array *array, const bale_array *version,
                                       bale_storage storage) {
    const bale_home *home = bale_is_variable(array) ? bale_variable_home(array) : NULL;
    const bale_chunked *stored = bale_as_chunked(bale_beneath_overlay(version));
    if (!repository || !stored || !home || !home->member ||
        strcmp(home->path, bale_repository_site(repository)->path) != 0 ||
        strcmp(home->member, member) != 0 || storage.codec || storage.dtype ||
        storage.chunks.ndim || storage.blocks.ndim || bale_storage_has_encoding(&storage) ||
        stored->encoding.codec == BALE_CODEC_ZFP)
        return storage;
    bale_layout_export(&storage, &stored->layout);
    bale_encoding_export(&storage, &stored->encoding, version->dtype, version->shape.ndim);
    return storage;
}

/* `placed` is null if its attributes have all that it needs. */
static void add_array(bale_saving *saving, bale_group *group, const char *name,
                      const bale_placed *placed, bool is_coordinate) {
    bale_builder *in = &saving->in;
    bale_array *array;
    bale_error cause;
    if (bale_group_array(&array, group, name, &cause) != BALE_OK) {
        bale_saving_refuse(saving, name, &cause);
        return;
    }
    bale_storage storage =
        storage_for(array, saving->storage, is_coordinate || (placed && placed->is_coordinate));
    bale_state state;
    const bale_status status = bale_state_to_copy(&state, &(bool){false}, array, &storage,
                                                  keeps_attributes(saving), &in->moment, in->error);
    if (bale_build_note(in, BALE_EXPLAIN(status, in->error, "%s", name))) {
        storage = storage_to_restore(saving->repository, bale_path_join(saving->member, name).text,
                                     array, state.version, storage);
        bale_attributes *attributes =
            placed ? bale_with_links(in, state.attributes, placed) : state.attributes;
        bale_saving_add(saving, name, (bale_state){state.version, attributes}, &storage);
        bale_state_release(state);
    }
    bale_release(array);
}

static void add_group(bale_saving *saving, bale_group *group, const char *name,
                      bale_attributes *otherwise) {
    bale_attributes *own = NULL;
    if (BALE_STEP(&saving->in, bale_group_attributes(&own, group, name, saving->in.error)))
        bale_saving_add(saving, name, (bale_state){NULL, own ? own : otherwise}, &saving->storage);
    bale_attributes_release(own);
}

/* All of a file has its coordinates already. A part of one may have them in the groups above. */
static bool brings_coordinates(const bale_saving *saving, const bale_group *group) {
    return keeps_attributes(saving) &&
           (group->dataset->borrowed || (*group->prefix && group->dataset->physical));
}

static void add_members(bale_saving *saving, bale_names *names, bale_group *group) {
    bale_builder *in = &saving->in;
    const bale_storage *storage = &saving->storage;
    const bool ordered = saving->driver->can & (BALE_FORMAT_COMMITS | BALE_FORMAT_NETCDF);
    if (!BALE_STEP(in, ordered ? bale_group_members_as_added(names, group, in->error)
                               : bale_group_members(names, group, in->error)))
        return;
    const bale_group_layout layout = brings_coordinates(saving, group)
                                         ? bale_lay_out_group(in, group, names)
                                         : (bale_group_layout){0};
    add_group(saving, group, "", layout.global);
    json_object *coordinates = NULL;
    if (bale_build_ok(in) && keeps_attributes(saving) &&
        (storage->tolerance != 0 || storage->dtype || storage->keep_bits ||
         storage->codec == BALE_CODEC_ZFP))
        bale_build_note(in, bale_group_coordinate_names(&coordinates, names, group, in->error));
    for (int64_t i = 0, next = 0; bale_build_ok(in) && i < names->count; i++) {
        char *name = names->items[i], *last = name + strlen(name) - 1;
        const bool is_placed =
            layout.labelled && next < layout.count && layout.arrays[next].path == name;
        if (bale_has_member_paths(saving->driver) &&
            !BALE_STEP(in, bale_key_check(name, in->error)))
            break;
        if (*last != '/') {
            add_array(saving, group, name, is_placed ? &layout.arrays[next++] : NULL,
                      bale_is_coordinate(coordinates, name));
        } else {
            *last = '\0';
            add_group(saving, group, name, NULL);
        }
    }
    const bale_storage plain = bale_storage_of_coordinates(storage);
    for (int64_t i = 0; i < layout.added_count; i++)
        bale_saving_add(saving, layout.added[i].name, layout.added[i].state, &plain);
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

static bale_state state_to_copy(bale_builder *in, bale_array *array, const bale_storage *storage) {
    bale_state state = {0};
    if (bale_build_ok(in))
        bale_build_note(in, bale_state_to_copy(&state, &(bool){false}, array, storage, true,
                                               &in->moment, in->error));
    return bale_build_state(in, state);
}

/* All the rest goes into an attribute of the data, as it is. False if there is no need for that. */
static bool save_embedding(bale_builder *in, bale_group *group, const bale_names *names,
                           const char *name, const bale_storage *storage) {
    bale_array *array = BALE_MAKE(in, bale_group_array(&in->next, group, name, in->error));
    bale_state data = state_to_copy(in, array, storage);
    if (!bale_build_ok(in) || !bale_attributes_find(data.attributes, BALE_DIMENSION_NAMES) ||
        ((group->dataset->borrowed || *group->prefix) && bale_labelled_of(in, array).count))
        return false;
    bale_embedded rest = {name, NULL, bale_build_memory(in, names->count, sizeof *rest.others)};
    if (BALE_STEP(in, bale_group_attributes(&rest.global, group, "", in->error)))
        rest.global = bale_build_attributes(in, rest.global);
    for (int64_t i = 0; bale_build_ok(in) && i < names->count; i++) {
        const char *other = names->items[i];
        if (strchr(other, '/'))
            return false;
        if (other == name)
            continue;
        array = BALE_MAKE(in, bale_group_array(&in->next, group, other, in->error));
        rest.others[rest.count++] = (bale_cf_variable){other, state_to_copy(in, array, NULL)};
    }
    data.attributes = bale_with_embedded(in, data.attributes, &rest);
    if (bale_build_ok(in))
        bale_build_note(in, bale_save_state(NULL, data, storage, in->error));
    return true;
}

static bale_status save_only_array(bale_group *group, const bale_driver *driver,
                                   const bale_storage *storage, bale_error *error) {
    bale_builder in = {group->context, .error = error};
    bale_names names = {0};
    const char *name = NULL;
    bale_path finest = {""};
    if (driver && driver->can & BALE_FORMAT_BLOCKS &&
        BALE_STEP(&in, bale_group_finest_level(&finest, group, error)) && !*finest.text &&
        BALE_STEP(&in, bale_group_members_as_added(&names, group, error)))
        bale_build_note(&in, bale_group_data_variable(&name, &names, group, error));
    if (bale_build_ok(&in) && !(name && save_embedding(&in, group, &names, name, storage)) &&
        bale_build_ok(&in)) {
        bale_array *array = driver && driver->has_margins ? bale_group_as_table(&in, group) : NULL;
        const bool takes_one = !array && bale_build_ok(&in);
        if (takes_one)
            array = BALE_MAKE(&in, bale_group_only_array(&in.next, group, error));
        if (takes_one && in.status == BALE_ERROR_VALUE && error)
            bale_text_append(
                error->message, sizeof error->message,
                "; the target holds one data variable, and only a local %s takes a whole group",
                bale_extensions_with(BALE_FORMAT_GROUPS, 0).text);
        if (bale_build_ok(&in))
            bale_build_note(&in, bale_save(array, storage->path, storage, error));
    }
    bale_names_free(&names);
    return bale_build_finish(NULL, &in, NULL);
}

/* Saves a group's one array or image, and then its label images. Those are copied first, since the
 * image may take the place of their source. */
static bale_status save_alone(bale_group *group, const bale_driver *driver,
                              const bale_storage *storage, bool as_pyramid,
                              const bale_group_save_options *options, bale_error *error) {
    bale_builder in = {group->context, .error = error};
    bale_label_image *images;
    const int64_t count = bale_group_label_images(&in, &images, group);
    for (int64_t i = 0; bale_build_ok(&in) && i < count; i++) {
        if (as_pyramid) {
            bale_labelled copy = bale_labelled_of(&in, images[i].finest);
            copy.data.values = bale_build_keep(&in, copy.data.values);
            images[i].finest = bale_build_handle(&in, &copy);
            continue;
        }
        const char *cause = bale_build_format(
            &in, "%.200s: the target holds one image, and no label images", images[i].path);
        if (options && options->skipped)
            options->skipped(options->user, images[i].path, cause);
        else
            BALE_REFUSE(
                &in, BALE_ERROR_VALUE,
                "%s; save as .ome.zarr, skip what is unsupported, or name a level, as in FILE/0",
                cause);
    }
    if (bale_build_ok(&in))
        bale_build_note(&in, save_only_array(group, driver, storage, error));
    for (int64_t i = 0; as_pyramid && bale_build_ok(&in) && i < count; i++) {
        const bale_storage own = storage_for(images[i].finest, *storage, true);
        bale_build_note(&in,
                        bale_save(images[i].finest,
                                  bale_path_join(storage->path, images[i].path).text, &own, error));
    }
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_group_save(bale_group *group, const char *path, const bale_storage *given,
                            const bale_group_save_options *options, bale_error *error) {
    BALE_REQUIRE(group, error);
    BALE_REQUIRE(path, error);
    BALE_TRY(bale_check_storages(given, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_group_save_options, options, 1, error));
    const bale_driver *driver = bale_driver_of_path(&(size_t){0}, path);
    bale_storage storage = given ? *given : (bale_storage){0};
    storage.path = path;
    if (!driver || !(driver->can & BALE_FORMAT_GROUPS))
        return save_alone(group, driver, &storage, false, options, error);
    bale_saving saving;
    bale_saving_start(&saving, group->context, &storage, error);
    if (bale_saves_group_as_pyramid(&saving, group)) {
        BALE_TRY(bale_saving_finish(NULL, &saving));
        return save_alone(group, driver, &storage, true, options, error);
    }
    return save_members(&saving, group, options);
}

/* The transaction keeps the coordinates as they were when they were compared. */
static bale_status put_array(bale_dataset *dataset, const char *member, bale_array *array,
                             const bale_storage *given, bale_error *error) {
    bale_builder in = {dataset->context, .error = error};
    bale_repository *repository = dataset->repository;
    bale_storage storage = given ? *given : (bale_storage){0};
    const bale_state state = state_to_copy(&in, array, &storage);
    const bale_output output = {state, &storage, bale_labels_to_save(&in, array), dataset, member};
    if (bale_build_ok(&in) &&
        (!repository || BALE_STEP(&in, bale_repository_begin(repository, &in, error)))) {
        storage = storage_to_restore(repository, member, array, state.version, storage);
        const bale_status status = bale_save_outputs(NULL, &output, 1, error);
        bale_build_note(&in,
                        repository ? bale_repository_end(repository, &in, status, error) : status);
    }
    return bale_build_finish(NULL, &in, NULL);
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
        if (source)
            bale_saving_start_within(&saving, group->dataset, full.text, storage, error);
        status = source ? save_members(&saving, source, options)
                        : put_array(group->dataset, full.text, array, storage, error);
    }
    return bale_group_leave(group, BALE_EXPLAIN(status, error, "put '%.200s'", name));
}

bale_status bale_group_put(bale_group *group, const char *name, bale_array *array,
                           const bale_storage *storage, bale_error *error) {
    BALE_REQUIRE(array, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    return put(group, name, array, NULL, storage, NULL, error);
}

bale_status bale_group_put_group(bale_group *group, const char *name, bale_group *source,
                                 const bale_storage *storage,
                                 const bale_group_save_options *options, bale_error *error) {
    BALE_REQUIRE(source, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_group_save_options, options, 1, error));
    return put(group, name, NULL, source, storage, options, error);
}
