#include "base/memory.h"
#include "codec/blosc.h"
#include "format/b2nd/geometry.h"

enum {
    FORMAT_FLAGS = 0x12, /* version 2, with 64-bit offsets */
    SPLIT_AUTO = 2,
    GEOMETRY_AT = AT_METALAYERS + 20,
    MAX_TRAILER = 17 + BALE_MAX_DIMS * GEOMETRY_AXIS_SIZE + TRAILER_TAIL
};

int64_t bale_frame_header_size(const bale_frame *frame) {
    uint8_t geometry[GEOMETRY_MAX_SIZE];
    return GEOMETRY_AT + 5 + bale_geometry_write(geometry, frame);
}

static void put_settings(uint8_t **out, const bale_frame *frame) {
    const bale_blosc_header chunk = bale_blosc_header_for(&frame->encoding, frame->dtype->size);
    const int codec = bale_blosc_is_pack(&chunk) ? BALE_BLOSC_USER_FORMAT : chunk.codec;
    const uint8_t flags[] = {MARK_TEXT + 4, FORMAT_FLAGS, 0,
                             (uint8_t)(codec | frame->encoding.level << 4), SPLIT_AUTO};
    bale_put_bytes(out, flags, sizeof flags);
    bale_put_number(out, MARK_INT64, 8, frame->layout.chunk_count * bale_frame_chunk_size(frame));
    bale_put_number(out, MARK_INT64, 8, frame->data_size);
    bale_put_number(out, MARK_INT32, 4, frame->dtype->size);
    bale_put_number(out, MARK_INT32, 4, bale_frame_block_size(frame));
    bale_put_number(out, MARK_INT32, 4, bale_frame_chunk_size(frame));
    bale_put_number(out, MARK_INT16, 2, 1); /* threads to compress and to decompress with */
    bale_put_number(out, MARK_INT16, 2, 1);
    bale_put_byte(out, MARK_FALSE); /* no attributes */
    bale_put_number(out, MARK_EXTENSION16, 1, BALE_BLOSC_FILTERS);
    bale_put_bytes(out, (const uint8_t *)&chunk + offsetof(bale_blosc_header, filters), 16);
}

static void make_header(uint8_t *out, const bale_frame *frame) {
    bale_put_bytes(&out, BALE_FRAME_MAGIC, sizeof BALE_FRAME_MAGIC);
    bale_put_number(&out, MARK_INT32, 4, frame->header_size);
    bale_put_number(&out, MARK_UINT64, 8, frame->size);
    put_settings(&out, frame);

    /* python-blosc2 can hang on a codec that it lacks, so it must not take pack for an array. */
    const char *name = frame->encoding.codec == BALE_CODEC_PACK ? "bale" : "b2nd";
    bale_put_byte(&out, MARK_ARRAY + 3);
    bale_put_number(&out, MARK_UINT16, 2, GEOMETRY_AT - 3 - AT_METALAYERS);
    bale_put_number(&out, MARK_MAP16, 2, 1);
    bale_put_byte(&out, MARK_TEXT + 4);
    bale_put_bytes(&out, name, 4);
    bale_put_number(&out, MARK_INT32, 4, GEOMETRY_AT);
    bale_put_number(&out, MARK_ARRAY16, 2, 1);
    bale_put_number(&out, MARK_BINARY32, 4, frame->header_size - GEOMETRY_AT - 5);
    bale_geometry_write(out, frame);
}

/* All but the checksums. Returns the size. */
static int64_t make_trailer(uint8_t *start, const bale_frame *frame) {
    uint8_t *out = start;
    bale_put_bytes(&out, (uint8_t[]){MARK_ARRAY + 4, 1, MARK_ARRAY + 3}, 3);
    bale_put_number(&out, MARK_UINT16, 2, 6);
    bale_put_number(&out, MARK_MAP16, 2, 0);
    /* A value that no name points to: the shape, as the fingerprint covers it. */
    bale_put_number(&out, MARK_ARRAY16, 2, 1);
    bale_put_number(&out, MARK_BINARY32, 4, (int64_t)frame->shape.ndim * GEOMETRY_AXIS_SIZE);
    for (int axis = 0; axis < frame->shape.ndim; axis++)
        bale_put_number(&out, MARK_INT64, 8, frame->shape.length[axis]);
    const int64_t size = out - start + TRAILER_TAIL;
    bale_put_number(&out, MARK_UINT32, 4, size);
    bale_put_number(&out, MARK_EXTENSION16, 1, FINGERPRINT_TYPE);
    bale_put_bytes(&out, FINGERPRINT_MAGIC, 4);
    return size;
}

static bale_status make_index(int64_t *size, uint8_t *out, const bale_frame *frame,
                              bale_error *error) {
    const int32_t raw_size = (int32_t)(frame->layout.chunk_count * 8);
    *size = 0;
    if (raw_size && frame->offsets)
        return bale_blosc_encode_table(size, out, frame->offsets, raw_size, 8, error);
    if (raw_size) {
        bale_blosc_header header = bale_blosc_header_for(&(bale_encoding){BALE_CODEC_NONE, 0}, 8);
        header.more_flags = BALE_BLOSC_REPEATED << 4;
        header.raw_size = raw_size;
        header.block_size = (int32_t)bale_min(raw_size, 16 * BALE_KIB);
        *size = header.stored_size = BALE_BLOSC_HEADER + 8;
        bale_put_bytes(&out, &header, sizeof header);
        bale_put_bytes(&out, &frame->every_offset, 8);
    }
    return BALE_OK;
}

bale_status bale_frame_write(bale_frame *frame, bale_file *file, bale_error *error) {
    uint8_t header[BALE_FRAME_MAX_HEADER], *end;
    const int64_t entries = frame->offsets ? frame->layout.chunk_count : 1;
    BALE_TRY(
        BALE_NEW_BYTES(end, file->context, BALE_BLOSC_HEADER + 8 * entries + MAX_TRAILER, error));
    int64_t index_size;
    bale_status status = make_index(&index_size, end, frame, error);
    if (status == BALE_OK) {
        uint8_t *trailer = end + index_size;
        const int64_t trailer_size = make_trailer(trailer, frame);
        const int64_t end_at = frame->header_size + frame->data_size;
        frame->size = end_at + index_size + trailer_size;
        frame->sealed = true;
        make_header(header, frame);
        const uint32_t sums[] = {bale_frame_checksum(header, frame->header_size),
                                 bale_frame_checksum(end, index_size),
                                 bale_frame_checksum(trailer, trailer_size - FINGERPRINT_SIZE)};
        memcpy(trailer + trailer_size - sizeof sums, sums, sizeof sums);
        status = bale_file_write(file, end, index_size + trailer_size, end_at, error);
    }
    if (status == BALE_OK)
        status = bale_file_write(file, header, frame->header_size, 0, error);
    bale_free(end);
    return status;
}
