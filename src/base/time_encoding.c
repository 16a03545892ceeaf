#include "base/time_encoding.h"

#include "base/error.h"
#include "base/number.h"

#include <math.h>
#include <strings.h>

#define DIGITS "%Y%m%d.%f"
#define FARTHEST ((INT64_MAX - 1000 * BALE_DAY) * BALE_ATTOSECONDS)

/* Units are a step, a word that links it, and the rest. */
typedef struct words {
    const char *step, *link, *rest;
    size_t step_length, link_length;
} words;

static words split(const char *units) {
    words self = {units + strspn(units, " ")};
    self.step_length = strcspn(self.step, " ");
    self.link = self.step + self.step_length + strspn(self.step + self.step_length, " ");
    self.link_length = strcspn(self.link, " ");
    self.rest = self.link + self.link_length + strspn(self.link + self.link_length, " ");
    return self;
}

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && !strncasecmp(text, word, length);
}

static bool links_epoch(const words *self) {
    return is_word(self->link, self->link_length, "since") ||
           (bale_time_unit_named(self->step, self->step_length) &&
            (is_word(self->link, self->link_length, "after") ||
             is_word(self->link, self->link_length, "from") ||
             is_word(self->link, self->link_length, "ref")) &&
            *self->rest >= '0' && *self->rest <= '9');
}

static bool links_digits(const words *self) {
    return is_word(self->link, self->link_length, "as") && !strncmp(self->rest, "%Y", 2);
}

bool bale_are_date_units(const char *units) {
    const words self = split(units ? units : "");
    return links_epoch(&self) || links_digits(&self);
}

/* 0 where months or years differ in length. */
static bale_exact_time step_of(const words *self, bale_calendar calendar) {
    const bale_time_unit unit = bale_time_unit_named(self->step, self->step_length);
    const bale_exact_time day = bale_unit_length(BALE_UNIT_DAY);
    if (is_word(self->step, self->step_length, "common_year") ||
        is_word(self->step, self->step_length, "common_years"))
        return 365 * day;
    if (unit == BALE_UNIT_MONTH && calendar == BALE_CALENDAR_360_DAY)
        return 30 * day;
    return unit >= BALE_UNIT_WEEK ? bale_unit_length(unit) : 0;
}

bale_status bale_parse_time_units(bale_time_encoding *encoding, const bale_dtype *dtype,
                                  const char *units, const char *calendar, bale_error *error) {
    const words self = split(units);
    *encoding = (bale_time_encoding){.dtype = dtype, .is_span = !self.link_length};
    if (!encoding->is_span)
        BALE_TRY(bale_calendar_named(&encoding->calendar, calendar, error));
    encoding->step = step_of(&self, encoding->calendar);
    encoding->is_digits = links_digits(&self) && !strncmp(self.rest, DIGITS, strlen(DIGITS));
    if (!encoding->step && links_epoch(&self) && bale_time_unit_named(self.step, self.step_length))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the units '%.100s' count steps that have no fixed length in the %s "
                         "calendar",
                         units, bale_calendar_name(encoding->calendar));
    if (!encoding->step || !(encoding->is_span || encoding->is_digits || links_epoch(&self)))
        return BALE_FAIL(
            error, BALE_ERROR_VALUE,
            "the units '%.100s' are not those of times, as 'days since 2000-01-01' are", units);
    if (encoding->is_span || encoding->is_digits)
        return BALE_OK;
    bale_exact_time end;
    const bale_status status =
        bale_parse_exact_period(&encoding->epoch, &end, encoding->calendar, self.rest, error);
    return BALE_EXPLAIN(status, error, "the units '%.100s'", units);
}

bale_time_encoding bale_encoding_of_dtype(const bale_dtype *dtype) {
    return (bale_time_encoding){bale_step_length(dtype), 0, dtype,
                                BALE_CALENDAR_PROLEPTIC_GREGORIAN, dtype->kind == 'm'};
}

static bool decode_digits(bale_exact_time *time, bale_calendar calendar, double value) {
    if (!(value >= 0 && value < 2e9))
        return false;
    const int digits = (int)value;
    const bale_instant day =
        bale_instant_of(calendar, &(bale_date){digits / 10000, digits / 100 % 100, digits % 100});
    if (day != BALE_NAT)
        *time = (day + llrint((value - digits) * 86400) * BALE_SECOND) * BALE_ATTOSECONDS;
    return day != BALE_NAT;
}

