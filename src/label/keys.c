#include "label/keys.h"

#include "base/number_text.h"
#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

#include <math.h>
#include <stdio.h>

bale_key_reader bale_keys_like(const bale_key_reader *model, bale_array *values) {
    enum { PAGE = 64 * 1024 };
    bale_key_reader self = *model;
    const int64_t size = bale_max(values->dtype->size, 1);
    self.values = values;
    self.count = bale_array_size(values);
    self.room = self.count * size <= bale_build_budget(self.in) / 16 ? self.count
                                                                     : bale_max(PAGE / size, 1);
    self.page = bale_build_memory(self.in, self.room, (size_t)size);
    self.first = self.held = 0;
    return self;
}

bale_key_reader bale_position_keys(bale_builder *in, bale_array *positions) {
    return bale_keys_like(&(bale_key_reader){in}, positions);
}

static bale_array *widened(bale_builder *in, bale_array *numbers) {
    const char kind = numbers->dtype->kind;
    return bale_build_cast(in, numbers,
                           kind == 'f'   ? BALE_FLOAT64
                           : kind == 'u' ? BALE_UINT64
                                         : BALE_INT64);
}

static bool has_readable_times(bale_builder *in, const bale_named *named) {
    const char *units = bale_text_attribute(in, named->attributes, "units"),
               *calendar = bale_text_attribute(in, named->attributes, "calendar");
    bale_time_encoding encoding;
    return bale_is_time(named->values->dtype) ||
           (units && bale_holds_times(in, named) &&
            bale_parse_time_units(&encoding, BALE_FLOAT64, units, calendar, NULL) == BALE_OK);
}

bale_key_reader bale_coordinate_keys(bale_builder *in, const bale_named *coordinate) {
    bale_array *values = bale_build_unpacked(in, coordinate->values);
    if (has_readable_times(in, coordinate)) {
        const bale_encoded_times times = bale_encoded_times_of(in, coordinate);
        return bale_keys_like(
            &(bale_key_reader){in, .kind = BALE_KEY_TIME, times.encoding, times.encoding.calendar},
            times.values);
    }
    if (bale_is_text(values->dtype))
        return bale_keys_like(&(bale_key_reader){in, .kind = BALE_KEY_TEXT},
                              bale_build_as_text(in, values, 'T'));
    if (!bale_is_real(values->dtype))
        bale_build_unsupported(in, values->dtype);
    return bale_keys_like(&(bale_key_reader){in, .encoding.dtype = values->dtype},
                          widened(in, values));
}

/* datetime64 stands for the same date in another calendar. CDO's digits may be given as numbers. */
static bale_array *take_times(bale_key_reader *self, const bale_named *labels, const char *name) {
    bale_builder *in = self->in;
    const bale_time_encoding wanted = self->encoding;
    if (wanted.is_digits && bale_is_real(labels->values->dtype) && !bale_holds_times(in, labels)) {
        self->encoding.dtype = BALE_FLOAT64;
        return bale_build_cast(in, labels->values, BALE_FLOAT64);
    }
    if (!bale_is_time(labels->values->dtype) && !bale_holds_times(in, labels))
        return BALE_REFUSE(in, BALE_ERROR_TYPE,
                           "%.100s has times, so a label is one too, such as '%s'; isel takes "
                           "positions",
                           name, wanted.is_span ? "6h" : "2001-03");
    const bale_encoded_times times = bale_encoded_times_of(in, labels);
    self->encoding = times.encoding;
    if (times.encoding.is_span != wanted.is_span)
        BALE_REFUSE(in, BALE_ERROR_TYPE, "%.100s has %s", name,
                    wanted.is_span ? "spans of time, and no dates" : "dates, and no spans of time");
    if (bale_is_time(times.encoding.dtype))
        return times.values;
    if (!bale_calendars_agree(times.encoding.calendar, wanted.calendar))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "%.100s is in the %s calendar, and the labels in the %s",
                    name, bale_calendar_name(wanted.calendar),
                    bale_calendar_name(times.encoding.calendar));
    self->encoding.calendar = times.encoding.is_digits ? times.encoding.calendar : wanted.calendar;
    return times.values;
}

bale_key_reader bale_label_keys(const bale_key_reader *coordinate, const bale_named *labels,
                                const char *name) {
    bale_builder *in = coordinate->in;
    bale_key_reader self = *coordinate;
    bale_array *values = bale_build_unpacked(in, labels->values);
    const bale_dtype *own = coordinate->encoding.dtype;
    if (!bale_build_ok(in) || !bale_array_size(values))
        return bale_keys_like(&self, values);
    if (bale_is_text(values->dtype) && self.kind != BALE_KEY_NUMBER)
        values = bale_build_as_text(in, values, 'T');
    else if (self.kind == BALE_KEY_TIME)
        values = take_times(&self, labels, name);
    else if (self.kind == BALE_KEY_NUMBER && bale_is_real(values->dtype))
        values = widened(in, own->kind == 'f' ? bale_build_cast(in, values, own) : values);
    else
        BALE_REFUSE(in, BALE_ERROR_TYPE, "%.100s has %s, so a label cannot be %s", name,
                    self.kind == BALE_KEY_TEXT ? "text" : "numbers",
                    bale_is_text(values->dtype) ? "text" : values->dtype->name);
    return bale_keys_like(&self, bale_build_ravel(in, values));
}

