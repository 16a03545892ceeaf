/* Single elements in JSON. */
#include "format/zarr/types.h"

#include "base/base64.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool parse_word(bale_value *value, const bale_dtype *dtype, const char *word) {
    if (dtype->kind == 'f' && strncmp(word, "0x", 2) == 0 &&
        strlen(word) == 2 + 2 * (size_t)dtype->size &&
        !word[2 + strspn(word + 2, "0123456789abcdefABCDEF")]) {
        bale_store_le(value, 8, strtoull(word, NULL, 16));
        return true;
    }
    bale_number number = bale_float(NAN);
    if (bale_is_time(dtype) && strcmp(word, "NaT") == 0)
        return bale_number_store(value, number, dtype, NULL) == BALE_OK;
    /* The standard has only "NaN" and the infinities, but programs put any number in quotes. */
    return bale_parse_lone_number(&number, word) &&
           (dtype->kind == 'f' || dtype->kind == 'c' ||
            bale_number_value(number) == trunc(bale_number_value(number))) &&
           bale_number_store(value, number, dtype, NULL) == BALE_OK;
}

static bool parse_number(void *item, const bale_dtype *dtype, json_object *given) {
    const int64_t whole = json_object_get_int64(given);
    const bale_number number = json_object_is_type(given, json_type_double)
                                   ? bale_float(json_object_get_double(given))
                               : whole <= 1 ? bale_int(whole)
                                            : bale_uint(json_object_get_uint64(given));
    bale_value value = {{0}};
    if (json_object_is_type(given, json_type_array))
        return dtype->kind == 'c' && json_object_array_length(given) == 2 &&
               parse_number(item, bale_part_dtype(dtype), json_object_array_get_idx(given, 0)) &&
               parse_number((uint8_t *)item + dtype->word, bale_part_dtype(dtype),
                            json_object_array_get_idx(given, 1));
    const bool valid = json_object_is_type(given, json_type_string)
                           ? parse_word(&value, dtype, json_object_get_string(given))
                           : given && !json_object_is_type(given, json_type_object) &&
                                 bale_number_store(&value, number, dtype, NULL) == BALE_OK;
    memcpy(item, &value, (size_t)dtype->size);
    return valid;
}

static bool is_unicode(const bale_dtype *dtype) { return dtype->kind == 'U' || dtype->kind == 'T'; }

static bool parse_fields(uint8_t *item, const bale_dtype *dtype, json_object *given) {
    bool valid = true;
    for (const bale_field *field = dtype->fields;
         valid && field < dtype->fields + dtype->field_count; field++) {
        json_object *value = bale_json_get(given, field->name);
        valid = !value ||
                bale_zarr_parse_item(item + field->offset, field->dtype, value, NULL) == BALE_OK;
    }
    return valid;
}

static bool parse_byte_list(uint8_t *item, const bale_dtype *dtype, json_object *given) {
    const size_t count = json_object_array_length(given);
    bool valid = count <= (size_t)dtype->size;
    for (size_t i = 0; valid && i < count; i++)
        valid = parse_number(item + i, BALE_UINT8, json_object_array_get_idx(given, i));
    return valid;
}

bale_status bale_zarr_parse_item(void *item, const bale_dtype *dtype, json_object *given,
                                 bale_error *error) {
    const char *text = json_object_get_string(given);
    const bool is_string = json_object_is_type(given, json_type_string);
    bool valid;
    if (!bale_is_opaque(dtype))
        valid = parse_number(item, dtype, given);
    else if (json_object_is_type(given, json_type_object))
        valid = dtype->fields && parse_fields(item, dtype, given);
    else if (json_object_is_type(given, json_type_array))
        valid = !is_unicode(dtype) && parse_byte_list(item, dtype, given);
    else if (is_unicode(dtype)) /* zarr-python 2 wrote the number 0, which version 3 reads as "0" */
        valid =
            text &&
            bale_recode(
                &(size_t){0}, item, (size_t)dtype->size, bale_charset_of(dtype, BALE_ASCII),
                (bale_string){(const uint8_t *)text,
                              is_string ? (size_t)json_object_get_string_len(given) : strlen(text)},
                BALE_UTF8, 0, NULL) == BALE_OK;
    else
        valid = text && (is_string ? bale_from_base64(item, (size_t)dtype->size, text) >= 0
                                   : strcmp(text, "0") == 0);
    return valid ? BALE_OK : bale_zarr_bad_setting("fill_value", error);
}

/* Version 2 has one NaN. Version 3 can spell the bits of any other. */
static json_object *spell_number(const void *item, const bale_dtype *dtype, int format) {
    const bale_number number = bale_number_load(dtype, item);
    if (dtype->kind != 'f' || isfinite(number.f))
        return bale_json_number(number);
    bale_value usual;
    char bits[20];
    bale_store_real(&usual, dtype, NAN);
    snprintf(bits, sizeof bits, "0x%0*llx", 2 * (int)bale_clamp(dtype->size, 1, 8),
             (unsigned long long)bale_load_le(item, (size_t)dtype->size));
    return json_object_new_string(isinf(number.f) ? (number.f > 0 ? "Infinity" : "-Infinity")
                                  : format == 2 || memcmp(&usual, item, (size_t)dtype->size) == 0
                                      ? "NaN"
                                      : bits);
}

static json_object *spell_string(const void *item, const bale_dtype *dtype, bale_context *context) {
    const bale_string string =
        dtype->kind == 'V' ? (bale_string){item, (size_t)dtype->size} : bale_string_in(item, dtype);
    size_t size = 2 * string.size + 4;
    char *text = bale_allocate_zeroed(context, (int64_t)size + 1, NULL);
    if (text && !is_unicode(dtype)) {
        bale_to_base64(text, string.data, string.size);
        size = strlen(text);
    }
    const bool valid =
        text &&
        (!is_unicode(dtype) || bale_recode(&size, (uint8_t *)text, size, BALE_UTF8, string,
                                           bale_charset_of(dtype, BALE_ASCII), 0, NULL) == BALE_OK);
    json_object *spelled = valid ? json_object_new_string_len(text, (int)size) : NULL;
    bale_free(text);
    return spelled;
}

json_object *bale_zarr_spell_item(const void *item, const bale_dtype *dtype, int format,
                                  bale_context *context) {
    if (dtype->kind != 'c')
        return bale_is_opaque(dtype) ? spell_string(item, dtype, context)
                                     : spell_number(item, dtype, format);
    json_object *pair = json_object_new_array();
    bool valid = true;
    for (int at = 0; at < dtype->size; at += dtype->word)
        bale_json_append(
            pair, spell_number((const uint8_t *)item + at, bale_part_dtype(dtype), format), &valid);
    if (!valid)
        json_object_put(pair);
    return valid ? pair : NULL;
}
