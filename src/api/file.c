/* Storing an array in memory or in a file, and removing files. */
#include "api/formats.h"

#include "api/lineage/lineage.h"
#include "array/flat.h"
#include "codec/encoding.h"
#include "format/b2nd/b2nd.h"
#include "format/b2nd/folder.h"
#include "format/csv/csv.h"
#include "format/npy/npy.h"
#include "format/staging.h"
#include "format/zarr/hierarchy.h"
#include "format/zarr/zarr.h"
#include "kinds/dispatch.h"
#include "kinds/home.h"
#include "kinds/text.h"
#include "mutate/materialize.h"
#include "plan/execute.h"

#include <errno.h>

bale_status bale_store_own(bale_array **result, bale_state source, const bale_storage *storage,
                           bale_file *buffer, bale_error *error) {
    const bool text = (storage->dtype ? storage->dtype : source.version->dtype)->kind == 'T';
    if (!source.version->kind->composite && !text)
        return bale_materialize_chunks(result, source, storage, buffer, error);
    bale_builder in = {source.version->context, .error = error};
    if (text)
        source.version = bale_build_packed_text(&in, source.version);
    else if (storage->dtype)
        source.version = bale_kinds_cast(&in, source.version, storage->dtype);
    if (bale_build_ok(&in))
        bale_build_note(
            &in, (source.version->kind->composite ? bale_composite_store : bale_materialize_chunks)(
                     result, source, storage, buffer, error));
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_store_frame(bale_array **result, bale_state source, const bale_storage *storage,
                             bale_error *error) {
    return bale_store_own(result, source, storage, NULL, error);
}

static bale_status write_npy(bale_array **result, bale_file *file, bale_state source,
                             bale_error *error) {
    BALE_TRY(bale_npy_create(result, file, source.version->dtype, &source.version->shape, error));
    return bale_exec_write(*result, source.version, file->path, error);
}

/* The values are computed in one job first, since text is written from start to end. */
static bale_status write_table(bale_array **result, bale_file *file, bale_state source,
                               char delimiter, bale_error *error) {
    const bale_array *values = source.version;
    if (values->shape.ndim > 2)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "save %.600s: a table has two dimensions, and the shape is %s", file->path,
                         bale_format_shape(&values->shape).text);
    if (!bale_is_real(values->dtype))
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "save %.600s: a table holds real numbers, not %.200s", file->path,
                         values->dtype->name);
    bale_file *elements;
    bale_array *flat = NULL;
    BALE_TRY(bale_file_create_scratch(&elements, file->context, file->path, error));
    bale_status status =
        bale_flat_new(&flat, elements, values->dtype, &values->shape,
                      &(bale_flat_options){.scratch = true, .format = "csv"}, error);
    if (status == BALE_OK)
        status = bale_exec_write(flat, source.version, file->path, error);
    if (status == BALE_OK)
        status = bale_csv_write(file, elements, source, delimiter, error);
    bale_file_release(elements);
    if (status == BALE_OK)
        return bale_variable_fixed(result, (bale_state){flat, NULL}, file->path, error);
    bale_release(flat);
    return status;
}

static bale_status write_csv(bale_array **result, bale_file *file, bale_state source,
                             bale_error *error) {
    return write_table(result, file, source, ',', error);
}

static bale_status write_tsv(bale_array **result, bale_file *file, bale_state source,
                             bale_error *error) {
    return write_table(result, file, source, '\t', error);
}

bale_status bale_create_plain(bale_file **file, bale_context *context, const bale_storage *storage,
                              bale_error *error) {
    if (bale_storage_has_encoding(storage) || storage->chunks.ndim || storage->blocks.ndim ||
        storage->folder)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "save %s: its format has no codec, chunks or blocks; a .b2nd file does",
                         storage->path);
    if (!storage->overwrite && BALE_IO(context, inspect, storage->path, &(bale_file_state){0}) == 0)
        return bale_io_checked(EEXIST, "create", storage->path, error); /* before the work */
    BALE_TRY(bale_file_create(file, context, storage->path, error));
    (*file)->eager = !storage->no_sync;
    return BALE_OK;
}

