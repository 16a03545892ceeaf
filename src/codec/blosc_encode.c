/* bale runs the filters and cuts the streams itself, and gives C-Blosc2 one stream at a time. That
 * way it can store the streams that barely shrink as they are, and skip trying. */
#include "base/memory.h"
#include "base/shape.h"
#include "codec/blosc_library.h"

#include <math.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum { MAX_PAUSE = 15, QUICK_STEP = 30 };

int64_t bale_blosc_bound(int64_t block_size, int item_size) {
    return BALE_BLOSC_LEAD + block_size + 4L * item_size + BALE_BLOSC_HEADER;
}

int64_t bale_zstd_encoder_scratch(int level, int64_t size) {
    return (int64_t)ZSTD_estimateCCtxSize_usingCParams(ZSTD_getCParams(level, (uint64_t)size, 0));
}

int64_t bale_blosc_tables_scratch(bale_codec codec, int level, int64_t size) {
    if (codec == BALE_CODEC_ZSTD) /* Blosc spreads its levels over zstd's */
        return bale_zstd_encoder_scratch(level < 9 ? 2 * level - 1 : ZSTD_maxCLevel(), size);
    return codec == BALE_CODEC_LZ4      ? 32 * BALE_KIB
           : codec == BALE_CODEC_SNAPPY ? 288 * BALE_KIB + size + size / 6
           : codec == BALE_CODEC_ZFP    ? 64 * BALE_KIB + 10 * size
                                        : 384 * BALE_KIB;
}

/* The library runs the filters of tied blocks, and ZFP's outcome is decoded to check it. */
int64_t bale_blosc_encoder_scratch(const bale_encoding *encoding, int64_t block_size,
                                   int item_size) {
    const int64_t bound = bale_blosc_bound(block_size, item_size);
    const int buffers = bale_encoding_ties_blocks(encoding) ? 4
                        : encoding->codec == BALE_CODEC_ZFP ? 2
                                                            : 1;
    return buffers * bound + bale_bitshuffle_scratch(encoding, block_size) +
           bale_blosc_tables_scratch(encoding->codec, encoding->level, block_size);
}

/* Matches are looked for only now and then, which still finds the long runs. */
static ZSTD_CCtx *new_quick_zstd(void) {
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (zstd) {
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, -QUICK_STEP);
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 7);
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, 8);
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    }
    return zstd;
}

static int stream_count(const bale_blosc_encoder *encoder) {
    return encoder->encoding.split ? encoder->header.item_size : 1;
}

bale_status bale_blosc_encoder_init(bale_blosc_encoder *encoder, bale_context *context,
                                    const bale_encoding *encoding, const bale_dtype *dtype,
                                    bale_blosc_geometry geometry, bale_error *error) {
    *encoder = (bale_blosc_encoder){*encoding, bale_blosc_header_for(encoding, dtype->size), dtype,
                                    bale_volume(geometry.ndim, geometry.block) * dtype->size,
                                    .checker.geometry = geometry};
    BALE_TRY(BALE_NEW_BYTES(encoder->spare, context,
                            bale_blosc_bound(encoder->block_size, dtype->size), error));
    bale_blosc_header header = encoder->header;
    int64_t length = encoder->block_size;
    if (encoding->codec == BALE_CODEC_ZFP) {
        BALE_TRY(BALE_NEW_BYTES(encoder->checker.spare, context, encoder->block_size, error));
        encoder->checker.owner = bale_blosc_owner(&geometry, dtype->size);
        encoder->checker.library = bale_blosc_decompressor(dtype->size, encoder->checker.owner);
        if (!encoder->checker.owner || !encoder->checker.library)
            return bale_blosc_failure(BLOSC2_ERROR_MEMORY_ALLOC, error);
    } else if (bale_encoding_ties_blocks(encoding)) {
        header.more_flags = encoding->dictionary ? BALE_BLOSC_DICTIONARY : 0;
    } else {
        header =
            (bale_blosc_header){.flags = BALE_BLOSC_UNSPLIT, .item_size = 1, .codec = header.codec};
        length /= stream_count(encoder);
    }
    if (encoding->quick)
        encoder->quick = new_quick_zstd();
    else
        encoder->library =
            bale_blosc_compressor(&header, encoding->level, length, encoder->checker.owner);
    return encoder->library || encoder->quick
               ? BALE_OK
               : bale_blosc_failure(BLOSC2_ERROR_MEMORY_ALLOC, error);
}

void bale_blosc_encoder_free(bale_blosc_encoder *encoder) {
    if (encoder->library)
        bale_blosc2.blosc2_free_ctx(encoder->library);
    ZSTD_freeCCtx(encoder->quick);
    bale_blosc_decoder_free(&encoder->checker);
    bale_free(encoder->spare);
}

