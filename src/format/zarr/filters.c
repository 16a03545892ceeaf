/* The filters of numcodecs, with the arithmetic that NumPy does for them. */
#include "format/zarr/codec.h"

#include "base/number.h"

#include <math.h>

#define WORK(name)                                                                                 \
    static bale_status name(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,   \
                            __attribute__((unused)) bale_zarr_tools *tools,                        \
                            __attribute__((unused)) bale_error *error)

BALE_INLINE uint64_t load_bits(bale_zarr_type type, const uint8_t *data, int64_t index) {
    const size_t size = (size_t)type.dtype->size;
    const uint64_t bits = bale_load_le(data + (size_t)index * size, 8) << (64 - 8 * size);
    return type.swapped ? __builtin_bswap64(bits) : bits >> (64 - 8 * size);
}

BALE_INLINE void store_bits(bale_zarr_type type, uint8_t *data, int64_t index, uint64_t bits) {
    const int size = type.dtype->size;
    bits = type.swapped ? __builtin_bswap64(bits << (64 - 8 * size)) : bits;
    if (size == 8)
        bale_store_le(data + index * 8, 8, bits);
    else if (size == 4)
        bale_store_le(data + index * 4, 4, bits);
    else if (size == 2)
        bale_store_le(data + index * 2, 2, bits);
    else
        data[index] = (uint8_t)bits;
}

static bale_number load(bale_zarr_type type, const uint8_t *data, int64_t index) {
    return bale_number_load(type.dtype, &(uint64_t){load_bits(type, data, index)});
}

/* As astype converts: integers wrap around. */
static uint64_t bits_of(const bale_dtype *dtype, bale_number number) {
    const bool real = number.type == BALE_NUMBER_FLOAT;
    if (dtype->kind == 'b')
        return bale_number_value(number) != 0;
    if (dtype->kind != 'f' && real)
        return number.f >= 0x1p63 && number.f < 0x1p64 ? (uint64_t)number.f
               : fabs(number.f) < 0x1p63               ? (uint64_t)(int64_t)number.f
                                                       : UINT64_C(1) << 63;
    if (dtype->kind != 'f')
        return number.u;
    uint64_t bits = 0;
    bale_store_real(&bits, dtype, bale_number_value(number));
    return bits;
}

static void store(bale_zarr_type type, uint8_t *data, int64_t index, bale_number number) {
    store_bits(type, data, index, bits_of(type.dtype, number));
}

/* Rounds to the precision that NumPy computes an array of this type in. */
static double in(const bale_dtype *dtype, double value) {
    return dtype->kind == 'f' ? bale_round_as(dtype, value) : value;
}

static int64_t count_of(const bale_zarr_step *step) {
    return step->plain.size / step->plain.type.dtype->size;
}

static bool fits(const bale_dtype *dtype, bale_number number) {
    const double value = bale_number_value(number);
    if (dtype->kind == 'f')
        return !isfinite(value) || isfinite(bale_round_as(dtype, value));
    return bale_number_store(&(bale_value){0}, number, dtype, NULL) == BALE_OK;
}

/* Stores what an element is encoded as. The fill value need not fit, since it also pads chunks. */
static bale_status store_encoded(uint8_t *target, const bale_zarr_step *step, const uint8_t *plain,
                                 int64_t index, bale_number encoded, bale_error *error) {
    const bale_zarr_type type = step->plain.type;
    if (!fits(step->encoded.type.dtype, encoded) &&
        load_bits(type, plain, index) != bale_load_le(step->fill, (size_t)type.dtype->size))
        return BALE_FAIL(error, BALE_ERROR_OVERFLOW,
                         "%.17g does not fit the %s in which the filter '%s' stores it",
                         bale_number_value(load(type, plain, index)),
                         step->encoded.type.dtype->name, step->codec->name);
    store(step->encoded.type, target, index, encoded);
    return BALE_OK;
}

static bale_status done(bale_zarr_bytes *bytes, const uint8_t *target, const bale_zarr_form *form) {
    *bytes = (bale_zarr_bytes){target, form->size};
    return BALE_OK;
}

