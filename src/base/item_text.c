/* Spelling one element of any dtype. */
#include "base/calendar.h"
#include "base/error.h"
#include "base/number_text.h"
#include "base/unicode.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct writer {
    char *text;
    size_t capacity, length;
    bool json;
} writer;

BALE_PRINTF(2, 3) static void put(writer *self, const char *format, ...) {
    const bool fits = self->length < self->capacity;
    va_list arguments;
    va_start(arguments, format);
    self->length += (size_t)vsnprintf(fits ? self->text + self->length : NULL,
                                      fits ? self->capacity - self->length : 0, format, arguments);
    va_end(arguments);
}

static void put_real(writer *self, const bale_dtype *dtype, double value) {
    if (!isfinite(value)) {
        static const char *const names[] = {"nan",     "inf",          "-inf",
                                            "\"NaN\"", "\"Infinity\"", "\"-Infinity\""};
        put(self, "%s", names[3 * self->json + (isnan(value) ? 0 : 1 + (value < 0))]);
        return;
    }
    char text[BALE_MAX_NUMBER_TEXT] = "";
    bale_append_real(text, dtype, value, 1e16, ".0");
    put(self, "%s", text);
}

static void put_number(writer *self, const bale_dtype *dtype, bale_number number) {
    if (number.type == BALE_NUMBER_BOOL) {
        put(self, "%s",
            (const char *[]){"False", "True", "false", "true"}[2L * self->json + number.i]);
    } else if (number.type == BALE_NUMBER_INT) {
        put(self, "%lld", (long long)number.i);
    } else if (number.type == BALE_NUMBER_UINT) {
        put(self, "%llu", (unsigned long long)number.u);
    } else if (number.type == BALE_NUMBER_FLOAT) {
        put_real(self, dtype, number.f);
    } else {
        put(self, "%s", self->json ? "[" : "");
        put_real(self, bale_part_dtype(dtype), number.f);
        put(self, "%s",
            self->json                                              ? ", "
            : signbit(number.imaginary) && !isnan(number.imaginary) ? ""
                                                                    : "+");
        put_real(self, bale_part_dtype(dtype), number.imaginary);
        put(self, "%s", self->json ? "]" : "j");
    }
}

static void put_time(writer *self, const bale_dtype *dtype, int64_t count) {
    char date[BALE_MAX_DATE_TEXT];
    const char *quote = self->json ? "\"" : "";
    if (dtype->kind == 'm' && count != BALE_NAT) {
        put(self, "%lld", (long long)count);
    } else {
        bale_format_date(date, dtype, count);
        put(self, "%s%s%s", quote, date, quote);
    }
}

/* Nothing that could steer a terminal, or that is no character, goes out as it is. */
static void put_character(writer *self, uint32_t code, bool is_byte, char quote) {
    const bool control = code < ' ' || (code >= 0x7F && code < (is_byte ? 0x100 : 0xA0));
    uint32_t bytes;
    if (code > 0x10FFFF) {
        put(self, self->json ? "\\ufffd" : "\\U%08x", code);
    } else if (control || !bale_is_character(code)) {
        put(self, self->json || !control ? "\\u%04x" : "\\x%02x", code);
    } else {
        const int size = (int)bale_spell_character(&bytes, code, BALE_UTF8);
        put(self, "%s%.*s", code == '\\' || code == (uint32_t)quote ? "\\" : "", size,
            (const char *)&bytes);
    }
}

static void put_string(writer *self, const bale_dtype *dtype, const uint8_t *item) {
    const bale_charset charset = bale_charset_of(dtype, BALE_LATIN1);
    const size_t size = dtype->kind == 'V' ? (size_t)dtype->size : bale_string_in(item, dtype).size;
    const char quote = self->json ? '"' : '\'';
    put(self, "%s%c", charset == BALE_LATIN1 && !self->json ? "b" : "", quote);
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t taken = bale_take_character(&code, item + at, size - at, charset);
        put_character(self, taken || dtype->word > 1 ? code : 0xFFFD, charset == BALE_LATIN1,
                      quote);
        at += taken ? taken : (size_t)dtype->word;
    }
    put(self, "%c", quote);
}

static void put_item(writer *self, const bale_dtype *dtype, const uint8_t *item);

/* The part of a field from `axis` on. Returns its end. */
static const uint8_t *put_field(writer *self, const bale_field *field, int axis,
                                const uint8_t *item) {
    if (axis >= bale_min(field->ndim, BALE_MAX_FIELD_DIMS)) {
        put_item(self, field->dtype, item);
        return item + field->dtype->size;
    }
    for (int64_t i = 0; i < field->shape[axis]; i++) {
        put(self, "%s", i ? ", " : "[");
        item = put_field(self, field, axis + 1, item);
    }
    put(self, "]");
    return item;
}

static void put_record(writer *self, const bale_dtype *dtype, const uint8_t *item) {
    put(self, "%c", self->json ? '[' : '(');
    for (int i = 0, shown = 0; i < dtype->field_count; i++) {
        if (!*dtype->fields[i].name)
            continue;
        put(self, "%s", shown++ ? ", " : "");
        put_field(self, &dtype->fields[i], 0, item + dtype->fields[i].offset);
    }
    put(self, "%c", self->json ? ']' : ')');
}

static void put_item(writer *self, const bale_dtype *dtype, const uint8_t *item) {
    if (dtype->fields)
        put_record(self, dtype, item);
    else if (bale_is_opaque(dtype))
        put_string(self, dtype, item);
    else if (bale_is_time(dtype))
        put_time(self, dtype, bale_number_load(dtype, item).i);
    else
        put_number(self, dtype, bale_number_load(dtype, item));
}

size_t bale_format_item(char *text, size_t capacity, const bale_dtype *dtype, const void *item,
                        bool json) {
    writer self = {text, capacity, 0, json};
    put_item(&self, dtype, item);
    return self.length;
}
