#include "support.h"

TEST(creators_give_numpys_values_and_types) {
    bale_array *array;
    OK(bale_empty(&array, context, NULL, SHAPE(2), NULL, &error));
    assert_ptr_equal(bale_dtype_of(kept(array)), BALE_FLOAT64);
    OK(bale_ones(&array, context, BALE_BOOL, SHAPE(2), NULL, &error));
    HOLDS(kept(array), 1, 1);
    OK(bale_full(&array, context, NULL, SHAPE(1, 2), bale_int(-7), NULL, &error));
    assert_ptr_equal(bale_dtype_of(kept(array)), BALE_INT64);
    HOLDS(array, -7, -7);
    FAILS(bale_full(&array, context, BALE_UINT8, SHAPE(1), bale_int(-1), NULL, &error),
          BALE_ERROR_OVERFLOW, "-1 is out of bounds for uint8");
    OK(bale_arange(&array, context, NULL, bale_int(5), bale_int(-2), bale_int(-3), NULL, &error));
    HOLDS(kept(array), 5, 2, -1);
    OK(bale_linspace(&array, context, NULL, 1, 2, 4, false, NULL, &error));
    HOLDS(kept(array), 1, 1.25, 1.5, 1.75);
    FAILS(bale_from_buffer(&array, context, "abc", 3, BALE_INT16, SHAPE(2), NULL, &error),
          BALE_ERROR_VALUE, "takes 4 bytes, but the buffer has 3");
}

TEST(a_constant_array_takes_no_space) {
    bale_array *array;
    OK(bale_full(&array, context, BALE_INT8, SHAPE(1 << 25, 1 << 25), bale_int(2), NULL, &error));
    assert_true(value_of("sum(a * a)", kept(array), NULL) == 0x1p52);
    assert_true(meter.peak_bytes < 100000);
}

TEST(advice_follows_the_caches_and_the_bounds) {
    bale_storage small = {0}, large = {0}, frugal = {0}, bounded = {0},
                 given = {.chunks = {2, {10, 10}}};
    use_settings((bale_settings){.l2_cache = 256 << 10});
    OK(bale_advise(&small, context, BALE_FLOAT32, SHAPE(100000, 1024), NULL, &error));
    use_settings((bale_settings){.l2_cache = 1 << 20});
    OK(bale_advise(&large, context, BALE_FLOAT32, SHAPE(100000, 1024), NULL, &error));
    assert_true(small.blocks.length[0] < large.blocks.length[0] && large.blocks.length[1] == 1024);
    use_settings((bale_settings){.memory = 4 << 20, .l2_cache = 1 << 20});
    OK(bale_advise(&frugal, context, BALE_FLOAT32, SHAPE(100000, 1024), NULL, &error));
    assert_true(frugal.blocks.length[0] < large.blocks.length[0]);
    OK(bale_advise(&bounded, context, BALE_FLOAT32, SHAPE(100000, 1024),
                   &(bale_advice_bounds){10000, 20000, 0, 2048}, &error));
    assert_in_range(4 * bounded.chunks.length[0] * bounded.chunks.length[1], 10000, 20000);
    assert_in_range(4 * bounded.blocks.length[0] * bounded.blocks.length[1], 4, 2048);
    OK(bale_advise(&given, context, BALE_FLOAT32, SHAPE(100, 100), NULL, &error));
    assert_memory_equal(&given.blocks, &given.chunks, sizeof given.chunks);
    FAILS(bale_advise(&given, context, BALE_FLOAT32, SHAPE(100, 100), &(bale_advice_bounds){9, 8},
                      &error),
          BALE_ERROR_VALUE, "no size lies within");
}

static bale_storage random_storage(const int64_t *shape, const char *path) {
    bale_storage storage = {(bale_codec)random_below(BALE_CODEC_ZFP), .chunks.ndim = 3,
                            .blocks.ndim = 3, .path = path, .overwrite = true};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t chunk = storage.chunks.length[axis] =
            1 + shape[axis] / 3 + random_below(shape[axis]);
        storage.blocks.length[axis] = chunk - random_below(1 + 3 * chunk / 4);
    }
    return storage;
}

TEST(any_box_of_a_copy_with_any_storage) {
    static int32_t box[8 * 40 * 200];
    for (int trial = 0; trial < 150; trial++) {
        const int64_t shape[] = {1 + random_below(8), 1 + random_below(40), 1 + random_below(200)};
        const bale_storage first = random_storage(shape, NULL),
                           second = random_storage(shape, trial % 3 ? NULL : "a.b2nd");
        bale_array *copy;
        OK(bale_compute(&copy, counting(BALE_INT32, 3, shape, &first), &second, &error));
        int64_t start[3], count[3];
        for (int axis = 0; axis < 3; axis++) {
            start[axis] = random_below(shape[axis]);
            count[axis] = 1 + random_below(shape[axis] - start[axis]);
        }
        OK(bale_read(box, sizeof box, kept(copy), start, count, &error));
        const int32_t *next = box;
        for (int64_t i = start[0]; i < start[0] + count[0]; i++)
            for (int64_t j = start[1]; j < start[1] + count[1]; j++)
                for (int64_t k = start[2]; k < start[2] + count[2]; k++)
                    assert_int_equal(*next++, (i * shape[1] + j) * shape[2] + k);
    }
}

TEST(a_box_must_fit_the_array_and_the_buffer) {
    bale_array *array = counting(BALE_INT32, SHAPE(4), NULL);
    int32_t two[2];
    FAILS(bale_read(two, sizeof two, array, (int64_t[]){3}, (int64_t[]){2}, &error),
          BALE_ERROR_INDEX, "out of bounds");
    FAILS(bale_read(two, sizeof two, array, NULL, NULL, &error), BALE_ERROR_VALUE,
          "takes 16 bytes");
}

RUN_TESTS(CASE(creators_give_numpys_values_and_types), CASE(a_constant_array_takes_no_space),
          CASE(advice_follows_the_caches_and_the_bounds), CASE(any_box_of_a_copy_with_any_storage),
          CASE(a_box_must_fit_the_array_and_the_buffer))
