/* The header of a Blosc chunk, as README_CHUNK_FORMAT of C-Blosc2 describes it. */
#ifndef BALE_CODEC_BLOSC_HEADER_H
#define BALE_CODEC_BLOSC_HEADER_H

#include "codec/encoding.h"

enum {
    BALE_BLOSC_HEADER = 32,
    BALE_BLOSC_LEAD = BALE_BLOSC_HEADER + 4, /* before the streams of a chunk with one block */
    BALE_BLOSC_FILTERS = 6,
    /* Among the ids that Blosc leaves to users. */
    BALE_BLOSC_PACK_1_ID = 186, /* has only records of version 1 */
    BALE_BLOSC_PACK_ID = 188,
    BALE_BLOSC_SNAPPY_ID = 187
};

#define BALE_BLOSC_MAX_CHUNK (INT32_MAX - BALE_BLOSC_HEADER)
#define BALE_BLOSC_MAX_BLOCK 536866816

/* `flags`; its top three bits are the codec's format. */
enum {
    BALE_BLOSC_EXTENDED = 0x05,
    BALE_BLOSC_MEMCPYED = 0x02,
    BALE_BLOSC_UNSPLIT = 0x10,
    BALE_BLOSC_USER_FORMAT = 6
};

/* `more_flags`; bits 4 to 6 are a bale_blosc_special. */
enum { BALE_BLOSC_DICTIONARY = 0x01, BALE_BLOSC_LAZY = 0x08, BALE_BLOSC_INSTRUMENTED = 0x80 };

typedef enum bale_blosc_special {
    BALE_BLOSC_ORDINARY,
    BALE_BLOSC_ZEROS,
    BALE_BLOSC_NANS,
    BALE_BLOSC_REPEATED,
    BALE_BLOSC_UNINITIALIZED
} bale_blosc_special;

typedef struct bale_blosc_header {
    uint8_t version, codec_version, flags, item_size;
    int32_t raw_size, block_size, stored_size;
    uint8_t filters[BALE_BLOSC_FILTERS];
    uint8_t codec, codec_meta;
    uint8_t filter_meta[BALE_BLOSC_FILTERS];
    uint8_t variable_blocks, more_flags;
} bale_blosc_header;

_Static_assert(sizeof(bale_blosc_header) == BALE_BLOSC_HEADER, "the struct is the stored form");

static inline bale_blosc_special bale_blosc_special_of(const bale_blosc_header *header) {
    return (bale_blosc_special)(header->more_flags >> 4 & 7);
}

/* The header of an ordinary chunk, but for its three sizes. */
bale_blosc_header bale_blosc_header_for(const bale_encoding *encoding, int item_size);

/* The other way. The codec is OTHER if bale cannot write all that the header describes. */
bale_encoding bale_blosc_encoding_of(const bale_blosc_header *header, int level);

/* Whether the block can stand as it is in a chunk of this encoding. */
bool bale_block_suits(const bale_block *block, const bale_encoding *encoding, int item_size);

bool bale_blosc_is_pack(const bale_blosc_header *header);

/* Whether a block can be decoded without the rest of its chunk. */
bool bale_blosc_blocks_stand_alone(const bale_blosc_header *header);

/* Refuses, by name, what this build cannot decode or what would make C-Blosc2 load a plugin. */
bale_status bale_blosc_check_features(const bale_blosc_header *header, bale_error *error);

/* Writes the BALE_BLOSC_LEAD bytes that make a chunk of one block out of the `size` bytes of
 * streams that follow them. */
void bale_blosc_lead(uint8_t *lead, const bale_blosc_header *header, int64_t raw_size,
                     int64_t size);

#endif
