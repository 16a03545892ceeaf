/* The times of a coordinate, in any CF calendar and units, as instants (base/instant.h).
 *
 * A coordinate keeps its times as its file has them: datetime64, or numbers with `units` such as
 * "hours since 1900-1-1" or CDO's "day as %Y%m%d.%f". Numbers are read to the nearest microsecond,
 * as cftime reads them, and "exact" means that a number reads back as the same instant. Results
 * live as long as the builder. After a failure they are empty. */
#ifndef BALE_LABEL_TIMES_H
#define BALE_LABEL_TIMES_H

#include "convention/times.h"
#include "label/labelled.h"

typedef struct bale_times {
    bale_calendar calendar; /* the proleptic Gregorian for datetime64 */
    bale_instant *instants; /* in C order; BALE_NAT for NaT and NaN */
    int64_t count;
    bool rounded; /* datetime64 had parts of a microsecond, which were rounded down */
} bale_times;

/* ---- times.c */

/* Whether it is datetime64, or numbers whose `units` count from a date. It never fails. Reading
 * still may, as for "months since" in a calendar whose months differ in length. */
bool bale_holds_times(bale_builder *in, const bale_named *named);

/* Its values with their encoding, for any dates or spans; and for dates alone. */
bale_encoded_times bale_encoded_times_of(bale_builder *in, const bale_named *named);
bale_encoded_times bale_encoded_dates_of(bale_builder *in, const bale_named *named);

/* Both fail for what holds no times. Bounds have the units and calendar of their coordinate unless
 * they state their own, and give two instants for each of its elements, or none if it has none. */
bale_times bale_read_times(bale_builder *in, const bale_named *named);
bale_times bale_read_time_bounds(bale_builder *in, const bale_coordinate *coordinate);

/* Whether the same number is the same instant in both, however their units are spelled. */
bool bale_same_time_units(bale_builder *in, const bale_named *a, const bale_named *b);

/* A coordinate with the name, the attributes and the one dimension of `model`. It has the model's
 * units and dtype where those are exact, and otherwise a wider dtype or finer units. `bounds` has
 * two instants for each of `times`, or is null. */
bale_coordinate bale_time_coordinate(bale_builder *in, const bale_coordinate *model,
                                     const bale_times *times, const bale_instant *bounds);

/* The times of `named`, in its shape, as values in the units and dtype of `model`: exactly, or it
 * fails, as it does for another calendar. The second does so for the bounds of two coordinates. */
bale_array *bale_times_as(bale_builder *in, const bale_named *named, const bale_named *model);
bale_array *bale_time_bounds_as(bale_builder *in, const bale_coordinate *coordinate,
                                const bale_coordinate *model);

/* As xarray decodes it: datetime64, without `units` and `calendar`, if it holds times that are
 * Gregorian dates. All else stays as it is. */
bale_named bale_decoded_times(bale_builder *in, const bale_named *named);

/* Values whose differences are timedelta64, in any calendar. */
bale_array *bale_subtractable_times(bale_builder *in, const bale_named *dates);

/* Whether xarray decodes such times, the first and the last of an array, to datetime64[ns]. */
bool bale_fit_nanoseconds(bale_calendar calendar, bale_instant first, bale_instant last);

/* For a coordinate that gets other numbers: drops `actual_range` and the valid range. */
bale_attributes *bale_without_ranges(bale_builder *in, bale_attributes *attributes);

/* For messages; as `bale_format_instant`. */
const char *bale_instant_text(bale_builder *in, bale_calendar calendar, bale_instant instant);

/* ---- date_fields.c */

/* clang-format off */
#define BALE_DATE_FIELDS(X) \
    X(year, YEAR) X(month, MONTH) X(day, DAY) \
    X(hour, HOUR) X(minute, MINUTE) X(second, SECOND) \
    X(microsecond, MICROSECOND) X(nanosecond, NANOSECOND) X(dayofyear, DAY_OF_YEAR) \
    X(day_of_year, DAY_OF_YEAR) X(dayofweek, WEEKDAY) X(day_of_week, WEEKDAY) \
    X(weekday, WEEKDAY) X(week, WEEK) X(weekofyear, WEEK) \
    X(quarter, QUARTER) X(days_in_month, DAYS_IN_MONTH) X(daysinmonth, DAYS_IN_MONTH) \
    X(days_in_year, DAYS_IN_YEAR) X(season, SEASON) X(date, DATE) \
    X(is_leap_year, IS_LEAP_YEAR) X(is_month_start, IS_MONTH_START) X(is_month_end, IS_MONTH_END) \
    X(is_quarter_start, IS_QUARTER_START) \
    X(is_quarter_end, IS_QUARTER_END) X(is_year_start, IS_YEAR_START) \
    X(is_year_end, IS_YEAR_END)
/* clang-format on */

/* Whether xarray's `.dt` has it: "year", "month", "dayofyear", "season" and so on. */
bool bale_is_date_field(const char *field);

/* That field of each time, with the field's name, the same dimensions and no attributes. It is
 * int64, or float64 with NaN if a time is missing; but "season" is text (<U3), "date" is
 * datetime64[D], and those that start with "is_" are bool. */
bale_named bale_date_field(bale_builder *in, const bale_named *times, const char *field);

/* Each time as text, by `strftime`'s codes for the parts of a date, in English. */
bale_named bale_formatted_times(bale_builder *in, const bale_named *times, const char *format);

/* The times at the multiple of `step` microseconds that lies before, after or nearest. */
typedef enum bale_rounding { BALE_ROUND_DOWN, BALE_ROUND_UP, BALE_ROUND_NEAREST } bale_rounding;
bale_named bale_rounded_times(bale_builder *in, const bale_named *times, int64_t step,
                              bale_rounding rounding);

/* ---- time_operators.c */

/* Whether an operation needs the next function: an operand has dates as numbers, and is
 * BALE_BY_NAME, as `t.time` is in a calendar that datetime64 lacks; or dates meet text. */
bool bale_operates_on_dates(bale_builder *in, bale_op op, const bale_labelled *operands);

/* Compares dates, subtracts them, or moves them by spans, and refuses all else. */
bale_labelled bale_apply_to_dates(bale_builder *in, bale_op op, const bale_labelled *operands);

#endif
