#include "base/memory.h"
#include "codec/blosc.h"
#include "format/b2nd/geometry.h"

enum { NEWEST_FORMAT = 3, FIRST_READ = 4096, MIN_TRAILER = 12 + TRAILER_TAIL };

/* The parts of a frame, as they are in the file. */
typedef struct parts {
    bale_file *file;
    uint8_t *header, *index, *trailer;
    int64_t index_size, trailer_size;
    int64_t raw_size, item_size;
} parts;

static bale_status damaged(const char *part, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its %s is damaged", part);
}

static bale_status read_part(uint8_t **part, bale_file *file, int64_t size, int64_t offset,
                             bale_error *error) {
    bale_free(*part);
    BALE_TRY(BALE_NEW_BYTES(*part, file->context, size, error));
    return bale_file_read(file, *part, size, offset, error);
}

static bale_status read_header(bale_frame *frame, parts *in, bale_error *error) {
    const int64_t file_size = in->file->state.size, known = bale_min(file_size, FIRST_READ);
    BALE_TRY(read_part(&in->header, in->file, known, 0, error));
    bale_fields fields = {in->header, AT_HEADER_SIZE, known, false};
    frame->header_size = bale_take_number(&fields, MARK_INT32, 4);
    frame->size = bale_take_number(&fields, MARK_UINT64, 8);
    if (known < AT_METALAYERS || (!fields.bad && frame->size > file_size))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is cut short: %lld bytes of %lld are left",
                         (long long)file_size, (long long)bale_max(frame->size, AT_METALAYERS));
    fields.at = AT_RAW_SIZE;
    in->raw_size = bale_take_number(&fields, MARK_INT64, 8);
    frame->data_size = bale_take_number(&fields, MARK_INT64, 8);
    in->item_size = bale_take_number(&fields, MARK_INT32, 4);
    if (fields.bad || frame->header_size < AT_METALAYERS ||
        frame->data_size > frame->size - frame->header_size - MIN_TRAILER)
        return damaged("header", error);
    const int version = in->header[AT_FLAGS] & 0x0F;
    if (version > NEWEST_FORMAT)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs version %d of the frame format; this bale reads up to %d",
                         version, NEWEST_FORMAT);
    if (in->header[AT_FLAGS + 1])
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it is the index of a directory frame");
    if (frame->header_size > known)
        return read_part(&in->header, in->file, frame->header_size, 0, error);
    return BALE_OK;
}

static bale_status read_end(const bale_frame *frame, parts *in, bale_error *error) {
    BALE_TRY(read_part(&in->trailer, in->file, TRAILER_TAIL, frame->size - TRAILER_TAIL, error));
    bale_fields tail = {in->trailer, 0, TRAILER_TAIL, false};
    in->trailer_size = bale_take_number(&tail, MARK_UINT32, 4);
    bale_take_number(&tail, MARK_EXTENSION16, 1);
    const int64_t index_at = frame->header_size + frame->data_size;
    in->index_size = frame->size - in->trailer_size - index_at;
    if (tail.bad || in->trailer_size < MIN_TRAILER || in->index_size < 0 ||
        in->index_size > INT32_MAX)
        return damaged("trailer", error);
    BALE_TRY(read_part(&in->index, in->file, in->index_size, index_at, error));
    return read_part(&in->trailer, in->file, in->trailer_size, frame->size - in->trailer_size,
                     error);
}

/* The content of the named metalayer; `data` is null if there is none. */
static bale_fields find_metalayer(const bale_frame *frame, const parts *in, const char *name) {
    bale_fields map = {in->header, AT_METALAYERS + 4, frame->header_size, false};
    for (int64_t left = bale_take_number(&map, MARK_MAP16, 2); left > 0 && !map.bad; left--) {
        const int length = bale_take_byte(&map) - MARK_TEXT;
        const uint8_t *key = bale_take_bytes(&map, length);
        bale_fields value = map;
        value.at = bale_take_number(&map, MARK_INT32, 4);
        if (key && (size_t)length == strlen(name) && memcmp(key, name, (size_t)length) == 0) {
            const int64_t size = bale_take_number(&value, MARK_BINARY32, 4);
            const uint8_t *data = bale_take_bytes(&value, size);
            return (bale_fields){data, 0, data ? size : 0, false};
        }
    }
    return (bale_fields){0};
}

/* C-Blosc2 clears the fingerprint whenever it writes, except when it only shrinks the shape within
 * the same chunks. So the trailer has a copy of the shape, which stands in for a smaller one. */
