/* The functions that are one of LAPACK's methods. */
#include "base/util.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/products.h"
#include "ops/linalg/stack.h"
#include "ops/linalg/tall.h"
#include "ops/reshape/shapes.h"

const bale_dtype *bale_linalg_dtype(bale_builder *in, const bale_dtype *dtype) {
    if (!bale_is_number(dtype))
        bale_build_unsupported(in, dtype);
    return !bale_is_inexact(dtype)      ? BALE_FLOAT64
           : bale_is_small_float(dtype) ? BALE_FLOAT32
                                        : dtype;
}

bool bale_require_matrices(bale_builder *in, const bale_array *array, bool square) {
    const bale_extents *shape = &array->shape;
    if (shape->ndim < 2 ||
        (square && shape->length[shape->ndim - 1] != shape->length[shape->ndim - 2]))
        BALE_REFUSE(in, BALE_ERROR_LINALG,
                    "the last two axes must be a %smatrix, but the shape is %s",
                    square ? "square " : "", bale_format_shape(shape).text);
    return bale_build_ok(in);
}

static const bale_dtype *doubled(const bale_dtype *dtype) {
    return dtype->kind == 'c' ? BALE_COMPLEX128 : BALE_FLOAT64;
}

bale_array *bale_build_doubled(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    return bale_build_cast(in, array, doubled(dtype));
}

/* The work, the precision of its results, and the lengths of a matrix; 0 after a failure. */
typedef struct request {
    bale_stack_work work;
    const bale_dtype *dtype, *wide;
    int64_t m, n, least;
} request;

static request begin(bale_builder *in, bale_method *method, bale_array *a, const bale_dtype *dtype,
                     bool square) {
    request self = {{method}, bale_linalg_dtype(in, dtype), doubled(dtype)};
    if (bale_require_matrices(in, a, square)) {
        self.m = a->shape.length[a->shape.ndim - 2];
        self.n = a->shape.length[a->shape.ndim - 1];
        self.least = bale_min(self.m, self.n);
    }
    self.work.a = bale_build_cast(in, a, self.wide);
    return self;
}

static struct bale_stack_result matrix(const bale_dtype *dtype, int64_t rows, int64_t columns) {
    return (struct bale_stack_result){dtype, {2, {rows, columns}}, .empty = 1};
}

static void finish(bale_builder *in, bale_array **results, const request *self) {
    bale_build_stack_results(in, results, &self->work);
    for (int i = 0; i < BALE_MOST_FACTORS; i++) {
        if (!results[i])
            continue;
        if (bale_part_dtype(self->dtype) == BALE_FLOAT32)
            results[i] = bale_build_cast(
                in, results[i], results[i]->dtype->kind == 'c' ? BALE_COMPLEX64 : BALE_FLOAT32);
        results[i] = bale_array_size(results[i]) ? bale_build_keep(in, results[i]) : results[i];
    }
}

bale_array *bale_build_cholesky(bale_builder *in, bale_array *a, bool upper) {
    request self = begin(in, bale_cholesky_method, a, a->dtype, true);
    bale_array *results[BALE_MOST_FACTORS];
    self.work.option = upper ? 'U' : 'L';
    self.work.results[0] = matrix(self.wide, self.n, self.n);
    self.work.results[0].place = 'a';
    finish(in, results, &self);
    return results[0];
}

/* Gives both the stack that they broadcast to. */
static void align_stacks(bale_builder *in, bale_array **a, bale_array **b) {
    bale_extents stack = (*a)->shape, other = (*b)->shape;
    stack.ndim -= 2;
    other.ndim -= 2;
    if (!bale_shape_broadcast(&stack, &other))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "stacks of the shapes %s and %s do not broadcast",
                    bale_format_shape(&(*a)->shape).text, bale_format_shape(&(*b)->shape).text);
    stack.ndim += 2;
    for (int i = 0; i < 2 && bale_build_ok(in); i++) {
        bale_array **array = i ? b : a;
        memcpy(stack.length + stack.ndim - 2, (*array)->shape.length + (*array)->shape.ndim - 2,
               2 * sizeof *stack.length);
        *array = bale_build_broadcast(in, *array, &stack);
    }
}

/* The columns of the right side do not depend on each other. */
static bale_array *solve_in_halves(bale_builder *in, bale_array *a, bale_array *b) {
    const int last = b->shape.ndim - 1;
    const int64_t columns = b->shape.length[last], half = columns / 2;
    bale_array *parts[2];
    for (int i = 0; i < 2; i++) {
        bale_array *part = bale_build_range(in, b, last, i * half, i ? columns : half);
        parts[i] = bale_build_ok(in) ? bale_build_solve(in, a, part) : part;
    }
    return bale_build_concatenate(in, parts, 2, parts[0]->shape.ndim - 1);
}

