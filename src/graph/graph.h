/* Lazy arrays. A node never changes, its inputs are snapshots, and it knows nothing of how it will
 * be run. The functions that build one take snapshots, and raise every error of shape and type. */
#ifndef BALE_GRAPH_GRAPH_H
#define BALE_GRAPH_GRAPH_H

#include "array/array.h"
#include "graph/map.h"
#include "kernel/items.h"

#include <bale/compute.h>
#include <bale/create.h>
#include <bale/udf.h>

/* In place of a bale_op, the graph has these of its own. */
#define BALE_OP_CAST BALE_OP_COUNT                      /* converts its input to its own dtype */
#define BALE_OP_TRUNCATE ((bale_op)(BALE_OP_COUNT + 1)) /* clears the low bits of a float */
#define BALE_OP_ITEMS ((bale_op)(BALE_OP_COUNT + 2))    /* the node has its own loop */
#define BALE_OP_KEY ((bale_op)(BALE_OP_COUNT + 3))      /* these three are in kernel/keys.h */
#define BALE_OP_RANK ((bale_op)(BALE_OP_COUNT + 4))
#define BALE_OP_UNKEY ((bale_op)(BALE_OP_COUNT + 5))
#define BALE_OP_REQUIRE ((bale_op)(BALE_OP_COUNT + 6)) /* fails at a bool that is false */
#define BALE_OP_SNAP ((bale_op)(BALE_OP_COUNT + 7))    /* rounds a float to a lattice */

typedef struct bale_refusal {
    bale_status code;
    const char *message;
} bale_refusal;

/* The inputs have the types that the kernel takes; the last one's selects it. */
typedef struct bale_elementwise {
    bale_array array;
    bale_op op;
    bale_item_loop *items;
    bale_udf *udf; /* held; in place of `items` */
    int offset;
    const bale_refusal *refusal; /* how REQUIRE fails */
    bale_array *inputs[];
} bale_elementwise;

typedef struct bale_view {
    bale_array array;
    bale_map map;
    bool read_only;
    bale_array *base; /* never a view itself; a live array, unless the view is a snapshot */
} bale_view;

/* It keeps the reduced axes, along which its one input is not empty. */
typedef struct bale_reduction {
    bale_array array;
    bale_statistic statistic;
    bale_axes axes;
    double correction;
} bale_reduction;

struct bale_job;

/* The interface of a node with an algorithm of its own. Neither it nor its inputs are empty. */
typedef struct bale_operation {
    /* Optional: narrows `part`, which comes as all of an input, to what a box of the node needs. */
    void (*needs)(bale_box *part, const bale_array *node, int index, const bale_box *box);
    /* Adds operators to the job's plan, and reads no element. Each is blocking (plan/blocking.h) or
     * pipelined (plan/pipelined.h), and has the code that will run. Gives a stored array of the
     * node's shape, of which later operators can read at least `needed`. The caller releases a
     * result that is set, even if this fails. */
    bale_status (*plan)(bale_array **result, struct bale_job *job, bale_array *node,
                        const bale_box *needed);
    bool costly; /* `plan` wants to know whether its step is shared */
    /* `plan` schedules the inputs that it needs by itself. The job's schedule lists only the first,
     * so that its time does not grow with their number. */
    bool schedules_inputs;
    /* Optional, for rewrites: see `bale_joined_axis` and `bale_taken_axis`. */
    int (*joined_axis)(const bale_array *node);
    int (*taken_axis)(const bale_array *node);
} bale_operation;

#define BALE_NEGATIVE_POWER "integers to negative integer powers are not allowed"

extern const bale_kind bale_elementwise_kind, bale_view_kind, bale_reduction_kind;

static inline const bale_reduction *bale_as_reduction(const bale_array *node) {
    return node->kind == &bale_reduction_kind ? (const bale_reduction *)node : NULL;
}

/* The axis along which the node joins its inputs; -1 if it is no concatenation. */
int bale_joined_axis(const bale_array *node);
bale_array *bale_longest_part(const bale_array *node);

/* Of the array that a view or a concatenation shows first; null if that has none. */
const struct bale_encoding *bale_shown_encoding(const bale_array *array);

/* The axis along which the node takes layers by a 1-D index; -1 if it is anything else. */
int bale_taken_axis(const bale_array *node);

/* A box of an input that holds all that `box` of the node needs. False if that is nothing. */
bool bale_input_needs(bale_box *part, const bale_array *node, int index, const bale_box *box);

/* Makes `part` span all of `axes`. */
void bale_whole_axes(bale_box *part, const bale_extents *shape, bale_axes axes);

const char *bale_op_name(bale_op op);
int bale_op_arity(bale_op op);
bool bale_op_find(bale_op *op, const char *name);

/* Operands but the first may be null. They must share a context. */
bale_status bale_broadcast_all(bale_extents *shape, bale_array *const *operands, int count,
                               bale_error *error);

/* Applies NumPy's type rules. The bounds of a clip may be null. */
bale_status bale_graph_apply(bale_array **result, bale_op op, bale_array *const *operands,
                             bale_error *error);

/* Adds one node as it is. The shapes must broadcast. */
bale_status bale_graph_node(bale_array **result, bale_op op, const bale_dtype *dtype,
                            bale_array *const *inputs, int count, bale_error *error);

/* A node that does to other inputs what `model` does; and whether two nodes do the same. */
bale_status bale_graph_node_like(bale_array **result, const bale_elementwise *model,
                                 bale_array *const *inputs, bale_error *error);
bool bale_does_the_same(const bale_elementwise *a, const bale_elementwise *b);

/* A weak number that does not fit `dtype` is an error; an array wraps around. */
bale_status bale_graph_cast(bale_array **result, bale_array *array, const bale_dtype *dtype,
                            bale_error *error);

/* Keeps `bits` of the mantissa of a float; with 0, all. */
bale_status bale_graph_truncate(bale_array **result, bale_array *array, int bits,
                                bale_error *error);

bale_status bale_graph_round(bale_array **result, bale_array *array, int decimals,
                             bale_error *error);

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

static inline int64_t bale_slice_step(const bale_index *range) {
    return range->type == BALE_INDEX_ALL || range->step == BALE_OMITTED || !range->step
               ? 1
               : range->step;
}

/* Whether both are views, of one base and in the same way. */
bool bale_is_same_view(const bale_array *a, const bale_array *b);

/* Fails if the view reaches beyond a base of this shape. */
bale_status bale_view_check(const bale_view *view, const bale_extents *shape, bale_error *error);

#endif
