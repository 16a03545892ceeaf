#include "format/mtx/mtx.h"

#include "array/flat.h"
#include "base/memory.h"
#include "base/text.h"
#include "format/mtx/lines.h"

#include <stdlib.h>
#include <strings.h>

typedef enum field { PATTERN, REAL, DOUBLE, COMPLEX, INTEGER, UNSIGNED, FIELDS } field;
typedef enum symmetry { GENERAL, SYMMETRIC, SKEW, HERMITIAN, SYMMETRIES } symmetry;

enum { START = 16, BATCH = 8192 };

typedef union number {
    double real;
    uint64_t whole;
} number;

typedef struct parser {
    bale_mtx *matrix;
    bale_error *error;
    field field;
    symmetry symmetry;
    int64_t announced;
    int width; /* numbers in a value */
    bool met_negative, met_large;

    bale_file *key_file, *value_file; /* the first is null for a matrix in full */
    int64_t written, held, keys[BATCH];
    number values[2 * BATCH];
    bale_mtx_lines lines;
} parser;

/* As much of the banner as the bytes have. UTF-16 counts too, so that the error can name it. */
static bool starts_with_banner(const uint8_t *start, int64_t size) {
    char text[START + 1] = "";
    for (int64_t i = 0, kept = 0; i < size; i++)
        if (start[i])
            text[kept++] = (char)start[i];
    const char *signs = text + strspn(text, "\xef\xbb\xbf\xfe\xff \t\r\n"),
               *word = signs + strspn(signs, "%");
    const size_t length = strnlen(word, sizeof BALE_MTX_BANNER - 3);
    return word > signs && length >= 5 && strncasecmp(word, &BALE_MTX_BANNER[2], length) == 0;
}

/* A packed file that cannot be looked into is left to the reader, which says why. */
bool bale_is_mtx(const uint8_t *start, bale_file *file) {
    if (!bale_is_packed(start))
        return starts_with_banner(start, START);
    uint8_t first[START];
    int64_t size = 0;
    bale_unpacker *source;
    const bool read = bale_unpacker_open(&source, file, NULL) == BALE_OK &&
                      bale_unpacker_read(&size, source, first, START, NULL) == BALE_OK;
    bale_unpacker_close(source);
    return !read || starts_with_banner(first, size);
}

static bale_status wrong(const parser *self, const char *word, const char *wanted) {
    return BALE_FAIL(self->error, BALE_ERROR_CORRUPT, "line %lld has '%.40s' in the place of %s",
                     (long long)self->lines.number, word, wanted);
}

static int find(const char *word, const char *const *names, int count) {
    while (count-- > 0 && strcasecmp(word, names[count]) != 0)
        continue;
    return count;
}

static bale_status read_banner(parser *self) {
    static const char *const fields[] = {"pattern", "real",    "double",
                                         "complex", "integer", "unsigned-integer"},
                             *const symmetries[] = {"general", "symmetric", "skew-symmetric",
                                                    "hermitian"},
                             *const layouts[] = {"array", "coordinate"};
    char *const *words = self->lines.words;
    BALE_TRY(bale_mtx_next(&self->lines, self->error));
    if (self->lines.count < 5 || strcasecmp(words[1], "matrix") != 0)
        return BALE_FAIL(self->error, BALE_ERROR_UNSUPPORTED,
                         "its first line must be like '%s matrix coordinate real general'",
                         BALE_MTX_BANNER);
    const int layout = find(words[2], layouts, 2), own_field = find(words[3], fields, FIELDS),
              own_symmetry = find(words[4], symmetries, SYMMETRIES);
    if (layout < 0)
        return wrong(self, words[2], "array or coordinate");
    if (own_field < (layout ? PATTERN : REAL))
        return wrong(self, words[3], "real, integer, complex or, for coordinates, pattern");
    if (own_symmetry < 0)
        return wrong(self, words[4], "general, symmetric, skew-symmetric or hermitian");
    self->matrix->sparse = layout;
    self->field = (field)own_field;
    self->symmetry = (symmetry)own_symmetry;
    self->width = self->field == COMPLEX ? 2 : 1;
    return BALE_OK;
}

