#include "label/times.h"

#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

static const char *units_of(bale_builder *in, const bale_named *named) {
    return bale_text_attribute(in, named->attributes, "units");
}

static const char *title_of(const bale_named *named) {
    return named->name ? named->name : "the array";
}

bool bale_holds_times(bale_builder *in, const bale_named *named) {
    const bale_dtype *dtype = named->values ? named->values->dtype : BALE_BOOL;
    return dtype->kind == 'M' || ((bale_is_integer(dtype) || dtype->kind == 'f') &&
                                  bale_are_date_units(units_of(in, named)));
}

static bale_status parse_units(bale_time_encoding *encoding, bale_builder *in,
                               const bale_named *named, bale_error *error) {
    const char *units = units_of(in, named);
    const bale_dtype *dtype = named->values->dtype;
    if (!units || !(bale_is_integer(dtype) || dtype->kind == 'f'))
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "%.100s holds no times: it is %s, not datetime64 or numbers with units "
                         "such as 'days since 2000-01-01'",
                         title_of(named), dtype->name);
    const bale_status status =
        bale_parse_time_units(encoding, bale_working_dtype(dtype), units,
                              bale_text_attribute(in, named->attributes, "calendar"), error);
    return BALE_EXPLAIN(status, error, "%.100s", title_of(named));
}

bale_encoded_times bale_encoded_times_of(bale_builder *in, const bale_named *named) {
    if (bale_build_ok(in) && bale_is_time(named->values->dtype))
        return bale_build_native_times(in, named->values);
    bale_time_encoding encoding;
    if (!BALE_STEP(in, parse_units(&encoding, in, named, in->error)))
        return (bale_encoded_times){bale_build_nothing(in), {1, 0, BALE_INT64}};
    return (bale_encoded_times){bale_build_working(in, named->values), encoding};
}

bale_encoded_times bale_encoded_dates_of(bale_builder *in, const bale_named *named) {
    const bale_encoded_times times = bale_encoded_times_of(in, named);
    if (times.encoding.is_span)
        BALE_REFUSE(in, BALE_ERROR_TYPE, "%.100s holds spans of time, and no dates",
                    title_of(named));
    return times;
}

bale_times bale_read_times(bale_builder *in, const bale_named *named) {
    const bale_encoded_times source = bale_encoded_dates_of(in, named);
    const bale_dtype *dtype = source.encoding.dtype;
    const uint8_t *items = bale_build_values(in, source.values, dtype);
    bale_times times = {source.encoding.calendar, .count = bale_array_size(source.values)};
    times.instants = bale_build_memory(in, times.count, sizeof *times.instants);
    bale_exact_time time;
    for (int64_t i = 0;
         i < times.count && BALE_STEP(in, bale_require_time(&time, &source.encoding,
                                                            items + i * dtype->size, in->error));
         i++) {
        times.instants[i] = bale_instant_at(time);
        times.rounded |= bale_exact_time_at(times.instants[i]) != time;
    }
    return bale_build_ok(in) ? times : (bale_times){0};
}

/* The bounds, with the units and the calendar that apply to them. */
static bale_named bounds_of(bale_builder *in, const bale_coordinate *coordinate) {
    static const char *const inherited[] = {"units", "calendar"};
    bale_named bounds = coordinate->bounds;
    for (int i = 0; i < BALE_COUNT(inherited); i++) {
        const char *own = bale_text_attribute(in, bounds.attributes, inherited[i]);
        /* Some files give their bounds the units "days". */
        if (!own || (i == 0 && !bale_are_date_units(own)))
            bounds.attributes =
                bale_with_text(in, bounds.attributes, inherited[i],
                               bale_text_attribute(in, coordinate->named.attributes, inherited[i]));
    }
    return bounds;
}

bale_times bale_read_time_bounds(bale_builder *in, const bale_coordinate *coordinate) {
    if (!coordinate->bounds.values)
        return (bale_times){bale_encoded_dates_of(in, &coordinate->named).encoding.calendar};
    const bale_named bounds = bounds_of(in, coordinate);
    if (bale_array_size(bounds.values) != 2 * bale_array_size(coordinate->named.values))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the bounds of %.100s are not two for each time",
                    title_of(&coordinate->named));
    return bale_read_times(in, &bounds);
}

static bool same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

bool bale_same_time_units(bale_builder *in, const bale_named *a, const bale_named *b) {
    if (!bale_build_ok(in))
        return false;
    if (bale_is_time(a->values->dtype) || bale_is_time(b->values->dtype))
        return a->values->dtype == b->values->dtype;
    bale_time_encoding first, second;
    if (parse_units(&first, in, a, NULL) != BALE_OK || parse_units(&second, in, b, NULL) != BALE_OK)
        return same_text(units_of(in, a), units_of(in, b)) &&
               same_text(bale_text_attribute(in, a->attributes, "calendar"),
                         bale_text_attribute(in, b->attributes, "calendar"));
    return first.step == second.step && first.epoch == second.epoch &&
           first.is_span == second.is_span && first.is_digits == second.is_digits &&
           (first.is_digits ? first.calendar == second.calendar
                            : bale_calendars_agree(first.calendar, second.calendar));
}

