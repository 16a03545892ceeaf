#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

TEST(a_saved_array_opens_and_loads) {
    const bale_storage storage = {BALE_CODEC_ZSTD, 3, {2, {2, 2}}, {2, {1, 2}}};
    bale_array *opened, *loaded;
    bale_info info;
    OK(bale_save(counting(BALE_UINT16, SHAPE(2, 3), NULL), own_file, &storage, &error));
    OK(bale_open(&opened, context, own_file, NULL, &error));
    HOLDS(kept(opened), 0, 1, 2, 3, 4, 5);
    bale_describe(&info, opened);
    assert_string_equal(strrchr(info.storage.path, '/') + 1, own_file);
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
    const bale_storage storage = {BALE_CODEC_NONE, 0, {2, {500, 500}}, {2, {100, 100}}, own_file};
    bale_array *array = counting(BALE_INT32, SHAPE(1000, 1000), &storage);
    int32_t box[4];
    meter.bytes_read = 0;
    OK(bale_read(box, sizeof box, array, (int64_t[]){650, 199}, (int64_t[]){2, 2}, &error));
    assert_memory_equal(box, ((int32_t[]){650199, 650200, 651199, 651200}), sizeof box);
    assert_in_range(meter.bytes_read, 80000, has_folders() ? 81000 : 83000);
}

static void flip(int file, off_t bit) {
    uint8_t byte = 0;
    assert_int_equal(pread(file, &byte, 1, bit / 8), 1);
    byte ^= (uint8_t)(1 << bit % 8);
    assert_int_equal(pwrite(file, &byte, 1, bit / 8), 1);
}

/* The one exception is a shape that looks as if python-blosc2 had shrunk it. */
static void check_every_flip(bale_array *original, bale_storage storage, const char *victim) {
    storage.chunks = (bale_extents){1, {128}};
    storage.blocks = (bale_extents){1, {100}};
    storage.overwrite = true;
    OK(bale_save(original, own_file, &storage, &error));
    bale_bytes labels, found_labels;
    OK(bale_attributes_json(&labels, original, &error));
    static float expected[200], found[200];
    OK(bale_read(expected, sizeof expected, original, NULL, NULL, &error));
    const int file = open(victim, O_RDWR);
    assert_true(file >= 0);
    for (off_t bit = 0, bits = 8 * lseek(file, 0, SEEK_END); bit < bits; bit++) {
        flip(file, bit);
        bale_array *array;
        if (bale_open(&array, context, own_file, NULL, &error) == BALE_OK) {
            assert_true(bale_dtype_of(array) == BALE_FLOAT32 && bale_ndim(array) == 1);
            assert_in_range(bale_size(array), has_folders() ? 129 : 200, 200);
            if (bale_read(found, sizeof found, array, NULL, NULL, &error) == BALE_OK)
                assert_memory_equal(found, expected, (size_t)bale_nbytes(array));
            if (bale_attributes_json(&found_labels, array, &error) == BALE_OK) {
                assert_string_equal(found_labels.data, labels.data);
                bale_bytes_release(&found_labels);
            }
        }
        bale_release(array);
        flip(file, bit);
    }
    close(file);
    bale_bytes_release(&labels);
}

TEST(any_flipped_bit_gives_an_error_or_the_right_values) {
    bale_array *ramp = counting(BALE_FLOAT32, SHAPE(200), NULL), *constant;
    check_every_flip(ramp, (bale_storage){BALE_CODEC_LZ4}, own_file);
    check_every_flip(ramp, (bale_storage){BALE_CODEC_PACK}, own_file);
    check_every_flip(ramp, (bale_storage){BALE_CODEC_ZSTD, .dictionary = true}, own_file);
    check_every_flip(ramp, (bale_storage){BALE_CODEC_ZLIB, .filters = {BALE_FILTER_DELTA}},
                     own_file);
    OK(bale_attribute_set(ramp, "units", BALE_AS_BYTES, "kelvin", 6, &error));
    check_every_flip(ramp, (bale_storage){BALE_CODEC_SNAPPY}, own_file);
    if (has_folders()) {
        check_every_flip(ramp, (bale_storage){.folder = true}, "a.b2nd/00000001.chunk");
        check_every_flip(ramp, (bale_storage){.folder = true}, "a.b2nd/chunks.b2frame");
    }
    for (int value = 0; value < 2; value++) {
        OK(bale_full(&constant, context, BALE_FLOAT32, SHAPE(200), bale_int(value), NULL, &error));
        check_every_flip(kept(constant), (bale_storage){0}, own_file);
    }
}

