/* What an array's lossy settings make of the values that are written to it. This happens in the
 * graph, so the encoder, the tuner and the statistics only meet the values that will be read. */
#ifndef BALE_MUTATE_LOSSY_H
#define BALE_MUTATE_LOSSY_H

#include "array/variable.h"
#include "graph/builder.h"

/* `values` are stored elements. The target's version is chunked. */
bale_array *bale_build_lossy(bale_builder *in, const bale_state *target, bale_array *values);

#endif
