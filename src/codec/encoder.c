#include "codec/encoder.h"

#include "base/memory.h"
#include "base/shape.h"
#include "codec/entropy/entropy.h"
#include "kernel/copy.h"

static int64_t raw_room(const bale_dtype *dtype, int64_t items) {
    return bale_round_up(items, BALE_STRIP) * dtype->size;
}

int64_t bale_encoder_bound(const bale_encoding *encoding, const bale_dtype *dtype, int64_t items) {
    if (encoding->codec == BALE_CODEC_PACK)
        return bale_pack_bound(items, dtype);
    if (bale_codec_is_blosc(encoding->codec))
        return bale_blosc_bound(items * dtype->size, dtype->size);
    return raw_room(dtype, items);
}

/* Without a codec, elements collect at the target. Blosc's may encode into their place. */
static int64_t raw_size(const bale_encoding *encoding, const bale_dtype *dtype, int64_t items) {
    if (encoding->codec == BALE_CODEC_NONE)
        return 0;
    if (bale_encoding_has_entropy(encoding))
        return raw_room(dtype, items + BALE_PACK_GROUP);
    return bale_max(raw_room(dtype, items), bale_codec_is_blosc(encoding->codec)
                                                ? bale_encoder_bound(encoding, dtype, items)
                                                : 0);
}

int64_t bale_encoder_scratch(const bale_encoding *encoding, const bale_dtype *dtype,
                             int64_t items) {
    int64_t scratch = raw_size(encoding, dtype, items);
    if (encoding->codec == BALE_CODEC_PACK)
        scratch += bale_pack_scratch(items, dtype);
    if (bale_encoding_has_entropy(encoding))
        scratch += bale_entropy_encoder_scratch(items, dtype);
    if (encoding->codec == BALE_CODEC_ZFP)
        scratch += bale_zfp_encoder_scratch(items, dtype->size);
    if (bale_codec_is_blosc(encoding->codec))
        scratch += bale_blosc_encoder_scratch(encoding, items * dtype->size, dtype->size);
    return scratch;
}

bale_status bale_encoder_init(bale_encoder *encoder, bale_context *context,
                              const bale_kernels *kernels, const bale_encoding *encoding,
                              const bale_dtype *dtype, bale_blosc_geometry geometry,
                              bale_error *error) {
    const int64_t items = bale_volume(geometry.ndim, geometry.block);
    *encoder = (bale_encoder){kernels, dtype, encoding->codec, geometry, items, .target = NULL};
    if (encoding->codec != BALE_CODEC_NONE)
        BALE_TRY(BALE_NEW_BYTES(encoder->raw, context, raw_size(encoding, dtype, items), error));
    if (encoding->codec == BALE_CODEC_PACK) {
        BALE_TRY(BALE_NEW_BYTES(encoder->scratch, context, bale_pack_scratch(items, dtype), error));
        encoder->pack = bale_pack_encoder_in(encoder->scratch, kernels, dtype);
        const double step = bale_encoding_step(encoding, dtype);
        if (step != 0)
            encoder->pack.named = (bale_lattice){BALE_LATTICE_PRODUCT, step};
    }
    if (bale_encoding_has_entropy(encoding))
        BALE_TRY(BALE_NEW_BYTES(encoder->entropy, context,
                                bale_entropy_encoder_scratch(items, dtype), error));
    if (bale_codec_is_blosc(encoding->codec))
        BALE_TRY(
            bale_blosc_encoder_init(&encoder->blosc, context, encoding, dtype, geometry, error));
    if (encoding->codec == BALE_CODEC_ZFP)
        return bale_zfp_encoder_init(&encoder->zfp, context, kernels, &encoder->blosc, error);
    return BALE_OK;
}

void bale_encoder_free(bale_encoder *encoder) {
    bale_free(encoder->raw);
    bale_free(encoder->scratch);
    bale_free(encoder->entropy);
    bale_zfp_encoder_free(&encoder->zfp);
    bale_blosc_encoder_free(&encoder->blosc);
}

