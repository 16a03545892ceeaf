/* Rows of different lengths, which lie end to end in a 1-D array. Their int64 `offsets` start at 0,
 * never decrease, and end at the number of elements. */
#ifndef BALE_OPS_SEGMENT_ROWS_H
#define BALE_OPS_SEGMENT_ROWS_H

#include "ops/reduce/statistics.h"

static inline int64_t bale_row_count(const bale_array *offsets) {
    return bale_array_size(offsets) - 1;
}

bale_array *bale_build_starts(bale_builder *in, bale_array *offsets);
bale_array *bale_build_lengths(bale_builder *in, bale_array *offsets);

/* The offsets of rows with these lengths. They are computed now. */
bale_array *bale_build_row_offsets(bale_builder *in, bale_array *lengths);

/* A user's offsets as int64, once they are found to be valid for `total` elements. */
bale_array *bale_build_checked_offsets(bale_builder *in, bale_array *offsets, int64_t total,
                                       const char *name);

/* For each of the `total` elements, the number of its row; or its row's one of `per_row`. */
bale_array *bale_build_row_numbers(bale_builder *in, bale_array *offsets, int64_t total);
bale_array *bale_build_per_element(bale_builder *in, bale_array *per_row, bale_array *offsets,
                                   int64_t total);

/* The positions of the elements of new rows, which have `offsets`: those of each row go from its
 * one of `starts` on, `step` apart. */
bale_array *bale_build_row_positions(bale_builder *in, bale_array *starts, bale_array *offsets,
                                     int64_t step);

/* The SUM, PROD, MIN or MAX of each row, in the type that its kernel accumulates in. An empty row
 * gives 0. */
bale_array *bale_build_row_fold(bale_builder *in, bale_statistic statistic, bale_array *values,
                                bale_array *offsets);

/* For each row, the sum of its values times the rows of `matrix` at their indices, added in their
 * order, in 64 bits. `parts` has the values, their int32 or int64 indices, and the offsets. */
bale_array *bale_build_row_products(bale_builder *in, bale_array *const *parts, bale_array *matrix);

/* Elements in `count` groups: in rows, by `labels` in any order, or with neither all in one. */
typedef struct bale_groups {
    bale_array *values, *offsets, *labels;
    int64_t count;
    int64_t width; /* unless 0, zeros fill each group up to this many elements */
} bale_groups;

/* A 1-D array with the reduction of each group, by NumPy's rules. The request's axes are not used,
 * and it has no `where`. With a `width`, it gives null for a reduction that depends on order. */
bale_array *bale_build_reduce_groups(bale_builder *in, const char *name, bale_groups groups,
                                     const bale_reduce_request *request);

#endif
