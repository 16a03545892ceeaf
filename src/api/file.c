/* The table of file formats, and storing an array in memory or in one of them. */
#include "api/api.h"
#include "codec/encoding.h"
#include "exec/exec.h"
#include "format/b2nd/b2nd.h"
#include "format/b2nd/folder.h"
#include "format/npy/npy.h"
#include "ops/store.h"

#include <errno.h>
#include <strings.h>

static bale_status resolve(bale_path *resolved, bale_context *context, const char *path,
                           const char *action, bale_error *error) {
    bale_path trimmed = {""}; /* a folder's name may come with a slash */
    bale_text_append(trimmed.text, sizeof trimmed.text, "%s", path);
    for (size_t end = strlen(trimmed.text); end > 1 && trimmed.text[end - 1] == '/'; end--)
        trimmed.text[end - 1] = '\0';
    return bale_io_checked(BALE_IO(context, resolve, trimmed.text, resolved->text), action, path,
                           error);
}

static bale_status store_frame(bale_array **result, bale_state source, const bale_storage *storage,
                               bale_error *error) {
    return bale_store_chunks(result, source, storage, NULL, error);
}

static bale_status write_npy(bale_array **result, bale_array *values, const bale_storage *storage,
                             bale_error *error) {
    bale_file *file;
    bale_array *target = NULL;
    BALE_TRY(bale_file_create(&file, values->context, storage->path, error));
    file->eager = !storage->no_sync;
    bale_status status = bale_npy_create(&target, file, values->dtype, &values->shape, error);
    if (status == BALE_OK)
        status = bale_exec_write(target, values, storage->path, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, storage->overwrite, !storage->no_sync, error);
    if (status == BALE_OK)
        *result = bale_retain(target);
    bale_release(target);
    bale_file_release(file);
    return status;
}

static bale_status store_npy(bale_array **result, bale_state source, const bale_storage *storage,
                             bale_error *error) {
    if (bale_storage_has_encoding(storage) || storage->chunks.ndim || storage->blocks.ndim ||
        storage->folder)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "save %s: a .npy file has no codec, chunks or blocks; a .b2nd file does",
                         storage->path);
    bale_array *values = source.version;
    if (!storage->overwrite &&
        BALE_IO(values->context, inspect, storage->path, &(bale_file_state){0}) == 0)
        return bale_io_checked(EEXIST, "create", storage->path, error); /* before the work */
    BALE_TRY(
        bale_graph_cast(&values, values, storage->dtype ? storage->dtype : values->dtype, error));
    const bale_status status = write_npy(result, values, storage, error);
    bale_release(values);
    return status;
}

static bale_status open_frame(bale_array **array, bale_context *context, const char *path,
                              bale_file *file, const bale_open_options *options,
                              bale_error *error) {
    (void)file;
    bale_path resolved;
    BALE_TRY(resolve(&resolved, context, path, "open", error));
    return bale_b2nd_open(array, context, resolved.text, options, error);
}

static bale_status refuse_writing(const bale_file *file, const bale_open_options *options,
                                  bale_error *error) {
    return options->writable
               ? BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           "open %s: only a .b2nd file can be changed; convert it", file->path)
               : BALE_OK;
}

static bale_status open_npy(bale_array **array, bale_context *context, const char *path,
                            bale_file *file, const bale_open_options *options, bale_error *error) {
    (void)context;
    BALE_TRY(refuse_writing(file, options, error));
    const bale_status status = bale_npy_open(array, file, error);
    return BALE_EXPLAIN(status, error, "open %s", path);
}

static bale_status open_bare_chunk(bale_array **array, bale_context *context, const char *path,
                                   bale_file *file, const bale_open_options *options,
                                   bale_error *error) {
    (void)context;
    BALE_TRY(refuse_writing(file, options, error));
    const bale_status status = bale_bare_chunk_read(array, file, options->dtype, error);
    return BALE_EXPLAIN(status, error, "open %s", path);
}

typedef struct format {
    const char *extension, *magic;
    bale_status (*open)(bale_array **array, bale_context *context, const char *path,
                        bale_file *file, const bale_open_options *options, bale_error *error);
    bale_status (*store)(bale_array **result, bale_state source, const bale_storage *storage,
                         bale_error *error);
} format;

static const format formats[] = {
    {".b2nd", BALE_FRAME_MAGIC, open_frame, store_frame},
    {".npy", BALE_NPY_MAGIC, open_npy, store_npy},
};

