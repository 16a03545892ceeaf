/* Named values that are stored with an array, and committed like its elements. */
#ifndef BALE_ATTRIBUTES_H
#define BALE_ATTRIBUTES_H

#include "dtype.h"

BALE_BEGIN_DECLS

#define BALE_MAX_ATTRIBUTE_BYTES (1 << 30) /* of all of an array's together */
#define BALE_MAX_ATTRIBUTE_DEPTH 32

/* Files have the dtypes of attributes in this one, which is not listed, as
 * {"types": {"valid_range": "<i2"}}. */
#define BALE_ATTRIBUTE_TYPES "_nczarr_attr"

/* Bytes that the library allocated, followed by a NUL that `size` does not count. */
typedef struct bale_bytes {
    void *data;
    size_t size;
} bale_bytes;

/* A zeroed one is allowed. */
BALE_API void bale_bytes_release(bale_bytes *bytes);

/* How a value is given or wanted. It is stored as MessagePack. */
typedef enum bale_value_format {
    BALE_AS_BYTES, /* as they are; getting also works for a string */
    BALE_AS_JSON,  /* getting gives bytes and extensions as strings of hexadecimal digits */
    BALE_AS_MSGPACK
} bale_value_format;

/* `name` is any UTF-8 text. */
BALE_API BALE_MUST_CHECK bale_status bale_attribute_set(bale_array *array, const char *name,
                                                        bale_value_format format, const void *value,
                                                        size_t size, bale_error *error);

/* The same for a number, or evenly nested lists of numbers, that have a dtype. Null is none. */
BALE_API BALE_MUST_CHECK bale_status bale_attribute_set_typed(bale_array *array, const char *name,
                                                              const bale_dtype *dtype,
                                                              bale_value_format format,
                                                              const void *value, size_t size,
                                                              bale_error *error);

/* These two fail with BALE_ERROR_KEY if there is no such attribute. */
BALE_API BALE_MUST_CHECK bale_status bale_attribute_get(bale_bytes *value, bale_array *array,
                                                        const char *name, bale_value_format format,
                                                        bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_attribute_delete(bale_array *array, const char *name,
                                                           bale_error *error);

/* Tells whether the array has an attribute of that name. */
BALE_API BALE_MUST_CHECK bale_status bale_attribute_exists(bool *exists, bale_array *array,
                                                           const char *name, bale_error *error);

/* Gives how many there are and, unless `names` is null, their names, each with its NUL. */
BALE_API BALE_MUST_CHECK bale_status bale_attribute_list(int64_t *count, bale_bytes *names,
                                                         bale_array *array, bale_error *error);

/* All of them, as one JSON object. */
BALE_API BALE_MUST_CHECK bale_status bale_attributes_json(bale_bytes *json, bale_array *array,
                                                          bale_error *error);

/* The dtypes of those whose numbers are neither int64 nor float64, as one JSON object such as
 * {"valid_range": "int16"}; only of `name`, unless that is null. A complex number is a list of its
 * two parts. */
BALE_API BALE_MUST_CHECK bale_status bale_attribute_types_json(bale_bytes *json, bale_array *array,
                                                               const char *name, bale_error *error);

BALE_END_DECLS

#endif
