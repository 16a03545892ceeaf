/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/linalg.h>

_Static_assert(sizeof(bale_matmul_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option matmul_fields[] = {
    {"left", BALE_TYPED_TEXT, offsetof(bale_matmul_options, left)},
    {"right", BALE_TYPED_TEXT, offsetof(bale_matmul_options, right)},
    {.offset = offsetof(bale_matmul_options, reserved)}};

bale_status bale_matmul(bale_array **result, bale_array *x1, bale_array *x2, bale_error *error) {
    return bale_matmul_with(result, x1, x2, NULL, error);
}

bale_status bale_matmul_with(bale_array **result, bale_array *x1, bale_array *x2,
                             const bale_matmul_options *options, bale_error *error) {
    const bale_typed_call call = {
        "matmul",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}},
        .fields = matmul_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_matmul(bale_array **result, bale_array *x1, bale_array *x2,
                               bale_error *error) {
    return bale_linalg_matmul_with(result, x1, x2, NULL, error);
}

bale_status bale_linalg_matmul_with(bale_array **result, bale_array *x1, bale_array *x2,
                                    const bale_linalg_matmul_options *options, bale_error *error) {
    const bale_typed_call call = {
        "linalg.matmul",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}},
        .fields = matmul_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_vecdot(bale_array **result, bale_array *x1, bale_array *x2, int axis,
                        bale_error *error) {
    const bale_typed_call call = {
        "vecdot",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_vecdot(bale_array **result, bale_array *x1, bale_array *x2, int axis,
                               bale_error *error) {
    const bale_typed_call call = {
        "linalg.vecdot",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_tensordot_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option tensordot_fields[] = {
    {"axes", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_tensordot_options, axes)},
    {"axes", BALE_TYPED_ARRAY, offsetof(bale_tensordot_options, axis_pairs)},
    {.offset = offsetof(bale_tensordot_options, reserved)}};

bale_status bale_tensordot(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    return bale_tensordot_with(result, a, b, NULL, error);
}

bale_status bale_tensordot_with(bale_array **result, bale_array *a, bale_array *b,
                                const bale_tensordot_options *options, bale_error *error) {
    const bale_typed_call call = {
        "tensordot",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}},
        .fields = tensordot_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_tensordot(bale_array **result, bale_array *a, bale_array *b,
                                  bale_error *error) {
    return bale_linalg_tensordot_with(result, a, b, NULL, error);
}

bale_status bale_linalg_tensordot_with(bale_array **result, bale_array *a, bale_array *b,
                                       const bale_linalg_tensordot_options *options,
                                       bale_error *error) {
    const bale_typed_call call = {
        "linalg.tensordot",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}},
        .fields = tensordot_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_dot(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    const bale_typed_call call = {
        "dot",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}

bale_status bale_inner(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    const bale_typed_call call = {
        "inner",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}

bale_status bale_vdot(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    const bale_typed_call call = {
        "vdot",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}

bale_status bale_outer(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    const bale_typed_call call = {
        "outer",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}

bale_status bale_kron(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    const bale_typed_call call = {
        "kron",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_outer(bale_array **result, bale_array *x1, bale_array *x2,
                              bale_error *error) {
    const bale_typed_call call = {
        "linalg.outer",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_cross_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option cross_fields[] = {
    {"axisa", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_cross_options, axisa)},
    {"axisb", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_cross_options, axisb)},
    {"axisc", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_cross_options, axisc)},
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_cross_options, axis)},
    {.offset = offsetof(bale_cross_options, reserved)}};

bale_status bale_cross(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    return bale_cross_with(result, a, b, NULL, error);
}

bale_status bale_cross_with(bale_array **result, bale_array *a, bale_array *b,
                            const bale_cross_options *options, bale_error *error) {
    const bale_typed_call call = {
        "cross",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}},
        .fields = cross_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_cross(bale_array **result, bale_array *x1, bale_array *x2, int axis,
                              bale_error *error) {
    const bale_typed_call call = {
        "linalg.cross",
        1,
        {result},
        .parameters = {{"x1", BALE_TYPED_ARRAY, &x1}, {"x2", BALE_TYPED_ARRAY, &x2}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_diagonal_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option diagonal_fields[] = {
    {"offset", BALE_TYPED_INTEGER, offsetof(bale_diagonal_options, offset)},
    {"axis1", BALE_TYPED_INTEGER, offsetof(bale_diagonal_options, axis1)},
    {"axis2", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_diagonal_options, axis2)},
    {.offset = offsetof(bale_diagonal_options, reserved)}};

bale_status bale_diagonal(bale_array **result, bale_array *a, bale_error *error) {
    return bale_diagonal_with(result, a, NULL, error);
}

bale_status bale_diagonal_with(bale_array **result, bale_array *a,
                               const bale_diagonal_options *options, bale_error *error) {
    const bale_typed_call call = {"diagonal",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = diagonal_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_diagonal_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_diagonal_fields[] = {
    {"offset", BALE_TYPED_INTEGER, offsetof(bale_linalg_diagonal_options, offset)},
    {.offset = offsetof(bale_linalg_diagonal_options, reserved)}};

bale_status bale_linalg_diagonal(bale_array **result, bale_array *x, bale_error *error) {
    return bale_linalg_diagonal_with(result, x, NULL, error);
}

bale_status bale_linalg_diagonal_with(bale_array **result, bale_array *x,
                                      const bale_linalg_diagonal_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"linalg.diagonal",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = linalg_diagonal_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_trace_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option trace_fields[] = {
    {"offset", BALE_TYPED_INTEGER, offsetof(bale_trace_options, offset)},
    {"axis1", BALE_TYPED_INTEGER, offsetof(bale_trace_options, axis1)},
    {"axis2", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_trace_options, axis2)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_trace_options, dtype)},
    {.offset = offsetof(bale_trace_options, reserved)}};

bale_status bale_trace(bale_array **result, bale_array *a, bale_error *error) {
    return bale_trace_with(result, a, NULL, error);
}

bale_status bale_trace_with(bale_array **result, bale_array *a, const bale_trace_options *options,
                            bale_error *error) {
    const bale_typed_call call = {"trace",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = trace_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_trace_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_trace_fields[] = {
    {"offset", BALE_TYPED_INTEGER, offsetof(bale_linalg_trace_options, offset)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_linalg_trace_options, dtype)},
    {.offset = offsetof(bale_linalg_trace_options, reserved)}};

bale_status bale_linalg_trace(bale_array **result, bale_array *x, bale_error *error) {
    return bale_linalg_trace_with(result, x, NULL, error);
}

bale_status bale_linalg_trace_with(bale_array **result, bale_array *x,
                                   const bale_linalg_trace_options *options, bale_error *error) {
    const bale_typed_call call = {"linalg.trace",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = linalg_trace_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_advise_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_advise_fields[] = {
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_linalg_advise_options, dtype)},
    {.offset = offsetof(bale_linalg_advise_options, reserved)}};

bale_status bale_linalg_advise(bale_results *results, bale_context *context, int64_t m, int64_t k,
                               int64_t n, bale_error *error) {
    return bale_linalg_advise_with(results, context, m, k, n, NULL, error);
}

bale_status bale_linalg_advise_with(bale_results *results, bale_context *context, int64_t m,
                                    int64_t k, int64_t n, const bale_linalg_advise_options *options,
                                    bale_error *error) {
    const bale_typed_call call = {"linalg.advise",
                                  .results = results,
                                  .context = context,
                                  .parameters = {{"m", BALE_TYPED_INTEGER, &m},
                                                 {"k", BALE_TYPED_INTEGER, &k},
                                                 {"n", BALE_TYPED_INTEGER, &n}},
                                  .fields = linalg_advise_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_cholesky_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_cholesky_fields[] = {
    {"upper", BALE_TYPED_BOOL, offsetof(bale_linalg_cholesky_options, upper)},
    {.offset = offsetof(bale_linalg_cholesky_options, reserved)}};

bale_status bale_linalg_cholesky(bale_array **result, bale_array *a, bale_error *error) {
    return bale_linalg_cholesky_with(result, a, NULL, error);
}

bale_status bale_linalg_cholesky_with(bale_array **result, bale_array *a,
                                      const bale_linalg_cholesky_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"linalg.cholesky",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = linalg_cholesky_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_solve(bale_array **result, bale_array *a, bale_array *b,
                              bale_error *error) {
    const bale_typed_call call = {
        "linalg.solve",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_inv(bale_array **result, bale_array *a, bale_error *error) {
    const bale_typed_call call = {
        "linalg.inv", 1, {result}, .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_det(bale_array **result, bale_array *a, bale_error *error) {
    const bale_typed_call call = {
        "linalg.det", 1, {result}, .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_slogdet(bale_array **sign, bale_array **logarithm, bale_array *a,
                                bale_error *error) {
    const bale_typed_call call = {
        "linalg.slogdet", 2, {sign, logarithm}, .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_eig(bale_array **values, bale_array **vectors, bale_array *a,
                            bale_error *error) {
    const bale_typed_call call = {
        "linalg.eig", 2, {values, vectors}, .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_eigvals(bale_array **result, bale_array *a, bale_error *error) {
    const bale_typed_call call = {
        "linalg.eigvals", 1, {result}, .parameters = {{"a", BALE_TYPED_ARRAY, &a}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_eigh_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_eigh_fields[] = {
    {"UPLO", BALE_TYPED_TEXT, offsetof(bale_linalg_eigh_options, UPLO)},
    {.offset = offsetof(bale_linalg_eigh_options, reserved)}};

bale_status bale_linalg_eigh(bale_array **values, bale_array **vectors, bale_array *a,
                             bale_error *error) {
    return bale_linalg_eigh_with(values, vectors, a, NULL, error);
}

bale_status bale_linalg_eigh_with(bale_array **values, bale_array **vectors, bale_array *a,
                                  const bale_linalg_eigh_options *options, bale_error *error) {
    const bale_typed_call call = {"linalg.eigh",
                                  2,
                                  {values, vectors},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = linalg_eigh_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_eigvalsh(bale_array **result, bale_array *a, bale_error *error) {
    return bale_linalg_eigvalsh_with(result, a, NULL, error);
}

bale_status bale_linalg_eigvalsh_with(bale_array **result, bale_array *a,
                                      const bale_linalg_eigvalsh_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"linalg.eigvalsh",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = linalg_eigh_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_qr_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_qr_fields[] = {
    {"mode", BALE_TYPED_TEXT, offsetof(bale_linalg_qr_options, mode)},
    {.offset = offsetof(bale_linalg_qr_options, reserved)}};

bale_status bale_linalg_qr(bale_array **q, bale_array **r, bale_array *a, bale_error *error) {
    return bale_linalg_qr_with(q, r, a, NULL, error);
}

bale_status bale_linalg_qr_with(bale_array **q, bale_array **r, bale_array *a,
                                const bale_linalg_qr_options *options, bale_error *error) {
    const bale_typed_call call = {"linalg.qr",
                                  2,
                                  {q, r},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = linalg_qr_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_svd_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_svd_fields[] = {
    {"full_matrices", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_linalg_svd_options, full_matrices)},
    {.offset = offsetof(bale_linalg_svd_options, reserved)}};

bale_status bale_linalg_svd(bale_array **u, bale_array **s, bale_array **vh, bale_array *a,
                            bale_error *error) {
    return bale_linalg_svd_with(u, s, vh, a, NULL, error);
}

bale_status bale_linalg_svd_with(bale_array **u, bale_array **s, bale_array **vh, bale_array *a,
                                 const bale_linalg_svd_options *options, bale_error *error) {
    const bale_typed_call call = {"linalg.svd",
                                  3,
                                  {u, s, vh},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = linalg_svd_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_svd_compressed_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_svd_compressed_fields[] = {
    {"iterator", BALE_TYPED_TEXT, offsetof(bale_linalg_svd_compressed_options, iterator)},
    {"n_power_iter", BALE_TYPED_INTEGER,
     offsetof(bale_linalg_svd_compressed_options, n_power_iter)},
    {"n_oversamples", BALE_TYPED_OPTIONAL_INTEGER,
     offsetof(bale_linalg_svd_compressed_options, n_oversamples)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_linalg_svd_compressed_options, seed)},
    {"coerce_signs", BALE_TYPED_OPTIONAL_BOOL,
     offsetof(bale_linalg_svd_compressed_options, coerce_signs)},
    {.offset = offsetof(bale_linalg_svd_compressed_options, reserved)}};

bale_status bale_linalg_svd_compressed(bale_array **u, bale_array **s, bale_array **vh,
                                       bale_array *a, int64_t k, bale_error *error) {
    return bale_linalg_svd_compressed_with(u, s, vh, a, k, NULL, error);
}

bale_status bale_linalg_svd_compressed_with(bale_array **u, bale_array **s, bale_array **vh,
                                            bale_array *a, int64_t k,
                                            const bale_linalg_svd_compressed_options *options,
                                            bale_error *error) {
    const bale_typed_call call = {
        "linalg.svd_compressed",
        3,
        {u, s, vh},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"k", BALE_TYPED_INTEGER, &k}},
        .fields = linalg_svd_compressed_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_svdvals(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "linalg.svdvals", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_pinv_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_pinv_fields[] = {
    {"rcond", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_pinv_options, rcond)},
    {"rtol", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_pinv_options, rtol)},
    {.offset = offsetof(bale_linalg_pinv_options, reserved)}};

bale_status bale_linalg_pinv(bale_array **result, bale_array *a, bale_error *error) {
    return bale_linalg_pinv_with(result, a, NULL, error);
}

bale_status bale_linalg_pinv_with(bale_array **result, bale_array *a,
                                  const bale_linalg_pinv_options *options, bale_error *error) {
    const bale_typed_call call = {"linalg.pinv",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = linalg_pinv_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_matrix_rank_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_matrix_rank_fields[] = {
    {"tol", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_matrix_rank_options, tol)},
    {"rtol", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_matrix_rank_options, rtol)},
    {.offset = offsetof(bale_linalg_matrix_rank_options, reserved)}};

bale_status bale_linalg_matrix_rank(bale_array **result, bale_array *A, bale_error *error) {
    return bale_linalg_matrix_rank_with(result, A, NULL, error);
}

bale_status bale_linalg_matrix_rank_with(bale_array **result, bale_array *A,
                                         const bale_linalg_matrix_rank_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {"linalg.matrix_rank",
                                  1,
                                  {result},
                                  .parameters = {{"A", BALE_TYPED_ARRAY, &A}},
                                  .fields = linalg_matrix_rank_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_lstsq_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_lstsq_fields[] = {
    {"rcond", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_lstsq_options, rcond)},
    {.offset = offsetof(bale_linalg_lstsq_options, reserved)}};

bale_status bale_linalg_lstsq(bale_array **solution, bale_array **residuals, bale_array **rank,
                              bale_array **singular_values, bale_array *a, bale_array *b,
                              bale_error *error) {
    return bale_linalg_lstsq_with(solution, residuals, rank, singular_values, a, b, NULL, error);
}

bale_status bale_linalg_lstsq_with(bale_array **solution, bale_array **residuals, bale_array **rank,
                                   bale_array **singular_values, bale_array *a, bale_array *b,
                                   const bale_linalg_lstsq_options *options, bale_error *error) {
    const bale_typed_call call = {
        "linalg.lstsq",
        4,
        {solution, residuals, rank, singular_values},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}},
        .fields = linalg_lstsq_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_linalg_matrix_power(bale_array **result, bale_array *a, int64_t n,
                                     bale_error *error) {
    const bale_typed_call call = {
        "linalg.matrix_power",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"n", BALE_TYPED_INTEGER, &n}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_vector_norm_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_vector_norm_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_linalg_vector_norm_options, axis)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_linalg_vector_norm_options, keepdims)},
    {"ord", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_vector_norm_options, ord)},
    {.offset = offsetof(bale_linalg_vector_norm_options, reserved)}};

bale_status bale_linalg_vector_norm(bale_array **result, bale_array *x, bale_error *error) {
    return bale_linalg_vector_norm_with(result, x, NULL, error);
}

bale_status bale_linalg_vector_norm_with(bale_array **result, bale_array *x,
                                         const bale_linalg_vector_norm_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {"linalg.vector_norm",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = linalg_vector_norm_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_matrix_norm_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_matrix_norm_fields[] = {
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_linalg_matrix_norm_options, keepdims)},
    {"ord", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_matrix_norm_options, ord)},
    {"ord", BALE_TYPED_TEXT, offsetof(bale_linalg_matrix_norm_options, ord_name)},
    {.offset = offsetof(bale_linalg_matrix_norm_options, reserved)}};

bale_status bale_linalg_matrix_norm(bale_array **result, bale_array *x, bale_error *error) {
    return bale_linalg_matrix_norm_with(result, x, NULL, error);
}

bale_status bale_linalg_matrix_norm_with(bale_array **result, bale_array *x,
                                         const bale_linalg_matrix_norm_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {"linalg.matrix_norm",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = linalg_matrix_norm_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_norm_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_norm_fields[] = {
    {"ord", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_norm_options, ord)},
    {"ord", BALE_TYPED_TEXT, offsetof(bale_linalg_norm_options, ord_name)},
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_linalg_norm_options, axis)},
    {"keepdims", BALE_TYPED_BOOL, offsetof(bale_linalg_norm_options, keepdims)},
    {.offset = offsetof(bale_linalg_norm_options, reserved)}};

bale_status bale_linalg_norm(bale_array **result, bale_array *x, bale_error *error) {
    return bale_linalg_norm_with(result, x, NULL, error);
}

bale_status bale_linalg_norm_with(bale_array **result, bale_array *x,
                                  const bale_linalg_norm_options *options, bale_error *error) {
    const bale_typed_call call = {"linalg.norm",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = linalg_norm_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_linalg_cond_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option linalg_cond_fields[] = {
    {"p", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_linalg_cond_options, p)},
    {"p", BALE_TYPED_TEXT, offsetof(bale_linalg_cond_options, p_name)},
    {.offset = offsetof(bale_linalg_cond_options, reserved)}};

bale_status bale_linalg_cond(bale_array **result, bale_array *x, bale_error *error) {
    return bale_linalg_cond_with(result, x, NULL, error);
}

bale_status bale_linalg_cond_with(bale_array **result, bale_array *x,
                                  const bale_linalg_cond_options *options, bale_error *error) {
    const bale_typed_call call = {"linalg.cond",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = linalg_cond_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}
