/* The standard codecs and filters, through C-Blosc2. Each object serves one thread.
 * The libraries allocate for themselves, and the `scratch` functions allow for what they touch of
 * that: C-Blosc2 asks for four blocks, but uses only one for each filter that it runs. */
#ifndef BALE_CODEC_BLOSC_H
#define BALE_CODEC_BLOSC_H

#include "codec/blosc_header.h"

#include <bale/context.h>

/* The shape of a block, which ZFP and some filters need. */
typedef struct bale_blosc_geometry {
    int ndim;
    const int64_t *block;
} bale_blosc_geometry;

/* A zeroed decoder is ready. */
typedef struct bale_blosc_decoder {
    bale_blosc_geometry geometry;
    struct blosc2_context_s *library;
    struct blosc2_schunk *owner;
    bale_context *context; /* optional: lets it undo the filters of a large block by itself */
    uint8_t *spare;
} bale_blosc_decoder;

int64_t bale_blosc_decoder_scratch(const bale_encoding *encoding, int64_t block_size);
void bale_blosc_decoder_free(bale_blosc_decoder *decoder);

/* Decodes a chunk of Blosc 2 or 1, which must hold exactly `raw_size` bytes. */
bale_status bale_blosc_decode(bale_blosc_decoder *decoder, void *raw, int64_t raw_size,
                              const uint8_t *chunk, int64_t size, bale_error *error);

/* The same with a decoder for this one call. */
bale_status bale_blosc_decode_once(void *raw, int64_t raw_size, const uint8_t *chunk, int64_t size,
                                   bale_error *error);

typedef struct bale_blosc_encoder {
    bale_encoding encoding;
    bale_blosc_header header;
    const bale_dtype *dtype;
    int64_t block_size;
    struct blosc2_context_s *library;
    struct ZSTD_CCtx_s *quick;
    bale_blosc_decoder
        checker;    /* for ZFP, into its own spare; the library shares its super-chunk */
    uint8_t *spare; /* with room for the bound */
    /* Per stream: for how many more blocks it is not worth trying, and for how many last time. */
    struct bale_blosc_pause {
        uint8_t left, length;
    } pauses[UINT8_MAX];
} bale_blosc_encoder;

int64_t bale_blosc_bound(int64_t block_size, int item_size);

/* What a codec itself takes to compress `size` bytes at one of its own levels, or of Blosc's. */
int64_t bale_zstd_encoder_scratch(int level, int64_t size);
int64_t bale_blosc_tables_scratch(bale_codec codec, int level, int64_t size);

int64_t bale_blosc_encoder_scratch(const bale_encoding *encoding, int64_t block_size,
                                   int item_size);

/* Free the encoder even if this fails. */
bale_status bale_blosc_encoder_init(bale_blosc_encoder *encoder, bale_context *context,
                                    const bale_encoding *encoding, const bale_dtype *dtype,
                                    bale_blosc_geometry geometry, bale_error *error);
void bale_blosc_encoder_free(bale_blosc_encoder *encoder);

/* Encodes one block, or leaves it where it is. `raw` and `target` have room for the bound, and
 * `raw` is overwritten. With a null `target`, the block lies in `raw` or in the encoder. */
bale_status bale_blosc_encode(bale_block *block, bale_blosc_encoder *encoder, uint8_t *target,
                              uint8_t *raw, bale_error *error);

/* For an encoding that ties blocks: encodes a chunk of `raw_size` bytes into `target`, which has
 * room for those and a header. The chunk's size is 0 if it did not shrink. */
bale_status bale_blosc_encode_chunk(bale_block *chunk, bale_blosc_encoder *encoder, uint8_t *target,
                                    const uint8_t *raw, int64_t raw_size, bale_error *error);

/* Compresses something small, such as a frame's index, into a chunk of its own. `target` has room
 * for `raw_size + BALE_BLOSC_HEADER` bytes. */
bale_status bale_blosc_encode_table(int64_t *size, uint8_t *target, const void *raw,
                                    int64_t raw_size, int item_size, bale_error *error);

#endif
