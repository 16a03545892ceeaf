#include "ops/linalg/products.h"

#include "base/util.h"
#include "graph/convert.h"
#include "ops/index/select.h"
#include "ops/linalg/product.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

bale_array *bale_build_transpose(bale_builder *in, bale_array *matrices) {
    const int ndim = matrices->shape.ndim;
    return ndim < 2 ? matrices : bale_build_move(in, matrices, bale_axis_set(ndim - 2), ndim - 1);
}

bale_array *bale_build_conjugate(bale_builder *in, bale_array *array) {
    return array->dtype->kind == 'c' ? BALE_UNARY(in, conjugate, array) : array;
}

bale_array *bale_build_adjoint(bale_builder *in, bale_array *matrices) {
    return bale_build_transpose(in, bale_build_conjugate(in, matrices));
}

static bool lengths_match(bale_builder *in, int64_t left, int64_t right) {
    if (left != right)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the axes to sum over have the lengths %lld and %lld",
                    (long long)left, (long long)right);
    return bale_build_ok(in);
}

static const bale_dtype *product_dtype(bale_builder *in, const bale_array *a, const bale_array *b) {
    if (!bale_is_number(a->dtype) || !bale_is_number(b->dtype))
        return bale_build_unsupported(in, bale_is_number(a->dtype) ? b->dtype : a->dtype)->dtype;
    return bale_build_promote(in, a->dtype, b->dtype);
}

bale_array *bale_build_dot(bale_builder *in, bale_array *a, bale_array *b, int count) {
    for (int i = 1; i <= count && bale_build_ok(in); i++)
        lengths_match(in, a->shape.length[a->shape.ndim - i], b->shape.length[b->shape.ndim - i]);
    const bale_dtype *dtype = product_dtype(in, a, b);
    bale_array *products = BALE_BINARY(
        in, multiply, bale_is_small_float(dtype) ? bale_build_cast(in, a, BALE_FLOAT32) : a, b);
    const bale_axes axes = ~bale_all_axes(bale_build_ok(in) ? products->shape.ndim - count : 0);
    return bale_build_cast(in, count ? bale_build_reduced(in, "sum", products, axes) : products,
                           dtype);
}

/* The first operand that has all of the node's elements; null if it is no formula. */
static const bale_array *main_operand(const bale_array *node) {
    for (int i = 0; node->kind == &bale_elementwise_kind && i < node->input_count; i++)
        if (bale_shape_equal(&node->inputs[i]->shape, &node->shape) && !node->inputs[i]->uniform)
            return node->inputs[i];
    return NULL;
}

/* Whether the elements of a column lie closer together than those of a row, where they come from.
 */
static bool lies_in_columns(const bale_array *array) {
    int axes[] = {array->shape.ndim - 2, array->shape.ndim - 1};
    if (array->shape.length[axes[0]] == 1 || array->shape.length[axes[1]] == 1)
        return false;
    for (const bale_array *next = array; next; next = main_operand(array)) {
        array = next;
        if (array->kind != &bale_view_kind)
            continue;
        const bale_map *map = &((const bale_view *)array)->map;
        int beneath[] = {-1, -1};
        for (int axis = 0; axis < map->ndim; axis++)
            for (int i = 0; i < 2; i++)
                beneath[i] = map->of[axis].axis == axes[i] ? axis : beneath[i];
        if (beneath[0] < 0 || beneath[1] < 0)
            return false;
        memcpy(axes, beneath, sizeof axes);
        array = array->inputs[0];
    }
    bale_traits traits = {0};
    if (bale_is_stored(array))
        bale_array_traits(&traits, array);
    if (traits.memory.data)
        return bale_abs(traits.memory.strides[axes[0]]) < bale_abs(traits.memory.strides[axes[1]]);
    if (bale_is_stored(array) && (traits.unit[axes[0]] == 1) != (traits.unit[axes[1]] == 1) &&
        !traits.chunked)
        return traits.unit[axes[1]] == 1;
    return axes[0] > axes[1];
}

