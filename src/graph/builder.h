/* Builds a formula of several nodes without checking each step. After a failure every call gives
 * null, and the first error stays. All results are borrowed until `bale_build_finish`. */
#ifndef BALE_GRAPH_BUILDER_H
#define BALE_GRAPH_BUILDER_H

#include "graph/graph.h"

typedef struct bale_builder {
    bale_context *context;
    bale_error *error;
    bale_status status;
    int count;
    bale_array *made[24];
} bale_builder;

/* Operands beyond the operation's arity are ignored. */
bale_array *bale_build(bale_builder *builder, bale_op op, bale_array *a, bale_array *b,
                       bale_array *c);
bale_array *bale_build_cast(bale_builder *builder, bale_array *array, const bale_dtype *dtype);
bale_array *bale_build_number(bale_builder *builder, bale_number number);

/* Hands out `array`, and releases all else. */
bale_status bale_build_finish(bale_array **result, bale_builder *builder, bale_array *array);

#endif
