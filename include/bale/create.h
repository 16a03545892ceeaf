/* Making compressed arrays, in memory or, with `storage->path`, in a file.
 * A null `dtype` means the one that NumPy would choose. */
#ifndef BALE_CREATE_H
#define BALE_CREATE_H

#include "storage.h"

BALE_BEGIN_DECLS

/* These four take next to no time or space, whatever the shape. `bale_empty` gives zeros. */
BALE_API BALE_MUST_CHECK bale_status bale_empty(bale_array **array, bale_context *context,
                                                const bale_dtype *dtype, int ndim,
                                                const int64_t *shape, const bale_storage *storage,
                                                bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_zeros(bale_array **array, bale_context *context,
                                                const bale_dtype *dtype, int ndim,
                                                const int64_t *shape, const bale_storage *storage,
                                                bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_ones(bale_array **array, bale_context *context,
                                               const bale_dtype *dtype, int ndim,
                                               const int64_t *shape, const bale_storage *storage,
                                               bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_full(bale_array **array, bale_context *context,
                                               const bale_dtype *dtype, int ndim,
                                               const int64_t *shape, bale_number value,
                                               const bale_storage *storage, bale_error *error);

/* The same for the element of any dtype that is at `item`. */
BALE_API BALE_MUST_CHECK bale_status bale_full_of(bale_array **array, bale_context *context,
                                                  const bale_dtype *dtype, int ndim,
                                                  const int64_t *shape, const void *item,
                                                  const bale_storage *storage, bale_error *error);

/* For a dtype of time, the three numbers count its steps. */
BALE_API BALE_MUST_CHECK bale_status bale_arange(bale_array **array, bale_context *context,
                                                 const bale_dtype *dtype, bale_number start,
                                                 bale_number stop, bale_number step,
                                                 const bale_storage *storage, bale_error *error);

/* `count` evenly spaced values from `start` to `stop`, which is among them if `endpoint` is set. */
BALE_API BALE_MUST_CHECK bale_status bale_linspace(bale_array **array, bale_context *context,
                                                   const bale_dtype *dtype, double start,
                                                   double stop, int64_t count, bool endpoint,
                                                   const bale_storage *storage, bale_error *error);

/* The same between two numbers that may be complex. */
BALE_API BALE_MUST_CHECK bale_status bale_linspace_between(
    bale_array **array, bale_context *context, const bale_dtype *dtype, bale_number start,
    bale_number stop, int64_t count, bool endpoint, const bale_storage *storage, bale_error *error);

/* Compresses the `size` bytes at `buffer`, which hold the elements in C order. */
BALE_API BALE_MUST_CHECK bale_status bale_from_buffer(bale_array **array, bale_context *context,
                                                      const void *buffer, size_t size,
                                                      const bale_dtype *dtype, int ndim,
                                                      const int64_t *shape,
                                                      const bale_storage *storage,
                                                      bale_error *error);

/* Evaluates a lazy array, or copies a stored one, into `storage`. Chunks and blocks that are not
 * given follow those of the operands. A copy has the attributes of its source. */
BALE_API BALE_MUST_CHECK bale_status bale_compute(bale_array **result, bale_array *array,
                                                  const bale_storage *storage, bale_error *error);

/* The same for `count` arrays, with as many `storages` unless that is null. What they have in
 * common is computed once, and results of one shape and reductions over the same axes share a pass.
 */
BALE_API BALE_MUST_CHECK bale_status bale_compute_all(bale_array **results,
                                                      bale_array *const *arrays,
                                                      const bale_storage *storages, int count,
                                                      bale_error *error);

typedef struct bale_plan {
    int64_t passes;        /* over data; work on small results in memory is not counted */
    int64_t peak_bytes;    /* of working memory; a result in memory comes on top */
    int64_t spilled_bytes; /* that go through temporary files */
    char text[4096];       /* what each pass reads and spills, and a summary */
    uint64_t reserved[8];
} bale_plan;

/* What that call would do under the present settings. It reads no element and leaves no file. */
BALE_API BALE_MUST_CHECK bale_status bale_explain(bale_plan *plan, bale_array *const *arrays,
                                                  const bale_storage *storages, int count,
                                                  bale_error *error);

/* How many elements all passes that compute the array would go through. It reads none. */
BALE_API BALE_MUST_CHECK bale_status bale_count_work(int64_t *elements, bale_array *array,
                                                     bale_error *error);

BALE_END_DECLS

#endif
