/* Strings and rows of any length. HDF5 keeps each by itself, and tells no length without reading
 * it. So they are read when the array is opened, once to measure them and once more to write their
 * offsets and their values to a temporary file. A reference becomes the path of its object. */
#include "array/flat.h"
#include "base/memory.h"
#include "format/netcdf/hdf5/read.h"
#include "format/netcdf/hdf5/tree.h"
#include "io/buffer.h"
#include "kinds/ragged.h"
#include "kinds/text.h"

#define MOST_IN_MEMORY (256 * BALE_KIB)

/* The parts of a ragged array, or of text, whose values are then valid UTF-8. */
typedef struct bale_rows {
    bale_array *values, *offsets;
    int64_t longest;
    const bale_extents *text_shape; /* null unless it is text */
} bale_rows;

typedef struct rows {
    const bale_hdf5_source *source;
    const char *fill;
    const bale_dtype *dtype;       /* of the values */
    int64_t count, total, longest; /* so far: rows, values, and the values of one row */
    uint8_t *values;               /* of a batch */
    int64_t *ends;
    bale_file *file; /* null while they are measured */
    int64_t offsets_at, values_at, end;
} rows;

/* `size` is that of a long string. */
static bale_status row_at(bale_string *row, bale_path *path, const rows *self, hid_t data,
                          const uint8_t *item, size_t size, H5T_str_t padding, bale_error *error) {
    hvl_t ragged;
    switch (self->source->type.form) {
    case BALE_HDF5_RAGGED:
        memcpy(&ragged, item, sizeof ragged);
        *row = (bale_string){ragged.len ? ragged.p : item, ragged.len * (size_t)self->dtype->size};
        return BALE_OK;
    case BALE_HDF5_LONG_STRING:
        *row = bale_hdf5_unpadded(item, size, padding);
        return BALE_OK;
    case BALE_HDF5_REFERENCE:
        BALE_TRY(bale_hdf5_path_at(path, self->source->file, data, bale_load_le(item, 8), error));
        *row = (bale_string){(const uint8_t *)path->text, strlen(path->text)};
        return BALE_OK;
    default:
        *row = bale_hdf5_string_at(bale_load_le(item, 8) ? (const void *)item : &self->fill);
        return BALE_OK;
    }
}

static bale_status write_batch(const rows *self, int64_t count, int64_t size, bale_error *error) {
    const int64_t at = self->values_at + self->total * self->dtype->size;
    if (at + size > self->end)
        return bale_file_was_changed(self->source->file->handle.file->path, error);
    BALE_TRY(bale_file_write(self->file, self->ends, count * 8,
                             self->offsets_at + (self->count + 1) * 8, error));
    return size ? bale_file_write(self->file, self->values, size, at, error) : BALE_OK;
}

static bale_status take_batch(void *user, hid_t data, const bale_hdf5_type *type, uint8_t *items,
                              int64_t count, bale_error *error) {
    rows *self = user;
    bale_context *context = self->source->file->dataset.context;
    const bool is_text = type->form != BALE_HDF5_RAGGED;
    const size_t size = bale_h5.H5Tget_size(type->memory) /
                        (size_t)bale_volume(type->items.ndim, type->items.length);
    const hid_t innermost = bale_hdf5_innermost(type->memory);
    const H5T_str_t padding =
        type->form == BALE_HDF5_LONG_STRING ? bale_h5.H5Tget_strpad(innermost) : H5T_STR_NULLPAD;
    bale_hdf5_close(innermost);
    BALE_TRY(BALE_RESERVE(self->ends, context, count, error));
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        bale_string row;
        bale_path path;
        BALE_TRY(row_at(&row, &path, self, data, items + (size_t)i * size, size, padding, error));
        BALE_TRY(
            bale_grow(&self->values, context, used + (1 + is_text) * (int64_t)row.size + 1, error));
        if (is_text)
            row.size = bale_as_utf8(self->values + used, row);
        else
            memcpy(self->values + used, row.data, row.size);
        used += (int64_t)row.size;
        self->ends[i] = self->total + used / self->dtype->size;
        self->longest = bale_max(self->longest, (int64_t)row.size / self->dtype->size);
    }
    if (!is_text)
        bale_hdf5_settle(type, self->values, used / self->dtype->size);
    if (self->file)
        BALE_TRY(write_batch(self, count, used, error));
    self->count += count;
    self->total += used / self->dtype->size;
    return BALE_OK;
}

/* A file of its own goes when the array does, but many files must share one descriptor. */
static bale_status make_room(rows *self, bale_error *error) {
    const bale_hdf5_file *file = self->source->file;
    const int64_t offsets = (self->count + 1) * 8, size = offsets + self->total * self->dtype->size;
    if (file->spool) {
        bale_file *shared;
        BALE_TRY(bale_spool_reserve(&shared, &self->offsets_at, file->spool, size, error));
        self->file = bale_file_retain(shared);
    } else {
        BALE_TRY(size <= MOST_IN_MEMORY
                     ? bale_buffer_create(&self->file, file->dataset.context, error)
                     : bale_file_create_scratch(&self->file, file->dataset.context, NULL, error));
    }
    self->values_at = self->offsets_at + offsets;
    self->end = self->offsets_at + size;
    return bale_file_write(self->file, &(int64_t){0}, 8, self->offsets_at, error);
}

static bale_status make_part(bale_array **part, const rows *self, const bale_dtype *dtype,
                             int64_t length, int64_t offset, bale_error *error) {
    return bale_flat_new(part, self->file, dtype, &(bale_extents){1, {length}},
                         &(bale_flat_options){offset, .scratch = true,
                                              .format = self->source->file->dataset.type->format},
                         error);
}

static bale_status make_parts(bale_rows *parts, rows *self, bale_error *error) {
    BALE_TRY(bale_hdf5_scan(self->source, take_batch, self, error));
    BALE_TRY(make_room(self, error));
    self->count = self->total = 0;
    BALE_TRY(bale_hdf5_scan(self->source, take_batch, self, error));
    parts->longest = self->longest;
    BALE_TRY(make_part(&parts->values, self, self->dtype, self->total, self->values_at, error));
    return make_part(&parts->offsets, self, BALE_INT64, self->count + 1, self->offsets_at, error);
}

static bale_status make_rows(bale_array **array, const bale_rows *parts, bale_error *error) {
    bale_builder in = {parts->values->context, .error = error};
    bale_array *ragged = bale_build_ragged(&in, parts->values, parts->offsets, parts->longest);
    return bale_build_finish(
        array, &in, parts->text_shape ? bale_build_text(&in, ragged, parts->text_shape) : ragged);
}

bale_status bale_hdf5_read_rows(bale_array **array, const bale_hdf5_source *source,
                                const bale_extents *shape, const char *fill, bale_error *error) {
    const bool is_text = source->type.form != BALE_HDF5_RAGGED;
    if (!is_text && shape->ndim > 1)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "it holds ragged rows along %d dimensions, and bale's lie along one",
                         shape->ndim);
    rows self = {source, fill, is_text ? BALE_UINT8 : source->type.dtype};
    bale_rows parts = {.text_shape = is_text ? shape : NULL};
    bale_status status = make_parts(&parts, &self, error);
    if (status == BALE_OK)
        status = make_rows(array, &parts, error);
    bale_release(parts.values);
    bale_release(parts.offsets);
    bale_file_release(self.file);
    bale_free(self.values);
    bale_free(self.ends);
    return status;
}
