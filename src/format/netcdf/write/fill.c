/* The fill value is what a dataset has where nothing was written, as when another program extends
 * it. In NetCDF it also marks missing values, and its attribute must have the variable's type.
 *
 * Without that attribute, NetCDF's readers take a default fill value for missing, and CDO takes NaN
 * for a number. So floats that have no mark get NaN as theirs. values.c takes that back if they
 * turn out to have the default, which would then no longer be missing. */
#include "format/netcdf/write/writer.h"

#include "base/number.h"
#include "base/unicode.h"
#include "format/netcdf/variable.h"

#include <math.h>

#define FILL "_FillValue"

static json_object *only_value(json_object *value) {
    return json_object_is_type(value, json_type_array) && json_object_array_length(value) == 1
               ? json_object_array_get_idx(value, 0)
               : value;
}

/* False if no element equals it. The mark of `_Unsigned` data may have either sign. */
static bool to_element(bale_value *element, const bale_hdf5_member *self, bale_number number) {
    const bale_dtype *dtype = self->values->dtype;
    const double real = bale_number_value(number);
    if (dtype->kind == 'f')
        return bale_number_store(element, number, dtype, NULL) == BALE_OK &&
               (!isfinite(real) || isfinite(bale_round_as(dtype, real)));
    const bale_dtype *other = bale_dtype_find(dtype->kind == 'i' ? 'u' : 'i', (size_t)dtype->size);
    return real == trunc(real) && (bale_number_store(element, number, dtype, NULL) == BALE_OK ||
                                   (bale_json_get(self->attributes, "_Unsigned") &&
                                    bale_number_store(element, number, other, NULL) == BALE_OK));
}

static void put_element(bale_builder *in, bale_hdf5_member *self, const char *name,
                        const bale_value *element) {
    if (bale_build_ok(in))
        bale_build_note(in, bale_attribute_put(self->attributes, name, self->values->dtype,
                                               &(bale_extents){0}, element, in->error));
}

/* CF wants this in the variable's type too, and netCDF4 ignores it otherwise. */
static void retype_missing_value(bale_builder *in, bale_hdf5_member *self) {
    bale_number number;
    bale_value element;
    if (bale_json_to_number(&number, bale_json_get(self->attributes, "missing_value")) &&
        to_element(&element, self, number) &&
        bale_number_value(bale_number_load(self->values->dtype, &element)) ==
            bale_number_value(number))
        put_element(in, self, "missing_value", &element);
}

/* Bytes have none, so that none of their values is taken for missing. */
static void take_default(bale_hdf5_member *self) {
    bale_variable_facts facts = {self->values->dtype};
    bale_netcdf_note_unwritten(&facts);
    self->has_fill = facts.has_unwritten;
    self->fill = facts.unwritten;
}

/* CF allows a dimension's coordinate no mark. So what is missing there stays as if never written,
 * which is also how it came to be missing. */
static void leave_unwritten(bale_builder *in, bale_hdf5_member *self) {
    const bale_dtype *dtype = self->values->dtype;
    bale_array *fill =
        bale_build_full(in, dtype, &(bale_extents){0}, bale_number_load(dtype, &self->fill));
    self->values = BALE_WHERE(in, BALE_UNARY(in, isnan, self->values), fill, self->values);
}

/* An attribute that is null asks for none. One that no element equals marks nothing, and is left
 * out. */
static void plan_number(bale_builder *in, bale_hdf5_member *self, bool is_coordinate) {
    json_object *given = NULL;
    const bool is_given = json_object_object_get_ex(self->attributes, FILL, &given);
    bale_number number = bale_float(NAN);
    if (given && !bale_attribute_number(&number, only_value(given)))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "its " FILL " is not one number; change or remove that");
    const bool unmarked = !is_given && self->values->dtype->kind == 'f' &&
                          !bale_json_get(self->attributes, "missing_value");
    self->marks_nan = unmarked && !is_coordinate;
    self->has_fill = (given || self->marks_nan) && to_element(&self->fill, self, number);
    if (self->has_fill) {
        put_element(in, self, FILL, &self->fill);
    } else {
        json_object_object_del(self->attributes, FILL);
        take_default(self);
        if (unmarked && bale_hdf5_is_coordinate(self))
            leave_unwritten(in, self);
    }
    retype_missing_value(in, self);
}

/* A character beyond ASCII stands for its byte in Latin-1. */
static void plan_character(bale_builder *in, bale_hdf5_member *self, json_object *given) {
    const bale_string text = {(const uint8_t *)json_object_get_string(given),
                              (size_t)json_object_get_string_len(given)};
    size_t size;
    if (!json_object_is_type(given, json_type_string) ||
        bale_recode(&size, self->fill.bytes, 1, BALE_LATIN1, text, BALE_UTF8, 0, NULL) != BALE_OK)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "its " FILL " is not one character; change or remove that");
    self->has_fill = true;
}

void bale_hdf5_plan_fill(bale_hdf5_writer *writer, bale_hdf5_member *self, bool is_coordinate) {
    bale_builder *in = &writer->saving->in;
    const bale_dtype *dtype = self->values->dtype;
    const bool is_dense = self->form <= BALE_MEMBER_CHARACTERS,
               is_number = is_dense && (bale_is_integer(dtype) || dtype->kind == 'f');
    json_object *given = only_value(bale_json_get(self->attributes, FILL));
    bale_number number;
    if (writer->is_netcdf && is_number)
        plan_number(in, self, is_coordinate);
    else if (!given)
        json_object_object_del(self->attributes, FILL);
    else if (!writer->is_netcdf)
        self->has_fill = is_number && bale_attribute_number(&number, given) &&
                         to_element(&self->fill, self, number);
    else if (is_dense && dtype->kind == 'S')
        plan_character(in, self, given);
    else if (self->form != BALE_MEMBER_TEXT || !json_object_is_type(given, json_type_string))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "bale writes a " FILL " only for real numbers and text; remove that");
}
