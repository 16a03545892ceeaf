/* Ragged arrays: rows of different lengths. The shape is the number of rows and the length of the
 * longest, and the parts are the values of all rows and their offsets. */
#ifndef BALE_KINDS_RAGGED_H
#define BALE_KINDS_RAGGED_H

#include "kinds/composite.h"

extern const bale_composite_type bale_ragged_type;

static inline bale_array *bale_ragged_values(const bale_composite *self) {
    return self->array.inputs[0];
}
static inline bale_array *bale_ragged_offsets(const bale_composite *self) {
    return self->array.inputs[1];
}

/* The offsets must be valid. They are read now, unless `longest` is known and not -1. */
bale_array *bale_build_ragged(bale_builder *in, bale_array *values, bale_array *offsets,
                              int64_t longest);

/* A ragged array as it is, the rows of a 2-D array, or a 1-D one as a row. Null after a failure. */
bale_composite *bale_build_rows_of(bale_builder *in, bale_array *array);

/* A dense array of `width` columns. A longer row is an error. */
bale_array *bale_build_padded(bale_builder *in, bale_composite *self, bale_array *fill,
                              int64_t width);

/* For each value of the array, its one of a ragged operand with the same lengths, its row's one of
 * an operand with one for each row, or the only one. */
bale_array *bale_ragged_align(bale_builder *in, const bale_composite *self, bale_array *operand);

/* Hooks of the type. */
bale_array *bale_ragged_select(bale_builder *in, bale_composite *self, const bale_key *key);
void bale_ragged_assign(bale_builder *in, bale_array *variable, bale_array *target,
                        const bale_key *key, bale_array *source);
void bale_ragged_splice(bale_builder *in, bale_array *variable, const bale_splice *splice);

#endif
