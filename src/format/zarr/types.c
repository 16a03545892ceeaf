#include "format/zarr/types.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    char kind;
} sized[] = {{"fixed_length_utf32", 'U'}, {"null_terminated_bytes", 'S'}, {"raw_bytes", 'V'}};

/* A field is an object, or in the older "structured" a pair. */
static bale_status parse_fields(const bale_dtype **dtype, json_object *list, bale_context *context,
                                bale_error *error) {
    const int count = json_object_is_type(list, json_type_array)
                          ? (int)bale_min((int64_t)json_object_array_length(list), INT16_MAX)
                          : 0;
    bale_field *fields;
    BALE_TRY(BALE_NEW(fields, context, count, error));
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++) {
        json_object *field = json_object_array_get_idx(list, (size_t)i);
        const bool is_pair =
            json_object_is_type(field, json_type_array) && json_object_array_length(field) == 2;
        json_object *type =
            is_pair ? json_object_array_get_idx(field, 1) : bale_json_get(field, "data_type");
        fields[i].name = is_pair ? json_object_get_string(json_object_array_get_idx(field, 0))
                                 : bale_json_text(field, "name");
        status = fields[i].name && type
                     ? bale_zarr_parse_data_type(&fields[i].dtype, type, context, error)
                     : bale_zarr_bad_setting("fields", error);
    }
    if (status == BALE_OK)
        status = bale_dtype_record(dtype, fields, count, error);
    bale_free(fields);
    return status;
}

bale_status bale_zarr_parse_data_type(const bale_dtype **dtype, json_object *given,
                                      bale_context *context, bale_error *error) {
    json_object *settings;
    const char *name = bale_zarr_extension(&settings, given),
               *unit = bale_json_text(settings, "unit");
    const int size = bale_zarr_setting(settings, "length_bytes", 0, 0, INT32_MAX);
    for (int i = 0; i < BALE_COUNT(sized); i++)
        if (strcmp(name, sized[i].name) == 0)
            return bale_string_dtype(dtype, sized[i].kind, sized[i].kind == 'U' ? size / 4 : size,
                                     error);
    bale_int128 bits = 0;
    if (*name == 'r' && !*bale_parse_digits(&bits, name + 1, strchr(name, '\0'), 10) && bits > 0 &&
        bits <= INT32_MAX && bits % 8 == 0)
        return bale_string_dtype(dtype, 'V', (int)(bits / 8), error);
    if (strcmp(name, "complex_float32") == 0 || strcmp(name, "complex_float64") == 0)
        name = strchr(name, '3') ? "complex64" : "complex128";
    if (strcmp(name, "struct") == 0 || strcmp(name, "structured") == 0)
        return parse_fields(dtype, bale_json_get(settings, "fields"), context, error);
    char time[80];
    if (unit && strncmp(name, "numpy.", 6) == 0) {
        snprintf(time, sizeof time, "%.20s[%d%.20s]", name + 6,
                 bale_zarr_setting(settings, "scale_factor", 1, 0, INT32_MAX), unit);
        name = time;
    }
    return bale_parse_dtype(dtype, name, error);
}

static json_object *type_of(const bale_zarr_node *node) {
    return bale_json_get(node->document, node->format == 2 ? "dtype" : "data_type");
}

char bale_zarr_variable_kind(const bale_zarr_node *node) {
    json_object *settings, *filters = bale_json_get(node->document, "filters");
    const char *name = bale_zarr_extension(&settings, type_of(node));
    if (node->format == 2 && strcmp(name, "|O") == 0 &&
        json_object_is_type(filters, json_type_array))
        name = bale_json_text(json_object_array_get_idx(filters, 0), "id");
    if (name && (strcmp(name, "string") == 0 || strcmp(name, "vlen-utf8") == 0))
        return 'T';
    return name && (strcmp(name, "variable_length_bytes") == 0 || strcmp(name, "bytes") == 0 ||
                    strcmp(name, "vlen-bytes") == 0)
               ? 'S'
               : 0;
}

