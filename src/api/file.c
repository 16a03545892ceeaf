/* Saving arrays in memory or in files, and removing files. */
#include "api/api.h"

#include "api/group.h"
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

bale_status bale_create_chunked(bale_array **variable, const bale_array *model,
                                const bale_dtype *dtype, const bale_extents *shape,
                                const bale_storage *storage, bale_error *error) {
    bale_saving saving;
    bale_saving_start(&saving, model->context, storage, error);
    if (saving.store)
        BALE_REFUSE(&saving.in, BALE_ERROR_UNSUPPORTED,
                    "create %.800s: only a local file can be made of encoded chunks",
                    saving.storage.path);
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
    BALE_TRY(bale_check_storages(storage, 1, error));
    bale_storage in_memory = storage ? *storage : (bale_storage){0};
    in_memory.path = NULL;
    bale_array *opened;
    BALE_TRY(bale_open(&opened, context, path, NULL, error));
    const bale_status status = bale_compute(array, opened, &in_memory, error);
    bale_release(opened);
    return status;
}
