#include "format/netcdf/hdf5/storage.h"

#include "base/table.h"
#include "format/netcdf/hdf5/links.h"

enum { MAX_VIRTUAL_DEPTH = 8 };

typedef struct survey {
    bale_variable_facts *facts;
    bale_hdf5_parts *parts;
    bale_hdf5_file *file;
    bale_table done; /* the sources, by their files and their addresses */
    bale_error *error;
    bool is_virtual;
    int compressors;
    int64_t largest; /* the bytes of a chunk */
} survey;

static bale_status read_filters(survey *self, hid_t settings) {
    bale_storage *storage = &self->facts->storage;
    bale_error *error = self->error;
    *storage = (bale_storage){BALE_CODEC_NONE, .filters = {BALE_FILTER_NONE}};
    for (int i = 0; i < bale_h5.H5Pget_nfilters(settings); i++) {
        char name[64] = "";
        unsigned flags, level = 0;
        const H5Z_filter_t id = bale_h5.H5Pget_filter2(settings, (unsigned)i, &flags, &(size_t){1},
                                                       &level, sizeof name, name, NULL);
        BALE_H5_TRY(id, error);
        BALE_TRY(bale_hdf5_require_filter(id, name, error));
        if (id == H5Z_FILTER_SHUFFLE)
            storage->filters[0] = BALE_FILTER_SHUFFLE;
        else if (id != H5Z_FILTER_FLETCHER32)
            storage->codec = id == H5Z_FILTER_DEFLATE ? BALE_CODEC_ZLIB
                             : id == BALE_HDF5_ZSTD   ? BALE_CODEC_ZSTD
                                                      : BALE_CODEC_OTHER;
        self->compressors += id != H5Z_FILTER_SHUFFLE && id != H5Z_FILTER_FLETCHER32;
        if (id == H5Z_FILTER_DEFLATE || id == BALE_HDF5_ZSTD)
            storage->level = (int)bale_clamp((int)level, 0, 9);
    }
    return BALE_OK;
}

static bale_status read_chunks(survey *self, hid_t settings, hid_t type) {
    bale_extents *chunks = &self->facts->chunks;
    const int ndim = self->facts->shape.ndim;
    hsize_t stored[H5S_MAX_RANK];
    const int count = bale_h5.H5Pget_chunk(settings, H5S_MAX_RANK, stored);
    BALE_H5_TRY(count, self->error);
    int64_t bytes = (int64_t)bale_h5.H5Tget_size(type);
    for (int axis = 0; axis < count; axis++)
        bytes = bale_size_mul(bytes, (int64_t)stored[axis]);
    self->largest = bale_max(self->largest, bytes);
    bale_extents own = {ndim}; /* a source may have other axes, so the last are matched */
    for (int axis = 0; axis < ndim; axis++)
        own.length[axis] = axis + count >= ndim ? (int64_t)stored[axis + count - ndim] : 1;
    if (!chunks->ndim || bale_volume(ndim, own.length) > bale_volume(ndim, chunks->length))
        *chunks = own;
    return read_filters(self, settings);
}

static bale_status read_layout(survey *self, bale_ids *opened, hid_t data, int depth);

/* In these names "%%" is a percent sign, and "%b" counts through a series. False for the latter. */
static bool unescape(char *name) {
    for (const char *at = name; (*name++ = *at); at++)
        if (*at == '%' && *++at != '%')
            return false;
    return true;
}

/* HDF5 would read the rest from whatever follows the source in its file. A selection without an
 * end follows the source's size. */
static bool is_covered(bale_ids *opened, hid_t target, hid_t wanted, hid_t source) {
    const hid_t space = bale_ids_keep(opened, bale_h5.H5Dget_space(source));
    hsize_t first[H5S_MAX_RANK], last[H5S_MAX_RANK], lengths[H5S_MAX_RANK];
    const hssize_t count = bale_h5.H5Sget_select_npoints(target);
    if (count <= 0)
        return true;
    if (bale_h5.H5Sget_select_type(wanted) != H5S_SEL_HYPERSLABS)
        return count == bale_h5.H5Sget_simple_extent_npoints(space);
    const int ndim = bale_h5.H5Sget_simple_extent_dims(space, lengths, NULL);
    bool covered = ndim == bale_h5.H5Sget_simple_extent_ndims(wanted) &&
                   bale_h5.H5Sget_select_bounds(wanted, first, last) >= 0;
    for (int axis = 0; covered && axis < ndim; axis++)
        covered = last[axis] < lengths[axis];
    return covered;
}

