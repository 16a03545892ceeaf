/* A cell is cut into up to three fields of a date, and a time of day anywhere among them:
 *
 *     "Sun, March 4th 01 3:15 PM +01:00"  ->  (March, 4, 01), and 14:15 in UTC
 *
 * Only the whole column can tell what "3/4/2001" is, so the order of the fields is a second step.
 * strptime would need a format for each spelling, and depends on the locale. */
#include "format/csv/dates.h"

#include "base/instant.h"

#include <strings.h>

typedef struct scanner {
    const char *at, *end;
} scanner;

static bool is_digit(const scanner *self, int ahead) {
    return self->end - self->at > ahead && self->at[ahead] >= '0' && self->at[ahead] <= '9';
}

static bool is_letter(char character) {
    return ((character | 32) >= 'a' && (character | 32) <= 'z') || (uint8_t)character >= 0x80;
}

static bool accept(scanner *self, const char *text) {
    const size_t size = strlen(text);
    const bool found = (size_t)(self->end - self->at) >= size && (*self->at | 32) == (*text | 32) &&
                       strncasecmp(self->at, text, size) == 0;
    self->at += found ? size : 0;
    return found;
}

/* Of a list that ends in a null. */
static bool accept_any(scanner *self, const char *const *texts) {
    while (*texts && !accept(self, *texts))
        texts++;
    return *texts;
}

static void skip_spaces(scanner *self) {
    while (accept_any(self, (const char *const[]){" ", "\u00a0", "\u202f", NULL})) {
    }
}

static int count_digits(const scanner *self) {
    int count = 0;
    while (is_digit(self, count))
        count++;
    return count;
}

static int take_digits(scanner *self, int count) {
    int value = 0;
    while (count-- > 0)
        value = 10 * value + *self->at++ - '0';
    return value;
}

/* Two digits, after a colon if the time has those; or -1. */
static int take_pair(scanner *self, bool colon) {
    if ((colon && (self->at == self->end || *self->at != ':')) || !is_digit(self, colon) ||
        !is_digit(self, colon + 1))
        return -1;
    self->at += colon;
    return take_digits(self, 2);
}

static void take_fraction(bale_csv_date *date, scanner *self) {
    if (!is_digit(self, 1) || (*self->at != '.' && *self->at != ','))
        return;
    self->at++;
    for (int place = 1; place <= 9; place++) {
        const int digit = take_digits(self, is_digit(self, 0));
        date->nanoseconds = 10 * date->nanoseconds + digit;
        date->precision = digit ? place : date->precision;
    }
}

static bool take_zone(bale_csv_date *date, scanner *self) {
    date->has_zone = accept_any(self, (const char *const[]){"UTC", "GMT", "Z", NULL});
    if (!is_digit(self, 1) || (*self->at != '+' && *self->at != '-'))
        return true;
    const int sign = *self->at++ == '-' ? -1 : 1, digits = count_digits(self);
    const int hours = take_digits(self, digits % 2 ? 1 : 2),
              minutes = (int)bale_max(take_pair(self, digits < 3), 0);
    date->has_zone = true;
    date->seconds -= sign * 60 * (60 * hours + minutes);
    return digits <= 4 && hours < 24 && minutes < 60;
}

static bool take_clock(bale_csv_date *date, scanner *self) {
    const int digits = count_digits(self);
    int hour = take_digits(self, digits == 1 ? 1 : 2);
    const int minute = take_pair(self, digits <= 2),
              second = minute < 0 ? -1 : take_pair(self, digits <= 2);
    if (second >= 0)
        take_fraction(date, self);
    skip_spaces(self);
    const bool early = accept_any(self, (const char *const[]){"am", "a.m.", NULL}),
               late = !early && accept_any(self, (const char *const[]){"pm", "p.m.", NULL});
    if ((early || late) && (hour > 12 || (late && !hour)))
        return false;
    hour = early || late ? hour % 12 + 12 * late : hour;
    date->has_clock = true;
    date->seconds = 3600 * hour + 60 * (int)bale_max(minute, 0) + (int)bale_max(second, 0);
    skip_spaces(self);
    return minute < 60 && second < 60 && date->seconds + (date->nanoseconds > 0) <= 24 * 3600 &&
           take_zone(date, self);
}

/* The row in which the word is the start of a name, with at least three letters; or -1. */
static int find_word(const char *word, size_t size, const char *const *rows, int count) {
    for (int row = 0; size >= 3 && row < count; row++)
        for (const char *name = rows[row]; name; name = strchr(name, ' '))
            if (strncasecmp(name += *name == ' ', word, size) == 0)
                return row;
    return -1;
}

