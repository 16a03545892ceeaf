#include "format/csv/csv.h"

#include "array/chunked.h"
#include "base/memory.h"
#include "base/number.h"
#include "format/csv/members.h"
#include "format/csv/numbers.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>

/* The numbers, or one column of labels. A block is a band of rows. */
typedef struct table {
    bale_chunked chunked;
    bale_file *file;
    bale_spool *spool;
    bale_csv_text text;     /* in the file, or in the spool */
    bale_csv_survey survey; /* with only `offsets` and `places` of its own */
    bale_csv_label label;   /* without a dtype for the numbers */
} table;

typedef struct reader {
    bale_block_reader blocks;
    bale_csv_records records;
    uint8_t *values;
} reader;

static bool is_utf16(const uint8_t *start) {
    return bale_load_le(start, 2) == 0xFEFF || bale_load_be(start, 2) == 0xFEFF;
}

bool bale_is_text_file(const uint8_t *start, bale_file *file) {
    bool plain = true;
    for (int64_t i = 0; i < bale_min(file->state.size, 16); i++)
        plain &= start[i] >= ' ' || start[i] == '\t' || start[i] == '\n' || start[i] == '\r';
    return plain || is_utf16(start);
}

/* The survey has seen all of this, so only a change can have spoiled it. */
static bale_status convert_row(uint8_t *values, const table *self, const bale_csv_records *records,
                               bale_error *error) {
    const bale_csv_survey *survey = &self->survey;
    const bale_dtype *dtype = self->chunked.array.dtype;
    if (self->label.dtype)
        return bale_csv_read_label(values, &self->label, records)
                   ? BALE_OK
                   : bale_file_was_changed(self->file->path, error);
    if (records->count <= survey->places[survey->columns - 1])
        return bale_file_was_changed(self->file->path, error);
    for (int column = 0; column < survey->columns; column++) {
        const bale_csv_cell cell = records->cells[survey->places[column]];
        bale_number number;
        bale_value value;
        const bale_csv_sort sort = bale_csv_number(&number, cell, survey->decimal, true);
        if (sort == BALE_CSV_TEXT)
            return bale_file_was_changed(self->file->path, error);
        if (dtype->kind == 'f' && sort == BALE_CSV_WHOLE && !number.u && *cell.text == '-')
            number = bale_float(-0.0);
        if (sort == BALE_CSV_REAL && dtype->size < 8 && isfinite(number.f) &&
            !isfinite(bale_round_as(dtype, number.f)))
            return BALE_FAIL(error, BALE_ERROR_OVERFLOW,
                             "read %s: the number %g is out of bounds for %s", self->file->path,
                             number.f, dtype->name);
        const bale_status status = bale_number_store(&value, number, dtype, error);
        BALE_TRY(BALE_EXPLAIN(status, error, "read %s", self->file->path));
        memcpy(values + (int64_t)column * dtype->size, &value, (size_t)dtype->size);
    }
    return BALE_OK;
}

static bale_status fetch(bale_block_reader *blocks, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    (void)block;
    reader *state = (reader *)blocks;
    const table *self = (const table *)blocks->array;
    const bale_csv_survey *survey = &self->survey;
    const int64_t rows = bale_min(survey->band, survey->rows - chunk * survey->band);
    const int64_t row_bytes =
        (self->label.dtype ? 1 : (int64_t)survey->columns) * self->chunked.array.dtype->size;
    BALE_TRY(bale_grow(&state->values, self->file->context, rows * row_bytes, error));
    bale_csv_seek(&state->records, survey->offsets[chunk]);
    for (int64_t row = 0; row < rows;) {
        BALE_TRY(bale_csv_next(&state->records, error));
        if (!state->records.count || !bale_csv_is_blank(&state->records))
            BALE_TRY(convert_row(state->values + row++ * row_bytes, self, &state->records, error));
    }
    *found = (bale_block){state->values, (int32_t)(rows * row_bytes), BALE_BLOCK_RAW};
    return BALE_OK;
}

static void close_reader(bale_reader *base) {
    reader *self = (reader *)base;
    bale_csv_records_free(&self->records);
    bale_free(self->values);
    bale_block_reader_free(&self->blocks);
}

static bale_status open_reader(bale_reader **out, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    const table *own = (const table *)array;
    reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_block_reader_init(&self->blocks, &own->chunked, kernels);
    self->blocks.reader.close = close_reader;
    self->blocks.fetch = fetch;
    self->blocks.path = own->file->path;
    self->records = (bale_csv_records){own->text, own->survey.delimiter};
    *out = &self->blocks.reader;
    return BALE_OK;
}

static void traits(bale_traits *out, const bale_array *array) {
    const table *self = (const table *)array;
    bale_chunked_traits(out, array);
    out->remote = self->text.file->remote;
    out->scratch += 256 * BALE_KIB + 4 * self->survey.longest + 32L * self->survey.columns;
}

static bale_status verify(const bale_array *array, bale_error *error) {
    return bale_file_check_unchanged(((const table *)array)->file, error);
}

static void describe(bale_info *info, bale_array *array) {
    const table *self = (table *)array;
    info->flags = BALE_C_CONTIGUOUS;
    info->stored_bytes = self->file->state.size;
    info->storage.codec = BALE_CODEC_NONE;
    info->storage.path = self->file->path;
}

