#include "format/csv/numbers.h"

#include "base/number.h"
#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_DIGITS = 400 };

/* It rewrites a cell in the one form that `bale_parse_number` takes. */
typedef struct parser {
    const char *at, *end;
    char plain[MAX_DIGITS + 1];
    int size;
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
    for (; is_digit(self); count++)
        self->plain[self->size++] = *self->at++;
    return count;
}

/* Returns whether it is a minus. */
static bool take_sign(parser *self) {
    if (is_digit(self) || accept(self, "+") || !(accept(self, "-") || accept(self, "\u2212")))
        return false;
    self->plain[self->size++] = '-';
    return true;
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

/* Whether a number with `whole` digits before its mark is an integer that no double is. */
static bool is_rounded(const char *digits, int whole, double value) {
    char nearest[MAX_DIGITS + 1];
    if (whole < 16 || digits[whole + (int)strspn(digits + whole, ".0")])
        return false;
    const int length = snprintf(nearest, sizeof nearest, "%0*.0f", whole, fabs(value));
    return length != whole || memcmp(nearest, digits, (size_t)whole) != 0;
}

/* Fortran writes a D. False if it has no digits. */
static bool take_exponent(parser *self) {
    self->at++;
    self->plain[self->size++] = 'e';
    take_sign(self);
    return take_digits(self) > 0;
}

static bale_csv_sort rewritten(bale_number *number, bale_csv_cell cell, char decimal,
                               bool convert) {
    *number = bale_float(NAN);
    parser self;
    self.at = cell.text;
    self.end = cell.text + cell.size;
    self.size = 0;
    const bool negative = take_sign(&self);
    if (!is_digit(&self) && (self.at == self.end || *self.at != decimal))
        return word_of(number, &self, cell, negative);
    const int whole = take_grouped(&self, decimal);
    const bool has_mark = self.at < self.end && *self.at == decimal;
    if (has_mark)
        self.at++, self.plain[self.size++] = '.';
    const int fraction = has_mark ? take_digits(&self) : 0;
    if (whole < 0 || (!fraction && (!whole || (has_mark && decimal == ','))))
        return BALE_CSV_TEXT;
    const bool has_exponent =
        self.at < self.end && ((*self.at | 32) == 'e' || (*self.at | 32) == 'd');
    if ((has_exponent && !take_exponent(&self)) || self.at != self.end)
        return BALE_CSV_TEXT;
    if (!convert && (has_exponent || (has_mark && whole < 16)))
        return BALE_CSV_REAL;
    self.plain[self.size] = '\0';
    bale_parse_number(number, self.plain, self.plain + self.size, '.');
    if (bale_number_is_exact(*number))
        return BALE_CSV_WHOLE;
    number->type = BALE_NUMBER_FLOAT;
    return !convert && is_rounded(self.plain + negative, whole, number->f) ? BALE_CSV_ROUNDED
                                                                           : BALE_CSV_REAL;
}

bale_csv_sort bale_csv_number(bale_number *number, bale_csv_cell cell, char decimal, bool convert) {
    const char *const end = cell.text + cell.size;
    if (cell.size == 0 || cell.size > MAX_DIGITS) {
        *number = bale_float(NAN);
        return cell.size ? BALE_CSV_TEXT : BALE_CSV_EMPTY;
    }
    /* Most cells need no rewriting. */
    if (bale_parse_number(number, cell.text, end, decimal) == end && end[-1] != ',') {
        if (bale_number_is_exact(*number))
            return BALE_CSV_WHOLE;
        if (fabs(number->f) < 1e15)
            return BALE_CSV_REAL;
    }
    return rewritten(number, cell, decimal, convert);
}
