/* Sparse arrays of indices that are yet to be checked. */
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

/* Gives them as int64. A `*length` below zero is set to the least that has room for them. */
static bale_array *checked(bale_builder *in, int64_t *length, bale_array *indices,
                           const bale_array *values, int axis) {
    const int64_t count = bale_array_size(indices);
    if (values->shape.ndim != 1 || !bale_shape_equal(&indices->shape, &values->shape))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the data and the indices must be 1-D and equally long, but have the "
                           "shapes %s and %s",
                           bale_format_shape(&values->shape).text,
                           bale_format_shape(&indices->shape).text);
    if (count && !bale_is_integer(indices->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the indices must be integers, not %s",
                           indices->dtype->name);
    indices = bale_build_cast(in, indices, BALE_INT64);
    int64_t range[] = {0, -1};
    if (count)
        bale_build_read(in, range, bale_build_extremes(in, indices));
    *length = *length < 0 ? bale_size_add(bale_max(range[1], 0), range[1] >= 0) : *length;
    if (range[0] < 0 || range[1] >= *length)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "index %lld is out of bounds for axis %d with size %lld",
                           (long long)range[range[0] >= 0], axis, (long long)*length);
    return indices;
}

static bool is_valid(bale_builder *in, const bale_extents *shape) {
    return BALE_STEP(in,
                     bale_shape_make(&(bale_extents){0}, shape->ndim, shape->length, 1, in->error));
}

bale_composite *bale_import_points(bale_builder *in, bale_sparse_form form, bale_points points,
                                   bool has_shape) {
    if (has_shape && !is_valid(in, &points.shape))
        return NULL;
    for (int axis = 0; axis < points.shape.ndim; axis++) {
        int64_t *length = &points.shape.length[axis];
        *length = has_shape ? *length : -1;
        points.coords[axis] = checked(in, length, points.coords[axis], points.values, axis);
    }
    return bale_sparse_of_points(in, form, &points);
}

bale_composite *bale_import_lines(bale_builder *in, bale_sparse_form form,
                                  const bale_extents *shape, bale_array *const *parts) {
    const int major = form == BALE_CSC;
    const int64_t count = bale_array_size(parts[0]), lines = bale_row_count(parts[2]);
    bale_points points = {{2}, parts[0]};
    bale_array *offsets = bale_build_checked_offsets(in, parts[2], count, "indptr");
    if (shape && is_valid(in, shape) && (shape->ndim != 2 || shape->length[major] != lines))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "`indptr` has %lld %s, which the shape %s does not",
                    (long long)lines, major ? "columns" : "rows", bale_format_shape(shape).text);
    points.shape.length[major] = lines;
    points.shape.length[!major] = shape ? shape->length[!major] : -1;
    points.coords[!major] = checked(in, &points.shape.length[!major], parts[1], parts[0], !major);
    points.coords[major] = bale_build_row_numbers(in, offsets, count);
    if (!is_valid(in, &points.shape))
        return NULL;
    bale_array *keys = bale_build_point_keys(in, form, &points);
    if (count < 2 || bale_build_holds(in, bale_build_neighbours(in, BALE_OP_greater, keys, 0)))
        return bale_sparse_of_parts(in, form, &points.shape,
                                    (bale_array *[]){parts[0], parts[1], offsets});
    return bale_sparse_of_points(in, form, &points);
}
