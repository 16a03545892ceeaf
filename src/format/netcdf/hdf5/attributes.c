#include "format/netcdf/hdf5/attributes.h"

#include "array/attribute_types.h"
#include "base/memory.h"
#include "format/netcdf/hdf5/dimensions.h"
#include "format/netcdf/hdf5/values.h"

static hid_t open_attribute(bale_ids *opened, hid_t object, const char *name, int64_t count) {
    if (bale_h5.H5Aexists(object, name) <= 0)
        return -1;
    const hid_t attribute = bale_ids_keep(opened, bale_h5.H5Aopen(object, name, H5P_DEFAULT)),
                space = bale_ids_keep(opened, bale_h5.H5Aget_space(attribute));
    return bale_h5.H5Sget_simple_extent_npoints(space) == count ? attribute : -1;
}

bool bale_hdf5_read_attribute(void *elements, hid_t object, const char *name, hid_t type,
                              int64_t count) {
    bale_ids opened = {0};
    const hid_t attribute = open_attribute(&opened, object, name, count);
    const bool read = attribute >= 0 && bale_h5.H5Aread(attribute, type, elements) >= 0;
    bale_ids_close(&opened, BALE_OK);
    return read;
}

bool bale_hdf5_says(hid_t object, const char *name, const char *start) {
    bale_ids opened = {0};
    char text[128] = "";
    const hid_t attribute = open_attribute(&opened, object, name, 1),
                type = attribute < 0 ? -1 : bale_ids_keep(&opened, bale_h5.H5Aget_type(attribute));
    const bool read = type >= 0 && bale_h5.H5Tget_class(type) == H5T_STRING &&
                      !bale_h5.H5Tis_variable_str(type) &&
                      bale_h5.H5Tget_size(type) < sizeof text &&
                      bale_h5.H5Aread(attribute, type, text) >= 0;
    bale_ids_close(&opened, BALE_OK);
    return read && strncmp(text, start, strlen(start)) == 0;
}

typedef struct visit {
    bale_hdf5_values values;
    json_object *attributes;
    bool is_scale, started;
    bale_status status;
} visit;

static bool is_hidden(const visit *self, const char *name) {
    static const char *const structure[] = {
        "DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4Coordinates", "_Netcdf4Dimid",
        "_NCProperties",  "_nc3_strict",    BALE_DIMENSION_NAMES};
    bool hidden = self->is_scale && (strcmp(name, "CLASS") == 0 || strcmp(name, "NAME") == 0);
    for (int i = 0; i < BALE_COUNT(structure); i++)
        hidden |= strcmp(name, structure[i]) == 0;
    return (hidden && self->values.file->is_netcdf) || strcmp(name, BALE_ATTRIBUTE_TYPES) == 0;
}

