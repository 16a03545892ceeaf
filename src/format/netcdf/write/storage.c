/* How a dataset is stored: in chunks that are shuffled and deflated, unless the caller says
 * otherwise. A chunk is a stretch of the array in C order, so a program that reads one time step
 * after another decodes each once. */
#include "format/netcdf/hdf5/filters.h"
#include "format/netcdf/write/writer.h"

#include "array/layout.h"
#include "codec/encoding.h"

enum {
    CHUNK_BYTES = 1 << 20,
    SMALL = 4096,   /* bytes: the index of its chunks would take more than compression saves */
    ROW_BYTES = 16, /* what a dataset has of a string or a ragged row */
    WIDEST_SHUFFLE = 255
};

static bool has_rows(const bale_hdf5_member *self) { return self->form >= BALE_MEMBER_TEXT; }

static int item_size(const bale_hdf5_member *self) {
    return has_rows(self) ? ROW_BYTES : self->values->dtype->size;
}

/* Without the axis of characters. */
static bale_extents shape_of(const bale_hdf5_member *self) {
    bale_extents shape = self->shape;
    shape.ndim -= self->form == BALE_MEMBER_CHARACTERS;
    return shape;
}

static void follow_source(bale_storage *storage, bale_array *source) {
    bale_info info = {0};
    if (source->kind->describe && !source->kind->composite)
        source->kind->describe(&info, source);
    const bale_storage *own = &info.storage;
    if (storage->favor || storage->level || storage->filters[0] ||
        (own->codec != BALE_CODEC_ZLIB && own->codec != BALE_CODEC_ZSTD &&
         own->codec != BALE_CODEC_NONE))
        return;
    storage->codec = own->codec;
    storage->level = (int)bale_clamp(own->level, 0, 9);
    storage->filters[0] = own->filters[0] == BALE_FILTER_NONE ? BALE_FILTER_NONE : BALE_FILTER_END;
    if (!storage->chunks.ndim)
        storage->chunks = own->blocks;
}

static void check(bale_builder *in, const bale_storage *storage, const bale_hdf5_member *self) {
    const bale_extents shape = shape_of(self);
    bale_encoding checked;
    if (!BALE_STEP(in, bale_encoding_resolve(&checked, storage, NULL, self->values->dtype,
                                             shape.ndim, true, in->error)))
        return;
    if (storage->codec > BALE_CODEC_NONE && storage->codec != BALE_CODEC_ZLIB &&
        storage->codec != BALE_CODEC_ZSTD)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "NetCDF and HDF5 are written with the codec 'zlib', 'zstd' or 'none', not '%s'",
                    bale_codec_name(storage->codec));
    if (storage->filters[0] > BALE_FILTER_SHUFFLE || storage->filters[1] || storage->split ||
        storage->dictionary || storage->blocks.ndim || storage->folder)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "NetCDF and HDF5 have no blocks, split mode, dictionary or folder, and no "
                    "filter but shuffle");
    if (has_rows(self) && (storage->keep_bits || storage->tolerance != 0))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "NetCDF and HDF5 keep ragged rows only as they are");
    bool valid = !storage->chunks.ndim || storage->chunks.ndim == shape.ndim;
    for (int axis = 0; axis < storage->chunks.ndim; axis++)
        valid &= storage->chunks.length[axis] > 0;
    if (!valid)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "chunks need a positive length for each axis of the shape %s",
                    bale_format_shape(&shape).text);
}

/* Along an axis that can grow, a chunk is not left tiny because the array is short so far. */
static void default_chunks(bale_extents *chunks, const bale_hdf5_member *self,
                           bale_context *context) {
    bale_settings settings;
    bale_context_settings(&settings, context);
    const int64_t size = item_size(self),
                  bytes = bale_clamp(settings.memory / 256, 16 * BALE_KIB, CHUNK_BYTES);
    bale_extents limit = shape_of(self);
    for (int axis = 0; axis < limit.ndim; axis++)
        limit.length[axis] = bale_max(limit.length[axis], 1);
    if (bale_has_axis(self->unlimited, 0))
        limit.length[0] =
            bale_max(limit.length[0], SMALL / size / bale_volume(limit.ndim - 1, limit.length + 1));
    chunks->ndim = limit.ndim;
    bale_slab(chunks->length, limit.ndim, limit.length, bale_max(bytes / size, 1));
}

