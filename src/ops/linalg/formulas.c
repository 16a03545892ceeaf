/* Least squares, ranks, powers and norms, as formulas of decompositions and products. */
#include "base/util.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/products.h"
#include "ops/linalg/stack.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

#include <float.h>
#include <math.h>

static bale_array *real(bale_builder *in, double value) {
    return bale_build_number(in, bale_float(value));
}

static bale_axes last_axis(const bale_array *array) {
    return bale_axis_set((int)bale_max(array->shape.ndim - 1, 0));
}

static bale_array *reduced(bale_builder *in, const char *name, bale_array *array, bale_axes axes) {
    return bale_build_reduce(in, name, array, &(bale_reduce_request){axes});
}

/* Of sizes, so that it is 0 if there are none. */
static bale_array *greatest(bale_builder *in, bale_array *array, bale_axes axes) {
    return bale_build_reduce(in, "max", array,
                             &(bale_reduce_request){axes, .initial = real(in, 0)});
}

/* A number for each matrix, beside that matrix's singular values. */
static bale_array *beside_values(bale_builder *in, bale_array *each) {
    return bale_build_expand(in, bale_build_cast(in, each, BALE_FLOAT64),
                             bale_axis_set(each->shape.ndim));
}

/* NumPy's default for a matrix of this shape and dtype. */
static bale_array *usual_tolerance(bale_builder *in, const bale_array *a, const bale_dtype *dtype) {
    const int64_t *lengths = a->shape.length + bale_max(a->shape.ndim - 2, 0);
    return real(in, (double)bale_max(lengths[0], lengths[1]) *
                        (bale_part_dtype(dtype) == BALE_FLOAT32 ? FLT_EPSILON : DBL_EPSILON));
}

static bale_array *significant(bale_builder *in, bale_array *values, bale_array *relative) {
    bale_array *limit = BALE_BINARY(in, multiply, greatest(in, values, last_axis(values)),
                                    beside_values(in, relative));
    return BALE_BINARY(in, greater, values, limit);
}

/* V / S, with zeros for the values that are not `kept`. */
static bale_array *undoing(bale_builder *in, bale_array *const *svd, bale_array *kept) {
    bale_array *inverses = BALE_WHERE(in, kept, BALE_UNARY(in, reciprocal, svd[1]), real(in, 0));
    return BALE_BINARY(in, multiply, bale_build_adjoint(in, svd[2]),
                       bale_build_expand(in, inverses, last_axis(inverses)));
}

bale_array *bale_build_pinv(bale_builder *in, bale_array *a, bale_array *relative) {
    const bale_dtype *dtype = bale_linalg_dtype(in, a->dtype);
    bale_array *svd[3];
    bale_build_svd(in, svd, bale_build_doubled(in, a, dtype), BALE_REDUCED);
    bale_array *kept = significant(in, svd[1], relative ? relative : usual_tolerance(in, a, dtype));
    return bale_build_cast(
        in, bale_build_matmul(in, undoing(in, svd, kept), bale_build_adjoint(in, svd[0])), dtype);
}

bale_array *bale_build_rank(bale_builder *in, bale_array *a, bale_array *relative,
                            bale_array *absolute) {
    if (a->shape.ndim < 2)
        return bale_build_cast(in, bale_build_reduced(in, "any", a, ~0U), BALE_INT64);
    const bale_dtype *dtype = bale_linalg_dtype(in, a->dtype);
    bale_array *svd[3];
    bale_build_svd(in, svd, a, BALE_NO_VECTORS);
    bale_array *kept =
        absolute ? BALE_BINARY(in, greater, svd[1], beside_values(in, absolute))
                 : significant(in, svd[1], relative ? relative : usual_tolerance(in, a, dtype));
    return bale_build_reduced(in, "count_nonzero", kept, last_axis(kept));
}

static bale_array *squared_sizes(bale_builder *in, bale_array *x) {
    if (x->dtype->kind != 'c')
        return BALE_UNARY(in, square, x);
    return BALE_BINARY(in, add, BALE_UNARY(in, square, bale_build_component(in, x, 0)),
                       BALE_UNARY(in, square, bale_build_component(in, x, 1)));
}

/* The R of both side by side has the same solution, residuals and singular values, and takes one
 * pass over them. */
static void lower_system(bale_builder *in, bale_array **a, bale_array **b) {
    const int64_t n = (*a)->shape.length[1];
    bale_array *qr[3];
    bale_build_qr(in, qr, bale_build_concatenate(in, (bale_array *[]){*a, *b}, 2, 1),
                  BALE_NO_VECTORS);
    if (!bale_build_ok(in))
        return;
    *a = bale_build_range(in, qr[1], 1, 0, n);
    *b = bale_build_range(in, qr[1], 1, n, INT64_MAX);
}

static bale_array *settled(bale_builder *in, bale_array *array) {
    return bale_array_size(array) ? bale_build_keep(in, array) : array;
}

