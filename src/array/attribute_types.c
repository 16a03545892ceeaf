#include "array/attribute_types.h"

#include "array/json.h"
#include "base/base64.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/shape.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static json_object *nested(const bale_dtype *dtype, int ndim, const int64_t *lengths,
                           const char *items, bool *valid);

static json_object *record(const bale_field *fields, int count, const char *item, bool *valid) {
    json_object *object = json_object_new_object();
    for (const bale_field *field = fields; field < fields + count; field++)
        if (*field->name)
            bale_json_set(
                object, field->name,
                nested(field->dtype, field->ndim, field->shape, item + field->offset, valid),
                valid);
    return object;
}

static json_object *element(const bale_dtype *dtype, const char *item, bool *valid) {
    int count;
    const bale_field *fields = bale_dtype_fields(&count, dtype);
    if (fields)
        return record(fields, count, item, valid);
    if (dtype->kind == 'S')
        return bale_json_string(item, (size_t)dtype->size);
    const bale_number number = bale_number_load(dtype, item);
    if (number.type != BALE_NUMBER_COMPLEX)
        return bale_json_number(number);
    json_object *parts = json_object_new_array();
    bale_json_append(parts, bale_json_number(bale_float(number.f)), valid);
    bale_json_append(parts, bale_json_number(bale_float(number.imaginary)), valid);
    return parts;
}

static json_object *nested(const bale_dtype *dtype, int ndim, const int64_t *lengths,
                           const char *items, bool *valid) {
    if (ndim == 0)
        return element(dtype, items, valid);
    const int64_t stride = bale_volume(ndim - 1, lengths + 1) * dtype->size;
    json_object *list = json_object_new_array();
    for (int64_t i = 0; *valid && i < lengths[0]; i++)
        bale_json_append(list, nested(dtype, ndim - 1, lengths + 1, items + i * stride, valid),
                         valid);
    return list;
}

bale_status bale_attribute_put(json_object *attributes, const char *name, const bale_dtype *dtype,
                               const bale_extents *shape, const void *items, bale_error *error) {
    bool valid = true;
    bale_json_set(attributes, name, nested(dtype, shape->ndim, shape->length, items, &valid),
                  &valid);
    BALE_TRY(bale_allocated(valid, error));
    return bale_attribute_note_type(attributes, name, dtype, error);
}

static json_object *notes_of(json_object *attributes) {
    json_object *notes = bale_json_get(bale_json_get(attributes, BALE_ATTRIBUTE_TYPES), "types");
    return json_object_is_type(notes, json_type_object) ? notes : NULL;
}

static bool needs_note(const bale_dtype *dtype, json_object *value) {
    const bool empty =
        json_object_is_type(value, json_type_array) && !json_object_array_length(value);
    return dtype && strchr("iufc", dtype->kind) && bale_numpy_has(dtype) && dtype != BALE_FLOAT64 &&
           (dtype != BALE_INT64 || empty);
}

bale_status bale_attribute_note_type(json_object *attributes, const char *name,
                                     const bale_dtype *dtype, bale_error *error) {
    json_object *notes = notes_of(attributes);
    if (!needs_note(dtype, bale_json_get(attributes, name))) {
        if (notes)
            json_object_object_del(notes, name);
        if (notes && !json_object_object_length(notes))
            json_object_object_del(attributes, BALE_ATTRIBUTE_TYPES);
        return BALE_OK;
    }
    bool valid = true;
    char spelling[8] = "";
    bale_text_append(spelling, sizeof spelling, "%c%c%d", dtype->size == 1 ? '|' : '<', dtype->kind,
                     dtype->size);
    if (!notes)
        notes = bale_json_set(
            bale_json_set(attributes, BALE_ATTRIBUTE_TYPES, json_object_new_object(), &valid),
            "types", json_object_new_object(), &valid);
    bale_json_set(notes, name, json_object_new_string(spelling), &valid);
    return bale_allocated(valid, error);
}