static void require_calendar(bale_builder *in, const bale_named *named, bale_calendar has,
                             bale_calendar needed) {
    if (!bale_calendars_agree(has, needed))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the times of %.100s are in the %s calendar, and cannot go with those in the "
                    "%s calendar",
                    title_of(named), bale_calendar_name(has), bale_calendar_name(needed));
}

bale_array *bale_times_as(bale_builder *in, const bale_named *named, const bale_named *model) {
    if (bale_same_time_units(in, named, model) && named->values->dtype == model->values->dtype)
        return named->values;
    const bale_encoded_times from = bale_encoded_dates_of(in, named),
                             to = bale_encoded_dates_of(in, model);
    require_calendar(in, named, from.encoding.calendar, to.encoding.calendar);
    bale_array *values = bale_build_recoded_times(in, &from, &to.encoding, BALE_SAME_INSTANT);
    /* Months and halves are encoded in a wider dtype. */
    if (bale_build_ok(in) && values->dtype != model->values->dtype) {
        static const bale_refusal inexact = {BALE_ERROR_VALUE,
                                             "a time has no exact value in the array's dtype"};
        bale_array *narrow = bale_build_cast(in, values, model->values->dtype);
        values = bale_build_require(in, narrow, BALE_BINARY(in, equal, narrow, values), &inexact);
    }
    return bale_build_keep(in, values);
}

bale_array *bale_time_bounds_as(bale_builder *in, const bale_coordinate *coordinate,
                                const bale_coordinate *model) {
    if (!coordinate->bounds.values || !model->bounds.values)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "only some of the times of %.100s have bounds",
                           title_of(&model->named));
    const bale_named from = bounds_of(in, coordinate), to = bounds_of(in, model);
    return bale_times_as(in, &from, &to);
}

/* Null unless all are exact. `items` has room for them. */
static bale_array *encoded(bale_builder *in, const bale_time_encoding *encoding, uint8_t *items,
                           const bale_instant *instants, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!bale_encode_time(items + i * encoding->dtype->size, encoding,
                              bale_exact_time_at(instants[i])))
            return NULL;
    return bale_build_list(in, encoding->dtype, items, count);
}

/* Sets the values of a coordinate and of its bounds, if all are exact. */
static bool try_encoding(bale_builder *in, bale_coordinate *result,
                         const bale_time_encoding *encoding, uint8_t *items,
                         const bale_times *times, const bale_instant *bounds) {
    result->named.values = encoded(in, encoding, items, times->instants, times->count);
    if (!result->named.values || !bounds)
        return result->named.values;
    bale_array *pairs = encoded(in, encoding, items, bounds, 2 * times->count);
    if (pairs)
        result->bounds.values =
            bale_build_reshape(in, pairs, &(bale_extents){2, {times->count, 2}});
    return pairs;
}

static const char *units_text(bale_builder *in, const char *step,
                              const bale_time_encoding *encoding) {
    char epoch[BALE_MAX_DATE_TEXT];
    bale_format_instant(epoch, encoding->calendar, bale_instant_at(encoding->epoch));
    char *clock = strchr(epoch, 'T');
    if (clock)
        *clock = ' ';
    return bale_build_format(in, "%s since %s%s", step, epoch,
                             clock && strlen(clock) == strlen(" 00:00") ? ":00" : "");
}

/* Tries the model's encoding, then float64, then ever finer steps: as floats, which any NetCDF file
 * holds, and in the end as the instants themselves. */
static bool encode_numbers(bale_builder *in, bale_coordinate *result, bale_time_encoding encoding,
                           uint8_t *items, const bale_times *times, const bale_instant *bounds) {
    static const struct {
        const char *name;
        int64_t length;
    } steps[] = {{"hours", BALE_HOUR},   {"minutes", BALE_MINUTE}, {"seconds", BALE_SECOND},
                 {"milliseconds", 1000}, {"microseconds", 1},      {"microseconds", 1}};
    bool exact = try_encoding(in, result, &encoding, items, times, bounds);
    encoding.dtype = BALE_FLOAT64;
    exact = exact || try_encoding(in, result, &encoding, items, times, bounds);
    encoding.epoch = bale_exact_time_at(bale_instant_at(encoding.epoch));
    encoding.is_digits = false;
    for (int i = 0; !exact && i < BALE_COUNT(steps); i++) {
        encoding.step = bale_exact_time_at(steps[i].length);
        if (i == BALE_COUNT(steps) - 1)
            encoding.dtype = BALE_INT64, encoding.epoch = 0;
        exact = try_encoding(in, result, &encoding, items, times, bounds);
        if (exact)
            result->named.attributes = bale_with_text(in, result->named.attributes, "units",
                                                      units_text(in, steps[i].name, &encoding));
    }
    return exact;
}

