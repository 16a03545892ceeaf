/* Writing NetCDF-4 and HDF5, and handing boxes to a function. What other programs make of the files
 * is in tests/python. */
#include "support.h"

static const char *const paths[] = {"a.nc", "a.h5"};

static void need_the_libraries(void) {
    if (bale_format_of(&(bale_format){0}, "a.nc", NULL) != BALE_OK)
        skip();
}

static bale_array *opened(const char *path) {
    bale_array *array;
    OK(bale_open(&array, context, path, NULL, &error));
    return kept(array);
}

static bale_array *named(bale_array *array, const char *dims) {
    OK(bale_attribute_set(array, "_ARRAY_DIMENSIONS", BALE_AS_JSON, dims, strlen(dims), &error));
    return array;
}

static bale_group *dataset(void) {
    bale_group *group;
    OK(bale_group_new(&group, context, &error));
    OK(bale_group_add(group, "t",
                      named(counting(BALE_FLOAT32, SHAPE(3, 2000), NULL), "[\"time\",\"x\"]"),
                      &error));
    OK(bale_group_add(group, "time", named(counting(BALE_INT32, SHAPE(3), NULL), "[\"time\"]"),
                      &error));
    return group;
}

TEST(a_dataset_keeps_its_values_dimensions_and_storage) {
    need_the_libraries();
    bale_group *group = dataset();
    const bale_storage storage = {BALE_CODEC_ZLIB, .level = 2, .chunks = {2, {2, 300}}};
    for (size_t i = 0; i < COUNT(paths); i++) {
        char member[16];
        bale_info info;
        OK(bale_group_save(group, paths[i], &storage, NULL, &error));
        snprintf(member, sizeof member, "%s::t", paths[i]);
        bale_array *t = opened(member);
        assert_true(value_of("all(a == b)", t, counting(BALE_FLOAT32, SHAPE(3, 2000), NULL)) == 1);
        check_attribute(t, "_ARRAY_DIMENSIONS", "[ \"time\", \"x\" ]");
        bale_describe(&info, t);
        assert_true(info.storage.codec == BALE_CODEC_ZLIB && info.storage.level == 2);
        assert_true(info.storage.chunks.length[0] == 2 && info.storage.chunks.length[1] == 300);
    }
    bale_group_release(group);
}

/* Only along a dimension that can grow may a chunk be longer than the array. */
TEST(the_caller_picks_the_unlimited_dimensions) {
    need_the_libraries();
    bale_group *group = dataset();
    const bale_storage storage = {.chunks = {2, {8, 4000}}, .overwrite = true};
    const bale_group_save_options along_x = {.unlimited = (const char *[]){"x", NULL}};
    for (int chosen = 0; chosen < 2; chosen++) {
        bale_info info;
        OK(bale_group_save(group, "a.nc", &storage, chosen ? &along_x : NULL, &error));
        bale_describe(&info, opened("a.nc::t"));
        assert_int_equal(info.storage.chunks.length[0], chosen ? 3 : 8);
        assert_int_equal(info.storage.chunks.length[1], chosen ? 4000 : 2000);
    }
    bale_group_release(group);
}

static void fail_each_in_turn(atomic_long *calls_left) {
    need_the_libraries();
    use_settings((bale_settings){.threads = 1});
    bale_group *group = dataset();
    const bale_storage storage = {.overwrite = true};
    for (size_t i = 0; i < COUNT(paths); i++) {
        OK(bale_save(counting(BALE_INT8, SHAPE(2), NULL), paths[i], NULL, &error));
        long calls = 0;
        for (bool spared = false; !spared; calls++) {
            *calls_left = calls;
            const bale_status status = bale_group_save(group, paths[i], &storage, NULL, &error);
            spared = *calls_left >= 0;
            *calls_left = -1;
            bale_array *present;
            const bale_open_options options = {.name = "t"};
            if (bale_open(&present, context, paths[i], &options, NULL) == BALE_OK) {
                assert_true(value_of("max(a)", present, NULL) == 5999);
            } else {
                assert_int_not_equal(status, BALE_OK);
                OK(bale_open(&present, context, paths[i], NULL, &error));
                HOLDS(present, 0, 1);
            }
            bale_release(present);
            assert_int_equal(files_in_folder(), i + 1);
        }
        assert_true(calls > 5);
    }
    bale_group_release(group);
}

TEST(a_failing_disk_leaves_the_old_file_or_the_new) { fail_each_in_turn(&meter.io_calls_left); }

TEST(lack_of_memory_leaves_the_old_file_or_the_new) { fail_each_in_turn(&meter.allocations_left); }

static bale_status gather(void *user, int which, const void *elements, const int64_t *start,
                          const int64_t *count, bale_error *cause) {
    int32_t(*whole)[5][7] = user;
    const int32_t *next = elements;
    if (!whole) {
        snprintf(cause->message, sizeof cause->message, "no room");
        return BALE_ERROR_IO;
    }
    for (int64_t row = start[0]; row < start[0] + count[0]; row++)
        for (int64_t column = start[1]; column < start[1] + count[1]; column++)
            whole[which][row][column] += *next++;
    return BALE_OK;
}

TEST(boxes_cover_each_array_once) {
    bale_array *a = counting(BALE_INT32, SHAPE(5, 7), NULL),
               *arrays[] = {a, evaluated("-a", a, NULL)};
    const bale_extents boxes[] = {{2, {2, 3}}, {2, {4, 100}}};
    int32_t whole[2][5][7] = {0};
    OK(bale_write_boxes(arrays, boxes, 2, gather, whole, &error));
    for (int i = 0; i < 35; i++)
        assert_true(whole[0][i / 7][i % 7] == i && whole[1][i / 7][i % 7] == -i);
    FAILS(bale_write_boxes(arrays, boxes, 2, gather, NULL, &error), BALE_ERROR_IO, "no room");
    FAILS(bale_write_boxes(arrays, &(bale_extents){1, {2}}, 1, gather, whole, &error),
          BALE_ERROR_VALUE, "a positive length for each axis");
}

RUN_TESTS(CASE(a_dataset_keeps_its_values_dimensions_and_storage),
          CASE(the_caller_picks_the_unlimited_dimensions),
          CASE(a_failing_disk_leaves_the_old_file_or_the_new),
          CASE(lack_of_memory_leaves_the_old_file_or_the_new), CASE(boxes_cover_each_array_once))