/* Opens, computes in several passes, and saves over `target`. */
static bale_status whole_job(const char *target) {
    bale_operand operands[] = {{"a", NULL}, {"b", NULL}};
    bale_array *result = NULL;
    bale_status status = bale_open(&operands[0].array, context, own_file, NULL, &error);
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
             &(bale_storage){.path = own_file, .overwrite = true, .chunks = {2, {2, 30}}});
    counting(BALE_INT32, SHAPE(3, 50), &(bale_storage){.path = "b.npy", .overwrite = true});
    bale_array *old = counting(BALE_INT32, SHAPE(4), NULL);
    OK(bale_save(old, target, &(bale_storage){.overwrite = true}, &error));
    const long bytes = meter.bytes, open_files = meter.open_files, files = files_in_folder();
    for (long call = 0;; call++) {
        *left = call;
        const bale_status status = whole_job(target);
        const bool failed = atomic_exchange(left, -1) < 0;
        assert_true(status == BALE_OK || (failed && status == code));
        const bool saved = status == BALE_OK || strstr(error.message, "is in place");
        assert_true(meter.bytes == bytes && meter.open_files == open_files &&
                    files_in_folder() == files);
        assert_true(sum_in(target) == (saved ? 2 * 11175 - 3 * 6225 + 150 : 6));
        if (!failed)
            break;
        OK(bale_save(old, target, &(bale_storage){.overwrite = true}, &error));
    }
}

TEST(each_failed_allocation_or_io_call_leaves_the_old_file_and_no_leak) {
    const char *target = has_folders() ? "c.b2nd" : "c.bale";
    fail_each_call(&meter.allocations_left, BALE_ERROR_MEMORY, target);
    fail_each_call(&meter.allocations_left, BALE_ERROR_MEMORY, "c.npy");
    fail_each_call(&meter.io_calls_left, BALE_ERROR_IO, target);
    fail_each_call(&meter.io_calls_left, BALE_ERROR_IO, "c.npy");
}

static void note_damage(void *user, const bale_damage *damage) { *(bale_damage *)user = *damage; }

TEST(check_names_the_damage_and_the_rest_stays_readable) {
    const bale_storage storage = {BALE_CODEC_NONE, 0, {1, {1000}}, {1, {500}}};
    bale_array *array;
    bale_damage damage;
    OK(bale_save(counting(BALE_INT32, SHAPE(3000), NULL), own_file, &storage, &error));
    const int file = open(own_file, O_RDWR);
    flip(file, 8L * 7200);
    close(file);
    OK(bale_open(&array, context, own_file, NULL, &error));
    FAILS(bale_check(NULL, kept(array), note_damage, &damage, &error), BALE_ERROR_CORRUPT,
          "damage");
    assert_true(damage.chunk == 1 && damage.start[0] == 1500 && damage.count[0] == 500);
    assert_true(value_of("a[:1500].max() + a[2000:].min()", array, NULL) == 3499);
}

static void count_release(void *user) { ++*(int *)user; }

TEST(a_frame_goes_to_bytes_and_back_with_or_without_a_copy) {
    bale_array *array, *copied, *shared;
    bale_bytes frame;
    int releases = 0;
    const bale_storage storage = {.chunks = {1, {2}}};
    OK(bale_from_buffer(&array, context, (int8_t[]){0, 0, 3, 4}, 4, BALE_INT8, SHAPE(4), &storage,
                        &error));
    OK(bale_to_bytes(&frame, kept(array), NULL, &error));
    OK(bale_from_bytes(&copied, context, frame.data, frame.size, NULL, &error));
    OK(bale_from_bytes(&shared, context, frame.data, frame.size,
                       &(bale_bytes_options){true, count_release, &releases}, &error));
    HOLDS(shared, 0, 0, 3, 4);
    assert_int_equal(releases, 0);
    bale_release(shared);
    assert_int_equal(releases, 1);
    FAILS(bale_from_bytes(&shared, context, frame.data, frame.size - 1, NULL, &error),
          BALE_ERROR_CORRUPT, "cut short");
    bale_bytes_release(&frame);
    HOLDS(kept(copied), 0, 0, 3, 4);
}

