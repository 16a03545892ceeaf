/* The functions of polynomials, whose coefficients come with the highest power first. */
#include "api/call/call.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/products.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

#include <float.h>

static bale_array *polyval(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *p = bale_get_array(call, NULL), *x = bale_get_array(call, "x");
    if (p->shape.ndim == 0)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the coefficients need an axis");
    bale_array *y = bale_build_full(in, x->dtype, &x->shape, bale_int(0));
    for (int64_t i = 0, count = p->shape.length[0]; i < count && bale_build_ok(in); i++)
        y = BALE_BINARY(in, add, BALE_BINARY(in, multiply, y, x),
                        bale_build_squeeze(in, bale_build_range(in, p, 0, i, i + 1), 1));
    return y;
}

/* A column for each power of a vector, from `count - 1` down to 0. */
static bale_array *powers_of(bale_builder *in, bale_array *x, int64_t count) {
    x = bale_build_cast(in, x, bale_promote(x->dtype, BALE_INT64));
    if (count == 0)
        return bale_build_full(in, x->dtype, &(bale_extents){2, {bale_array_size(x), 0}},
                               bale_int(0));
    bale_array **columns = bale_build_memory(in, count, sizeof *columns);
    for (int64_t i = count - 1; columns && i >= 0; i--)
        columns[i] = i == count - 1 ? bale_build_full(in, x->dtype, &x->shape, bale_int(1))
                                    : BALE_BINARY(in, multiply, columns[i + 1], x);
    return columns ? bale_build_stack(in, columns, count, 1) : bale_build_nothing(in);
}

static bale_array *vander(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *x = bale_get_array(call, NULL);
    const int64_t count =
        bale_is_given(call, "N") ? bale_get_integer(call, "N") : bale_array_size(x);
    if (x->shape.ndim != 1 || count < 0 || !bale_is_number(x->dtype))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "it takes a vector of numbers, and an `N` that is not negative");
    return bale_build_flip(in, powers_of(in, x, count),
                           bale_get_flag(call, "increasing") ? bale_axis_set(1) : 0);
}

/* An array with a row for each element of a vector, and that vector. */
static bale_array *by_rows(bale_builder *in, bale_op op, bale_array *rows, bale_array *vector) {
    return bale_build(in, op, rows, bale_build_align(in, vector, 0, rows->shape.ndim), NULL);
}

