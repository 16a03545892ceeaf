/* Einstein's notation for sums of products. */
#ifndef BALE_OPS_LINALG_EINSUM_H
#define BALE_OPS_LINALG_EINSUM_H

#include "graph/arrange.h"

/* One operand over which nothing is summed may be live, and gives a view. */
bale_array *bale_build_einsum(bale_builder *in, const char *subscripts, bale_array *const *operands,
                              int64_t count);

/* Whether valid subscripts sum over some axis. */
bool bale_einsum_sums(const char *subscripts);

#endif
