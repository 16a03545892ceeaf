/* Making quantized arrays. */
#include "kinds/quantized/quantized.h"

#include "kinds/dispatch.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

#include <float.h>

static const struct range {
    int64_t least, most;
} ranges[] = {{INT8_MIN, INT8_MAX}, {0, UINT8_MAX}, {-8, 7}};

static const bale_dtype *code_dtype(const bale_quantizing *how) {
    return ranges[how->form].least ? BALE_INT8 : BALE_UINT8;
}

/* It holds every value of `dtype`, as far as a float can. */
static const bale_dtype *scale_dtype(const bale_dtype *dtype) {
    return bale_promote(dtype, BALE_FLOAT32);
}

static bale_array *times(bale_builder *in, bale_array *array, double factor) {
    return BALE_BINARY(in, multiply, array, bale_build_number(in, bale_float(factor)));
}

static bale_array *clipped(bale_builder *in, bale_array *codes, const bale_quantizing *how) {
    return bale_build(in, BALE_OP_clip, codes,
                      bale_build_number(in, bale_int(ranges[how->form].least)),
                      bale_build_number(in, bale_int(ranges[how->form].most)));
}

bale_extents bale_scales_shape(const bale_quantizing *how, const bale_extents *shape) {
    bale_extents scales = *shape;
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t span = bale_scale_span(how, axis), length = shape->length[axis];
        scales.length[axis] = span == INT64_MAX ? 1 : length / span + (length % span > 0);
    }
    return scales;
}

bale_array *bale_quantized_of_parts(bale_builder *in, bale_array *const *parts,
                                    const bale_quantizing *how) {
    const bale_composite model = {
        {.dtype = parts[BALE_SCALES]->dtype, .shape = parts[BALE_CODES]->shape},
        {how->form, how->axis, how->group, how->symmetric}};
    if (model.array.shape.ndim == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "a 0-d array cannot be quantized");
    return bale_build_composite(in, &bale_quantized_type, &model, parts);
}

bale_array *bale_build_spread_groups(bale_builder *in, bale_array *per_group,
                                     const bale_quantizing *how, const bale_extents *shape) {
    const int axis = (int)how->axis;
    if (how->group && how->group < shape->length[axis])
        per_group = bale_build_range(in, bale_build_copies(in, per_group, axis, how->group, true),
                                     axis, 0, shape->length[axis]);
    return bale_build_broadcast(in, per_group, shape);
}

bale_array *bale_build_codes(bale_builder *in, bale_array *values, bale_array *scales,
                             bale_array *zero_points, const bale_quantizing *how, bool strict) {
    bale_array *steps = BALE_BINARY(in, divide, bale_build_cast(in, values, BALE_FLOAT64), scales);
    bale_array *codes =
        clipped(in, BALE_BINARY(in, add, BALE_UNARY(in, rint, steps), zero_points), how);
    bale_array *miss = BALE_BINARY(in, subtract, BALE_BINARY(in, add, steps, zero_points), codes);
    if (strict && !bale_build_holds(in, BALE_BINARY(in, less_equal, BALE_UNARY(in, absolute, miss),
                                                    bale_build_number(in, bale_float(0.5)))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a value lies beyond the range of the scale that it shares with others; "
                           "write all that share it at once, which chooses a new one");
    return bale_build_cast(in, codes, code_dtype(how));
}

/* The "min" or the "max" of each group and zero. */
static bale_array *extreme(bale_builder *in, const char *name, bale_array *array,
                           const bale_quantizing *how) {
    const int axis = (int)how->axis;
    bale_reduce_request request = {axis < 0 ? ~0U : ~bale_axis_set(axis),
                                   .initial = bale_build_number(in, bale_int(0))};
    if (!how->group)
        return bale_build_reduce(in, name, array, &request);
    const int64_t length = array->shape.length[axis], whole = length / how->group;
    bale_extents apart = bale_build_expand(in, array, bale_axis_set(axis))->shape;
    apart.length[axis] = whole;
    apart.length[axis + 1] = bale_min(how->group, length);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_array *groups =
        bale_build_reshape(in, bale_build_range(in, array, axis, 0, whole * how->group), &apart);
    request.axes = bale_axis_set(axis + 1);
    bale_array *both[2] = {
        bale_build_squeeze(in, bale_build_reduce(in, name, groups, &request), request.axes)};
    request.axes = bale_axis_set(axis);
    both[1] = bale_build_reduce(
        in, name, bale_build_range(in, array, axis, whole * how->group, length), &request);
    return bale_build_concatenate(in, both, length % how->group ? 2 : 1, axis);
}

/* The range of the codes has zero in it, so zero stays exact. A scale is rounded up, so that the
 * range has all of its values. */
static void choose_scales(bale_builder *in, bale_array **parts, bale_array *array,
                          const bale_quantizing *how) {
    const struct range range = ranges[how->form];
    const bool single = array->dtype->size == 4;
    bale_array *both[] = {extreme(in, "min", array, how), extreme(in, "max", array, how)};
    bale_array *ends = bale_build_stage(in, bale_build_stack(in, both, 2, 0));
    ends = bale_build_cast(in, BALE_UNARY(in, absolute, ends), BALE_FLOAT64);
    bale_array *limit = bale_build_number(in, bale_float((single ? FLT_MAX : DBL_MAX) / 2));
    if (!bale_build_holds(in, BALE_BINARY(in, less, ends, limit)))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the array has a NaN, an infinity or a value next to one, which no code stands "
                    "for; `nan_to_num` and `clip` replace them");
    bale_array *below = bale_build_squeeze(in, ends, 1),
               *above = bale_build_squeeze(in, bale_build_range(in, ends, 0, 1, 2), 1);
    const int64_t steps = (range.most - range.least) / (how->symmetric ? 2 : 1);
    bale_array *width =
        bale_build(in, how->symmetric ? BALE_OP_maximum : BALE_OP_add, below, above, NULL);
    bale_array *scales = times(in, BALE_WITH(in, divide, width, steps),
                               1 + 2 * (single ? FLT_EPSILON : DBL_EPSILON));
    scales = BALE_BINARY(in, maximum, scales,
                         bale_build_number(in, bale_float(single ? FLT_MIN : DBL_MIN)));
    scales = parts[BALE_SCALES] = bale_build_keep(in, bale_build_cast(in, scales, array->dtype));
    bale_array *zeros =
        how->symmetric
            ? bale_build_full(in, BALE_INT64, &scales->shape, bale_int(range.least + steps + 1))
            : BALE_WITH(in, add, BALE_UNARY(in, rint, BALE_BINARY(in, divide, below, scales)),
                        range.least);
    parts[BALE_ZERO_POINTS] = bale_build_keep(in, bale_build_cast(in, zeros, code_dtype(how)));
}

