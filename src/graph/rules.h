/* The rules of elementwise operations whose operands are not all numbers. The shapes broadcast. */
#ifndef BALE_GRAPH_RULES_H
#define BALE_GRAPH_RULES_H

#include "graph/convert.h"

/* Some operand is a time. None of them takes `where` or `clip`. */
bale_array *bale_build_on_times(bale_builder *in, bale_op op, bale_array *const *operands);

/* Some operand is text or a record. */
bale_array *bale_build_on_opaque(bale_builder *in, bale_op op, bale_array *const *operands);

static inline bool bale_is_comparison(bale_op op) {
    return op >= BALE_OP_equal && op <= BALE_OP_greater_equal;
}

/* Fails, with the types of all operands. */
bale_array *bale_build_misfit(bale_builder *in, bale_op op, bale_array *const *operands);

#endif
