/* The weighted mean. */
#include "graph/convert.h"
#include "ops/reduce/statistics.h"

/* The products and their sum are in double precision, as all sums are. */
bale_array *bale_build_average(bale_builder *in, bale_array **total, bale_array *array,
                               bale_array *weights, bale_axes axes) {
    static const bale_refusal no_weight = {BALE_ERROR_ZERO_DIVISION,
                                           "average: the weights sum to zero"};
    if (!bale_is_number(array->dtype) || !bale_is_number(weights->dtype))
        return *total = bale_build_unsupported(
                   in, (bale_is_number(array->dtype) ? weights : array)->dtype);
    const bale_dtype *dtype =
        bale_promote(bale_is_whole(array->dtype) ? BALE_FLOAT64 : array->dtype, weights->dtype);
    const bale_reduce_request request = {axes};
    weights = bale_build_cast(in, weights, bale_promote(weights->dtype, BALE_FLOAT64));
    bale_array *sum =
        bale_build_reduce(in, "sum", BALE_BINARY(in, multiply, array, weights), &request);
    bale_array *scale = bale_build_reduce(in, "sum", weights, &request);
    scale = bale_build_require(in, scale, BALE_WITH(in, not_equal, scale, 0), &no_weight);
    *total = bale_build_broadcast(in, bale_build_cast(in, scale, dtype), &sum->shape);
    return bale_build_cast(in, BALE_BINARY(in, divide, sum, scale), dtype);
}
