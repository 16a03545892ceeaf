/* Between MessagePack, which attributes are stored as, and the other forms of a value.
 * The libraries for both allocate for themselves, in proportion to the value. */
#ifndef BALE_ARRAY_JSON_H
#define BALE_ARRAY_JSON_H

#include "array/attributes.h"

struct json_object;

/* Gives MessagePack, after checking `value`. */
bale_status bale_value_encode(bale_bytes *packed, bale_context *context, bale_value_format format,
                              const void *value, size_t size, bale_error *error);

bale_status bale_value_decode(bale_bytes *value, bale_context *context, bale_value_format format,
                              const bale_bytes *packed, bale_error *error);

/* One JSON object. */
bale_status bale_attributes_to_json(bale_bytes *json, bale_context *context,
                                    const bale_attributes *attributes, bale_error *error);

/* The same as one of json-c's objects, for the caller to put. */
bale_status bale_attributes_to_object(struct json_object **object, bale_context *context,
                                      const bale_attributes *attributes, bale_error *error);

/* The members of an object, which may be null for none. */
bale_status bale_attributes_of_object(bale_attributes **attributes, bale_context *context,
                                      struct json_object *object, bale_error *error);

#endif