static void destroy(bale_array *array) {
    table *self = (table *)array;
    bale_chunked_forget(&self->chunked);
    bale_free(self->survey.offsets);
    bale_free(self->survey.places);
    bale_spool_release(self->spool);
    bale_file_release(self->file);
}

static const bale_kind table_kind = {.name = "csv",
                                     .destroy = destroy,
                                     .describe = describe,
                                     .traits = traits,
                                     .open = open_reader,
                                     .verify = verify};

static bale_status transcode(bale_csv_text *text, bale_file *file, iconv_t converter,
                             bale_error *error) {
    char in[8192], out[2 * sizeof in];
    for (int64_t at = 0; at < file->state.size;) {
        const int64_t size = bale_min(file->state.size - at, sizeof in);
        BALE_TRY(bale_file_read(file, in, size, at, error));
        char *from = in, *to = out;
        size_t left = (size_t)size, room = sizeof out;
        if (iconv(converter, &from, &left, &to, &room) == (size_t)-1 &&
            (errno != EINVAL || from == in))
            return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                             "it starts as UTF-16, but does not go on so");
        BALE_TRY(bale_file_write(text->file, out, to - out, text->end, error));
        text->end += to - out;
        at += from - in;
    }
    return BALE_OK;
}

/* Text with a byte-order mark of UTF-16 is read from a copy in UTF-8. */
static bale_status find_text(bale_csv_text *text, const bale_opening *opening, bale_error *error) {
    bale_file *file = opening->file;
    uint8_t start[3] = {0};
    BALE_TRY(bale_file_read(file, start, bale_min(file->state.size, sizeof start), 0, error));
    *text = (bale_csv_text){file, memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0, file->state.size};
    if (!is_utf16(start))
        return BALE_OK;
    BALE_TRY(
        bale_spool_reserve(&text->file, &text->start, opening->spool, 2 * file->state.size, error));
    text->end = text->start;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is in UTF-16, which this system's iconv lacks");
    const bale_status status = transcode(text, file, converter, error);
    iconv_close(converter);
    return status;
}

static bale_status copy_survey(bale_csv_survey *copy, const bale_csv_survey *survey,
                               bale_context *context, bale_error *error) {
    const int64_t bands = bale_ceil_div(survey->rows, survey->band);
    *copy = *survey;
    copy->places = NULL;
    BALE_TRY(BALE_NEW(copy->offsets, context, bands, error));
    BALE_TRY(BALE_NEW(copy->places, context, survey->columns, error));
    if (bands)
        memcpy(copy->offsets, survey->offsets, (size_t)bands * sizeof *copy->offsets);
    memcpy(copy->places, survey->places, (size_t)survey->columns * sizeof *copy->places);
    return BALE_OK;
}

/* Of the numbers if `label` is null. The caller releases the array even after a failure. */
static bale_status make_table(bale_array **array, const bale_opening *opening, bale_csv_text text,
                              const bale_csv_survey *survey, const bale_csv_label *label,
                              bale_error *error) {
    const bale_dtype *dtype = label ? label->dtype : survey->dtype;
    const bale_extents shape = {label ? 1 : 2, {survey->rows, label ? 0 : survey->columns}};
    const int64_t band[] = {bale_clamp(survey->rows, 1, survey->band), survey->columns};
    bale_layout layout;
    bale_layout_foreign(&layout, &shape, band, band);
    if (layout.block_items > INT32_MAX / bale_max(dtype->size, 8))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "its rows are too unlike in length");
    table *self = bale_chunked_new(opening->file->context, &table_kind, sizeof *self, dtype, &shape,
                                   &layout, &(bale_encoding){BALE_CODEC_NONE}, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    *array = &self->chunked.array;
    self->file = bale_file_retain(opening->file);
    self->spool = bale_spool_retain(opening->spool);
    self->text = text;
    self->label = label ? *label : (bale_csv_label){0};
    return copy_survey(&self->survey, survey, opening->file->context, error);
}

static bale_status make_tables(bale_opened *opened, const bale_opening *opening, bale_csv_text text,
                               const bale_csv_survey *survey, bale_error *error) {
    const char *path = opening->file->path;
    bale_array **arrays;
    BALE_TRY(BALE_NEW(arrays, opening->file->context, survey->label_count + 1, error));
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i <= survey->label_count; i++)
        status =
            make_table(&arrays[i], opening, text, survey, i ? &survey->labels[i - 1] : NULL, error);
    if (status == BALE_OK)
        status =
            survey->label_count
                ? bale_csv_dataset(&opened->dataset, survey, arrays, path, error)
                : bale_dress(&opened->array, bale_retain(*arrays), survey->attributes, path, error);
    for (int i = 0; i <= survey->label_count; i++)
        bale_release(arrays[i]);
    bale_free(arrays);
    return status;
}

bale_status bale_csv_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    const bale_table_options *options = opening->options->table;
    bale_csv_text text;
    bale_csv_survey survey = {0};
    BALE_TRY(find_text(&text, opening, error));
    bale_status status =
        bale_csv_survey_text(&survey, text, options ? options : &(bale_table_options){0},
                             opening->options->dtype, error);
    if (status == BALE_OK)
        status = make_tables(opened, opening, text, &survey, error);
    bale_csv_survey_free(&survey);
    return status;
}
