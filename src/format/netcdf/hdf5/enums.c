/* An enumeration is read as its integers, and its names become attributes: CF's flag_values and
 * flag_meanings. If those are taken or a name has a blank, "enum" maps the names to their values;
 * and "enum:a.b" does so for the field b of the field a. */
#include "array/attribute_types.h"
#include "base/memory.h"
#include "base/number.h"
#include "format/netcdf/hdf5/attributes.h"
#include "format/netcdf/hdf5/types.h"

#include <stdlib.h>

typedef struct member {
    bale_value value;
    bale_int128 order;
    json_object *name;
} member;

static int by_value(const void *left, const void *right) {
    const bale_int128 a = ((const member *)left)->order, b = ((const member *)right)->order;
    return (a > b) - (a < b);
}

/* It converts from the base type, since HDF5 would sort all names for each value. */
static bale_status read_member(member *to, hid_t stored, hid_t base, const bale_hdf5_type *type,
                               unsigned index, bale_error *error) {
    BALE_H5_TRY(bale_h5.H5Tget_member_value(stored, index, &to->value), error);
    BALE_H5_TRY(bale_h5.H5Tconvert(base, type->memory, 1, &to->value, NULL, H5P_DEFAULT), error);
    to->order = bale_number_integer(bale_number_load(type->dtype, &to->value));
    char *name = bale_h5.H5Tget_member_name(stored, index);
    to->name = name ? bale_json_string(name, SIZE_MAX) : NULL;
    bale_h5.H5free_memory(name);
    return bale_allocated(to->name, error);
}

static bale_status put_flags(json_object *attributes, bale_context *context, const member *members,
                             int count, const bale_dtype *dtype, bale_error *error) {
    int64_t size = (int64_t)count * dtype->size;
    for (int i = 0; i < count; i++)
        size += json_object_get_string_len(members[i].name) + 1;
    char *values;
    BALE_TRY(BALE_NEW(values, context, size, error));
    char *const meanings = values + (int64_t)count * dtype->size, *end = meanings;
    for (int i = 0; i < count; i++) {
        memcpy(values + (int64_t)i * dtype->size, &members[i].value, (size_t)dtype->size);
        end = stpcpy(stpcpy(end, i ? " " : ""), json_object_get_string(members[i].name));
    }
    bool valid = true;
    const bale_status status = bale_attribute_put(attributes, "flag_values", dtype,
                                                  &(bale_extents){1, {count}}, values, error);
    bale_json_set(attributes, "flag_meanings", json_object_new_string(meanings), &valid);
    bale_free(values);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

/* The key gets underscores until it is free. */
static bale_status put_mapping(json_object *attributes, bale_path key, const member *members,
                               int count, bale_error *error) {
    while (bale_json_get(attributes, key.text) && strlen(key.text) + 1 < sizeof key.text)
        bale_text_append(key.text, sizeof key.text, "_");
    bool valid = true;
    json_object *mapping = bale_json_set(attributes, key.text, json_object_new_object(), &valid);
    for (int i = 0; i < count; i++)
        bale_json_set(mapping, json_object_get_string(members[i].name),
                      bale_json_number(bale_number_from_integer(members[i].order)), &valid);
    return bale_allocated(valid, error);
}

static bale_status add_enum(json_object *attributes, bale_context *context, bale_ids *opened,
                            hid_t stored, const bale_path *key, bale_error *error) {
    bale_hdf5_type type;
    bale_status status = bale_hdf5_translate(&type, context, stored, BALE_HDF5_POINTER, error);
    bale_ids_keep(opened, type.memory);
    const int count = bale_h5.H5Tget_nmembers(stored);
    if (status != BALE_OK || type.has_bools || count <= 0)
        return status;
    if (bale_h5.H5Tget_size(stored) > sizeof(bale_value))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "it holds an enumeration of too many bytes");
    const hid_t base = bale_ids_keep(opened, bale_h5.H5Tget_super(stored));
    member *members;
    BALE_TRY(BALE_NEW(members, context, count, error));
    bool as_flags = !strchr(key->text, ':') && !bale_json_get(attributes, "flag_values") &&
                    !bale_json_get(attributes, "flag_meanings") &&
                    !bale_json_get(attributes, "flag_masks");
    for (int i = 0; status == BALE_OK && i < count; i++) {
        status = read_member(&members[i], stored, base, &type, (unsigned)i, error);
        as_flags &= status == BALE_OK && !strpbrk(json_object_get_string(members[i].name), " \t\n");
    }
    qsort(members, (size_t)count, sizeof *members, by_value);
    if (status == BALE_OK)
        status = as_flags ? put_flags(attributes, context, members, count, type.dtype, error)
                          : put_mapping(attributes, *key, members, count, error);
    for (int i = 0; i < count; i++)
        json_object_put(members[i].name);
    bale_free(members);
    return status;
}

static bale_status add_names(json_object *attributes, bale_context *context, hid_t outer,
                             const bale_path *key, bale_error *error) {
    bale_ids opened = {0};
    const hid_t type = bale_ids_keep(&opened, bale_hdf5_innermost(outer));
    const H5T_class_t sort = bale_h5.H5Tget_class(type);
    const int count = sort == H5T_COMPOUND ? bale_h5.H5Tget_nmembers(type) : 0;
    bale_status status =
        sort == H5T_ENUM ? add_enum(attributes, context, &opened, type, key, error) : BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++) {
        char *name = bale_h5.H5Tget_member_name(type, (unsigned)i);
        json_object *shown = name ? bale_json_string(name, 100) : NULL;
        const hid_t field = bale_h5.H5Tget_member_type(type, (unsigned)i);
        bale_path own = *key;
        if (shown)
            bale_text_append(own.text, sizeof own.text, "%c%s", strchr(key->text, ':') ? '.' : ':',
                             json_object_get_string(shown));
        status = shown ? add_names(attributes, context, field, &own, error)
                       : bale_allocated(false, error);
        bale_hdf5_close(field);
        json_object_put(shown);
        bale_h5.H5free_memory(name);
    }
    return bale_ids_close(&opened, status);
}

bale_status bale_hdf5_add_enum_names(json_object *attributes, bale_context *context, hid_t stored,
                                     bale_error *error) {
    return add_names(attributes, context, stored, &(bale_path){"enum"}, error);
}