bale_status bale_zarr_parse_type(bale_zarr_type *type, bool *variable, const bale_zarr_node *node,
                                 bale_context *context, bale_error *error) {
    json_object *given = type_of(node);
    const char kind = bale_zarr_variable_kind(node);
    *type = (bale_zarr_type){0};
    if ((*variable = kind))
        return bale_string_dtype(
            &type->dtype, kind, node->text_width ? node->text_width : BALE_ZARR_FIRST_WIDTH, error);
    if (node->format == 3)
        return bale_zarr_parse_data_type(&type->dtype, given, context, error);
    const char *text = json_object_is_type(given, json_type_array)
                           ? json_object_to_json_string_ext(given, JSON_C_TO_STRING_PLAIN)
                           : bale_json_text(node->document, "dtype");
    return text ? bale_dtype_decode(&type->dtype, &type->swapped, text, error)
                : bale_zarr_bad_setting("dtype", error);
}

static json_object *spell_fields(const bale_dtype *dtype, int format, bool *valid) {
    json_object *list = json_object_new_array();
    for (const bale_field *field = dtype->fields; field < dtype->fields + dtype->field_count;
         field++) {
        json_object *entry = bale_json_append(list, json_object_new_array(), valid);
        bale_json_append(entry, json_object_new_string(field->name), valid);
        bale_json_append(entry, bale_zarr_spell_type(field->dtype, format), valid);
        if (field->ndim)
            bale_json_append(entry, bale_json_lengths(field->ndim, field->shape), valid);
    }
    return list;
}

static json_object *spell_extension(const bale_dtype *dtype, bool *valid) {
    json_object *type = json_object_new_object(),
                *settings = bale_json_set(type, "configuration", json_object_new_object(), valid);
    const char *name = dtype->fields        ? "structured"
                       : dtype->kind == 'M' ? "numpy.datetime64"
                                            : "numpy.timedelta64";
    if (dtype->fields) {
        bale_json_set(settings, "fields", spell_fields(dtype, 3, valid), valid);
    } else if (bale_is_time(dtype)) {
        bale_json_set(settings, "unit", json_object_new_string(bale_unit_names[dtype->unit]),
                      valid);
        bale_json_set(settings, "scale_factor", json_object_new_int(dtype->multiple), valid);
    } else {
        for (int i = 0; i < BALE_COUNT(sized); i++)
            name = sized[i].kind == dtype->kind ? sized[i].name : name;
        bale_json_set(settings, "length_bytes", json_object_new_int(dtype->size), valid);
    }
    bale_json_set(type, "name", json_object_new_string(name), valid);
    return type;
}

json_object *bale_zarr_spell_type(const bale_dtype *dtype, int format) {
    if (format == 2 && !dtype->fields)
        return json_object_new_string(dtype->kind == 'T' ? "|O" : dtype->spelling);
    if (bale_is_number(dtype) || dtype->kind == 'T')
        return json_object_new_string(dtype->name);
    bool valid = true;
    json_object *type =
        format == 2 ? spell_fields(dtype, 2, &valid) : spell_extension(dtype, &valid);
    if (!valid)
        json_object_put(type);
    return valid ? type : NULL;
}

bale_status bale_zarr_storable(const bale_dtype **stored, const bale_dtype *dtype, int format,
                               bale_context *context, bale_error *error) {
    *stored = dtype;
    if (!dtype->fields)
        return dtype->kind == 'W' ? bale_recoded_dtype(stored, 'U', dtype, error) : BALE_OK;
    bale_field *fields;
    BALE_TRY(BALE_NEW(fields, context, dtype->field_count, error));
    bale_status status = BALE_OK;
    int count = 0;
    for (int i = 0; status == BALE_OK && i < dtype->field_count; i++) {
        bale_field *field = &fields[count];
        *field = dtype->fields[i];
        count += *field->name != '\0';
        status = field->ndim && format == 3
                     ? BALE_FAIL(error, BALE_ERROR_TYPE,
                                 "the field '%.100s' is an array, which only zarr_format=2 has",
                                 field->name)
                     : bale_zarr_storable(&field->dtype, field->dtype, format, context, error);
    }
    if (status == BALE_OK)
        status = bale_dtype_record(stored, fields, count, error);
    bale_free(fields);
    return status;
}
