/* The functions that make indices, and that turn those into positions in C order and back. */
#include "api/call/call.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"

enum { SMALL = 1 << 16 };

static bale_extents get_shape(bale_invocation *call, const char *name) {
    bale_extents shape = bale_get_extents(call, name);
    return BALE_STEP(call->in,
                     bale_shape_make(&shape, shape.ndim, shape.length, 1, call->in->error))
               ? shape
               : (bale_extents){0};
}

static bale_array *give_all(bale_invocation *call, bale_array *const *arrays, int count) {
    bale_expect(call, count);
    for (int i = 0; i < count; i++)
        bale_give(call, arrays[i]);
    return NULL;
}

static bale_array *open_mesh(bale_invocation *call) {
    bale_builder *in = call->in;
    int64_t count;
    bale_array **lines = bale_get_arrays(&count, call, NULL);
    if (!lines || !bale_build_allows(in, count))
        return NULL;
    for (int i = 0; i < count; i++) {
        bale_array *line = lines[i];
        if (line->shape.ndim != 1)
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "each index must be 1-D");
        if (line->dtype->kind == 'b')
            line = bale_build_flatnonzero(in, line);
        else if (bale_array_size(line) == 0)
            line = bale_build_cast(in, line, BALE_INT64);
        lines[i] = bale_build_align(in, line, i, (int)count);
    }
    return give_all(call, lines, (int)count);
}

static bale_array *indices(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_extents shape = get_shape(call, "dimensions");
    const bale_dtype *dtype =
        bale_is_given(call, "dtype") ? bale_get_dtype(call, "dtype") : BALE_INT64;
    const bool sparse = bale_get_flag(call, "sparse");
    bale_array *each[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape.ndim; axis++) {
        each[axis] = bale_build_cast(
            in, bale_build_counter(in, shape.length[axis], axis, shape.ndim), dtype);
        each[axis] = sparse ? each[axis] : bale_build_broadcast(in, each[axis], &shape);
    }
    if (sparse)
        return give_all(call, each, shape.ndim);
    return shape.ndim ? bale_build_stack(in, each, shape.ndim, 0)
                      : bale_build_full(in, dtype, &(bale_extents){1}, bale_int(0));
}

/* The variant is the comparison with `k` that holds for the diagonals in the triangle. */
static bale_array *triangle_of(bale_invocation *call, int64_t rows, int64_t columns) {
    bale_builder *in = call->in;
    return bale_build(in, (bale_op)call->entry->variant,
                      bale_build_diagonals(in, bale_max(rows, 0), bale_max(columns, 0)),
                      bale_build_number(in, bale_int(bale_get_integer(call, "k"))), NULL);
}

static bale_array *tri(bale_invocation *call) {
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    return bale_build_cast(
        call->in,
        triangle_of(call, bale_get_integer(call, "N"),
                    bale_get_integer(call, bale_is_given(call, "M") ? "M" : "N")),
        dtype ? dtype : BALE_FLOAT64);
}

static bale_array *triangle_indices(bale_invocation *call) {
    const bale_extents shape =
        bale_is_given(call, "arr")
            ? bale_get_array(call, NULL)->shape
            : (bale_extents){2,
                             {bale_get_integer(call, NULL),
                              bale_get_integer(call, bale_is_given(call, "m") ? "m" : NULL)}};
    if (shape.ndim != 2)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the array must be 2-D");
    bale_array *mask = triangle_of(call, shape.length[0], shape.length[1]), *each[2];
    bale_build_unravel(call->in, each, bale_build_flatnonzero(call->in, mask), &shape);
    return give_all(call, each, 2);
}

static bale_array *as_index(bale_builder *in, bale_array *index) {
    return bale_is_whole(index->dtype)
               ? bale_build_cast(in, index, BALE_INT64)
               : BALE_REFUSE(in, BALE_ERROR_TYPE, "indices must be integers, not %s",
                             index->dtype->name);
}

/* A large index is checked when it is computed. */
static bale_array *within(bale_builder *in, bale_array *index, int64_t length) {
    static const bale_refusal outside = {BALE_ERROR_VALUE, "an index is out of bounds"};
    bale_array *fits = BALE_BINARY(in, logical_and, BALE_WITH(in, greater_equal, index, 0),
                                   BALE_WITH(in, less, index, length));
    if (bale_array_size(index) > SMALL)
        return bale_build_require(in, index, fits, &outside);
    return bale_build_holds(in, fits) ? index
                                      : BALE_REFUSE(in, outside.code, "%s for a size of %lld",
                                                    outside.message, (long long)length);
}

