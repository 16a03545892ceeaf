/* Saving an image and its coarser levels as the arrays "0", "1" and so on of a Zarr group. */
#ifndef BALE_FORMAT_ZARR_PYRAMID_H
#define BALE_FORMAT_ZARR_PYRAMID_H

#include "format/saving.h"

enum { BALE_MAX_LEVELS = 32 };

typedef struct bale_pyramid_shape {
    int count;
    bale_axes halved[BALE_MAX_LEVELS]; /* the axes along which each has half of the one before */
    bool picks;                        /* as in ops/blocks/halve.h */
} bale_pyramid_shape;

/* Adds the levels to a saving for Zarr that has only their group. The last axes from
 * `first_spatial` on are those of space. Each level gets `coarser` as its attributes, but for the
 * first. */
void bale_saving_add_pyramid(bale_saving *saving, const bale_pyramid_shape *shape,
                             bale_state finest, bale_attributes *coarser, int first_spatial);

/* Gives other attributes to the group `name` of the tree that a saving went to. */
bale_status bale_zarr_describe_group(const bale_saving *saving, const char *name,
                                     const bale_attributes *attributes, bale_error *error);

#endif
