/* The options of all commands. This is not getopt, because an expression may start with a minus. */
#include "cli.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef enum option_id {
    OUTPUT,
    DTYPE,
    CODEC,
    LEVEL,
    CHUNKS,
    BLOCKS,
    FAVOR,
    FILTERS,
    SPLIT,
    DICTIONARY,
    KEEP_BITS,
    TOLERANCE,
    PRECISION,
    RATE,
    ZARR_FORMAT,
    SHARDS,
    LEVELS,
    FOLDER,
    NO_SYNC,
    FORCE,
    APPEND_DIM,
    SKIP_UNSUPPORTED,
    SIZE,
    RANGE,
    DELETE,
    TAG,
    AXIS,
    STACK,
    AS_STORED,
    RAW,
    SHAPE,
    OFFSET,
    FORTRAN,
    DELIMITER,
    DECIMAL,
    HEADER,
    INDEX_COL,
    DATE_ORDER,
    TABLE_DTYPE,
    CACHE,
    TIMEOUT,
    ATTEMPTS,
    ANONYMOUS,
    CACHE_LIMIT,
    CA_BUNDLE,
    PROFILE,
    ENDPOINT,
    REGION,
    ADDRESSING,
    REQUESTER_PAYS,
    SOLE_WRITER,
    LIBRARY,
    ENGINE,
    THREADS,
    MEMORY,
    JSON,
    HELP,
    OPTION_COUNT
} option_id;

