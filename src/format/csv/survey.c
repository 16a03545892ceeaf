#include "format/csv/survey.h"

#include "base/memory.h"
#include "base/number.h"
#include "format/csv/numbers.h"
#include "format/csv/preamble.h"

/* Cells in a band. */
#define BAND (32 * BALE_KIB)

/* A cell, for a message. Empty until there is one. */
typedef struct place {
    char text[100];
} place;

/* What the cells so far would be with one of the two decimal marks. */
typedef struct reading {
    char decimal;
    bale_error failure;
    bool real, negative, large;
    place lost; /* the first integer that `dtype` does not hold */
} reading;

typedef struct tally {
    reading readings[2];
    const bale_dtype *dtype; /* the one asked for, or float64 */
    place doubt;      /* the first cell that the two read differently, if that can be meant */
    int first, width; /* of the cells with anything in them */
    int shortest;     /* the fewest cells of a row */
    int64_t shortest_line, widest_line, filled;
} tally;

static void note(place *self, const bale_csv_records *records, int column) {
    const bale_csv_cell cell = records->cells[column];
    if (!*self->text)
        bale_text_append(self->text, sizeof self->text, "line %lld, column %d: '%.*s'",
                         (long long)records->line, column + 1, (int)bale_min(cell.size, 48),
                         cell.text);
}

static bool holds(const bale_dtype *dtype, bale_number whole) {
    if (whole.u <= 1 || (dtype == BALE_FLOAT64 && whole.u <= UINT64_C(1) << 53))
        return true;
    if (dtype->kind != 'f')
        return dtype->kind != 'b' && !bale_number_outside(whole, dtype);
    const bale_number nearest = bale_float(bale_round_as(dtype, bale_number_value(whole)));
    return bale_number_integer(nearest) == bale_number_integer(whole);
}

static void judge(reading *self, const bale_csv_records *records, int column,
                  const bale_dtype *dtype) {
    bale_number number;
    const bale_csv_sort sort =
        bale_csv_number(&number, records->cells[column], self->decimal, false);
    if (sort == BALE_CSV_ROUNDED || (sort == BALE_CSV_WHOLE && !holds(dtype, number)))
        note(&self->lost, records, column);
    if (sort == BALE_CSV_TEXT && !self->failure.code)
        bale_csv_not_a_number(records, column, &self->failure);
    self->real |= sort >= BALE_CSV_REAL || sort == BALE_CSV_MISSING;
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
        judge(way, records, column, self->dtype);
        last = way;
    }
    const bool alive[] = {!self->readings[0].failure.code, !self->readings[1].failure.code};
    if (alive[0] && alive[1] && !*self->doubt.text &&
        (memchr(cell.text, ',', (size_t)cell.size) ||
         (records->delimiter == ';' && memchr(cell.text, '.', (size_t)cell.size))))
        note(&self->doubt, records, column);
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

/* No integer loses digits, unless the caller asks for float64: no other dtype could then hold a
 * table that also has fractions. */
static bale_status choose_dtype(bale_csv_survey *survey, const reading *way, bool real,
                                const bale_dtype *asked, bale_error *error) {
    survey->dtype = asked ? asked : real ? BALE_FLOAT64 : way->large ? BALE_UINT64 : BALE_INT64;
    if (*way->lost.text && asked && asked != BALE_FLOAT64)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s is an integer that %s cannot hold",
                         way->lost.text, asked->name);
    if (*way->lost.text && !asked && real)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%s would lose digits: with fractions, empty cells, or integers that "
                         "share no type of 64 bits, a table is float64; to round it, say so "
                         "(dtype='float64', or --table-dtype float64)",
                         way->lost.text);
    if (real && survey->dtype->kind != 'f')
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "it has fractions or empty cells, which %s cannot hold",
                         survey->dtype->name);
    return BALE_OK;
}

static bale_status conclude(bale_csv_survey *survey, const tally *counts, bool may_be_one_column,
                            const bale_dtype *asked, bale_error *error) {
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
    if (*counts->doubt.text && !counts->readings[0].failure.code &&
        !counts->readings[1].failure.code)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%s could have a decimal mark or group thousands; say which mark is "
                         "decimal (decimal=, or --decimal)",
                         counts->doubt.text);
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
    return choose_dtype(survey, way, real, asked, error);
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

static void start_tally(tally *self, json_object *names, char decimal, const bale_dtype *dtype) {
    *self = (tally){{{'.'}, {','}},
                    dtype ? dtype : BALE_FLOAT64,
                    .first = INT32_MAX,
                    .width = 1,
                    .shortest = INT32_MAX};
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
                                 const bale_table_options *options, const bale_dtype *dtype,
                                 bale_error *error) {
    if (dtype && !bale_is_real(dtype))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a table holds real numbers, not %.200s",
                         dtype->name);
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
    start_tally(&counts, preamble.names, options->decimal, dtype);
    if (status == BALE_OK)
        status = count_rows(survey, &counts, &records, error);
    if (status == BALE_OK)
        status = conclude(survey, &counts,
                          preamble.ends_in_one_cell && !options->delimiter && !options->decimal,
                          dtype, error);
    if (status == BALE_OK)
        status = make_attributes(survey, &preamble, error);
    json_object_put(preamble.names);
    json_object_put(preamble.title);
    bale_csv_records_free(&records);
    return status;
}