void bale_build_lstsq(bale_builder *in, bale_array **results, bale_array *a, bale_array *b,
                      bale_array *relative) {
    const bale_dtype *dtype =
        bale_build_promote(in, bale_linalg_dtype(in, a->dtype), bale_linalg_dtype(in, b->dtype));
    const int64_t m = a->shape.length[0], n = a->shape.length[1];
    const bool vector = b->shape.ndim == 1;
    if (a->shape.ndim != 2 || (!vector && b->shape.ndim != 2) || b->shape.length[0] != m)
        BALE_REFUSE(in, BALE_ERROR_LINALG,
                    "it takes a matrix, and a vector or a matrix with as many rows; the shapes are "
                    "%s and %s",
                    bale_format_shape(&a->shape).text, bale_format_shape(&b->shape).text);
    relative = relative ? relative : usual_tolerance(in, a, BALE_FLOAT64);
    a = bale_build_doubled(in, a, dtype);
    b = bale_build_doubled(in, vector ? bale_build_expand(in, b, 2) : b, dtype);
    if (bale_build_ok(in) && b->shape.length[1] <= n && m > 2 * n)
        lower_system(in, &a, &b);
    bale_array *svd[3];
    bale_build_svd(in, svd, a, BALE_REDUCED);
    bale_array *kept = significant(in, svd[1], relative);
    bale_array *x =
        settled(in, bale_build_matmul(in, undoing(in, svd, kept),
                                      bale_build_matmul(in, bale_build_adjoint(in, svd[0]), b)));
    int64_t rank = 0;
    bale_build_read(in, &rank, bale_build_reduced(in, "count_nonzero", kept, 1));
    bale_array *errors = BALE_BINARY(in, subtract, b, bale_build_matmul(in, a, x));
    bale_array *residuals =
        rank == n && m > n
            ? bale_build_reduced(in, "sum", squared_sizes(in, errors), 1)
            : bale_build_full(in, BALE_FLOAT64, &(bale_extents){1, {0}}, bale_int(0));
    results[0] = bale_build_cast(in, vector ? bale_build_squeeze(in, x, 2) : x, dtype);
    results[1] = bale_build_cast(in, residuals, bale_part_dtype(dtype));
    results[2] = bale_build_full(in, BALE_INT32, &(bale_extents){0}, bale_int(rank));
    results[3] = bale_build_cast(in, svd[1], bale_part_dtype(dtype));
}

bale_array *bale_build_matrix_power(bale_builder *in, bale_array *a, int64_t power) {
    if (!bale_require_matrices(in, a, true))
        return bale_build_nothing(in);
    if (power == 0)
        return bale_build_identity(in, a->dtype, &a->shape);
    bale_array *square = power < 0 ? bale_build_inverse(in, a) : a, *result = NULL;
    for (uint64_t left = power < 0 ? -(uint64_t)power : (uint64_t)power;; left /= 2) {
        if (left % 2)
            result = result ? bale_build_matmul(in, result, square) : square;
        if (left == 1)
            return result;
        square = bale_build_matmul(in, square, square);
    }
}

/* Powers are taken in double precision, where those of a float32 do not overflow so soon. */
bale_array *bale_build_vector_norm(bale_builder *in, bale_array *x, bale_axes axes, double order) {
    const bale_dtype *dtype =
        bale_is_small_float(x->dtype) ? x->dtype : bale_linalg_dtype(in, x->dtype);
    x = bale_build_doubled(in, x, dtype);
    bale_array *sizes = BALE_UNARY(in, absolute, x), *norm;
    if (order == 2)
        norm = BALE_UNARY(in, sqrt, reduced(in, "sum", squared_sizes(in, x), axes));
    else if (order == 1)
        norm = reduced(in, "sum", sizes, axes);
    else if (order == 0)
        norm = reduced(in, "count_nonzero", x, axes);
    else if (isinf(order))
        norm = order > 0 ? greatest(in, sizes, axes) : reduced(in, "min", sizes, axes);
    else
        norm = BALE_BINARY(in, power,
                           reduced(in, "sum", BALE_BINARY(in, power, sizes, real(in, order)), axes),
                           real(in, 1 / order));
    return bale_build_cast(in, norm, bale_part_dtype(dtype));
}

static bale_array *singular_values(bale_builder *in, bale_array *x) {
    bale_array *svd[3];
    bale_build_svd(in, svd, x, BALE_NO_VECTORS);
    return svd[1];
}

bale_array *bale_build_matrix_norm(bale_builder *in, bale_array *x, bale_matrix_order order) {
    const double size = fabs(order.order);
    if (!order.name && size != 1 && size != 2 && !isinf(size))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the order of a matrix norm is 'fro', 'nuc', 1, 2, inf or a negative of those");
    if (!bale_require_matrices(in, x, false))
        return bale_build_nothing(in);
    const bale_axes columns = last_axis(x), rows = columns >> 1;
    if (order.name == 'f')
        return bale_build_squeeze(in, bale_build_vector_norm(in, x, rows | columns, 2),
                                  rows | columns);
    const bale_axes summed = size == 1 ? rows : columns;
    bale_array *each =
        order.name || size == 2
            ? singular_values(in, x)
            : bale_build_squeeze(in, bale_build_vector_norm(in, x, summed, 1), summed);
    return bale_build_squeeze(
        in,
        bale_build_vector_norm(in, each, rows, order.name ? 1 : copysign(INFINITY, order.order)),
        rows);
}

bale_array *bale_build_condition(bale_builder *in, bale_array *x, bale_matrix_order order) {
    if (order.name || fabs(order.order) != 2)
        return BALE_BINARY(in, multiply, bale_build_matrix_norm(in, x, order),
                           bale_build_matrix_norm(in, bale_build_inverse(in, x), order));
    bale_array *values = singular_values(in, x);
    bale_array *ends[] = {bale_build_reduced(in, "min", values, last_axis(values)),
                          bale_build_reduced(in, "max", values, last_axis(values))};
    return BALE_WHERE(in, BALE_WITH(in, equal, ends[1], 0), real(in, INFINITY),
                      BALE_BINARY(in, divide, ends[order.order > 0], ends[order.order < 0]));
}
