/* The methods that know where an array's elements lie: weights, and interpolation. */
#include "api/method/method.h"
#include "base/util.h"
#include "label/horizontal.h"
#include "label/interp.h"
#include "label/times.h"
#include "label/weighted.h"

static bale_term reduce_weighted(bale_invocation *call, const bale_term *self) {
    const bale_weighted *state = self->state;
    const bale_axes axes = bale_get_dims(call, &state->array, "dim");
    return (bale_term){
        bale_weighted_reduce(call->in, state, (bale_weighted_statistic)call->entry->variant, axes,
                             !bale_is_given(call, "skipna") || bale_get_flag(call, "skipna"))};
}

#define WEIGHTED(name, statistic)                                                                  \
    {                                                                                              \
        {name, "dim=None, *, skipna=None, keep_attrs=None"}, reduce_weighted,                      \
            BALE_WEIGHTED_##statistic                                                              \
    }

static const bale_method_row weighted_methods[] = {
    WEIGHTED("mean", MEAN),
    WEIGHTED("sum", SUM),
    WEIGHTED("std", STD),
    WEIGHTED("var", VAR),
    WEIGHTED("sum_of_squares", SQUARES),
    {{"sum_of_weights", "dim=None, *, keep_attrs=None"}, reduce_weighted, BALE_WEIGHTED_WEIGHTS},
    {{NULL}}};
static const bale_class weighted_class = {"weighted()", weighted_methods};

static bale_term weighted(bale_invocation *call, const bale_term *self) {
    const bale_labelled weights = bale_get_labelled(call, "weights");
    if (weights.data.values->shape.ndim && !bale_has_dims(&weights))
        BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                    "the weights need names for their dimensions, as cos(deg2rad(t.lat)) has");
    bale_weighted *state = bale_build_memory(call->in, 1, sizeof *state);
    if (state)
        *state = bale_weigh(call->in, &self->array, &weights);
    return (bale_term){self->array, &weighted_class, state};
}

static bale_term cell_area(bale_invocation *call, const bale_term *self) {
    return (bale_term){bale_cell_area(call->in, &self->array)};
}

static bool get_nearest(bale_invocation *call) {
    return bale_get_choice(call, "method", (const char *const[]){"linear", "nearest"}, 2);
}

/* `kwargs` are SciPy's. */
static bale_interpolation get_options(bale_invocation *call) {
    bale_interpolation options = {get_nearest(call)};
    const bale_argument *more = bale_parameter(call, "kwargs");
    if (more->type == BALE_ARGUMENT_NONE || (more->type == BALE_ARGUMENT_DICT && !more->count))
        return options;
    const bale_argument *fill = more->type == BALE_ARGUMENT_DICT && more->count == 1 &&
                                        strcmp(more->items->name, "fill_value") == 0
                                    ? more->items
                                    : NULL;
    if (fill && fill->type == BALE_ARGUMENT_NUMBER)
        options.fill = bale_as_operand(call->in, fill);
    else if (fill && fill->type == BALE_ARGUMENT_TEXT && strcmp(fill->text, "extrapolate") == 0)
        options.extrapolates = true;
    else
        BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                    "kwargs can only have a 'fill_value', which is a number or 'extrapolate'");
    return options;
}

