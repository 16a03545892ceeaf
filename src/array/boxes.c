#include "array/boxes.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "kernel/copy.h"

/* Elements: enough to make up for a call. It depends on no setting, since sums follow the layout.
 */
#define BOX_ITEMS (64 * BALE_KIB)
#define BOX_BYTES (BOX_ITEMS * BALE_MAX_ITEM) /* for wide strings and records */

typedef struct reader {
    bale_reader base;
    const bale_boxes *array;
    uint8_t *buffer;
} reader;

void bale_boxes_lay_out(bale_boxes *self, const int64_t *chunks) {
    const bale_extents *shape = &self->array.shape;
    int64_t chunk[BALE_MAX_DIMS] = {0}, grid[BALE_MAX_DIMS] = {0}, unit[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t length = bale_max(shape->length[axis], 1);
        chunk[axis] = chunks ? bale_clamp(chunks[axis], 1, length) : 1;
        grid[axis] = bale_ceil_div(length, chunk[axis]);
    }
    const int64_t items = bale_min(BOX_ITEMS, BOX_BYTES / self->array.dtype->size);
    bale_slab(unit, shape->ndim, grid, bale_max(items / bale_volume(shape->ndim, chunk), 1));
    for (int axis = 0; axis < shape->ndim; axis++)
        unit[axis] = bale_min(unit[axis] * chunk[axis], bale_max(shape->length[axis], 1));
    bale_layout_foreign(&self->layout, shape, unit, unit);
    self->array.layout = &self->layout;
}

void bale_boxes_traits(bale_traits *traits, const bale_array *array) {
    const bale_boxes *self = (const bale_boxes *)array;
    traits->chunked = true;
    memcpy(traits->unit, self->layout.block, sizeof traits->unit);
    traits->scratch = bale_size_add(self->layout.block_items * array->dtype->size, self->allowance);
}

/* Asks for the box around the piece. */
static bale_status read_piece(reader *self, const bale_pieces *piece, const bale_span *target,
                              bale_error *error) {
    const bale_boxes *array = self->array;
    const int ndim = array->layout.ndim, size = array->array.dtype->size;
    const bale_region *part = &piece->part;
    bale_box box = {{0}};
    for (int axis = 0; axis < ndim; axis++) {
        box.start[axis] = piece->cell[axis] * piece->unit[axis] + part->start[axis];
        box.count[axis] = (part->count[axis] - 1) * part->step[axis] + 1;
    }
    const int64_t items = bale_volume(ndim, box.count);
    if (items == bale_volume(ndim, part->count) &&
        bale_is_aligned(target->data, self->array->array.dtype) &&
        bale_is_c_contiguous(ndim, box.count, target->strides, size))
        return array->read(array, target->data, &box, error);
    if (!self->buffer)
        BALE_TRY(BALE_NEW_BYTES(self->buffer, array->array.context,
                                array->layout.block_items * size, error));
    BALE_TRY(array->read(array, self->buffer, &box, error));
    bale_span from = {.data = self->buffer};
    bale_c_strides(from.strides, ndim, box.count, size);
    for (int axis = 0; axis < ndim; axis++)
        from.strides[axis] *= part->count[axis] > 1 ? part->step[axis] : 0;
    bale_copy_span(target, &from, ndim, part->count, size, false);
    return BALE_OK;
}

static bale_status read_region(bale_reader *base, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    reader *self = (reader *)base;
    bale_pieces pieces;
    bale_pieces_first(&pieces, self->array->layout.ndim, region, self->array->layout.block);
    do {
        const bale_span place = bale_pieces_span(&pieces, target);
        BALE_TRY(read_piece(self, &pieces, &place, error));
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static void close_reader(bale_reader *base) {
    bale_free(((reader *)base)->buffer);
    bale_free(base);
}

bale_status bale_boxes_open(bale_reader **out, const bale_array *array, const bale_kernels *kernels,
                            bale_error *error) {
    (void)kernels;
    reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (reader){{.read = read_region, .close = close_reader}, (const bale_boxes *)array};
    *out = &self->base;
    return BALE_OK;
}
