/* The functions of `linalg` that decompose matrices, and the norms. */
#include "ops/linalg/linalg.h"

#include "api/call/call.h"
#include "base/util.h"

#include <float.h>

/* Gives the results that are not null: the only one as it is, and otherwise all together. */
static bale_array *give_all(bale_invocation *call, bale_array *const *results, int count) {
    bale_expect(call, count);
    for (int i = 0; i < count; i++)
        if (results[i])
            bale_give(call, results[i]);
    return call->result_count == 1 ? call->results[0] : NULL;
}

static bale_array *cholesky(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL);
    return bale_build_cholesky(call->in, a, bale_get_flag(call, "upper"));
}

static bale_array *solve(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL);
    return bale_build_solve(call->in, a, bale_get_array(call, "b"));
}

static bale_array *inverse(bale_invocation *call) {
    return bale_build_inverse(call->in, bale_get_array(call, NULL));
}

static bale_array *determinant(bale_invocation *call) {
    bale_array *results[3];
    bale_build_determinant(call->in, results, bale_get_array(call, NULL), call->entry->variant);
    return give_all(call, results, 3);
}

enum { VECTORS = 1, HERMITIAN = 2 };

static bale_array *eigen(bale_invocation *call) {
    static const char *const halves[] = {"L", "U", "l", "u"};
    bale_array *a = bale_get_array(call, NULL), *results[3];
    const int variant = call->entry->variant;
    const char *half =
        variant & HERMITIAN ? halves[bale_get_choice(call, "UPLO", halves, 4) % 2] : "";
    bale_build_eigen(call->in, results, a, *half, variant & VECTORS);
    return give_all(call, results, 3);
}

static bale_array *qr(bale_invocation *call) {
    static const char *const modes[] = {"r", "reduced", "complete"};
    bale_array *a = bale_get_array(call, NULL), *results[3];
    bale_build_qr(call->in, results, a,
                  (bale_extent_of_factors)bale_get_choice(call, "mode", modes, 3));
    return give_all(call, results, 3);
}

/* The variant says that it gives only the values. */
static bale_array *svd(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL), *results[3];
    bale_extent_of_factors extent = BALE_NO_VECTORS;
    if (!call->entry->variant && bale_get_flag(call, "compute_uv"))
        extent = bale_get_flag(call, "full_matrices") ? BALE_COMPLETE : BALE_REDUCED;
    bale_build_svd(call->in, results, a, extent);
    return give_all(call, results, 3);
}

/* Both of Dask's iterators are its "QR" here, which is the stable one and costs little more. */
static bale_array *svd_compressed(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *a = bale_get_array(call, NULL), *results[3];
    bale_sketch sketch = {bale_get_integer(call, "k"), bale_get_integer(call, "n_oversamples"),
                          bale_get_integer(call, "n_power_iter"),
                          .coerces_signs = bale_get_flag(call, "coerce_signs")};
    bale_get_choice(call, "iterator", (const char *const[]){"power", "QR"}, 2);
    bale_stream_from_seed(&sketch.stream, BALE_ENGINE_PHILOX, bale_get_seed(call), BALE_MAX_DRAW);
    if (a->shape.ndim != 2 || bale_array_size(a) == 0)
        BALE_REFUSE(in, BALE_ERROR_LINALG,
                    "it takes one matrix that is not empty, not the shape %s",
                    bale_format_shape(&a->shape).text);
    if (sketch.rank < 1 || sketch.oversamples < 0 || sketch.iterations < 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "k must be positive, and n_oversamples and n_power_iter not negative");
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_build_truncated_svd(in, results, a, &sketch);
    return give_all(call, results, 3);
}

static bale_array *get_tolerance(bale_invocation *call, const char *other) {
    if (bale_is_given(call, "rtol") && bale_is_given(call, other))
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "give %s or rtol, not both", other);
    return bale_get_optional(call, "rtol");
}

