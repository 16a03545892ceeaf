/* The products, and diagonals. Those of `linalg` follow the Array API where NumPy's own differ. */
#include "ops/linalg/products.h"

#include "api/call/call.h"
#include "kinds/dispatch.h"
#include "kinds/quantized/quantized.h"
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/linalg/plan.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

static bale_array *second_array(bale_invocation *call) {
    return bale_get_array(call, call->parameters[1].name);
}

static bale_structure get_structure(bale_invocation *call, const char *name) {
    static const char *const names[] = {"general", "lower", "upper", "symmetric_lower",
                                        "symmetric_upper"};
    return (bale_structure)bale_get_choice(call, name, names, BALE_COUNT(names));
}

static bale_array *matmul(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL), *b = second_array(call);
    const bale_structure structures[] = {get_structure(call, "left"), get_structure(call, "right")};
    bale_array *own = NULL;
    if (call->kind && !structures[0] && !structures[1]) {
        own = bale_sparse_matmul(call->in, a, b);
        own = own ? own : bale_quantized_matmul(call->in, a, b);
    }
    return own ? own : bale_build_structured_matmul(call->in, a, b, structures);
}

/* Moves the axis that a parameter names to the end. */
static bale_array *lanes_last(bale_invocation *call, bale_array *array, const char *name) {
    const int ndim = array->shape.ndim, axis = bale_get_axis(call, name, ndim);
    return bale_build_ok(call->in) ? bale_build_move(call->in, array, bale_axis_set(axis), ndim - 1)
                                   : array;
}

static bale_array *vecdot(bale_invocation *call) {
    bale_array *a = lanes_last(call, bale_get_array(call, NULL), "axis");
    return bale_build_dot(call->in, bale_build_conjugate(call->in, a),
                          lanes_last(call, second_array(call), "axis"), 1);
}

static bale_array *vdot(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *a = bale_build_conjugate(in, bale_get_array(call, NULL)), *b = second_array(call);
    if (bale_shape_equal(&a->shape, &b->shape))
        return bale_build_dot(in, a, b, a->shape.ndim);
    return bale_build_dot(in, bale_build_ravel(in, a), bale_build_ravel(in, b), 1);
}

/* The variant says how far from its end the second array's axis is. */
static bale_array *dot(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *a = bale_get_array(call, NULL), *b = second_array(call);
    bale_array *own = call->kind ? bale_sparse_matmul(in, a, b) : NULL;
    if (own)
        return own;
    if (a->shape.ndim == 0 || b->shape.ndim == 0)
        return bale_build_dot(in, a, b, 0);
    const int axis = (int)bale_max(b->shape.ndim - call->entry->variant, 0);
    return bale_build_tensordot(in, a, bale_build_move(in, b, bale_axis_set(axis), 0), 1);
}

/* The variant says that the arrays must be vectors. */
static bale_array *outer(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *a = bale_get_array(call, NULL), *b = second_array(call);
    if (call->entry->variant && (a->shape.ndim != 1 || b->shape.ndim != 1))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the arrays must be 1-D, but have %d and %d axes",
                           a->shape.ndim, b->shape.ndim);
    return bale_build_tensordot(in, bale_build_ravel(in, a), bale_build_ravel(in, b), 0);
}

/* Moves the listed axes, in their order, to the end or the front. Gives how many there are. */
static int gather_axes(bale_invocation *call, bale_array **array, bale_argument list, bool front) {
    const int ndim = (*array)->shape.ndim;
    int summed[BALE_MAX_DIMS], order[BALE_MAX_DIMS] = {0};
    call->parameters[2] = list;
    call->parameters[2].name = "axes";
    const bale_axes axes = bale_get_axes(summed, call, "axes", ndim);
    if (!bale_build_ok(call->in))
        return 0;
    const int count = __builtin_popcount(axes);
    for (int axis = 0, at = front ? count : 0; axis < ndim; axis++)
        if (!bale_has_axis(axes, axis))
            order[at++] = axis;
    memcpy(order + (front ? 0 : ndim - count), summed, (size_t)count * sizeof *order);
    *array = bale_build_permute(call->in, *array, order);
    return count;
}

