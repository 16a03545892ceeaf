/* Instants and dates in the calendars of the CF conventions, none of which has leap seconds.
 *
 * An instant counts microseconds from the start of 1970, which reaches 290,000 years either way, so
 * instants of one calendar compare and subtract as integers. The three real calendars all count
 * from the Gregorian 1970-01-01, as datetime64[us] does. Every day starts at a multiple of
 * BALE_DAY. BALE_NAT is a missing instant, which only those functions take that say so. */
#ifndef BALE_BASE_INSTANT_H
#define BALE_BASE_INSTANT_H

#include "base/calendar.h"

typedef enum bale_calendar {
    BALE_CALENDAR_STANDARD, /* Julian up to 1582-10-04, and Gregorian from the next day, the 15th */
    BALE_CALENDAR_PROLEPTIC_GREGORIAN,
    BALE_CALENDAR_JULIAN,
    BALE_CALENDAR_NOLEAP,
    BALE_CALENDAR_ALL_LEAP,
    BALE_CALENDAR_360_DAY
} bale_calendar;

typedef int64_t bale_instant;

#define BALE_SECOND INT64_C(1000000)
#define BALE_MINUTE (60 * BALE_SECOND)
#define BALE_HOUR (60 * BALE_MINUTE)
#define BALE_DAY (24 * BALE_HOUR)

/* Years run through 0 in every calendar. Only text, and `bale_year_shown`, skip it where CF does.
 */
typedef struct bale_date {
    int year, month, day, hour, minute, second, microsecond;
} bale_date;

/* From `start` to just before `end`. */
typedef struct bale_period {
    bale_instant start, end;
} bale_period;

/* A time without rounding: the attoseconds of a span, or since the instant 0. */
typedef bale_int128 bale_exact_time;

#define BALE_ATTOSECONDS ((bale_exact_time)1000000000000) /* in a microsecond */

/* ---- instant.c */

/* Takes any of CF's names, in any case. Null is the standard calendar. */
bale_status bale_calendar_named(bale_calendar *calendar, const char *name, bale_error *error);
const char *bale_calendar_name(bale_calendar calendar);

/* Whether an instant of one is the same instant in the other. */
static inline bool bale_calendars_agree(bale_calendar a, bale_calendar b) {
    return a == b || (a <= BALE_CALENDAR_JULIAN && b <= BALE_CALENDAR_JULIAN);
}

bale_date bale_date_of(bale_calendar calendar, bale_instant instant);
/* BALE_NAT if the calendar has no such date, or it is out of range. */
bale_instant bale_instant_of(bale_calendar calendar, const bale_date *date);

/* Months count from January of the year 0, as `12 * year + month - 1`. The start is BALE_NAT if it
 * is out of range. */
int64_t bale_month_of(bale_calendar calendar, bale_instant instant);
bale_instant bale_month_start(bale_calendar calendar, int64_t month);

/* The last multiple of a positive `step` that is not after `instant`. */
static inline bale_instant bale_floor_instant(bale_instant instant, int64_t step) {
    return instant - (instant % step + (instant % step < 0 ? step : 0));
}

int bale_day_of_year(bale_calendar calendar, bale_instant instant); /* from 1 */
int bale_weekday(bale_calendar calendar, bale_instant instant);     /* Monday is 0 */
/* The standard calendar's October of 1582 has 21. */
int bale_days_in_month(bale_calendar calendar, int year, int month);
bool bale_is_leap_year(bale_calendar calendar, int year);
/* The standard and the Julian calendar call the year before 1 the year -1. */
int bale_year_shown(bale_calendar calendar, int year);

/* ---- instant_text.c */

/* ISO 8601 without the parts at its end that are zero: "2001-02-30", "2001-02-30T06:00"; or "NaT".
 */
void bale_format_instant(char text[BALE_MAX_DATE_TEXT], bale_calendar calendar,
                         bale_instant instant);

/* All that a date covers as it is written: "2001" is a year, and "2001-03-04 12" an hour. It may
 * have single digits, no hyphens, and a time zone. */
bale_status bale_parse_period(bale_period *period, bale_calendar calendar, const char *text,
                              bale_error *error);

/* The same without rounding. */
bale_status bale_parse_exact_period(bale_exact_time *start, bale_exact_time *end,
                                    bale_calendar calendar, const char *text, bale_error *error);

/* The unit that CF or pandas calls by the first `length` characters of `word`, or
 * BALE_UNIT_GENERIC. */
bale_time_unit bale_time_unit_named(const char *word, size_t length);

/* The microseconds of a fixed length of time as pandas spells it: "6h", "1D", "90min", "2 days". */
bale_status bale_parse_duration(int64_t *duration, const char *text, bale_error *error);

#endif
