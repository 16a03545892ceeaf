/* Numbers and times as NumPy converts them to and from text, whatever the program's locale. */
#ifndef BALE_BASE_NUMBER_TEXT_H
#define BALE_BASE_NUMBER_TEXT_H

#include "base/dtype.h"

enum { BALE_MAX_NUMBER_TEXT = 80 };

/* Appends the fewest digits that give back a finite float of `dtype`. It has an exponent below 1e-4
 * and from `large` on; without one, a whole number ends in `suffix`. */
void bale_append_real(char text[BALE_MAX_NUMBER_TEXT], const bale_dtype *dtype, double value,
                      double large, const char *suffix);

void bale_number_to_text(char text[BALE_MAX_NUMBER_TEXT], const bale_dtype *dtype,
                         const void *item);

/* `text` has no spaces around it, and may be changed. */
bale_status bale_number_from_text(bale_value *item, const bale_dtype *dtype, char *text,
                                  bale_error *error);

#endif
