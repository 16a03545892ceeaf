#include "exec/intermediate.h"

#include "array/flat.h"
#include "array/pieces.h"
#include "base/budget.h"
#include "base/memory.h"
#include "kernel/copy.h"

/* No smaller than the graph's own record of the result, so never worth a file. */
enum { ALWAYS_IN_MEMORY = 256 };

/* Bytes: the least that is worth reading from a disk at once, the most that is gathered for one
 * write, and what a reader of the file takes. */
#define DISK_STRETCH (32 * BALE_KIB)
#define WRITE_STRETCH (128 * BALE_KIB)
#define READER_SCRATCH (256 * BALE_KIB)

typedef struct intermediate {
    bale_array array;
    bale_box part;
    int64_t held; /* of the budget */
    void *elements;
    bale_span memory; /* as if all of the array were there */

    /* The file has the cells that meet the part, one after another along the first axis. */
    bale_array *cells;
    int64_t cell[BALE_MAX_DIMS], first_cell[BALE_MAX_DIMS], grid[BALE_MAX_DIMS];
} intermediate;

typedef struct cell_reader {
    bale_reader reader;
    const intermediate *array;
    bale_reader *cells;
} cell_reader;

static void destroy(bale_array *array) {
    intermediate *self = (intermediate *)array;
    bale_release(self->cells);
    bale_free(self->elements);
    if (self->held)
        bale_budget_drop(array->context, self->held);
}

static void traits(bale_traits *out, const bale_array *array) {
    const intermediate *self = (const intermediate *)array;
    const int ndim = array->shape.ndim, size = array->dtype->size;
    out->memory = self->memory;
    if (self->elements) {
        bale_slab(out->unit, ndim, self->part.count, 64 / size);
        return;
    }
    bale_slab(out->unit, ndim, self->cell, DISK_STRETCH / size);
    out->scratch = READER_SCRATCH;
}

/* Where a piece of a cell lies in the file. */
static bale_region in_file(const intermediate *self, const bale_pieces *pieces) {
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
    const intermediate *self = (const intermediate *)array;
    cell_reader *state;
    BALE_TRY(BALE_NEW(state, array->context, 1, error));
    *state = (cell_reader){{.read = read_region, .close = close_reader}, self, NULL};
    *reader = &state->reader;
    return self->cells->kind->open(&state->cells, self->cells, kernels, error);
}

/* Elements that do not lie in C order go through `*buffer`, a slab at a time. */
static bale_status put_cell(const intermediate *self, const bale_region *part,
                            const bale_span *from, void **buffer, bale_error *error) {
    const int ndim = self->array.shape.ndim, size = self->array.dtype->size;
    const bool dense = bale_is_c_contiguous(ndim, part->count, from->strides, size);
    if (!dense)
        BALE_TRY(bale_grow(buffer, self->array.context, WRITE_STRETCH, error));
    int64_t slab[BALE_MAX_DIMS];
    bale_slab(slab, ndim, part->count, dense ? INT64_MAX : WRITE_STRETCH / size);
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
    const intermediate *self = (intermediate *)array;
    const int ndim = array->shape.ndim;
    if (self->elements) {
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

static const bale_kind intermediate_kind = {.name = "temporary",
                                            .destroy = destroy,
                                            .traits = traits,
                                            .open = open_reader,
                                            .write = write_box};

bool bale_is_intermediate(const bale_array *array) { return array->kind == &intermediate_kind; }

bool bale_is_partial(const bale_array *array) {
    return bale_is_intermediate(array) &&
           bale_volume(array->shape.ndim, ((const intermediate *)array)->part.count) <
               bale_array_size(array);
}

static bale_status in_memory(intermediate *self, const bale_job *job, int64_t bytes) {
    const int ndim = self->array.shape.ndim;
    BALE_TRY(BALE_NEW_BYTES(self->elements, job->context, job->rehearsal ? 0 : bytes, job->error));
    self->memory = bale_dense_span(NULL, ndim, self->part.count, self->array.dtype->size);
    self->memory.data =
        (uint8_t *)((uintptr_t)self->elements -
                    (uintptr_t)bale_offset(ndim, self->part.start, self->memory.strides));
    return BALE_OK;
}

static bale_status in_spill_file(intermediate *self, bale_job *job, const int64_t *cell,
                                 int64_t bytes) {
    const bale_box *part = &self->part;
    bale_extents shape = self->array.shape;
    for (int axis = 0; axis < shape.ndim; axis++) {
        const int64_t side = bale_min(cell ? cell[axis] : INT64_MAX, shape.length[axis]);
        self->cell[axis] = shape.length[axis] = side;
        self->first_cell[axis] = part->start[axis] / side;
        self->grid[axis] =
            bale_ceil_div(part->start[axis] + part->count[axis], side) - self->first_cell[axis];
    }
    shape.length[0] *= bale_volume(shape.ndim, self->grid);
    if (job->rehearsal) {
        job->spilled = bale_size_add(job->spilled, bytes);
        return BALE_OK;
    }
    bale_file *file;
    BALE_TRY(bale_file_create_scratch(&file, job->context, job->near, job->error));
    const bale_status status = bale_flat_new(&self->cells, file, self->array.dtype, &shape,
                                             &(bale_flat_options){.scratch = true}, job->error);
    bale_file_release(file);
    return status;
}

bool bale_intermediate_fits(const bale_job *job, int64_t bytes) {
    const bool fits = !job->spills && bale_budget_hold(job->context, bytes);
    if (fits)
        bale_budget_drop(job->context, bytes);
    return fits;
}

bale_status bale_intermediate_new(bale_array **array, bale_job *job, const bale_dtype *dtype,
                                  const bale_extents *shape, const bale_box *part,
                                  const int64_t *cell) {
    intermediate *self =
        bale_array_new(job->context, &intermediate_kind, sizeof *self, dtype, shape, job->error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->part = part ? *part : bale_whole_box(shape);
    const int64_t bytes = bale_volume(shape->ndim, self->part.count) * dtype->size;
    if (bytes > ALWAYS_IN_MEMORY && !job->spills && bale_budget_hold(job->context, bytes))
        self->held = bytes;
    const bale_status status = bytes <= ALWAYS_IN_MEMORY || self->held
                                   ? in_memory(self, job, bytes)
                                   : in_spill_file(self, job, cell, bytes);
    if (status == BALE_OK)
        *array = &self->array;
    else
        bale_release(&self->array);
    return status;
}