/* What is multiplied and added. Narrow integers wrap around to the same result, and the bools that
 * are true are counted. */
static const bale_dtype *summing_dtype(const bale_dtype *dtype, int64_t depth) {
    if (dtype == BALE_BOOL)
        return depth <= UINT32_MAX ? BALE_UINT32 : BALE_UINT64;
    if (dtype->size < 4)
        return bale_is_integer(dtype) ? BALE_INT32 : BALE_FLOAT32;
    return dtype;
}

static bale_array *matvec(bale_builder *in, bale_array *matrix, bale_array *vector,
                          const bale_dtype *dtype) {
    const bool by_columns = lies_in_columns(matrix);
    const bool bytes =
        dtype == BALE_FLOAT32 && bale_is_integer(matrix->dtype) && matrix->dtype->size == 1;
    const bale_extents shape = {1, {matrix->shape.length[0]}};
    matrix = by_columns ? bale_build_transpose(in, matrix) : matrix;
    bale_array *inputs[] = {bytes ? matrix : bale_build_cast(in, matrix, dtype),
                            bale_build_cast(in, vector, dtype)};
    bale_matvec *self =
        bale_build_node(in, &bale_matvec_kind, sizeof *self, dtype, &shape, inputs, 2);
    if (!self)
        return bale_build_nothing(in);
    self->summed = !by_columns;
    return &self->array;
}

/* For one pair of matrices, of which factor `thin` is a vector. */
static bale_array *thin_product(bale_builder *in, bale_array *const *factors, int thin,
                                const bale_dtype *dtype) {
    const int ndim = factors[0]->shape.ndim;
    const bale_axes stacked = bale_all_axes(ndim - 2), unit = bale_axis_set(ndim - 2 + thin);
    bale_array *matrix = bale_build_squeeze(in, factors[1 - thin], stacked);
    bale_array *vector = bale_build_squeeze(in, factors[thin], stacked | unit);
    matrix = thin ? matrix : bale_build_transpose(in, matrix);
    return bale_build_ok(in)
               ? bale_build_expand(in, matvec(in, matrix, vector, dtype), stacked | unit)
               : bale_build_nothing(in);
}

static bale_array *tiled_product(bale_builder *in, bale_array *const *factors,
                                 const bale_structure *structures, const bale_dtype *dtype,
                                 const bale_extents *shape) {
    static const bale_structure mirrored[] = {BALE_GENERAL, BALE_UPPER, BALE_LOWER,
                                              BALE_SYMMETRIC_UPPER, BALE_SYMMETRIC_LOWER};
    const bool gram =
        !structures[0] && !structures[1] &&
        bale_is_same_view(bale_build_transpose(in, factors[0]), bale_build_pinned(in, factors[1]));
    bool transposed[] = {lies_in_columns(factors[0]), lies_in_columns(factors[1])};
    transposed[1] = gram ? !transposed[0] : transposed[1];
    bale_array *inputs[2];
    for (int i = 0; i < 2; i++)
        inputs[i] =
            i && gram
                ? inputs[0]
                : bale_build_cast(
                      in, transposed[i] ? bale_build_transpose(in, factors[i]) : factors[i], dtype);
    bale_product *self =
        bale_build_node(in, &bale_product_kind, sizeof *self, dtype, shape, inputs, 2);
    if (!self)
        return bale_build_nothing(in);
    self->gram = gram;
    for (int i = 0; i < 2; i++) {
        self->transposed[i] = transposed[i];
        self->structure[i] = transposed[i] ? mirrored[structures[i]] : structures[i];
    }
    return &self->array;
}

