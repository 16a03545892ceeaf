#include "format/csv/preamble.h"

#include "base/memory.h"
#include "format/csv/labels.h"
#include "format/dataset.h"

#include <ctype.h>

/* Records: the most above the first row, and how many rows decide on the delimiter. */
enum { MAX_PREAMBLE = 1000, SAMPLE = 100 };

#define MAX_TITLE BALE_MIB

/* The columns that the first rows have names or dates in. It is only a guess, to find where those
 * rows start: the survey checks each cell. */
typedef struct outline {
    uint8_t *roles; /* a bale_csv_role for each column */
    int count;
    bool has_dates;
} outline;

typedef struct makeup {
    int numbers, missing, empty, dates;
    int labels, texts; /* in the columns that have such, and elsewhere */
    int first_text;    /* its column */
} makeup;

static makeup makeup_of(const bale_csv_records *records, const outline *columns) {
    makeup found = {0};
    for (int i = 0; i < records->count; i++) {
        const bale_csv_role role = bale_csv_role_of(&(bale_csv_date){0}, records->cells[i], false),
                            usual = columns && i < columns->count ? columns->roles[i]
                                                                  : BALE_CSV_NUMBERS;
        found.numbers += role == BALE_CSV_NUMBERS;
        found.missing += role == BALE_CSV_UNKNOWN && records->cells[i].size;
        found.empty += !records->cells[i].size;
        found.dates += role == BALE_CSV_DATES;
        if (role >= BALE_CSV_NAMES && (role == usual || usual == BALE_CSV_NAMES))
            found.labels++;
        else if (role >= BALE_CSV_NAMES)
            found.first_text = found.texts++ ? found.first_text : i;
    }
    return found;
}

bale_status bale_csv_not_a_number(const bale_csv_records *records, int column, bale_error *error) {
    bale_csv_place place = {""};
    bale_csv_note(&place, records, column);
    return BALE_FAIL(error, BALE_ERROR_VALUE, "%s is not a number", place.text);
}

static bale_status stray_text(const bale_csv_records *records, const outline *columns, int column,
                              bale_error *error) {
    bale_csv_place place = {""};
    bale_csv_note(&place, records, column);
    return BALE_FAIL(
        error, BALE_ERROR_VALUE, "%s is not a %s", place.text,
        column < columns->count && columns->roles[column] == BALE_CSV_DATES ? "date" : "number");
}

static void rewind_to(bale_csv_records *records, int64_t offset, int64_t line) {
    bale_csv_seek(records, offset);
    records->next_line = line;
}

static bale_status title_too_long(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     BALE_UNKNOWN_FORMAT
                     ": the text above its header has more than the limit of 1 MiB");
}

/* A row that the delimiter cuts into numbers counts most, and one with some text among them next.
 * Where no title can reach any more, a few records are enough, however long they are. */
static bale_status score_of(int64_t *score, bale_csv_records *records, int64_t start, char decimal,
                            bale_error *error) {
    const bool one = records->delimiter == BALE_CSV_ONE_COLUMN;
    *score = 0;
    for (int i = 0, rows = 0, far = 0; i < MAX_PREAMBLE + SAMPLE && rows < SAMPLE && far < 3; i++) {
        BALE_TRY(bale_csv_next(records, error));
        if (!records->count)
            break;
        far += records->offset - start > MAX_TITLE && !bale_csv_is_blank(records);
        if ((records->count < 2 && !one) || bale_csv_is_blank(records))
            continue;
        if (one && decimal != ',' && !records->cells->quoted &&
            memchr(records->whole.text, ',', (size_t)records->whole.size))
            continue;
        const makeup found = makeup_of(records, NULL);
        rows += !found.texts;
        *score += !found.texts ? 4 * MAX_PREAMBLE : found.numbers + found.missing + found.dates > 0;
    }
    return BALE_OK;
}

/* Of equals the first wins. "1,5" is two cells, unless the caller says that the comma is decimal.
 */