/* Points `storage` at the resolved path. */
static bale_status format_by_name(const format **found, bale_storage *storage, bale_path *resolved,
                                  bale_context *context, bale_error *error) {
    const char *extension = strrchr(storage->path, '.');
    const size_t length = extension ? strcspn(extension, "/") : 0;
    for (*found = formats; extension && *found < formats + BALE_COUNT(formats); ++*found) {
        if (length == strlen((*found)->extension) &&
            strncasecmp(extension, (*found)->extension, length) == 0 &&
            !extension[length + strspn(extension + length, "/")]) {
            BALE_TRY(resolve(resolved, context, storage->path, "create", error));
            storage->path = resolved->text;
            return BALE_OK;
        }
    }
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "save %.800s: the name must end in .b2nd or .npy, which picks the format",
                     storage->path);
}

bale_status bale_resolve_frame_path(bale_storage *storage, bale_path *resolved,
                                    bale_context *context, bale_error *error) {
    const format *found = formats;
    if (storage->path)
        BALE_TRY(format_by_name(&found, storage, resolved, context, error));
    return found == formats ? BALE_OK
                            : BALE_FAIL(error, BALE_ERROR_VALUE,
                                        "the result has chunks, so its name must end in .b2nd");
}

bale_status bale_store(bale_array **result, bale_state source, const bale_storage *given,
                       bale_error *error) {
    bale_storage storage = given ? *given : (bale_storage){0};
    bale_path resolved;
    const format *found = formats;
    if (storage.path)
        BALE_TRY(format_by_name(&found, &storage, &resolved, source.version->context, error));
    return found->store(result, source, &storage, error);
}

static bale_status format_by_content(const format **found, bale_file *file, bale_error *error) {
    static const format bare_chunk = {.open = open_bare_chunk};
    char start[16] = "";
    if (file->state.size == 0)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "open %s: the file is empty", file->path);
    BALE_TRY(bale_file_read(file, start, bale_min(file->state.size, sizeof start), 0, error));
    for (*found = formats; *found < formats + BALE_COUNT(formats); ++*found)
        if (memcmp(start, (*found)->magic, strlen((*found)->magic)) == 0)
            return BALE_OK;
    *found = &bare_chunk;
    if (bale_is_bare_chunk((uint8_t *)start, file->state.size))
        return BALE_OK;
    const char *hint = memcmp(start, "\x1f\x8b", 2) == 0 ? "; it is gzipped, so unpack it first"
                       : memcmp(start, "PK", 2) == 0     ? "; it is a zip archive, such as .npz"
                                                         : "";
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     "open %s: it is neither a .b2nd nor a .npy file%s", file->path, hint);
}

/* Leaves `*file` null for a folder. */
static bale_status identify(const format **found, bale_file **file, bale_context *context,
                            const char *path, bale_error *error) {
    bale_file_state state;
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, path, &state), "open", path, error));
    if (!state.is_folder) {
        BALE_TRY(bale_file_open(file, context, path, false, error));
        return format_by_content(found, *file, error);
    }
    const int failure =
        BALE_IO(context, inspect, bale_path_join(path, BALE_FOLDER_INDEX).text, &state);
    if (failure == ENOENT)
        return BALE_FAIL(
            error, BALE_ERROR_UNSUPPORTED,
            "open %.800s: it is a folder without " BALE_FOLDER_INDEX ", so not an array", path);
    *found = formats;
    return bale_io_checked(failure, "open", path, error);
}

bale_status bale_open(bale_array **array, bale_context *context, const char *path,
                      const bale_open_options *given, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(path, error);
    const bale_open_options options = given ? *given : (bale_open_options){0};
    const format *found = NULL;
    bale_file *file = NULL;
    bale_status status = identify(&found, &file, context, path, error);
    if (status == BALE_OK)
        status = found->open(array, context, path, file, &options, error);
    bale_file_release(file);
    if (status != BALE_OK || !options.dtype || (*array)->dtype == options.dtype)
        return status;
    status = BALE_FAIL(error, BALE_ERROR_TYPE, "open %.800s: it holds %s, not %s; astype converts",
                       path, (*array)->dtype->name, options.dtype->name);
    bale_release(*array);
    *array = NULL;
    return status;
}

bale_status bale_remove(bale_context *context, const char *path, bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(path, error);
    const format *found;
    bale_file *file = NULL;
    bale_path resolved;
    bale_status status = identify(&found, &file, context, path, error);
    bale_file_release(file);
    if (status == BALE_OK)
        status = resolve(&resolved, context, path, "remove", error);
    if (status == BALE_OK)
        status = bale_b2nd_remove(context, resolved.text, error);
    return BALE_EXPLAIN(status, error, "remove");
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
