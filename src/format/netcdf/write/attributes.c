/* Attributes. Numbers keep their dtype, text is text, and a list of strings is an array of them.
 * What the format has no type for, such as an object, is written as the text of its JSON. NetCDF
 * has only one dimension in an attribute, so that goes for nested lists too. */
#include "format/netcdf/write/writer.h"

#include "base/memory.h"
#include "base/number.h"

enum {
    BOOLS = 1,
    INTEGERS = 2,
    HUGE_INTEGERS = 4,
    NEGATIVES = 8,
    FLOATS = 16,
    STRINGS = 32,
    OTHERS = 64
};

void bale_hdf5_write_attribute(bale_hdf5_output *output, hid_t object, const char *name, hid_t type,
                               const bale_extents *shape, const void *elements) {
    const hid_t space = shape ? bale_hdf5_space(output, shape, 0)
                              : BALE_H5_OPEN(output, H5Screate, H5S_NULL),
                attribute = BALE_H5_CALL(output, H5Acreate2, object, name, type, space,
                                         output->attribute_settings, H5P_DEFAULT);
    if (shape && bale_volume(shape->ndim, shape->length))
        BALE_H5_CALL(output, H5Awrite, attribute, type, elements);
    bale_hdf5_close(attribute);
}

void bale_hdf5_write_text(bale_hdf5_output *output, hid_t object, const char *name,
                          const char *text, size_t size) {
    bale_hdf5_write_attribute(output, object, name, bale_hdf5_text_type(output, size ? size : 1),
                              &(bale_extents){0}, text);
}

/* NetCDF's usual text is characters, which all its programs read. h5py gives those as bytes, and a
 * string of any length as text; but that ends at a NUL. */
static void write_string(bale_hdf5_output *output, hid_t object, const char *name, const char *text,
                         size_t size) {
    if (output->is_netcdf || strlen(text) < size)
        bale_hdf5_write_text(output, object, name, text, size);
    else
        bale_hdf5_write_attribute(output, object, name, bale_hdf5_text_type(output, H5T_VARIABLE),
                                  &(bale_extents){0}, (const void *)&text);
}

static bool is_list(json_object *value) { return json_object_is_type(value, json_type_array); }

static bale_extents shape_of(json_object *value) {
    bale_extents shape = {0};
    for (; is_list(value) && shape.ndim < BALE_MAX_DIMS;
         value = json_object_array_get_idx(value, 0))
        shape.length[shape.ndim++] = (int64_t)json_object_array_length(value);
    return shape;
}

/* The sorts of values within nested lists. One that lacks the shape counts among the others. */
static unsigned sorts_in(json_object *value, int ndim, const int64_t *lengths) {
    bale_number number;
    if (ndim) {
        if (!is_list(value) || (int64_t)json_object_array_length(value) != *lengths)
            return OTHERS;
        unsigned sorts = 0;
        for (int64_t i = 0; i < *lengths; i++)
            sorts |= sorts_in(json_object_array_get_idx(value, (size_t)i), ndim - 1, lengths + 1);
        return sorts;
    }
    if (json_object_is_type(value, json_type_string))
        return strlen(json_object_get_string(value)) < (size_t)json_object_get_string_len(value)
                   ? OTHERS
                   : STRINGS;
    if (json_object_is_type(value, json_type_boolean))
        return BOOLS;
    if (!bale_json_to_number(&number, value))
        return OTHERS;
    return !bale_number_is_exact(number)             ? FLOATS
           : bale_number_integer(number) < 0         ? INTEGERS | NEGATIVES
           : bale_number_integer(number) > INT64_MAX ? INTEGERS | HUGE_INTEGERS
                                                     : INTEGERS;
}

/* Null unless they are numbers that one dtype holds. */
static const bale_dtype *dtype_for(unsigned sorts) {
    if (sorts & (BOOLS | STRINGS | OTHERS))
        return sorts == BOOLS ? BALE_BOOL : NULL;
    if (sorts & HUGE_INTEGERS)
        return sorts & (NEGATIVES | FLOATS) ? NULL : BALE_UINT64;
    return sorts && !(sorts & FLOATS) ? BALE_INT64 : BALE_FLOAT64;
}

/* Puts the values one after another, or without a dtype pointers to them. Gives their end. */
static uint8_t *flatten(uint8_t *to, json_object *value, const bale_dtype *dtype) {
    if (is_list(value)) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            to = flatten(to, json_object_array_get_idx(value, i), dtype);
        return to;
    }
    if (!dtype) {
        const char *text = json_object_get_string(value);
        return mempcpy(to, (const void *)&text, sizeof text);
    }
    bale_number number = bale_int(json_object_get_boolean(value));
    bale_value element = {{0}};
    if (!json_object_is_type(value, json_type_boolean))
        bale_json_to_number(&number, value);
    (void)bale_number_store(&element, number, dtype, NULL);
    return mempcpy(to, &element, (size_t)dtype->size);
}

