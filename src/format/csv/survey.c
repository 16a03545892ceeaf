#include "format/csv/survey.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "format/csv/numbers.h"
#include "format/csv/preamble.h"

/* Cells in a band. */
#define BAND (32 * BALE_KIB)

enum { MAX_LABELS = 1000 };

/* What the cells so far would be with one of the two decimal marks. */
typedef struct reading {
    char decimal;
    bale_error failure;
    bool real, negative, large;
    bale_csv_place lost; /* the first integer that `dtype` does not hold */
} reading;

/* Until a column has a number or some text, it may turn out to be either. */
enum { EMPTY, MISSING, NUMBERS, LABELS };

typedef struct tally {
    reading readings[2];
    const bale_dtype *dtype; /* the one asked for, or float64 */
    bale_csv_place doubt; /* the first cell that the two read differently, if that can be meant */
    int first, width;     /* of the cells with anything in them */
    int shortest;         /* the fewest cells of a row */
    int64_t shortest_line, widest_line, filled;
    const bale_table_options *options;
    uint8_t *roles; /* of the columns so far: one of the values below */
    int role_count;
    bale_csv_evidence *labels; /* in the order in which they were found */
    int label_count, chosen_count;
} tally;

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
        bale_csv_note(&self->lost, records, column);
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
        bale_csv_note(&self->doubt, records, column);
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

static bale_status allow_columns(tally *self, bale_context *context, int count, bale_error *error) {
    if (count <= self->role_count)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->roles, context, count, error));
    memset(self->roles + self->role_count, EMPTY, (size_t)(count - self->role_count));
    self->role_count = count;
    return BALE_OK;
}

static bale_status add_label(tally *self, bale_context *context, int column, bale_error *error) {
    if (self->label_count == MAX_LABELS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d columns of text", MAX_LABELS);
    BALE_TRY(BALE_RESERVE(self->labels, context, self->label_count + 1, error));
    self->labels[self->label_count++] =
        (bale_csv_evidence){{column},
                            .order = self->options->date_order,
                            .longest = self->roles[column] == MISSING ? (int)strlen("null") : 0};
    self->roles[column] = LABELS;
    return BALE_OK;
}

/* The first cell with a number or some text in it decides. */
static bale_status find_role(tally *self, const bale_csv_records *records, int column,
                             bale_error *error) {
    bale_csv_date date;
    const bale_csv_cell cell = records->cells[column];
    const bool bare = self->options->date_order == BALE_DATE_YMD && !self->label_count;
    const bale_csv_role role = bale_csv_role_of(&date, cell, bare && cell.size >= 8);
    const bool is_number =
        role == BALE_CSV_NUMBERS ||
        (role == BALE_CSV_DATES && !bale_csv_day(&(int64_t){0}, &date, BALE_DATE_YMD, true) &&
         bale_csv_role_of(&date, cell, false) == BALE_CSV_NUMBERS);
    if (role != BALE_CSV_UNKNOWN && !is_number)
        return add_label(self, records->text.file->context, column, error);
    self->roles[column] = is_number ? NUMBERS : MISSING;
    return BALE_OK;
}

static bale_status count_row(tally *self, const bale_csv_records *records, bale_error *error) {
    BALE_TRY(allow_columns(self, records->text.file->context, records->count, error));
    for (int column = 0; column < records->count; column++) {
        if (!records->cells[column].size)
            continue;
        if (self->roles[column] < NUMBERS)
            BALE_TRY(find_role(self, records, column, error));
        if (self->roles[column] == NUMBERS) {
            BALE_TRY(count_cell(self, records, column, error));
            self->filled++;
        }
        self->first = (int)bale_min(self->first, column);
        if (column >= self->width) {
            self->width = column + 1;
            self->widest_line = records->line;
        }
    }
    for (int i = 0; i < self->label_count; i++)
        BALE_TRY(bale_csv_weigh(&self->labels[i], records, error));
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

static bale_status find_places(bale_csv_survey *survey, tally *counts, bale_context *context,
                               bale_error *error) {
    BALE_TRY(allow_columns(counts, context, counts->width, error));
    BALE_TRY(BALE_NEW(survey->places, context, counts->width, error));
    for (int column = (int)bale_min(counts->first, counts->width - 1); column < counts->width;
         column++)
        if (counts->roles[column] != LABELS)
            survey->places[survey->columns++] = column;
    return survey->columns ? BALE_OK
                           : BALE_FAIL(error, BALE_ERROR_VALUE, "it has no column of numbers");
}

static const bale_csv_evidence *label_at(const tally *counts, int column) {
    for (int i = 0; i < counts->label_count; i++)
        if (counts->labels[i].label.column == column)
            return &counts->labels[i];
    return NULL;
}

/* The index is the column that the caller named first, or else the first of dates, or the first. */
static bale_status settle_labels(bale_csv_survey *survey, tally *counts, bale_context *context,
                                 bale_error *error) {
    bale_csv_evidence *const all = counts->labels, *index = all;
    BALE_TRY(BALE_NEW(survey->labels, context, counts->label_count, error));
    for (bale_csv_evidence *one = all; one < all + counts->label_count; one++) {
        BALE_TRY(
            bale_csv_settle(one, label_at(counts, one->label.column + 1), survey->decimal, error));
        if (!counts->chosen_count && !bale_is_time(index->label.dtype) &&
            bale_is_time(one->label.dtype))
            index = one;
    }
    if (bale_is_time(index->label.dtype) && *index->gap.text)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%s is not a date; write NaT for one that is not known", index->gap.text);
    /* "country,2020,2021" looks like any other row. */
    if (!survey->names && !counts->options->header && !bale_is_time(index->label.dtype))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%s is not a number; if that line is the header, say so (header=True, or "
                         "--header yes), or else that there is none",
                         index->first.text);
    survey->labels[survey->label_count++] = index->label;
    for (const bale_csv_evidence *one = all; one < all + counts->label_count; one++) {
        const bale_csv_evidence *before = label_at(counts, one->label.column - 1);
        if (one != index && !(before && before->label.clock))
            survey->labels[survey->label_count++] = one->label;
    }
    return BALE_OK;
}

static bale_status conclude(bale_csv_survey *survey, const tally *counts, bool may_be_one_column,
                            const bale_dtype *asked, bale_error *error) {
    const reading *way = &counts->readings[counts->readings[0].failure.code != BALE_OK];
    const char *hint =
        survey->delimiter == ',' && counts->width == 2 && !counts->label_count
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
            const char *name = bale_csv_header_of(survey, survey->places[i]);
            bale_json_append(names, json_object_new_string(name ? name : ""), &valid);
        }
    }
    if (preamble->title)
        bale_json_set(survey->attributes, "title", json_object_get(preamble->title), &valid);
    return bale_allocated(valid, error);
}

