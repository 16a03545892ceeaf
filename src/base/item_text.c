/* Spelling one element of any dtype. */
#include "base/calendar.h"
#include "base/error.h"
#include "base/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
    char text[48];
    int digits = dtype->size == 8 ? 15 : dtype->size == 4 ? 6 : 1;
    for (;; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (digits == 17 || bale_round_as(dtype, strtod(text, NULL)) == value)
            break;
    }
    if (digits < 6) /* 1000.0, and not 1e+03 */
        snprintf(text, sizeof text, "%g", strtod(text, NULL));
    /* Whatever the locale puts between the digits becomes a point. */
    const size_t whole = strspn(text, "-0123456789"), mark = strcspn(text + whole, "0123456789e");
    put(self, "%.*s%s%s", (int)whole, text,
        mark          ? "."
        : text[whole] ? ""
                      : ".0",
        text + whole + mark);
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

static bool is_surrogate(uint32_t code) { return code >= 0xD800 && code < 0xE000; }

/* Nothing that could steer a terminal, or that is no character, goes out as it is. */
static void put_character(writer *self, uint32_t code, bool is_byte, char quote) {
    const bool control = code < ' ' || (code >= 0x7F && code < (is_byte ? 0x100 : 0xA0));
    if (code > 0x10FFFF) {
        put(self, self->json ? "\\ufffd" : "\\U%08x", code);
    } else if (control || is_surrogate(code)) {
        put(self, self->json || !control ? "\\u%04x" : "\\x%02x", code);
    } else if (code < 0x80) {
        put(self, "%s%c", code == '\\' || code == (uint32_t)quote ? "\\" : "", (int)code);
    } else {
        int rest = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        put(self, "%c", (int)((0xFF80U >> rest | code >> 6 * rest) & 0xFF));
        while (rest--)
            put(self, "%c", (int)(0x80 | (code >> 6 * rest & 0x3F)));
    }
}

static void put_string(writer *self, const bale_dtype *dtype, const uint8_t *item) {
    const size_t word = (size_t)dtype->word;
    const uint8_t *end = item + dtype->size;
    while (dtype->kind != 'V' && end > item && !bale_load_le(end - word, word))
        end -= word;
    const char quote = self->json ? '"' : '\'';
    put(self, "%s%c", word == 1 && !self->json ? "b" : "", quote);
    while (item < end) {
        uint32_t code = (uint32_t)bale_load_le(item, word);
        item += word;
        if (word == 2 && code >> 10 == 0xD800 >> 10 && item < end &&
            bale_load_le(item, 2) >> 10 == 0xDC00 >> 10) {
            code = 0x10000 + ((code & 0x3FF) << 10 | ((uint32_t)bale_load_le(item, 2) & 0x3FF));
            item += word;
        }
        put_character(self, code, word == 1, quote);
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
