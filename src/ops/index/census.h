/* Counting the true elements of a mask, in the order of its blocks and without those that their
 * summaries settle. */
#ifndef BALE_OPS_INDEX_CENSUS_H
#define BALE_OPS_INDEX_CENSUS_H

#include "graph/arrange.h"

/* Segments cut the mask in C order. The arrays are the builder's. */
typedef struct bale_census {
    int64_t segment, segments; /* their length and their number */
    int64_t total;
    const int64_t *counts;    /* for each segment */
    const int64_t *positions; /* all of them, ascending; null unless they are few */
} bale_census;

/* Computes now. After a failure, none is true. */
bale_census bale_build_census(bale_builder *in, bale_array *mask);

#endif