static const uint8_t *item_at(bale_key_reader *self, int64_t index) {
    bale_builder *in = self->in;
    if (bale_build_ok(in) && (index < self->first || index >= self->first + self->held)) {
        self->first = index / self->room * self->room;
        self->held = bale_min(self->room, self->count - self->first);
        /* A builder of its own, so that the views do not pile up. */
        bale_builder page = {in->context, in->error};
        bale_build_read(
            &page, self->page,
            bale_build_range(&page, self->values, 0, self->first, self->first + self->held));
        bale_build_note(in, bale_build_finish(NULL, &page, NULL));
    }
    return bale_build_ok(in) ? self->page + (index - self->first) * self->values->dtype->size
                             : NULL;
}

static bale_status parse_time(bale_label_key *key, const bale_key_reader *self, bale_string text,
                              bale_error *error) {
    char copy[128];
    snprintf(copy, sizeof copy, "%.*s", (int)bale_min((int64_t)text.size, 127), text.data);
    int64_t duration;
    if (self->encoding.is_span) {
        BALE_TRY(bale_parse_duration(&duration, copy, error));
        key->time = bale_exact_time_at(duration);
        return BALE_OK;
    }
    BALE_TRY(bale_parse_exact_period(&key->time, &key->length, self->calendar, copy, error));
    key->length -= key->time;
    return BALE_OK;
}

static bale_status read_time(bale_label_key *key, const bale_key_reader *self, const void *item,
                             bale_error *error) {
    const bale_time_encoding *encoding = &self->encoding;
    BALE_TRY(bale_require_time(&key->time, encoding, item, error));
    key->missing = key->time == BALE_NO_TIME;
    if (encoding->is_span || !bale_is_time(encoding->dtype) ||
        bale_change_calendar(&key->time, encoding->calendar, self->calendar))
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_KEY, "the %s calendar has no date %s",
                     bale_calendar_name(self->calendar),
                     bale_instant_text(self->in, encoding->calendar, bale_instant_at(key->time)));
}

bale_label_key bale_key_at(bale_key_reader *self, int64_t index) {
    bale_builder *in = self->in;
    const bale_dtype *dtype = self->values->dtype;
    const void *item = item_at(self, index);
    bale_label_key key = {0};
    if (!item)
        return key;
    if (self->kind == BALE_KEY_TEXT)
        key.text = bale_string_in(item, dtype);
    else if (self->kind == BALE_KEY_TIME)
        bale_build_note(in, bale_is_text(dtype)
                                ? parse_time(&key, self, bale_string_in(item, dtype), in->error)
                                : read_time(&key, self, item, in->error));
    else if (dtype->kind == 'f')
        key.missing = isnan(*(const double *)item), key.number = *(const double *)item;
    else if (dtype->kind == 'u')
        key.number = (long double)*(const uint64_t *)item;
    else
        key.number = (long double)*(const int64_t *)item;
    return bale_build_ok(in) ? key : (bale_label_key){0};
}

int bale_compare_keys(const bale_label_key *a, const bale_label_key *b) {
    if (a->missing || b->missing)
        return a->missing - b->missing;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    const size_t shared = a->text.size < b->text.size ? a->text.size : b->text.size;
    const int order = shared ? memcmp(a->text.data, b->text.data, shared) : 0;
    return order ? order : (a->text.size > shared) - (b->text.size > shared);
}

const char *bale_key_text(const bale_key_reader *self, const bale_label_key *key) {
    bale_builder *in = self->in;
    if (!bale_build_ok(in))
        return "";
    if (self->kind == BALE_KEY_TEXT)
        return bale_build_format(in, "'%.*s'", (int)bale_min((int64_t)key->text.size, 60),
                                 key->text.data);
    if (self->kind == BALE_KEY_TIME && !self->encoding.is_span)
        return bale_instant_text(in, self->calendar, bale_instant_at(key->time));
    const bool span = self->kind == BALE_KEY_TIME;
    const double value =
        span ? (double)bale_instant_at(key->time) / BALE_HOUR : (double)key->number;
    char text[BALE_MAX_NUMBER_TEXT] = "";
    if (key->missing || !isfinite(value))
        return key->missing ? "nan" : value > 0 ? "inf" : "-inf";
    const bool single = self->encoding.dtype == BALE_FLOAT32 && fabs(value) < 1e38;
    bale_append_real(text, single ? BALE_FLOAT32 : BALE_FLOAT64, value, 1e16, "");
    return bale_build_format(in, span ? "%sh" : "%s", text);
}
