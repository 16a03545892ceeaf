/* Where a chunk's checksums lie. Other readers skip them, and other writers drop them.
 *
 * An ordinary chunk is: header, block starts, magic, one checksum per block, a checksum of all
 * that, blocks. A chunk of one repeated value has no room for more than its header and that value,
 * so a mark and a checksum take the place of its unused filter parameters. A chunk that decodes
 * only whole has a seal before its blocks: another magic, and one checksum of all the rest. */
#ifndef BALE_FORMAT_B2ND_CHECKSUMS_H
#define BALE_FORMAT_B2ND_CHECKSUMS_H

#include "codec/blosc_header.h"
#include "format/b2nd/fields.h"

#define CHECKSUMS_MAGIC                                                                            \
    "\x89"                                                                                         \
    "bale\x01\r\n"
#define SEAL_MAGIC                                                                                 \
    "\x89"                                                                                         \
    "bale\x02\r\n"
enum { SEAL_SIZE = 8 + 4 };
#define CONSTANT_MARK                                                                              \
    "\x89"                                                                                         \
    "b"

static inline int64_t bale_chunk_magic_at(int64_t blocks) { return BALE_BLOSC_HEADER + 4 * blocks; }
static inline int64_t bale_chunk_sums_at(int64_t blocks) { return bale_chunk_magic_at(blocks) + 8; }

/* All that precedes the blocks; its last four bytes are its checksum. */
static inline int64_t bale_chunk_head_size(int64_t blocks) {
    return bale_chunk_sums_at(blocks) + 4 * blocks + 4;
}

static inline uint32_t bale_sealed_checksum(const bale_kernels *kernels, const uint8_t *chunk,
                                            int64_t size, int64_t seal_at) {
    const int64_t rest = seal_at + SEAL_SIZE;
    return kernels->checksum(chunk, (size_t)seal_at) +
           kernels->checksum(chunk + rest, (size_t)(size - rest));
}

/* Where the seal goes: after the block starts, and after the dictionary if there is one. */
static inline int64_t bale_seal_at(const uint8_t *chunk, int64_t size, int64_t blocks) {
    const int64_t at = bale_chunk_magic_at(blocks);
    const bool dictionary = chunk[offsetof(bale_blosc_header, more_flags)] & BALE_BLOSC_DICTIONARY;
    return dictionary && at + 4 <= size ? at + 4 + bale_load_i32(chunk + at) : at;
}

static inline uint32_t bale_constant_checksum(bale_blosc_header header, const void *value,
                                              int item_size) {
    uint8_t chunk[BALE_BLOSC_HEADER + BALE_MAX_ITEM];
    memset(header.filter_meta, 0, sizeof header.filter_meta);
    memcpy(chunk, &header, sizeof header);
    memcpy(chunk + sizeof header, value, (size_t)item_size);
    return bale_frame_checksum(chunk, BALE_BLOSC_HEADER + item_size);
}

#endif
