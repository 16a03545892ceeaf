/* Resampling an image through an affine map, from the nearest element or linearly. */
#ifndef BALE_OPS_IMAGE_RESAMPLE_H
#define BALE_OPS_IMAGE_RESAMPLE_H

#include "graph/arrange.h"

/* SciPy's modes of interpolation, which differ from those of its filters. */
typedef enum bale_extension {
    BALE_EXTEND_CONSTANT,      /* from just beyond the outer elements on */
    BALE_EXTEND_GRID_CONSTANT, /* the constant is interpolated with the outer elements */
    BALE_EXTEND_NEAREST,
    BALE_EXTEND_MIRROR,  /* about the outer elements */
    BALE_EXTEND_REFLECT, /* about the array's edges */
    BALE_EXTEND_WRAP,    /* the first and the last element coincide */
    BALE_EXTEND_GRID_WRAP
} bale_extension;

/* The element `i` of the result lies at `offset + matrix @ (i + before)` in the input. */
typedef struct bale_affine {
    double matrix[BALE_MAX_DIMS][BALE_MAX_DIMS];
    double offset[BALE_MAX_DIMS], before[BALE_MAX_DIMS];
    bale_axes linear; /* the input's axes that are interpolated; others give the nearest element */
    bale_extension mode;
    double constant;
} bale_affine;

/* The array is real, and both have axes. Integers are rounded and clipped to `dtype`. */
bale_array *bale_build_resampled(bale_builder *in, bale_array *array, const bale_affine *map,
                                 const bale_extents *shape, const bale_dtype *dtype);

#endif
