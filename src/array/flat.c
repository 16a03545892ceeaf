#include "array/flat.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "kernel/copy.h"

/* The most that one read takes in, gaps included, and how much costs about as much as the call. */
#define STRETCH(self) ((self)->file->remote ? BALE_MIB : 256 * BALE_KIB)
#define CALL_COST(self) ((self)->file->remote ? 256 * BALE_KIB : 4 * BALE_KIB)

typedef struct flat {
    bale_array array;
    bale_file *file;
    bale_flat_options options;
    int64_t strides[BALE_MAX_DIMS];
} flat;

typedef struct flat_reader {
    bale_reader reader;
    const flat *array;
    uint8_t *buffer;
} flat_reader;

/* The axis that is `rank` places from the one whose elements are adjacent. */
static int inner_axis(const flat *self, int rank) {
    return self->options.fortran ? rank : self->array.shape.ndim - 1 - rank;
}

static void traits(bale_traits *out, const bale_array *array) {
    const flat *self = (const flat *)array;
    for (int axis = 0; axis < array->shape.ndim; axis++)
        out->unit[axis] = bale_clamp(CALL_COST(self) / self->strides[axis], 1,
                                     bale_max(array->shape.length[axis], 1));
    out->remote = self->file->remote;
    out->scratch = STRETCH(self);
}

/* How many elements per axis one call reads: as many as lie close together. */
static void plan_reads(int64_t *batch, const flat *self, const bale_region *region) {
    int64_t bytes = self->array.dtype->size;
    for (int rank = 0; rank < self->array.shape.ndim; rank++) {
        const int axis = inner_axis(self, rank);
        const int64_t stride = bale_size_mul(self->strides[axis], region->step[axis]);
        batch[axis] = stride - bytes > CALL_COST(self)
                          ? 1
                          : bale_min(region->count[axis], 1 + (STRETCH(self) - bytes) / stride);
        bytes += (batch[axis] - 1) * stride;
    }
}

static bale_status read_region(bale_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    flat_reader *state = (flat_reader *)reader;
    const flat *self = state->array;
    const int ndim = self->array.shape.ndim, size = self->array.dtype->size;
    int64_t batch[BALE_MAX_DIMS];
    plan_reads(batch, self, region);
    bale_region indices = *region, part = *region;
    for (int axis = 0; axis < ndim; axis++)
        indices.start[axis] = 0, indices.step[axis] = 1;

    bale_pieces pieces;
    bale_pieces_first(&pieces, ndim, &indices, batch);
    do {
        for (int axis = 0; axis < ndim; axis++) {
            part.start[axis] = region->start[axis] + pieces.done[axis] * region->step[axis];
            part.count[axis] = pieces.part.count[axis];
        }
        bale_span from = {.data = state->buffer}, to = bale_pieces_span(&pieces, target);
        int64_t last, first = bale_region_locate(from.strides, &last, ndim, &part, self->strides);
        const bool direct = !self->options.swapped &&
                            bale_is_c_contiguous(ndim, part.count, from.strides, size) &&
                            bale_is_c_contiguous(ndim, part.count, to.strides, size);
        BALE_TRY(bale_file_read(self->file, direct ? to.data : from.data, last - first + size,
                                self->options.offset + first, error));
        if (!direct)
            bale_copy_elements(&to, &from, ndim, part.count, self->array.dtype,
                               self->options.swapped);
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static void close_reader(bale_reader *reader) {
    bale_free(((flat_reader *)reader)->buffer);
    bale_free(reader);
}

static bale_status open_reader(bale_reader **reader, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    (void)kernels;
    flat_reader *state;
    BALE_TRY(BALE_NEW(state, array->context, 1, error));
    *state = (flat_reader){{.read = read_region, .close = close_reader}, (const flat *)array, NULL};
    *reader = &state->reader;
    const int64_t extent = bale_max(bale_array_size(array) * array->dtype->size,
                                    state->array->options.row_stride * array->shape.length[0]);
    return BALE_NEW_BYTES(state->buffer, array->context, bale_min(STRETCH(state->array), extent),
                          error);
}

static bale_status write_box(bale_array *array, const bale_box *box, const void *data,
                             bale_error *error) {
    const flat *self = (flat *)array;
    int outer = array->shape.ndim;
    int64_t bytes = array->dtype->size;
    while (outer > 0 && bytes == self->strides[outer - 1])
        bytes *= box->count[--outer];
    const int64_t first =
        self->options.offset + bale_offset(array->shape.ndim, box->start, self->strides);
    int64_t index[BALE_MAX_DIMS] = {0};
    const uint8_t *next = data;
    do {
        BALE_TRY(bale_file_write(self->file, next, bytes,
                                 first + bale_offset(outer, index, self->strides), error));
        next += bytes;
    } while (bale_next_index(outer, index, bale_origin, box->count));
    return BALE_OK;
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const flat *self = (const flat *)array;
    return self->options.scratch ? BALE_OK : bale_file_check_unchanged(self->file, error);
}

static void describe(bale_info *info, bale_array *array) {
    const flat *self = (flat *)array;
    const int ndim = array->shape.ndim, size = array->dtype->size;
    const int64_t *lengths = array->shape.length;
    info->flags =
        (bale_is_c_contiguous(ndim, lengths, self->strides, size) ? BALE_C_CONTIGUOUS : 0) |
        (bale_is_f_contiguous(ndim, lengths, self->strides, size) ? BALE_F_CONTIGUOUS : 0);
    info->kind = self->options.format ? self->options.format : info->kind;
    info->stored_bytes =
        self->options.format ? bale_array_size(array) * size : self->file->state.size;
    info->storage.codec = BALE_CODEC_NONE;
    info->storage.path = self->file->path;
}

static void destroy(bale_array *array) { bale_file_release(((flat *)array)->file); }

static const bale_kind flat_kind = {.name = "npy",
                                    .destroy = destroy,
                                    .describe = describe,
                                    .traits = traits,
                                    .open = open_reader,
                                    .verify = verify,
                                    .write = write_box};

bale_status bale_flat_new(bale_array **array, bale_file *file, const bale_dtype *dtype,
                          const bale_extents *shape, const bale_flat_options *options,
                          bale_error *error) {
    flat *self = bale_array_new(file->context, &flat_kind, sizeof *self, dtype, shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->file = bale_file_retain(file);
    self->options = *options;
    (options->fortran ? bale_f_strides : bale_c_strides)(self->strides, shape->ndim, shape->length,
                                                         dtype->size);
    if (options->row_stride)
        self->strides[0] = options->row_stride;
    *array = &self->array;
    return BALE_OK;
}

bale_file *bale_flat_file(const bale_array *array) {
    return array->kind == &flat_kind ? ((const flat *)array)->file : NULL;
}
