/* Finds the blocks of a frame's chunks, reads only those, and verifies their checksums. */
#include "base/memory.h"
#include "format/b2nd/checksums.h"
#include "format/b2nd/folder.h"
#include "format/b2nd/version.h"

#include <math.h>
#include <stdlib.h>

/* Before a block there is room for a Blosc header; after its stream's size it is on a cache line.
 */
enum { LEAD_ROOM = 60, READ_AHEAD = 64 * 1024 };

typedef enum chunk_form { CHUNK_CONSTANT, CHUNK_PLAIN, CHUNK_BLOCKS, CHUNK_WHOLE } chunk_form;

typedef struct reader {
    bale_block_reader base;
    const bale_frame *frame;
    bale_file *file; /* in a folder, that of the chunk at hand */
    bale_context *context;

    /* The chunk at hand. */
    int64_t chunk, at;
    chunk_form form;
    bale_blosc_header header;
    const void *constant;
    bool has_checksums;
    uint8_t *head;
    int32_t *sorted_starts; /* used if its blocks are out of order */
    bool shuffled;

    /* Bytes `first` to `end` of the file are at `bytes`, which points into `buffer`. */
    uint8_t *buffer, *bytes;
    int64_t first, end;
} reader;

static int64_t block_bound(const bale_frame *frame) {
    return bale_frame_block_size(frame) + 5L * frame->dtype->size;
}

int64_t bale_b2nd_reader_scratch(const bale_frame *frame) {
    return (int64_t)sizeof(reader) + 12 * frame->layout.block_count +
           bale_max(block_bound(frame), READ_AHEAD);
}

static bale_status corrupt(const char *what, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "%s", what);
}

/* Points `*bytes` at part of the chunk. The LEAD_ROOM bytes before it may be overwritten. */
static bale_status view(uint8_t **bytes, reader *self, int64_t start, int64_t size,
                        bale_error *error) {
    const int64_t at = self->at + start;
    if (at < self->first || at + size > self->end) {
        const bool in_order = at >= self->first && at <= self->end;
        const int64_t ahead = in_order && size < READ_AHEAD / 4 ? READ_AHEAD : 0;
        const int64_t length = bale_max(size, bale_min(ahead, self->header.stored_size - start));
        self->end = self->first = 0;
        BALE_TRY(bale_renew(&self->buffer, self->context, LEAD_ROOM + length,
                            LEAD_ROOM + block_bound(self->frame), error));
        self->bytes = self->buffer + LEAD_ROOM;
        BALE_TRY(bale_file_read(self->file, self->bytes, length, at, error));
        self->first = at;
        self->end = at + length;
    }
    *bytes = self->bytes += at - self->first;
    self->first = at;
    return BALE_OK;
}

static bale_status take_special(reader *self, bale_blosc_special special, bale_error *error) {
    static const float single_nan = NAN;
    static const double double_nan = NAN;
    const int size = self->frame->dtype->size;
    self->form = CHUNK_CONSTANT;
    self->constant = bale_zero_item();
    if (special == BALE_BLOSC_NANS && (size == 4 || size == 8))
        self->constant = size == 4 ? (const void *)&single_nan : &double_nan;
    else if (special != BALE_BLOSC_ZEROS && special != BALE_BLOSC_UNINITIALIZED)
        return corrupt("it is a special chunk of an unknown kind", error);
    return BALE_OK;
}

static bale_status take_repeated(reader *self, bale_error *error) {
    const int size = self->frame->dtype->size;
    if (self->header.stored_size != BALE_BLOSC_HEADER + size)
        return corrupt("its repeated value has the wrong size", error);
    self->form = CHUNK_CONSTANT;
    self->constant = self->head + BALE_BLOSC_HEADER;
    return size <= BALE_MAX_ITEM
               ? BALE_OK
               : view((uint8_t **)&self->constant, self, BALE_BLOSC_HEADER, size, error);
}

static bool has_constant_mark(const bale_blosc_header *header) {
    return memcmp(header->filter_meta, CONSTANT_MARK, 2) == 0 && !header->filters[0];
}

/* Looks for checksums before it trusts any field that they cover. */
static bale_status verify_head(reader *self, int64_t known, bale_error *error) {
    const int64_t blocks = self->frame->layout.block_count, size = bale_chunk_head_size(blocks);
    const bale_blosc_header *header = &self->header;
    const int item_size = self->frame->dtype->size;
    bool sound = true;
    self->has_checksums = known == size && header->stored_size >= size &&
                          memcmp(self->head + bale_chunk_magic_at(blocks), CHECKSUMS_MAGIC, 8) == 0;
    if (self->has_checksums)
        sound = bale_load_le(self->head + size - 4, 4) ==
                self->base.kernels->checksum(self->head, (size_t)size - 4);
    else if (has_constant_mark(header))
        sound = item_size <= BALE_MAX_ITEM && known >= BALE_BLOSC_HEADER + item_size &&
                bale_load_le(header->filter_meta + 2, 4) ==
                    bale_constant_checksum(*header, self->head + BALE_BLOSC_HEADER, item_size);
    return sound ? BALE_OK : corrupt("its header fails its checksum", error);
}

