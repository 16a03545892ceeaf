/* The views that are no map: a reshape, two views in another dtype, one of a part of each
 * element, sliding windows, and a diagonal. A lens is only ever live. Its snapshot is an ordinary
 * lazy node on the snapshot of its one input.
 *
 * Every view also has the strides that it would have in NumPy, as if a compressed array lay in
 * memory in C order. They decide what NumPy decides by them. */
#ifndef BALE_GRAPH_LENS_H
#define BALE_GRAPH_LENS_H

#include "graph/builder.h"

#define BALE_MAX_VIEW_DEPTH 200

typedef enum bale_lens_type {
    BALE_LENS_RESHAPE,
    BALE_LENS_CONVERT,
    BALE_LENS_REINTERPRET,
    BALE_LENS_PART,    /* this and the rest refract only from their input */
    BALE_LENS_WINDOWS, /* this and the next are read-only */
    BALE_LENS_DIAGONAL
} bale_lens_type;

/* Gives `values` the dtype and the shape of `like`, as a lens of this type does in either
 * direction. */
typedef bale_array *bale_refraction(bale_builder *in, bale_array *values, bale_lens_type type,
                                    const bale_array *like);

typedef struct bale_lens {
    bale_array array;
    bale_lens_type type;
    bale_refraction *refract;
    int offset;   /* of a part */
    int64_t axes; /* that the windows slide along: one in every four bits, from the lowest */
    int64_t strides[BALE_MAX_DIMS];
} bale_lens;

extern const bale_kind bale_lens_kind;

static inline bool bale_is_view(const bale_array *array) {
    return array->kind == &bale_view_kind || array->kind == &bale_lens_kind;
}

static inline bool bale_is_read_only_view(const bale_array *view) {
    return view->frozen ||
           (view->kind == &bale_lens_kind ? ((const bale_lens *)view)->type >= BALE_LENS_WINDOWS
                                          : ((const bale_view *)view)->read_only);
}

/* What lies beneath all views. */
bale_array *bale_root_of(bale_array *array);

void bale_view_strides(int64_t *strides, bale_array *array);

/* For a kind's `describe`. */
void bale_describe_view(bale_info *info, bale_array *view);

/* The strides of the array in another shape of its size. False if NumPy would have to copy. */
bool bale_reshape_strides(int64_t *strides, bale_array *array, const bale_extents *shape);

/* `lens` gives the dtype, the shape and all of a lens's own members. */
bale_array *bale_build_lens(bale_builder *in, bale_array *input, const bale_lens *lens);

#endif
