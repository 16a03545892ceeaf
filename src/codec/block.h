/* An encoded block, and the settings that blocks are encoded with. */
#ifndef BALE_CODEC_BLOCK_H
#define BALE_CODEC_BLOCK_H

#include "base/dtype.h"

#include <bale/storage.h>

typedef enum bale_block_form {
    BALE_BLOCK_ZERO = 0, /* no data */
    BALE_BLOCK_CONSTANT, /* one element */
    BALE_BLOCK_RAW,      /* every element */
    BALE_BLOCK_PACK,
    BALE_BLOCK_BLOSC /* a Blosc chunk that holds this one block */
} bale_block_form;

/* `data` may be read BALE_SLACK bytes past its end. */
typedef struct bale_block {
    const uint8_t *data;
    int32_t size;
    bale_block_form form;
} bale_block;

typedef struct bale_encoding {
    bale_codec codec; /* never AUTO */
    int level;
} bale_encoding;

/* Checks what the caller asked for, and settles the defaults. */
bale_status bale_encoding_resolve(bale_encoding *encoding, const bale_storage *storage,
                                  bool in_file, bale_error *error);

static inline bool bale_codec_is_blosc(bale_codec codec) { return codec >= BALE_CODEC_BLOSCLZ; }

#endif
