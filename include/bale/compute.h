/* Lazy operations, with NumPy's rules for types and broadcasting.
 *
 * These calls check shapes and types, and compute nothing. The work happens, fused, when the
 * result is read, copied, computed or saved. A result keeps its operands alive. */
#ifndef BALE_COMPUTE_H
#define BALE_COMPUTE_H

#include "dtype.h"

BALE_BEGIN_DECLS

/* A 0-d operand. With a null `dtype` it is weak, like a Python number: it takes the type of the
 * arrays that it meets. */
BALE_API BALE_MUST_CHECK bale_status bale_scalar(bale_array **array, bale_context *context,
                                                 const bale_dtype *dtype, bale_number value,
                                                 bale_error *error);

/* Applies the elementwise function that NumPy calls `name`: "add", "sqrt", "where".
 * A bound of "clip" may be null. */
BALE_API BALE_MUST_CHECK bale_status bale_apply(bale_array **result, const char *name,
                                                bale_array *const *operands, int count,
                                                bale_error *error);

typedef struct bale_function {
    const char *name;
    const char *canonical; /* differs from `name` for another spelling, such as "asin" */
    int arity;
    uint64_t reserved[4];
} bale_function;

/* Lists what `bale_apply` takes. Returns false once `index` is past the last. */
BALE_API bool bale_function_at(bale_function *function, int index);

/* A lazy result with the values that `array` has now, converted as by NumPy's `astype`. */
BALE_API BALE_MUST_CHECK bale_status bale_astype(bale_array **result, bale_array *array,
                                                 const bale_dtype *dtype, bale_error *error);

/* Rounds half to even at `decimals` places, which may be negative. */
BALE_API BALE_MUST_CHECK bale_status bale_round(bale_array **result, bale_array *array,
                                                int decimals, bale_error *error);

typedef struct bale_reduce_options {
    const int *axes; /* null for all; negative ones count from the end */
    int axis_count;
    bool keepdims;
    double correction;       /* var and std divide by the count less this: NumPy's ddof */
    const bale_dtype *dtype; /* of the result; null for NumPy's choice */
    uint64_t reserved[4];    /* zero */
} bale_reduce_options;

/* `name` is "sum", "prod", "min", "max", "mean", "var", "std", "argmin", "argmax" or "median", each
 * also with "nan" before it; or "all", "any", "ptp" or "count_nonzero". Floats accumulate in double
 * precision, in an order that depends only on the shape, the chunks and the blocks. */
BALE_API BALE_MUST_CHECK bale_status bale_reduce(bale_array **result, const char *name,
                                                 bale_array *array,
                                                 const bale_reduce_options *options,
                                                 bale_error *error);

/* Reduces the layers that have the same one of the `labels`, which lie along the axes from `axis`
 * on. Those become one, with the distinct labels in ascending order. The labels are read now. */
BALE_API BALE_MUST_CHECK bale_status bale_groupby(bale_array **result, const char *name,
                                                  bale_array *array, bale_array *labels, int axis,
                                                  bale_error *error);

BALE_END_DECLS

#endif
