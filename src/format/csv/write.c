/* Writes each number with the fewest digits that read back as the same. */
#include "format/csv/csv.h"

#include "array/json.h"
#include "base/memory.h"
#include "format/csv/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 2048, MAX_NUMBER = 32 };

typedef struct writer {
    bale_file *file;
    int64_t offset;
    char delimiter;
} writer;

static bale_status put(writer *self, const char *text, size_t size, bale_error *error) {
    self->offset += (int64_t)size;
    return bale_file_write(self->file, text, (int64_t)size, self->offset - (int64_t)size, error);
}

/* An apostrophe keeps a spreadsheet from taking a name as a formula, and a reader as a number. */
static bale_status put_name(writer *self, const char *name, bool last, bale_error *error) {
    const bale_csv_cell cell = {name, (int)strlen(name)};
    bale_number number;
    const bool guard = *name && (strchr("=+-@' \t\r\n", *name) ||
                                 bale_csv_number(&number, cell, '.', false) != BALE_CSV_TEXT ||
                                 bale_csv_number(&number, cell, ',', false) != BALE_CSV_TEXT);
    const bool quote = strpbrk(name, "\",;|# \t\r\n") != NULL;
    char *text, *end;
    BALE_TRY(BALE_NEW_BYTES(text, self->file->context, 2L * cell.size + 4, error));
    end = mempcpy(mempcpy(text, "\"", quote), "'", guard);
    for (; *name; name++)
        end = mempcpy(end, (char[]){*name, '"'}, *name == '"' ? 2 : 1);
    end = mempcpy(end, "\"", quote);
    *end++ = (char)(last ? '\n' : self->delimiter);
    const bale_status status = put(self, text, (size_t)(end - text), error);
    bale_free(text);
    return status;
}

/* From the attribute "columns", if that has a string for each. */
static bale_status put_header(writer *self, const bale_attributes *attributes, size_t columns,
                              bale_error *error) {
    json_object *all;
    BALE_TRY(bale_attributes_to_object(&all, self->file->context, attributes, error));
    json_object *names = bale_json_get(all, "columns");
    const size_t count =
        json_object_is_type(names, json_type_array) ? json_object_array_length(names) : 0;
    bool valid =
        count == columns ||
        (count == columns + 1 &&
         json_object_is_type(json_object_array_get_idx(names, 0), json_type_string) &&
         strcmp(json_object_get_string(json_object_array_get_idx(names, 0)), "__tuple__") == 0);
    for (size_t i = 0; valid && i < count; i++)
        valid = json_object_is_type(json_object_array_get_idx(names, i), json_type_string);
    bale_status status = BALE_OK;
    for (size_t i = count - columns; valid && status == BALE_OK && i < count; i++)
        status = put_name(self, json_object_get_string(json_object_array_get_idx(names, i)),
                          i + 1 == count, error);
    json_object_put(all);
    return status;
}

static int format_number(char *text, const bale_dtype *dtype, const void *item) {
    const bale_number number = bale_number_load(dtype, item);
    if (number.type != BALE_NUMBER_FLOAT)
        return number.type == BALE_NUMBER_UINT ? sprintf(text, "%llu", (unsigned long long)number.u)
                                               : sprintf(text, "%lld", (long long)number.i);
    if (!isfinite(number.f))
        return sprintf(text, "%s", isnan(number.f) ? "NaN" : number.f < 0 ? "-inf" : "inf");
    return (int)bale_format_item(text, MAX_NUMBER, dtype, item, false);
}

static bale_status put_rows(writer *self, bale_file *elements, const bale_array *values, char *text,
                            bale_error *error) {
    const int64_t count = bale_array_size(values),
                  columns = values->shape.ndim == 2 ? values->shape.length[1] : 1;
    const int size = values->dtype->size;
    uint8_t batch[BATCH * sizeof(double)];
    for (int64_t at = 0; at < count; at += BATCH) {
        const int64_t length = bale_min(count - at, BATCH);
        char *end = text;
        BALE_TRY(bale_context_check_cancel(values->context, error));
        BALE_TRY(bale_file_read(elements, batch, length * size, at * size, error));
        for (int64_t i = 0; i < length; i++) {
            end += format_number(end, values->dtype, batch + i * size);
            *end++ = (char)((at + i + 1) % columns ? self->delimiter : '\n');
        }
        BALE_TRY(put(self, text, (size_t)(end - text), error));
    }
    return BALE_OK;
}

bale_status bale_csv_write(bale_file *file, bale_file *elements, bale_state source, char delimiter,
                           bale_error *error) {
    const bale_extents *shape = &source.version->shape;
    writer self = {file, 0, delimiter};
    char *text;

    BALE_TRY(put_header(&self, source.attributes, shape->ndim == 2 ? (size_t)shape->length[1] : 1,
                        error));
    BALE_TRY(BALE_NEW_BYTES(text, file->context, (int64_t)BATCH * MAX_NUMBER, error));
    const bale_status status = put_rows(&self, elements, source.version, text, error);
    bale_free(text);
    return status;
}
