#include "format/netcdf/hdf5/inflate.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "format/netcdf/hdf5/links.h"
#include "kernel/copy.h"

#include <blosc2.h>
#include <libdeflate.h>

enum { MOST_CHUNKS = 64 }; /* of one box; smaller ones cost more to find than to decode */

static bool has_filter(hid_t settings, int index, H5Z_filter_t id, unsigned *setting) {
    return bale_h5.H5Pget_filter2(settings, (unsigned)index, &(unsigned){0}, &(size_t){1}, setting,
                                  0, NULL, NULL) == id;
}

bale_hdf5_deflated bale_hdf5_find_deflated(hid_t data, const bale_hdf5_type *type) {
    bale_ids opened = {0};
    const hid_t settings = bale_ids_keep(&opened, bale_h5.H5Dget_create_plist(data)),
                stored = bale_ids_keep(&opened, bale_h5.H5Dget_type(data));
    const int filters = bale_h5.H5Pget_nfilters(settings);
    bale_hdf5_deflated found = {.shuffled = filters == 2};
    unsigned width = 0;
    hsize_t chunks[BALE_MAX_DIMS];
    if (type->form == BALE_HDF5_FIXED && bale_is_real(type->dtype) && !type->has_bools &&
        !type->items.ndim && bale_h5.H5Tequal(stored, type->memory) > 0 &&
        bale_h5.H5Pget_layout(settings) == H5D_CHUNKED && (filters == 1 || filters == 2) &&
        has_filter(settings, filters - 1, H5Z_FILTER_DEFLATE, &(unsigned){0}) &&
        (!found.shuffled || (has_filter(settings, 0, H5Z_FILTER_SHUFFLE, &width) &&
                             width == (unsigned)type->dtype->size)))
        found.chunks.ndim = (int)bale_clamp(bale_h5.H5Pget_chunk(settings, BALE_MAX_DIMS, chunks),
                                            0, BALE_MAX_DIMS);
    int64_t bytes = type->dtype->size;
    for (int axis = 0; axis < found.chunks.ndim; axis++)
        bytes = bale_size_mul(bytes, found.chunks.length[axis] = (int64_t)chunks[axis]);
    (void)bale_ids_close(&opened, BALE_OK);
    return bytes > 0 && bytes <= INT32_MAX ? found : (bale_hdf5_deflated){0};
}

/* The chunks that a box meets. */
typedef struct batch {
    const bale_hdf5_deflated *deflated;
    bale_region region;
    int item_size;
    int64_t chunk_size;
    int64_t sizes[MOST_CHUNKS]; /* as they are stored */
    uint8_t *memory;            /* room for two decoded chunks, and then all stored ones */
} batch;

static void start(bale_pieces *pieces, const batch *self) {
    const bale_extents *chunks = &self->deflated->chunks;
    bale_pieces_first(pieces, chunks->ndim, &self->region, chunks->length);
}

static const hsize_t *corner_of(hsize_t *corner, const bale_pieces *pieces) {
    for (int axis = 0; axis < pieces->ndim; axis++)
        corner[axis] = (hsize_t)pieces->cell[axis] * (hsize_t)pieces->unit[axis];
    return corner;
}

/* Their stored size, or 0. */
static int64_t measure(batch *self, hid_t data) {
    const int64_t room = self->chunk_size + BALE_MIB;
    hsize_t corner[BALE_MAX_DIMS];
    int64_t total = 0, count = 0;
    bale_pieces pieces;
    start(&pieces, self);
    do {
        hsize_t size = 0;
        if (count == MOST_CHUNKS ||
            bale_h5.H5Dget_chunk_storage_size(data, corner_of(corner, &pieces), &size) < 0 ||
            !size || size > (hsize_t)(room - total))
            return 0;
        total += self->sizes[count++] = (int64_t)size;
    } while (bale_pieces_next(&pieces));
    return total;
}

static bale_status fetch(bool *done, batch *self, bale_ids *opened, const bale_hdf5_source *source,
                         bale_error *error) {
    hid_t data;
    BALE_TRY(bale_hdf5_find(&data, &(bale_hdf5_search){source->file}, source->name, error));
    const int64_t total = measure(self, bale_ids_keep(opened, data));
    if (!total)
        return BALE_OK;
    BALE_TRY(BALE_NEW_BYTES(self->memory, source->file->dataset.context,
                            2 * self->chunk_size + total, error));
    uint8_t *at = self->memory + 2 * self->chunk_size;
    const int64_t *size = self->sizes;
    hsize_t corner[BALE_MAX_DIMS];
    bale_pieces pieces;
    start(&pieces, self);
    do {
        uint32_t skipped = 0; /* filters */
        *done = bale_h5.H5Dread_chunk(data, H5P_DEFAULT, corner_of(corner, &pieces), &skipped,
                                      at) >= 0 &&
                !skipped;
        at += *size++;
    } while (*done && bale_pieces_next(&pieces));
    return BALE_OK;
}

static bool decode_chunk(uint8_t *chunk, const batch *self,
                         struct libdeflate_decompressor *inflater, const uint8_t *stored,
                         int64_t size) {
    const bool shuffled = self->deflated->shuffled && self->item_size > 1;
    uint8_t *inflated = shuffled ? self->memory + self->chunk_size : chunk;
    return libdeflate_zlib_decompress(inflater, stored, (size_t)size, inflated,
                                      (size_t)self->chunk_size, NULL) == LIBDEFLATE_SUCCESS &&
           (!shuffled ||
            blosc2_unshuffle(self->item_size, (int32_t)self->chunk_size, inflated, chunk) >= 0);
}

static bool decode(void *buffer, const batch *self) {
    const bale_extents *chunks = &self->deflated->chunks;
    const int ndim = chunks->ndim, item_size = self->item_size;
    const bale_span target = bale_dense_span(buffer, ndim, self->region.count, item_size);
    const uint8_t *at = self->memory + 2 * self->chunk_size;
    const int64_t *size = self->sizes;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool valid = inflater;
    bale_pieces pieces;
    start(&pieces, self);
    for (bool more = true; valid && more; more = bale_pieces_next(&pieces), at += *size++) {
        const bale_span to = bale_pieces_span(&pieces, &target);
        const bool in_place =
            bale_volume(ndim, pieces.part.count) * item_size == self->chunk_size &&
            bale_is_c_contiguous(ndim, chunks->length, to.strides, item_size);
        valid = decode_chunk(in_place ? to.data : self->memory, self, inflater, at, *size);
        bale_span from = bale_dense_span(self->memory, ndim, chunks->length, item_size);
        from.data += bale_offset(ndim, pieces.part.start, from.strides);
        if (valid && !in_place)
            bale_copy_span(&to, &from, ndim, pieces.part.count, item_size, false);
    }
    libdeflate_free_decompressor(inflater);
    return valid;
}

bale_status bale_hdf5_inflate(bool *done, void *buffer, const bale_hdf5_source *source,
                              const bale_hdf5_deflated *deflated, const bale_box *box,
                              bale_error *error) {
    const int ndim = deflated->chunks.ndim, item_size = source->type.dtype->size;
    batch self = {deflated, bale_box_region(ndim, box), item_size,
                  bale_volume(ndim, deflated->chunks.length) * item_size};
    bale_ids opened = {0};
    *done = false;
    bale_status status = bale_ids_close(&opened, fetch(done, &self, &opened, source, error));
    if (*done) {
        bale_handle_leave();
        *done = decode(buffer, &self);
        if (*done)
            bale_handle_lock();
        else
            status = bale_handle_enter(source->file->handle, error);
    }
    bale_free(self.memory);
    return status;
}