static bale_status next_line(parser *self, int words) {
    BALE_TRY(bale_mtx_next(&self->lines, self->error));
    if (self->lines.count == words)
        return BALE_OK;
    if (self->lines.count == 0)
        return BALE_FAIL(self->error, BALE_ERROR_CORRUPT, "it is cut short after line %lld",
                         (long long)self->lines.number);
    return BALE_FAIL(self->error, BALE_ERROR_CORRUPT,
                     "line %lld should have %d numbers with spaces between them, but has %d",
                     (long long)self->lines.number, words, self->lines.count);
}

/* Gives -1 for anything but a count. */
static int64_t to_count(const char *word) {
    const char *end = word + strlen(word);
    bale_number count;
    const bool valid = bale_parse_number(&count, word, end, '.') == end &&
                       count.type == BALE_NUMBER_UINT && count.u < INT64_MAX;
    return valid ? count.i : -1;
}

static bale_status read_size(parser *self) {
    bale_mtx *matrix = self->matrix;
    int64_t counts[3] = {0};
    BALE_TRY(next_line(self, 2 + matrix->sparse));
    for (int i = 0; i < 2 + matrix->sparse; i++)
        if ((counts[i] = to_count(self->lines.words[i])) < 0)
            return wrong(self, self->lines.words[i], "a size");
    BALE_TRY(bale_shape_make(&matrix->shape, 2, counts, 8 * self->width, self->error));
    if (self->symmetry != GENERAL && counts[0] != counts[1])
        return BALE_FAIL(self->error, BALE_ERROR_CORRUPT, "it has a symmetry, but is not square");
    self->announced = matrix->sparse ? counts[2]
                      : self->symmetry == GENERAL
                          ? counts[0] * counts[1]
                          : counts[0] * (counts[0] + (self->symmetry == SKEW ? -1 : 1)) / 2;
    return BALE_OK;
}

/* Integers are int64, unless one needs uint64. Fortran writes D for an exponent. */
static bale_status to_number(number *value, parser *self, char *word) {
    const char *end = self->lines.end;
    if (self->field < INTEGER) {
        const char *stop = bale_parse_real(&value->real, word, end);
        if (stop > word && (*stop | 0x20) == 'd') {
            word[stop - word] = 'e';
            stop = bale_parse_real(&value->real, word, end);
        }
        return *stop ? wrong(self, word, "a number") : BALE_OK;
    }
    bale_number read;
    if (*bale_parse_number(&read, word, end, '.') || read.type == BALE_NUMBER_FLOAT)
        return wrong(self, word, "an integer");
    value->whole = read.u;
    self->met_negative |= value->whole && (*word == '-' || self->symmetry == SKEW);
    self->met_large |= *word != '-' && value->whole > INT64_MAX;
    self->met_large |= self->symmetry == SKEW && value->whole == UINT64_C(1) << 63;
    return read.type == BALE_NUMBER_HUGE || (self->met_negative && self->met_large)
               ? wrong(self, word, "an integer that shares a type of 64 bits with the others")
               : BALE_OK;
}

static bale_status flush(parser *self) {
    const int64_t size = 8L * self->width, count = self->held, first = self->written;
    self->written += count;
    self->held = 0;
    if (self->key_file)
        BALE_TRY(bale_file_write(self->key_file, self->keys, 8 * count, 8 * first, self->error));
    return bale_file_write(self->value_file, self->values, size * count, size * first, self->error);
}

static bale_status add(parser *self, int64_t row, int64_t column, const number *value) {
    self->keys[self->held] = row * self->matrix->shape.length[1] + column;
    memcpy(self->values + self->held * self->width, value, (size_t)self->width * sizeof *value);
    return ++self->held == BATCH ? flush(self) : BALE_OK;
}

