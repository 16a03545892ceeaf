/* The barrier: computing while a formula is built, for where its shape or its errors depend on
 * values, as those of `a[mask]` do. Builders compute in no other way. The work is tallied on the
 * arrays that the builder makes from then on, so that `explain` can report it. */
#ifndef BALE_OPS_BARRIER_H
#define BALE_OPS_BARRIER_H

#include "graph/arrange.h"

/* Writes all elements to `buffer`, in C order. */
bool bale_build_read(bale_builder *in, void *buffer, bale_array *array);

/* The same into the builder's memory, as `dtype`. Null after a failure. */
void *bale_build_values(bale_builder *in, bale_array *array, const bale_dtype *dtype);

/* One element of a 1-D array as int64; a negative index counts from the end. 0 after a failure. */
int64_t bale_build_item(bale_builder *in, bale_array *array, int64_t index);

/* Whether all elements are true. After a failure they are. */
bool bale_build_holds(bale_builder *in, bale_array *condition);

/* The least and the greatest element of an array that is not empty, from one pass. */
bale_array *bale_build_extremes(bale_builder *in, bale_array *array);

/* A 1-D array with a copy of `count` elements. */
bale_array *bale_build_list(bale_builder *in, const bale_dtype *dtype, const void *data,
                            int64_t count);

/* The values, to be read many times before the builder is finished. */
bale_array *bale_build_stage(bale_builder *in, bale_array *array);

/* The values, for a result: compressed in memory, or in a temporary file if they would take a
 * sizable part of the budget. */
bale_array *bale_build_keep(bale_builder *in, bale_array *array);

int64_t bale_build_budget(const bale_builder *in);

#endif
