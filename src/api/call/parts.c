/* The functions of complex numbers, records and times. */
#include "api/call/call.h"
#include "base/calendar.h"
#include "graph/convert.h"
#include "ops/reshape/shapes.h"

#include <math.h>
#include <stdio.h>

enum { REAL, IMAGINARY };

static bale_array *part(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const int which = call->entry->variant;
    if (array->dtype->kind == 'c')
        return bale_view_part(in, array, which * array->dtype->word, bale_part_dtype(array->dtype));
    return which == REAL ? array : bale_build_full(in, array->dtype, &array->shape, bale_int(0));
}

static bale_array *imaginary_part(bale_builder *in, bale_array *array) {
    return array->dtype->kind == 'c' ? bale_build_component(in, array, IMAGINARY)
                                     : bale_build_number(in, bale_int(0));
}

static bale_array *angle(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    bale_array *radians =
        BALE_BINARY(in, arctan2, imaginary_part(in, array), bale_build_component(in, array, REAL));
    return bale_get_flag(call, "deg")
               ? BALE_BINARY(in, multiply, radians, bale_build_number(in, bale_float(180 / M_PI)))
               : radians;
}

/* The variant is how the imaginary part compares with 0. */
static bale_array *test_imaginary(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    return bale_build_broadcast(in,
                                bale_build(in, (bale_op)call->entry->variant,
                                           imaginary_part(in, array),
                                           bale_build_number(in, bale_int(0)), NULL),
                                &array->shape);
}

static bale_array *field(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const char *name = bale_get_text(call, "name");
    const bale_field *found = bale_find_field(array->dtype, name);
    if (!found)
        return BALE_REFUSE(in, array->dtype->fields ? BALE_ERROR_VALUE : BALE_ERROR_INDEX,
                           "%.400s has no field '%.100s'", array->dtype->name, name);
    if (!found->ndim)
        return bale_view_part(in, array, (int)found->offset, found->dtype);
    /* A small array is cut out as raw bytes, which then become further axes. */
    bale_extents shape = array->shape;
    const bale_dtype *raw;
    if (!bale_build_allows(in, shape.ndim + found->ndim) ||
        !BALE_STEP(in, bale_string_dtype(&raw, 'V', bale_field_items(found) * found->dtype->size,
                                         in->error)))
        return array;
    array = bale_build_expand(in, bale_view_part(in, array, (int)found->offset, raw),
                              bale_axis_set(shape.ndim));
    array = bale_view_retyped(in, array, found->dtype, BALE_LENS_REINTERPRET);
    memcpy(shape.length + shape.ndim, found->shape, (size_t)found->ndim * sizeof *found->shape);
    shape.ndim += found->ndim;
    return bale_build_ok(in) ? bale_view_reshaped(in, array, &shape) : array;
}

static bale_array *time_of_text(bale_builder *in, const char *text, char kind) {
    int64_t count;
    const bale_dtype *dtype;
    if (!BALE_STEP(in, bale_parse_date(&count, &dtype, text, in->error)))
        return bale_build_nothing(in);
    if (kind == 'm' && count != BALE_NAT)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a span of time is a number and a unit, as in (3, 'D')");
    return BALE_STEP(in, bale_time_dtype(&dtype, kind, dtype->unit, 1, in->error))
               ? bale_build_full(in, dtype, &(bale_extents){0}, bale_int(count))
               : bale_build_nothing(in);
}

/* The variant is the kind. */
static bale_array *make_time(bale_invocation *call) {
    bale_builder *in = call->in;
    const char kind = (char)call->entry->variant;
    bale_array *value = bale_parameter(call, NULL)->type == BALE_ARGUMENT_TEXT
                            ? time_of_text(in, bale_get_text(call, NULL), kind)
                            : bale_get_array(call, NULL);
    if (!bale_is_given(call, "unit") && value->dtype->kind == kind)
        return value;
    if (!bale_is_given(call, "unit") && kind == 'M')
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "a number needs a unit to be a date");
    char name[128];
    const bale_dtype *dtype;
    snprintf(name, sizeof name, "%c8[%.100s]", kind,
             bale_is_given(call, "unit") ? bale_get_text(call, "unit") : "generic");
    return BALE_STEP(in, bale_parse_dtype(&dtype, name, in->error))
               ? bale_build_cast(in, value, dtype)
               : value;
}

const bale_entry bale_part_entries[] = {
    {{"real", "val, /", "A view of the real parts."},
     BALE_ALL_KINDS(MAP),
     part,
     REAL,
     BALE_GIVES_VIEWS},
    {{"imag", "val, /", "A view of the imaginary parts; zeros for a real array."},
     BALE_ALL_KINDS(MAP),
     part,
     IMAGINARY,
     BALE_GIVES_VIEWS},
    {{"angle", "z, deg=False", "The angle of each complex number."}, BALE_ALL_KINDS(MAP), angle},
    {{"isreal", "x", "Whether each imaginary part is zero."},
     BALE_ALL_KINDS(MAP),
     test_imaginary,
     BALE_OP_equal},
    {{"iscomplex", "x", "Whether each imaginary part is not zero."},
     BALE_ALL_KINDS(MAP),
     test_imaginary,
     BALE_OP_not_equal},
    {{"field", "a, name", "A view of one field of records; the same as `a[name]`."},
     BALE_ALL_KINDS(DENSIFY),
     field,
     0,
     BALE_GIVES_VIEWS},
    {{"datetime64", "value, unit=None", "A date from ISO 8601 text, or from counts of a unit."},
     BALE_ALL_KINDS(DENSIFY),
     make_time,
     'M'},
    {{"timedelta64", "value, unit=None", "A span of time from counts of a unit."},
     BALE_ALL_KINDS(DENSIFY),
     make_time,
     'm'},
    {{NULL}}};
