#include "format/b2nd/b2nd.h"

#include "base/memory.h"

static void destroy(bale_array *array) {
    bale_b2nd *self = (bale_b2nd *)array;
    bale_free(self->frame.offsets);
    bale_file_release(self->file);
}

static void describe(bale_info *info, bale_array *array) {
    const bale_b2nd *self = (bale_b2nd *)array;
    bale_chunked_describe(info, &self->chunked);
    info->flags |= self->frame.sealed ? BALE_CHECKSUMS : 0;
    info->stored_bytes = self->frame.size;
    info->storage.path = self->file->path;
}

static void traits(bale_traits *out, const bale_array *array) {
    const bale_b2nd *self = (const bale_b2nd *)array;
    bale_chunked_traits(out, array);
    out->scratch += bale_b2nd_reader_scratch(&self->frame);
    if (self->frame.whole_chunks)
        memcpy(out->unit, self->frame.layout.chunk, sizeof out->unit);
}

static bale_status verify(const bale_array *array, bale_error *error) {
    return bale_file_check_unchanged(((const bale_b2nd *)array)->file, error);
}

static const bale_kind b2nd_kind = {.name = "b2nd",
                                    .destroy = destroy,
                                    .describe = describe,
                                    .traits = traits,
                                    .open = bale_b2nd_reader_open,
                                    .verify = verify};

static bool is_all_zeros(const bale_frame *frame) {
    for (int64_t chunk = 0; chunk < (frame->offsets ? frame->layout.chunk_count : 1); chunk++)
        if (bale_frame_offset(frame, chunk) != BALE_FRAME_SPECIAL(BALE_BLOSC_ZEROS))
            return false;
    return true;
}

bale_status bale_b2nd_new(bale_array **array, bale_file *file, bale_frame *frame,
                          bale_error *error) {
    bale_b2nd *self = bale_chunked_new(file->context, &b2nd_kind, sizeof *self, frame->dtype,
                                       &frame->shape, &frame->layout, &frame->encoding, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->chunked.swapped = frame->swapped;
    self->chunked.array.uniform = is_all_zeros(frame);
    self->file = bale_file_retain(file);
    self->frame = *frame;
    frame->offsets = NULL;
    *array = &self->chunked.array;
    return BALE_OK;
}

bale_status bale_b2nd_open(bale_array **array, bale_file *file, bale_error *error) {
    bale_frame frame;
    bale_status status = bale_frame_read(&frame, file, error);
    if (status == BALE_OK)
        status = bale_b2nd_new(array, file, &frame, error);
    bale_free(frame.offsets);
    return status;
}