/* Of the coefficients, for a `design` matrix whose columns have been divided by `scale`. */
static bale_array *covariance(bale_invocation *call, bale_array *design, bale_array *scale,
                              bale_array *residuals) {
    bale_builder *in = call->in;
    const int64_t freedom = design->shape.length[0] - design->shape.length[1];
    bale_array *inverse =
        bale_build_inverse(in, bale_build_matmul(in, bale_build_transpose(in, design), design));
    inverse = by_rows(in, BALE_OP_divide, BALE_BINARY(in, divide, inverse, scale), scale);
    if (bale_get_array(call, "y")->shape.ndim == 2)
        inverse = bale_build_align(in, inverse, 0, 3);
    if (bale_parameter(call, "cov")->type == BALE_ARGUMENT_TEXT) {
        bale_get_choice(call, "cov", (const char *[]){"unscaled"}, 1);
        return inverse;
    }
    if (freedom <= 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a scaled covariance needs more points than coefficients");
    return BALE_BINARY(in, multiply, inverse, BALE_WITH(in, divide, residuals, freedom));
}

static bale_array *polyfit(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *zero = bale_build_number(in, bale_float(0)),
               *x = BALE_BINARY(in, add, bale_get_array(call, NULL), zero),
               *y = BALE_BINARY(in, add, bale_get_array(call, "y"), zero),
               *weights = bale_get_optional(call, "w");
    const int64_t degree = bale_get_integer(call, "deg"), count = bale_array_size(x);
    if (degree < 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the degree cannot be negative");
    if (x->shape.ndim != 1 || !count || y->shape.ndim < 1 || y->shape.ndim > 2 ||
        y->shape.length[0] != count || (weights && !bale_shape_equal(&weights->shape, &x->shape)))
        return BALE_REFUSE(in, BALE_ERROR_TYPE,
                           "`x` must be a vector that is not empty, and `y` and `w` need a row for "
                           "each of its elements; `x` has shape %s, and `y` %s",
                           bale_format_shape(&x->shape).text, bale_format_shape(&y->shape).text);
    const bale_dtype *part = bale_part_dtype(x->dtype);
    bale_array *rcond =
        bale_is_given(call, "rcond")
            ? bale_get_array(call, "rcond")
            : bale_build_full(
                  in, part, &(bale_extents){0},
                  bale_float((double)count * (part == BALE_FLOAT64 ? DBL_EPSILON : FLT_EPSILON)));
    bale_array *design = powers_of(in, x, bale_size_add(degree, 1));
    if (weights) {
        design = by_rows(in, BALE_OP_multiply, design, weights);
        y = by_rows(in, BALE_OP_multiply, y, weights);
    }
    bale_array *scale = bale_build_keep(
        in,
        BALE_UNARY(in, sqrt,
                   bale_build_reduced(in, "sum", BALE_BINARY(in, multiply, design, design), 1)));
    design = BALE_BINARY(in, divide, design, scale);
    bale_array *fit[4];
    if (bale_build_ok(in))
        bale_build_lstsq(in, fit, design, y, bale_build_cast(in, rcond, BALE_FLOAT64));
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_array *coefficients = by_rows(in, BALE_OP_divide, fit[0], scale);
    const bool full = bale_get_flag(call, "full");
    if (!full && bale_parameter(call, "cov")->type != BALE_ARGUMENT_TEXT &&
        !bale_get_flag(call, "cov"))
        return coefficients;
    bale_expect(call, 5);
    bale_give(call, coefficients);
    for (int i = 1; full && i < 4; i++)
        bale_give(call, fit[i]);
    bale_give(call, full ? rcond : covariance(call, design, scale, fit[1]));
    return NULL;
}

static bale_array *trim_zeros(bale_invocation *call) {
    enum { FRONT = 1, BACK = 2 };
    bale_builder *in = call->in;
    bale_array *view = bale_get_array(call, NULL);
    const int ends = (const int[]){
        FRONT, BACK, FRONT | BACK,
        FRONT | BACK}[bale_get_choice(call, "trim", (const char *[]){"f", "b", "fb", "bf"}, 4)];
    if (view->shape.ndim != 1)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the array must be 1-D");
    bale_array *places = bale_build_flatnonzero(in, bale_build_snapshot(in, view));
    if (bale_array_size(places) == 0)
        return bale_build_range(in, view, 0, 0, 0);
    const int64_t start = ends & FRONT ? bale_build_item(in, places, 0) : 0;
    return bale_build_range(in, view, 0, start,
                            ends & BACK ? bale_build_item(in, places, -1) + 1 : INT64_MAX);
}

const bale_entry bale_polynomial_entries[] = {
    {{"polyval", "p, x", "The polynomial with the coefficients `p`, at each of `x`."},
     BALE_ALL_KINDS(DENSIFY),
     polyval},
    {{"polyfit", "x, y, deg, rcond=None, full=False, w=None, cov=False",
      "The coefficients of the polynomial of least squares, for `y` or each of its columns."},
     BALE_ALL_KINDS(DENSIFY),
     polyfit},
    {{"vander", "x, N=None, increasing=False", "A column for each of the first `N` powers."},
     BALE_ALL_KINDS(DENSIFY),
     vander},
    {{"trim_zeros", "filt, trim='fb'", "A view of a vector without the zeros at its ends."},
     BALE_ALL_KINDS(DENSIFY),
     trim_zeros,
     .flags = BALE_GIVES_VIEWS},
    {{NULL}}};
