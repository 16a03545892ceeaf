/* Block functions: the caller's own code, run on the blocks of arrays as part of a lazy result. */
#ifndef BALE_BLOCKS_H
#define BALE_BLOCKS_H

#include "dtype.h"
#include "storage.h"

BALE_BEGIN_DECLS

#define BALE_MAX_BLOCK_PARAMETERS 128

/* What lies beyond the ends of a b c d. The names and the rules are those of scipy.ndimage,
 * but for the last. */
typedef enum bale_boundary {
    BALE_BOUNDARY_REFLECT = 0, /* b a | a b c d | d c */
    BALE_BOUNDARY_MIRROR,      /* c b | a b c d | c b */
    BALE_BOUNDARY_NEAREST,     /* a a | a b c d | d d */
    BALE_BOUNDARY_WRAP,        /* c d | a b c d | a b */
    BALE_BOUNDARY_CONSTANT,    /* k k | a b c d | k k */
    BALE_BOUNDARY_NONE         /*     | a b c d |      The halo ends with the array. */
} bale_boundary;

/* Reads "reflect", "mirror", "nearest", "wrap", "constant" or "none". */
BALE_API BALE_MUST_CHECK bale_status bale_parse_boundary(bale_boundary *boundary, const char *name,
                                                         bale_error *error);

/* The neighbours that a function needs along one axis. */
typedef struct bale_halo {
    int64_t before, after;
    bale_boundary boundary;
} bale_halo;

typedef struct bale_typed_data {
    const bale_dtype *dtype;
    const void *data;
    int64_t count; /* of elements */
} bale_typed_data;

/* One call of a block function. All of it lasts only until the function returns. */
typedef struct bale_block_call {
    int ndim;
    const int64_t *shape;         /* of the whole inputs */
    const int64_t *start, *count; /* where the block lies in them; it is never empty */
    const bale_halo *halo;        /* for each axis: what this block has of it */
    /* Each input points at the block's first element. Its halo lies around that, so the element at
     * (i, j) is `data[i * strides[0] + j]`, for i from `-halo[0].before` on. */
    const bale_typed_data *inputs;
    const int64_t *strides; /* in elements, and the same for all inputs; the last is 1 */
    int input_count;
    const bale_typed_data *parameters;
    int parameter_count;
    const bale_dtype *dtype;
    void *output;  /* to be filled in C order; it has no halo */
    int64_t items; /* the product of `result_count` */
    void *user;
    /* Where the output lies in the result: as `start` and `count`, unless the shape changes. */
    int result_ndim;
    const int64_t *result_start, *result_count;
    uint64_t reserved[4];
} bale_block_call;

/* To fail, it fills `error->message` and returns a code; the call that wanted the elements then
 * fails with those. It runs on any of the context's threads, and may get a block more than once. */
typedef bale_status bale_block_function(const bale_block_call *block, bale_error *error);

typedef struct bale_block_options {
    const bale_dtype *dtype;   /* of the result; null for the inputs' common type */
    const bale_extents *shape; /* the inputs are broadcast with it; required if there are none */
    bale_halo halo[BALE_MAX_DIMS];
    bale_number fill; /* the k of BALE_BOUNDARY_CONSTANT; inputs that are no numbers get zeros */
    /* By default the function gets the blocks of the first input that has any, and with a halo
     * several of them as one. */
    bool by_chunk;                     /* whole chunks instead */
    bale_extents blocks;               /* or boxes of these lengths; -1 is a whole axis */
    const bale_typed_data *parameters; /* copied, with their data */
    int parameter_count;
    bool serial;                 /* the function must not run on several threads at once */
    void (*release)(void *user); /* called when the result goes; not if the call fails */
    void *user;

    /* For a function that changes a block's shape. Each mask has the bit `1 << axis`. */
    uint32_t drop_axes; /* of the inputs; a block has all of each */
    uint32_t new_axes;  /* of the result; their length is 1 unless `result_blocks` has another */
    /* The shape that it gives for a box of `blocks`, or without those for a whole chunk; -1 leaves
     * an axis as it is. At the end of an axis a shorter block gives its share, rounded up. */
    const bale_extents *result_blocks;
    const bale_extents *result_shape; /* where that last block gives another length; else -1 */
    uint64_t reserved[8];             /* zero */
} bale_block_options;

/* A lazy array whose blocks come from `function`. The inputs are broadcast to one shape, which is
 * the result's unless the options change it, and keep their dtypes. */
BALE_API BALE_MUST_CHECK bale_status bale_map_blocks(bale_array **result, bale_context *context,
                                                     bale_block_function *function,
                                                     bale_array *const *inputs, int count,
                                                     const bale_block_options *options,
                                                     bale_error *error);

/* The same with the block function `name` of `code`, which is LLVM bitcode or IR. A null name
 * stands for its only one. Each call compiles it. */
BALE_API BALE_MUST_CHECK bale_status bale_map_blocks_llvm(
    bale_array **result, bale_context *context, const void *code, size_t size, const char *name,
    bale_array *const *inputs, int count, const bale_block_options *options, bale_error *error);

BALE_END_DECLS

#endif
