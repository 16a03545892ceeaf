#include "base/calendar.h"

#include "base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

/* The calendar repeats after 400 years. */
enum { CYCLE_DAYS = 146097, CYCLE_MONTHS = 4800, EPOCH_YEAR = 1970, DAY_SECONDS = 86400 };

bale_int128 bale_unit_length(bale_time_unit unit) {
    static const int32_t seconds[] = {1,           31556952, 2629746, 7 * DAY_SECONDS,
                                      DAY_SECONDS, 3600,     60,      1};
    bale_int128 length = seconds[bale_min(unit, BALE_UNIT_SECOND)];
    for (int64_t finer = bale_max(unit, BALE_UNIT_SECOND) + 1; finer < BALE_UNIT_COUNT; finer++)
        length *= 1000;
    return length;
}

bale_int128 bale_common_divisor(bale_int128 a, bale_int128 b) {
    return b ? bale_common_divisor(b, a % b) : a;
}

/* Dividing 64 bits is several times faster. */
bale_int128 bale_floor_div(bale_int128 a, bale_int128 b) {
    if (a == (int64_t)a && b == (int64_t)b)
        return b == 1 ? a : (int64_t)a / (int64_t)b - ((int64_t)a % (int64_t)b < 0);
    return a / b - (a % b < 0);
}

/* Counted from March, a year has its leap day last, and its months follow a pattern of five. */
bale_int128 bale_gregorian_day(bale_int128 month) {
    enum { DAYS_TO_EPOCH = 719468 }; /* from the March of the year 0 */
    const bale_int128 from_march = month + (12 * EPOCH_YEAR - 2),
                      cycles = bale_floor_div(from_march, CYCLE_MONTHS);
    const int within = (int)(from_march - cycles * CYCLE_MONTHS), years = within / 12;
    return cycles * CYCLE_DAYS +
           (365 * years + years / 4 - years / 100 + (153 * (within % 12) + 2) / 5 - DAYS_TO_EPOCH);
}

/* The mean length of a month is never off by a whole one. */
static bale_int128 month_of(bale_int128 day) {
    const bale_int128 guess = bale_floor_div(day * CYCLE_MONTHS, CYCLE_DAYS);
    return guess - (bale_gregorian_day(guess) > day) + (bale_gregorian_day(guess + 1) <= day);
}

static int months_in(const bale_dtype *dtype) {
    return dtype->unit == BALE_UNIT_YEAR ? 12 : dtype->unit == BALE_UNIT_MONTH;
}

/* What is left to scale, once days stand in for the months of dates. */
typedef struct scale {
    int64_t from_months, to_months; /* in a step, or 0 */
    bale_int128 times, over;
} scale;

static scale scale_between(const bale_dtype *from, const bale_dtype *to) {
    const bool dates =
        from->kind == 'M' && bale_is_calendar_unit(from->unit) != bale_is_calendar_unit(to->unit);
    const int64_t from_months = dates ? months_in(from) * (int64_t)from->multiple : 0,
                  to_months = dates ? months_in(to) * (int64_t)to->multiple : 0;
    const bale_int128 day = bale_unit_length(BALE_UNIT_DAY),
                      times = from_months ? day : bale_step_length(from),
                      over = to_months ? day : bale_step_length(to),
                      common = bale_common_divisor(times, over);
    return (scale){from_months, to_months, times / common, over / common};
}

static bool convert_time(int64_t *result, bale_int128 value, const scale *by) {
    if (by->from_months)
        value = bale_gregorian_day(value * by->from_months);
    if (__builtin_mul_overflow(value, by->times, &value))
        return false;
    value = bale_floor_div(value, by->over);
    if (by->to_months)
        value = bale_floor_div(month_of(value), by->to_months);
    *result = (int64_t)value;
    return *result == value && *result != BALE_NAT;
}

bool bale_convert_times(int64_t *results, const bale_dtype *to, const int64_t *times, size_t step,
                        const bale_dtype *from, size_t count) {
    const scale by = scale_between(from, to);
    const bool plain =
        !by.from_months && !by.to_months && by.times <= INT64_MAX && by.over <= INT64_MAX;
    const int64_t factor = (int64_t)by.times, divisor = (int64_t)by.over;
    bool valid = true;
    for (size_t i = 0; i < count; i++, times += step) {
        if (*times == BALE_NAT)
            results[i] = BALE_NAT;
        else if (plain && divisor == 1)
            valid &= !__builtin_mul_overflow(*times, factor, &results[i]) && results[i] != BALE_NAT;
        else if (plain && factor == 1)
            results[i] = *times / divisor - (*times % divisor < 0);
        else
            valid &= convert_time(&results[i], *times, &by);
    }
    return valid;
}

/* It may have more digits than printf's integers. */
static void append_year(char *text, bale_int128 year) {
    const int64_t low = INT64_C(1000000000000000000);
    if (year / low)
        bale_text_append(text, BALE_MAX_DATE_TEXT, "%lld%018lld", (long long)(year / low),
                         llabs((long long)(year % low)));
    else
        bale_text_append(text, BALE_MAX_DATE_TEXT, "%04lld", (long long)year);
}