static void byte_deltas(uint8_t *restrict out, const uint8_t *restrict in, int64_t size,
                        int planes) {
    for (int64_t i = 1; i < size; i++)
        out[i] = (uint8_t)(in[i] - in[i - 1]);
    for (int64_t i = 0; i < size; i += size / planes)
        out[i] = in[i];
}

/* Each filter goes from one of `raw` and the spare to the other. */
static const uint8_t *apply_filters(const bale_blosc_encoder *encoder, uint8_t *raw) {
    const uint8_t *in = raw;
    const int32_t item_size = encoder->header.item_size, size = (int32_t)encoder->block_size;
    for (int i = 0; i < BALE_MAX_FILTERS && encoder->encoding.filters[i]; i++) {
        const bale_filter filter = encoder->encoding.filters[i];
        uint8_t *out = in == raw ? encoder->spare : raw;
        if (filter == BALE_FILTER_BYTEDELTA)
            byte_deltas(out, in, size, item_size);
        else if (filter == BALE_FILTER_BITSHUFFLE)
            blosc2_bitshuffle(item_size, size, in, out);
        else if (item_size > 1)
            blosc2_shuffle(item_size, size, in, out);
        else
            continue;
        in = out;
    }
    return in;
}

/* A glance at a stream that was noise before: a mask or a flat stretch may have begun. */
static bool has_runs(const uint8_t *plain, int32_t length) {
    int32_t repeats = 0;
    for (int32_t at = 0; at + 8 <= length; at += 64)
        repeats += bale_load_le(plain + at, 4) == bale_load_le(plain + at + 4, 4);
    return repeats > length / 64 / 32;
}

/* Writes a stream of at most `room` bytes, with its size before it. Returns the size of both, 0 if
 * there was no room, or one of C-Blosc2's codes. */
static int compress_stream(const bale_blosc_encoder *encoder, uint8_t *stream, int32_t room,
                           const uint8_t *plain, int32_t length) {
    if (encoder->quick) {
        const size_t size =
            ZSTD_compress2(encoder->quick, stream + 4, (size_t)room, plain, (size_t)length);
        bale_store_le(stream, 4, size);
        return ZSTD_isError(size) ? 0 : 4 + (int)size;
    }
    /* The library writes a whole chunk; its header briefly covers what precedes the stream. */
    uint8_t covered[BALE_BLOSC_LEAD], *chunk = stream - BALE_BLOSC_LEAD;
    bale_blosc_header header;
    memcpy(covered, chunk, sizeof covered);
    const int written = bale_blosc2.blosc2_compress_ctx(encoder->library, plain, length, chunk,
                                                        BALE_BLOSC_LEAD + 4 + room);
    memcpy(&header, chunk, sizeof header);
    memcpy(chunk, covered, sizeof covered);
    if (written <= 0)
        return written;
    if (bale_blosc_special_of(&header) == BALE_BLOSC_ZEROS) {
        bale_store_le(stream, 4, 0);
        return 4;
    }
    return header.flags & BALE_BLOSC_MEMCPYED || header.block_size != length
               ? 0
               : written - BALE_BLOSC_LEAD;
}

/* The same, but it always has room: copying is many times faster than any decoder, so a stream
 * that barely shrinks stays as it is. */
static int encode_stream(bale_blosc_encoder *encoder, int number, uint8_t *stream,
                         const uint8_t *plain, int32_t length) {
    const bale_encoding *encoding = &encoder->encoding;
    const bool thorough = encoding->favor == BALE_FAVOR_SIZE || encoding->level > 5;
    const bool fast = encoding->quick || encoding->codec == BALE_CODEC_LZ4 ||
                      encoding->codec == BALE_CODEC_BLOSCLZ || encoding->codec == BALE_CODEC_SNAPPY;
    struct bale_blosc_pause *pause = &encoder->pauses[number];
    int size = 0;
    if (pause->left && !has_runs(plain, length)) {
        pause->left--;
    } else {
        size = compress_stream(
            encoder, stream, length - 1 - (thorough ? 0 : length / (fast ? 8 : 64)), plain, length);
        pause->length =
            (uint8_t)(size || thorough ? 0 : bale_min(2 * pause->length + 1, MAX_PAUSE));
        pause->left = pause->length;
    }
    if (size)
        return size;
    bale_store_le(stream, 4, (uint64_t)length);
    memcpy(stream + 4, plain, (size_t)length);
    return 4 + length;
}

