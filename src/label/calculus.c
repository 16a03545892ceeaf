/* Differences, derivatives and integrals along a coordinate, by the formulas of NumPy's `gradient`
 * and `trapezoid`. */
#include "base/calendar.h"
#include "base/number.h"
#include "label/positions.h"
#include "label/times.h"
#include "label/windows.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"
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

/* `count` layers from `start` on, each times its factor. */
static bale_array *scaled(bale_builder *in, bale_array *values, int axis, int64_t start,
                          const double *factors, int64_t count) {
    bale_array *list = bale_build_list(in, BALE_FLOAT64, factors, count);
    return BALE_BINARY(in, multiply, bale_build_range(in, values, axis, start, start + count),
                       bale_build_align(in, list, axis, values->shape.ndim));
}

/* The slope of the parabola through three neighbours, at the first, the middle or the last. */
static bale_array *parabolas(bale_builder *in, bale_array *values, const spacing *along,
                             int64_t start, int64_t count, int place) {
    double *factors = bale_build_memory(in, count, sizeof *factors);
    bale_array *sum = NULL;
    for (int term = 0; factors && term < 3; term++) {
        for (int64_t i = 0; i < count; i++) {
            const double x[] = {-along->step[start + i], 0, along->step[start + i + 1]};
            const double a = x[(term + 1) % 3], b = x[(term + 2) % 3];
            factors[i] = (2 * x[place] - a - b) / ((x[term] - a) * (x[term] - b));
        }
        bale_array *part = scaled(in, values, along->axis, start + term, factors, count);
        sum = sum ? BALE_BINARY(in, add, sum, part) : part;
    }
    return sum ? sum : bale_build_nothing(in);
}

/* The slope between layers that are `apart`. */
static bale_array *chords(bale_builder *in, bale_array *values, const spacing *along, int64_t start,
                          int64_t count, int apart) {
    const int axis = along->axis;
    bale_array *rise = BALE_BINARY(
        in, subtract, bale_build_range(in, values, axis, start + apart, start + apart + count),
        bale_build_range(in, values, axis, start, start + count));
    return BALE_BINARY(in, divide, rise,
                       bale_build_number(in, bale_float(apart * along->step[start])));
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
    const bale_dtype *own = array->data.values->dtype;
    const bale_dtype *dtype = bale_is_whole(own) ? BALE_FLOAT64 : own;
    bale_array *values = bale_build_cast(in, array->data.values, dtype);
    bool even = true;
    for (int64_t i = 1; i < along.count; i++)
        even &= along.step[i] == *along.step;
    const int64_t last = along.count - order;
    bale_array *parts[] = {order == 1 ? chords(in, values, &along, 0, 1, 1)
                                      : parabolas(in, values, &along, 0, 1, 0),
                           even ? chords(in, values, &along, 0, along.count - 1, 2)
                                : parabolas(in, values, &along, 0, along.count - 1, 1),
                           order == 1 ? chords(in, values, &along, last, 1, 1)
                                      : parabolas(in, values, &along, last, 1, 2)};
    for (int i = 0; i < 3; i++)
        parts[i] = bale_build_cast(in, parts[i], dtype);
    bale_labelled result = without_attributes(*array);
    result.data.values = bale_build_concatenate(in, parts, 3, along.axis);
    return result;
}

/* Each element counts for half of the steps on both sides of it, so it is read once. */
bale_labelled bale_labelled_integrate(bale_builder *in, const bale_labelled *array,
                                      const char *coordinate, const char *unit) {
    const spacing along = spacing_of(in, array, coordinate, unit);
    double *widths = bale_build_memory(in, along.count + 1, sizeof *widths);
    if (!widths || !along.step)
        return *array;
    for (int64_t i = 0; i < along.count; i++) {
        widths[i] += along.step[i] / 2;
        widths[i + 1] = along.step[i] / 2;
    }
    const bale_dtype *dtype = bale_promote(array->data.values->dtype, along.dtype);
    const bale_axes axes = bale_axis_set(along.axis);
    bale_array *sum = bale_build_reduced(
        in, "sum",
        scaled(in, array->data.values, along.axis, 0, widths, along.count + (along.count > 0)),
        axes);
    sum = bale_build_cast(in, sum, bale_is_whole(dtype) ? BALE_FLOAT64 : dtype);
    return without_attributes(bale_labelled_reduced(in, array, sum, axes, "sum"));
}
