/* Each is one of Zarr's codecs, or a frame around a library's. */
#include "format/netcdf/hdf5/codecs.h"

#include "format/b2nd/b2nd.h"
#include "format/b2nd/fields.h"
#include "io/buffer.h"
#include "kernel/kernels.h"

#include <blosc2.h>
#include <liblzf/lzf.h>
#include <lz4.h>

enum { BZIP2 = 307, LZF = 32000, BLOSC = 32001, LZ4 = 32004, BITSHUFFLE = 32008, BLOSC2 = 32026 };

static bale_status invalid(const bale_hdf5_job *job) {
    return BALE_FAIL(job->error, BALE_ERROR_CORRUPT, "it is not valid %s data of its size",
                     job->filter->codec->name);
}

/* A negative size is a failure. */
static bale_status gives(bale_hdf5_job *job, int64_t size) {
    job->bytes = (bale_zarr_bytes){job->target, size};
    return size >= 0 ? BALE_OK : invalid(job);
}

static bale_status run_zarr(bale_hdf5_job *job, const bale_zarr_codec *list, const char *name) {
    bale_zarr_step step = {list, .plain.size = job->room, .flag = true};
    while (strcmp(step.codec->name, name) != 0)
        step.codec++;
    return step.codec->decode(&job->bytes, job->target, &step, &job->decoder->tools, job->error);
}

static bale_status undo_compressor(bale_hdf5_job *job) {
    return run_zarr(job, bale_zarr_compressors, job->filter->codec->name);
}

static bale_status undo_checksum(bale_hdf5_job *job) {
    return run_zarr(job, bale_zarr_checksums, job->filter->codec->name);
}

/* Bytes that make no whole item, such as a checksum, follow as they are. */
static bale_status undo_shuffle(bale_hdf5_job *job) {
    const int64_t item = job->filter->settings[0], size = job->bytes.size;
    if (!item || size > job->room)
        return invalid(job);
    if (item == 1 || item > size)
        return BALE_OK;
    if (item <= BLOSC_MAX_TYPESIZE)
        return gives(job,
                     blosc2_unshuffle((int32_t)item, (int32_t)size, job->bytes.data, job->target));
    const int64_t count = size / item;
    for (int64_t i = 0; i < count; i++)
        for (int64_t byte = 0; byte < item; byte++)
            job->target[i * item + byte] = job->bytes.data[byte * count + i];
    memcpy(job->target + count * item, job->bytes.data + count * item, (size_t)(size % item));
    return gives(job, size);
}

static bale_status undo_lzf(bale_hdf5_job *job) {
    static __typeof__(lzf_decompress) *decompress;
    static bale_library library = {BALE_LZF_LIBRARY, BALE_SYMBOL_NAME(lzf_decompress), &decompress};
    BALE_TRY(bale_library_load(&library, job->error));
    const int64_t size = job->bytes.size ? decompress(job->bytes.data, (unsigned)job->bytes.size,
                                                      job->target, (unsigned)job->room)
                                         : 0;
    return gives(job, size ? size : -1);
}

static bale_status undo_blosc(bale_hdf5_job *job) {
    const uint8_t *data = job->bytes.data;
    const int64_t size = job->bytes.size < BLOSC_MIN_HEADER_LENGTH ? -1 : bale_load_i32(data + 4);
    if (size < 0 || size > job->room || bale_load_i32(data + 12) < BLOSC_MIN_HEADER_LENGTH)
        return invalid(job);
    BALE_TRY(bale_blosc_decode(&job->decoder->tools.blosc, job->target, size, data,
                               bale_min(job->bytes.size, bale_load_i32(data + 12)), job->error));
    return gives(job, size);
}

