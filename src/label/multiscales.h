/* OME-Zarr keeps an image as a group of arrays, its levels, from the finest to the coarsest. The
 * group's attribute `multiscales` names the axes, and says where each level's pixels lie:
 *
 *     {"axes": [{"name": "x", "type": "space", "unit": "micrometer"}, ...],
 *      "datasets": [{"path": "1", "coordinateTransformations": [
 *          {"type": "scale", "scale": [0.5, ...]},
 *          {"type": "translation", "translation": [0.125, ...]}]}, ...]}
 *
 * gives the array "1" the coordinate x = 0.125, 0.625 and so on. Version 0.4, for Zarr 2, has that
 * among the attributes themselves, and 0.5, for Zarr 3, in the attribute `ome`. */
#ifndef BALE_LABEL_MULTISCALES_H
#define BALE_LABEL_MULTISCALES_H

#include "format/zarr/pyramid.h"
#include "label/labelled.h"

/* Marks a label image, whose values name regions. */
#define BALE_IMAGE_LABEL "image-label"

/* In the "metadata" of an image: the axes that saving has reversed, and those that it has swapped.
 */
#define BALE_REVERSED_AXES "reversed"
#define BALE_SWAPPED_AXES "swapped"

/* ---- from_multiscales.c */

/* One of OME's attributes of a group, in either version; null if it has none of that name. */
json_object *bale_ome_attribute(bale_builder *in, const bale_attributes *group, const char *name);

/* The version of Zarr that a group's attributes of OME are for; 0 if it has none. */
int bale_ome_zarr_format(const bale_attributes *group);

/* The list of an image's levels, each with its "path"; null if the group is no image. */
json_object *bale_levels_of(bale_builder *in, const bale_attributes *group);

/* If the array at `path` within the group is one of its levels, gives it the image's name, axes and
 * coordinates, and the group's other attributes. Tells whether it is. */
bool bale_label_level(bale_builder *in, bale_labelled *array, bale_attributes *group,
                      const char *path);

/* ---- to_multiscales.c */

typedef struct bale_multiscales {
    /* Given. */
    int zarr_format;
    bool is_label;
    bale_pyramid_shape pyramid; /* its count; the rest is set */

    /* Set. */
    bale_state finest;        /* with its axes in OME's order */
    int order[BALE_MAX_DIMS]; /* the axis of the array that each of those is */
    int first_spatial;
    bale_attributes *group;
} bale_multiscales;

/* The values are physical ones. */
void bale_labelled_as_multiscales(bale_multiscales *image, bale_builder *in,
                                  const bale_labelled *array);

/* The attributes of a group that has `facts`, which this takes over, as OME's. */
bale_attributes *bale_with_ome_attributes(bale_builder *in, bale_attributes *others,
                                          json_object *facts, int zarr_format);

#endif
