/* Dates and lengths of time as CF's units and pandas' users spell them. */
#include "base/instant.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

void bale_format_instant(char text[BALE_MAX_DATE_TEXT], bale_calendar calendar,
                         bale_instant instant) {
    if (instant == BALE_NAT) {
        snprintf(text, BALE_MAX_DATE_TEXT, "NaT");
        return;
    }
    const bale_date date = bale_date_of(calendar, instant);
    const int year = bale_year_shown(calendar, date.year);
    snprintf(text, BALE_MAX_DATE_TEXT, "%s%04d-%02d-%02d", year < 0 ? "-" : "", abs(year),
             date.month, date.day);
    if (instant % BALE_DAY)
        bale_text_append(text, BALE_MAX_DATE_TEXT, "T%02d:%02d", date.hour, date.minute);
    if (instant % BALE_MINUTE)
        bale_text_append(text, BALE_MAX_DATE_TEXT, ":%02d", date.second);
    if (date.microsecond)
        bale_text_append(text, BALE_MAX_DATE_TEXT, ".%06d", date.microsecond);
}

/* A date as it is written. */
typedef struct spelled {
    bale_date date;
    bale_time_unit unit; /* of its last part */
    bale_exact_time fraction;
    int64_t zone; /* in minutes east */
} spelled;

static size_t count_digits(const char *text) { return strspn(text, "0123456789"); }

static int take_digits(const char **at, size_t count) {
    int value = 0;
    for (; count; count--)
        value = 10 * value + (*(*at)++ - '0');
    return value;
}

/* One or two digits after some of `marks`; or two after nothing, where a date is `packed`. */
static bool take_part(int *part, const char **at, const char *marks, bool packed) {
    const size_t skip = strspn(*at, marks), digits = count_digits(*at + skip);
    if (packed ? digits < 2 : !skip || digits < 1 || digits > 2)
        return false;
    *at += skip;
    *part = take_digits(at, packed ? 2 : digits);
    return true;
}

static void take_fraction(spelled *self, const char **at) {
    const size_t digits = count_digits(++*at);
    bale_exact_time place = bale_unit_length(BALE_UNIT_SECOND);
    for (size_t i = 0; i < digits; i++)
        self->fraction += take_digits(at, 1) * (place /= 10);
    self->unit =
        (bale_time_unit)bale_min(BALE_UNIT_SECOND + ((int64_t)digits + 2) / 3, BALE_UNIT_COUNT - 1);
}

static void take_clock(spelled *self, const char **at) {
    const bool packed = count_digits(*at + strspn(*at, "Tt ")) > 3;
    int *const parts[] = {&self->date.hour, &self->date.minute, &self->date.second};
    for (int i = 0; i < BALE_COUNT(parts) && take_part(parts[i], at, i ? ":" : "Tt_ ", packed); i++)
        self->unit++;
    if (self->unit == BALE_UNIT_SECOND && **at == '.')
        take_fraction(self, at);
}

/* "Z", "UTC", "-6", "-6:00" and "+0530"; or "0:00", for which udunits needs no sign. */
static bool take_zone(spelled *self, const char *at) {
    at += strspn(at, " ");
    at += !strncasecmp(at, "UTC", 3) || !strncasecmp(at, "GMT", 3) ? 3 : *at == 'Z' || *at == 'z';
    if (!at[strspn(at, " 0:")])
        return true;
    const int sign = *at == '-' ? -1 : *at == '+';
    const size_t digits = sign ? count_digits(++at) : 0;
    if (digits < 1 || digits > 4)
        return false;
    const int hours = take_digits(&at, digits > 2 ? digits - 2 : digits);
    int minutes = 0;
    take_part(&minutes, &at, ":", digits > 2);
    self->zone = (int64_t)sign * (60 * hours + minutes);
    return hours < 24 && minutes < 60 && !at[strspn(at, " ")];
}

