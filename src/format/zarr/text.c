/* The array is read as one of int64: its codec appends each string to a file, and gives the number
 * that it has there. So transposes, shards and absent chunks work as for any array, and string 0
 * is the fill value. With chunks of 2 x 1:
 *
 *     "a" "bb"        numbers  1 3        strings  "" "a" "c" "bb" "d"
 *     "c" "d"                  2 4
 *
 * The text is those strings, taken at those numbers. */
#include "format/zarr/text.h"

#include "array/flat.h"
#include "array/pieces.h"
#include "base/context.h"
#include "base/unicode.h"
#include "format/zarr/rectilinear.h"
#include "kinds/ragged.h"
#include "kinds/text.h"
#include "ops/reshape/shapes.h"

enum { BUFFER = 256 * 1024 };

/* A temporary file that grows at its end. */
typedef struct tape {
    bale_file *file;
    uint8_t *buffer;
    int64_t size, waiting; /* with those in the buffer; and those */
} tape;

typedef struct collection {
    bale_zarr_collector base;
    tape bytes, offsets;
    int64_t longest;
    bale_file *numbers;
    const bale_zarr_site *site;
    bale_zarr_node node;
    bale_array *source; /* of the numbers */
    bale_reader *reader;
} collection;

static bale_status start_tape(tape *self, bale_context *context, bale_error *error) {
    BALE_TRY(BALE_NEW_BYTES(self->buffer, context, BUFFER, error));
    return bale_file_create_scratch(&self->file, context, NULL, error);
}

static bale_status flush(tape *self, bale_error *error) {
    const int64_t size = self->waiting;
    self->waiting = 0;
    return bale_file_write(self->file, self->buffer, size, self->size - size, error);
}

static bale_status append(tape *self, const uint8_t *data, int64_t size, bale_error *error) {
    for (int64_t done = 0, part; done < size; done += part) {
        part = bale_min(size - done, BUFFER - self->waiting);
        memcpy(self->buffer + self->waiting, data + done, (size_t)part);
        self->size += part;
        if ((self->waiting += part) == BUFFER)
            BALE_TRY(flush(self, error));
    }
    return BALE_OK;
}

static bale_status end_string(collection *self, bale_error *error) {
    return append(&self->offsets, (const uint8_t *)&self->bytes.size, sizeof(int64_t), error);
}

static bale_status collect(int64_t *number, bale_zarr_collector *base, const uint8_t *data,
                           int64_t size, bale_error *error) {
    collection *self = (collection *)base;
    *number = self->offsets.size / (int64_t)sizeof(int64_t) - 1;
    BALE_TRY(bale_recode(&(size_t){0}, NULL, 0, BALE_UTF32, (bale_string){data, (size_t)size},
                         BALE_UTF8, bale_max(*number - 1, 0), error));
    self->longest = bale_max(self->longest, size);
    BALE_TRY(append(&self->bytes, data, size, error));
    return end_string(self, error);
}

static void close_source(collection *self) {
    if (self->reader)
        self->reader->close(self->reader);
    bale_release(self->source);
    self->reader = NULL;
    self->source = NULL;
}

static bale_status open_source(collection *self, bale_error *error) {
    bale_zarr_metadata *metadata;
    bale_zarr *version = NULL;
    close_source(self);
    BALE_TRY(bale_zarr_metadata_new(&metadata, self->site->store->context, &self->node, error));
    bale_status status = bale_zarr_new(&version, self->site, metadata, &metadata->shape, error);
    if (status == BALE_OK && metadata->rectilinear)
        status = bale_zarr_rectilinear_array(&self->source, version, error);
    else if (status == BALE_OK)
        self->source = bale_retain(&version->chunked.array);
    bale_release((bale_array *)version);
    bale_zarr_metadata_release(metadata);
    BALE_TRY(status);
    return self->source->kind->open(&self->reader, self->source, bale_kernels_for(BALE_ISA_SCALAR),
                                    error);
}

/* To a compressor, a chunk with more than it has room for looks damaged. So the room doubles, and
 * if that reaches a limit, the damage is what is told. */
static bale_status read_numbers(collection *self, const bale_region *region,
                                const bale_span *target, bale_error *error) {
    for (bale_error damage, limit;;) {
        const bale_status status = self->reader->read(self->reader, region, target, &damage);
        if (status == BALE_ERROR_CORRUPT && self->base.width < BALE_ZARR_MAX_CHUNK) {
            self->base.width *= 2;
            if (open_source(self, &limit) == BALE_OK)
                continue;
            bale_text_append(damage.message, sizeof damage.message,
                             "; unless its strings are long, and then: %.400s", limit.message);
        }
        if (status != BALE_OK && error)
            *error = damage;
        return status;
    }
}

