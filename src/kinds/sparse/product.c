/* Matrix products with a sparse operand. What is not stored adds nothing, even times a NaN. */
#include "kinds/dispatch.h"
#include "kinds/sparse/sparse.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

static bale_array *transposed(bale_builder *in, bale_array *matrix) {
    return bale_build_ok(in)
               ? bale_kinds_view(in, matrix, bale_build_permute(in, matrix, (int[]){1, 0}))
               : matrix;
}

/* Each entry of `a` scales a row of `b`. */
static bale_array *times_sparse(bale_builder *in, const bale_composite *a, bale_array *b) {
    const bale_points left = bale_sparse_points(in, a);
    bale_composite *rows = bale_build_sparse(in, BALE_CSR, b);
    if (!rows || !(rows = bale_sparse_take(in, rows, left.coords[1], 0)))
        return bale_build_nothing(in);
    bale_array *offsets = bale_sparse_offsets(in, rows);
    const int64_t total = bale_entry_count(rows);
    bale_points points = bale_sparse_points(in, rows);
    points.shape.length[0] = left.shape.length[0];
    points.coords[0] = bale_build_per_element(in, left.coords[0], offsets, total);
    points.values = BALE_BINARY(
        in, multiply, bale_build_per_element(in, left.values, offsets, total), points.values);
    return bale_sparse_finish(in, bale_sparse_of_points(in, bale_form_of(a), &points));
}

/* A vector of floats is spread over the columns of CSC, which spares sorting them into rows. */
static bale_array *times_dense(bale_builder *in, bale_composite *a, bale_array *b) {
    const bale_dtype *dtype = bale_promote(a->array.dtype, b->dtype);
    if (bale_form_of(a) == BALE_CSC && b->shape.length[1] == 1 && dtype->kind == 'f') {
        bale_array *factors = bale_build_per_element(
            in, bale_build_cast(in, bale_build_squeeze(in, b, 2), BALE_FLOAT64),
            bale_sparse_offsets(in, a), bale_entry_count(a));
        bale_array *sums = bale_build_bincount(
            in, bale_sparse_points(in, a).coords[0],
            BALE_BINARY(in, multiply, bale_sparse_values(a), factors), a->array.shape.length[0]);
        return bale_build_cast(in, bale_build_expand(in, sums, 2), dtype);
    }
    const bale_composite *rows = bale_build_sparse(in, BALE_CSR, &a->array);
    return rows ? bale_build_cast(in, bale_build_row_products(in, rows->array.inputs, b), dtype)
                : bale_build_nothing(in);
}

static bale_array *as_matrix(bale_builder *in, bale_array *array, int added) {
    return array->shape.ndim == 2
               ? array
               : bale_kinds_view(in, array, bale_build_expand(in, array, bale_axis_set(added)));
}

bale_array *bale_sparse_matmul(bale_builder *in, bale_array *a, bale_array *b) {
    const int left = a->shape.ndim, right = b->shape.ndim;
    if ((!bale_as_sparse(a) && !bale_as_sparse(b)) || left < 1 || left > 2 || right < 1 ||
        right > 2 || a->shape.length[left - 1] != b->shape.length[0] || !bale_is_number(a->dtype) ||
        !bale_is_number(b->dtype))
        return NULL;
    a = as_matrix(in, a, 0);
    b = as_matrix(in, b, 1);
    const bool flipped = !bale_as_sparse(a);
    bale_composite *sparse = bale_as_sparse(flipped ? transposed(in, b) : a);
    bale_array *other = flipped ? transposed(in, a) : b;
    if (!sparse || !bale_build_ok(in))
        return bale_build_nothing(in);
    bale_array *product =
        bale_as_sparse(other) ? times_sparse(in, sparse, other) : times_dense(in, sparse, other);
    return bale_kinds_squeeze(in, flipped ? transposed(in, product) : product,
                              (left == 1 ? 1U : 0) | (right == 1 ? 2U : 0));
}
