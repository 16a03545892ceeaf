#include "base/number.h"

#include "base/error.h"

#include <math.h>

bale_number bale_int(int64_t value) { return (bale_number){BALE_NUMBER_INT, .i = value}; }
bale_number bale_uint(uint64_t value) { return (bale_number){BALE_NUMBER_UINT, .u = value}; }
bale_number bale_float(double value) { return (bale_number){BALE_NUMBER_FLOAT, .f = value}; }
bale_number bale_bool(bool value) { return (bale_number){BALE_NUMBER_BOOL, .i = value}; }

bale_number bale_number_load(const bale_dtype *dtype, const void *item) {
    uint64_t bits = bale_load_le(item, (size_t)dtype->size);
    int spare = 64 - 8 * dtype->size;
    if (dtype->kind == 'b')
        return bale_bool(bits != 0);
    if (dtype->kind == 'u')
        return bale_uint(bits);
    if (dtype->kind == 'i')
        return bale_int((int64_t)(bits << spare) >> spare);
    if (dtype->size == 8)
        return (bale_number){BALE_NUMBER_FLOAT, .u = bits};
    float single;
    memcpy(&single, item, sizeof single);
    return bale_float(single);
}

double bale_number_value(bale_number number) {
    return bale_number_is_exact(number) ? (double)bale_number_integer(number) : number.f;
}

bale_int128 bale_number_integer(bale_number number) {
    if (!bale_number_is_exact(number))
        return (bale_int128)fmax(-0x1p100, fmin(number.f, 0x1p100));
    return number.type == BALE_NUMBER_UINT ? (bale_int128)number.u : (bale_int128)number.i;
}

bale_number bale_number_from_integer(bale_int128 value) {
    if (value < INT64_MIN || value > UINT64_MAX)
        return (bale_number){BALE_NUMBER_HUGE, .f = (double)value};
    return value > INT64_MAX ? bale_uint((uint64_t)value) : bale_int((int64_t)value);
}

const bale_dtype *bale_number_dtype(bale_number number) {
    if (number.type == BALE_NUMBER_BOOL)
        return BALE_BOOL;
    if (number.type == BALE_NUMBER_FLOAT)
        return BALE_FLOAT64;
    return number.type == BALE_NUMBER_UINT && number.u > INT64_MAX ? BALE_UINT64 : BALE_INT64;
}

int bale_number_outside(bale_number number, const bale_dtype *dtype) {
    if (number.type == BALE_NUMBER_HUGE)
        return number.f < 0 ? -1 : 1;
    bale_int128 value = bale_number_integer(number);
    bale_int128 end = (bale_int128)1 << (8 * dtype->size - (dtype->kind == 'i'));
    return (value >= end) - (value < (dtype->kind == 'i' ? -end : 0));
}

static bale_status out_of_bounds(bale_number number, const bale_dtype *dtype, bale_error *error) {
    char text[40] = "";
    if (!bale_number_is_exact(number))
        bale_text_append(text, sizeof text, "%g", number.f);
    else if (number.type == BALE_NUMBER_UINT)
        bale_text_append(text, sizeof text, "%llu", (unsigned long long)number.u);
    else
        bale_text_append(text, sizeof text, "%lld", (long long)number.i);
    return BALE_FAIL(error, BALE_ERROR_OVERFLOW, "the number %s is out of bounds for %s", text,
                     dtype->name);
}

bale_status bale_number_store(bale_value *value, bale_number number, const bale_dtype *dtype,
                              bale_error *error) {
    *value = (bale_value){{0}};
    double real = bale_number_value(number);
    float single = (float)real;
    if (dtype->kind == 'b') {
        value->bytes[0] = real != 0;
    } else if (dtype->kind == 'f') {
        memcpy(value->bytes, dtype->size == 4 ? (void *)&single : &real, (size_t)dtype->size);
    } else if (isnan(real)) {
        return BALE_FAIL(error, BALE_ERROR_VALUE, "cannot convert NaN to %s", dtype->name);
    } else if (bale_number_outside(number, dtype)) {
        return out_of_bounds(number, dtype, error);
    } else {
        bale_store_le(value->bytes, (size_t)dtype->size, (uint64_t)bale_number_integer(number));
    }
    return BALE_OK;
}
