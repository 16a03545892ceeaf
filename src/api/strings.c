/* Text of any length to and from the caller's memory. */
#include "api/api.h"

#include "array/strided.h"
#include "base/unicode.h"
#include "kinds/ragged.h"
#include "kinds/text.h"
#include "ops/barrier.h"
#include "ops/segment/rows.h"

static bale_status check_strings(int64_t *longest, const char *text, const int64_t *offsets,
                                 int64_t count, bale_error *error) {
    for (int64_t i = 0; i < count; i++) {
        if (offsets[i] < 0 || offsets[i + 1] < offsets[i])
            return BALE_FAIL(error, BALE_ERROR_VALUE, "offset %lld is negative, or above the next",
                             (long long)i);
        const bale_string string = {(const uint8_t *)text + offsets[i],
                                    (size_t)(offsets[i + 1] - offsets[i])};
        BALE_TRY(bale_recode(&(size_t){0}, NULL, 0, BALE_UTF32, string, BALE_UTF8, i, error));
        *longest = bale_max(*longest, (int64_t)string.size);
    }
    return BALE_OK;
}

static bale_array *wrap(bale_builder *in, const void *data, const bale_dtype *dtype,
                        int64_t count) {
    return BALE_MAKE(in, bale_strided_wrap(&in->next, in->context, (void *)data, dtype,
                                           &(bale_extents){1, {count}}, &(bale_wrap_options){0},
                                           in->error));
}

bale_status bale_from_strings(bale_array **array, bale_context *context, const char *text,
                              const int64_t *offsets, int ndim, const int64_t *shape,
                              const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(text, error);
    BALE_REQUIRE(offsets, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, BALE_MAX_ITEM, error));
    const int64_t count = bale_volume(ndim, checked.length), first = count ? *offsets : 0;
    int64_t longest = 0;
    BALE_TRY(check_strings(&longest, text, offsets, count, error));
    bale_builder in = {context, .error = error};
    bale_array *rows = bale_build_ragged(
        &in, wrap(&in, text + first, BALE_UINT8, offsets[count] - *offsets),
        BALE_WITH(&in, subtract, wrap(&in, offsets, BALE_INT64, count + 1), *offsets), longest);
    bale_array *strings = bale_build_text(&in, rows, &checked);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_save_state(array, (bale_state){strings, NULL}, storage, error));
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_read_strings(bale_bytes *text, int64_t *offsets, size_t capacity,
                              bale_array *array, bale_error *error) {
    BALE_REQUIRE(text, error);
    *text = (bale_bytes){0};
    BALE_REQUIRE(offsets, error);
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    array = bale_build_snapshot(&in, array);
    if (!bale_is_text(array->dtype))
        BALE_REFUSE(&in, BALE_ERROR_TYPE, "an array of %.200s has no strings", array->dtype->name);
    if ((size_t)bale_array_size(array) >= capacity)
        BALE_REFUSE(&in, BALE_ERROR_VALUE, "%lld strings need more than %zu offsets",
                    (long long)bale_array_size(array), capacity);
    array = bale_build_packed_text(&in, array);
    if (BALE_STEP(&in,
                  bale_bytes_new(text, in.context, bale_array_size(array->inputs[0]), error)) &&
        !(bale_build_read(&in, text->data, array->inputs[0]) &&
          bale_build_read(&in, offsets, array->inputs[1])))
        bale_bytes_release(text);
    for (int64_t i = 0; bale_build_ok(&in) && i <= bale_array_size(array); i++) {
        if (offsets[i] < (i ? offsets[i - 1] : 0) || (size_t)offsets[i] > text->size) {
            bale_bytes_release(text);
            BALE_REFUSE(&in, BALE_ERROR_CORRUPT, "the offsets of the strings are damaged");
        }
    }
    return bale_build_finish(NULL, &in, NULL);
}