static bale_array *pinv(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL), *relative = get_tolerance(call, "rcond");
    return bale_build_pinv(call->in, a, relative ? relative : bale_get_optional(call, "rcond"));
}

static bale_array *rank(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL), *relative = get_tolerance(call, "tol");
    return bale_build_rank(call->in, a, relative, bale_get_optional(call, "tol"));
}

static bale_array *lstsq(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL), *b = bale_get_array(call, "b"), *results[4];
    bale_array *relative = NULL;
    if (bale_is_given(call, "rcond")) {
        const double given = bale_number_value(bale_get_number(call, "rcond"));
        relative = bale_build_number(call->in, bale_float(given < 0 ? DBL_EPSILON : given));
    }
    bale_build_lstsq(call->in, results, a, b, relative);
    return give_all(call, results, 4);
}

static bale_array *matrix_power(bale_invocation *call) {
    bale_array *a = bale_get_array(call, NULL);
    return bale_build_matrix_power(call->in, a, bale_get_integer(call, "n"));
}

static bale_matrix_order get_order(bale_invocation *call, const char *name,
                                   bale_matrix_order usual) {
    static const char *const names[] = {"fro", "nuc", "f"};
    if (bale_parameter(call, name)->type == BALE_ARGUMENT_TEXT)
        return (bale_matrix_order){*names[bale_get_choice(call, name, names, 3)]};
    return bale_is_given(call, name)
               ? (bale_matrix_order){0, bale_number_value(bale_get_number(call, name))}
               : usual;
}

static bale_array *norm_of_vectors(bale_invocation *call, bale_array *x, bale_axes axes) {
    const bale_matrix_order order = get_order(call, "ord", (bale_matrix_order){0, 2});
    if (order.name)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the order of a vector norm is a number");
    bale_array *norms = bale_build_vector_norm(call->in, x, axes, order.order);
    return bale_get_flag(call, "keepdims") ? norms : bale_build_squeeze(call->in, norms, axes);
}

static bale_array *norm_of_matrices(bale_invocation *call, bale_array *x, int rows, int columns) {
    bale_builder *in = call->in;
    if (!bale_require_matrices(in, x, false))
        return bale_build_nothing(in);
    const int last = x->shape.ndim - 1;
    x = bale_build_move(in, x, bale_axis_set(rows), last);
    x = bale_build_move(in, x, bale_axis_set(columns - (columns > rows)), last);
    x = bale_build_matrix_norm(in, x, get_order(call, "ord", (bale_matrix_order){'f'}));
    return bale_get_flag(call, "keepdims")
               ? bale_build_expand(in, x, bale_axis_set(rows) | bale_axis_set(columns))
               : x;
}

static bale_array *vector_norm(bale_invocation *call) {
    bale_array *x = bale_get_array(call, NULL);
    return norm_of_vectors(call, x, bale_get_axes(NULL, call, "axis", x->shape.ndim));
}

static bale_array *matrix_norm(bale_invocation *call) {
    bale_array *x = bale_get_array(call, NULL);
    return norm_of_matrices(call, x, x->shape.ndim - 2, x->shape.ndim - 1);
}

static bale_array *norm(bale_invocation *call) {
    bale_array *x = bale_get_array(call, NULL);
    int list[BALE_MAX_DIMS] = {0, 1};
    const bale_axes axes = bale_get_axes(list, call, "axis", x->shape.ndim);
    const int count = __builtin_popcount(axes);
    if (count == 1 || (!bale_is_given(call, "axis") && !bale_is_given(call, "ord")))
        return norm_of_vectors(call, x, axes);
    if (count != 2)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "a norm is over one axis or two, not %d",
                           count);
    return norm_of_matrices(call, x, list[0], list[1]);
}

static bale_array *condition(bale_invocation *call) {
    bale_array *x = bale_get_array(call, NULL);
    return bale_build_condition(call->in, x, get_order(call, "p", (bale_matrix_order){0, 2}));
}

