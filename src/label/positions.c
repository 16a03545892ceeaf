#include "label/positions.h"

#include "label/times.h"
#include "ops/barrier.h"

#include <math.h>

static const char *sort_of(bale_builder *in, const bale_named *named) {
    return bale_holds_times(in, named)          ? "dates"
           : named->values->dtype->kind == 'm'  ? "lengths of time"
           : bale_is_real(named->values->dtype) ? "numbers"
                                                : "no real numbers";
}

static double *read_dates(bale_builder *in, const bale_named *named, const bale_named *origin) {
    const bale_times times = bale_read_times(in, named),
                     model = named == origin ? times : bale_read_times(in, origin);
    if (!bale_calendars_agree(times.calendar, model.calendar))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'%s' has the calendar %s, but the new times have %s",
                    origin->name, bale_calendar_name(model.calendar),
                    bale_calendar_name(times.calendar));
    const bale_instant zero = model.count && *model.instants != BALE_NAT ? *model.instants : 0;
    double *at = bale_build_memory(in, times.count, sizeof *at);
    for (int64_t i = 0; at && i < times.count; i++)
        at[i] =
            times.instants[i] == BALE_NAT ? NAN : (double)((bale_int128)times.instants[i] - zero);
    return at;
}

bale_positions bale_read_positions(bale_builder *in, const bale_named *named,
                                   const bale_named *origin) {
    bale_array *values = named->values;
    const bool dates = bale_holds_times(in, named), spans = values->dtype->kind == 'm';
    if (!dates && !spans && !bale_is_real(values->dtype) && named == origin)
        BALE_REFUSE(in, BALE_ERROR_TYPE, "'%s' holds neither real numbers nor times", origin->name);
    if (strcmp(sort_of(in, named), sort_of(in, origin)) != 0)
        BALE_REFUSE(in, BALE_ERROR_TYPE, "'%s' holds %s, but the new values are %s", origin->name,
                    sort_of(in, origin), sort_of(in, named));
    bale_positions result = {.dtype = dates || spans ? BALE_FLOAT64 : values->dtype,
                             .times = dates || spans};
    const bale_dtype *microseconds = NULL;
    if (spans && BALE_STEP(in, bale_parse_dtype(&microseconds, "m8[us]", in->error)))
        values = BALE_BINARY(in, divide, values,
                             bale_build_full(in, microseconds, &(bale_extents){0}, bale_int(1)));
    result.at = dates ? read_dates(in, named, origin) : bale_build_values(in, values, BALE_FLOAT64);
    result.count = result.at ? bale_array_size(values) : 0;
    return result;
}

bale_named bale_line_named(bale_builder *in, const bale_labelled *array, const char *name) {
    const int axis = bale_find_dim(&array->data, name);
    if (axis >= 0 && !bale_find_coordinate(array, name))
        return (bale_named){
            name, bale_build_counter(in, array->data.values->shape.length[axis], 0, 1), {name}};
    const bale_coordinate *coordinate = bale_require_coordinate(in, array, name);
    if (coordinate && coordinate->named.values->shape.ndim != 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the coordinate '%s' must have one dimension, not %d",
                    name, coordinate->named.values->shape.ndim);
    return coordinate && bale_build_ok(in) ? coordinate->named
                                           : (bale_named){name, bale_build_nothing(in), {name}};
}
