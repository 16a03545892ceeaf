/* Zarr's compressors, each of them a call to its library. */
#include "format/zarr/codec.h"

#include "base/library.h"
#include "base/text.h"

#include <blosc.h>
#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>

#define WORK(name)                                                                                 \
    static bale_status name(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,   \
                            __attribute__((unused)) bale_zarr_tools *tools, bale_error *error)

/* A negative size is a failure. */
static bale_status decoded(bale_zarr_bytes *bytes, const uint8_t *target, int64_t size,
                           const bale_zarr_step *step, bale_error *error) {
    *bytes = (bale_zarr_bytes){target, size};
    return size >= 0 ? BALE_OK
                     : BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is not valid %s data of its size",
                                 step->codec->name);
}

/* There is always room, so only memory can lack. */
static bale_status encoded(bale_zarr_bytes *bytes, const uint8_t *target, int64_t size,
                           bale_error *error) {
    *bytes = (bale_zarr_bytes){target, size};
    return bale_allocated(size > 0, error);
}

static bale_status configure(bale_zarr_step *step, json_object *settings,
                             const bale_zarr_reading *reading, bale_error *error) {
    (void)reading;
    if (step->plain.size > BALE_ZARR_MAX_CHUNK)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it takes %lld bytes at once, and the limit is 2000 MiB",
                         (long long)step->plain.size);
    step->level = bale_zarr_setting(settings, "level", 1, -131072, 22);
    step->flag = bale_zarr_setting(settings, "checksum", 0, 0, 1);
    step->encoded.size = bale_min(step->plain.size + step->plain.size / 64 + 1024, INT32_MAX);
    step->encoded.exact = false;
    return BALE_OK;
}

WORK(decode_zstd) {
    if (!tools->zstd_decoder)
        BALE_TRY(bale_allocated((tools->zstd_decoder = ZSTD_createDCtx()), error));
    const size_t size = ZSTD_decompressDCtx(tools->zstd_decoder, target, (size_t)step->plain.size,
                                            bytes->data, (size_t)bytes->size);
    return decoded(bytes, target, ZSTD_isError(size) ? -1 : (int64_t)size, step, error);
}

WORK(encode_zstd) {
    if (!tools->zstd_encoder)
        BALE_TRY(bale_allocated((tools->zstd_encoder = ZSTD_createCCtx()), error));
    ZSTD_CCtx_setParameter(tools->zstd_encoder, ZSTD_c_compressionLevel, step->level);
    ZSTD_CCtx_setParameter(tools->zstd_encoder, ZSTD_c_checksumFlag, step->flag);
    const size_t size = ZSTD_compress2(tools->zstd_encoder, target, (size_t)step->encoded.size,
                                       bytes->data, (size_t)bytes->size);
    return encoded(bytes, target, ZSTD_isError(size) ? -1 : (int64_t)size, error);
}

static bool is_gzip(const bale_zarr_step *step) { return step->codec->name[0] == 'g'; }

/* A gzip stream can be several, one after another. */
WORK(decode_deflate) {
    if (!tools->inflater)
        BALE_TRY(bale_allocated((tools->inflater = libdeflate_alloc_decompressor()), error));
    size_t used = 0, size = 0;
    do {
        size_t in, out;
        if ((is_gzip(step) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex)(
                tools->inflater, bytes->data + used, (size_t)bytes->size - used, target + size,
                (size_t)step->plain.size - size, &in, &out) != LIBDEFLATE_SUCCESS)
            return decoded(bytes, target, -1, step, error);
        used += in;
        size += out;
    } while (is_gzip(step) && used < (size_t)bytes->size && bytes->data[used]);
    return decoded(bytes, target, (int64_t)size, step, error);
}

WORK(encode_deflate) {
    const int level = step->level < 0 ? 6 : (int)bale_min(step->level, 9);
    if (!tools->deflater || tools->deflater_level != level) {
        libdeflate_free_compressor(tools->deflater);
        tools->deflater_level = level;
        BALE_TRY(bale_allocated((tools->deflater = libdeflate_alloc_compressor(level)), error));
    }
    const size_t size = (is_gzip(step) ? libdeflate_gzip_compress : libdeflate_zlib_compress)(
        tools->deflater, bytes->data, (size_t)bytes->size, target, (size_t)step->encoded.size);
    return encoded(bytes, target, (int64_t)size, error);
}

/* numcodecs puts the plain size first. */
WORK(decode_lz4) {
    const int size = bytes->size < 4
                         ? -1
                         : LZ4_decompress_safe((const char *)bytes->data + 4, (char *)target,
                                               (int)bytes->size - 4, (int)step->plain.size);
    return decoded(bytes, target, size >= 0 && size == bale_load_i32(bytes->data) ? size : -1, step,
                   error);
}

