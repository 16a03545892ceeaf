/* Writes each number with the fewest digits that read back as the same, dates as spreadsheets and
 * pandas read them, and names so that they stay text. */
#include "format/csv/csv.h"

#include "array/json.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "format/csv/labels.h"
#include "ops/barrier.h"

#include <math.h>
#include <stdio.h>

enum { BATCH = 2048, BUFFER = 1 << 16, MAX_NUMBER = 32 };

/* Of each margin, at a time. */
#define MARGIN_BYTES (256 * BALE_KIB)

typedef struct writer {
    bale_builder *in;
    bale_file *file;
    int64_t offset;
    char delimiter;
    char *buffer;
    int64_t size;
} writer;

static void flush(writer *self) {
    if (BALE_STEP(self->in, bale_context_check_cancel(self->in->context, self->in->error)))
        bale_build_note(self->in, bale_file_write(self->file, self->buffer, self->size,
                                                  self->offset, self->in->error));
    self->offset += self->size;
    self->size = 0;
}

/* For a few bytes. */
static char *room_for(writer *self, int size) {
    if (self->size + size > BUFFER)
        flush(self);
    return self->buffer + self->size;
}

static void put(writer *self, char character) {
    *room_for(self, 1) = character;
    self->size++;
}

/* An apostrophe keeps a spreadsheet from taking a name as a formula, and a reader as a number, a
 * date or a comment. */
static void put_name(writer *self, const char *name) {
    const bale_csv_cell cell = {name, (int)strlen(name)};
    const bool quote = strpbrk(name, "\",;|# \t\r\n") != NULL;
    if (quote)
        put(self, '"');
    if (*name && (strchr("=+-@' \t\r\n", *name) || bale_csv_is_spoiled_number(cell) ||
                  bale_csv_role_of(&(bale_csv_date){0}, cell, false) != BALE_CSV_NAMES))
        put(self, '\'');
    for (; *name; name++)
        for (int times = *name == '"' ? 2 : 1; times > 0; times--)
            put(self, *name);
    if (quote)
        put(self, '"');
}

static int format_number(char *text, const bale_dtype *dtype, const void *item) {
    const bale_number number = bale_number_load(dtype, item);
    if (number.type != BALE_NUMBER_FLOAT)
        return number.type == BALE_NUMBER_UINT ? sprintf(text, "%llu", (unsigned long long)number.u)
                                               : sprintf(text, "%lld", (long long)number.i);
    if (!isfinite(number.f))
        return sprintf(text, "%s", isnan(number.f) ? "NaN" : number.f < 0 ? "-inf" : "inf");
    return (int)bale_format_item(text, MAX_NUMBER, dtype, item, false);
}

/* Goes through a margin. */
typedef struct cursor {
    const bale_margin *margin;
    uint8_t *items;
    char *text; /* of one of them */
    int64_t start, end, batch;
    bool has_clock, has_fraction; /* any of its times */
} cursor;

static const void *item_at(bale_builder *in, cursor *self, int64_t index) {
    bale_array *values = self->margin->values;
    if (index < self->start || index >= self->end) {
        bale_builder part = {in->context, in->error, in->status};
        self->start = index;
        self->end = bale_min(index + self->batch, values->shape.length[0]);
        bale_build_read(&part, self->items,
                        bale_build_range(&part, values, 0, self->start, self->end));
        bale_build_note(in, bale_build_finish(NULL, &part, NULL));
    }
    return self->items + (index - self->start) * values->dtype->size;
}

static int64_t per_second(const bale_dtype *dtype) {
    return (int64_t)(bale_unit_length(BALE_UNIT_SECOND) / bale_unit_length(dtype->unit));
}

static cursor cursor_of(bale_builder *in, const bale_margin *margin) {
    const bale_dtype *dtype = margin->values->dtype;
    cursor self = {margin, .batch = bale_max(MARGIN_BYTES / bale_max(dtype->size, 1), 1)};
    self.items = bale_build_memory(in, self.batch, (size_t)dtype->size);
    self.text = bale_build_memory(in, dtype->size + BALE_MAX_DATE_TEXT, 1);
    for (int64_t i = 0;
         dtype->kind == 'M' && bale_build_ok(in) && i < margin->values->shape.length[0]; i++) {
        const int64_t time = *(const int64_t *)item_at(in, &self, i);
        self.has_clock |= time != BALE_NAT && time % (86400 * per_second(dtype));
        self.has_fraction |= time != BALE_NAT && time % per_second(dtype);
    }
    return self;
}

/* All of a column go down to the same unit. */
static void format_time(const cursor *self, int64_t time) {
    const bale_dtype *dtype = self->margin->values->dtype;
    const bale_calendar calendar = self->margin->calendar;
    if (self->margin->has_calendar && time != BALE_NAT) {
        const bale_date date = bale_date_of(calendar, time);
        sprintf(self->text, "%04d-%02d-%02dT%02d:%02d:%02d.%06d",
                bale_year_shown(calendar, date.year), date.month, date.day, date.hour, date.minute,
                date.second, date.microsecond);
    } else {
        bale_format_date(self->text, dtype, time);
    }
    if (time == BALE_NAT)
        return;
    if (!self->has_fraction)
        *strchrnul(self->text, '.') = '\0';
    *strchrnul(self->text, 'T') = self->has_clock ? ' ' : '\0';
}

