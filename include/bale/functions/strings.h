/* numpy.strings. arguments.h has the conventions. `make calls` writes this file from the table
 * of functions. */
#ifndef BALE_FUNCTIONS_STRINGS_H
#define BALE_FUNCTIONS_STRINGS_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The number of characters in each string. In Python, `strings.str_len(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_str_len(bale_array **result, bale_array *x,
                                                          bale_error *error);

/* Where `sub` first is in each string, or -1. In Python, `strings.find(a, sub, start=0,
 * end=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_find(bale_array **result, bale_array *a,
                                                       const char *sub, bale_error *error);
typedef struct bale_strings_find_options {
    int64_t start;             /* 0 */
    bale_optional_integer end; /* None */
    uint64_t reserved[21];     /* zero */
} bale_strings_find_options;
BALE_API BALE_MUST_CHECK bale_status
bale_strings_find_with(bale_array **result, bale_array *a, const char *sub,
                       const bale_strings_find_options *options, bale_error *error);

/* Where `sub` last is in each string, or -1. In Python, `strings.rfind(a, sub, start=0,
 * end=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_rfind(bale_array **result, bale_array *a,
                                                        const char *sub, bale_error *error);
typedef bale_strings_find_options bale_strings_rfind_options;
BALE_API BALE_MUST_CHECK bale_status
bale_strings_rfind_with(bale_array **result, bale_array *a, const char *sub,
                        const bale_strings_rfind_options *options, bale_error *error);

/* How often `sub` is in each string, without overlaps. In Python, `strings.count(a, sub,
 * start=0, end=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_count(bale_array **result, bale_array *a,
                                                        const char *sub, bale_error *error);
typedef bale_strings_find_options bale_strings_count_options;
BALE_API BALE_MUST_CHECK bale_status
bale_strings_count_with(bale_array **result, bale_array *a, const char *sub,
                        const bale_strings_count_options *options, bale_error *error);

/* Whether each string starts with `prefix`. In Python, `strings.startswith(a, prefix, start=0,
 * end=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_startswith(bale_array **result, bale_array *a,
                                                             const char *prefix, bale_error *error);
typedef bale_strings_find_options bale_strings_startswith_options;
BALE_API BALE_MUST_CHECK bale_status
bale_strings_startswith_with(bale_array **result, bale_array *a, const char *prefix,
                             const bale_strings_startswith_options *options, bale_error *error);

/* Whether each string ends with `suffix`. In Python, `strings.endswith(a, suffix, start=0,
 * end=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_endswith(bale_array **result, bale_array *a,
                                                           const char *suffix, bale_error *error);
typedef bale_strings_find_options bale_strings_endswith_options;
BALE_API BALE_MUST_CHECK bale_status
bale_strings_endswith_with(bale_array **result, bale_array *a, const char *suffix,
                           const bale_strings_endswith_options *options, bale_error *error);

/* Text as bytes in 'utf-8', 'ascii' or 'latin-1'. It measures the strings now. In Python,
 * `strings.encode(a, encoding=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_encode(bale_array **result, bale_array *a,
                                                         bale_error *error);
typedef struct bale_strings_encode_options {
    const char *encoding;  /* None */
    uint64_t reserved[23]; /* zero */
} bale_strings_encode_options;
BALE_API BALE_MUST_CHECK bale_status
bale_strings_encode_with(bale_array **result, bale_array *a,
                         const bale_strings_encode_options *options, bale_error *error);

/* Bytes in 'utf-8', 'ascii' or 'latin-1' as text. In Python, `strings.decode(a, encoding=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_strings_decode(bale_array **result, bale_array *a,
                                                         bale_error *error);
typedef bale_strings_encode_options bale_strings_decode_options;
BALE_API BALE_MUST_CHECK bale_status
bale_strings_decode_with(bale_array **result, bale_array *a,
                         const bale_strings_decode_options *options, bale_error *error);

BALE_END_DECLS

#endif
