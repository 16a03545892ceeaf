#include "format/zarr/fill.h"

#include "base/number.h"

#include <bale/group.h>
#include <math.h>
#include <stdio.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* Eight bytes are eleven digits, which are two bits more, and a sign of padding. */
static json_object *to_base64(double value) {
    const bale_int128 bits = (bale_int128)bale_load_be(&value, 8) << 2;
    char text[] = "...........=";
    for (int i = 0; i < 11; i++)
        text[i] = digits[bits >> (60 - 6 * i) & 63];
    return json_object_new_string(text);
}

static bool read_mark(bale_value *mark, const bale_dtype *dtype, json_object *given) {
    const char *text =
        json_object_is_type(given, json_type_string) ? json_object_get_string(given) : "";
    if (strspn(text, digits) != 11 || strcmp(text + 11, "=") != 0)
        return given && bale_zarr_parse_fill(mark, dtype, given, NULL) == BALE_OK;
    bale_int128 bits = 0;
    double value;
    for (int i = 0; i < 11; i++)
        bits = bits << 6 | (strchr(digits, text[i]) - digits);
    bale_store_be(&value, 8, (uint64_t)(bits >> 2));
    return bale_number_store(mark, bale_float(value), dtype, NULL) == BALE_OK;
}

/* Version 2 has one NaN. Version 3 can spell the bits of any other. */
static json_object *spell(const bale_value *fill, const bale_dtype *dtype, int format) {
    const bale_number number = bale_number_load(dtype, fill);
    if (dtype->kind != 'f' || isfinite(number.f))
        return bale_json_number(number);
    bale_value usual;
    char bits[20];
    bale_number_store(&usual, bale_float(NAN), dtype, NULL);
    snprintf(bits, sizeof bits, "0x%0*llx", 2 * dtype->size,
             (unsigned long long)bale_load_le(fill, (size_t)dtype->size));
    return json_object_new_string(isinf(number.f) ? (number.f > 0 ? "Infinity" : "-Infinity")
                                  : format == 2 || memcmp(&usual, fill, (size_t)dtype->size) == 0
                                      ? "NaN"
                                      : bits);
}

bale_status bale_zarr_choose_fill(bale_zarr_node *node, const bale_dtype *dtype,
                                  const bale_zarr_metadata *source, const bale_value *constant,
                                  bale_error *error) {
    const bool old = node->format == 2;
    json_object *attributes = old ? node->attributes : bale_json_get(node->document, "attributes");
    const bool named = bale_json_get(old ? attributes : node->document,
                                     old ? BALE_DIMENSION_NAMES : "dimension_names");
    bale_value fill = constant ? *constant : (bale_value){{0}}, mark;
    const bool inherits = source && source->has_fill &&
                          bale_number_store(&mark, bale_number_load(source->dtype, &source->fill),
                                            dtype, NULL) == BALE_OK;
    if (inherits)
        fill = source->dtype == dtype ? source->fill : mark;
    bool marked = named && inherits && source->format == 2, valid = true;
    if (named && read_mark(&mark, dtype, bale_json_get(attributes, "_FillValue"))) {
        marked = true;
        fill = old || !inherits ? mark : fill;
    }
    if (marked && old) {
        json_object_object_del(attributes, "_FillValue");
    } else if (marked) {
        const bale_number number = bale_number_load(dtype, &mark);
        bale_json_set(attributes, "_FillValue",
                      dtype->kind == 'f' ? to_base64(number.f) : bale_json_number(number), &valid);
    }
    if (old && !marked && (named || (source && !source->has_fill)))
        valid &= json_object_object_add(node->document, "fill_value", NULL) == 0;
    else
        bale_json_set(node->document, "fill_value", spell(&fill, dtype, node->format), &valid);
    return bale_allocated(valid, error);
}