static bool decode_real(bale_exact_time *time, const bale_time_encoding *self, double value) {
    const bale_exact_time tick = self->step < BALE_ATTOSECONDS ? self->step : BALE_ATTOSECONDS;
    const int64_t factor = (int64_t)bale_floor_div(self->step, tick);
    const long double ticks = (long double)value * (long double)factor;
    if (!(fabsl(ticks) < 0x1p63L - 2))
        return false;
    int64_t count = llrintl(ticks);
    /* What lies within a microsecond and a half of a whole second is rounded towards it. */
    const int64_t rest = factor >= BALE_SECOND ? count - bale_floor_instant(count, BALE_SECOND) : 0;
    if (rest == 1 || rest == BALE_SECOND - 1)
        count = (int64_t)(rest == 1 ? floorl(ticks) : ceill(ticks));
    *time = self->epoch + count * tick;
    return true;
}

static double load_real(const void *item, const bale_dtype *dtype) {
    float single;
    double value;
    if (dtype->size == sizeof single)
        return memcpy(&single, item, sizeof single), single;
    return memcpy(&value, item, sizeof value), value;
}

static bale_int128 load_whole(const void *item, const bale_dtype *dtype) {
    const int unused = 64 - 8 * dtype->size;
    const uint64_t bits = bale_load_le(item, (size_t)dtype->size);
    return dtype->kind == 'u' ? (bale_int128)bits : (int64_t)(bits << unused) >> unused;
}

bool bale_decode_time(bale_exact_time *time, const bale_time_encoding *self, const void *item) {
    const bool is_float = self->dtype->kind == 'f';
    const double real = is_float ? load_real(item, self->dtype) : 0;
    const bale_int128 whole = is_float ? 0 : load_whole(item, self->dtype);
    *time = BALE_NO_TIME;
    /* xarray stores NaT among integers as it is. */
    if (isnan(real) || whole == BALE_NAT)
        return true;
    if (self->is_digits)
        return decode_digits(time, self->calendar, is_float ? real : (double)whole);
    if (is_float ? !decode_real(time, self, real)
                 : __builtin_mul_overflow(whole, self->step, time) ||
                       __builtin_add_overflow(*time, self->epoch, time))
        return false;
    return *time > -FARTHEST && *time < FARTHEST;
}

static double digits_of(bale_calendar calendar, bale_instant instant) {
    const bale_date date = bale_date_of(calendar, instant);
    return 1e4 * date.year + 100 * date.month + date.day +
           (double)(instant - bale_floor_instant(instant, BALE_DAY)) / BALE_DAY;
}

bool bale_encode_time(void *item, const bale_time_encoding *self, bale_exact_time time) {
    const bale_dtype *dtype = self->dtype;
    if (time == BALE_NO_TIME) {
        if (dtype->kind == 'f')
            bale_store_real(item, dtype, NAN);
        else if (bale_is_time(dtype))
            bale_store_le(item, sizeof(int64_t), (uint64_t)BALE_NAT);
        return !bale_is_integer(dtype);
    }
    const bale_exact_time span = time - self->epoch;
    const double real = self->is_digits      ? digits_of(self->calendar, bale_instant_at(time))
                        : dtype->kind == 'f' ? (double)((long double)span / (long double)self->step)
                                             : 0;
    if (dtype->kind == 'f')
        bale_store_real(item, dtype, real);
    else
        bale_store_le(item, (size_t)dtype->size,
                      (uint64_t)(self->is_digits ? (int64_t)real : span / self->step));
    bale_exact_time back;
    return bale_decode_time(&back, self, item) && back == time;
}

bool bale_change_calendar(bale_exact_time *time, bale_calendar from, bale_calendar to) {
    if (from == to || *time == BALE_NO_TIME)
        return true;
    const bale_instant instant = bale_instant_at(*time);
    const bale_date date = bale_date_of(from, instant);
    const bale_instant changed = bale_instant_of(to, &date);
    if (changed != BALE_NAT)
        *time += ((bale_exact_time)changed - instant) * BALE_ATTOSECONDS;
    return changed != BALE_NAT;
}
