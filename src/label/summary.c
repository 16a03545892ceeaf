#include "label/summary.h"

#include "label/projection.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

#include <strings.h>

bool bale_read_dates(bale_times *times, bale_builder *in, const bale_named *named) {
    *times = (bale_times){0};
    if (!bale_build_ok(in) || !bale_holds_times(in, named))
        return false;
    bale_error error;
    bale_builder trial = {in->context, .error = &error};
    const bale_times read = bale_read_times(&trial, named);
    bale_instant *copy = bale_build_memory(in, read.count + 1, sizeof *copy);
    if (copy && read.count)
        memcpy(copy, read.instants, (size_t)read.count * sizeof *copy);
    const bale_status status = bale_build_finish(NULL, &trial, NULL);
    const bool no_dates = status == BALE_ERROR_VALUE || status == BALE_ERROR_TYPE ||
                          status == BALE_ERROR_OVERFLOW || status == BALE_ERROR_UNSUPPORTED;
    if (status != BALE_OK && !no_dates && bale_build_ok(in)) {
        if (in->error)
            *in->error = error;
        bale_build_note(in, status);
    }
    if (status != BALE_OK || !copy)
        return false;
    *times = read;
    times->instants = copy;
    return true;
}

/* It is not cut within a character. */
static void copy_text(char *to, size_t room, const char *text) {
    size_t length = text ? strnlen(text, room - 1) : 0;
    while (length && (text[length] & 0xC0) == 0x80)
        length--;
    memcpy(to, text ? text : "", length);
    to[length] = 0;
}

/* CF takes a pressure to be downward without saying so. */
static bool is_downward(bale_builder *in, const bale_named *named, const char *units) {
    static const char *const pressures[] = {"Pa", "hPa", "mb", "mbar", "millibar", "millibars"};
    const char *positive = bale_text_attribute(in, named->attributes, "positive"),
               *standard_name = bale_text_attribute(in, named->attributes, "standard_name"),
               *name = standard_name ? standard_name : named->name;
    if (positive)
        return strcasecmp(positive, "down") == 0;
    for (int i = 0; units && i < BALE_COUNT(pressures); i++)
        if (strcasecmp(units, pressures[i]) == 0)
            return true;
    return name && strcasecmp(name, "depth") == 0;
}

/* Null unless its units and calendar are those of dates. */
static const char *calendar_of(bale_builder *in, const bale_named *named) {
    bale_named none = *named;
    bale_times times;
    if (!bale_holds_times(in, named))
        return NULL;
    none.values = bale_build_range(in, bale_build_ravel(in, named->values), 0, 0, 0);
    return bale_read_dates(&times, in, &none) ? bale_calendar_name(times.calendar) : NULL;
}

bale_quantity bale_describe_quantity(bale_builder *in, const bale_named *named) {
    static const char *const roles[] = {[BALE_ROLE_OTHER] = "",
                                        [BALE_ROLE_TIME] = "time",
                                        [BALE_ROLE_LATITUDE] = "latitude",
                                        [BALE_ROLE_LONGITUDE] = "longitude",
                                        [BALE_ROLE_Y] = "y",
                                        [BALE_ROLE_X] = "x",
                                        [BALE_ROLE_VERTICAL] = "vertical",
                                        [BALE_ROLE_PROJECTION] = "projection"};
    const bale_axis_role role = bale_role_of(in, named);
    const char *units = bale_text_attribute(in, named->attributes, "units"),
               *title = role == BALE_ROLE_PROJECTION
                            ? bale_projection_title(in, named)
                            : bale_text_attribute(in, named->attributes, "long_name");
    bale_quantity quantity = {roles[role], calendar_of(in, named),
                              role == BALE_ROLE_VERTICAL && is_downward(in, named, units)};
    copy_text(quantity.title, sizeof quantity.title,
              title ? title : bale_text_attribute(in, named->attributes, "standard_name"));
    copy_text(quantity.units, sizeof quantity.units, quantity.calendar ? NULL : units);
    return quantity;
}

/* As Python spells it, but text has no quotes. */
static const char *item_text(bale_builder *in, const bale_dtype *dtype, const void *item) {
    const size_t length = bale_format_item(NULL, 0, dtype, item, false);
    char *text = bale_build_memory(in, (int64_t)length + 1, 1);
    if (!text)
        return "";
    bale_format_item(text, length + 1, dtype, item, false);
    char *quote = bale_is_text(dtype) ? strpbrk(text, "'\"") : NULL;
    if (!quote)
        return text;
    text[length - 1] = 0;
    return quote + 1;
}

bale_label_text_list bale_texts_of(bale_builder *in, const bale_named *named) {
    bale_array *values = bale_build_unpacked(in, named->values);
    const int64_t count = bale_array_size(values);
    const char **items = bale_build_memory(in, count + 1, sizeof *items);
    bale_times times;
    const bool dates = bale_read_dates(&times, in, named) && !times.rounded;
    const uint8_t *data = dates ? NULL : bale_build_values(in, values, values->dtype);
    for (int64_t i = 0; bale_build_ok(in) && i < count; i++)
        items[i] = dates ? bale_instant_text(in, times.calendar, times.instants[i])
                         : item_text(in, values->dtype, data + i * values->dtype->size);
    return (bale_label_text_list){items, bale_build_ok(in) ? count : 0};
}

bale_label_text_list bale_range_of(bale_builder *in, const bale_named *named) {
    if (!bale_build_ok(in) || !bale_array_size(named->values))
        return (bale_label_text_list){0};
    bale_array *values = bale_build_ravel(in, bale_build_unpacked(in, named->values));
    const int64_t count = bale_array_size(values);
    bale_array *ends[] = {bale_build_range(in, values, 0, 0, 1),
                          bale_build_range(in, values, 0, count - 1, count)};
    if (count > 2 && (bale_is_real(values->dtype) || bale_is_time(values->dtype))) {
        const bool falls = named->values->shape.ndim == 1 &&
                           bale_build_holds(in, BALE_BINARY(in, less, ends[1], ends[0]));
        for (int i = 0; i < 2; i++)
            ends[i] = bale_build_ravel(
                in, bale_build_reduced(in, i == falls ? "nanmin" : "nanmax", named->values, ~0U));
    }
    return bale_texts_of(in, &(bale_named){named->name, bale_build_concatenate(in, ends, 2, 0),
                                           .attributes = named->attributes});
}