static int32_t start_of(const reader *self, int64_t block) {
    return bale_load_i32(self->head + BALE_BLOSC_HEADER + 4 * block);
}

static int compare_starts(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) -
           (*(const int32_t *)a < *(const int32_t *)b);
}

/* C-Blosc2's threads append blocks as they finish them, so a block ends at the next larger start.
 */
static bale_status order_blocks(reader *self, bale_error *error) {
    const int64_t blocks = self->frame->layout.block_count;
    if (self->header.stored_size < bale_chunk_magic_at(blocks))
        return corrupt("it is too short for its blocks", error);
    self->shuffled = false;
    for (int64_t block = 0; block < blocks; block++) {
        const int32_t start = start_of(self, block);
        if (start < bale_chunk_magic_at(blocks) || start > self->header.stored_size - 4)
            return corrupt("one of its blocks starts outside it", error);
        self->shuffled |= block && start <= start_of(self, block - 1);
    }
    if (self->shuffled) {
        BALE_TRY(BALE_RESERVE(self->sorted_starts, self->context, blocks, error));
        memcpy(self->sorted_starts, self->head + BALE_BLOSC_HEADER, 4 * (size_t)blocks);
        qsort(self->sorted_starts, (size_t)blocks, 4, compare_starts);
    }
    return BALE_OK;
}

static int64_t size_of(const reader *self, int64_t block) {
    const int64_t blocks = self->frame->layout.block_count;
    const int32_t start = start_of(self, block), *starts = self->sorted_starts;
    int64_t next = block + 1;
    if (self->shuffled)
        next = (int32_t *)bsearch(&start, starts, (size_t)blocks, 4, compare_starts) - starts + 1;
    if (next == blocks)
        return self->header.stored_size - start;
    return (self->shuffled ? starts[next] : start_of(self, next)) - start;
}

/* Two ways lead to a seal, so that no single damaged field can hide it. */
static bale_status verify_seal(bool *sealed, reader *self, bale_error *error) {
    const int64_t size = self->header.stored_size, blocks = self->frame->layout.block_count;
    uint8_t *chunk;
    if (size < bale_chunk_magic_at(blocks) + SEAL_SIZE)
        return BALE_OK;
    BALE_TRY(view(&chunk, self, 0, size, error));
    const int64_t places[] = {bale_seal_at(chunk, size, blocks),
                              (int64_t)start_of(self, 0) - SEAL_SIZE};
    for (int i = 0; i < BALE_COUNT(places); i++) {
        const int64_t at = places[i];
        if (at < 0 || at > size - SEAL_SIZE || memcmp(chunk + at, SEAL_MAGIC, 8) != 0)
            continue;
        *sealed = true;
        if (bale_load_le(chunk + at + 8, 4) !=
            bale_sealed_checksum(self->base.kernels, chunk, size, at))
            return corrupt("it fails its checksum", error);
    }
    return BALE_OK;
}

/* Gives the bytes from the chunk's start to the end of the data. */
static bale_status locate(int64_t *left, reader *self, int64_t offset, bale_error *error) {
    const bale_b2nd *version = (const bale_b2nd *)self->base.array;
    *left = self->frame->data_size - offset;
    self->at = bale_size_add(self->frame->header_size, offset);
    if (version->folder) {
        bale_file_release(self->file);
        self->file = NULL;
        self->at = self->first = self->end = 0;
        BALE_TRY(
            bale_folder_open_chunk(&self->file, self->context, version->folder, offset, error));
        *left = self->file->state.size;
    }
    return *left < BALE_BLOSC_HEADER ? corrupt("it lies outside the file's data", error) : BALE_OK;
}

static bale_status seek_chunk(reader *self, int64_t chunk, bale_error *error) {
    const bale_frame *frame = self->frame;
    const int64_t offset = bale_frame_offset(frame, chunk);
    if (offset < 0)
        return take_special(self, (bale_blosc_special)((uint64_t)offset >> 56 & 0x7F), error);
    int64_t left;
    BALE_TRY(locate(&left, self, offset, error));
    const int64_t known = bale_min(left, bale_chunk_head_size(frame->layout.block_count));
    const bale_blosc_header *header = &self->header;
    BALE_TRY(bale_file_read(self->file, self->head, known, self->at, error));
    memcpy(&self->header, self->head, sizeof self->header);
    BALE_TRY(verify_head(self, known, error));
    if (header->raw_size != bale_frame_chunk_size(frame) || header->stored_size > left ||
        header->stored_size < BALE_BLOSC_HEADER ||
        (header->flags & BALE_BLOSC_EXTENDED) != BALE_BLOSC_EXTENDED)
        return corrupt("its header is damaged", error);
    const bool whole = !bale_blosc_blocks_stand_alone(header) ||
                       header->block_size != bale_frame_block_size(frame);
    bool sealed = false;
    if (!self->has_checksums && (whole || bale_encoding_ties_blocks(&frame->encoding)))
        BALE_TRY(verify_seal(&sealed, self, error));
    self->base.met_unchecked |= !self->has_checksums && !sealed && !has_constant_mark(header);

    if (bale_blosc_special_of(header) == BALE_BLOSC_REPEATED)
        return take_repeated(self, error);
    if (bale_blosc_special_of(header))
        return take_special(self, bale_blosc_special_of(header), error);
    if (header->flags & BALE_BLOSC_MEMCPYED) {
        self->form = CHUNK_PLAIN;
        bool fits = header->stored_size - BALE_BLOSC_HEADER == header->raw_size;
        return fits ? BALE_OK : corrupt("its header is damaged", error);
    }
    BALE_TRY(bale_blosc_check_features(header, error));
    self->form = whole ? CHUNK_WHOLE : CHUNK_BLOCKS;
    return whole ? BALE_OK : order_blocks(self, error);
}