/* A list of entries sets `at`. */
static bale_status read_entry(parser *self, int64_t at[2]) {
    const int indices = self->matrix->sparse ? 2 : 0,
              numbers = self->field == PATTERN ? 0 : self->width;
    char *const *words = self->lines.words;
    number value[2] = {{1}};
    BALE_TRY(next_line(self, indices + numbers));
    for (int axis = 0; axis < indices; axis++) {
        at[axis] = to_count(words[axis]) - 1;
        if (at[axis] < 0 || at[axis] >= self->matrix->shape.length[axis])
            return wrong(self, words[axis],
                         axis ? "one of its columns, counted from 1"
                              : "one of its rows, counted from 1");
    }
    for (int i = 0; i < numbers; i++)
        BALE_TRY(to_number(&value[i], self, words[indices + i]));
    BALE_TRY(add(self, at[0], at[1], value));
    if (self->symmetry == GENERAL || at[0] == at[1])
        return BALE_OK;
    if (self->symmetry == SKEW && self->field >= INTEGER)
        value[0].whole = -value[0].whole;
    else if (self->symmetry == SKEW)
        value[0].real = -value[0].real;
    value[1].real = self->symmetry == SYMMETRIC ? value[1].real : -value[1].real;
    return add(self, at[1], at[0], value);
}

/* A matrix in full goes down its columns, and with a symmetry from the diagonal on. */
static bale_status read_entries(parser *self) {
    int64_t at[] = {self->symmetry == SKEW, 0};
    for (int64_t i = 0; i < self->announced; i++) {
        BALE_TRY(read_entry(self, at));
        if (++at[0] == self->matrix->shape.length[0]) {
            at[1]++;
            at[0] = self->symmetry == GENERAL ? 0 : at[1] + (self->symmetry == SKEW);
        }
    }
    BALE_TRY(bale_mtx_next(&self->lines, self->error));
    if (self->lines.count)
        return BALE_FAIL(self->error, BALE_ERROR_CORRUPT,
                         "line %lld comes after all the %lld entries that it announces",
                         (long long)self->lines.number, (long long)self->announced);
    return flush(self);
}

static bale_status parse(parser *self, bale_file *file) {
    bale_mtx *matrix = self->matrix;
    BALE_TRY(bale_unpacker_open(&self->lines.source, file, self->error));
    BALE_TRY(read_banner(self));
    BALE_TRY(read_size(self));
    BALE_TRY(bale_file_create_scratch(&self->value_file, file->context, NULL, self->error));
    if (matrix->sparse || self->symmetry != GENERAL)
        BALE_TRY(bale_file_create_scratch(&self->key_file, file->context, NULL, self->error));
    BALE_TRY(read_entries(self));
    const bool is_unsigned = self->met_large || (self->field == UNSIGNED && !self->met_negative);
    const bale_dtype *dtype = self->field >= INTEGER   ? (is_unsigned ? BALE_UINT64 : BALE_INT64)
                              : self->field == COMPLEX ? BALE_COMPLEX128
                                                       : BALE_FLOAT64;
    const bale_extents list = {1, {self->written}};
    const bale_flat_options options = {
        .fortran = !self->key_file, .scratch = true, .format = "mtx"};
    if (self->key_file)
        BALE_TRY(
            bale_flat_new(&matrix->keys, self->key_file, BALE_INT64, &list, &options, self->error));
    BALE_TRY(bale_flat_new(&matrix->values, self->value_file, dtype,
                           self->key_file ? &list : &matrix->shape, &options, self->error));
    return bale_file_check_unchanged(file, self->error);
}

bale_status bale_mtx_read(bale_mtx *matrix, bale_file *file, bale_error *error) {
    parser *self;
    *matrix = (bale_mtx){{0}};
    BALE_TRY(BALE_NEW(self, file->context, 1, error));
    self->matrix = matrix;
    self->error = error;
    self->lines.context = file->context;
    const bale_status status = parse(self, file);
    bale_unpacker_close(self->lines.source);
    bale_file_release(self->key_file);
    bale_file_release(self->value_file);
    bale_free(self);
    return status;
}
