/* A dataset as an array. */
#include "base/memory.h"
#include "format/netcdf/hdf5/attributes.h"
#include "format/netcdf/hdf5/converted.h"
#include "format/netcdf/hdf5/dimensions.h"
#include "format/netcdf/hdf5/links.h"
#include "format/netcdf/hdf5/storage.h"

/* What is found while the array is opened. */
typedef struct details {
    bale_variable_facts facts;
    bale_hdf5_source source;
    bale_hdf5_parts parts;
    bool has_gaps;            /* HDF5 may leave parts of a buffer as they are */
    uint8_t *fill;            /* the element for those */
    uint8_t *virtual_fill;    /* or null: what a virtual dataset has where it has no source */
    json_object *string_fill; /* or null */
} details;

static bale_status too_many_axes(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has more than the limit of %d dimensions",
                     BALE_MAX_DIMS);
}

/* A null dataspace, which has no elements, is an empty row. */
static bale_status read_shape(bale_extents *shape, hid_t space, bale_error *error) {
    hsize_t lengths[H5S_MAX_RANK] = {0};
    const int ndim = bale_h5.H5Sget_simple_extent_dims(space, lengths, NULL);
    BALE_H5_TRY(ndim, error);
    if (ndim > BALE_MAX_DIMS)
        return too_many_axes(error);
    *shape = (bale_extents){bale_h5.H5Sget_simple_extent_type(space) == H5S_NULL ? 1 : ndim};
    memcpy(shape->length, lengths, sizeof shape->length);
    return BALE_OK;
}

/* Puts the axes of an array type after those of the dataset. */
static bale_status add_item_axes(bale_variable_facts *facts, const bale_extents *items,
                                 bale_error *error) {
    const int ndim = facts->shape.ndim;
    if (ndim + items->ndim > BALE_MAX_DIMS)
        return too_many_axes(error);
    for (int axis = 0; items->ndim && !facts->chunks.ndim && axis < ndim; axis++)
        facts->chunks.length[axis] = 1;
    for (int i = 0; i < items->ndim; i++)
        facts->shape.length[ndim + i] = facts->chunks.length[ndim + i] = items->length[i];
    facts->shape.ndim += items->ndim;
    facts->chunks.ndim = items->ndim ? facts->shape.ndim : facts->chunks.ndim;
    return BALE_OK;
}

static bale_status read_string_fill(details *self, const bale_variable_facts *facts, hid_t settings,
                                    bale_error *error) {
    char *fill = NULL;
    if (bale_h5.H5Pget_layout(settings) == H5D_CHUNKED)
        self->source.filled_chunks = facts->chunks;
    BALE_H5_TRY(bale_h5.H5Pget_fill_value(settings, self->source.type.memory, (void *)&fill),
                error);
    self->string_fill = bale_json_string(fill ? fill : "", SIZE_MAX);
    bale_h5.H5free_memory(fill);
    return bale_allocated(self->string_fill, error);
}

/* Where nothing was written, a NetCDF variable has its fill value even if the file was written
 * without filling, and a plain dataset has zeros, as in h5py. */
static bale_status read_fill(details *self, bale_variable_facts *facts, bale_ids *opened,
                             hid_t data, hid_t stored, bale_error *error) {
    const bale_hdf5_type *type = &self->source.type;
    const hid_t settings = bale_ids_keep(opened, bale_h5.H5Dget_create_plist(data));
    H5D_fill_time_t when;
    H5D_fill_value_t given;
    BALE_H5_TRY(bale_h5.H5Pget_fill_time(settings, &when), error);
    BALE_H5_TRY(bale_h5.H5Pfill_value_defined(settings, &given), error);
    self->has_gaps |= when == H5D_FILL_TIME_NEVER || given == H5D_FILL_VALUE_UNDEFINED ||
                      type->dtype->fields || bale_h5.H5Pget_layout(settings) == H5D_VIRTUAL;
    if (bale_h5.H5Pget_layout(settings) == H5D_VIRTUAL && self->parts.count &&
        !self->parts.incomplete)
        BALE_TRY(bale_hdf5_read_fill(&self->virtual_fill, self->source.file->dataset.context, type,
                                     settings, error));
    if (type->form == BALE_HDF5_STRING && !type->items.ndim && given == H5D_FILL_VALUE_USER_DEFINED)
        return read_string_fill(self, facts, settings, error);
    if (!self->source.file->is_netcdf || type->form != BALE_HDF5_FIXED || type->has_strings ||
        type->items.ndim)
        return BALE_OK;
    const H5T_class_t sort = bale_h5.H5Tget_class(stored);
    if (sort == H5T_INTEGER || sort == H5T_FLOAT) {
        bale_netcdf_note_unwritten(facts);
        memcpy(self->fill, &facts->unwritten, (size_t)type->dtype->size);
    }
    bale_hdf5_read_attribute(self->fill, data, "_FillValue", type->memory, 1);
    return BALE_OK;
}