/* Text, or a list of it, is dates in the calendar of the dimension. */
static bale_labelled get_places(bale_builder *in, const bale_labelled *array,
                                const bale_argument *given) {
    const bool several = given->type == BALE_ARGUMENT_LIST;
    const bale_argument *items = several ? given->items : given;
    const bale_coordinate *index = bale_find_coordinate(array, given->name);
    bale_times times = {.count = several ? given->count : 1};
    bool dates =
        index && index->named.values->shape.ndim == 1 && bale_holds_times(in, &index->named);
    for (int64_t i = 0; dates && i < times.count; i++)
        dates = items[i].type == BALE_ARGUMENT_TEXT && items[i].text;
    if (!dates) {
        bale_labelled places = bale_as_labelled(in, given);
        if (given->type == BALE_ARGUMENT_NUMBER)
            places.data.values = bale_as_array(in, given, false);
        return places;
    }
    times.calendar = bale_read_times(in, &index->named).calendar;
    times.instants = bale_build_memory(in, times.count, sizeof *times.instants);
    bale_period period = {0};
    for (int64_t i = 0; times.instants && i < times.count; i++)
        if (BALE_STEP(in, bale_parse_period(&period, times.calendar, items[i].text, in->error)))
            times.instants[i] = period.start;
    if (!bale_build_ok(in))
        return *array;
    const bale_labelled places = {bale_time_coordinate(in, index, &times, NULL).named};
    return several ? places : bale_labelled_at(in, &places, 0, 0);
}

static bale_term interp(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_argument given = bale_get_mapping(call, "coords");
    const bale_interpolation options = get_options(call);
    bale_target *targets = bale_build_memory(in, given.count, sizeof *targets);
    for (int64_t i = 0; i < given.count && bale_build_ok(in); i++) {
        const bale_labelled places = get_places(in, &self->array, &given.items[i]);
        targets[i] = bale_target_of(in, &self->array, given.items[i].name, &places);
    }
    return bale_build_ok(in) ? (bale_term){bale_labelled_interp(in, &self->array, targets,
                                                                (int)given.count, &options)}
                             : *self;
}

static bale_term interp_like(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_labelled other = bale_get_labelled(call, "other"), *array = &self->array;
    const bale_interpolation options = get_options(call);
    bale_target *targets = bale_build_memory(in, BALE_MAX_DIMS, sizeof *targets);
    int count = 0;
    bale_check_projections(in, array, &other);
    for (int axis = 0; axis < array->data.values->shape.ndim && bale_build_ok(in); axis++) {
        const int theirs = bale_find_dim(&other.data, array->data.dims[axis]);
        const bale_coordinate *index = theirs < 0 ? NULL : bale_index_of(&other, theirs);
        if (index)
            targets[count++] = bale_target_of(in, array, array->data.dims[axis],
                                              &(bale_labelled){index->named, index, 1});
    }
    if (count == 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the other array has a coordinate for none of the dimensions; use rename, or "
                    "regrid");
    return bale_build_ok(in)
               ? (bale_term){bale_labelled_interp(in, array, targets, count, &options)}
               : *self;
}

static bale_term regrid(bale_invocation *call, const bale_term *self) {
    const bool listed = bale_is_given(call, "lat");
    if (listed != bale_is_given(call, "lon") || listed == bale_is_given(call, "to")) {
        BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                    "give an array on the new grid, or a step, or both lat= and lon=");
        return *self;
    }
    const bale_labelled first = bale_get_labelled(call, listed ? "lat" : "to"),
                        second = listed ? bale_get_labelled(call, "lon") : first;
    bale_new_grid grid = {NULL};
    if (listed)
        grid = (bale_new_grid){.y = &first, .x = &second};
    else if (first.data.values->shape.ndim)
        grid.like = &first;
    else
        grid.step = bale_number_value(bale_get_number(call, "to"));
    return (bale_term){bale_labelled_regrid(call->in, &self->array, &grid, get_nearest(call))};
}

const bale_method_row bale_grid_methods[] = {
    {{"weighted", "weights", "The array with weights, to be reduced."}, weighted},
    {{"cell_area", "", "The area of each horizontal cell, in square metres."}, cell_area},
    {{"interp", "coords=None, method='linear', assume_sorted=False, kwargs=None, **more",
      "Interpolates to new coordinates."},
     interp},
    {{"interp_like", "other, method='linear', assume_sorted=False, kwargs=None",
      "Interpolates to the coordinates of another array."},
     interp_like},
    {{"regrid", "to=None, *, lat=None, lon=None, method='linear'",
      "Interpolates to another horizontal grid, with longitudes on a circle."},
     regrid},
    {{NULL}}};
