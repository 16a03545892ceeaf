/* Arrays as frames in memory. */
#include "api/formats.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "format/b2nd/b2nd.h"
#include "io/buffer.h"
#include "kinds/home.h"

bale_status bale_to_bytes(bale_bytes *frame, bale_array *array, const bale_storage *storage,
                          bale_error *error) {
    BALE_REQUIRE(frame, error);
    *frame = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    bale_state state;
    bale_file *buffer = NULL;
    bale_array *stored = NULL;
    BALE_TRY(bale_state_to_copy(&state, &(bool){false}, array, storage, true, NULL, error));
    bale_status status = bale_buffer_create(&buffer, array->context, error);
    if (status == BALE_OK)
        status =
            bale_store_own(&stored, state, storage ? storage : &(bale_storage){0}, buffer, error);
    if (status == BALE_OK) {
        int64_t size;
        char *data = bale_buffer_take(&size, buffer);
        data[size] = '\0';
        *frame = (bale_bytes){data, (size_t)size};
        bale_context_retain(array->context);
    }
    bale_release(stored);
    bale_file_release(buffer);
    bale_state_release(state);
    return status;
}

bale_status bale_from_bytes(bale_array **array, bale_context *context, const void *frame,
                            size_t size, const bale_bytes_options *options, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(frame, error);
    if (size < sizeof BALE_FRAME_MAGIC ||
        (memcmp(frame, BALE_FRAME_MAGIC, sizeof BALE_FRAME_MAGIC) != 0 && !bale_is_bundle(frame)))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "from_bytes: the bytes are not a Blosc2 frame");
    const bool shared = options && options->shared;
    void *copy = NULL;
    if (!shared) {
        BALE_TRY(BALE_NEW_BYTES(copy, context, (int64_t)size, error));
        frame = memcpy(copy, frame, size);
    }
    bale_file *buffer = NULL;
    bale_state state = {0};
    bale_status status = bale_buffer_open(&buffer, context, frame, (int64_t)size, error);
    if (status == BALE_OK)
        status = bale_read_own(&state, buffer, error);
    if (status == BALE_OK)
        status = bale_variable_new(array, state, NULL, false, error);
    if (status == BALE_OK && !(options && options->as_stored))
        status = bale_show_physical(array, error);
    if (status == BALE_OK)
        bale_buffer_adopt(buffer, shared ? options->release : bale_free,
                          shared ? options->user : copy);
    else
        bale_free(copy);
    bale_file_release(buffer);
    return BALE_EXPLAIN(status, error, "from_bytes");
}
