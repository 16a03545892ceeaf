#include "base/number_text.h"

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#define APPEND(text, ...) bale_text_append(text, BALE_MAX_NUMBER_TEXT, __VA_ARGS__)

static bool reads_back(bale_decimal decimal, const bale_dtype *dtype, double size) {
    char text[32];
    double value;
    bale_parse_real(&value, text,
                    text + snprintf(text, sizeof text, "%llue%d",
                                    (unsigned long long)decimal.digits, decimal.exponent));
    return bale_round_as(dtype, value) == size;
}

/* No library knows floats of up to 16 bits, but five digits tell them apart. Of the two decimals of
 * each length around the value, the nearer is tried first. */
static bale_decimal shortest_half(const bale_dtype *dtype, double size) {
    for (int exponent = (int)floor(log10(size));; exponent--) {
        const double scaled = exponent < 0 ? size * pow(10, -exponent) : size / pow(10, exponent),
                     nearer = rint(scaled),
                     both[] = {nearer, nearer < scaled ? nearer + 1 : nearer - 1};
        for (int i = 0; i < 2; i++)
            if (reads_back((bale_decimal){(uint64_t)both[i], exponent}, dtype, size))
                return (bale_decimal){(uint64_t)both[i], exponent};
    }
}

/* Gives them without zeros at their end, and the power of ten of the first. */
static int shortest_digits(char digits[24], const bale_dtype *dtype, double size) {
    const bale_decimal decimal = size == 0          ? (bale_decimal){0}
                                 : dtype->size == 8 ? bale_shortest_double(size)
                                 : dtype->size == 4 ? bale_shortest_float((float)size)
                                                    : shortest_half(dtype, size);
    const int count = snprintf(digits, 24, "%llu", (unsigned long long)decimal.digits);
    for (int last = count - 1; last > 0 && digits[last] == '0'; last--)
        digits[last] = '\0';
    return decimal.exponent + count - 1;
}

void bale_append_real(char text[BALE_MAX_NUMBER_TEXT], const bale_dtype *dtype, double value,
                      double large, const char *suffix) {
    static const char zeros[] = "0000000000000000";
    char digits[24];
    const double size = fabs(value);
    const int power = shortest_digits(digits, dtype, size), count = (int)strlen(digits);
    const char *sign = signbit(value) ? "-" : "";
    if (size != 0 && (size < 1e-4 || size >= large))
        APPEND(text, "%s%c%s%se%+03d", sign, *digits, count > 1 ? "." : "", digits + 1, power);
    else if (power < 0)
        APPEND(text, "%s0.%.*s%s", sign, -power - 1, zeros, digits);
    else if (count > power + 1)
        APPEND(text, "%s%.*s.%s", sign, power + 1, digits, digits + power + 1);
    else
        APPEND(text, "%s%s%.*s%s", sign, digits, power + 1 - count, zeros, suffix);
}

