/* Storing what is computed from transposed views. It is computed in the order of their bases, and
 * turned once. In memory its blocks are turned too, so that each comes from one block of a base. */
#ifndef BALE_PLAN_REWRITE_TRANSPOSE_H
#define BALE_PLAN_REWRITE_TRANSPOSE_H

#include "graph/builder.h"

/* The same values; the array itself if there is nothing to gain. */
bale_array *bale_build_turned(bale_builder *in, bale_array *values);

/* Changes `layout`, which was chosen for `values` by default, where a turned one is better. */
bale_status bale_turn_layout(bale_layout *layout, const bale_array *values,
                             const bale_settings *settings, int item_size, bale_error *error);

#endif
