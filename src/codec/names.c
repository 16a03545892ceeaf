/* The names of codecs, filters and the other choices of storage. */
#include "base/error.h"
#include "base/text.h"
#include "base/util.h"

#include <bale/storage.h>

static const char *const codecs[] = {"auto",  "same",   "none", "pack", "blosclz", "lz4",
                                     "lz4hc", "snappy", "zlib", "zstd", "zfp",     "other"};
static const char *const filters[] = {"none", "shuffle", "bitshuffle", "delta", "bytedelta"};
static const char *const favors[] = {"balance", "speed", "size"};
static const char *const splits[] = {"auto", "always", "never", "forward_compat"};

#define NAME(names, index) ((unsigned)(index) < BALE_COUNT(names) ? (names)[index] : "other")

const char *bale_codec_name(bale_codec codec) { return NAME(codecs, codec); }
const char *bale_filter_name(bale_filter filter) { return NAME(filters, filter ? filter - 1 : 0); }
const char *bale_favor_name(bale_favor favor) { return NAME(favors, favor); }
const char *bale_split_name(bale_split split) { return NAME(splits, split); }

bale_status bale_parse_codec(bale_codec *codec, const char *name, bale_error *error) {
    return bale_parse_choice((int *)codec, name, codecs, BALE_CODEC_OTHER, "codec", error);
}

bale_status bale_parse_favor(bale_favor *favor, const char *name, bale_error *error) {
    return bale_parse_choice((int *)favor, name, favors, BALE_COUNT(favors), "favor", error);
}

bale_status bale_parse_split(bale_split *split, const char *name, bale_error *error) {
    return bale_parse_choice((int *)split, name, splits, BALE_COUNT(splits), "split mode", error);
}

bale_status bale_parse_filters(bale_filter out[BALE_MAX_FILTERS], const char *names,
                               bale_error *error) {
    static const char separators[] = ",+ ";
    memset(out, 0, BALE_MAX_FILTERS * sizeof *out);
    out[0] = BALE_FILTER_NONE;
    for (int count = 0; *(names += strspn(names, separators)); count++) {
        if (count == BALE_MAX_FILTERS)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "there can be at most %d filters", count);
        char name[64] = "";
        const size_t length = strcspn(names, separators);
        bale_text_append(name, sizeof name, "%.*s", (int)bale_min((int64_t)length, 63), names);
        int choice;
        BALE_TRY(bale_parse_choice(&choice, name, filters, BALE_COUNT(filters), "filter", error));
        out[count] = (bale_filter)(choice + 1);
        names += length;
    }
    return BALE_OK;
}
