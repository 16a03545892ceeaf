/* Units of time, and dates in the Gregorian calendar, which runs back through a year 0 and has no
 * leap seconds. Times count from the start of 1970. */
#ifndef BALE_BASE_CALENDAR_H
#define BALE_BASE_CALENDAR_H

#include "base/dtype.h"
#include "base/util.h"

static inline bool bale_is_calendar_unit(bale_time_unit unit) {
    return unit == BALE_UNIT_YEAR || unit == BALE_UNIT_MONTH;
}

/* In attoseconds. Years and months have their mean lengths. */
bale_int128 bale_unit_length(bale_time_unit unit);

static inline bale_int128 bale_step_length(const bale_dtype *dtype) {
    return bale_unit_length(dtype->unit) * dtype->multiple;
}

bale_int128 bale_common_divisor(bale_int128 a, bale_int128 b);

/* `b` is positive. */
bale_int128 bale_floor_div(bale_int128 a, bale_int128 b);

/* The first day of a month. */
bale_int128 bale_gregorian_day(bale_int128 month);

/* Converts `count` times that lie `step` apart, rounding down. Neither unit is generic. False if a
 * result is out of range. */
bool bale_convert_times(int64_t *results, const bale_dtype *to, const int64_t *times, size_t step,
                        const bale_dtype *from, size_t count);

/* ISO 8601, down to the dtype's unit; or "NaT". */
enum { BALE_MAX_DATE_TEXT = 80 };
void bale_format_date(char text[BALE_MAX_DATE_TEXT], const bale_dtype *dtype, int64_t count);

/* The reverse. The dtype has the unit that the text goes down to. */
bale_status bale_parse_date(int64_t *count, const bale_dtype **dtype, const char *text,
                            bale_error *error);

#endif