static bale_status read_facts(details *self, bale_ids *opened, bale_error *error) {
    bale_variable_facts *facts = &self->facts;
    bale_hdf5_source *source = &self->source;
    bale_hdf5_file *file = source->file;
    bale_context *context = file->dataset.context;
    hid_t data;
    BALE_TRY(bale_hdf5_enter(file, error));
    BALE_TRY(bale_hdf5_find(&data, &(bale_hdf5_search){file, &facts->linked}, source->name, error));
    if (!bale_hdf5_is_array(file, bale_ids_keep(opened, data)))
        return bale_no_such_member(error);
    const hid_t stored = bale_ids_keep(opened, bale_h5.H5Dget_type(data));
    const bale_status status =
        bale_hdf5_translate(&source->type, context, stored, source->width, error);
    bale_ids_keep(opened, source->type.memory);
    BALE_TRY(status);
    facts->dtype = source->type.dtype;
    BALE_TRY(read_shape(&facts->shape, bale_ids_keep(opened, bale_h5.H5Dget_space(data)), error));
    self->parts = (bale_hdf5_parts){&source->type, facts->shape.ndim};
    BALE_TRY(bale_hdf5_read_storage(facts, &source->chunk_sizes, &self->parts, file, data, error));
    if (source->type.has_strings || source->type.form != BALE_HDF5_FIXED)
        source->chunk_sizes.least = 0; /* their size in the file is another than in memory */
    source->shape = facts->shape;
    BALE_TRY(add_item_axes(facts, &source->type.items, error));
    BALE_TRY(bale_hdf5_attributes(&facts->attributes, file, data, error));
    BALE_TRY(bale_hdf5_add_enum_names(facts->attributes, context, stored, error));
    BALE_TRY(bale_hdf5_name_axes(facts->attributes, &facts->shape, file, data, error));
    for (int axis = 0; axis < source->shape.ndim; axis++) {
        self->has_gaps |= source->shape.length[axis] < facts->shape.length[axis];
        source->shape.length[axis] = facts->shape.length[axis];
    }
    BALE_TRY(BALE_NEW(self->fill, context, facts->dtype->size, error));
    return read_fill(self, facts, opened, data, stored, error);
}

static bale_status measure_batch(void *longest, hid_t data, const bale_hdf5_type *type,
                                 uint8_t *items, int64_t count, bale_error *error) {
    (void)data, (void)error;
    *(int64_t *)longest = bale_max(*(int64_t *)longest, bale_hdf5_settle(type, items, count));
    return BALE_OK;
}

static bale_status translate_again(bale_hdf5_source *source, bale_ids *opened, bale_error *error) {
    hid_t data;
    BALE_TRY(bale_hdf5_enter(source->file, error));
    BALE_TRY(bale_hdf5_find(&data, &(bale_hdf5_search){source->file}, source->name, error));
    const hid_t stored = bale_ids_keep(opened, bale_h5.H5Dget_type(bale_ids_keep(opened, data)));
    const bale_status status = bale_hdf5_translate(&source->type, source->file->dataset.context,
                                                   stored, source->width, error);
    bale_ids_keep(opened, source->type.memory);
    return BALE_EXPLAIN(status, error, "its longest string has %lld bytes",
                        (long long)source->width);
}

/* Gives the strings in records the width of the longest. */
static bale_status widen(details *self, bale_error *error) {
    bale_hdf5_source *source = &self->source;
    bale_ids opened = {0};
    int64_t longest = source->width;
    BALE_TRY(bale_hdf5_scan(source, measure_batch, &longest, error));
    source->width = longest;
    const bale_status status = bale_ids_close(&opened, translate_again(source, &opened, error));
    BALE_TRY(bale_hdf5_leave(source->file, status, error));
    self->facts.dtype = source->type.dtype;
    self->has_gaps = true;
    bale_free(self->fill);
    return BALE_NEW(self->fill, source->file->dataset.context, self->facts.dtype->size, error);
}

static bale_status make_rows(bale_array **array, const details *self, bale_error *error) {
    const bale_hdf5_file *file = self->source.file;
    const bale_variable_facts *facts = &self->facts;
    const char *fill = self->string_fill ? json_object_get_string(self->string_fill)
                       : file->is_netcdf ? bale_json_text(facts->attributes, "_FillValue")
                                         : NULL;
    bale_extents shape;
    bale_array *rows;
    BALE_TRY(bale_shape_make(&shape, facts->shape.ndim, facts->shape.length, 1, error));
    BALE_TRY(bale_hdf5_read_rows(&rows, &self->source, &shape, fill, error));
    return bale_dress(array, rows, facts->attributes, file->handle.file->path, error);
}

static bale_status make_array(bale_array **array, details *self, bale_error *error) {
    const bale_hdf5_source *source = &self->source;
    bale_hdf5_file *file = source->file;
    bale_variable_facts *facts = &self->facts;
    if (source->type.form != BALE_HDF5_FIXED)
        return make_rows(array, self, error);
    if (source->type.has_strings)
        BALE_TRY(widen(self, error));
    BALE_TRY(bale_variable_facts_check(facts, error));
    if (self->parts.incomplete || !self->parts.count)
        BALE_TRY(bale_hdf5_converted_new(facts, source, self->has_gaps ? self->fill : NULL, error));
    else
        BALE_TRY(bale_hdf5_mosaic_new(facts, &self->parts, file, source->name,
                                      self->virtual_fill ? self->virtual_fill : self->fill, error));
    return bale_netcdf_variable_new(array, &file->dataset, file->handle.file, facts, error);
}

bale_status bale_hdf5_open_array(bale_array **array, bale_dataset *dataset, const char *name,
                                 bale_error *error) {
    details self = {.source = {(bale_hdf5_file *)dataset, name, .width = BALE_HDF5_POINTER}};
    bale_ids opened = {0};
    bale_status status = bale_ids_close(&opened, read_facts(&self, &opened, error));
    status = bale_hdf5_leave(self.source.file, status, error);
    if (status == BALE_OK)
        status = make_array(array, &self, error);
    json_object_put(self.string_fill);
    bale_free(self.fill);
    bale_free(self.virtual_fill);
    bale_hdf5_parts_free(&self.parts);
    bale_variable_facts_free(&self.facts);
    return status;
}