/* By its name in the header, or else by its number from 0. */
static int find_column(const bale_csv_survey *survey, int width, const char *name, size_t size) {
    bale_int128 number;
    for (int column = 0; column < width; column++) {
        const char *header = bale_csv_header_of(survey, column);
        if (header && strlen(header) == size && memcmp(header, name, size) == 0)
            return column;
    }
    return size && bale_parse_digits(&number, name, name + size, 10) == name + size &&
                   number < width
               ? (int)number
               : -1;
}

static bale_status choose_labels(tally *self, const bale_csv_survey *survey,
                                 const bale_csv_records *records, bale_error *error) {
    bale_context *context = records->text.file->context;
    const int width = (int)bale_max(records->count, self->width);
    BALE_TRY(allow_columns(self, context, width, error));
    for (const char *name = self->options->index_col; name && *name; name += *name == ',') {
        const size_t size =
            find_column(survey, width, name, strlen(name)) < 0 ? strcspn(name, ",") : strlen(name);
        const int column = find_column(survey, width, name, size);
        if (column < 0)
            return BALE_FAIL(error, BALE_ERROR_KEY, "index_col: it has no column '%.*s'%s%.300s",
                             (int)bale_min((int64_t)size, 100), name,
                             survey->names ? "; the header is " : "",
                             survey->names ? json_object_to_json_string(survey->names) : "");
        if (self->roles[column] != LABELS) {
            BALE_TRY(add_label(self, context, column, error));
            self->labels[self->chosen_count++].chosen = true;
        }
        name += size;
    }
    return BALE_OK;
}

static void start_tally(tally *self, json_object *names, const bale_table_options *options,
                        const bale_dtype *dtype) {
    *self = (tally){{{'.'}, {','}}, dtype ? dtype : BALE_FLOAT64, .first = INT32_MAX,
                    .width = 1,     .shortest = INT32_MAX,        .options = options};
    if (options->decimal)
        self->readings[options->decimal == '.'].failure.code = BALE_ERROR_VALUE;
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
    if ((unsigned)options->date_order > BALE_DATE_MDY)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the order of dates must be ymd, dmy or mdy");
    bale_context *context = text.file->context;
    bale_csv_records records = {text};
    bale_csv_preamble preamble = {0};
    tally counts;
    bale_status status = bale_csv_read_preamble(&preamble, &records, options, error);
    survey->delimiter = records.delimiter;
    survey->names = preamble.names;
    start_tally(&counts, preamble.names, options, dtype);
    if (status == BALE_OK)
        status = choose_labels(&counts, survey, &records, error);
    if (status == BALE_OK)
        status = count_rows(survey, &counts, &records, error);
    if (status == BALE_OK)
        status = find_places(survey, &counts, context, error);
    if (status == BALE_OK)
        status = conclude(survey, &counts,
                          preamble.ends_in_one_cell && !options->delimiter && !options->decimal,
                          dtype, error);
    if (status == BALE_OK && counts.label_count)
        status = settle_labels(survey, &counts, context, error);
    if (status == BALE_OK)
        status = make_attributes(survey, &preamble, error);
    json_object_put(preamble.title);
    bale_free(counts.roles);
    bale_free(counts.labels);
    bale_csv_records_free(&records);
    return status;
}

void bale_csv_survey_free(bale_csv_survey *survey) {
    bale_free(survey->offsets);
    bale_free(survey->places);
    bale_free(survey->labels);
    json_object_put(survey->attributes);
    json_object_put(survey->names);
}

const char *bale_csv_header_of(const bale_csv_survey *survey, int column) {
    return survey->names
               ? json_object_get_string(json_object_array_get_idx(survey->names, (size_t)column))
               : NULL;
}