const bale_entry bale_linalg_entries[] = {
    {{"linalg.cholesky", "a, /, *, upper=False", "The Cholesky factor, from that half of a."},
     BALE_ALL_KINDS(DENSIFY),
     cholesky},
    {{"linalg.solve", "a, b", "The x for which a @ x is b."}, BALE_ALL_KINDS(DENSIFY), solve},
    {{"linalg.inv", "a", "The inverse."}, BALE_ALL_KINDS(DENSIFY), inverse},
    {{"linalg.det", "a", "The determinant."}, BALE_ALL_KINDS(DENSIFY), determinant},
    {{"linalg.slogdet", "a", "The sign of the determinant, and the logarithm of its size."},
     BALE_ALL_KINDS(DENSIFY),
     determinant,
     true},
    {{"linalg.eig", "a", "The eigenvalues and eigenvectors, which are complex."},
     BALE_ALL_KINDS(DENSIFY),
     eigen,
     VECTORS},
    {{"linalg.eigvals", "a", "The eigenvalues, which are complex."},
     BALE_ALL_KINDS(DENSIFY),
     eigen},
    {{"linalg.eigh", "a, UPLO='L'",
      "The ascending eigenvalues and the vectors of a Hermitian matrix."},
     BALE_ALL_KINDS(DENSIFY),
     eigen,
     HERMITIAN | VECTORS},
    {{"linalg.eigvalsh", "a, UPLO='L'", "The ascending eigenvalues of a Hermitian matrix."},
     BALE_ALL_KINDS(DENSIFY),
     eigen,
     HERMITIAN},
    {{"linalg.qr", "a, mode='reduced'",
      "Q and R; with the mode 'r', only R. Unless it is 'complete', a can have any height."},
     BALE_ALL_KINDS(DENSIFY),
     qr},
    {{"linalg.svd", "a, full_matrices=True, compute_uv=True",
      "U, the singular values and Vh. Without full matrices, a can have any height or width."},
     BALE_ALL_KINDS(DENSIFY),
     svd},
    {{"linalg.svd_compressed",
      "a, k, iterator='power', n_power_iter=0, n_oversamples=10, seed=None, compute=False, "
      "coerce_signs=True",
      "About the first k of U, the singular values and Vh, for a matrix of any size."},
     BALE_ALL_KINDS(DENSIFY),
     svd_compressed},
    {{"linalg.svdvals", "x, /", "The singular values, in descending order."},
     BALE_ALL_KINDS(DENSIFY),
     svd,
     true},
    {{"linalg.pinv", "a, rcond=None, *, rtol=None", "The pseudo-inverse."},
     BALE_ALL_KINDS(DENSIFY),
     pinv},
    {{"linalg.matrix_rank", "A, tol=None, *, rtol=None",
      "How many singular values exceed the tolerance."},
     BALE_ALL_KINDS(DENSIFY),
     rank},
    {{"linalg.lstsq", "a, b, rcond=None",
      "The least-squares solution, its squared residuals, a's rank and a's singular values."},
     BALE_ALL_KINDS(DENSIFY),
     lstsq},
    {{"linalg.matrix_power", "a, n", "A square matrix to an integer power."},
     BALE_ALL_KINDS(DENSIFY),
     matrix_power},
    {{"linalg.vector_norm", "x, /, *, axis=None, keepdims=False, ord=2",
      "The norm of the elements along some axes."},
     BALE_ALL_KINDS(DENSIFY),
     vector_norm},
    {{"linalg.matrix_norm", "x, /, *, keepdims=False, ord='fro'", "The norm of each matrix."},
     BALE_ALL_KINDS(DENSIFY),
     matrix_norm},
    {{"linalg.norm", "x, ord=None, axis=None, keepdims=False",
      "A vector norm over one axis, or a matrix norm over two."},
     BALE_ALL_KINDS(DENSIFY),
     norm},
    {{"linalg.cond", "x, p=None", "The condition number."}, BALE_ALL_KINDS(DENSIFY), condition},
    {{NULL}}};
