/* The functions that reduce and that count. */
#include "ops/reduce/statistics.h"

#include "api/call/grids.h"
#include "kinds/dispatch.h"
#include "ops/barrier.h"
#include "ops/linalg/einsum.h"
#include "ops/reshape/shapes.h"

static bale_reduce_request request_of(bale_invocation *call) {
    bale_reduce_request request = {.dtype = bale_get_dtype(call, "dtype"),
                                   .initial = bale_get_operand(call, "initial"),
                                   .q = bale_get_optional(call, "q")};
    const bale_argument *where = bale_parameter(call, "where");
    if (where->type != BALE_ARGUMENT_NUMBER || !bale_get_flag(call, "where"))
        request.where = bale_get_optional(call, "where");
    request.weak = bale_parameter(call, "q")->type == BALE_ARGUMENT_NUMBER;
    request.method = bale_is_given(call, "method") ? bale_get_text(call, "method") : NULL;
    request.correction =
        bale_is_given(call, "ddof") ? bale_number_value(bale_get_number(call, "ddof")) : 0;
    if (bale_is_given(call, "correction") && request.correction != 0)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "give ddof or correction, not both");
    if (bale_is_given(call, "correction"))
        request.correction = bale_number_value(bale_get_number(call, "correction"));
    return request;
}

/* NumPy lets some reductions take a 0-d array along axis 0 or -1. */
static bool is_lenient(bale_family family) {
    return family != BALE_FAMILY_MEAN && family != BALE_FAMILY_SPREAD &&
           family != BALE_FAMILY_OTHER;
}

static bale_array *reduce(bale_invocation *call) {
    const char *name = call->entry->routine.name;
    const bale_family family = (bale_family)call->entry->variant;
    bale_array *array = bale_get_array(call, NULL);
    bale_reduce_request request = request_of(call);
    const bool single =
        bale_is_given(call, "axis") && bale_parameter(call, "axis")->type != BALE_ARGUMENT_LIST;
    const int ndim = array->shape.ndim,
              allowed = ndim + (ndim == 0 && single && is_lenient(family));
    request.axes = family == BALE_FAMILY_PLACE && bale_is_given(call, "axis")
                       ? bale_axis_set(bale_get_axis(call, "axis", allowed))
                       : bale_get_axes(NULL, call, "axis", allowed);
    bale_array *result = bale_kinds_reduce(call->in, name, array, &request);
    return bale_get_flag(call, "keepdims")
               ? result
               : bale_kinds_squeeze(call->in, result,
                                    (request.axes & bale_all_axes(ndim))
                                        << (request.q ? request.q->shape.ndim : 0));
}

bale_entry bale_entry_of_reduction(const bale_reduction_row *row) {
    return (bale_entry){row->routine, BALE_ALL_KINDS(OWN), reduce, (int)row->family,
                        .labels = BALE_LABELS_REDUCED};
}

/* Weights of another shape than the array's lie along the axes, in the order that those are given.
 */
static bale_array *align_weights(bale_invocation *call, bale_array *weights,
                                 const bale_array *array, const int *list, bale_axes axes) {
    if (bale_shape_equal(&weights->shape, &array->shape))
        return weights;
    if (!bale_is_given(call, "axis"))
        return BALE_REFUSE(call->in, BALE_ERROR_TYPE,
                           "weights of another shape than the array's need an axis");
    bale_map map = {.ndim = __builtin_popcount(axes)};
    bool fits = weights->shape.ndim == map.ndim && bale_build_ok(call->in);
    for (int i = 0; fits && i < map.ndim; i++) {
        fits = weights->shape.length[i] == array->shape.length[list[i]];
        map.of[i] = (struct bale_map_axis){list[i], 0, 1};
    }
    if (!fits)
        return BALE_REFUSE(
            call->in, BALE_ERROR_VALUE, "weights of shape %s do not match those axes of shape %s",
            bale_format_shape(&weights->shape).text, bale_format_shape(&array->shape).text);
    const bale_extents shape = bale_shape_reduced(&array->shape, ~axes);
    return bale_build_view(call->in, weights, &shape, &map);
}

