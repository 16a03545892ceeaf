/* pack keeps every bit, and its bytes are the same on every instruction set. */
#include "support.h"

#include <math.h>

enum { MAX_ITEMS = 12000 };

static void put_real(uint8_t *item, size_t size, double value) {
    const float single = (float)value;
    if (size >= sizeof single)
        memcpy(item, size == 4 ? (const void *)&single : &value, size);
}

enum { NOISE, WALK, SHIFTED, CONSTANT, FACTOR, TABLE, COLUMNS, PARABOLA, LATTICE, STYLES = 14 };

/* The ways in which floats come from an integer. */
static double unpacked(int64_t style, double whole, double scale, double offset) {
    switch (style - LATTICE) {
    case 0:
        return whole / scale;
    case 1:
        return whole * (1 / scale);
    case 2:
        return whole / scale + offset;
    case 3:
        return (float)(whole / scale + offset);
    case 4:
        return (float)whole * (float)(1 / scale) + (float)offset;
    default:
        return (float)whole / (float)scale;
    }
}

/* Stretches of what each of pack's modes is for, with what must not confuse them sprinkled in. */
static void make_values(uint8_t *values, int64_t count, int64_t row, const bale_dtype *dtype) {
    const size_t size = bale_dtype_size(dtype);
    const double odd[] = {NAN, -NAN, -0.0, INFINITY, 1e20, 1e-42, 1e-320, 1.0 / 3, 0};
    for (int64_t at = 0; at < count;) {
        const int64_t style = random_below(STYLES), rarity = 2 << random_below(14),
                      shift = random_below(8 * (int64_t)size), entries = 2 + random_below(300);
        const uint64_t mask = UINT64_MAX >> random_below(64), first_odd = random_bits(),
                       factor = random_bits() >> random_below(64);
        const double magnitude = random_below(8) ? 1 : pow(2, (double)random_below(2100) - 1050),
                     scale = magnitude * (random_below(2) ? pow(10, (double)random_below(5))
                                                          : (double)random_below(99999) / 7 + 1),
                     offset = (double)(random_below(9999) - 5000) / 17;
        uint64_t walk = random_below(2) ? random_bits() : 0;
        for (int64_t end = at + 1 + random_below(6000); at < end && at < count; at++) {
            uint8_t *item = values + (size_t)at * size;
            const uint64_t noise = random_bits() & mask, place = (uint64_t)at;
            walk += style == WALK ? noise - mask / 2 : 0;
            const uint64_t bits[STYLES] = {
                [NOISE] = noise,
                [SHIFTED] = noise << shift,
                [FACTOR] = noise % 64 * factor,
                [TABLE] = noise % (uint64_t)entries * (noise % (uint64_t)entries + 9) * factor,
                [COLUMNS] = place % (uint64_t)row * (place % (uint64_t)row) * factor +
                            place / (uint64_t)row * (uint64_t)shift + noise % 2,
                [PARABOLA] = place * place,
            };
            memcpy(item, &(uint64_t){walk + bits[style]}, size);
            if (bale_dtype_kind(dtype) == 'f' && style >= LATTICE)
                put_real(item, size, unpacked(style, (double)(noise % 5000) - 1000, scale, offset));
            if (random_below(rarity) > 0)
                continue;
            memcpy(item, &(uint64_t){random_below(9) ? first_odd : ~(noise % 4)}, size);
            if (bale_dtype_kind(dtype) == 'f' && random_below(50))
                put_real(item, size, odd[(first_odd + (random_below(20) == 0)) % COUNT(odd)]);
        }
    }
}

