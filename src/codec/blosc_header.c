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
    [BALE_CODEC_SNAPPY] = {BALE_BLOSC_SNAPPY_ID, BALE_BLOSC_USER_FORMAT},
    [BALE_CODEC_ZFP] = {BLOSC_CODEC_ZFP_FIXED_ACCURACY, BALE_BLOSC_USER_FORMAT}, /* and two more */
    [BALE_CODEC_ZLIB] = {BLOSC_ZLIB, BLOSC_ZLIB_FORMAT},
    [BALE_CODEC_ZSTD] = {BLOSC_ZSTD, BLOSC_ZSTD_FORMAT},
};

static const uint8_t filter_ids[] = {[BALE_FILTER_SHUFFLE] = BLOSC_SHUFFLE,
                                     [BALE_FILTER_BITSHUFFLE] = BLOSC_BITSHUFFLE,
                                     [BALE_FILTER_DELTA] = BLOSC_DELTA,
                                     [BALE_FILTER_BYTEDELTA] = BLOSC_FILTER_BYTEDELTA};

static bool has_user_codec(const bale_blosc_header *header) {
    return header->flags >> 5 == BALE_BLOSC_USER_FORMAT;
}

bale_blosc_header bale_blosc_header_for(const bale_encoding *encoding, int item_size) {
    bale_blosc_header header = {
        .version = BLOSC2_VERSION_FORMAT_STABLE,
        .codec_version = 1,
        .flags = (uint8_t)(BALE_BLOSC_EXTENDED | (encoding->split ? 0 : BALE_BLOSC_UNSPLIT) |
                           codecs[encoding->codec].format << 5),
        .item_size = (uint8_t)(item_size > UINT8_MAX ? 1 : item_size),
        .codec = (uint8_t)(codecs[encoding->codec].id + (int)encoding->zfp_mode),
        .codec_meta = (uint8_t)encoding->zfp_parameter,
    };
    for (int i = BALE_MAX_FILTERS - 1, slot = BALE_BLOSC_FILTERS; i >= 0; i--) {
        if (!encoding->filters[i])
            continue;
        header.filters[--slot] = filter_ids[encoding->filters[i]];
        header.filter_meta[slot] =
            encoding->filters[i] == BALE_FILTER_BYTEDELTA ? header.item_size : 0;
    }
    return header;
}

/* False if bale cannot write them. */
static bool take_filters(bale_encoding *encoding, const bale_blosc_header *header) {
    for (int slot = 0, count = 0; slot < BALE_BLOSC_FILTERS; slot++) {
        const int id = header->filters[slot], meta = (header->filter_meta[slot] ^ 0x80) - 0x80;
        const int mantissa = header->item_size == 2 ? 10 : header->item_size == 4 ? 23 : 52;
        if (id == BLOSC_TRUNC_PREC) /* a negative number counts the bits to drop */
            encoding->keep_bits = (int)bale_clamp(meta < 0 ? mantissa + meta : meta, 0, mantissa);
        if (id == BLOSC_NOFILTER || id == BLOSC_TRUNC_PREC)
            continue;
        const uint8_t *known = memchr(filter_ids, id, sizeof filter_ids);
        if (!known || count == BALE_MAX_FILTERS || (id == BLOSC_DELTA && count))
            return false;
        encoding->filters[count++] = (bale_filter)(known - filter_ids);
    }
    return true;
}

bale_encoding bale_blosc_encoding_of(const bale_blosc_header *header, int level) {
    bale_encoding encoding = {BALE_CODEC_PACK, level,
                              .split = !(header->flags & BALE_BLOSC_UNSPLIT),
                              .dictionary = header->more_flags & BALE_BLOSC_DICTIONARY};
    const int zfp_mode = header->codec - BLOSC_CODEC_ZFP_FIXED_ACCURACY;
    if (zfp_mode >= 0 && zfp_mode <= BALE_ZFP_RATE) {
        encoding.zfp_mode = (bale_zfp_mode)zfp_mode;
        encoding.zfp_parameter = zfp_mode ? header->codec_meta : (int8_t)header->codec_meta;
    }
    while (encoding.codec < BALE_CODEC_OTHER && header->codec != BALE_BLOSC_PACK_1_ID &&
           codecs[encoding.codec].id + (int)encoding.zfp_mode != header->codec)
        encoding.codec++;
    if (!take_filters(&encoding, header))
        encoding.codec = BALE_CODEC_OTHER;
    if (level == 0 && !has_user_codec(header))
        encoding.codec = BALE_CODEC_NONE;
    if (!bale_codec_is_blosc(encoding.codec) || encoding.codec == BALE_CODEC_ZFP) {
        memset(encoding.filters, 0, sizeof encoding.filters);
        encoding.split = encoding.dictionary = false;
    }
    return encoding;
}

bool bale_block_suits(const bale_block *block, const bale_encoding *encoding, int item_size) {
    if (bale_encoding_ties_blocks(encoding))
        return false;
    if (block->form == BALE_BLOCK_RAW)
        return !encoding->split && !encoding->filters[0];
    if (block->form != BALE_BLOCK_BLOSC)
        return block->form == BALE_BLOCK_ZERO ||
               (block->form == BALE_BLOCK_PACK && encoding->codec == BALE_CODEC_PACK);
    bale_blosc_header found, wanted = bale_blosc_header_for(encoding, item_size);
    memcpy(&found, block->data, sizeof found);
    found.raw_size = found.block_size = found.stored_size = 0;
    return bale_codec_is_blosc(encoding->codec) && memcmp(&found, &wanted, sizeof found) == 0;
}

bool bale_blosc_is_pack(const bale_blosc_header *header) {
    return has_user_codec(header) &&
           (header->codec == BALE_BLOSC_PACK_ID || header->codec == BALE_BLOSC_PACK_1_ID);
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
        header->codec != BALE_BLOSC_SNAPPY_ID &&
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