void bale_format_date(char text[BALE_MAX_DATE_TEXT], const bale_dtype *dtype, int64_t count) {
    const bale_time_unit unit = dtype->unit;
    text[0] = '\0';
    if (count == BALE_NAT || !unit) {
        bale_text_append(text, BALE_MAX_DATE_TEXT, count == BALE_NAT ? "NaT" : "%lld",
                         (long long)count);
        return;
    }
    const bale_int128 units = (bale_int128)count * dtype->multiple, length = bale_unit_length(unit),
                      per_day = unit > BALE_UNIT_DAY ? bale_unit_length(BALE_UNIT_DAY) / length : 1,
                      day = unit == BALE_UNIT_WEEK ? 7 * units : bale_floor_div(units, per_day),
                      month = months_in(dtype) ? units * months_in(dtype) : month_of(day),
                      year = bale_floor_div(month, 12);
    append_year(text, year + EPOCH_YEAR);
    if (unit >= BALE_UNIT_MONTH)
        bale_text_append(text, BALE_MAX_DATE_TEXT, "-%02d", (int)(month - 12 * year) + 1);
    if (unit >= BALE_UNIT_WEEK)
        bale_text_append(text, BALE_MAX_DATE_TEXT, "-%02d",
                         (int)(day - bale_gregorian_day(month)) + 1);
    bale_int128 rest = unit > BALE_UNIT_DAY ? (units - day * per_day) * length : 0;
    for (bale_time_unit part = BALE_UNIT_HOUR; part <= unit; part++) {
        static const char *const marks[] = {"T", ":", ":", ".", ""};
        bale_text_append(text, BALE_MAX_DATE_TEXT, "%s%0*d",
                         marks[bale_min(part - BALE_UNIT_HOUR, 4)], part > BALE_UNIT_SECOND ? 3 : 2,
                         (int)(rest / bale_unit_length(part)));
        rest %= bale_unit_length(part);
    }
}

/* Two digits after one of `marks`, from `least` to `most`; or -1, and then `*at` stays. */
static int take_part(const char **at, const char *marks, int least, int most) {
    const char *text = *at;
    if (!*text || !strchr(marks, *text) || !isdigit((uint8_t)text[1]) || !isdigit((uint8_t)text[2]))
        return -1;
    const int value = 10 * (text[1] - '0') + text[2] - '0';
    if (value < least || value > most)
        return -1;
    *at += 3;
    return value;
}

/* Adds the time of day to `*count` days, and gives the unit that it is in then. */
static bale_time_unit take_clock(bale_int128 *count, const char **at) {
    for (bale_time_unit unit = BALE_UNIT_HOUR; unit <= BALE_UNIT_SECOND; unit++) {
        const int parts = unit == BALE_UNIT_HOUR ? 24 : 60,
                  part = take_part(at, unit == BALE_UNIT_HOUR ? "Tt " : ":", 0, parts - 1);
        if (part < 0)
            return unit - 1;
        *count = *count * parts + part;
    }
    bale_time_unit unit = BALE_UNIT_SECOND;
    for (*at += **at == '.';
         isdigit((uint8_t) * *at) && (unit > BALE_UNIT_SECOND || (*at)[-1] == '.') &&
         unit + 1 < BALE_UNIT_COUNT;
         unit++)
        for (int digit = 0; digit < 3; digit++)
            *count = *count * 10 + (isdigit((uint8_t) * *at) ? *(*at)++ - '0' : 0);
    return unit;
}

bale_status bale_parse_date(int64_t *count, const bale_dtype **dtype, const char *text,
                            bale_error *error) {
    *count = BALE_NAT;
    if (strcasecmp(text, "NaT") == 0)
        return bale_time_dtype(dtype, 'M', BALE_UNIT_GENERIC, 1, error);
    const char *at;
    const long long year = strtoll(text, (char **)&at, 10);
    /* Eight digits are more likely a date without hyphens than a year. */
    const bool has_year = at > text && llabs(bale_max(year, -INT64_MAX)) < 1000000;
    bale_time_unit unit = BALE_UNIT_YEAR;
    bale_int128 value = has_year ? year - EPOCH_YEAR : 0;
    int part = take_part(&at, "-", 1, 12);
    if (part > 0) {
        unit = BALE_UNIT_MONTH;
        value = 12 * value + part - 1;
        part = take_part(&at, "-", 1,
                         (int)(bale_gregorian_day(value + 1) - bale_gregorian_day(value)));
    }
    if (part > 0) {
        value = bale_gregorian_day(value) + part - 1;
        unit = take_clock(&value, &at);
    }
    if (!has_year || at[unit > BALE_UNIT_DAY && *at == 'Z'])
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "'%.100s' is no date; write one as 2024-02-29 or 2024-02-29T13:45:30.5",
                         text);
    if (value > INT64_MAX || value <= BALE_NAT)
        return BALE_FAIL(error, BALE_ERROR_OVERFLOW, "'%.100s' is out of range for the unit %s",
                         text, bale_unit_names[unit]);
    *count = (int64_t)value;
    return bale_time_dtype(dtype, 'M', unit, 1, error);
}
