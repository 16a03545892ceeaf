#include "format/csv/survey.h"

#include "base/memory.h"
#include "format/csv/numbers.h"
#include "format/csv/preamble.h"

/* Cells in a band. */
#define BAND (32 * BALE_KIB)

/* What the cells so far would be with one of the two decimal marks. */
typedef struct reading {
    char decimal;
    bale_error failure;
    bool real, negative, large;
} reading;

typedef struct tally {
    reading readings[2];
    char doubt[80];   /* the first cell that the two read differently, if that can be meant */
    int first, width; /* of the cells with anything in them */
    int shortest;     /* the fewest cells of a row */
    int64_t shortest_line, widest_line, filled;
} tally;

static void judge(reading *self, const bale_csv_records *records, int column, bale_csv_sort sort,
                  bale_number number) {
    if (sort == BALE_CSV_TEXT && !self->failure.code)
        bale_csv_not_a_number(records, column, &self->failure);
    self->real |= sort == BALE_CSV_REAL || sort == BALE_CSV_MISSING;
    self->negative |= number.type == BALE_NUMBER_INT && number.i < 0;
    self->large |= number.type == BALE_NUMBER_UINT && number.u > INT64_MAX;
}

/* A point is decimal unless there is a sign of decimal commas, which a semicolon is. */
static bale_status count_cell(tally *self, const bale_csv_records *records, int column,
                              bale_error *error) {
    const bale_csv_cell cell = records->cells[column];
    const reading *last = NULL;
    for (reading *way = self->readings; way < self->readings + 2; way++) {
        if (way->failure.code)
            continue;
        bale_number number;
        const bale_csv_sort sort = bale_csv_number(&number, cell, way->decimal, false);
        judge(way, records, column, sort, number);
        last = way;
    }
    const bool alive[] = {!self->readings[0].failure.code, !self->readings[1].failure.code};
    if (alive[0] && alive[1] && !*self->doubt &&
        (memchr(cell.text, ',', (size_t)cell.size) ||
         (records->delimiter == ';' && memchr(cell.text, '.', (size_t)cell.size))))
        bale_text_append(self->doubt, sizeof self->doubt, "line %lld, column %d: '%.*s'",
                         (long long)records->line, column + 1, cell.size, cell.text);
    if (alive[0] || alive[1] || !last)
        return BALE_OK;
    bale_number number;
    const bool mixed =
        bale_csv_number(&number, cell, last->decimal == '.' ? ',' : '.', false) != BALE_CSV_TEXT;
    return BALE_FAIL(error, BALE_ERROR_VALUE, "%s%s", last->failure.message,
                     !mixed                 ? ""
                     : last->decimal == '.' ? " in a table with decimal points"
                                            : " in a table with decimal commas");
}

static bale_status count_row(tally *self, const bale_csv_records *records, bale_error *error) {
    for (int column = 0; column < records->count; column++) {
        if (!records->cells[column].size)
            continue;
        BALE_TRY(count_cell(self, records, column, error));
        self->filled++;
        self->first = (int)bale_min(self->first, column);
        if (column >= self->width) {
            self->width = column + 1;
            self->widest_line = records->line;
        }
    }
    if (records->count < self->shortest) {
        self->shortest = records->count;
        self->shortest_line = records->line;
    }
    return BALE_OK;
}

static bale_status count_rows(bale_csv_survey *survey, tally *counts, bale_csv_records *records,
                              bale_error *error) {
    bale_context *context = records->text.file->context;
    survey->band = bale_max(BAND / bale_max(records->count, 1), 1);
    while (records->count) {
        survey->longest = bale_max(survey->longest, records->whole.size);
        if (!bale_csv_is_blank(records)) {
            const int64_t band = survey->rows / survey->band;
            if (survey->rows++ % survey->band == 0) {
                BALE_TRY(bale_context_check_cancel(context, error));
                BALE_TRY(BALE_RESERVE(survey->offsets, context, band + 1, error));
                survey->offsets[band] = records->offset;
            }
            BALE_TRY(count_row(counts, records, error));
        }
        BALE_TRY(bale_csv_next(records, error));
    }
    return BALE_OK;
}

