/* Reading words and numbers that users typed. */
#ifndef BALE_BASE_TEXT_H
#define BALE_BASE_TEXT_H

#include "base/util.h"

#include <bale/dtype.h>
#include <bale/error.h>

/* 16, 8 or 2 if the text starts with 0x, 0o or 0b, and otherwise 10. */
int bale_integer_base(const char *text);

/* Reads the digits of `base` that the text starts with, and gives where they end. Their value is -1
 * beyond 127 bits. */
const char *bale_parse_digits(bale_int128 *value, const char *text, const char *end, int base);

/* Reads the decimal number that the text starts with, whatever the program's locale, and gives
 * where that ends; `text` if there is none. Digits alone are a UINT, an INT after a minus sign, or
 * HUGE beyond 64 bits. Any other number, "inf" and "nan" too, is the nearest FLOAT. `mark` is
 * the decimal point or comma. */
const char *bale_parse_number(bale_number *number, const char *text, const char *end, char mark);

/* The same with a decimal point, but always a double, so "-0" keeps its sign. */
const char *bale_parse_real(double *value, const char *text, const char *end);

/* Whether the text is one number, with only spaces around it. An integer is an INT if it fits, and
 * a FLOAT if it is huge. */
bool bale_parse_lone_number(bale_number *number, const char *text);

/* As strtod does, for a number of up to 1024 characters, and without its hexadecimal form. */
double bale_parse_double(const char *text, const char **end);

/* Finds `text` among `names`, in any letter case. The error lists them as choices of `what`. */
bale_status bale_parse_choice(int *choice, const char *text, const char *const *names, int count,
                              const char *what, bale_error *error);

#endif
