#include "base/memory.h"
#include "codec/blosc.h"
#include "format/b2nd/python_blosc2.h"
#include "format/b2nd/trailer.h"

enum { NEWEST_FORMAT = 3, FIRST_READ = 4096, VARIABLE_CHUNKS = 0x40, VARIABLE_BLOCKS = 0x80 };

/* The parts of a frame, as they are in the file. */
typedef struct parts {
    bale_file *file;
    bale_file_state state;
    uint8_t first[FIRST_READ];
    int64_t first_at, first_size;
    uint8_t *index, *trailer;
    int64_t index_size, trailer_size;
    int64_t raw_size, item_size;
} parts;

static bale_status damaged(const char *part, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its %s is damaged", part);
}

static bale_status read_part(uint8_t **part, bale_file *file, int64_t size, int64_t offset,
                             bale_error *error) {
    BALE_TRY(BALE_NEW_BYTES(*part, file->context, size, error));
    return bale_file_read(file, *part, size, offset, error);
}

static bale_status read_header(bale_frame *frame, parts *in, bale_error *error) {
    const uint8_t *first = in->first;
    bale_fields fields = {first, AT_HEADER_SIZE, in->first_size, false};
    frame->header_size = bale_take_number(&fields, MARK_INT32, 4);
    frame->size = bale_take_number(&fields, MARK_UINT64, 8);
    if (in->first_size < AT_METALAYERS || (!fields.bad && frame->size > in->state.size))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is cut short: %lld bytes of %lld are left",
                         (long long)in->state.size,
                         (long long)bale_max(frame->size, AT_METALAYERS));
    fields.at = AT_RAW_SIZE;
    in->raw_size = bale_take_number(&fields, MARK_INT64, 8);
    frame->live_size = frame->data_size = bale_take_number(&fields, MARK_INT64, 8);
    in->item_size = bale_take_number(&fields, MARK_INT32, 4);
    frame->in_folder = first[AT_FLAGS + 1] == 1;
    if (fields.bad || memcmp(first, BALE_FRAME_MAGIC, sizeof BALE_FRAME_MAGIC) != 0 ||
        first[AT_FLAGS + 1] > 1 || frame->header_size < AT_METALAYERS ||
        (frame->in_folder ? 0 : frame->data_size) > frame->size - frame->header_size - MIN_TRAILER)
        return damaged("header", error);
    const int version = first[AT_FLAGS] & 0x0F;
    if (version > NEWEST_FORMAT)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs version %d of the frame format; this bale reads up to %d",
                         version, NEWEST_FORMAT);
    if (frame->header_size > in->first_size)
        return read_part(&frame->header, in->file, frame->header_size, in->first_at, error);
    BALE_TRY(BALE_NEW_BYTES(frame->header, in->file->context, frame->header_size, error));
    memcpy(frame->header, first, (size_t)frame->header_size);
    return BALE_OK;
}

static bale_status read_end(bale_frame *frame, parts *in, bale_error *error) {
    uint8_t last[TRAILER_TAIL];
    BALE_TRY(bale_file_read(in->file, last, sizeof last, frame->size - TRAILER_TAIL, error));
    bale_fields tail = {last, 0, sizeof last, false};
    in->trailer_size = bale_take_number(&tail, MARK_UINT32, 4);
    const int64_t type = bale_take_number(&tail, MARK_EXTENSION16, 1);
    memcpy(frame->fingerprint, last + sizeof last - FINGERPRINT_SIZE, FINGERPRINT_SIZE);
    frame->sealed =
        type == FINGERPRINT_TYPE && memcmp(frame->fingerprint, FINGERPRINT_MAGIC, 4) == 0;
    const int64_t index_at = frame->header_size + (frame->in_folder ? 0 : frame->data_size);
    in->index_size = frame->size - in->trailer_size - index_at;
    if (tail.bad || in->trailer_size < MIN_TRAILER || in->index_size < 0 ||
        in->index_size > INT32_MAX)
        return damaged("trailer", error);
    BALE_TRY(read_part(&in->index, in->file, in->index_size, index_at, error));
    return read_part(&in->trailer, in->file, in->trailer_size, frame->size - in->trailer_size,
                     error);
}

static bale_fields metalayers_of(const bale_frame *frame) {
    return (bale_fields){frame->header, AT_METALAYERS + 4, frame->header_size, false};
}

/* `data` is null if there is none. */
static bale_fields find_metalayer(const bale_frame *frame, const char *name) {
    return bale_find_entry(metalayers_of(frame), name);
}

/* C-Blosc2 clears the fingerprint whenever it writes, except when it resizes within the same
 * chunks. It then changes the shape and the numbers of threads, so what bale wrote stands in for
 * those. */