static bool encode_native(bale_builder *in, bale_coordinate *result, bale_time_encoding encoding,
                          uint8_t *items, const bale_times *times, const bale_instant *bounds) {
    bool exact = try_encoding(in, result, &encoding, items, times, bounds);
    const bale_dtype *dtype;
    for (bale_time_unit unit = BALE_UNIT_SECOND;
         !exact && unit <= BALE_UNIT_SECOND + 2 &&
         BALE_STEP(in, bale_time_dtype(&dtype, 'M', unit, 1, in->error));
         unit++) {
        encoding = bale_encoding_of_dtype(dtype);
        exact = try_encoding(in, result, &encoding, items, times, bounds);
    }
    return exact;
}

bale_attributes *bale_without_ranges(bale_builder *in, bale_attributes *attributes) {
    static const char *const names[] = {"actual_range", "valid_range", "valid_min", "valid_max"};
    for (int i = 0; i < BALE_COUNT(names); i++)
        attributes = bale_with_text(in, attributes, names[i], NULL);
    return attributes;
}

bale_coordinate bale_time_coordinate(bale_builder *in, const bale_coordinate *model,
                                     const bale_times *times, const bale_instant *bounds) {
    const bale_time_encoding encoding = bale_encoded_dates_of(in, &model->named).encoding;
    require_calendar(in, &model->named, encoding.calendar, times->calendar);
    const char *dim = model->named.dims[0] ? model->named.dims[0] : model->named.name;
    bale_coordinate result = {
        {model->named.name, NULL, {dim}, bale_without_ranges(in, model->named.attributes)}};
    if (bounds) {
        const bale_named *old = &model->bounds;
        const char *side = old->values ? old->dims[old->values->shape.ndim - 1] : NULL;
        result.bounds = (bale_named){
            old->values ? old->name : bale_build_format(in, "%s_bnds", title_of(&model->named)),
            NULL,
            {dim, side ? side : "bnds"}};
    }
    uint8_t *items = bale_build_memory(in, times->count, 2 * sizeof(int64_t));
    if (items && !(bale_is_time(encoding.dtype) ? encode_native : encode_numbers)(
                     in, &result, encoding, items, times, bounds))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "no units hold all the times of %.100s",
                    title_of(&model->named));
    return bale_build_ok(in) ? result
                             : (bale_coordinate){{model->named.name, bale_build_nothing(in)}};
}

bool bale_fit_nanoseconds(bale_calendar calendar, bale_instant first, bale_instant last) {
    return calendar <= BALE_CALENDAR_PROLEPTIC_GREGORIAN && first > INT64_MIN / 1000 &&
           last < INT64_MAX / 1000;
}

bale_named bale_decoded_times(bale_builder *in, const bale_named *named) {
    bale_time_encoding encoding;
    if (!bale_build_ok(in) || bale_is_time(named->values->dtype) || !bale_holds_times(in, named) ||
        parse_units(&encoding, in, named, NULL) != BALE_OK || encoding.is_digits ||
        encoding.calendar > BALE_CALENDAR_PROLEPTIC_GREGORIAN)
        return *named;
    const bale_times times = bale_read_times(in, named);
    bale_instant first = 0, last = 0;
    for (int64_t i = 0; i < times.count; i++)
        if (times.instants[i] != BALE_NAT) {
            first = bale_min(first, times.instants[i]);
            last = bale_max(last, times.instants[i]);
        }
    if (encoding.calendar == BALE_CALENDAR_STANDARD &&
        first < bale_instant_of(encoding.calendar, &(bale_date){1582, 10, 15}))
        return *named;
    const bale_dtype *dtype;
    const bool fine = bale_fit_nanoseconds(encoding.calendar, first, last);
    if (!BALE_STEP(in,
                   bale_time_dtype(&dtype, 'M', BALE_UNIT_SECOND + (fine ? 3 : 2), 1, in->error)))
        return *named;
    const bale_encoded_times from = bale_encoded_dates_of(in, named);
    const bale_time_encoding to = bale_encoding_of_dtype(dtype);
    bale_named result = *named;
    result.values =
        bale_build_keep(in, bale_build_recoded_times(in, &from, &to, BALE_SAME_INSTANT));
    result.attributes = bale_with_text(
        in, bale_with_text(in, bale_without_ranges(in, named->attributes), "units", NULL),
        "calendar", NULL);
    return result;
}

const char *bale_instant_text(bale_builder *in, bale_calendar calendar, bale_instant instant) {
    char text[BALE_MAX_DATE_TEXT];
    bale_format_instant(text, calendar, instant);
    return bale_build_format(in, "%s", text);
}
