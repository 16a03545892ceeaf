/* The functions that make composites and take them apart. */
#include "api/call/call.h"
#include "kinds/dispatch.h"
#include "kinds/quantized/quantized.h"
#include "kinds/ragged.h"
#include "kinds/sparse/sparse.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

static bale_array *ragged_array(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *values = bale_get_array(call, NULL), *offsets = bale_get_optional(call, "offsets"),
               *lengths = bale_get_optional(call, "lengths");
    if (values->dtype->kind == 'T')
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the values must have a fixed width");
    if (!offsets && !lengths) {
        bale_composite *rows = bale_build_rows_of(in, values);
        return rows ? &rows->array : bale_build_nothing(in);
    }
    if (values->shape.ndim != 1 || (offsets && lengths))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "it takes 1-D values, and offsets or lengths");
    if (lengths && (lengths->shape.ndim != 1 ||
                    (!bale_is_integer(lengths->dtype) && bale_array_size(lengths))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "`lengths` must be a 1-D array of integers");
    offsets = bale_build_checked_offsets(
        in, offsets ? offsets : bale_build_row_offsets(in, lengths), bale_array_size(values),
        offsets ? "offsets" : "cumsum(lengths)");
    return bale_build_ragged(in, values, offsets, -1);
}

static bale_array *row_lengths(bale_invocation *call) {
    const bale_composite *rows = bale_as_composite(bale_get_array(call, NULL), &bale_ragged_type);
    return rows ? bale_build_lengths(call->in, bale_ragged_offsets(rows))
                : BALE_REFUSE(call->in, BALE_ERROR_TYPE, "the array is not ragged");
}

static int get_form(bale_invocation *call, const char *name, const bale_composite_type *type) {
    const char *const names[] = {type->forms[0].name, type->forms[1].name, type->forms[2].name};
    return bale_get_choice(call, name, names, BALE_COUNT(names));
}

static bale_array *sparse_array(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    bale_sparse_form form = array->shape.ndim == 2 ? BALE_CSR : BALE_COO;
    if (bale_is_given(call, "format"))
        form = (bale_sparse_form)get_form(call, "format", &bale_sparse_type);
    else if (bale_as_sparse(array))
        return array;
    return bale_sparse_finish(call->in, bale_build_sparse(call->in, form, array));
}

static bale_array *sparse_from_coords(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_sparse_form form = (bale_sparse_form)get_form(call, "format", &bale_sparse_type);
    const bool has_shape = bale_is_given(call, "shape");
    int64_t ndim;
    bale_array **coords = bale_get_arrays(&ndim, call, "coords");
    if (!coords || !bale_build_allows(in, ndim))
        return bale_build_nothing(in);
    bale_points points = {has_shape ? bale_get_extents(call, "shape") : (bale_extents){(int)ndim},
                          bale_get_array(call, NULL)};
    if (points.shape.ndim != ndim)
        return BALE_REFUSE(
            in, BALE_ERROR_VALUE, "the shape %s needs %d arrays of indices, not %lld",
            bale_format_shape(&points.shape).text, points.shape.ndim, (long long)ndim);
    memcpy(points.coords, coords, (size_t)ndim * sizeof *coords);
    return bale_sparse_finish(in, bale_import_points(in, form, points, has_shape));
}

static bale_array *sparse_from_parts(bale_invocation *call) {
    const int columns = bale_get_choice(call, "format", (const char *[]){"csr", "csc"}, 2);
    const bale_extents shape =
        bale_is_given(call, "shape") ? bale_get_extents(call, "shape") : (bale_extents){0};
    bale_array *parts[] = {bale_get_array(call, NULL), bale_get_array(call, "indices"),
                           bale_get_array(call, "indptr")};
    return bale_sparse_finish(
        call->in, bale_import_lines(call->in, columns ? BALE_CSC : BALE_CSR,
                                    bale_is_given(call, "shape") ? &shape : NULL, parts));
}

static bale_array *sparse_coords(bale_invocation *call) {
    const bale_composite *self = bale_as_sparse(bale_get_array(call, NULL));
    if (!self)
        return BALE_REFUSE(call->in, BALE_ERROR_TYPE, "the array is not sparse");
    const bale_points points = bale_sparse_points(call->in, self);
    const int count = bale_expect(call, points.shape.ndim) ? points.shape.ndim : 0;
    for (int axis = 0; axis < count; axis++)
        bale_give(call, points.coords[axis]);
    return NULL;
}

