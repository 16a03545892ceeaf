/* A calendar is one function, the day on which a month starts. All else follows from that: the
 * month of a day is guessed from the mean length of a year, and then corrected. */
#include "base/instant.h"

#include "base/error.h"

#include <strings.h>

enum {
    EPOCH_YEAR = 1970,
    EPOCH_MONTH = 12 * EPOCH_YEAR,
    MOST_YEARS = 290000,
    REFORM_MONTH = 12 * 1582 + 9,
    REFORM_DAY = -141427, /* 1582-10-15 */
    SKIPPED_DAYS = 10
};

static const struct {
    const char *name, *alias;
    int cycle; /* the days of 400 years */
} calendars[] = {{"standard", "gregorian", 146097}, {"proleptic_gregorian", NULL, 146097},
                 {"julian", NULL, 146100},          {"noleap", "365_day", 146000},
                 {"all_leap", "366_day", 146400},   {"360_day", NULL, 144000}};

bale_status bale_calendar_named(bale_calendar *calendar, const char *name, bale_error *error) {
    for (int i = 0; i < BALE_COUNT(calendars); i++)
        if (!name || !strcasecmp(name, calendars[i].name) ||
            (calendars[i].alias && !strcasecmp(name, calendars[i].alias))) {
            *calendar = (bale_calendar)i;
            return BALE_OK;
        }
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "the calendar '%.50s' is none of standard, proleptic_gregorian, julian, "
                     "noleap, all_leap and 360_day",
                     name);
}

const char *bale_calendar_name(bale_calendar calendar) { return calendars[calendar].name; }

static int64_t floored(int64_t a, int64_t b) { return a / b - (a % b < 0); }

static int64_t first_day(bale_calendar calendar, int64_t month) {
    /* Counted from March, a year has its leap day last, and its months follow a pattern of five. */
    enum { JULIAN_EPOCH = 719470, MARCH_TO_JANUARY = 306 };
    const int64_t year = floored(month - 2, 12), days = (153 * (month - 2 - 12 * year) + 2) / 5;
    if (calendar == BALE_CALENDAR_360_DAY)
        return 30 * (month - EPOCH_MONTH);
    if (calendar > BALE_CALENDAR_JULIAN)
        return calendars[calendar].cycle / 400 * (year + 1 - EPOCH_YEAR) + days - MARCH_TO_JANUARY;
    if (calendar == BALE_CALENDAR_JULIAN ||
        (calendar == BALE_CALENDAR_STANDARD && month <= REFORM_MONTH))
        return 365 * year + floored(year, 4) + days - JULIAN_EPOCH;
    return (int64_t)bale_gregorian_day(month - EPOCH_MONTH);
}

int64_t bale_month_of(bale_calendar calendar, bale_instant instant) {
    const int64_t day = floored(instant, BALE_DAY);
    int64_t month = EPOCH_MONTH + floored(day * 4800, calendars[calendar].cycle);
    while (first_day(calendar, month) > day)
        month--;
    while (first_day(calendar, month + 1) <= day)
        month++;
    return month;
}

bale_instant bale_month_start(bale_calendar calendar, int64_t month) {
    const int64_t most = 12 * (int64_t)MOST_YEARS;
    return month < -most || month > most ? BALE_NAT : first_day(calendar, month) * BALE_DAY;
}

static bool is_reform(bale_calendar calendar, int64_t month) {
    return calendar == BALE_CALENDAR_STANDARD && month == REFORM_MONTH;
}

bale_date bale_date_of(bale_calendar calendar, bale_instant instant) {
    const int64_t month = bale_month_of(calendar, instant), year = floored(month, 12),
                  day = floored(instant, BALE_DAY),
                  clock = (instant % BALE_DAY + BALE_DAY) % BALE_DAY,
                  skipped = is_reform(calendar, month) && day >= REFORM_DAY ? SKIPPED_DAYS : 0;
    return (bale_date){(int)year,
                       (int)(month - 12 * year) + 1,
                       (int)(day - first_day(calendar, month) + skipped) + 1,
                       (int)(clock / BALE_HOUR),
                       (int)(clock / BALE_MINUTE % 60),
                       (int)(clock / BALE_SECOND % 60),
                       (int)(clock % BALE_SECOND)};
}

static bool below(int value, int64_t limit) { return value >= 0 && value < limit; }

bale_instant bale_instant_of(bale_calendar calendar, const bale_date *date) {
    enum { LAST_JULIAN = 4 };
    const int64_t month = 12 * (int64_t)date->year + date->month - 1;
    const bale_instant start = bale_month_start(calendar, month);
    if (start == BALE_NAT || date->month < 1 || date->month > 12 || date->day < 1)
        return BALE_NAT;
    const bool skips = is_reform(calendar, month) && date->day > LAST_JULIAN;
    const int day = date->day - 1 - (skips ? SKIPPED_DAYS : 0);
    if ((skips && day < LAST_JULIAN) ||
        day >= bale_days_in_month(calendar, date->year, date->month) || !below(date->hour, 24) ||
        !below(date->minute, 60) || !below(date->second, 60) ||
        !below(date->microsecond, BALE_SECOND))
        return BALE_NAT;
    return start + day * BALE_DAY + date->hour * BALE_HOUR + date->minute * BALE_MINUTE +
           date->second * BALE_SECOND + date->microsecond;
}

int bale_day_of_year(bale_calendar calendar, bale_instant instant) {
    const int64_t january = 12 * floored(bale_month_of(calendar, instant), 12);
    return (int)(floored(instant, BALE_DAY) - first_day(calendar, january)) + 1;
}

/* 1970 began on a Thursday. In the calendars of models, cftime starts the year 0 on a Monday. */
int bale_weekday(bale_calendar calendar, bale_instant instant) {
    const int64_t monday = calendar > BALE_CALENDAR_JULIAN ? first_day(calendar, 0) : -3,
                  days = floored(instant, BALE_DAY) - monday;
    return (int)(days - 7 * floored(days, 7));
}

int bale_days_in_month(bale_calendar calendar, int year, int month) {
    const int64_t next = 12 * (int64_t)year + month;
    return (int)(first_day(calendar, next) - first_day(calendar, next - 1));
}

bool bale_is_leap_year(bale_calendar calendar, int year) {
    return bale_days_in_month(calendar, year, 2) == 29;
}

int bale_year_shown(bale_calendar calendar, int year) {
    return year -
           (year <= 0 && (calendar == BALE_CALENDAR_STANDARD || calendar == BALE_CALENDAR_JULIAN));
}
