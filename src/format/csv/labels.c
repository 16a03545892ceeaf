#include "format/csv/labels.h"

#include "base/calendar.h"
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "format/csv/numbers.h"

#include <stdlib.h>
#include <strings.h>

#define AS_NAMES "if the column has names, say so (index_col=, or --index-col)"

static bool is_nat(bale_csv_cell cell) {
    return cell.size == 3 && strncasecmp(cell.text, "NaT", 3) == 0;
}

bale_csv_role bale_csv_role_of(bale_csv_date *date, bale_csv_cell cell, bool bare) {
    bale_number number;
    bale_csv_sort sort = bale_csv_number(&number, cell, '.', false);
    if (sort == BALE_CSV_TEXT)
        sort = bale_csv_number(&number, cell, ',', false);
    if (sort == BALE_CSV_EMPTY || sort == BALE_CSV_MISSING || is_nat(cell))
        return BALE_CSV_UNKNOWN;
    if ((sort == BALE_CSV_TEXT || bare) && bale_csv_cut_date(date, cell, bare))
        return date->count ? BALE_CSV_DATES : BALE_CSV_CLOCKS;
    return sort == BALE_CSV_TEXT ? BALE_CSV_NAMES : BALE_CSV_NUMBERS;
}

/* A sign or a currency, digits, and then at most a short unit. */
bool bale_csv_is_spoiled_number(bale_csv_cell cell) {
    const char *at = cell.text, *const end = at + cell.size;
    while (at < end && at < cell.text + 4 && (strchr("$<>~(+- =", *at) || (uint8_t)*at >= 0x80))
        at++;
    if (at == end || *at < '0' || *at > '9')
        return bale_csv_is_error(cell);
    while (at < end && strchr("0123456789.,' ", *at))
        at++;
    const bool is_short = end - at <= 4;
    while (at < end && (*at < '0' || *at > '9'))
        at++;
    return is_short && at == end;
}

void bale_csv_note(bale_csv_place *place, const bale_csv_records *records, int column) {
    if (*place->text)
        return;
    const bale_csv_cell cell = records->cells[column];
    char shown[49] = "";
    for (int i = 0; i < cell.size && i < 48; i++)
        shown[i] = (char)((unsigned char)cell.text[i] < ' ' ? '?' : cell.text[i]);
    bale_text_append(place->text, sizeof place->text, "line %lld, column %d: '%s'",
                     (long long)records->line, column + 1, shown);
}

/* Undoes the doubling of quotes, and the apostrophe that keeps a spreadsheet from computing it.
 * Bytes that are not UTF-8 are Latin-1. Gives how many characters there are, and writes up to
 * `room`. */
static int spell(uint32_t *name, int room, bale_csv_cell cell) {
    const uint8_t *at = (const uint8_t *)cell.text, *const end = at + cell.size;
    int count = 0;
    for (at += cell.size > 1 && *at == '\''; at < end; count++) {
        uint32_t code;
        const size_t size = bale_take_character(&code, at, (size_t)(end - at), BALE_UTF8);
        if (count < room)
            name[count] = size ? code : *at;
        at += (size ? size : 1) + (cell.quoted && *at == '"');
    }
    return count;
}

static void weigh_date(bale_csv_evidence *self, const bale_csv_date *date,
                       const bale_csv_records *records) {
    const int column = self->label.column;
    int64_t days[3] = {0};
    self->has_clock |= date->has_clock;
    self->has_zone |= date->has_zone;
    self->lacks_zone |= !date->has_zone;
    self->precision = (int)bale_max(self->precision, date->precision);
    for (int i = 0; date->count && i < 3; i++)
        if (!*self->invalid[i].text &&
            !bale_csv_day(&days[i], date,
                          self->order ? self->order : (bale_date_order)(BALE_DATE_YMD + i),
                          self->order))
            bale_csv_note(&self->invalid[i], records, column);
    for (int i = 0; i < 3; i++)
        if (days[(i + 1) % 3] != days[(i + 2) % 3])
            bale_csv_note(&self->doubt[i], records, column);
    for (int i = 0; i < date->count; i++) {
        self->ends_century |= date->fields[i].digits == 2 && date->fields[i].value == 68;
        self->starts_century |= date->fields[i].digits == 2 && date->fields[i].value == 69;
    }
}

