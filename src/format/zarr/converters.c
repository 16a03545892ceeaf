/* The codecs "scale_offset" and "cast_value". Unlike numcodecs' filters, they fail on a value that
 * their result cannot hold, unless their settings say what becomes of it. */
#include "format/zarr/types.h"

#include "base/number.h"

#include <math.h>

typedef enum rounding { NEAREST_EVEN, NEAREST_AWAY, TO_ZERO, UP, DOWN } rounding;
typedef enum overflow { FAIL, CLAMP, WRAP } overflow;

typedef struct mapping {
    long double from;
    bale_value to;
} mapping;

typedef struct bale_zarr_conversion {
    bale_number scale, offset;
    rounding rounding;
    overflow overflow;
    int64_t counts[2]; /* of the mappings for decoding, and then of those for encoding */
    mapping mappings[];
} conversion;

/* A long double holds every value of every real dtype. */
static long double value_at(const bale_dtype *dtype, const void *item) {
    const bale_number number = bale_number_load(dtype, item);
    return dtype->kind == 'f' ? (long double)number.f : (long double)bale_number_integer(number);
}

static bale_status start(bale_zarr_step *step, int64_t mappings, const bale_zarr_reading *reading,
                         bale_error *error) {
    const bale_dtype *dtype = step->plain.type.dtype;
    if (!bale_is_real(dtype) || dtype->kind == 'b')
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it does not take %.100s", dtype->name);
    step->conversion = bale_allocate_zeroed(
        reading->context, (int64_t)sizeof(conversion) + mappings * (int64_t)sizeof(mapping), error);
    return step->conversion ? BALE_OK : BALE_ERROR_MEMORY;
}

static bale_status unfit(const bale_zarr_step *step, const bale_dtype *dtype, long double value,
                         bool encoding, bale_error *error) {
    return BALE_FAIL(error, encoding ? BALE_ERROR_OVERFLOW : BALE_ERROR_CORRUPT,
                     "the codec '%s' cannot make %s of %.17g", step->codec->name, dtype->name,
                     (double)value);
}

static bale_status take_number(bale_number *number, json_object *settings, const char *name,
                               const bale_dtype *dtype, int usual, bale_error *error) {
    json_object *given = bale_json_get(settings, name);
    bale_value item = {{0}};
    if (given ? bale_zarr_parse_item(&item, dtype, given, NULL)
              : bale_number_store(&item, bale_int(usual), dtype, NULL))
        return bale_zarr_bad_setting(name, error);
    *number = bale_number_load(dtype, &item);
    return BALE_OK;
}

static bale_status configure_scale(bale_zarr_step *step, json_object *settings,
                                   const bale_zarr_reading *reading, bale_error *error) {
    const bale_dtype *dtype = step->plain.type.dtype;
    BALE_TRY(start(step, 0, reading, error));
    BALE_TRY(take_number(&step->conversion->offset, settings, "offset", dtype, 0, error));
    BALE_TRY(take_number(&step->conversion->scale, settings, "scale", dtype, 1, error));
    return bale_number_value(step->conversion->scale) != 0 ? BALE_OK
                                                           : bale_zarr_bad_setting("scale", error);
}

/* In the arithmetic of the dtype. False if an integer's result is not one of it. */
static bool scale_one(bale_value *result, const conversion *self, const bale_dtype *dtype,
                      bale_number x, bool encoding) {
    if (dtype->kind == 'f') {
        const double scale = self->scale.f, offset = self->offset.f;
        bale_store_real(result, dtype,
                        encoding ? bale_round_as(dtype, x.f - offset) * scale
                                 : bale_round_as(dtype, x.f / scale) + offset);
        return true;
    }
    const bale_int128 scale = bale_number_integer(self->scale),
                      offset = bale_number_integer(self->offset), value = bale_number_integer(x);
    if (encoding ? fabs((double)(value - offset) * (double)scale) > 0x1p65 : value % scale != 0)
        return false;
    const bale_int128 whole = encoding ? (value - offset) * scale : value / scale + offset;
    return bale_number_store(result, bale_number_from_integer(whole), dtype, NULL) == BALE_OK;
}

