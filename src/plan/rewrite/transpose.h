/* Transpose pushdown: what is computed from transposed views is computed in the order of their
 * bases, and transposed once. So
 *
 *     a.T + b.T * c.T        becomes        (a + b * c).T
 *
 * with a fence under the transpose, so that the view does not reach through to the operands again.
 * Each block of those is then decoded once, and at most the sum needs a copy in another layout. A
 * result in memory needs none: it gets the blocks of `a`, transposed. */
#ifndef BALE_PLAN_REWRITE_TRANSPOSE_H
#define BALE_PLAN_REWRITE_TRANSPOSE_H

#include "graph/builder.h"

/* The same values; the array itself if there is nothing to gain. */
bale_array *bale_push_down_transpose(bale_builder *in, bale_array *values);

/* Changes `layout`, which was chosen for `values` by default, where a transposed one is better. */
bale_status bale_transpose_layout(bale_layout *layout, const bale_array *values,
                                  const bale_settings *settings, int item_size, bale_error *error);

#endif
