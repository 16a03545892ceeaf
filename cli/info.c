/* `bale info`. */
#include "cli.h"

#include <string.h>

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

static void put_word(report *out, const char *key, const char *word) {
    put_key(out, key);
    print_text(stdout, word, out->json);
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

static void put_truth(report *out, const char *key, bool truth) {
    put_key(out, key);
    fputs(out->json ? (truth ? "true" : "false") : (truth ? "yes" : "no"), stdout);
}

/* Settings that are off are left out. */
static void put_setting(report *out, const char *key, double value) {
    if (value != 0) {
        put_key(out, key);
        printf("%g", value);
    }
}

/* The names of the bits that are set. */
static void put_bits(report *out, const char *key, unsigned bits,
                     const char *(*name_of)(unsigned)) {
    put_key(out, key);
    fputs(out->json ? "[" : bits ? "" : "none", stdout);
    for (unsigned bit = 1; name_of(bit); bit <<= 1)
        if (bits & bit)
            printf(out->json ? "%s\"%s\"" : "%s%s", bits & (bit - 1) ? ", " : "", name_of(bit));
    fputs(out->json ? "]" : "", stdout);
}

static void put_count(report *out, const char *key, int64_t count) {
    put_key(out, key);
    printf("%lld", (long long)count);
}

static void put_composite(report *out, const bale_info *info) {
    put_count(out, "entries", info->entries);
    if (info->scale_axis >= 0)
        put_count(out, "scale_axis", info->scale_axis);
    if (info->group)
        put_count(out, "group", info->group);
    put_key(out, "parts");
    for (int i = 0; i < info->part_count; i++)
        printf(out->json ? "%s\"%s\"" : "%s%s", i ? ", " : out->json ? "[" : "", info->parts[i]);
    fputs(out->json ? "]" : "", stdout);
}

static void put_storage(report *out, const bale_info *info) {
    const bale_storage *storage = &info->storage;
    put_lengths(out, "chunks", storage->chunks.ndim, storage->chunks.length);
    const bool frame = info->form || info->own_blocks;
    int64_t shards[BALE_MAX_DIMS];
    for (int axis = 0; axis < storage->chunks.ndim; axis++)
        shards[axis] = storage->shards[axis];
    if (frame)
        put_lengths(out, "blocks", storage->blocks.ndim, storage->blocks.length);
    if (storage->shards[0])
        put_lengths(out, "shards", storage->chunks.ndim, shards);
    put_setting(out, out->json ? "zarr_format" : "version", storage->zarr_format);
    put_word(out, "codec", bale_codec_name(storage->codec));
    put_setting(out, "level", storage->level);
    put_key(out, "filters");
    fputs(out->json ? "[" : storage->filters[0] == BALE_FILTER_NONE ? "none" : "", stdout);
    for (int i = 0; i < BALE_MAX_FILTERS && storage->filters[i] > BALE_FILTER_NONE; i++)
        printf(out->json ? "%s\"%s\"" : "%s%s", i ? ", " : "",
               bale_filter_name(storage->filters[i]));
    fputs(out->json ? "]" : "", stdout);
    if (!frame)
        return;
    put_word(out, "split", bale_split_name(storage->split));
    put_truth(out, "dictionary", storage->dictionary);
    put_setting(out, "keep_bits", storage->keep_bits);
    put_setting(out, "tolerance", storage->tolerance);
    put_setting(out, "precision", storage->precision);
    put_setting(out, "rate", storage->rate);
    put_truth(out, "contiguous", !storage->folder);
    put_truth(out, "checksums", info->flags & BALE_CHECKSUMS);
}

/* In text, a line for each. */
static bale_status put_coordinate(void *user, const coordinate *each, bale_error *error) {
    report *list = user;
    if (has_role(&each->quantity, "projection"))
        return BALE_OK;
    if (list->json)
        fputs(list->started ? ", " : ", \"coords\": {", stdout);
    else
        printf("\n%-11s", list->started ? "" : "coords");
    list->started = true;
    print_text(stdout, each->name, list->json);
    const int ndim = bale_ndim(each->values);
    if (list->json || ndim > 1 || (ndim && strcmp(each->dims.names[0], each->name) != 0)) {
        fputs(list->json ? ": {\"dims\": " : " ", stdout);
        print_dims(&each->dims, ndim, list->json);
    }
    fputs(list->json ? "" : ": ", stdout);
    const bale_status status = print_range(each->values, &each->quantity, list->json, error);
    fputs(list->json ? "}" : "", stdout);
    return status;
}

static bale_status note_projection(void *user, const coordinate *each, bale_error *error) {
    bale_quantity *first = user;
    (void)error;
    if (!first->role && has_role(&each->quantity, "projection"))
        *first = each->quantity;
    return BALE_OK;
}

static bale_status put_labels(report *out, bale_array *array, bale_error *error) {
    dims names;
    bale_quantity quantity = {0}, projection = {0};
    report list = {.json = out->json};
    bale_status status = get_dims(&names, array, error);
    if (names.any) {
        put_key(out, "dims");
        print_dims(&names, bale_ndim(array), out->json);
    }
    if (status == BALE_OK)
        status = each_coordinate(array, put_coordinate, &list, error);
    fputs(list.started && list.json ? "}" : "", stdout);
    if (status == BALE_OK)
        status = each_coordinate(array, note_projection, &projection, error);
    if (projection.role)
        put_word(out, "projection", projection.title);
    if (status == BALE_OK)
        status = bale_quantity_of(&quantity, array, error);
    if (*quantity.units)
        put_word(out, "units", quantity.units);
    bale_bytes_release(&names.bytes);
    return status;
}

static bale_status print_info(bale_array *array, const bale_bytes *attributes, bool json,
                              bale_error *error) {
    bale_info info;
    int64_t shape[BALE_MAX_DIMS];
    bale_describe(&info, array);
    bale_shape(shape, array);
    report out = {.json = json};
    if (json || info.form)
        put_word(&out, "kind", info.kind);
    put_word(&out, "format", info.form ? info.form : info.kind);
    put_lengths(&out, "shape", bale_ndim(array), shape);
    const bale_status status = put_labels(&out, array, error);
    if (status != BALE_OK)
        return status;
    put_word(&out, "dtype", bale_dtype_name(bale_dtype_of(array)));
    if (info.stored_dtype)
        put_word(&out, json ? "stored_dtype" : "stored as", bale_dtype_name(info.stored_dtype));
    put_bits(&out, "properties", bale_dtype_properties(bale_dtype_of(array)), bale_property_name);
    put_bits(&out, "flags", info.flags, bale_flag_name);
    if (info.form)
        put_composite(&out, &info);
    if (info.flags & BALE_UNTYPED)
        put_word(&out, "note", "the file records only the size of its elements");
    if (info.flags & BALE_COMPRESSED)
        put_storage(&out, &info);
    else if (!(info.flags & BALE_LAZY) && !info.form)
        put_word(&out, "order", info.flags & BALE_C_CONTIGUOUS ? "C" : "F");
    put_size(&out, "nbytes", bale_nbytes(array));
    if (info.stored_bytes) { /* not every format can tell without reading all */
        put_size(&out, "cbytes", info.stored_bytes);
        put_key(&out, "ratio");
        printf(json ? "%.6g" : "%.2f", (double)bale_nbytes(array) / (double)info.stored_bytes);
    }
    put_key(&out, "attrs");
    printf(json                      ? "%s}"
           : attributes->size > 1000 ? "%.1000s ..."
                                     : "%s",
           (const char *)attributes->data);
    return BALE_OK;
}

bale_status print_facts(bale_array *array, bool json, bale_error *error) {
    bale_array *snapshot;
    bale_bytes attributes = {0};
    bale_status status = bale_snapshot(&snapshot, array, error);
    if (status == BALE_OK)
        status = bale_attributes_json(&attributes, snapshot, error);
    if (status == BALE_OK)
        status = print_info(snapshot, &attributes, json, error);
    bale_bytes_release(&attributes);
    bale_release(snapshot);
    return status;
}

bale_status run_info(const call *self, bale_error *error) {
    bale_array *array;
    bale_group *group;
    bale_status status = open_source(&array, &group, self, self->arguments[0], error);
    if (status == BALE_OK)
        status =
            group ? print_tree(group, self->json, error) : print_facts(array, self->json, error);
    fputs(status == BALE_OK && array ? "\n" : "", stdout);
    bale_release(array);
    bale_group_release(group);
    return status;
}
