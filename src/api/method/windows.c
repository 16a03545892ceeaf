/* The methods that take an element's neighbours along a dimension. */
#include "label/windows.h"

#include "api/method/aggregate.h"
#include "base/text.h"
#include "graph/convert.h"
#include "label/missing.h"

#include <math.h>

/* An option that is one value for all dimensions, or a dict of them. Null if that lacks `dim`. */
static const bale_argument *option_for(bale_invocation *call, const char *name, const char *dim) {
    const bale_argument *option = bale_parameter(call, name);
    for (int64_t i = 0; option->type == BALE_ARGUMENT_DICT && i < option->count; i++)
        if (strcmp(option->items[i].name, dim) == 0)
            return &option->items[i];
    return option->type == BALE_ARGUMENT_DICT ? NULL : option;
}

static int choice_for(bale_invocation *call, const char *name, const char *dim,
                      const char *const *choices, int count) {
    const bale_argument *option = option_for(call, name, dim);
    const char *text = option && option->type == BALE_ARGUMENT_TEXT ? option->text : NULL;
    int choice = 0;
    bale_builder *in = call->in;
    return BALE_STEP(in,
                     bale_parse_choice(&choice, text ? text : "", choices, count, name, in->error))
               ? choice
               : 0;
}

/* Gives the window of each axis, and 0 for those without one. */
static void get_windows(int64_t *windows, bale_invocation *call, const bale_labelled *array) {
    const bale_argument given = bale_get_mapping(call, "dim");
    if (given.count == 0)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "name a dimension and its window, as in time=5");
    for (int64_t i = 0; i < given.count; i++) {
        const int64_t window = bale_as_integer(call->in, &given.items[i]);
        if (window < 1 || window > INT32_MAX)
            BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the window of '%s' must be from 1 to 2**31",
                        given.items[i].name);
        const int axis = bale_require_dim(call->in, array, given.items[i].name);
        windows[axis] = bale_build_ok(call->in) ? window : 0;
    }
}

typedef struct rolling {
    bale_reach reach;
    double least;
} rolling;

enum { MEDIAN = -1 };

/* xarray sums integers as such, and then masks them; the rest it masks first. */
static const bale_dtype *rolling_dtype(const bale_dtype *dtype, int statistic) {
    const bool totals = statistic == BALE_MOVING_SUM || statistic == BALE_MOVING_MEAN ||
                        statistic == BALE_MOVING_PROD;
    if (statistic == BALE_MOVING_COUNT || dtype->kind == 'f')
        return statistic == BALE_MOVING_COUNT ? BALE_FLOAT64 : dtype;
    return totals || dtype->size > 2 || dtype->kind == 'b' ? BALE_FLOAT64 : BALE_FLOAT32;
}

static bale_term reduce_rolling(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const rolling *state = self->state;
    const int statistic = call->entry->variant;
    bale_array *values = self->array.data.values;
    if (statistic == BALE_MOVING_COUNT && !bale_is_real(values->dtype))
        values = bale_build_masked(in, bale_build_number(in, bale_float(0)),
                                   BALE_UNARY(in, logical_not, bale_build_isnull(in, values)));
    if (!bale_is_real(values->dtype))
        bale_build_unsupported(in, values->dtype);
    const bale_dtype *dtype = rolling_dtype(values->dtype, statistic);
    values = bale_build_cast(in, values, bale_working_dtype(dtype));
    const bale_moving_rule rule = {
        statistic == MEDIAN ? BALE_MOVING_COUNT : (bale_moving)statistic, state->least,
        bale_is_given(call, "ddof") ? bale_number_value(bale_get_number(call, "ddof")) : 0};
    bale_array *result = bale_build_moving(in, values, &state->reach, rule);
    if (statistic == MEDIAN)
        result = bale_build_masked(in, bale_build_moving_median(in, values, &state->reach),
                                   BALE_BINARY(in, equal, result, result));
    return (bale_term){bale_labelled_mapped(in, &self->array, bale_build_cast(in, result, dtype),
                                            call->entry->routine.name)};
}