static bale_status check_fingerprint(const bale_frame *frame, const parts *in, bale_fields geometry,
                                     bale_error *error) {
    const uint8_t *print = frame->fingerprint;
    if (bale_load_le(print + 12, 4) !=
        bale_frame_checksum(in->trailer, in->trailer_size - FINGERPRINT_SIZE))
        return damaged("trailer", error);
    if (bale_load_le(print + 8, 4) != bale_frame_checksum(in->index, in->index_size))
        return damaged("index", error);

    const int64_t ndim = geometry.size > GEOMETRY_SHAPE_AT ? geometry.data[2] : 0;
    const int64_t size = ndim * GEOMETRY_AXIS_SIZE;
    if (ndim > BALE_MAX_DIMS || GEOMETRY_SHAPE_AT + size > geometry.size ||
        RECORD_FACTS + size > in->trailer_size - MIN_TRAILER)
        return damaged("header", error);
    uint8_t *shape = frame->header + frame->geometry_at + GEOMETRY_SHAPE_AT;
    uint8_t present[BALE_MAX_DIMS * GEOMETRY_AXIS_SIZE];
    const uint8_t *committed = in->trailer + in->trailer_size - TRAILER_TAIL - size;
    bool grew = false; /* the lengths are big-endian, so they compare as bytes */
    for (int64_t at = 0; at < size; at += GEOMETRY_AXIS_SIZE)
        grew |= memcmp(shape + at, committed + at, GEOMETRY_AXIS_SIZE) > 0;
    uint8_t threads[sizeof OWN_THREADS - 1];
    memcpy(threads, frame->header + AT_THREADS, sizeof threads);
    memcpy(frame->header + AT_THREADS, OWN_THREADS, sizeof threads);
    memcpy(present, shape, (size_t)size);
    memcpy(shape, committed, (size_t)size);
    const uint32_t sum = bale_frame_checksum(frame->header, frame->header_size);
    memcpy(frame->header + AT_THREADS, threads, sizeof threads);
    memcpy(shape, present, (size_t)size);
    const bool rewritten = memcmp(threads, OWN_THREADS, sizeof threads) != 0;
    return (grew && !rewritten) || sum != bale_load_le(print + 4, 4) ? damaged("header", error)
                                                                     : BALE_OK;
}

static bale_status read_encoding(bale_frame *frame, bale_error *error) {
    enum { NEVER_SPLIT = 1 };
    const uint8_t *flags = frame->header + AT_FLAGS;
    bale_blosc_header chunk = {.flags = flags[3] == NEVER_SPLIT ? BALE_BLOSC_UNSPLIT : 0,
                               .item_size = (uint8_t)frame->dtype->size};
    memcpy((uint8_t *)&chunk + offsetof(bale_blosc_header, filters), frame->header + AT_FILTERS,
           16);
    chunk.more_flags = chunk.variable_blocks & BALE_BLOSC_DICTIONARY;
    if ((flags[2] & 0x0F) == BALE_BLOSC_USER_FORMAT && chunk.codec > BALE_BLOSC_USER_FORMAT)
        chunk.flags |= BALE_BLOSC_USER_FORMAT << 5;
    else
        chunk.codec = flags[2] & 0x0F;
    frame->encoding = bale_blosc_encoding_of(&chunk, (int)bale_min(flags[2] >> 4, 9));
    if (flags[3] > NEVER_SPLIT)
        frame->encoding.split =
            bale_blosc_would_split(&frame->encoding, frame->dtype, frame->layout.block_items);
    return bale_blosc_check_features(&chunk, error);
}

static bale_status decode_index(bale_frame *frame, const parts *in, bale_error *error) {
    enum { MAX_GROWTH = 2048 }; /* far more than any index compresses by */
    const int64_t count = frame->layout.chunk_count;
    if (in->raw_size != count * bale_frame_chunk_size(frame))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "its shape needs %lld chunks of %lld bytes, but it holds %lld bytes",
                         (long long)count, (long long)bale_frame_chunk_size(frame),
                         (long long)in->raw_size);
    frame->every_offset = BALE_FRAME_ZEROS;
    if (count == 0)
        return BALE_OK;
    bale_blosc_header header = {0};
    memcpy(&header, in->index, (size_t)bale_min(in->index_size, sizeof header));
    if (header.raw_size != 8 * count || header.stored_size > in->index_size ||
        header.stored_size < BALE_BLOSC_HEADER)
        return damaged("index", error);
    if (bale_blosc_special_of(&header) == BALE_BLOSC_REPEATED &&
        header.stored_size == BALE_BLOSC_HEADER + 8) {
        memcpy(&frame->every_offset, in->index + BALE_BLOSC_HEADER, 8);
        return frame->every_offset < 0 || count == 1 ? BALE_OK : damaged("index", error);
    }
    if (header.raw_size / MAX_GROWTH > header.stored_size)
        return damaged("index", error);
    BALE_TRY(BALE_NEW_BYTES(frame->offsets, in->file->context, 8 * count, error));
    const bale_status status =
        bale_blosc_decode_once(frame->offsets, 8 * count, in->index, header.stored_size, error);
    return status == BALE_OK || status == BALE_ERROR_MEMORY ? status : damaged("index", error);
}

