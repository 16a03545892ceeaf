/* Text of any length to and from UTF-8, laid out as in Arrow: string `i` of an array, in C order,
 * is the bytes from `offsets[i]` to just before `offsets[i + 1]`. */
#ifndef BALE_TEXT_H
#define BALE_TEXT_H

#include "file.h"

BALE_BEGIN_DECLS

/* Compresses the strings into an array of the dtype "string". There is one more offset than there
 * are elements. Invalid UTF-8 is an error that gives its position. */
BALE_API BALE_MUST_CHECK bale_status bale_from_strings(bale_array **array, bale_context *context,
                                                       const char *text, const int64_t *offsets,
                                                       int ndim, const int64_t *shape,
                                                       const bale_storage *storage,
                                                       bale_error *error);

/* Reads an array of any text dtype. `offsets` has room for `capacity` of them. Release `text`. */
BALE_API BALE_MUST_CHECK bale_status bale_read_strings(bale_bytes *text, int64_t *offsets,
                                                       size_t capacity, bale_array *array,
                                                       bale_error *error);

/* Reads the number that `text` starts with, after any spaces and whatever the program's locale, and
 * gives where it ends; `text` if there is none. An integer is an INT if it fits, or else a UINT or
 * HUGE. With `prefixes`, one of up to 64 bits may start with 0x, 0o or 0b. */
BALE_API const char *bale_read_number(bale_number *number, const char *text, bool prefixes);

BALE_END_DECLS

#endif