static bale_status choose_delimiter(bale_csv_records *records, char decimal, bale_error *error) {
    const char *candidates = decimal == ',' ? "\t;|\x1f, " : "\t;,| \x1f";
    const int64_t start = records->text.start - records->size + records->at,
                  line = records->next_line;
    int64_t best = -1, score;
    char chosen = 0;
    bale_status quote = BALE_OK;
    for (; *candidates; candidates++) {
        records->delimiter = *candidates;
        const bale_status status = score_of(&score, records, start, decimal, error);
        if (status != BALE_OK && status != BALE_ERROR_VALUE)
            return status;
        quote = status != BALE_OK ? status : quote;
        if (score > best) {
            best = score;
            chosen = *candidates;
        }
        rewind_to(records, start, line);
    }
    records->delimiter = chosen;
    return best ? BALE_OK : quote;
}

/* Excel may name the delimiter in a first line such as "sep=;". */
static bale_status find_delimiter(bale_csv_records *records, const bale_table_options *options,
                                  bale_error *error) {
    const int64_t start = records->text.start;
    records->delimiter = BALE_CSV_ONE_COLUMN;
    BALE_TRY(bale_csv_next(records, error));
    const bool named =
        records->count && records->whole.size == 5 && memcmp(records->whole.text, "sep=", 4) == 0;
    records->delimiter = (char)(options->delimiter ? options->delimiter
                                : named            ? records->whole.text[4]
                                                   : 0);
    if (!named)
        rewind_to(records, start, 0);
    return records->delimiter ? BALE_OK : choose_delimiter(records, options->decimal, error);
}

/* Undoes the doubling of quotes, and the apostrophe that keeps a spreadsheet from computing it. */
static json_object *string_of(bale_csv_cell cell, bale_context *context) {
    char *text = bale_allocate(context, cell.size, NULL);
    size_t size = 0;
    for (int i = cell.size > 1 && *cell.text == '\''; text && i < cell.size; i++) {
        text[size++] = cell.text[i];
        i += cell.quoted && cell.text[i] == '"';
    }
    json_object *string = text ? bale_json_string(text, size) : NULL;
    bale_free(text);
    return string;
}

static bale_status take_names(bale_csv_preamble *self, const bale_csv_records *records,
                              bale_error *error) {
    bool valid = (self->names = json_object_new_array()) != NULL;
    for (int i = 0; valid && i < records->count; i++)
        bale_json_append(self->names, string_of(records->cells[i], records->text.file->context),
                         &valid);
    return bale_allocated(valid, error);
}

/* A spreadsheet fills the line up with delimiters. */
static bale_status take_title(bale_csv_preamble *self, const bale_csv_records *records,
                              bale_error *error) {
    bale_csv_cell line = records->whole;
    const makeup found = makeup_of(records, NULL);
    while (line.size && line.text[line.size - 1] == records->delimiter)
        line.size--;
    if (found.texts == 1 && !found.numbers && !found.missing && !bale_csv_is_comment(records))
        line = records->cells[found.first_text];
    if ((self->title_size += line.size) > MAX_TITLE)
        return title_too_long(error);
    bool valid = self->title || (self->title = json_object_new_array());
    bale_json_append(self->title, string_of(line, records->text.file->context), &valid);
    return bale_allocated(valid, error);
}

/* Titles may have any cells, so the last row of the sample that has something in a column counts.
 * One stray word does not hide dates. */
static bale_status find_outline(outline *self, bale_csv_records *records, bale_error *error) {
    const int64_t start = records->text.start - records->size + records->at;
    for (int i = 0, plain = 0; i < MAX_PREAMBLE + SAMPLE && plain < SAMPLE; i++) {
        BALE_TRY(bale_csv_next(records, error));
        if (!records->count || (self->count && records->offset - start > 2 * MAX_TITLE))
            break;
        const makeup found = makeup_of(records, NULL);
        if (!(found.numbers + found.missing) || bale_csv_is_blank(records))
            continue;
        plain += !found.texts;
        BALE_TRY(BALE_RESERVE(self->roles, records->text.file->context, records->count, error));
        for (int column = 0; column < records->count; column++) {
            const bale_csv_role role =
                bale_csv_role_of(&(bale_csv_date){0}, records->cells[column], false);
            if (column >= self->count ||
                (role && !(role == BALE_CSV_NAMES && self->roles[column] == BALE_CSV_DATES)))
                self->roles[column] = (uint8_t)role;
        }
        self->count = records->count;
    }
    for (int column = 0; column < self->count; column++)
        self->has_dates |= self->roles[column] == BALE_CSV_DATES;
    return BALE_OK;
}