static bool take_word(bale_csv_date *date, scanner *self) {
    /* English, German, French and Spanish. "jui" is two months, and so none. */
    static const char *const months[] = {"january januar janvier enero j\u00e4nner",
                                         "february februar f\u00e9vrier febrero",
                                         "march m\u00e4rz mrz mars marzo",
                                         "april avril abril",
                                         "may mai mayo",
                                         "june juni juin junio",
                                         "july juli juillet julio",
                                         "august ao\u00fbt agosto",
                                         "september septembre septiembre",
                                         "october oktober octobre octubre",
                                         "november novembre noviembre",
                                         "december dezember d\u00e9cembre diciembre"};
    static const char *const days = "monday tuesday wednesday thursday friday saturday sunday";
    const char *word = self->at;
    while (self->at < self->end && is_letter(*self->at))
        self->at++;
    const size_t size = (size_t)(self->at - word);
    if (size <= 2)
        return date->count && accept_any(&(scanner){word, self->at},
                                         size == 1 ? (const char *const[]){"t", NULL}
                                                   : (const char *const[]){"at", "of", "de", NULL});
    const int month = find_word(word, size, months, BALE_COUNT(months));
    if (month < 0 || date->count == 3 || (size == 3 && strncasecmp(word, "jui", 3) == 0))
        return find_word(word, size, &days, 1) == 0;
    date->fields[date->count++] = (bale_csv_field){month + 1, 0};
    return true;
}

/* Eight digits are a year, a month and a day, and any more a time. */
static bool take_number(bale_csv_date *date, scanner *self, bool bare) {
    static const char *const endings[] = {"st",     "nd",     "rd",     "th",
                                          "\u5e74", "\u6708", "\u65e5", NULL};
    const int digits = count_digits(self);
    const char next = (char)(self->at + digits < self->end ? self->at[digits] : '\0');
    if (date->count == 3 || next == ':')
        return !date->has_clock && take_clock(date, self);
    if (!date->count && (digits == 8 ? bare || next == 'T' || next == ' ' : bare && digits >= 6)) {
        for (; date->count < (digits < 8 ? 2 : 3); date->count++) {
            const int length = date->count ? 2 : 4;
            date->fields[date->count] = (bale_csv_field){take_digits(self, length), length};
        }
        return digits % 2 == 0;
    }
    if (digits > 4 || digits == 3)
        return false;
    date->fields[date->count++] = (bale_csv_field){take_digits(self, digits), digits};
    if (self->at < self->end && is_letter(*self->at))
        accept_any(self, endings);
    return true;
}

/* "12-34" and "1.2.3" are not. */
static bool has_form_of_date(const bale_csv_date *date) {
    const bale_csv_field *first = date->fields, *second = first + 1, *third = first + 2;
    if (date->count == 3)
        return second->digits < 4 && first->digits + third->digits < 8 &&
               (first->digits == 4 || third->digits >= 2);
    if (date->count != 2 || date->has_clock)
        return !date->count && date->has_clock;
    const bale_csv_field *month = first->digits == 4 ? second : first,
                         *year = first->digits == 4 ? first : second;
    return month->value >= 1 && month->value <= 12 && month->digits < 4 &&
           (year->digits == 4 || (year->digits == 2 && !month->digits));
}

bool bale_csv_cut_date(bale_csv_date *date, bale_csv_cell cell, bool bare) {
    scanner self = {cell.text, cell.text + cell.size};
    *date = (bale_csv_date){0};
    while (self.at < self.end && !date->spoiled) {
        const char *before = self.at;
        if (is_digit(&self, 0))
            date->spoiled = !take_number(date, &self, bare);
        else if (*self.at && strchr(" ,./-_", *self.at))
            self.at++;
        else if (skip_spaces(&self), self.at == before)
            date->spoiled = !is_letter(*self.at) || !take_word(date, &self);
    }
    return has_form_of_date(date) &&
           (!date->spoiled ||
            (date->count == 3 && (date->fields[0].digits == 4 || date->fields[2].digits == 4)));
}

/* The order that the spelling itself has, or else `order`. */
static bale_date_order order_of(const bale_csv_date *date, bale_date_order order, bool stated) {
    const bale_csv_field *fields = date->fields;
    if (fields[0].digits == 4)
        return BALE_DATE_YMD;
    if (!fields[0].digits || date->count == 2)
        return BALE_DATE_MDY;
    const bool year_first = stated && order == BALE_DATE_YMD && fields[2].digits < 4;
    return !fields[1].digits && !year_first ? BALE_DATE_DMY : order;
}

bool bale_csv_day(int64_t *seconds, const bale_csv_date *date, bale_date_order order, bool stated) {
    static const char *const places[] = {
        [BALE_DATE_YMD] = "\0\1\2", [BALE_DATE_DMY] = "\2\1\0", [BALE_DATE_MDY] = "\2\0\1"};
    bale_csv_field fields[] = {date->fields[0], date->fields[1], date->fields[2]};
    order = order_of(date, order, stated);
    if (date->count == 2) { /* the first of the month */
        fields[2] = fields[1];
        fields[order == BALE_DATE_YMD ? 2 : 1] = (bale_csv_field){1, 1};
    }
    const bale_csv_field year = fields[(int)places[order][0]],
                         month = fields[(int)places[order][1]], day = fields[(int)places[order][2]];
    /* "Mar-01" is a month to a spreadsheet, but a day to people. */
    if (date->spoiled || date->count < 2 || year.digits < 2 || !day.digits || day.digits > 2 ||
        (date->count == 2 && year.digits == 2 && !stated))
        return false;
    const int century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900; /* as in POSIX */
    const bale_instant start =
        bale_instant_of(BALE_CALENDAR_PROLEPTIC_GREGORIAN,
                        &(bale_date){century + year.value, month.value, day.value});
    *seconds = start / BALE_SECOND;
    return start != BALE_NAT;
}