/* HDF5 gives the fill value for a source that it does not find, and opens any file for one. */
static bale_status read_source(survey *self, bale_ids *opened, hid_t data, hid_t settings,
                               size_t index, int depth) {
    bale_error *error = self->error;
    char file[BALE_MAX_PATH] = "", path[BALE_MAX_PATH] = "";
    hid_t source;
    BALE_H5_TRY(bale_h5.H5Pget_virtual_filename(settings, index, file, sizeof file - 1), error);
    BALE_H5_TRY(bale_h5.H5Pget_virtual_dsetname(settings, index, path, sizeof path - 1), error);
    if (strlen(file) + strlen(path) + 2 >= BALE_MAX_PATH || !unescape(file) || !unescape(path))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its sources are named by a pattern, or their names are too long");
    BALE_TRY(bale_hdf5_follow_out(&source, &(bale_hdf5_search){self->file, &self->facts->linked},
                                  data, file, path, error));
    const hid_t target = bale_ids_keep(opened, bale_h5.H5Pget_virtual_vspace(settings, index)),
                wanted = bale_ids_keep(opened, bale_h5.H5Pget_virtual_srcspace(settings, index));
    if (bale_h5.H5Iget_type(bale_ids_keep(opened, source)) != H5I_DATASET ||
        !is_covered(opened, target, wanted, source))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its source '%.300s' in the file '%.300s' lacks the shape that it expects",
                         path, file);
    bale_hdf5_object identity;
    BALE_TRY(bale_hdf5_parts_add(self->parts, self->file, source, target, wanted, error));
    BALE_TRY(bale_hdf5_object_of(&identity, self->file, source, error));
    if (bale_table_get(&self->done, (uint64_t)identity.input, identity.address) >= 0)
        return BALE_OK;
    BALE_TRY(read_layout(self, opened, source, depth + 1));
    return bale_table_put(&self->done, self->file->dataset.context, (uint64_t)identity.input,
                          identity.address, 0, error);
}

static bale_status read_layout(survey *self, bale_ids *opened, hid_t data, int depth) {
    const hid_t settings = bale_ids_keep(opened, bale_h5.H5Dget_create_plist(data));
    BALE_H5_TRY(settings, self->error);
    const H5D_layout_t layout = bale_h5.H5Pget_layout(settings);
    if (bale_h5.H5Pget_external_count(settings) != 0)
        return BALE_FAIL(self->error, BALE_ERROR_UNSUPPORTED,
                         "it is in external storage, which could be the bytes of any file");
    if (layout != H5D_VIRTUAL)
        return layout == H5D_CHUNKED
                   ? read_chunks(self, settings, bale_ids_keep(opened, bale_h5.H5Dget_type(data)))
                   : BALE_OK;
    if (depth == MAX_VIRTUAL_DEPTH)
        return BALE_FAIL(self->error, BALE_ERROR_UNSUPPORTED,
                         "its virtual datasets nest more than the limit of %d deep",
                         MAX_VIRTUAL_DEPTH);
    size_t count = 0;
    self->is_virtual = true;
    BALE_H5_TRY(bale_h5.H5Pget_virtual_count(settings, &count), self->error);
    for (size_t i = 0; i < count; i++) {
        bale_ids own = {0};
        BALE_TRY(bale_ids_close(&own, read_source(self, &own, data, settings, i, depth)));
    }
    return BALE_OK;
}

bale_status bale_hdf5_read_storage(bale_variable_facts *facts, bale_hdf5_chunk_sizes *sizes,
                                   bale_hdf5_parts *parts, bale_hdf5_file *file, hid_t data,
                                   bale_error *error) {
    survey self = {facts, parts, file, .error = error};
    bale_ids opened = {0};
    facts->storage = (bale_storage){BALE_CODEC_NONE, .filters = {BALE_FILTER_NONE}};
    bale_status status = bale_ids_close(&opened, read_layout(&self, &opened, data, 0));
    bale_table_free(&self.done);
    if (status == BALE_OK && !self.is_virtual)
        status = bale_hdf5_parts_add(parts, file, data, H5S_ALL, H5S_ALL, error);
    BALE_TRY(status);
    /* Of chunks it takes their whole index, which would be much to ask of a server. */
    facts->is_chunked = facts->chunks.ndim > 0;
    facts->stored_bytes = facts->is_chunked && file->handle.file->remote
                              ? 0
                              : (int64_t)bale_h5.H5Dget_storage_size(data);
    *sizes = (bale_hdf5_chunk_sizes){self.compressors == 1 && !self.is_virtual ? self.largest : 0,
                                     self.largest};
    return BALE_OK;
}
