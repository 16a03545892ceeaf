#include "base/memory.h"
#include "codec/blosc.h"
#include "format/b2nd/trailer.h"

enum {
    FORMAT_FLAGS = 0x12, /* version 2, with 64-bit offsets */
    TRUNCATE_FILTER = 4,
    GEOMETRY_AT = AT_METALAYERS + 25
};

void bale_frame_drop_extents(bale_frame *frame) {
    for (int64_t chunk = 0; frame->extents && chunk < frame->layout.chunk_count; chunk++)
        bale_extent_release(frame->extents[chunk]);
    bale_free(frame->extents);
    frame->extents = NULL;
}

void bale_frame_free(bale_frame *frame) {
    bale_frame_drop_extents(frame);
    bale_free(frame->offsets);
    bale_free(frame->header);
    frame->offsets = NULL;
    frame->header = NULL;
}

bale_status bale_frame_copy(bale_frame *copy, const bale_frame *frame, bool with_index,
                            bale_context *context, bale_error *error) {
    *copy = *frame;
    copy->offsets = NULL;
    copy->extents = NULL;
    BALE_TRY(BALE_NEW_BYTES(copy->header, context, frame->header_size, error));
    memcpy(copy->header, frame->header, (size_t)frame->header_size);
    if (with_index && frame->offsets) {
        BALE_TRY(BALE_NEW_BYTES(copy->offsets, context, 8 * frame->layout.chunk_count, error));
        memcpy(copy->offsets, frame->offsets, 8 * (size_t)frame->layout.chunk_count);
    }
    return BALE_OK;
}

bale_status bale_frame_start(bale_frame *frame, bale_context *context, bale_error *error) {
    frame->every_offset = BALE_FRAME_ZEROS;
    BALE_TRY(BALE_NEW(frame->header, context, BALE_SECTOR + (int64_t)strlen(frame->dtype->spelling),
                      error));
    const int32_t geometry_size = bale_geometry_write(frame->header + GEOMETRY_AT, frame);
    frame->geometry_at = GEOMETRY_AT;
    frame->header_size = GEOMETRY_AT + geometry_size;

    /* python-blosc2 can hang on a codec that it lacks, so it must not take those for an array; nor
     * what NumPy has no dtype for. */
    const bale_codec codec = frame->encoding.codec;
    const bool own =
        codec == BALE_CODEC_PACK || codec == BALE_CODEC_SNAPPY || !bale_numpy_has(frame->dtype);
    uint8_t *out = frame->header + AT_METALAYERS;
    bale_put_byte(&out, MARK_ARRAY + 3);
    bale_put_number(&out, MARK_UINT16, 2, GEOMETRY_AT - 8 - AT_METALAYERS);
    bale_put_number(&out, MARK_MAP16, 2, 1);
    bale_put_byte(&out, MARK_TEXT + 4);
    bale_put_bytes(&out, own ? "bale" : "b2nd", 4);
    bale_put_number(&out, MARK_INT32, 4, GEOMETRY_AT - 5);
    bale_put_number(&out, MARK_ARRAY16, 2, 1);
    bale_put_number(&out, MARK_BINARY32, 4, geometry_size);
    return BALE_OK;
}

