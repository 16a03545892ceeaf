/* The rules for calling a scalar function of the caller's. */
#ifndef BALE_GRAPH_UDF_RULES_H
#define BALE_GRAPH_UDF_RULES_H

#include "graph/builder.h"

/* The operands are snapshots, and as many as the function takes. */
bale_array *bale_build_udf(bale_builder *in, bale_udf *udf, bale_array *const *operands);

#endif
