/* A dataset as an array. */
#include "base/memory.h"
#include "format/netcdf/hdf5/attributes.h"
#include "format/netcdf/hdf5/dimensions.h"
#include "format/netcdf/hdf5/inflate.h"
#include "format/netcdf/hdf5/links.h"
#include "format/netcdf/hdf5/read.h"
#include "format/netcdf/hdf5/storage.h"
#include "kernel/copy.h"

typedef struct details {
    bale_hdf5_source source;
    bool has_gaps;            /* HDF5 may leave parts of a buffer as they are */
    json_object *string_fill; /* or null; it lasts only while the array is opened */
    bale_hdf5_deflated deflated;
    uint8_t fill[]; /* the element for gaps */
} details;

static void fill_items(uint8_t *buffer, const details *self, int64_t count) {
    const int64_t size = self->source.type.dtype->size, total = count * size;
    memcpy(buffer, self->fill, (size_t)size);
    for (int64_t done = size; done < total; done *= 2)
        memcpy(buffer + done, buffer, (size_t)bale_min(done, total - done));
}

/* HDF5 reads the elements of an array type whole, and the box may want only a part of each. */
static bale_status read_box(const bale_variable_facts *facts, const bale_handle *handle,
                            const char *name, void *buffer, const bale_box *box,
                            bale_error *error) {
    const details *self = facts->details;
    const int ndim = facts->shape.ndim, size = facts->dtype->size;
    bale_hdf5_source source = self->source;
    source.name = name;
    bool done = false;
    if (self->deflated.chunks.ndim)
        BALE_TRY(bale_hdf5_inflate(&done, buffer, &source, &self->deflated, box, error));
    if (done)
        return BALE_OK;
    bale_box whole = *box;
    int64_t skipped[BALE_MAX_DIMS] = {0};
    for (int axis = source.shape.ndim; axis < ndim; axis++) {
        whole.count[axis] = facts->shape.length[axis];
        skipped[axis] = box->start[axis];
    }
    const int64_t count = bale_volume(ndim, whole.count);
    uint8_t *elements = buffer;
    if (count > bale_volume(ndim, box->count))
        BALE_TRY(BALE_NEW_BYTES(elements, handle->dataset.context, count * size, error));
    if (self->has_gaps)
        fill_items(elements, self, count);
    const bale_status status = bale_hdf5_read(elements, &source, &whole, error);
    if (elements == buffer)
        return status;
    const bale_span to = bale_dense_span(buffer, ndim, box->count, size);
    bale_span from = bale_dense_span(elements, ndim, whole.count, size);
    from.data += bale_offset(ndim, skipped, from.strides);
    if (status == BALE_OK)
        bale_copy_span(&to, &from, ndim, box->count, size, false);
    bale_free(elements);
    return status;
}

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