/* All of the header that a commit can change. Other metalayers stay as they are. */
static void update_header(const bale_frame *frame, bool has_attributes) {
    const bale_encoding *encoding = &frame->encoding;
    bale_blosc_header chunk = bale_blosc_header_for(encoding, frame->dtype->size);
    chunk.filters[0] = encoding->keep_bits ? TRUNCATE_FILTER : 0;
    chunk.filter_meta[0] = (uint8_t)encoding->keep_bits;
    chunk.variable_blocks = encoding->dictionary; /* in a frame, this byte has that flag */
    const int codec = (int)bale_min(chunk.codec, BALE_BLOSC_USER_FORMAT);

    uint8_t *out = frame->header;
    bale_put_bytes(&out, BALE_FRAME_MAGIC, sizeof BALE_FRAME_MAGIC);
    bale_put_number(&out, MARK_INT32, 4, frame->header_size);
    bale_put_number(&out, MARK_UINT64, 8, frame->size);
    bale_put_bytes(&out,
                   (uint8_t[]){MARK_TEXT + 4, FORMAT_FLAGS, frame->in_folder,
                               (uint8_t)(codec | encoding->level << 4), !encoding->split},
                   5);
    bale_put_number(&out, MARK_INT64, 8, frame->layout.chunk_count * bale_frame_chunk_size(frame));
    bale_put_number(&out, MARK_INT64, 8, frame->data_size);
    bale_put_number(&out, MARK_INT32, 4, frame->dtype->size);
    bale_put_number(&out, MARK_INT32, 4, bale_frame_block_size(frame));
    bale_put_number(&out, MARK_INT32, 4, bale_frame_chunk_size(frame));
    bale_put_bytes(&out, OWN_THREADS, sizeof OWN_THREADS - 1);
    bale_put_byte(&out, MARK_FALSE + has_attributes);
    bale_put_number(&out, MARK_EXTENSION16, 1, BALE_BLOSC_FILTERS);
    bale_put_bytes(&out, (const uint8_t *)&chunk + offsetof(bale_blosc_header, filters), 16);
    out = frame->header + frame->geometry_at + GEOMETRY_SHAPE_AT - 1;
    bale_geometry_put_extents(&out, frame);
}

static bale_status make_index(int64_t *size, uint8_t *out, const bale_frame *frame,
                              bale_error *error) {
    const int32_t raw_size = (int32_t)(frame->layout.chunk_count * 8);
    *size = 0;
    if (raw_size && frame->offsets)
        return bale_blosc_encode_table(size, out, frame->offsets, raw_size, 8, error);
    if (raw_size) {
        bale_blosc_header header = bale_blosc_header_for(&(bale_encoding){BALE_CODEC_NONE}, 8);
        header.more_flags = BALE_BLOSC_REPEATED << 4;
        header.raw_size = raw_size;
        header.block_size = (int32_t)bale_min(raw_size, 16 * BALE_KIB);
        *size = header.stored_size = BALE_BLOSC_HEADER + 8;
        bale_put_bytes(&out, &header, sizeof header);
        bale_put_bytes(&out, &frame->every_offset, 8);
    }
    return BALE_OK;
}

bale_status bale_frame_write_end(bale_frame *frame, const bale_attributes *attributes,
                                 bale_file *file, bale_error *error) {
    uint8_t *end;
    const int64_t entries = frame->offsets ? frame->layout.chunk_count : 1;
    BALE_TRY(BALE_NEW_BYTES(end, file->context,
                            BALE_BLOSC_HEADER + 8 * entries + bale_trailer_bound(attributes),
                            error));
    int64_t index_size;
    bale_status status = make_index(&index_size, end, frame, error);
    if (status == BALE_OK) {
        uint8_t *trailer = end + index_size;
        const int64_t trailer_size = bale_trailer_write(trailer, frame, attributes);
        const int64_t end_at = frame->header_size + (frame->in_folder ? 0 : frame->data_size);
        frame->size = end_at + index_size + trailer_size;
        frame->sealed = true;
        update_header(frame, attributes && attributes->count);
        const uint32_t sums[] = {bale_frame_checksum(frame->header, frame->header_size),
                                 bale_frame_checksum(end, index_size),
                                 bale_frame_checksum(trailer, trailer_size - FINGERPRINT_SIZE)};
        memcpy(trailer + trailer_size - sizeof sums, sums, sizeof sums);
        memcpy(frame->fingerprint, trailer + trailer_size - FINGERPRINT_SIZE, FINGERPRINT_SIZE);
        status = bale_file_write(file, end, index_size + trailer_size, end_at, error);
    }
    bale_free(end);
    return status;
}

bale_status bale_frame_write(bale_frame *frame, const bale_attributes *attributes, bale_file *file,
                             bale_error *error) {
    BALE_TRY(bale_frame_write_end(frame, attributes, file, error));
    return bale_file_write(file, frame->header, frame->header_size, 0, error);
}