static size_t read_file(uint8_t *bytes, size_t capacity, const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

TEST(any_bits_come_back_on_any_instruction_set) {
    static uint8_t values[MAX_ITEMS * 16], back[sizeof values], files[2][2 * sizeof values];
    const bale_dtype *dtypes[] = {
        BALE_BOOL,    BALE_INT8,    BALE_UINT8,   BALE_INT16,    BALE_UINT16,    BALE_INT32,
        BALE_UINT32,  BALE_INT64,   BALE_UINT64,  BALE_FLOAT32,  BALE_FLOAT64,   BALE_FLOAT32,
        BALE_FLOAT64, BALE_FLOAT32, BALE_FLOAT16, BALE_BFLOAT16, BALE_COMPLEX64, BALE_COMPLEX128};
    for (size_t trial = 0; trial < 60 * COUNT(dtypes); trial++) {
        const bale_dtype *dtype = dtypes[trial % COUNT(dtypes)];
        const int64_t row = 1 + random_below(random_below(4) ? 300 : MAX_ITEMS),
                      shape[] = {1 + random_below(MAX_ITEMS / row), row},
                      start[] = {random_below(shape[0]), 0}, count = shape[0] * row;
        const size_t item = bale_dtype_size(dtype), size = (size_t)count * item,
                     skipped = (size_t)(start[0] * row) * item;
        const bool in_file = trial < 4 * COUNT(dtypes), is_complex = bale_dtype_kind(dtype) == 'c';
        const bale_storage storage = {BALE_CODEC_PACK, .path = in_file ? "a.b2nd" : NULL,
                                      .overwrite = true};
        make_values(values, count << is_complex, row << is_complex,
                    !is_complex ? dtype
                    : item == 8 ? BALE_FLOAT32
                                : BALE_FLOAT64);
        size_t first_size = 0;
        for (bale_isa writer = BALE_ISA_SCALAR; writer <= BALE_ISA_AVX512; writer++) {
            bale_array *array;
            bale_info info;
            use_settings((bale_settings){.isa = writer});
            OK(bale_from_buffer(&array, context, values, size, dtype, 2, shape, &storage, &error));
            use_settings((bale_settings){.isa = writer % BALE_ISA_AVX512 + 1});
            OK(bale_read(back, size, array, NULL, NULL, &error));
            assert_memory_equal(back, values, size);
            OK(bale_read(back, size, array, start, NULL, &error));
            assert_memory_equal(back, values + skipped, size - skipped);
            bale_describe(&info, array);
            const size_t stored =
                in_file ? read_file(files[writer != BALE_ISA_SCALAR], sizeof *files, "a.b2nd")
                        : (size_t)info.stored_bytes;
            bale_release(array);
            first_size = writer == BALE_ISA_SCALAR ? stored : first_size;
            assert_int_equal(stored, first_size);
            if (in_file && writer != BALE_ISA_SCALAR)
                assert_memory_equal(files[0], files[1], stored);
        }
    }
}

static double ratio_of(const char *text) {
    bale_array *stored;
    bale_info info;
    OK(bale_compute(&stored, evaluated(text, counting(BALE_INT32, SHAPE(100000), NULL), NULL), NULL,
                    &error));
    bale_describe(&info, kept(stored));
    return (double)bale_nbytes(stored) / (double)info.stored_bytes;
}

TEST(each_mode_finds_its_data) {
    assert_true(ratio_of("a") > 20);
    assert_true(ratio_of("a % 2 == 0") > 7);
    assert_true(ratio_of("(a * 7919 % 16) << 20") > 7);
    assert_true(ratio_of("a * 7919 % 1000 / 100") > 6);
    assert_true(ratio_of("where(a % 100 < 30, nan, a * 7919 % 1000 / 100)") > 5.5);
    assert_true(ratio_of("where(a % 100 < 30, 1e36, a * 7919 % 1000 / 100)") > 5.5);
    assert_true(ratio_of("float64(float32(sin(a)))") > 2);
    assert_true(ratio_of("a * 7919 % 1000 * 0.0021374 + 271.3") > 4.5);
    assert_true(ratio_of("a * 7919 % 16 * 1001 + 5") > 7);
    assert_true(ratio_of("where(a * 7919 % 1000 < 900, 0, sin(a))") > 6);
    assert_true(ratio_of("exp(a * 7919 % 16)") > 12);
    assert_true(ratio_of("a // 20000 * pi") > 100);
}

/* A small divisor is applied as a product with its inverse, which must round as the division does.
 */
TEST(quotients_are_exact_for_any_divisor) {
    static float values[4096], back[COUNT(values)];
    const int64_t count = COUNT(values);
    for (int trial = 0; trial < 200; trial++) {
        const float divisor = (float)(3 + random_below(2L << random_below(21)));
        for (int64_t i = 0; i < count; i++)
            values[i] = (float)(random_below(1 << 14) - (1 << 13)) / divisor;
        bale_array *array;
        bale_info info;
        use_settings((bale_settings){.isa = BALE_ISA_SCALAR});
        OK(bale_from_buffer(&array, context, values, sizeof values, BALE_FLOAT32, 1, &count, NULL,
                            &error));
        bale_describe(&info, array);
        assert_true(info.stored_bytes < count * 15 / 8);
        use_settings((bale_settings){.isa = trial % 2 ? BALE_ISA_AVX2 : BALE_ISA_AVX512});
        OK(bale_read(back, sizeof back, array, NULL, NULL, &error));
        assert_memory_equal(back, values, sizeof values);
        bale_release(array);
    }
}

RUN_TESTS(CASE(any_bits_come_back_on_any_instruction_set), CASE(each_mode_finds_its_data),
          CASE(quotients_are_exact_for_any_divisor))
