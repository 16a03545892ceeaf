/* The operations that give elements other places. Like all builders of src/ops, they take snapshots
 * and axes that are already checked, unless they say otherwise. */
#ifndef BALE_OPS_RESHAPE_SHAPES_H
#define BALE_OPS_RESHAPE_SHAPES_H

#include "graph/arrange.h"
#include "graph/lens.h"

/* In C order, to a shape of the same size. */
bale_array *bale_build_reshape(bale_builder *in, bale_array *array, const bale_extents *shape);
bale_array *bale_build_ravel(bale_builder *in, bale_array *array);

/* An array of `shape` of which only `box` may be read. That has the elements of a 1-D array. */
bale_array *bale_build_placed(bale_builder *in, bale_array *array, const bale_extents *shape,
                              const bale_box *box);

/* The same bytes in another dtype. Where its size differs, the last axis must come out whole. */
bale_array *bale_build_reinterpret(bale_builder *in, bale_array *array, const bale_dtype *dtype);

/* These take live views, and give such. A reshape that NumPy would copy for gives null. */
bale_array *bale_view_reshaped(bale_builder *in, bale_array *view, const bale_extents *shape);
bale_array *bale_view_retyped(bale_builder *in, bale_array *view, const bale_dtype *dtype,
                              bale_lens_type type);

/* The bytes of each element from `offset` on, as `dtype`. */
bale_array *bale_view_part(bale_builder *in, bale_array *view, int offset, const bale_dtype *dtype);

/* Windows of these lengths, along new last axes. It checks them and their `axes`. */
bale_array *bale_view_windows(bale_builder *in, bale_array *view, const bale_extents *window,
                              const int *axes);

/* One of the `axes` of such a lens. */
int bale_window_axis(int64_t axes, int index);

/* Fills in a length of -1, and checks the size. */
bool bale_resolve_shape(bale_builder *in, bale_extents *shape, int64_t size);

/* There must be a part. These check `axis`, and the shapes. */
bale_array *bale_build_concatenate(bale_builder *in, bale_array *const *parts, int64_t count,
                                   int axis);
bale_array *bale_build_stack(bale_builder *in, bale_array *const *parts, int64_t count, int axis);

/* A 1-D array and one more element, of its dtype, before or after it. */
bale_array *bale_build_extended(bale_builder *in, bale_array *array, bale_number value,
                                bool before);

/* `a[1:] op a[:-1]` along an axis. */
bale_array *bale_build_neighbours(bale_builder *in, bale_op op, bale_array *array, int axis);

bale_array *bale_build_roll(bale_builder *in, bale_array *array, int axis, int64_t shift);

/* `times` copies along an axis: of each element in turn, or else of the whole. */
bale_array *bale_build_copies(bale_builder *in, bale_array *array, int axis, int64_t times,
                              bool of_each);

/* `counts` says for each element how many times. It is read now. */
bale_array *bale_build_repeat(bale_builder *in, bale_array *array, int axis, bale_array *counts);

/* All but the mode have a row for each axis, with what goes before and what after. */
typedef struct bale_padding {
    const char *mode;
    const int64_t *widths;
    bale_array *values;          /* of constant margins, or at the ends of ramps */
    const int64_t *stat_lengths; /* null for whole axes */
    bool odd;                    /* for a reflection */
} bale_padding;

bale_array *bale_build_pad(bale_builder *in, bale_array *array, const bale_padding *how);

/* Each element's column less its row. */
bale_array *bale_build_diagonals(bale_builder *in, int64_t rows, int64_t columns);

/* The same values, for a formula that reads them so many `times`. */
bale_array *bale_build_reused(bale_builder *in, bale_array *array, int64_t times);

#endif
