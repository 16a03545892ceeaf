/* Element types and single numbers. */
#ifndef BALE_DTYPE_H
#define BALE_DTYPE_H

#include "error.h"

BALE_BEGIN_DECLS

/* An immutable descriptor that is never released. Equal types are equal pointers.
 * Byte order belongs to storage, not to the type. */
typedef struct bale_dtype bale_dtype;

/* The type of NumPy's kind ('b', 'i', 'u' or 'f') and item size, or null if there is none. */
BALE_API const bale_dtype *bale_dtype_find(char kind, size_t size);

#define BALE_BOOL bale_dtype_find('b', 1)
#define BALE_INT8 bale_dtype_find('i', 1)
#define BALE_INT16 bale_dtype_find('i', 2)
#define BALE_INT32 bale_dtype_find('i', 4)
#define BALE_INT64 bale_dtype_find('i', 8)
#define BALE_UINT8 bale_dtype_find('u', 1)
#define BALE_UINT16 bale_dtype_find('u', 2)
#define BALE_UINT32 bale_dtype_find('u', 4)
#define BALE_UINT64 bale_dtype_find('u', 8)
#define BALE_FLOAT32 bale_dtype_find('f', 4)
#define BALE_FLOAT64 bale_dtype_find('f', 8)

/* Reads NumPy's spellings: "float32", "f4", "<f4", "int". A byte order is accepted and dropped. */
BALE_API BALE_MUST_CHECK bale_status bale_parse_dtype(const bale_dtype **dtype, const char *text,
                                                      bale_error *error);

BALE_API const char *bale_dtype_name(const bale_dtype *dtype);
BALE_API char bale_dtype_kind(const bale_dtype *dtype);
BALE_API size_t bale_dtype_size(const bale_dtype *dtype);

/* NumPy's promote_types. */
BALE_API const bale_dtype *bale_promote(const bale_dtype *a, const bale_dtype *b);

typedef enum bale_number_type {
    BALE_NUMBER_INT = 0,
    BALE_NUMBER_UINT,
    BALE_NUMBER_FLOAT,
    BALE_NUMBER_BOOL, /* `i` is 0 or 1 */
    BALE_NUMBER_HUGE  /* an integer beyond 64 bits; `f` is the nearest double */
} bale_number_type;

/* A number without a dtype, like one of Python's. */
typedef struct bale_number {
    bale_number_type type;
    union {
        int64_t i;
        uint64_t u;
        double f;
    };
} bale_number;

BALE_API bale_number bale_int(int64_t value);
BALE_API bale_number bale_uint(uint64_t value);
BALE_API bale_number bale_float(double value);
BALE_API bale_number bale_bool(bool value);

/* The element of type `dtype` at `item`, which need not be aligned. */
BALE_API bale_number bale_number_load(const bale_dtype *dtype, const void *item);

/* The nearest double. */
BALE_API double bale_number_value(bale_number number);

BALE_END_DECLS

#endif
