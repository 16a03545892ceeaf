/* Products of vectors and matrices, as fused sums of elementwise products. */
#ifndef BALE_OPS_PRODUCTS_H
#define BALE_OPS_PRODUCTS_H

#include "graph/arrange.h"

/* Sums over the last `count` axes, which must match. The others broadcast. */
bale_array *bale_build_dot(bale_builder *in, bale_array *a, bale_array *b, int count);

bale_array *bale_build_matmul(bale_builder *in, bale_array *a, bale_array *b);

#endif
