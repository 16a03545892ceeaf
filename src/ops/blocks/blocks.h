/* The node of a block function. The function gets the cells of a grid that is fixed when the node
 * is made, and always whole ones, so its result does not depend on what is asked of it, or how. */
#ifndef BALE_OPS_BLOCKS_BLOCKS_H
#define BALE_OPS_BLOCKS_BLOCKS_H

#include "function/plugin.h"
#include "graph/builder.h"

#include <bale/blocks.h>
#include <pthread.h>

/* How the inputs are cut into cells, and what those become. */
typedef struct bale_block_grid {
    bale_extents result;
    bale_layout layout; /* of the result: each block comes from one cell */
    /* Unless the function changes their shape, the cells are those very blocks. */
    bool reshaped;
    int64_t cell[BALE_MAX_DIMS]; /* for each axis of the inputs */
    int origin[BALE_MAX_DIMS]; /* for each of the result: that of the inputs, or -1 if it is new */
} bale_block_grid;

/* Its inputs all have one shape. If the function has none, the node has one that is never read. */
typedef struct bale_block_node {
    bale_array array;
    bale_block_grid grid;
    bale_block_function *function;
    bale_block_options options; /* `parameters` is the node's own copy */
    int input_count;
    bale_value *fills; /* for each input */
    pthread_mutex_t lock;
    bale_code *code; /* if the function was compiled for the node */
} bale_block_node;

extern const bale_operation bale_block_operation;

/* The inputs are snapshots. The node's `release` is null, for the caller to set once nothing can
 * fail any more. An empty result is no such node. */
bale_array *bale_build_blocks(bale_builder *in, bale_block_function *function,
                              bale_array *const *inputs, int count,
                              const bale_block_options *options);

/* cells.c. `inputs` has at least one, whatever `count` says, and all have one shape. */
bale_status bale_choose_cells(bale_block_grid *grid, bale_context *context,
                              bale_array *const *inputs, int count, const bale_dtype *dtype,
                              const bale_block_options *options, bale_error *error);

static inline bale_block_node *bale_as_block_node(const bale_array *array) {
    return array->kind->operation == &bale_block_operation ? (bale_block_node *)array : NULL;
}

#endif
