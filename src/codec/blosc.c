#include "codec/blosc.h"

#include "base/memory.h"

#include <blosc2.h>
#include <pthread.h>
#include <stdio.h>

/* The build points the private copy of C-Blosc2 at these two in place of getenv and popen. So no
 * BLOSC_* variable can change what bale writes or make it print, and no file can start a process.
 */
char *bale_blosc_getenv(const char *name);
FILE *bale_blosc_popen(const char *command, const char *mode);

char *bale_blosc_getenv(const char *name) {
    (void)name;
    return NULL;
}

FILE *bale_blosc_popen(const char *command, const char *mode) {
    (void)command, (void)mode;
    return NULL;
}

enum { MAX_PAUSE = 15 };

static void start_library(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, blosc2_init);
}

static bale_status library_failure(int code, bale_error *error) {
    return BALE_FAIL(error,
                     code == BLOSC2_ERROR_MEMORY_ALLOC ? BALE_ERROR_MEMORY : BALE_ERROR_VALUE,
                     "C-Blosc2 failed: %s", blosc2_error_string(code));
}

int64_t bale_blosc_bound(int64_t block_size, int item_size) {
    return BALE_BLOSC_LEAD + block_size + 4L * item_size + BALE_BLOSC_HEADER;
}

int64_t bale_blosc_encoder_scratch(const bale_encoding *encoding, int64_t block_size) {
    bool thorough = encoding->codec == BALE_CODEC_ZSTD && encoding->level > 2;
    int64_t tables = bale_min(block_size * (thorough ? 16 : 4), (thorough ? 640 : 2) * BALE_MIB);
    return 5 * block_size + 256 * BALE_KIB + tables;
}

static blosc2_context *new_compressor(int codec, int level, int item_size, int64_t block_size) {
    start_library();
    blosc2_cparams parameters = BLOSC2_CPARAMS_DEFAULTS;
    parameters.compcode = (uint8_t)codec;
    parameters.clevel = (uint8_t)level;
    parameters.typesize = item_size;
    parameters.blocksize = (int32_t)block_size;
    parameters.splitmode = BLOSC_NEVER_SPLIT;
    parameters.filters[BLOSC2_MAX_FILTERS - 1] = item_size > 1 ? BLOSC_SHUFFLE : BLOSC_NOFILTER;
    return blosc2_create_cctx(parameters);
}

bale_status bale_blosc_encoder_init(bale_blosc_encoder *encoder, bale_context *context,
                                    const bale_encoding *encoding, int64_t block_size,
                                    int item_size, bale_error *error) {
    *encoder = (bale_blosc_encoder){.header = bale_blosc_header_for(encoding, item_size),
                                    .codec = encoding->codec,
                                    .block_size = block_size};
    BALE_TRY(BALE_NEW_BYTES(encoder->planes, context, block_size, error));
    encoder->library =
        new_compressor(encoder->header.codec, encoding->level, 1, block_size / item_size);
    return encoder->library ? BALE_OK : library_failure(BLOSC2_ERROR_MEMORY_ALLOC, error);
}

void bale_blosc_encoder_free(bale_blosc_encoder *encoder) {
    if (encoder->library)
        blosc2_free_ctx(encoder->library);
    bale_free(encoder->planes);
}

static int64_t store_plane(uint8_t *stream, const uint8_t *plane, int32_t length) {
    bale_store_le(stream, 4, (uint64_t)length);
    memcpy(stream + 4, plane, (size_t)length);
    return 4 + length;
}

/* A glance at a plane that was noise before: a mask or a flat stretch may have begun. */
static bool has_runs(const uint8_t *plane, int32_t length) {
    int32_t repeats = 0;
    for (int32_t at = 0; at + 8 <= length; at += 64)
        repeats += bale_load_le(plane + at, 4) == bale_load_le(plane + at + 4, 4);
    return repeats > length / 64 / 32;
}

/* Writes one byte plane as a stream at `stream`, and gives the stream's size. A plane that barely
 * shrinks is stored as it is: copying is many times faster than any decoder. */
static bale_status encode_plane(int64_t *size, const bale_blosc_encoder *encoder,
                                struct bale_blosc_pause *pause, uint8_t *stream,
                                const uint8_t *plane, int32_t length, bale_error *error) {
    if (pause->left && !has_runs(plane, length)) {
        pause->left--;
        *size = store_plane(stream, plane, length);
        return BALE_OK;
    }
    const bool fast = encoder->codec == BALE_CODEC_LZ4 || encoder->codec == BALE_CODEC_BLOSCLZ;
    const int32_t worthwhile = length - length / (fast ? 8 : 64);

    /* The library writes a whole chunk; its header briefly covers what precedes the stream. */
    uint8_t covered[BALE_BLOSC_LEAD], *chunk = stream - BALE_BLOSC_LEAD;
    bale_blosc_header header;
    memcpy(covered, chunk, sizeof covered);
    int written =
        blosc2_compress_ctx(encoder->library, plane, length, chunk, BALE_BLOSC_LEAD + worthwhile);
    memcpy(&header, chunk, sizeof header);
    memcpy(chunk, covered, sizeof covered);
    if (written < 0)
        return library_failure(written, error);

    if (written && bale_blosc_special_of(&header) == BALE_BLOSC_ZEROS) {
        bale_store_le(stream, 4, 0);
        *size = 4;
    } else if (written && !(header.flags & BALE_BLOSC_MEMCPYED) && header.block_size == length) {
        *size = written - BALE_BLOSC_LEAD;
    } else {
        *size = store_plane(stream, plane, length);
    }
    pause->length = (uint8_t)(*size < length ? 0 : bale_min(2 * pause->length + 1, MAX_PAUSE));
    pause->left = pause->length;
    return BALE_OK;
}

