/* Both directions are formulas of lazy nodes, so they fuse with whatever reads or writes them. */
#include "convention/convention.h"

#include <math.h>

static bale_array *constant(bale_builder *in, const bale_dtype *dtype, bale_number value) {
    return bale_build_full(in, dtype, &(bale_extents){0}, value);
}

static bale_array *real(bale_builder *in, double value) {
    return bale_build_number(in, bale_float(value));
}

/* There is at least one mark. */
static bale_array *is_marked(bale_builder *in, const bale_convention *self, bale_array *raw) {
    bale_array *marked = NULL;
    for (int i = 0; i < self->mark_count; i++) {
        bale_array *same = BALE_BINARY(in, equal, raw, constant(in, self->raw, self->marks[i]));
        marked = marked ? BALE_BINARY(in, logical_or, marked, same) : same;
    }
    return marked;
}

/* Whether its values are integers that float64 may have too few digits for. */
static bool has_long_integers(const bale_convention *self) {
    return self->raw->kind != 'f' && self->raw->size == 8 && self->physical == BALE_FLOAT64 &&
           !self->scaled && !self->shifted && !self->format.scale && !self->format.offset;
}

static const bale_refusal too_long = {
    BALE_ERROR_VALUE, "a value is an integer beyond 2**53, and an array with missing values shows "
                      "float64, which would round it; open it with mask_and_scale=False"};

static bale_array *require_exact(bale_builder *in, const bale_convention *self, bale_array *values,
                                 bale_array *raw) {
    const double end = ldexp(1, self->raw->kind == 'i' ? 63 : 64);
    bale_array *within =
        BALE_WHERE(in, BALE_BINARY(in, less, values, real(in, end)), values, real(in, 0));
    bale_array *exact = BALE_BINARY(in, equal, bale_build_cast(in, within, self->raw), raw);
    return bale_build_require(
        in, values, BALE_BINARY(in, logical_or, BALE_UNARY(in, isnan, values), exact), &too_long);
}

bale_array *bale_build_decoded(bale_builder *in, const bale_convention *self, bale_array *stored) {
    const bale_meaning *format = &self->format;
    bale_array *raw = bale_build_cast(in, stored, self->raw);
    bale_array *values = bale_build_cast(in, raw, self->physical);
    if (self->scaled || format->scale)
        values = BALE_BINARY(in, multiply, values,
                             format->scale ? bale_build_snapshot(in, format->scale)
                                           : real(in, self->scale));
    if (self->shifted || format->offset)
        values = BALE_BINARY(in, add, values,
                             format->offset ? bale_build_snapshot(in, format->offset)
                                            : real(in, self->offset));
    if (self->mark_count)
        values = BALE_WHERE(in, is_marked(in, self, raw), real(in, NAN), values);
    if (format->valid)
        values = BALE_WHERE(in, bale_build_snapshot(in, format->valid), values, real(in, NAN));
    return has_long_integers(self) ? require_exact(in, self, values, raw) : values;
}

#define WAY_OUT                                                                                    \
    "; a copy of the physical values takes any: save it with a dtype, or after drop_encoding() "   \
    "in xarray"

static const bale_refusal
    out_of_range = {BALE_ERROR_VALUE, "a value does not fit the stored dtype, under the array's "
                                      "scale_factor and add_offset" WAY_OUT},
    not_whole = {BALE_ERROR_VALUE, "a value has a fraction, and the array stores integers without "
                                   "a scale_factor" WAY_OUT},
    no_mark = {BALE_ERROR_VALUE, "a value is NaN, and the array stores integers without a "
                                 "_FillValue" WAY_OUT},
    on_mark = {BALE_ERROR_VALUE,
               "a value would be stored as the array's _FillValue or "
               "missing_value, and so read as missing; write NaN for that" WAY_OUT};

/* `exact` is what the stored number would be if it had all the digits. */
static bale_array *to_integers(bale_builder *in, const bale_convention *self, bale_array *exact,
                               bale_array *missing) {
    const bool is_signed = self->raw->kind == 'i';
    const double end = ldexp(1, 8 * self->raw->size - is_signed);
    if (!self->mark_count)
        exact = bale_build_require(in, exact, BALE_UNARY(in, logical_not, missing), &no_mark);
    exact = BALE_WHERE(in, missing, real(in, 0), exact);
    bale_array *whole = BALE_UNARY(in, rint, exact);
    if (!self->scaled && !self->shifted)
        whole = bale_build_require(in, whole, BALE_BINARY(in, equal, whole, exact), &not_whole);
    if (has_long_integers(self)) /* it may have been rounded on its way here */
        whole = bale_build_require(
            in, whole, BALE_BINARY(in, less, BALE_UNARY(in, absolute, whole), real(in, 0x1p53)),
            &too_long);
    bale_array *fits = BALE_BINARY(
        in, logical_and, BALE_BINARY(in, greater_equal, whole, real(in, is_signed ? -end : 0)),
        BALE_BINARY(in, less, whole, real(in, end)));
    whole = bale_build_cast(in, BALE_WHERE(in, fits, whole, real(in, 0)), self->raw);
    return bale_build_require(in, whole, fits, &out_of_range);
}

static bale_array *to_raw(bale_builder *in, const bale_convention *self, bale_array *values,
                          bale_array *missing) {
    const bool packed = self->scaled || self->shifted;
    if (!packed && values->dtype == self->raw)
        return values;
    if (!packed && values->dtype->kind != 'f' && self->raw->kind != 'f') {
        bale_array *raw = bale_build_cast(in, values, self->raw);
        return bale_build_require(in, raw, BALE_BINARY(in, equal, raw, values), &out_of_range);
    }
    bale_array *exact = bale_build_cast(in, values, BALE_FLOAT64);
    if (self->shifted)
        exact = BALE_BINARY(in, subtract, exact, real(in, self->offset));
    if (self->scaled)
        exact = BALE_BINARY(in, divide, exact, real(in, self->scale));
    if (self->raw->kind != 'f')
        return to_integers(in, self, exact, missing);
    bale_array *raw = bale_build_cast(in, exact, self->raw);
    return bale_build_require(
        in, raw,
        BALE_BINARY(in, equal, BALE_UNARY(in, isfinite, raw), BALE_UNARY(in, isfinite, values)),
        &out_of_range);
}

bale_array *bale_build_encoded(bale_builder *in, const bale_convention *self, bale_array *values) {
    bale_array *missing = BALE_UNARY(in, isnan, values), *raw = to_raw(in, self, values, missing);
    if (self->mark_count) {
        bale_array *unmarked = BALE_UNARY(in, logical_not, is_marked(in, self, raw));
        raw = bale_build_require(in, raw, BALE_BINARY(in, logical_or, missing, unmarked), &on_mark);
        raw = BALE_WHERE(in, missing, constant(in, self->raw, self->marks[0]), raw);
    }
    return bale_build_cast(in, raw, self->stored);
}
