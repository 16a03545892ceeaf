/* The dtype descriptor. */
#ifndef BALE_BASE_DTYPE_H
#define BALE_BASE_DTYPE_H

#include <bale/dtype.h>

/* The machine types that kernels are compiled for: name, kind, size. */
#define BALE_FOR_EACH_TYPE(X)                                                                      \
    X(boolean, 'b', 1)                                                                             \
    X(int8, 'i', 1)                                                                                \
    X(uint8, 'u', 1)                                                                               \
    X(int16, 'i', 2)                                                                               \
    X(uint16, 'u', 2)                                                                              \
    X(int32, 'i', 4)                                                                               \
    X(uint32, 'u', 4)                                                                              \
    X(int64, 'i', 8)                                                                               \
    X(uint64, 'u', 8)                                                                              \
    X(float32, 'f', 4)                                                                             \
    X(float64, 'f', 8)

typedef enum bale_type {
#define X(name, kind, size) BALE_TYPE_##name,
    BALE_FOR_EACH_TYPE(X)
#undef X
        BALE_TYPE_COUNT
} bale_type;

#define BALE_MAX_ITEM 8

struct bale_dtype {
    const char *name;
    bale_type type; /* selects the kernels */
    char kind;
    int size;
};

/* One element of any dtype. */
typedef struct bale_value {
    _Alignas(BALE_MAX_ITEM) uint8_t bytes[BALE_MAX_ITEM];
} bale_value;

static inline bool bale_is_integer(const bale_dtype *dtype) {
    return dtype->kind == 'i' || dtype->kind == 'u';
}

/* NumPy's rule "same_kind": whether `to` is of the kind of `from`, or a more general one. */
bool bale_is_same_kind(const bale_dtype *from, const bale_dtype *to);

/* The type that NumPy gives sums and products. */
const bale_dtype *bale_sum_dtype(const bale_dtype *dtype);

const bale_dtype *bale_dtype_of_type(bale_type type);

/* Reads one of NumPy's spellings, and tells whether it says big-endian. Null if it is unknown. */
const bale_dtype *bale_dtype_decode(const char *text, bool *swapped);

/* NumPy's `dtype.str`, such as "<f4". */
void bale_dtype_encode(char text[4], const bale_dtype *dtype, bool swapped);

#endif
