/* Changing arrays, in memory or in a file that is open for writing.
 *
 * Each call is one commit: it happens whole or not at all, and in a file it is durable when the
 * call returns. Writers take turns, across threads and processes. Readers never wait, and lazy
 * results keep the values from before. Changing a lazy result computes it first, except that
 * `bale_update` of a whole one stays lazy. */
#ifndef BALE_CHANGE_H
#define BALE_CHANGE_H

#include "array.h"

BALE_BEGIN_DECLS

/* `target[key] = source`, with broadcasting and conversion; with no key, to all of it. The two may
 * overlap. A view writes through, and a strided array is written in place, as by `bale_copy`. Of
 * repeated indices the last holds. */
BALE_API BALE_MUST_CHECK bale_status bale_assign(bale_array *target, const bale_index *key,
                                                 int count, bale_array *source, bale_error *error);

/* The same with the key of `bale_slice_orthogonal`. */
BALE_API BALE_MUST_CHECK bale_status bale_assign_orthogonal(bale_array *target,
                                                            const bale_index *key, int count,
                                                            bale_array *source, bale_error *error);

/* The mirror of `bale_read`: sets the box of `count` elements per axis from `start` on to `values`,
 * which are `size` bytes in the array's dtype and in C order. */
BALE_API BALE_MUST_CHECK bale_status bale_write(bale_array *array, const void *values, size_t size,
                                                const int64_t *start, const int64_t *count,
                                                bale_error *error);

/* Like Python's `target += operand`, for the binary function `name`. No other writer comes between
 * reading and writing. */
BALE_API BALE_MUST_CHECK bale_status bale_update(bale_array *target, const char *name,
                                                 bale_array *operand, bale_error *error);

/* Each axis grows or shrinks at its end, or at `position[axis]` if `position` is not null. Elements
 * keep their order, and new ones are zero; or missing, if the array has a mark for that. */
BALE_API BALE_MUST_CHECK bale_status bale_resize(bale_array *array, int ndim, const int64_t *shape,
                                                 const int64_t *position, bale_error *error);

/* `rows` has the array's shape on the other axes, and may lack `axis` if it is a single row.
 * Negative axes and positions count from the end. */
BALE_API BALE_MUST_CHECK bale_status bale_append(bale_array *array, bale_array *rows, int axis,
                                                 bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_insert(bale_array *array, int64_t position,
                                                 bale_array *rows, int axis, bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_delete(bale_array *array, int64_t position, int64_t count,
                                                 int axis, bale_error *error);

/* Starts a transaction, which belongs to the calling thread: it waits for its turn to write, and
 * then sees the latest commit and its own changes. Others see none of those before `bale_commit`.
 * Transactions nest. A failed call inside one changes nothing, and leaves it open. */
BALE_API BALE_MUST_CHECK bale_status bale_begin(bale_array *array, bale_error *error);
/* Both end the innermost transaction, whatever they return. */
BALE_API BALE_MUST_CHECK bale_status bale_commit(bale_array *array, bale_error *error);
BALE_API void bale_rollback(bale_array *array);

/* A read-only array with the shape, values and attributes that `array` has now. It copies nothing,
 * unless the values depend on wrapped memory. Use it where several calls must see one commit. */
BALE_API BALE_MUST_CHECK bale_status bale_snapshot(bale_array **snapshot, bale_array *array,
                                                   bale_error *error);

/* The same for several arrays, of which all views of one array and all handles to one file show
 * one commit. It never copies, so wrapped memory stays live. */
BALE_API BALE_MUST_CHECK bale_status bale_pin(bale_array **pinned, bale_array *const *arrays,
                                              int64_t count, bale_error *error);

/* Sleeps until the latest commit is another than `*seen`, and then sets that to stand for it. No
 * commit is 0, so start from that. Whatever is committed after one call ends the next at once:
 *
 *     for (uint64_t seen = 0; bale_wait(&seen, array, 60, &error) == BALE_OK;)
 *         show(array);
 *
 * It takes an array in memory or in a local .bale, .b2nd or Zarr, or a view of one. It fails with
 * BALE_ERROR_TIMEOUT after `seconds`, which may be 0 or INFINITY. The cancel callback and
 * `bale_close` end it too. Now and then it returns for a change that leaves all as it was. */
BALE_API BALE_MUST_CHECK bale_status bale_wait(uint64_t *seen, bale_array *array, double seconds,
                                               bale_error *error);

/* Whether it is a file that is open for writing, or a view of one. */
BALE_API bool bale_commits_to_file(bale_array *array);

/* Gives back the space of replaced chunks now. It also happens unasked, once there is much. */
BALE_API BALE_MUST_CHECK bale_status bale_compact(bale_array *array, bale_error *error);

BALE_END_DECLS

#endif
