#include "format/bale/page.h"

#define WRITE_SIZE (256 * BALE_KIB)
#define MAX_TOTAL ((INT64_C(1) << 56) - 1)

static const bale_kernels *kernels_of(bale_context *context) {
    bale_settings settings;
    bale_context_settings(&settings, context);
    return bale_kernels_for(settings.isa);
}

uint32_t bale_piece_checksum(bale_context *context, const void *bytes, int64_t size) {
    return kernels_of(context)->checksum(bytes, (size_t)size);
}

bale_pointer bale_pointer_to(bale_context *context, int type, const void *bytes, int64_t size,
                             int64_t offset) {
    const bale_file_page *page = bytes;
    int64_t total = size;
    for (int64_t i = 0; type >= BALE_FIRST_PAGE && i < page->count; i++)
        total = bale_min(total + (int64_t)page->pointers[i].total, MAX_TOTAL);
    return (bale_pointer){offset, (uint32_t)size, bale_piece_checksum(context, bytes, size),
                          (uint64_t)total & MAX_TOTAL, (uint8_t)type};
}

static const char *name_of(int type) {
    static const char *const pages[] = {"table of blocks", "index",     "description",
                                        "description",     "directory", "list of tags"};
    if (type >= BALE_FIRST_PAGE && type <= BALE_PAGE_TAGS)
        return pages[type - BALE_FIRST_PAGE];
    return type == BALE_PIECE_ATTRIBUTES ? "list of attributes" : "block";
}

bale_status bale_malformed(const char *what, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the %s is malformed", what);
}

bale_status bale_pointer_check(bale_pointer pointer, int type, int64_t most, bale_error *error) {
    const bool sound = pointer.type == type && pointer.offset >= BALE_RECORD_SIZE &&
                       pointer.offset < MAX_TOTAL && pointer.size <= most &&
                       pointer.size >= (type >= BALE_FIRST_PAGE ? bale_page_head(0) : 1);
    return sound ? BALE_OK
                 : BALE_FAIL(error, BALE_ERROR_CORRUPT, "the pointer to the %s is malformed",
                             name_of(type));
}

bale_status bale_piece_verify(const bale_kernels *kernels, bale_pointer pointer, const void *bytes,
                              bale_error *error) {
    const bale_file_page *page = bytes;
    if (kernels->checksum(bytes, pointer.size) != pointer.checksum)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the %s fails its checksum",
                         name_of(pointer.type));
    if (pointer.type >= BALE_FIRST_PAGE && (page->count < 0 || page->count > pointer.size ||
                                            bale_page_head(page->count) > pointer.size))
        return bale_malformed(name_of(pointer.type), error);
    return BALE_OK;
}

bale_status bale_piece_load(void *address, bale_file *file, bale_pointer pointer, int type,
                            bale_error *error) {
    void *bytes;
    BALE_TRY(bale_pointer_check(pointer, type, BALE_MAX_PIECE, error));
    if (pointer.size > BALE_MIB) /* no memory is taken for what the file does not have */
        BALE_TRY(bale_file_read(file, &(char){0}, 1, pointer.offset + pointer.size - 1, error));
    BALE_TRY(bale_grow(address, file->context, pointer.size, error));
    memcpy(&bytes, address, sizeof bytes);
    BALE_TRY(bale_file_read(file, bytes, pointer.size, pointer.offset, error));
    return bale_piece_verify(kernels_of(file->context), pointer, bytes, error);
}

bale_page_reader bale_page_fields(const bale_file_page *page, int64_t size) {
    return (bale_page_reader){(const char *)page + bale_page_head(page->count),
                              (const char *)page + size};
}

const void *bale_take_bytes(bale_page_reader *in, int64_t size) {
    if ((in->failed |= size < 0 || size > in->end - in->at))
        return NULL;
    in->at += size;
    return in->at - size;
}

int64_t bale_take_number(bale_page_reader *in) {
    const void *bytes = bale_take_bytes(in, 8);
    return bytes ? (int64_t)bale_load_le(bytes, 8) : 0;
}

const char *bale_take_text(bale_page_reader *in) {
    const char *text =
        bale_take_bytes(in, (int64_t)strnlen(in->at, (size_t)(in->end - in->at)) + 1);
    return text ? text : "";
}

void bale_append_bytes(bale_appender *out, const void *bytes, int64_t size) {
    if (out->status == BALE_OK && size > BALE_MAX_PIECE - (out->used - out->piece))
        out->status = BALE_FAIL(out->error, BALE_ERROR_VALUE,
                                "no piece of a .bale file may exceed the limit of 2 GiB");
    if (!size || out->status != BALE_OK ||
        !bale_append_note(out, bale_grow(&out->bytes, out->file->context,
                                         bale_max(out->used + size, 4096), out->error)))
        return;
    memcpy(out->bytes + out->used, bytes, (size_t)size);
    out->used += size;
}

void bale_append_number(bale_appender *out, int64_t number) {
    bale_append_bytes(out, &number, sizeof number);
}

void bale_append_text(bale_appender *out, const char *text) {
    bale_append_bytes(out, text, (int64_t)strlen(text) + 1);
}

static void flush(bale_appender *out) {
    if (out->status == BALE_OK && out->used)
        out->status = bale_file_write(out->file, out->bytes, out->used, out->offset, out->error);
    out->offset += out->used;
    out->used = out->piece = 0;
}

bale_pointer bale_append_finish(bale_appender *out, int type) {
    if (out->status != BALE_OK)
        return (bale_pointer){0};
    const bale_pointer pointer = bale_pointer_to(out->file->context, type, out->bytes + out->piece,
                                                 out->used - out->piece, out->offset + out->piece);
    out->piece = out->used;
    if (out->used >= WRITE_SIZE)
        flush(out);
    return pointer;
}

void bale_append_copy(bale_appender *out, bale_file *source, int64_t offset, int64_t size) {
    if (out->status == BALE_OK)
        out->status = bale_grow(&out->bytes, source->context, WRITE_SIZE, out->error);
    for (int64_t part; out->status == BALE_OK && size > 0; offset += part, size -= part) {
        part = bale_min(size, WRITE_SIZE - out->used);
        out->status = bale_file_read(source, out->bytes + out->used, part, offset, out->error);
        out->piece = out->used += part;
        if (out->used == WRITE_SIZE)
            flush(out);
    }
}

bale_status bale_appender_close(bale_appender *out) {
    flush(out);
    bale_free(out->bytes);
    out->bytes = NULL;
    return out->status;
}
