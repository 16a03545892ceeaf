#include "format/csv/numbers.h"

#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_DIGITS = 400 };

typedef struct parser {
    const char *at, *end;
    char plain[MAX_DIGITS + 16]; /* as strtod takes it */
    int size;
    uint64_t digits; /* all of them as one number, unless that `overflows` */
    bool overflows;
} parser;

static bool is_digit(const parser *self) {
    return self->at < self->end && *self->at >= '0' && *self->at <= '9';
}

static bool accept(parser *self, const char *text) {
    const size_t size = strlen(text);
    const bool found = (size_t)(self->end - self->at) >= size && memcmp(self->at, text, size) == 0;
    self->at += found ? size : 0;
    return found;
}

static int take_digits(parser *self) {
    int count = 0;
    for (; is_digit(self); count++) {
        self->overflows |=
            __builtin_mul_overflow(self->digits, 10U, &self->digits) ||
            __builtin_add_overflow(self->digits, (unsigned)(*self->at - '0'), &self->digits);
        self->plain[self->size++] = *self->at++;
    }
    return count;
}

static bool take_minus(parser *self) {
    if (is_digit(self))
        return false;
    return !accept(self, "+") && (accept(self, "-") || accept(self, "\u2212"));
}

/* Gives how many digits there are, or -1 if they are grouped wrongly. */
static int take_grouped(parser *self, char decimal) {
    static const char *const spaces[] = {" ", "'", "\u00a0", "\u202f", "\u2019", "\xa0"};
    const bool zero = is_digit(self) && *self->at == '0';
    const int first = take_digits(self);
    int count = first;
    while (self->at < self->end && *self->at != decimal) {
        bool grouped = accept(self, decimal == '.' ? "," : ".");
        for (int i = 0; !grouped && i < BALE_COUNT(spaces); i++)
            grouped = accept(self, spaces[i]);
        if (!grouped)
            break;
        if (zero || first < 1 || first > 3 || take_digits(self) != 3)
            return -1;
        count += 3;
    }
    return count;
}

static bale_csv_sort word_of(bale_number *number, const parser *self, bale_csv_cell cell,
                             bool negative) {
    static const char *const missing[] = {"nan", "na", "n/a", "#n/a", "<na>", "null", "none"};
    const size_t left = (size_t)(self->end - self->at);
    for (int i = 0; i < BALE_COUNT(missing); i++)
        if (left == strlen(missing[i]) && (i == 0 || self->at == cell.text) &&
            strncasecmp(self->at, missing[i], left) == 0)
            return BALE_CSV_MISSING;
    if ((left == 3 || left == 8) && strncasecmp(self->at, "infinity", left) == 0) {
        number->f = negative ? -INFINITY : INFINITY;
        return BALE_CSV_REAL;
    }
    const bool truth = cell.size == 4 && strncasecmp(cell.text, "true", 4) == 0;
    *number = bale_int(truth);
    return truth || (cell.size == 5 && strncasecmp(cell.text, "false", 5) == 0) ? BALE_CSV_WHOLE
                                                                                : BALE_CSV_TEXT;
}

/* Digits and a power of ten that a double both holds exactly make one rounding, like strtod's. */
static double value_of(parser *self, int power) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (!self->overflows && self->digits <= UINT64_C(1) << 53 && bale_abs(power) < BALE_COUNT(tens))
        return power < 0 ? (double)self->digits / tens[-power] : (double)self->digits * tens[power];
    char *end = self->plain + self->size;
    end = mempcpy(end, "e-", power < 0 ? 2 : 1);
    for (int unit = 100000; unit; unit /= 10)
        *end++ = (char)('0' + bale_abs(power) / unit % 10);
    *end = '\0';
    return bale_parse_double(self->plain, &(const char *){NULL});
}

/* Whether the digits, of which `whole` come before the mark, are an integer that no double is. */
static bool is_rounded(parser *self, int whole) {
    char nearest[MAX_DIGITS + 1];
    self->plain[self->size] = '\0';
    if (whole < 16 || self->plain[whole + (int)strspn(self->plain + whole, "0")])
        return false;
    const int length =
        snprintf(nearest, sizeof nearest, "%0*.0f", whole, value_of(self, whole - self->size));
    return length != whole || memcmp(nearest, self->plain, (size_t)whole) != 0;
}

/* Fortran writes a D. False if it has no digits. */
static bool take_exponent(int *power, parser *self) {
    self->at++;
    const bool negative = take_minus(self), valid = is_digit(self);
    int exponent = 0;
    while (is_digit(self))
        exponent = (int)bale_min(10 * exponent + *self->at++ - '0', 99999);
    *power += negative ? -exponent : exponent;
    return valid;
}

bale_csv_sort bale_csv_number(bale_number *number, bale_csv_cell cell, char decimal, bool convert) {
    *number = (bale_number){BALE_NUMBER_FLOAT, .f = NAN};
    if (cell.size == 0 || cell.size > MAX_DIGITS)
        return cell.size ? BALE_CSV_TEXT : BALE_CSV_EMPTY;
    parser self;
    self.at = cell.text;
    self.end = cell.text + cell.size;
    self.digits = 0;
    self.size = 0;
    self.overflows = false;
    const bool negative = take_minus(&self);
    if (!is_digit(&self) && (self.at == self.end || *self.at != decimal))
        return word_of(number, &self, cell, negative);
    const int whole = take_grouped(&self, decimal);
    const bool has_mark = self.at < self.end && *self.at == decimal;
    self.at += has_mark;
    int power = has_mark ? -take_digits(&self) : 0;
    if (whole < 0 || (!power && (!whole || (has_mark && decimal == ','))))
        return BALE_CSV_TEXT;
    const bool has_exponent =
        self.at < self.end && ((*self.at | 32) == 'e' || (*self.at | 32) == 'd');
    if ((has_exponent && !take_exponent(&power, &self)) || self.at != self.end)
        return BALE_CSV_TEXT;
    if (!has_mark && !has_exponent && !self.overflows &&
        (!negative || self.digits <= UINT64_C(1) << 63)) {
        *number = negative ? bale_int((int64_t)-self.digits) : bale_uint(self.digits);
        return BALE_CSV_WHOLE;
    }
    if (convert)
        number->f = negative ? -value_of(&self, power) : value_of(&self, power);
    return !convert && !has_exponent && is_rounded(&self, whole) ? BALE_CSV_ROUNDED : BALE_CSV_REAL;
}
