/* Where a chunk's checksums lie. Other readers skip them, and other writers drop them.
 *
 * An ordinary chunk is: header, block starts, magic, one checksum per block, a checksum of all
 * that, blocks. A chunk of one repeated value has no room for more than its header and that value,
 * so a mark and a checksum take the place of its unused filter parameters. */
#ifndef BALE_FORMAT_B2ND_CHECKSUMS_H
#define BALE_FORMAT_B2ND_CHECKSUMS_H

#include "codec/blosc_header.h"
#include "format/b2nd/fields.h"

#define CHECKSUMS_MAGIC                                                                            \
    "\x89"                                                                                         \
    "bale\x01\r\n"
#define CONSTANT_MARK                                                                              \
    "\x89"                                                                                         \
    "b"

static inline int64_t bale_chunk_magic_at(int64_t blocks) { return BALE_BLOSC_HEADER + 4 * blocks; }
static inline int64_t bale_chunk_sums_at(int64_t blocks) { return bale_chunk_magic_at(blocks) + 8; }

/* All that precedes the blocks; its last four bytes are its checksum. */
static inline int64_t bale_chunk_head_size(int64_t blocks) {
    return bale_chunk_sums_at(blocks) + 4 * blocks + 4;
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
