/* The parts of dates, as xarray's `.dt` has them. */
#include "label/times.h"

#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

#include <math.h>

typedef enum field {
    YEAR,
    MONTH,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    MICROSECOND,
    NANOSECOND,
    DAY_OF_YEAR,
    WEEKDAY,
    WEEK,
    QUARTER,
    DAYS_IN_MONTH,
    DAYS_IN_YEAR,
    SEASON,
    DATE,
    IS_LEAP_YEAR, /* from here on they are bool */
    IS_MONTH_START,
    IS_MONTH_END,
    IS_QUARTER_START,
    IS_QUARTER_END,
    IS_YEAR_START,
    IS_YEAR_END,
    IS_PRESENT
} field;

static const struct {
    const char *name;
    field field;
} fields[] = {
#define X(name, field) {#name, field},
    BALE_DATE_FIELDS(X)
#undef X
};

static int find_field(const char *name) {
    for (int i = 0; i < BALE_COUNT(fields); i++)
        if (!strcmp(name, fields[i].name))
            return (int)fields[i].field;
    return -1;
}

bool bale_is_date_field(const char *name) { return find_field(name) >= 0; }

/* An ISO week belongs to the year of its Thursday. */
static int week_of(bale_calendar calendar, bale_instant instant) {
    const bale_instant thursday = instant + (3 - bale_weekday(calendar, instant)) * BALE_DAY;
    return (bale_day_of_year(calendar, thursday) + 6) / 7;
}

/* Whether a period of so many months starts on the day. */
static bool starts(bale_calendar calendar, bale_instant instant, int months) {
    const bale_date date = bale_date_of(calendar, instant);
    return date.day == 1 && (date.month - 1) % months == 0;
}

static int64_t field_of(field which, bale_calendar calendar, bale_exact_time time) {
    static const int months[] = {1, 3, 12};
    const bale_instant instant = bale_instant_at(time);
    const bale_date date = bale_date_of(calendar, instant);
    switch (which) {
    case YEAR:
        return bale_year_shown(calendar, date.year);
    case MONTH:
        return date.month;
    case DAY:
        return date.day;
    case HOUR:
        return date.hour;
    case MINUTE:
        return date.minute;
    case SECOND:
        return date.second;
    case MICROSECOND:
        return date.microsecond;
    case NANOSECOND:
        return (int64_t)((time - bale_exact_time_at(instant)) / (BALE_ATTOSECONDS / 1000));
    case DAY_OF_YEAR:
        return bale_day_of_year(calendar, instant);
    case WEEKDAY:
        return bale_weekday(calendar, instant);
    case WEEK:
        return week_of(calendar, instant);
    case QUARTER:
        return (date.month + 2) / 3;
    case DAYS_IN_MONTH:
        return bale_days_in_month(calendar, date.year, date.month);
    case DAYS_IN_YEAR:
        return calendar == BALE_CALENDAR_360_DAY ? 360
                                                 : 365 + bale_is_leap_year(calendar, date.year);
    case SEASON:
        return date.month / 3 % 4;
    case DATE:
        return bale_floor_instant(instant, BALE_DAY) / BALE_DAY;
    case IS_LEAP_YEAR:
        return bale_is_leap_year(calendar, date.year);
    case IS_PRESENT:
        return true;
    default: {
        const int index = (int)which - IS_MONTH_START;
        return starts(calendar, instant + index % 2 * BALE_DAY, months[index / 2]);
    }
    }
}

static void store_field(uint8_t *item, const bale_dtype *dtype, int64_t value) {
    static const char seasons[][4] = {"DJF", "MAM", "JJA", "SON", "nan"};
    const bool missing = value == BALE_NAT;
    if (dtype->kind == 'b')
        *item = !missing && value;
    else if (dtype->kind == 'f')
        memcpy(item, &(double){missing ? NAN : (double)value}, sizeof(double));
    else if (dtype->kind != 'U')
        memcpy(item, &value, sizeof value);
    else
        for (size_t i = 0; i < 3; i++)
            bale_store_le(item + 4 * i, 4, (uint8_t)seasons[missing ? 4 : value][i]);
}

static bale_status take_fields(void *out, const bale_input *in, size_t count,
                               const bale_item_form *form, bale_error *error) {
    const bale_loop_encodings both = bale_encodings_in(in);
    for (size_t i = 0; i < count; i++) {
        bale_exact_time time;
        BALE_TRY(bale_require_time(&time, &both.from,
                                   bale_input_item(in, i, (size_t)form->in[0]->size), error));
        store_field((uint8_t *)out + i * (size_t)form->out->size, form->out,
                    time == BALE_NO_TIME ? BALE_NAT
                                         : field_of((field)both.setting, both.from.calendar, time));
    }
    return BALE_OK;
}

static bale_array *build_field(bale_builder *in, const bale_encoded_times *times, field which,
                               const bale_dtype *dtype) {
    return bale_build_time_loop(in, take_fields, times, &(bale_time_encoding){.dtype = dtype},
                                which);
}

static const bale_dtype *dtype_for(bale_builder *in, const bale_encoded_times *times, field which) {
    const bale_dtype *days = BALE_INT64;
    if (which == SEASON)
        return bale_build_string_dtype(in, 'U', 3);
    if (which >= IS_LEAP_YEAR)
        return BALE_BOOL;
    if (which != DATE)
        return bale_build_holds(in, build_field(in, times, IS_PRESENT, BALE_BOOL)) ? BALE_INT64
                                                                                   : BALE_FLOAT64;
    if (times->encoding.calendar > BALE_CALENDAR_PROLEPTIC_GREGORIAN)
        BALE_REFUSE(in, BALE_ERROR_TYPE,
                    "datetime64 has no dates of the %s calendar; use dt.floor('D')",
                    bale_calendar_name(times->encoding.calendar));
    return BALE_STEP(in, bale_time_dtype(&days, 'M', BALE_UNIT_DAY, 1, in->error)) ? days
                                                                                   : BALE_INT64;
}

