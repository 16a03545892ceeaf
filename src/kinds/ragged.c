#include "kinds/ragged.h"

#include "exec/job.h"
#include "kinds/dispatch.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

#define NOT_DENSE                                                                                  \
    "the array is ragged; `to_dense` pads its rows to one length, and `ravel` gives all its "      \
    "values"

bale_array *bale_build_ragged(bale_builder *in, bale_array *values, bale_array *offsets,
                              int64_t longest) {
    const int64_t rows = bale_row_count(offsets);
    if (longest < 0)
        longest =
            rows ? bale_build_item(in,
                                   bale_build_reduce(in, "max", bale_build_lengths(in, offsets),
                                                     &(bale_reduce_request){1}),
                                   0)
                 : 0;
    const bale_composite model = {{.dtype = values->dtype, .shape = {2, {rows, longest}}}};
    return bale_build_composite(in, &bale_ragged_type, &model, (bale_array *[]){values, offsets});
}

bale_composite *bale_build_rows_of(bale_builder *in, bale_array *array) {
    const int ndim = array->shape.ndim;
    if (ndim != 1 && ndim != 2)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "an array of shape %s is neither a row nor several",
                    bale_format_shape(&array->shape).text);
    if (bale_build_ok(in) && !bale_as_composite(array, &bale_ragged_type)) {
        const int64_t rows = ndim == 2 ? array->shape.length[0] : 1,
                      width = rows ? array->shape.length[ndim - 1] : 0;
        array = bale_build_ragged(
            in, bale_build_ravel(in, array),
            BALE_WITH(in, multiply, bale_build_counter(in, rows + 1, 0, 1), width), width);
    }
    return bale_build_ok(in) ? (bale_composite *)array : NULL;
}

bale_array *bale_build_padded(bale_builder *in, bale_composite *self, bale_array *fill,
                              int64_t width) {
    bale_array *values = bale_ragged_values(self), *offsets = bale_ragged_offsets(self);
    const bale_extents shape = {2, {bale_row_count(offsets), width}};
    if (width < self->array.shape.length[1])
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the longest row has %lld values, more than %lld",
                           (long long)self->array.shape.length[1], (long long)width);
    bale_array *at =
        BALE_BINARY(in, add, bale_build_align(in, bale_build_starts(in, offsets), 0, 2),
                    bale_build_counter(in, width, 1, 2));
    bale_array *ends = bale_build_align(in, bale_build_range(in, offsets, 0, 1, INT64_MAX), 0, 2);
    /* The padding reads the row's last value again, so that the positions ascend. */
    bale_array *within =
        BALE_WITH(in, maximum, BALE_BINARY(in, minimum, at, BALE_WITH(in, subtract, ends, 1)), 0);
    values = bale_array_size(values) ? bale_build_take(in, values, within, 0, true)
                                     : bale_build_full(in, values->dtype, &shape, bale_int(0));
    return BALE_WHERE(in, BALE_BINARY(in, less, at, ends), values, fill);
}

bale_array *bale_ragged_align(bale_builder *in, const bale_composite *self, bale_array *operand) {
    bale_array *offsets = bale_ragged_offsets(self);
    const bale_composite *other = bale_as_composite(operand, &bale_ragged_type);
    const bale_extents *shape = &operand->shape;
    const int64_t rows = bale_row_count(offsets);
    if (other && bale_ragged_offsets(other) != offsets &&
        (!bale_shape_equal(shape, &self->array.shape) ||
         !bale_build_holds(in, BALE_BINARY(in, equal, bale_ragged_offsets(other), offsets))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the ragged arrays have rows of other lengths");
    if (other)
        return bale_ragged_values(other);
    if (shape->ndim <= 2 && bale_array_size(operand) == 1)
        return shape->ndim ? bale_build_squeeze(in, operand, ~0U) : operand;
    if (shape->ndim > 2 || shape->length[0] != rows || (shape->ndim == 2 && shape->length[1] != 1))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a ragged array of %lld rows takes one value for each or one for all, "
                           "and not the shape %s",
                           (long long)rows, bale_format_shape(shape).text);
    return bale_build_per_element(in, bale_build_squeeze(in, operand, 2), offsets,
                                  bale_array_size(bale_ragged_values(self)));
}

static bale_array *map(bale_builder *in, bale_composite *self, const bale_formula *formula) {
    bale_array *operands[BALE_MAX_OPERANDS] = {NULL};
    for (int i = 0; i < formula->count; i++)
        operands[i] =
            formula->operands[i] ? bale_ragged_align(in, self, formula->operands[i]) : NULL;
    return bale_build_with_values(in, self, formula->apply(in, formula, operands));
}

static bale_array *reduce(bale_builder *in, bale_composite *self, const char *name,
                          const bale_reduce_request *given) {
    bale_reduce_request request = *given;
    bale_array *values = bale_ragged_values(self), *offsets = bale_ragged_offsets(self);
    if (!bale_has_axis(request.axes, 1))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a ragged array is reduced along axis 1, or as a whole");
    if (request.where)
        return BALE_REFUSE(in, BALE_ERROR_TYPE,
                           "a ragged array takes no `where`; index it with the mask");
    const bool whole = bale_has_axis(request.axes, 0);
    request.axes = 1;
    bale_array *results =
        whole ? bale_build_reduce(in, name, values, &request)
              : bale_build_reduce_groups(
                    in, name, (bale_groups){values, offsets, .count = bale_row_count(offsets)},
                    &request);
    return bale_build_expand(in, results, bale_axis_set(results->shape.ndim));
}

static bale_array *join(bale_builder *in, bale_array *const *arrays, int64_t count, int axis) {
    if (axis != 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "ragged arrays are joined along axis 0");
    bale_array **values = bale_build_memory(in, 2 * count, sizeof *values);
    int64_t total = 0, longest = 0;
    for (int64_t i = 0; i < count; i++) {
        const bale_composite *rows = bale_build_rows_of(in, arrays[i]);
        if (!rows)
            return bale_build_nothing(in);
        values[i] = bale_ragged_values(rows);
        values[count + i] = BALE_WITH(
            in, add, bale_build_range(in, bale_ragged_offsets(rows), 0, i > 0, INT64_MAX), total);
        total += bale_array_size(values[i]);
        longest = bale_max(longest, rows->array.shape.length[1]);
    }
    return bale_build_ragged(in, bale_build_concatenate(in, values, count, 0),
                             bale_build_concatenate(in, values + count, count, 0), longest);
}

static bool fits(const bale_composite *self) {
    const bale_array *values = bale_ragged_values(self), *offsets = bale_ragged_offsets(self);
    return self->array.shape.ndim == 2 && values->shape.ndim == 1 && offsets->shape.ndim == 1 &&
           bale_array_size(values) <= bale_array_size(&self->array) &&
           values->dtype == self->array.dtype && offsets->dtype == BALE_INT64 &&
           bale_row_count(offsets) == self->array.shape.length[0];
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    (void)result, (void)node, (void)needed;
    return BALE_FAIL(job->error, BALE_ERROR_TYPE, NOT_DENSE);
}

const bale_composite_type bale_ragged_type = {BALE_COMPOSITE_KIND("ragged", NULL, plan),
                                              {{"list", {"values", "offsets"}}},
                                              .not_dense = NOT_DENSE,
                                              .fits = fits,
                                              .map = map,
                                              .reduce = reduce,
                                              .select = bale_ragged_select,
                                              .join = join,
                                              .assign = bale_ragged_assign,
                                              .splice = bale_ragged_splice};