/* The factors have one number of axes, at least two, and match. */
static bale_array *product(bale_builder *in, bale_array *const *factors,
                           const bale_structure *structures, const bale_extents *shape) {
    const int ndim = shape->ndim;
    const int64_t *lengths = shape->length, depth = factors[0]->shape.length[ndim - 1];
    const bale_dtype *dtype = product_dtype(in, factors[0], factors[1]);
    const bool general = !structures[0] && !structures[1];
    if (!bale_build_ok(in) || depth == 0 || bale_volume(ndim, lengths) == 0)
        return bale_build_full(in, dtype, shape, bale_int(0));
    if (lengths[ndim - 2] == 1 && lengths[ndim - 1] == 1)
        return bale_build_expand(
            in, bale_build_dot(in, factors[0], bale_build_transpose(in, factors[1]), 1),
            bale_axis_set(ndim - 1));
    const bale_dtype *summing = summing_dtype(dtype, depth);
    const bool thin = general && dtype->kind != 'c' && bale_volume(ndim - 2, lengths) == 1 &&
                      bale_min(lengths[ndim - 2], lengths[ndim - 1]) == 1;
    return bale_build_cast(in,
                           thin ? thin_product(in, factors, lengths[ndim - 1] == 1, summing)
                                : tiled_product(in, factors, structures, summing, shape),
                           dtype);
}

bale_array *bale_build_structured_matmul(bale_builder *in, bale_array *a, bale_array *b,
                                         const bale_structure *structures) {
    const int ndim = (int)bale_max(bale_max(a->shape.ndim, b->shape.ndim), 2);
    bale_array *factors[] = {a, b};
    bale_axes added = 0;
    for (int i = 0; i < 2; i++) {
        const bale_extents own = factors[i]->shape;
        if (own.ndim == 0)
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "a 0-d array has no matrix product; use *");
        if (structures[i] && (own.ndim < 2 || own.length[own.ndim - 1] != own.length[own.ndim - 2]))
            return BALE_REFUSE(in, BALE_ERROR_VALUE,
                               "a symmetric or triangular matrix must be square, not of shape %s",
                               bale_format_shape(&own).text);
        added |= own.ndim == 1 ? bale_axis_set(ndim - 2 + i) : 0;
        factors[i] = bale_build_align(in, factors[i], ndim - own.ndim - (own.ndim == 1 && i), ndim);
    }
    if (!bale_build_ok(in) ||
        !lengths_match(in, factors[0]->shape.length[ndim - 1], factors[1]->shape.length[ndim - 2]))
        return bale_build_nothing(in);
    bale_extents shape = bale_shape_reduced(&factors[0]->shape, bale_axis_set(ndim - 1));
    const bale_extents other = bale_shape_reduced(&factors[1]->shape, bale_axis_set(ndim - 2));
    if (!bale_shape_broadcast(&shape, &other))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "stacks of the shapes %s and %s do not broadcast",
                           bale_format_shape(&a->shape).text, bale_format_shape(&b->shape).text);
    bale_array *result = product(in, factors, structures, &shape);
    return added ? bale_build_squeeze(in, result, added) : result;
}

bale_array *bale_build_matmul(bale_builder *in, bale_array *a, bale_array *b) {
    return bale_build_structured_matmul(in, a, b, (bale_structure[]){BALE_GENERAL, BALE_GENERAL});
}

/* Joins the axes before `cut`, and those from it on. */
static bale_array *as_matrix(bale_builder *in, bale_array *array, int cut) {
    const bale_extents *shape = &array->shape;
    const bale_extents joined = {
        2, {bale_volume(cut, shape->length), bale_volume(shape->ndim - cut, shape->length + cut)}};
    if (cut <= 1 && shape->ndim - cut <= 1)
        return bale_build_align(in, array, 1 - cut, 2);
    return bale_build_reshape(in, array, &joined);
}

