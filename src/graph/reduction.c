/* Reduction nodes, and NumPy's rules for their axes, shapes and types. */
#include "array/constant.h"
#include "base/error.h"
#include "base/number.h"
#include "graph/graph.h"

#include <math.h>

const bale_kind bale_reduction_kind = {.name = "lazy"};

typedef enum result_rule { WIDEST, SAME, REAL, TRUTH } result_rule;

typedef struct description {
    const char *name;
    bale_statistic statistic;
    result_rule rule;
    double empty; /* the result for no elements */
} description;

static const description reductions[] = {
    {"sum", BALE_STATISTIC_SUM, WIDEST, 0},   {"prod", BALE_STATISTIC_PROD, WIDEST, 1},
    {"min", BALE_STATISTIC_MIN, SAME, 0},     {"max", BALE_STATISTIC_MAX, SAME, 0},
    {"amin", BALE_STATISTIC_MIN, SAME, 0},    {"amax", BALE_STATISTIC_MAX, SAME, 0},
    {"mean", BALE_STATISTIC_MEAN, REAL, NAN}, {"var", BALE_STATISTIC_VAR, REAL, NAN},
    {"std", BALE_STATISTIC_STD, REAL, NAN},   {"all", BALE_STATISTIC_MIN, TRUTH, 1},
    {"any", BALE_STATISTIC_MAX, TRUTH, 0},
};

static const description *find(const char *name) {
    for (int i = 0; i < BALE_COUNT(reductions); i++)
        if (strcmp(name, reductions[i].name) == 0)
            return &reductions[i];
    return NULL;
}

bool bale_is_reduction_name(const char *name) { return find(name) != NULL; }

static const bale_dtype *result_type(result_rule rule, const bale_dtype *dtype) {
    if (rule == TRUTH)
        return BALE_BOOL;
    if (rule == SAME || dtype->kind == 'f')
        return dtype;
    return rule == REAL ? BALE_FLOAT64 : dtype->kind == 'u' ? BALE_UINT64 : BALE_INT64;
}

static bale_status collect_axes(bale_axes *axes, const bale_reduce_options *options, int ndim,
                                bool lenient, bale_error *error) {
    *axes = options->axes ? 0 : bale_all_axes(ndim);
    for (int i = 0; options->axes && i < options->axis_count; i++) {
        int axis = options->axes[i];
        if (lenient && ndim == 0 && options->axis_count == 1 && (axis == 0 || axis == -1))
            break; /* as NumPy allows */
        BALE_TRY(bale_axis_resolve(&axis, ndim, error));
        if (bale_has_axis(*axes, axis))
            return BALE_FAIL(error, BALE_ERROR_VALUE, "axis %d is given twice", axis);
        *axes |= (bale_axes)1 << axis;
    }
    return BALE_OK;
}

static bale_status reduce_nothing(bale_array **result, const description *kind,
                                  const bale_array *array, const bale_dtype *dtype,
                                  const bale_extents *shape, double correction, bale_error *error) {
    if (kind->rule == SAME)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "an axis of the shape %s is empty, and the operation has no identity",
                         bale_format_shape(&array->shape).text);
    bale_value value;
    BALE_TRY(bale_number_store(&value, bale_float(correction < 0 ? 0 : kind->empty), dtype, error));
    return bale_constant_new(result, array->context, dtype, shape, &value, error);
}

static bale_status check_options(const description *kind, const bale_reduce_options *options,
                                 bale_error *error) {
    const bool spread =
        kind->statistic == BALE_STATISTIC_VAR || kind->statistic == BALE_STATISTIC_STD;
    if (options->correction != 0 && !spread)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "only var and std take a correction");
    if (options->dtype && (kind->rule == SAME || kind->rule == TRUTH))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "it takes no dtype");
    if (options->dtype && spread && options->dtype->kind != 'f')
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the dtype must be a float, not %s",
                         options->dtype->name);
    return BALE_OK;
}

bale_status bale_graph_reduce(bale_array **result, const char *name, bale_array *array,
                              const bale_reduce_options *options, bale_error *error) {
    const description *kind = find(name);
    if (!kind)
        return BALE_FAIL(
            error, BALE_ERROR_VALUE,
            "no such reduction; choose from sum, prod, min, max, mean, var, std, all, any");
    BALE_TRY(check_options(kind, options, error));
    bale_axes axes;
    BALE_TRY(collect_axes(&axes, options, array->shape.ndim, kind->rule != REAL, error));
    const bale_dtype *dtype =
        options->dtype ? options->dtype : result_type(kind->rule, array->dtype);
    bale_extents shape = {0};
    bool empty = false;
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        const bool reduced = bale_has_axis(axes, axis);
        empty |= reduced && array->shape.length[axis] == 0;
        if (!reduced || options->keepdims)
            shape.length[shape.ndim++] = reduced ? 1 : array->shape.length[axis];
    }
    BALE_TRY(bale_shape_make(&shape, shape.ndim, shape.length, dtype->size, error));
    if (empty)
        return reduce_nothing(result, kind, array, dtype, &shape, options->correction, error);

    bale_array *input;
    const bool converts = options->dtype || kind->rule == TRUTH;
    BALE_TRY(bale_graph_cast(&input, array, converts ? dtype : array->dtype, error));
    bale_reduction *node =
        bale_array_new(array->context, &bale_reduction_kind, sizeof *node, dtype, &shape, error);
    if (node) {
        node->statistic = kind->statistic;
        node->axes = axes;
        node->correction = options->correction;
        node->input = input;
        node->array.uniform = input->uniform;
        bale_array_set_inputs(&node->array, &node->input, 1);
        *result = &node->array;
    }
    bale_release(input);
    return node ? BALE_OK : BALE_ERROR_MEMORY;
}