/* "007" is a name. */
static void weigh_number(bale_csv_evidence *self, bale_csv_cell cell) {
    const bool padded =
        cell.size > 1 && cell.text[0] == '0' && cell.text[1] >= '0' && cell.text[1] <= '9';
    for (int i = 0; i < 2; i++) {
        bale_number number;
        const bale_csv_sort sort = bale_csv_number(&number, cell, ".,"[i], false);
        self->not_numbers[i] |=
            padded || sort == BALE_CSV_TEXT || sort == BALE_CSV_ROUNDED ||
            (sort == BALE_CSV_WHOLE && number.type == BALE_NUMBER_UINT && number.u > INT64_MAX);
        self->fractions |= sort != BALE_CSV_WHOLE;
    }
}

bale_status bale_csv_weigh(bale_csv_evidence *self, const bale_csv_records *records,
                           bale_error *error) {
    const int column = self->label.column;
    if (column >= records->count) /* the survey refuses a row that is too short */
        return BALE_OK;
    const bale_csv_cell cell = records->cells[column];
    bale_csv_date date;
    const bale_csv_role role = bale_csv_role_of(
        &date, cell, self->order == BALE_DATE_YMD && self->role != BALE_CSV_NUMBERS);
    self->longest = (int)bale_max(self->longest, spell(NULL, 0, cell));
    if (self->chosen)
        weigh_number(self, cell);
    if (!cell.size)
        bale_csv_note(&self->gap, records, column);
    if (role == BALE_CSV_UNKNOWN)
        return BALE_OK;
    bale_csv_note(&self->first, records, column);
    self->role = self->role ? self->role : role;
    self->spoiled += role == BALE_CSV_NAMES && bale_csv_is_spoiled_number(cell);
    if (role == self->role) {
        self->cells++;
        if (role >= BALE_CSV_DATES)
            weigh_date(self, &date, records);
        return BALE_OK;
    }
    bale_csv_note(&self->stray, records, column);
    if (self->chosen)
        return BALE_OK;
    if (self->role != BALE_CSV_NAMES)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s is not a %s, as those above it are",
                         self->stray.text, self->role == BALE_CSV_DATES ? "date" : "time of day");
    return BALE_FAIL(error, BALE_ERROR_VALUE, "%s is not a %s, but line %lld has one; " AS_NAMES,
                     self->first.text,
                     role == BALE_CSV_NUMBERS ? "number"
                     : role == BALE_CSV_DATES ? "date"
                                              : "time of day",
                     (long long)records->line);
}

static long long line_of(const char *place) {
    return strtoll(place + strcspn(place, " "), NULL, 10);
}

/* The cell at which the last order gave out. */
static const char *last_invalid(const bale_csv_evidence *self) {
    const char *last = self->invalid[0].text;
    for (int i = 1; i < 3; i++)
        last = line_of(self->invalid[i].text) > line_of(last) ? self->invalid[i].text : last;
    return last;
}

static bale_status settle_order(bale_csv_evidence *self, bale_error *error) {
    static const char *const names[] = {"ymd", "dmy", "mdy"};
    for (int i = 0; i < 3; i++) {
        const int a = (int)bale_min((i + 1) % 3, (i + 2) % 3), b = 3 - i - a;
        if (!*self->invalid[i].text)
            self->label.order = self->order ? self->order : (bale_date_order)(BALE_DATE_YMD + i);
        if (*self->doubt[i].text && !*self->invalid[a].text && !*self->invalid[b].text)
            return BALE_FAIL(
                error, BALE_ERROR_VALUE,
                "%s is ambiguous, and no other date tells the day from the month or "
                "the year; give their order (date_order='%s' or '%s', or --date-order)",
                self->doubt[i].text, names[a], names[b]);
    }
    self->label.stated = self->order;
    if (self->label.order)
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "%s is not a date %s; write it as 2001-03-04 or 2001-03-04T13:45+01:00%s",
                     last_invalid(self),
                     self->order ? "in the order that was given" : "like those of its column",
                     self->order ? "" : ", or give the order (date_order=, or --date-order)");
}

