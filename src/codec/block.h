/* An encoded block. */
#ifndef BALE_CODEC_BLOCK_H
#define BALE_CODEC_BLOCK_H

#include "base/dtype.h"

typedef enum bale_block_form {
    BALE_BLOCK_ZERO = 0, /* no data */
    BALE_BLOCK_CONSTANT, /* one element */
    BALE_BLOCK_RAW,      /* every element */
    BALE_BLOCK_PACK,
    BALE_BLOCK_BLOSC, /* a Blosc chunk that holds this one block */
    BALE_BLOCK_CHUNK  /* a Blosc chunk that holds all blocks of its chunk, and decodes only whole */
} bale_block_form;

/* `data` may be read BALE_SLACK bytes past its end. */
typedef struct bale_block {
    const uint8_t *data;
    int32_t size;
    bale_block_form form;
} bale_block;

#endif
