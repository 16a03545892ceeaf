/* xarray's weighted reductions. The sum of the products and that of the weights share one pass, in
 * double precision. A variance takes a second, for the deviations from the mean.
 *
 * Along an axis where the weights do not change, as longitude for most grids, the elements are
 * summed and counted first. Only those sums are then weighted, so the pass is a plain scan. */
#include "label/weighted.h"

#include "graph/convert.h"
#include "label/missing.h"
#include "ops/reduce/statistics.h"

/* Cuts the axes along which a view only repeats itself to a length of 1. */
static bale_array *without_repeats(bale_builder *in, bale_array *array) {
    const bale_axes varies =
        array->kind == &bale_view_kind ? bale_map_axes(&((const bale_view *)array)->map) : ~0U;
    for (int axis = 0; axis < array->shape.ndim; axis++)
        if (!bale_has_axis(varies, axis) && array->shape.length[axis] > 1)
            array = bale_build_range(in, array, axis, 0, 1);
    return array;
}

bale_weighted bale_weigh(bale_builder *in, const bale_labelled *array,
                         const bale_labelled *weights) {
    static const bale_refusal missing = {
        BALE_ERROR_VALUE,
        "weighted: the weights have missing values; replace those with weights.fillna(0)"};
    bale_labelled both[] = {*array, *weights};
    if (!bale_is_real(weights->data.values->dtype) || !bale_is_number(array->data.values->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes numbers with real weights, not %s with %s",
                    array->data.values->dtype->name, weights->data.values->dtype->name);
    bale_weighted result = {bale_broadcast_by_name(in, both, 2), both[1].data.values};
    bale_extents shape = both[0].data.values->shape;
    bale_shape_broadcast(&shape, &result.weights->shape);
    result.array.data.values = bale_build_broadcast(in, both[0].data.values, &shape);
    result.array.data.name = array->data.name;
    result.array.data.attributes = array->data.attributes;
    result.array.global = array->global;
    result.weights = without_repeats(in, result.weights);
    if (result.weights->dtype->kind == 'f')
        result.weights = bale_build_require(
            in, result.weights, BALE_BINARY(in, equal, result.weights, result.weights), &missing);
    return result;
}

static bale_array *total(bale_builder *in, bale_array *values, bale_axes axes) {
    return bale_build_reduce(in, "sum", values, &(bale_reduce_request){axes});
}

/* Those of `axes` along which the weights do not change, if summing first is worth its result. */
static bale_axes even_axes(const bale_array *values, const bale_array *weights, bale_axes axes) {
    enum { FEWEST = 32 };
    const bale_extents *shape = &values->shape;
    for (int axis = 0; axis < weights->shape.ndim; axis++)
        axes &= weights->shape.length[axis] == 1 ? ~0U : ~bale_axis_set(axis);
    return bale_volume_on(shape->ndim, shape->length, axes) >= FEWEST ? axes : 0;
}

static bale_array *weighted_total(bale_builder *in, bale_array *values, bale_array *weights,
                                  bale_axes axes, bool skips_nans) {
    const bale_axes even = even_axes(values, weights, axes);
    if (even && values->dtype == BALE_BOOL)
        values = total(in, values, even);
    else if (even)
        values = bale_build_reduce(
            in, skips_nans ? "nansum" : "sum", values,
            &(bale_reduce_request){even, bale_build_promote(in, values->dtype, weights->dtype)});
    else if (skips_nans && bale_is_inexact(values->dtype))
        values = BALE_WHERE(in, BALE_BINARY(in, equal, values, values), values,
                            bale_build_number(in, bale_int(0)));
    return total(in, BALE_BINARY(in, multiply, values, weights), axes);
}

static bale_array *total_weight(bale_builder *in, bale_array *values, bale_array *weights,
                                bale_axes axes) {
    bale_array *sum =
        weighted_total(in, BALE_BINARY(in, equal, values, values), weights, axes, false);
    return bale_build_masked(in, sum, BALE_WITH(in, not_equal, sum, 0));
}

bale_labelled bale_weighted_reduce(bale_builder *in, const bale_weighted *weighted,
                                   bale_weighted_statistic statistic, bale_axes axes,
                                   bool skips_nans) {
    static const char *const functions[] = {"sum", "count", "mean", "var", "var", "std"};
    bale_array *values = weighted->array.data.values, *weights = weighted->weights;
    const bale_dtype *own = weights->dtype->kind == 'b' ? BALE_INT64 : weights->dtype;
    const bale_dtype *of_sum = bale_build_promote(in, values->dtype, weights->dtype),
                     *of_weights = own->kind == 'f' ? own
                                   : own->size <= 2 ? BALE_FLOAT32
                                                    : BALE_FLOAT64;
    const bale_dtype *dtype = statistic == BALE_WEIGHTED_WEIGHTS ? of_weights
                              : statistic != BALE_WEIGHTED_SUM
                                  ? bale_build_promote(in, of_sum, of_weights)
                              : bale_is_whole(of_sum) ? bale_sum_dtype(of_sum)
                                                      : of_sum;
    weights = bale_build_cast(in, weights, bale_is_whole(dtype) ? dtype : BALE_FLOAT64);
    bale_array *scale = total_weight(in, values, weights, axes);
    const bool spread = statistic >= BALE_WEIGHTED_SQUARES;
    bale_array *result = weighted_total(in, values, weights, axes, skips_nans || spread);
    if (spread) {
        bale_array *deviation =
            BALE_BINARY(in, subtract, values, BALE_BINARY(in, divide, result, scale));
        result = weighted_total(in, BALE_UNARY(in, square, deviation), weights, axes, skips_nans);
    }
    if (statistic == BALE_WEIGHTED_WEIGHTS)
        result = scale;
    else if (statistic != BALE_WEIGHTED_SUM && statistic != BALE_WEIGHTED_SQUARES)
        result = BALE_BINARY(in, divide, result, scale);
    result = statistic == BALE_WEIGHTED_STD ? BALE_UNARY(in, sqrt, result) : result;
    result = bale_build_squeeze(in, bale_build_cast(in, result, dtype), axes);
    bale_labelled labelled =
        bale_labelled_reduced(in, &weighted->array, result, axes, functions[statistic]);
    /* These have the units of the weights too. */
    if (statistic <= BALE_WEIGHTED_WEIGHTS || statistic == BALE_WEIGHTED_SQUARES)
        labelled.data.attributes = bale_with_attribute(
            in, bale_with_attribute(in, labelled.data.attributes, "units", NULL), "standard_name",
            NULL);
    return labelled;
}