static bale_status settle_dates(bale_csv_evidence *self, const bale_csv_evidence *next,
                                bale_error *error) {
    BALE_TRY(settle_order(self, error));
    const bool joined =
        next && next->role == BALE_CSV_CLOCKS && !self->has_clock && !*next->stray.text;
    const bale_csv_evidence *clock = joined ? next : self;
    self->label.clock = joined ? next->label.column : 0;
    if (clock->has_zone && clock->lacks_zone)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "column %d has times with a zone and times without; give all one, or none",
                         clock->label.column + 1);
    if (self->ends_century && self->starts_century)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "column %d has the years 68 and 69, which would be 2068 and 1969; write "
                         "years with four digits",
                         self->label.column + 1);
    if (joined && *next->gap.text && !*self->gap.text)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s is not a time of day", next->gap.text);
    return bale_time_dtype(&self->label.dtype, 'M',
                           (bale_time_unit)(BALE_UNIT_SECOND + (clock->precision + 2) / 3), 1,
                           error);
}

bale_status bale_csv_settle(bale_csv_evidence *self, const bale_csv_evidence *next, char decimal,
                            bale_error *error) {
    const bool none_valid =
        *self->invalid[0].text && *self->invalid[1].text && *self->invalid[2].text;
    if (self->role == BALE_CSV_DATES && !*self->stray.text &&
        !(self->chosen && none_valid && !self->order))
        return settle_dates(self, next, error);
    if (self->chosen && !(self->not_numbers[0] && self->not_numbers[1])) {
        self->label.decimal =
            (char)(self->not_numbers[decimal == ','] ? '.' + ',' - decimal : decimal);
        self->label.dtype = self->fractions ? BALE_FLOAT64 : BALE_INT64;
        return BALE_OK;
    }
    if (!self->chosen && self->spoiled == self->cells)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s is not a number; " AS_NAMES,
                         self->first.text);
    return bale_string_dtype(&self->label.dtype, 'U', bale_max(self->longest, 1), error);
}

static bool read_time(int64_t *time, const bale_csv_label *label, const bale_csv_records *records) {
    static const int scales[] = {1, 1000, 1000000, 1000000000};
    const int scale = scales[label->dtype->unit - BALE_UNIT_SECOND];
    bale_csv_date date;
    int64_t day;
    *time = BALE_NAT;
    bale_csv_role role = bale_csv_role_of(&date, records->cells[label->column], label->stated);
    if (role != BALE_CSV_DATES || !bale_csv_day(&day, &date, label->order, label->stated))
        return role == BALE_CSV_UNKNOWN;
    if (label->clock &&
        (role = bale_csv_role_of(&date, records->cells[label->clock], false)) != BALE_CSV_CLOCKS)
        return role == BALE_CSV_UNKNOWN;
    return !__builtin_mul_overflow(day + date.seconds, scale, time) &&
           !__builtin_add_overflow(*time, date.nanoseconds / (scales[3] / scale), time);
}

bool bale_csv_read_label(void *item, const bale_csv_label *label, const bale_csv_records *records) {
    const bale_dtype *dtype = label->dtype;
    if (records->count <= bale_max(label->column, label->clock))
        return false;
    if (bale_is_time(dtype))
        return read_time(item, label, records);
    const bale_csv_cell cell = records->cells[label->column];
    if (bale_is_text(dtype))
        return spell(memset(item, 0, (size_t)dtype->size), dtype->size / 4, cell) <=
               dtype->size / 4;
    bale_number number;
    return bale_csv_number(&number, cell, label->decimal, true) != BALE_CSV_TEXT &&
           bale_number_store(item, number, dtype, NULL) == BALE_OK;
}
