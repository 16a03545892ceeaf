/* pack keeps every bit, and its bytes are the same on every instruction set. */
#include "support.h"

#include <math.h>

enum { MAX_ITEMS = 9000 };

static void put_real(uint8_t *item, size_t size, double value) {
    const float single = (float)value;
    memcpy(item, size == 4 ? (const void *)&single : &value, size);
}

/* Stretches of what each of pack's modes is for, with what must not confuse them sprinkled in. */
static void make_values(uint8_t *values, int64_t count, const bale_dtype *dtype) {
    const size_t size = bale_dtype_size(dtype);
    const double odd[] = {NAN, -NAN, -0.0, INFINITY, 1e20, 1e-42, 1e-320, 1.0 / 3};
    for (int64_t at = 0; at < count;) {
        const int64_t style = random_below(6), rarity = 1 << random_below(12),
                      shift = random_below(8 * (int64_t)size);
        const uint64_t mask = UINT64_MAX >> random_below(64), first_odd = random_bits();
        const double scale = pow(10, (double)random_below(5));
        uint64_t walk = random_below(2) ? random_bits() : 0;
        for (int64_t end = at + 1 + random_below(4000); at < end && at < count; at++) {
            uint8_t *item = values + (size_t)at * size;
            const uint64_t noise = random_bits() & mask;
            walk += style == 1 ? noise - mask / 2 : 0;
            const uint64_t bits = style == 0 ? walk + noise : style == 2 ? noise << shift : walk;
            memcpy(item, &bits, size);
            if (bale_dtype_kind(dtype) != 'f')
                continue;
            const double whole = (double)(noise % 5000) - 1000;
            if (style >= 4)
                put_real(item, size, style == 4 ? whole / scale : whole * (1 / scale));
            if (random_below(rarity) == 0)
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
    static uint8_t values[MAX_ITEMS * 8], back[sizeof values], files[2][2 * sizeof values];
    const bale_dtype *dtypes[] = {BALE_BOOL,    BALE_INT8,    BALE_UINT8,   BALE_INT16,
                                  BALE_UINT16,  BALE_INT32,   BALE_UINT32,  BALE_INT64,
                                  BALE_UINT64,  BALE_FLOAT32, BALE_FLOAT64, BALE_FLOAT32,
                                  BALE_FLOAT64, BALE_FLOAT32};
    for (size_t trial = 0; trial < 100 * COUNT(dtypes); trial++) {
        const bale_dtype *dtype = dtypes[trial % COUNT(dtypes)];
        const int64_t count = 1 + random_below(MAX_ITEMS), start = random_below(count);
        const size_t item = bale_dtype_size(dtype), size = (size_t)count * item;
        const bool in_file = trial < 4 * COUNT(dtypes);
        const bale_storage storage = {BALE_CODEC_PACK, .path = in_file ? "a.b2nd" : NULL,
                                      .overwrite = true};
        make_values(values, count, dtype);
        size_t first_size = 0;
        for (bale_isa writer = BALE_ISA_SCALAR; writer <= BALE_ISA_AVX512; writer++) {
            bale_array *array;
            use_settings((bale_settings){.isa = writer});
            OK(bale_from_buffer(&array, context, values, size, dtype, 1, &count, &storage, &error));
            use_settings((bale_settings){.isa = writer % BALE_ISA_AVX512 + 1});
            OK(bale_read(back, size, array, NULL, NULL, &error));
            assert_memory_equal(back, values, size);
            OK(bale_read(back, size, array, &start, NULL, &error));
            assert_memory_equal(back, values + (size_t)start * item, size - (size_t)start * item);
            bale_release(array);
            if (in_file && writer == BALE_ISA_SCALAR) {
                first_size = read_file(files[0], sizeof files[0], "a.b2nd");
            } else if (in_file) {
                assert_int_equal(read_file(files[1], sizeof files[1], "a.b2nd"), first_size);
                assert_memory_equal(files[0], files[1], first_size);
            }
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
    assert_true(ratio_of("a // 20000 * pi") > 100);
}

TEST(the_ranges_of_runs_give_the_extremes) {
    static float values[MAX_ITEMS];
    for (int trial = 0; trial < 60; trial++) {
        const int64_t count = 1 + random_below(MAX_ITEMS);
        make_values((uint8_t *)values, count, BALE_FLOAT32);
        int64_t first = 0;
        float low = NAN;
        for (int64_t i = 0; i < count; i++) {
            low = isnan(low) || values[i] < low ? values[i] : low;
            first = !isnan(values[first]) && !(values[i] <= values[first]) ? i : first;
        }
        bale_array *array;
        OK(bale_from_buffer(&array, context, values, (size_t)count * sizeof *values, BALE_FLOAT32,
                            1, &count, NULL, &error));
        const char *texts[] = {"nanmin(a)", "max(a)", "argmax(a)"};
        const double expected[] = {low, values[first], (double)first};
        for (size_t i = 0; i < COUNT(texts); i++) {
            const double found = value_of(texts[i], array, NULL);
            assert_true(found == expected[i] || (isnan(found) && isnan(expected[i])));
        }
        bale_release(array);
    }
}

RUN_TESTS(CASE(any_bits_come_back_on_any_instruction_set), CASE(each_mode_finds_its_data),
          CASE(the_ranges_of_runs_give_the_extremes))