bale_named bale_date_field(bale_builder *in, const bale_named *times, const char *name) {
    const int which = find_field(name);
    if (which < 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "'%.100s' is no part of a date, as year, season, month, dayofyear and hour are",
                    name);
    const bale_encoded_times dates = bale_encoded_dates_of(in, times);
    bale_named result = *times;
    result.name = name;
    result.attributes = NULL;
    /* It is kept, or a formula would work it out again for each element that it is broadcast to. */
    result.values = bale_build_keep(
        in, build_field(in, &dates, (field)which, dtype_for(in, &dates, (field)which)));
    return result;
}

/* False for a code that it does not know. */
static bool append_part(char *text, size_t room, char code, bale_calendar calendar,
                        bale_instant instant) {
    static const char *const months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"},
                             *const days[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                              "Friday", "Saturday", "Sunday"};
    static const struct {
        char code;
        field field;
        int width;
    } numbers[] = {{'Y', YEAR, 4}, {'m', MONTH, 2},  {'d', DAY, 2},    {'j', DAY_OF_YEAR, 3},
                   {'H', HOUR, 2}, {'M', MINUTE, 2}, {'S', SECOND, 2}, {'f', MICROSECOND, 6}};
    const bale_exact_time time = bale_exact_time_at(instant);
    for (int i = 0; i < BALE_COUNT(numbers); i++)
        if (numbers[i].code == code) {
            bale_text_append(text, room, "%0*d", numbers[i].width,
                             (int)field_of(numbers[i].field, calendar, time));
            return true;
        }
    if (code == 'b' || code == 'B')
        bale_text_append(text, room, code == 'b' ? "%.3s" : "%s",
                         months[field_of(MONTH, calendar, time) - 1]);
    else if (code == 'a' || code == 'A')
        bale_text_append(text, room, code == 'a' ? "%.3s" : "%s",
                         days[field_of(WEEKDAY, calendar, time)]);
    else if (code == 'y')
        bale_text_append(text, room, "%02d", (int)(bale_abs(field_of(YEAR, calendar, time)) % 100));
    else if (code == '%')
        bale_text_append(text, room, "%%");
    else if (code == 'F' || code == 'T')
        for (const char *part = code == 'F' ? "Y-m-d" : "H:M:S"; *part; part++)
            if (!append_part(text, room, *part, calendar, instant))
                bale_text_append(text, room, "%c", *part);
    return code && strchr("aAbByFT%", code);
}

bale_named bale_formatted_times(bale_builder *in, const bale_named *named, const char *format) {
    enum { LONGEST_PART = sizeof "-290000-12-31" - 1 };
    const bale_times times = bale_read_times(in, named);
    size_t room = strlen(format) + sizeof "nan";
    for (const char *at = format; (at = strchr(at, '%')); at++)
        room += LONGEST_PART - 2;
    char *texts = bale_build_memory(in, times.count, room);
    int64_t longest = 1;
    for (int64_t i = 0; i < times.count && bale_build_ok(in); i++) {
        char *text = texts + (size_t)i * room;
        for (const char *at = times.instants[i] == BALE_NAT ? "nan" : format; *at; at++)
            if (*at != '%')
                text[strlen(text)] = *at;
            else if (!append_part(text, room, *++at, times.calendar, times.instants[i])) {
                BALE_REFUSE(in, BALE_ERROR_VALUE,
                            "'%%%.1s' is not supported; the codes are %%Y %%y %%m %%d %%j %%H %%M "
                            "%%S %%f %%a %%A %%b %%B %%F and %%T",
                            at);
                break;
            }
        longest = bale_max(longest, (int64_t)strlen(text));
    }
    bale_array *values =
        bale_build_list(in, bale_build_string_dtype(in, 'T', (int64_t)room), texts, times.count);
    values = bale_build_cast(in, values, bale_build_string_dtype(in, 'U', longest));
    bale_named result = *named;
    result.values = bale_build_keep(in, bale_build_reshape(in, values, &named->values->shape));
    result.attributes = NULL;
    return result;
}

bale_named bale_rounded_times(bale_builder *in, const bale_named *named, int64_t step,
                              bale_rounding rounding) {
    const bale_times times = bale_read_times(in, named);
    if (times.rounded && rounding != BALE_ROUND_DOWN)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "times with parts of a microsecond can only be floored");
    for (int64_t i = 0; i < times.count; i++) {
        const bale_instant instant = times.instants[i];
        if (instant == BALE_NAT)
            continue;
        const bale_instant floor = bale_floor_instant(instant, step);
        const int64_t rest = instant - floor;
        const bool up = rounding == BALE_ROUND_NEAREST
                            ? rest > step - rest || (rest == step - rest && floor / step % 2)
                            : rounding == BALE_ROUND_UP && rest;
        times.instants[i] = floor + (up ? step : 0);
    }
    const bale_coordinate rounded =
        bale_time_coordinate(in, &(bale_coordinate){*named}, &times, NULL);
    bale_named result = *named;
    result.values = bale_build_reshape(in, rounded.named.values, &named->values->shape);
    result.attributes = rounded.named.attributes;
    return result;
}
