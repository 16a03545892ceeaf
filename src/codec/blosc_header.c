#include "codec/blosc_header.h"

#include "base/error.h"
#include "base/util.h"

#include <blosc2.h>
#include <blosc2/codecs-registry.h>
#include <blosc2/filters-registry.h>

static const struct {
    int id, format;
} codecs[BALE_CODEC_OTHER] = {
    [BALE_CODEC_NONE] = {BLOSC_BLOSCLZ, BLOSC_BLOSCLZ_FORMAT},
    [BALE_CODEC_PACK] = {BALE_BLOSC_PACK_ID, BALE_BLOSC_USER_FORMAT},
    [BALE_CODEC_BLOSCLZ] = {BLOSC_BLOSCLZ, BLOSC_BLOSCLZ_FORMAT},
    [BALE_CODEC_LZ4] = {BLOSC_LZ4, BLOSC_LZ4_FORMAT},
    [BALE_CODEC_LZ4HC] = {BLOSC_LZ4HC, BLOSC_LZ4HC_FORMAT},
    [BALE_CODEC_ZLIB] = {BLOSC_ZLIB, BLOSC_ZLIB_FORMAT},
    [BALE_CODEC_ZSTD] = {BLOSC_ZSTD, BLOSC_ZSTD_FORMAT},
};

int bale_blosc_codec_id(bale_codec codec) { return codecs[codec].id; }

bale_codec bale_blosc_codec_from_id(int id) {
    bale_codec codec = BALE_CODEC_PACK;
    while (codec < BALE_CODEC_OTHER && codecs[codec].id != id)
        codec++;
    return codec;
}

bale_blosc_header bale_blosc_header_for(const bale_encoding *encoding, int item_size) {
    bool shuffled = bale_codec_is_blosc(encoding->codec);
    return (bale_blosc_header){
        .version = BLOSC2_VERSION_FORMAT_STABLE,
        .codec_version = 1,
        .flags = (uint8_t)(BALE_BLOSC_EXTENDED | (shuffled ? 0 : BALE_BLOSC_UNSPLIT) |
                           codecs[encoding->codec].format << 5),
        .item_size = (uint8_t)item_size,
        .filters[BALE_BLOSC_FILTERS - 1] = shuffled ? BLOSC_SHUFFLE : BLOSC_NOFILTER,
        .codec = (uint8_t)codecs[encoding->codec].id,
    };
}

static bool has_user_codec(const bale_blosc_header *header) {
    return header->flags >> 5 == BALE_BLOSC_USER_FORMAT;
}

bool bale_blosc_is_pack(const bale_blosc_header *header) {
    return has_user_codec(header) && header->codec == BALE_BLOSC_PACK_ID;
}

bool bale_blosc_blocks_stand_alone(const bale_blosc_header *header) {
    return !(header->more_flags & BALE_BLOSC_DICTIONARY) && !header->variable_blocks &&
           !memchr(header->filters, BLOSC_DELTA, BALE_BLOSC_FILTERS);
}

bale_status bale_blosc_check_features(const bale_blosc_header *header, bale_error *error) {
    static const char *const plugins[] = {"OpenHTJ2K", "Grok", "OpenZL", "J2K", "HTJ2K"};
    if (header->more_flags & (BALE_BLOSC_LAZY | BALE_BLOSC_INSTRUMENTED))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it holds measurements of a codec, or a reference, instead of data");
    int plugin = header->codec - BLOSC_CODEC_OPENHTJ2K;
    if (has_user_codec(header) && plugin >= 0 && plugin < BALE_COUNT(plugins))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it needs the %s codec, which bale lacks",
                         plugins[plugin]);
    if (has_user_codec(header) && !bale_blosc_is_pack(header) &&
        (header->codec < BLOSC_CODEC_NDLZ || header->codec > BLOSC_CODEC_ZFP_FIXED_RATE))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs the user-defined codec %d, which bale lacks", header->codec);
    for (int i = 0; i < BALE_BLOSC_FILTERS; i++) {
        int filter = header->filters[i];
        if (filter >= BLOSC_LAST_FILTER &&
            (filter < BLOSC_FILTER_NDCELL || filter > BLOSC_FILTER_INT_TRUNC))
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "it needs the user-defined filter %d, which bale lacks", filter);
    }
    return BALE_OK;
}

void bale_blosc_lead(uint8_t *lead, const bale_blosc_header *header, int64_t raw_size,
                     int64_t size) {
    bale_blosc_header single = *header;
    single.raw_size = single.block_size = (int32_t)raw_size;
    single.stored_size = (int32_t)(BALE_BLOSC_LEAD + size);
    memcpy(lead, &single, sizeof single);
    bale_store_le(lead + BALE_BLOSC_HEADER, 4, BALE_BLOSC_LEAD);
}
