/* Assigning to a large lazy array makes its formula longer, and stores none of it. */
#ifndef BALE_OPS_INDEX_ASSIGN_LAZILY_H
#define BALE_OPS_INDEX_ASSIGN_LAZILY_H

#include "graph/arrange.h"

/* Whether an array that is being assigned to is lazy, and worth keeping so. */
bool bale_stays_lazy(const bale_builder *in, bale_array *array);

/* `values` go to the elements of `variable` that `indices` give, one for each of its axes and with
 * the values' number of axes. False, with nothing done, if the variable has to be stored for it. */
bool bale_assign_lazily(bale_builder *in, bale_array *variable, bale_array *const *indices,
                        bale_array *values);

/* The same for values in the shape of a region. */
bool bale_assign_region_lazily(bale_builder *in, bale_array *variable, const bale_region *region,
                               bale_array *values);

#endif
