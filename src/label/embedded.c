/* A file of one array has the rest of its dataset in an attribute:
 *
 *     "_xarray": {"name": "t", "attrs": {"title": "..."}, "coordinates": {
 *         "lat": {"dtype": "<f8", "shape": [3], "data": <24 bytes>, "attrs": {"units": "..."}}}}
 *
 * A coordinate's "types", if it has that, gives the dtypes of its attributes by their names. */
#include "label/dataset.h"

#include "array/attribute_types.h"
#include "base/memory.h"
#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

#include <msgpack.h>

static const char *text_of(bale_builder *in, const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_STR
               ? bale_build_format(in, "%.*s", (int)value->via.str.size, value->via.str.ptr)
               : NULL;
}

static msgpack_object_map map_of(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_MAP ? value->via.map : (msgpack_object_map){0};
}

/* Nil if there is none. */
static const msgpack_object *member_of(const msgpack_object *value, const char *name) {
    static const msgpack_object nil = {MSGPACK_OBJECT_NIL};
    const msgpack_object_map map = map_of(value);
    for (uint32_t i = 0; i < map.size; i++) {
        const msgpack_object *key = &map.ptr[i].key;
        if (key->type == MSGPACK_OBJECT_STR && key->via.str.size == strlen(name) &&
            memcmp(key->via.str.ptr, name, key->via.str.size) == 0)
            return &map.ptr[i].val;
    }
    return &nil;
}

static bale_attributes *read_attributes(bale_builder *in, const msgpack_object *owner) {
    const msgpack_object_map map = map_of(member_of(owner, "attrs")),
                             types = map_of(member_of(owner, "types"));
    bale_attributes *list = NULL;
    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    if (map.size && bale_build_ok(in))
        bale_build_note(in, bale_attributes_new(&list, in->context, map.size, in->error));
    for (uint32_t i = 0; bale_build_ok(in) && i < map.size; i++) {
        const char *name = text_of(in, &map.ptr[i].key);
        msgpack_sbuffer_clear(&buffer);
        if (name &&
            BALE_STEP(in, bale_allocated(!msgpack_pack_object(&packer, map.ptr[i].val), in->error)))
            bale_build_note(in, bale_attributes_add_value(list, in->context, name, buffer.data,
                                                          (int64_t)buffer.size, in->error));
    }
    msgpack_sbuffer_destroy(&buffer);
    for (uint32_t i = 0; bale_build_ok(in) && i < types.size; i++) {
        const char *name = text_of(in, &types.ptr[i].key), *type = text_of(in, &types.ptr[i].val);
        const bale_dtype *dtype;
        if (name && type && bale_parse_dtype(&dtype, type, NULL) == BALE_OK &&
            bale_attributes_set_type(&list, in->context, name, dtype, NULL) == BALE_ERROR_MEMORY)
            bale_build_note(in, bale_allocated(false, in->error));
    }
    return bale_build_attributes(in, list);
}

/* Python stores a tuple as a list that starts with a mark. */
static bool read_shape(bale_extents *shape, const msgpack_object *list, const bale_dtype *dtype) {
    int64_t lengths[BALE_MAX_DIMS];
    int ndim = 0;
    for (uint32_t i = 0; list->type == MSGPACK_OBJECT_ARRAY && i < list->via.array.size; i++) {
        const msgpack_object *item = &list->via.array.ptr[i];
        if (i == 0 && item->type == MSGPACK_OBJECT_STR)
            continue;
        if (item->type != MSGPACK_OBJECT_POSITIVE_INTEGER || ndim == BALE_MAX_DIMS)
            return false;
        lengths[ndim++] = item->via.i64;
    }
    return bale_shape_make(shape, ndim, lengths, dtype->size, NULL) == BALE_OK;
}

/* Null if it is damaged. */
static bale_array *read_values(bale_builder *in, const msgpack_object *coordinate) {
    const msgpack_object *data = member_of(coordinate, "data");
    const char *type = text_of(in, member_of(coordinate, "dtype"));
    const bale_dtype *dtype;
    bale_extents shape;
    if (!type || *type == '>' || bale_parse_dtype(&dtype, type, NULL) != BALE_OK ||
        dtype->kind == 'T' || !read_shape(&shape, member_of(coordinate, "shape"), dtype) ||
        data->type != MSGPACK_OBJECT_BIN)
        return NULL;
    const int64_t count = bale_volume(shape.ndim, shape.length);
    return data->via.bin.size == count * dtype->size
               ? bale_build_reshape(in, bale_build_list(in, dtype, data->via.bin.ptr, count),
                                    &shape)
               : NULL;
}