static bale_array *average(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *weights = bale_get_optional(call, "weights"),
               *mean, *total;
    int list[BALE_MAX_DIMS];
    const bale_axes axes = bale_get_axes(list, call, "axis", array->shape.ndim),
                    dropped = bale_get_flag(call, "keepdims") ? 0 : axes;
    if (weights) {
        mean = bale_build_average(in, &total, array,
                                  align_weights(call, weights, array, list, axes), axes);
    } else {
        mean = bale_build_reduce(in, "mean", array, &(bale_reduce_request){axes});
        total =
            bale_build_full(in, mean->dtype, &mean->shape,
                            bale_int(bale_volume_on(array->shape.ndim, array->shape.length, axes)));
    }
    mean = bale_build_squeeze(in, mean, dropped);
    if (!bale_get_flag(call, "returned"))
        return mean;
    bale_expect(call, 2);
    bale_give(call, mean);
    bale_give(call, bale_build_squeeze(in, total, dropped));
    return NULL;
}

static bale_array *groupby(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL), *labels = bale_get_array(call, "labels");
    const int axis = bale_get_axis(call, "axis", array->shape.ndim);
    const char *name = bale_get_text(call, "reduction");
    bale_require_same_grid(call, "labels", axis);
    return bale_build_groupby(call->in, name, array, labels, axis, request_of(call));
}

static bale_array *bincount(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL), *weights = bale_get_optional(call, "weights");
    bale_require_same_grid(call, "weights", -1);
    const int64_t least = bale_get_integer(call, "minlength"), size = bale_array_size(array);
    if (!bale_is_whole(array->dtype) && size)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the array must have integers");
    array = bale_build_cast(in, array, BALE_INT64);
    const int64_t *bounds = size ? bale_build_values(in, bale_build_extremes(in, array), BALE_INT64)
                                 : (int64_t[]){0, -1};
    if (!bounds || array->shape.ndim != 1 || bounds[0] < 0 || least < 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "the array must be 1-D, and neither it nor `minlength` negative");
    return bale_build_bincount(in, array, weights, bale_max(bale_size_add(bounds[1], 1), least));
}

static bale_array *histogram(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    bale_array *range = bale_get_optional(call, "range");
    bale_require_same_grid(call, "weights", -1);
    const bool estimates = bale_parameter(call, "bins")->type == BALE_ARGUMENT_TEXT;
    if (estimates && bale_is_given(call, "weights"))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "no estimator of the bins takes weights");
    bale_array *edges = estimates ? NULL : bale_get_array(call, "bins");
    if (!edges || edges->shape.ndim == 0)
        edges = bale_build_edges(
            in, array,
            estimates ? bale_build_bin_count(in, array, bale_get_text(call, "bins"), range)
                      : bale_get_integer(call, "bins"),
            range);
    if (call->entry->variant)
        return edges;
    bale_expect(call, 2);
    bale_give(call, bale_build_histogram(in, array, edges, bale_get_optional(call, "weights"),
                                         bale_get_flag(call, "density")));
    bale_give(call, edges);
    return NULL;
}

static bale_array *einsum(bale_invocation *call) {
    int64_t count;
    bale_array **operands = bale_get_arrays(&count, call, "operands");
    const char *subscripts = bale_get_text(call, "subscripts");
    if (!bale_build_ok(call->in))
        return bale_build_nothing(call->in);
    if (count == 1 && bale_parameter(call, "operands")->type == BALE_ARGUMENT_LIST &&
        !bale_einsum_sums(subscripts)) /* a transpose or a diagonal */
        *operands = bale_get_viewed(call, bale_parameter(call, "operands")->items);
    return bale_build_einsum(call->in, subscripts, operands, count);
}

const bale_entry bale_statistic_entries[] = {
    {{"average", "a, axis=None, weights=None, returned=False, *, keepdims=False",
      "The weighted mean."},
     BALE_ALL_KINDS(DENSIFY),
     average,
     .labels = BALE_LABELS_REDUCED},
    {{"groupby", "x, labels, reduction, axis=0, *, dtype=None, ddof=0, q=None, method=None",
      "Reduces the layers of each distinct label, in ascending order of the labels."},
     BALE_ALL_KINDS(DENSIFY),
     groupby,
     .labels = BALE_LABELS_GROUPED},
    {{"einsum", "subscripts, /, *operands, optimize=False",
      "Sums of products, two operands at a time in a good order, whatever `optimize` is."},
     BALE_ALL_KINDS(DENSIFY),
     einsum},
    {{"bincount", "x, /, weights=None, minlength=0", "How often each number from 0 on occurs."},
     BALE_ALL_KINDS(DENSIFY),
     bincount},
    {{"histogram", "a, bins=10, range=None, density=None, weights=None",
      "The counts in bins, and their edges."},
     BALE_ALL_KINDS(DENSIFY),
     histogram},
    {{"histogram_bin_edges", "a, bins=10, range=None, weights=None",
      "The edges that `histogram` would use."},
     BALE_ALL_KINDS(DENSIFY),
     histogram,
     true},
    {{NULL}}};
