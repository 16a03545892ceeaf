/* Dates and spans of time as the numbers of an array with CF's `units`. Under "days since
 * 2000-01-01", noon of 2000-01-04 is 3.5. The whole steps and the fraction are found apart, so
 * that neither overflows nor takes digits from the other. */
#include "convention/convention.h"

#include "array/json.h"
#include "base/calendar.h"
#include "base/json.h"

#include <stdio.h>
#include <strings.h>

/* 1582-10-15, in days. Before it, CF's standard calendar is the Julian. */
#define FIRST_GREGORIAN_DAY (-141427)

#define WAY_OUT "; write the times as numbers in the array's units"

typedef struct time_units {
    bale_time_unit step;
    const bale_dtype *epoch_dtype; /* null for spans */
    int64_t epoch;
    bool julian_before;
} time_units;

/* Months and years have no fixed length. */
static bale_time_unit step_named(const char *word, size_t length) {
    static const char *const names[BALE_UNIT_COUNT] = {[BALE_UNIT_WEEK] = " week weeks ",
                                                       " d day days ",
                                                       " h hr hrs hour hours ",
                                                       " min mins minute minutes ",
                                                       " s sec secs second seconds ",
                                                       " ms msec millisecond milliseconds ",
                                                       " us usec microsecond microseconds ",
                                                       " ns nanosecond nanoseconds "};
    char spaced[24];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)bale_min((int64_t)length, 20), word);
    for (bale_time_unit unit = 0; unit < BALE_UNIT_COUNT; unit++)
        if (names[unit] &&
            (length > 2 ? strcasestr(names[unit], spaced) : strstr(names[unit], spaced)))
            return unit;
    return BALE_UNIT_GENERIC;
}

/* CF allows "1900-1-1 0:0:0.0 UTC", which this respells in ISO 8601. Other zones are refused. */
static bool take_epoch(time_units *self, const char *at) {
    static const char *const digits = "0123456789";
    static const char *const marks[] = {" ", "-", "-", " T", ":", ":"};
    char iso[BALE_MAX_DATE_TEXT] = "";
    int part = 0;
    for (; part < BALE_COUNT(marks); part++) {
        const size_t skip = strspn(at, marks[part]), length = strspn(at + skip, digits);
        if (!skip || !length || length > 4)
            break;
        bale_text_append(iso, sizeof iso, "%c%s%.*s", *marks[part], length == 1 ? "0" : "",
                         (int)length, at + skip);
        at += skip + length;
    }
    if (part == BALE_COUNT(marks) && *at == '.') {
        const size_t length = strspn(++at, digits);
        if (strspn(at, "0") < length)
            bale_text_append(iso, sizeof iso, ".%.*s", (int)length, at);
        at += length;
    }
    at += strspn(at, " ");
    const bool is_utc = !at[strspn(at, "+-0: ")] || !strcasecmp(at, "Z") || !strcasecmp(at, "UTC");
    return part >= 3 && is_utc &&
           bale_parse_date(&self->epoch, &self->epoch_dtype, iso + 1, NULL) == BALE_OK;
}

static bale_status take_calendar(time_units *self, const char *calendar, bale_error *error) {
    self->julian_before =
        !calendar || !strcasecmp(calendar, "standard") || !strcasecmp(calendar, "gregorian");
    if (!self->julian_before && strcasecmp(calendar, "proleptic_gregorian") != 0)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "the array's calendar is '%.50s', and datetime64 is Gregorian" WAY_OUT,
                         calendar);
    const bale_int128 per_day =
        bale_unit_length(BALE_UNIT_DAY) / bale_step_length(self->epoch_dtype);
    if (self->julian_before && self->epoch < FIRST_GREGORIAN_DAY * per_day)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "the array's units count from a date in the Julian calendar" WAY_OUT);
    return BALE_OK;
}

static bale_status take_units(time_units *self, json_object *attributes, const bale_dtype *given,
                              bale_error *error) {
    const char *found = bale_json_text(attributes, "units"), *units = found ? found : "",
               *word = units + strspn(units, " "), *end = word + strcspn(word, " "),
               *rest = end + strspn(end, " ");
    self->step = step_named(word, (size_t)(end - word));
    const bool fits = given->kind == 'm'
                          ? !*rest && !bale_is_calendar_unit(given->unit)
                          : strncasecmp(rest, "since", 5) == 0 && take_epoch(self, rest + 5);
    if (!self->step || !fits)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "cannot convert %s to the units '%.100s'" WAY_OUT,
                         given->name, units);
    if (bale_json_get(attributes, "scale_factor") || bale_json_get(attributes, "add_offset"))
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "the array's scale_factor or add_offset would round the times" WAY_OUT);
    return given->kind == 'm' ? BALE_OK
                              : take_calendar(self, bale_json_text(attributes, "calendar"), error);
}

