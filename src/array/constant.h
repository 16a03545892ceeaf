/* Arrays whose elements follow from their description: constants, and the numbers 0, 1, 2... */
#ifndef BALE_ARRAY_CONSTANT_H
#define BALE_ARRAY_CONSTANT_H

#include "array/array.h"

bale_status bale_constant_new(bale_array **array, bale_context *context, const bale_dtype *dtype,
                              const bale_extents *shape, const void *value, bale_error *error);

/* The same for a number. Text and records take only 0, which clears all their bytes. */
bale_status bale_constant_of(bale_array **array, bale_context *context, const bale_dtype *dtype,
                             const bale_extents *shape, bale_number number, bale_error *error);

/* A 0-d constant that takes the type of the arrays that it meets. */
bale_status bale_weak_new(bale_array **array, bale_context *context, bale_number number,
                          bale_error *error);

/* The number behind a weak constant; null for any other array. */
const bale_number *bale_weak_number(const bale_array *array);

/* The int64 numbers from 0 to just below `count`. */
bale_status bale_counter_new(bale_array **array, bale_context *context, int64_t count,
                             bale_error *error);

/* Whether it is one of these. */
bool bale_is_described(const bale_array *array);

#endif
