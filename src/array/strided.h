/* Arrays in plain memory. */
#ifndef BALE_ARRAY_STRIDED_H
#define BALE_ARRAY_STRIDED_H

#include "array/array.h"

#include <bale/strided.h>

bale_status bale_strided_allocate(bale_array **array, bale_context *context,
                                  const bale_dtype *dtype, const bale_extents *shape,
                                  const bale_strided_options *options, bale_error *error);

bale_status bale_strided_wrap(bale_array **array, bale_context *context, void *data,
                              const bale_dtype *dtype, const bale_extents *shape,
                              const bale_wrap_options *options, bale_error *error);

bool bale_is_strided(const bale_array *array);

/* Call before writing. Refuses a read-only array, and gives its snapshots a copy of their own. */
bale_status bale_strided_begin_write(bale_array *array, bale_error *error);

/* Whether the ranges of memory that two strided arrays span meet. */
bool bale_strided_overlap(const bale_array *a, const bale_array *b);

/* Whether two of its elements may share memory, so that threads must not write it at once. */
bool bale_strided_may_repeat(const bale_array *array);

#endif