/* Version 3 leaves the order of bytes to a later codec. */
static bale_status take_type(bale_zarr_type *type, json_object *settings, const char *name,
                             const bale_zarr_reading *reading, bale_error *error) {
    const char *text = bale_json_text(settings, name);
    if (text)
        BALE_TRY(bale_dtype_decode(&type->dtype, &type->swapped, text, error));
    if (bale_is_time(type->dtype))
        type->dtype = BALE_INT64;
    if (!bale_is_real(type->dtype))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "bale lacks it for %.100s",
                         type->dtype->name);
    type->swapped &= reading->format == 2;
    return BALE_OK;
}

static bale_status configure_types(bale_zarr_step *step, json_object *settings,
                                   const bale_zarr_reading *reading, bale_error *error) {
    const bool cast = strcmp(step->codec->name, "astype") == 0;
    bale_zarr_type plain = step->plain.type;
    BALE_TRY(take_type(&plain, settings, cast ? "decode_dtype" : "dtype", reading, error));
    bale_zarr_type encoded = plain;
    BALE_TRY(take_type(&encoded, settings, cast ? "encode_dtype" : "astype", reading, error));
    if (step->plain.size % plain.dtype->size)
        return bale_zarr_bad_setting("dtype", error);
    step->fill = reading->fill;
    step->plain.type = plain;
    step->encoded.type = encoded;
    step->encoded.size = count_of(step) * encoded.dtype->size;
    return BALE_OK;
}

WORK(decode_cast) {
    for (int64_t i = 0, count = count_of(step); i < count; i++)
        store(step->plain.type, target, i, load(step->encoded.type, bytes->data, i));
    return done(bytes, target, &step->plain);
}

WORK(encode_cast) {
    for (int64_t i = 0, count = count_of(step); i < count; i++)
        BALE_TRY(store_encoded(target, step, bytes->data, i, load(step->plain.type, bytes->data, i),
                               error));
    return done(bytes, target, &step->encoded);
}

WORK(decode_delta) {
    const bale_zarr_type type = step->plain.type;
    const bool real = type.dtype->kind == 'f';
    bale_number sum = real ? bale_float(-0.0) : bale_uint(0);
    for (int64_t i = 0, count = count_of(step); i < count; i++) {
        const bale_number change = load(step->encoded.type, bytes->data, i);
        if (real)
            sum.f = in(type.dtype, sum.f + in(type.dtype, bale_number_value(change)));
        else
            sum.u += bits_of(type.dtype, change);
        store(type, target, i, sum);
    }
    return done(bytes, target, &step->plain);
}

WORK(encode_delta) {
    const bale_dtype *dtype = step->plain.type.dtype;
    bale_number former = bale_uint(0);
    for (int64_t i = 0, count = count_of(step); i < count; i++) {
        const bale_number value = load(step->plain.type, bytes->data, i);
        const uint64_t change = dtype->kind == 'f' ? bits_of(dtype, bale_float(value.f - former.f))
                                                   : value.u - former.u;
        store(step->encoded.type, target, i, bale_number_load(dtype, &change));
        former = value;
    }
    return done(bytes, target, &step->encoded);
}

/* Differences of floats, or in a narrower type, do not add up to what was written. */
static bale_status configure_delta(bale_zarr_step *step, json_object *settings,
                                   const bale_zarr_reading *reading, bale_error *error) {
    BALE_TRY(configure_types(step, settings, reading, error));
    const bale_dtype *plain = step->plain.type.dtype, *encoded = step->encoded.type.dtype;
    step->read_only =
        !bale_is_integer(plain) || !bale_is_integer(encoded) || encoded->size < plain->size;
    return BALE_OK;
}

static bale_status configure_scale(bale_zarr_step *step, json_object *settings,
                                   const bale_zarr_reading *reading, bale_error *error) {
    step->scale = json_object_get_double(bale_json_get(settings, "scale"));
    step->offset = json_object_get_double(bale_json_get(settings, "offset"));
    return step->scale != 0 ? configure_types(step, settings, reading, error)
                            : bale_zarr_bad_setting("scale", error);
}

WORK(decode_scale) {
    const bale_dtype *dtype = step->encoded.type.dtype;
    for (int64_t i = 0, count = count_of(step); i < count; i++) {
        const double value = bale_number_value(load(step->encoded.type, bytes->data, i));
        store(step->plain.type, target, i,
              bale_float(
                  in(dtype, in(dtype, value / in(dtype, step->scale)) + in(dtype, step->offset))));
    }
    return done(bytes, target, &step->plain);
}