/* As a line of a title, one with labels needs more than to lack stray text. */
static bool is_row(const bale_csv_records *records, const outline *columns, makeup found) {
    return !found.texts &&
           (columns->has_dates ? found.dates && found.numbers + found.missing
            : found.labels     ? found.numbers + found.missing && records->count >= columns->count
                               : true);
}

/* One that has only labels is a row all the same below the header, or if it has a date. */
static bool is_bare_row(const bale_csv_records *records, const outline *columns, int width,
                        bool below_header) {
    const makeup found = makeup_of(records, columns);
    return !found.texts && (below_header || found.dates) && records->count >= width &&
           !bale_csv_is_blank(records);
}

typedef struct first_row {
    int64_t line;
    int width; /* up to its last cell with anything in it */
    int filled;
} first_row;

static bale_status find_first_row(first_row *row, bale_csv_records *records, const outline *columns,
                                  bale_error *error) {
    bale_error mixed = {0};
    int64_t text = 0, longest = 0; /* the header is not part of the title */
    for (int i = 0; i <= MAX_PREAMBLE; i++) {
        BALE_TRY(bale_csv_next(records, error));
        if (!records->count)
            break;
        const makeup found = makeup_of(records, columns);
        if (bale_csv_is_blank(records))
            continue;
        *row = (first_row){records->line, records->count,
                           found.numbers + found.missing + found.labels};
        while (row->width > 1 && !records->cells[row->width - 1].size)
            row->width--;
        if (is_row(records, columns, found))
            return BALE_OK;
        if (found.numbers && found.texts && !mixed.code)
            stray_text(records, columns, found.first_text, &mixed);
        text += records->whole.size - records->count;
        longest = bale_max(longest, records->whole.size);
        if (text - longest > MAX_TITLE) {
            if (!mixed.code)
                return title_too_long(error);
            break;
        }
    }
    if (records->count && !mixed.code)
        bale_error_set(&mixed, BALE_ERROR_UNSUPPORTED,
                       "no row of numbers comes within the limit of %d lines", MAX_PREAMBLE);
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, BALE_UNKNOWN_FORMAT "%s%s",
                     mixed.code ? ": " : "", mixed.message);
}

/* Such as "about 2", "(3.5)", "12%" or one in the wide digits of East Asia; but not "x1". */
static bool has_number(bale_csv_cell cell) {
    for (int i = 0; i < cell.size; i++) {
        const uint8_t *at = (const uint8_t *)cell.text + i;
        const bool wide =
            i + 2 < cell.size && at[0] == 0xEF && at[1] == 0xBC && at[2] >= 0x90 && at[2] <= 0x99;
        if (wide || isdigit(*at))
            return !i || (at[-1] < 0x80 && !isalpha(at[-1]) && at[-1] != '_');
    }
    return false;
}

/* Whether a line without numbers is rather a row whose every cell is spoiled than a header. */
static bool is_spoiled_row(const bale_csv_records *records, bool below_header) {
    for (int i = 0; i < records->count; i++) {
        const bale_csv_cell cell = records->cells[i];
        if (cell.size && !bale_csv_is_error(cell) && !(below_header && has_number(cell)))
            return false;
    }
    return true;
}

