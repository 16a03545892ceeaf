/* The codecs that add four bytes of checksum. */
#include "format/zarr/codec.h"

#include <isa-l/crc.h>
#include <libdeflate.h>

/* HDF5's variant: over big-endian pairs of bytes, and with 65535 in the place of a multiple. */
static uint32_t fletcher32(const uint8_t *data, int64_t size) {
    uint64_t low = 0, high = 0;
    for (int64_t at = 0; at < size;) {
        for (const int64_t end = bale_min(size, at + BALE_MIB); at < end; at += 2) {
            low += (uint64_t)data[at] << 8 | (at + 1 < size ? data[at + 1] : 0);
            high += low;
        }
        low = low ? (low - 1) % 65535 + 1 : 0;
        high = high ? (high - 1) % 65535 + 1 : 0;
    }
    return (uint32_t)(high << 16 | low);
}

static uint32_t rotated(uint32_t word, int by) { return word << by | word >> (32 - by); }

/* Bob Jenkins' hashlittle: three words take in 12 bytes at a time, the last padded with zeros. */
static uint32_t lookup3(const uint8_t *data, int64_t size, uint32_t seed) {
    static const int mixes[] = {4, 6, 8, 16, 19, 4}, finals[] = {14, 11, 25, 16, 4, 14, 24};
    const uint32_t first = 0xDEADBEEF + (uint32_t)size + seed;
    uint32_t words[] = {first, first, first};
    for (int64_t at = 0; at < size; at += 12) {
        uint32_t taken[3] = {0};
        memcpy(taken, data + at, (size_t)bale_min(size - at, 12));
        for (int i = 0; i < 3; i++)
            words[i] += taken[i];
        for (int i = 0; at + 12 < size && i < BALE_COUNT(mixes); i++) {
            uint32_t *before = &words[(i + 2) % 3];
            words[i % 3] = (words[i % 3] - *before) ^ rotated(*before, mixes[i]);
            *before += words[(i + 1) % 3];
        }
    }
    for (int i = 0; size && i < BALE_COUNT(finals); i++) {
        const uint32_t before = words[(i + 1) % 3];
        words[(i + 2) % 3] = (words[(i + 2) % 3] ^ before) - rotated(before, finals[i]);
    }
    return words[2];
}

enum { CRC32C, CRC32, ADLER32, FLETCHER32, LOOKUP3 };

static uint32_t checksum_of(const bale_zarr_step *step, const uint8_t *data, int64_t size) {
    switch (step->codec - bale_zarr_checksums) {
    case CRC32C:
        return ~crc32_iscsi((uint8_t *)data, (int)size, ~0U);
    case CRC32:
        return libdeflate_crc32(0, data, (size_t)size);
    case ADLER32:
        return libdeflate_adler32(1, data, (size_t)size);
    case LOOKUP3:
        return lookup3(data, size, (uint32_t)step->level);
    default:
        return fletcher32(data, size);
    }
}

static bale_status configure(bale_zarr_step *step, json_object *settings,
                             const bale_zarr_reading *reading, bale_error *error) {
    (void)reading;
    const char *location = bale_json_text(settings, "location");
    const long kind = step->codec - bale_zarr_checksums;
    step->flag = location ? strcmp(location, "end") == 0 : kind == CRC32C || kind >= FLETCHER32;
    step->level = (int)(uint32_t)json_object_get_int64(bale_json_get(settings, "initval"));
    if (bale_json_get(settings, "prefix"))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "bale lacks its 'prefix'");
    step->encoded.size += 4;
    if (step->plain.size > BALE_ZARR_MAX_CHUNK)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it covers more than the limit of 2000 MiB");
    return BALE_OK;
}

static bale_status verify(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                          bale_zarr_tools *tools, bale_error *error) {
    (void)target, (void)tools;
    const uint8_t *stored = bytes->data;
    bytes->size -= 4;
    bytes->data += step->flag || bytes->size < 0 ? 0 : 4;
    if (bytes->size < 0 || bale_load_le(stored + (step->flag ? bytes->size : 0), 4) !=
                               checksum_of(step, bytes->data, bytes->size))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it fails its %s checksum", step->codec->name);
    return BALE_OK;
}

static bale_status add(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                       bale_zarr_tools *tools, bale_error *error) {
    (void)tools, (void)error;
    memcpy(target + (step->flag ? 0 : 4), bytes->data, (size_t)bytes->size);
    bale_store_le(target + (step->flag ? bytes->size : 0), 4,
                  checksum_of(step, bytes->data, bytes->size));
    *bytes = (bale_zarr_bytes){target, bytes->size + 4};
    return BALE_OK;
}

const bale_zarr_codec bale_zarr_checksums[] = {
    [CRC32C] = {"crc32c", BALE_ZARR_NUMCODECS | BALE_ZARR_CORE, BALE_ZARR_ON_BYTES, configure,
                verify, add, .verifies = true},
    [CRC32] = {"crc32", BALE_ZARR_NUMCODECS, BALE_ZARR_ON_BYTES, configure, verify, add,
               .verifies = true},
    [ADLER32] = {"adler32", BALE_ZARR_NUMCODECS, BALE_ZARR_ON_BYTES, configure, verify, add,
                 .verifies = true},
    [FLETCHER32] = {"fletcher32", BALE_ZARR_NUMCODECS, BALE_ZARR_ON_BYTES, configure, verify, add,
                    .verifies = true},
    [LOOKUP3] = {"jenkins_lookup3", BALE_ZARR_NUMCODECS, BALE_ZARR_ON_BYTES, configure, verify, add,
                 .verifies = true},
    {NULL}};