static const struct {
    const char *name, *brief, *value;
    unsigned group;
    const char *help;
} options[OPTION_COUNT] = {
    [OUTPUT] = {"--output", "-o", "FILE", TAKES_OUTPUT,
                "save the result, in the format of its extension"},
    [DTYPE] = {"--dtype", NULL, "DTYPE", TAKES_DTYPE, "convert the result, as astype does"},
    [CODEC] = {"--codec", NULL, "NAME", TAKES_STORAGE,
               "auto, same, pack, none, blosclz, lz4, lz4hc, snappy, zlib, zstd, zfp"},
    [LEVEL] = {"--level", NULL, "N", TAKES_STORAGE, "from 1 (fastest) to 9 (smallest)"},
    [CHUNKS] = {"--chunks", NULL, "N,N,...", TAKES_STORAGE, "the shape of a chunk"},
    [BLOCKS] = {"--blocks", NULL, "N,N,...", TAKES_STORAGE, "the shape of a block"},
    [FAVOR] = {"--favor", NULL, "GOAL", TAKES_STORAGE,
               "for the codec auto: balance, speed or size"},
    [FILTERS] = {"--filters", NULL, "LIST", TAKES_STORAGE,
                 "of shuffle, bitshuffle, delta and bytedelta; or none"},
    [SPLIT] = {"--split", NULL, "MODE", TAKES_STORAGE,
               "into planes: auto, always, never, forward_compat"},
    [DICTIONARY] = {"--dictionary", NULL, NULL, TAKES_STORAGE, "train one for each chunk"},
    [KEEP_BITS] = {"--keep-bits", NULL, "N", TAKES_STORAGE, "lossy: the mantissa bits to keep"},
    [TOLERANCE] = {"--tolerance", NULL, "X", TAKES_STORAGE, "lossy: the greatest absolute error"},
    [PRECISION] = {"--precision", NULL, "N", TAKES_STORAGE, "lossy, for zfp: the bit planes"},
    [RATE] = {"--rate", NULL, "X", TAKES_STORAGE, "lossy, for zfp: the bits per element"},
    [ZARR_FORMAT] = {"--zarr-format", NULL, "N", TAKES_STORAGE, "for Zarr: 2, or by default 3"},
    [SHARDS] = {"--shards", NULL, "N,N,...", TAKES_STORAGE,
                "for Zarr: the shape of a file of chunks"},
    [LEVELS] = {"--levels", NULL, "N", TAKES_STORAGE, "for OME-Zarr: the resolutions of a pyramid"},
    [FOLDER] = {"--no-contiguous", NULL, NULL, TAKES_STORAGE,
                "make a folder with a file for each chunk"},
    [NO_SYNC] = {"--no-sync", NULL, NULL, TAKES_STORAGE, "do not wait for the disk"},
    [FORCE] = {"--force", NULL, NULL, TAKES_STORAGE | TAKES_PICTURE,
               "replace the file if it exists"},
    [APPEND_DIM] = {"--append-dim", NULL, "NAME", TAKES_STORAGE,
                    "append to the file along this dimension, if it exists"},
    [SKIP_UNSUPPORTED] = {"--skip-unsupported", NULL, NULL, TAKES_GROUP,
                          "leave out a group's arrays that bale cannot read"},
    [SIZE] = {"--size", NULL, "W,H", TAKES_PICTURE, "in pixels, or in characters"},
    [RANGE] = {"--range", NULL, "LOW,HIGH", TAKES_PICTURE,
               "of the scale; default: that of the values"},
    [DELETE] = {"--delete", NULL, NULL, TAKES_DELETE, "remove the tag"},
    [TAG] = {"--tag", NULL, "NAME", TAKES_OPENING, "read a .bale file as it was at this tag"},
    [AXIS] = {"--axis", NULL, "N", TAKES_OPENING,
              "along which the files of a pattern are joined; default: their time, or 0"},
    [STACK] = {"--stack", NULL, NULL, TAKES_OPENING, "join them along a new axis"},
    [AS_STORED] = {"--no-mask-and-scale", NULL, NULL, TAKES_OPENING,
                   "NetCDF, HDF5: the values as they are stored"},
    [RAW] = {"--raw", NULL, "DTYPE", TAKES_OPENING, "read bare elements, such as int16 or '>f4'"},
    [SHAPE] = {"--shape", NULL, "N,N,...", TAKES_OPENING, "with --raw; one length may be -1"},
    [OFFSET] = {"--offset", NULL, "BYTES", TAKES_OPENING, "with --raw: where the elements start"},
    [FORTRAN] = {"--fortran", NULL, NULL, TAKES_OPENING,
                 "with --raw: the first axis varies fastest"},
    [DELIMITER] = {"--delimiter", NULL, "CHAR", TAKES_OPENING,
                   "of a table's cells; also tab or space"},
    [DECIMAL] = {"--decimal", NULL, "CHAR", TAKES_OPENING, "a table's decimal mark: . or ,"},
    [HEADER] = {"--header", NULL, "yes|no", TAKES_OPENING,
                "whether a table has names for its columns"},
    [INDEX_COL] = {"--index-col", NULL, "NAMES", TAKES_OPENING,
                   "a table's columns that are coordinates, even of numbers"},
    [DATE_ORDER] = {"--date-order", NULL, "ORDER", TAKES_OPENING,
                    "of a table's dates: dmy, mdy or ymd"},
    [TABLE_DTYPE] = {"--table-dtype", NULL, "DTYPE", TAKES_OPENING,
                     "what a table's numbers are read as"},
    [CACHE] = {"--cache", NULL, "FOLDER", TAKES_OPENING,
               "keep what is fetched; default: BALE_CACHE"},
    [TIMEOUT] = {"--timeout", NULL, "SECONDS", TAKES_OPENING,
                 "how long a server may stall; default: 30"},
    [ATTEMPTS] = {"--attempts", NULL, "N", TAKES_OPENING, "at each request; default: 5"},
    [ANONYMOUS] = {"--anonymous", NULL, NULL, TAKES_OPENING, "send no credentials to S3"},
    [CACHE_LIMIT] = {"--cache-limit", NULL, "SIZE", TAKES_OPENING,
                     "default: BALE_CACHE_LIMIT, or 10GiB"},
    [CA_BUNDLE] = {"--ca-bundle", NULL, "FILE", TAKES_OPENING, "the certificates to trust"},
    [PROFILE] = {"--profile", NULL, "NAME", TAKES_OPENING, "of AWS's files; default: AWS_PROFILE"},
    [ENDPOINT] = {"--endpoint", NULL, "URL", TAKES_OPENING, "of S3; default: AWS_ENDPOINT_URL"},
    [REGION] = {"--region", NULL, "NAME", TAKES_OPENING, "of S3; default: AWS_REGION"},
    [ADDRESSING] = {"--addressing", NULL, "STYLE", TAKES_OPENING,
                    "of buckets: auto, path or virtual"},
    [REQUESTER_PAYS] = {"--requester-pays", NULL, NULL, TAKES_OPENING,
                        "agree to be charged for requests to S3"},
    [SOLE_WRITER] = {"--sole-writer", NULL, NULL, TAKES_OPENING,
                     "write to an S3 that has no conditional writes"},
    [LIBRARY] = {"--library", NULL, "NAME=FILE", TAKES_FUNCTIONS,
                 "call the functions in LLVM bitcode or IR as NAME.function(...)"},
    [ENGINE] = {"--engine", NULL, "NAME", TAKES_FUNCTIONS, "auto, interpreter or compiler"},
    [THREADS] = {"--threads", NULL, "N", TAKES_WORK, "default: BALE_THREADS, or all cores"},
    [MEMORY] = {"--memory", NULL, "SIZE", TAKES_WORK,
                "the budget for working memory, such as 256MB"},
    [JSON] = {"--json", NULL, NULL, TAKES_JSON, "print JSON, for scripts"},
    [HELP] = {"--help", "-h", NULL, TAKES_HELP, "show this"},
};

