#include "base/text.h"

#include "base/decimal.h"
#include "base/error.h"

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

/* Appends them to `*digits`, which wraps around. */
static const char *take_digits(uint64_t *digits, const char *at, const char *end) {
    for (; at < end && (unsigned)(*at - '0') < 10; at++)
        *digits = *digits * 10 + (unsigned)(*at - '0');
    return at;
}

static bool exceeds_64_bits(const char *first, const char *end, bool negative) {
    const char *limit = negative ? "9223372036854775808" : "18446744073709551615";
    const ptrdiff_t length = negative ? 19 : 20;
    while (end - first > length && *first == '0')
        first++;
    return end - first > length ||
           (end - first == length && memcmp(first, limit, (size_t)length) > 0);
}

const char *bale_parse_number(bale_number *number, const char *text, const char *end, char mark) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool negative = text < end && *text == '-';
    const char *first = text + (negative || (text < end && *text == '+'));
    uint64_t digits = 0;
    const char *whole = take_digits(&digits, first, end);
    const bool huge = whole - first > 18 && exceeds_64_bits(first, whole, negative);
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

bool bale_parse_lone_number(bale_number *number, const char *text) {
    text += strspn(text, spaces);
    const char *stop = bale_parse_number(number, text, text + strlen(text), '.');
    if (number->type == BALE_NUMBER_HUGE)
        number->type = BALE_NUMBER_FLOAT;
    if (number->type == BALE_NUMBER_UINT && number->u <= INT64_MAX)
        number->type = BALE_NUMBER_INT;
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
