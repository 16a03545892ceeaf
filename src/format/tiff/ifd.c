#include "format/tiff/ifd.h"

#include "base/util.h"

static void insert(bale_tiff_ifd *self, bale_tiff_field field) {
    int at = 0;
    while (at < self->count && self->fields[at].tag < field.tag)
        at++;
    if (at == self->count || self->fields[at].tag != field.tag)
        memmove(&self->fields[at + 1], &self->fields[at],
                (size_t)(self->count++ - at) * sizeof field);
    self->fields[at] = field;
}

void bale_tiff_put(bale_tiff_ifd *self, int tag, int type, int64_t count, const void *values) {
    if (values)
        insert(self, (bale_tiff_field){(uint16_t)tag, (uint16_t)type, count, values});
}

void bale_tiff_put_short(bale_tiff_ifd *self, int tag, int value) {
    insert(self, (bale_tiff_field){(uint16_t)tag, TIFF_SHORT, 1, .own = (uint32_t)value});
}

void bale_tiff_put_long(bale_tiff_ifd *self, int tag, int64_t value) {
    insert(self, (bale_tiff_field){(uint16_t)tag, TIFF_LONG, 1, .own = (uint32_t)value});
}

void bale_tiff_put_text(bale_tiff_ifd *self, int tag, const char *text) {
    bale_tiff_put(self, tag, TIFF_ASCII, text ? (int64_t)strlen(text) + 1 : 0, text);
}

void bale_tiff_put_shorts(bale_tiff_ifd *self, bale_builder *in, int tag, int64_t count,
                          int value) {
    uint16_t *values = bale_build_memory(in, count, sizeof *values);
    for (int64_t i = 0; values && i < count; i++)
        values[i] = (uint16_t)value;
    bale_tiff_put(self, tag, TIFF_SHORT, count, values);
}

void bale_tiff_put_list(bale_tiff_ifd *self, bale_builder *in, int tag, int type,
                        json_object *list) {
    const int64_t count = bale_json_length(list);
    void *values = count ? bale_build_memory(in, count, sizeof(double)) : NULL;
    for (size_t i = 0; values && i < (size_t)count; i++) {
        json_object *item = json_object_array_get_idx(list, i);
        if (type == TIFF_SHORT)
            ((uint16_t *)values)[i] = (uint16_t)json_object_get_int(item);
        else
            ((double *)values)[i] = json_object_get_double(item);
    }
    bale_tiff_put(self, tag, type, count, values);
}

void bale_tiff_store_header(uint8_t *bytes, int word, int64_t first) {
    bytes[0] = bytes[1] = 'I';
    bale_store_le(bytes + 2, 2, word == 8 ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC);
    if (word == 8)
        bale_store_le(bytes + 4, 4, 8);
    bale_store_le(bytes + word, (size_t)word, (uint64_t)first);
}

static int type_of(const bale_tiff_field *field, int word) {
    return field->type == TIFF_LONG8 && word == 4 ? TIFF_LONG : field->type;
}

static int64_t size_of(const bale_tiff_field *field, int word) {
    const int type = type_of(field, word);
    return field->count * (type == TIFF_ASCII   ? 1
                           : type == TIFF_SHORT ? 2
                           : type == TIFF_LONG  ? 4
                                                : 8);
}

/* The count of fields, the fields, and the offset of the next directory. */
static int64_t table_size(const bale_tiff_ifd *self, int word) {
    return (word == 8 ? 8 : 2) + (int64_t)self->count * (4 + 2 * word) + word;
}

int64_t bale_tiff_ifd_size(const bale_tiff_ifd *self, int word) {
    int64_t size = table_size(self, word);
    for (const bale_tiff_field *field = self->fields; field < self->fields + self->count; field++)
        size += size_of(field, word) > word ? bale_round_up(size_of(field, word), 2) : 0;
    return size;
}

static uint8_t *store(uint8_t *at, int size, int64_t value) {
    bale_store_le(at, (size_t)size, (uint64_t)value);
    return at + size;
}

static void store_values(uint8_t *at, const bale_tiff_field *field, int word) {
    if (type_of(field, word) == field->type)
        memcpy(at, field->values ? field->values : &field->own, (size_t)size_of(field, word));
    else
        for (int64_t i = 0; i < field->count; i++)
            at = store(at, 4, ((const int64_t *)field->values)[i]);
}

void bale_tiff_store_ifd(uint8_t *bytes, const bale_tiff_ifd *self, int word, int64_t offset,
                         int64_t next) {
    uint8_t *at = store(bytes, word == 8 ? 8 : 2, self->count);
    int64_t beyond = table_size(self, word);
    for (const bale_tiff_field *field = self->fields; field < self->fields + self->count; field++) {
        const int64_t size = size_of(field, word);
        at = store(store(store(at, 2, field->tag), 2, type_of(field, word)), word, field->count);
        store_values(size > word ? bytes + beyond : at, field, word);
        if (size > word) {
            store(at, word, offset + beyond);
            beyond += bale_round_up(size, 2);
        }
        at += word;
    }
    store(at, word, next);
}
