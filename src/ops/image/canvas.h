/* Runs filters on a box in memory.
 *
 * The box comes with the halos of all filters. Each filter writes its results to a second buffer of
 * the same extents, at the corners of their windows, and the two then change places. So the part
 * that is valid shrinks from the far end, until it is the box without a halo. With a window of 3:
 *
 *     a b c d e f    ->    abc bcd cde def . .
 */
#ifndef BALE_OPS_IMAGE_CANVAS_H
#define BALE_OPS_IMAGE_CANVAS_H

#include "kernel/kernels.h"
#include "ops/image/filter.h"

typedef struct bale_canvas {
    const bale_kernels *kernels;
    const struct bale_job *job;
    const bale_extents *shape; /* of the array */
    const bale_dtype *dtype;   /* of `data` */
    bale_box valid;            /* what `data` starts with; it may reach beyond the array */
    int64_t strides[BALE_MAX_DIMS], items; /* in elements */
    uint8_t *data, *spare; /* each with BALE_FILTER_STRIP elements more than `items` */
    uint8_t *scratch;
    bale_error *error;
} bale_canvas;

/* What a filter takes, on an input of some dtype. */
typedef struct bale_filter_demand {
    int64_t bytes, item_bytes; /* of scratch: in all, and for each element of the canvas */
    int64_t best_items;        /* unless 0: a larger canvas is slower */
    double cost;               /* nanoseconds for each result */
} bale_filter_demand;

bale_filter_demand bale_filter_demand_of(const bale_window_filter *filter, int ndim,
                                         const bale_dtype *dtype);

/* Gives the filter's constant to the elements that lie beyond its constant boundaries. */
void bale_canvas_set_border(bale_canvas *canvas, const bale_window_filter *filter);

/* It fails only if the job is cancelled. */
bale_status bale_canvas_apply(bale_canvas *canvas, const bale_window_filter *filter);

/* Stores `count` doubles as `dtype`, which is one that a filter can give. */
void bale_filter_store(void *items, const bale_dtype *dtype, const double *values, int64_t count);

#endif
