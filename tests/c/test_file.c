#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

TEST(a_saved_array_opens_and_loads) {
    const bale_storage storage = {BALE_CODEC_ZSTD, 3, {2, {2, 2}}, {2, {1, 2}}};
    bale_array *opened, *loaded;
    bale_info info;
    OK(bale_save(counting(BALE_UINT16, SHAPE(2, 3), NULL), "a.b2nd", &storage, &error));
    OK(bale_open(&opened, context, "a.b2nd", NULL, &error));
    HOLDS(kept(opened), 0, 1, 2, 3, 4, 5);
    bale_describe(&info, opened);
    assert_string_equal(info.storage.path, "a.b2nd");
    assert_true(info.flags & BALE_CHECKSUMS && info.storage.codec == BALE_CODEC_ZSTD &&
                info.storage.level == 3);
    assert_memory_equal(info.storage.blocks.length, storage.blocks.length, 16);

    OK(bale_save(opened, "a.npy", NULL, &error));
    FAILS(bale_save(opened, "a.npy", NULL, &error), BALE_ERROR_IO, "a.npy: File exists");
    assert_int_equal(error.os_error, EEXIST);
    OK(bale_load(&loaded, context, "a.npy", NULL, &error));
    bale_describe(&info, kept(loaded));
    assert_int_equal(info.storage.codec, BALE_CODEC_PACK);
    HOLDS(loaded, 0, 1, 2, 3, 4, 5);
}

TEST(a_box_reads_only_its_blocks) {
    const bale_storage storage = {BALE_CODEC_NONE, 0, {2, {500, 500}}, {2, {100, 100}}, "a.b2nd"};
    bale_array *array = counting(BALE_INT32, SHAPE(1000, 1000), &storage);
    int32_t box[4];
    meter.bytes_read = 0;
    OK(bale_read(box, sizeof box, array, (int64_t[]){650, 199}, (int64_t[]){2, 2}, &error));
    assert_memory_equal(box, ((int32_t[]){650199, 650200, 651199, 651200}), sizeof box);
    assert_in_range(meter.bytes_read, 80000, 81000);
}

static void flip(int file, off_t bit) {
    uint8_t byte = 0;
    assert_int_equal(pread(file, &byte, 1, bit / 8), 1);
    byte ^= (uint8_t)(1 << bit % 8);
    assert_int_equal(pwrite(file, &byte, 1, bit / 8), 1);
}

/* The one exception is a shape that looks as if python-blosc2 had shrunk it. */
static void check_every_flip(bale_array *original, bale_codec codec) {
    OK(bale_save(original, "a.b2nd",
                 &(bale_storage){codec, 0, {1, {128}}, {1, {100}}, .overwrite = true}, &error));
    static float expected[200], found[200];
    OK(bale_read(expected, sizeof expected, original, NULL, NULL, &error));
    const int file = open("a.b2nd", O_RDWR);
    for (off_t bit = 0, bits = 8 * lseek(file, 0, SEEK_END); bit < bits; bit++) {
        flip(file, bit);
        bale_array *array;
        if (bale_open(&array, context, "a.b2nd", NULL, &error) == BALE_OK) {
            assert_true(bale_dtype_of(array) == BALE_FLOAT32 && bale_ndim(array) == 1);
            assert_in_range(bale_size(array), 129, 200);
            if (bale_read(found, sizeof found, array, NULL, NULL, &error) == BALE_OK)
                assert_memory_equal(found, expected, (size_t)bale_nbytes(array));
        }
        bale_release(array);
        flip(file, bit);
    }
    close(file);
}

TEST(any_flipped_bit_gives_an_error_or_the_right_values) {
    bale_array *ramp = counting(BALE_FLOAT32, SHAPE(200), NULL), *constant;
    check_every_flip(ramp, BALE_CODEC_LZ4);
    check_every_flip(ramp, BALE_CODEC_PACK);
    for (int value = 0; value < 2; value++) {
        OK(bale_full(&constant, context, BALE_FLOAT32, SHAPE(200), bale_int(value), NULL, &error));
        check_every_flip(kept(constant), BALE_CODEC_AUTO);
    }
}

/* Opens, computes in several passes, and saves over `target`. */
static bale_status whole_job(const char *target) {
    bale_operand operands[] = {{"a", NULL}, {"b", NULL}};
    bale_array *result = NULL;
    bale_status status = bale_open(&operands[0].array, context, "a.b2nd", NULL, &error);
    if (status == BALE_OK)
        status = bale_load(&operands[1].array, context, "b.npy", NULL, &error);
    if (status == BALE_OK)
        status = bale_evaluate(&result, context, "a[::-1] + b - a.max(axis=0) * (2 > 1) + b[0, 1]",
                               operands, 2, &error);
    if (status == BALE_OK)
        status = bale_save(result, target, &(bale_storage){.overwrite = true}, &error);
    bale_release(result);
    bale_release(operands[0].array);
    bale_release(operands[1].array);
    return status;
}

static double sum_in(const char *path) {
    bale_array *array;
    OK(bale_open(&array, context, path, NULL, &error));
    const double sum = value_of("a.sum()", array, NULL);
    bale_release(array);
    return sum;
}

static void fail_each_call(atomic_long *left, bale_status code, const char *target) {
    counting(BALE_INT32, SHAPE(3, 50),
             &(bale_storage){.path = "a.b2nd", .overwrite = true, .chunks = {2, {2, 30}}});
    counting(BALE_INT32, SHAPE(3, 50), &(bale_storage){.path = "b.npy", .overwrite = true});
    counting(BALE_INT32, SHAPE(4), &(bale_storage){.path = target, .overwrite = true});
    const long bytes = meter.bytes, open_files = meter.open_files, files = files_in_folder();
    for (long call = 0;; call++) {
        *left = call;
        const bale_status status = whole_job(target);
        const bool failed = atomic_exchange(left, -1) < 0;
        assert_int_equal(status, failed ? code : BALE_OK);
        assert_true(meter.bytes == bytes && meter.open_files == open_files &&
                    files_in_folder() == files);
        assert_true(sum_in(target) == (failed ? 6 : 2 * 11175 - 3 * 6225 + 150));
        if (!failed)
            break;
    }
}

TEST(each_failed_allocation_or_io_call_leaves_the_old_file_and_no_leak) {
    fail_each_call(&meter.allocations_left, BALE_ERROR_MEMORY, "c.b2nd");
    fail_each_call(&meter.allocations_left, BALE_ERROR_MEMORY, "c.npy");
    fail_each_call(&meter.io_calls_left, BALE_ERROR_IO, "c.b2nd");
    fail_each_call(&meter.io_calls_left, BALE_ERROR_IO, "c.npy");
}

RUN_TESTS(CASE(a_saved_array_opens_and_loads), CASE(a_box_reads_only_its_blocks),
          CASE(any_flipped_bit_gives_an_error_or_the_right_values),
          CASE(each_failed_allocation_or_io_call_leaves_the_old_file_and_no_leak))