WORK(encode_scale) {
    const bale_dtype *dtype = step->plain.type.dtype;
    for (int64_t i = 0, count = count_of(step); i < count; i++) {
        const double value = bale_number_value(load(step->plain.type, bytes->data, i));
        const double scaled =
            in(dtype, in(dtype, value - in(dtype, step->offset)) * in(dtype, step->scale));
        BALE_TRY(store_encoded(target, step, bytes->data, i, bale_float(nearbyint(scaled)), error));
    }
    return done(bytes, target, &step->encoded);
}

/* The scale is the first power of two that tells so many decimals apart. */
static bale_status configure_quantize(bale_zarr_step *step, json_object *settings,
                                      const bale_zarr_reading *reading, bale_error *error) {
    step->scale = exp2(ceil(log2(pow(10, bale_zarr_setting(settings, "digits", 0, -30, 30)))));
    return configure_types(step, settings, reading, error);
}

WORK(encode_quantize) {
    for (int64_t i = 0, count = count_of(step); i < count; i++) {
        const double value = bale_number_value(load(step->plain.type, bytes->data, i));
        BALE_TRY(store_encoded(target, step, bytes->data, i,
                               bale_float(nearbyint(value * step->scale) / step->scale), error));
    }
    return done(bytes, target, &step->encoded);
}

static bale_status configure_bitround(bale_zarr_step *step, json_object *settings,
                                      const bale_zarr_reading *reading, bale_error *error) {
    (void)reading, (void)error;
    const int mantissa = bale_mantissa_bits(step->plain.type.dtype);
    step->level = mantissa - bale_zarr_setting(settings, "keepbits", mantissa, 0, mantissa);
    step->read_only = step->plain.type.dtype->kind != 'f';
    if (!step->level)
        step->codec = NULL;
    return BALE_OK;
}

WORK(decode_nothing) {
    (void)bytes, (void)target, (void)step;
    return BALE_OK;
}

/* To the nearest, and a tie to the even one. A NaN stays as it is. */
WORK(encode_bitround) {
    const uint64_t unit = UINT64_C(1) << step->level;
    for (int64_t i = 0, count = count_of(step); i < count; i++) {
        const uint64_t bits = load_bits(step->plain.type, bytes->data, i);
        const bool is_nan = isnan(load(step->plain.type, bytes->data, i).f);
        store_bits(step->plain.type, target, i,
                   is_nan ? bits : (bits + unit / 2 - !(bits & unit)) & -unit);
    }
    return done(bytes, target, &step->encoded);
}

/* A byte that counts the unused bits, and then the bits, the highest first. */
static bale_status configure_packbits(bale_zarr_step *step, json_object *settings,
                                      const bale_zarr_reading *reading, bale_error *error) {
    (void)settings, (void)reading, (void)error;
    const int64_t size = 1 + bale_ceil_div(step->plain.size, 8);
    step->encoded = (bale_zarr_form){{BALE_UINT8}, {1, {size}}, size, true};
    return BALE_OK;
}

WORK(decode_packbits) {
    for (int64_t i = 0; i < step->plain.size; i++)
        target[i] = bytes->data[1 + i / 8] >> (7 - i % 8) & 1;
    return done(bytes, target, &step->plain);
}

WORK(encode_packbits) {
    memset(target, 0, (size_t)step->encoded.size);
    target[0] = (uint8_t)(-step->plain.size & 7);
    for (int64_t i = 0; i < step->plain.size; i++)
        target[1 + i / 8] |= (uint8_t)((bytes->data[i] != 0) << (7 - i % 8));
    return done(bytes, target, &step->encoded);
}

#define FILTER BALE_ZARR_NUMCODECS, BALE_ZARR_ON_ARRAYS

const bale_zarr_codec bale_zarr_filters[] = {
    {"astype", FILTER, configure_types, decode_cast, encode_cast},
    {"delta", FILTER, configure_delta, decode_delta, encode_delta},
    {"fixedscaleoffset", FILTER, configure_scale, decode_scale, encode_scale},
    {"quantize", FILTER, configure_quantize, decode_cast, encode_quantize},
    {"bitround", BALE_ZARR_CORE | FILTER, configure_bitround, decode_nothing, encode_bitround},
    {"packbits", FILTER, configure_packbits, decode_packbits, encode_packbits},
    {NULL}};
