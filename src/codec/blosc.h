/* The standard codecs and filters, through C-Blosc2. Each object serves one thread.
 * C-Blosc2 allocates for itself; the `scratch` functions give an allowance for that. */
#ifndef BALE_CODEC_BLOSC_H
#define BALE_CODEC_BLOSC_H

#include "codec/blosc_header.h"

#include <bale/context.h>

typedef struct bale_blosc_encoder {
    struct blosc2_context_s *library;
    bale_blosc_header header;
    bale_codec codec;
    int64_t block_size;
    uint8_t *planes;
    /* Per byte plane: for how many more blocks it is not worth trying, and for how many last time.
     */
    struct bale_blosc_pause {
        uint8_t left, length;
    } pauses[BALE_MAX_ITEM];
} bale_blosc_encoder;

int64_t bale_blosc_bound(int64_t block_size, int item_size);
int64_t bale_blosc_encoder_scratch(const bale_encoding *encoding, int64_t block_size);

bale_status bale_blosc_encoder_init(bale_blosc_encoder *encoder, bale_context *context,
                                    const bale_encoding *encoding, int64_t block_size,
                                    int item_size, bale_error *error);
void bale_blosc_encoder_free(bale_blosc_encoder *encoder);

/* Encodes one block into `target`, which has room for the bound. */
bale_status bale_blosc_encode(bale_block *block, bale_blosc_encoder *encoder, uint8_t *target,
                              const uint8_t *raw, bale_error *error);

/* A zeroed decoder is ready. Some codecs and filters also need the array's geometry. */
typedef struct bale_blosc_decoder {
    struct blosc2_context_s *library;
    struct blosc2_schunk *owner;
    const uint8_t *geometry; /* a b2nd metalayer, or null */
    int32_t geometry_size;
} bale_blosc_decoder;

int64_t bale_blosc_decoder_scratch(int64_t block_size);
void bale_blosc_decoder_free(bale_blosc_decoder *decoder);

/* Decodes a chunk whose features have been checked, and which must hold exactly `raw_size` bytes.
 */
bale_status bale_blosc_decode(bale_blosc_decoder *decoder, void *raw, int64_t raw_size,
                              const uint8_t *chunk, int64_t size, bale_error *error);

/* Compresses a small table, such as a frame's index, into a chunk of its own. `target` has room
 * for `raw_size + BALE_BLOSC_HEADER` bytes. */
bale_status bale_blosc_encode_table(int64_t *size, uint8_t *target, const void *raw,
                                    int64_t raw_size, int item_size, bale_error *error);

#endif
