/* Builds a formula of several nodes without checking each step. After a failure the first error
 * stays, and every call gives a 0-d stand-in that is good only for passing on. All results are
 * borrowed until `bale_build_finish`. */
#ifndef BALE_GRAPH_BUILDER_H
#define BALE_GRAPH_BUILDER_H

#include "array/moment.h"
#include "base/error.h"
#include "graph/graph.h"

typedef struct bale_builder {
    bale_context *context;
    bale_error *error;
    bale_status status;
    int count;
    bale_array *made[24];
    bale_array **more; /* those after them */
    void **memory;     /* a list: each starts with the address of the next */
    bale_array *next;  /* for the call in BALE_MAKE to set */
    bale_array nothing;
    bale_tally tally;   /* goes on each array that it makes */
    bale_moment moment; /* of all its snapshots */
} bale_builder;

static inline bool bale_build_ok(const bale_builder *in) { return in->status == BALE_OK; }

/* Makes the call unless the builder has failed, and tells whether all is well after it. */
#define BALE_STEP(in, call) (bale_build_ok(in) && bale_build_note(in, call))
/* The same for a call that makes an array in `(in)->next`. It gives that array. */
#define BALE_MAKE(in, call) bale_build_adopt(in, BALE_STEP(in, call))
/* Fails, unless the builder has already. It gives the stand-in. */
#define BALE_REFUSE(in, code, ...) BALE_MAKE(in, BALE_FAIL((in)->error, code, __VA_ARGS__))

static inline bool bale_build_note(bale_builder *in, bale_status status) {
    in->status = bale_build_ok(in) ? status : in->status;
    return bale_build_ok(in);
}

bale_array *bale_build_adopt(bale_builder *in, bool made);
static inline bale_array *bale_build_nothing(bale_builder *in) {
    return bale_build_adopt(in, false);
}

/* Hands out `array` unless `result` is null, and releases all else. */
bale_status bale_build_finish(bale_array **result, bale_builder *in, bale_array *array);

/* Zeroed room for `count` objects, until the builder is finished. Null after a failure. */
void *bale_build_memory(bale_builder *in, int64_t count, size_t size);

/* A node of `size` bytes that starts with a handle, and holds the inputs. Null after a failure. */
void *bale_build_node(bale_builder *in, const bale_kind *kind, size_t size, const bale_dtype *dtype,
                      const bale_extents *shape, bale_array *const *inputs, int64_t count);

/* Operands beyond the operation's arity are ignored. */
bale_array *bale_build(bale_builder *in, bale_op op, bale_array *a, bale_array *b, bale_array *c);
#define BALE_UNARY(in, op, a) bale_build(in, BALE_OP_##op, a, NULL, NULL)
#define BALE_BINARY(in, op, a, b) bale_build(in, BALE_OP_##op, a, b, NULL)
#define BALE_WHERE(in, condition, a, b) bale_build(in, BALE_OP_where, condition, a, b)
/* With a plain integer on the right. */
#define BALE_WITH(in, op, a, integer)                                                              \
    BALE_BINARY(in, op, a, bale_build_number(in, bale_int(integer)))

bale_array *bale_build_cast(bale_builder *in, bale_array *array, const bale_dtype *dtype);
bale_array *bale_build_snapshot(bale_builder *in, bale_array *array);
bale_array *bale_build_number(bale_builder *in, bale_number number);
bale_array *bale_build_full(bale_builder *in, const bale_dtype *dtype, const bale_extents *shape,
                            bale_number value);

/* One of the graph's own unary operations, with the result type `dtype`. */
bale_array *bale_build_own(bale_builder *in, bale_op op, bale_array *array,
                           const bale_dtype *dtype);

/* The keys of kernel/keys.h: `op` is BALE_OP_KEY or BALE_OP_RANK. */
bale_array *bale_build_keys(bale_builder *in, bale_op op, bale_array *array);

/* `values`, whose computing fails with `refusal` wherever `condition` is false. */
bale_array *bale_build_require(bale_builder *in, bale_array *values, bale_array *condition,
                               const bale_refusal *refusal);

/* The int64 numbers from 0 to just below `count`, along `axis` of `ndim` axes. */
bale_array *bale_build_counter(bale_builder *in, int64_t count, int axis, int ndim);

/* A reduction node, of the array in its working dtype. The array must not be empty along `axes`,
 * which the result keeps. */
bale_array *bale_build_fold(bale_builder *in, bale_statistic statistic, bale_array *array,
                            bale_axes axes, const bale_dtype *dtype, double correction);

#endif
