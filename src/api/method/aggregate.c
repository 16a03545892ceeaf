#include "api/method/aggregate.h"

#include "kinds/dispatch.h"

bool bale_skips_missing(bale_invocation *call, const bale_array *values) {
    return bale_is_given(call, "skipna") ? bale_get_flag(call, "skipna")
                                         : bale_is_inexact(values->dtype);
}

static bale_array *reduce(bale_builder *in, const bale_grouping *grouping, const char *name,
                          bale_array *values, bale_reduce_request request) {
    request.axes = grouping->axes;
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    return grouping->reduce ? grouping->reduce(in, grouping, name, values, &request)
                            : bale_kinds_reduce(in, name, values, &request);
}

static bale_array *count_present(bale_builder *in, const bale_grouping *grouping,
                                 bale_array *values) {
    return reduce(in, grouping, "sum", BALE_UNARY(in, logical_not, bale_build_isnull(in, values)),
                  (bale_reduce_request){0});
}

/* Dates have no sum, so this is the mean of the spans from the earliest. */
static bale_array *mean_of_times(bale_builder *in, const bale_grouping *grouping, bale_array *times,
                                 bool skips) {
    bale_array *present = BALE_UNARY(in, logical_not, bale_build_isnull(in, times));
    bale_array *ticks = bale_build_cast(in, times, BALE_INT64);
    bale_array *origin = bale_build_reduced(
        in, "min", BALE_WHERE(in, present, ticks, bale_build_number(in, bale_int(INT64_MAX))), ~0U);
    bale_array *spans = bale_build_masked(in, BALE_BINARY(in, subtract, ticks, origin), present);
    bale_array *mean =
        reduce(in, grouping, skips ? "nanmean" : "mean", spans, (bale_reduce_request){0});
    bale_array *whole = BALE_BINARY(in, add, bale_build_cast(in, mean, BALE_INT64), origin);
    return bale_build_masked(in, bale_build_cast(in, whole, times->dtype),
                             BALE_UNARY(in, isfinite, mean));
}

static bale_array *quantiles_of(bale_invocation *call) {
    bale_array *q = bale_build_cast(call->in, bale_get_array(call, "q"), BALE_FLOAT64);
    return q->shape.ndim > 1
               ? BALE_REFUSE(call->in, BALE_ERROR_VALUE, "'q' must be a number or a list of them")
               : q;
}

bale_array *bale_build_aggregate(bale_invocation *call, bale_array *values,
                                 const bale_grouping *grouping) {
    bale_builder *in = call->in;
    const char *name = call->entry->routine.name;
    if (strcmp(name, "count") == 0)
        return count_present(in, grouping, values);
    if (strcmp(name, "mean") == 0 && bale_is_time(values->dtype))
        return mean_of_times(in, grouping, values,
                             !bale_is_given(call, "skipna") || bale_get_flag(call, "skipna"));

    const bool skips = bale_skips_missing(call, values);
    const char *skipping = bale_build_format(in, "nan%s", name);
    if (skips && (bale_is_inexact(values->dtype) || bale_is_time(values->dtype)) &&
        bale_find_reduction(skipping))
        name = skipping;
    bale_reduce_request request = {0};
    if (bale_is_given(call, "ddof"))
        request.correction = bale_number_value(bale_get_number(call, "ddof"));
    if (bale_parameter(call, "q")->name) {
        request.q = quantiles_of(call);
        request.method = bale_get_text(call, "method");
    }
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    if (dtype && !bale_is_inexact(dtype) && bale_is_inexact(values->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "the 'dtype' for floats must be a float's; see astype");
    bale_array *result =
        reduce(in, grouping, name, dtype ? bale_build_cast(in, values, dtype) : values, request);
    result = dtype ? bale_build_cast(in, result, dtype) : result;
    if (!skips || !bale_is_given(call, "min_count"))
        return result;
    return bale_build_masked(in, result,
                             BALE_WITH(in, greater_equal, count_present(in, grouping, values),
                                       bale_get_integer(call, "min_count")));
}

bale_labelled bale_with_quantiles(bale_invocation *call, const bale_labelled *result) {
    bale_labelled named = *result;
    bale_array *q = quantiles_of(call);
    if (bale_find_dim(&result->data, "quantile") >= 0)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                    "there is a dimension 'quantile' already; rename it");
    if (!bale_build_ok(call->in))
        return named;
    if (q->shape.ndim) {
        memcpy(named.data.dims + 1, result->data.dims, (BALE_MAX_DIMS - 1) * sizeof(char *));
        named.data.dims[0] = "quantile";
    }
    const bale_coordinate coordinate =
        bale_plain_coordinate("quantile", q, q->shape.ndim ? "quantile" : NULL);
    bale_put_coordinate(call->in, &named, &coordinate);
    return named;
}