static bale_status read_frame(bale_hdf5_job *job, const bale_array *frame) {
    const int ndim = frame->shape.ndim, item = frame->dtype->size;
    const int64_t size = bale_size_mul(bale_array_size(frame), item);
    if (!size || size > job->room || !frame->kind->open)
        return invalid(job);
    const bale_box whole = bale_whole_box(&frame->shape);
    const bale_region region = bale_box_region(ndim, &whole);
    const bale_span target = bale_dense_span(job->target, ndim, whole.count, item);
    bale_reader *reader = NULL;
    bale_status status =
        frame->kind->open(&reader, frame, bale_kernels_for(BALE_ISA_SCALAR), job->error);
    if (status == BALE_OK)
        status = reader->read(reader, &region, &target, job->error);
    if (reader)
        reader->close(reader);
    return status == BALE_OK ? gives(job, size) : status;
}

/* Where a frame's header has these numbers, each after a byte for its type. */
enum { HEADER_SIZE = AT_HEADER_SIZE + 1, RAW_SIZE = AT_RAW_SIZE + 1, DATA_SIZE = RAW_SIZE + 9 };

/* A frame of one Blosc chunk. If that has only zeros it is left out, and the index says so. */
static bale_status undo_plain_frame(bale_hdf5_job *job, int64_t header_size) {
    const uint8_t *header = job->bytes.data;
    const int64_t size = (int64_t)bale_load_be(header + RAW_SIZE, 8);
    job->bytes = (bale_zarr_bytes){header + header_size, job->bytes.size - header_size};
    if (bale_load_be(header + DATA_SIZE, 8)) {
        BALE_TRY(undo_blosc(job));
        return gives(job, job->bytes.size == size ? size : -1);
    }
    int64_t index;
    bale_hdf5_job inner = {job->filter, job->decoder, job->bytes, (uint8_t *)&index, 8, job->error};
    BALE_TRY(undo_blosc(&inner));
    if (inner.bytes.size != 8 || index != BALE_FRAME_ZEROS || size < 0 || size > job->room)
        return invalid(job);
    memset(job->target, 0, (size_t)size);
    return gives(job, size);
}

/* A chunk is a whole frame, which is a .b2nd file if the chunk has several axes. */
static bale_status undo_blosc2(bale_hdf5_job *job) {
    const uint8_t *header = job->bytes.data;
    const int64_t least = DATA_SIZE + 8,
                  header_size =
                      job->bytes.size < least ? 0 : (int64_t)bale_load_be(header + HEADER_SIZE, 4);
    if (header_size < least || header_size > job->bytes.size)
        return invalid(job);
    if (!memmem(header, (size_t)header_size, "\244b2nd", 5))
        return undo_plain_frame(job, header_size);
    bale_file *file;
    bale_state state = {0};
    BALE_TRY(bale_buffer_open(&file, job->decoder->tools.context, job->bytes.data, job->bytes.size,
                              job->error));
    bale_status status = bale_b2nd_read(&state, file, job->error);
    if (status == BALE_OK)
        status = read_frame(job, state.version);
    bale_release(state.version);
    bale_attributes_release(state.attributes);
    bale_file_release(file);
    return status;
}

/* The next bytes of a frame; null if it ends before. */
static const uint8_t *take(bale_hdf5_job *job, int64_t size) {
    if (size < 0 || size > job->bytes.size)
        return NULL;
    job->bytes.size -= size;
    return (job->bytes.data += size) - size;
}

/* A big-endian size, or -1. */
static int64_t take_size(bale_hdf5_job *job, int bytes) {
    const uint8_t *number = take(job, bytes);
    return number ? (int64_t)bale_load_be(number, (size_t)bytes) : -1;
}

static bool is_lz4_of(uint8_t *target, int64_t raw, const uint8_t *data, int64_t size) {
    return LZ4_decompress_safe((const char *)data, (char *)target, (int)size, (int)raw) == raw;
}

/* The raw size and that of a block, and then each block after its size. One that did not shrink is
 * kept as it is. */
static bale_status undo_lz4(bale_hdf5_job *job) {
    const int64_t total = take_size(job, 8), block = take_size(job, 4);
    if (block <= 0 || total > job->room)
        return invalid(job);
    for (int64_t at = 0; at < total; at += block) {
        const int64_t raw = bale_min(block, total - at), size = take_size(job, 4);
        const uint8_t *data = take(job, size);
        if (data && size == raw)
            memcpy(job->target + at, data, (size_t)size);
        else if (!data || !is_lz4_of(job->target + at, raw, data, size))
            return invalid(job);
    }
    return gives(job, total);
}

