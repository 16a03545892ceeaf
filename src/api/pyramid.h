/* OME-Zarr: saving an array as an image, and finding the image in a group. */
#ifndef BALE_API_PYRAMID_H
#define BALE_API_PYRAMID_H

#include "api/group.h"
#include "api/outputs.h"

/* Whether a saving that has started is to be an image: it has `levels`, or its path is that of a
 * .ome.zarr or of a label image in one. */
bool bale_saves_pyramid(const bale_saving *saving);

/* Adds the image's group and its levels. */
void bale_add_pyramid(bale_saving *saving, const bale_output *output);

/* Once it is saved: lists a label image in the group above it. */
bale_status bale_list_label_image(bale_saving *saving);

/* Whether to save a group as the image that it holds, and not member by member. That is for an
 * OME-Zarr group, which it keeps in the version of Zarr that its attributes are for. */
bool bale_saves_group_as_pyramid(bale_saving *saving, bale_group *group);

/* The path of the finest level of the group's image; empty if it has none, or several. */
bale_status bale_group_finest_level(bale_path *path, bale_group *group, bale_error *error);

typedef struct bale_label_image {
    const char *path; /* within its image, such as "labels/cells" */
    bale_array *finest;
} bale_label_image;

/* Those of the group's image, borrowed from the builder. Returns their number. */
int64_t bale_group_label_images(bale_builder *in, bale_label_image **images, bale_group *group);

#endif
