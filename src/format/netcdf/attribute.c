#include "format/netcdf/attribute.h"

#include "base/memory.h"

enum { MAX_COUNT = 1 << 16, MAX_VALUES = 1 << 20, MAX_MIB = 64 };

bale_status bale_attribute_tally_count(bale_attribute_tally *self, bale_error *error) {
    return ++self->count <= MAX_COUNT
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           "there are more than the limit of %d attributes", MAX_COUNT);
}

bale_status bale_attribute_tally_add_bytes(bale_attribute_tally *self, int64_t bytes,
                                           bale_error *error) {
    return (self->bytes = bale_size_add(self->bytes, bytes)) <= MAX_MIB * BALE_MIB
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           "the attributes have more than the limit of %d MiB", MAX_MIB);
}

/* An empty list counts as a value. */
bale_status bale_attribute_tally_add(bale_attribute_tally *self, const bale_extents *shape,
                                     int64_t item_size, bale_error *error) {
    int64_t values = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        values = bale_size_mul(values, bale_max(shape->length[axis], 1));
    if ((self->values = bale_size_add(self->values, values)) > MAX_VALUES)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "the attributes have more than the limit of %d values", MAX_VALUES);
    return bale_attribute_tally_add_bytes(self, bale_size_mul(values, item_size), error);
}

size_t bale_as_utf8(uint8_t *target, bale_string string) {
    size_t size = 0;
    if (bale_recode(&size, NULL, 0, BALE_UTF8, string, BALE_UTF8, 0, NULL) == BALE_OK)
        memcpy(target, string.data, size);
    else
        bale_recode(&size, target, 2 * string.size, BALE_UTF8, string, BALE_LATIN1, 0, NULL);
    return size;
}

json_object *bale_attribute_text(bale_context *context, bale_string string, bool drop_nuls) {
    uint8_t *text = bale_allocate(context, 2 * (int64_t)string.size, NULL);
    if (!text)
        return NULL;
    const size_t size = bale_as_utf8(text, string);
    int kept = 0;
    for (size_t i = 0; i < size; i++)
        if (text[i] || !drop_nuls)
            text[kept++] = text[i];
    json_object *value = json_object_new_string_len((const char *)text, kept);
    bale_free(text);
    return value;
}