static void put_label(writer *self, cursor *labels, int64_t index, bool in_header) {
    bale_builder *in = self->in;
    const bale_dtype *dtype = labels->margin->values->dtype;
    const void *item = item_at(in, labels, index);
    size_t size;
    if (!bale_build_ok(in))
        return;
    if (dtype->kind == 'M')
        format_time(labels, *(const int64_t *)item);
    else if (dtype->kind != 'U')
        format_number(labels->text, dtype, item);
    else if (BALE_STEP(in,
                       bale_recode(&size, (uint8_t *)labels->text, (size_t)dtype->size, BALE_UTF8,
                                   bale_string_in(item, dtype), BALE_UTF32, index, in->error)))
        labels->text[size] = '\0';
    if (dtype->kind == 'U' || (in_header && dtype->kind != 'M'))
        put_name(self, labels->text);
    else
        for (const char *at = labels->text; *at; at++)
            put(self, *at);
}

/* The attribute "columns", if that has a string for each; less the mark of a tuple. */
static json_object *names_in(bale_builder *in, const bale_attributes *attributes, size_t columns) {
    json_object *all;
    if (!BALE_STEP(in, bale_attributes_to_object(&all, in->context, attributes, in->error)))
        return NULL;
    json_object *names = bale_json_get(all, "columns");
    const size_t count =
        json_object_is_type(names, json_type_array) ? json_object_array_length(names) : 0;
    bool valid = count > 0;
    for (size_t i = 0; valid && i < count; i++)
        valid = json_object_is_type(json_object_array_get_idx(names, i), json_type_string);
    if (valid && count == columns + 1 &&
        strcmp(json_object_get_string(json_object_array_get_idx(names, 0)), "__tuple__") == 0)
        json_object_array_del_idx(names, 0, 1);
    names = valid && json_object_array_length(names) == columns ? json_object_get(names) : NULL;
    json_object_put(all);
    return names;
}

static void put_header(writer *self, const bale_margins *margins, const bale_attributes *attributes,
                       int64_t columns) {
    bale_builder *in = self->in;
    json_object *names = names_in(in, attributes, (size_t)columns);
    if (!names && !margins->count && !margins->top.values)
        return;
    cursor top = margins->top.values ? cursor_of(in, &margins->top) : (cursor){0};
    for (int64_t i = -margins->count; bale_build_ok(in) && i < columns; i++) {
        char number[MAX_NUMBER];
        sprintf(number, "%lld", (long long)i);
        if (i >= 0 && top.margin)
            put_label(self, &top, i, true);
        else
            put_name(self, i < 0 ? margins->left[margins->count + i].name
                           : names
                               ? json_object_get_string(json_object_array_get_idx(names, (size_t)i))
                           : margins->top.name ? margins->top.name
                                               : number);
        put(self, (char)(i + 1 < columns ? self->delimiter : '\n'));
    }
    json_object_put(names);
}

static void put_rows(writer *self, bale_file *elements, const bale_array *values,
                     const bale_margins *margins, int64_t columns) {
    bale_builder *in = self->in;
    const int64_t count = bale_array_size(values);
    const int size = values->dtype->size;
    uint8_t batch[BATCH * sizeof(double)];
    cursor *left = bale_build_memory(in, margins->count, sizeof *left);
    for (int i = 0; left && i < margins->count; i++)
        left[i] = cursor_of(in, &margins->left[i]);
    for (int64_t at = 0; bale_build_ok(in) && at < count; at++) {
        if (at % BATCH == 0 &&
            !BALE_STEP(in, bale_file_read(elements, batch, bale_min(count - at, BATCH) * size,
                                          at * size, in->error)))
            return;
        for (int i = 0; left && i < margins->count && at % columns == 0; i++) {
            put_label(self, &left[i], at / columns, false);
            put(self, self->delimiter);
        }
        char *text = room_for(self, MAX_NUMBER);
        self->size += format_number(text, values->dtype, batch + at % BATCH * size);
        put(self, (char)((at + 1) % columns ? self->delimiter : '\n'));
    }
}

void bale_csv_write(bale_builder *in, bale_file *file, bale_file *elements, bale_state source,
                    const bale_margins *margins, char delimiter) {
    static const bale_margins none;
    const bale_extents *shape = &source.version->shape;
    const int64_t columns = shape->ndim == 2 ? shape->length[1] : 1;
    writer self = {in, file, 0, delimiter, bale_build_memory(in, BUFFER, 1)};
    if (!self.buffer)
        return;
    put_header(&self, margins ? margins : &none, source.attributes, columns);
    put_rows(&self, elements, source.version, margins ? margins : &none, columns);
    flush(&self);
}
