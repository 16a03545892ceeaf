/* Derivatives and integrals along an axis, by the formulas of NumPy's `gradient` and `trapezoid`.
 * `steps` are the distances from each layer to the next. */
#ifndef BALE_OPS_WINDOW_CALCULUS_H
#define BALE_OPS_WINDOW_CALCULUS_H

#include "graph/arrange.h"

/* `steps` is one number, or 1-D and then read now. The axis must be longer than `edge_order`, which
 * is 1 or 2. Integers give float64. */
bale_array *bale_build_gradient(bale_builder *in, bale_array *values, int axis, bale_array *steps,
                                int edge_order);

/* `steps` has the axes of `values`, and broadcasts to their differences. The result lacks `axis`.
 */
bale_array *bale_build_trapezoid(bale_builder *in, bale_array *values, int axis, bale_array *steps);

#endif
