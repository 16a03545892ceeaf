#include "format/zarr/fill.h"

#include "array/attribute_types.h"
#include "array/json.h"
#include "base/base64.h"
#include "base/number.h"

#include <bale/group.h>
#include <math.h>

#define MARK "_FillValue"

/* Those of numbers, and of NetCDF's characters. */
static bool can_have_mark(const bale_dtype *dtype) {
    return (bale_is_real(dtype) && dtype->kind != 'b') || (dtype->kind == 'S' && dtype->size == 1);
}

/* False if `given` is not one element of `dtype`. */
static bool to_item(bale_value *item, const bale_dtype *dtype, json_object *given) {
    bale_number number;
    *item = (bale_value){{0}};
    if (!can_have_mark(dtype))
        return false;
    if (dtype->kind == 'S') {
        const bool is_text = json_object_is_type(given, json_type_string);
        item->bytes[0] = is_text ? (uint8_t)*json_object_get_string(given) : 0;
        return is_text && json_object_get_string_len(given) == 1;
    }
    return bale_json_to_number(&number, given) &&
           (dtype->kind == 'f' || bale_number_value(number) == trunc(bale_number_value(number))) &&
           bale_number_store(item, number, dtype, NULL) == BALE_OK;
}

/* The source's fill value in `dtype`, which may lie in `room`. Null if there is none. */
static const void *inherited(bale_value *room, const bale_dtype *dtype,
                             const bale_zarr_metadata *source) {
    if (!source || !source->has_fill)
        return NULL;
    if (source->dtype == dtype)
        return source->fill;
    return bale_is_number(source->dtype) && bale_is_number(dtype) &&
                   bale_number_store(room, bale_number_load(source->dtype, source->fill), dtype,
                                     NULL) == BALE_OK
               ? room
               : NULL;
}

bale_status bale_zarr_choose_fill(bale_zarr_node *node, bale_context *context,
                                  const bale_dtype *dtype, const bale_attributes *attributes,
                                  const bale_zarr_metadata *source, const bale_value *constant,
                                  bale_error *error) {
    const bool old = node->format == 2,
               is_mark = old && bale_attributes_find(attributes, BALE_DIMENSION_NAMES);
    json_object *given;
    bale_value converted, mark;
    BALE_TRY(
        bale_attributes_select(&given, context, attributes, (const char *[]){MARK, NULL}, error));
    const bool marked = to_item(&mark, dtype, bale_json_get(given, MARK));
    json_object_put(given);
    const void *fill = is_mark ? NULL : inherited(&converted, dtype, source);
    if (!fill)
        fill = marked ? &mark : constant ? constant : bale_zero_item();
    bool valid = true;
    if (old && !marked && (is_mark || (source && !source->has_fill)))
        valid = json_object_object_add(node->document, "fill_value", NULL) == 0;
    else
        bale_json_set(node->document, "fill_value",
                      bale_zarr_spell_item(fill, dtype, node->format, context), &valid);
    return bale_allocated(valid, error);
}

/* False unless the node has a fill value that xarray takes for the mark. */
static bool fill_as_mark(bale_value *fill, json_object *attributes, const bale_zarr_node *node,
                         const bale_dtype *dtype) {
    json_object *given = bale_json_get(node->document, "fill_value");
    *fill = (bale_value){{0}};
    return node->format == 2 && given && can_have_mark(dtype) &&
           bale_json_get(attributes, BALE_DIMENSION_NAMES) &&
           bale_zarr_parse_item(fill, dtype, given, NULL) == BALE_OK &&
           (dtype->kind != 'S' || fill->bytes[0]);
}

bale_status bale_zarr_read_mark(json_object *attributes, const bale_zarr_node *node,
                                const bale_dtype *dtype, bale_error *error) {
    json_object *given = bale_json_get(attributes, MARK);
    bale_value mark;
    bale_number number;
    const bool is_spelled = node->format == 3 && dtype->kind == 'f' &&
                            json_object_is_type(given, json_type_string) &&
                            bale_attribute_number(&number, given) &&
                            bale_number_store(&mark, number, dtype, NULL) == BALE_OK;
    if (is_spelled || fill_as_mark(&mark, attributes, node, dtype))
        return bale_attribute_put(attributes, MARK, dtype, &(bale_extents){0}, &mark, error);
    return to_item(&mark, dtype, given) && !bale_attribute_noted_type(attributes, MARK)
               ? bale_attribute_note_type(attributes, MARK, dtype, error)
               : BALE_OK;
}

static bool are_same(const bale_value *a, const bale_value *b, const bale_dtype *dtype) {
    return memcmp(a, b, (size_t)dtype->size) == 0 ||
           (dtype->kind == 'f' && isnan(bale_number_load(dtype, a).f) &&
            isnan(bale_number_load(dtype, b).f));
}

/* Without a fill value a missing chunk reads as zeros, so a fill value of zero can be given up. */
static bale_status give_up_fill(bale_zarr_node *node, const bale_value *fill,
                                const bale_dtype *dtype, bale_error *error) {
    if (bale_is_zero_item(fill, dtype))
        return bale_allocated(!json_object_object_add(node->document, "fill_value", NULL), error);
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "in Zarr 2 the fill value of an array with dimension names, here %.40s, marks "
                     "missing values, and it cannot change; set " MARK
                     " to it, or save a copy that "
                     "has these attributes",
                     json_object_get_string(bale_json_get(node->document, "fill_value")));
}

bale_status bale_zarr_write_mark(bool *dropped, json_object *attributes, bale_zarr_node *node,
                                 const bale_dtype *dtype, bale_error *error) {
    json_object *given = bale_json_get(attributes, MARK);
    bale_value mark, fill;
    const bool marked = to_item(&mark, dtype, given);
    bool in_fill = fill_as_mark(&fill, attributes, node, dtype), valid = true;
    if (in_fill && !given && dtype->kind == 'f' && isnan(bale_number_load(dtype, &fill).f))
        return BALE_OK;
    if (in_fill && !(marked && are_same(&mark, &fill, dtype))) {
        BALE_TRY(give_up_fill(node, &fill, dtype, error));
        in_fill = false;
    }
    if (marked && (in_fill || bale_attribute_noted_type(attributes, MARK) == dtype))
        BALE_TRY(bale_attribute_note_type(attributes, MARK, NULL, error));
    *dropped = given && !in_fill && (!marked || dtype->kind == 'S');
    if (in_fill || *dropped) {
        json_object_object_del(attributes, MARK);
    } else if (marked && node->format == 3 && dtype->kind == 'f') {
        const double value = bale_number_load(dtype, &mark).f;
        char text[13];
        bale_to_base64(text, &value, sizeof value);
        bale_json_set(attributes, MARK, json_object_new_string(text), &valid);
    }
    return bale_allocated(valid, error);
}
