/* A predictor replaces each sample by its difference from the one to its left, which is small in a
 * smooth image. That for floats first sorts the bytes of a row by their weight, the highest first,
 * and takes the differences of those (Adobe's TIFF Technical Note 3). */
#include "format/tiff/writer.h"

#include "base/memory.h"

#define DIFFERENCES(type)                                                                          \
    static void differences_##type(type to[restrict], const type from[restrict], int64_t count,    \
                                   int64_t stride) {                                               \
        memcpy(to, from, (size_t)stride * sizeof *to);                                             \
        for (int64_t i = stride; i < count; i++)                                                   \
            to[i] = (type)(from[i] - from[i - stride]);                                            \
    }
DIFFERENCES(uint8_t)
DIFFERENCES(uint16_t)
DIFFERENCES(uint32_t)

BALE_INLINE void sort_bytes(uint8_t *restrict to, const uint8_t *restrict from, int64_t count,
                            int size) {
    for (int weight = 0; weight < size; weight++)
        for (int64_t i = 0; i < count; i++)
            to[(size - 1 - weight) * count + i] = from[i * size + weight];
}

static const uint8_t *predict(const bale_tiff_writer *writer, uint8_t *plain, uint8_t *room,
                              int64_t count, int64_t bytes) {
    const int size = writer->values->dtype->size;
    const bool floats = writer->predictor == PREDICTOR_FLOATINGPOINT;
    for (int64_t at = 0; at < bytes; at += count * size) {
        void *row = plain + at, *other = room + at;
        if (floats && size == 4)
            sort_bytes(other, row, count, 4);
        else if (floats)
            sort_bytes(other, row, count, 8);
        if (floats)
            differences_uint8_t(row, other, count * size, writer->stride);
        else if (size == 1)
            differences_uint8_t(other, row, count, writer->stride);
        else if (size == 2)
            differences_uint16_t(other, row, count, writer->stride);
        else
            differences_uint32_t(other, row, count, writer->stride);
    }
    return floats ? plain : room;
}

static bale_status filter(const uint8_t **filtered, bale_chunk_stream *stream, const int64_t *index,
                          uint8_t *plain, uint8_t *room, int64_t size, bale_error *error) {
    const bale_tiff_pieces *self = (bale_tiff_pieces *)stream;
    const bale_tiff_writer *writer = self->writer;
    const int64_t row = stream->storage.chunks.length[writer->row_axis + 1] * writer->stride;
    if (self->half)
        BALE_TRY(bale_tiff_halve(self, index, plain, room, error));
    *filtered = writer->predictor ? predict(writer, plain, room, row, size) : plain;
    return BALE_OK;
}

static bale_status put(bale_chunk_stream *stream, const int64_t *index, const void *data,
                       int64_t size, bale_error *error) {
    const bale_tiff_pieces *self = (bale_tiff_pieces *)stream;
    bale_tiff_writer *writer = self->writer;
    const int64_t number = bale_flat_index(self->grid.ndim, index, self->grid.length);
    self->offsets[number] = writer->spooled;
    self->sizes[number] = size;
    writer->spooled += size;
    return bale_file_write(writer->spool, data, size, self->offsets[number], error);
}

void bale_tiff_fill_pieces(bale_tiff_pieces *self, bale_tiff_writer *writer, bale_array *values,
                           const bale_extents *piece) {
    bale_builder *in = writer->in;
    if (!bale_build_ok(in))
        return;
    self->stream = (bale_chunk_stream){writer->storage, writer->saving->items->source.attributes,
                                       &writer->padding, writer->is_map ? filter : NULL, put};
    self->stream.storage.chunks = *piece;
    self->writer = writer;
    self->shape = self->grid = values->shape;
    for (int axis = 0; axis < piece->ndim; axis++)
        self->grid.length[axis] = bale_ceil_div(values->shape.length[axis], piece->length[axis]);
    if ((self->count = bale_volume(piece->ndim, self->grid.length)) > BALE_MAX_CHUNKS)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "it would have more than the limit of 2^27 tiles");
    self->offsets = bale_build_memory(in, self->count, sizeof *self->offsets);
    self->sizes = bale_build_memory(in, self->count, sizeof *self->sizes);
    if (!writer->spool && bale_build_ok(in))
        bale_build_note(in, bale_file_create_scratch(&writer->spool, in->context,
                                                     writer->saving->storage.path, in->error));
    bale_saving_fill_chunks(writer->saving, &self->stream, values, NULL);
}

enum { FRAME = 4 };

const int64_t *bale_tiff_place_pieces(const bale_tiff_pieces *self, int64_t *offset, bool framed) {
    const int64_t frame = framed ? FRAME : 0;
    int64_t *places = bale_build_memory(self->writer->in, self->count, sizeof *places);
    for (int64_t i = 0; places && i < self->count; i++) {
        places[i] = *offset + frame;
        *offset += self->sizes[i] + 2 * frame;
    }
    return places;
}

void bale_tiff_copy_pieces(const bale_tiff_pieces *self, int64_t offset, bool framed) {
    const bale_tiff_writer *writer = self->writer;
    bale_builder *in = writer->in;
    const int64_t frame = framed ? FRAME : 0;
    uint8_t *bytes = NULL;
    for (int64_t i = 0; i < self->count; i++) {
        const int64_t size = self->sizes[i];
        if (!BALE_STEP(in, bale_context_check_cancel(in->context, in->error)) ||
            !BALE_STEP(in, bale_renew(&bytes, in->context, size + 2 * frame, 0, in->error)) ||
            !BALE_STEP(in, bale_file_read(writer->spool, bytes + frame, size, self->offsets[i],
                                          in->error)))
            break;
        bale_store_le(bytes, (size_t)frame, (uint64_t)size);
        memcpy(bytes + frame + size, bytes + size, (size_t)frame);
        bale_build_note(
            in, bale_file_write(writer->saving->file, bytes, size + 2 * frame, offset, in->error));
        offset += size + 2 * frame;
    }
    bale_free(bytes);
}
