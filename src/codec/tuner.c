#include "codec/tuner.h"

#include "base/memory.h"

/* `cost` multiplies the size: a slower way must be that much smaller to win. It is 0 where the way
 * is not considered, and indexed by the favor: balance, speed, size. */
static const struct candidate {
    bale_codec codec;
    int level;
    bool quick;
    bale_filter filters[2];
    double cost[3];
} candidates[] = {
    {BALE_CODEC_LZ4, 5, false, {BALE_FILTER_SHUFFLE}, {1, 1, 0}},
    {BALE_CODEC_LZ4, 5, false, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {0, 1.1, 0}},
    {BALE_CODEC_LZ4, 5, false, {BALE_FILTER_END}, {1, 0.95, 0}},
    {BALE_CODEC_ZSTD, 1, true, {BALE_FILTER_SHUFFLE}, {1.07, 0, 0}},
    {BALE_CODEC_ZSTD, 1, true, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {1.09, 0, 0}},
    {BALE_CODEC_ZSTD, 1, false, {BALE_FILTER_SHUFFLE}, {1.15, 0, 0.998}},
    {BALE_CODEC_ZSTD, 1, false, {BALE_FILTER_END}, {1.15, 0, 0}},
    {BALE_CODEC_ZSTD, 1, false, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {0, 0, 0.998}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_SHUFFLE}, {0, 0, 1}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, {0, 0, 1}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_BITSHUFFLE}, {0, 0, 1}},
    {BALE_CODEC_ZSTD, 5, false, {BALE_FILTER_END}, {0, 0, 1}},
    {BALE_CODEC_PACK, 0, false, {BALE_FILTER_END}, {0, 0, 0.99}},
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

bale_encoding bale_tuner_costliest(const bale_encoding *encoding) {
    return (bale_encoding){BALE_CODEC_ZSTD, encoding->favor == BALE_FAVOR_SIZE ? 5 : 1};
}

int64_t bale_tuner_scratch(const bale_encoding *encoding, const bale_samples *samples) {
    const bale_encoding costliest = bale_tuner_costliest(encoding);
    return bale_encoder_scratch(&costliest, samples->dtype, samples->items) +
           bale_pack_bound(samples->items, samples->dtype);
}

static bale_status measure(int64_t *size, const bale_encoding *encoding, bale_context *context,
                           const bale_kernels *kernels, const bale_samples *samples,
                           bale_error *error) {
    uint8_t *target;
    BALE_TRY(BALE_NEW_BYTES(target, context,
                            bale_encoder_bound(encoding, samples->dtype, samples->items), error));
    bale_encoder encoder;
    bale_status status = bale_encoder_init(&encoder, context, kernels, encoding, samples->dtype,
                                           (bale_blosc_geometry){1, &samples->items}, error);
    for (int i = 0; status == BALE_OK && i < samples->count; i++) {
        bale_block block = {0};
        bale_encoder_reset(&encoder);
        bale_encoder_begin(&encoder, target, &samples->items);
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
                      const bale_samples *samples, bool in_file, bale_error *error) {
    const bale_encoding wanted = *encoding;
    double least = 0;
    for (const struct candidate *each = candidates; each < candidates + BALE_COUNT(candidates);
         each++) {
        const double cost = each->cost[wanted.favor];
        if (cost == 0 || (in_file && each->codec == BALE_CODEC_PACK))
            continue;
        const bale_encoding trial = encoding_for(each, &wanted);
        /* Savings within a fiftieth of the plain size are not worth time, unless size is all. */
        int64_t size = wanted.favor == BALE_FAVOR_SIZE
                           ? 0
                           : samples->count * samples->items * samples->dtype->size / 50;
        BALE_TRY(measure(&size, &trial, context, kernels, samples, error));
        if (least == 0 || cost * (double)size < least) {
            least = cost * (double)size;
            *encoding = trial;
        }
    }
    return BALE_OK;
}