static bool take_date(spelled *self, const char *at) {
    at += strspn(at, " ");
    const int sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    const size_t digits = count_digits(at);
    const bool packed = digits >= 8;
    /* A year of fewer than four digits may be a day, unless all is spelled as CF's units are. */
    if (digits < 1 || (!packed && digits > 4 && at[digits] != '-') || digits == 7 ||
        (digits < 4 && at[digits] != '-'))
        return false;
    *self = (spelled){{sign * take_digits(&at, packed ? 4 : digits), 1, 1}, BALE_UNIT_YEAR};
    if (take_part(&self->date.month, &at, "-/", packed))
        self->unit = BALE_UNIT_MONTH;
    if (self->unit != BALE_UNIT_MONTH || !take_part(&self->date.day, &at, "-/", packed))
        return !at[strspn(at, " ")];
    self->unit = BALE_UNIT_DAY;
    take_clock(self, &at);
    return take_zone(self, at);
}

bale_status bale_parse_exact_period(bale_exact_time *start, bale_exact_time *end,
                                    bale_calendar calendar, const char *text, bale_error *error) {
    spelled self;
    if (!take_date(&self, text))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "'%.100s' is no date; write one as 2024, 2024-02, 2024-02-29 or "
                         "2024-02-29T13:45:30",
                         text);
    if (self.date.year < 0)
        self.date.year += self.date.year - bale_year_shown(calendar, self.date.year);
    const bale_instant first = bale_instant_of(calendar, &self.date),
                       next = bale_month_start(
                           calendar, 12 * (int64_t)self.date.year +
                                         (self.unit == BALE_UNIT_YEAR ? 12 : self.date.month));
    if (first == BALE_NAT || next == BALE_NAT)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the %s calendar has no date '%.100s'",
                         bale_calendar_name(calendar), text);
    *start = (first - self.zone * BALE_MINUTE) * BALE_ATTOSECONDS + self.fraction;
    *end = bale_is_calendar_unit(self.unit) ? next * BALE_ATTOSECONDS
                                            : *start + bale_unit_length(self.unit);
    return BALE_OK;
}

bale_status bale_parse_period(bale_period *period, bale_calendar calendar, const char *text,
                              bale_error *error) {
    bale_exact_time start, end;
    BALE_TRY(bale_parse_exact_period(&start, &end, calendar, text, error));
    *period = (bale_period){(int64_t)bale_floor_div(start, BALE_ATTOSECONDS),
                            (int64_t)bale_floor_div(end - 1, BALE_ATTOSECONDS) + 1};
    return BALE_OK;
}

bale_time_unit bale_time_unit_named(const char *word, size_t length) {
    static const char *const names[BALE_UNIT_COUNT] = {
        [BALE_UNIT_YEAR] = " yr yrs year years ",
        " month months ",
        " W week weeks ",
        " d D day days ",
        " h H hr hrs hour hours ",
        " min mins minute minutes ",
        " s sec secs second seconds ",
        " ms msec msecs millisec millisecs millisecond milliseconds ",
        " us usec usecs microsec microsecs microsecond microseconds ",
        " ns nanosecond nanoseconds "};
    char spaced[24];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)bale_min((int64_t)length, 20), word);
    for (bale_time_unit unit = 0; unit < BALE_UNIT_COUNT; unit++)
        if (names[unit] &&
            (length > 2 ? strcasestr(names[unit], spaced) : strstr(names[unit], spaced)))
            return unit;
    return BALE_UNIT_GENERIC;
}

bale_status bale_parse_duration(int64_t *duration, const char *text, bale_error *error) {
    const char *at = text + strspn(text, " ");
    double total = *at ? 0 : NAN;
    while (*at && !isnan(total)) {
        double count = 1;
        if (isdigit((uint8_t)*at))
            count = bale_parse_double(at, &at);
        at += strspn(at, " ");
        const size_t length = strcspn(at, "0123456789 ");
        const bale_time_unit unit = bale_time_unit_named(at, length);
        total += unit < BALE_UNIT_WEEK
                     ? NAN
                     : count * (double)bale_unit_length(unit) / (double)BALE_ATTOSECONDS;
        at += length + strspn(at + length, " ");
    }
    if (!(total < 0x1p62) || fabs(total - rint(total)) > 1e-4 + total * 1e-15)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "'%.100s' is no fixed length of time in whole microseconds, such as 1D, "
                         "6h or 90min",
                         text);
    *duration = (int64_t)rint(total);
    return BALE_OK;
}
