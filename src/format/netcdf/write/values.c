/* The elements of a dense array. The workers shuffle and compress its chunks, and HDF5, which
 * serves one thread at a time, only stores them. */
#include "format/netcdf/write/writer.h"

#include "format/netcdf/variable.h"
#include <blosc2.h>

static bool has_default_fill(const void *elements, int64_t size, const bale_dtype *dtype) {
    const float *floats = elements;
    const double *doubles = elements;
    int found = 0;
    for (int64_t i = 0; dtype == BALE_FLOAT32 && i < size / 4; i++)
        found |= floats[i] == (float)BALE_NETCDF_FLOAT_FILL;
    for (int64_t i = 0; dtype == BALE_FLOAT64 && i < size / 8; i++)
        found |= doubles[i] == BALE_NETCDF_FLOAT_FILL;
    return found;
}

static bale_status filter(const uint8_t **filtered, bale_chunk_stream *stream, const int64_t *index,
                          uint8_t *plain, uint8_t *room, int64_t size, bale_error *error) {
    (void)index, (void)error;
    bale_hdf5_member *self = (bale_hdf5_member *)stream;
    const bale_dtype *dtype = self->values->dtype;
    if (self->marks_nan && has_default_fill(plain, size, dtype))
        self->has_default = true;
    *filtered = self->shuffled && dtype->size > 1 ? room : plain;
    if (*filtered == room)
        blosc2_shuffle(dtype->size, (int32_t)size, plain, room);
    return BALE_OK;
}

static bale_status put(bale_chunk_stream *stream, const int64_t *index, const void *data,
                       int64_t size, bale_error *error) {
    const bale_hdf5_member *self = (bale_hdf5_member *)stream;
    bale_extents chunk = stream->storage.chunks;
    bale_box box = bale_whole_box(&self->shape);
    for (int axis = 0; axis < chunk.ndim; axis++) {
        box.start[axis] = index[axis] * chunk.length[axis];
        box.count[axis] = bale_min(chunk.length[axis], box.count[axis] - box.start[axis]);
    }
    chunk.ndim = self->shape.ndim;
    bale_handle_lock();
    const bale_status status =
        self->chunked
            ? bale_hdf5_output_checked(self->output,
                                       bale_h5w.H5Dwrite_chunk(self->id, H5P_DEFAULT, 0,
                                                               (const hsize_t *)box.start,
                                                               (size_t)size, data),
                                       error)
            : bale_hdf5_write_box(self->output, self->id, self->type, &box, &chunk, data, error);
    bale_handle_leave();
    return status;
}

void bale_hdf5_fill_values(bale_saving *saving, bale_hdf5_member *self) {
    bale_chunk_stream *stream = &self->stream;
    stream->attributes = self->item->source.attributes;
    stream->padding = self->has_fill && self->form == BALE_MEMBER_DENSE ? &self->fill : NULL;
    stream->filter = self->shuffled || self->marks_nan ? filter : NULL;
    stream->put = put;
    bale_saving_fill_chunks(saving, stream, self->values, self->item->name);
}
