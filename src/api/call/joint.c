/* The statistics of several variables together: covariances, and histograms of many dimensions. */
#include "api/call/call.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/linalg/products.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

/* A row for each variable. Only the second operand is not turned if it is one row. */
static bale_array *as_rows(bale_invocation *call, bale_array *array, bool second) {
    const int ndim = array->shape.ndim;
    if (ndim > 2)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "an array has %d dimensions, and may have 2",
                           ndim);
    array = bale_build_align(call->in, array, 2 - ndim, 2);
    const bool stays =
        bale_get_flag(call, "rowvar") || (second ? array->shape.length[0] == 1 : ndim < 2);
    return stays ? array : bale_build_transpose(call->in, array);
}

/* Null for None. */
static bale_array *get_weights(bale_invocation *call, const char *name, int64_t count) {
    bale_builder *in = call->in;
    bale_array *weights = bale_get_optional(call, name);
    if (!weights)
        return NULL;
    weights = bale_build_cast(in, weights, BALE_FLOAT64);
    if (!bale_shape_equal(&weights->shape, &(bale_extents){1, {count}}) ||
        !bale_build_holds(in, BALE_UNARY(in, logical_not, BALE_WITH(in, less, weights, 0))))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "`%s` must be %lld numbers, and none negative",
                           name, (long long)count);
    return weights;
}

static bale_array *covariances(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *rows = as_rows(call, bale_get_array(call, NULL), false),
               *more = bale_get_optional(call, "y");
    if (more)
        rows = bale_build_concatenate(in, (bale_array *[]){rows, as_rows(call, more, true)}, 2, 0);
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    rows = bale_build_cast(in, rows,
                           dtype ? dtype : bale_build_promote(in, rows->dtype, BALE_FLOAT64));
    const int64_t count = rows->shape.length[1];
    const int64_t ddof =
        bale_is_given(call, "ddof") ? bale_get_integer(call, "ddof") : !bale_get_flag(call, "bias");
    bale_array *repeats = get_weights(call, "fweights", count),
               *trust = get_weights(call, "aweights", count);
    if (repeats &&
        !bale_build_holds(in, BALE_BINARY(in, equal, repeats, BALE_UNARY(in, rint, repeats))))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "`fweights` must be whole numbers");
    bale_array *weights = repeats && trust ? BALE_BINARY(in, multiply, repeats, trust)
                          : trust          ? trust
                                           : repeats;
    bale_array *total = bale_build_number(in, bale_float((double)count)),
               *lost = bale_build_number(in, bale_int(ddof));
    bale_array *mean =
        weights ? bale_build_average(in, &total, rows, bale_build_align(in, weights, 1, 2),
                                     bale_axis_set(1))
                : bale_build_reduce(in, "mean", rows, &(bale_reduce_request){bale_axis_set(1)});
    total = weights ? bale_build_reduced(in, "sum", weights, 1) : total;
    if (trust)
        lost = BALE_BINARY(
            in, divide,
            BALE_WITH(in, multiply,
                      bale_build_reduced(in, "sum", BALE_BINARY(in, multiply, weights, trust), 1),
                      ddof),
            total);
    rows = BALE_BINARY(in, subtract, rows, bale_build_cast(in, mean, rows->dtype));
    bale_array *weighted = weights ? BALE_BINARY(in, multiply, rows, weights) : rows;
    bale_array *sums =
        bale_build_matmul(in, rows, bale_build_conjugate(in, bale_build_transpose(in, weighted)));
    bale_array *freedom = BALE_WITH(in, maximum, BALE_BINARY(in, subtract, total, lost), 0);
    return bale_build_cast(in, BALE_BINARY(in, divide, sums, freedom), sums->dtype);
}

static bale_array *clipped(bale_builder *in, bale_array *array) {
    if (array->dtype->kind == 'c')
        return bale_build_complex(in, clipped(in, bale_build_component(in, array, 0)),
                                  clipped(in, bale_build_component(in, array, 1)));
    return BALE_WITH(in, maximum, BALE_WITH(in, minimum, array, 1), -1);
}

/* The variant says that it is normalized. One variable gives a number. */
static bale_array *covariance(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *matrix = covariances(call);
    if (call->entry->variant && bale_build_ok(in)) {
        bale_array *spread = BALE_UNARY(
            in, sqrt, bale_build_component(in, bale_build_diagonal(in, matrix, 0, 0, 1), 0));
        matrix = BALE_BINARY(in, divide, matrix, bale_build_align(in, spread, 0, 2));
        matrix = clipped(in, BALE_BINARY(in, divide, matrix, spread));
    }
    return bale_array_size(matrix) == 1 ? bale_build_squeeze(in, matrix, ~0U) : matrix;
}

/* What a parameter has for one of `count` variables: its item, or else all of it. Null for None. */
static bale_array *item_for(bale_invocation *call, const char *name, int64_t index, int64_t count,
                            bool shared) {
    bale_builder *in = call->in;
    const bale_argument *given = bale_parameter(call, name);
    if (given->type == BALE_ARGUMENT_LIST && given->count == count)
        return given->items[index].type == BALE_ARGUMENT_NONE
                   ? NULL
                   : bale_as_array(in, &given->items[index], false);
    bale_array *all = bale_get_optional(call, name);
    if (!all || !all->shape.ndim)
        return all;
    if (all->shape.length[0] == count)
        return bale_build_squeeze(in, bale_build_range(in, all, 0, index, index + 1), 1);
    return shared ? all
                  : BALE_REFUSE(in, BALE_ERROR_VALUE,
                                "`%s` needs an item for each of the %lld variables", name,
                                (long long)count);
}