static bale_status check_fingerprint(bale_frame *frame, parts *in, bale_fields geometry,
                                     bale_error *error) {
    const uint8_t *print = in->trailer + in->trailer_size - FINGERPRINT_SIZE;
    frame->sealed = print[-1] == FINGERPRINT_TYPE && memcmp(print, FINGERPRINT_MAGIC, 4) == 0;
    if (!frame->sealed)
        return BALE_OK;
    if (bale_load_le(print + 12, 4) != bale_frame_checksum(in->trailer, print - in->trailer))
        return damaged("trailer", error);
    if (bale_load_le(print + 8, 4) != bale_frame_checksum(in->index, in->index_size))
        return damaged("index", error);

    const int64_t ndim = geometry.size > GEOMETRY_SHAPE_AT ? geometry.data[2] : 0;
    const int64_t size = ndim * GEOMETRY_AXIS_SIZE;
    if (ndim > BALE_MAX_DIMS || GEOMETRY_SHAPE_AT + size > geometry.size ||
        size > in->trailer_size - MIN_TRAILER)
        return damaged("header", error);
    uint8_t *shape = in->header + (geometry.data - in->header) + GEOMETRY_SHAPE_AT;
    uint8_t present[BALE_MAX_DIMS * GEOMETRY_AXIS_SIZE];
    const uint8_t *committed = in->trailer + in->trailer_size - TRAILER_TAIL - size;
    bool grew = false; /* the lengths are big-endian, so they compare as bytes */
    for (int64_t at = 0; at < size; at += GEOMETRY_AXIS_SIZE)
        grew |= memcmp(shape + at, committed + at, GEOMETRY_AXIS_SIZE) > 0;
    memcpy(present, shape, (size_t)size);
    memcpy(shape, committed, (size_t)size);
    const uint32_t sum = bale_frame_checksum(in->header, frame->header_size);
    memcpy(shape, present, (size_t)size);
    return grew || sum != bale_load_le(print + 4, 4) ? damaged("header", error) : BALE_OK;
}

static bale_status read_encoding(bale_frame *frame, const parts *in, bale_error *error) {
    const int codec = in->header[AT_FLAGS + 2] & 0x0F, level = in->header[AT_FLAGS + 2] >> 4;
    bale_blosc_header chunk = {.codec = (uint8_t)codec,
                               .more_flags = in->header[AT_MORE_FLAGS] & BALE_BLOSC_DICTIONARY};
    memcpy(chunk.filters, in->header + AT_FILTERS, sizeof chunk.filters);
    if (codec == BALE_BLOSC_USER_FORMAT && in->header[AT_USER_CODEC] > codec) {
        chunk.flags = BALE_BLOSC_USER_FORMAT << 5;
        chunk.codec = in->header[AT_USER_CODEC];
    }
    frame->encoding = (bale_encoding){bale_blosc_codec_from_id(chunk.codec), level};
    if (level == 0 && !chunk.flags)
        frame->encoding.codec = BALE_CODEC_NONE;
    frame->whole_chunks = !bale_blosc_blocks_stand_alone(&chunk);
    return bale_blosc_check_features(&chunk, error);
}

static bale_status decode_index(bale_frame *frame, const parts *in, bale_error *error) {
    const int64_t count = frame->layout.chunk_count;
    if (in->raw_size != count * bale_frame_chunk_size(frame))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "its shape needs %lld chunks of %lld bytes, but it holds %lld bytes",
                         (long long)count, (long long)bale_frame_chunk_size(frame),
                         (long long)in->raw_size);
    frame->every_offset = BALE_FRAME_SPECIAL(BALE_BLOSC_ZEROS);
    if (count == 0)
        return BALE_OK;
    bale_blosc_header header = {0};
    memcpy(&header, in->index, (size_t)bale_min(in->index_size, sizeof header));
    if (header.raw_size != 8 * count || header.stored_size > in->index_size ||
        header.stored_size < BALE_BLOSC_HEADER ||
        bale_blosc_check_features(&header, NULL) != BALE_OK)
        return damaged("index", error);
    if (bale_blosc_special_of(&header) == BALE_BLOSC_REPEATED &&
        header.stored_size == BALE_BLOSC_HEADER + 8) {
        memcpy(&frame->every_offset, in->index + BALE_BLOSC_HEADER, 8);
        return BALE_OK;
    }
    BALE_TRY(BALE_NEW_BYTES(frame->offsets, in->file->context, 8 * count, error));
    bale_blosc_decoder decoder = {0};
    bale_status status = bale_blosc_decode(&decoder, frame->offsets, 8 * count, in->index,
                                           header.stored_size, error);
    bale_blosc_decoder_free(&decoder);
    return status == BALE_ERROR_CORRUPT ? damaged("index", error) : status;
}

static bale_status interpret(bale_frame *frame, parts *in, bale_error *error) {
    bale_fields geometry = find_metalayer(frame, in, "b2nd");
    if (!geometry.data)
        geometry = find_metalayer(frame, in, "bale");
    BALE_TRY(check_fingerprint(frame, in, geometry, error));
    if (find_metalayer(frame, in, "LazyArray").data)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is a LazyArray of python-blosc2: a stored expression, not data");
    if (!geometry.data)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is a Blosc2 frame without a b2nd metalayer, so not an array");
    BALE_TRY(bale_geometry_read(frame, geometry, in->item_size, error));
    BALE_TRY(read_encoding(frame, in, error));
    return decode_index(frame, in, error);
}

bale_status bale_frame_read(bale_frame *frame, bale_file *file, bale_error *error) {
    *frame = (bale_frame){0};
    parts in = {.file = file};
    bale_status status = read_header(frame, &in, error);
    if (status == BALE_OK)
        status = read_end(frame, &in, error);
    if (status == BALE_OK)
        status = interpret(frame, &in, error);
    bale_free(in.header);
    bale_free(in.index);
    bale_free(in.trailer);
    return status;
}