bale_array *bale_build_solve(bale_builder *in, bale_array *a, bale_array *b) {
    const bale_dtype *dtype =
        bale_build_promote(in, bale_linalg_dtype(in, a->dtype), bale_linalg_dtype(in, b->dtype));
    request self = begin(in, bale_solve_method, a, dtype, true);
    const bool vector = b->shape.ndim == 1;
    const int rows = b->shape.ndim - 2 + vector;
    if (rows < 0 || b->shape.length[rows] != self.n)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the right side has shape %s, but the matrix has %lld rows",
                           bale_format_shape(&b->shape).text, (long long)self.n);
    self.work.k = vector ? 1 : b->shape.length[rows + 1];
    self.work.b = bale_build_cast(in, vector ? bale_build_expand(in, b, 2) : b, self.wide);
    if (bale_build_ok(in))
        align_stacks(in, &self.work.a, &self.work.b);
    bale_array *results[BALE_MOST_FACTORS];
    self.work.results[0] = matrix(self.wide, self.n, self.work.k);
    self.work.results[0].place = 'b';
    if (bale_build_ok(in) && self.work.k > self.n && !bale_stack_fits(in, &self.work))
        return solve_in_halves(in, a, b);
    finish(in, results, &self);
    return vector && bale_build_ok(in)
               ? bale_build_squeeze(in, results[0], bale_axis_set(results[0]->shape.ndim - 1))
               : results[0];
}

bale_array *bale_build_inverse(bale_builder *in, bale_array *a) {
    if (!bale_require_matrices(in, a, true))
        return bale_build_nothing(in);
    return bale_build_solve(in, a,
                            bale_build_identity(in, bale_linalg_dtype(in, a->dtype), &a->shape));
}

void bale_build_determinant(bale_builder *in, bale_array **results, bale_array *a, bool logarithm) {
    request self = begin(in, bale_determinant_method, a, a->dtype, true);
    self.work.results[logarithm] = (struct bale_stack_result){self.wide, .empty = 1};
    self.work.results[2].dtype = logarithm ? BALE_FLOAT64 : NULL;
    finish(in, results, &self);
}

void bale_build_eigen(bale_builder *in, bale_array **results, bale_array *a, char half,
                      bool vectors) {
    request self = begin(in, half ? bale_hermitian_method : bale_eigen_method, a, a->dtype, true);
    self.work.option = half;
    self.work.k = vectors ? self.n : 0;
    self.work.results[0] =
        (struct bale_stack_result){half ? BALE_FLOAT64 : BALE_COMPLEX128, {1, {self.n}}};
    if (vectors) {
        self.work.results[1] = matrix(half ? self.wide : BALE_COMPLEX128, self.n, self.n);
        self.work.results[1].place = half ? 'a' : 0;
    }
    finish(in, results, &self);
}

static bool wants_panels(bale_builder *in, bale_tall *tall, const request *self) {
    if (!bale_build_ok(in))
        return false;
    const bool fits = bale_stack_fits(in, &self->work);
    const bool complete = self->work.results[0].shape.length[1] > self->n;
    if (complete && !fits)
        BALE_REFUSE(in, BALE_ERROR_MEMORY,
                    "the complete factor has %lld by %lld elements, which do not fit the memory "
                    "budget; the reduced one can have any height (full_matrices=False, or "
                    "mode='reduced')",
                    (long long)self->m, (long long)self->m);
    return !complete && bale_tall_plan(in, tall, self->work.a, fits);
}

/* Finishes work whose first result has the matrices' rows, and whose others would be the same for
 * any matrices with the same R. */
static void finish_tall(bale_builder *in, bale_array **results, request self) {
    bale_tall tall;
    if (!wants_panels(in, &tall, &self)) {
        finish(in, results, &self);
        return;
    }
    const bale_dtype *dtype = self.dtype;
    const bool vectors = self.work.results[0].dtype != NULL;
    self.work.a = bale_build_lowered(in, &tall, vectors);
    self.work.results[0].shape.length[0] =
        bale_build_ok(in) ? self.work.a->shape.length[self.work.a->shape.ndim - 2] : 0;
    self.dtype = self.wide;
    finish_tall(in, results, self);
    if (vectors)
        results[0] = bale_build_tall_product(in, &tall, results[0], dtype);
    for (int i = 1; i < BALE_MOST_FACTORS; i++)
        if (results[i])
            results[i] = bale_build_cast(
                in, results[i], results[i]->dtype->kind == 'c' ? dtype : bale_part_dtype(dtype));
}

void bale_build_qr(bale_builder *in, bale_array **results, bale_array *a,
                   bale_extent_of_factors extent) {
    request self = begin(in, bale_qr_method, a, a->dtype, false);
    const int64_t inner = extent == BALE_COMPLETE ? self.m : self.least;
    if (extent != BALE_NO_VECTORS)
        self.work.results[0] = matrix(self.wide, self.m, self.work.k = inner);
    self.work.results[1] = matrix(self.wide, inner, self.n);
    finish_tall(in, results, self);
}

void bale_build_svd(bale_builder *in, bale_array **results, bale_array *a,
                    bale_extent_of_factors extent) {
    request self = begin(in, bale_svd_method, a, a->dtype, false);
    const bool complete = extent == BALE_COMPLETE;
    self.work.option = "NSA"[extent];
    self.work.results[1] = (struct bale_stack_result){BALE_FLOAT64, {1, {self.least}}};
    if (extent != BALE_NO_VECTORS) {
        self.work.results[0] = matrix(self.wide, self.m, complete ? self.m : self.least);
        self.work.results[2] = matrix(self.wide, complete ? self.n : self.least, self.n);
    }
    if (self.m >= self.n || complete || bale_stack_fits(in, &self.work)) {
        finish_tall(in, results, self);
        return;
    }
    bale_build_svd(in, results, bale_build_transpose(in, a), extent);
    if (extent != BALE_NO_VECTORS) {
        bale_array *left = results[0];
        results[0] = bale_build_transpose(in, results[2]);
        results[2] = bale_build_transpose(in, left);
    }
}
