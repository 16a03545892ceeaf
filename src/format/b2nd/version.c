#include "format/b2nd/version.h"

#include "array/lineage.h"
#include "base/memory.h"
#include "format/b2nd/fields.h"
#include "format/b2nd/folder.h"

static void destroy(bale_array *array) {
    bale_b2nd *self = (bale_b2nd *)array;
    bale_chunked_forget(&self->chunked);
    bale_frame_free(&self->frame);
    bale_file_release(self->file);
    bale_free(self->folder);
}

static void describe(bale_info *info, bale_array *array) {
    const bale_b2nd *self = (bale_b2nd *)array;
    const bale_frame *frame = &self->frame;
    bale_chunked_describe(info, &self->chunked);
    info->own_blocks = true;
    info->flags |= (frame->sealed ? BALE_CHECKSUMS : 0) | (frame->untyped ? BALE_UNTYPED : 0);
    info->stored_bytes = frame->is_part ? bale_frame_part_size(frame)
                                        : frame->size + (frame->in_folder ? frame->live_size : 0);
    info->storage.path = bale_b2nd_path(self);
    info->storage.folder = frame->in_folder;
}

static void traits(bale_traits *out, const bale_array *array) {
    bale_chunked_traits(out, array);
    out->remote = ((const bale_b2nd *)array)->file->remote;
    out->scratch += bale_b2nd_reader_scratch(&((const bale_b2nd *)array)->frame);
}

/* The file has changed. That is harmless if bale did it, since bale only appends. */
static bale_status verify_only_appended(const bale_b2nd *self, bale_file_state now,
                                        bale_error *error) {
    const bale_frame *frame = &self->frame;
    uint8_t print[FINGERPRINT_SIZE];
    bale_frame latest;
    bale_status status = frame->is_part
                             ? bale_frame_read_part(&latest, NULL, self->file, frame->size, error)
                             : bale_frame_read(&latest, NULL, self->file, frame->dtype, error);
    if (status == BALE_OK)
        status =
            bale_file_read(self->file, print, sizeof print, frame->size - FINGERPRINT_SIZE, error);
    /* Until its first commit to another program's file, a transaction shows only as a tail. */
    const bool harmless =
        status == BALE_OK && memcmp(print, frame->fingerprint, sizeof print) == 0 &&
        (latest.sealed ? latest.origin == frame->origin
                       : !frame->sealed && latest.size == frame->size && now.size > frame->size);
    bale_frame_free(&latest);
    if (harmless || status == BALE_ERROR_IO || status == BALE_ERROR_MEMORY)
        return status;
    return bale_file_was_changed(self->file->path, error);
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const bale_b2nd *self = (const bale_b2nd *)array;
    bale_file_state now;
    if (self->frame.size == 0)
        return BALE_OK;
    BALE_TRY(bale_file_inspect(&now, self->file, error));
    /* An index in a folder is never appended to, and it keeps a name while it is pinned. */
    if (self->folder && now.names == 0)
        return BALE_FAIL(error, BALE_ERROR_IO, "read %s: it was removed while it was in use",
                         self->folder);
    if (now.size == self->frame.seen.size && now.stamp == self->frame.seen.stamp)
        return BALE_OK;
    return self->folder && !self->frame.sealed ? bale_file_was_changed(self->folder, error)
                                               : verify_only_appended(self, now, error);
}

/* bale's own commit has checksums of all of it, so a copy of the file has the same name. Another
 * program's has only the file's stamp and identity. */
static uint64_t name_commit(const bale_array *array, uint64_t name) {
    const bale_frame *frame = &((const bale_b2nd *)array)->frame;
    const uint64_t facts[] = {(uint64_t)frame->size, frame->sealed ? 0 : frame->origin,
                              frame->sealed ? 0 : (uint32_t)frame->seen.identity};
    name = bale_name_mix(name, frame->fingerprint, sizeof frame->fingerprint);
    return bale_name_mix(name, facts, sizeof facts);
}

static void suspend(bale_array *array) { bale_file_suspend(((bale_b2nd *)array)->file); }

const bale_kind bale_b2nd_kind = {.name = "b2nd",
                                  .destroy = destroy,
                                  .describe = describe,
                                  .suspend = suspend,
                                  .traits = traits,
                                  .open = bale_b2nd_reader_open,
                                  .verify = verify,
                                  .commit = name_commit,
                                  .edit = bale_b2nd_edit};

static bool is_all_zeros(const bale_frame *frame) {
    for (int64_t chunk = 0; chunk < (frame->offsets ? frame->layout.chunk_count : 1); chunk++)
        if (bale_frame_offset(frame, chunk) != BALE_FRAME_ZEROS)
            return false;
    return true;
}

bale_status bale_b2nd_new(bale_array **version, bale_file *file, const char *folder,
                          bale_frame *frame, bale_error *error) {
    bale_b2nd *self = bale_chunked_new(file->context, &bale_b2nd_kind, sizeof *self, frame->dtype,
                                       &frame->shape, &frame->layout, &frame->encoding, error);
    if (!self) {
        bale_frame_free(frame);
        return BALE_ERROR_MEMORY;
    }
    self->chunked.swapped = frame->swapped;
    self->chunked.array.uniform = is_all_zeros(frame);
    self->file = bale_file_retain(file);
    self->frame = *frame;
    *frame = (bale_frame){0};
    bale_status status =
        folder ? bale_copy_text(&self->folder, file->context, folder, error) : BALE_OK;
    if (status == BALE_OK)
        *version = &self->chunked.array;
    else
        bale_release(&self->chunked.array);
    return status;
}

bale_status bale_b2nd_chunk_size(int64_t *size, const bale_b2nd *version, int64_t offset,
                                 bale_error *error) {
    const bale_frame *frame = &version->frame;
    bale_blosc_header header = {0};
    *size = 0;
    if (offset >= 0 && version->folder)
        return bale_folder_chunk_size(size, version->file->context, version->folder, offset, error);
    if (offset < 0 || offset > frame->data_size - BALE_BLOSC_HEADER)
        return BALE_OK;
    BALE_TRY(
        bale_file_read(version->file, &header, sizeof header, frame->header_size + offset, error));
    *size = bale_clamp(header.stored_size, BALE_BLOSC_HEADER, frame->data_size - offset);
    return BALE_OK;
}