bale_array *bale_build_in_mode(bale_builder *in, bale_array *index, int64_t length,
                               const bale_argument *mode) {
    const char *name = mode->type == BALE_ARGUMENT_TEXT && mode->text ? mode->text : "";
    index = as_index(in, index);
    if (strcmp(name, "wrap") == 0 && length)
        return BALE_WITH(in, remainder, index, length);
    if (strcmp(name, "clip") == 0 && length)
        return BALE_WITH(in, maximum, BALE_WITH(in, minimum, index, length - 1), 0);
    if (length && strcmp(name, "raise") != 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the mode must be 'raise', 'wrap' or 'clip'");
    return within(in, index, length);
}

static bool is_fortran(bale_invocation *call) {
    return bale_get_choice(call, "order", (const char *[]){"C", "F"}, 2);
}

static bale_array *unravel_index(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_extents shape = get_shape(call, "shape");
    const bool fortran = is_fortran(call);
    bale_extents nested = shape;
    for (int axis = 0; fortran && axis < shape.ndim; axis++)
        nested.length[axis] = shape.length[shape.ndim - 1 - axis];
    bale_array *each[BALE_MAX_DIMS];
    bale_build_unravel(
        in, each,
        within(in, as_index(in, bale_get_array(call, NULL)), bale_volume(shape.ndim, shape.length)),
        &nested);
    bale_expect(call, shape.ndim);
    for (int axis = 0; axis < shape.ndim; axis++)
        bale_give(call, each[fortran ? shape.ndim - 1 - axis : axis]);
    return NULL;
}

static bale_array *ravel_multi_index(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_extents shape = get_shape(call, "dims");
    const bale_argument *mode = bale_parameter(call, "mode");
    const bool several = mode->type == BALE_ARGUMENT_LIST;
    int64_t count, strides[BALE_MAX_DIMS];
    bale_array **each = bale_get_arrays(&count, call, NULL);
    if (!each || count != shape.ndim || (several && mode->count != count))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "give an index for each of the %d axes, and one mode or as many",
                           shape.ndim);
    for (int axis = 0; axis < count; axis++)
        each[axis] = bale_build_in_mode(in, each[axis], shape.length[axis],
                                        several ? &mode->items[axis] : mode);
    (is_fortran(call) ? bale_f_strides : bale_c_strides)(strides, shape.ndim, shape.length, 1);
    return bale_build_offsets(in, each, strides, shape.ndim);
}

#define TRIANGLE_ENTRY(name, signature, summary, comparison)                                       \
    { {name, signature, summary}, BALE_ALL_KINDS(DENSIFY), triangle_indices, BALE_OP_##comparison }

const bale_entry bale_position_entries[] = {
    {{"indices", "dimensions, dtype=None, sparse=False", "Each element's index along each axis."},
     BALE_ALL_KINDS(DENSIFY),
     indices},
    {{"ix_", "*args", "Each index along an axis of its own, so that a key takes all combinations."},
     BALE_ALL_KINDS(DENSIFY),
     open_mesh},
    {{"tri", "N, M=None, k=0, dtype=None", "Ones on and below diagonal `k`, and zeros above."},
     BALE_ALL_KINDS(DENSIFY),
     tri,
     BALE_OP_less_equal},
    TRIANGLE_ENTRY("tril_indices", "n, k=0, m=None", "The indices on and below diagonal `k`.",
                   less_equal),
    TRIANGLE_ENTRY("triu_indices", "n, k=0, m=None", "The indices on and above diagonal `k`.",
                   greater_equal),
    TRIANGLE_ENTRY("tril_indices_from", "arr, k=0", "`tril_indices` of a matrix.", less_equal),
    TRIANGLE_ENTRY("triu_indices_from", "arr, k=0", "`triu_indices` of a matrix.", greater_equal),
    {{"unravel_index", "indices, shape, order='C'", "From positions to an index for each axis."},
     BALE_ALL_KINDS(DENSIFY),
     unravel_index},
    {{"ravel_multi_index", "multi_index, dims, mode='raise', order='C'",
      "From an index for each axis to positions."},
     BALE_ALL_KINDS(DENSIFY),
     ravel_multi_index},
    {{NULL}}};