bale_status bale_blosc_encode(bale_block *block, bale_blosc_encoder *encoder, uint8_t *target,
                              const uint8_t *raw, bale_error *error) {
    const int item_size = encoder->header.item_size;
    const int32_t length = (int32_t)(encoder->block_size / item_size);
    if (item_size > 1) {
        blosc2_shuffle(item_size, (int32_t)encoder->block_size, raw, encoder->planes);
        raw = encoder->planes;
    }
    int64_t total = 0;
    for (int plane = 0; plane < item_size; plane++, raw += length) {
        int64_t size;
        BALE_TRY(encode_plane(&size, encoder, &encoder->pauses[plane],
                              target + BALE_BLOSC_LEAD + total, raw, length, error));
        total += size;
    }
    bale_blosc_lead(target, &encoder->header, encoder->block_size, total);
    *block = (bale_block){target, (int32_t)(BALE_BLOSC_LEAD + total), BALE_BLOCK_BLOSC};
    return BALE_OK;
}

bale_status bale_blosc_encode_table(int64_t *size, uint8_t *target, const void *raw,
                                    int64_t raw_size, int item_size, bale_error *error) {
    blosc2_context *library = new_compressor(BLOSC_LZ4, 5, item_size, 16 * BALE_KIB);
    if (!library)
        return library_failure(BLOSC2_ERROR_MEMORY_ALLOC, error);
    int written = blosc2_compress_ctx(library, raw, (int32_t)raw_size, target,
                                      (int32_t)raw_size + BALE_BLOSC_HEADER);
    blosc2_free_ctx(library);
    *size = written;
    return written > 0 ? BALE_OK : library_failure(written, error);
}

int64_t bale_blosc_decoder_scratch(int64_t block_size) { return 4 * block_size + 160 * BALE_KIB; }

void bale_blosc_decoder_free(bale_blosc_decoder *decoder) {
    if (decoder->library)
        blosc2_free_ctx(decoder->library);
    if (decoder->owner)
        blosc2_schunk_free(decoder->owner);
    decoder->library = NULL;
    decoder->owner = NULL;
}

/* The codecs and filters beyond the standard ones look for the geometry in a super-chunk. */
static bool needs_owner(const bale_blosc_header *header) {
    bool needs = header->flags >> 5 == BALE_BLOSC_USER_FORMAT;
    for (int i = 0; i < BALE_BLOSC_FILTERS; i++)
        needs |= header->filters[i] >= BLOSC_LAST_FILTER;
    return needs && (header->flags & BALE_BLOSC_EXTENDED) == BALE_BLOSC_EXTENDED;
}

static bool start_decoder(bale_blosc_decoder *decoder, const bale_blosc_header *header) {
    start_library();
    bale_blosc_decoder_free(decoder);
    blosc2_dparams parameters = BLOSC2_DPARAMS_DEFAULTS;
    parameters.typesize = header->item_size;
    if (needs_owner(header)) {
        blosc2_cparams settings = BLOSC2_CPARAMS_DEFAULTS;
        settings.typesize = header->item_size;
        settings.blocksize = header->block_size;
        parameters.schunk = decoder->owner =
            blosc2_schunk_new(&(blosc2_storage){.cparams = &settings});
        if (!decoder->owner || (decoder->geometry && blosc2_meta_add(decoder->owner, "b2nd",
                                                                     (uint8_t *)decoder->geometry,
                                                                     decoder->geometry_size) < 0))
            return false;
    }
    decoder->library = blosc2_create_dctx(parameters);
    return decoder->library != NULL;
}

bale_status bale_blosc_decode(bale_blosc_decoder *decoder, void *raw, int64_t raw_size,
                              const uint8_t *chunk, int64_t size, bale_error *error) {
    bale_blosc_header header = {0};
    memcpy(&header, chunk, (size_t)bale_min(size, sizeof header));
    if ((!decoder->library || (needs_owner(&header) && !decoder->owner)) &&
        !start_decoder(decoder, &header))
        return library_failure(BLOSC2_ERROR_MEMORY_ALLOC, error);
    int decoded =
        blosc2_decompress_ctx(decoder->library, chunk, (int32_t)size, raw, (int32_t)raw_size);
    if (decoded == BLOSC2_ERROR_MEMORY_ALLOC)
        return library_failure(decoded, error);
    if (decoded != raw_size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it does not decode (%s)",
                         decoded < 0 ? blosc2_error_string(decoded) : "wrong size");
    return BALE_OK;
}