#define ROLLING(name, more, statistic)                                                             \
    { {name, "keep_attrs=None" more}, reduce_rolling, statistic }

static const bale_method_row rolling_methods[] = {ROLLING("mean", "", BALE_MOVING_MEAN),
                                                  ROLLING("sum", "", BALE_MOVING_SUM),
                                                  ROLLING("prod", "", BALE_MOVING_PROD),
                                                  ROLLING("min", "", BALE_MOVING_MIN),
                                                  ROLLING("max", "", BALE_MOVING_MAX),
                                                  ROLLING("std", ", *, ddof=0", BALE_MOVING_STD),
                                                  ROLLING("var", ", *, ddof=0", BALE_MOVING_VAR),
                                                  ROLLING("count", "", BALE_MOVING_COUNT),
                                                  ROLLING("median", "", MEDIAN),
                                                  {{NULL}}};
static const bale_class rolling_class = {"rolling()", rolling_methods};

static bale_term roll_window(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    int64_t windows[BALE_MAX_DIMS] = {0};
    get_windows(windows, call, &self->array);
    rolling *state = bale_build_memory(in, 1, sizeof *state);
    if (!state)
        return *self;
    state->least = 1;
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++) {
        if (!windows[axis])
            continue;
        const bale_argument *center = option_for(call, "center", self->array.data.dims[axis]);
        state->reach.before[axis] =
            center && bale_as_integer(in, center) ? windows[axis] / 2 : windows[axis] - 1;
        state->reach.after[axis] = windows[axis] - 1 - state->reach.before[axis];
        state->least *= (double)windows[axis];
    }
    if (bale_is_given(call, "min_periods"))
        state->least = (double)bale_get_integer(call, "min_periods");
    if (state->least < 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "min_periods must be positive, or None");
    return (bale_term){self->array, &rolling_class, state};
}

static bale_term reduce_coarsened(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    bale_grouping groups = {0};
    bale_array *values = bale_build_grouped(in, &groups.axes, self->array.data.values, self->state);
    values = bale_build_squeeze(in, bale_build_aggregate(call, values, &groups), groups.axes);
    return (bale_term){
        bale_labelled_coarsened(in, &self->array, values, self->state, call->entry->routine.name)};
}

static const bale_method_row coarsen_methods[] = {BALE_AGGREGATIONS("", reduce_coarsened),
                                                  {{NULL}}};
static const bale_class coarsen_class = {"coarsen()", coarsen_methods};

static bale_term coarsen(bale_invocation *call, const bale_term *self) {
    static const char *const boundaries[] = {"exact", "trim", "pad"}, *const sides[] = {"left",
                                                                                        "right"};
    enum { EXACT, TRIM, PAD };
    int64_t windows[BALE_MAX_DIMS] = {0};
    get_windows(windows, call, &self->array);
    bale_get_choice(call, "coord_func", (const char *const[]){"mean"}, 1);
    bale_coarsening *axes = bale_build_memory(call->in, BALE_MAX_DIMS, sizeof *axes);
    for (int axis = 0; axes && axis < BALE_MAX_DIMS; axis++) {
        if (!windows[axis])
            continue;
        const char *dim = self->array.data.dims[axis];
        const int64_t length = self->array.data.values->shape.length[axis],
                      excess = length % windows[axis];
        const int boundary = choice_for(call, "boundary", dim, boundaries, 3);
        if (excess && boundary == EXACT)
            BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                        "'%s' has the length %lld, which is no multiple of %lld; give "
                        "boundary='trim' or boundary='pad'",
                        dim, (long long)length, (long long)windows[axis]);
        axes[axis].window = windows[axis];
        *(choice_for(call, "side", dim, sides, 2) ? &axes[axis].before : &axes[axis].after) =
            excess && boundary == PAD ? windows[axis] - excess : -excess;
    }
    return (bale_term){self->array, &coarsen_class, axes};
}

