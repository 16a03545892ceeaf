/* The table of file formats, and storing an array in memory or in one of them. */
#include "api/api.h"

#include "array/compressed.h"
#include "exec/exec.h"
#include "format/b2nd/b2nd.h"
#include "format/npy/npy.h"

#include <strings.h>

/* Into memory if `storage->path` is null. */
static bale_status store_chunks(bale_array **result, bale_array *source,
                                const bale_storage *storage, bale_error *error) {
    bale_settings settings;
    bale_layout layout;
    bale_encoding encoding;
    bale_context_settings(&settings, source->context);
    BALE_TRY(bale_encoding_resolve(&encoding, storage, storage->path != NULL, error));
    BALE_TRY(bale_layout_choose(&layout, &settings, &source->shape, source->dtype->size, storage,
                                source->layout, NULL, error));
    bale_chunk_writer *writer;
    bale_status status;
    if (storage->path) {
        bale_file *file;
        BALE_TRY(
            bale_file_create(&file, source->context, storage->path, storage->overwrite, error));
        status = bale_b2nd_writer_new(&writer, file, source->dtype, &source->shape, &layout,
                                      &encoding, error);
        bale_file_release(file);
    } else {
        status = bale_compressed_writer_new(&writer, source->context, source->dtype, &source->shape,
                                            &layout, &encoding, error);
    }
    if (status == BALE_OK) {
        status = bale_exec_encode(result, writer, source, storage->path, error);
        writer->type->destroy(writer);
    }
    return status;
}

static bale_status store_npy(bale_array **result, bale_array *source, const bale_storage *storage,
                             bale_error *error) {
    if (storage->codec > BALE_CODEC_NONE || storage->level || storage->chunks.ndim ||
        storage->blocks.ndim)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "save %s: a .npy file has no codec, chunks or blocks; a .b2nd file does",
                         storage->path);
    bale_file *file;
    bale_array *target = NULL;
    BALE_TRY(bale_file_create(&file, source->context, storage->path, storage->overwrite, error));
    bale_status status = bale_npy_create(&target, file, source->dtype, &source->shape, error);
    if (status == BALE_OK)
        status = bale_exec_write(target, source, storage->path, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, error);
    if (status == BALE_OK)
        *result = bale_retain(target);
    bale_release(target);
    bale_file_release(file);
    return status;
}

static const struct format {
    const char *extension, *magic;
    bale_status (*open)(bale_array **array, bale_file *file, bale_error *error);
    bale_status (*store)(bale_array **result, bale_array *source, const bale_storage *storage,
                         bale_error *error);
} formats[] = {
    {".b2nd", BALE_FRAME_MAGIC, bale_b2nd_open, store_chunks},
    {".npy", BALE_NPY_MAGIC, bale_npy_open, store_npy},
};

bale_status bale_store(bale_array **result, bale_array *source, const bale_storage *storage,
                       bale_error *error) {
    if (!storage || !storage->path)
        return store_chunks(result, source, storage ? storage : &(bale_storage){0}, error);
    const char *extension = strrchr(storage->path, '.');
    for (int i = 0; extension && i < BALE_COUNT(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return formats[i].store(result, source, storage, error);
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "save %.800s: the name must end in .b2nd or .npy, which picks the format",
                     storage->path);
}

static bale_status open_by_content(bale_array **array, bale_file *file, bale_error *error) {
    char start[16] = "";
    if (file->state.size == 0)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the file is empty");
    BALE_TRY(bale_file_read(file, start, bale_min(file->state.size, sizeof start), 0, error));
    for (int i = 0; i < BALE_COUNT(formats); i++)
        if (memcmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].open(array, file, error);
    const char *hint = memcmp(start, "\x1f\x8b", 2) == 0 ? "; it is gzipped, so unpack it first"
                       : memcmp(start, "PK", 2) == 0     ? "; it is a zip archive, such as .npz"
                                                         : "";
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it is neither a .b2nd nor a .npy file%s",
                     hint);
}

bale_status bale_open(bale_array **array, bale_context *context, const char *path,
                      const bale_open_options *options, bale_error *error) {
    (void)options;
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(path, error);
    bale_file *file;
    BALE_TRY(bale_file_open(&file, context, path, error));
    bale_status status = open_by_content(array, file, error);
    bale_file_release(file);
    return BALE_EXPLAIN(status, error, "open %s", path);
}

bale_status bale_load(bale_array **array, bale_context *context, const char *path,
                      const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(array, error);
    bale_storage in_memory = storage ? *storage : (bale_storage){0};
    in_memory.path = NULL;
    bale_array *opened;
    BALE_TRY(bale_open(&opened, context, path, NULL, error));
    bale_status status = bale_compute(array, opened, &in_memory, error);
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
