/* Operators on dates that datetime64 cannot hold, such as those of a 360-day calendar. Their
 * numbers mean nothing without their units, so each operand first becomes its instants, as spans
 * since 1970. Text is read in the calendar of the dates that it meets. */
#include "label/times.h"

#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

static bool is_comparison(bale_op op) {
    return op == BALE_OP_equal || op == BALE_OP_not_equal || op == BALE_OP_less ||
           op == BALE_OP_less_equal || op == BALE_OP_greater || op == BALE_OP_greater_equal;
}

static bool is_date_text(const bale_labelled *operand) {
    const bale_array *values = operand->data.values;
    return values && bale_is_text(values->dtype) && values->shape.ndim == 0;
}

bool bale_operates_on_dates(bale_builder *in, bale_op op, const bale_labelled *operands) {
    if (op == BALE_OP_isnan || op == BALE_OP_where)
        return false;
    for (int i = 0; bale_build_ok(in) && i < bale_op_arity(op); i++) {
        if (!operands[i].data.values)
            return false;
        const bool by_name = operands[i].spelling == BALE_BY_NAME,
                   meets_text = is_comparison(op) && is_date_text(&operands[1 - i]);
        if ((bale_is_time(operands[i].data.values->dtype) ? by_name && meets_text
                                                          : by_name || meets_text) &&
            bale_holds_times(in, &operands[i].data))
            return true;
    }
    return false;
}

static const bale_dtype *time_dtype(bale_builder *in, char kind, bale_time_unit unit) {
    const bale_dtype *dtype = BALE_INT64;
    return BALE_STEP(in, bale_time_dtype(&dtype, kind, unit, 1, in->error)) ? dtype : BALE_INT64;
}

static const bale_dtype *microseconds(bale_builder *in) {
    return time_dtype(in, 'm', BALE_UNIT_SECOND + 2);
}

/* The start of its period: as datetime64 for the kind 'M', and as an instant for 'm'. */
static bale_array *start_of_text(bale_builder *in, bale_array *text, bale_calendar calendar,
                                 char kind) {
    text = bale_build_as_text(in, text, 'T');
    char *bytes = bale_build_memory(in, text->dtype->size + 1, 1);
    bale_exact_time start = 0, end;
    if (bale_build_read(in, bytes, text))
        bale_build_note(in, bale_parse_exact_period(&start, &end, calendar, bytes, in->error));
    const bool fine = bale_exact_time_at(bale_instant_at(start)) != start;
    const bale_dtype *dtype = time_dtype(in, kind, BALE_UNIT_SECOND + (fine ? 3 : 2));
    const bale_time_encoding encoding = bale_encoding_of_dtype(dtype);
    int64_t count = 0;
    if (bale_build_ok(in) && !bale_encode_time(&count, &encoding, start))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.60s' has too many digits", bytes);
    return bale_build_cast(in, bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(count)),
                           dtype);
}

/* datetime64 stands for the same date in the calendar. */
static bale_array *instants_of(bale_builder *in, const bale_named *dates, bale_calendar calendar) {
    const bale_encoded_times times = bale_encoded_dates_of(in, dates);
    const bool native = bale_is_time(dates->values->dtype);
    if (!native && !bale_calendars_agree(times.encoding.calendar, calendar))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the dates are in two calendars, %s and %s",
                           bale_calendar_name(calendar),
                           bale_calendar_name(times.encoding.calendar));
    const bale_time_encoding to = {BALE_ATTOSECONDS, 0, microseconds(in), calendar};
    return bale_build_keep(
        in, bale_build_recoded_times(in, &times, &to, native ? BALE_SAME_DATE : BALE_SAME_INSTANT));
}

bale_array *bale_subtractable_times(bale_builder *in, const bale_named *dates) {
    bale_array *decoded = bale_decoded_times(in, dates).values;
    return bale_is_time(decoded->dtype)
               ? decoded
               : instants_of(in, dates, bale_encoded_dates_of(in, dates).encoding.calendar);
}

/* Gives `result`, which has instants, the units of `model` again, or finer ones. */
static void restore_dates(bale_builder *in, bale_named *result, const bale_named *model,
                          bale_calendar calendar) {
    const bale_dtype *dtype = microseconds(in);
    if (result->values->dtype != dtype) {
        const bale_encoded_times spans = bale_build_native_times(in, result->values);
        const bale_time_encoding to = bale_encoding_of_dtype(dtype);
        result->values = bale_build_recoded_times(in, &spans, &to, BALE_SAME_INSTANT);
    }
    const bale_times times = {calendar, bale_build_values(in, result->values, dtype),
                              bale_array_size(result->values)};
    const bale_coordinate moved =
        bale_time_coordinate(in, &(bale_coordinate){*model}, &times, NULL);
    result->values = bale_build_reshape(in, moved.named.values, &result->values->shape);
    result->attributes = moved.named.attributes;
}

bale_labelled bale_apply_to_dates(bale_builder *in, bale_op op, const bale_labelled *operands) {
    const bool binary = bale_op_arity(op) == 2;
    const bool dates[] = {bale_holds_times(in, &operands[0].data),
                          binary && bale_holds_times(in, &operands[1].data)};
    const int lead = dates[1] && (!dates[0] || bale_is_time(operands[0].data.values->dtype));
    const bool moves = binary && operands[1 - lead].data.values->dtype->kind == 'm' &&
                       (op == BALE_OP_add || (op == BALE_OP_subtract && lead == 0)),
               meets = binary && (is_comparison(op) || op == BALE_OP_subtract) &&
                       (dates[1 - lead] || is_date_text(&operands[1 - lead]));
    if (!moves && !meets)
        return bale_unlabelled(BALE_REFUSE(
            in, BALE_ERROR_TYPE,
            "dates can be compared with dates, subtracted from them, or moved by a timedelta64; "
            "for numbers, take a part such as .dt.year, or a difference's .dt.days"));
    const bale_calendar calendar =
        bale_encoded_dates_of(in, &operands[lead].data).encoding.calendar;
    bale_labelled both[] = {operands[0], operands[1]};
    const bool native = bale_is_time(operands[lead].data.values->dtype);
    for (int i = 0; i < 2; i++) {
        bale_named *data = &both[i].data;
        if (dates[i] && !native)
            data->values = instants_of(in, data, calendar);
        else if (!dates[i] && meets)
            data->values = start_of_text(in, data->values, calendar, native ? 'M' : 'm');
        data->attributes = NULL;
    }
    if (!bale_build_ok(in))
        return bale_unlabelled(bale_build_nothing(in));
    bale_labelled result = bale_labelled_apply(in, op, both);
    if (moves && bale_build_ok(in))
        restore_dates(in, &result.data, &operands[lead].data, calendar);
    return result;
}