static bale_status scale(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                         bool encoding, bale_error *error) {
    const bale_dtype *dtype = step->plain.type.dtype;
    for (int64_t at = 0; at < bytes->size; at += dtype->size) {
        bale_value result;
        if (!scale_one(&result, step->conversion, dtype, bale_number_load(dtype, bytes->data + at),
                       encoding))
            return unfit(step, dtype, value_at(dtype, bytes->data + at), encoding, error);
        memcpy(target + at, &result, (size_t)dtype->size);
    }
    bytes->data = target;
    return BALE_OK;
}

/* Its place among the words; 0 if there is no such setting, and -1 for any other value. */
static int choice(json_object *settings, const char *name, const char *const *words, int count) {
    const char *given = bale_json_text(settings, name);
    for (int i = 0; given && i < count; i++)
        if (words[i] && strcmp(given, words[i]) == 0)
            return i;
    return bale_json_get(settings, name) ? -1 : 0;
}

static int64_t length_of(json_object *list) {
    return json_object_is_type(list, json_type_array) ? (int64_t)json_object_array_length(list) : 0;
}

static bool take_mappings(mapping *mappings, json_object *list, const bale_dtype *from,
                          const bale_dtype *to) {
    for (int64_t i = 0; i < length_of(list); i++) {
        json_object *pair = json_object_array_get_idx(list, (size_t)i);
        bale_value key = {{0}};
        if (length_of(pair) != 2 ||
            bale_zarr_parse_item(&key, from, json_object_array_get_idx(pair, 0), NULL) ||
            bale_zarr_parse_item(&mappings[i].to, to, json_object_array_get_idx(pair, 1), NULL))
            return false;
        mappings[i].from = value_at(from, &key);
    }
    return !list || json_object_is_type(list, json_type_array);
}

static bale_status configure_cast(bale_zarr_step *step, json_object *settings,
                                  const bale_zarr_reading *reading, bale_error *error) {
    static const char *const roundings[] = {"nearest-even", "nearest-away", "towards-zero",
                                            "towards-positive", "towards-negative"};
    static const char *const overflows[] = {NULL, "clamp", "wrap"};
    json_object *map = bale_json_get(settings, "scalar_map"),
                *decode = bale_json_get(map, "decode"), *encode = bale_json_get(map, "encode");
    BALE_TRY(start(step, length_of(decode) + length_of(encode), reading, error));
    const bale_dtype *plain = step->plain.type.dtype, *encoded;
    BALE_TRY(bale_zarr_parse_data_type(&encoded, bale_json_get(settings, "data_type"),
                                       reading->context, error));
    if (!bale_is_real(encoded) || encoded->kind == 'b')
        return bale_zarr_bad_setting("data_type", error);
    const int rounds = choice(settings, "rounding", roundings, BALE_COUNT(roundings)),
              overflows_by = choice(settings, "out_of_range", overflows, BALE_COUNT(overflows));
    if (rounds < 0 || overflows_by < 0)
        return bale_zarr_bad_setting(rounds < 0 ? "rounding" : "out_of_range", error);
    conversion *self = step->conversion;
    self->rounding = (rounding)rounds;
    self->overflow = (overflow)overflows_by;
    self->counts[0] = length_of(decode);
    self->counts[1] = length_of(encode);
    if (!take_mappings(self->mappings, decode, encoded, plain) ||
        !take_mappings(self->mappings + self->counts[0], encode, plain, encoded))
        return bale_zarr_bad_setting("scalar_map", error);
    step->encoded.type.dtype = encoded;
    step->encoded.size = step->plain.size / plain->size * encoded->size;
    return BALE_OK;
}