void print_options(unsigned groups) {
    for (int id = 0; id < OPTION_COUNT; id++) {
        char form[40];
        snprintf(form, sizeof form, "%s%s%s %s", options[id].brief ? options[id].brief : "",
                 options[id].brief ? ", " : "", options[id].name,
                 options[id].value ? options[id].value : "");
        if (options[id].group & groups)
            printf("  %-21s %s\n", form, options[id].help);
    }
}

/* Gives where the integer ends; `text` if there is none, or if it is beyond int64. */
static const char *read_integer(int64_t *value, const char *text, bool prefixes) {
    bale_number number;
    const char *end = bale_read_number(&number, text, prefixes);
    *value = number.i;
    return number.type == BALE_NUMBER_INT ? end : text;
}

static const char *read_real(double *value, const char *text) {
    bale_number number;
    const char *end = bale_read_number(&number, text, false);
    *value = bale_number_value(number);
    return end;
}

static bale_status parse_integer(int64_t *value, const char *text, bale_error *error) {
    return *text && !*read_integer(value, text, true)
               ? BALE_OK
               : fail(error, BALE_ERROR_VALUE, "'%s' is not a number", text);
}

static bale_status parse_axis(int *axis, const char *text, bale_error *error) {
    int64_t value = 0;
    const bale_status status = parse_integer(&value, text, error);
    *axis = (int)fmin(fmax((double)value, -99), 99);
    return status;
}

static bale_status parse_count(int *count, const char *text, int most, bale_error *error) {
    int64_t value;
    if (*read_integer(&value, text, false) || value < 1 || value > most)
        return fail(error, BALE_ERROR_VALUE, "'%s' is not a number from 1 to %d", text, most);
    *count = (int)value;
    return BALE_OK;
}

static bale_status parse_levels(bale_storage *storage, const char *text, bale_error *error) {
    int count = 0;
    const bale_status status = parse_count(&count, text, 32, error);
    storage->levels = count;
    return status;
}

static bale_status parse_positive(double *number, const char *text, bale_error *error) {
    return !*read_real(number, text) && *number > 0
               ? BALE_OK
               : fail(error, BALE_ERROR_VALUE, "'%s' is not a positive number such as 0.01", text);
}

/* Takes 10,20 as well as (10, 20), [10 20] and 10x20. */
static bale_status parse_extents(bale_extents *extents, const char *text, bale_error *error) {
    const char *at = text + strspn(text, "([ ");
    extents->ndim = 0;
    while (((*at >= '0' && *at <= '9') || strncmp(at, "-1", 2) == 0) &&
           extents->ndim < BALE_MAX_DIMS) {
        const char *end = read_integer(&extents->length[extents->ndim++], at, false);
        if (end == at)
            break;
        at = end + strspn(end, " ");
        at += *at && strchr(",xX", *at);
        at += strspn(at, " ");
    }
    if (!extents->ndim || at[strspn(at, ")] ")])
        return fail(error, BALE_ERROR_VALUE, "'%s' is not a shape such as 100,73,144", text);
    return BALE_OK;
}

static bale_status parse_shards(bale_storage *storage, const char *text, bale_error *error) {
    bale_extents shards;
    const bale_status status = parse_extents(&shards, text, error);
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++) { /* the library refuses -1 */
        const int64_t length = axis < shards.ndim ? shards.length[axis] : 0;
        storage->shards[axis] = axis >= shards.ndim                 ? 0
                                : length > 0 && length <= INT32_MAX ? (int32_t)length
                                                                    : -1;
    }
    return status;
}

static bale_status parse_range(double range[2], const char *text, bale_error *error) {
    const char *middle = read_real(&range[0], text);
    const char *end = read_real(&range[1], middle + (*middle != '\0'));
    return middle > text && *middle == ',' && end > middle + 1 && !*end &&
                   range[0] / 2 < range[1] / 2 && isfinite(range[0]) && isfinite(range[1])
               ? BALE_OK
               : fail(error, BALE_ERROR_VALUE, "'%s' is not a rising pair such as -5,5", text);
}

