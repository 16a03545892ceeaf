/* New chunked arrays. One starts as zeros, and its first transaction fills it. */
#ifndef BALE_MUTATE_MATERIALIZE_H
#define BALE_MUTATE_MATERIALIZE_H

#include "array/variable.h"
#include "io/file.h"

/* Gives a variable with a transaction open: in `buffer` if that is not null, or else at the
 * storage's path, which is resolved, or else in memory. What `storage` leaves open follows `model`.
 */
bale_status bale_materialize_begin(bale_array **variable, const bale_array *model,
                                   const bale_dtype *dtype, const bale_extents *shape,
                                   const bale_storage *storage, bale_file *buffer,
                                   bale_error *error);

/* Commits if `status` is BALE_OK. On any failure the variable is released and set to null. */
bale_status bale_materialize_end(bale_array **variable, bale_status status, bale_error *error);

/* Both, with the values and the attributes of `source` in between. */
bale_status bale_materialize_chunks(bale_array **variable, bale_state source,
                                    const bale_storage *storage, bale_file *buffer,
                                    bale_error *error);

#endif
