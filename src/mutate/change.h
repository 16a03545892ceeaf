/* The steps that all changes are made of. Each replaces the version in the calling thread's
 * transaction on a variable. */
#ifndef BALE_MUTATE_CHANGE_H
#define BALE_MUTATE_CHANGE_H

#include "array/variable.h"
#include "graph/graph.h"
#include "mutate/fill.h"
#include "plan/execute.h"

/* A snapshot of any array, converted to `dtype`. */
bale_status bale_values_of(bale_array **values, bale_array *array, const bale_dtype *dtype,
                           bale_error *error);

/* Gives the pending version, borrowed. One that cannot change where it is moves into memory first.
 */
bale_status bale_editable(const bale_chunked **version, bale_array *variable, bale_error *error);

/* `values` is a snapshot of the array's dtype, in the shape of the region. */
bale_status bale_write_region(bale_array *variable, const bale_region *region, bale_array *values,
                              bale_error *error);

/* Whether an array that is being changed is a lazy variable. */
bool bale_takes_formula(bale_array *array);

/* For a lazy variable: makes it a formula of `values`, which has its shape, and computes nothing.
 */
bale_status bale_write_formula(bale_array *variable, bale_array *values, bale_error *error);

/* `bale_write_region` with a step of 1, from `start` on; null is the origin. */
bale_status bale_write_box(bale_array *variable, const int64_t *start, bale_array *values,
                           bale_error *error);

/* What follows `old`, a chunked version in such a transaction, if it gets stored elements from
 * `start` on. No variable changes. */
bale_status bale_version_with(bale_array **next, const bale_array *old, const int64_t *start,
                              bale_array *values, bale_error *error);

/* For a variable that `bale_editable` has readied. */
bale_status bale_write_patches(bale_array *variable, const bale_patches *patches,
                               bale_error *error);

/* Writes all of each target, in as few passes as can be. The variables have transactions open. */
bale_status bale_write_each(const bale_fill *fills, int count, bale_error *error);

/* Tells what that would take, and changes nothing. The values go from `start` on, unless that is
 * null. */
bale_status bale_explain_each(struct bale_explanation *explanation, const bale_fill *fills,
                              int count, const int64_t *start, bale_error *error);

/* Writes a snapshot of its shape and dtype to a strided array that is ready for it. */
bale_status bale_write_strided(bale_array *target, bale_array *values, bale_error *error);

/* Makes room for `count` more along `axis`, before `position`. They hold `rows`; or, if that is
 * null, what the variable has for new elements. */
bale_status bale_open_gap(bale_array *variable, int axis, int64_t position, int64_t count,
                          bale_array *rows, bale_error *error);
bale_status bale_close_gap(bale_array *variable, int axis, int64_t position, int64_t count,
                           bale_error *error);

/* Makes the transaction give back all dead space. */
bale_status bale_reclaim(bale_array *variable, bale_error *error);

#endif