/* Whether lists are nested evenly, so that they make an array. */
static bool is_shaped_like(json_object *value, json_object *model) {
    const bool is_list = json_object_is_type(value, json_type_array);
    if (!is_list || !json_object_is_type(model, json_type_array))
        return is_list == json_object_is_type(model, json_type_array);
    return json_object_array_length(value) == json_object_array_length(model) &&
           is_shaped_like(json_object_array_get_idx(value, 0), json_object_array_get_idx(model, 0));
}

static bool holds(const bale_dtype *dtype, json_object *value) {
    if (json_object_is_type(value, json_type_array)) {
        const size_t count = json_object_array_length(value);
        json_object *first = json_object_array_get_idx(value, 0);
        if (dtype->kind == 'c' && count && !json_object_is_type(first, json_type_array))
            return count == 2 && holds(BALE_FLOAT64, value);
        for (size_t i = 0; i < count; i++) {
            json_object *item = json_object_array_get_idx(value, i);
            if (!is_shaped_like(item, first) || !holds(dtype, item))
                return false;
        }
        return true;
    }
    bale_number number;
    if (!bale_json_to_number(&number, value) || dtype->kind == 'c')
        return false;
    const double real = bale_number_value(number);
    if (dtype->kind == 'f')
        return !isfinite(real) || isfinite(bale_round_as(dtype, real));
    return bale_number_is_exact(number) && !bale_number_outside(number, dtype);
}

const bale_dtype *bale_attribute_noted_type(json_object *attributes, const char *name) {
    const char *spelling = bale_json_text(notes_of(attributes), name);
    json_object *value = bale_json_get(attributes, name);
    const bale_dtype *dtype;
    return spelling && bale_parse_dtype(&dtype, spelling, NULL) == BALE_OK &&
                   needs_note(dtype, value) && holds(dtype, value)
               ? dtype
               : NULL;
}

bool bale_attribute_number(bale_number *number, json_object *value) {
    if (!json_object_is_type(value, json_type_string))
        return bale_json_to_number(number, value);
    const char *text = json_object_get_string(value);
    double real;
    if (strlen(text) == 12 && text[11] == '=' &&
        bale_from_base64(&real, sizeof real, text) == sizeof real) {
        *number = bale_float(real);
        return true;
    }
    return bale_parse_lone_number(number, text);
}

bale_status bale_attributes_set_type(bale_attributes **list, bale_context *context,
                                     const char *name, const bale_dtype *dtype, bale_error *error) {
    if (!dtype && !bale_attributes_find(*list, BALE_ATTRIBUTE_TYPES))
        return BALE_OK;
    json_object *some;
    BALE_TRY(bale_attributes_select(&some, context, *list,
                                    (const char *[]){dtype ? name : NULL, NULL}, error));
    const bool had_note = bale_json_get(notes_of(some), name);
    bale_status status = bale_attribute_note_type(some, name, dtype, error);
    const bool has_note = bale_json_get(notes_of(some), name);
    if (status == BALE_OK && dtype && has_note && !bale_attribute_noted_type(some, name))
        status = BALE_FAIL(error, BALE_ERROR_VALUE, "its value is not an array of %s", dtype->name);
    if (status == BALE_OK && (had_note || has_note))
        status = bale_attributes_put(list, context, BALE_ATTRIBUTE_TYPES,
                                     bale_json_get(some, BALE_ATTRIBUTE_TYPES), error);
    json_object_put(some);
    return status;
}

bale_status bale_attributes_types(bale_bytes *json, bale_context *context,
                                  const bale_attributes *list, const char *name,
                                  bale_error *error) {
    json_object *some;
    BALE_TRY(bale_attributes_select(&some, context,
                                    bale_attributes_find(list, BALE_ATTRIBUTE_TYPES) ? list : NULL,
                                    name ? (const char *[]){name, NULL} : NULL, error));
    json_object *types = json_object_new_object();
    bool valid = types != NULL;
    json_object_iter entry;
    json_object_object_foreachC(some, entry) {
        const bale_dtype *dtype = bale_attribute_noted_type(some, entry.key);
        if (dtype)
            bale_json_set(types, entry.key, json_object_new_string(dtype->name), &valid);
    }
    json_object_put(some);
    if (valid)
        return bale_json_print(json, context, types, error);
    json_object_put(types);
    return bale_allocated(false, error);
}
