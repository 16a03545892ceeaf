#include "base/memory.h"
#include "codec/blosc_library.h"

#include <blosc2/filters-registry.h>
#include <stdlib.h>

enum { OLD_HEADER = 16, OLD_SNAPPY_FORMAT = 2, OLD_SHUFFLE = 1, OLD_BITSHUFFLE = 4 };

/* Beyond this, a block takes one more buffer, however many filters it has. */
#define LARGE_BLOCK BALE_MIB

/* LZ4 decodes without tables. */
int64_t bale_blosc_decoder_scratch(const bale_encoding *encoding, int64_t block_size) {
    const int64_t buffers = encoding->codec >= BALE_CODEC_ZFP
                                ? 4 * block_size
                                : bale_max(block_size, 3 * bale_min(block_size, LARGE_BLOCK));
    return buffers + bale_bitshuffle_scratch(encoding, block_size) +
           (encoding->codec == BALE_CODEC_LZ4 ? 8 : 160) * BALE_KIB;
}

void bale_blosc_decoder_free(bale_blosc_decoder *decoder) {
    if (decoder->library)
        bale_blosc2.blosc2_free_ctx(decoder->library);
    if (decoder->owner)
        bale_blosc2.blosc2_schunk_free(decoder->owner);
    bale_free(decoder->spare);
    decoder->spare = NULL;
    decoder->library = NULL;
    decoder->owner = NULL;
}

static bool has_shaped_codec(const bale_blosc_header *header) {
    return header->flags >> 5 == BALE_BLOSC_USER_FORMAT && header->codec != BALE_BLOSC_SNAPPY_ID;
}

static bool needs_owner(const bale_blosc_header *header) {
    bool needs = has_shaped_codec(header);
    for (int i = 0; i < BALE_BLOSC_FILTERS; i++)
        needs |= header->filters[i] >= BLOSC_LAST_FILTER &&
                 !(header->filters[i] == BLOSC_FILTER_BYTEDELTA && header->filter_meta[i]);
    return needs;
}

static bool start_decoder(bale_blosc_decoder *decoder, const bale_blosc_header *header) {
    if (decoder->library && (decoder->owner || !needs_owner(header)))
        return true;
    bale_blosc_decoder_free(decoder);
    if (needs_owner(header) &&
        !(decoder->owner = bale_blosc_owner(&decoder->geometry, header->item_size)))
        return false;
    decoder->library = bale_blosc_decompressor(header->item_size, decoder->owner);
    return decoder->library != NULL;
}

/* C-Blosc2 dropped Blosc 1's id for Snappy. Such a chunk gets a longer header, with bale's id. */
static int decode_old_snappy(const bale_blosc_decoder *decoder, void *raw, bale_blosc_header header,
                             const uint8_t *chunk, int64_t size) {
    enum { GROWTH = BALE_BLOSC_HEADER - OLD_HEADER };
    if (header.block_size <= 0 || size > INT32_MAX - GROWTH)
        return BLOSC2_ERROR_INVALID_HEADER;
    uint8_t *copy = malloc((size_t)size + GROWTH);
    if (!copy)
        return BLOSC2_ERROR_MEMORY_ALLOC;
    header.filters[BALE_BLOSC_FILTERS - 1] = header.flags & OLD_SHUFFLE      ? BLOSC_SHUFFLE
                                             : header.flags & OLD_BITSHUFFLE ? BLOSC_BITSHUFFLE
                                                                             : BLOSC_NOFILTER;
    header.flags =
        (header.flags & BALE_BLOSC_UNSPLIT) | BALE_BLOSC_EXTENDED | BALE_BLOSC_USER_FORMAT << 5;
    header.codec = BALE_BLOSC_SNAPPY_ID;
    header.stored_size = (int32_t)size + GROWTH;
    memcpy(copy, &header, sizeof header);
    memcpy(copy + sizeof header, chunk + OLD_HEADER, (size_t)size - OLD_HEADER);
    const int64_t blocks =
        bale_min(bale_ceil_div(header.raw_size, header.block_size), (size - OLD_HEADER) / 4);
    for (uint8_t *start = copy + sizeof header; start < copy + sizeof header + 4 * blocks;
         start += 4)
        bale_store_le(start, 4, bale_load_le(start, 4) + GROWTH);
    const int decoded = bale_blosc2.blosc2_decompress_ctx(decoder->library, copy,
                                                          header.stored_size, raw, header.raw_size);
    free(copy);
    return decoded;
}

