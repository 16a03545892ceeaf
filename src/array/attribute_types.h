/* The dtypes of attributes. MessagePack and JSON know only whole numbers and doubles, so any other
 * type of number is noted in one more attribute, as netCDF's library does it in Zarr:
 *
 *     "valid_range": [0, 100], "_nczarr_attr": {"types": {"valid_range": "<i2"}}
 *
 * Values stay plain for other programs. A shape is kept by nesting. */
#ifndef BALE_ARRAY_ATTRIBUTE_TYPES_H
#define BALE_ARRAY_ATTRIBUTE_TYPES_H

#include "array/attributes.h"
#include "base/json.h"

/* Sets a member of `attributes` to elements in C order: one value if the shape has no axes, and
 * otherwise nested lists. A complex number is a list of its two parts, and a record an object. */
bale_status bale_attribute_put(json_object *attributes, const char *name, const bale_dtype *dtype,
                               const bale_extents *shape, const void *items, bale_error *error);

/* Notes the dtype of a member that is set already. Null takes the note away. */
bale_status bale_attribute_note_type(json_object *attributes, const char *name,
                                     const bale_dtype *dtype, bale_error *error);

/* The noted dtype. Null if there is none, or if the value has since become one that it cannot
 * hold. */
const bale_dtype *bale_attribute_noted_type(json_object *attributes, const char *name);

/* A number, also as text: its digits, or the base64 of a double, as xarray writes it to Zarr. */
bool bale_attribute_number(bale_number *number, json_object *value);

/* Notes the dtype of an attribute in a list, as `bale_attributes_replace` changes one. */
bale_status bale_attributes_set_type(bale_attributes **list, bale_context *context,
                                     const char *name, const bale_dtype *dtype, bale_error *error);

/* As `bale_attribute_types_json`. */
bale_status bale_attributes_types(bale_bytes *json, bale_context *context,
                                  const bale_attributes *list, const char *name, bale_error *error);

#endif