static bale_array *tensordot(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *a = bale_get_array(call, NULL), *b = second_array(call);
    const bale_argument given = *bale_parameter(call, "axes");
    const bool listed = given.type == BALE_ARGUMENT_LIST;
    int64_t count = listed ? 0 : bale_get_integer(call, "axes");
    if (count < 0 || count > bale_min(a->shape.ndim, b->shape.ndim) ||
        (listed && (given.count != 2 || !given.items[0].type || !given.items[1].type)))
        return BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "`axes` must be a number of axes that both arrays have, or a list of axes for each");
    if (listed) {
        count = gather_axes(call, &a, given.items[0], false);
        if (gather_axes(call, &b, given.items[1], true) != count)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "give as many axes for each array");
    }
    return bale_build_ok(in) ? bale_build_tensordot(in, a, b, (int)count) : bale_build_nothing(in);
}

static bale_array *cross(bale_invocation *call) {
    const bool one = bale_is_given(call, "axis");
    bale_array *a = lanes_last(call, bale_get_array(call, NULL), one ? "axis" : "axisa");
    bale_array *b = lanes_last(call, second_array(call), one ? "axis" : "axisb");
    bale_array *result = bale_build_cross(call->in, a, b);
    const int ndim = result->shape.ndim, axis = bale_get_axis(call, one ? "axis" : "axisc", ndim);
    return bale_build_ok(call->in)
               ? bale_build_move(call->in, result, bale_axis_set(ndim - 1), axis)
               : result;
}

/* The variant says that it is summed. */
static bale_array *diagonal(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const int ndim = array->shape.ndim;
    if (ndim < 2)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the array needs at least two axes");
    const bool named = bale_is_given(call, "axis1");
    const int rows = named ? bale_get_axis(call, "axis1", ndim) : ndim - 2;
    const int columns = named ? bale_get_axis(call, "axis2", ndim) : ndim - 1;
    if (rows == columns)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the two axes must differ");
    const int64_t offset = bale_get_integer(call, "offset");
    if (!call->entry->variant && !bale_as_sparse(array))
        return bale_view_diagonal(in, bale_get_viewed(call, call->parameters), offset, rows,
                                  columns);
    array = (bale_as_sparse(array) ? bale_sparse_diagonal : bale_build_diagonal)(in, array, offset,
                                                                                 rows, columns);
    if (!call->entry->variant)
        return array;
    const bale_reduce_request request = {bale_axis_set(ndim - 2), bale_get_dtype(call, "dtype")};
    return bale_kinds_squeeze(in, bale_kinds_reduce(in, "sum", array, &request), request.axes);
}

/* Each axis of `a` gets the same axis of `b` after it, and the pairs are then merged. */
static bale_array *kron(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *a = bale_get_array(call, NULL), *b = bale_get_array(call, "b");
    bale_extents shape = {(int)bale_max(a->shape.ndim, b->shape.ndim)};
    if (!bale_build_allows(in, 2 * (int64_t)shape.ndim))
        return bale_build_nothing(in);
    a = bale_build_align(in, a, shape.ndim - a->shape.ndim, shape.ndim);
    b = bale_build_align(in, b, shape.ndim - b->shape.ndim, shape.ndim);
    bale_axes even = 0;
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.length[axis] = bale_size_mul(a->shape.length[axis], b->shape.length[axis]);
        even |= bale_axis_set(2 * axis);
    }
    return bale_build_reshape(in,
                              BALE_BINARY(in, multiply, bale_build_expand(in, a, even << 1),
                                          bale_build_expand(in, b, even)),
                              &shape);
}

