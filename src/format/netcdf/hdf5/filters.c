/* The common filters that HDF5 has only as plugins, each a frame around a library's codec. They
 * only decode. They come before plugins, since importing netCDF4 points HDF5_PLUGIN_PATH at some
 * that are made for another HDF5.
 *
 * That of zstd claims to encode, or HDF5 would create no dataset with it. It is never asked to: the
 * writer hands over chunks that are compressed already. */
#include "codec/blosc.h"
#include "format/netcdf/hdf5/file.h"

#include <blosc2.h>
#include <bzlib.h>
#include <errno.h>
#include <liblzf/lzf.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { BZIP2 = 307, LZF = 32000, BLOSC = 32001, LZ4 = 32004, BITSHUFFLE = 32008 };

static struct { BALE_SYMBOL_POINTER(lzf_decompress) } lzf;

static int64_t least_size; /* guarded by the lock of the handles */

void bale_hdf5_expect_chunks(int64_t size) { least_size = size; }

typedef struct job {
    size_t setting_count;
    const unsigned *settings;
    const uint8_t *data; /* what is left of the stored chunk */
    int64_t size;
    uint8_t *raw;
    int64_t raw_size;
} job;

static unsigned setting(const job *self, size_t index) {
    return index < self->setting_count ? self->settings[index] : 0;
}

static bool make_room(job *self, int64_t size) {
    bale_h5.H5free_memory(self->raw);
    self->raw_size = size;
    self->raw =
        size > 0 && size <= INT32_MAX ? bale_h5.H5allocate_memory((size_t)size, false) : NULL;
    return self->raw;
}

/* Null if the chunk ends before. */
static const uint8_t *take(job *self, int64_t size) {
    if (size < 0 || size > self->size)
        return NULL;
    self->size -= size;
    return (self->data += size) - size;
}

/* A big-endian size, or -1. */
static int64_t take_size(job *self, int bytes) {
    const uint8_t *number = take(self, bytes);
    return number ? (int64_t)bale_load_be(number, (size_t)bytes) : -1;
}

/* For a stream that does not tell its size: the room doubles until `attempt` no longer gives 0. */
static bool decode_unsized(job *self, int64_t room, int64_t (*attempt)(const job *self)) {
    for (room = bale_max(room, 4 * self->size); make_room(self, bale_min(room, INT32_MAX));
         room *= 2) {
        const int64_t size = attempt(self);
        if (size || room >= INT32_MAX)
            return (self->raw_size = size) > 0;
    }
    return false;
}

static int64_t attempt_lzf(const job *self) {
    const int64_t size =
        lzf.lzf_decompress(self->data, (unsigned)self->size, self->raw, (unsigned)self->raw_size);
    return size || errno == E2BIG ? size : -1;
}

static int64_t attempt_bzip2(const job *self) {
    unsigned size = (unsigned)self->raw_size;
    const int code = BZ2_bzBuffToBuffDecompress((char *)self->raw, &size, (char *)self->data,
                                                (unsigned)self->size, 0, 0);
    return code == BZ_OUTBUFF_FULL ? 0 : code == BZ_OK && size ? (int64_t)size : -1;
}

static int64_t attempt_zstd(const job *self) {
    const size_t size =
        ZSTD_decompress(self->raw, (size_t)self->raw_size, self->data, (size_t)self->size);
    return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? 0
           : ZSTD_isError(size) || !size                          ? -1
                                                                  : (int64_t)size;
}

static bool decode_lzf(job *self) { return decode_unsized(self, setting(self, 2), attempt_lzf); }
static bool decode_bzip2(job *self) { return decode_unsized(self, 0, attempt_bzip2); }

static bool decode_zstd(job *self) {
    return decode_unsized(self, (int64_t)ZSTD_getFrameContentSize(self->data, (size_t)self->size),
                          attempt_zstd);
}

static bool decode_blosc(job *self) {
    return self->size >= BLOSC_MIN_HEADER_LENGTH &&
           make_room(self, bale_load_i32(self->data + 4)) &&
           bale_blosc_decode_once(self->raw, self->raw_size, self->data,
                                  bale_min(self->size, bale_load_i32(self->data + 12)),
                                  NULL) == BALE_OK;
}

/* The raw size and that of a block, and then each block after its size. One that did not shrink is
 * kept as it is. */
static bool decode_lz4(job *self) {
    const int64_t total = take_size(self, 8), block = take_size(self, 4);
    if (block <= 0 || !make_room(self, total))
        return false;
    for (int64_t at = 0; at < total; at += block) {
        const int64_t raw = bale_min(block, total - at), size = take_size(self, 4);
        const uint8_t *data = take(self, size);
        if (data && size == raw)
            memcpy(self->raw + at, data, (size_t)size);
        else if (!data || LZ4_decompress_safe((const char *)data, (char *)self->raw + at, (int)size,
                                              (int)raw) != raw)
            return false;
    }
    return true;
}

