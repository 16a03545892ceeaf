/* What planning a gather and reading it share. */
#ifndef BALE_OPS_INDEX_GATHER_H
#define BALE_OPS_INDEX_GATHER_H

#include "plan/pipelined.h"

/* Its inputs are the source, and then the indices in the order of the source's axes. */
typedef struct bale_gather {
    bale_array array;
    int follows[BALE_MAX_DIMS]; /* -1 for an axis with an index */
    bale_axes indexed, local;   /* of the source */
    bale_axes points;           /* the result's axes that the indices span */
} bale_gather;

/* Completes a pipelined operator whose inputs are arranged. */
void bale_gather_reader(bale_pipelined *pipelined);
extern const size_t bale_gather_pipelined_size;

#endif