/* Above the dates or names, a line of units has nothing, or the likes of "UTC" and "yyyy-mm-dd". */
static bool has_units(const bale_csv_records *records, const outline *columns) {
    for (int i = 0; i < bale_min(records->count, columns->count); i++) {
        const bale_csv_cell cell = records->cells[i];
        if (columns->roles[i] < BALE_CSV_NAMES)
            continue;
        const size_t size = (size_t)cell.size;
        return !is_spoiled_row(records, true) &&
               (!size || strchr("-[(", *cell.text) ||
                memmem(cell.text, size, "UTC", 3) == cell.text ||
                memmem(cell.text, size, "yy", 2) || memmem(cell.text, size, "YY", 2));
    }
    return false;
}

/* The header is the last line of text that has names for most of the columns. A line with numbers
 * that follows it, or that has a row's cells, is a row with a mistake: unless it is the first, and
 * the caller says that there is a header. */
static bale_status find_header(int64_t *header, bale_csv_records *records, first_row row,
                               const outline *columns, bale_header wanted, bale_error *error) {
    bale_error mistake = {0};
    bool full = false;
    *header = 0;
    for (;;) {
        BALE_TRY(bale_csv_next(records, error));
        if (!records->count || records->line == row.line)
            break;
        const makeup found = makeup_of(records, columns);
        const int filled = records->count - found.empty;
        if (*header && is_bare_row(records, columns, row.width, true))
            break;
        const bool wide =
            records->count >= row.width && 2 * filled > row.filled - (wanted == BALE_HEADER_YES);
        if (bale_csv_is_blank(records) || (!wide && !(found.numbers && *header)))
            continue;
        if (full && *header + 1 == records->line && !found.numbers && has_units(records, columns))
            continue;
        /* Below a full header, a line that starts with a name is more likely a row than a second.
         */
        const bool numbered = found.numbers || (found.dates && columns->has_dates),
                   spoiled =
                       !numbered && wanted == BALE_HEADER_AUTO &&
                       (is_spoiled_row(records, *header) || (full && *header + 1 == records->line &&
                                                             found.labels && !columns->has_dates));
        if (numbered ? !*header && wanted == BALE_HEADER_YES : !spoiled) {
            full = filled >= row.width;
            *header = records->line;
            mistake.code = BALE_OK;
        } else if (!mistake.code) {
            stray_text(records, columns, found.first_text, &mistake);
            if (spoiled || (!*header && wanted == BALE_HEADER_AUTO))
                bale_text_append(
                    mistake.message, sizeof mistake.message,
                    "; if that line is the header, say so (header=True, or --header yes)");
        }
    }
    *header = wanted == BALE_HEADER_NO                ? 0
              : wanted == BALE_HEADER_YES && !*header ? row.line
                                                      : *header;
    if (mistake.code && error)
        *error = mistake;
    return mistake.code;
}

static bale_status read_lines(bale_csv_preamble *self, bale_csv_records *records, outline *columns,
                              bale_header wanted, bale_error *error) {
    const int64_t start = records->text.start - records->size + records->at,
                  line = records->next_line;
    first_row row = {0};
    int64_t header;
    BALE_TRY(find_outline(columns, records, error));
    rewind_to(records, start, line);
    BALE_TRY(find_first_row(&row, records, columns, error));
    rewind_to(records, start, line);
    BALE_TRY(find_header(&header, records, row, columns, wanted, error));
    rewind_to(records, start, line);
    for (;;) {
        BALE_TRY(bale_csv_next(records, error));
        if (!records->count || (records->line >= row.line && records->line != header) ||
            (records->line > header && is_bare_row(records, columns, row.width, header)))
            return BALE_OK;
        const bool blank = bale_csv_is_blank(records);
        if (records->line == header)
            BALE_TRY(take_names(self, records, error));
        else if (!blank || bale_csv_is_comment(records))
            BALE_TRY(take_title(self, records, error));
        self->ends_in_one_cell = blank ? self->ends_in_one_cell : records->count == 1;
    }
}

bale_status bale_csv_read_preamble(bale_csv_preamble *self, bale_csv_records *records,
                                   const bale_table_options *options, bale_error *error) {
    outline columns = {0};
    BALE_TRY(find_delimiter(records, options, error));
    const bale_status status = read_lines(self, records, &columns, options->header, error);
    bale_free(columns.roles);
    return status;
}