enum { PLAIN = 0, WITH_LZ4 = 2, WITH_ZSTD = 3 };

/* The shuffled bits of the next block, in `room` if they are compressed. Null if they are bad. */
static const uint8_t *take_bits(job *self, uint8_t *room, int64_t raw) {
    const unsigned codec = setting(self, 4);
    const int64_t size = codec == PLAIN ? raw : take_size(self, 4);
    const uint8_t *data = take(self, size);
    if (!data || codec == PLAIN)
        return data;
    const bool valid =
        codec == WITH_LZ4
            ? LZ4_decompress_safe((const char *)data, (char *)room, (int)size, (int)raw) == raw
            : codec == WITH_ZSTD &&
                  ZSTD_decompress(room, (size_t)raw, data, (size_t)size) == (size_t)raw;
    return valid ? room : NULL;
}

/* If it is compressed, it is framed as LZ4 is. Blocks have a multiple of 8 elements, and those that
 * are left over follow as they are. */
static bool decode_bitshuffle(job *self) {
    const int64_t item = setting(self, 2), eight = 8 * item;
    const bool framed = setting(self, 4) != PLAIN;
    const int64_t total = framed ? take_size(self, 8) : self->size;
    int64_t block = framed ? take_size(self, 4) : bale_size_mul(setting(self, 3), item);
    if (!item || block < 0 || !make_room(self, total))
        return false;
    block = block ? block : bale_max(8192 / eight, 16) * eight;
    const int64_t shuffled = total / eight * eight;
    uint8_t *room = bale_h5.H5allocate_memory((size_t)bale_min(block, total), false);
    bool valid = room && block % eight == 0;
    for (int64_t at = 0; valid && at < shuffled; at += block) {
        const int64_t raw = bale_min(block, shuffled - at);
        const uint8_t *bits = take_bits(self, room, raw);
        valid = bits && blosc2_bitunshuffle((int32_t)item, (int32_t)raw, bits, self->raw + at) >= 0;
    }
    bale_h5.H5free_memory(room);
    const uint8_t *rest = valid ? take(self, total - shuffled) : NULL;
    if (rest)
        memcpy(self->raw + shuffled, rest, (size_t)(total - shuffled));
    return rest;
}

static size_t run(bool (*decode)(job *self), job self, unsigned flags, size_t *capacity,
                  void **buffer) {
    const bool valid = flags & H5Z_FLAG_REVERSE && self.size <= INT32_MAX && decode(&self) &&
                       self.raw_size >= least_size;
    bale_h5.H5free_memory(valid ? *buffer : self.raw);
    if (!valid)
        return 0;
    *buffer = self.raw;
    return *capacity = (size_t)self.raw_size;
}

#define FILTER(name)                                                                               \
    static size_t filter_##name(unsigned flags, size_t count, const unsigned *settings,            \
                                size_t size, size_t *capacity, void **buffer) {                    \
        return run(decode_##name, (job){count, settings, *buffer, (int64_t)size}, flags, capacity, \
                   buffer);                                                                        \
    }
FILTER(bzip2)
FILTER(lzf)
FILTER(blosc)
FILTER(lz4)
FILTER(bitshuffle)
FILTER(zstd)

bale_status bale_hdf5_require_filter(H5Z_filter_t id, const char *name, bale_error *error) {
    static bale_library library = {BALE_LZF_LIBRARY, BALE_SYMBOL_NAME(lzf_decompress), &lzf};
    static const H5Z_class2_t own[] = {
        {H5Z_CLASS_T_VERS, BZIP2, 0, 1, "bzip2", .filter = filter_bzip2},
        {H5Z_CLASS_T_VERS, LZF, 0, 1, "lzf", .filter = filter_lzf},
        {H5Z_CLASS_T_VERS, BLOSC, 0, 1, "blosc", .filter = filter_blosc},
        {H5Z_CLASS_T_VERS, LZ4, 0, 1, "lz4", .filter = filter_lz4},
        {H5Z_CLASS_T_VERS, BITSHUFFLE, 0, 1, "bitshuffle", .filter = filter_bitshuffle},
        {H5Z_CLASS_T_VERS, BALE_HDF5_ZSTD, 1, 1, "zstd", .filter = filter_zstd}};
    if (bale_h5.H5Zget_filter_info(id, &(unsigned){0}) >= 0)
        return BALE_OK;
    if (id == LZF)
        BALE_TRY(bale_library_load(&library, error));
    for (int i = 0; i < BALE_COUNT(own); i++)
        if (own[i].id == id)
            return bale_hdf5_checked(bale_h5.H5Zregister(&own[i]), error);
    if (bale_h5.H5Zfilter_avail(id) > 0)
        return BALE_OK;
    return BALE_FAIL(
        error, BALE_ERROR_UNSUPPORTED,
        "it needs HDF5's filter %d (%.60s), for which there is no plugin in HDF5_PLUGIN_PATH", id,
        *name ? name : "unknown");
}
