/* Uncompressed arrays in memory: a pointer and one stride in bytes per axis. */
#ifndef BALE_STRIDED_H
#define BALE_STRIDED_H

#include "dtype.h"

BALE_BEGIN_DECLS

#define BALE_ALIGNMENT 64

typedef enum bale_order { BALE_ORDER_C = 0, BALE_ORDER_F } bale_order;

typedef struct bale_strided_options {
    bale_order order;
    bool uninitialized; /* skip the zeroing */
    bool pad_rows;      /* start each row (column, in Fortran order) on a BALE_ALIGNMENT boundary */
    uint64_t reserved[4]; /* zero */
} bale_strided_options;

/* Allocates an array aligned to BALE_ALIGNMENT. Lazy results keep the values that it had when
 * they were built, whatever `bale_copy` later writes to it. */
BALE_API BALE_MUST_CHECK bale_status bale_strided_new(bale_array **array, bale_context *context,
                                                      const bale_dtype *dtype, int ndim,
                                                      const int64_t *shape,
                                                      const bale_strided_options *options,
                                                      bale_error *error);

typedef struct bale_wrap_options {
    const int64_t *strides; /* any: negative, zero, unaligned; null for C order */
    bool read_only;
    bool swapped; /* the elements are big-endian */
    /* Called once, on any thread, when nothing needs the memory any more. Not called if
     * `bale_wrap` fails. */
    void (*release)(void *user);
    void *user;
    uint64_t reserved[4]; /* zero */
} bale_wrap_options;

/* Shares the caller's memory, whose first element is at `data`. It stays live: a lazy result
 * reads what the memory holds when it is computed. */
BALE_API BALE_MUST_CHECK bale_status bale_wrap(bale_array **array, bale_context *context,
                                               void *data, const bale_dtype *dtype, int ndim,
                                               const int64_t *shape,
                                               const bale_wrap_options *options, bale_error *error);

/* The first element of a strided array, and its strides unless `strides` is null.
 * A slice, transpose or reshape that is a view of one counts as one, here and below.
 * Null for any other kind of array. */
BALE_API void *bale_data(int64_t *strides, bale_array *array);

/* The strides of a contiguous array. */
BALE_API BALE_MUST_CHECK bale_status bale_strides_for(int64_t *strides, const bale_dtype *dtype,
                                                      int ndim, const int64_t *shape,
                                                      bale_order order, bale_error *error);

/* Writes any array into a strided one, with broadcasting and conversion. The two may overlap.
 * Nothing else may use `target` meanwhile, and a failure can leave it partly written. */
BALE_API BALE_MUST_CHECK bale_status bale_copy(bale_array *target, bale_array *source,
                                               bale_error *error);

/* The same between any two shapes of equal size: elements are paired in C order. */
BALE_API BALE_MUST_CHECK bale_status bale_copy_flat(bale_array *target, bale_array *source,
                                                    bale_error *error);

BALE_END_DECLS

#endif