static bale_status parse_character(char *character, const char *text, bale_error *error) {
    const bool tab = strcasecmp(text, "tab") == 0 || strcmp(text, "\\t") == 0;
    const bool space = strcasecmp(text, "space") == 0;
    *character = (char)(tab ? '\t' : space ? ' ' : *text);
    return tab || space || strlen(text) == 1
               ? BALE_OK
               : fail(error, BALE_ERROR_VALUE, "'%s' is not one character", text);
}

static bale_status parse_addressing(bale_addressing *style, const char *text, bale_error *error) {
    static const char *const names[] = {"auto", "path", "virtual"};
    for (*style = BALE_ADDRESSING_AUTO; *style <= BALE_ADDRESSING_VIRTUAL; ++*style)
        if (strcmp(text, names[*style]) == 0)
            return BALE_OK;
    return fail(error, BALE_ERROR_VALUE, "'%s' is not auto, path or virtual", text);
}

static bale_status parse_date_order(bale_date_order *order, const char *text, bale_error *error) {
    static const char *const names[] = {
        [BALE_DATE_YMD] = "ymd", [BALE_DATE_DMY] = "dmy", [BALE_DATE_MDY] = "mdy"};
    for (*order = BALE_DATE_YMD; *order <= BALE_DATE_MDY; ++*order)
        if (strcasecmp(text, names[*order]) == 0)
            return BALE_OK;
    return fail(error, BALE_ERROR_VALUE, "'%s' is not dmy, mdy or ymd", text);
}

static bale_status apply_remote(call *out, option_id id, const char *value, bale_error *error) {
    switch (id) {
    case CACHE:
        out->remote.cache = value;
        return BALE_OK;
    case TIMEOUT:
        return parse_positive(&out->remote.timeout, value, error);
    case ATTEMPTS:
        return parse_count(&out->remote.attempts, value, 100, error);
    case CACHE_LIMIT:
        return bale_parse_size(&out->remote.cache_limit, value, error);
    case CA_BUNDLE:
        out->remote.ca_bundle = value;
        return BALE_OK;
    case PROFILE:
        out->s3.profile = value;
        return BALE_OK;
    case ENDPOINT:
        out->s3.endpoint = value;
        return BALE_OK;
    case REGION:
        out->s3.region = value;
        return BALE_OK;
    case ADDRESSING:
        return parse_addressing(&out->s3.addressing, value, error);
    default:
        out->remote.anonymous |= id == ANONYMOUS;
        out->s3.requester_pays |= id == REQUESTER_PAYS;
        out->s3.sole_writer |= id == SOLE_WRITER;
        return BALE_OK;
    }
}

/* The options that say how files are opened. */
static bale_status apply_opening(call *out, option_id id, const char *value, bale_error *error) {
    out->remote.s3 = &out->s3;
    out->storage.remote = &out->remote;
    switch (id) {
    case AXIS:
        return parse_axis(&out->many.axis, value, error);
    case RAW:
        out->is_raw = true;
        out->raw.big_endian = *value == '>';
        return bale_parse_dtype(&out->open.dtype, value, error);
    case TABLE_DTYPE:
        return bale_parse_dtype(&out->open.dtype, value, error);
    case SHAPE:
        return parse_extents(&out->raw.shape, value, error);
    case OFFSET:
        return parse_integer(&out->raw.offset, value, error);
    case DELIMITER:
    case DECIMAL:
        return parse_character(id == DECIMAL ? &out->table.decimal : &out->table.delimiter, value,
                               error);
    case HEADER:
        out->table.header = strcasecmp(value, "yes") == 0 ? BALE_HEADER_YES : BALE_HEADER_NO;
        return strcasecmp(value, "yes") == 0 || strcasecmp(value, "no") == 0
                   ? BALE_OK
                   : fail(error, BALE_ERROR_VALUE, "'%s' is not yes or no", value);
    case INDEX_COL:
        out->table.index_col = value;
        return BALE_OK;
    case DATE_ORDER:
        return parse_date_order(&out->table.date_order, value, error);
    case TAG:
        out->open.tag = value;
        return BALE_OK;
    default:
        out->many.stack |= id == STACK;
        out->open.as_stored |= id == AS_STORED;
        out->raw.fortran |= id == FORTRAN;
        return apply_remote(out, id, value, error);
    }
}

