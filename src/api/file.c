/* Saving arrays in memory or in files, and removing files. */
#include "api/api.h"

#include "api/group.h"
#include "api/lineage/lineage.h"
#include "array/flat.h"
#include "base/memory.h"
#include "format/saving.h"

bale_status bale_format_of(bale_format *format, const char *path, bale_error *error) {
    BALE_REQUIRE(format, error);
    BALE_REQUIRE(path, error);
    const bale_driver *driver;
    *format = (bale_format){0};
    BALE_TRY(bale_require_driver(&driver, &format->root_length, path, error));
    format->extension = driver->extension;
    format->flags = driver->can;
    return BALE_OK;
}

unsigned bale_format_flags(const char *name) {
    const bale_driver *driver = name ? bale_driver_named(name) : NULL;
    return driver ? driver->can : 0;
}

static void open_saved(bale_saving *saving) {
    const bool is_tree = saving->driver->can & BALE_FORMAT_TREE;
    const bale_open_options options = {saving->driver->can & BALE_FORMAT_CHANGES,
                                       saving->storage.no_sync,
                                       .name = is_tree ? NULL : saving->member, .as_stored = true};
    const bale_path path = bale_path_join(saving->storage.path, saving->member);
    bale_build_note(&saving->in,
                    bale_open(&saving->result, saving->in.context,
                              is_tree && *saving->member ? path.text : saving->storage.path,
                              &options, saving->in.error));
}

/* A result that reads the new file is as good as one that opened it. Naming the file has moved its
 * stamp. It is saved, whatever becomes of its origin. */
static void trace_saved(bale_saving *saving) {
    bale_context *context = saving->in.context;
    const bale_open_call call = {&saving->storage.path, 1, NULL, &(bale_open_options){0}};
    bale_file_state now;
    bale_lineage *origin = NULL;
    if (bale_flat_file(bale_variable_known(saving->result).version) == saving->file &&
        BALE_IO(context, inspect, saving->storage.path, &now) == 0 &&
        now.identity == saving->file->state.identity &&
        bale_origin_new(&origin, context, &call, bale_stamp_of(&now, &now), NULL) == BALE_OK)
        bale_build_note(&saving->in, bale_with_lineage(&saving->result, BALE_OK, origin));
}

static bale_status save_each(bale_array **results, bale_saving *savings, const bale_state *sources,
                             const bale_storage *storages, int count, bale_error *error) {
    bale_status status = BALE_OK;
    int started = 0;
    for (; status == BALE_OK && started < count; status = savings[started++].in.status) {
        bale_saving *each = &savings[started];
        bale_saving_start(each, sources->version->context, storages ? &storages[started] : NULL,
                          error);
        bale_saving_add(each, NULL, sources[started], &each->storage);
    }
    if (status == BALE_OK)
        status = bale_saving_run(savings, count);
    for (int i = 0; status == BALE_OK && i < count; status = savings[i++].in.status)
        if (!savings[i].result)
            open_saved(&savings[i]);
        else if (savings[i].file)
            trace_saved(&savings[i]);
    for (int i = 0; i < started; i++)
        bale_saving_finish(status == BALE_OK ? &results[i] : NULL, &savings[i]);
    return status;
}

bale_status bale_save_state(bale_array **result, bale_state source, const bale_storage *storage,
                            bale_error *error) {
    bale_saving saving;
    return save_each(result, &saving, &source, storage, 1, error);
}

bale_status bale_save_states(bale_array **results, const bale_state *sources,
                             const bale_storage *storages, int count, bale_error *error) {
    if (count == 1)
        return bale_save_state(results, *sources, storages, error);
    bale_saving *savings;
    BALE_TRY(BALE_NEW(savings, sources->version->context, count, error));
    const bale_status status = save_each(results, savings, sources, storages, count, error);
    bale_free(savings);
    return status;
}

bale_status bale_create_chunked(bale_array **variable, const bale_array *model,
                                const bale_dtype *dtype, const bale_extents *shape,
                                const bale_storage *storage, bale_error *error) {
    bale_saving saving;
    bale_saving_start(&saving, model->context, storage, error);
    if (BALE_STEP(&saving.in, bale_require_flags(saving.driver, BALE_FORMAT_BLOCKS, error)))
        bale_build_note(&saving.in,
                        saving.driver->create(variable, &saving, model, dtype, shape, error));
    return bale_saving_finish(NULL, &saving);
}

bale_status bale_remove(bale_context *context, const char *path, bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(path, error);
    bale_path file;
    const char *name = bale_split_name_off(&file, context, path);
    if (!name)
        return bale_remove_path(context, path, error);
    bale_group *group;
    BALE_TRY(bale_open_any(NULL, &group, context, file.text, &(bale_open_options){.writable = true},
                           error));
    const bale_status status = bale_group_remove(group, name, error);
    bale_group_release(group);
    return status;
}

bale_status bale_load(bale_array **array, bale_context *context, const char *path,
                      const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(array, error);
    bale_storage in_memory = storage ? *storage : (bale_storage){0};
    in_memory.path = NULL;
    bale_array *opened;
    BALE_TRY(bale_open(&opened, context, path, NULL, error));
    const bale_status status = bale_compute(array, opened, &in_memory, error);
    bale_release(opened);
    return status;
}

bale_status bale_save(bale_array *array, const char *path, const bale_storage *storage,
                      bale_error *error) {
    BALE_REQUIRE(path, error);
    bale_storage in_file = storage ? *storage : (bale_storage){0};
    in_file.path = path;
    bale_array *saved;
    BALE_TRY(bale_compute(&saved, array, &in_file, error));
    bale_release(saved);
    return BALE_OK;
}
