/* Where on Earth an array lies: a projection, and coordinates of the centres of its pixels.
 *
 * A projection is a coordinate without dimensions. Spelling it out takes PROJ, which is slow to
 * load, so that of a GeoTIFF has only the file's own keys until it is saved or shown. Its
 * `GeoTransform` is never trusted after a computation: the coordinates say where an array lies. */
#ifndef BALE_LABEL_PROJECTION_H
#define BALE_LABEL_PROJECTION_H

#include "label/labelled.h"

/* ---- projection.c */

/* Whether a coordinate with these attributes is a projection, in any spelling. */
bool bale_is_projection(bale_builder *in, const bale_attributes *attributes);

/* Whatever their spelling: an EPSG code, GeoTIFF's keys, WKT or CF's parameters. Two that are
 * spelled alike cost next to nothing. */
bool bale_same_projection(bale_builder *in, const bale_named *a, const bale_named *b);

/* For messages, such as "WGS 84 / UTM zone 21N". */
const char *bale_projection_title(bale_builder *in, const bale_named *projection);

/* For saving and for users: the projection gets `crs_wkt`, CF's parameters, and the `GeoTransform`
 * of the present coordinates, as rioxarray has them. An array without one stays as it is. */
bale_labelled bale_labelled_spelled_out(bale_builder *in, const bale_labelled *array);

/* ---- from_image.c and to_image.c: an image has its place, the names of its bands and the size of
 * its pixels in attributes, as the TIFF driver reads and writes them (convention/image.h). */

/* For an array as it is opened: turns those into coordinates, such as y, x and spatial_ref. */
bale_labelled bale_labelled_from_image(bale_builder *in, const bale_labelled *array);

/* Adds a coordinate along an axis from a list of texts. False, and nothing, unless that has an item
 * for each element. */
bool bale_put_texts(bale_builder *in, bale_labelled *array, int axis, const char *name,
                    struct json_object *list);

/* Each element of a coordinate, and text without Python's escapes; null after a failure. */
const char **bale_spell_coordinate(bale_builder *in, const bale_named *named);

/* Which of BALE_STACK_AXES an axis is, by its name or its coordinate; -1 if neither tells. */
int bale_stack_slot(bale_builder *in, const bale_labelled *array, int axis);

/* The reverse of `bale_labelled_from_image`, which leaves no coordinates. A map gets north up, and
 * a stack ImageJ's order. The values are only rearranged, so they may be stored numbers, with their
 * attributes. They are numbers, and have at least two axes. */
bale_named bale_labelled_as_image(bale_builder *in, const bale_labelled *array);

#endif
