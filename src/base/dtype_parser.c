/* Reading a dtype from text. A record is a list of fields, in Python's syntax or in JSON's. */
#include "base/dtype.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_DEPTH = 32 };

typedef struct parser {
    char *at;         /* in a copy of the text, where strings are cut out in place */
    bool little, big; /* the byte orders that it has met */
    int depth;
    bale_error *error;
} parser;

static bale_status unknown(const char *text, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_TYPE,
                     "dtype '%.100s' is not supported; bale has bool, int8 to uint64, float16 to "
                     "float64, bfloat16, 8-bit floats such as float8_e4m3fn, complex64 and 128, "
                     "datetime64, timedelta64, string, text "
                     "of a fixed width such as U20, and records",
                     text);
}

/* Steps over `word`, in any letter case. */
static bool skip(const char **text, const char *word) {
    const bool found = strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

/* -1 if there are no digits. */
static int64_t take_count(const char **text) {
    return isdigit((uint8_t) * *text) ? strtoll(*text, (char **)text, 10) : -1;
}

static const bale_dtype *number_named(const char *text) {
    static const struct {
        const char *name;
        bale_type type;
    } aliases[] = {{"?", BALE_TYPE_boolean},         {"bool_", BALE_TYPE_boolean},
                   {"int", BALE_TYPE_int64},         {"uint", BALE_TYPE_uint64},
                   {"half", BALE_TYPE_float16},      {"single", BALE_TYPE_float32},
                   {"float", BALE_TYPE_float64},     {"double", BALE_TYPE_float64},
                   {"complex", BALE_TYPE_complex128}};
    for (bale_type type = 0; type < BALE_TYPE_time; type++)
        if (strcasecmp(text, bale_dtype_of_type(type)->name) == 0)
            return bale_dtype_of_type(type);
    for (int i = 0; i < BALE_COUNT(aliases); i++)
        if (strcasecmp(text, aliases[i].name) == 0)
            return bale_dtype_of_type(aliases[i].type);
    return NULL;
}

/* `step` is empty, or such as "[10ms]". */
static bale_status parse_time(const bale_dtype **dtype, char kind, const char *step,
                              bale_error *error) {
    if (!*step)
        return bale_time_dtype(dtype, kind, BALE_UNIT_GENERIC, 1, error);
    const char *name = step + 1;
    const int64_t multiple = take_count(&name);
    name = strcmp(name, "μs]") == 0 ? "us]" : name;
    for (bale_time_unit unit = 0; *step == '[' && unit < BALE_UNIT_COUNT; unit++) {
        const size_t length = strlen(bale_unit_names[unit]);
        if (strncmp(name, bale_unit_names[unit], length) == 0 && strcmp(name + length, "]") == 0)
            return bale_time_dtype(dtype, kind, unit, multiple < 0 ? 1 : multiple, error);
    }
    return BALE_FAIL(
        error, BALE_ERROR_TYPE,
        "'%.100s' is no unit of time; choose from Y, M, W, D, h, m, s, ms, us, ns, ps, fs and as",
        step);
}

static bale_status parse_plain(const bale_dtype **dtype, const char *text, bale_error *error) {
    const char *rest = text;
    if ((*dtype = number_named(text)))
        return BALE_OK;
    if (skip(&rest, "datetime64") || skip(&rest, "timedelta64"))
        return parse_time(dtype, tolower(*text) == 'd' ? 'M' : 'm', rest, error);
    if (skip(&rest, "m8"))
        return parse_time(dtype, *text, rest, error);
    if (strcasecmp(text, "string") == 0 || strcmp(text, "T") == 0)
        return bale_string_dtype(dtype, 'T', BALE_MAX_ITEM, error);
    const char unicode = (char)(skip(&rest, "utf16[") ? 'W' : skip(&rest, "utf8[") ? 'T' : 0);
    rest += !unicode && *rest;
    const int64_t count = take_count(&rest);
    if (count < 0 || strcmp(rest, unicode ? "]" : "") != 0)
        return unknown(text, error);
    if (unicode || strchr("SUV", *text)) {
        const bale_status status =
            bale_string_dtype(dtype, (char)(unicode ? unicode : *text), count, error);
        return BALE_EXPLAIN(status, error, "dtype '%.100s'", text);
    }
    return (*dtype = bale_dtype_find(*text, (size_t)count)) ? BALE_OK : unknown(text, error);
}

static bale_status parse_ordered(const bale_dtype **dtype, parser *self, const char *text) {
    BALE_TRY(parse_plain(dtype, text + (*text && strchr("<>|=", *text)), self->error));
    *(*text == '>' ? &self->big : &self->little) |= (*dtype)->word > 1;
    return BALE_OK;
}

/* Steps over any one of `marks`. */
static bool accept(parser *self, const char *marks) {
    self->at += strspn(self->at, " \t\r\n");
    const bool found = *self->at && strchr(marks, *self->at);
    self->at += found;
    return found;
}

/* Null if there is none, or if it has an escape for anything but a quote or a slash. */
static const char *take_string(parser *self) {
    if (!accept(self, "'\""))
        return NULL;
    const char quote = self->at[-1];
    char *start = self->at, *end = start;
    for (; *self->at != quote; *end++ = *self->at++)
        if (!*self->at || (*self->at == '\\' && (!*++self->at || !strchr("'\"\\/", *self->at))))
            return NULL;
    self->at++;
    *end = '\0';
    return start;
}

/* One length, or a list of them. */
static bool take_shape(bale_field *field, parser *self) {
    const bool listed = accept(self, "([");
    do {
        if (listed && accept(self, ")]"))
            return true;
        self->at += strspn(self->at, " ");
        const int64_t length = take_count((const char **)&self->at);
        if (length < 0)
            return false;
        field->shape[field->ndim++ % BALE_MAX_FIELD_DIMS] = length;
    } while (listed && accept(self, ","));
    return !listed || accept(self, ")]");
}

static bale_status malformed(const parser *self) {
    return BALE_FAIL(
        self->error, BALE_ERROR_TYPE,
        "a record must be a list of (name, dtype) and (name, dtype, shape), without titles");
}

static bale_status parse_record(const bale_dtype **dtype, parser *self);

static bale_status parse_field(bale_field *field, parser *self) {
    *field = (bale_field){0};
    if (!accept(self, "([") || !(field->name = take_string(self)) || !accept(self, ","))
        return malformed(self);
    const bool nested = accept(self, "[");
    const char *text = nested ? "" : take_string(self);
    if (!text)
        return malformed(self);
    BALE_TRY(nested ? parse_record(&field->dtype, self) : parse_ordered(&field->dtype, self, text));
    return (!accept(self, ",") || take_shape(field, self)) && accept(self, ")]") ? BALE_OK
                                                                                 : malformed(self);
}

/* The opening bracket is taken. */
static bale_status parse_record(const bale_dtype **dtype, parser *self) {
    if (self->depth == MAX_DEPTH)
        return BALE_FAIL(self->error, BALE_ERROR_TYPE, "its records are nested too deeply");
    self->depth++;
    bale_field *fields = NULL;
    bale_status status = BALE_OK;
    size_t count = 0;
    for (; status == BALE_OK && !accept(self, "]"); count++) {
        bale_field *more =
            count & (count - 1) ? fields : realloc(fields, (2 * count + 1) * sizeof *fields);
        fields = more ? more : fields;
        status = more ? parse_field(&fields[count], self) : bale_allocated(false, self->error);
        accept(self, ",");
    }
    if (status == BALE_OK)
        status = bale_dtype_record(dtype, fields, (int)count, self->error);
    free(fields);
    self->depth--;
    return status;
}

bale_status bale_dtype_decode(const bale_dtype **dtype, bool *swapped, const char *text,
                              bale_error *error) {
    enum { MAX_TEXT = 1 << 20 };
    parser self = {.error = error};
    if (strnlen(text, MAX_TEXT) == MAX_TEXT)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the description of a dtype is limited to 1 MiB");
    char *copy = *text == '[' ? strdup(text) : NULL;
    BALE_TRY(bale_allocated(copy || *text != '[', error));
    self.at = copy ? copy + 1 : NULL;
    bale_status status = copy ? parse_record(dtype, &self) : parse_ordered(dtype, &self, text);
    if (status == BALE_OK && copy && *self.at)
        status = malformed(&self);
    free(copy);
    *swapped = self.big;
    if (status == BALE_OK && self.big && self.little)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the fields of a record must have one byte order");
    return status;
}

bale_status bale_parse_dtype(const bale_dtype **dtype, const char *text, bale_error *error) {
    const bale_status status = bale_dtype_decode(dtype, &(bool){false}, text, error);
    if (status != BALE_OK)
        *dtype = NULL;
    return status;
}
