#include "format/netcdf/hdf5/values.h"

#include "base/memory.h"
#include "base/number.h"
#include "format/netcdf/hdf5/tree.h"

#include <bale/attributes.h>

static bale_status made(json_object **value, json_object *object, const bale_hdf5_values *self) {
    return bale_allocated((*value = object), self->error);
}

static bale_status text(json_object **value, const bale_hdf5_values *self, bale_string string) {
    return made(value,
                bale_attribute_text(self->file->dataset.context, string, self->file->is_netcdf),
                self);
}

static bale_status hexadecimal(json_object **value, const bale_hdf5_values *self,
                               const uint8_t *bytes, size_t size) {
    char *digits;
    BALE_TRY(BALE_NEW_BYTES(digits, self->file->dataset.context, 2 * (int64_t)size, self->error));
    for (size_t i = 0; i < 2 * size; i++)
        digits[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    *value = json_object_new_string_len(digits, (int)(2 * size));
    bale_free(digits);
    return bale_allocated(*value, self->error);
}

static bale_status string(json_object **value, bale_hdf5_values *self, hid_t type,
                          const uint8_t *element) {
    if (bale_h5.H5Tis_variable_str(type) <= 0)
        return text(value, self,
                    bale_hdf5_unpadded(element, bale_h5.H5Tget_size(type),
                                       self->file->is_netcdf ? H5T_STR_NULLPAD
                                                             : bale_h5.H5Tget_strpad(type)));
    const bale_string own = bale_hdf5_string_at(element);
    BALE_TRY(bale_attribute_tally_add_bytes(&self->tally, (int64_t)own.size, self->error));
    return text(value, self, own);
}

/* A long double becomes the nearest double, and an integer too wide for any dtype its bytes. */
static bale_status number(json_object **value, const bale_hdf5_values *self, bale_ids *opened,
                          hid_t stored, const uint8_t *element) {
    const size_t size = bale_h5.H5Tget_size(stored);
    _Alignas(16) uint8_t item[32] = {0};
    bale_hdf5_type type;
    const bale_status status = bale_hdf5_translate(&type, self->file->dataset.context, stored,
                                                   BALE_HDF5_POINTER, self->error);
    bale_ids_keep(opened, type.memory);
    if (status != BALE_OK && bale_h5.H5Tget_class(stored) == H5T_FLOAT)
        type = (bale_hdf5_type){.dtype = BALE_FLOAT64, .memory = *bale_h5.H5T_IEEE_F64LE_g};
    if (type.memory < 0 || size > sizeof item)
        return hexadecimal(value, self, element, size);
    memcpy(item, element, size);
    if (bale_h5.H5Tget_class(stored) == H5T_ENUM)
        stored = bale_ids_keep(opened, bale_h5.H5Tget_super(stored));
    BALE_H5_TRY(bale_h5.H5Tconvert(stored, type.memory, 1, item, NULL, H5P_DEFAULT), self->error);
    bale_hdf5_settle(&type, item, 1);
    return made(value, bale_json_number(bale_number_load(type.dtype, item)), self);
}

static bale_status add_member(json_object *object, bale_hdf5_values *self, const char *name,
                              hid_t type, const bale_extents *shape, const uint8_t *elements) {
    json_object *key = name ? bale_json_string(name, SIZE_MAX) : NULL, *value = NULL;
    bool valid = true;
    const bale_status status = bale_hdf5_to_json(&value, self, type, shape, elements);
    bale_json_set(key ? object : NULL, json_object_get_string(key), value, &valid);
    json_object_put(key);
    return status == BALE_OK ? bale_allocated(valid, self->error) : status;
}

static bale_status record(json_object **value, bale_hdf5_values *self, hid_t type,
                          const uint8_t *element) {
    const int count = bale_h5.H5Tget_nmembers(type);
    BALE_TRY(bale_attribute_tally_add(&self->tally, &(bale_extents){1, {count}}, 0, self->error));
    bale_status status = made(value, json_object_new_object(), self);
    for (unsigned i = 0; status == BALE_OK && (int)i < count; i++) {
        char *name = bale_h5.H5Tget_member_name(type, i);
        const hid_t member = bale_h5.H5Tget_member_type(type, i);
        status = add_member(*value, self, name, member, &(bale_extents){0},
                            element + bale_h5.H5Tget_member_offset(type, i));
        bale_hdf5_close(member);
        bale_h5.H5free_memory(name);
    }
    return status;
}

static bale_status container(json_object **value, bale_hdf5_values *self, bale_ids *opened,
                             hid_t type, const uint8_t *element) {
    const hid_t base = bale_ids_keep(opened, bale_h5.H5Tget_super(type));
    hsize_t lengths[H5S_MAX_RANK] = {0};
    bale_extents shape = {1};
    int64_t size = 0;
    if (bale_h5.H5Tget_class(type) == H5T_VLEN) {
        hvl_t row;
        memcpy(&row, element, sizeof row);
        *lengths = row.len;
        element = row.len ? row.p : element;
        size = (int64_t)bale_h5.H5Tget_size(base);
    } else {
        shape.ndim = bale_h5.H5Tget_array_dims2(type, lengths);
    }
    BALE_TRY(bale_shape_make(&shape, shape.ndim, (const int64_t *)lengths, 1, self->error));
    BALE_TRY(bale_attribute_tally_add(&self->tally, &shape, size, self->error));
    return bale_hdf5_to_json(value, self, base, &shape, element);
}

static bale_status path_at(json_object **value, const bale_hdf5_values *self, uint64_t address) {
    bale_path path;
    BALE_TRY(bale_hdf5_path_at(&path, self->file, self->origin, address, self->error));
    return made(value, bale_json_string(path.text, sizeof path.text), self);
}

/* Adds "points", or "blocks" with the first and the last index of each. All of it has neither. */
static bale_status add_selection(json_object *object, bale_hdf5_values *self, hid_t space) {
    const H5S_sel_type sort = bale_h5.H5Sget_select_type(space);
    const bool blocks = sort == H5S_SEL_HYPERSLABS;
    if (sort == H5S_SEL_ALL)
        return BALE_OK;
    const int64_t ndim = bale_h5.H5Sget_simple_extent_ndims(space),
                  count = blocks                   ? bale_h5.H5Sget_select_hyper_nblocks(space)
                          : sort == H5S_SEL_POINTS ? bale_h5.H5Sget_select_elem_npoints(space)
                                                   : 0;
    BALE_H5_TRY(bale_min(ndim, count), self->error);
    const bale_extents shape =
        blocks ? (bale_extents){3, {count, 2, ndim}} : (bale_extents){2, {count, ndim}};
    hsize_t *list;
    BALE_TRY(bale_attribute_tally_add(&self->tally, &shape, sizeof *list, self->error));
    BALE_TRY(BALE_NEW(list, self->file->dataset.context, count * 2 * ndim, self->error));
    bale_status status = bale_hdf5_checked(
        blocks  ? bale_h5.H5Sget_select_hyper_blocklist(space, 0, (hsize_t)count, list)
        : count ? bale_h5.H5Sget_select_elem_pointlist(space, 0, (hsize_t)count, list)
                : 0,
        self->error);
    if (status == BALE_OK)
        status = add_member(object, self, blocks ? "blocks" : "points", *bale_h5.H5T_STD_U64LE_g,
                            &shape, (const uint8_t *)list);
    bale_free(list);
    return status;
}

/* Like a reference to an object, one that leads nowhere is an empty string. */
static bale_status region(json_object **value, bale_hdf5_values *self, bale_ids *opened,
                          const uint8_t *element) {
    const hid_t data = bale_ids_keep(
        opened, bale_h5.H5Rdereference2(self->origin, H5P_DEFAULT, H5R_DATASET_REGION, element));
    if (data < 0)
        return made(value, json_object_new_string(""), self);
    bale_hdf5_identity identity;
    BALE_TRY(bale_hdf5_identify(&identity, data, self->error));
    BALE_TRY(made(value, json_object_new_object(), self));
    BALE_TRY(add_member(*value, self, "dataset", *bale_h5.H5T_STD_REF_OBJ_g, &(bale_extents){0},
                        (const uint8_t *)&identity.address));
    const hid_t space =
        bale_ids_keep(opened, bale_h5.H5Rget_region(self->origin, H5R_DATASET_REGION, element));
    BALE_H5_TRY(space, self->error);
    return add_selection(*value, self, space);
}

static bale_status single(json_object **value, bale_hdf5_values *self, bale_ids *opened, hid_t type,
                          const uint8_t *element) {
    switch (bale_h5.H5Tget_class(type)) {
    case H5T_INTEGER:
    case H5T_FLOAT:
    case H5T_BITFIELD:
    case H5T_ENUM:
        return number(value, self, opened, type, element);
    case H5T_STRING:
        return string(value, self, type, element);
    case H5T_COMPOUND:
        return record(value, self, type, element);
    case H5T_ARRAY:
    case H5T_VLEN:
        return container(value, self, opened, type, element);
    case H5T_REFERENCE:
        if (bale_h5.H5Tequal(type, *bale_h5.H5T_STD_REF_OBJ_g) > 0)
            return path_at(value, self, bale_load_le(element, 8));
        if (bale_h5.H5Tequal(type, *bale_h5.H5T_STD_REF_DSETREG_g) > 0)
            return region(value, self, opened, element);
        return BALE_FAIL(self->error, BALE_ERROR_TYPE, "it holds a newer sort of reference");
    default:
        return hexadecimal(value, self, element, bale_h5.H5Tget_size(type));
    }
}

static bale_status nested(json_object **value, bale_hdf5_values *self, hid_t type,
                          const bale_extents *shape, const uint8_t *elements) {
    bale_ids opened = {0};
    if (!shape->ndim)
        return bale_ids_close(&opened, single(value, self, &opened, type, elements));
    bale_extents rest = {shape->ndim - 1};
    memcpy(rest.length, shape->length + 1, (size_t)rest.ndim * sizeof *rest.length);
    const int64_t stride = bale_volume(rest.ndim, rest.length) * (int64_t)bale_h5.H5Tget_size(type);
    BALE_TRY(made(value, json_object_new_array(), self));
    for (int64_t i = 0; i < shape->length[0]; i++) {
        json_object *item = NULL;
        bool valid = true;
        const bale_status status = nested(&item, self, type, &rest, elements + i * stride);
        bale_json_append(*value, item, &valid);
        BALE_TRY(status == BALE_OK ? bale_allocated(valid, self->error) : status);
    }
    return BALE_OK;
}

bale_status bale_hdf5_to_json(json_object **value, bale_hdf5_values *self, hid_t type,
                              const bale_extents *shape, const uint8_t *elements) {
    *value = NULL;
    if (self->depth == BALE_MAX_ATTRIBUTE_DEPTH)
        return BALE_FAIL(self->error, BALE_ERROR_UNSUPPORTED, "it nests more than %d deep",
                         BALE_MAX_ATTRIBUTE_DEPTH);
    self->depth++;
    const bale_status status = nested(value, self, type, shape, elements);
    self->depth--;
    return status;
}