enum { SHIFT, ROLL };

static bale_term shift(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument shifts = bale_get_mapping(call, "shifts");
    bale_labelled array = self->array;
    for (int64_t i = 0; i < shifts.count && bale_build_ok(in); i++) {
        const int axis = bale_require_dim(in, &array, shifts.items[i].name);
        const int64_t by = bale_as_integer(in, &shifts.items[i]);
        array =
            call->entry->variant == ROLL
                ? bale_labelled_roll(in, &array, axis, by, bale_get_flag(call, "roll_coords"))
                : bale_labelled_shift(in, &array, axis, by, bale_get_operand(call, "fill_value"));
    }
    return (bale_term){array};
}

static bale_term fill(bale_invocation *call, const bale_term *self) {
    const int64_t limit =
        bale_is_given(call, "limit") ? bale_get_integer(call, "limit") : INT64_MAX;
    if (limit < 0)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the limit cannot be negative");
    const int axis = bale_get_dim(call, &self->array, "dim");
    return (bale_term){
        bale_labelled_fill(call->in, &self->array, axis, limit, call->entry->variant)};
}

/* As in xarray, `label` is for the first difference only. */
static bale_term diff(bale_invocation *call, const bale_term *self) {
    const int axis = bale_get_dim(call, &self->array, "dim");
    const int64_t times = bale_get_integer(call, "n");
    const bool lower = bale_get_choice(call, "label", (const char *const[]){"upper", "lower"}, 2);
    if (times < 0)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "n cannot be negative");
    bale_labelled array = self->array;
    for (int64_t i = 0;
         i < times && bale_build_ok(call->in) && array.data.values->shape.length[axis]; i++)
        array = bale_labelled_diff(call->in, &array, axis, lower && i == 0);
    return (bale_term){array};
}

static const char *get_unit(bale_invocation *call) {
    return bale_is_given(call, "datetime_unit") ? bale_get_text(call, "datetime_unit") : NULL;
}

static bale_term differentiate(bale_invocation *call, const bale_term *self) {
    const int64_t order = bale_get_integer(call, "edge_order");
    if (order != 1 && order != 2)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "edge_order must be 1 or 2");
    return (bale_term){bale_labelled_differentiate(
        call->in, &self->array, bale_get_text(call, "coord"), order == 2 ? 2 : 1, get_unit(call))};
}

static bale_term integrate(bale_invocation *call, const bale_term *self) {
    int64_t count;
    const char **names = bale_get_names(&count, call, "coord");
    bale_labelled array = self->array;
    for (int64_t i = 0; names && i < count; i++)
        array = bale_labelled_integrate(call->in, &array, names[i], get_unit(call));
    return (bale_term){array};
}

const bale_method_row bale_window_methods[] = {
    {{"rolling", "dim=None, min_periods=None, center=False, **windows",
      "Moving windows, to be reduced."},
     roll_window},
    {{"coarsen", "dim=None, boundary='exact', side='left', coord_func='mean', **windows",
      "Groups of neighbours, to be reduced."},
     coarsen},
    {{"shift", "shifts=None, fill_value=None, **more", "Moves the values past their coordinates."},
     shift,
     SHIFT},
    {{"roll", "shifts=None, roll_coords=False, **more", "The same, around the ends."}, shift, ROLL},
    {{"ffill", "dim, limit=None", "Fills NaNs with the last value before them."}, fill, false},
    {{"bfill", "dim, limit=None", "Fills NaNs with the next value after them."}, fill, true},
    {{"diff", "dim, n=1, *, label='upper'", "The differences between neighbours."}, diff},
    {{"differentiate", "coord, edge_order=1, datetime_unit=None",
      "The derivative, by central differences."},
     differentiate},
    {{"integrate", "coord, datetime_unit=None", "The integral, by the trapezoidal rule."},
     integrate},
    {{NULL}}};
