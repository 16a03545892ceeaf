/* A quantized matrix times a vector. Where a whole row or a whole column shares a scale, the codes
 * are multiplied as they are, and the scales go to the vector or to the result. */
#include "graph/convert.h"
#include "kinds/quantized/quantized.h"
#include "ops/linalg/products.h"
#include "ops/reduce/statistics.h"

/* A part of the quantized array beneath a matrix, as the matrix sees it. */
static bale_array *part_of(bale_builder *in, bale_array *matrix, bale_array *whole, int index) {
    bale_array *part = whole->inputs[index];
    part = index == BALE_CODES ? part : bale_build_broadcast(in, part, &whole->shape);
    return matrix == whole ? part
                           : bale_build_view(in, part, &matrix->shape, &((bale_view *)matrix)->map);
}

/* Sums over axis `summed` of the matrix. */
static bale_array *product(bale_builder *in, bale_array *matrix, bale_array *vector, int summed) {
    const bale_view *view = matrix->kind == &bale_view_kind ? (bale_view *)matrix : NULL;
    bale_array *whole = view ? view->base : matrix;
    const bale_composite *self = bale_as_composite(whole, &bale_quantized_type);
    if (!self || bale_quantizing_of(self).group || !bale_is_real(vector->dtype) ||
        bale_array_size(matrix) == 0 || matrix->shape.length[summed] != vector->shape.length[0])
        return NULL;
    const int64_t axis = bale_quantizing_of(self).axis;
    const bool inner = axis >= 0 && (view ? view->map.of[axis].axis : axis) == summed;
    const bale_axes shared = bale_axis_set(inner ? 1 - summed : summed);
    bale_array *codes = part_of(in, matrix, whole, BALE_CODES);
    bale_array *scales = bale_build_squeeze(in, part_of(in, matrix, whole, BALE_SCALES), shared);
    bale_array *zeros =
        bale_build_squeeze(in, part_of(in, matrix, whole, BALE_ZERO_POINTS), shared);

    const bale_dtype *dtype = bale_build_promote(in, matrix->dtype, vector->dtype);
    vector = bale_build_cast(in, vector, dtype);
    vector = inner ? BALE_BINARY(in, multiply, vector, scales) : vector;
    bale_array *sums = bale_build_matmul(in, summed ? codes : vector, summed ? vector : codes);
    bale_array *offsets =
        inner ? bale_build_dot(in, zeros, vector, 1)
              : BALE_BINARY(in, multiply, zeros, bale_build_reduced(in, "sum", vector, 1));
    sums = BALE_BINARY(in, subtract, sums, offsets);
    return inner ? sums : BALE_BINARY(in, multiply, sums, scales);
}

bale_array *bale_quantized_matmul(bale_builder *in, bale_array *a, bale_array *b) {
    if (a->shape.ndim == 2 && b->shape.ndim == 1)
        return product(in, a, b, 1);
    return a->shape.ndim == 1 && b->shape.ndim == 2 ? product(in, b, a, 0) : NULL;
}
