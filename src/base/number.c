#include "base/number.h"

#include "base/error.h"
#include "base/float8.h"

#include <math.h>

bale_number bale_int(int64_t value) { return (bale_number){BALE_NUMBER_INT, .i = value}; }
bale_number bale_uint(uint64_t value) { return (bale_number){BALE_NUMBER_UINT, .u = value}; }
bale_number bale_float(double value) { return (bale_number){BALE_NUMBER_FLOAT, .f = value}; }
bale_number bale_bool(bool value) { return (bale_number){BALE_NUMBER_BOOL, .i = value}; }

bale_number bale_complex(double real, double imaginary) {
    return (bale_number){BALE_NUMBER_COMPLEX, .f = real, .imaginary = imaginary};
}

static double load_real(const bale_dtype *dtype, const void *item) {
    const uint64_t bits = bale_load_le(item, (size_t)dtype->size);
    if (bale_is_float8(dtype))
        return bale_from_float8((uint8_t)bits, dtype->type);
    switch (dtype->type) {
    case BALE_TYPE_float16:
        return bale_from_float16((uint16_t)bits);
    case BALE_TYPE_bfloat16:
        return bale_from_bfloat16((uint16_t)bits);
    case BALE_TYPE_float32:
        return bale_float_of_bits((uint32_t)bits);
    default:
        return (bale_number){.u = bits}.f;
    }
}

void bale_store_real(void *item, const bale_dtype *dtype, double value) {
    uint64_t bits = bale_float(value).u;
    if (dtype->type == BALE_TYPE_float16)
        bits = bale_to_float16(bale_round_to_odd(value));
    else if (dtype->type == BALE_TYPE_bfloat16)
        bits = bale_to_bfloat16(bale_round_to_odd(value));
    else if (bale_is_float8(dtype))
        bits = bale_to_float8(bale_round_to_odd(value), dtype->type);
    else if (dtype->type == BALE_TYPE_float32)
        bits = bale_bits_of_float((float)value);
    bale_store_le(item, (size_t)dtype->size, bits);
}

double bale_round_as(const bale_dtype *dtype, double value) {
    bale_value item;
    bale_store_real(&item, dtype, value);
    return load_real(dtype, &item);
}

double bale_largest_real(const bale_dtype *dtype) {
    if (bale_is_float8(dtype))
        return load_real(dtype, &(uint64_t){bale_float8_of(dtype->type).largest});
    bale_value item = {{0}};
    bale_store_real(&item, dtype, INFINITY);
    return load_real(dtype, &(uint64_t){bale_load_le(&item, 8) - 1});
}

bale_number bale_number_load(const bale_dtype *dtype, const void *item) {
    if (dtype->kind == 'c')
        return bale_complex(load_real(bale_part_dtype(dtype), item),
                            load_real(bale_part_dtype(dtype), (const char *)item + dtype->word));
    if (dtype->kind == 'f' || bale_is_opaque(dtype))
        return bale_float(dtype->kind == 'f' ? load_real(dtype, item) : NAN);
    const uint64_t bits = bale_load_le(item, (size_t)dtype->size);
    const int spare = 64 - 8 * dtype->size;
    if (dtype->kind == 'b')
        return bale_bool(bits != 0);
    return dtype->kind == 'u' ? bale_uint(bits) : bale_int((int64_t)(bits << spare) >> spare);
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
    if (number.type == BALE_NUMBER_FLOAT || number.type == BALE_NUMBER_COMPLEX)
        return number.type == BALE_NUMBER_FLOAT ? BALE_FLOAT64 : BALE_COMPLEX128;
    return number.type == BALE_NUMBER_UINT && number.u > INT64_MAX ? BALE_UINT64 : BALE_INT64;
}

int bale_number_outside(bale_number number, const bale_dtype *dtype) {
    if (number.type == BALE_NUMBER_HUGE)
        return number.f < 0 ? -1 : 1;
    bale_int128 value = bale_number_integer(number);
    bale_int128 end = (bale_int128)1 << (8 * dtype->size - (dtype->kind != 'u'));
    return (value >= end) - (value < (dtype->kind != 'u' ? -end : 0));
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
    const double real = bale_number_value(number);
    const bool is_complex = number.type == BALE_NUMBER_COMPLEX;
    if (dtype->kind == 'b') {
        value->bytes[0] = real != 0 || (is_complex && number.imaginary != 0);
    } else if (dtype->kind == 'c') {
        bale_store_real(value->bytes, bale_part_dtype(dtype), real);
        bale_store_real(value->bytes + dtype->word, bale_part_dtype(dtype),
                        is_complex ? number.imaginary : 0);
    } else if (is_complex || bale_is_opaque(dtype)) {
        return BALE_FAIL(error, BALE_ERROR_TYPE, "cannot convert a %snumber to %s",
                         is_complex ? "complex " : "", dtype->name);
    } else if (dtype->kind == 'f') {
        bale_store_real(value, dtype, real);
    } else if (isnan(real) && bale_is_time(dtype)) {
        bale_store_le(value, 8, (uint64_t)BALE_NAT);
    } else if (isnan(real)) {
        return BALE_FAIL(error, BALE_ERROR_VALUE, "cannot convert NaN to %s", dtype->name);
    } else if (bale_number_outside(number, dtype)) {
        return out_of_bounds(number, dtype, error);
    } else {
        bale_store_le(value->bytes, (size_t)dtype->size, (uint64_t)bale_number_integer(number));
    }
    return BALE_OK;
}
