/* Between MessagePack, which attributes are stored as, and the other forms of a value.
 * The libraries for both allocate for themselves, in proportion to the value. */
#ifndef BALE_ARRAY_JSON_H
#define BALE_ARRAY_JSON_H

#include "array/attributes.h"

struct json_object;
struct msgpack_unpacked;

/* Gives MessagePack, after checking `value`. */
bale_status bale_value_encode(bale_bytes *packed, bale_context *context, bale_value_format format,
                              const void *value, size_t size, bale_error *error);

bale_status bale_value_decode(bale_bytes *value, bale_context *context, bale_value_format format,
                              const bale_bytes *packed, bale_error *error);

/* False unless it is one whole value. Destroy `unpacked` even then. */
bool bale_value_unpack(struct msgpack_unpacked *unpacked, const void *data, size_t size);

/* The caller puts the object, which is null for JSON's null. */
bale_status bale_value_to_object(struct json_object **object, const bale_bytes *packed,
                                 bale_error *error);
bale_status bale_value_of_object(bale_bytes *packed, bale_context *context,
                                 struct json_object *object, bale_error *error);

/* Whether JSON has all that is in it: no bytes, NaN, infinity or keys that are not text. */
bool bale_value_is_json(const bale_bytes *packed);

/* Puts `value`. */
bale_status bale_json_print(bale_bytes *json, bale_context *context, struct json_object *value,
                            bale_error *error);

/* json_lists.c */

/* One JSON object, as users see them. */
bale_status bale_attributes_to_json(bale_bytes *json, bale_context *context,
                                    const bale_attributes *attributes, bale_error *error);

/* An object, for the caller to put, of those among `names`, which end with a null; or of all, if
 * that is null. It has the note of their types too. */
bale_status bale_attributes_select(struct json_object **object, bale_context *context,
                                   const bale_attributes *attributes, const char *const *names,
                                   bale_error *error);

static inline bale_status bale_attributes_to_object(struct json_object **object,
                                                    bale_context *context,
                                                    const bale_attributes *attributes,
                                                    bale_error *error) {
    return bale_attributes_select(object, context, attributes, NULL, error);
}

/* As `bale_attributes_replace`. */
bale_status bale_attributes_put(bale_attributes **list, bale_context *context, const char *name,
                                struct json_object *value, bale_error *error);

/* The members of an object, which may be null for none. */
bale_status bale_attributes_of_object(bale_attributes **attributes, bale_context *context,
                                      struct json_object *object, bale_error *error);

#endif