static bale_status read_facts(bale_variable_facts *facts, bale_ids *opened, bale_hdf5_file *file,
                              const char *name, bale_error *error) {
    bale_hdf5_source source = {file, name, .width = BALE_HDF5_POINTER};
    hid_t data;
    BALE_TRY(bale_handle_enter(file->handle, error));
    BALE_TRY(bale_hdf5_find(&data, &(bale_hdf5_search){file, &facts->linked}, name, error));
    if (!bale_hdf5_is_array(file, bale_ids_keep(opened, data)))
        return bale_no_such_member(error);
    const hid_t stored = bale_ids_keep(opened, bale_h5.H5Dget_type(data));
    const bale_status status =
        bale_hdf5_translate(&source.type, file->dataset.context, stored, source.width, error);
    bale_ids_keep(opened, source.type.memory);
    BALE_TRY(status);
    facts->dtype = source.type.dtype;
    BALE_TRY(read_shape(&facts->shape, bale_ids_keep(opened, bale_h5.H5Dget_space(data)), error));
    BALE_TRY(bale_hdf5_read_storage(facts, &source.chunk_size, file, data, error));
    if (source.type.has_strings || source.type.form != BALE_HDF5_FIXED)
        source.chunk_size = 0; /* their size in the file is another than in memory */
    source.shape = facts->shape;
    BALE_TRY(add_item_axes(facts, &source.type.items, error));
    BALE_TRY(bale_hdf5_attributes(&facts->attributes, file, data, error));
    BALE_TRY(bale_hdf5_add_enum_names(facts->attributes, file->dataset.context, stored, error));
    BALE_TRY(bale_hdf5_name_axes(facts->attributes, &facts->shape, file, data, error));
    details *self = facts->details = bale_allocate_zeroed(
        file->dataset.context, (int64_t)sizeof *self + facts->dtype->size, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    for (int axis = 0; axis < source.shape.ndim; axis++) {
        self->has_gaps |= source.shape.length[axis] < facts->shape.length[axis];
        source.shape.length[axis] = facts->shape.length[axis];
    }
    self->source = source;
    if (!self->has_gaps)
        self->deflated = bale_hdf5_find_deflated(data, &source.type);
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
    BALE_TRY(bale_handle_enter(source->file->handle, error));
    BALE_TRY(bale_hdf5_find(&data, &(bale_hdf5_search){source->file}, source->name, error));
    const hid_t stored = bale_ids_keep(opened, bale_h5.H5Dget_type(bale_ids_keep(opened, data)));
    const bale_status status = bale_hdf5_translate(&source->type, source->file->dataset.context,
                                                   stored, source->width, error);
    bale_ids_keep(opened, source->type.memory);
    return BALE_EXPLAIN(status, error, "its longest string has %lld bytes",
                        (long long)source->width);
}

/* Gives the strings in records the width of the longest. */
static bale_status widen(bale_variable_facts *facts, bale_error *error) {
    bale_hdf5_source source = ((details *)facts->details)->source;
    bale_ids opened = {0};
    int64_t longest = source.width;
    BALE_TRY(bale_hdf5_scan(&source, measure_batch, &longest, error));
    source.width = longest;
    const bale_status status = bale_ids_close(&opened, translate_again(&source, &opened, error));
    bale_handle_leave();
    BALE_TRY(status);
    facts->dtype = source.type.dtype;
    bale_free(facts->details);
    details *self = facts->details = bale_allocate_zeroed(
        source.file->dataset.context, (int64_t)sizeof *self + facts->dtype->size, error);
    if (self)
        *self = (details){source, true};
    return self ? BALE_OK : BALE_ERROR_MEMORY;
}

static bale_status make_array(bale_array **array, bale_variable_facts *facts, bale_hdf5_file *file,
                              const char *name, bale_error *error) {
    const bale_hdf5_source *source = &((details *)facts->details)->source;
    bale_extents shape;
    BALE_TRY(bale_shape_make(&shape, facts->shape.ndim, facts->shape.length, 1, error));
    if (source->type.form != BALE_HDF5_FIXED) {
        const char *fill = file->is_netcdf ? bale_json_text(facts->attributes, "_FillValue") : NULL;
        json_object *own = ((details *)facts->details)->string_fill;
        fill = own ? json_object_get_string(own) : fill;
        bale_array *rows;
        BALE_TRY(bale_hdf5_read_rows(&rows, source, &shape, fill, error));
        return bale_dress(array, rows, facts->attributes, file->handle->path, error);
    }
    if (source->type.has_strings)
        BALE_TRY(widen(facts, error));
    source = &((details *)facts->details)->source;
    /* A chunk as it is stored, as it is decoded, and as it is before its shuffle is undone; HDF5's
     * cache and its buffer for conversions; and what a box takes before it is cut or settled. */
    const int64_t box = bale_max(
        bale_size_mul(bale_volume(facts->chunks.ndim, facts->chunks.length), facts->dtype->size),
        BALE_MIB);
    facts->allowance = bale_size_add(
        bale_size_add(bale_size_mul(facts->allowance, 3), BALE_MIB),
        bale_size_add(source->type.items.ndim ? box : 0, bale_hdf5_string_room(source, box)));
    return bale_library_variable_new(array, &file->dataset, file->handle, name, facts, error);
}

bale_status bale_hdf5_open_array(bale_array **array, bale_dataset *dataset, const char *name,
                                 bale_error *error) {
    bale_hdf5_file *file = (bale_hdf5_file *)dataset;
    bale_variable_facts facts = {.read = read_box};
    bale_ids opened = {0};
    bale_status status = bale_ids_close(&opened, read_facts(&facts, &opened, file, name, error));
    bale_handle_leave();
    if (status == BALE_OK)
        status = make_array(array, &facts, file, name, error);
    if (facts.details)
        json_object_put(((details *)facts.details)->string_fill);
    bale_variable_facts_free(&facts);
    return status;
}