static bale_status conclude(bale_csv_survey *survey, const tally *counts, bool may_be_one_column,
                            bale_error *error) {
    const reading *way = &counts->readings[counts->readings[0].failure.code != BALE_OK];
    const char *hint =
        survey->delimiter == ',' && counts->width == 2
            ? "; if it has one column with decimal commas, say so (decimal=',', or --decimal ,)"
            : "";
    if (counts->shortest < counts->width && survey->rows)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "line %lld has %d cell%s, but %s%.0lld has %d%s",
                         (long long)counts->shortest_line, counts->shortest,
                         counts->shortest == 1 ? "" : "s",
                         counts->widest_line ? "line " : "the header",
                         (long long)counts->widest_line, counts->width, hint);
    if (*counts->doubt && !counts->readings[0].failure.code && !counts->readings[1].failure.code)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%s could have a decimal mark or group thousands; say which mark is "
                         "decimal (decimal=, or --decimal)",
                         counts->doubt);
    survey->decimal = way->decimal;
    survey->first_column = (int)bale_min(counts->first, counts->width - 1);
    survey->columns = counts->width - survey->first_column;
    const bool real = way->real || (way->large && way->negative) ||
                      counts->filled < survey->rows * survey->columns;
    if (may_be_one_column && *hint && !real)
        return BALE_FAIL(
            error, BALE_ERROR_VALUE,
            "it could be one column with decimal commas under its name, or two under a "
            "title; say which (decimal=',' or delimiter=',', or the same as options)");
    survey->dtype = real ? BALE_FLOAT64 : way->large ? BALE_UINT64 : BALE_INT64;
    return BALE_OK;
}

static bale_status make_attributes(bale_csv_survey *survey, const bale_csv_preamble *preamble,
                                   bale_error *error) {
    bool valid = (survey->attributes = json_object_new_object()) != NULL;
    if (preamble->names) {
        json_object *names =
            bale_json_set(survey->attributes, "columns", json_object_new_array(), &valid);
        for (int i = 0; i < survey->columns; i++) {
            json_object *name = json_object_array_get_idx(preamble->names,
                                                          (size_t)survey->first_column + (size_t)i);
            bale_json_append(names, name ? json_object_get(name) : json_object_new_string(""),
                             &valid);
        }
    }
    if (preamble->title)
        bale_json_set(survey->attributes, "title", json_object_get(preamble->title), &valid);
    return bale_allocated(valid, error);
}

static void start_tally(tally *self, json_object *names, char decimal) {
    *self = (tally){{{'.'}, {','}}, .first = INT32_MAX, .width = 1, .shortest = INT32_MAX};
    if (decimal)
        self->readings[decimal == '.'].failure.code = BALE_ERROR_VALUE;
    for (int i = 0; names && (size_t)i < json_object_array_length(names); i++) {
        if (json_object_get_string_len(json_object_array_get_idx(names, (size_t)i))) {
            self->first = (int)bale_min(self->first, i);
            self->width = i + 1;
        }
    }
}

bale_status bale_csv_survey_text(bale_csv_survey *survey, bale_csv_text text,
                                 const bale_table_options *options, bale_error *error) {
    if ((options->decimal && !strchr(".,", options->decimal)) ||
        (options->delimiter && strchr("\r\n\"", options->delimiter)))
        return BALE_FAIL(
            error, BALE_ERROR_VALUE,
            "the decimal mark must be '.' or ',', and the delimiter no quote or line end");
    bale_csv_records records = {text};
    bale_csv_preamble preamble = {0};
    tally counts;
    bale_status status = bale_csv_read_preamble(&preamble, &records, options, error);
    survey->delimiter = records.delimiter;
    start_tally(&counts, preamble.names, options->decimal);
    if (status == BALE_OK)
        status = count_rows(survey, &counts, &records, error);
    if (status == BALE_OK)
        status =
            conclude(survey, &counts,
                     preamble.ends_in_one_cell && !options->delimiter && !options->decimal, error);
    if (status == BALE_OK)
        status = make_attributes(survey, &preamble, error);
    json_object_put(preamble.names);
    json_object_put(preamble.title);
    bale_csv_records_free(&records);
    return status;
}