/* ZFP trusts its input to be as long as its settings imply, so it reads a copy that is. */
static int decode_padded(const bale_blosc_decoder *decoder, void *raw,
                         const bale_blosc_header *header, const uint8_t *chunk, int64_t size) {
    enum { WORST_GROWTH = 20, WORST_CELL = 8192 };
    uint8_t *copy =
        calloc(1, (size_t)(size + WORST_CELL +
                           WORST_GROWTH * bale_clamp(header->block_size, 0, header->raw_size)));
    if (!copy)
        return BLOSC2_ERROR_MEMORY_ALLOC;
    memcpy(copy, chunk, (size_t)size);
    const int decoded = bale_blosc2.blosc2_decompress_ctx(decoder->library, copy, (int32_t)size,
                                                          raw, header->raw_size);
    free(copy);
    return decoded;
}

/* Running sums within each plane, sixteen bytes at a time. */
static void byte_sums(uint8_t *bytes, int64_t size, int planes) {
    typedef uint8_t vector __attribute__((vector_size(16)));
#define MOVED_UP(v, n)                                                                             \
    __builtin_shufflevector((vector){0}, v, 16 - (n), 17 - (n), 18 - (n), 19 - (n), 20 - (n),      \
                            21 - (n), 22 - (n), 23 - (n), 24 - (n), 25 - (n), 26 - (n), 27 - (n),  \
                            28 - (n), 29 - (n), 30 - (n), 31 - (n))
    const int64_t length = size / planes;
    for (uint8_t *end = bytes + length; planes-- > 0; end += planes ? length : 0) {
        uint8_t sum = 0;
        for (vector sums; end - bytes >= 16; bytes += 16) {
            memcpy(&sums, bytes, 16);
            sums += MOVED_UP(sums, 1);
            sums += MOVED_UP(sums, 2);
            sums += MOVED_UP(sums, 4);
            sums += MOVED_UP(sums, 8);
            const uint8_t total = sums[15];
            sums += sum;
            sum = (uint8_t)(sum + total);
            memcpy(bytes, &sums, 16);
        }
        for (; bytes < end; bytes++)
            *bytes = sum = (uint8_t)(sum + *bytes);
    }
#undef MOVED_UP
}

/* Whether it is one large block with several filters, all of which `decode_large` knows. */
static bool is_large(const bale_blosc_header *header) {
    int count = 0;
    if (header->raw_size <= LARGE_BLOCK || header->block_size != header->raw_size ||
        header->version < BLOSC2_VERSION_FORMAT_STABLE || !bale_blosc_blocks_stand_alone(header))
        return false;
    for (int i = 0; i < BALE_BLOSC_FILTERS; i++) {
        const int id = header->filters[i];
        if (id == BLOSC_SHUFFLE || id == BLOSC_BITSHUFFLE || id == BLOSC_FILTER_BYTEDELTA)
            count++;
        else if (id != BLOSC_NOFILTER && id != BLOSC_TRUNC_PREC)
            return false;
    }
    return count > 1;
}

/* The library decodes a copy whose header names no filters, and those are undone here. All of it
 * goes to and fro between `raw` and the spare. */
