/* Reading words and numbers that users typed. */
#ifndef BALE_BASE_TEXT_H
#define BALE_BASE_TEXT_H

#include <bale/error.h>

/* strtod with a decimal point, whatever the program's locale. */
double bale_parse_double(const char *text, const char **end);

/* Finds `text` among `names`, in any letter case. The error lists them as choices of `what`. */
bale_status bale_parse_choice(int *choice, const char *text, const char *const *names, int count,
                              const char *what, bale_error *error);

#endif
