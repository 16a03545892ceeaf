/* Long sums of products. Each step sums a part in the type of the result, and the parts are added
 * in their order, in double precision. */
#ifndef BALE_OPS_LINALG_TOTALS_H
#define BALE_OPS_LINALG_TOTALS_H

#include "plan/blocking.h"

int64_t bale_totals_bytes(const bale_dtype *dtype, int64_t count);

/* Leaves zeros in `part`. */
void bale_totals_add(void *totals, void *part, const bale_dtype *dtype, int64_t count);

/* Converts them to `dtype`, in their place. */
void bale_totals_round(void *totals, const bale_dtype *dtype, int64_t count);

/* The first member of the state of a blocking operator that writes a product. */
typedef struct bale_summation {
    bale_blocking blocking;
    bale_array *target;
    bale_box box; /* what is needed of it */
    bool half;    /* only the upper half of it is computed */
} bale_summation;

/* Makes it a blocking operator along the summed axis, whose visits each add to all of the box, in
 * their slot.
 */
void bale_summation_split(bale_summation *self);

#endif
