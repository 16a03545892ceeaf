#include "convention/times.h"

#include "array/constant.h"
#include "array/json.h"
#include "base/json.h"
#include "base/number_text.h"
#include "convention/convention.h"
#include "graph/text.h"

#define WAY_OUT "; write the times as numbers in the array's units"

bale_encoded_times bale_build_native_times(bale_builder *in, bale_array *values) {
    const bale_dtype *dtype = values->dtype;
    if (dtype->kind == 'm' && bale_is_calendar_unit(dtype->unit))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "cannot convert %s, whose steps have no fixed length",
                    dtype->name);
    else if (dtype->unit < BALE_UNIT_WEEK &&
             BALE_STEP(in, bale_time_dtype(&dtype, dtype->kind, BALE_UNIT_DAY, 1, in->error)))
        values = bale_build_cast(in, values, dtype);
    return (bale_encoded_times){values, bale_encoding_of_dtype(dtype)};
}

bale_array *bale_build_time_loop(bale_builder *in, bale_item_loop *loop,
                                 const bale_encoded_times *times, const bale_time_encoding *to,
                                 int64_t setting) {
    const bale_loop_encodings both = {times->encoding, *to, setting};
    const bale_dtype *raw = bale_build_string_dtype(in, 'V', sizeof both);
    bale_array *inputs[] = {times->values,
                            BALE_MAKE(in, bale_constant_new(&in->next, in->context, raw,
                                                            &(bale_extents){0}, &both, in->error))};
    return bale_build_items(in, loop, to->dtype, inputs, 2, 0);
}

bale_status bale_require_time(bale_exact_time *time, const bale_time_encoding *encoding,
                              const void *item, bale_error *error) {
    if (bale_decode_time(time, encoding, item))
        return BALE_OK;
    char text[BALE_MAX_NUMBER_TEXT];
    bale_number_to_text(text, encoding->dtype, item);
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     encoding->is_digits ? "the time %s spells no date of its calendar"
                                         : "the time %s lies more than 290,000 years away",
                     text);
}

static bale_status recode(void *item, const bale_loop_encodings *both, bale_exact_time time,
                          bale_error *error) {
    const bale_calendar from = both->from.calendar, to = both->to.calendar;
    const bool exists = both->setting == BALE_SAME_INSTANT || both->to.is_span ||
                        bale_change_calendar(&time, from, to);
    if (exists && bale_encode_time(item, &both->to, time))
        return BALE_OK;
    if (time == BALE_NO_TIME)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "a time is NaT, and the array stores integers without a _FillValue");
    char text[BALE_MAX_DATE_TEXT] = "a span";
    if (!both->to.is_span)
        bale_format_instant(text, exists ? to : from, bale_instant_at(time));
    if (!exists)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the %s calendar has no date %s",
                         bale_calendar_name(to), text);
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "%s has no exact number in the array's units and dtype; round it, or save the "
                     "array with finer units or a wider dtype",
                     text);
}

static bale_status recode_times(void *out, const bale_input *in, size_t count,
                                const bale_item_form *form, bale_error *error) {
    const bale_loop_encodings both = bale_encodings_in(in);
    for (size_t i = 0; i < count; i++) {
        bale_exact_time time;
        BALE_TRY(bale_require_time(&time, &both.from,
                                   bale_input_item(in, i, (size_t)form->in[0]->size), error));
        BALE_TRY(recode((uint8_t *)out + i * (size_t)form->out->size, &both, time, error));
    }
    return BALE_OK;
}

bale_array *bale_build_recoded_times(bale_builder *in, const bale_encoded_times *times,
                                     const bale_time_encoding *to, bale_time_identity identity) {
    return bale_build_time_loop(in, recode_times, times, to, identity);
}

static bale_status take_units(bale_time_encoding *encoding, json_object *attributes,
                              const bale_dtype *given, const bale_dtype *dtype, bale_error *error) {
    const char *found = bale_json_text(attributes, "units"), *units = found ? found : "";
    const bale_status status = bale_parse_time_units(encoding, dtype, units,
                                                     bale_json_text(attributes, "calendar"), error);
    if (status != BALE_OK && bale_are_date_units(units))
        return BALE_EXPLAIN(status, error, "cannot convert %s", given->name);
    if (status != BALE_OK || encoding->is_span != (given->kind == 'm') ||
        bale_is_small_float(dtype) || dtype->kind == 'b')
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "cannot convert %s to %s in the units '%.100s'" WAY_OUT, given->name,
                         dtype->name, units);
    if (bale_json_get(attributes, "scale_factor") || bale_json_get(attributes, "add_offset"))
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "the array's scale_factor or add_offset would round the times" WAY_OUT);
    return BALE_OK;
}

bale_array *bale_build_in_units(bale_builder *in, bale_array *array, bale_array *values) {
    static const char *const names[] = {"units", "calendar", "scale_factor", "add_offset", NULL};
    if (!bale_is_time(values->dtype) || !bale_is_real(array->dtype) || !bale_is_variable(array))
        return values;
    const bale_attributes *attributes = bale_variable_pending(array)->attributes;
    if (!bale_attributes_find(attributes, "units"))
        return values;
    if (bale_variable_pending(array)->version->kind->composite || values->kind->composite)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "only dense arrays convert times" WAY_OUT);
    json_object *object = NULL;
    bale_time_encoding to = {.dtype = array->dtype};
    if (BALE_STEP(in, bale_attributes_select(&object, in->context, attributes, names, in->error)))
        bale_build_note(in, take_units(&to, object, values->dtype, array->dtype, in->error));
    json_object_put(object);
    values = bale_build_snapshot(in, values);
    if (!bale_build_ok(in))
        return values;
    /* A span without a unit takes that of what it meets. */
    if (!values->dtype->unit && to.is_span)
        return bale_build_recoded_times(
            in, &(bale_encoded_times){values, {to.step, 0, values->dtype}}, &to, BALE_SAME_INSTANT);
    const bale_encoded_times times = bale_build_native_times(in, values);
    return bale_build_recoded_times(in, &times, &to, BALE_SAME_DATE);
}