bale_array *bale_build_tensordot(bale_builder *in, bale_array *a, bale_array *b, int count) {
    const int own = a->shape.ndim - count, other = b->shape.ndim - count;
    for (int i = 0; i < count && bale_build_ok(in); i++)
        lengths_match(in, a->shape.length[own + i], b->shape.length[i]);
    if (!bale_build_allows(in, own + other))
        return bale_build_nothing(in);
    if (count == 1 && own <= 1 && other <= 1)
        return bale_build_matmul(in, a, b);
    /* With a lone vector or nothing to sum, no element is used twice in one sum. */
    if (count == 0 || own == 0 || other == 0)
        return bale_build_dot(in, bale_build_expand(in, a, bale_all_axes(other) << own),
                              bale_build_move(in, b, bale_all_axes(count), other), count);
    bale_extents shape = a->shape;
    shape.ndim = own + other;
    memcpy(shape.length + own, b->shape.length + count, (size_t)other * sizeof *shape.length);
    return bale_build_reshape(
        in, bale_build_matmul(in, as_matrix(in, a, own), as_matrix(in, b, count)), &shape);
}

bale_array *bale_build_cross(bale_builder *in, bale_array *a, bale_array *b) {
    bale_array *x[2][3], *parts[3];
    for (int i = 0; i < 2 && bale_build_ok(in); i++) {
        bale_array *array = i ? b : a;
        const int last = array->shape.ndim - 1;
        if (array->shape.length[last] != 3)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the vectors must have 3 elements, not %lld",
                        (long long)array->shape.length[last]);
        for (int j = 0; j < 3; j++)
            x[i][j] = bale_build_range(in, array, last, j, j + 1);
    }
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    for (int j = 0; j < 3; j++)
        parts[j] = BALE_BINARY(in, subtract,
                               BALE_BINARY(in, multiply, x[0][(j + 1) % 3], x[1][(j + 2) % 3]),
                               BALE_BINARY(in, multiply, x[0][(j + 2) % 3], x[1][(j + 1) % 3]));
    return bale_build_concatenate(in, parts, 3, -1);
}

bale_array *bale_build_diagonal(bale_builder *in, bale_array *array, int64_t offset, int rows,
                                int columns) {
    const int ndim = array->shape.ndim - 1;
    const int64_t *lengths = array->shape.length;
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    offset = bale_clamp(offset, -lengths[rows], lengths[columns]);
    const int64_t down = bale_max(-offset, 0), across = bale_max(offset, 0);
    const int64_t count = bale_min(lengths[rows] - down, lengths[columns] - across);
    bale_selection selection = {array, {0}, .local = ~0U};
    for (int axis = 0; axis <= ndim; axis++)
        if (axis != rows && axis != columns)
            selection.shape.length[selection.follows[axis] = selection.shape.ndim++] =
                lengths[axis];
    selection.shape.length[selection.shape.ndim++] = count;
    bale_array *steps = bale_build_counter(in, count, ndim - 1, ndim);
    selection.index[rows] = BALE_WITH(in, add, steps, down);
    selection.index[columns] = BALE_WITH(in, add, steps, across);
    return bale_build_gather(in, &selection);
}

static bale_array *refract_diagonal(bale_builder *in, bale_array *values, bale_lens_type type,
                                    const bale_array *like) {
    (void)type;
    return bale_build_diagonal(in, values, 0, like->shape.ndim - 1, like->shape.ndim);
}

/* The lens takes the main diagonal of the last two axes. */
bale_array *bale_view_diagonal(bale_builder *in, bale_array *view, int64_t offset, int rows,
                               int columns) {
    const int last = view->shape.ndim - 2;
    offset = bale_clamp(offset, -INT64_MAX, INT64_MAX);
    view = bale_build_range(in, view, offset < 0 ? rows : columns, bale_abs(offset), INT64_MAX);
    view = bale_build_move(in, view, bale_axis_set(rows) | bale_axis_set(columns), last);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_lens lens = {
        {.dtype = view->dtype, .shape = view->shape}, BALE_LENS_DIAGONAL, refract_diagonal};
    bale_extents *shape = &lens.array.shape;
    bale_view_strides(lens.strides, view);
    lens.strides[last] += lens.strides[last + 1];
    shape->length[last] = bale_min(shape->length[last], shape->length[last + 1]);
    shape->length[--shape->ndim] = 0;
    return bale_build_lens(in, view, &lens);
}
