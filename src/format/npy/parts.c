/* Reads and writes only those bytes of a chunk that a region needs, so that a column of a wide
 * matrix costs a call for each element, and not all of each row. */
#include "base/error.h"
#include "format/npy/in_place.h"
#include "kernel/copy.h"

/* A smaller gap takes less time to transfer than one more call does. */
#define WIDEST_GAP (2 * BALE_KIB)

void bale_npy_part_of(bale_npy_part *part, const bale_npy_file *shared, const bale_pieces *piece) {
    const bale_npy_header *header = &shared->header;
    const int ndim = header->shape.ndim;
    const bool fortran = header->options.fortran;
    int64_t strides[BALE_MAX_DIMS];
    part->chunk = bale_flat_index(ndim, piece->cell, shared->layout.chunk_grid);
    part->region = bale_pieces_region(piece);
    bale_region box;
    bale_npy_locate(&box, &part->offset, shared, part->chunk);
    (fortran ? bale_f_strides : bale_c_strides)(strides, ndim, box.count, header->dtype->size);
    part->first = bale_region_locate(part->strides, &(int64_t){0}, ndim, &piece->part, strides);
    part->stretch = header->dtype->size;
    part->has_gaps = false;
    part->ndim = ndim;
    bool joins = true;
    for (int i = 0; i < ndim; i++) {
        const int axis = fortran ? i : ndim - 1 - i;
        const int64_t count = part->region.count[axis], stride = part->strides[axis];
        joins &= stride - part->stretch <= WIDEST_GAP;
        part->stretches[axis] = joins ? 1 : count;
        part->has_gaps |= joins && stride > part->stretch;
        part->stretch += joins ? (count - 1) * stride : 0;
    }
}

bale_status bale_npy_transfer(uint8_t *image, const bale_npy_part *part, bale_file *file,
                              int64_t offset, bool writes, bale_error *error) {
    const int64_t count = bale_volume(part->ndim, part->stretches);
    for (int64_t i = 0, index[BALE_MAX_DIMS]; i < count; i++) {
        bale_unravel(index, part->ndim, i, part->stretches);
        const int64_t at = part->first + bale_offset(part->ndim, index, part->strides);
        BALE_TRY(writes ? bale_file_write(file, image + at, part->stretch, offset + at, error)
                        : bale_file_read(file, image + at, part->stretch, offset + at, error));
    }
    return BALE_OK;
}

void bale_npy_copy_part(uint8_t *image, const bale_npy_part *part, const bale_span *plain,
                        bool to_image, const bale_npy_file *shared) {
    bale_span filed = {image + part->first};
    memcpy(filed.strides, part->strides, (size_t)part->ndim * sizeof *part->strides);
    bale_copy_elements(to_image ? &filed : plain, to_image ? plain : &filed, part->ndim,
                       part->region.count, shared->header.dtype, shared->header.options.swapped);
}
