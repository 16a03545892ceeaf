/* Reductions with weights, and the weights that a grid gives. */
#ifndef BALE_LABEL_WEIGHTED_H
#define BALE_LABEL_WEIGHTED_H

#include "label/labelled.h"

typedef enum bale_weighted_statistic {
    BALE_WEIGHTED_SUM,
    BALE_WEIGHTED_WEIGHTS, /* of the elements that are not NaN; NaN in place of zero */
    BALE_WEIGHTED_MEAN,
    BALE_WEIGHTED_SQUARES, /* of the deviations from the mean */
    BALE_WEIGHTED_VAR,
    BALE_WEIGHTED_STD
} bale_weighted_statistic;

/* An array and its weights, with the same dimensions. */
typedef struct bale_weighted {
    bale_labelled array;
    bale_array *weights;
} bale_weighted;

/* Lines the two up by name. Computing with weights that are NaN fails. */
bale_weighted bale_weigh(bale_builder *in, const bale_labelled *array,
                         const bale_labelled *weights);

bale_labelled bale_weighted_reduce(bale_builder *in, const bale_weighted *weighted,
                                   bale_weighted_statistic statistic, bale_axes axes,
                                   bool skips_nans);

/* ---- cell_area.c */

/* The area of each cell of the array's horizontal grid, in square metres. */
bale_labelled bale_cell_area(bale_builder *in, const bale_labelled *array);

#endif