static bale_status refuse_other_frames(const bale_frame *frame, bale_error *error) {
    const int flags = frame->header[AT_FLAGS];
    BALE_TRY(bale_python_blosc2_check(metalayers_of(frame), error));
    if (frame->geometry_at)
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     "it is a Blosc2 frame %swithout a b2nd metalayer, so not an array",
                     flags & VARIABLE_BLOCKS   ? "of variable-length blocks, "
                     : flags & VARIABLE_CHUNKS ? "of variable-length chunks, "
                                               : "");
}

static bale_status interpret(bale_frame *frame, const parts *in, const bale_dtype *dtype,
                             bale_error *error) {
    static const char *const names[] = {"b2nd", "bale", "caterva"};
    bale_geometry_source source = {
        .item_size = in->item_size, .dtype = dtype, .iarray = find_metalayer(frame, "iarray")};
    for (int i = 0; i < BALE_COUNT(names) && !source.metalayer.data; i++)
        source.metalayer = find_metalayer(frame, names[i]);
    frame->geometry_at = source.metalayer.data ? source.metalayer.data - frame->header : 0;
    if (frame->sealed)
        BALE_TRY(check_fingerprint(frame, in, source.metalayer, error));
    BALE_TRY(refuse_other_frames(frame, error));
    BALE_TRY(bale_geometry_read(frame, &source, error));
    BALE_TRY(read_encoding(frame, error));
    frame->seen = in->state;
    frame->origin = in->state.stamp;
    if (frame->sealed)
        BALE_TRY(bale_trailer_read_facts(frame,
                                         in->trailer + in->trailer_size - TRAILER_TAIL -
                                             frame->shape.ndim * GEOMETRY_AXIS_SIZE - RECORD_FACTS,
                                         error));
    return decode_index(frame, in, error);
}

/* The size is taken after the header, which a commit writes last. */
static bale_status read_once(bale_frame *frame, bale_attributes **attributes, parts *in,
                             const bale_dtype *dtype, bale_error *error) {
    BALE_TRY(bale_file_inspect(&in->state, in->file, error));
    in->first_size = bale_clamp(in->state.size - in->first_at, 0, FIRST_READ);
    BALE_TRY(bale_file_read(in->file, in->first, in->first_size, in->first_at, error));
    BALE_TRY(bale_file_inspect(&in->state, in->file, error));
    BALE_TRY(read_header(frame, in, error));
    BALE_TRY(read_end(frame, in, error));
    BALE_TRY(interpret(frame, in, dtype, error));
    if (!attributes)
        return BALE_OK;
    BALE_TRY(bale_trailer_read_attributes(attributes, in->file->context,
                                          (bale_fields){in->trailer, 0, in->trailer_size, false},
                                          error));
    return bale_python_blosc2_sift(frame, attributes, in->file->context, error);
}

/* A header that is read while a commit writes it can be part old and part new. That shows as
 * damage, or as a shape that differs from the trailer's; and then as another header on a second
 * look. */
static bool may_be_torn(const bale_frame *frame, const parts *in, bale_status status) {
    const int64_t size = bale_min(in->first_size, BALE_SECTOR);
    uint8_t again[BALE_SECTOR];
    if (status == BALE_OK && frame->sealed &&
        bale_load_le(frame->fingerprint + 4, 4) ==
            bale_frame_checksum(frame->header, frame->header_size))
        return false;
    return status != BALE_ERROR_IO && status != BALE_ERROR_MEMORY &&
           bale_file_read(in->file, again, size, in->first_at, NULL) == BALE_OK &&
           memcmp(again, in->first, (size_t)size) != 0;
}

static bale_status read_at(bale_frame *frame, bale_attributes **attributes, bale_file *file,
                           int64_t offset, const bale_dtype *dtype, bale_error *error) {
    for (;;) {
        *frame = (bale_frame){.is_part = offset > 0};
        bale_attributes *found = NULL;
        parts in = {.file = file, .first_at = offset};
        const bale_status status = read_once(frame, attributes ? &found : NULL, &in, dtype, error);
        const bool again = may_be_torn(frame, &in, status);
        bale_free(in.index);
        bale_free(in.trailer);
        if (!again && status == BALE_OK && attributes)
            *attributes = found;
        else
            bale_attributes_release(found);
        if (!again)
            return status;
        bale_frame_free(frame);
    }
}

bale_status bale_frame_read(bale_frame *frame, bale_attributes **attributes, bale_file *file,
                            const bale_dtype *dtype, bale_error *error) {
    return read_at(frame, attributes, file, 0, dtype, error);
}

bale_status bale_frame_read_part(bale_frame *frame, bale_attributes **attributes, bale_file *file,
                                 int64_t offset, bale_error *error) {
    return read_at(frame, attributes, file, offset, NULL, error);
}
