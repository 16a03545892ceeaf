/* With favor size, pack codes its residuals by their entropy. */
#include "support.h"

#include <math.h>

enum { MAX_ITEMS = 20000 };

/* A walk whose steps have a random size, with stretches of a fill value and a few strays. */
static void make_walk(uint8_t *bytes, int64_t count, const bale_dtype *dtype) {
    const size_t size = bale_dtype_size(dtype);
    const int64_t reach = INT64_C(2) << random_below(6 * (int64_t)size),
                  period = 9 + random_below(300);
    const double scale = (double[]){1, 0.1, 6, 0.37}[random_below(4)];
    const uint64_t fill = random_below(2) ? UINT64_MAX : random_bits();
    const bool masked = random_below(2), strays = random_below(2);
    for (int64_t at = 0, key = 0; at < count; at++) {
        key += (random_below(reach + 1) - reach / 2) / (1 + random_below(8));
        const double wide = (double)key * scale;
        const float single = (float)wide;
        uint64_t bits = (uint64_t)(int64_t)wide;
        if (dtype == BALE_FLOAT32 || dtype == BALE_FLOAT64)
            memcpy(&bits, size == 4 ? (const void *)&single : &wide, size);
        bits = masked && at % period < period / 3 ? fill : bits;
        bits = strays && !random_below(200) ? random_bits() : bits;
        memcpy(bytes + (size_t)at * size, &bits, size);
    }
}

TEST(each_instruction_set_writes_as_much_and_reads_every_bit) {
    static uint8_t values[8 * MAX_ITEMS], back[8 * MAX_ITEMS];
    const bale_dtype *dtypes[] = {BALE_INT8,    BALE_UINT16,  BALE_INT32,   BALE_INT64,
                                  BALE_FLOAT16, BALE_FLOAT32, BALE_FLOAT64, BALE_COMPLEX64};
    int smaller = 0;
    for (size_t trial = 0; trial < 5 * COUNT(dtypes); trial++) {
        const bale_dtype *dtype = dtypes[trial % COUNT(dtypes)];
        int64_t shape[3] = {1 + random_below(4), 0, 1 + random_below(trial % 3 ? 90 : 5)};
        shape[1] = MAX_ITEMS / (1 + random_below(3)) / shape[0] / shape[2];
        const int64_t count = shape[0] * shape[1] * shape[2];
        const size_t size = (size_t)count * bale_dtype_size(dtype);
        make_walk(values, count, dtype);
        bale_array *usual;
        bale_info plain, info;
        bale_storage storage = {BALE_CODEC_PACK, .blocks = {3, {shape[0], shape[1], shape[2]}}};
        OK(bale_from_buffer(&usual, context, values, size, dtype, 3, shape, &storage, &error));
        storage.favor = BALE_FAVOR_SIZE;
        bale_describe(&plain, usual);
        int64_t bytes = 0;
        for (bale_isa writer = BALE_ISA_SCALAR; writer <= BALE_ISA_AVX512; writer++) {
            bale_array *array;
            use_settings((bale_settings){.isa = writer});
            OK(bale_compute(&array, usual, &storage, &error));
            bale_describe(&info, array);
            bytes = bytes ? bytes : info.stored_bytes;
            assert_int_equal(info.stored_bytes, bytes);
            use_settings((bale_settings){.isa = writer % BALE_ISA_AVX512 + 1});
            OK(bale_read(back, sizeof back, array, NULL, NULL, &error));
            assert_memory_equal(back, values, size);
            bale_release(array);
        }
        assert_true(bytes <= plain.stored_bytes);
        smaller += bytes < plain.stored_bytes;
        bale_release(usual);
    }
    assert_true(smaller > 30);
}

static bale_array *field(void) {
    return evaluated("(sin(a / 30) + sin(a / 4000)).astype('float32')",
                     counting(BALE_INT32, SHAPE(100, 150), NULL), NULL);
}

TEST(a_tolerance_with_favor_size_is_smaller_and_gives_the_same_values) {
    bale_array *source = field(), *usual, *least;
    bale_info before, after;
    OK(bale_compute(&usual, source, &(bale_storage){.tolerance = 0.002}, &error));
    OK(bale_compute(&least, source,
                    &(bale_storage){.path = "a.bale", .favor = BALE_FAVOR_SIZE, .tolerance = 0.002},
                    &error));
    bale_describe(&before, kept(usual));
    bale_describe(&after, kept(least));
    assert_true(value_of("all(a == b)", usual, least));
    assert_true(after.storage.codec == BALE_CODEC_PACK && after.stored_bytes < before.stored_bytes);
}

TEST(any_allocation_may_fail_in_writing_and_reading) {
    static float back[100 * 150];
    const bale_storage settings[] = {{.favor = BALE_FAVOR_SIZE},
                                     {BALE_CODEC_ZFP, .tolerance = 0.1}};
    bale_array *source = field();
    for (size_t i = 0; i < COUNT(settings); i++) {
        bale_status status = BALE_ERROR_MEMORY;
        for (long allowed = 0; status == BALE_ERROR_MEMORY; allowed++) {
            bale_array *array = NULL;
            meter.allocations_left = allowed;
            status = bale_compute(&array, source, &settings[i], &error);
            if (status == BALE_OK)
                status = bale_read(back, sizeof back, array, NULL, NULL, &error);
            meter.allocations_left = -1;
            bale_release(array);
        }
        OK(status);
        assert_true(fabs(back[30] - sin(1) - sin(30 / 4000.0)) <= settings[i].tolerance + 1e-6);
    }
}

RUN_TESTS(CASE(each_instruction_set_writes_as_much_and_reads_every_bit),
          CASE(a_tolerance_with_favor_size_is_smaller_and_gives_the_same_values),
          CASE(any_allocation_may_fail_in_writing_and_reading))
