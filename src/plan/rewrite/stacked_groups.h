/* Finds a group-by that was written as a loop, as xarray writes it, and makes one formula of it.
 *
 *     stack([a[0::12].mean(0), a[1::12].mean(0), ..., a[11::12].mean(0)])
 *
 * is twelve passes, each of which decodes every block of `a`. It becomes
 *
 *     a[layers].mean(0)        where layers[year, month] = 12 * year + month
 *
 * which is one pass that decodes each block once. */
#ifndef BALE_PLAN_REWRITE_STACKED_GROUPS_H
#define BALE_PLAN_REWRITE_STACKED_GROUPS_H

#include "graph/arrange.h"

/* `count` slices along one axis, which differ only in where they start. */
typedef struct bale_slice_set {
    const int64_t *starts;
    int64_t count, length, step;
} bale_slice_set;

/* Selecting is an operation, which lies above the planner, so the caller provides it. Each gives
 * the layers of all parts along `*axis`, and sets that to the new axis of the parts. Null if they
 * cannot be read in the source's order. */
typedef struct bale_layer_builder {
    bale_array *(*of_indices)(bale_builder *in, int *axis, bale_array *source, bale_array **rows,
                              int64_t count);
    bale_array *(*of_slices)(bale_builder *in, int *axis, bale_array *source,
                             const bale_slice_set *slices);
} bale_layer_builder;

/* The number of elements that the part's first reduction takes; 0 if there is none near its top. */
int64_t bale_group_size(const bale_array *part);

/* The stack along axis 0 of parts whose groups have one size. Null if they differ too much. */
bale_array *bale_merge_groups(bale_builder *in, bale_array **parts, int64_t count,
                              const bale_layer_builder *layers);

#endif