TEST(remove_takes_arrays_and_nothing_else) {
    bale_array *array = counting(BALE_INT8, SHAPE(4), NULL);
    OK(bale_save(array, "a.b2nd", NULL, &error));
    OK(bale_save(array, "b.b2nd", &(bale_storage){.folder = true}, &error));
    close(creat("b.b2nd/notes", 0600));
    FAILS(bale_remove(context, "b.b2nd", &error), BALE_ERROR_VALUE, "'notes'");
    assert_int_not_equal(bale_remove(context, "b.b2nd/notes", &error), BALE_OK);
    assert_int_equal(unlink("b.b2nd/notes"), 0);
    OK(bale_remove(context, "a.b2nd", &error));
    OK(bale_remove(context, "b.b2nd", &error));
    assert_int_equal(files_in_folder(), 0);
}

TEST(a_block_that_was_read_comes_from_the_cache) {
    bale_array *array =
        counting(BALE_INT32, SHAPE(1000, 1000), &(bale_storage){BALE_CODEC_ZSTD, .path = own_file});
    assert_true(value_of("a[500, 1]", array, NULL) == 500001);
    meter.bytes_read = 0;
    assert_true(value_of("a[500, 2]", array, NULL) == 500002);
    assert_in_range(meter.bytes_read, 0, 512); /* the header, for news of a commit */
}

TEST(a_frame_is_opened_once) {
    bale_array *dense = counting(BALE_INT8, SHAPE(2, 2), NULL), *array;
    bale_array *sources[] = {dense, evaluated("sparse_array(a)", dense, NULL)};
    for (size_t i = 0; i < COUNT(sources); i++) {
        OK(bale_save(sources[i], own_file, &(bale_storage){.overwrite = true}, &error));
        meter.openings = 0;
        OK(bale_open(&array, context, own_file, &(bale_open_options){.writable = true}, &error));
        assert_int_equal(meter.openings, 1);
        OK(bale_attribute_set(kept(array), "units", BALE_AS_BYTES, "K", 1, &error));
    }
}

/* Another thread closes it. */
TEST(a_large_temporary_file_gives_its_descriptor_back) {
    const bale_io *io = bale_default_io();
    void *file;
    const int first = open(".", O_RDONLY),
              second = open(".", O_RDONLY); /* the numbers that its folder and it will get */
    assert_true(close(first) == 0 && close(second) == 0);
    assert_int_equal(io->create(NULL, "large", &file), 0);
    assert_int_equal(io->write(NULL, file, "", 1, 1 << 30), 0);
    assert_true(fcntl(second, F_GETFD) >= 0);
    io->close(NULL, file);
    for (int waits = 0; fcntl(second, F_GETFD) >= 0; waits++) {
        assert_true(waits < 60000);
        usleep(1000);
    }
    assert_int_equal(files_in_folder(), 0);
}

RUN_TESTS(IN_BOTH_FORMATS(a_frame_is_opened_once),
          CASE(a_large_temporary_file_gives_its_descriptor_back),
          IN_BOTH_FORMATS(check_names_the_damage_and_the_rest_stays_readable),
          CASE(a_frame_goes_to_bytes_and_back_with_or_without_a_copy),
          CASE(remove_takes_arrays_and_nothing_else),
          IN_BOTH_FORMATS(a_block_that_was_read_comes_from_the_cache),
          IN_BOTH_FORMATS(a_saved_array_opens_and_loads),
          IN_BOTH_FORMATS(a_box_reads_only_its_blocks),
          IN_BOTH_FORMATS(any_flipped_bit_gives_an_error_or_the_right_values),
          IN_BOTH_FORMATS(each_failed_allocation_or_io_call_leaves_the_old_file_and_no_leak))