/* NetCDF has no scalars: one number or string is a row of one. Its empty text has no elements. */
static bale_status read_shape(bale_extents *shape, const visit *self, hid_t space) {
    hsize_t lengths[H5S_MAX_RANK] = {0};
    const int ndim = bale_h5.H5Sget_simple_extent_dims(space, lengths, NULL);
    BALE_H5_TRY(ndim, self->values.error);
    if (ndim > BALE_MAX_DIMS)
        return BALE_FAIL(self->values.error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d dimensions", BALE_MAX_DIMS);
    *shape = (bale_extents){bale_h5.H5Sget_simple_extent_type(space) == H5S_NULL ? 1 : ndim};
    memcpy(shape->length, lengths, sizeof shape->length);
    if (self->values.file->is_netcdf && ndim == 1 && *lengths == 1)
        shape->ndim = 0;
    return bale_shape_make(shape, shape->ndim, (const int64_t *)lengths, 1, self->values.error);
}

static bale_status put_numbers(visit *self, const char *name, hid_t attribute,
                               const bale_hdf5_type *type, bale_extents shape) {
    bale_error *error = self->values.error;
    memcpy(shape.length + shape.ndim, type->items.length,
           (size_t)type->items.ndim * sizeof *shape.length);
    shape.ndim += type->items.ndim;
    BALE_TRY(bale_attribute_tally_add(&self->values.tally, &shape, type->dtype->size, error));
    const int64_t count = bale_volume(shape.ndim, shape.length);
    uint8_t *items;
    BALE_TRY(BALE_NEW(items, self->values.file->dataset.context, count * type->dtype->size, error));
    bale_status status = bale_hdf5_checked(bale_h5.H5Aread(attribute, type->memory, items), error);
    bale_hdf5_settle(type, items, count);
    if (status == BALE_OK)
        status = bale_attribute_put(self->attributes, name, type->dtype, &shape, items, error);
    bale_free(items);
    return status;
}

/* These are read as they are stored. */
static bale_status put_others(visit *self, const char *name, hid_t attribute, hid_t stored,
                              hid_t space, const bale_extents *shape) {
    bale_error *error = self->values.error;
    const int64_t size = (int64_t)bale_h5.H5Tget_size(stored),
                  count = bale_volume(shape->ndim, shape->length);
    json_object *value = NULL;
    uint8_t *items;
    bool valid = true;
    BALE_TRY(bale_attribute_tally_add(&self->values.tally, shape, size, error));
    BALE_TRY(BALE_NEW(items, self->values.file->dataset.context, count * size, error));
    bale_status status = bale_hdf5_checked(bale_h5.H5Aread(attribute, stored, items), error);
    if (status == BALE_OK) {
        const bool is_empty_text =
            bale_h5.H5Sget_simple_extent_type(space) == H5S_NULL &&
            bale_h5.H5Tget_class(stored) == H5T_STRING &&
            !(self->values.file->is_netcdf && bale_h5.H5Tis_variable_str(stored));
        status = is_empty_text ? bale_allocated((value = json_object_new_string("")), error)
                               : bale_hdf5_to_json(&value, &self->values, stored, shape, items);
        if (count)
            bale_h5.BALE_H5_RECLAIM(stored, space, H5P_DEFAULT, items);
    }
    bale_free(items);
    bale_json_set(self->attributes, name, value, &valid);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

static bale_status put_attribute(visit *self, bale_ids *opened, const char *name,
                                 const char *shown) {
    bale_error *error = self->values.error;
    if (bale_json_get(self->attributes, shown))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "there is one of that name in UTF-8, and one in Latin-1");
    const hid_t attribute =
        bale_ids_keep(opened, bale_h5.H5Aopen(self->values.origin, name, H5P_DEFAULT));
    BALE_H5_TRY(attribute, error);
    const hid_t stored = bale_ids_keep(opened, bale_h5.H5Aget_type(attribute)),
                space = bale_ids_keep(opened, bale_h5.H5Aget_space(attribute));
    bale_extents shape;
    bale_hdf5_type type;
    BALE_TRY(read_shape(&shape, self, space));
    const bale_status status = bale_hdf5_translate(&type, self->values.file->dataset.context,
                                                   stored, BALE_HDF5_POINTER, error);
    bale_ids_keep(opened, type.memory);
    if (status != BALE_OK && status != BALE_ERROR_TYPE)
        return status;
    return status == BALE_OK && type.form == BALE_HDF5_FIXED && bale_is_number(type.dtype) &&
                   shape.ndim + type.items.ndim <= BALE_MAX_DIMS
               ? put_numbers(self, shown, attribute, &type, shape)
               : put_others(self, shown, attribute, stored, space, &shape);
}

static herr_t note_attribute(hid_t object, const char *name, const H5A_info_t *info, void *user) {
    (void)object, (void)info;
    visit *self = user;
    bale_error *error = self->values.error;
    bale_ids opened = {0};
    self->started = true;
    if (is_hidden(self, name))
        return 0;
    json_object *shown = bale_json_string(name, SIZE_MAX);
    bale_status status = bale_allocated(shown, error);
    if (status == BALE_OK)
        status = bale_attribute_tally_count(&self->values.tally, error);
    if (status == BALE_OK)
        status = put_attribute(self, &opened, name, json_object_get_string(shown));
    if (shown)
        (void)BALE_EXPLAIN(status, error, "the attribute '%.100s'", json_object_get_string(shown));
    json_object_put(shown);
    return (self->status = bale_ids_close(&opened, status)) == BALE_OK ? 0 : -1;
}

/* In the order of their creation, if the file knows that. */
bale_status bale_hdf5_attributes(json_object **attributes, bale_hdf5_file *file, hid_t object,
                                 bale_error *error) {
    BALE_TRY(bale_allocated((*attributes = json_object_new_object()), error));
    visit self = {{file, object, error}, *attributes, bale_hdf5_is_scale(object)};
    herr_t outcome =
        bale_h5.H5Aiterate2(object, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, note_attribute, &self);
    if (outcome < 0 && !self.started)
        outcome =
            bale_h5.H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, note_attribute, &self);
    return self.status == BALE_OK ? bale_hdf5_checked(outcome, error) : self.status;
}
