/* What an array's lossy settings make of the values that are written to it. This happens in the
 * graph, so the encoder, the tuner and the statistics only meet the values that will be read. */
#ifndef BALE_MUTATE_LOSSY_H
#define BALE_MUTATE_LOSSY_H

#include "graph/builder.h"

/* `values` are stored elements. This thread has a transaction on the variable. */
bale_array *bale_build_lossy(bale_builder *in, bale_array *variable, bale_array *values);

#endif
