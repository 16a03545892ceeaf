/* The truncated SVD by a randomized range finder (Halko, Martinsson and Tropp, 2011).
 *
 * A times a few random vectors spans about the same space as A's first left singular vectors. With
 * an orthonormal basis Q of that, Q^H A is a flat matrix with about A's first singular values. Each
 * power iteration multiplies Q by A A^H, which sharpens that. So A is only ever multiplied by thin
 * matrices, in 2 passes and 2 more for each iteration, and only thin matrices are factored. */
#include "base/util.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/products.h"
#include "ops/random/random.h"
#include "ops/reduce/statistics.h"

/* As in Dask. */
enum { LEAST_SAMPLES = 20 };

/* Kept, since factoring in panels reads it again. */
static bale_array *product(bale_builder *in, bale_array *a, bale_array *thin) {
    bale_array *result = bale_build_matmul(in, a, thin);
    return bale_build_ok(in) ? bale_build_keep(in, result) : result;
}

/* An orthonormal basis of a @ thin. Without it after each product, rounding would lose the lesser
 * singular vectors. */
static bale_array *basis(bale_builder *in, bale_array *a, bale_array *thin) {
    bale_array *factors[3];
    bale_build_qr(in, factors, product(in, a, thin), BALE_REDUCED);
    return bale_build_ok(in) ? bale_build_keep(in, factors[0]) : factors[0];
}

/* 1 or -1 for each column, which makes the real part of its sum positive. */
static bale_array *signs_of(bale_builder *in, bale_array *v) {
    bale_array *sums = bale_build_reduced(in, "sum", v, bale_axis_set(0));
    sums = v->dtype->kind == 'c' ? bale_build_component(in, sums, 0) : sums;
    bale_array *signs =
        BALE_WHERE(in, BALE_WITH(in, less, sums, 0), bale_build_number(in, bale_int(-1)),
                   bale_build_number(in, bale_int(1)));
    return bale_build_cast(in, signs, v->dtype);
}

void bale_build_truncated_svd(bale_builder *in, bale_array **results, bale_array *a,
                              const bale_sketch *sketch) {
    const bale_dtype *dtype = bale_linalg_dtype(in, a->dtype);
    const int64_t least = bale_min(a->shape.length[0], a->shape.length[1]);
    const int64_t rank = bale_min(sketch->rank, least);
    const int64_t samples = bale_max(bale_size_add(rank, sketch->oversamples), LEAST_SAMPLES);
    const bale_extents shape = {2, {a->shape.length[1], bale_min(samples, least)}};
    a = bale_build_cast(in, a, dtype);
    bale_array *q = basis(in, a,
                          bale_build_variates(in, &sketch->stream, BALE_VARIATE_NORMAL,
                                              bale_part_dtype(dtype), &shape));
    for (int64_t i = 0; i < sketch->iterations && bale_build_ok(in); i++)
        q = basis(in, a, basis(in, bale_build_adjoint(in, a), q));

    bale_array *svd[3]; /* of (Q^H A)^H, which is tall */
    bale_build_svd(in, svd, product(in, bale_build_adjoint(in, a), q), BALE_REDUCED);
    for (int i = 0; i < 3; i++)
        results[i] = bale_build_nothing(in);
    if (!bale_build_ok(in))
        return;
    bale_array *v = bale_build_keep(in, bale_build_range(in, svd[0], 1, 0, rank));
    bale_array *u = bale_build_adjoint(in, bale_build_range(in, svd[2], 0, 0, rank));
    if (sketch->coerces_signs) {
        bale_array *signs = bale_build_keep(in, signs_of(in, v));
        u = BALE_BINARY(in, multiply, u, signs);
        v = BALE_BINARY(in, multiply, v, signs);
    }
    results[0] = product(in, q, u);
    results[1] = bale_build_range(in, svd[1], 0, 0, rank);
    results[2] = bale_build_adjoint(in, v);
}