static bale_array *edges_for(bale_invocation *call, bale_array *variable, int index,
                             int64_t count) {
    bale_builder *in = call->in;
    bale_array *bins = item_for(call, "bins", index, count, call->entry->variant),
               *range = item_for(call, "range", index, count, false);
    if (!bins || (!bins->shape.ndim && !bale_is_integer(bins->dtype)))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "give the number of bins, or their edges");
    if (bins->shape.ndim)
        return bins;
    return bale_build_edges(in, range ? bale_build_cast(in, variable, BALE_FLOAT64) : variable,
                            bale_build_item(in, bale_build_ravel(in, bins), 0), range);
}

/* The columns of a matrix, or the items of a list; all in one dtype. Null after a failure. */
static bale_array **get_variables(int64_t *count, bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array **each;
    if (call->entry->variant) {
        each = bale_build_memory(in, *count = 2, sizeof *each);
        for (int i = 0; each && i < 2; i++)
            each[i] = bale_get_array(call, i ? "y" : "x");
    } else if (call->parameters->type == BALE_ARGUMENT_LIST && call->parameters->count &&
               call->parameters->items->type != BALE_ARGUMENT_NUMBER) {
        each = bale_get_arrays(count, call, NULL);
    } else {
        bale_array *table = bale_get_array(call, NULL);
        table = table->shape.ndim == 1 ? bale_build_align(in, table, 0, 2) : table;
        *count = table->shape.ndim == 2 ? bale_min(table->shape.length[1], BALE_MAX_DIMS + 1) : 0;
        each = bale_build_memory(in, *count, sizeof *each);
        for (int64_t i = 0; each && i < *count; i++)
            each[i] =
                bale_build_squeeze(in, bale_build_range(in, table, 1, i, i + 1), bale_axis_set(1));
    }
    bool valid = each && *count > 0 && bale_build_allows(in, *count);
    const bale_dtype *dtype = BALE_BOOL;
    for (int64_t i = 0; valid && i < *count; i++) {
        valid = each[i]->shape.ndim == 1 && bale_shape_equal(&each[i]->shape, &each[0]->shape);
        dtype = bale_build_promote(in, dtype, each[i]->dtype);
    }
    for (int64_t i = 0; valid && i < *count; i++)
        each[i] = bale_build_cast(in, each[i], dtype);
    if (!valid)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the variables must be 1-D and of one length, or the columns of a matrix");
    return bale_build_ok(in) ? each : NULL;
}

/* The variant says that two variables come as `x` and `y`. */
static bale_array *histogram(bale_invocation *call) {
    bale_builder *in = call->in;
    int64_t count;
    bale_array **variables = get_variables(&count, call), *edges[BALE_MAX_DIMS];
    if (!variables)
        return NULL;
    bale_extents shape = {(int)count};
    bale_array *cell = bale_build_number(in, bale_int(0)),
               *inside = bale_build_number(in, bale_bool(true));
    for (int i = 0; i < count; i++) {
        edges[i] = edges_for(call, variables[i], i, count);
        bale_array *bin = bale_build_bins(in, variables[i], edges[i]);
        const int64_t bins = shape.length[i] = bale_array_size(edges[i]) - 1;
        cell = BALE_BINARY(in, add, BALE_WITH(in, multiply, cell, bins), bin);
        inside = BALE_BINARY(in, logical_and, inside,
                             BALE_BINARY(in, logical_and, BALE_WITH(in, greater_equal, bin, 0),
                                         BALE_WITH(in, less, bin, bins)));
    }
    if (!BALE_STEP(in,
                   bale_shape_make(&shape, shape.ndim, shape.length, sizeof(double), in->error)))
        return NULL;
    bale_array *counts = bale_build_bincount(
        in, BALE_WHERE(in, inside, cell, bale_build_number(in, bale_int(-1))),
        bale_get_optional(call, "weights"), bale_volume(shape.ndim, shape.length));
    bale_array *table = bale_build_reshape(in, bale_build_cast(in, counts, BALE_FLOAT64), &shape);
    if (bale_get_flag(call, "density")) {
        for (int i = 0; i < count; i++)
            table = BALE_BINARY(
                in, divide, table,
                bale_build_align(in, bale_build_neighbours(in, BALE_OP_subtract, edges[i], 0), i,
                                 shape.ndim));
        table = BALE_BINARY(in, divide, table, bale_build_reduced(in, "sum", counts, 1));
    }
    bale_expect(call, 1 + count);
    bale_give(call, table);
    for (int i = 0; i < count; i++)
        bale_give(call, edges[i]);
    return NULL;
}

const bale_entry bale_joint_entries[] = {
    {{"cov",
      "m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, *, dtype=None",
      "The covariances between rows."},
     BALE_ALL_KINDS(DENSIFY),
     covariance},
    {{"corrcoef", "x, y=None, rowvar=True, *, dtype=None", "The correlations between rows."},
     BALE_ALL_KINDS(DENSIFY),
     covariance,
     true},
    {{"histogram2d", "x, y, bins=10, range=None, density=None, weights=None",
      "The counts in a grid of bins, and its edges along each axis."},
     BALE_ALL_KINDS(DENSIFY),
     histogram,
     true},
    {{"histogramdd", "sample, bins=10, range=None, density=None, weights=None",
      "The same as `histogram2d`, for the columns of a matrix."},
     BALE_ALL_KINDS(DENSIFY),
     histogram},
    {{NULL}}};
