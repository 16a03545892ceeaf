#include "array/json.h"

#include "base/json.h"
#include "base/memory.h"

#include <math.h>
#include <msgpack.h>

static bale_status copy_out(bale_bytes *bytes, bale_context *context, const void *data, size_t size,
                            bale_error *error) {
    BALE_TRY(bale_bytes_new(bytes, context, (int64_t)size, error));
    if (size)
        memcpy(bytes->data, data, size);
    return BALE_OK;
}

/* The unpacker allocates for as many items as a list or map claims. Each takes a byte at least, so
 * this first finds out whether they are all there. */
static bool items_are_present(const uint8_t *data, size_t size) {
    /* For the marks from 0xC0 on: the bytes of a length, and the bytes or items that follow. */
    static const uint8_t length_bytes[32] = {[4] = 1, 2, 4, 1, 2, 4, [25] = 1, 2, 4, 2, 4, 2, 4};
    static const uint8_t fixed[32] = {[7] = 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17};
    uint64_t at = 0;
    for (uint64_t owed = 1; owed > 0; owed--) {
        if (at > size || owed > size - at)
            return false;
        const unsigned mark = data[at++];
        uint64_t length = mark < 0x80 || mark >= 0xC0 ? 0 : mark & (mark < 0xA0 ? 15 : 31);
        if (mark >= 0xC0 && mark < 0xE0) {
            for (int i = 0; i < length_bytes[mark - 0xC0] && at < size; i++)
                length = length << 8 | data[at++];
            length += fixed[mark - 0xC0];
        }
        if (mark >> 4 == 0x8 || mark == 0xDE || mark == 0xDF)
            owed += 2 * length;
        else if (mark >> 4 == 0x9 || mark == 0xDC || mark == 0xDD)
            owed += length;
        else
            at += length;
    }
    return at == size;
}

bool bale_value_unpack(msgpack_unpacked *unpacked, const void *data, size_t size) {
    size_t used = 0;
    msgpack_unpacked_init(unpacked);
    return items_are_present(data, size) &&
           msgpack_unpack_next(unpacked, data, size, &used) == MSGPACK_UNPACK_SUCCESS;
}

/* Returns 0 on success. The parser has limited the depth. */
static int pack_json(msgpack_packer *packer, json_object *value) {
    int failed = 0;
    switch (json_object_get_type(value)) {
    case json_type_boolean:
        return json_object_get_boolean(value) ? msgpack_pack_true(packer)
                                              : msgpack_pack_false(packer);
    case json_type_double:
        return msgpack_pack_double(packer, json_object_get_double(value));
    case json_type_int:
        return json_object_get_int64(value) < 0
                   ? msgpack_pack_int64(packer, json_object_get_int64(value))
                   : msgpack_pack_uint64(packer, json_object_get_uint64(value));
    case json_type_string:
        return msgpack_pack_str_with_body(packer, json_object_get_string(value),
                                          (size_t)json_object_get_string_len(value));
    case json_type_array:
        failed = msgpack_pack_array(packer, json_object_array_length(value));
        for (size_t i = 0; !failed && i < json_object_array_length(value); i++)
            failed = pack_json(packer, json_object_array_get_idx(value, i));
        return failed;
    case json_type_object:
        failed = msgpack_pack_map(packer, (size_t)json_object_object_length(value));
        json_object_iter entry;
        json_object_object_foreachC(value, entry) {
            failed = failed || msgpack_pack_str_with_body(packer, entry.key, strlen(entry.key)) ||
                     pack_json(packer, entry.val);
        }
        return failed;
    default:
        return msgpack_pack_nil(packer);
    }
}

static bale_status pack_text(msgpack_packer *packer, const char *text, size_t size,
                             bale_error *error) {
    json_object *value;
    BALE_TRY(
        bale_json_parse(&value, text, size, BALE_MAX_ATTRIBUTE_DEPTH, BALE_ERROR_VALUE, error));
    const bale_status status = bale_allocated(!pack_json(packer, value), error);
    json_object_put(value);
    return status;
}

bale_status bale_value_encode(bale_bytes *packed, bale_context *context, bale_value_format format,
                              const void *value, size_t size, bale_error *error) {
    if (size > BALE_MAX_ATTRIBUTE_BYTES)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "an array's attributes are limited to 1 GiB in all");
    if (format == BALE_AS_MSGPACK) {
        msgpack_unpacked unpacked;
        const bool valid = bale_value_unpack(&unpacked, value, size);
        msgpack_unpacked_destroy(&unpacked);
        if (!valid)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "the value is not MessagePack, or nests more than %d deep",
                             BALE_MAX_ATTRIBUTE_DEPTH);
        return copy_out(packed, context, value, size, error);
    }
    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    bale_status status =
        format == BALE_AS_JSON
            ? pack_text(&packer, value, size, error)
            : bale_allocated(!msgpack_pack_bin_with_body(&packer, value, size), error);
    if (status == BALE_OK)
        status = copy_out(packed, context, buffer.data, buffer.size, error);
    msgpack_sbuffer_destroy(&buffer);
    return status;
}