void bale_encoder_reset(bale_encoder *encoder) {
    if (encoder->scratch)
        bale_pack_forget(&encoder->pack);
    memset(encoder->blosc.pauses, 0, sizeof encoder->blosc.pauses);
}

void bale_encoder_begin(bale_encoder *encoder, uint8_t *target, const int64_t *shape) {
    encoder->target = target;
    encoder->filled = 0;
    if (encoder->codec == BALE_CODEC_PACK)
        bale_pack_begin(&encoder->pack, target, encoder->geometry.ndim, shape);
}

uint8_t *bale_encoder_plain(const bale_encoder *encoder) {
    return encoder->codec == BALE_CODEC_NONE ? encoder->target : encoder->raw;
}

void *bale_encoder_place(const bale_encoder *encoder) {
    if (encoder->codec == BALE_CODEC_PACK && !encoder->entropy)
        return NULL;
    return bale_encoder_plain(encoder) + encoder->filled * encoder->dtype->size;
}

/* pack looks at no more than the first `seen` elements of each run. */
static void append(bale_encoder *encoder, const void *values, int64_t count, int64_t seen) {
    const int size = encoder->dtype->size;
    void *place = bale_encoder_place(encoder);
    if (place && place != values)
        memcpy(place, values, (size_t)(count * size));
    for (int64_t at = 0; encoder->codec == BALE_CODEC_PACK && at < count; at += BALE_RUN)
        bale_pack_run(&encoder->pack, (const uint8_t *)values + at * size,
                      bale_min(count - at, seen));
    encoder->filled += count;
}

void bale_encoder_append(bale_encoder *encoder, const void *values, int64_t count) {
    append(encoder, values, count, BALE_RUN);
}

/* The record of a constant run does not depend on its length. */
void bale_encoder_append_constant(bale_encoder *encoder, const void *values, int64_t count) {
    append(encoder, values, count, bale_is_real(encoder->dtype) ? BALE_PACK_GROUP : BALE_RUN);
}

/* A block that pack did not shrink is turned back, so none is ever larger than its elements. */
static void finish_pack(bale_block *block, bale_encoder *encoder) {
    const int size = encoder->dtype->size;
    int64_t packed = bale_pack_finish(&encoder->pack);
    if (encoder->entropy)
        packed = bale_pack_to_entropy(&encoder->pack, packed, encoder->raw, encoder->entropy);
    *block = (bale_block){encoder->target, (int32_t)packed, BALE_BLOCK_PACK};
    if (packed < encoder->items * size)
        return;
    bale_pack_reader reader;
    bale_pack_open(&reader, block, encoder->dtype, encoder->items, encoder->kernels);
    for (int64_t at = 0; at < encoder->filled; at += BALE_RUN)
        bale_pack_next(&reader, encoder->raw + at * size, bale_min(encoder->filled - at, BALE_RUN));
    *block = (bale_block){encoder->raw, (int32_t)(encoder->items * size), BALE_BLOCK_RAW};
    if (encoder->filled == encoder->items)
        return;
    const bale_extents *shape = &encoder->pack.shape;
    bale_span padded = {.data = memset(encoder->target, 0, (size_t)block->size)},
              clipped = {.data = encoder->raw};
    bale_c_strides(padded.strides, shape->ndim, encoder->geometry.block, size);
    bale_c_strides(clipped.strides, shape->ndim, shape->length, size);
    bale_copy_span(&padded, &clipped, shape->ndim, shape->length, size, false);
    block->data = padded.data;
}

bale_status bale_encoder_finish(bale_block *block, bale_encoder *encoder, bale_error *error) {
    if (encoder->codec == BALE_CODEC_PACK) {
        finish_pack(block, encoder);
        return BALE_OK;
    }
    const int size = encoder->dtype->size;
    memset(bale_encoder_place(encoder), 0, (size_t)((encoder->items - encoder->filled) * size));
    if (bale_codec_is_blosc(encoder->codec))
        return bale_blosc_encode(block, &encoder->blosc, encoder->target, encoder->raw, error);
    *block = (bale_block){encoder->target, (int32_t)(encoder->items * size), BALE_BLOCK_RAW};
    return BALE_OK;
}
