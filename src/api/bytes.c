/* Arrays as frames in memory. */
#include "api/outputs.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "format/saving.h"
#include "io/buffer.h"

static bale_status write_frame(bale_array **stored, bale_file *buffer, bale_state source,
                               const bale_storage *given, bale_error *error) {
    bale_storage storage = given ? *given : (bale_storage){0};
    bale_saving saving;
    storage.path = NULL;
    bale_saving_start(&saving, buffer->context, &storage, error);
    saving.driver = &bale_b2nd_driver;
    saving.buffer = buffer;
    bale_saving_add(&saving, NULL, source, &storage);
    bale_saving_run(&saving, 1);
    return bale_saving_finish(stored, &saving);
}

/* The driver gives a read-only array, and the caller gets one that starts as that. */
static bale_status read_frame(bale_array **array, bale_file *buffer, bale_error *error) {
    bale_opened opened = {0};
    BALE_TRY(bale_b2nd_driver.open(
        &opened, &(bale_opening){buffer, .options = &(bale_open_options){0}}, error));
    const bale_state state = bale_state_retain(bale_variable_known(opened.array));
    bale_release(opened.array);
    return bale_variable_new(array, state, NULL, false, error);
}

bale_status bale_to_bytes(bale_bytes *frame, bale_array *array, const bale_storage *storage,
                          bale_error *error) {
    BALE_REQUIRE(frame, error);
    *frame = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    bale_state state;
    bale_file *buffer = NULL;
    bale_array *stored = NULL;
    bale_builder in = {array->context, .error = error};
    if (!BALE_STEP(&in, bale_state_to_copy(&state, &(bool){false}, array, storage, true, &in.moment,
                                           error)))
        return bale_build_finish(NULL, &in, NULL);
    const bale_labelled *labels = bale_labels_to_save(&in, array);
    const bale_state source = {state.version,
                               labels ? bale_lone_attributes(&in, state.attributes, labels)
                                      : state.attributes};
    if (BALE_STEP(&in, bale_buffer_create(&buffer, array->context, error)))
        bale_build_note(&in, write_frame(&stored, buffer, source, storage, error));
    const bale_status status = bale_build_finish(NULL, &in, NULL);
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
    BALE_TRY(BALE_CHECK_RESERVED(bale_bytes_options, options, 1, error));
    if (size < BALE_START_SIZE || !bale_b2nd_driver.matches(frame, NULL))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "from_bytes: the bytes are not a Blosc2 frame");
    const bool shared = options && options->shared;
    void *copy = NULL;
    if (!shared) {
        BALE_TRY(BALE_NEW_BYTES(copy, context, (int64_t)size, error));
        frame = memcpy(copy, frame, size);
    }
    bale_file *buffer = NULL;
    bale_status status = bale_buffer_open(&buffer, context, frame, (int64_t)size, error);
    if (status == BALE_OK)
        status = read_frame(array, buffer, error);
    if (status == BALE_OK && !(options && options->as_stored))
        status = bale_show_physical(array, error);
    if (status == BALE_OK)
        status = bale_label_lone(array, NULL, NULL, error);
    if (status == BALE_OK)
        bale_buffer_adopt(buffer, shared ? options->release : bale_free,
                          shared ? options->user : copy);
    else
        bale_free(copy);
    bale_file_release(buffer);
    return BALE_EXPLAIN(status, error, "from_bytes");
}