/* Whether all elements are finite, and within `tolerance` of the others. */
static bool all_near(const bale_blosc_encoder *encoder, const uint8_t *values,
                     const uint8_t *others, double tolerance) {
    const bale_dtype *dtype = encoder->dtype;
    for (int64_t at = 0; at < encoder->block_size; at += dtype->size)
        if (!(fabs(bale_number_load(dtype, values + at).f -
                   bale_number_load(dtype, others + at).f) <= tolerance))
            return false;
    return true;
}

/* ZFP knows no NaN or infinity, and can miss its tolerance. Such a block stays as it is. */
static bale_status encode_zfp(bale_block *block, bale_blosc_encoder *encoder, uint8_t *target,
                              const uint8_t *raw, bale_error *error) {
    const int32_t length = (int32_t)encoder->block_size;
    *block = (bale_block){raw, length, BALE_BLOCK_RAW};
    const int size = all_near(encoder, raw, raw, 0)
                         ? compress_stream(encoder, target + BALE_BLOSC_LEAD, length, raw, length)
                         : 0;
    if (size <= 0 || size >= length)
        return size < 0 ? bale_blosc_failure(size, error) : BALE_OK;
    bale_blosc_lead(target, &encoder->header, length, size);
    if (encoder->encoding.zfp_mode == BALE_ZFP_TOLERANCE) {
        BALE_TRY(bale_blosc_decode(&encoder->checker, encoder->checker.spare, length, target,
                                   BALE_BLOSC_LEAD + size, error));
        if (!all_near(encoder, raw, encoder->checker.spare,
                      pow(10, encoder->encoding.zfp_parameter)))
            return BALE_OK;
    }
    *block = (bale_block){target, BALE_BLOSC_LEAD + size, BALE_BLOCK_BLOSC};
    return BALE_OK;
}

bale_status bale_blosc_encode(bale_block *block, bale_blosc_encoder *encoder, uint8_t *target,
                              uint8_t *raw, bale_error *error) {
    if (encoder->encoding.codec == BALE_CODEC_ZFP)
        return encode_zfp(block, encoder, target ? target : encoder->spare, raw, error);
    const int32_t length = (int32_t)(encoder->block_size / stream_count(encoder));
    const uint8_t *plain = apply_filters(encoder, raw);
    if (!target)
        target = plain == raw ? encoder->spare : raw;
    int64_t total = 0;
    for (int number = 0; number < stream_count(encoder); number++, plain += length) {
        const int size =
            encode_stream(encoder, number, target + BALE_BLOSC_LEAD + total, plain, length);
        if (size < 0)
            return bale_blosc_failure(size, error);
        total += size;
    }
    bale_blosc_lead(target, &encoder->header, encoder->block_size, total);
    *block = (bale_block){target, (int32_t)(BALE_BLOSC_LEAD + total), BALE_BLOCK_BLOSC};
    return BALE_OK;
}

bale_status bale_blosc_encode_chunk(bale_block *chunk, bale_blosc_encoder *encoder, uint8_t *target,
                                    const uint8_t *raw, int64_t raw_size, bale_error *error) {
    const int written = bale_blosc2.blosc2_compress_ctx(
        encoder->library, raw, (int32_t)raw_size, target, (int32_t)raw_size + BALE_BLOSC_HEADER);
    if (written < 0)
        return bale_blosc_failure(written, error);
    bale_blosc_header header;
    memcpy(&header, target, sizeof header);
    *chunk = (bale_block){target, written, BALE_BLOCK_CHUNK};
    if (!written || header.flags & BALE_BLOSC_MEMCPYED)
        chunk->size = 0;
    else if (bale_blosc_special_of(&header) == BALE_BLOSC_ZEROS)
        *chunk = (bale_block){target, 1, BALE_BLOCK_ZERO};
    return BALE_OK;
}

bale_status bale_blosc_encode_table(int64_t *size, uint8_t *target, const void *raw,
                                    int64_t raw_size, int item_size, bale_error *error) {
    const bale_encoding encoding = {
        BALE_CODEC_LZ4, .filters = {item_size > 1 ? BALE_FILTER_SHUFFLE : BALE_FILTER_END}};
    const bale_blosc_header header = bale_blosc_header_for(&encoding, item_size);
    blosc2_context *library = bale_blosc_compressor(&header, 5, 16 * BALE_KIB, NULL);
    if (!library)
        return bale_blosc_failure(BLOSC2_ERROR_MEMORY_ALLOC, error);
    const int written = bale_blosc2.blosc2_compress_ctx(library, raw, (int32_t)raw_size, target,
                                                        (int32_t)raw_size + BALE_BLOSC_HEADER);
    bale_blosc2.blosc2_free_ctx(library);
    *size = written;
    return written > 0 ? BALE_OK : bale_blosc_failure(written, error);
}