/* A complex number is a list of its parts, which is all that NetCDF gets. */
static void write_array(bale_hdf5_output *output, hid_t object, const char *name,
                        json_object *value, const bale_dtype *dtype, bale_extents shape) {
    bale_builder *in = output->in;
    const int64_t count = bale_volume(shape.ndim, shape.length);
    if (dtype && output->is_netcdf)
        dtype = bale_is_small_float(dtype) ? BALE_FLOAT32 : bale_part_dtype(dtype);
    shape.ndim -= dtype && dtype->kind == 'c' && count;
    if (dtype && output->is_netcdf)
        shape = (bale_extents){1, {count}};
    uint8_t *elements = NULL;
    if (!BALE_STEP(in, BALE_NEW_BYTES(elements, in->context, count * 8, in->error)))
        return;
    flatten(elements, value, dtype ? bale_part_dtype(dtype) : NULL);
    bale_hdf5_write_attribute(output, object, name,
                              dtype ? bale_hdf5_number_type(output, dtype)
                                    : bale_hdf5_text_type(output, H5T_VARIABLE),
                              count || !output->is_netcdf ? &shape : NULL, elements);
    bale_free(elements);
}

static void write_value(bale_hdf5_output *output, const bale_hdf5_member *member, const char *name,
                        json_object *value) {
    if (json_object_is_type(value, json_type_string)) {
        write_string(output, member->id, name, json_object_get_string(value),
                     (size_t)json_object_get_string_len(value));
        return;
    }
    const bale_extents shape = shape_of(value);
    const unsigned sorts = sorts_in(value, shape.ndim, shape.length);
    const bale_dtype *noted = bale_attribute_noted_type(member->attributes, name),
                     *dtype = noted ? noted : dtype_for(sorts);
    if ((dtype || sorts == STRINGS) && (shape.ndim <= 1 || !output->is_netcdf)) {
        write_array(output, member->id, name, value, dtype, shape);
        return;
    }
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN |
                                                                 JSON_C_TO_STRING_NOSLASHESCAPE);
    if (BALE_STEP(output->in, bale_allocated(text, output->in->error)))
        write_string(output, member->id, name, text, strlen(text));
}

/* NetCDF's attribute has the variable's own type. */
static void write_text_fill(bale_hdf5_output *output, const bale_hdf5_member *member,
                            json_object *value) {
    const char *text =
        json_object_get_string(is_list(value) ? json_object_array_get_idx(value, 0) : value);
    const bool is_string = member->form == BALE_MEMBER_TEXT;
    bale_hdf5_write_attribute(output, member->id, "_FillValue", member->type,
                              &(bale_extents){is_string, {1}},
                              is_string ? (const void *)&text : &member->fill);
}

/* A source that was read as plain HDF5 shows its own, which are made anew. */
static bool is_structure(const bale_hdf5_member *member, const char *name) {
    static const char *const names[] = {
        BALE_ATTRIBUTE_TYPES, BALE_DIMENSION_NAMES, "DIMENSION_LIST",
        "REFERENCE_LIST",     "DIMENSION_LABELS",   "_Netcdf4Coordinates",
        "_Netcdf4Dimid",      "_NCProperties",      "_nc3_strict"};
    const char *sort = bale_json_text(member->attributes, "CLASS");
    bool found = sort && strcmp(sort, "DIMENSION_SCALE") == 0 &&
                 (strcmp(name, "CLASS") == 0 || strcmp(name, "NAME") == 0);
    for (int i = 0; i < BALE_COUNT(names); i++)
        found |= strcmp(name, names[i]) == 0;
    return found;
}

static void check_name(const bale_hdf5_output *output, const bale_hdf5_member *member,
                       const char *name) {
    const bool is_scale = member->shared[0] && member->shared[0]->coordinate == member;
    if (!*name || (output->is_netcdf && strlen(name) > 256))
        BALE_REFUSE(output->in, BALE_ERROR_VALUE, "its name is empty or too long; rename it");
    if (is_scale && (strcmp(name, "CLASS") == 0 || strcmp(name, "NAME") == 0))
        BALE_REFUSE(output->in, BALE_ERROR_VALUE,
                    "HDF5 needs that name for a coordinate; rename the attribute");
}

void bale_hdf5_write_attributes(bale_hdf5_output *output, const bale_hdf5_member *member) {
    bale_builder *in = output->in;
    const bool has_text_fill =
        output->is_netcdf && member->form &&
        (member->form == BALE_MEMBER_TEXT || member->values->dtype->kind == 'S');
    json_object_iter entry;
    if (!member->attributes)
        return;
    json_object_object_foreachC(member->attributes, entry) {
        if (!bale_build_ok(in) || is_structure(member, entry.key))
            continue;
        check_name(output, member, entry.key);
        if (has_text_fill && strcmp(entry.key, "_FillValue") == 0)
            write_text_fill(output, member, entry.val);
        else
            write_value(output, member, entry.key, entry.val);
        bale_hdf5_output_sweep(output);
        (void)BALE_EXPLAIN(in->status, in->error, "the attribute '%.100s'", entry.key);
    }
}
