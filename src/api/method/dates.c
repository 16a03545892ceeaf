/* The accessor `dt`, of dates in any calendar and of spans of time. */
#include "api/method/method.h"
#include "label/times.h"
#include "ops/barrier.h"

#include <math.h>

static bale_term with_data(const bale_term *self, bale_named data, const char *name) {
    bale_labelled result = self->array;
    result.data = data;
    result.data.name = name;
    return (bale_term){result};
}

static bale_term date_field(bale_invocation *call, const bale_term *self) {
    const char *name = call->entry->routine.name;
    return with_data(self, bale_date_field(call->in, &self->array.data, name), name);
}

static bale_term formatted(bale_invocation *call, const bale_term *self) {
    const char *format = bale_get_text(call, "date_format");
    return with_data(self, bale_formatted_times(call->in, &self->array.data, format), "strftime");
}

static bale_term rounded(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const char *frequency = bale_get_text(call, "freq");
    int64_t step = 0;
    if (BALE_STEP(in, bale_parse_duration(&step, frequency, in->error)) && !step)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the frequency cannot be zero");
    if (!bale_build_ok(in))
        return *self;
    return with_data(
        self, bale_rounded_times(in, &self->array.data, step, (bale_rounding)call->entry->variant),
        call->entry->routine.name);
}

#define FIELD_ROW(name, field) {{#name}, date_field},
static const bale_method_row date_methods[] = {
    {{"strftime", "date_format", "Each date as text."}, formatted},
    {{"floor", "freq", "Rounds down to a multiple of a length of time."}, rounded, BALE_ROUND_DOWN},
    {{"ceil", "freq", "Rounds up likewise."}, rounded, BALE_ROUND_UP},
    {{"round", "freq", "Rounds to the nearest likewise."}, rounded, BALE_ROUND_NEAREST},
    BALE_DATE_FIELDS(FIELD_ROW){{NULL}}};

static bale_array *one(bale_builder *in, bale_time_unit unit) {
    const bale_dtype *dtype;
    if (!BALE_STEP(in, bale_time_dtype(&dtype, 'm', unit, 1, in->error)))
        return bale_build_nothing(in);
    return bale_build_cast(in, bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(1)),
                           dtype);
}

/* The variant is the unit. Seconds are those within the last day. */
static bale_term span_field(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    const bale_time_unit unit = (bale_time_unit)call->entry->variant;
    bale_named data = self->array.data;
    bale_array *spans = data.values, *missing = BALE_UNARY(in, isnat, spans);
    if (unit == BALE_UNIT_SECOND)
        spans = BALE_BINARY(in, remainder, spans, one(in, BALE_UNIT_DAY));
    data.values = bale_build_cast(in, bale_build_cast(in, spans, one(in, unit)->dtype), BALE_INT64);
    bale_array *present = BALE_UNARY(in, logical_not, missing);
    if (!bale_build_holds(in, present))
        data.values = BALE_WHERE(in, present, data.values, bale_build_number(in, bale_float(NAN)));
    data.attributes = NULL;
    return with_data(self, data, call->entry->routine.name);
}

static bale_term total_seconds(bale_invocation *call, const bale_term *self) {
    bale_named data = self->array.data;
    data.values = BALE_BINARY(call->in, divide, data.values, one(call->in, BALE_UNIT_SECOND));
    data.attributes = NULL;
    return with_data(self, data, "total_seconds");
}

static const bale_method_row span_methods[] = {
    {{"days"}, span_field, BALE_UNIT_DAY},
    {{"seconds"}, span_field, BALE_UNIT_SECOND},
    {{"total_seconds", "", "Each span in seconds."}, total_seconds},
    {{NULL}}};

static bale_term accessor(bale_invocation *call, const bale_term *self) {
    static const bale_class dates = {"dt", date_methods}, spans = {"dt of spans", span_methods};
    if (self->array.data.values->dtype->kind == 'm')
        return (bale_term){self->array, &spans};
    bale_encoded_dates_of(call->in, &self->array.data);
    return (bale_term){self->array, &dates};
}

const bale_method_row bale_date_methods[] = {{{"dt"}, accessor}, {{NULL}}};