static bale_status read_units(time_units *self, bale_context *context,
                              const bale_attributes *attributes, const bale_dtype *given,
                              bale_error *error) {
    static const char *const names[] = {"units", "calendar", "scale_factor", "add_offset", NULL};
    json_object *object = NULL;
    BALE_TRY(bale_attributes_select(&object, context, attributes, names, error));
    const bale_status status = take_units(self, object, given, error);
    json_object_put(object);
    return status;
}

static const bale_dtype *steps_of(bale_builder *in, char kind, bale_time_unit unit) {
    const bale_dtype *dtype = NULL;
    return BALE_STEP(in, bale_time_dtype(&dtype, kind, unit, 1, in->error)) ? dtype : BALE_INT64;
}

static bale_array *time_of(bale_builder *in, int64_t count, const bale_dtype *dtype) {
    return bale_build_cast(in, bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(count)),
                           dtype);
}

/* Gives the whole steps since 1970, or since nothing, and sets the span that is left. */
static bale_array *split(bale_builder *in, bale_array **rest, bale_array *times,
                         const bale_dtype *steps) {
    bale_array *whole = bale_build_cast(in, times, steps);
    *rest = BALE_BINARY(in, subtract, times, whole);
    return bale_build_cast(in, whole, BALE_INT64);
}

static bale_array *as_real(bale_builder *in, bale_array *array) {
    return bale_build_cast(in, array, BALE_FLOAT64);
}

static const bale_refusal
    inexact = {BALE_ERROR_VALUE, "a time has no exact number in the array's units and dtype; round "
                                 "it, or save the array with finer units or a wider dtype"},
    not_a_time = {BALE_ERROR_VALUE,
                  "a time is NaT, and the array stores integers without a _FillValue"},
    julian = {BALE_ERROR_VALUE,
              "a date lies before 1582-10-15, where the array's calendar is the Julian" WAY_OUT};

static bale_array *count_steps(bale_builder *in, const time_units *self, bale_array *times,
                               const bale_dtype *dtype) {
    const char kind = times->dtype->kind;
    const bale_dtype *steps = steps_of(in, kind, self->step),
                     *days = steps_of(in, kind, BALE_UNIT_DAY);
    if (!times->dtype->unit || bale_is_calendar_unit(times->dtype->unit))
        times = bale_build_cast(in, times, times->dtype->unit ? days : steps);
    bale_array *missing = BALE_UNARY(in, isnat, times), *rest, *epoch_rest;
    if (self->julian_before) {
        bale_array *early = BALE_BINARY(in, less, bale_build_cast(in, times, days),
                                        time_of(in, FIRST_GREGORIAN_DAY, days));
        times = bale_build_require(in, times, BALE_UNARY(in, logical_not, early), &julian);
    }
    bale_array *epoch = time_of(in, self->epoch, self->epoch_dtype ? self->epoch_dtype : steps),
               *end = split(in, &rest, times, steps), *start = split(in, &epoch_rest, epoch, steps),
               *whole = BALE_BINARY(in, subtract, end, start),
               *fraction = BALE_BINARY(in, divide, BALE_BINARY(in, subtract, rest, epoch_rest),
                                       time_of(in, 1, steps_of(in, 'm', self->step)));
    bale_array *numbers = bale_build_cast(
        in, dtype->kind == 'f' ? BALE_BINARY(in, add, as_real(in, whole), fraction) : whole, dtype);
    /* The difference did not wrap, its whole steps are kept, and so is its fraction. */
    bale_array *checks[] = {
        BALE_BINARY(in, equal, BALE_WITH(in, less, whole, 0), BALE_BINARY(in, less, end, start)),
        BALE_BINARY(in, equal, bale_build_cast(in, as_real(in, whole), BALE_INT64), whole),
        BALE_BINARY(in, equal, BALE_BINARY(in, subtract, as_real(in, numbers), as_real(in, whole)),
                    fraction)};
    if (dtype->kind != 'f')
        checks[1] = BALE_BINARY(in, equal, numbers, whole);
    for (int i = 0; i < BALE_COUNT(checks); i++)
        numbers = bale_build_require(in, numbers, BALE_BINARY(in, logical_or, missing, checks[i]),
                                     &inexact);
    return dtype->kind == 'f' /* the fraction of NaT is NaN */
               ? numbers
               : bale_build_require(in, numbers, BALE_UNARY(in, logical_not, missing), &not_a_time);
}

bale_array *bale_build_in_units(bale_builder *in, bale_array *array, bale_array *values) {
    if (!bale_is_time(values->dtype) || !bale_is_real(array->dtype) || !bale_is_variable(array))
        return values;
    const bale_attributes *attributes = bale_variable_pending(array)->attributes;
    time_units units = {0};
    if (!bale_attributes_find(attributes, "units"))
        return values;
    if (bale_variable_pending(array)->version->kind->composite || values->kind->composite)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "only dense arrays convert times" WAY_OUT);
    if (!BALE_STEP(in, read_units(&units, in->context, attributes, values->dtype, in->error)))
        return bale_build_nothing(in);
    return count_steps(in, &units, bale_build_snapshot(in, values), array->dtype);
}