static bale_status read_all(collection *self, bale_array *numbers, bale_builder *in) {
    const bale_extents *shape = &numbers->shape;
    int64_t unit[BALE_MAX_DIMS] = {0};
    bale_region whole = {{0}};
    for (int axis = 0; axis < shape->ndim; axis++) {
        whole.count[axis] = shape->length[axis];
        whole.step[axis] = 1;
        unit[axis] = bale_min(self->source->layout->block[axis], shape->length[axis]);
    }
    bale_span target = {bale_build_memory(in, bale_volume(shape->ndim, unit), sizeof(int64_t))};
    BALE_TRY(in->status);
    bale_pieces pieces;
    bale_pieces_first(&pieces, shape->ndim, &whole, unit);
    do {
        const bale_region region = bale_pieces_region(&pieces);
        bale_box box;
        memcpy(box.start, region.start, sizeof box.start);
        memcpy(box.count, region.count, sizeof box.count);
        bale_c_strides(target.strides, shape->ndim, box.count, sizeof(int64_t));
        BALE_TRY(bale_context_check_cancel(in->context, in->error));
        BALE_TRY(read_numbers(self, &region, &target, in->error));
        BALE_TRY(numbers->kind->write(numbers, &box, target.data, in->error));
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static bale_status start(collection *self, bale_context *context, bale_error *error) {
    json_object *given = bale_json_get(self->node.document, "fill_value");
    const char *fill = given ? json_object_get_string(given) : "";
    BALE_TRY(bale_allocated(fill, error));
    BALE_TRY(start_tape(&self->bytes, context, error));
    BALE_TRY(start_tape(&self->offsets, context, error));
    BALE_TRY(bale_file_create_scratch(&self->numbers, context, NULL, error));
    BALE_TRY(end_string(self, error));
    BALE_TRY(collect(&(int64_t){0}, &self->base, (const uint8_t *)fill,
                     bale_max((int64_t)strlen(fill), json_object_get_string_len(given)), error));
    return open_source(self, error);
}

static bale_array *flat(bale_builder *in, bale_file *file, const bale_dtype *dtype,
                        const bale_extents *shape) {
    return BALE_MAKE(in, bale_flat_new(&in->next, file, dtype, shape,
                                       &(bale_flat_options){.scratch = true}, in->error));
}

static bale_array *finish_tape(bale_builder *in, tape *self, const bale_dtype *dtype) {
    (void)BALE_STEP(in, flush(self, in->error));
    return flat(in, self->file, dtype, &(bale_extents){1, {self->size / dtype->size}});
}

static bale_array *build_text(bale_builder *in, collection *self) {
    if (!bale_build_note(in, start(self, in->context, in->error)))
        return bale_build_nothing(in);
    bale_array *numbers = flat(in, self->numbers, BALE_INT64, &self->source->shape);
    if (bale_array_size(numbers))
        (void)BALE_STEP(in, read_all(self, numbers, in));
    close_source(self);
    bale_array *bytes = finish_tape(in, &self->bytes, BALE_UINT8),
               *rows = bale_build_ragged(in, bytes, finish_tape(in, &self->offsets, BALE_INT64),
                                         self->longest);
    const bale_index item = {BALE_INDEX_ARRAY, .array = bale_build_ravel(in, numbers)};
    if (bale_build_ok(in))
        rows = bale_ragged_select(in, (bale_composite *)rows, &(bale_key){&item, 1});
    return bale_build_text(in, rows, &numbers->shape);
}

bale_status bale_zarr_read_text(bale_array **text, const bale_zarr_site *site, bale_zarr_node node,
                                bale_error *error) {
    collection self = {{collect, BALE_ZARR_FIRST_WIDTH}, .site = site, node};
    self.node.collector = &self.base;
    bale_builder in = {site->store->context, .error = error};
    const bale_status status = bale_build_finish(text, &in, build_text(&in, &self));
    close_source(&self);
    bale_file_release(self.bytes.file);
    bale_file_release(self.offsets.file);
    bale_file_release(self.numbers);
    bale_free(self.bytes.buffer);
    bale_free(self.offsets.buffer);
    return status;
}
