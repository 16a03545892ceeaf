/* A group-by that was written as a loop: a stack of one formula for each group. xarray does that.
 */
#ifndef BALE_OPS_SEGMENT_REGROUP_H
#define BALE_OPS_SEGMENT_REGROUP_H

#include "graph/arrange.h"

/* Like `bale_build_stack`. Where the parts reduce groups of one array's layers in the same way, all
 * groups of a size become one reduction, which decodes each block of that array once. */
bale_array *bale_build_regrouped(bale_builder *in, bale_array *const *parts, int64_t count,
                                 int axis);

#endif
