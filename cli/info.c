/* `bale info`. */
#include "cli.h"

#include <stdio.h>

typedef struct report {
    bool json, started;
} report;

static void put_key(report *out, const char *key) {
    if (out->json)
        printf("%s\"%s\": ", out->started ? ", " : "{", key);
    else
        printf("%s%-11s", out->started ? "\n" : "", key);
    out->started = true;
}

/* Only for the library's own words, which need no escapes. */
static void put_word(report *out, const char *key, const char *word) {
    put_key(out, key);
    printf(out->json ? "\"%s\"" : "%s", word);
}

static void put_lengths(report *out, const char *key, int ndim, const int64_t *lengths) {
    put_key(out, key);
    print_lengths(ndim, lengths, out->json);
}

static void put_size(report *out, const char *key, int64_t bytes) {
    put_key(out, key);
    printf("%lld", (long long)bytes);
    const char *prefix = " kMGTPE";
    double scaled = (double)bytes;
    for (; scaled >= 999.5; prefix++)
        scaled /= 1000;
    if (!out->json && *prefix != ' ')
        printf(" (%.3g %cB)", scaled, *prefix);
}

static void put_storage(report *out, const bale_info *info) {
    const bale_storage *storage = &info->storage;
    put_lengths(out, "chunks", storage->chunks.ndim, storage->chunks.length);
    put_lengths(out, "blocks", storage->blocks.ndim, storage->blocks.length);
    put_word(out, "codec", bale_codec_name(storage->codec));
    put_key(out, "level");
    printf("%d", storage->level);
    put_key(out, "checksums");
    const bool checked = info->flags & BALE_CHECKSUMS;
    fputs(out->json ? (checked ? "true" : "false") : (checked ? "yes" : "no"), stdout);
}

bale_status run_info(const call *self, bale_error *error) {
    bale_array *array;
    bale_status status = bale_open(&array, self->context, self->arguments[0], NULL, error);
    if (status != BALE_OK)
        return status;
    bale_info info;
    int64_t shape[BALE_MAX_DIMS];
    bale_describe(&info, array);
    bale_shape(shape, array);

    report out = {.json = self->json};
    put_word(&out, "format", info.kind);
    put_lengths(&out, "shape", bale_ndim(array), shape);
    put_word(&out, "dtype", bale_dtype_name(bale_dtype_of(array)));
    if (info.flags & BALE_COMPRESSED)
        put_storage(&out, &info);
    else
        put_word(&out, "order", info.flags & BALE_C_CONTIGUOUS ? "C" : "F");
    put_size(&out, "nbytes", bale_nbytes(array));
    put_size(&out, "cbytes", info.stored_bytes);
    put_key(&out, "ratio");
    printf(out.json ? "%.6g}\n" : "%.2f\n", (double)bale_nbytes(array) / (double)info.stored_bytes);
    bale_release(array);
    return BALE_OK;
}
