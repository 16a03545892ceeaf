#include "base/text.h"

#include "base/decimal.h"
#include "base/error.h"

#include <bale/text.h>
#include <string.h>
#include <strings.h>

static const char spaces[] = " \t\n\v\f\r";

static const char *parse_real(double *value, const char *text, const char *end, char mark) {
    const char *start = text + (end - text > 1 && text[0] == '+' && text[1] != '-');
    *value = 0;
    const char *stop = bale_read_decimal(value, start, end, mark);
    return stop > start ? stop : text;
}

const char *bale_parse_real(double *value, const char *text, const char *end) {
    return parse_real(value, text, end, '.');
}

int bale_integer_base(const char *text) {
    const int mark = text[0] == '0' ? text[1] | 0x20 : 0;
    return mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
}

static int digit_value(char c) {
    return c >= '0' && c <= '9'                     ? c - '0'
           : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10
                                                    : 16;
}

const char *bale_parse_digits(bale_int128 *value, const char *text, const char *end, int base) {
    for (*value = 0; text < end && digit_value(*text) < base; text++)
        if (*value < 0 || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit_value(*text), value))
            *value = -1;
    return text;
}

/* Appends them to `*digits`, which wraps around. */
static const char *take_digits(uint64_t *digits, const char *at, const char *end) {
    for (; at < end && (unsigned)(*at - '0') < 10; at++)
        *digits = *digits * 10 + (unsigned)(*at - '0');
    return at;
}

static bool exceeds_64_bits(const char *first, const char *end, bool negative) {
    bale_int128 size;
    bale_parse_digits(&size, first, end, 10);
    return size < 0 || size > (negative ? -(bale_int128)INT64_MIN : UINT64_MAX);
}

const char *bale_parse_number(bale_number *number, const char *text, const char *end, char mark) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool negative = text < end && *text == '-';
    const char *first = text + (negative || (text < end && *text == '+'));
    uint64_t digits = 0;
    const char *whole = take_digits(&digits, first, end);
    const bool huge = whole - first > 19 ? exceeds_64_bits(first, whole, negative)
                                         : negative && digits > (uint64_t)INT64_MIN;
    /* Most cells of tables: a double holds 15 digits, so one division rounds as it should. */
    if (whole > first && end - first <= 16 && whole < end && *whole == mark &&
        take_digits(&digits, whole + 1, end) == end) {
        const double size = (double)(int64_t)digits / tens[end - whole - 1];
        *number = bale_float(negative ? -size : size);
        return end;
    }
    if (huge || whole == first || (whole < end && (*whole == mark || (*whole | 0x20) == 'e'))) {
        *number = bale_float(0);
        const char *stop = parse_real(&number->f, text, end, mark);
        if (stop != whole || whole == first)
            return stop;
    }
    if (huge)
        number->type = BALE_NUMBER_HUGE;
    else
        *number = negative ? bale_int((int64_t)-digits) : bale_uint(digits);
    return whole;
}

const char *bale_read_number(bale_number *number, const char *text, bool prefixes) {
    if (!number || !text)
        return text;
    const char *start = text + strspn(text, spaces), *end = start + strlen(start);
    const int base = prefixes ? bale_integer_base(start) : 10;
    bale_int128 value = -1;
    const char *stop = base == 10 ? start : bale_parse_digits(&value, start + 2, end, base);
    if (value >= 0 && value <= UINT64_MAX && stop > start + 2)
        *number = bale_uint((uint64_t)value);
    else
        stop = bale_parse_number(number, start, end, '.');
    if (stop > start && number->type == BALE_NUMBER_UINT && number->u <= INT64_MAX)
        number->type = BALE_NUMBER_INT;
    return stop > start ? stop : text;
}

bool bale_parse_lone_number(bale_number *number, const char *text) {
    const char *stop = bale_read_number(number, text, false);
    if (number->type == BALE_NUMBER_HUGE)
        number->type = BALE_NUMBER_FLOAT;
    return stop > text && !stop[strspn(stop, spaces)];
}

double bale_parse_double(const char *text, const char **end) {
    const char *start = text + strspn(text, spaces);
    double value;
    const char *stop = bale_parse_real(&value, start, start + strnlen(start, 1024));
    *end = stop > start ? stop : text;
    return value;
}

bale_status bale_parse_choice(int *choice, const char *text, const char *const *names, int count,
                              const char *what, bale_error *error) {
    for (*choice = 0; *choice < count; ++*choice)
        if (strcasecmp(text, names[*choice]) == 0)
            return BALE_OK;
    char list[400] = "";
    for (int i = 0; i < count; i++)
        bale_text_append(list, sizeof list, "%s%s", i ? ", " : "", names[i]);
    return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown %s '%.100s'; choose from %s", what, text,
                     list);
}
