/* A coordinate as plain numbers, to measure distances along it. */
#ifndef BALE_LABEL_POSITIONS_H
#define BALE_LABEL_POSITIONS_H

#include "label/labelled.h"

typedef struct bale_positions {
    double *at; /* in C order, with NaN for what is missing; null after a failure */
    int64_t count;
    const bale_dtype *dtype; /* in which NumPy would calculate with them */
    bool times;              /* they are microseconds */
} bale_positions;

/* Dates count from the first of `origin`, which must be of the same sort and calendar. */
bale_positions bale_read_positions(bale_builder *in, const bale_named *named,
                                   const bale_named *origin);

/* The coordinate of that name, which must have one dimension; or the positions along the dimension
 * of that name, if it has none. */
bale_named bale_line_named(bale_builder *in, const bale_labelled *array, const char *name);

#endif
