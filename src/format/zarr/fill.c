#include "format/zarr/fill.h"

#include "base/number.h"

#include <bale/group.h>

static bool read_mark(bale_value *mark, const bale_dtype *dtype, json_object *given) {
    double value;
    if (json_object_is_type(given, json_type_string) && json_object_get_string_len(given) == 12 &&
        bale_from_base64(&value, sizeof value, json_object_get_string(given)) == sizeof value)
        return bale_number_store(mark, bale_float(value), dtype, NULL) == BALE_OK;
    return given && bale_zarr_parse_item(mark, dtype, given, NULL) == BALE_OK;
}

static json_object *spell_mark(const void *mark, const bale_dtype *dtype) {
    const bale_number number = bale_number_load(dtype, mark);
    char text[13];
    bale_to_base64(text, &number.f, sizeof number.f);
    return dtype->kind == 'f' ? json_object_new_string(text) : bale_json_number(number);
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
                                  const bale_dtype *dtype, const bale_zarr_metadata *source,
                                  const bale_value *constant, bale_error *error) {
    const bool old = node->format == 2;
    json_object *attributes = old ? node->attributes : bale_json_get(node->document, "attributes");
    const bool named = bale_json_get(old ? attributes : node->document,
                                     old ? BALE_DIMENSION_NAMES : "dimension_names");
    bale_value converted, given = {{0}};
    const void *former = inherited(&converted, dtype, source), *fill = former ? former
                                                                       : constant
                                                                           ? constant
                                                                           : bale_zero_item();
    const void *mark = named && former && source->format == 2 ? former : NULL;
    if (named && bale_is_real(dtype) &&
        read_mark(&given, dtype, bale_json_get(attributes, "_FillValue"))) {
        mark = &given;
        fill = old || !former ? mark : fill;
    }
    bool valid = true;
    if (mark && old)
        json_object_object_del(attributes, "_FillValue");
    else if (mark && bale_is_real(dtype))
        bale_json_set(attributes, "_FillValue", spell_mark(mark, dtype), &valid);
    if (old && !mark && (named || (source && !source->has_fill)))
        valid &= json_object_object_add(node->document, "fill_value", NULL) == 0;
    else
        bale_json_set(node->document, "fill_value",
                      bale_zarr_spell_item(fill, dtype, node->format, context), &valid);
    return bale_allocated(valid, error);
}
