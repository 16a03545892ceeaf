#include "codec/tuner.h"

#include "base/memory.h"

#include <math.h>

/* `cost` multiplies the size: a slower way must be that much smaller to win. It is 0 where the way
 * is not considered, and indexed by the favor: balance, speed, size. */
static const struct candidate {
    bale_codec codec;
    int level;
    bool quick;
    bale_filter filters[2];
    double cost[3];
} candidates[] = {
    {BALE_CODEC_PACK, 0, false, {BALE_FILTER_END}, {0, 0, 0.97}},
    {BALE_CODEC_LZ4, 5, false, {BALE_FILTER_SHUFFLE}, {1, 1, 0}},
    {BALE_CODEC_LZ4, 5, false, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {0, 1.1, 0}},
    {BALE_CODEC_LZ4, 5, false, {BALE_FILTER_END}, {1, 0.95, 0}},
    {BALE_CODEC_ZSTD, 1, true, {BALE_FILTER_SHUFFLE}, {1.07, 0, 0}},
    {BALE_CODEC_ZSTD, 1, true, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {1.09, 0, 0}},
    {BALE_CODEC_ZSTD, 1, false, {BALE_FILTER_SHUFFLE}, {1.15, 0, 0.998}},
    {BALE_CODEC_ZSTD, 1, false, {BALE_FILTER_END}, {1.15, 0, 0.998}},
    {BALE_CODEC_ZSTD, 1, false, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {0, 0, 0.998}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_SHUFFLE}, {0, 0, 1}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {0, 0, 1}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_BITSHUFFLE}, {0, 0, 1}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_END}, {0, 0, 1}},
};

static bale_encoding encoding_for(const struct candidate *candidate, const bale_encoding *wanted) {
    return (bale_encoding){candidate->codec,
                           candidate->level,
                           {candidate->filters[0], candidate->filters[1]},
                           candidate->filters[0] != BALE_FILTER_END,
                           .keep_bits = wanted->keep_bits,
                           .favor = wanted->favor,
                           .quick = candidate->quick,
                           .tolerance = wanted->tolerance};
}

static bool is_considered(const struct candidate *candidate, const bale_encoding *wanted) {
    return candidate->cost[wanted->favor] != 0 &&
           (candidate->codec != BALE_CODEC_PACK || wanted->codec == BALE_CODEC_PACK);
}

int64_t bale_tuner_costliest(const bale_encoding *encoding, const bale_dtype *dtype,
                             int64_t items) {
    int64_t most = 0;
    for (const struct candidate *each = candidates; each < candidates + BALE_COUNT(candidates);
         each++) {
        const bale_encoding trial = encoding_for(each, encoding);
        if (is_considered(each, encoding))
            most = bale_max(most, bale_encoder_memory(&trial, dtype, items));
    }
    return most;
}

int64_t bale_tuner_scratch(const bale_encoding *encoding, const bale_samples *samples) {
    return bale_tuner_costliest(encoding, samples->dtype, samples->items) +
           bale_pack_bound(samples->items, samples->dtype);
}

static bale_status measure(int64_t *size, const bale_encoding *encoding, bale_context *context,
                           const bale_kernels *kernels, const bale_samples *samples,
                           bale_error *error) {
    uint8_t *target;
    BALE_TRY(BALE_NEW_BYTES(target, context,
                            bale_encoder_bound(encoding, samples->dtype, samples->items), error));
    bale_encoder encoder;
    bale_status status =
        bale_encoder_init(&encoder, context, kernels, encoding, samples->dtype,
                          (bale_blosc_geometry){samples->shape.ndim, samples->shape.length}, error);
    for (int i = 0; status == BALE_OK && i < samples->count; i++) {
        bale_block block = {0};
        bale_encoder_reset(&encoder);
        bale_encoder_begin(&encoder, target, samples->shape.length);
        bale_encoder_append(&encoder, samples->data + i * samples->items * samples->dtype->size,
                            samples->items);
        status = bale_encoder_finish(&block, &encoder, error);
        *size += block.size;
    }
    bale_encoder_free(&encoder);
    bale_free(target);
    return status;
}

bale_status bale_tune(bale_encoding *encoding, bale_context *context, const bale_kernels *kernels,
                      const bale_samples *samples, bale_error *error) {
    const bale_encoding wanted = *encoding;
    double least = 0, least_zstd = INFINITY;
    for (const struct candidate *each = candidates; each < candidates + BALE_COUNT(candidates);
         each++) {
        const double cost = each->cost[wanted.favor];
        if (!is_considered(each, &wanted))
            continue;
        /* Its slow level does not make up for a fast one that is this far behind pack. */
        const bool is_zstd = each->codec == BALE_CODEC_ZSTD;
        if (is_zstd && each->level > 1 && least_zstd > 1.4 * least)
            continue;
        const bale_encoding trial = encoding_for(each, &wanted);
        /* Savings within a fiftieth of the plain size are not worth time, unless size is all. */
        int64_t size = wanted.favor == BALE_FAVOR_SIZE
                           ? 0
                           : samples->count * samples->items * samples->dtype->size / 50;
        BALE_TRY(measure(&size, &trial, context, kernels, samples, error));
        if (is_zstd)
            least_zstd = fmin(least_zstd, (double)size);
        if (least == 0 || cost * (double)size < least) {
            least = cost * (double)size;
            *encoding = trial;
        }
    }
    return BALE_OK;
}
