/* Lazy arrays. A node never changes, its inputs are snapshots, and it knows nothing of how it will
 * be run. The functions that build one take snapshots, and raise every error of shape and type. */
#ifndef BALE_GRAPH_GRAPH_H
#define BALE_GRAPH_GRAPH_H

#include "array/array.h"
#include "graph/map.h"

#include <bale/compute.h>

/* In place of a bale_op: converts its input to its own dtype. */
#define BALE_OP_CAST BALE_OP_COUNT
/* And: clears the low bits of a float. */
#define BALE_OP_TRUNCATE ((bale_op)(BALE_OP_COUNT + 1))

/* The inputs have the types that the kernel takes; the last one's selects it. */
typedef struct bale_elementwise {
    bale_array array;
    bale_op op;
    bale_array *inputs[BALE_MAX_ARITY];
} bale_elementwise;

typedef struct bale_view {
    bale_array array;
    bale_map map;
    bale_array *base; /* never a view itself; a live array, unless the view is a snapshot */
} bale_view;

typedef struct bale_reduction {
    bale_array array;
    bale_statistic statistic;
    bale_axes axes;
    double correction;
    bale_array *input; /* not empty along `axes` */
} bale_reduction;

#define BALE_NEGATIVE_POWER "integers to negative integer powers are not allowed"

extern const bale_kind bale_elementwise_kind, bale_view_kind, bale_reduction_kind;

const char *bale_op_name(bale_op op);
int bale_op_arity(bale_op op);
bool bale_op_find(bale_op *op, const char *name);

/* Applies NumPy's type rules. The bounds of a clip may be null. */
bale_status bale_graph_apply(bale_array **result, bale_op op, bale_array *const *operands,
                             bale_error *error);

/* Adds one node as it is. The shapes must broadcast. */
bale_status bale_graph_node(bale_array **result, bale_op op, const bale_dtype *dtype,
                            bale_array *const *inputs, int count, bale_error *error);

/* A weak number that does not fit `dtype` is an error; an array wraps around. */
bale_status bale_graph_cast(bale_array **result, bale_array *array, const bale_dtype *dtype,
                            bale_error *error);

/* Keeps `bits` of the mantissa of a float; with 0, all. */
bale_status bale_graph_truncate(bale_array **result, bale_array *array, int bits,
                                bale_error *error);

bale_status bale_graph_round(bale_array **result, bale_array *array, int decimals,
                             bale_error *error);

bale_status bale_graph_reduce(bale_array **result, const char *name, bale_array *array,
                              const bale_reduce_options *options, bale_error *error);
bool bale_is_reduction_name(const char *name);

bale_status bale_graph_view(bale_array **result, bale_array *base, const bale_extents *shape,
                            const bale_map *map, bale_error *error);
bale_status bale_graph_slice(bale_array **result, bale_array *array, const bale_index *key,
                             int count, bale_error *error);

/* As assignment broadcasts: leading axes of length 1 may also be dropped. */
bale_status bale_graph_broadcast(bale_array **result, bale_array *array, const bale_extents *shape,
                                 bale_error *error);

/* Null for `start` is the origin, and for `count` all that follows. */
bale_status bale_graph_box(bale_array **result, bale_array *array, const int64_t *start,
                           const int64_t *count, bale_error *error);

/* Fails if the view reaches beyond a base of this shape. */
bale_status bale_view_check(const bale_view *view, const bale_extents *shape, bale_error *error);

#endif
