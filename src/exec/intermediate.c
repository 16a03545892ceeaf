#include "exec/intermediate.h"

#include "array/flat.h"
#include "array/pieces.h"
#include "base/budget.h"
#include "base/memory.h"
#include "kernel/copy.h"

/* The fewest bytes that are worth reading from a disk at once. */
#define DISK_STRETCH (32 * BALE_KIB)

typedef struct cell_reader {
    bale_reader reader;
    const bale_intermediate *array;
    bale_reader *cells;
} cell_reader;

static void destroy(bale_array *array) {
    bale_intermediate *self = (bale_intermediate *)array;
    bale_release(self->cells);
    if (self->elements && self->held)
        bale_budget_drop(array->context, self->held);
    bale_free(self->elements);
}

static void traits(bale_traits *out, const bale_array *array) {
    const bale_intermediate *self = (const bale_intermediate *)array;
    const int ndim = array->shape.ndim, size = array->dtype->size;
    out->memory = self->memory;
    out->scratch = self->spills ? BALE_SPILL_SCRATCH : 0;
    out->chunked = self->tiled;
    out->grid = self->tiled ? &self->tiles : NULL;
    if (self->tiled)
        memcpy(out->unit, self->tiles.block, (size_t)ndim * sizeof *out->unit);
    else if (self->spills)
        bale_slab(out->unit, ndim, self->cell, DISK_STRETCH / size);
    else
        bale_slab(out->unit, ndim, self->part.count, 64 / size);
}

/* Where a piece of a cell lies in the file. */
static bale_region in_file(const bale_intermediate *self, const bale_pieces *pieces) {
    bale_region region = pieces->part;
    int64_t number = 0;
    for (int axis = 0; axis < pieces->ndim; axis++)
        number = number * self->grid[axis] + pieces->cell[axis] - self->first_cell[axis];
    region.start[0] += number * self->cell[0];
    return region;
}

static bale_status read_region(bale_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const cell_reader *self = (cell_reader *)reader;
    bale_pieces pieces;
    bale_pieces_first(&pieces, self->array->array.shape.ndim, region, self->array->cell);
    do {
        const bale_region part = in_file(self->array, &pieces);
        const bale_span span = bale_pieces_span(&pieces, target);
        BALE_TRY(self->cells->read(self->cells, &part, &span, error));
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static void close_reader(bale_reader *reader) {
    bale_reader *cells = ((cell_reader *)reader)->cells;
    if (cells)
        cells->close(cells);
    bale_free(reader);
}

static bale_status open_reader(bale_reader **reader, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    const bale_intermediate *self = (const bale_intermediate *)array;
    cell_reader *state;
    BALE_TRY(BALE_NEW(state, array->context, 1, error));
    *state = (cell_reader){{.read = read_region, .close = close_reader}, self, NULL};
    *reader = &state->reader;
    return self->cells->kind->open(&state->cells, self->cells, kernels, error);
}

/* Elements that do not lie in C order go through `*buffer`, a slab at a time. */
static bale_status put_cell(const bale_intermediate *self, const bale_region *part,
                            const bale_span *from, void **buffer, bale_error *error) {
    const int ndim = self->array.shape.ndim, size = self->array.dtype->size;
    const bool dense = bale_is_c_contiguous(ndim, part->count, from->strides, size);
    if (!dense)
        BALE_TRY(bale_grow(buffer, self->array.context, BALE_SPILL_WRITE, error));
    int64_t slab[BALE_MAX_DIMS];
    bale_slab(slab, ndim, part->count, dense ? INT64_MAX : BALE_SPILL_WRITE / size);
    bale_region indices = *part;
    memset(indices.start, 0, sizeof indices.start);
    bale_pieces pieces;
    bale_pieces_first(&pieces, ndim, &indices, slab);
    do {
        bale_box box = bale_region_bounds(ndim, &pieces.part);
        for (int axis = 0; axis < ndim; axis++)
            box.start[axis] = part->start[axis] + pieces.done[axis];
        const bale_span span = bale_pieces_span(&pieces, from),
                        to = bale_dense_span(*buffer, ndim, box.count, size);
        if (!dense)
            bale_copy_span(&to, &span, ndim, box.count, size, false);
        BALE_TRY(self->cells->kind->write(self->cells, &box, dense ? span.data : to.data, error));
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

bale_status bale_intermediate_put(bale_array *array, const bale_box *box, const bale_span *from,
                                  bale_error *error) {
    const bale_intermediate *self = (bale_intermediate *)array;
    const int ndim = array->shape.ndim;
    if (!self->spills) {
        bale_span to = self->memory;
        to.data += bale_offset(ndim, box->start, to.strides);
        bale_copy_span(&to, from, ndim, box->count, array->dtype->size, false);
        return BALE_OK;
    }
    const bale_region region = bale_box_region(ndim, box);
    void *buffer = NULL;
    bale_status status;
    bale_pieces pieces;
    bale_pieces_first(&pieces, ndim, &region, self->cell);
    do {
        const bale_region part = in_file(self, &pieces);
        const bale_span span = bale_pieces_span(&pieces, from);
        status = put_cell(self, &part, &span, &buffer, error);
    } while (status == BALE_OK && bale_pieces_next(&pieces));
    bale_free(buffer);
    return status;
}

static bale_status write_box(bale_array *array, const bale_box *box, const void *data,
                             bale_error *error) {
    const bale_span from =
        bale_dense_span((void *)data, array->shape.ndim, box->count, array->dtype->size);
    return bale_intermediate_put(array, box, &from, error);
}

const bale_kind bale_intermediate_kind = {.name = "temporary",
                                          .destroy = destroy,
                                          .traits = traits,
                                          .open = open_reader,
                                          .write = write_box};

void bale_intermediate_place(bale_intermediate *self, void *elements) {
    const int ndim = self->array.shape.ndim;
    self->memory = bale_dense_span(NULL, ndim, self->part.count, self->array.dtype->size);
    self->memory.data =
        (uint8_t *)((uintptr_t)elements -
                    (uintptr_t)bale_offset(ndim, self->part.start, self->memory.strides));
}

static bale_status create_file(bale_intermediate *self, const bale_job *job) {
    bale_extents shape = {self->array.shape.ndim};
    memcpy(shape.length, self->cell, sizeof shape.length);
    shape.length[0] *= bale_volume(shape.ndim, self->grid);
    bale_file *file;
    BALE_TRY(bale_file_create_scratch(&file, job->context, job->near, job->error));
    const bale_status status = bale_flat_new(&self->cells, file, self->array.dtype, &shape,
                                             &(bale_flat_options){.scratch = true}, job->error);
    bale_file_release(file);
    return status;
}

bale_status bale_intermediate_allocate(bale_intermediate *self, bale_job *job) {
    if (self->spills)
        return create_file(self, job);
    BALE_TRY(BALE_NEW_BYTES(self->elements, job->context, self->bytes, job->error));
    bale_intermediate_place(self, self->elements);
    job->spare -= self->held;
    return BALE_OK;
}