WORK(encode_lz4) {
    bale_store_le(target, 4, (uint64_t)bytes->size);
    const int size = LZ4_compress_default((const char *)bytes->data, (char *)target + 4,
                                          (int)bytes->size, (int)step->encoded.size - 4);
    return encoded(bytes, target, size ? size + 4 : 0, error);
}

WORK(decode_bz2) {
    unsigned size = (unsigned)step->plain.size;
    const int outcome = BZ2_bzBuffToBuffDecompress((char *)target, &size, (char *)bytes->data,
                                                   (unsigned)bytes->size, 0, 0);
    BALE_TRY(bale_allocated(outcome != BZ_MEM_ERROR, error));
    return decoded(bytes, target, outcome == BZ_OK ? (int64_t)size : -1, step, error);
}

WORK(encode_bz2) {
    unsigned size = (unsigned)step->encoded.size;
    const int outcome =
        BZ2_bzBuffToBuffCompress((char *)target, &size, (char *)bytes->data, (unsigned)bytes->size,
                                 (int)bale_clamp(step->level, 1, 9), 0, 0);
    return encoded(bytes, target, outcome == BZ_OK ? size : 0, error);
}

static bale_status configure_lzma(bale_zarr_step *step, json_object *settings,
                                  const bale_zarr_reading *reading, bale_error *error) {
    enum { XZ = 1, RAW = 3 };
    const int container = bale_zarr_setting(settings, "format", XZ, 0, RAW);
    step->read_only = container != XZ;
    if (container == RAW)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "bale lacks its raw format");
    return configure(step, settings, reading, error);
}

WORK(decode_lzma) {
    lzma_stream stream = {bytes->data, (size_t)bytes->size, .next_out = target,
                          .avail_out = (size_t)step->plain.size};
    lzma_ret outcome = lzma_auto_decoder(&stream, 100 * BALE_MIB, 0); /* enough for any preset */
    while (outcome == LZMA_OK)
        outcome = lzma_code(&stream, LZMA_FINISH);
    const int64_t size = outcome == LZMA_STREAM_END ? (int64_t)stream.total_out : -1;
    lzma_end(&stream);
    BALE_TRY(bale_allocated(outcome != LZMA_MEM_ERROR, error));
    return decoded(bytes, target, size, step, error);
}

/* Higher presets take a hundred megabytes for each thread. */
WORK(encode_lzma) {
    size_t size = 0;
    const lzma_ret outcome =
        lzma_easy_buffer_encode(1, LZMA_CHECK_CRC64, NULL, bytes->data, (size_t)bytes->size, target,
                                &size, (size_t)step->encoded.size);
    return encoded(bytes, target, outcome == LZMA_OK ? (int64_t)size : 0, error);
}

static bale_status configure_blosc(bale_zarr_step *step, json_object *settings,
                                   const bale_zarr_reading *reading, bale_error *error) {
    static const char *const shuffles[] = {"noshuffle", "shuffle", "bitshuffle"};
    const char *inner = bale_json_text(settings, "cname"),
               *word = bale_json_text(settings, "shuffle");
    BALE_TRY(configure(step, settings, reading, error));
    step->level = bale_zarr_setting(settings, "clevel", 5, 0, 9);
    step->block_size = bale_zarr_setting(settings, "blocksize", 0, 0, INT32_MAX);
    step->item_size = bale_zarr_setting(settings, "typesize", step->plain.type.dtype->size, 1, 255);
    step->shuffle = bale_zarr_setting(settings, "shuffle", BLOSC_SHUFFLE, -1, BLOSC_BITSHUFFLE);
    if (step->shuffle < 0)
        step->shuffle = step->item_size == 1 ? BLOSC_BITSHUFFLE : BLOSC_SHUFFLE;
    /* A chunk's own header tells how to decode it. */
    step->read_only =
        (word && bale_parse_choice(&step->shuffle, word, shuffles, 3, "", NULL) != BALE_OK) ||
        bale_parse_codec(&step->inner, inner ? inner : "lz4", NULL) != BALE_OK ||
        step->inner < BALE_CODEC_BLOSCLZ || step->inner > BALE_CODEC_ZSTD;
    return BALE_OK;
}

WORK(decode_blosc) {
    const bool first_version = bytes->size >= BLOSC_MIN_HEADER_LENGTH &&
                               (bytes->data[2] & BALE_BLOSC_EXTENDED) != BALE_BLOSC_EXTENDED;
    const int64_t size = first_version ? bale_load_i32(bytes->data + 4) : -1;
    if (size < 0 || size > step->plain.size)
        return decoded(bytes, target, -1, step, error);
    BALE_TRY(bale_blosc_decode(&tools->blosc, target, size, bytes->data, bytes->size, error));
    return decoded(bytes, target, size, step, error);
}