bale_array *bale_build_quantized(bale_builder *in, bale_array *array, const bale_quantizing *how) {
    if (!bale_is_real(array->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "only real numbers are quantized, not %s",
                    array->dtype->name);
    if (!bale_require_dense(in, array))
        return bale_build_nothing(in);
    array = bale_build_cast(in, array, scale_dtype(array->dtype));
    bale_array *parts[3];
    choose_scales(in, parts, array, how);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    parts[BALE_CODES] = bale_build_codes(
        in, array, bale_build_spread_groups(in, parts[BALE_SCALES], how, &array->shape),
        bale_build_spread_groups(in, parts[BALE_ZERO_POINTS], how, &array->shape), how, false);
    return bale_quantized_of_parts(in, parts, how);
}

static bale_array *checked_codes(bale_builder *in, bale_array *codes, const bale_quantizing *how,
                                 const char *name) {
    const struct range range = ranges[how->form];
    if (!bale_is_integer(codes->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the %s must be integers", name);
    if (!bale_build_holds(in, BALE_BINARY(in, logical_and,
                                          BALE_WITH(in, greater_equal, codes, range.least),
                                          BALE_WITH(in, less_equal, codes, range.most))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the %s of %s go from %lld to %lld", name,
                           bale_quantized_type.forms[how->form].name, (long long)range.least,
                           (long long)range.most);
    return bale_build_cast(in, codes, code_dtype(how));
}

/* Those for one axis may come as a vector. */
static bale_array *per_group(bale_builder *in, bale_array *array, const bale_quantizing *how,
                             const bale_extents *shape) {
    const bale_extents scales = bale_scales_shape(how, shape);
    if (array->shape.ndim == 1 && how->axis >= 0 && !how->group)
        array = bale_build_align(in, array, (int)how->axis, shape->ndim);
    return bale_build_broadcast(in, array, &scales);
}

bale_array *bale_import_quantized(bale_builder *in, bale_array *const *given,
                                  const bale_quantizing *how) {
    const bale_extents *shape = &given[BALE_CODES]->shape;
    bale_array *scales = given[BALE_SCALES], *zeros = given[BALE_ZERO_POINTS];
    if (!bale_is_real(scales->dtype) ||
        !bale_build_holds(in, BALE_BINARY(in, logical_and, BALE_UNARY(in, isfinite, scales),
                                          BALE_WITH(in, not_equal, scales, 0))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the scales must be finite real numbers, and not 0");
    zeros = zeros ? zeros : bale_build_full(in, BALE_INT8, &(bale_extents){0}, bale_int(0));
    bale_array *parts[] = {
        checked_codes(in, given[BALE_CODES], how, "codes"),
        per_group(in, bale_build_cast(in, scales, scale_dtype(scales->dtype)), how, shape),
        per_group(in, checked_codes(in, zeros, how, "zero points"), how, shape)};
    return bale_quantized_of_parts(in, parts, how);
}

static bool fits(const bale_composite *self) {
    const bale_quantizing how = bale_quantizing_of(self);
    const bale_array *array = &self->array;
    bale_array *const *parts = array->inputs;
    if (array->shape.ndim == 0 || how.axis < -1 || how.axis >= array->shape.ndim || how.group < 0 ||
        how.group == INT64_MAX || (how.group && how.axis < 0))
        return false;
    const bale_extents scales = bale_scales_shape(&how, &array->shape);
    return (array->dtype == BALE_FLOAT32 || array->dtype == BALE_FLOAT64) &&
           parts[BALE_SCALES]->dtype == array->dtype &&
           parts[BALE_CODES]->dtype == code_dtype(&how) &&
           parts[BALE_ZERO_POINTS]->dtype == code_dtype(&how) &&
           bale_shape_equal(&parts[BALE_CODES]->shape, &array->shape) &&
           bale_shape_equal(&parts[BALE_SCALES]->shape, &scales) &&
           bale_shape_equal(&parts[BALE_ZERO_POINTS]->shape, &scales);
}

static void describe(bale_info *info, const bale_composite *self) {
    info->scale_axis = (int)bale_quantizing_of(self).axis;
    info->group = bale_quantizing_of(self).group;
}

#define PARTS                                                                                      \
    { "codes", "scales", "zero_points" }

const bale_composite_type bale_quantized_type = {
    BALE_COMPOSITE_KIND("quantized", bale_quantized_needs, bale_quantized_plan),
    {{"int8", PARTS}, {"uint8", PARTS}, {"int4", PARTS, true}},
    .fits = fits,
    .describe = describe,
    .assign = bale_quantized_assign,
    .splice = bale_quantized_splice};
