/* Unrolls a reduction over a short axis that no block spans, such as the bands of an image. So
 *
 *     max(a, axis=0)        becomes        maximum(maximum(a[0], a[1]), a[2])
 *
 * which fuses into what reads it. As a reduction it would keep a state for each result, and store
 * a large share of the array uncompressed. The arithmetic and its order stay the same. */
#ifndef BALE_PLAN_REWRITE_UNROLL_H
#define BALE_PLAN_REWRITE_UNROLL_H

#include "graph/builder.h"

/* The values of `bale_build_fold`, or null if there is nothing to gain. */
bale_array *bale_unroll_fold(bale_builder *in, bale_statistic statistic, bale_array *array,
                             bale_axes axes, const bale_dtype *dtype);

#endif
