/* A packed file may have several streams, one after another. */
#include "io/unpacker.h"

#include "base/memory.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>

struct bale_unpacker {
    bale_file *file;
    enum { PLAIN, GZIP, BZIP2 } packing;
    int64_t offset; /* of what is read from the file next */
    bool in_stream;
    struct inflate_state gzip;
    bz_stream bzip2;
    uint8_t *next, *end, input[65536];
};

bool bale_is_packed(const uint8_t *start) {
    return memcmp(start, "\x1f\x8b", 2) == 0 ||
           (memcmp(start, "BZh", 3) == 0 && start[3] >= '1' && start[3] <= '9');
}

bale_status bale_unpacker_open(bale_unpacker **unpacker, bale_file *file, bale_error *error) {
    uint8_t start[4] = {0};
    *unpacker = NULL;
    BALE_TRY(bale_file_read(file, start, bale_min(file->state.size, sizeof start), 0, error));
    bale_unpacker *self;
    BALE_TRY(BALE_NEW(self, file->context, 1, error));
    self->file = file;
    self->packing = !bale_is_packed(start) ? PLAIN : *start == 'B' ? BZIP2 : GZIP;
    *unpacker = self;
    return BALE_OK;
}

void bale_unpacker_close(bale_unpacker *self) {
    if (self && self->packing == BZIP2 && self->in_stream)
        BZ2_bzDecompressEnd(&self->bzip2);
    bale_free(self);
}

/* Moves `next` and `*to` on. False means damage. */
static bool inflate_some(bale_unpacker *self, uint8_t **to, const uint8_t *end) {
    struct inflate_state *state = &self->gzip;
    if (!self->in_stream) {
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP;
    }
    state->next_in = self->next;
    state->avail_in = (uint32_t)(self->end - self->next);
    state->next_out = *to;
    state->avail_out = (uint32_t)(end - *to);
    const int outcome = isal_inflate(state);
    self->next = state->next_in;
    *to = state->next_out;
    self->in_stream = state->block_state != ISAL_BLOCK_FINISH;
    return outcome == ISAL_DECOMP_OK || outcome == ISAL_END_INPUT;
}

static void *allocate(void *context, int count, int size) {
    return bale_allocate(context, (int64_t)count * size, NULL);
}

static void release(void *context, void *memory) {
    (void)context;
    bale_free(memory);
}

/* The same, with libbz2's codes. */
static int unzip_some(bale_unpacker *self, uint8_t **to, const uint8_t *end) {
    bz_stream *stream = &self->bzip2;
    if (!self->in_stream) {
        *stream =
            (bz_stream){.bzalloc = allocate, .bzfree = release, .opaque = self->file->context};
        if (!(self->in_stream = BZ2_bzDecompressInit(stream, 0, 0) == BZ_OK))
            return BZ_MEM_ERROR;
    }
    stream->next_in = (char *)self->next;
    stream->avail_in = (unsigned)(self->end - self->next);
    stream->next_out = (char *)*to;
    stream->avail_out = (unsigned)(end - *to);
    const int outcome = BZ2_bzDecompress(stream);
    self->next = (uint8_t *)stream->next_in;
    *to = (uint8_t *)stream->next_out;
    if (!(self->in_stream = outcome != BZ_STREAM_END))
        BZ2_bzDecompressEnd(stream);
    return outcome == BZ_STREAM_END ? BZ_OK : outcome;
}

static bale_status read_file(int64_t *size, bale_unpacker *self, void *data, int64_t capacity,
                             bale_error *error) {
    *size = bale_min(self->file->state.size - self->offset, capacity);
    self->offset += *size;
    return *size ? bale_file_read(self->file, data, *size, self->offset - *size, error) : BALE_OK;
}

bale_status bale_unpacker_read(int64_t *size, bale_unpacker *self, void *data, int32_t capacity,
                               bale_error *error) {
    if (self->packing == PLAIN)
        return read_file(size, self, data, capacity, error);
    uint8_t *to = data, *const end = to + capacity;
    while (to < end) {
        if (self->next == self->end) {
            BALE_TRY(read_file(size, self, self->input, sizeof self->input, error));
            self->next = self->input;
            self->end = self->input + *size;
        }
        if (self->next == self->end && !self->in_stream)
            break;
        const uint8_t *const from = self->next, *const before = to;
        const int outcome = self->packing == BZIP2         ? unzip_some(self, &to, end)
                            : inflate_some(self, &to, end) ? BZ_OK
                                                           : BZ_DATA_ERROR;
        if (outcome == BZ_MEM_ERROR)
            return bale_allocated(false, error);
        if (outcome != BZ_OK || (self->in_stream && from == self->next && before == to))
            return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its %s data is damaged or cut short",
                             self->packing == GZIP ? "gzip" : "bzip2");
    }
    *size = to - (uint8_t *)data;
    return BALE_OK;
}