static json_object *hexadecimal(const char *bytes, size_t size) {
    char *digits = malloc(2 * size + 1);
    for (size_t i = 0; digits && i < 2 * size; i++)
        digits[i] = "0123456789abcdef"[(uint8_t)bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    json_object *text = digits ? json_object_new_string_len(digits, (int)(2 * size)) : NULL;
    free(digits);
    return text;
}

/* JSON's null is a null pointer, so a failure sets `*failed`. */
static json_object *to_json(const msgpack_object *value, bool *failed);

static json_object *container_to_json(const msgpack_object *value, bool *failed) {
    const bool is_map = value->type == MSGPACK_OBJECT_MAP;
    json_object *container = is_map ? json_object_new_object() : json_object_new_array();
    for (size_t i = 0;
         container && !*failed && i < (is_map ? value->via.map.size : value->via.array.size); i++) {
        json_object *key = is_map ? to_json(&value->via.map.ptr[i].key, failed) : NULL;
        json_object *item =
            to_json(is_map ? &value->via.map.ptr[i].val : &value->via.array.ptr[i], failed);
        *failed |= (is_map ? json_object_object_add(
                                 container, key ? json_object_get_string(key) : "null", item)
                           : json_object_array_add(container, item)) != 0;
        json_object_put(key);
    }
    return container;
}

static json_object *to_json(const msgpack_object *value, bool *failed) {
    const msgpack_object_union *via = &value->via;
    json_object *made = NULL;
    switch (value->type) {
    case MSGPACK_OBJECT_NIL:
        return NULL;
    case MSGPACK_OBJECT_BOOLEAN:
        made = json_object_new_boolean(via->boolean);
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        made = json_object_new_uint64(via->u64);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        made = json_object_new_int64(via->i64);
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        made = bale_json_number(bale_float(via->f64));
        break;
    case MSGPACK_OBJECT_STR:
        made = json_object_new_string_len(via->str.ptr, (int)via->str.size);
        break;
    case MSGPACK_OBJECT_BIN:
        made = hexadecimal(via->bin.ptr, via->bin.size);
        break;
    case MSGPACK_OBJECT_EXT:
        made = hexadecimal(via->ext.ptr, via->ext.size);
        break;
    default:
        made = container_to_json(value, failed);
    }
    *failed |= !made;
    return made;
}

bale_status bale_json_print(bale_bytes *json, bale_context *context, json_object *value,
                            bale_error *error) {
    size_t size;
    const char *text = json_object_to_json_string_length(
        value, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE, &size);
    const bale_status status =
        text ? copy_out(json, context, text, size, error) : bale_allocated(false, error);
    json_object_put(value);
    return status;
}

bale_status bale_value_decode(bale_bytes *value, bale_context *context, bale_value_format format,
                              const bale_bytes *packed, bale_error *error) {
    if (format == BALE_AS_MSGPACK)
        return copy_out(value, context, packed->data, packed->size, error);
    if (format == BALE_AS_JSON) {
        json_object *json;
        BALE_TRY(bale_value_to_object(&json, packed, error));
        return bale_json_print(value, context, json, error);
    }
    msgpack_unpacked unpacked;
    const bool valid = bale_value_unpack(&unpacked, packed->data, packed->size);
    const msgpack_object *object = &unpacked.data;
    bale_status status;
    if (!valid) {
        status = copy_out(value, context, packed->data, packed->size, error);
    } else if (object->type == MSGPACK_OBJECT_BIN || object->type == MSGPACK_OBJECT_STR) {
        status = copy_out(value, context, object->via.bin.ptr, object->via.bin.size, error);
    } else {
        status = BALE_FAIL(error, BALE_ERROR_TYPE, "its value is neither bytes nor a string");
    }
    msgpack_unpacked_destroy(&unpacked);
    return status;
}

bale_status bale_value_to_object(json_object **object, const bale_bytes *packed,
                                 bale_error *error) {
    msgpack_unpacked unpacked;
    bool failed = false;
    if (bale_value_unpack(&unpacked, packed->data, packed->size))
        *object = to_json(&unpacked.data, &failed);
    else /* C programs can store bare bytes through C-Blosc2 */
        failed = !(*object = hexadecimal(packed->data, packed->size));
    msgpack_unpacked_destroy(&unpacked);
    if (failed) {
        json_object_put(*object);
        *object = NULL;
    }
    return bale_allocated(!failed, error);
}

bale_status bale_value_of_object(bale_bytes *packed, bale_context *context, json_object *object,
                                 bale_error *error) {
    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    bale_status status = bale_allocated(!pack_json(&packer, object), error);
    if (status == BALE_OK)
        status =
            bale_value_encode(packed, context, BALE_AS_MSGPACK, buffer.data, buffer.size, error);
    msgpack_sbuffer_destroy(&buffer);
    return status;
}

static bool is_json(const msgpack_object *value) {
    const msgpack_object_union *via = &value->via;
    bool is = true;
    switch (value->type) {
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return isfinite(via->f64);
    case MSGPACK_OBJECT_ARRAY:
        for (size_t i = 0; is && i < via->array.size; i++)
            is = is_json(&via->array.ptr[i]);
        return is;
    case MSGPACK_OBJECT_MAP:
        for (size_t i = 0; is && i < via->map.size; i++)
            is = via->map.ptr[i].key.type == MSGPACK_OBJECT_STR && is_json(&via->map.ptr[i].val);
        return is;
    default:
        return value->type != MSGPACK_OBJECT_BIN && value->type != MSGPACK_OBJECT_EXT;
    }
}

bool bale_value_is_json(const bale_bytes *packed) {
    msgpack_unpacked unpacked;
    const bool is =
        bale_value_unpack(&unpacked, packed->data, packed->size) && is_json(&unpacked.data);
    msgpack_unpacked_destroy(&unpacked);
    return is;
}