static bale_quantizing get_quantizing(bale_invocation *call, int ndim) {
    bale_quantizing how = {get_form(call, "format", &bale_quantized_type), -1,
                           .symmetric = bale_get_flag(call, "symmetric")};
    if (bale_is_given(call, "group")) {
        how.axis = ndim - 1;
        how.group = bale_min(bale_get_integer(call, "group"), INT64_MAX / 2);
        if (how.group < 1 || ndim == 0)
            BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                        "a group has one or more elements along an axis");
    }
    if (bale_is_given(call, "axis"))
        how.axis = bale_get_axis(call, "axis", ndim);
    return how;
}

static bale_array *quantize(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const bale_quantizing how = get_quantizing(call, array->shape.ndim);
    return bale_build_quantized(call->in, array, &how);
}

static bale_array *quantized_from_parts(bale_invocation *call) {
    bale_array *parts[] = {bale_get_array(call, NULL), bale_get_array(call, "scales"),
                           bale_get_optional(call, "zero_points")};
    const bale_quantizing how = get_quantizing(call, parts[0]->shape.ndim);
    return bale_build_ok(call->in) ? bale_import_quantized(call->in, parts, &how) : *parts;
}

static bale_array *to_dense(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *fill = bale_get_operand(call, "fill");
    bale_composite *rows = bale_as_composite(array, &bale_ragged_type);
    if (rows)
        return bale_build_padded(
            in, rows,
            fill ? fill : bale_build_full(in, array->dtype, &(bale_extents){0}, bale_int(0)),
            bale_is_given(call, "width") ? bale_get_integer(call, "width")
                                         : array->shape.length[1]);
    if (fill || bale_is_given(call, "width"))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "only a ragged array takes `fill` and `width`");
    return bale_build_pinned(in, array);
}

static bale_array *part(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const char *name = bale_get_text(call, "name");
    return array->kind->composite
               ? bale_build_part(call->in, (bale_composite *)array, name)
               : BALE_REFUSE(call->in, BALE_ERROR_TYPE, "a dense array has no parts");
}

const bale_entry bale_kind_entries[] = {
    {{"ragged_array", "values, offsets=None, *, lengths=None",
      "Rows of different lengths: cut from 1-D values, or those of a 2-D array."},
     BALE_ALL_KINDS(OWN),
     ragged_array},
    {{"row_lengths", "x, /", "The length of each row of a ragged array."},
     BALE_ALL_KINDS(OWN),
     row_lengths,
     .flags = BALE_READ_ONLY},
    {{"sparse_array", "x, /, format=None",
      "Any array as a sparse one: 'coo', or for a matrix also 'csr' or 'csc'."},
     BALE_ALL_KINDS(OWN),
     sparse_array},
    {{"sparse_from_coords", "data, coords, shape=None, format='coo'",
      "A sparse array of values and an array of indices for each axis. Repeats are added."},
     BALE_ALL_KINDS(DENSIFY),
     sparse_from_coords},
    {{"sparse_from_parts", "data, indices, indptr, shape=None, format='csr'",
      "A sparse matrix of compressed rows or columns, in any order. Repeats are added."},
     BALE_ALL_KINDS(DENSIFY),
     sparse_from_parts},
    {{"sparse_coords", "x, /", "For each axis, the indices of a sparse array's stored values."},
     BALE_ALL_KINDS(OWN),
     sparse_coords,
     .flags = BALE_READ_ONLY},
    {{"quantize", "x, /, format='int8', group=None, *, axis=None, symmetric=False",
      "Floats as 'int8', 'uint8' or 'int4' codes, with a scale for all, per axis or per group."},
     BALE_ALL_KINDS(DENSIFY),
     quantize},
    {{"quantized_from_parts",
      "codes, scales, zero_points=None, format='int8', group=None, *, axis=None",
      "The array `(codes - zero_points) * scales`, kept as those."},
     BALE_ALL_KINDS(DENSIFY),
     quantized_from_parts},
    {{"to_dense", "x, /, fill=None, width=None",
      "Any array as a dense one. Ragged rows are padded with `fill`, or zeros."},
     BALE_ALL_KINDS(OWN),
     to_dense},
    {{"part", "x, name, /", "One of the dense arrays that a composite array is made of."},
     BALE_ALL_KINDS(OWN),
     part,
     .flags = BALE_PACKED_TEXT | BALE_READ_ONLY},
    {{NULL}}};
