/* The header is a Python dict literal with the keys descr, fortran_order and shape. */
#include "format/npy/npy.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAGIC_SIZE = sizeof BALE_NPY_MAGIC - 1, MAX_HEADER = 1 << 20, ALIGNMENT = 64 };

typedef struct header {
    const bale_dtype *dtype;
    bool swapped;
    bool fortran;
    int ndim;
    int64_t shape[BALE_MAX_DIMS];
} header;

static bool accept(const char **at, const char *token) {
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool take_text(const char **at, char *text, size_t capacity) {
    if (!accept(at, "'") && !accept(at, "\""))
        return false;
    const char *end = strchr(*at, (*at)[-1]);
    size_t length = 0;
    for (; end && *at < end && length + 1 < capacity && isprint((unsigned char)**at); ++*at)
        text[length++] = **at;
    text[length] = '\0';
    return (*at)++ == end;
}

/* Counts axes beyond the limit too, so that the error can say how many there are. */
static bool take_shape(const char **at, header *out) {
    if (!accept(at, "("))
        return false;
    for (out->ndim = 0; !accept(at, ")"); out->ndim++) {
        if (!isdigit((unsigned char)**at))
            return false;
        char *end;
        out->shape[out->ndim % BALE_MAX_DIMS] = strtoll(*at, &end, 10);
        *at = end;
        accept(at, "L"); /* from Python 2 */
        if (!accept(at, ",") && **at != ')')
            return false;
    }
    return true;
}

/* The end of a string, or of a list with all that is in it; null if it has none. */
static const char *end_of_value(const char *at) {
    int depth = 0;
    char quote = '\0';
    do {
        if (!*at || (quote && *at == '\\' && !*++at))
            return NULL;
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? '\0' : *at);
        else if (!quote)
            depth += (*at == '[') - (*at == ']');
        at++;
    } while (quote || depth > 0);
    return at;
}

/* Before version 3 of the format, the names of fields are in Latin-1. */
static bale_status take_dtype(header *out, const char **at, bool latin1, bale_context *context,
                              bale_error *error) {
    accept(at, "");
    const char *end = **at && strchr("['\"", **at) ? end_of_value(*at) : NULL;
    if (!end)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its header is damaged");
    const bool quoted = **at != '[';
    char *text;
    BALE_TRY(BALE_NEW(text, context, 2 * (end - *at), error));
    char *to = text;
    for (const uint8_t *from = (const uint8_t *)*at + quoted; from < (const uint8_t *)end - quoted;
         from++) {
        if (latin1 && *from >= 0x80)
            *to++ = (char)(0xC0 | *from >> 6);
        *to++ = (char)(latin1 && *from >= 0x80 ? *from & 0xBF : *from);
    }
    *at = end;
    const bale_status status =
        strcmp(text, "|O") == 0 || strstr(text, "'|O')")
            ? BALE_FAIL(error, BALE_ERROR_TYPE,
                        "it holds pickled Python objects, which bale never loads")
            : bale_dtype_decode(&out->dtype, &out->swapped, text, error);
    bale_free(text);
    return status;
}

static bale_status parse_header(header *out, const char *at, int version, bale_context *context,
                                bale_error *error) {
    enum { DESCR = 1, ORDER = 2, SHAPE = 4 };
    unsigned seen = 0;
    bool valid = accept(&at, "{");
    while (valid && !accept(&at, "}")) {
        char key[16] = "";
        valid = take_text(&at, key, sizeof key) && accept(&at, ":");
        if (valid && strcmp(key, "descr") == 0) {
            BALE_TRY(take_dtype(out, &at, version < 3, context, error));
            seen |= DESCR;
        } else if (valid && strcmp(key, "fortran_order") == 0) {
            out->fortran = accept(&at, "True");
            valid = out->fortran || accept(&at, "False");
            seen |= ORDER;
        } else {
            valid = valid && strcmp(key, "shape") == 0 && take_shape(&at, out);
            seen |= SHAPE;
        }
        valid = valid && (accept(&at, ",") || *at == '}');
    }
    if (!valid || seen != (DESCR | ORDER | SHAPE))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its header is damaged");
    return BALE_OK;
}

static bale_status read_header(header *out, int64_t *data_at, bale_file *file, bale_error *error) {
    uint8_t start[MAGIC_SIZE + 6];
    BALE_TRY(bale_file_read(file, start, sizeof start, 0, error));
    const int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs version %d of the .npy format; bale reads 1 to 3", version);
    const int width = version == 1 ? 2 : 4;
    const int64_t size = (int64_t)bale_load_le(start + MAGIC_SIZE + 2, (size_t)width);
    if (size > MAX_HEADER)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its header claims %lld bytes; the limit is %d",
                         (long long)size, MAX_HEADER);
    *data_at = MAGIC_SIZE + 2 + width + size;
    char *text;
    BALE_TRY(BALE_NEW(text, file->context, size + 1, error));
    bale_status status = bale_file_read(file, text, size, *data_at - size, error);
    if (status == BALE_OK)
        status = parse_header(out, text, version, file->context, error);
    bale_free(text);
    return status;
}

bale_status bale_npy_read_header(bale_npy_header *out, bale_file *file, int64_t size,
                                 bale_error *error) {
    header found = {0};
    int64_t offset;
    BALE_TRY(read_header(&found, &offset, file, error));
    *out = (bale_npy_header){found.dtype, .options = {offset, found.fortran, found.swapped}};
    BALE_TRY(bale_shape_make(&out->shape, found.ndim, found.shape, found.dtype->size, error));
    const int64_t needed = offset + bale_volume(found.ndim, found.shape) * found.dtype->size;
    if (size < needed)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is cut short: %lld bytes of %lld are left",
                         (long long)size, (long long)needed);
    return BALE_OK;
}

bale_status bale_npy_open(bale_array **array, bale_file *file, bale_error *error) {
    bale_npy_header found;
    BALE_TRY(bale_npy_read_header(&found, file, file->state.size, error));
    return bale_flat_new(array, file, found.dtype, &found.shape, &found.options, error);
}

bale_status bale_npy_create(bale_array **array, bale_file *file, const bale_dtype *dtype,
                            const bale_extents *shape, bale_error *error) {
    bool ascii = true;
    for (const char *at = dtype->spelling; *at; at++)
        ascii &= (uint8_t)*at < 0x80;
    const int64_t room = (int64_t)strlen(dtype->spelling) + 512;
    const int version = !ascii              ? 3
                        : room > UINT16_MAX ? 2
                                            : 1,
              width = version == 1 ? 2 : 4, text_at = MAGIC_SIZE + 2 + width;
    const char *quote = *dtype->spelling == '[' ? "" : "'";
    char *bytes;
    BALE_TRY(BALE_NEW(bytes, file->context, room, error));
    *stpcpy(bytes, BALE_NPY_MAGIC) = (char)version;
    const int64_t used =
        text_at + sprintf(bytes + text_at,
                          "{'descr': %s%s%s, 'fortran_order': False, 'shape': %s, }", quote,
                          dtype->spelling, quote, bale_format_shape(shape).text);
    const int64_t size = bale_round_up(used + 1, ALIGNMENT);
    memset(bytes + used, ' ', (size_t)(size - used));
    bytes[size - 1] = '\n';
    bale_store_le(bytes + text_at - width, (size_t)width, (uint64_t)(size - text_at));
    const bale_status status = bale_file_write(file, bytes, size, 0, error);
    bale_free(bytes);
    BALE_TRY(status);
    return bale_flat_new(array, file, dtype, shape, &(bale_flat_options){.offset = size}, error);
}