static int decode_large(bale_blosc_decoder *decoder, uint8_t *raw, const bale_blosc_header *header,
                        const uint8_t *chunk, int64_t size) {
    const int32_t length = header->raw_size;
    if (bale_renew(&decoder->spare, decoder->context, bale_max(size, length), 0, NULL) != BALE_OK)
        return BLOSC2_ERROR_MEMORY_ALLOC;
    uint8_t *unused = size <= length ? raw : decoder->spare;
    uint8_t *at = unused == raw ? decoder->spare : raw;
    memcpy(unused, chunk, (size_t)size);
    memset(unused + offsetof(bale_blosc_header, filters), 0, BALE_BLOSC_FILTERS);
    int decoded =
        bale_blosc2.blosc2_decompress_ctx(decoder->library, unused, (int32_t)size, at, length);
    for (int i = BALE_BLOSC_FILTERS - 1; i >= 0 && decoded == length; i--) {
        const int id = header->filters[i], meta = header->filter_meta[i];
        if (id == BLOSC_FILTER_BYTEDELTA)
            byte_sums(at, length, meta ? meta : header->item_size);
        if (id != BLOSC_SHUFFLE && id != BLOSC_BITSHUFFLE)
            continue;
        decoded = id == BLOSC_SHUFFLE
                      ? blosc2_unshuffle(meta ? meta : header->item_size, length, at, unused)
                      : blosc2_bitunshuffle(header->item_size, length, at, unused);
        uint8_t *const filled = unused;
        unused = at;
        at = filled;
    }
    if (at != raw && decoded == length)
        memcpy(raw, at, (size_t)length);
    return decoded;
}

bale_status bale_blosc_decode(bale_blosc_decoder *decoder, void *raw, int64_t raw_size,
                              const uint8_t *chunk, int64_t size, bale_error *error) {
    bale_blosc_header header = {0};
    const bool old = size < OLD_HEADER || (chunk[2] & BALE_BLOSC_EXTENDED) != BALE_BLOSC_EXTENDED;
    memcpy(&header, chunk, (size_t)bale_min(size, old ? OLD_HEADER : sizeof header));
    if (size < (old ? OLD_HEADER : BALE_BLOSC_HEADER) || header.raw_size != raw_size ||
        header.stored_size > size || !header.item_size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its header is damaged");
    const bool plain = header.flags & BALE_BLOSC_MEMCPYED || bale_blosc_special_of(&header);
    if (!plain || header.more_flags & BALE_BLOSC_LAZY)
        BALE_TRY(bale_blosc_check_features(&header, error));
    if (bale_blosc_special_of(&header) == BALE_BLOSC_UNINITIALIZED)
        memset(raw, 0, (size_t)raw_size);
    if (!start_decoder(decoder, &header))
        return bale_blosc_failure(BLOSC2_ERROR_MEMORY_ALLOC, error);

    int decoded;
    if (old && !plain && header.flags >> 5 == OLD_SNAPPY_FORMAT)
        decoded = decode_old_snappy(decoder, raw, header, chunk, size);
    else if (!plain && has_shaped_codec(&header))
        decoded = decode_padded(decoder, raw, &header, chunk, size);
    else if (!plain && decoder->context && is_large(&header))
        decoded = decode_large(decoder, raw, &header, chunk, size);
    else
        decoded = bale_blosc2.blosc2_decompress_ctx(decoder->library, chunk, (int32_t)size, raw,
                                                    (int32_t)raw_size);
    if (decoded == BLOSC2_ERROR_MEMORY_ALLOC)
        return bale_blosc_failure(decoded, error);
    if (decoded != raw_size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it does not decode (%s)",
                         decoded < 0 ? blosc2_error_string(decoded) : "wrong size");
    return BALE_OK;
}

bale_status bale_blosc_decode_once(void *raw, int64_t raw_size, const uint8_t *chunk, int64_t size,
                                   bale_error *error) {
    bale_blosc_decoder decoder = {0};
    const bale_status status = bale_blosc_decode(&decoder, raw, raw_size, chunk, size, error);
    bale_blosc_decoder_free(&decoder);
    return status;
}
