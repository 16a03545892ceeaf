/* Blocks of an array whose codec is ZFP.
 *
 * ZFP has no NaN or infinity, can miss its tolerance beside a huge value, and pays for the padding
 * of its cells of 4 along each axis. Such a block is instead rounded to the tolerance, if there is
 * one, and given to zstd. Each Blosc chunk names its own codec, so any reader of Blosc takes that.
 */
#ifndef BALE_CODEC_ZFP_H
#define BALE_CODEC_ZFP_H

#include "codec/blosc.h"
#include "kernel/kernels.h"

typedef struct bale_zfp_encoder {
    const bale_kernels *kernels;
    bale_blosc_encoder *zfp, fallback;
    uint8_t *copy;
    bool exact; /* as if each block were */
} bale_zfp_encoder;

typedef struct bale_zfp_block {
    const uint8_t *plain; /* whole strips, with zeros for padding */
    const int64_t *valid;
    bool exact; /* it has earlier values, which each encoding would move a little further */
    bool alone; /* it shares no header with other blocks, so it can have another codec */
} bale_zfp_block;

/* Beside that of the encoder `zfp`. */
int64_t bale_zfp_encoder_scratch(int64_t items, int item_size);

/* Free the encoder even if this fails. */
bale_status bale_zfp_encoder_init(bale_zfp_encoder *encoder, bale_context *context,
                                  const bale_kernels *kernels, bale_blosc_encoder *zfp,
                                  bale_error *error);
void bale_zfp_encoder_free(bale_zfp_encoder *encoder);

/* The block lies in the encoder, or is the plain one. */
bale_status bale_zfp_encode(bale_block *block, bale_zfp_encoder *encoder,
                            const bale_zfp_block *given, bale_error *error);

#endif
