/* Between the coordinates of pixel centres and GDAL's six numbers, which give the outer corner of
 * the pixel (row, column):
 *
 *     x = t[0] + column * t[1] + row * t[2],  y = t[3] + column * t[4] + row * t[5] */
#ifndef BALE_LABEL_TRANSFORM_H
#define BALE_LABEL_TRANSFORM_H

#include "convention/image.h"
#include "label/labelled.h"

/* From a list, or from text as CF files have it. False unless it gives the pixels an area. */
bool bale_read_transform(double t[6], bale_builder *in, const bale_attributes *attributes);
bale_attributes *bale_with_transform(bale_builder *in, bale_attributes *attributes,
                                     const double t[6]);

/* The horizontal coordinates of an array. Those of a rotated image both lie along both axes. */
typedef struct bale_plane {
    const bale_coordinate *x, *y; /* null if it lacks either */
    int row_axis, column_axis;
    const bale_coordinate *projection; /* may be null */
} bale_plane;

bale_plane bale_plane_of(bale_builder *in, const bale_labelled *array);

/* Gives null, or else why there is none. Where the pixels are those of the projection's own
 * transform, or blocks of them, the numbers are exact. */
const char *bale_derive_transform(double t[6], bale_builder *in, const bale_labelled *array,
                                  const bale_plane *plane);

/* Lazy, and named after the two dimensions; or "xc" and "yc" for a rotated image. */
void bale_put_centres(bale_builder *in, bale_labelled *array, int row_axis, int column_axis,
                      const double t[6], bool geographic);

/* The distance between the numbers of a coordinate of one dimension; 0 unless it is even. */
double bale_even_step(bale_builder *in, const bale_named *coordinate);

#endif
