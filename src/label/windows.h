/* xarray's methods that take an element's neighbours along a dimension. */
#ifndef BALE_LABEL_WINDOWS_H
#define BALE_LABEL_WINDOWS_H

#include "label/labelled.h"
#include "ops/window/window.h"

/* ---- shift.c */

/* Adds layers at both ends of an axis: of `fill`, or if that is null of missing values, in the
 * dtype that xarray promotes to. */
bale_array *bale_build_margins(bale_builder *in, bale_array *values, int axis, int64_t before,
                               int64_t after, bale_array *fill);

bale_labelled bale_labelled_shift(bale_builder *in, const bale_labelled *array, int axis,
                                  int64_t by, bale_array *fill);
bale_labelled bale_labelled_roll(bale_builder *in, const bale_labelled *array, int axis, int64_t by,
                                 bool with_coordinates);

/* Fills NaNs from at most `limit` elements before; or, `backward`, after. */
bale_labelled bale_labelled_fill(bale_builder *in, const bale_labelled *array, int axis,
                                 int64_t limit, bool backward);

/* ---- calculus.c: `unit` is xarray's `datetime_unit`, or null. */

/* A difference has the coordinates of its later element; or, with `lower`, of its earlier. */
bale_labelled bale_labelled_diff(bale_builder *in, const bale_labelled *array, int axis,
                                 bool lower);

bale_labelled bale_labelled_differentiate(bale_builder *in, const bale_labelled *array,
                                          const char *coordinate, int order, const char *unit);
bale_labelled bale_labelled_integrate(bale_builder *in, const bale_labelled *array,
                                      const char *coordinate, const char *unit);

/* ---- coarsen.c */

/* Groups of `window` elements; 0 leaves an axis alone. `before` and `after` are added to the axis
 * first, or cut from it if they are negative, so that it holds whole groups. */
typedef struct bale_coarsening {
    int64_t window, before, after;
} bale_coarsening;

/* Gives each group's elements along axes of their own, which are `*groups`. */
bale_array *bale_build_grouped(bale_builder *in, bale_axes *groups, bale_array *values,
                               const bale_coarsening *axes);

/* The labels for `values`, which have one element for each group. Coordinates are averaged. */
bale_labelled bale_labelled_coarsened(bale_builder *in, const bale_labelled *array,
                                      bale_array *values, const bale_coarsening *axes,
                                      const char *function);

#endif
