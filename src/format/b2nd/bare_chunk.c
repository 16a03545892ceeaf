/* A Blosc chunk on its own has no shape and no dtype. It reads as one axis of raw elements. */
#include "array/strided.h"
#include "base/memory.h"
#include "format/b2nd/b2nd.h"
#include "format/b2nd/geometry.h"

enum { NEWEST_CHUNK_FORMAT = 6 };

bool bale_is_bare_chunk(const uint8_t *start, int64_t file_size) {
    return start[0] >= 1 && start[0] <= NEWEST_CHUNK_FORMAT && start[3] &&
           bale_load_i32(start + 4) >= 0 && bale_load_i32(start + 12) == file_size;
}

static bale_status decode(bale_array **array, bale_file *file, const uint8_t *chunk,
                          const bale_dtype *dtype, bale_error *error) {
    const int64_t raw_size = bale_load_i32(chunk + 4);
    const int item_size = chunk[3],
              size = dtype ? dtype->size
                     : raw_size % item_size == 0 && bale_dtype_find('u', (size_t)item_size)
                         ? item_size
                         : 1;
    bale_settings settings;
    bale_context_settings(&settings, file->context);
    if (raw_size > settings.memory)
        return BALE_FAIL(error, BALE_ERROR_MEMORY,
                         "it is a Blosc chunk of %lld bytes, which exceeds the memory budget",
                         (long long)raw_size);
    if (raw_size % size)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "its %lld bytes are no whole number of %s",
                         (long long)raw_size, dtype->name);
    BALE_TRY(bale_dtype_for_size(&dtype, dtype, size, error));
    void *values;
    BALE_TRY(BALE_NEW_BYTES(values, file->context, raw_size, error));
    bale_status status = bale_blosc_decode_once(values, raw_size, chunk, file->state.size, error);
    if (status == BALE_OK)
        status = bale_strided_wrap(
            array, file->context, values, dtype, &(bale_extents){1, {raw_size / size}},
            &(bale_wrap_options){.read_only = true, .release = bale_free, .user = values}, error);
    if (status != BALE_OK)
        bale_free(values);
    return status;
}

bale_status bale_bare_chunk_read(bale_array **array, bale_file *file, const bale_dtype *dtype,
                                 bale_error *error) {
    uint8_t *chunk;
    BALE_TRY(BALE_NEW_BYTES(chunk, file->context, file->state.size, error));
    bale_status status = bale_file_read(file, chunk, file->state.size, 0, error);
    if (status == BALE_OK)
        status = decode(array, file, chunk, dtype, error);
    bale_free(chunk);
    return status;
}