static bool to_integer(uint64_t *bits, const conversion *self, const bale_dtype *dtype,
                       long double value) {
    static long double (*const rounders[])(long double) = {rintl, roundl, truncl, ceill, floorl};
    const long double span = 2 * (long double)(UINT64_C(1) << (8 * dtype->size - 1)),
                      least = dtype->kind == 'i' ? -span / 2 : 0, most = least + span - 1;
    if (!isfinite(value))
        return false;
    long double whole = rounders[self->rounding](value);
    if (whole < least || whole > most) {
        if (self->overflow == FAIL)
            return false;
        whole = self->overflow == WRAP ? fmodl(whole, span) : whole < least ? least : most;
    }
    *bits = whole < 0 ? -(uint64_t)-whole : (uint64_t)whole;
    return true;
}

/* The two floats around a value have consecutive bits, the one nearer to zero first. */
static bool to_float(uint64_t *bits, const conversion *self, const bale_dtype *dtype,
                     long double value) {
    bale_store_real(bits, dtype, dtype->size == 4 ? (float)value : (double)value);
    const long double nearest = value_at(dtype, bits);
    if (nearest == value || isnan(value))
        return true;
    if (self->rounding != NEAREST_EVEN && isfinite(nearest)) {
        const uint64_t inner = *bits - (fabsl(nearest) > fabsl(value)), outer = inner + 1;
        const bool tie = value - value_at(dtype, &inner) == value_at(dtype, &outer) - value;
        if (self->rounding != NEAREST_AWAY || tie)
            *bits = self->rounding == NEAREST_AWAY || self->rounding == (value > 0 ? UP : DOWN)
                        ? outer
                        : inner;
    }
    if (isfinite(value_at(dtype, bits)))
        return true;
    bale_store_real(bits, dtype, value > 0 ? INFINITY : -INFINITY);
    if (!isinf(value_at(dtype, bits))) /* some floats of 8 bits have no infinity */
        bale_store_real(bits, dtype, copysign(bale_largest_real(dtype), (double)value));
    return self->overflow == CLAMP && !isinf(value);
}

static bale_status cast(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                        bool encoding, bale_error *error) {
    const conversion *self = step->conversion;
    const bale_dtype *from = (encoding ? step->plain : step->encoded).type.dtype,
                     *to = (encoding ? step->encoded : step->plain).type.dtype;
    const mapping *first = self->mappings + (encoding ? self->counts[0] : 0),
                  *end = first + self->counts[encoding];
    const int64_t count = bytes->size / from->size;
    for (int64_t i = 0; i < count; i++) {
        const long double value = value_at(from, bytes->data + i * from->size);
        const mapping *found = first;
        while (found < end && found->from != value && !(isnan(value) && isnan(found->from)))
            found++;
        uint64_t bits = 0;
        if (found == end && !(to->kind == 'f' ? to_float : to_integer)(&bits, self, to, value))
            return unfit(step, to, value, encoding, error);
        memcpy(target + i * to->size, found < end ? (const void *)&found->to : &bits,
               (size_t)to->size);
    }
    *bytes = (bale_zarr_bytes){target, count * to->size};
    return BALE_OK;
}

#define WORK(name, function, encoding)                                                             \
    static bale_status name(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,   \
                            __attribute__((unused)) bale_zarr_tools *tools, bale_error *error) {   \
        return function(bytes, target, step, encoding, error);                                     \
    }

WORK(decode_scale, scale, false)
WORK(encode_scale, scale, true)
WORK(decode_cast, cast, false)
WORK(encode_cast, cast, true)

const bale_zarr_codec bale_zarr_converters[] = {
    {"scale_offset", BALE_ZARR_CORE, BALE_ZARR_ON_ARRAYS, configure_scale, decode_scale,
     encode_scale},
    {"cast_value", BALE_ZARR_CORE, BALE_ZARR_ON_ARRAYS, configure_cast, decode_cast, encode_cast},
    {NULL}};
