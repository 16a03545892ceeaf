/* The dtype descriptor. */
#ifndef BALE_BASE_DTYPE_H
#define BALE_BASE_DTYPE_H

#include <bale/dtype.h>

#include <string.h>

/* What kernels are compiled for. */
typedef enum bale_type {
    BALE_TYPE_boolean,
    BALE_TYPE_int8,
    BALE_TYPE_uint8,
    BALE_TYPE_int16,
    BALE_TYPE_uint16,
    BALE_TYPE_int32,
    BALE_TYPE_uint32,
    BALE_TYPE_int64,
    BALE_TYPE_uint64,
    BALE_TYPE_float32,
    BALE_TYPE_float64,
    BALE_TYPE_float16,
    BALE_TYPE_bfloat16,
    BALE_TYPE_float8_e4m3fn,
    BALE_TYPE_float8_e5m2,
    BALE_TYPE_float8_e4m3fnuz,
    BALE_TYPE_float8_e5m2fnuz,
    BALE_TYPE_float8_e8m0fnu,
    BALE_TYPE_complex64,
    BALE_TYPE_complex128,
    BALE_TYPE_time,   /* both kinds, in any unit */
    BALE_TYPE_opaque, /* text and records, which have only the loops of kernel/items.h */
    BALE_TYPE_COUNT
} bale_type;

/* The size of the largest number. Text and records can be larger. */
#define BALE_MAX_ITEM 16

typedef enum bale_time_unit {
    BALE_UNIT_GENERIC, /* it takes the unit of what it meets */
    BALE_UNIT_YEAR,
    BALE_UNIT_MONTH,
    BALE_UNIT_WEEK,
    BALE_UNIT_DAY,
    BALE_UNIT_HOUR,
    BALE_UNIT_MINUTE,
    BALE_UNIT_SECOND, /* then each thousandth of the last, down to attoseconds */
    BALE_UNIT_COUNT = BALE_UNIT_SECOND + 7
} bale_time_unit;

extern const char *const bale_unit_names[BALE_UNIT_COUNT];

struct bale_dtype {
    const char *name, *spelling;
    bale_type type; /* selects the kernels */
    char kind;
    int size;
    int word; /* the size of the numbers or code units that it is made of; 1 for a record */
    bale_time_unit unit;
    int32_t multiple;
    int field_count;
    const bale_field *fields;
};

/* One element of at most BALE_MAX_ITEM bytes. */
typedef struct bale_value {
    _Alignas(8) uint8_t bytes[BALE_MAX_ITEM];
} bale_value;

/* The zero of every dtype. */
const void *bale_zero_item(void);

static inline bool bale_is_zero_item(const void *item, const bale_dtype *dtype) {
    return memcmp(item, bale_zero_item(), (size_t)dtype->size) == 0;
}

static inline bool bale_is_aligned(const void *data, const bale_dtype *dtype) {
    return (uintptr_t)data % (size_t)dtype->word == 0;
}

static inline bool bale_is_integer(const bale_dtype *dtype) {
    return dtype->kind == 'i' || dtype->kind == 'u';
}

/* An integer or a bool. */
static inline bool bale_is_whole(const bale_dtype *dtype) {
    return bale_is_integer(dtype) || dtype->kind == 'b';
}

static inline bool bale_is_real(const bale_dtype *dtype) {
    return bale_is_whole(dtype) || dtype->kind == 'f';
}

static inline bool bale_is_inexact(const bale_dtype *dtype) {
    return dtype->kind == 'f' || dtype->kind == 'c';
}

static inline bool bale_is_number(const bale_dtype *dtype) { return dtype->type < BALE_TYPE_time; }
static inline bool bale_is_time(const bale_dtype *dtype) { return dtype->type == BALE_TYPE_time; }
static inline bool bale_is_opaque(const bale_dtype *dtype) {
    return dtype->type == BALE_TYPE_opaque;
}
static inline bool bale_is_small_float(const bale_dtype *dtype) {
    return dtype->kind == 'f' && dtype->size <= 2;
}
static inline bool bale_is_float8(const bale_dtype *dtype) {
    return dtype->kind == 'f' && dtype->size == 1;
}
static inline bool bale_is_text(const bale_dtype *dtype) {
    return bale_is_opaque(dtype) && dtype->kind != 'V';
}

/* The float of which a complex number has two; any other type itself. */
const bale_dtype *bale_part_dtype(const bale_dtype *dtype);

/* The type that does the work that `dtype` has no kernel for: float32 for the smaller floats, and
 * complex128 for complex64. Any other stands for itself. */
const bale_dtype *bale_working_dtype(const bale_dtype *dtype);

/* The stored bits of a float's mantissa. */
int bale_mantissa_bits(const bale_dtype *dtype);

/* NumPy's rule "same_kind": whether `to` is of the kind of `from`, or a more general one. */
bool bale_is_same_kind(const bale_dtype *from, const bale_dtype *to);

/* `bale_promote`, with an error. */
bale_status bale_common_dtype(const bale_dtype **common, const bale_dtype *a, const bale_dtype *b,
                              bale_error *error);

/* The time of `kind` whose step divides those of two times. */
bale_status bale_common_time(const bale_dtype **common, char kind, const bale_dtype *a,
                             const bale_dtype *b, bale_error *error);

/* The type that NumPy gives sums and products. */
const bale_dtype *bale_sum_dtype(const bale_dtype *dtype);

/* Only for the types of numbers. */
const bale_dtype *bale_dtype_of_type(bale_type type);

/* The one descriptor that is spelled as `model` is. Its fields get their offsets. */
bale_status bale_dtype_intern(const bale_dtype **dtype, const bale_dtype *model, bale_error *error);

/* A record whose one field has this name, and is a row of uint16, stands for UTF-16. */
#define BALE_UTF16_FIELD "utf16"

/* `kind` is 'M' or 'm'. */
bale_status bale_time_dtype(const bale_dtype **dtype, char kind, bale_time_unit unit,
                            int64_t multiple, bale_error *error);

/* `length` code units of the kind 'S', 'T', 'W' or 'U', or bytes of the kind 'V'. */
bale_status bale_string_dtype(const bale_dtype **dtype, char kind, int64_t length,
                              bale_error *error);

/* The dtype of `kind` that is wide enough for any string of `text`, if one can be. */
bale_status bale_recoded_dtype(const bale_dtype **dtype, char kind, const bale_dtype *text,
                               bale_error *error);

/* Null if the dtype has no such field. */
const bale_field *bale_find_field(const bale_dtype *dtype, const char *name);

/* Whether NumPy by itself can read the dtype's spelling. */
bool bale_numpy_has(const bale_dtype *dtype);

/* How many elements a field has. */
int64_t bale_field_items(const bale_field *field);

/* Calls `visit` for each number or code unit of an element, with its plain type and its place. */
typedef void bale_word_visitor(void *user, const bale_dtype *word, int offset);
void bale_visit_words(const bale_dtype *dtype, bale_word_visitor *visit, void *user);

/* `bale_parse_dtype`, which also tells whether the elements are big-endian. */
bale_status bale_dtype_decode(const bale_dtype **dtype, bool *swapped, const char *text,
                              bale_error *error);

#endif