bale_embedded bale_read_embedded(bale_builder *in, const bale_attributes *attributes) {
    const bale_attribute *item = bale_attributes_find(attributes, BALE_EMBEDDED);
    bale_embedded self = {0};
    bale_bytes packed = {0};
    msgpack_unpacked unpacked;
    if (!item || !BALE_STEP(in, bale_attribute_decode(&packed, in->context, item->chunk, item->size,
                                                      BALE_MAX_ATTRIBUTE_BYTES, in->error)))
        return self;
    if (bale_value_unpack(&unpacked, packed.data, packed.size)) {
        const msgpack_object_map map = map_of(member_of(&unpacked.data, "coordinates"));
        self = (bale_embedded){text_of(in, member_of(&unpacked.data, "name")),
                               read_attributes(in, &unpacked.data),
                               bale_build_memory(in, map.size, sizeof *self.others)};
        for (uint32_t i = 0; bale_build_ok(in) && i < map.size; i++) {
            const bale_cf_variable other = {
                text_of(in, &map.ptr[i].key),
                {read_values(in, &map.ptr[i].val), read_attributes(in, &map.ptr[i].val)}};
            if (other.name && other.state.version && bale_build_ok(in))
                self.others[self.count++] = other;
        }
    }
    msgpack_unpacked_destroy(&unpacked);
    bale_bytes_release(&packed);
    return self;
}

static bale_state find_other(bale_builder *in, void *user, const char *path) {
    const bale_embedded *self = user;
    for (int64_t i = 0; i < self->count; i++)
        if (strcmp(self->others[i].name, path) == 0)
            return bale_build_physical(in, self->others[i].state);
    return (bale_state){0};
}

bale_finder bale_finder_in(bale_embedded *embedded) { return (bale_finder){find_other, embedded}; }

typedef struct writer {
    bale_builder *in;
    msgpack_sbuffer buffer;
    msgpack_packer packer;
} writer;

static void check(const writer *self, int failure) {
    if (bale_build_ok(self->in))
        bale_build_note(self->in, bale_allocated(!failure, self->in->error));
}

static void write_text(writer *self, const char *text) {
    check(self, msgpack_pack_str_with_body(&self->packer, text, strlen(text)));
}

static void write_attributes(writer *self, const bale_attributes *list) {
    bale_builder *in = self->in;
    write_text(self, "attrs");
    check(self, msgpack_pack_map(&self->packer, list ? (size_t)list->count : 0));
    for (int64_t i = 0; list && i < list->count; i++) {
        const bale_attribute *item = list->items[i];
        bale_bytes packed = {0};
        write_text(self, item->name);
        if (BALE_STEP(in, bale_attribute_decode(&packed, in->context, item->chunk, item->size,
                                                BALE_MAX_ATTRIBUTE_BYTES, in->error)))
            check(self, msgpack_sbuffer_write(&self->buffer, packed.data, packed.size));
        bale_bytes_release(&packed);
    }
}

/* Its values are in memory four times over before they are compressed. */
static void write_other(writer *self, const bale_cf_variable *other) {
    bale_builder *in = self->in;
    bale_array *values = other->state.version;
    if (values->dtype->kind == 'T' || values->dtype->kind == 'W')
        values = bale_build_as_text(in, values, 'U');
    const int64_t size = bale_array_size(values) * values->dtype->size;
    if (size + (int64_t)self->buffer.size > bale_build_budget(in) / 4)
        BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "the coordinate '%.100s' is too large to keep in an attribute within the memory "
            "budget; save as .bale or .zarr",
            other->name);
    const void *data = bale_build_values(in, values, values->dtype);
    if (!data)
        return;
    write_text(self, other->name);
    check(self, msgpack_pack_map(&self->packer, 4));
    write_text(self, "dtype");
    write_text(self, values->dtype->spelling);
    write_text(self, "shape");
    check(self, msgpack_pack_array(&self->packer, (size_t)values->shape.ndim));
    for (int axis = 0; axis < values->shape.ndim; axis++)
        check(self, msgpack_pack_int64(&self->packer, values->shape.length[axis]));
    write_text(self, "data");
    check(self, msgpack_pack_bin_with_body(&self->packer, data, (size_t)size));
    write_attributes(self, other->state.attributes);
}

bale_attributes *bale_with_embedded(bale_builder *in, bale_attributes *attributes,
                                    const bale_embedded *embedded) {
    writer self = {in};
    msgpack_packer_init(&self.packer, &self.buffer, msgpack_sbuffer_write);
    check(&self, msgpack_pack_map(&self.packer, embedded->name ? 3 : 2));
    if (embedded->name) {
        write_text(&self, "name");
        write_text(&self, embedded->name);
    }
    write_attributes(&self, embedded->global);
    write_text(&self, "coordinates");
    check(&self, msgpack_pack_map(&self.packer, (size_t)embedded->count));
    for (int64_t i = 0; bale_build_ok(in) && i < embedded->count; i++)
        write_other(&self, &embedded->others[i]);
    attributes = bale_attributes_retain(attributes);
    if (bale_build_ok(in))
        bale_build_note(in, bale_attributes_replace(
                                &attributes, in->context, BALE_EMBEDDED,
                                &(bale_bytes){self.buffer.data, self.buffer.size}, in->error));
    msgpack_sbuffer_destroy(&self.buffer);
    return bale_build_attributes(in, attributes);
}
