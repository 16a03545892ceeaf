/* How the elements of an array stand for times: as datetime64 or timedelta64, or as numbers with
 * CF's `units`. Under "days since 2000-01-01", noon of 2000-01-04 is 3.5. */
#ifndef BALE_BASE_TIME_ENCODING_H
#define BALE_BASE_TIME_ENCODING_H

#include "base/instant.h"

/* An exact time that is missing. It is less than any other. */
#define BALE_NO_TIME (-((bale_exact_time)1 << 126))

typedef struct bale_time_encoding {
    bale_exact_time step, epoch;
    const bale_dtype *dtype;
    bale_calendar calendar;
    bool is_span;
    bool is_digits; /* CDO's "day as %Y%m%d.%f", in which that noon is 20000104.5 */
} bale_time_encoding;

/* Whether units count from a date or spell one, however badly. They may be null. */
bool bale_are_date_units(const char *units);

/* For numbers of `dtype`, which is an integer, float32 or float64: dates, or under units such as
 * "hours" spans. `calendar` may be null. */
bale_status bale_parse_time_units(bale_time_encoding *encoding, const bale_dtype *dtype,
                                  const char *units, const char *calendar, bale_error *error);

/* Its unit is not the year or the month. */
bale_time_encoding bale_encoding_of_dtype(const bale_dtype *dtype);

/* Floats are read to the microsecond, as cftime reads them, and digits to the second, as CDO does.
 * NaN and NaT give BALE_NO_TIME. False if it is no date, or beyond the range of instants. */
bool bale_decode_time(bale_exact_time *time, const bale_time_encoding *encoding, const void *item);

/* False unless the element decodes to the same time. */
bool bale_encode_time(void *item, const bale_time_encoding *encoding, bale_exact_time time);

/* The time with the same date and clock in another calendar. False if that has none. */
bool bale_change_calendar(bale_exact_time *time, bale_calendar from, bale_calendar to);

/* Rounds down. */
static inline bale_instant bale_instant_at(bale_exact_time time) {
    return time == BALE_NO_TIME ? BALE_NAT : (int64_t)bale_floor_div(time, BALE_ATTOSECONDS);
}

static inline bale_exact_time bale_exact_time_at(bale_instant instant) {
    return instant == BALE_NAT ? BALE_NO_TIME : instant * BALE_ATTOSECONDS;
}

#endif