static bale_status read_block(bale_block *found, reader *self, int64_t block, bale_error *error) {
    static const uint8_t no_filters[BALE_BLOSC_FILTERS];
    const int64_t raw_size = bale_frame_block_size(self->frame);
    const int64_t size = bale_min(size_of(self, block), block_bound(self->frame));
    uint8_t *bytes;
    if (size < 4)
        return corrupt("it is too short", error);
    BALE_TRY(view(&bytes, self, start_of(self, block), size, error));
    const uint8_t *sums = self->head + bale_chunk_sums_at(self->frame->layout.block_count);
    if (self->has_checksums &&
        bale_load_le(sums + 4 * block, 4) != self->base.kernels->checksum(bytes, (size_t)size))
        return corrupt("it fails its checksum", error);

    const int32_t stream = bale_load_i32(bytes);
    const bool one_plain_stream = self->header.flags & BALE_BLOSC_UNSPLIT && stream == size - 4 &&
                                  memcmp(self->header.filters, no_filters, sizeof no_filters) == 0;
    if (one_plain_stream && (stream == 0 || stream == raw_size)) {
        *found = (bale_block){bytes + 4, stream, stream ? BALE_BLOCK_RAW : BALE_BLOCK_ZERO};
    } else if (bale_blosc_is_pack(&self->header)) {
        *found = (bale_block){bytes + 4, (int32_t)size - 4, BALE_BLOCK_PACK};
    } else {
        bale_blosc_lead(bytes - BALE_BLOSC_LEAD, &self->header, raw_size, size);
        *found = (bale_block){bytes - BALE_BLOSC_LEAD, (int32_t)(BALE_BLOSC_LEAD + size),
                              BALE_BLOCK_BLOSC};
    }
    return BALE_OK;
}

static bale_status fetch(bale_block_reader *base, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    reader *self = (reader *)base;
    bale_status status = chunk == self->chunk ? BALE_OK : seek_chunk(self, chunk, error);
    self->chunk = status == BALE_OK ? chunk : -1;
    BALE_TRY(BALE_EXPLAIN(status, error, "read %s: chunk %lld", base->path, (long long)chunk));

    const int64_t size = bale_frame_block_size(self->frame);
    uint8_t *plain = NULL;
    if (self->form == CHUNK_CONSTANT) {
        *found = bale_constant_block(self->constant, self->frame->dtype);
    } else if (self->form == CHUNK_WHOLE) {
        status = view(&plain, self, 0, self->header.stored_size, error);
        *found = (bale_block){plain, self->header.stored_size, BALE_BLOCK_CHUNK};
    } else if (self->form == CHUNK_PLAIN) {
        status = view(&plain, self, BALE_BLOSC_HEADER + block * size, size, error);
        *found = (bale_block){plain, (int32_t)size, BALE_BLOCK_RAW};
    } else {
        status = read_block(found, self, block, error);
    }
    return bale_blame_block(status, base, chunk, block, error);
}

static void close_reader(bale_reader *base) {
    reader *self = (reader *)base;
    bale_free(self->head);
    bale_free(self->sorted_starts);
    bale_file_release(self->file);
    bale_free(self->buffer);
    bale_block_reader_free(&self->base);
}

bale_status bale_b2nd_reader_open(bale_reader **out, const bale_array *array,
                                  const bale_kernels *kernels, bale_error *error) {
    const bale_b2nd *stored = (const bale_b2nd *)array;
    reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_block_reader_init(&self->base, &stored->chunked, kernels);
    self->base.fetch = fetch;
    self->base.reader.close = close_reader;
    self->base.path = bale_b2nd_path(stored);
    self->context = array->context;
    self->frame = &stored->frame;
    self->file = bale_file_retain(stored->file);
    self->chunk = -1;
    *out = &self->base.reader;
    return BALE_NEW_BYTES(self->head, array->context,
                          bale_chunk_head_size(stored->frame.layout.block_count), error);
}
