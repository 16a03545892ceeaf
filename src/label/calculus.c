/* Differences, derivatives and integrals along a coordinate, by the formulas of NumPy's `gradient`
 * and `trapezoid`. */
#include "ops/window/calculus.h"
#include "base/calendar.h"
#include "base/number.h"
#include "label/positions.h"
#include "label/times.h"
#include "label/windows.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

bale_labelled bale_labelled_diff(bale_builder *in, const bale_labelled *array, int axis,
                                 bool lower) {
    const int64_t length = array->data.values->shape.length[axis];
    if (length == 0)
        return *array;
    bale_array *values = array->data.values;
    if (bale_holds_times(in, &array->data))
        values = bale_subtractable_times(in, &array->data);
    const bale_labelled kept = bale_labelled_range(in, array, axis, !lower, length - 1, 1);
    return bale_labelled_mapped(in, &kept,
                                bale_build_neighbours(in, BALE_OP_subtract, values, axis), "diff");
}

/* The distances from each position to the next. */
typedef struct spacing {
    int axis;
    double *step; /* null after a failure */
    int64_t count;
    const bale_dtype *dtype;
} spacing;

/* xarray's default is the unit of datetime64, or a second in the calendars that this lacks. */
static double microseconds_of(bale_builder *in, const bale_named *line, const char *unit) {
    const bale_dtype *dtype = bale_decoded_times(in, line).values->dtype;
    if (!unit && !bale_is_time(dtype))
        return BALE_SECOND;
    if ((unit &&
         bale_parse_dtype(&dtype, bale_build_format(in, "m8[%s]", unit), NULL) != BALE_OK) ||
        dtype->unit < BALE_UNIT_WEEK) {
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "datetime_unit must be a fixed length of time: 'W', 'D', 'h', 'm', 's', 'ms', "
                    "'us' or 'ns'");
        return 1;
    }
    return (double)bale_step_length(dtype) / (double)bale_unit_length(BALE_UNIT_SECOND + 2);
}

static spacing spacing_of(bale_builder *in, const bale_labelled *array, const char *coordinate,
                          const char *unit) {
    if (!bale_is_number(array->data.values->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes numbers, not %s",
                    array->data.values->dtype->name);
    const bale_named line = bale_line_named(in, array, coordinate);
    const bale_positions positions = bale_read_positions(in, &line, &line);
    const double scale = positions.times ? microseconds_of(in, &line, unit) : 1;
    spacing result = {bale_require_dim(in, array, line.dims[0]), positions.at,
                      bale_max(positions.count - 1, 0), positions.dtype};
    for (int64_t i = 0; i < result.count; i++) {
        const double step = (positions.at[i + 1] - positions.at[i]) / scale;
        result.step[i] = result.dtype->kind == 'f' ? bale_round_as(result.dtype, step) : step;
    }
    result.step = bale_build_ok(in) ? result.step : NULL;
    return result;
}

/* Their units are no longer those of the attributes. */
static bale_labelled without_attributes(bale_labelled array) {
    array.data.attributes = NULL;
    return array;
}

bale_labelled bale_labelled_differentiate(bale_builder *in, const bale_labelled *array,
                                          const char *coordinate, int order, const char *unit) {
    const spacing along = spacing_of(in, array, coordinate, unit);
    if (along.count < order)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "edge_order=%d needs at least %d elements along '%s'",
                    order, order + 1, coordinate);
    if (!along.step || !bale_build_ok(in))
        return *array;
    bale_labelled result = without_attributes(*array);
    result.data.values =
        bale_build_gradient(in, array->data.values, along.axis,
                            bale_build_list(in, BALE_FLOAT64, along.step, along.count), order);
    return result;
}

bale_labelled bale_labelled_integrate(bale_builder *in, const bale_labelled *array,
                                      const char *coordinate, const char *unit) {
    const spacing along = spacing_of(in, array, coordinate, unit);
    if (!along.step)
        return *array;
    bale_array *values = array->data.values;
    bale_array *steps =
        bale_build_align(in, bale_build_list(in, BALE_FLOAT64, along.step, along.count), along.axis,
                         values->shape.ndim);
    const bale_dtype *dtype = bale_promote(values->dtype, along.dtype);
    const bale_axes axes = bale_axis_set(along.axis);
    bale_array *sum = bale_build_trapezoid(in, values, along.axis, steps);
    sum = bale_build_cast(in, sum, bale_is_whole(dtype) ? BALE_FLOAT64 : dtype);
    return without_attributes(bale_labelled_reduced(in, array, sum, axes, "sum"));
}
