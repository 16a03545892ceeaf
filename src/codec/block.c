#include "codec/block.h"

#include "base/error.h"
#include "base/text.h"
#include "base/util.h"

static const char *const names[] = {"auto",  "none", "pack", "blosclz", "lz4",
                                    "lz4hc", "zlib", "zstd", "other"};

const char *bale_codec_name(bale_codec codec) {
    return names[(unsigned)codec < BALE_CODEC_OTHER ? codec : BALE_CODEC_OTHER];
}

bale_status bale_parse_codec(bale_codec *codec, const char *name, bale_error *error) {
    int choice;
    BALE_TRY(bale_parse_choice(&choice, name, names, BALE_CODEC_OTHER, "codec", error));
    *codec = (bale_codec)choice;
    return BALE_OK;
}

bale_status bale_encoding_resolve(bale_encoding *encoding, const bale_storage *storage,
                                  bool in_file, bale_error *error) {
    if ((unsigned)storage->codec >= BALE_CODEC_OTHER)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "codec %d cannot be written", storage->codec);
    if (storage->level < 0 || storage->level > 9)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the level must be from 1 to 9; the codec 'none' turns compression off");
    *encoding = (bale_encoding){storage->codec, storage->level};
    if (encoding->codec == BALE_CODEC_AUTO)
        encoding->codec = in_file ? BALE_CODEC_LZ4 : BALE_CODEC_PACK;
    if (!bale_codec_is_blosc(encoding->codec))
        encoding->level = 0;
    else if (!encoding->level)
        encoding->level = encoding->codec == BALE_CODEC_ZSTD ? 1 : 5;
    return BALE_OK;
}