void bale_hdf5_plan_storage(bale_builder *in, bale_hdf5_member *self) {
    bale_storage *storage = &self->stream.storage;
    *storage = self->item->storage;
    if (storage->codec == BALE_CODEC_SAME && !has_rows(self))
        follow_source(storage, self->item->source.version);
    if (self->form == BALE_MEMBER_RAGGED && storage->chunks.ndim == 2)
        storage->chunks.ndim = 1;
    check(in, storage, self);
    if (!bale_build_ok(in))
        return;
    const bale_extents shape = shape_of(self);
    const int64_t count = bale_volume(shape.ndim, shape.length);
    const bool chosen = storage->codec > BALE_CODEC_SAME || storage->level || storage->filters[0],
               compressed = storage->codec != BALE_CODEC_NONE && !has_rows(self) &&
                            (chosen || count >= SMALL / item_size(self));
    self->chunked =
        self->unlimited || (shape.ndim && count && (compressed || storage->chunks.ndim));
    if (!self->chunked || has_rows(self))
        storage->codec = BALE_CODEC_NONE;
    else if (storage->codec <= BALE_CODEC_SAME)
        storage->codec = BALE_CODEC_ZLIB;
    storage->level = storage->level ? storage->level : bale_chunk_stream_level(storage);
    self->shuffled = storage->codec != BALE_CODEC_NONE && storage->filters[0] != BALE_FILTER_NONE &&
                     self->values->dtype->kind != 'S' && item_size(self) <= WIDEST_SHUFFLE;
    if (!storage->chunks.ndim)
        default_chunks(&storage->chunks, self, in->context);
    for (int axis = 0; axis < shape.ndim; axis++) /* HDF5 allows no longer ones */
        if (!bale_has_axis(self->unlimited, axis))
            storage->chunks.length[axis] =
                bale_clamp(shape.length[axis], 1, storage->chunks.length[axis]);
    if (self->form == BALE_MEMBER_CHARACTERS) /* beyond `ndim`, for the dataset */
        storage->chunks.length[shape.ndim] = item_size(self);
}

hid_t bale_hdf5_dataset_settings(bale_hdf5_output *output, const bale_hdf5_member *self) {
    const bale_storage *storage = &self->stream.storage;
    const unsigned level = (unsigned)storage->level;
    const hid_t settings =
        bale_hdf5_object_settings(output, *bale_h5w.H5P_CLS_DATASET_CREATE_ID_g, false);
    if (self->has_fill)
        BALE_H5_CALL(output, H5Pset_fill_value, settings, self->type, &self->fill);
    if (self->chunked)
        BALE_H5_CALL(output, H5Pset_chunk, settings, self->shape.ndim,
                     (const hsize_t *)storage->chunks.length);
    else if (!has_rows(self)) /* or all of it would be written twice */
        BALE_H5_CALL(output, H5Pset_fill_time, settings, H5D_FILL_TIME_NEVER);
    if (self->shuffled)
        BALE_H5_CALL(output, H5Pset_shuffle, settings);
    if (storage->codec == BALE_CODEC_ZLIB)
        BALE_H5_CALL(output, H5Pset_deflate, settings, level);
    if (storage->codec == BALE_CODEC_ZSTD &&
        BALE_STEP(output->in, bale_hdf5_require_filter(BALE_HDF5_ZSTD, "zstd", output->in->error)))
        BALE_H5_CALL(output, H5Pset_filter, settings, BALE_HDF5_ZSTD, H5Z_FLAG_OPTIONAL, 1, &level);
    return settings;
}
