/* Element types and single numbers. */
#ifndef BALE_DTYPE_H
#define BALE_DTYPE_H

#include "error.h"

BALE_BEGIN_DECLS

/* An immutable descriptor that is never released. Equal types are equal pointers, so a type with
 * parameters is made once in a process, with malloc, and belongs to no context.
 * Byte order belongs to storage, not to the type. */
typedef struct bale_dtype bale_dtype;

/* The most bytes in one element. */
#define BALE_MAX_ITEM_SIZE 65536

/* The number of NumPy's kind ('b', 'i', 'u', 'f' or 'c') and item size, or null if there is none.
 */
BALE_API const bale_dtype *bale_dtype_find(char kind, size_t size);
BALE_API const bale_dtype *bale_dtype_bfloat16(void);

#define BALE_BOOL bale_dtype_find('b', 1)
#define BALE_INT8 bale_dtype_find('i', 1)
#define BALE_INT16 bale_dtype_find('i', 2)
#define BALE_INT32 bale_dtype_find('i', 4)
#define BALE_INT64 bale_dtype_find('i', 8)
#define BALE_UINT8 bale_dtype_find('u', 1)
#define BALE_UINT16 bale_dtype_find('u', 2)
#define BALE_UINT32 bale_dtype_find('u', 4)
#define BALE_UINT64 bale_dtype_find('u', 8)
#define BALE_FLOAT16 bale_dtype_find('f', 2)
#define BALE_BFLOAT16 bale_dtype_bfloat16()
#define BALE_FLOAT32 bale_dtype_find('f', 4)
#define BALE_FLOAT64 bale_dtype_find('f', 8)
#define BALE_COMPLEX64 bale_dtype_find('c', 8)
#define BALE_COMPLEX128 bale_dtype_find('c', 16)

/* The datetime64 or timedelta64 that is not a time. */
#define BALE_NAT INT64_MIN

/* Reads NumPy's spellings: "float32", "<f4", "int", "datetime64[10ms]", "m8[s]", "S8", "U20", "V3"
 * and "[('x', 'f4'), ('v', 'i2', (3,))]"; and "bfloat16", 8-bit floats such as "float8_e4m3fn",
 * "utf16[20]" and "string". A byte order is accepted and dropped. */
BALE_API BALE_MUST_CHECK bale_status bale_parse_dtype(const bale_dtype **dtype, const char *text,
                                                      bale_error *error);

/* Its name, such as "float32", and the bytes of one element. */
BALE_API const char *bale_dtype_name(const bale_dtype *dtype);
BALE_API size_t bale_dtype_size(const bale_dtype *dtype);

/* As in a .npy file, such as "<f4". UTF-16, which NumPy lacks, is a record of its code units. */
BALE_API const char *bale_dtype_spelling(const bale_dtype *dtype);

/* NumPy's letter: one of "biufcMmSU", or 'V' for records and raw bytes. Every float has 'f', UTF-16
 * has 'W', and "string" has 'T'. */
BALE_API char bale_dtype_kind(const bale_dtype *dtype);

enum {
    BALE_IS_BOOL = 1 << 0,
    BALE_IS_INTEGER = 1 << 1,
    BALE_IS_FLOAT = 1 << 2,
    BALE_IS_COMPLEX = 1 << 3,
    BALE_IS_NUMERIC = 1 << 4, /* an integer, a float or a complex number */
    BALE_IS_SIGNED = 1 << 5,  /* a number or a span of time that can be negative */
    BALE_IS_TIME = 1 << 6,
    BALE_IS_TEXT = 1 << 7,
    BALE_IS_BYTES = 1 << 8,
    BALE_IS_RECORD = 1 << 9
};

/* The bits BALE_IS_* that hold for it. */
BALE_API unsigned bale_dtype_properties(const bale_dtype *dtype);

/* The name of one property, such as "integer". Null beyond the last. */
BALE_API const char *bale_property_name(unsigned property);

/* The unit of a time, such as "ms", and how many of it a step is. Null for any other type. */
BALE_API const char *bale_dtype_time_unit(int64_t *multiple, const bale_dtype *dtype);

#define BALE_MAX_FIELD_DIMS 4

typedef struct bale_field {
    const char *name; /* empty for padding */
    const bale_dtype *dtype;
    int ndim; /* not 0 if the field is a small array */
    int64_t shape[BALE_MAX_FIELD_DIMS];
    size_t offset;
    uint64_t reserved[2]; /* zero */
} bale_field;

/* The fields of a record, which follow each other without gaps. Null for any other type. */
BALE_API const bale_field *bale_dtype_fields(int *count, const bale_dtype *dtype);

/* The record of these fields, one after another. Their offsets are ignored. */
BALE_API BALE_MUST_CHECK bale_status bale_dtype_record(const bale_dtype **dtype,
                                                       const bale_field *fields, int count,
                                                       bale_error *error);

/* NumPy's promote_types. Null if the two have no common type. */
BALE_API const bale_dtype *bale_promote(const bale_dtype *a, const bale_dtype *b);

/* Spells the element at `item` as Python does, or as JSON, with the fewest digits that give it
 * back. Like snprintf, it cuts what does not fit and returns the length of the whole. */
BALE_API size_t bale_format_item(char *text, size_t capacity, const bale_dtype *dtype,
                                 const void *item, bool json);

typedef enum bale_number_type {
    BALE_NUMBER_INT = 0,
    BALE_NUMBER_UINT,
    BALE_NUMBER_FLOAT,
    BALE_NUMBER_BOOL,   /* `i` is 0 or 1 */
    BALE_NUMBER_HUGE,   /* an integer beyond 64 bits; `f` is the nearest double */
    BALE_NUMBER_COMPLEX /* `f` is the real part */
} bale_number_type;

/* A number without a dtype, like one of Python's. */
typedef struct bale_number {
    bale_number_type type;
    union {
        int64_t i;
        uint64_t u;
        double f;
    };
    double imaginary;
} bale_number;

/* A C value as a `bale_number`. */
BALE_API bale_number bale_int(int64_t value);
BALE_API bale_number bale_uint(uint64_t value);
BALE_API bale_number bale_float(double value);
BALE_API bale_number bale_bool(bool value);
BALE_API bale_number bale_complex(double real, double imaginary);

/* The element of type `dtype` at `item`, which need not be aligned. A time gives its count of
 * steps. Text and records are no numbers, and give NaN. */
BALE_API bale_number bale_number_load(const bale_dtype *dtype, const void *item);

/* The nearest double to its real part. */
BALE_API double bale_number_value(bale_number number);

BALE_END_DECLS

#endif
