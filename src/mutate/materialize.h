/* New chunked arrays. One starts as zeros, and its first transaction fills it. */
#ifndef BALE_MUTATE_MATERIALIZE_H
#define BALE_MUTATE_MATERIALIZE_H

#include "array/chunked.h"
#include "array/variable.h"

/* Chooses the layout and the encoding of `plan`, which has its context, dtype and shape. What
 * `storage` leaves open follows `model`. */
bale_status bale_materialize_choose(bale_chunked *plan, const bale_array *model,
                                    const bale_storage *storage, bale_destination destination,
                                    bale_error *error);

/* A variable of zeros in memory. */
bale_status bale_materialize_zeros(bale_array **variable, const bale_chunked *plan,
                                   bale_error *error);

/* Writes all of a new variable that has a transaction open. */
bale_status bale_materialize_fill(bale_array *variable, bale_array *values, bale_error *error);

/* Tells what that would take. */
struct bale_explanation;
bale_status bale_materialize_explain(struct bale_explanation *explanation, bale_array *variable,
                                     bale_array *values, bale_error *error);

/* Commits if `status` is BALE_OK. On any failure the variable is released and set to null. */
bale_status bale_materialize_end(bale_array **variable, bale_status status, bale_error *error);

/* All of that, for a copy of a dense snapshot in memory. */
bale_status bale_materialize(bale_array **variable, bale_array *source, const bale_storage *storage,
                             bale_error *error);

#endif