/* Zarr's Blosc is version 1, whose readers cannot read what C-Blosc2 writes. */
WORK(encode_blosc) {
    static __typeof__(blosc_compress_ctx) *compress;
    static bale_library library = {BALE_BLOSC_LIBRARY, BALE_SYMBOL_NAME(blosc_compress_ctx),
                                   &compress};
    BALE_TRY(bale_library_load(&library, error));
    const int size = compress(step->level, step->shuffle, (size_t)step->item_size,
                              (size_t)bytes->size, bytes->data, target, (size_t)step->encoded.size,
                              bale_codec_name(step->inner), (size_t)step->block_size, 1);
    return encoded(bytes, target, size, error);
}

static int64_t zstd_scratch(const bale_zarr_step *step, bool encoding) {
    return encoding ? bale_zstd_encoder_scratch(step->level, step->plain.size) : 160 * BALE_KIB;
}

/* Blosc cuts a chunk into blocks of its own: of a mebibyte at most, and of a quarter for zstd up to
 * level 5. It has two buffers for those, and bitshuffle one more. */
static int64_t blosc_scratch(const bale_zarr_step *step, bool encoding) {
    const bool small = encoding && step->inner == BALE_CODEC_ZSTD && step->level <= 5;
    const int64_t block =
        bale_min(step->plain.size, bale_max(step->block_size, small ? BALE_MIB / 4 : BALE_MIB));
    return (2 + (step->shuffle == BLOSC_BITSHUFFLE)) * block +
           (encoding ? bale_blosc_tables_scratch(step->inner, step->level, block) : 160 * BALE_KIB);
}

static int64_t deflate_scratch(const bale_zarr_step *step, bool encoding) {
    (void)step;
    return (encoding ? 768 : 64) * BALE_KIB;
}

static int64_t lz4_scratch(const bale_zarr_step *step, bool encoding) {
    (void)step;
    return encoding ? 32 * BALE_KIB : 0;
}

/* By its manual: eight or four bytes for each in a block, of up to 900 kB. */
static int64_t bz2_scratch(const bale_zarr_step *step, bool encoding) {
    return 400000 + (encoding ? 8 : 4) * bale_min(step->plain.size, 900000);
}

/* A decoder fills its dictionary no further than the plain size. */
static int64_t lzma_scratch(const bale_zarr_step *step, bool encoding) {
    return encoding ? (int64_t)lzma_easy_encoder_memusage(1)
                    : 128 * BALE_KIB + bale_min(step->plain.size, 64 * BALE_MIB);
}

#define BOTH (BALE_ZARR_NUMCODECS | BALE_ZARR_CORE)

const bale_zarr_codec bale_zarr_compressors[] = {
    {"zstd", BOTH, BALE_ZARR_ON_BYTES, configure, decode_zstd, encode_zstd, zstd_scratch},
    {"blosc", BOTH, BALE_ZARR_ON_BYTES, configure_blosc, decode_blosc, encode_blosc, blosc_scratch},
    {"gzip", BOTH, BALE_ZARR_ON_BYTES, configure, decode_deflate, encode_deflate, deflate_scratch},
    {"zlib", BOTH, BALE_ZARR_ON_BYTES, configure, decode_deflate, encode_deflate, deflate_scratch},
    {"lz4", BALE_ZARR_NUMCODECS, BALE_ZARR_ON_BYTES, configure, decode_lz4, encode_lz4,
     lz4_scratch},
    {"bz2", BOTH, BALE_ZARR_ON_BYTES, configure, decode_bz2, encode_bz2, bz2_scratch},
    {"lzma", BALE_ZARR_NUMCODECS, BALE_ZARR_ON_BYTES, configure_lzma, decode_lzma, encode_lzma,
     lzma_scratch},
    {NULL}};

void bale_zarr_tools_free(bale_zarr_tools *tools) {
    for (int depth = 0; depth <= BALE_ZARR_MAX_NESTING; depth++) {
        bale_free(tools->buffers[depth][0]);
        bale_free(tools->buffers[depth][1]);
    }
    ZSTD_freeDCtx(tools->zstd_decoder);
    ZSTD_freeCCtx(tools->zstd_encoder);
    libdeflate_free_decompressor(tools->inflater);
    libdeflate_free_compressor(tools->deflater);
    bale_blosc_decoder_free(&tools->blosc);
    bale_free(tools->pack);
}
