#include "format/b2nd/bundle.h"

#include "base/memory.h"
#include "format/b2nd/fields.h"

enum { VERSION = 1 };

void bale_bundle_release(bale_bundle *bundle) {
    bale_attributes_release(bundle->attributes);
    for (int i = 0; i < BALE_MAX_PARTS; i++)
        bale_release(bundle->parts[i]);
}

bale_status bale_bundle_start(bale_file *file, bale_error *error) {
    static const bale_bundle_root blank;
    return bale_file_write(file, &blank, sizeof blank, 0, error);
}

bale_status bale_bundle_new_part(bale_array **part, bale_file *file, const bale_chunked *model,
                                 bale_error *error) {
    bale_frame frame = {.dtype = model->array.dtype,
                        .shape = model->array.shape,
                        .layout = model->layout,
                        .encoding = model->encoding,
                        .is_part = true};
    bale_status status = bale_frame_start(&frame, file->context, error);
    if (status == BALE_OK)
        status = bale_b2nd_new(part, file, NULL, &frame, error);
    bale_frame_free(&frame);
    return status;
}

bale_file *bale_bundle_file_of(const bale_array *part) {
    const bale_b2nd *version = (const bale_b2nd *)part;
    return part->kind == &bale_b2nd_kind && version->frame.is_part ? version->file : NULL;
}

static uint32_t checksum_of(const bale_bundle_root *root) {
    return bale_frame_checksum(root, offsetof(bale_bundle_root, checksum));
}

static bale_status damaged(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its header is damaged");
}

/* A root that is read during a commit can be torn, and is then another on a second look. */
bale_status bale_bundle_read_root(bale_bundle_root *root, bale_file *file, bale_error *error) {
    BALE_TRY(bale_file_read(file, root, sizeof *root, 0, error));
    while (root->checksum != checksum_of(root)) {
        const bale_bundle_root before = *root;
        BALE_TRY(bale_file_read(file, root, sizeof *root, 0, error));
        if (memcmp(&before, root, sizeof *root) == 0)
            return damaged(error);
    }
    if (root->version != VERSION)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "a newer bale wrote it, in version %d of its format", root->version);
    const bool valid = root->ndim <= BALE_MAX_DIMS && root->part_count >= 1 &&
                       root->part_count <= BALE_MAX_PARTS && !root->kind[sizeof root->kind - 1] &&
                       !root->dtype[sizeof root->dtype - 1];
    return valid ? BALE_OK : damaged(error);
}

bale_status bale_bundle_read_parts(bale_bundle *bundle, bale_file *file, bale_error *error) {
    bale_file_state state;
    BALE_TRY(bale_file_inspect(&state, file, error));
    if (state.size < bundle->root.size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is cut short: %lld bytes of %lld are left",
                         (long long)state.size, (long long)bundle->root.size);
    for (int i = 0; i < bundle->root.part_count; i++) {
        const int64_t at = bundle->root.headers[i];
        if (at < BALE_SECTOR || at >= bundle->root.size)
            return damaged(error);
        bale_frame frame;
        bale_status status =
            bale_frame_read_part(&frame, i ? NULL : &bundle->attributes, file, at, error);
        if (status == BALE_OK && (!frame.sealed || frame.in_folder || frame.why_read_only))
            status = damaged(error);
        if (status == BALE_OK)
            status = bale_b2nd_new(&bundle->parts[i], file, NULL, &frame, error);
        bale_frame_free(&frame);
        BALE_TRY(BALE_EXPLAIN(status, error, "part %d", i));
    }
    return BALE_OK;
}

/* Writes at `*end`, and moves that on. */
static bale_status write_part(int64_t *end, bale_frame *frame, const bale_b2nd *part,
                              const bale_attributes *attributes, bale_file *file,
                              bale_error *error) {
    BALE_TRY(bale_frame_copy(frame, &part->frame, true, file->context, error));
    frame->data_size = *end - frame->header_size;
    if (part->file != file)
        BALE_TRY(bale_b2nd_copy_chunks(frame, file, part, error));
    BALE_TRY(bale_frame_write_end(frame, attributes, file, error));
    *end = frame->size + frame->header_size;
    return bale_file_write(file, frame->header, frame->header_size, frame->size, error);
}

bale_status bale_bundle_write_parts(bale_bundle_root *root, const bale_bundle *pending,
                                    bale_file *file, bale_error *error) {
    bale_file_state state;
    BALE_TRY(bale_file_inspect(&state, file, error));
    *root = pending->root;
    memcpy(root->magic, BALE_BUNDLE_MAGIC, sizeof root->magic);
    root->version = VERSION;
    root->size = state.size;
    for (int i = 0; i < root->part_count; i++) {
        bale_frame frame = {0};
        const bale_status status =
            write_part(&root->size, &frame, (const bale_b2nd *)pending->parts[i],
                       i ? NULL : pending->attributes, file, error);
        root->headers[i] = frame.size;
        bale_frame_free(&frame);
        BALE_TRY(status);
    }
    root->checksum = checksum_of(root);
    return BALE_OK;
}

int64_t bale_bundle_live_size(bale_array *const *parts, int count) {
    int64_t size = BALE_SECTOR;
    for (int i = 0; i < count; i++)
        size += bale_frame_part_size(&((const bale_b2nd *)parts[i])->frame);
    return size;
}