static bale_array *advise(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    const int64_t length[] = {bale_get_integer(call, "m"), bale_get_integer(call, "n"),
                              bale_get_integer(call, "k")};
    if (bale_min(bale_min(length[0], length[1]), length[2]) < 1)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the lengths must be positive");
    bale_settings settings;
    int64_t sides[4][2];
    bale_context_settings(&settings, in->context);
    bale_advise_factors(sides, &settings, dtype ? dtype : BALE_FLOAT64, length);
    bale_expect(call, BALE_COUNT(sides));
    for (int i = 0; i < BALE_COUNT(sides); i++)
        bale_give(call, bale_build_list(in, BALE_INT64, sides[i], 2));
    return NULL;
}

#define IN_BOTH(name, signature, summary, ...)                                                     \
    {{name, signature, summary}, __VA_ARGS__}, { {"linalg." name, signature, summary}, __VA_ARGS__ }

const bale_entry bale_product_entries[] = {
    IN_BOTH("matmul", "x1, x2, /, out=None, *, left='general', right='general'",
            "The matrix product. `left` and `right` can declare an operand 'lower', 'upper', "
            "'symmetric_lower' or 'symmetric_upper'.",
            BALE_KINDS(OWN, DENSIFY, OWN), matmul),
    IN_BOTH("vecdot", "x1, x2, /, *, axis=-1",
            "The dot product of each pair of vectors, with the first conjugated.",
            BALE_ALL_KINDS(DENSIFY), vecdot),
    IN_BOTH("tensordot", "a, b, axes=2", "The sum of products over pairs of axes.",
            BALE_ALL_KINDS(DENSIFY), tensordot),
    {{"dot", "a, b, out=None", "The sum of products over a's last axis and b's last but one."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     dot,
     2},
    {{"inner", "a, b, /", "The sum of products over the last axes."},
     BALE_ALL_KINDS(DENSIFY),
     dot,
     1},
    {{"vdot", "a, b, /", "The dot product of all elements, with the first conjugated."},
     BALE_ALL_KINDS(DENSIFY),
     vdot},
    {{"outer", "a, b, out=None", "The product of each pair of elements."},
     BALE_ALL_KINDS(DENSIFY),
     outer},
    {{"kron", "a, b", "The Kronecker product: a block of `b` times each element of `a`."},
     BALE_ALL_KINDS(DENSIFY),
     kron},
    {{"linalg.outer", "x1, x2, /", "The product of each pair of elements."},
     BALE_ALL_KINDS(DENSIFY),
     outer,
     true},
    {{"cross", "a, b, axisa=-1, axisb=-1, axisc=-1, axis=None",
      "The cross product of vectors of 3."},
     BALE_ALL_KINDS(DENSIFY),
     cross},
    {{"linalg.cross", "x1, x2, /, *, axis=-1", "The cross product of vectors of 3."},
     BALE_ALL_KINDS(DENSIFY),
     cross},
    {{"diagonal", "a, offset=0, axis1=0, axis2=1", "A diagonal of two axes, as the last axis."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     diagonal,
     0,
     BALE_READ_ONLY},
    {{"linalg.diagonal", "x, /, *, offset=0", "A diagonal of each matrix."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     diagonal,
     0,
     BALE_READ_ONLY},
    {{"trace", "a, offset=0, axis1=0, axis2=1, dtype=None, out=None", "The sum of a diagonal."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     diagonal,
     true},
    {{"linalg.trace", "x, /, *, offset=0, dtype=None", "The sum of a diagonal of each matrix."},
     BALE_KINDS(OWN, DENSIFY, DENSIFY),
     diagonal,
     true},
    {{"linalg.advise", "m, k, n, dtype=None",
      "The best chunks and blocks for an m by k matrix, and for the k by n one that it "
      "multiplies."},
     BALE_ALL_KINDS(DENSIFY),
     advise},
    {{NULL}}};
