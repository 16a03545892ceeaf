/* Masks and labelled images in run-length form.
 *
 * The rows of the last axis lie end to end, each padded with false to `pitch` elements, so that no
 * run, and no neighbour of one, reaches another row. A position counts the padding too. */
#ifndef BALE_OPS_IMAGE_RUNS_H
#define BALE_OPS_IMAGE_RUNS_H

#include "graph/arrange.h"

/* A list of runs is a 1-D int64 array of these, in order. It ends with one that starts and ends at
 * INT64_MAX, and whose label is the greatest. */
typedef struct bale_labelled_run {
    int64_t start, end, label;
} bale_labelled_run;

enum { BALE_RUN_FIELDS = 3 };

/* A 1-D uint8 array with a bit for each position, the lowest first. `pitch` is a multiple of 8. */
bale_array *bale_build_mask_bits(bale_builder *in, bale_array *mask, int64_t pitch);

/* The int32 or int64 image of a stored list, with 0 between the runs. It indexes the list now. */
bale_array *bale_build_painted(bale_builder *in, bale_array *runs, const bale_extents *shape,
                               int64_t pitch, const bale_dtype *dtype);

#endif
