/* The codecs for strings of any length: their number, and then each after its size. Their plain
 * form has elements of one width. */
#include "format/zarr/codec.h"

#include "base/unicode.h"

static int64_t count_of(const bale_zarr_step *step) {
    return step->plain.size / step->plain.type.dtype->size;
}

static bale_status configure(bale_zarr_step *step, json_object *settings,
                             const bale_zarr_reading *reading, bale_error *error) {
    (void)settings;
    const bool is_text = step->codec == bale_zarr_strings;
    step->collector = is_text ? reading->collector : NULL;
    if (!step->plain.exact ||
        (step->collector ? step->plain.type.dtype != BALE_INT64
                         : step->plain.type.dtype->kind != (is_text ? 'T' : 'S')))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it does not suit the dtype");
    const int64_t width = step->collector ? step->collector->width : step->plain.type.dtype->size;
    step->encoded = (bale_zarr_form){
        {BALE_UINT8}, .size = bale_size_add(4, bale_size_mul(count_of(step), 4 + width))};
    return BALE_OK;
}

static bale_status take_string(uint8_t *item, const bale_dtype *dtype, bale_string string,
                               int64_t number, bale_error *error) {
    if (string.size > (size_t)dtype->size)
        return BALE_FAIL(error, BALE_ERROR_OVERFLOW,
                         "a string of %zu bytes exceeds the %d that there is room for", string.size,
                         dtype->size);
    if (dtype->kind == 'T')
        return bale_recode(&(size_t){0}, item, (size_t)dtype->size, BALE_PADDED_UTF8, string,
                           BALE_UTF8, number, error);
    if (string.size && !string.data[string.size - 1])
        return BALE_FAIL(
            error, BALE_ERROR_UNSUPPORTED,
            "element %lld ends in a zero byte, which bytes of a fixed width would lose",
            (long long)number);
    memcpy(item, string.data, string.size);
    return BALE_OK;
}

static bale_status decode(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                          bale_zarr_tools *tools, bale_error *error) {
    (void)tools;
    const bale_dtype *dtype = step->plain.type.dtype;
    const int64_t count = count_of(step);
    if (bytes->size < 4 || (int64_t)bale_load_le(bytes->data, 4) != count)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it has the wrong number of strings");
    memset(target, 0, (size_t)step->plain.size);
    for (int64_t i = 0, at = 4; i < count; i++) {
        const int64_t size = at + 4 <= bytes->size ? (int64_t)bale_load_le(bytes->data + at, 4) : 0;
        if (at + 4 + size > bytes->size)
            return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its strings are cut short");
        const uint8_t *string = bytes->data + at + 4;
        BALE_TRY(step->collector ? step->collector->collect((int64_t *)target + i, step->collector,
                                                            string, size, error)
                                 : take_string(target + i * dtype->size, dtype,
                                               (bale_string){string, (size_t)size}, i, error));
        at += 4 + size;
    }
    *bytes = (bale_zarr_bytes){target, step->plain.size};
    return BALE_OK;
}

static bale_status encode(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                          bale_zarr_tools *tools, bale_error *error) {
    (void)tools, (void)error;
    const bale_dtype *dtype = step->plain.type.dtype;
    uint8_t *at = target + 4;
    bale_store_le(target, 4, (uint64_t)count_of(step));
    for (int64_t i = 0; i < count_of(step); i++) {
        const bale_string string = bale_string_in(bytes->data + i * dtype->size, dtype);
        bale_store_le(at, 4, string.size);
        at += 4;
        for (const uint8_t *byte = string.data; byte < string.data + string.size; byte++)
            *at++ = dtype->kind == 'T' && *byte == BALE_PADDED_NUL ? 0 : *byte;
    }
    *bytes = (bale_zarr_bytes){target, at - target};
    return BALE_OK;
}

const bale_zarr_codec bale_zarr_strings[] = {{"vlen-utf8", BALE_ZARR_NUMCODECS | BALE_ZARR_CORE,
                                              BALE_ZARR_SERIALIZER, configure, decode, encode},
                                             {"vlen-bytes", BALE_ZARR_NUMCODECS | BALE_ZARR_CORE,
                                              BALE_ZARR_SERIALIZER, configure, decode, encode},
                                             {NULL}};