enum { PLAIN = 0, WITH_LZ4 = 2, WITH_ZSTD = 3 };

/* The shuffled bits of the next block, which has `raw` bytes. */
static bale_status take_bits(const uint8_t **bits, bale_hdf5_job *job, int64_t raw) {
    const unsigned codec = job->filter->settings[4];
    const int64_t size = codec == PLAIN ? raw : take_size(job, 4);
    bale_hdf5_job inner = {job->filter,         job->decoder, {take(job, size), size},
                           job->decoder->block, raw,          job->error};
    *bits = codec == PLAIN ? inner.bytes.data : inner.target;
    if (!inner.bytes.data)
        return invalid(job);
    if (codec == WITH_ZSTD)
        BALE_TRY(run_zarr(&inner, bale_zarr_compressors, "zstd"));
    const bool valid = codec == WITH_LZ4
                           ? is_lz4_of(inner.target, raw, inner.bytes.data, size)
                           : (codec == PLAIN || codec == WITH_ZSTD) && inner.bytes.size == raw;
    return valid ? BALE_OK : invalid(job);
}

/* If it is compressed, it is framed as LZ4 is. Blocks have a multiple of 8 elements, and those that
 * are left over follow as they are. */
static bale_status undo_bitshuffle(bale_hdf5_job *job) {
    const unsigned *settings = job->filter->settings;
    const int64_t item = settings[2], eight = 8 * item;
    const bool framed = settings[4] != PLAIN;
    const int64_t total = framed ? take_size(job, 8) : job->bytes.size;
    int64_t block = framed ? take_size(job, 4) : bale_size_mul(settings[3], item);
    if (!item || block < 0 || block % eight || total < 0 || total > job->room)
        return invalid(job);
    block = bale_min(block ? block : bale_max(8192 / eight, 16) * eight, total);
    const int64_t shuffled = total / eight * eight;
    BALE_TRY(bale_renew(&job->decoder->block, job->decoder->tools.context, block, 0, job->error));
    for (int64_t at = 0; at < shuffled; at += block) {
        const int64_t raw = bale_min(block, shuffled - at);
        const uint8_t *bits;
        BALE_TRY(take_bits(&bits, job, raw));
        if (blosc2_bitunshuffle((int32_t)item, (int32_t)raw, bits, job->target + at) < 0)
            return invalid(job);
    }
    const uint8_t *rest = take(job, total - shuffled);
    if (rest)
        memcpy(job->target + shuffled, rest, (size_t)(total - shuffled));
    return gives(job, rest ? total : -1);
}

const bale_hdf5_codec *bale_hdf5_codec_of(H5Z_filter_t id) {
    static const bale_hdf5_codec codecs[] = {
        {H5Z_FILTER_DEFLATE, "zlib", undo_compressor, 64 * BALE_KIB},
        {H5Z_FILTER_SHUFFLE, "shuffle", undo_shuffle},
        {H5Z_FILTER_FLETCHER32, "fletcher32", undo_checksum},
        {BALE_HDF5_ZSTD, "zstd", undo_compressor, 160 * BALE_KIB},
        {BZIP2, "bz2", undo_compressor, 4 * BALE_MIB},
        {LZF, "lzf", undo_lzf},
        {LZ4, "lz4", undo_lz4},
        {BITSHUFFLE, "bitshuffle", undo_bitshuffle, 256 * BALE_KIB},
        {BLOSC, "blosc", undo_blosc, 3 * BALE_MIB},
        {BLOSC2, "blosc2", undo_blosc2, 4 * BALE_MIB}};
    for (int i = 0; i < BALE_COUNT(codecs); i++)
        if (codecs[i].id == id)
            return &codecs[i];
    return NULL;
}