bale_status bale_store_plain(bale_array **result, bale_state source, const bale_storage *storage,
                             bale_plain_writer *write, bale_error *error) {
    bale_builder in = {source.version->context, .error = error};
    bale_file *file = NULL;
    bale_array *written = NULL;
    bale_holdings *holdings = NULL;
    if (storage->dtype)
        source.version = bale_kinds_cast(&in, source.version, storage->dtype);
    if (BALE_STEP(&in, bale_create_plain(&file, in.context, storage, error)) && file &&
        BALE_STEP(&in, write(&written, file, source, error)) &&
        BALE_STEP(&in, bale_make_closable(&written, file->path, error)) &&
        BALE_STEP(&in, bale_holdings_add_file(&holdings, file, error)) &&
        BALE_STEP(&in, bale_file_publish(file, storage->overwrite, !storage->no_sync, error)))
        bale_variable_hold(*result = bale_retain(written), holdings);
    bale_holdings_release(holdings);
    bale_release(written);
    bale_file_release(file);
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_store_npy(bale_array **result, bale_state source, const bale_storage *storage,
                           bale_error *error) {
    BALE_TRY(bale_store_plain(result, source, storage, write_npy, error));
    /* Naming the file has moved its stamp. It is saved, whatever becomes of its origin. */
    bale_context *context = source.version->context;
    const bale_open_call call = {&storage->path, 1, NULL, &(bale_open_options){0}};
    bale_file_state now;
    bale_lineage *origin = NULL;
    const bool traced =
        BALE_IO(context, inspect, storage->path, &now) == 0 &&
        now.identity == bale_flat_file(bale_variable_known(*result).version)->state.identity &&
        bale_origin_new(&origin, context, &call, bale_stamp_of(&now, &now), NULL) == BALE_OK;
    return traced ? bale_with_lineage(result, BALE_OK, origin) : BALE_OK;
}

bale_status bale_store_csv(bale_array **result, bale_state source, const bale_storage *storage,
                           bale_error *error) {
    return bale_store_plain(result, source, storage, write_csv, error);
}

bale_status bale_store_tsv(bale_array **result, bale_state source, const bale_storage *storage,
                           bale_error *error) {
    return bale_store_plain(result, source, storage, write_tsv, error);
}

/* Points `storage` at the resolved path, except for Zarr, where only a part of it need exist. */
static bale_status choose_format(bale_format_store **store, bale_storage *storage,
                                 bale_path *resolved, bale_context *context, bale_error *error) {
    const char *path = storage->path;
    const bale_format *format = path ? bale_format_by_name(path) : NULL;
    if (path && bale_is_url(path))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "save %.800s: bale only reads from servers",
                         bale_path_shown(path).text);
    if (path && !format)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "save %.800s: the name must end in .b2nd, .zarr, .npy, .npz, "
                         ".safetensors, .mtx, .csv or .tsv, which picks the format",
                         path);
    *store = format ? format->store : bale_store_frame;
    if (*store == bale_store_zarr)
        return BALE_OK;
    if (storage->zarr_format || storage->shards[0])
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "zarr_format and shards need a path that ends in .zarr");
    if (path)
        BALE_TRY(bale_path_resolve(resolved, context, path, "create", error));
    storage->path = path ? resolved->text : NULL;
    return BALE_OK;
}

bale_status bale_resolve_frame_path(bale_storage *storage, bale_path *resolved,
                                    bale_context *context, bale_error *error) {
    bale_format_store *store;
    BALE_TRY(choose_format(&store, storage, resolved, context, error));
    return store == bale_store_frame
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_VALUE,
                           "the result has chunks, so its name must end in .b2nd");
}

bale_status bale_save_state(bale_array **result, bale_state source, const bale_storage *given,
                            bale_error *error) {
    bale_storage storage = given ? *given : (bale_storage){0};
    bale_path resolved;
    bale_format_store *store;
    BALE_TRY(choose_format(&store, &storage, &resolved, source.version->context, error));
    return store(result, source, &storage, error);
}

/* Any text could be a table, so that is not enough to remove it. */
static bale_status check_removable(bale_context *context, const char *path, bale_error *error) {
    bale_file *file;
    const bale_format *format;
    BALE_TRY(bale_file_open(&file, context, path, false, error));
    bale_status status = bale_format_by_content(&format, file, error);
    if (status == BALE_OK &&
        (format->matches == bale_is_text_file || strcmp(format->name, "zip") == 0))
        status = BALE_FAIL(
            error, BALE_ERROR_UNSUPPORTED,
            "it is neither an array's file nor its folder, as far as its first bytes tell");
    bale_file_release(file);
    return status;
}

/* Only the link goes, as with any other program: what it leads to may be someone else's. */
static bale_status remove_link(bale_context *context, const char *link, bool is_folder,
                               bale_error *error) {
    bale_array *array = NULL;
    bale_group *group = NULL;
    if (is_folder)
        BALE_TRY(bale_open_any(&array, &group, context, link, NULL, error));
    bale_release(array);
    bale_group_release(group);
    BALE_TRY(bale_io_checked(BALE_IO(context, remove, link), "remove", link, error));
    BALE_TRY(bale_path_sync(context, link, error));
    return is_folder ? bale_zarr_update_parents(context, link, true, error) : BALE_OK;
}

bale_status bale_remove(bale_context *context, const char *path, bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(path, error);
    bale_file_state state;
    bale_path resolved, own;
    if (bale_path_resolve(&resolved, context, path, "remove", NULL) == BALE_OK)
        bale_staging_reclaim(context, resolved.text);
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, path, &state), "remove",
                             bale_path_shown(path).text, error));
    BALE_TRY(bale_path_resolve(&resolved, context, path, "remove", error));
    BALE_TRY(bale_path_resolve_folder(&own, context, path, "remove", error));
    const bool is_frame =
        !state.is_folder || BALE_IO(context, inspect, bale_path_join(path, BALE_FOLDER_INDEX).text,
                                    &(bale_file_state){0}) != ENOENT;
    bale_status status = state.is_folder ? BALE_OK : check_removable(context, path, error);
    if (status == BALE_OK && strcmp(own.text, resolved.text) != 0)
        status = remove_link(context, own.text, state.is_folder, error);
    else if (status == BALE_OK)
        status = (is_frame ? bale_b2nd_remove : bale_zarr_remove)(context, resolved.text, error);
    return BALE_EXPLAIN(status, error, "remove %s", path);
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