static void append_any_real(char *text, const bale_dtype *dtype, double value, const char *suffix) {
    if (isfinite(value))
        bale_append_real(text, dtype, value,
                         dtype->size == 8        ? 1e16
                         : dtype == BALE_FLOAT16 ? 1e3
                                                 : 1e6,
                         suffix);
    else
        APPEND(text, "%s", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
}

static void append_complex(char *text, const bale_dtype *part, bale_number number) {
    const bool both = number.u != 0;
    if (both) {
        APPEND(text, "(");
        append_any_real(text, part, number.f, "");
        APPEND(text, "%s", signbit(number.imaginary) && !isnan(number.imaginary) ? "" : "+");
    }
    append_any_real(text, part, number.imaginary, "");
    APPEND(text, "j%s", both ? ")" : "");
}

void bale_number_to_text(char text[BALE_MAX_NUMBER_TEXT], const bale_dtype *dtype,
                         const void *item) {
    static const char *const units[] = {"generic time units",
                                        "years",
                                        "months",
                                        "weeks",
                                        "days",
                                        "hours",
                                        "minutes",
                                        "seconds",
                                        "milliseconds",
                                        "microseconds",
                                        "nanoseconds",
                                        "picoseconds",
                                        "femtoseconds",
                                        "attoseconds"};
    _Static_assert((int)BALE_MAX_DATE_TEXT <= (int)BALE_MAX_NUMBER_TEXT, "a date fits");
    const bale_number number = bale_number_load(dtype, item);
    int64_t count;
    text[0] = '\0';
    if (dtype->kind == 'M' || (dtype->kind == 'm' && number.i == BALE_NAT))
        bale_format_date(text, dtype, number.i);
    else if (dtype->kind == 'm' && __builtin_mul_overflow(number.i, dtype->multiple, &count))
        APPEND(text, "%lld * %d %s", (long long)number.i, dtype->multiple, units[dtype->unit]);
    else if (dtype->kind == 'm')
        APPEND(text, "%lld %s", (long long)count, units[dtype->unit]);
    else if (dtype->kind == 'b')
        APPEND(text, "%s", number.i ? "True" : "False");
    else if (dtype->kind == 'i')
        APPEND(text, "%lld", (long long)number.i);
    else if (dtype->kind == 'u')
        APPEND(text, "%llu", (unsigned long long)number.u);
    else if (dtype->kind == 'f')
        append_any_real(text, dtype, number.f, ".0");
    else
        append_complex(text, bale_part_dtype(dtype), number);
}

static void drop_underscores(char *text) {
    char *to = text;
    for (const char *at = text; *at; at++)
        if (*at != '_' || at == text || !isdigit((uint8_t)at[-1]) || !isdigit((uint8_t)at[1]))
            *to++ = *at;
    *to = '\0';
}

/* These return whether they took all of the text. */
static bool parse_integer(bale_number *number, const char *text) {
    const char *end = text + strlen(text);
    return *text && bale_parse_number(number, text, end, '.') == end &&
           number->type != BALE_NUMBER_FLOAT;
}

static bool parse_real(bale_number *number, const char *text) {
    const char *end = text + strlen(text);
    *number = bale_float(0);
    return *text && bale_parse_real(&number->f, text, end) == end && end[-1] != ')'; /* nan(1) */
}

/* A lone sign before the j counts as 1. */
static bool parse_complex(bale_number *number, const char *text) {
    const bool bracket = *text == '(';
    const char *at = text + bracket, *end;
    *number = bale_complex(bale_parse_double(at, &end), 0);
    if (end > at && (*end == '+' || *end == '-'))
        at = end;
    else if (end > at && tolower(*end) != 'j')
        return strcmp(end, bracket ? ")" : "") == 0;
    else
        number->f = 0;
    number->imaginary = bale_parse_double(at, &end);
    if (end == at) {
        number->imaginary = *at == '-' ? -1 : 1;
        end += *at == '+' || *at == '-';
    }
    return strcasecmp(end, bracket ? "j)" : "j") == 0;
}

static bale_status parse_date(bale_value *item, const bale_dtype *dtype, const char *text,
                              bale_error *error) {
    int64_t count, result;
    const bale_dtype *own;
    BALE_TRY(bale_parse_date(&count, &own, text, error));
    if (!bale_convert_times(&result, dtype, &count, 0, own, 1))
        return BALE_FAIL(error, BALE_ERROR_OVERFLOW, "'%.100s' is out of range for %s", text,
                         dtype->name);
    return bale_number_store(item, bale_int(result), dtype, error);
}

bale_status bale_number_from_text(bale_value *item, const bale_dtype *dtype, char *text,
                                  bale_error *error) {
    if (bale_is_time(dtype) && (!*text || strcasecmp(text, "NaT") == 0))
        return bale_number_store(item, bale_int(BALE_NAT), dtype, error);
    if (dtype->kind == 'M')
        return parse_date(item, dtype, text, error);
    bale_number number;
    drop_underscores(text);
    if (!(dtype->kind == 'c'   ? parse_complex
          : dtype->kind == 'f' ? parse_real
                               : parse_integer)(&number, text))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "'%.100s' is no %s", text, dtype->name);
    return bale_number_store(item, number, dtype, error);
}