static bool *flag_of(call *out, option_id id) {
    return (bool *[OPTION_COUNT]){[DICTIONARY] = &out->storage.dictionary,
                                  [FOLDER] = &out->storage.folder,
                                  [NO_SYNC] = &out->storage.no_sync,
                                  [FORCE] = &out->storage.overwrite,
                                  [SKIP_UNSUPPORTED] = &out->skip_unsupported,
                                  [DELETE] = &out->untag,
                                  [JSON] = &out->json,
                                  [HELP] = &out->help}[id];
}

static bale_status apply(call *out, option_id id, const char *value, bale_error *error) {
    switch (id) {
    case DTYPE:
        return bale_parse_dtype(&out->storage.dtype, value, error);
    case CODEC:
        return bale_parse_codec(&out->storage.codec, value, error);
    case LEVEL:
        return parse_count(&out->storage.level, value, 9, error);
    case CHUNKS:
        return parse_extents(&out->storage.chunks, value, error);
    case BLOCKS:
        return parse_extents(&out->storage.blocks, value, error);
    case FAVOR:
        return bale_parse_favor(&out->storage.favor, value, error);
    case FILTERS:
        return bale_parse_filters(out->storage.filters, value, error);
    case SPLIT:
        return bale_parse_split(&out->storage.split, value, error);
    case KEEP_BITS:
        return parse_count(&out->storage.keep_bits, value, 52, error);
    case PRECISION:
        return parse_count(&out->storage.precision, value, 64, error);
    case TOLERANCE:
    case RATE:
        return parse_positive(id == RATE ? &out->storage.rate : &out->storage.tolerance, value,
                              error);
    case ZARR_FORMAT:
        return parse_count(&out->storage.zarr_format, value, 3, error);
    case SHARDS:
        return parse_shards(&out->storage, value, error);
    case LEVELS:
        return parse_levels(&out->storage, value, error);
    case SIZE:
        return parse_extents(&out->size, value, error);
    case RANGE:
        return parse_range(out->range, value, error);
    case LIBRARY:
        return note_library(out, value, error);
    case ENGINE:
        return bale_parse_engine(&out->settings.engine, value, error);
    case THREADS:
        return parse_count(&out->settings.threads, value, BALE_MAX_THREADS, error);
    case MEMORY:
        return bale_parse_size(&out->settings.memory, value, error);
    case APPEND_DIM:
        out->append_dim = value;
        return BALE_OK;
    case OUTPUT:
        out->storage.path = value;
        return BALE_OK;
    default:
        *flag_of(out, id) = true;
        return BALE_OK;
    }
}

static option_id find_option(const char *word) {
    const size_t length = strcspn(word, "=");
    int id = 0;
    while (id < OPTION_COUNT && !(options[id].brief && strcmp(word, options[id].brief) == 0) &&
           !(strlen(options[id].name) == length && strncmp(word, options[id].name, length) == 0))
        id++;
    return (option_id)id;
}

bale_status parse_options(call *out, unsigned groups, char **words, int count, bale_error *error) {
    *out = (call){.arguments = words};
    bool only_arguments = false;
    for (int at = 0; at < count; at++) {
        char *word = words[at];
        const option_id id = find_option(word);
        if (only_arguments || (id == OPTION_COUNT && strncmp(word, "--", 2) != 0)) {
            words[out->count++] = word;
            continue;
        }
        if ((only_arguments = strcmp(word, "--") == 0))
            continue;
        if (id == OPTION_COUNT || !(options[id].group & groups))
            return fail(error, BALE_ERROR_VALUE, "unknown option '%s'", word);
        const char *value = strchr(word, '=');
        value = value ? value + 1 : options[id].value && at + 1 < count ? words[++at] : NULL;
        if (!value != !options[id].value)
            return fail(error, BALE_ERROR_VALUE, "%s %s value", options[id].name,
                        value ? "takes no" : "needs a");
        if (options[id].group & TAKES_STORAGE)
            out->storage_option = options[id].name;
        bale_error cause;
        if ((options[id].group == TAKES_OPENING ? apply_opening : apply)(
                out, id, value ? value : "", &cause) != BALE_OK)
            return fail(error, BALE_ERROR_VALUE, "%s: %s", options[id].name, cause.message);
    }
    if (!out->is_raw && (out->raw.shape.ndim || out->raw.offset || out->raw.fortran))
        return fail(error, BALE_ERROR_VALUE, "--shape, --offset and --fortran need --raw DTYPE");
    return BALE_OK;
}
