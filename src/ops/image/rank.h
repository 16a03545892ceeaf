/* The two ways to the element of some rank in each window. */
#ifndef BALE_OPS_IMAGE_RANK_H
#define BALE_OPS_IMAGE_RANK_H

#include "kernel/filters.h"
#include "ops/image/canvas.h"

/* That of the faster way. Only the histogram has `item_bytes`. */
bale_filter_demand bale_rank_demand(const bale_window_filter *filter, int ndim,
                                    const bale_dtype *dtype);

/* The comparators that bring the element of `rank` among `count` to that slot. */
bale_network bale_selection_network(uint8_t **scratch, int64_t count, int64_t rank);

/* Fills the canvas's spare buffer. Its valid part is already that of the result. */
bale_status bale_slide_histogram(const bale_canvas *canvas, const bale_window_filter *filter,
                                 const int64_t *offsets, uint8_t *scratch);

#endif
